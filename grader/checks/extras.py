"""Compares what a figure shows besides series: lines that mark a value, pies, heat maps, arrows and heights."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from .base import Fault
from .drawing import MOST_SHAPES, PICTURES, shapes
from .memo import remembered
from .names import pair
from .places import PlotAxis, read_axis
from .series import MISNAMED
from .surfaces import same_surface
from .wanted import wanted_series

MOST_ARROWS, MOST_TURN = 200, 0.02  # that are compared, and the radians by which one may be off
HEIGHTS = ("contours", "surface")
Near = Callable[[Any, Any], Any]  # which of the student's numbers are within the tolerance of the solution's


class Extra(NamedTuple):
    kind: str
    panel: int
    points: np.ndarray
    names: tuple[tuple[str, ...], ...]  # of a pie's wedges, or of a heat map's rows and of its columns


@remembered(64)
def extras(drawing: Any) -> list[Extra]:
    found, axes = [], dict[int, list[PlotAxis | None]]()
    for entry in drawing[:MOST_SHAPES] if isinstance(drawing, list) else []:
        match entry:
            case [int(panel), str(kind), np.ndarray(ndim=2) as points, dict(notes)] if points.dtype == float:
                match notes:
                    case {"axes": {"x": x, "y": y}}:
                        axes[panel] = [read_axis(y), read_axis(x)]
                if kind == "cells" and points.size:
                    names = tuple(axis.names if axis else () for axis in axes.get(panel, [None, None]))
                    found.append(Extra(kind, panel, points, names))
                elif kind == "pie" and points.shape[1] == 2 and isinstance(wedges := notes.get("wedges"), list):
                    found.append(Extra(kind, panel, points[:, 1], (tuple(map(str, wedges)),)))
                elif (
                    (kind in HEIGHTS and min(points.shape) > 3)
                    or (kind == "guide" and points.shape == (2, 2))
                    or (kind == "arrows" and points.shape[1] == 4)
                ):
                    found.append(Extra(kind, panel, points, ()))
    return found


@remembered(64)
def with_guides(drawing: Any) -> Any:
    """The drawing with its guide lines as ordinary lines too."""
    guides = [[it.panel, "line", it.points, {}] for it in extras(drawing) if it.kind == "guide"]
    return [*drawing, *guides] if guides else drawing


def wanted_extras(expected: Any) -> list[Extra]:
    """A guide line at a round number, such as 0, is taken for decoration, and so is a picture behind other data."""
    busy = {shape.panel.number for shape in wanted_series(expected, None)}
    fields = {it.panel for it in extras(expected) if it.kind in ("arrows", "cells", "surface")}

    def is_wanted(it: Extra) -> bool:
        if it.kind == "guide":
            return any(not is_round(value) for _, value in _levels(it.points))
        if it.kind == "contours" and it.panel in fields:
            return False
        return it.kind not in PICTURES or it.panel not in busy

    return list(filter(is_wanted, extras(expected)))


def is_round(value: float) -> bool:
    return bool(np.isclose(value, float(f"{value:.3g}"), 1e-9, 1e-12))


def judge_extras(got: Any, expected: Any, near: Near) -> Fault | None:
    for want in wanted_extras(expected):
        mine = [it for it in extras(got) if it.kind == want.kind]
        if want.kind == "guide":
            axis, value = next(_levels(want.points))
            lines = [shape.points for shape in shapes(with_guides(got)) if shape.kind == "line"]
            lines += [it for shape in shapes(got) if shape.kind == "segments" for it in shape.points.reshape(-1, 2, 2)]
            if not any(along == axis and near(at, value) for line in lines for along, at in _levels(line)):
                return Fault("series", f"The plot has no line at {'xy'[axis]} = {value:.6g}.")
        elif want.kind == "arrows":
            if not mine or not _same_directions(np.concatenate([it.points for it in mine]), want.points, near):
                return Fault("series", "The plot does not show arrows in the expected directions.")
        elif want.kind in HEIGHTS:
            if not any(same_surface(it.points, want.points) for it in mine):
                return Fault("series", f"The plot does not show the expected {PICTURES[want.kind]}.")
        elif not any(_same_values(it, form, near) for form in _forms(want) for it in mine):
            if any(_same_values(_unnamed(it), _unnamed(form), near) for form in _forms(want) for it in mine):
                return MISNAMED
            return Fault(
                "series", f"The plot does not show the expected {'pie' if want.kind == 'pie' else 'heat map'}."
            )
    return None


def _levels(points: np.ndarray) -> Iterator[tuple[int, float]]:
    """For a line that is upright or level: the axis on which it stays put, and where."""
    for axis in (0, 1):
        if not np.ptp(points[:, axis]) and np.ptp(points[:, 1 - axis]):
            yield axis, float(points[0, axis])


def _same_directions(mine: np.ndarray, want: np.ndarray, near: Near) -> bool:
    """Lengths do not count, since Matplotlib scales them and a direction field may have them all alike."""
    lengths = np.hypot(*want[:, 2:].T)
    want = want[lengths > 1e-9 * np.nanmax(lengths, initial=0, where=np.isfinite(lengths))]
    angles, reach = np.arctan2(mine[:, 3], mine[:, 2]), 1e-9 * np.abs(want[:, :2]).max(initial=0)
    for *place, u, v in want[:: 1 + len(want) // MOST_ARROWS]:
        here = (near(mine[:, :2], np.array(place)) | (np.abs(mine[:, :2] - place) <= reach)).all(axis=1)
        if not (np.cos(angles[here] - np.arctan2(v, u)) > np.cos(MOST_TURN)).any():
            return False
    return True


def _forms(want: Extra) -> Iterator[Extra]:
    """A pie may also be drawn from rounded percentages, which are scaled to fill the circle."""
    yield want
    for decimals in range(4) if want.kind == "pie" else ():
        rounded = (100 * want.points).round(9).round(decimals)  # the first rounding restores a tie such as 12.5
        if rounded.all():  # no wedge is lost
            yield want._replace(points=rounded / rounded.sum())


def _unnamed(extra: Extra) -> Extra:
    return extra._replace(names=((),) * len(extra.names))


def _same_values(mine: Extra, want: Extra, near: Near) -> bool:
    """Named rows, columns and wedges may be in any order, and a heat map with names may be transposed."""
    if mine.kind == "pie" and _order(mine.names[0], want.names[0], len(want.points)) is None:
        return mine.points.shape == want.points.shape and near(np.sort(mine.points), np.sort(want.points)).all()
    for values, names, is_transposed in [(mine.points, mine.names, False), (mine.points.T, mine.names[::-1], True)]:
        orders = [_order(*it) for it in zip(names, want.names, want.points.shape, strict=True)]
        if values.shape != want.points.shape or (is_transposed and None in orders):
            continue
        values = values[np.ix_(*(order or range(size) for order, size in zip(orders, values.shape, strict=True)))]
        right = np.isnan(want.points) | near(values, want.points)
        if values.ndim == 2 and np.array_equal(want.points, want.points.T):  # one triangle of it may be masked
            right |= np.isnan(values) & (right.T | np.eye(len(right), dtype=bool))
        if right.all():
            return True
    return False


def _order(mine: tuple[str, ...], wanted: tuple[str, ...], size: int) -> list[int] | None:
    """Where each wanted name is among the student's. None unless both name every entry, and with the same names."""
    paired = pair(mine, wanted)
    places = {paired.get(name): place for place, name in enumerate(mine)}
    is_whole = len(mine) == len(set(wanted)) == size and places.keys() == set(wanted)
    return [places[name] for name in wanted] if is_whole else None
