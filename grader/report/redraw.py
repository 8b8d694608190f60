"""Draws a Plotly or Altair chart with Matplotlib. The chart comes from an untrusted kernel, and is only data here."""

import base64
import io
import re
import warnings
from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .chart_specs import ChartPanel, ChartSeries, ChartSpec, from_altair, from_plotly, grouped

# A larger chart would take seconds to draw.
MOST_PANELS = 9
MOST_SERIES = 60
MOST_POINTS = 200_000
MOST_SHAPES = 1_000  # bars, boxes and slices
MOST_NAMES = 100  # along one axis


class Redrawn(NamedTuple):
    png: str  # in base64
    left_out: list[str]


def picture(library: str, described: Any) -> Redrawn | None:
    """None if the chart is of a kind, or a size, that is not drawn."""
    try:
        spec = from_plotly(described) if library == "Plotly" else from_altair(described)
        with (
            warnings.catch_warnings(action="ignore"),
            matplotlib.rc_context({"text.parse_math": False, "date.converter": "concise"}),
        ):
            return Redrawn(_png(spec), spec.left_out)
    except Exception:  # any field may hold anything
        return None


def _png(spec: ChartSpec) -> str:
    series = [one for panel in spec.panels for one in panel.series]
    _require(0 < len(series) <= MOST_SERIES and len(spec.panels) <= MOST_PANELS)
    _require(sum(len(one.x) + np.size(one.y) for one in series) <= 2 * MOST_POINTS)
    columns = min(len(spec.panels), 2)
    rows = -(-len(spec.panels) // columns)
    figure = Figure((6.4, 1.4 + 2.6 * rows), layout="constrained")
    figure.suptitle(spec.title[:200])
    for number, panel in enumerate(spec.panels, 1):
        _panel(figure.add_subplot(rows, columns, number), panel)
    figure.savefig(png := io.BytesIO(), format="png", dpi=100)
    return base64.b64encode(png.getvalue()).decode()


def _require(is_small: bool) -> None:
    if not is_small:
        raise ValueError("too large")


def _panel(axes: Axes, panel: ChartPanel) -> None:
    bars = [_as_bars(one, panel) for one in panel.series if one.style in ("bars", "histogram")]
    _bars(axes, bars, panel.stacked)
    boxes = 0
    for one in panel.series:
        if one.style in ("line", "points"):
            axes.plot(_axis(one.x), _axis(one.y), "-" if one.style == "line" else ".", label=one.name[:40])
        elif one.style == "boxes":
            groups = grouped(one.x, one.y)
            places, boxes = range(boxes, boxes + len(groups)), boxes + len(groups)
            _require(boxes <= MOST_NAMES)
            names = [" ".join(dict.fromkeys([str(place), one.name]))[:40] for place in groups]
            side: Any = "horizontal" if one.across else "vertical"
            axes.boxplot(list(groups.values()), positions=places, tick_labels=names, orientation=side)
        elif one.style == "grid":
            axes.figure.colorbar(axes.imshow(np.array(one.y, float), aspect="auto"))
            for axis, names in zip((axes.xaxis, axes.yaxis), one.x, strict=True):
                shown = range(0, len(names), len(names) // 12 + 1)
                if names:
                    axis.set_ticks(
                        shown, [f"{names[at]:.4g}" if type(names[at]) is float else names[at] for at in shown]
                    )
        elif one.style == "pie":
            totals = {str(name)[:40]: sum(values) for name, values in grouped(one.x, one.y).items()}
            _require(len(totals) <= MOST_NAMES and len(panel.series) == 1)
            axes.pie(list(totals.values()), labels=list(totals), autopct="%.1f%%")
    axes.set(xlabel=panel.labels[0][:100], ylabel=panel.labels[1][:100])
    for axis, scale, is_logarithmic in zip(
        (axes.xaxis, axes.yaxis), ("xscale", "yscale"), panel.logarithmic, strict=True
    ):
        if is_logarithmic:
            axes.set(**{scale: "log"})
            axis.set_major_formatter("{x:g}")  # the usual labels are maths
            axis.set_minor_formatter("")
    if any(one.name for one in panel.series if one.style != "boxes"):
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize="small")


def _axis(values: list[Any]) -> Any:
    """Numbers, dates or names."""
    if not any(isinstance(value, str) for value in values):
        return np.array(values, float)
    if all(re.match(r"\d{4}-\d\d-\d\d", str(value)) for value in values):
        return np.array(values, "datetime64[ms]")
    _require(len(set(values)) <= MOST_NAMES)
    return [str(value)[:40] for value in values]


def _as_bars(one: ChartSeries, panel: ChartPanel) -> ChartSeries:
    """Histograms of one panel share their bins."""
    if one.style == "bars":
        return one
    if isinstance(one.x[0], str):
        counted, width = Counter(one.x), 1.0
        places, counts = list(counted), np.array(list(counted.values()))
    else:
        pooled = np.array([value for it in panel.series if it.style == "histogram" for value in it.x], float)
        edges = np.histogram_bin_edges(pooled[np.isfinite(pooled)], min(one.bins, 200) or "sturges")
        counts, width = np.histogram(np.array(one.x, float), edges)[0], edges[1] - edges[0]
        places = list(edges[:-1] + width / 2)
    total = counts.sum()
    divisors = {"": 1, "percent": total / 100, "probability": total, "density": width}
    return replace(one, x=places, y=list(counts / (divisors | {"probability density": total * width})[one.scale]))


def _bars(axes: Axes, series: list[ChartSeries], stacked: bool) -> None:
    names = list(dict.fromkeys(place for one in series for place in one.x))
    _require(len(names) * len(series) <= MOST_SHAPES)
    is_named = any(isinstance(name, str) for name in names)
    places = {name: number if is_named else name for number, name in enumerate(names)}
    width = 0.9 * min(np.diff(sorted(places.values())), default=1) / (1 if stacked else max(1, len(series)))
    tops: dict[tuple[Any, bool], float] = {}
    for number, one in enumerate(series):
        heights = {places[name]: sum(values) for name, values in grouped(one.x, one.y).items()}
        shift = 0 if stacked else (number - (len(series) - 1) / 2) * width
        bases = [tops.get((place, height < 0), 0) for place, height in heights.items()]
        draw: Any = axes.barh if one.across else axes.bar
        draw([place + shift for place in heights], list(heights.values()), width, bases, label=one.name[:40])
        if stacked:
            tops |= {(at, height < 0): base + height for (at, height), base in zip(heights.items(), bases, strict=True)}
    if is_named:
        _require(len(names) <= MOST_NAMES)
        axis = axes.yaxis if series[0].across else axes.xaxis
        tilt = 90 * (len(names) > 8 and not series[0].across)
        axis.set_ticks(range(len(names)), [str(name)[:40] for name in names], rotation=tilt)
