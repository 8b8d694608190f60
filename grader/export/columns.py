"""The grade columns of each platform's sheet, and which one an assignment belongs in."""

import re
from dataclasses import dataclass

from ..errors import UserError
from ..intake import Roster
from ..intake.sheet import squash
from ..intake.worksheet import Worksheet

# The heading of a grade column: the assignment's `title`, and where it has them its `id` and its `most` points.
_HEADERS = {
    "canvas": r"(?P<title>.*) \((?P<id>\d+)\)",
    "blackboard": r"(?P<title>.*?)\s*(?:\[[^\]:]*:\s*(?P<most>up to|[^\s\]]*)[^\]]*\])?\s*\|\s*(?P<id>\d+)",
    "brightspace": r"(?P<title>.*) Points Grade(?:\s*<.*?(?:Max ?Points: ?(?P<most>\S+?)(?: .*)?)?>)?",
}
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")


@dataclass(frozen=True)
class GradeColumn:
    header: str
    title: str
    index: int | None  # None for one that the platform is to create
    most: str = ""  # its maximum, as the sheet gives it
    id: str = ""

    @property
    def maximum(self) -> float | None:
        # No platform writes three decimals, so 1,000 is a thousand.
        found = number(re.sub(r"[.,](?=\d{3}(\D|$))", "", self.most))
        if self.most and found is None:
            raise UserError(f'The maximum of "{self.title}" is "{self.most}". Use the sheet as downloaded.')
        return found or None


def number(text: str) -> float | None:
    """Reads a number with a decimal point or a decimal comma."""
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def grade_columns(roster: Roster) -> list[GradeColumn]:
    sheet = roster.sheet
    if roster.worksheet:
        return [_moodle_column(roster.worksheet)]
    maxima = next((row for row in sheet.rows.values() if "pointspossible" in map(squash, row)), None)  # Canvas's
    columns = []
    for index, header in enumerate(sheet.header):
        if not (match := re.fullmatch(_HEADERS[sheet.platform], header.replace("\xa0", " "), re.S | re.I)):
            continue
        most = match.groupdict().get("most") or (maxima[index] if maxima else "")
        if "up to" not in most.lower():  # Blackboard's calculated totals
            columns.append(GradeColumn(header, match["title"], index, most.strip(), match.groupdict().get("id", "")))
    return columns


def choose_column(roster: Roster, exercise: str, title: str, asked: str | None) -> GradeColumn:
    """The column to fill. Without `asked`, it never picks one with grades that may be another assignment's."""
    columns = grade_columns(roster)
    if roster.platform == "moodle":
        return columns[0]
    can_create = roster.platform != "blackboard"  # which would make a column of text
    if not columns and asked and can_create:
        return GradeColumn(f"{asked} Points Grade" if roster.platform == "brightspace" else asked, asked, None)
    if not columns:
        raise UserError(
            f"{roster.name} has no grade column. Create the assignment and download the sheet again"
            + (", or give --column the title of a new one." if can_create else ".")
        )
    if asked is not None:
        found = [column for column in columns if asked in (column.header, column.title, column.id)]
        found = found or [column for column in columns if squash(column.title) == squash(asked)]
    else:
        found = [column for column in columns if squash(column.title) in (squash(exercise), squash(title))]
        if not found:
            near = [
                one for one in columns if squash(exercise) in squash(one.title) or squash(title) in squash(one.title)
            ]
            found = near or columns
            if len(found) == 1 and _holds_grades(roster, found[0]):
                found = []
    if len(found) != 1:
        choices = "".join(f"\n  {column.header}" for column in found or columns)
        raise UserError(f"Which column of {roster.name} is {asked or exercise}? Give one to --column:{choices}")
    return found[0]


def _holds_grades(roster: Roster, column: GradeColumn) -> bool:
    return any(number(roster.sheet.rows[person.line][column.index or 0]) is not None for person in roster.people)


def _moodle_column(worksheet: Worksheet) -> GradeColumn:
    sheet = worksheet.sheet
    if sheet.find("Scale"):
        raise UserError(f"{sheet.name} grades on a scale of words. Set the assignment's grade type to Point.")
    if worksheet.grade is None:
        raise UserError(f"{sheet.name} has no column for points. Download the assignment's grading worksheet again.")
    most = next(filter(None, (worksheet.cell(line, worksheet.maximum) for line in sheet.rows)), "")
    return GradeColumn(sheet.header[worksheet.grade], sheet.header[worksheet.grade], worksheet.grade, most)
