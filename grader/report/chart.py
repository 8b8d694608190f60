"""Draws the student's series over the expected ones."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from ..result import Chart, Trace
from ..text import count, shorten
from .drawing import BLUE, ORANGE, frame, label

WIDTH, HEIGHT = 400, 260
TOP, BOTTOM, RIGHT = 32, 218, 378
NAMES = {"expected": "Expected", "yours": "Yours"}
LARGEST = 1e300  # so that no range overflows

Coordinates = list[tuple[float, float]]


@dataclass
class Axis:
    low: float
    high: float
    ticks: dict[float, str]
    scale: Callable[[float], float] = float

    def share(self, value: float) -> float:
        return (self.scale(value) - self.low) / (self.high - self.low)


def chart_svg(chart: Chart) -> str:
    series = [(trace, points) for trace in chart.traces if (points := _points(trace))]
    series.sort(key=lambda each: each[0].role)  # "yours" is drawn last, on top
    styles = {trace.style for trace, _ in series}
    xs = sorted({x for _, points in series for x, _ in points}) or [0.0]
    ys = [y for _, points in series for _, y in points] or [0.0]
    up = _axis([*ys, 0.0] if "bars" in styles else ys, 0.04, whole=False)
    margin = max(0.03, 0.6 / len(xs)) if styles & {"bars", "boxes"} else 0.03
    across = _log_axis(xs, margin) or _axis(xs, margin, whole=all(x.is_integer() for x in xs))
    if styles == {"boxes"}:
        across = _even_axis(xs)
    left = 12 + 7.5 * max(map(len, up.ticks.values()), default=1)

    def px(x: float) -> float:
        return left + across.share(x) * (RIGHT - left)

    def py(y: float) -> float:
        return BOTTOM - up.share(y) * (BOTTOM - TOP)

    grid = "".join(f"M{left:.1f} {py(y):.1f}H{RIGHT}" for y in up.ticks)
    ticks = "".join(f"M{px(x):.1f} {BOTTOM}v4" for x in across.ticks)
    parts = [
        f'<path d="{grid}" stroke="currentColor" opacity=".14"/>',
        f'<path d="M{left:.1f} {BOTTOM}H{RIGHT}{ticks}" stroke="currentColor" opacity=".55"/>',
        *(label(left - 6, py(y), text, "end") for y, text in up.ticks.items()),
        *(label(px(x), BOTTOM + 14, text) for x, text in across.ticks.items()),
        label((left + RIGHT) / 2, HEIGHT - 10, shorten(chart.x_label, 48)),
    ]
    spacing = min(36, max(2, min((px(b) - px(a) for a, b in pairwise(xs)), default=36)))
    for trace, points in series:
        parts.append(_marks(trace, [(px(x), py(y)) for x, y in points], spacing, py(0) if "bars" in styles else 0))
    for place, trace in enumerate({trace.role: trace for trace, _ in reversed(series)}.values()):
        parts += [_key(trace, left + 100 * place + 14), label(left + 100 * place + 34, 12, NAMES[trace.role], "start")]
    return frame(WIDTH, HEIGHT, _description(chart, series), parts, 0, 1.25)


def _points(trace: Trace) -> Coordinates:
    pairs = [pair for pair in zip(trace.x, trace.y, strict=False) if math.isfinite(pair[0]) and math.isfinite(pair[1])]
    return [(max(-LARGEST, min(LARGEST, x)), max(-LARGEST, min(LARGEST, y))) for x, y in pairs]


def _axis(values: list[float], margin: float, whole: bool) -> Axis:
    """Ticks at 1, 2 or 5 times a power of ten, fewer where their labels are long."""
    low, high = min(values), max(values)
    size = max(abs(low), abs(high))
    if high - low <= max(size * 1e-9, 1e-300):
        half = size / 2 if size > 1e-290 and not whole else max(1, size * 1e-3)
        low, high = low - half, high + half
    low, high = low - margin * (high - low), high + margin * (high - low)
    rough = (high - low) / (6.5 if 1e-3 < high - low < 1e5 and size < 1e5 else 3.5)
    power = 10.0 ** math.floor(math.log10(rough))
    step = max(next(power * m for m in (1, 2, 5, 10, 20) if power * m >= rough), 1.0 if whole else 0.0)
    ticks = [i * step for i in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return Axis(low, high, {tick: _number(tick, 11) for tick in ticks})


def _log_axis(xs: list[float], margin: float) -> Axis | None:
    """For values such as 1, 10, 100, 1,000, most of which a linear axis would pile at its left end."""
    if xs[0] < 0 or len(xs) < 4 or xs[len(xs) // 2] > xs[-1] / 15 or xs[-1] < 100 * (xs[0] or xs[1]):
        return None
    low, high = math.log10(xs[0] or xs[1]), math.log10(xs[-1])
    powers = range(math.ceil(low), math.floor(high) + 1, math.ceil((high - low) / 5.5))
    ticks = {float(f"1e{power}"): _number(float(f"1e{power}"), 3) for power in powers}
    if xs[0] == 0:  # a place is made for it, left of the rest
        low -= (high - low) / 8
        ticks[0] = "0"
    margin *= high - low
    return Axis(low - margin, high + margin, ticks, lambda x: math.log10(x) if x else low)


def _even_axis(xs: list[float]) -> Axis:
    """Boxes stand at equal distances, whatever their x, with as many labels as fit."""
    labels = [_number(x, 4) for x in xs]
    every = math.ceil(len(xs) * (max(map(len, labels)) + 1) / 44)
    places = {x: float(place) for place, x in enumerate(xs)}
    return Axis(-0.6, len(xs) - 0.4, dict(zip(xs[::every], labels[::every], strict=True)), places.__getitem__)


def _number(value: float, digits: int) -> str:
    if 1000 <= abs(value) < 1e7 and (digits < 11 or value.is_integer()):
        return f"{value:,.0f}".replace("-", "−")
    if value and not 1e-4 <= abs(value) < 1e7:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        return f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}".replace("-", "−")
    return f"{value:.{digits}g}".replace("-", "−")


def _marks(trace: Trace, points: Coordinates, spacing: float, zero: float) -> str:
    """Expected is dashed or hollow, and yours is solid, so that they differ without colour too."""
    yours = trace.role == "yours"
    colour = ORANGE if yours else BLUE
    paint = f'stroke="{colour}" fill="none" stroke-linejoin="round"'
    if trace.style == "line" and len(points) > 1:
        path = "M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in points)
        paint += ' stroke-width="2"' if yours else ' stroke-width="2.5" stroke-dasharray="6 3"'
    elif trace.style == "bars":
        width = spacing * (0.36 if yours else 0.84)
        path = "".join(f"M{x - width / 2:.1f} {zero:.1f}V{y:.1f}h{width:.1f}V{zero:.1f}" for x, y in points)
        paint = f'fill="{colour}"' if yours else f'fill="{colour}" fill-opacity=".25" stroke="{colour}"'
    elif trace.style == "boxes":
        width = spacing * 0.34
        path = "".join(_box(points[i : i + 5], width, yours) for i in range(0, len(points) - 4, 5))
        paint = f'stroke="{colour}" stroke-width="1.5" fill="{colour}" fill-opacity="{0.5 if yours else 0}"'
    elif yours:
        path = "".join(f"M{x:.1f} {y:.1f}h0" for x, y in points)
        paint += ' stroke-width="5" stroke-linecap="round"'
    else:
        path = "".join(f"M{x - 4.5:.1f} {y:.1f}a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0" for x, y in points)
        paint += ' stroke-width="1.5"'
    return f'<path class="{trace.role}" d="{path}" {paint}/>'


def _box(points: Coordinates, width: float, yours: bool) -> str:
    x = points[0][0] + width * (0.6 if yours else -0.6)
    low, lower, median, upper, high = (f"{y:.1f}" for _, y in points)
    left, right = f"{x - width / 2:.1f}", f"{x + width / 2:.1f}"
    return (
        f"M{x:.1f} {low}V{lower}M{x:.1f} {upper}V{high}M{left} {lower}H{right}V{upper}H{left}ZM{left} {median}H{right}"
    )


def _key(trace: Trace, x: float) -> str:
    samples: dict[str, Coordinates] = {
        "line": [(x - 13, 12), (x + 13, 12)],
        "boxes": [(x, y) for y in (21, 17, 12, 7, 3)],
        "bars": [(x, 5)],
        "points": [(x, 12)],
    }
    return _marks(trace, samples[trace.style], 20, 19)


def _description(chart: Chart, series: list[tuple[Trace, Coordinates]]) -> str:
    sentences = [f"Chart: {chart.caption.rstrip('.')}."]
    for role, name in NAMES.items():
        points = [point for trace, points in series if trace.role == role for point in points]
        if not points:
            sentences.append(f"{name}: nothing drawn.")
            continue
        at, highest = max(points, key=lambda point: point[1])
        sentences.append(
            f"{name}: {count(len(points), 'value')} from {_number(min(y for _, y in points), 3)} to "
            f"{_number(highest, 3)}, highest at {chart.x_label or 'x'} = {_number(at, 3)}."
        )
    return " ".join(sentences)
