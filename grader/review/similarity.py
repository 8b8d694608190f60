"""Finds similar work. A pair is something for a person to look at, never proof."""

import builtins
import keyword
import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import NamedTuple

CellLine = tuple[int, int]  # the cell's index in the list given (from 0), and the line in that cell (from 1)


@dataclass(frozen=True)
class SimilarPair:
    first: str
    second: str | None  # None for the reference solution
    score: float  # 0 to 1: the share of the shorter side's own code that the other side has too
    first_lines: tuple[CellLine, ...]
    second_lines: tuple[CellLine, ...]
    same_file: bool = False  # the two notebooks are equal, byte for byte


PASSAGE = 12  # tokens: a shorter statement counts only together with those after it
SHORT_ANSWER = 40  # tokens: a function or a run of statements below this has few ways to be written
LEAST_SHARED = 60  # tokens that a pair must share, after weighing them by rarity
LEAST_SHARE = 0.6  # of the shorter side
PLENTY_SHARED = 200  # shared tokens that are suspicious whatever their share: one long function, copied
RING = 4  # students who may all have copied from one of them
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
    size: int  # tokens in its first statement
    short: bool  # part of a short answer
    lines: list[CellLine]


_Passages = dict[int, _Passage]  # by the hash that `_shapes` gives


def similar_pairs(
    work: Mapping[str, list[str]], starter: list[str], solution: list[str], checksums: Mapping[str, str] | None = None
) -> list[SimilarPair]:
    """Students whose code cells are like each other's or like the solution's, most alike first.

    `checksums` are those of the notebooks that have work in them, by student.
    """
    given = {tuple(s.tokens) for cell in starter for s in _statements(cell)}
    given_shapes = {shape for cell in starter for block in _blocks(cell) for shape, _ in _shapes(block)}
    read = cache(lambda cell, index: list(_own_passages(cell, index, given, given_shapes)))
    students = {student: _passages(work[student], read) for student in sorted(work)}
    reference = _passages(solution, read)
    common_above = min(max(4, len(students) // 2), 50)  # a passage that more students have is common knowledge

    copiers = _copiers(students, reference, common_above)
    pairs = [_pair(student, None, students[student], reference) for student in copiers]
    same_files = {*_alike(checksums or {}, most=len(students))}
    for a, b in {*same_files, *_same_code(students), *_classmates(students, common_above)}:
        pairs.append(_pair(a, b, students[a], students[b], (a, b) in same_files))
    return sorted(pairs, key=lambda it: (not it.same_file, -it.score, it.second is not None, it.first, it.second))


def _few(students: int) -> int:
    """How many students of a class may have the same short code, for it to be still rare."""
    return 1 if students < 5 else min(max(RING, students // 200), students // 2)


def _alike(marks: Mapping[str, Hashable], most: int) -> Iterator[tuple[str, str]]:
    """The pairs with an equal mark that at most `most` have. In a large group, each is paired only with the first."""
    groups = defaultdict(list)
    for student in sorted(marks):
        groups[marks[student]].append(student)
    for group in groups.values():
        if len(group) <= most:
            yield from combinations(group, 2) if len(group) <= RING else ((group[0], other) for other in group[1:])


def _same_code(students: dict[str, _Passages]) -> Iterator[tuple[str, str]]:
    """The pairs who wrote all their code alike, where few others did. That is rare even if no passage is."""
    enough = {who: frozenset(own) for who, own in students.items() if _size(own) >= SHORT_ANSWER}
    return _alike(enough, _few(len(students)))


def _size(passages: _Passages) -> int:
    return sum(passage.size for passage in passages.values())


def _copiers(students: dict[str, _Passages], reference: _Passages, common_above: int) -> list[str]:
    """The students whose code is like the solution, leaving out passages that many of the others wrote too."""

    def copies(own: _Passages, common: set[int]) -> bool:
        mine, theirs = (
            {s: p.size for s, p in side.items() if not p.short and s not in common} for side in (own, reference)
        )
        shared = sum(mine[shape] for shape in mine.keys() & theirs.keys())
        return _is_suspicious(shared, min(sum(mine.values()), sum(theirs.values())))

    suspects = {student for student, own in students.items() if copies(own, set())}
    others = [own for student, own in students.items() if student not in suspects]
    common = {shape for shape in reference if sum(shape in own for own in others) > common_above}
    return [student for student in suspects if copies(students[student], common)]


def _classmates(students: dict[str, _Passages], common_above: int) -> Iterator[tuple[str, str]]:
    """The pairs with similar code. A passage weighs less the more students have it; a short one counts only if rare."""
    holders = defaultdict(list)
    for student, own in students.items():
        for shape in own:
            holders[shape].append(student)

    size = max(len(students), 50)  # a small class says little of what is rare
    few = _few(len(students))
    totals: dict[str, float] = defaultdict(float)
    groups: dict[tuple[str, ...], float] = defaultdict(float)
    for shape, group in holders.items():
        passages = [students[student][shape] for student in group]
        weight = passages[0].size * math.log(size / max(2, len(group))) / math.log(size / 2)
        if any(passage.short for passage in passages):
            weight *= 0.5 if len(group) <= few else 0
        for student in group:
            totals[student] += weight
        if weight and len(group) <= common_above:
            groups[tuple(group)] += weight

    shared: dict[tuple[str, str], float] = defaultdict(float)
    for members, weight in groups.items():
        for both in combinations(members, 2):
            shared[both] += weight
    return ((a, b) for (a, b), weight in shared.items() if _is_suspicious(weight, min(totals[a], totals[b])))


def _is_suspicious(shared: float, shorter: float) -> bool:
    return shared >= PLENTY_SHARED or shared >= max(LEAST_SHARED, LEAST_SHARE * shorter)


def _pair(first: str, second: str | None, a: _Passages, b: _Passages, same_file: bool = False) -> SimilarPair:
    both = a.keys() & b.keys()
    score = 1 if same_file else max(sum(side[shape].size for shape in both) / _size(side) for side in (a, b))
    first_lines, second_lines = (tuple(sorted({n for shape in both for n in side[shape].lines})) for side in (a, b))
    return SimilarPair(first, second, round(score, 3), first_lines, second_lines, same_file)


def _passages(cells: list[str], read: Callable[[str, int], list[tuple[int, _Passage]]]) -> _Passages:
    found: _Passages = {}
    characters_left = MOST_CHARACTERS
    for index, cell in enumerate(cells):
        if len(cell) <= characters_left:
            characters_left -= len(cell)
            for shape, passage in read(cell, index):
                kept = found.get(shape, _Passage(0, True, []))
                found[shape] = _Passage(passage.size, passage.short and kept.short, kept.lines)
                kept.lines.extend(passage.lines)
    return found


def _own_passages(
    cell: str, index: int, given: set[tuple[str, ...]], shapes: set[int]
) -> Iterator[tuple[int, _Passage]]:
    """The cell's passages, without those of the starter, even if the student has renamed their variables."""
    for block in _blocks(cell):
        own = [statement for statement in block if tuple(statement.tokens) not in given]
        found = [(shape, statements) for shape, statements in _shapes(own) if shape not in shapes]
        short = sum(len(statements[0].tokens) for _, statements in found) < SHORT_ANSWER
        for shape, statements in found:
            lines = [(index, line) for statement in statements for line in statement.lines]
            yield shape, _Passage(len(statements[0].tokens), short, lines)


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
            tokens = [token for token in tokens if token not in "()"]  # formatters add and drop them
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
    """Logical lines without comments, docstrings and magics. Unlike Python's tokenizer, this accepts broken code."""
    tokens: list[str] = []
    line = first = 1
    indented = False
    depth = 0
    receiver = ["self"]  # the first parameter of the last indented function, which is a method's object
    for match in _TOKEN.finditer(cell + "\n"):
        token = match[0]
        if token == "\n" or (token == ";" and not depth):
            if not depth:
                if any(t != '"' for t in tokens):
                    yield _Statement(tokens, range(first, line + 1))
                if tokens[:1] == ["def"]:
                    receiver = tokens[3:4] if indented else ["self"]
                tokens = []
        elif match.lastgroup:
            if token == "def" and depth:  # a bracket above was never closed
                tokens, depth = [], 0
            if not tokens:
                first, indented = line, cell[match.start() - 1 : match.start()] in (" ", "\t")
            if token in "([{":
                depth += 1
            elif token in ")]}":
                depth = max(0, depth - 1)
                if tokens[-1:] == [","]:  # a formatter's trailing comma
                    tokens.pop()
            if (
                token[0] == "." and tokens and tokens[-1:] == receiver
            ):  # an object's own attribute is renamed like a variable
                token = token.replace(".", "_")
            tokens.append(token if match.lastgroup == "code" else '"')
        line += token.count("\n")
