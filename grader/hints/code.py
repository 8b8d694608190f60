"""Finds, in the notebook's own text, what stands at a line that a kernel has named."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from ..notebook.work import parse_cell
from ..protocol.places import Frame
from ..result import CodeLine
from .context import Context

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class Spot:
    """A line of the student's code."""

    place: CodeLine
    nodes: list[ast.stmt]  # the statements that hold it, outermost first

    @property
    def statement(self) -> ast.stmt:
        return self.nodes[-1]

    @property
    def function(self) -> FunctionNode | None:
        return next((node for node in reversed(self.nodes) if isinstance(node, FunctionNode)), None)

    def at(self, node: ast.stmt) -> CodeLine:
        """Another line of the same cell."""
        return CodeLine(cell=self.place.cell, line=node.lineno)


def spot(frame: Frame | None, context: Context) -> Spot | None:
    """None unless the notebook has that code on that line. A kernel may say anything, and a magic may move lines."""
    if not frame or not frame.source or frame.line < 1:
        return None
    # Jupyter's own kernel names a cell's code by a hash, so there the latest cell that has the line is taken.
    for cell, source in reversed(list(enumerate(context.code, 1))):
        text = "".join(source.split("\n")[frame.line - 1 : frame.line])
        if frame.cell in (cell, None) and text.strip()[:300] == frame.source:
            nodes = list(_holding(parse_cell(source) or ast.Pass(), frame.line))
            return Spot(CodeLine(cell=cell, line=frame.line), nodes) if nodes else None
    return None


def _holding(tree: ast.AST, line: int) -> Iterator[ast.stmt]:
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0):
            yield node
