"""The statements that an answer rests on, and every edit of them."""

import ast
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from ..notebook import analysis
from ..notebook.history import History, Statement, history_of
from ..notebook.work import parse, without_magics
from .borrowing import borrowed_edits
from .edits import Edit, Piece, is_small
from .expressions import expression_edits
from .scopes import CodeScope, scope_nodes
from .statements import statement_edits

MOST_CHARACTERS = 8000  # of the code that is edited, counted back from the answer
MOST_MODELS = 3
MOST_MOMENTS = 4


def history(cells: Sequence[str]) -> History:
    """Each statement's `place` is its cell's number."""
    return history_of(
        (str(number), code if parse(code) else without_magics(code)) for number, code in enumerate(cells, 1)
    )


def programs(cells: Sequence[str], names: Collection[str], right: Collection[str]) -> Iterator["Program"]:
    """The code behind these names at the notebook's end, and then at earlier moments, as a name may be used again."""
    whole, seen = history(cells), list[list[Statement]]()
    setting = [at + 1 for at, it in enumerate(whole.statements) if (it.binds | it.changes) & set(names)]
    for end in [whole.end, *reversed(setting)]:
        program = Program(whole.at(end), names, right)
        if program.statements not in seen and len(seen) < MOST_MOMENTS:
            seen.append(program.statements)
            yield program


class Program:
    def __init__(self, notebook: History, names: Collection[str], right: Collection[str] = ()) -> None:
        """The statements that set the `right` names, which pass their own questions, are not edited."""
        self.right = set(right)
        statements = notebook.statements
        used = {index for name in names for index in notebook.sources(name)}
        used |= {at for at, it in enumerate(statements[: max(used, default=0)]) if _seeds(it.node)}
        self.statements = [
            statements[at] for at in sorted(used) if not isinstance(statements[at].node, analysis.IMPORTS)
        ]
        self.defined = {name for it in statements for name in it.binds}
        self.data = sorted({name for it in self.statements if not it.is_code for name in it.binds})
        pieces: dict[tuple[int, int], Piece] = {}  # statements that share a line are one piece
        for it in self.statements:
            first = min(part.lineno for part in [it.node, *getattr(it.node, "decorator_list", [])])
            if parse(text := "\n".join(it.lines[first - 1 : it.node.end_lineno])):
                pieces.setdefault((int(it.place), first), Piece(int(it.place), first, text))
        self.pieces = list(pieces.values())

    @cached_property
    def scopes(self) -> list[CodeScope]:
        short = [it for it in reversed(self.pieces) if len(it.text) <= MOST_CHARACTERS]
        totals = accumulate(len(it.text) for it in short)
        pieces = [it for it, total in zip(short, totals, strict=True) if total <= MOST_CHARACTERS]
        return [CodeScope(it, node, self.data, self.defined) for it in pieces for node in scope_nodes(it.tree)]

    def edits(self, solution: "Program | None") -> list[Edit]:
        """The likeliest first. Code that is the solution's own, word for word, was given or is right."""
        found: dict[tuple[int, str], Edit] = {}
        right = {ast.dump(it.node) for it in solution.scopes} if solution else set()
        for scope in self.scopes:
            is_right = ast.dump(scope.node) in right or analysis.makes(scope.piece.tree) & self.right
            if not is_right and not analysis.is_stub(scope.node):
                for edit in sorted(self._edits(scope, solution), key=lambda it: it.cost):
                    if (text := edit.piece.edited([edit])) != edit.piece.text:
                        found.setdefault((id(edit.piece), text), edit)
        return sorted((edit for edit in found.values() if is_small([edit])), key=lambda it: it.cost)

    def _edits(self, scope: CodeScope, solution: "Program | None") -> Iterator[Edit]:
        yield from expression_edits(scope)
        yield from statement_edits(scope)
        models = [it for it in solution.scopes if it.is_function == scope.is_function] if solution else []
        same = [it for it in models if analysis.binds(it.node) & analysis.binds(scope.node)]
        # Steps on the way to a variable have names of the student's own, so the solution's last steps serve for them.
        for model in same if scope.is_function else same or models[-MOST_MODELS:]:
            yield from borrowed_edits(scope, model)


def _seeds(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr="seed") | ast.Name("seed"))):
            return True
    return False
