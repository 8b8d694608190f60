"""The parts of a student's code that an answer rests on, as evidence for a diagnosis and for its line."""

import ast
from collections.abc import Callable, Iterable
from functools import cached_property

from ..notebook.history import history_of
from ..notebook.work import without_magics
from ..result import CodeLine
from .context import Context


class CodeBehind:
    def __init__(self, context: Context, names: Iterable[str]) -> None:
        self.context, self.names = context, set(names)

    @cached_property
    def parts(self) -> list[tuple[int, ast.AST]]:
        """Each node with its cell. There are none if several cells set a name, since any of them may be the answer."""
        cells = enumerate(self.context.code if self.context.nodes else [], 1)
        history = history_of((str(number), without_magics(code)) for number, code in cells)
        try:
            if any(len({it.place for it in history.statements if name in it.binds}) > 1 for name in self.names):
                return []
            statements = [history.statements[at] for name in self.names for at in history.sources(name)]
        except RecursionError:
            return []
        return [(int(it.place), part) for it in statements if it.place.isdigit() for part in ast.walk(it.node)]

    def lines(self, fits: Callable[[ast.AST], bool]) -> list[CodeLine]:
        """The lines of the nodes that fit. In a chain of methods, that is where the method's name is."""
        found = {(cell, getattr(part, "end_lineno", 0)) for cell, part in self.parts if fits(part)}
        return [CodeLine(cell=cell, line=line) for cell, line in sorted(found)]

    def using(self, *words: str) -> list[CodeLine]:
        """The lines that name one of these methods or functions, in quotes too, as `agg("mean")` does."""

        def fits(node: ast.AST) -> bool:
            match node:
                case ast.Attribute(attr=word) | ast.Constant(str(word)) | ast.Call(ast.Name(word)):
                    return word in words
            return False

        return self.lines(fits)
