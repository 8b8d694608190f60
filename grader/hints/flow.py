"""Which statements a value comes from."""

import ast
from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from ..notebook import analysis

# Calls that only show what they are given.
SHOWING = {"print", "display", "plt", "sns", "len", "type"}
LOOKING = {"head", "tail", "describe", "info", "summary", "plot", "hist", "value_counts", "sum", "mean", "round"}


class Flow:
    """The top-level statements of a notebook or of a function, in their order."""

    def __init__(self, nodes: Sequence[ast.stmt]) -> None:
        self.nodes = nodes
        self.imported = analysis.imported_names(nodes)
        self.makes = [set() if _only_shows(node) else analysis.makes(node) - self.imported for node in nodes]
        self.reads = [analysis.uses(node) - self.imported for node in nodes]

    @cached_property
    def variables(self) -> set[str]:
        return set().union(*self.makes)

    def makers(self, name: str, before: int) -> list[int]:
        """The statements that give the name the value which it has before this one, the latest first."""
        found = []
        for at in reversed(range(before)):
            if name in self.makes[at]:
                found.append(at)
                if self.sets_afresh(at, name):
                    break
        return found

    def sets_afresh(self, at: int, name: str) -> bool:
        is_plain = isinstance(self.nodes[at], (ast.Assign, ast.AnnAssign, *analysis.DEFINITIONS))
        return is_plain and name in analysis.binds(self.nodes[at]) and name not in self.reads[at]

    def is_final(self, name: str, at: int) -> bool:
        """Whether the value that this statement reads is the one that the name ends with."""
        return not any(name in made for made in self.makes[at:])

    def behind(self, start: Collection[int], is_settled: Callable[[str, int], bool] = lambda *_: False) -> set[int]:
        """These statements and all that they rest on, but for the values that are settled where they are read."""
        found, pending = set(start), list(start)
        for at in pending:
            is_function = isinstance(self.nodes[at], analysis.DEFINITIONS)  # which reads its names when it is called
            for name in sorted(self.reads[at]):
                if not is_settled(name, at):
                    new = set(self.makers(name, len(self.nodes) if is_function else at)) - found
                    pending += new
                    found |= new
        return found


def _only_shows(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Call(function)):
            return analysis.root(function) in SHOWING or getattr(function, "attr", "") in LOOKING
    return False
