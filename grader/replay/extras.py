"""Reads what a panel shows besides series: guide lines, the wedges of a pie, a heat map, arrows and heights."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyQuadMesh, QuadMesh
from matplotlib.lines import AxLine
from matplotlib.patches import Wedge
from matplotlib.quiver import Quiver

from .labels import LONGEST, LegendEntry, colours
from .surfaces import heights

MOST_SIDE = 100  # rows or columns of a heat map; a larger one is thinned
Mesh = QuadMesh | PolyQuadMesh  # what `pcolormesh` and `pcolor` draw


def extras(axes: Axes, entries: list[LegendEntry]) -> Iterator[tuple[Any, str, np.ndarray, dict[str, Any]]]:
    """Each with its artist, kind, points and notes.

    A guide's points are its ends, a pie's are (number, share), and those of cells are the table of their values.
    Each arrow of a field is a row (x, y, u, v).
    """
    for line in axes.lines:
        if line.get_visible() and (ends := _guide(line, axes)) is not None:
            yield line, "guide", ends, {}
    if wedges := [patch for patch in axes.patches if isinstance(patch, Wedge) and patch.get_visible()]:
        in_legend = {entry.colour: entry.text for entry in entries}
        names = [str(it.get_label() or "") or in_legend.get(next(iter(colours(it)), -1), "") for it in wedges]
        shares = [(number, (wedge.theta2 - wedge.theta1) / 360) for number, wedge in enumerate(wedges)]
        yield wedges[0], "pie", np.array(shares, dtype=float), {"wedges": [name[:LONGEST] for name in names]}
    for artist in [*axes.images, *(it for it in axes.collections if isinstance(it, Mesh))]:
        values = artist.get_array()
        if artist.get_visible() and values is not None and values.ndim == 2 and min(values.shape) > 1:  # no colour bar
            rows, columns = (1 + (side - 1) // MOST_SIDE for side in values.shape)
            yield artist, "cells", np.ma.filled(values[::rows, ::columns].astype(float), np.nan), {}
    for field in axes.collections:
        if isinstance(field, Quiver) and field.get_visible():
            yield field, "arrows", np.column_stack(np.broadcast_arrays(field.X, field.Y, field.U, field.V)) * 1.0, {}
        elif field.get_visible() and (found := heights(field)):
            yield field, *found, {}


def _guide(line: Any, axes: Axes) -> np.ndarray | None:
    """The ends of a line that `axhline`, `axvline` or `axline` drew across the panel."""
    if isinstance(line, AxLine):
        (x, y), other, slope = np.asarray(line.get_xy1()), line.get_xy2(), line.get_slope()
        if other is not None and other[0] != x:
            slope = (other[1] - y) / (other[0] - x)
        return None if slope is None else np.array([(at, y + slope * (at - x)) for at in axes.get_xlim()], dtype=float)
    has_x, has_y = (line.get_transform() is it for it in (axes.get_xaxis_transform(), axes.get_yaxis_transform()))
    if has_x == has_y or len(points := np.asarray(line.get_xydata(), dtype=float)) != 2:
        return None
    return np.column_stack([points[:, 0], axes.get_ylim()] if has_x else [axes.get_xlim(), points[:, 1]])
