"""Turns a notebook's marks into the questions that questions.py would define."""

import ast
import contextlib
import linecache
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from ..checks import Check, Choice, RandomFigure, SameDistribution, SameFigure
from ..checks.values import Close, Raises
from ..errors import UserError
from ..notebook import analysis
from ..replay import seeds
from ..replay.figures import captured
from ..replay.runner import Sink
from ..replay.snapshot import exchange
from .ambiguity import names_seed
from .cases import CasesRun
from .folder import ExerciseFolder
from .marks import QuestionMark, definition
from .models import Usual, rests_on_seed, usual_cases
from .recorder import Cases, Question, Recorded, Rng, question
from .structures import attributes_within
from .traced import TracedCase

OF_QUESTION = ("points", "hidden", "forbid", "keeps_arguments", "recursive", "open")
ValuesAt = Callable[[QuestionMark], dict[str, Any]]  # the solution's variables at the end of the mark's cell


def compile_marks(exercise: ExerciseFolder, solution: Any, values_at: ValuesAt) -> dict[str, Question]:
    """`solution` is a run of the solution that the cases may change, if there are any."""
    return {mark.question: _question(exercise, mark, solution, values_at) for mark in exercise.marks}


def _question(exercise: ExerciseFolder, mark: QuestionMark, solution: Any, values_at: ValuesAt) -> Question:
    def cases(nb: Recorded, rng: Rng) -> Cases:
        root = getattr(nb, mark.name)
        found = dict(_run(exercise, mark, root, solution, rng))
        for index, its in found.items():
            for case in its:
                check = Raises(case.subject) if case.raises else _check(mark.options, case.subject)
                check.line = index + 1
                yield check
        for subject, unordered in [] if found else _unwritten_cases(exercise, mark, root, values_at):
            check = _check(mark.options | ({"unordered": True} if unordered else {}), subject)
            check.line = mark.cell + 1
            yield check

    options = {name: mark.options[name] for name in OF_QUESTION if name in mark.options}
    if used := _answers_used(exercise, mark):
        if "open" in options:
            raise UserError(
                f"{exercise.question_place(mark.cell + 1)}: {mark.name} is open, but its cases use {used[0]}, so the "
                f"release would hold that answer too. Give the cases other inputs, or mark {used[0]} open as well."
            )
        options["hidden"] = True
    try:
        return question(**options)(cases)
    except (TypeError, ValueError) as error:
        raise UserError(f"{exercise.question_place(mark.cell + 1)}: {error}") from None


def _check(options: dict[str, Any], subject: Any) -> Check:
    tolerances = {name: options[name] for name in ("rel", "abs") if name in options}
    if "plot" in options and "random" in options:
        return RandomFigure(subject, axis_labels="axis_labels" in options)
    if "plot" in options:
        return SameFigure(subject, axis_labels="axis_labels" in options, **tolerances)
    if "random" in options:
        return SameDistribution(subject)
    if "choices" in options:
        return Choice(subject, choices=options["choices"])
    ordered = True if "ordered" in options else False if "unordered" in options else None
    return Close(subject, ordered=ordered, antiderivative=options.get("antiderivative", ""), **tolerances)


def _unwritten_cases(exercise: ExerciseFolder, mark: QuestionMark, root: Recorded, values_at: ValuesAt) -> list[Usual]:
    """Without a cell of cases: a variable, a model, a cell's figure, or the call of a function that takes nothing."""
    node = definition(exercise.trees[mark.cell], mark.name)
    if not node:
        if "plot" in mark.options:
            return [Usual(root)]
        values = values_at(mark)
        if parts := attributes_within(values.get(mark.name), root, lambda name: name in _given(exercise)):
            return [Usual(parts)]
        usual = usual_cases(values.get(mark.name), root, lambda: _training_data(exercise, mark, values))
        is_told = "seeded" in mark.options or "random" in mark.options or names_seed(exercise)
        if usual and rests_on_seed(values[mark.name]) and not is_told:
            raise UserError(
                f"{exercise.question_place(mark.cell + 1)}: {mark.name} depends on its random_state, of which the text "
                "does not speak. Tell students which to use, or add `seeded` if they know."
            )
        return usual or [Usual(root)]
    if (arguments := getattr(node, "args", None)) and not any(vars(arguments).values()):
        return [Usual(root())]
    raise UserError(
        f"{exercise.question_place(mark.cell + 1)}: nothing says how to try {mark.name}. Below it, add a cell that "
        f"begins with `# cases {mark.name}` and calls it."
    )


def _given(exercise: ExerciseFolder) -> set[str]:
    """The names that the starter defines."""
    names = [it.name for it in exercise.marks]
    return {name for node in exercise.given(names).kept for name in analysis.binds(node)}.difference(names)


def _training_data(exercise: ExerciseFolder, mark: QuestionMark, values: dict[str, Any]) -> Any:
    """The first argument of the call in the mark's cell that fits the model. None if there is no such call."""
    found = None
    for node in ast.walk(exercise.trees[mark.cell]):
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Attribute(attr="fit"), [data, *_])) if name == mark.name:
                found = data
            case ast.Call(ast.Attribute(ast.Name(name), "fit" | "fit_transform" | "fit_predict"), [data, *_]):
                found = data if name == mark.name else found
    # An argument that fits something itself would change the solution's objects.
    if found is None or any(isinstance(it, ast.Attribute) and it.attr.startswith("fit") for it in ast.walk(found)):
        return None
    with contextlib.suppress(Exception):  # it may use a function's local names
        return eval(ast.unparse(found), values)
    return None


def _run(
    exercise: ExerciseFolder, mark: QuestionMark, root: Recorded, solution: Any, rng: Rng
) -> Iterator[tuple[int, list[TracedCase]]]:
    """Each cell's index and cases. It sees the names as they stand above it, those from other cells of cases too."""
    run, previous = CasesRun(mark.name, root, mark.options, cache(lambda: _given(exercise))), 0
    seeds.rekey(str(rng.integers(2**63)))
    for index in _needed_cells(exercise, mark):
        source, file = exercise.cases[index], exercise.cell_file(index + 1)
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        between = [tree for at, tree in exercise.trees.items() if previous < at < index and at not in exercise.cases]
        run.own, previous = run.own.difference(*map(analysis.binds, between)), index
        run.above = [it for at, tree in exercise.trees.items() if at < index for it in tree.body]
        exchange(vars(solution), state := solution.after(index - 1))
        with contextlib.redirect_stdout(Sink()), captured(read=False):
            cases = run.run(source, file, vars(solution), traced=index in mark.cases)
        exchange(vars(solution), state)
        if index in mark.cases and not cases:
            raise UserError(
                f"{exercise.question_place(index + 1)}: this cell has no case of {mark.name}. Put each call on a line "
                "of its own. If it returns None, show what it changes on the next line. What it prints is not judged."
            )
        yield index, cases


def _answers_used(exercise: ExerciseFolder, mark: QuestionMark) -> list[str]:
    """The other graded variables that the cases' inputs are, or are computed from. A self-check would hold those."""
    variables = [it for it in exercise.marks if not definition(exercise.trees[it.cell], it.name)]
    cells, needed, used = _needed_cells(exercise, mark), set[str](), set[str]()
    for index, tree in reversed(exercise.trees.items()):
        if index in cells:
            tree = ast.parse(exercise.cases[index])
            needed = (needed - analysis.binds(tree) | analysis.inputs(tree)) - {mark.name}
            continue
        answers = [it for it in variables if it.cell == index and it.name in needed]
        used.update(it.name for it in answers if "open" not in it.options)
        needed.difference_update(it.name for it in answers)
        for node in reversed(tree.body):
            if (analysis.binds(node) | analysis.changes(node)) & needed:
                reads = set() if isinstance(node, analysis.DEFINITIONS) else analysis.uses(node)
                needed = (needed - analysis.binds(node) | reads) - {mark.name}
    return sorted(used)


def _needed_cells(exercise: ExerciseFolder, mark: QuestionMark) -> list[int]:
    """The mark's cells of cases, and those of other marks that set a name which they read."""
    found, needed = [], set[str]()
    for index in reversed(exercise.trees):
        tree = ast.parse(exercise.cases[index]) if index in exercise.cases else exercise.trees[index]
        is_needed = index in mark.cases or (index in exercise.cases and analysis.binds(tree) & needed)
        needed -= analysis.binds(tree)
        if is_needed:
            found.append(index)
            needed |= analysis.inputs(tree)
    return found[::-1]
