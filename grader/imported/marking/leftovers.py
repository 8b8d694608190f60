"""Leaves out the starter's stubs where they would undo an answer that the student wrote above them."""

import ast
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import takewhile

from ...notebook.analysis import binds, changes, is_blank, is_placeholder, is_stub, root
from ...notebook.work import parse_cell
from ..code import TAKES_ALL, is_literal, tree
from ..model import Slot
from .align import Alignment
from .restore import NotebookStep

GROWS = ("append", "extend", "insert", "add", "update")


def skip_leftovers(alignment: Alignment, steps: Sequence[NotebookStep], modules: Mapping[str, set[str]]) -> None:
    """Sets each step's `source` and `unanswered`. What is imported answers a task only from the student's `modules`."""
    slots = alignment.slots
    tasks = {number: slot for number, slot in enumerate(slots) if slot.role in ("answer", "manual")}
    asked = {number: {*slot.defines, *_bound(tree(slot.source).body)} for number, slot in tasks.items()}
    stubs = {stub for slot in tasks.values() for stub in slot.stubs}
    starters = {number: ast.dump(tree(slot.source)) for number, slot in tasks.items() if slot.kind == "code"}
    numbers = {at: number for number, at in alignment.ordered.items()}
    own: set[str] = set()  # what the student has answered
    passed = 0  # the tasks above this slot are over
    for index, step in enumerate(steps):
        if (number := numbers.get(step.at, -1)) > passed and number not in tasks:
            # Where a later task asks for the same name, the earlier answer is not an answer to it.
            ended = {name for at in tasks if passed <= at < number for name in asked[at]}
            own -= ended & {name for at in tasks if at > number for name in asked[at]}
            passed = number
        if not step.cell or step.cell.kind != "code" or step.test or step.skipped:
            continue
        module = parse_cell(step.cell.source) or ast.Module([], [])
        same = [at for at, starter in starters.items() if starter == ast.dump(module) and (module.body or at == number)]
        for name in TAKES_ALL.findall(step.cell.source):
            own |= modules.get(name, set())
        added = takewhile(lambda it: not it.test and it.at not in numbers, steps[index + 1 :])
        below = (node for it in added if it.cell and it.cell.kind == "code" for node in tree(it.cell.source).body)
        if same:
            slot = tasks[min(same, key=lambda at: (at != number, at < passed))]
            left = _in_untouched(module.body, slot, own, below)
            step.unanswered = sorted(set(slot.defines) - own)
        elif step.at >= 0 and alignment.written[step.at]:
            left = list(_in_edited(module.body, stubs, own, modules))
        else:
            continue
        left = [node for node in left if not isinstance(node, ast.Pass)]  # a magic reads as `pass`
        step.source = _without(step.cell.source, module.body, left)


def _in_untouched(nodes: list[ast.stmt], slot: Slot, own: set[str], below: Iterable[ast.stmt]) -> list[ast.stmt]:
    """The stubs of what is answered, and the lines that prepare for them, such as `results = []`."""
    holes = [node for node in nodes if is_blank(node) or ast.unparse(node) in slot.stubs]
    if not holes or own.isdisjoint([*slot.defines, *_bound(holes)]):
        return []
    above = nodes[: nodes.index(holes[-1]) + 1]
    done = own - _worked_on(below)
    return [node for node in above if is_placeholder(node) or _bound([node]) & (own if is_blank(node) else done)]


def _in_edited(nodes: list[ast.stmt], stubs: set[str], own: set[str], modules: Collection[str]) -> Iterator[ast.stmt]:
    """The leftovers of a cell that the student wrote in. Adds its answers to `own`."""
    # Here `total = 0` may be the student's own line.
    copied = [node for node in nodes if ast.unparse(node) in stubs and (is_stub(node) or not is_literal(node))]
    work = [node for node in nodes if not is_blank(node) and node not in copied]
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module in modules:
            own |= binds(node)
        elif node in work:
            own |= _bound([node])
        else:
            goes_on = _bound([node]) & _worked_on(other for other in work if other.lineno > node.lineno)
            if (is_placeholder(node) and work) or (_bound([node]) & own and not goes_on):
                yield node


def _worked_on(nodes: Iterable[ast.stmt]) -> set[str]:
    """The names that these statements fill in. An earlier `best = None` is then a first value, and no stub."""
    work = [node for node in nodes if not is_blank(node)]
    parts = [part for node in work for part in ast.walk(node)]
    grown = {root(part) for part in parts if isinstance(part, ast.Attribute) and part.attr in GROWS}
    return _bound(work) | {name for name in grown if name} | {name for node in work for name in changes(node)}


def _bound(nodes: Sequence[ast.stmt]) -> set[str]:
    """The names that statements set or change, and targets such as `table['x']`."""
    found = set()
    for node in nodes:
        if isinstance(node, ast.Assign) and not binds(node):
            found |= {ast.unparse(target) for target in node.targets}
        else:
            found |= binds(node, imported=False) | changes(node)
    return found


def _without(source: str, nodes: list[ast.stmt], left: list[ast.stmt]) -> str:
    """The source with `pass` in place of the `left` statements, so that all other lines keep their numbers."""
    if left and source.lstrip().startswith(("%%writefile", "%%file")):  # it would still empty the student's module
        return "pass"
    lines = source.split("\n")
    for node in left:
        first, last = min(it.lineno for it in [node, *getattr(node, "decorator_list", [])]), node.end_lineno or 0
        if not any(other not in left and first <= (other.end_lineno or 0) and other.lineno <= last for other in nodes):
            lines[first - 1 : last] = ["pass", *[""] * (last - first)]
    return "\n".join(lines)
