"""Makes another version of a table of text, on which any code that suits the first should work as well.

Some rows give way to copies of others. Every field keeps its spelling, and the table keeps its size, its keys, its
categories and its order. No extreme row is copied, and a measurement that seldom repeats is nudged to avoid ties.
"""

import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, combinations, pairwise, product
from typing import Any, Self

import numpy as np

SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data", ".tab")
REPLACED = 0.4  # the share of rows that give way
CATEGORIES = 60  # the most values of a column that holds categories
TOP, TOP_OF_GROUP = 20, 3  # how many rows at each end of a column count as extreme
FEWEST_ROWS = 5
DISTINCT = 0.9  # a column seldom repeats if this share of its values differ
GROUPS = 10  # the most values of a category whose counts may be kept
TRAITS = 3  # of a row: its stray values, its missing values and its groups
_ID = re.compile(r"(^|[\W_])(id|key|no|nr|code|index|year)\W*$|(?-i:[a-z]I[dD])\W*$|^\W*$", re.I)

FieldTexts = list[str]


@dataclass
class TextTable:
    """The text is read as Latin-1, which gives back the bytes of any encoding that extends ASCII."""

    records: list[FieldTexts]  # each line's fields, with the separator or the line's end after each
    places: list[int]  # of the records that are rows of data
    joins: Sequence[int] = ()  # the columns by which it joins other tables

    @classmethod
    def read(cls, data: bytes) -> Self | None:
        """None if this is no table. Titles, comments and empty lines may stand around one."""
        if b"\0" in data:
            return None
        tables = [cls._split(data.decode("latin-1"), separator) for separator in ("\t", ";", "|", ",", " ")]
        tables = [it for it in tables if len(it.places) >= max(FEWEST_ROWS, len(it.records) / 3)]
        if wide := [it for it in tables if len(it.header) > 1]:
            return max(wide, key=lambda it: round(len(it.places) / len(it.records), 1))
        return next((it for it in tables if None not in it.numbers(0)), None)

    @classmethod
    def _split(cls, text: str, separator: str) -> Self:
        records, record, between = [], [], " +" if separator == " " else re.escape(separator)
        field = rf' *(?:"(?:[^"]|"")*+")?[^{re.escape(separator)}\r\n]*({between}|\r\n|\r|\n|\Z)'
        for found in re.finditer(field, text):
            record += [found[0][: len(found[0]) - len(found[1])], found[1]]
            if not found[1].startswith(separator):
                records.append(record)
                record = []
        filled = [at for at, it in enumerate(records) if "".join(it[::2]).strip() and not it[0].startswith("#")]
        [(width, _)] = Counter(len(records[at]) for at in filled).most_common(1) or [(0, 0)]
        places = [at for at in filled if len(records[at]) == width]
        # A spreadsheet pads a title to the table's width.
        while width > 2 and places and not "".join(records[places[0]][2::2]).strip():
            del places[0]
        return cls(records, places)

    @property
    def header(self) -> FieldTexts:
        return self.records[self.places[0]][::2]

    @cached_property
    def rows(self) -> list[FieldTexts]:
        return [self.records[at][::2] for at in self.places[1:]]

    @cached_property
    def columns(self) -> list[FieldTexts]:
        return [list(column) for column in zip(*self.rows, strict=True)]

    def numbers(self, column: int) -> list[float | None]:
        return self._numbers[column]

    def is_numeric(self, column: int) -> bool:
        return self._are_numeric[column]

    @cached_property
    def _numbers(self) -> list[list[float | None]]:
        return [[_number(field) for field in column] for column in self.columns]

    @cached_property
    def _are_numeric(self) -> list[bool]:
        fields = [set(column) for column in self.columns]
        return [sum(_number(it) is None for it in its) < min(4, len(its) / 2) for its in fields]

    @cached_property
    def labels(self) -> list[int]:
        """The columns that can tell rows apart, and measure nothing: text, and whole numbers that count or name."""

        def counts(column: int) -> bool:
            inner = self.numbers(column)[1:-1]  # the first row may hold units, and the last totals
            if not all(it is not None and it.is_integer() for it in inner):
                return False
            values = sorted({it for it in inner if it is not None})
            steps = {after - before for before, after in pairwise(values)}
            # So many measurements in so short a range would repeat.
            is_crowded = len(values) == len(inner) > 0 and len(values) ** 2 > 10 * (values[-1] - values[0])
            return len(steps) <= 1 or is_crowded or column in self.joins or bool(_ID.search(self.header[column]))

        return [at for at in range(len(self.header)) if not self.is_numeric(at) or counts(at)]

    @cached_property
    def keys(self) -> list[int]:
        """The columns that identify a row, alone or as country and year do, and those that such a column decides."""
        size, values = len(self.rows), [len(set(column)) for column in self.columns]
        found = {at for at in self.labels if values[at] == size}
        shared = [at for at in self.labels if 1 < values[at] < size][:12]
        for group in (*combinations(shared, 2), *combinations(shared, 3)):
            # With many more combinations than that, the rows would differ by chance.
            if (
                size <= math.prod(values[at] for at in group) <= size * max(4, size / 6)
                and self._distinct(group) == size
            ):
                found |= {other for other in shared for at in group if self._distinct((at, other)) == values[at]}
                break
        return sorted(found)

    def _distinct(self, columns: Sequence[int]) -> int:
        return len(set(zip(*(self.columns[at] for at in columns), strict=True)))

    @cached_property
    def _codes(self) -> dict[int, set[str]]:
        """The values of each column that holds only digits."""
        return {at: set(it) for at, it in enumerate(self.columns) if "".join(it).replace(" ", "").isdigit()}

    def among(self, tables: Sequence["TextTable"]) -> Self:
        """This table, knowing its joins: columns that share most values with another table's, where one is a key."""
        joins = []
        for other in (it for it in tables if it is not self):
            for (at, own), (there, theirs) in product(self._codes.items(), other._codes.items()):
                size = (min if self.header[at] == other.header[there] else max)(len(own), len(theirs))
                if (len(own) == len(self.rows) or len(theirs) == len(other.rows)) and 2 * len(own & theirs) > size:
                    joins.append(at)
        return replace(self, joins=joins)

    def is_looked_up_by(self, other: "TextTable") -> bool:
        """Whether this lists things to which many rows of the other table refer, as clinics are to visits."""
        own = [set(self.columns[at]) for at in self.keys if len(set(self.columns[at])) == len(self.rows)]
        theirs = [set(other.columns[at]) for at in other.labels]
        is_short = len(self.rows) <= CATEGORIES and 2 * len(self.rows) <= len(other.rows)
        return is_short and any(len(it & keys) > 0.8 * len(it) > 1 for it in theirs for keys in own)

    def resampled(self, rng: random.Random, traits: int = 0) -> bytes:
        """A row gives way only to one that is like it in the first so many traits."""
        rows, size = list(self.rows), len(self.rows)
        free = sorted(set(range(size)) - self._needed(rng))
        leaving = set(rng.sample(free, min(len(free), math.ceil(REPLACED * size))))
        staying = sorted(set(range(size)) - leaving)
        ordinary = sorted(set(staying) - self._extremes(staying, min(TOP, size // 12 + 1))) or staying
        order = [at for at in range(len(self.header)) if at not in self.keys and self._is_sorted(at)]
        kinds = [str(it[:traits]) for it in self._traits]
        if order:  # a copy must not be sorted past an odd row, which would move that
            odd = [any(map(any, it[: min(traits, 2)])) for it in self._traits]
            kinds = [f"{kind} {before}" for kind, before in zip(kinds, accumulate(odd), strict=True)]
        alike = {kinds[members[0]]: members for members in _groups(kinds, ordinary)}
        for at in sorted(leaving):
            rows[at] = self.rows[rng.choice(alike.get(kinds[at], [at]))]
        if order:
            places = [{field: n for n, field in enumerate(dict.fromkeys(self.columns[at]))} for at in order]
            # A missing value has no place in the order, and stays where it was.
            slots = [
                n for n in range(size) if rows[n] != self.rows[n] or not any(self._traits[n][1][at] for at in order)
            ]
            moved = [rows[n] for n in slots]
            moved.sort(key=lambda row: [place[row[at]] for at, place in zip(order, places, strict=True)])
            for n, row in zip(slots, moved, strict=True):
                rows[n] = row
        rows = [
            [old[at] if at in self.keys else it for at, it in enumerate(new)]
            for old, new in zip(self.rows, rows, strict=True)
        ]
        for at in set(self._measures).difference(order, self._derived, self.labels):
            self._untie(rows, at, rng)
        if len(set(map(tuple, self.rows))) == size:
            self._make_distinct(rows, ordinary, rng)
        records = [list(record) for record in self.records]
        for at, row in zip(self.places[1:], rows, strict=True):
            records[at][::2] = row
        return "".join(part for record in records for part in record).encode("latin-1")

    @cached_property
    def _categories(self) -> list[int]:
        most = min(CATEGORIES, len(self.rows) / 2)
        return [at for at, it in enumerate(self.columns) if at in self.labels and len(set(it)) <= most]

    @cached_property
    def _measures(self) -> list[int]:
        return [
            at for at in range(len(self.header)) if self.is_numeric(at) and at not in {*self.keys, *self._categories}
        ]

    @cached_property
    def _derived(self) -> set[int]:
        """The columns of which one is exactly a sum or a product of the others. Right code may use either side."""
        columns = np.array([at for at in range(len(self.header)) if self.is_numeric(at)], int)
        numbers = np.array([self.numbers(at) for at in columns], float).reshape(len(columns), len(self.rows)).T
        numbers = numbers[~np.isnan(numbers).any(axis=1)]
        positive = (numbers > 0).all(axis=0)
        return {
            *columns[_dependent(numbers)].tolist(),
            *columns[positive][_dependent(np.log(numbers[:, positive]))].tolist(),
        }

    @cached_property
    def _traits(self) -> list[tuple[list[Any], ...]]:
        """By row, what a student may see once and then type in: where the odd values stand, and the size of a group."""
        strays, missing, groups = [], [], []
        for at, column in enumerate(self.columns):
            if self.is_numeric(at):
                strays.append(_strays(numbers := self.numbers(at)))
                missing.append([it is None for it in numbers])
            else:
                missing.append([not it.strip('" ') for it in column])
            if at in self._categories and len(set(column)) <= GROUPS:
                groups.append(column)
        return [
            tuple([column[row] for column in trait] for trait in (strays, missing, groups))
            for row in range(len(self.rows))
        ]

    def _needed(self, rng: random.Random) -> set[int]:
        """The first and last row, and two for each category, each kind of missing value and each crossing."""
        kinds = [self.columns[at] for at in self._categories]
        kinds += [list(map(str, zip(*pair, strict=True))) for pair in combinations(kinds[:8], 2)]
        kinds = [it for n, it in enumerate(kinds) if n < len(self._categories) or len(set(it)) <= len(self.rows) / 6]
        for at, column in enumerate(self.columns):
            # Text with many values may be dates, whose months and years must stay.
            kinds.append([it * (_number(it) is None) if self.is_numeric(at) else _month(it) for it in column])
        found = {0, len(self.rows) - 1}
        for kind in kinds:
            for members in _groups(kind, range(len(kind))):
                found.update(rng.sample(members, min(len(members), max(0, 2 - len(found.intersection(members))))))
        return found

    def _extremes(self, rows: Sequence[int], top: int) -> set[int]:
        groups = [(rows, top)]
        groups += [
            (it, min(TOP_OF_GROUP, len(it) // 15)) for at in self._categories for it in _groups(self.columns[at], rows)
        ]
        found = {0, len(self.rows) - 1}  # these may hold units or totals
        for numbers in map(self.numbers, self._measures):
            for members, most in groups:
                ranked = sorted((number, at) for at in members if (number := numbers[at]) is not None)
                most = math.ceil(most * min(1, 4 / len(self._measures)))
                found.update(at for _, at in ranked[:most] + ranked[len(ranked) - most :])
        return found

    def _is_sorted(self, column: int) -> bool:
        """Whether its values rise or fall, or stand together as those of a category may."""
        fields = self.columns[column]
        if self.is_numeric(column):
            numbers = [it for it in self.numbers(column) if it is not None]
            return numbers in (sorted(numbers), sorted(numbers, reverse=True))
        return sum(a != b for a, b in pairwise(fields)) == len(set(fields)) - 1

    def _untie(self, rows: list[FieldTexts], column: int, rng: random.Random) -> None:
        """Moves each copied value to a free one nearby, since right code may rank tied values in several ways."""
        known = sorted(it for it in self.numbers(column) if it is not None)
        if len(seen := set(known)) < DISTINCT * len(known):
            return
        step = float(np.median(np.diff(sorted(seen)))) if len(seen) > 1 else 0
        left = Counter(self.columns[column])
        # The rows that are as they were come first, and keep their values.
        for row, _ in sorted(zip(rows, self.rows, strict=True), key=lambda pair: pair[0] != pair[1]):
            left[row[column]] -= 1
            if left[row[column]] >= 0 or not (number := _number(row[column])):
                continue
            for reach in range(1, 30):
                field = _scaled(row[column], 1 + rng.uniform(-reach, reach) * step / abs(number))
                if (new := _number(field)) and new not in seen and known[0] < new < known[-1]:
                    row[column] = field
                    seen.add(new)
                    break

    def _make_distinct(self, rows: list[FieldTexts], ordinary: Sequence[int], rng: random.Random) -> None:
        """Gives a repeated row one measurement of another, so that dropping duplicates still does no harm."""
        if not (free := [at for at in range(len(self.header)) if at not in {*self.keys, *self._derived}]):
            return
        loose = [at for at in free if not self._is_sorted(at)] or free[-1:]
        column = max(reversed(loose), key=lambda at: (self.is_numeric(at), len(set(self.columns[at]))))
        seen, plain = set(), [at for at in ordinary if _number(self.rows[at][column]) is not None] or ordinary
        for row in rows:
            for donors in [plain] * 20 + [range(1, len(rows) - 1)] * 20:  # a short table has few ordinary rows
                if tuple(row) in seen:
                    row[column] = self.rows[rng.choice(donors)][column]
            seen.add(tuple(row))


def _groups(fields: FieldTexts, rows: Sequence[int]) -> list[list[int]]:
    found = defaultdict(list)
    for at in rows:
        found[fields[at]].append(at)
    return list(found.values())


def _strays(numbers: list[float | None]) -> list[bool]:
    """Which lie far outside the rest, as a code such as -99 does, or are the rare ones that are not positive."""
    known = sorted(it for it in numbers if it is not None)
    low, high = known[len(known) // 10], known[-1 - len(known) // 10]
    reach = 3 * (high - low) or math.inf
    return [it is not None and (not low - reach <= it <= high + reach or it <= 0 < low) for it in numbers]


def _dependent(numbers: np.ndarray) -> np.ndarray:
    """Which columns take part in an exact linear relation."""
    if len(numbers) < numbers.shape[1] + FEWEST_ROWS or not numbers.size:
        return np.zeros(numbers.shape[1], bool)
    _, sizes, axes = np.linalg.svd((numbers - numbers.mean(0)) / (numbers.std(0) + 1e-300), full_matrices=False)
    return (abs(axes[sizes <= 1e-7 * sizes[0]]) > 1e-4).any(axis=0)


def _scaled(field: str, factor: float) -> str:
    """With other digits in the same places. It stays as it is if the number would need more or fewer."""
    digits = "".join(re.findall(r"\d", re.split("[eE]", field)[0]))
    new = str(round(int(digits) * Fraction(factor))).zfill(len(digits))
    if len(new) > len(digits) or factor <= 0 or new[0] == "0" != digits[0]:
        return field
    each = iter(new)
    return re.sub(r"\d", lambda _: next(each), field, count=len(digits))


def _month(field: str) -> str:
    found = re.search(r"\d{4}[-/]\d\d|\d\d[-/.]\d{4}", field)
    return found[0] if found else "" if field.strip('" ') else "missing"


def _number(field: str) -> float | None:
    """Also with a decimal comma, or a sign of money or per cent."""
    text = field.strip("\"' $%\xc2\xa3\xe2\x82\xac")
    try:
        number = float(text.replace(",", "") if "." in text else text.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
