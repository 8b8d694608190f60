"""Keeps the grid of heights behind a contour plot or a surface, which Matplotlib's artists do not keep."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import wraps
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.projections import get_projection_class

from .patch import patched

MOST_SIDE = 120  # a finer grid is thinned
FEWEST_LEVELS = 3  # fewer draw a curve, which many other functions give too
NOTE = "bayesgrade_heights"  # the attribute of the artist that holds the grid


@contextmanager
def noting_heights() -> Iterator[None]:
    methods = [(Axes, "contour"), (Axes, "contourf"), (get_projection_class("3d"), "plot_surface")]
    with ExitStack() as stack:
        for owner, name in methods:
            stack.enter_context(patched(owner, name, _noting(getattr(owner, name), name == "plot_surface")))
        yield


def heights(artist: Any) -> tuple[str, np.ndarray] | None:
    """Its kind, contours or surface, and a table of heights with x in the first row and y in the first column."""
    return getattr(artist, NOTE, None)


def _noting(draw: Callable[..., Any], in_space: bool) -> Callable[..., Any]:
    @wraps(draw)
    def on_draw(axes: Any, *args: Any, **kwargs: Any) -> Any:
        artist = draw(axes, *args, **kwargs)
        with suppress(TypeError, ValueError, IndexError):  # no rectangular grid of numbers
            if in_space or len(artist.levels) >= FEWEST_LEVELS:
                given = [*args, *(kwargs[name] for name in "XYZ" if name in kwargs)]
                setattr(artist, NOTE, ("surface" if in_space else "contours", _table(*_grid(given, kwargs))))
        return artist

    return on_draw


def _grid(given: list[Any], options: dict[str, Any]) -> list[np.ndarray]:
    if len(given) < 3:
        rows, columns = np.shape(given[0])
        left, right, bottom, top = options.get("extent", (0, columns - 1, 0, rows - 1))
        y = np.linspace(bottom, top, rows)
        given = [np.linspace(left, right, columns), y[::-1] if options.get("origin") == "upper" else y, given[0]]
    arrays: list[np.ndarray] = [np.ma.filled(np.ma.array(it, dtype=float), np.nan) for it in given[:3]]
    x, y, z = arrays
    return list(np.broadcast_arrays(x, y[:, None] if y.ndim == 1 else y, z))


def _table(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
    if (x != x[0]).any():
        x, y, z = x.T, y.T, z.T
    if (x != x[0]).any() or (y != y[:, :1]).any():
        raise ValueError("The grid is not rectangular.")
    rows, columns = _thinned(y[:, 0]), _thinned(x[0])
    return np.vstack([np.r_[0, x[0, columns]], np.column_stack([y[rows, 0], z[np.ix_(rows, columns)]])])


def _thinned(places: np.ndarray) -> np.ndarray:
    """The indices to keep, from the lowest place to the highest."""
    order = np.unique(places, return_index=True)[1]
    return order[np.linspace(0, len(order) - 1, min(len(order), MOST_SIDE)).round().astype(int)]
