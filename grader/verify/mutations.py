"""Small changes to a solution's source, each of which makes one mutant."""

import ast
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from ..notebook import analysis
from ..repair.slips import slips
from ..text import shorten


@dataclass(frozen=True)
class Mutation:
    cell: int  # an index into the solution's cells
    line: int
    start: int  # in the cell's UTF-8 bytes
    end: int
    before: str
    after: str
    names: frozenset[str]  # what the changed statement defines

    @property
    def change(self) -> str:
        return f"{shorten(self.before, 70)} → {shorten(self.after, 70)}"

    def applied(self, cells: list[str]) -> list[str]:
        source = cells[self.cell].encode()
        is_expression = isinstance(ast.parse(self.after).body[0], ast.Expr)
        text = f"({self.after})" if is_expression else self.after
        changed = source[: self.start] + text.encode() + source[self.end :]
        return [*cells[: self.cell], changed.decode(), *cells[self.cell + 1 :]]


def mutations(cells: list[str], trees: Mapping[int, ast.Module], names: Collection[str]) -> Iterator[Mutation]:
    """The mutations of the top-level statements that define one of these names. `trees` has each cell's syntax."""
    for index, tree in trees.items():
        starts = [0]
        for line in cells[index].encode().splitlines(keepends=True):
            starts.append(starts[-1] + len(line))
        for statement in tree.body:
            if not (defined := frozenset(analysis.makes(statement)).intersection(names)):
                continue
            for node in _working_parts(statement):
                for old, new in slips(node):
                    start = starts[old.lineno - 1] + old.col_offset
                    end = starts[old.end_lineno - 1] + old.end_col_offset
                    if (before := ast.unparse(old)) != (after := ast.unparse(new)):
                        yield Mutation(index, old.lineno, start, end, before, after, defined)


def _working_parts(node: ast.AST) -> Iterator[ast.AST]:
    """Every node except annotations, patterns, formatted text, and the branches that only lead to a `raise`."""
    if isinstance(node, ast.JoinedStr | ast.Raise | ast.pattern):
        return
    yield node
    for field, value in ast.iter_fields(node):
        children = value if isinstance(value, list) else [value]
        refuses = isinstance(node, ast.If | ast.ExceptHandler) and children and isinstance(children[-1], ast.Raise)
        if field not in ("annotation", "returns", "msg") and not refuses:
            yield from (part for child in children if isinstance(child, ast.AST) for part in _working_parts(child))
