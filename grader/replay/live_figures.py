"""Keeps the figures of a student's own running notebook, so that a self-check can look at them."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from .patch import after_import, patched

if TYPE_CHECKING:
    from .cell_figures import CellFigures

MOST_PANELS = 100  # the latest ones, since a notebook may stay open for days

_kept: list["CellFigures"] = []  # one, once the notebook has imported pyplot
_watching = ExitStack()


def keep_figures(shell: Any) -> None:
    """From now on. Matplotlib is not imported for this."""

    def begin(_: Any) -> None:
        from .cell_figures import CellFigures

        def next_cell(_: Any = None) -> None:
            figures.cell += 1
            figures.panels = dict(list(figures.panels.items())[-MOST_PANELS:])

        _kept.append(figures := CellFigures())
        _watching.enter_context(figures.watching())
        next_cell()
        shell.events.register("pre_run_cell", next_cell)

    after_import(["matplotlib.pyplot"], begin, lambda fault: print(fault, file=sys.stderr))


def drawn(name: str) -> list[Any]:
    return _kept[0].drawing() if _kept else []


@contextmanager
def paused() -> Iterator[None]:
    """What a self-check's own calls draw is not the notebook's."""
    with ExitStack() as stack:
        for figures in _kept:
            stack.enter_context(patched(figures, "cell", 0))
        yield
