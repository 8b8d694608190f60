"""Edits of a student's code. They change text, not syntax trees, so comments and layout stay as they were."""

import ast
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from ..result import CodeLine

MOST_LINES = 3  # that one repair changes or adds
_LOOSE = (ast.BinOp, ast.BoolOp, ast.Compare, ast.UnaryOp, ast.IfExp, ast.Lambda)

Splice = tuple[int, int, str]  # the start and end of some text, and what replaces it


class Piece:
    """The lines of one top-level statement. Its own lines count from 1."""

    def __init__(self, cell: int, first: int, text: str) -> None:
        self.cell, self.first, self.text = cell, first, text
        self.lines = text.split("\n")
        self.starts = [0, *accumulate(len(line) + 1 for line in self.lines)]

    @cached_property
    def tree(self) -> ast.Module:
        return ast.parse(self.text)

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """The nodes that hold this one, from the nearest outwards."""
        while node in self.parents:
            yield (node := self.parents[node])

    def span(self, node: Any) -> tuple[int, int]:
        return self._offset(node.lineno, node.col_offset), self._offset(node.end_lineno, node.end_col_offset)

    def _offset(self, line: int, column: int) -> int:
        text = self.lines[line - 1]
        return self.starts[line - 1] + (column if text.isascii() else len(text.encode()[:column].decode()))

    def source(self, node: ast.AST) -> str:
        start, end = self.span(node)
        return self.text[start:end]

    def operand(self, node: ast.AST) -> str:
        """The node's source, in brackets if an operator beside it could take it apart."""
        return f"({self.source(node)})" if isinstance(node, _LOOSE) else self.source(node)

    def binds_tightly(self, node: ast.AST) -> bool:
        """Whether arithmetic in this node's place would need brackets."""
        parent = self.parents[node]
        is_owner = isinstance(parent, ast.Attribute | ast.Subscript) and parent.value is node
        return is_owner or isinstance(parent, ast.BinOp | ast.UnaryOp)

    def line_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset)

    def indent(self, line: int) -> str:
        text = self.lines[line - 1]
        return text[: len(text) - len(text.lstrip())]

    def place(self, line: int) -> CodeLine:
        return CodeLine(cell=self.cell, line=self.first + line - 1)

    def edited(self, edits: Iterable["Edit"]) -> str:
        text = self.text
        for start, end, new in sorted(
            (it for edit in edits if edit.piece is self for it in edit.splices), reverse=True
        ):
            text = text[:start] + new + text[end:]
        return text

    def original_lines(self, edits: Iterable["Edit"]) -> list[int]:
        """For each line of the edited text, the line that it comes from or was added at."""
        found = list(range(1, len(self.lines) + 1))
        for start, end, new in sorted(
            (it for edit in edits if edit.piece is self for it in edit.splices), reverse=True
        ):
            first = self.line_at(start)
            found[first - 1 : self.line_at(end)] = [first] * (new.count("\n") + 1)
        return found


class Edit(NamedTuple):
    piece: Piece
    splices: tuple[Splice, ...]
    kind: str  # a key of `wording.ADVICE`
    cost: float  # how unlikely it is: 1 for the commonest slips, and about 6 for a long shot
    lines: tuple[int, ...]  # those that a hint points to
    words: tuple[str, ...] = ()  # the student's own code, for the hint to quote

    @property
    def changed(self) -> set[tuple[Any, ...]]:
        """Something different for each line that it changes or adds."""
        found: set[tuple[Any, ...]] = set()
        for start, end, new in self.splices:
            if start == end and "\n" in (new[:1], new[-1:]):
                found |= {(self.splices, start, added) for added in range(new.count("\n"))}
            else:
                first = self.piece.line_at(start)
                last = max(self.piece.line_at(end), first + new.count("\n"))
                found |= {(self.piece, line) for line in range(first, last + 1)}
        return found

    def clashes(self, other: "Edit") -> bool:
        pairs = ((mine, theirs) for mine in self.splices for theirs in other.splices)
        return self.piece is other.piece and any(a[0] <= b[1] and b[0] <= a[1] for a, b in pairs)


def is_small(edits: Sequence[Edit]) -> bool:
    return len(set().union(*(edit.changed for edit in edits))) <= MOST_LINES


def replaced(piece: Piece, node: Any, text: str, kind: str, cost: float, *words: str) -> Edit:
    return Edit(piece, ((*piece.span(node), text),), kind, cost, (node.lineno,), words)


def rewritten(piece: Piece, node: Any, text: str, kind: str, cost: float, *words: str) -> Edit:
    """Puts an expression with an operator in the node's place, in brackets where it needs them."""
    return replaced(piece, node, f"({text})" if piece.binds_tightly(node) else text, kind, cost, *words)


def renamed(piece: Piece, node: Any, name: str, kind: str, cost: float) -> Edit:
    """Changes a name, or only the last name of an attribute."""
    end = piece.span(node)[1]
    old = node.attr if isinstance(node, ast.Attribute) else node.id
    return Edit(piece, ((end - len(old), end, name),), kind, cost, (node.end_lineno,), (old,))


def wrapped(piece: Piece, node: Any, pattern: str, kind: str, cost: float) -> Edit:
    """`pattern` has `_` in the node's place, as in `list(_)`."""
    before, _, after = pattern.partition("_")
    if isinstance(node, _LOOSE) and not before.endswith(("(", "[")) and after not in (" + 1", " - 1"):
        before, after = f"{before}(", f"){after}"
    if " " in pattern.split("(")[0] and piece.binds_tightly(node):
        before, after = f"({before}", f"{after})"
    start, end = piece.span(node)
    splices = tuple((at, at, text) for at, text in [(start, before), (end, after)] if text)
    return Edit(piece, splices, kind, cost, (node.lineno if before else node.end_lineno,), (piece.source(node),))


def reduced(piece: Piece, node: Any, part: Any, kind: str, cost: float) -> Edit:
    """Leaves only one part of an expression."""
    (start, end), (inner_start, inner_end) = piece.span(node), piece.span(part)
    if start == inner_start:  # as at the end of a chain of methods, which may have many lines
        rest = piece.text[inner_end:end]
        cut = end - len(rest.lstrip() if "\n" in rest else rest)
        return Edit(piece, ((cut, end, ""),), kind, cost, (piece.line_at(cut),))
    return replaced(piece, node, piece.operand(part) if piece.binds_tightly(node) else piece.source(part), kind, cost)


def added(piece: Piece, beside: Any, lines: Sequence[str], kind: str, cost: float, *words: str, after: bool) -> Edit:
    """New lines before or after a statement, at its depth."""
    indented = [piece.indent(beside.lineno) + line for line in lines]
    if after:
        at, text = piece.starts[beside.end_lineno] - 1, "".join(f"\n{line}" for line in indented)
    else:
        at, text = piece.starts[beside.lineno - 1], "".join(f"{line}\n" for line in indented)
    return Edit(piece, ((at, at, text),), kind, cost, (beside.lineno,), words)


def edited_cell(source: str, cell: int, edits: Sequence[Edit]) -> str:
    lines = source.split("\n")
    for piece in sorted({it.piece for it in edits if it.piece.cell == cell}, key=lambda it: -it.first):
        lines[piece.first - 1 : piece.first - 1 + len(piece.lines)] = piece.edited(edits).split("\n")
    return "\n".join(lines)
