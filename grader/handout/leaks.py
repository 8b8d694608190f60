"""Finds the cells of a lesson that would give an answer away."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from ..exercise.base import Written
from ..notebook import analysis
from ..notebook.model import Cell
from ..notebook.work import parse_cell
from . import cues, lesson, setup

_LOOSE_ANSWER = re.compile(r"(?:\*|__|^#+ *)answer *\(([\w.-]+)\)", re.M | re.I)
# "**Solution:** ...", "### Model answer", "<summary>Answer</summary>", and what follows
_LABELLED = re.compile(
    r"^(?:[ \t>#*_]|<[^<>\n]*>)*(?:model |sample |suggested )?(?:answer|solution)s?(?: \d[\w.]*)?"
    r"(?:[*_]*[:.]|\*\*|</\w+>|[ \t]*$)(?P<rest>[\s\S]*)",
    re.I | re.M,
)
_PLACEHOLDER = re.compile(r"\W*(?:\w+ )?your \w+ (?:goes )?(?:here|below)\W*$|\W*$", re.I | re.M)
_FOREIGN = re.compile(r"\bBEGIN (SOLUTION|MARK SCHEME)\b")
_HEADING = re.compile(r"^(#{1,6})\s+(.*)", re.M)
_EXPLAINS = re.compile(
    r"\b(expla\w+|derivation|proof|reason\w*|justification|interpretation|details|working|discussion|continued|solution|why)\b",
    re.I,
)
_GIVEN = "If they should see it, add the line <!-- given --> to it."
_COMPARES = re.compile(r"\b(assert\w*|isclose|allclose|array_equal)$")


def in_lesson(
    cells: Sequence[Cell], written: Mapping[str, Written], names: Collection[str], module: ast.Module | None
) -> Iterator[tuple[Cell, str]]:
    """Each cell that gives an answer away, with advice. `names` are the graded ones, and `module` is solution.py."""
    is_notebook = module is None
    for at, cell in enumerate(cells):
        if _has_unmarked_answer(cell) or (_is_reply(cells, at) and re.search(r"\?\W*$", _shown(cells[at - 1]))):
            yield cell, f"students would see this answer. Put it after a marker **Answer (NAME):**. {_GIVEN}"
        if all(lesson.is_marked(cell, word) for word in ("given", "solution")):
            yield cell, "students would see this solution, since its cell is also marked as given."
        for name in _LOOSE_ANSWER.findall(re.sub(r"`[^`\n]*`", "", cell.source)) if cell.kind == "markdown" else []:
            if name not in written:
                yield cell, f"students would see this answer. Begin its line with **Answer ({name}):**"
        for name, text in list(lesson.answers([cell]).items())[-1:]:
            # A model answer cannot continue below if it is in rubric.toml, or fills a notebook's cell.
            is_whole = lesson.is_ended(cell) or (written[name].answer and (is_notebook or not text))
            goes_on = not is_whole and _may_go_on(cells[at + 1 :], is_notebook)
            if goes_on or (text and not lesson.is_ended(cell) and _has_own_heading(cells, at)):
                advice = f"Put a line {lesson.END} where the model answer to {name} ends, or below its marker"
                yield cells[at + 1], f"students would see this, which may be part of an answer. {advice}."
    if module:  # a solution notebook needs no such test, as its starter leaves the code out
        trees, solved = _unmarked_code(cells), set(map(ast.dump, module.body))
        for at in sorted(tests(trees, names)):
            yield cells[at], "students would see what this test expects. If they should, begin it with: # given"
        kinds = setup.kinds(node for tree in trees.values() for node in tree.body)
        for at, tree in trees.items():
            copied = [node for node in tree.body if ast.dump(node) in solved and kinds[node] is setup.Kind.WORK]
            if asked := {name for node in copied for name in analysis.binds(node)}.intersection(lesson.tasks(cells)):
                yield cells[at], f"students would see the solution of {min(asked)}. Begin its cell with: # solution"


def doubts(cells: Sequence[Cell], names: Collection[str], is_notebook: bool) -> Iterator[tuple[Cell, str]]:
    """The cells that the author should look at before students do, and why."""
    is_after_answer = False
    for at, cell in enumerate(cells):
        shown = _shown(cell)
        if re.search(r"<!--(?! ?(end|given) ?-->)", shown):
            yield cell, "students can read the <!-- comment --> in this text."
        elif _is_reply(cells, at) or (
            is_after_answer and shown and _sets_no_task(cells[at:]) and not _opens_topic(cells, at)
        ):
            yield cell, f"students get this text, which sets no task and may be an answer. {_GIVEN}"
        if any(name and following and "?" in text for (name, text), (following, _) in pairwise(lesson.parts(cell))):
            yield cell, f"all between these markers is withheld. Put a line {lesson.END} above the next question."
        is_after_answer = any(lesson.answers([cell]).values()) and not lesson.is_ended(cell)
        if is_notebook and cell.kind == "code" and not lesson.is_marked(cell, "given"):
            is_task_next = any(it.kind == "code" for it in cells[at + 2 : at + 3])
            is_task_next = is_task_next and not _has_remark_above_task(_shown(cells[at + 1]))
            is_after_answer = not is_task_next and any(lesson.sets(cells[: at + 1], name) for name in names)
    for at, tree in {} if is_notebook else _unmarked_code(cells).items():
        if given := analysis.binds(tree).intersection(names).difference(lesson.tasks(cells)):
            yield cells[at], f"students get this code, which sets the graded name {min(given)}."


def _opens_topic(cells: Sequence[Cell], at: int) -> bool:
    """Whether a self-check has closed the task above, and this text has a heading that promises no explanation."""
    heading = _HEADING.match(_shown(cells[at]).lstrip())
    return lesson.directive(cells[at - 1])[:1] == ["%check"] and bool(heading and not _EXPLAINS.search(heading[2]))


def _unmarked_code(cells: Sequence[Cell]) -> dict[int, ast.Module]:
    code = {at: cell for at, cell in enumerate(cells) if cell.kind == "code" and not _is_marked(cell)}
    return {at: tree for at, cell in code.items() if (tree := parse_cell(cell.source))}


def _is_marked(cell: Cell) -> bool:
    return any(lesson.is_marked(cell, word) for word in ("given", "solution"))


def _shown(cell: Cell) -> str:
    """The text of a cell that students would see. It is empty for code, and for a cell marked given or solution."""
    if cell.kind == "code" or _is_marked(cell):
        return ""
    return "\n".join(text for name, text in lesson.parts(cell) if not name)


def _has_unmarked_answer(cell: Cell) -> bool:
    found = _LABELLED.search(text := _shown(cell))
    rest = found["rest"].lstrip() if found else ""
    is_filled = found and not _PLACEHOLDER.match(rest) and not cues.requests(rest.rstrip()[:12])
    return bool(is_filled or _FOREIGN.search(text))


def _is_reply(cells: Sequence[Cell], at: int) -> bool:
    """Whether this looks like a written answer: plain text below a task, with no cell for an answer below it."""
    text, below = _shown(cells[at]).strip(), cells[at + 1 : at + 2]
    if not (at and text and cues.requests(_shown(cells[at - 1]))) or lesson.answers([*cells[at - 1 : at + 1], *below]):
        return False
    is_plain = not (cues.asks(text) or re.match(r"#|\W*(hint|note|your|answer)\b|\W*$", text, re.I))
    return is_plain and all(cell.kind != "code" for cell in below)


def _sets_no_task(cells: Sequence[Cell]) -> bool:
    """Whether there is text before the next heading that is not a task, and so may be an answer."""
    text, has_place = "", False
    if _has_remark_above_task(_shown(cells[0])):
        return True
    for cell in cells:
        text, *others = re.split(r"\n(?=#{1,6}\s)", f"{text}\n{_shown(cell)}".strip())
        if others or cell.kind == "code" or lesson.answers([cell]):
            has_place = not others and lesson.directive(cell)[:1] != ["%check"]
            break
    is_task = cues.is_numbered(text.partition("\n")[0]) or (has_place and cues.requests(text))
    return bool(_HEADING.sub("", text).strip()) and not is_task


def _has_remark_above_task(text: str) -> bool:
    """Whether a cell begins with plain text, and sets its task further down under a heading or a number."""
    first, *rest = re.split(r"\n\s*\n|\n(?=#)", text.strip())
    is_plain = not (first.startswith("#") or cues.asks(first) or re.fullmatch(r"\W*|<\w+ ?/?>", first))
    return is_plain and any(part.startswith("#") or cues.is_labelled(part) for part in rest)


def _has_own_heading(cells: Sequence[Cell], at: int) -> bool:
    """Whether text below this model answer is headed as an explanation, or as a part of its question's section."""
    heading = _HEADING.match(_shown(cells[at + 1]).lstrip()) if cells[at + 1 :] else None
    if not heading or not _sets_no_task(cells[at + 1 :]):
        return False
    levels = [len(found[1]) for cell in cells[: at + 1] for found in _HEADING.finditer(_shown(cell))]
    return (bool(levels) and 1 < levels[-1] < len(heading[1])) or bool(_EXPLAINS.search(heading[2]))


def tests(trees: Mapping[int, ast.Module], names: Collection[str]) -> set[int]:
    """The cells that assert something of these names, or of what is made from them."""
    found, answers = set(), set(names)
    for index, tree in trees.items():
        for node in tree.body:
            if analysis.uses(node) & answers:
                answers |= analysis.binds(node) | analysis.changes(node)
                is_test = any(_asserts(it) or _reports_match(it, answers) for it in ast.walk(node))
                found |= {index} if is_test else set()
    return found


def _asserts(node: ast.AST) -> bool:
    match node:
        case ast.Assert() | ast.Expr(ast.Compare()):
            return True
    return isinstance(node, ast.Call) and bool(_COMPARES.search(ast.unparse(node.func)))


def _reports_match(node: ast.AST, answers: set[str]) -> bool:
    """Whether code prints, or decides by, whether one of these names has a value that is written out."""
    match node:
        case ast.If(test) | ast.IfExp(test) | ast.FormattedValue(test):
            conditions = [test]
        case ast.Call(ast.Name("print" | "display"), conditions):
            pass
        case _:
            return False
    conditions = [part for it in conditions for part in (it.values if isinstance(it, ast.BoolOp) else [it])]
    return any(_holds_value(it) and analysis.uses(it) & answers for it in conditions)


def _holds_value(condition: ast.expr) -> bool:
    """Whether it is like `x == 18`, `abs(x - 18) < 0.1` or `17 < x < 19`."""
    match condition:
        case ast.UnaryOp(ast.Not(), inner):
            return _holds_value(inner)
        case ast.Compare(ast.Call(_, [ast.BinOp(left, ast.Sub(), right)])):
            sides = [left, right]
        case ast.Compare(left, [ast.Eq() | ast.NotEq()] | [_, _], others):
            sides = [left, *others]
        case _:
            return False
    return any(not analysis.uses(side) and ast.unparse(side) not in ("0", "1", "None") for side in sides)


def _may_go_on(below: Sequence[Cell], is_notebook: bool) -> bool:
    """Whether the next cell may continue a model answer. A heading, task, marked cell or next question cannot."""
    if not below or lesson.directive(below[0]) or _is_marked(below[0]):
        return False
    if below[0].kind != "markdown":
        return not is_notebook
    text = below[0].source.strip()
    is_prompt = "?" in text and not re.search(r"\n\s*\n", text)
    return not (lesson.answers(below[: 1 + is_prompt]) or re.match(r"#{1,6}\s", text))
