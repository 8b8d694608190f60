"""Draws a directed acyclic graph in layers, parents above their children."""

import math
import textwrap
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from html import escape
from itertools import combinations, pairwise
from statistics import fmean

from ..result import Graph
from ..text import printable, shorten
from .drawing import ORANGE, frame, label

GAP = 12  # between neighbours in a layer
RISE = 36  # between layers
LINE = 15


@dataclass(eq=False)
class Node:
    """A box of the graph or, if it has no `lines`, a point where a long arrow crosses a layer."""

    layer: int
    lines: list[str] = field(default_factory=list)
    marked: bool = False
    x: float = 0
    above: list["Node"] = field(default_factory=list)
    below: list["Node"] = field(default_factory=list)

    @property
    def width(self) -> float:
        return max((max(30, 16 + _length(line)) for line in self.lines), default=0)

    @property
    def height(self) -> float:
        return 11 + LINE * len(self.lines)


def _length(text: str) -> float:
    """The text's width in pixels. It errs on the wide side, as the reader's font is unknown."""
    return sum(13 if c in "MWmw" or ord(c) > 0x2E7F else 9.5 if c.isupper() else 7.4 for c in text)


def graph_svg(graph: Graph) -> str:
    try:
        layers, routes = _layers(graph)
    except CycleError:
        return f"<p>{escape(printable(_description(graph)))}</p>"
    _order(layers)
    width = _place(layers)
    spans = []  # each layer's top and bottom
    y = 4.0
    for layer in layers:
        spans.append((y, y + max(node.height for node in layer)))
        reach = max((abs(node.x - child.x) for node in layer for child in node.below), default=0)
        y = spans[-1][1] + RISE + min(40, reach / 10)
    parts = [_arrow(route, spans) for route in routes]
    parts += [_box(node, spans[node.layer][0]) for layer in layers for node in layer if node.lines]
    return frame(width, spans[-1][1] + 4 if spans else 1, _description(graph), parts, 0.7, 1.1)


def _layers(graph: Graph) -> tuple[list[list[Node]], list[list[Node]]]:
    """The nodes of each layer, and the nodes along each arrow."""
    nodes: dict[str, Node] = {}
    for name in TopologicalSorter(graph.parents).static_order():
        depth = max((nodes[parent].layer + 1 for parent in graph.parents.get(name, [])), default=0)
        note = textwrap.wrap(shorten(graph.marks.get(name, ""), 80), 18)
        nodes[name] = Node(depth, [shorten(name, 24), *note], name in graph.marks)
    for name, node in reversed(nodes.items()):  # a node sinks towards its children where that shortens arrows
        children = [nodes[child].layer for child, parents in graph.parents.items() if name in parents]
        if len(children) > len(graph.parents.get(name, [])):
            node.layer = min(children) - 1

    layers: list[list[Node]] = [[] for _ in range(max((node.layer + 1 for node in nodes.values()), default=0))]
    routes = []
    for name, node in nodes.items():
        layers[node.layer].append(node)
        for parent in dict.fromkeys(graph.parents.get(name, [])):
            bends = [Node(depth) for depth in range(nodes[parent].layer + 1, node.layer)]
            for bend in bends:
                layers[bend.layer].append(bend)
            routes.append([nodes[parent], *bends, node])
            for upper, lower in pairwise(routes[-1]):
                upper.below.append(lower)
                lower.above.append(upper)
    return layers, routes


def _order(layers: list[list[Node]]) -> None:
    """Sweeps down and up, sorting by the mean place of neighbours, and keeps the order with fewest crossings."""
    best, fewest = [list(layer) for layer in layers], math.inf
    for sweep in range(8):
        for layer in layers[:: -1 if sweep % 2 else 1]:
            for place, node in enumerate(layer):
                neighbours = node.below if sweep % 2 else node.above
                node.x = fmean([other.x for other in neighbours]) if neighbours else (place + 0.5) / len(layer)
            layer.sort(key=lambda node: node.x)
            for place, node in enumerate(layer):
                node.x = (place + 0.5) / len(layer)
        edges = ([(node.x, child.x) for node in layer for child in node.below] for layer in layers)
        crossings = sum((a - c) * (b - d) < 0 for each in edges for (a, b), (c, d) in combinations(each, 2))
        if crossings < fewest:
            best, fewest = [list(layer) for layer in layers], crossings
    layers[:] = best


def _place(layers: list[list[Node]]) -> float:
    """Moves nodes towards their neighbours, within the width of the widest layer, which it returns."""
    width = max((sum(node.width + GAP for node in layer) for layer in layers), default=0) + 2 * GAP
    for layer in layers:
        _pack(layer, [width / 2] * len(layer), width)
    for layer in [*layers, *reversed(layers)] * 3:
        _pack(layer, [fmean([other.x for other in node.above + node.below] or [node.x]) for node in layer], width)
    return width


def _pack(layer: list[Node], wishes: list[float], width: float) -> None:
    """Puts nodes as near to `wishes` as their order and widths allow. Nodes that would collide move as one block."""
    offsets, used = [], 0.0
    blocks: list[list[float]] = []
    for node, wish in zip(layer, wishes, strict=True):
        offsets.append(used + (node.width + GAP) / 2)
        used += node.width + GAP
        blocks.append([wish - offsets[-1]])
        while len(blocks) > 1 and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    shifts = [shift for block in blocks for shift in [max(0, min(width - used, fmean(block)))] * len(block)]
    for node, offset, shift in zip(layer, offsets, shifts, strict=True):
        node.x = offset + shift


def _port(node: Node, other: Node, side: list[Node]) -> float:
    """The x at which the arrow to or from `other` meets the node. Arrows are spread so that their heads stay apart."""
    place = sorted(side, key=lambda each: each.x).index(other) - (len(side) - 1) / 2
    return node.x + place * min(14, node.width * 0.8 / len(side))


def _arrow(route: list[Node], spans: list[tuple[float, float]]) -> str:
    x = _port(route[0], route[1], route[0].below)
    path = f"M{x:.0f} {spans[route[0].layer][0] + route[0].height:.0f}"
    for upper, lower in pairwise(route):
        start, end = spans[upper.layer][1], spans[lower.layer][0] - (8 if lower.lines else 0)
        to, middle = _port(lower, upper, lower.above), (start + end) / 2
        path += f"V{start:.0f}C{x:.0f} {middle:.0f} {to:.0f} {middle:.0f} {to:.0f} {end:.0f}"
        x = to
    return (
        f'<g opacity=".7"><path d="{path}" fill="none" stroke="currentColor" stroke-width="1.2"/>'
        f'<path d="M{x:.0f} {end + 8:.0f}l-4-8h8z"/></g>'
    )


def _box(node: Node, top: float) -> str:
    paint = 'stroke="currentColor" stroke-opacity=".6" fill-opacity=".05"'
    if node.marked:
        paint = f'stroke="{ORANGE}" stroke-width="2.5" fill="{ORANGE}" fill-opacity=".18"'
    left = node.x - node.width / 2
    parts = [f'<rect x="{left:.0f}" y="{top:.0f}" width="{node.width:.0f}" height="{node.height}" rx="8" {paint}/>']
    for place, line in enumerate(node.lines):
        style = 'font-style="italic" font-size="12"' if place else 'font-weight="600"' if node.marked else ""
        parts.append(label(node.x, top + 13 + LINE * place, line, extra=style))
    return "".join(parts)


def _description(graph: Graph) -> str:
    sentences = [f"Network: {graph.caption.rstrip('.')}."]
    sentences += [f"{name} is marked: {note}." for name, note in graph.marks.items()]
    for name, parents in graph.parents.items():
        sentences.append(f"{name} has arrows from {', '.join(parents)}." if parents else f"{name} has no parents.")
    return " ".join(sentences)
