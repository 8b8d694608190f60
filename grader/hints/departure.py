"""Finds where the student's intermediate values first depart from the solution's. No hint tells a value."""

import ast
import contextlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..checks.data import as_number, as_sequence
from ..checks.values import Close
from ..exercise.cases import alone
from ..exercise.interface import Reference
from ..notebook import analysis
from ..notebook.work import parse_cell
from ..protocol.codec import Opaque, Table, decode
from ..protocol.failure import Failure
from ..protocol.plan import roots
from ..replay.forks import TrialFunction, Trials
from ..replay.variables import Globals, Locals
from ..result import CodeLine
from .attempt import Attempt, Diagnosis
from .context import Context
from .flow import Flow

MOST_LINES, MOST_NAMES, MOST_STATEMENTS = 3, 30, 500
COMMON = 10  # whole numbers below this are equal by chance


@dataclass
class Side:
    """The student's or the solution's way to an answer."""

    flow: Flow
    last: list[int]  # the statements that make the answer
    values: dict[str, Any] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        """The variables on the way to the answer, the nearest first."""
        way, flow = sorted(self.flow.behind(self.last), reverse=True), self.flow
        names = (name for at in way for name in sorted(flow.makes[at] | flow.reads[at]))
        return list(dict.fromkeys(names))[:MOST_NAMES]

    def read_with(self, name: str) -> set[str]:
        """The variables that are used together with this one, on the way to the answer."""
        reads = [self.flow.reads[at] for at in self.flow.behind(self.last)]
        return set().union(*(names for names in reads if name in names)) & self.values.keys()


def diagnose(
    attempt: Attempt, context: Context, solution: Reference | None, right: Collection[str]
) -> Diagnosis | None:
    """`right` has the names that have passed their own questions."""
    check, _ = attempt.by_secrecy[0]
    is_value = check.observes == "value" and not check.is_random and not isinstance(attempt.got(check), Failure)
    if not solution or not is_value or attempt.secrecy(check) not in ("none", "value"):
        return None
    case, cells = alone(attempt.question, check), {node: cell for cell, node in _statements(context)}
    if len(names := set(roots(case.plan))) != 1 or not 0 < len(cells) <= MOST_STATEMENTS:
        return None
    [name] = names
    mine, theirs = (_way(Flow(nodes), name) for nodes in (list(cells), solution.statements))
    if not mine.last or not theirs.last or mine.flow.makers(name, mine.last[-1]):
        return None  # it is not known which of several versions was judged
    asks: list[TrialFunction]
    match [side.flow.nodes[side.last[0]] for side in (mine, theirs)]:
        case [ast.FunctionDef(body=[_, *_, ast.Return() as end]) as own, ast.FunctionDef() as other]:
            if [it.do for it in case.plan] != ["name", "call"] or not _stands_alone(own, mine, theirs, right):
                return None
            asks = [Locals(case.plan, name, end.lineno), Locals(case.plan, name)]
            name = end.value.id if isinstance(end.value, ast.Name) else ""  # `return result` works nothing out
            mine = _way(Flow(own.body), name) if name else Side(Flow(own.body), [len(own.body) - 1])
            theirs, cells = Side(Flow(other.body), [len(other.body) - 1]), dict.fromkeys(own.body, cells[own])
        case [ast.FunctionDef() | ast.ClassDef(), _]:
            return None
        case _:
            asks = [Globals(side.names) for side in (mine, theirs)]
    trials: list[Trials] = [context.run.trials, solution]
    for side, run, ask in zip((mine, theirs), trials, asks, strict=True):
        side.values = _decoded(run([ask], case.name)[0])
        if not side.values:
            return None
    return _departure(mine, theirs, name, right, cells)


def _way(flow: Flow, name: str) -> Side:
    return Side(flow, flow.makers(name, len(flow.nodes)))


def _stands_alone(function: ast.FunctionDef, mine: Side, theirs: Side, right: Collection[str]) -> bool:
    """Whether all else that it uses of the notebook is known to be right, since that is not followed."""
    used = mine.flow.behind(mine.last, lambda name, _: name in right).difference(mine.last)
    is_recursive = function.name in analysis.uses(function)
    return not is_recursive and all(_is_given(mine.flow.nodes[at], theirs.flow) for at in used)


def _departure(
    mine: Side, theirs: Side, answer: str, right: Collection[str], cells: dict[ast.stmt, int]
) -> Diagnosis | None:
    flow, agreed = mine.flow, set[str]()
    # A value that equals the answer is no step towards it.
    secret = theirs.values.get(answer, Opaque("", ""))
    known = {
        it: theirs.values[it] for it in theirs.names if it in theirs.values and not _same(theirs.values[it], secret)
    }

    def agrees(name: str, at: int) -> bool:
        if name == answer or not flow.is_final(name, at):
            return False
        if name not in mine.values:
            return name in right
        value = mine.values[name]
        # Under another name, a value proves little if it is common, or if its statements have left it as it was.
        sources = {it for maker in flow.makers(name, at) for it in flow.reads[maker]} - {name}
        is_telling = not _is_common(value) and not any(_same(value, mine.values[it]) for it in sources & {*mine.values})
        others = [known[name]] if name in known else known.values() if is_telling else []
        if found := any(_same(value, other) for other in others):
            agreed.add(name)
        return found

    def suspects(start: Collection[int]) -> list[ast.stmt]:
        return [
            flow.nodes[at] for at in sorted(flow.behind(start, agrees)) if not _is_given(flow.nodes[at], theirs.flow)
        ]

    way = sorted(flow.behind(mine.last, agrees))
    for at, name in [(one, it) for one in way for it in sorted(flow.makes[one] - agreed - {answer})]:
        if flow.is_final(name, at + 1) and name in known and _means_the_same(name, mine, theirs):
            lines = _lines(suspects(flow.makers(name, at + 1)), cells)
            advice = f"`{name}` is the first value on the way to your answer that differs from the solution's."
            cause = f"`{name}` is the first value that differs from the solution's."
            return Diagnosis("departs", advice, lines, cause) if lines else None
    # In a function the arguments always agree, which narrows nothing down.
    if not (lines := _lines(suspects(mine.last), cells)) or not agreed & flow.variables:
        return None
    advice = "Your values match the solution's up to here, and here they go wrong."
    return Diagnosis("departs", advice, lines, "The last steps go wrong, from the right values.")


def _means_the_same(name: str, mine: Side, theirs: Side) -> bool:
    """Whether a variable that differs stands for the same thing on both sides, and is not just named alike."""
    if name not in mine.values:
        return False
    value, wanted = mine.values[name], theirs.values[name]
    if _form(value) is None or _form(value) != _form(wanted) or mine.read_with(name) != theirs.read_with(name):
        return False
    return not any(_same(wanted, it) for it in mine.values.values()) and not any(
        _same(value, it) for it in theirs.values.values()
    )


def _form(value: Any) -> Any:
    if isinstance(value, Table):
        return "table", value.columns
    return "number" if as_number(value) is not None else "sequence" if as_sequence(value) is not None else None


def _same(first: Any, second: Any) -> bool:
    """Stricter than a check, since a later step may depend on a table's order or labels."""
    if isinstance(first, Table) and isinstance(second, Table):
        return _same([first.index, first.columns, first.values], [second.index, second.columns, second.values])
    if isinstance(first, Table | Opaque) or isinstance(second, Table | Opaque):
        return False
    return Close(None, rel=1e-9, ordered=True).judge(first, second) is None


def _is_common(value: Any) -> bool:
    return value is None or (isinstance(value, int | float) and value in range(-COMMON, COMMON))


def _is_given(node: ast.stmt, solution: Flow) -> bool:
    """Whether the solution has this very statement."""
    return ast.dump(node) in map(ast.dump, solution.nodes)


def _lines(nodes: Sequence[ast.stmt], cells: dict[ast.stmt, int]) -> list[CodeLine]:
    """The lines of these statements, or none if they are too many to be of use."""
    places = {(cells[node], part.lineno) for node in nodes for part in ast.walk(node) if isinstance(part, ast.stmt)}
    return [CodeLine(cell=cell, line=line) for cell, line in sorted(places)] if len(places) <= MOST_LINES else []


def _statements(context: Context) -> list[tuple[int, ast.stmt]]:
    """Each with its cell. A starter's stub that was left standing is not run."""
    trees = enumerate(map(parse_cell, context.code), 1)
    return [(cell, node) for cell, tree in trees if tree for node in tree.body if not analysis.is_starter_stub(node)]


def _decoded(data: Any) -> dict[str, Any]:
    with contextlib.suppress(ValueError, RecursionError):
        return {name: decode(value) for name, value in data.items()} if isinstance(data, dict) else {}
    return {}
