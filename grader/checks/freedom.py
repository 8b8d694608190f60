"""Makes the solution's arbitrary choices in a student's answer: the names of clusters, signs, and constants."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from typing import Any, Literal

import numpy as np

from ..protocol.codec import Table
from ..protocol.symbolic import Symbolic
from .data import as_reals

Freedom = Literal["", "clusters", "columns", "rows", "constants"]
MOST_CONSTANTS = 4


def alternatives(got: Any, want: Any, freedom: Freedom) -> Iterator[Any]:
    """Other ways to write the answer, which say the same."""
    if freedom == "constants":
        yield from _renumbered(got) if isinstance(got, Symbolic) else ()
    elif freedom and (mine := as_reals(got)) is not None and (right := as_reals(want)) is not None:
        mine = mine.reshape(right.shape) if mine.squeeze().shape == right.squeeze().shape else mine
        if mine.shape == right.shape and mine.size and mine.ndim in (1, 2):
            yield _like(got, _renamed(mine, right) if freedom == "clusters" else _turned(mine, right, freedom))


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
