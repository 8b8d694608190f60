"""Prepares the questions' rules on code, and refuses a function that would carry an answer to the notebook."""

import ast
import inspect
import keyword
import pkgutil
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..exercise.key import QuestionKey
from ..handout import lesson, setup
from ..notebook import analysis
from ..notebook.history import History, Statement, history_of
from ..protocol.codec import FunctionSource, decode
from ..protocol.plan import Ban, roots
from ..replay.forbidden import NO_RECURSION, SYNTAX, breach, recurses
from .folder import ExerciseFolder

MISSPELT = ("loop", "comprehension", "recursion", "imports", "lambdas")  # these would silently forbid nothing


def forbidden_words(words: Sequence[str]) -> tuple[str, ...]:
    """The words in full: `np.linalg.inv` is `numpy.linalg.inv`, and `list.sort` is the method `.sort`."""
    if isinstance(words, str) or not all(isinstance(word, str) for word in words):
        raise TypeError('forbid must be a list of names, such as ["sorted", "loops"]')
    return tuple(dict.fromkeys(_full_name(word.strip().removesuffix("()")) for word in words))


def _full_name(word: str) -> str:
    first, *rest = parts = word.removeprefix(".").split(".")
    if word in MISSPELT or not all(it.isidentifier() and not keyword.iskeyword(it) for it in parts):
        raise ValueError(f"forbid cannot take {word!r}. It takes functions, methods, modules, {' and '.join(SYNTAX)}")
    known = vars(sys.modules["builtins"]) | vars(sys.modules.get("solution", sys.modules["builtins"]))
    if inspect.ismodule(known.get(first)) and not word.startswith("."):
        first = known[first].__name__ if rest or first != known[first].__name__.rpartition(".")[2] else first
    if not rest:
        return word if word.startswith(".") else first
    if inspect.isclass(known.get(first)):
        first = f"{known[first].__module__}.{known[first].__name__}"
    try:
        owner = pkgutil.resolve_name(".".join([first, *rest[:-1]]))
        pkgutil.resolve_name(full := ".".join([first, *rest]))
    except (ImportError, AttributeError):
        raise ValueError(f"forbid names {word}, which does not exist. Give its full name, or only {rest[-1]}") from None
    return f".{rest[-1]}" if inspect.isclass(owner) else full


def require_rules_apply(question: QuestionKey, keeps_arguments: bool, path: Path) -> None:
    """Refuses a rule that would check nothing."""
    if keeps_arguments and not any(step.do == "call" for step in question.plan):
        raise UserError(f"{path}: the question {question.name} has keeps_arguments, but calls no function.")
    if any(step.ban and step.is_cell_figure for step in question.plan):
        raise UserError(f"{path}: the question {question.name} judges a cell's figure, which has no rules on code.")


def with_bans(exercise: ExerciseFolder, questions: list[QuestionKey]) -> list[QuestionKey]:
    """The questions, with what each ban lets pass: the starter's own code, and the data of other answers."""
    bans = {it.name: step.ban for it in questions for step in it.plan if step.ban}
    given = tuple(sorted(_given(exercise, _graded(questions)))) if bans else ()
    done = []
    for question in questions:
        if ban := bans.get(question.name):
            free = [it for it in questions if it.name not in bans or not set(ban.words) <= set(bans[it.name].words)]
            others = _graded([it for it in free if question.hidden or not it.hidden])
            ban = Ban(ban.words, given, tuple(name for name in others if name not in roots(question.plan)))
            own = _by_name(exercise, question, ban)
            question = replace(question, plan=[replace(it, ban=own[it.name]) if it.ban else it for it in question.plan])
        done.append(question)
    return done


def _by_name(exercise: ExerciseFolder, question: QuestionKey, ban: Ban) -> dict[str, Ban]:
    """Of several names, only those that are recursive in the solution must be so."""
    names = set(roots(question.plan))
    recursive = {it for it in names if NO_RECURSION in ban.words and recurses(it, _history(exercise))} or names
    others = ban._replace(words=tuple(word for word in ban.words if word != NO_RECURSION))
    return {name: ban if name in recursive else others for name in names}


def require_obeyed(exercise: ExerciseFolder, question: QuestionKey, ends: dict[str, int]) -> None:
    """The solution must keep the question's ban. `ends` has the last cell of each name's task."""
    for name, ban in {step.name: step.ban for step in question.plan if step.ban}.items():
        history = _history(exercise)
        if exercise.is_notebook and name in ends:
            history = history.at(_history(exercise, ends[name] + 1).end)
        if failure := breach(name, ban, history):
            [frame], [word] = failure.frames, failure.names
            if word == NO_RECURSION:
                raise UserError(
                    f"{frame.where}: the question {question.name} is marked recursive, but no function in the "
                    f"solution's {name} calls itself. Rewrite it, or drop the rule.\n    {frame.source}"
                )
            raise UserError(
                f"{frame.where}: the question {question.name} forbids {word.lstrip('.')}, but the solution's {name} "
                f"rests on this line. Rewrite it, give it to students with `# given`, or change the rule.\n"
                f"    {frame.source}"
            )


def with_no_answer_shown(exercise: ExerciseFolder, questions: list[QuestionKey]) -> list[QuestionKey]:
    """Students can read a function that is passed to their code, so it must hold no part of an answer.

    A mark's cases may pass an answer that is not hidden. Their question is then hidden, so that it stays out of the
    release and reaches a kernel only after that answer has been taken.
    """
    sent = {
        (question.name, name)
        for question in questions
        for step in question.plan
        for code in _codes(decode(step.args, refs=int))
        for name in code.origins
    }
    if not sent:
        return questions
    history, graded = _history(exercise), _graded(questions)
    given = _given(exercise, graded)
    secret = {
        (index, answer)
        for answer in graded
        for end, statement in enumerate(history.statements, 1)
        if answer in statement.binds | statement.changes
        for index in history.at(end).sources(answer)
        if _is_work(history.statements[index], answer, given)
    }
    shown = []
    for question, name in sorted(sent):
        moments = _moments(exercise, question, name)
        sources = {index for it in moments for index in it.sources(name) if it.statements[index].place}
        shown += [(question, name, *found) for found in sorted(secret, reverse=True) if found[0] in sources]
    hiding = {question for question, *_ in shown} & {it.question for it in exercise.marks if "open" not in it.options}
    questions = [replace(it, hidden=True) if it.name in hiding else it for it in questions]
    asked_late = _graded([it for it in questions if it.hidden])
    for question, name, index, answer in shown:
        statement = history.statements[index]
        is_taken = bool(statement.binds.intersection(graded).difference(asked_late))  # it is another, earlier answer
        if question not in hiding or (answer in asked_late and not is_taken):
            raise UserError(
                f"{exercise.questions_path}: the question {question} passes code that rests on `{name}`, "
                f"and so on the solution of `{answer}` ({statement.place}, line {statement.node.lineno}). "
                "Students could read it. Pass code that uses no graded answer, or move that line to a `# given` cell."
            )
    return questions


def _moments(exercise: ExerciseFolder, question: str, name: str) -> Iterator[History]:
    """The moments at which a question may have taken the name's value. A cell of cases can give it several.

    That cell's statements have no place, which tells them from the solution's.
    """
    cells = [index for mark in exercise.marks if mark.question == question for index in mark.cases]
    if not cells:
        yield _history(exercise)
    for index in cells:
        above, own = _history(exercise, index), _simple_statements(ast.parse(exercise.cases[index]))
        statements = [*above.statements, *(Statement(node, "", []) for node in own)]
        ends = [end for end, it in enumerate(statements, 1) if end > above.end and name in it.binds | it.changes]
        yield from (History(statements, end) for end in [*ends, len(statements)])


def _simple_statements(node: ast.AST) -> Iterator[ast.stmt]:
    """The statements inside loops and conditions, so that a loop's variable does not rest on the loop's body."""
    if isinstance(node, ast.For):
        yield ast.copy_location(ast.Assign([node.target], node.iter), node)
    if isinstance(node, ast.stmt) and (isinstance(node, analysis.DEFINITIONS) or not hasattr(node, "body")):
        yield node
    elif not isinstance(node, ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _simple_statements(child)


def _is_work(statement: Statement, answer: str, given: Collection[str]) -> bool:
    """Whether students have to write this part of an answer. They are told its imports and constants."""
    if statement.digest in given or isinstance(statement.node, analysis.IMPORTS):
        return False
    return statement.is_code or bool(statement.reads) or answer in statement.binds | statement.changes


def _codes(value: Any) -> Iterator[FunctionSource]:
    if isinstance(value, FunctionSource):
        yield value
        value = value.values
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _codes(item)


def _graded(questions: Sequence[QuestionKey]) -> list[str]:
    return list(dict.fromkeys(name for question in questions for name in roots(question.plan)))


def _history(exercise: ExerciseFolder, cells: int | None = None) -> History:
    return history_of((exercise.cell_file(at).strip("<>"), code) for at, code in enumerate(exercise.code[:cells], 1))


def _given(exercise: ExerciseFolder, names: Sequence[str]) -> set[str]:
    """The digests of the statements that the starter has."""
    nodes: Collection[ast.stmt]
    if exercise.is_notebook:
        nodes = exercise.given(names).kept
    elif exercise.lesson:
        cells = [it for it in exercise.lesson if it.kind == "code" and not lesson.is_marked(it, "solution")]
        nodes = [it.node for it in history_of(("", cell.source) for cell in cells).statements]
    else:
        nodes = [node for node, kind in setup.kinds(exercise.statements).items() if kind is setup.Kind.LOAD]
    return {Statement(node, "", []).digest for node in nodes}
