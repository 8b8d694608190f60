"""CSV files that are safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..disk import replacing
from ..gradebook.marks import awaited
from ..result import Result
from ..text import points, printable

Row = Sequence[str | float | None]

UNMATCHED = " (unmatched)"  # after the id of work that is not the grade of the student with that id
_FIXED = ("student", "name", "status", "score", "max_score", "late_penalty", "submitted_at", "note", "team")
# Text that a spreadsheet would run as a formula. One that expects semicolons starts a cell after each, even in quotes.
_FORMULA = re.compile(r"""(^|[;\t\n])(?=[ \t\n"]*[=+\-@＝＋－＠])""")
_HARMLESS = re.compile(r"-|-?\d+([.,]\d+)?")


def grades_table(
    results: Iterable[Result], missing: Mapping[str, str], teams: Mapping[str, Mapping[str, str]]
) -> list[Row]:
    """A row per student and a column per question. `score` is the final grade, and is blank until there is one.

    `missing` holds the names, by id, of students with no submission, and `teams` those of each team's members.
    """
    questions: dict[str, None] = {}
    rows: list[tuple[Row, dict[str, float | None], Row]] = []
    members = {student for team in teams.values() for student in team}
    for result in results:
        scores = {question.name: question.score for question in result.questions if result.status == "graded"}
        questions |= dict.fromkeys(question.name for question in result.questions)
        grade = state(result), result.final_score, None if result.status == "pending" else result.max_score
        team = result.student if result.student in teams else ""
        end = result.late_penalty or None, result.submitted_at, why_blank(result), team
        alone = {result.student + UNMATCHED * (result.student in members): result.name}
        rows += [((*who, *grade), scores, end) for who in teams.get(result.student, alone).items()]
    rows += [((who, name, "missing", None, None), {}, ("",) * 4) for who, name in missing.items() if who not in members]
    fixed = _FIXED if teams else _FIXED[:-1]
    titles = [f"question {name}" if name in fixed else name for name in questions]
    body = [[*start, *map(scores.get, questions), *end[: len(fixed) - 5]] for start, scores, end in rows]
    return [[*fixed[:5], *titles, *fixed[5:]], *body]


def state(result: Result) -> str:
    if result.final_score is not None:
        return "graded"
    return "unmarked" if result.status == "graded" else result.status


def why_blank(result: Result) -> str:
    if state(result) == "unmarked":
        return "Not yet marked: " + ", ".join(awaited(result))
    return "" if result.final_score is not None else result.message


def write_table(path: Path, rows: Iterable[Row], *, for_upload: bool = False, quote_all: bool = False) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(encoded(rows, for_upload=for_upload, quote_all=quote_all))


def encoded(rows: Iterable[Row], *, for_upload: bool = False, quote_all: bool = False) -> bytes:
    buffer = io.StringIO()
    writer = csv.writer(buffer, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows([cell(value) for value in row] for row in rows)
    text = buffer.getvalue()
    # Excel needs a byte-order mark to read accents; importers may take it for part of the first title.
    return text.encode("utf-8" if for_upload or text.isascii() else "utf-8-sig")


def cell(value: str | float | None) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return points(value, 4)
    return value if _HARMLESS.fullmatch(value) else _FORMULA.sub(r"\1'", printable(value))
