"""Pairs the boxes or bars of figures that are grouped by two things or more, such as by shop and by sex.

A figure may name each of those in its ticks, its legend or its panels' titles, or several in one label: "(East, F)".
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product

from .names import as_number, pair

MOST_PAIRINGS = 64
_SEPARATORS = (r"[,;|/\n]", r" [-–] |_", r"-", r" ")

Labels = tuple[str, ...]


def pairings(mine: Sequence[Labels], wanted: Sequence[Labels]) -> Iterator[list[int]]:
    """Each way to match every wanted box to a student's box with its names. A box is given as all its labels."""
    if len(mine) != len(wanted):
        return
    factors = [parts for labels in zip(*wanted, strict=True) for parts in _split(labels) if len(set(parts)) > 1]
    keys = list(zip(*factors, strict=True))
    if len(set(keys)) < len(wanted) or any(len(set(factor)) == len(wanted) for factor in factors):
        return
    sources = dict.fromkeys(it for labels in zip(*mine, strict=True) for it in [labels, *_split(labels)])
    choices = [{read for source in sources if (read := _read_as(source, factor))} for factor in factors]
    for choice in islice(product(*map(sorted, choices)), MOST_PAIRINGS):
        places = {key: place for place, key in enumerate(zip(*choice, strict=True))}
        if places and places.keys() == set(keys):
            yield [places[key] for key in keys]


def _split(labels: Labels) -> list[Labels]:
    """The labels' first parts, their second parts and so on, if they are combinations of fewer names."""
    # seaborn writes "sex = F | shop = East".
    labels = tuple(re.sub(r"(^|(?<=\|))[^=|()]+ = ", "", label) for label in labels)
    for separator in _SEPARATORS:
        rows = [[part.strip("()[]'\" ") for part in re.split(separator, label)] for label in labels]
        if len({len(row) for row in rows}) == 1 < len(rows[0]):
            parts = list(zip(*rows, strict=True))
            if all(len(set(part)) < len(set(labels)) for part in parts):
                return parts
    return [labels]


def _read_as(source: Labels, factor: Labels) -> Labels | None:
    """The factor's name for each of these labels, if they all have one."""
    names = tuple(dict.fromkeys(factor))
    by_number = {as_number(name): name for name in names if as_number(name) is not None}
    paired = pair(tuple(dict.fromkeys(source)), names)
    read = tuple(paired.get(label) or by_number.get(as_number(label), "") for label in source)
    return read if all(read) else None
