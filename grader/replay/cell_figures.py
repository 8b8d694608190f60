"""Keeps the figures that a notebook's cells draw, which Jupyter closes after each cell.

They are only held while the cells run, and are read when a question asks for them.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import wraps
from typing import Any

from matplotlib import cbook
from matplotlib.axes import Axes

from ..compat import Incompatible, using
from .figures import ADDING, holds_data, read_panel
from .patch import patched
from .surfaces import noting_heights

MOST_PANELS = 40  # of one cell; only the last are kept, as a loop may draw thousands


@dataclass(eq=False)
class Drawn:
    """One panel, until it is cleared."""

    axes: Any
    figure: Any  # the same object for the panels of one figure
    first_cell: int
    cells: dict[Any, int] = field(default_factory=dict)  # the cell that added each artist
    cleared: list[list[Any]] | None = None  # what it showed before that

    def is_in(self, holder: Any) -> bool:
        return self.cleared is None and (self.axes is holder or self.figure is holder)


class CellFigures:
    def __init__(self) -> None:
        self.cell = 0  # the one that is running, from 1. Nothing is kept while this is 0.
        self.panels: dict[Any, Drawn] = {}  # by their axes, or by themselves once cleared
        self.summarising: set[int] = set()  # the cells that worked out boxes from data

    @contextmanager
    def watching(self) -> Iterator[None]:
        def adding(add: Callable[..., Any]) -> Callable[..., Any]:
            @wraps(add)
            def on_add(axes: Any, *args: Any, **kwargs: Any) -> Any:
                artist = add(axes, *args, **kwargs)
                if self.cell and holds_data(axes, artist):
                    self._panel(axes).cells[artist] = self.cell
                return artist

            return on_add

        def clearing(clear: Callable[[Any], None]) -> Callable[[Any], None]:
            @wraps(clear)
            def on_clear(axes: Any) -> None:
                if panel := self.panels.pop(axes, None):
                    panel.cleared, panel.figure = [], object()
                    with suppress(Exception):  # the notebook's own call must not fail
                        panel.cleared = self._read(panel)
                    self.panels[panel] = panel
                clear(axes)

            return on_clear

        def on_summarise(*args: Any, **kwargs: Any) -> Any:
            self.summarising.add(self.cell)
            return summarise(*args, **kwargs)

        with ExitStack() as stack:
            with using("matplotlib"):
                stack.enter_context(noting_heights())
                summarise = cbook.boxplot_stats
                stack.enter_context(patched(cbook, "boxplot_stats", wraps(summarise)(on_summarise)))
                for name in (*ADDING, "clear", "cla"):
                    wrap: Any = adding if name in ADDING else clearing
                    stack.enter_context(patched(Axes, name, wrap(getattr(Axes, name))))
            yield

    def _panel(self, axes: Any) -> Drawn:
        if axes not in self.panels:
            own = [key for key, panel in self.panels.items() if panel.first_cell == self.cell]
            if len(own) >= MOST_PANELS:
                del self.panels[own[0]]
            self.panels[axes] = Drawn(axes, axes.figure.figure, self.cell)
        return self.panels[axes]

    def has_drawn_on(self, holder: Any) -> bool:
        return any(panel.is_in(holder) for panel in self.panels.values())

    def drawing(self, within: Any = None) -> list[list[Any]]:
        """All that was drawn. The notes of each entry have its `cell`, and a number for its `figure`.

        If `within` is a panel or a figure that was drawn on, only that is read.
        """
        panels = list(self.panels.values())
        chosen = [it for it in panels if it.is_in(within)] or panels
        figures = list(dict.fromkeys(panel.figure for panel in chosen))
        return [
            [number, kind, points, notes | {"figure": figures.index(panel.figure)}]
            for number, panel in enumerate(chosen)
            for kind, points, notes in (self._read(panel) if panel.cleared is None else panel.cleared)
        ]

    def _read(self, panel: Drawn) -> list[list[Any]]:
        if panel.axes.figure is None:  # it has been removed from its figure
            return []
        try:
            with using("matplotlib"):
                summarised = not self.summarising.isdisjoint(panel.cells.values())
                return [
                    [kind, points, notes | {"cell": panel.cells.get(artist, panel.first_cell)}]
                    for artist, kind, points, notes in read_panel(panel.axes, summarised)
                ]
        except Incompatible:
            try:
                panel.axes.figure.draw_without_rendering()
            except Exception:  # Matplotlib cannot draw it either, so the figure is at fault
                return []
            raise
