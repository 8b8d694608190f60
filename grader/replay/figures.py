"""Reads the data drawn on matplotlib figures, without rendering them.

A drawing is a list of `[panel, kind, points, notes]` in the order drawn. `points` has a row (x, y) for each point, or
(place, length) for each bar. The kinds are line, markers, bars, outline (of a filled shape) and segments (pairs of
rows). `notes` holds colours, names, each bar's base and width, and in a panel's first entry what its axes say. A
released key may have none. `extras.py` adds the kinds guide, pie, cells, arrows, contours and surface. Points in 3D
are seen twice, as (x, y) and as (x, z).
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import wraps
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import cbook
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.collections import Collection, LineCollection
from matplotlib.container import BarContainer, ErrorbarContainer, StemContainer
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle, StepPatch
from matplotlib.pyplot import close

from ..compat import Incompatible, points_in_space, using
from .extras import Mesh, extras
from .labels import axes_notes, legend, series_notes
from .patch import patched
from .surfaces import noting_heights

MOST_POINTS = 50_000  # a longer series is thinned
MOST_MARKERS = 200_000  # more, since a thinned scatter no longer equals its thinned groups
ADDING = ("add_artist", "add_collection", "add_image", "add_line", "add_patch")  # by which all data gets onto a panel

Notes = dict[str, Any]


@contextmanager
def captured(read: bool) -> Iterator[list[list[Any]]]:
    """Keep figures from being shown or laid out. If `read`, the list fills with what is drawn within.

    A panel is read at the end, and whenever it is about to be cleared, saved or shown. Raises Incompatible if that
    fails on a figure that Matplotlib itself can draw.
    """
    drawing: list[list[Any]] = []
    panels: dict[Any, dict[tuple[str, bytes], Notes]] = {}  # each one that got an artist, and the series read from it
    faults: list[Incompatible] = []  # raised at the end, where the student's code cannot catch them
    summarised = False

    def take() -> None:
        try:
            with using("matplotlib"):
                read_panels()
        except Incompatible as fault:
            for figure in {panel.figure for panel in panels} - {None}:
                figure.draw_without_rendering()  # if Matplotlib cannot draw it either, the figure is at fault
            faults.append(fault)

    def read_panels() -> None:
        for number, (panel, seen) in enumerate(panels.items() if read else []):
            if panel.figure is None:  # it has been removed from its figure
                continue
            earlier = dict(seen)
            for _, kind, points, notes in read_panel(panel, summarised):
                if (key := (kind, points.tobytes())) in earlier:
                    earlier[key].update(notes)  # it may have been labelled since
                else:
                    seen[key] = notes
                    drawing.append([number, kind, points, notes])

    def adding(add: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(add)
        def on_add(panel: Any, *args: Any, **kwargs: Any) -> Any:
            artist = add(panel, *args, **kwargs)
            if holds_data(panel, artist):
                panels.setdefault(panel, {})
            return artist

        return on_add

    def clearing(clear: Callable[[Any], None]) -> Callable[[Any], None]:
        def on_clear(panel: Any) -> None:
            if panel in panels:
                take()
            clear(panel)

        return on_clear

    def on_save(*args: Any, **kwargs: Any) -> None:
        take()
        with suppress(OSError, RuntimeError):  # the student's folders and LaTeX are not here
            save(*args, **kwargs)

    def on_summarise(*args: Any, **kwargs: Any) -> Any:
        nonlocal summarised
        summarised = True
        return summarise(*args, **kwargs)

    def show(*args: Any, **kwargs: Any) -> None:
        take()
        close("all")

    with ExitStack() as stack:
        with using("matplotlib"):
            close("all")
            stack.enter_context(noting_heights())
            summarise, save = cbook.boxplot_stats, FigureCanvasBase.print_figure
            for owner, name, value in [
                *((Axes, name, adding(getattr(Axes, name))) for name in ADDING),
                (Axes, "clear", clearing(Axes.clear)),
                (Axes, "cla", clearing(Axes.cla)),
                (FigureCanvasBase, "print_figure", on_save),
                (Figure, "tight_layout", lambda *args, **kwargs: None),
                (cbook, "boxplot_stats", on_summarise),
                (plt, "show", show),
                (plt, "pause", lambda *args, **kwargs: take()),
            ]:
                stack.enter_context(patched(owner, name, value))
        stack.callback(close, "all")
        yield drawing
        take()
    if faults:
        raise faults[0]


def holds_data(panel: Any, artist: Any) -> bool:
    """Whether an artist that was just added may show data. A panel adds some of its own while it is being built."""
    return isinstance(artist, Line2D | Collection | Patch | AxesImage) and hasattr(panel, "containers")


def read_panel(panel: Axes, summarised: bool) -> Iterator[tuple[Any, str, np.ndarray, Notes]]:
    """Each series with its artist. `summarised` says that the panel's boxes were worked out from data."""
    for index, (artist, kind, points, notes) in enumerate(it for it in _series(panel) if len(it[2])):
        if not index:
            notes["axes"] = axes_notes(panel) | {"summarised": summarised}
        step = 1 if kind == "segments" else 1 + len(points) // (MOST_MARKERS if kind == "markers" else MOST_POINTS)
        yield artist, kind, points[::step], notes | {"colours": notes["colours"][::step]}


def _series(axes: Axes) -> Iterator[tuple[Any, str, np.ndarray, Notes]]:
    bars = {bar: group for group in axes.containers if isinstance(group, BarContainer) for bar in group}
    errors = [group.lines for group in axes.containers if isinstance(group, ErrorbarContainer)]
    aids: set[Any] = {it for _, caps, strokes in errors for it in (*caps, *strokes)}
    aids |= {fill for fill in axes.collections if getattr(fill, "t_direction", "") == "x"}  # of `fill_between`
    aids |= {group.baseline for group in axes.containers if isinstance(group, StemContainer)}
    aids |= {line for line in axes.lines if line.get_linestyle() == "None" and line.get_marker() in ("None", "", None)}
    entries = legend(axes)
    for artist in axes.get_children():
        if not artist.get_visible():
            continue
        if artist not in bars:
            found = list(_artist(artist, axes))
            notes: Notes = series_notes([artist], artist.get_label(), entries) if found else {}
            for index, (kind, points) in enumerate(found):
                shades = notes["colours"]  # of each point of a scatter, or else of each path
                own = shades if kind == "markers" or len(shades) < 2 else shades[[index % len(shades)]]
                yield artist, kind, points, notes | {"colours": own, "aid": artist in aids}
        elif artist is (group := bars[artist])[0] and isinstance(artist, Rectangle):  # bars in 3D are not
            for kind, points, more in _bars(group):
                notes = series_notes(list(group), group.get_label(), entries) | more
                yield artist, kind, points, notes | {"lying": group.orientation == "horizontal"}
    for artist, kind, points, notes in extras(axes, entries):
        yield artist, kind, points, notes | {"colours": np.empty(0, dtype=int)}


def _artist(artist: Any, axes: Axes) -> Iterator[tuple[str, np.ndarray]]:
    if (space := points_in_space(artist)) is not None:  # its own x and y are on the screen, once it has been drawn
        is_line = isinstance(artist, Line2D) and artist.get_linestyle() != "None"
        x, y, z = np.broadcast_arrays(*space, subok=True)
        for other in (y, z) if z.any() else (y,):
            yield "line" if is_line else "markers", _rows(np.ma.column_stack([x, other]))
    elif isinstance(artist, Line2D):
        if artist.get_transform().contains_branch(axes.transData):  # not axhline and the like
            yield "markers" if artist.get_linestyle() == "None" else "line", _rows(artist.get_xydata())
    elif isinstance(artist, Collection) and not isinstance(artist, Mesh):  # whose cells are no shapes of their own
        yield from _collection(artist, axes)
    elif isinstance(artist, StepPatch):
        values, edges, _ = artist.get_data()
        yield "bars", _rows(np.column_stack([(edges[:-1] + edges[1:]) / 2, values]))
    elif isinstance(artist, Patch) and artist.get_data_transform().contains_branch(axes.transData):
        yield "outline", _rows(artist.get_patch_transform().transform(artist.get_path().vertices))


def _bars(group: BarContainer) -> Iterator[tuple[str, np.ndarray, Notes]]:
    x, y, width, height = _rows([(*bar.get_xy(), bar.get_width(), bar.get_height()) for bar in group], 4).T
    across = group.orientation == "horizontal"
    spans = np.column_stack([x, height] if across else [y, width])
    yield "bars", np.column_stack([y + height / 2, width] if across else [x + width / 2, height]), {"spans": spans}
    if (x if across else y).any():  # bars that float may be boxes
        yield "segments", np.column_stack([x, y, x + width, y, x, y + height, x + width, y + height]).reshape(-1, 2), {}
        yield "segments", np.column_stack([x, y, x, y + height, x + width, y, x + width, y + height]).reshape(-1, 2), {}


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
