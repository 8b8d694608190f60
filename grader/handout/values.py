"""Finds a fixed answer's value in what students get of a lesson."""

import re
from collections.abc import Iterator, Mapping, Sequence

from ..notebook.model import Cell
from . import lesson
from .given import Given
from .setup import Kind

# Not part of a name, a date, a version or a link.
_NUMBER = re.compile(r"(?<![\w./-])[-−]?(\d{1,3}(?:,\d{3})+|\d+)(?:\.(\d+))?(?![\w/-]|[.,]\d)( ?\\?%)?")
_NUMBERING = re.compile(r"^[\s#*_]*(?:[^\W\d]+\.? ?)?\d+(?:\.\d+)*\b|\b\d+ (?:points|marks|pts)\b", re.M)


def quoted(
    cells: Sequence[Cell], given: Given | None, answers: Mapping[str, list[float]]
) -> Iterator[tuple[Cell, str]]:
    """Each cell that shows one of these questions' numbers, with advice. `given` is None beside solution.py."""
    for at, cell in enumerate(cells):
        numbers = list(_NUMBER.finditer(_shown(cell, at, given)))
        for question, values in answers.items():
            if found := next((it[0] for it in numbers for value in values if _is_rounded(value, it)), None):
                yield cell, f"students can read {found} here, which is the answer to {question}."


def _shown(cell: Cell, at: int, given: Given | None) -> str:
    """Without the tasks' numbers and points, and without data that is written out."""
    if lesson.is_marked(cell, "given") or lesson.is_marked(cell, "solution") or lesson.directive(cell):
        return ""
    if cell.kind != "code":
        return _NUMBERING.sub("", "\n".join(lesson.prose([cell])))
    if given is None:
        return cell.source
    kept = [given.text(it) for it in given.trees[at].body if it in given.kept and given.kind[it] is not Kind.CONSTANT]
    return "\n".join(kept + (re.findall(r"#.*", cell.source) if given.is_offered(at) else []))


def _is_rounded(value: float, number: re.Match[str]) -> bool:
    """Whether the number is the value, to two digits or more. A whole number below 1,000 must be exact."""
    whole, decimals = number[1].replace(",", ""), number[2] or ""
    written, is_percent = float(f"{whole}.{decimals}"), bool(number[3])
    if len((whole + decimals).strip("0")) < 2 or not abs(value) < 1e300:
        return False
    allowed = 0.5 * 10.0 ** -len(decimals) if decimals or is_percent or written >= 1000 else 1e-9
    return any(abs(abs(value) * scale - written) <= allowed for scale in ((1, 100) if is_percent else (1,)))
