"""Reads the common kinds of Plotly and Altair charts as plain series. Anything may be raised on any other kind."""

import base64
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

AGGREGATES: dict[str, Callable[[list[Any]], float]] = {
    "count": len,
    "sum": sum,
    "mean": statistics.fmean,
    "average": statistics.fmean,
    "median": statistics.median,
    "min": min,
    "max": max,
}


@dataclass
class ChartSeries:
    style: Literal["line", "points", "bars", "histogram", "boxes", "grid", "pie"]
    x: list[Any]  # places, categories, or a histogram's values
    y: list[Any]  # heights, or a grid's rows
    name: str = ""
    across: bool = False  # x runs up the page
    bins: int = 0
    scale: str = ""  # a histogram's, in Plotly's words


@dataclass
class ChartPanel:
    labels: tuple[str, str]
    logarithmic: tuple[bool, bool]
    stacked: bool
    series: list[ChartSeries] = field(default_factory=list)


@dataclass
class ChartSpec:
    title: str
    panels: list[ChartPanel]
    left_out: list[str]  # what the chart has beside its series


def from_plotly(spec: dict[str, Any]) -> ChartSpec:
    layout, panels = spec.get("layout", {}), dict[tuple[str, str], ChartPanel]()
    for trace in spec["data"]:
        place = trace.get("xaxis", "x"), trace.get("yaxis", "y")
        x, y = (layout.get(f"{name[0]}axis{name[1:]}", {}) for name in place)
        logarithmic = x.get("type") == "log", y.get("type") == "log"
        panel = ChartPanel((_title(x), _title(y)), logarithmic, layout.get("barmode") in ("stack", "relative"))
        panels.setdefault(place, panel).series.extend(_trace(trace))
    used = {key for part in (spec, layout, *spec["data"]) for key, value in part.items() if value}
    used |= {key for it in spec["data"] for key, value in it.get("marker", {}).items() if type(value) in (list, dict)}
    extras = {"shapes": "added lines and shapes", "annotations": "annotations", "frames": "later frames"}
    extras |= {"error_x": "horizontal error bars", "error_y": "error bars", "fill": "shading", "updatemenus": "menus"}
    extras |= {"color": "colours by value", "size": "sizes by value", "text": "labels of points"}
    return ChartSpec(_title(layout), list(panels.values()), [words for key, words in extras.items() if key in used])


def _trace(trace: dict[str, Any]) -> Iterator[ChartSeries]:
    kind, name = trace.get("type", "scatter"), str(trace.get("name", ""))
    x, y = _array(trace.get("x")), _array(trace.get("y"))
    across = trace.get("orientation") == "h" or (not x if kind == "histogram" else kind == "box" and not y)
    if across and kind in ("bar", "histogram", "box"):
        x, y = y, x
    if kind in ("scatter", "scattergl") and "stackgroup" not in trace:
        x, y, mode = x or [*range(len(y))], y or [*range(len(x))], trace.get("mode", "lines")
        yield from [ChartSeries("line", x, y, name)] * ("lines" in mode)
        yield from [ChartSeries("points", x, y, name)] * ("markers" in mode)
    elif kind == "bar":
        yield ChartSeries("bars", x or [*range(len(y))], y, name, across)
    elif kind == "histogram" and not y and not trace.get("cumulative", {}).get("enabled"):
        bins = trace.get("nbinsx") or trace.get("nbinsy") or 0
        yield ChartSeries("histogram", x, [], name, across, bins, trace.get("histnorm", ""))
    elif kind == "box":
        yield ChartSeries("boxes", x or [name] * len(y), y, name, across)
    elif kind == "heatmap":
        yield ChartSeries("grid", [x, y], _array(trace["z"]))
    elif kind == "pie":
        labels = _array(trace["labels"])
        yield ChartSeries("pie", labels, _array(trace.get("values")) or [1] * len(labels))
    else:
        raise ValueError(kind)


def _array(value: Any) -> list[Any]:
    """A list, or the packed form in which Plotly sends NumPy's arrays."""
    if not isinstance(value, dict):
        return list(value or [])
    shape = [int(side) for side in value.get("shape", "-1").split(",")]
    return np.frombuffer(base64.b64decode(value["bdata"]), value["dtype"]).reshape(shape).tolist()


def _title(part: dict[str, Any]) -> str:
    title = part.get("title") or ""
    return str(title.get("text", "") if isinstance(title, dict) else title)


def from_altair(spec: dict[str, Any]) -> ChartSpec:
    layers = [spec | layer for layer in spec.get("layer", [{}])]
    x, y = (layers[0]["encoding"].get(axis, {}) for axis in "xy")
    labels = [_title(it) or _title(it.get("axis") or {}) or _field(it) for it in (x, y)]
    logarithmic = [it.get("scale", {}).get("type") == "log" for it in (x, y)]
    panel = ChartPanel((labels[0], labels[1]), (logarithmic[0], logarithmic[1]), "xOffset" not in layers[0]["encoding"])
    for layer in layers:
        panel.series += _layer(layer, layer["data"].get("values") or spec["datasets"][layer["data"]["name"]])
    used = {channel for layer in layers for channel in layer["encoding"]}
    left_out = [f"{channel} by value" for channel in ("size", "shape", "opacity") if channel in used]
    return ChartSpec(_title(spec), [panel], left_out)


def _field(channel: dict[str, Any]) -> str:
    return " of ".join(str(channel[key]) for key in ("aggregate", "field") if key in channel)


def _layer(layer: dict[str, Any], rows: list[dict[str, Any]]) -> Iterator[ChartSeries]:
    encoding, mark = layer["encoding"], layer["mark"]["type"] if isinstance(layer["mark"], dict) else layer["mark"]
    x, y, colour = (encoding.get(channel, {}) for channel in ("x", "y", "color"))
    unknown = {"transform", "row", "column", "facet", "x2", "y2", "detail", "order", "timeUnit", "stack"}
    if unknown & {*layer, *encoding, *x, *y} or colour.get("type") == "quantitative":
        raise ValueError(mark)
    is_amount = x.get("type") == "quantitative" and not x.get("bin")
    across = mark in ("bar", "boxplot") and is_amount and (y.get("type") != "quantitative" or "aggregate" in x)
    x, y = (y, x) if across else (x, y)
    styles: dict[str, Any] = {"bar": "bars", "line": "line", "point": "points", "circle": "points", "boxplot": "boxes"}
    by_colour = defaultdict(list)
    for row in rows:
        by_colour[str(row[colour["field"]]) if "field" in colour else ""].append(row)
    for name, part in by_colour.items():
        xs, ys = ([row[it["field"]] if "field" in it else "" for row in part] for it in (x, y))
        if x.get("bin") and (mark, y.get("aggregate")) == ("bar", "count"):
            bins = x["bin"].get("maxbins", 10) if isinstance(x["bin"], dict) else 10
            yield ChartSeries("histogram", xs, [], name, across, bins)
            continue
        if x.get("bin") or y.get("bin") or "aggregate" in x:
            raise ValueError(mark)
        pairs = list(zip(xs, ys, strict=True))
        if "aggregate" in y:
            pairs = [(place, AGGREGATES[y["aggregate"]](values)) for place, values in grouped(xs, ys).items()]
        pairs.sort(key=lambda pair: pair[0])
        is_named = x.get("type") in ("nominal", "ordinal")
        xs = [str(place) if is_named else place for place, _ in pairs]
        yield ChartSeries(styles[mark], xs, [value for _, value in pairs], name, across)


def grouped(places: list[Any], values: list[Any]) -> dict[Any, list[Any]]:
    groups = defaultdict(list)
    for place, value in zip(places, values, strict=True):
        if value is not None:
            groups[place].append(value)
    return groups
