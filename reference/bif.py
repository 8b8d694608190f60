"""Read a discrete network from the Bayesian Interchange Format (BIF)."""

import gzip
import itertools
import math
import os
import re
import zlib
from pathlib import Path
from typing import Any

from .bayes_net import marginal

# A word runs up to space, punctuation or a comment, so states such as Asy/Patch and >=7.5 are words.
_TOKEN = re.compile(r'(\s+|//[^\n]*|/\*.*?\*/)|("[^"]*"|[{}()\[\],;|]|(?:[^\s{}()\[\],;|"/]|/(?![/*]))+|.)', re.DOTALL)
_MARKS = frozenset('{}()[],;|"')


class _Tokens:
    """The words and marks of a file, taken one at a time."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._matches = (match for match in _TOKEN.finditer(text) if match[2])
        self._next = next(self._matches, None)
        self._position = 0

    def error(self, message: str) -> ValueError:
        line = self._text.count("\n", 0, self._position) + 1
        return ValueError(f"line {line}: {message}")

    def peek(self) -> str:
        return self._next[2] if self._next else ""

    def take(self, *allowed: str) -> str:
        if self._next is None:
            raise self.error("the file ends in the middle of a block.")
        token, self._position = self._next[2], self._next.start()
        self._next = next(self._matches, None)
        if allowed and token.lower() not in allowed:
            raise self.error(f"expected {' or '.join(map(repr, allowed))}, but found {token[:40]!r}.")
        return token.lower() if allowed else token

    def words(self, end: str, between: str = ",") -> list[str]:
        """The words up to the mark `end`. Separators are optional."""
        words = []
        while (token := self.take()) != end:
            if token not in _MARKS:
                words.append(token.strip('"'))
            elif token not in between:
                raise self.error(f"expected {end!r}, but found {token!r}.")
        return words

    def numbers(self) -> list[float]:
        words = self.words(";")
        try:
            return [float(word) for word in words]
        except ValueError as error:
            raise self.error(f"expected probabilities ending in ';' ({error}).") from None

    def statement(self, *allowed: str) -> str:
        """The keyword of a block's next statement, passing over properties, or "" at the end of the block."""
        while (keyword := self.take(*allowed, "property", "}")) == "property":
            while self.take() != ";":
                pass
        return "" if keyword == "}" else keyword


def _variable(tokens: _Tokens) -> tuple[str, list[str]]:
    name, states = " ".join(tokens.words("{")), None
    while tokens.statement("type"):
        tokens.take("discrete")
        tokens.take("[")
        count = " ".join(tokens.words("]"))
        tokens.take("{")
        states = tokens.words("}")
        tokens.take(";")
        if count != str(len(states)):
            raise tokens.error(f"{name!r} declares {count} states, but lists {len(states)}: {states}.")
    if not states:
        raise tokens.error(f"{name!r} has no states.")
    return name, states


def _probability(tokens: _Tokens) -> tuple[str, dict[str, Any]]:
    """A node's parents, and its entries by label: "table", "default" or a tuple of the parents' states."""
    tokens.take("(")
    family = tokens.words(")", between=",|")
    if not family:
        raise tokens.error("a probability block must name its variable.")
    tokens.take("{")
    entries: dict[Any, list[float]] = {}
    while keyword := tokens.statement("(", "table", "default"):
        label = tuple(tokens.words(")")) if keyword == "(" else keyword
        if label in entries:
            raise tokens.error(f"{family[0]!r} has two rows for {label!r}.")
        entries[label] = tokens.numbers()
    return family[0], {"parents": family[1:], "entries": entries}


def _cpt(node: str, parents: list[str], entries: dict[Any, list[float]], states: dict[str, list[str]]) -> dict:
    """Spell out a node's rows, from whichever forms the file uses."""
    for name in [node, *parents]:
        if name not in states:
            raise ValueError(f"the table of {node!r} names {name!r}, which is not declared as a variable.")
    count = math.prod(len(states[parent]) for parent in parents)
    if count > 1_000_000:
        raise ValueError(f"the table of {node!r} has {count:,} rows, and the limit is 1,000,000.")
    keys = itertools.product(*[states[parent] for parent in parents])
    table, default = entries.pop("table", None), entries.pop("default", None)
    if table is not None:
        if entries or len(table) != count * len(states[node]):
            raise ValueError(f"the table of {node!r} needs {count * len(states[node])} numbers and no further rows.")
        # In a flat table the child's state varies slowest.
        return {key: table[i::count] for i, key in enumerate(keys)}
    return entries if default is None else dict.fromkeys(keys, default) | entries


def _parse(text: str) -> dict[str, dict[str, Any]]:
    tokens = _Tokens(text)
    blocks: dict[str, dict[str, Any]] = {"variable": {}, "probability": {}}
    while tokens.peek():
        kind = tokens.take("network", "variable", "probability")
        if kind == "network":
            while tokens.take() != "{":
                pass
            tokens.statement()
            continue
        name, content = _variable(tokens) if kind == "variable" else _probability(tokens)
        if name in blocks[kind]:
            raise tokens.error(f"there is a second {kind} block for {name!r}.")
        blocks[kind][name] = content
    states, tables = blocks["variable"], blocks["probability"]
    if not states:
        raise ValueError("the file declares no variables.")
    cpts = {node: _cpt(node, table["parents"], table["entries"], states) for node, table in tables.items()}
    for node in states:
        if node not in tables:
            raise ValueError(f"{node!r} has no probability block.")
    return {node: {"states": states[node], "parents": tables[node]["parents"], "cpt": cpts[node]} for node in states}


def read_bif(path: str | os.PathLike[str]) -> dict[str, dict[str, Any]]:
    """Return the network in a UTF-8 `.bif` or `.bif.gz` file, with every row normalised.

    Names and states stay strings. A file that holds no sound network raises ValueError, with the cause.
    """
    opener: Any = gzip.open if Path(path).suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            net = _parse(file.read())
        marginal(net, [])  # asks for nothing, but checks the graph and every row
    except UnicodeDecodeError:
        raise ValueError(
            f"{path}: this is not UTF-8 text. Save it as UTF-8, or name it .gz if it is gzipped."
        ) from None
    except (ValueError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path}: {error}") from None
    for spec in net.values():
        totals = {key: math.fsum(row) for key, row in spec["cpt"].items()}
        spec["cpt"] = {key: [p / totals[key] for p in row] for key, row in spec["cpt"].items()}
    return net
