"""Reads how a figure labels its data: tick labels, dates, colours, legends and titles."""

import warnings
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from matplotlib import dates, ticker, units
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.category import StrCategoryFormatter
from matplotlib.collections import Collection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

MOST_TICKS = 2000
LONGEST = 200  # characters of a name


class LegendEntry(NamedTuple):
    colour: int
    style: str
    text: str


def axes_notes(axes: Axes) -> dict[str, Any]:
    """The title, and for each of x and y its label, scale, direction and named ticks, and whether it shows dates."""
    figure, x, y = axes.figure, axes.get_shared_x_axes().get_siblings(axes), axes.get_shared_y_axes().get_siblings(axes)
    # One label may serve all the panels that share an axis, or the whole figure.
    labels = [
        axes.get_xlabel() or max(it.get_xlabel() for it in x) or figure.get_supxlabel(),
        axes.get_ylabel() or max(it.get_ylabel() for it in y) or figure.get_supylabel(),
    ]
    notes = {"title": axes.get_title()[:LONGEST], "labels": [it.strip()[:LONGEST] for it in labels]}
    if any(logs := [axes.get_xscale() != "linear", axes.get_yscale() != "linear"]):
        notes["logs"] = logs
    if any(inverted := [bool(axes.xaxis_inverted()), bool(axes.yaxis_inverted())]):
        notes["inverted"] = inverted
    return notes | {"x": _axis_notes(axes.xaxis), "y": _axis_notes(axes.yaxis)}


def _axis_notes(axis: Axis) -> dict[str, Any]:
    formatter, locator = axis.get_major_formatter(), axis.get_major_locator()
    by_hand = isinstance(locator, ticker.FixedLocator) and isinstance(formatter, ticker.FuncFormatter)
    if not by_hand and (freq := getattr(axis, "freq", None)) is not None:
        with suppress(ValueError, OverflowError):  # numbers that are no dates were drawn on this axis too
            return {"dates": True, "days": _days(axis, freq)}
        return {}
    if isinstance(converter := axis.get_converter(), dates.DateConverter) or converter is units.registry[np.datetime64]:
        return {"dates": True}
    if by_hand or isinstance(formatter, ticker.FixedFormatter | StrCategoryFormatter):
        with suppress(Exception):  # a formatter may be the student's own code
            places = [float(place) for place in locator()][:MOST_TICKS]
            texts = [str(text).strip()[:LONGEST] for text in formatter.format_ticks(places)]
            return {"ticks": [[place, text] for place, text in zip(places, texts, strict=True) if text]}
    return {}


def _days(axis: Axis, freq: Any) -> np.ndarray:
    """For an axis on which pandas counts periods: a row for each count that is drawn, with its Matplotlib date."""
    import pandas as pd

    bars = [bar.get_center()[0] for bar in axis.axes.patches if isinstance(bar, Rectangle)]
    counts = np.unique(
        np.concatenate([bars, *(np.asarray(line.get_xydata())[:, 0] for line in axis.axes.lines)]).round()
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pandas deprecates periods of business days, but plots with them itself
        periods = pd.PeriodIndex.from_ordinals(counts[np.isfinite(counts)].astype(int), freq=freq)
        moments = periods.end_time.normalize() if periods.freqstr.startswith("W") else periods.start_time
    return np.column_stack([periods.asi8, dates.date2num(moments.to_numpy())]).astype(float)


def legend(axes: Axes) -> list[LegendEntry]:
    """The entries of the panel's legend, or else of its twin's or its figure's."""
    twins = [other for other in axes.figure.axes if other.bbox.bounds == axes.bbox.bounds]
    legends = [own for other in [axes, *twins] if (own := other.get_legend())][:1] or axes.figure.legends
    return [
        LegendEntry(int(shades[0]), _style(handle), text.get_text()[:LONGEST])
        for one in legends
        for handle, text in zip(one.legend_handles, one.get_texts(), strict=False)
        if one.get_visible() and len(shades := colours(handle))
    ]


def series_notes(artists: list[Any], label: Any, entries: list[LegendEntry]) -> dict[str, Any]:
    """The colours of a series, one in all or one for each point, and what the legend calls each colour."""
    shades = np.concatenate([colours(artist) for artist in artists])
    distinct, names = set(shades.tolist()), dict[int, str]()
    for shade in distinct.intersection(entry.colour for entry in entries):
        same = [entry for entry in entries if entry.colour == shade]
        styled = [entry for entry in same if entry.style == _style(artists[0])]
        for candidates in (same, styled, [entry for entry in same if entry.text == label]):
            if len(candidates) == 1:
                names.setdefault(shade, candidates[0].text)
    return {"colours": shades[:1] if len(distinct) == 1 else shades, "names": names}


def _style(artist: Any) -> str:
    return f"{artist.get_linestyle()} {artist.get_marker()}" if isinstance(artist, Line2D) else ""


def colours(artist: Any) -> np.ndarray:
    """The artist's colours as 0xRRGGBB, whatever their opacity. A hollow mark has the colour of its edge."""
    choices: list[Any] = []
    if isinstance(artist, Line2D):
        dots = artist.get_linestyle() == "None"
        choices = [artist.get_markerfacecolor(), artist.get_markeredgecolor()] if dots else [artist.get_color()]
    elif isinstance(artist, Collection):
        artist.update_scalarmappable()
        choices = [Collection.get_facecolor(artist), Collection.get_edgecolor(artist)]  # in 3D, its own are by depth
    elif isinstance(artist, Patch):
        choices = [artist.get_facecolor(), artist.get_edgecolor()]
    for rgba in map(to_rgba_array, choices):
        if rgba[:, 3].any():
            return (rgba[:, :3] * 255).round().astype(int) @ [1 << 16, 1 << 8, 1]
    return np.empty(0, dtype=int)
