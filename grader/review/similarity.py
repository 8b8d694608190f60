"""Finds work that is alike. A pair is a lead for a person to look at, never proof."""

import builtins
import keyword
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import NamedTuple

Line = tuple[int, int]  # the cell's index in the list given (from 0), and the line in that cell (from 1)


@dataclass(frozen=True)
class Pair:
    first: str
    second: str | None  # None for the reference solution
    score: float  # 0 to 1: the share of the shorter side's own code that the other side has too
    first_lines: tuple[Line, ...]
    second_lines: tuple[Line, ...]


PASSAGE = 12  # tokens: a shorter statement counts only together with those after it
SHORT_ANSWER = 40  # tokens: a function or a run of statements below this has few ways to be written
LEAST_SHARED = 60  # tokens that a pair must share
LEAST_SCORE = 0.5
PLENTY_SHARED = 200  # tokens that make a lead whatever the score: one long function, copied
MOST_CHARACTERS = 100_000  # of one student's code

_TOKEN = re.compile(
    r"""\#[^\n]* | \\\n | ^[ \t]*(?:!(?!=)|%%?[a-z])[^\n]*
    | (?P<text>[rbfuRBFU]{0,2}(?:'''[\s\S]*?(?:'''|\Z) | \"\"\"[\s\S]*?(?:\"\"\"|\Z)
                               | '(?:\\.|[^'\\\n])*'? | "(?:\\.|[^"\\\n])*"?))
    | (?P<code>\d[\w.]* | \.?\w+ | \*\* | [-+*/<>=!]= | \S | \n)""",
    re.VERBOSE | re.MULTILINE,
)
_FIXED = {*keyword.kwlist, *dir(builtins)}


class _Statement(NamedTuple):
    tokens: list[str]
    lines: range


class _Passage(NamedTuple):
    weight: int  # tokens in its first statement
    lines: list[Line]


def similar_pairs(work: Mapping[str, list[str]], starter: list[str], solution: list[str]) -> list[Pair]:
    """Students whose code cells are like each other's or like the solution's, most alike first."""
    given = {tuple(s.tokens) for cell in starter for s in _statements(cell)}
    given_shapes = {shape for cell in starter for block in _blocks(cell) for shape, _ in _shapes(block)}
    read = cache(lambda cell: list(_own_shapes(cell, given, given_shapes)))
    passages = {student: _passages(work[student], read) for student in sorted(work)}
    reference = _passages(solution, read)

    pairs = []
    for student, own in passages.items():
        weights = {shape: float(passage.weight) for shape, passage in (reference | own).items()}
        shared = sum(weights[shape] for shape in own.keys() & reference.keys())
        shorter = min(sum(weights[shape] for shape in side) for side in (own, reference))
        if _is_lead(shared, shorter):
            pairs.append(_pair(student, None, shared / shorter, own, reference))
    for first, second, score in _classmates(passages):
        pairs.append(_pair(first, second, score, passages[first], passages[second]))
    return sorted(pairs, key=lambda pair: (-pair.score, pair.first, pair.second or ""))


def _classmates(passages: dict[str, dict[int, _Passage]]) -> Iterator[tuple[str, str, float]]:
    """The more students have a passage, the less it says; one that a crowd has says nothing."""
    crowd = min(max(4, len(passages) // 3), 50)
    holders = defaultdict(list)
    for student, own in passages.items():
        for shape in own:
            holders[shape].append(student)

    totals: dict[str, float] = defaultdict(float)
    groups: dict[tuple[str, ...], float] = defaultdict(float)
    for shape, students in holders.items():
        weight = passages[students[0]][shape].weight / math.log2(max(2, len(students))) ** 0.5
        for student in students:
            totals[student] += weight
        if len(students) <= crowd:
            groups[tuple(students)] += weight
    shared: Counter = Counter()
    for group, weight in groups.items():
        for both in combinations(group, 2):
            shared[both] += weight
    for (first, second), weight in shared.items():
        shorter = min(totals[first], totals[second])
        if _is_lead(weight, shorter):
            yield first, second, weight / shorter


def _is_lead(shared: float, shorter: float) -> bool:
    return shared >= PLENTY_SHARED or shared >= max(LEAST_SHARED, LEAST_SCORE * shorter)


def _pair(first: str, second: str | None, score: float, a: dict[int, _Passage], b: dict[int, _Passage]) -> Pair:
    both = a.keys() & b.keys()
    first_lines, second_lines = (tuple(sorted({n for shape in both for n in side[shape].lines})) for side in (a, b))
    return Pair(first, second, round(score, 3), first_lines, second_lines)


def _passages(cells: list[str], read: Callable[[str], list[tuple[int, list[_Statement]]]]) -> dict[int, _Passage]:
    found: dict[int, _Passage] = {}
    room = MOST_CHARACTERS
    for index, cell in enumerate(cells):
        if len(cell) > room:
            continue
        room -= len(cell)
        for shape, statements in read(cell):
            passage = found.setdefault(shape, _Passage(len(statements[0].tokens), []))
            passage.lines.extend((index, line) for statement in statements for line in statement.lines)
    return found


def _own_shapes(cell: str, given: set[tuple[str, ...]], shapes: set[int]) -> Iterator[tuple[int, list[_Statement]]]:
    """The cell's passages, without the starter's (as given or renamed) and without short answers."""
    for block in _blocks(cell):
        own = [statement for statement in block if tuple(statement.tokens) not in given]
        found = [(shape, statements) for shape, statements in _shapes(own) if shape not in shapes]
        if sum(len(statements[0].tokens) for _, statements in found) >= SHORT_ANSWER:
            yield from found


def _shapes(block: list[_Statement]) -> Iterator[tuple[int, list[_Statement]]]:
    """A hash of the passage that starts at each statement, with names numbered as they first appear."""
    for start in range(len(block)):
        tokens: list[str] = []
        end = start
        while end < len(block) and len(tokens) < PASSAGE:
            tokens += block[end].tokens
            end += 1
        if len(tokens) >= PASSAGE:
            names: dict[str, int] = {}
            shape = [names.setdefault(t, len(names)) if t.isidentifier() and t not in _FIXED else t for t in tokens]
            yield hash(tuple(shape)), block[start:end]


def _blocks(cell: str) -> Iterator[list[_Statement]]:
    """A cell's statements, split at each definition. Signatures and imports are much the same for everyone."""
    block: list[_Statement] = []
    for statement in _statements(cell):
        if statement.tokens[0] in ("def", "class"):
            yield block
            block = []
        elif statement.tokens[0] not in ("import", "from", "@"):
            block.append(statement)
    yield block


def _statements(cell: str) -> Iterator[_Statement]:
    """Logical lines without comments, docstrings and magics. Unlike Python's tokenizer, this never gives up."""
    tokens: list[str] = []
    line = first = 1
    depth = 0
    for match in _TOKEN.finditer(cell + "\n"):
        token = match[0]
        if token == "\n" or (token == ";" and not depth):
            if not depth:
                if any(t != '"' for t in tokens):
                    yield _Statement(tokens, range(first, line + 1))
                tokens = []
        elif match.lastgroup:
            if token == "def" and depth:  # a bracket above was never closed
                tokens, depth = [], 0
            if not tokens:
                first = line
            if token in "([{":
                depth += 1
            elif token in ")]}":
                depth = max(0, depth - 1)
                if tokens[-1:] == [","]:  # a formatter's trailing comma
                    tokens.pop()
            tokens.append(token if match.lastgroup == "code" else '"')
        line += token.count("\n")
