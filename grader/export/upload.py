"""Fills a platform's own sheet.

An import overwrites whatever it is given, and a blank may erase. So the sheet keeps only the columns that were filled,
and only the rows that got a grade.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import UserError
from ..intake import Roster
from ..intake.people import Person
from ..intake.sheet import ID_COLUMNS, OWN_ID, Sheet
from ..intake.worksheet import Worksheet
from .columns import GradeColumn, number
from .grades import Assignment
from .table import Row, write_table

# The columns of a sheet that an upload keeps beside the grades.
_IDENTITY = {
    "canvas": (
        *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
        *("Integration ID", "Root Account", "Section"),
    ),
    "blackboard": ("Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"),
    "brightspace": ("OrgDefinedId", "Username"),
}
_EXCUSED = ("ex", "excused", "exempt")
# Moodle skips a row that changed after the sheet's "Last modified (grade)", as it has after an earlier upload. So that
# cell gets a date in the future, in English, which Moodle reads whatever the sheet's language.
_NEVER_STALE = "Thursday, 31 December 2037, 12:00 PM"


@dataclass
class Filled:
    column: GradeColumn
    scores: dict[Person, float] = field(default_factory=dict)
    left_out: dict[str, list[str]] = field(default_factory=dict)  # who, by reason
    usernames: dict[Person, str] = field(default_factory=dict)  # as Blackboard's download spells them


def fill(roster: Roster, column: GradeColumn, assignments: list[Assignment], scale: bool | None) -> Filled:
    """Fills a column with each person's total over the assignments, of which there is usually one."""
    filled, waiting = Filled(column), set()
    factor = _factor(roster, column, sum(assignment.max_score for assignment in assignments), scale)

    def leave_out(why: str, who: object) -> None:
        filled.left_out.setdefault(why, []).append(str(who))

    for assignment in assignments:
        matching = roster.with_teams(assignment.roster, assignment.grades).match(assignment.grades)
        if not matching.people:
            raise UserError(
                f"No student in {assignment.folder} is on {roster.name}. If it is the right sheet, add a column "
                f'"{OWN_ID}" that gives each row its submission, such as {assignment.grades[0].student}.'
            )
        for grade in assignment.grades:
            if grade.student in matching.unmatched:
                why = f'not matched on {roster.name} (put the id in a column "{OWN_ID}")'
                leave_out(why, f"{grade} {matching.unmatched[grade.student]}")
            elif grade.score is None:
                leave_out(grade.state, grade)
            for person in matching.people.get(grade.student, []):
                if grade.score is None:
                    waiting.add(person)
                filled.scores[person] = filled.scores.get(person, 0) + (grade.score or 0) * factor
                if grade.platform == "blackboard" and grade.student.lstrip("0") == person.student.lstrip("0"):
                    filled.usernames[person] = grade.student
        present = {person for people in matching.people.values() for person in people}
        for person in roster.people:
            if person.student in matching.missing and matching.hidden_teams:
                why = f"not named for {assignment.exercise} (Canvas passes a group's grade to its members)"
                leave_out(why, person.name or person.student)
                waiting.add(person)
            elif person.student in matching.missing:
                leave_out(f"no submission for {assignment.exercise}", person.name or person.student)
            elif person not in present:
                waiting.add(person)  # some unmatched work may be theirs
    for person, score in list(filled.scores.items()):
        if refusal := _refusal(roster, column, person, score):
            leave_out(refusal, person.name or person.student)
        if refusal or person in waiting:
            del filled.scores[person]
    return filled


def write_upload(path: Path, roster: Roster, columns: list[Filled]) -> None:
    sheet = roster.sheet
    people = [person for person in roster.people if any(person in filled.scores for filled in columns)]
    rows = _worksheet(roster.worksheet, people, columns[0]) if roster.worksheet else _gradebook(sheet, people, columns)
    write_table(path, rows, for_upload=True, quote_all=sheet.platform == "blackboard")


def _factor(roster: Roster, column: GradeColumn, max_score: float, scale: bool | None) -> float:
    if scale and not (column.maximum and max_score):
        raise UserError(f'{roster.name} gives no maximum for "{column.title}" to scale to.')
    if column.maximum is None or abs(column.maximum - max_score) < 1e-6 or scale is False:
        return 1
    if scale is None:
        raise UserError(
            f'"{column.title}" is out of {column.maximum:g} on {roster.name}, but the work was graded out of '
            f"{max_score:g}. Give --scale to keep each percentage, or --no-scale to keep the points."
        )
    return column.maximum / max_score


def _refusal(roster: Roster, column: GradeColumn, person: Person, score: float) -> str | None:
    if column.index is not None and roster.sheet.rows[person.line][column.index].lower() in _EXCUSED:
        return "excused on the sheet"
    if roster.worksheet and roster.worksheet.is_locked(person.line):
        return "locked in Moodle"
    if roster.worksheet and column.maximum and round(score, 4) > column.maximum:
        return "above the maximum, which Moodle refuses"
    return None


def _worksheet(worksheet: Worksheet, people: list[Person], filled: Filled) -> list[Row]:
    """The rows to upload to Moodle, without other columns that it would import too, such as the comments."""
    sheet = worksheet.sheet
    identity = worksheet.identifier, worksheet.name, *sheet.find(*ID_COLUMNS["moodle"])
    columns = *identity, worksheet.grade, worksheet.modified
    kept = [column for column in columns if column is not None]
    rows: list[Row] = [[sheet.header[column] for column in kept]]
    for person in people:
        new: dict[int | None, str | float] = {worksheet.grade: filled.scores[person], worksheet.modified: _NEVER_STALE}
        rows.append([new.get(column, sheet.rows[person.line][column]) for column in kept])
    return rows


def _gradebook(sheet: Sheet, people: list[Person], columns: list[Filled]) -> list[Row]:
    identity = sheet.find(*_IDENTITY[sheet.platform])
    header = [*(sheet.header[index] for index in identity), *(filled.column.header for filled in columns)]
    rows: list[Row] = [header]
    if sheet.platform == "canvas":
        rows.append(["    Points Possible", *[""] * (len(identity) - 1), *(one.column.maximum for one in columns)])
    for person in people:
        row = list(sheet.rows[person.line])
        if sheet.platform == "canvas":
            row[sheet.find("ID")[0]] = person.student
        for filled in columns:
            if sheet.platform == "blackboard" and person in filled.usernames:
                row[sheet.find("Username")[0]] = filled.usernames[person]
        scores = [filled.scores.get(person, _as_it_was(row, filled.column)) for filled in columns]
        rows.append([*(row[index] for index in identity), *scores])
    if sheet.platform == "canvas" and not sheet.find("Section"):
        # Canvas takes the columns after Section for assignments.
        rows = [[*row[: len(identity)], "Section" if row is header else "", *row[len(identity) :]] for row in rows]
    if sheet.platform == "brightspace":
        rows = [[*row, "End-of-Line Indicator" if row is header else "#"] for row in rows]
    return rows


def _as_it_was(row: list[str], column: GradeColumn) -> str | float | None:
    """The value to leave in a cell: its number, letter or excusal. Words such as "Needs Grading" are dropped."""
    text = "" if column.index is None else row[column.index]
    if (value := number(text)) is not None and not re.search(r",\d{3}$", text):  # that comma may mark thousands
        return value
    return text if len(text.split()) == 1 else None
