"""Stops at a mark that does not say enough about the solution's answer, with the cell and the fix."""

import ast
import random
import re
from collections.abc import Iterator, Sequence
from typing import Any, NoReturn

import numpy as np

from ..checks.figure import SameFigure
from ..checks.values import Close
from ..errors import UserError
from ..exercise.key import QuestionKey
from ..handout.sections import sections
from ..notebook import analysis
from ..protocol.codec import Opaque
from ..protocol.plan import called_names
from . import rankings
from .fixed import leaves
from .folder import ExerciseFolder
from .freedom import freedom
from .marks import QuestionMark, definition
from .noise import zero_levels

_MAKES_GENERATOR = re.compile(r"\b(default_rng|RandomState|Random|Generator)$")
_DRAWS = {*dir(np.random.Generator), *dir(np.random.RandomState), *dir(random.Random)}
_DRAWS -= {"seed", "spawn", "getstate", "setstate", "get_state", "set_state"}
_REGROUPS = {"groupby", "resample", "pivot", "pivot_table", "crosstab", "describe", "corr"}
_RESAMPLES = {"sample", "resample", "shuffle", "train_test_split", "bootstrap"}  # of pandas, scikit-learn and SciPy
_NAMES_SEED = re.compile(r"random.state|\bseed", re.I)
_NAMES_SHAPE = re.compile(
    r"shape|dimension|\b\d-?d\b|flat|squeeze|scalar|(row|column)[ -]vector|\d ?(x|×|by) ?\d", re.I
)
_NAMES_LOG = re.compile(
    r"\b(semi-?log[xy]?|log-?log|logarithmic\w*|log[\W_]*(\d+\W+)?(log|lin|scale|ax[ie]s|[xy]\b))", re.I
)
_NAMES_DIRECTION = re.compile(
    r"\b(invert|revers|flip)|\b(down|back|left)wards?\b|upside.down|right.to.left|top.to.bottom"
    r"|\b(increas|decreas|point|runn?|go|grow)\w* (down|up|(to the )?(left|right))"
    r"|\b(surface|zero|0|bright\w*|hot\w*|shallow\w*)\b[^.]{0,20}\b(at|on) (the )?(top|left)\b",
    re.I,
)
_NAMES_LINE = re.compile(
    r"(?<!as a )\blines?\b(?![ -](plot|chart|graph))|diagonal|\by ?= ?[x\d]|\b1:1\b|\b45\W*(°|deg|circ)|\bchance\b"
    r"|baseline|reference|dashed|dotted|horizontal|no.skill|random (guess|classifier|model)",
    re.I,
)
_NAMES_ERRORS = re.compile(
    r"error.?bars?|\b[xy]err\b|\bbands?\b|\bshad(e|ed|ing)\b|fill_between|envelope|ribbon|±|\+/-|\\pm\b", re.I
)
_NAMES_COLOURS = re.compile(
    r"colou?r\w*\b[^.]{0,60}\b(by|according)\b|colou?r.?(bar|map|scale|cod)|\bhue\b|\b(as|by) (the )?colou?r", re.I
)
_ESTIMATORS = {"barplot", "pointplot", "lineplot", "catplot", "relplot", "regplot", "lmplot"}  # of seaborn
_NAMES_NO_O = re.compile(
    r"removeO|\b(?i:no|without|drop|remove|omit|discard) (the |its |any |an? )?\W*(mathcal\W+)?(big.)?(O\b|order term)"
)
_OFFERS_ARRAY = re.compile(
    r"(table|series|data ?frame)\W{0,2} or (as )?(an? )?(\S+ )?\W?(nd)?(array|list)\b"
    r"|\b(nd)?(array|list)\W{0,2} or (as )?(an? )?(\S+ )?\W?(table|series|data ?frame)",
    re.I,
)
_SOLVERS = ("solve", "nroots", "real_roots")  # SymPy lists the solutions in an order of its own


def settle(exercise: ExerciseFolder, questions: Sequence[QuestionKey]) -> None:
    """Checks each mark against the solution's answers. Whole numbers lose the default tolerance.

    The task's text decides whether a figure's logarithmic or inverted axes, reference lines, error bars and colours
    count, an array's axes of length 1, a series' O term, and a table's labels.
    """
    marks = {mark.question: mark for mark in exercise.marks}
    if not marks:
        return
    given = exercise.given([it.name for it in exercise.marks]).kept
    for question in (it for it in questions if it.name in marks):
        mark, values = marks[question.name], [check.value(question.answers) for check in question.checks]
        work, task = list(_work(exercise, mark, given)), _task_text(exercise, mark)
        if {"random", "seeded"}.isdisjoint(mark.options) and (
            draw := _draw(exercise, work) or _resample(exercise, work)
        ):
            advice = "Add `random` to judge it by its distribution, or `seeded` if the task fixes every draw."
            _stop(exercise, mark, f"{mark.name} rests on random numbers, from {draw}. {advice}")
        # A model counts as a variable, since its library picks the shapes of what it gives.
        is_code = definition(exercise.trees[mark.cell], mark.name) or mark.name in called_names(question.plan)
        numeric = [it for it in question.checks if isinstance(it, Close) and it.rel and not it.abs]
        for close, level in zip(
            numeric, zero_levels([it.value(question.answers) for it in numeric], task), strict=True
        ):
            close.abs = level
        for check, value in zip(question.checks, values, strict=True):
            if isinstance(check, SameFigure):
                check.log_axes = bool(_NAMES_LOG.search(task))
                check.inverted_axes = bool(_NAMES_DIRECTION.search(task))
                check.reference_lines = bool(_NAMES_LINE.search(task))
                check.error_bars = bool(_NAMES_ERRORS.search(task)) and not _has_random_errors(work)
                check.colour_scale = bool(_NAMES_COLOURS.search(task))
            if isinstance(check, Close) and (check.of_variable or not is_code) and not _NAMES_SHAPE.search(task):
                check.squeeze = True
            if isinstance(check, Close):
                check.remove_o = bool(_NAMES_NO_O.search(task))
                check.unlabelled = not is_code and bool(_OFFERS_ARRAY.search(task))
            if isinstance(check, Close) and check.of_variable and not mark.cases:
                above = [it for at, tree in exercise.trees.items() if at <= mark.cell for it in tree.body]
                free = freedom(above, mark.name, task)
                check.free = "" if check.ordered and free in ("edges", "arcs") else free
            if check.observes == "figure" or check.takes_errors:
                continue
            found = [it for it in leaves(value) if not isinstance(it, str | None)]
            if opaque := next((it for it in found if isinstance(it, Opaque)), None):
                advice = f"In a cell `# cases {mark.name}`, call it or show its attributes. For a figure, add `plot`."
                place = exercise.question_place(check.line)
                raise UserError(f"{place}: {check.call[:80]} holds a {opaque.type}, which cannot be compared. {advice}")
            if isinstance(check, Close) and {"rel", "abs"}.isdisjoint(mark.options) and _are_large_counts(found):
                check.rel, check.abs = 0.0, check.rel
            if isinstance(check, Close) and check.ordered is None and isinstance(value, list):
                check.ordered = False if _is_solved_by_sympy(exercise, work[:1]) and not mark.cases else None
        is_open = any(isinstance(check, Close) and check.ordered is None for check in question.checks)
        if is_open and _is_sorted(exercise.trees[mark.cell], mark.name) and rankings.are_rankings(values, True):
            advice = "Add `ordered` if a wrong order must fail, and `unordered` if not."
            _stop(exercise, mark, f"{mark.name} is a table that the cell sorts. {advice}")


def _has_random_errors(work: list[ast.stmt]) -> bool:
    """Whether seaborn draws error bars or bands by a bootstrap, as it does by default."""
    for call in (it for node in work for it in ast.walk(node) if isinstance(it, ast.Call)):
        if any(getattr(it, "attr", getattr(it, "id", "")) in _ESTIMATORS for it in (call.func, *call.args[:1])):
            ways = [ast.unparse(it.value) for it in call.keywords if it.arg in ("errorbar", "ci")]
            if not any(re.match(r"None|\(?'(sd|se|pi)'", it) for it in ways):
                return True
    return False


def names_seed(exercise: ExerciseFolder) -> bool:
    return any(_NAMES_SEED.search(it.source) for it in exercise.source.cells if it.kind == "markdown")


def _task_text(exercise: ExerciseFolder, mark: QuestionMark) -> str:
    return next(it.text for it in sections(exercise.source.cells) if mark.cell in it.cells)


def _is_sorted(tree: ast.Module, name: str) -> bool:
    """Whether the order of a variable, or of what a function returns, comes from a sort in the cell."""
    nodes, seen = list(ast.walk(tree)), set[str]()

    def follows(node: ast.AST | None) -> bool:
        match node:
            case ast.Call(ast.Name(called) | ast.Attribute(attr=called)) if called in rankings.SORTS | _REGROUPS:
                return called in rankings.SORTS
            case ast.Name(other) if other not in seen:
                seen.add(other)
                return any(follows(it) for it in nodes if _gives_order(it, other))
            case ast.FunctionDef() | ast.ClassDef():
                return any(follows(it.value) for it in ast.walk(node) if isinstance(it, ast.Return))
            case ast.For(iter=source) | ast.Assign(value=source) | ast.DictComp(generators=[source, *_]):
                return follows(source)
            case None | ast.Dict():
                return False
        return any(map(follows, ast.iter_child_nodes(node)))

    return follows(ast.Name(name))


def _gives_order(node: ast.AST, name: str) -> bool:
    if isinstance(node, ast.Expr | ast.For):  # a sort in place, or a loop that fills the table
        return name in analysis.may_change(node)
    return isinstance(node, ast.Assign | ast.FunctionDef | ast.ClassDef) and name in analysis.binds(node)


def _is_solved_by_sympy(exercise: ExerciseFolder, last: list[ast.stmt]) -> bool:
    match last:
        case [ast.Assign(value=ast.Call(ast.Name(name) | ast.Attribute(attr=name)))] if name in _SOLVERS:
            tree = ast.Module(exercise.statements, [])
            return "sympy" in analysis.imports(tree) and name not in analysis.binds(tree, imported=False)
    return False


def _are_large_counts(found: list[Any]) -> bool:
    """Whether a relative tolerance would pass a count that is off by one."""
    return all(type(it) is int for it in found) and any(abs(it) >= 10**5 for it in found)


def _work(exercise: ExerciseFolder, mark: QuestionMark, given: set[ast.stmt]) -> Iterator[ast.stmt]:
    """What an answer rests on: in its cell, in `random` cells, and in unmarked code that students lack."""
    body = exercise.trees[mark.cell].body
    needed = analysis.uses(ast.Module(body, [])) if exercise.draws_in_cell(mark) else {mark.name}
    drawn = {it.cell for it in exercise.marks if "random" in it.options}
    imported, marked = analysis.imported_names(exercise.statements), {it.cell for it in exercise.marks}
    for index in reversed([it for it in exercise.trees if it <= mark.cell]):
        for node in reversed(exercise.trees[index].body):
            is_drawing = index == mark.cell and exercise.draws_in_cell(mark)
            if is_drawing or analysis.makes(node) & needed - imported:
                is_definition = isinstance(node, analysis.DEFINITIONS)
                needed -= analysis.binds(node) if is_definition or isinstance(node, ast.Assign) else set()
                if index == mark.cell or index in drawn or (index not in marked and node not in given):
                    needed |= analysis.uses(node)
                    yield node


def _draw(exercise: ExerciseFolder, work: list[ast.stmt]) -> str | None:
    """The first call among these statements that draws random numbers."""
    generators, functions = {"rng", "random"}, set[str]()
    for node in (it for tree in exercise.trees.values() for it in ast.walk(tree)):
        match node:
            case ast.Assign([target], ast.Call(function)) if _MAKES_GENERATOR.search(ast.unparse(function)):
                generators.add(ast.unparse(target).rpartition(".")[2])
            case ast.alias("random" | "numpy.random", str(alias)):
                generators.add(alias)
            case ast.ImportFrom("random" | "numpy.random", names):
                functions.update(it.asname or it.name for it in names if it.name in _DRAWS)
    for call in (it for node in work for it in ast.walk(node) if isinstance(it, ast.Call)):
        *owners, last = (text := ast.unparse(call.func)).split(".")
        is_generator = owners and (owners[-1] in generators or _MAKES_GENERATOR.search(owners[-1].partition("(")[0]))
        if (is_generator and last in _DRAWS) or last == "rvs" or text in functions:
            return f"{text}()"
    return None


def _resample(exercise: ExerciseFolder, work: list[ast.stmt]) -> str | None:
    """The first call of a library that draws rows at random, unless it has a seed and the text speaks of one."""
    is_told = names_seed(exercise)
    own = {it.name for node in exercise.statements for it in ast.walk(node) if isinstance(it, analysis.DEFINITIONS)}
    for call in (it for node in work for it in ast.walk(node) if isinstance(it, ast.Call)):
        name, options = ast.unparse(call.func).rpartition(".")[2], {it.arg: it.value for it in call.keywords}
        has_seed = not {"random_state", "rng"}.isdisjoint(options)
        keeps_order = "shuffle" in options and ast.unparse(options["shuffle"]) == "False"
        is_of_times = name == "resample" and isinstance(call.func, ast.Attribute) and not has_seed
        if name in _RESAMPLES - own and not (keeps_order or is_of_times or (has_seed and is_told)):
            return f"{name}()"
    return None


def _stop(exercise: ExerciseFolder, mark: QuestionMark, message: str) -> NoReturn:
    raise UserError(f"{exercise.question_place(mark.cell + 1)}: {message}")
