"""Reads the data drawn on matplotlib figures, without rendering them.

A drawing is a list of `[panel, kind, points]` in the order drawn, where `points` has a row (x, y) for each point.
The kinds are line, markers, bars, outline (of a filled shape) and segments (pairs of rows).
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import Collection, LineCollection
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, StepPatch

from bayesgrade.kernel.inside.patch import patched


@contextmanager
def captured(read: bool) -> Iterator[list[list[Any]]]:
    """Keep figures from being shown or laid out. If `read`, the list fills with what is drawn within."""
    drawing: list[list[Any]] = []
    figures: list[Figure] = []
    seen: set[Any] = set()
    create, clear = Figure.__init__, Figure.clear

    def take(figure: Figure) -> None:
        for axes in figure.axes if read else []:
            for panel in [axes, *axes.child_axes]:
                if isinstance(panel, Axes) and (state := (panel, len(panel.get_children()))) not in seen:
                    seen.add(state)
                    drawing.extend([len(seen), kind, points] for kind, points in _series(panel))

    def on_create(figure: Figure, *args: Any, **kwargs: Any) -> None:
        create(figure, *args, **kwargs)
        figures.append(figure)

    def on_clear(figure: Figure, *args: Any, **kwargs: Any) -> None:
        if figure in figures:
            take(figure)
        clear(figure, *args, **kwargs)

    def show(*args: Any, **kwargs: Any) -> None:
        plt.close("all")

    plt.close("all")
    with ExitStack() as stack:
        stack.enter_context(patched(Figure, "__init__", on_create))
        stack.enter_context(patched(Figure, "clear", on_clear))
        stack.enter_context(patched(Figure, "tight_layout", lambda *args, **kwargs: None))
        stack.enter_context(patched(plt, "show", show))
        stack.callback(plt.close, "all")
        yield drawing
        for figure in figures:
            take(figure)


def _series(axes: Axes) -> Iterator[tuple[str, np.ndarray]]:
    bars = {bar: group for group in axes.containers if isinstance(group, BarContainer) for bar in group}
    for artist in axes.get_children():
        if not artist.get_visible():
            continue
        if isinstance(artist, Line2D):
            if artist.get_transform().contains_branch(axes.transData):  # not axhline and the like
                yield "markers" if artist.get_linestyle() == "None" else "line", _rows(artist.get_xydata())
        elif isinstance(artist, Collection):
            yield from _collection(artist, axes)
        elif isinstance(artist, StepPatch):
            values, edges, _ = artist.get_data()
            yield "bars", _rows(np.column_stack([(edges[:-1] + edges[1:]) / 2, values]))
        elif isinstance(artist, Patch) and artist.get_data_transform().contains_branch(axes.transData):
            if artist in bars and artist is bars[artist][0]:
                yield from _bars(bars[artist])
            elif artist not in bars:
                yield "outline", _rows(artist.get_patch_transform().transform(artist.get_path().vertices))


def _bars(group: BarContainer) -> Iterator[tuple[str, np.ndarray]]:
    x, y, width, height = _rows([(*bar.get_xy(), bar.get_width(), bar.get_height()) for bar in group], 4).T
    across = group.orientation == "horizontal"
    yield "bars", np.column_stack([y + height / 2, width] if across else [x + width / 2, height])
    if (x if across else y).any():  # bars that float may be boxes
        yield "segments", np.column_stack([x, y, x + width, y, x, y + height, x + width, y + height]).reshape(-1, 2)
        yield "segments", np.column_stack([x, y, x, y + height, x + width, y, x + width, y + height]).reshape(-1, 2)


def _collection(artist: Collection, axes: Axes) -> Iterator[tuple[str, np.ndarray]]:
    if artist.get_offset_transform().contains_branch(axes.transData):
        yield "markers", _rows(artist.get_offsets())
    elif artist.get_transform().contains_branch(axes.transData):
        paths = [_rows(path.vertices) for path in artist.get_paths()]
        if not isinstance(artist, LineCollection):
            yield from (("outline", path) for path in paths)
            return
        yield from (("line", path) for path in paths if len(path) > 2)
        if pairs := [path for path in paths if len(path) == 2]:
            yield "segments", np.concatenate(pairs)


def _rows(points: Any, width: int = 2) -> np.ndarray:
    return np.ma.filled(np.ma.array(points, dtype=float), np.nan).reshape(-1, width)
