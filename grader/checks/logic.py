"""Whether two formulas of propositional logic have the same truth table."""

from collections.abc import Callable
from itertools import product

from ..protocol.symbolic import Symbolic

MOST_WORK = 500_000  # rows of the table, times nodes
CONNECTIVES: dict[str, Callable[[list[bool]], bool]] = {
    "And": all,
    "Or": any,
    "Not": lambda args: not all(args),
    "Xor": lambda args: sum(args) % 2 == 1,
    "Implies": lambda args: args != [True, False],
    "Equivalent": lambda args: len(set(args)) < 2,
    "ITE": lambda args: args[:2] == [True, True] or args[::2] == [False, True],
}


def is_logic(formula: Symbolic) -> bool:
    return all(head == "Symbol" or head in CONNECTIVES for head, _, _ in formula.nodes)


def same_truth(got: Symbolic, want: Symbolic) -> bool | None:
    """None if the table is too large to go through."""
    nodes = got.nodes + want.nodes
    names = sorted({name for head, name, _ in nodes if head == "Symbol"})
    if 2 ** len(names) * len(nodes) > MOST_WORK:
        return None
    rows = (dict(zip(names, it, strict=True)) for it in product((False, True), repeat=len(names)))
    return all(_truth(got, row) == _truth(want, row) for row in rows)


def _truth(formula: Symbolic, row: dict[str, bool]) -> bool:
    values: list[bool] = []
    for head, name, args in formula.nodes:
        values.append(row[name] if head == "Symbol" else CONNECTIVES[head]([values[it] for it in args]))
    return values[-1]
