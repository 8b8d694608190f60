"""Makes the solution's arbitrary choices in a student's answer: the names of clusters, signs, a basis and so on."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from typing import Any, Literal

import numpy as np

from ..protocol.codec import Table
from ..protocol.symbolic import Symbolic
from .data import as_reals, as_sequence
from .labels import label

Freedom = Literal["", "clusters", "columns", "rows", "constants", "basis", "edges", "arcs"]
MOST_CONSTANTS = 4


def alternatives(got: Any, want: Any, freedom: Freedom) -> Iterator[Any]:
    """Other ways to write the answer, which say the same."""
    if freedom == "constants":
        yield from _renumbered(got) if isinstance(got, Symbolic) else ()
    elif freedom == "basis":
        yield from [want] * _same_span(as_reals(got), as_reals(want))
    elif freedom in ("edges", "arcs"):
        mine_edges, edges = (_edges(it, directed=freedom == "arcs") for it in (got, want))
        yield from [want] * (edges is not None and mine_edges == edges)
    elif freedom and (mine := as_reals(got)) is not None and (right := as_reals(want)) is not None:
        mine = mine.reshape(right.shape) if mine.squeeze().shape == right.squeeze().shape else mine
        if mine.shape == right.shape and mine.size and mine.ndim in (1, 2):
            yield _like(got, _renamed(mine, right) if freedom == "clusters" else _turned(mine, right, freedom))


def _same_span(mine: np.ndarray | None, right: np.ndarray | None) -> bool:
    """Whether as many vectors, which are the rows, span the same space."""
    if mine is None or right is None or mine.shape != right.shape or mine.ndim != 2:
        return False
    both = np.concatenate([mine, right])
    if not np.isfinite(both).all() or not both.any(axis=1).all():
        return False
    both = both / np.abs(both).max(axis=1, keepdims=True)
    return all(np.linalg.matrix_rank(it, 1e-8) == len(right) for it in (both, both[: len(mine)]))


def _edges(value: Any, directed: bool) -> Counter[Any] | None:
    """None unless the value holds just pairs of nodes."""
    items = value if isinstance(value, set | dict) else as_sequence(value)
    pairs = (
        []
        if items is None
        else [it if isinstance(it, set | frozenset) and not directed else as_sequence(it) for it in items]
    )
    if not pairs or any(it is None or len(it) != 2 for it in pairs):
        return None
    return Counter((tuple if directed else frozenset)(map(label, it)) for it in pairs)


def _renamed(mine: np.ndarray, right: np.ndarray) -> np.ndarray:
    """With the solution's numbers, if both put the same points together. -1 marks noise, and is no cluster."""
    pairs = set(zip(mine.ravel().tolist(), right.ravel().tolist(), strict=True))
    is_same = len(pairs) == len({it[0] for it in pairs}) == len({it[1] for it in pairs})
    return right if is_same and all((own == -1) == (other == -1) for own, other in pairs) else mine


def _turned(mine: np.ndarray, right: np.ndarray, freedom: Freedom) -> np.ndarray:
    """With each vector pointing the way of the solution's."""
    axis = 1 if freedom == "rows" and mine.ndim == 2 else 0
    return mine * np.where((mine * right).sum(axis=axis, keepdims=True) < 0, -1, 1)


def _like(got: Any, values: np.ndarray) -> Any:
    """A table keeps its labels."""
    return replace(got, values=values.reshape(len(got.index), -1).T.tolist()) if isinstance(got, Table) else values


def _renumbered(got: Symbolic) -> Iterator[Symbolic]:
    names = sorted({name for head, name, _ in got.nodes if head == "Symbol" and re.fullmatch(r"C\d", name)})
    for order in permutations(names) if len(names) <= MOST_CONSTANTS else ():
        new = dict(zip(names, order, strict=True))
        nodes = ((head, new.get(name, name) if head == "Symbol" else name, args) for head, name, args in got.nodes)
        yield replace(got, nodes=tuple(nodes))
