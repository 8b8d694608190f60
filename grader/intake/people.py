"""The students in a sheet's rows."""

import re
from dataclasses import dataclass, field

from ..errors import UserError
from .sheet import ID_COLUMNS, OWN_ID, Sheet, squash
from .worksheet import Worksheet


@dataclass(frozen=True)
class Person:
    student: str  # the platform's id
    name: str
    line: int  # of the sheet
    aliases: tuple[str, ...] = ()  # other ids, such as the login and the email address
    group: str = ""
    claims: str = field(default="", compare=False)  # the submission that the instructor assigned to this row

    @property
    def email(self) -> str:
        return next((alias for alias in self.aliases if "@" in alias), "")

    @property
    def is_test(self) -> bool:
        """Whether this is the account that Canvas lists for its Student View."""
        return self.name == "Student, Test"


def read_people(sheet: Sheet, worksheet: Worksheet | None) -> list[Person]:
    people: dict[str, Person] = {}
    columns = sheet.find(*ID_COLUMNS[sheet.platform])
    for line, row in sheet.rows.items():
        ids = [_id(row[column]) for column in columns]
        if worksheet:
            number = re.search(r"\d+$", row[worksheet.identifier])
            emails = [cell for cell in row[1 : worksheet.status or 4] if "@" in cell]
            ids = [number[0] if number else "", *ids, *emails]
        student = ids[0] if sheet.platform in ("canvas", "moodle") else next(filter(None, ids), "")
        if squash(student) in ("", "total", "average"):
            continue  # Canvas's Points Possible, or a row that someone added
        if re.fullmatch(r"\d[.,]?\d*E\+\d+", student) or (sheet.platform == "canvas" and not student.isdigit()):
            raise UserError(f'{sheet.name}, line {line}: "{student}" is not an id. Use the sheet as downloaded.')
        aliases = tuple(one for one in dict.fromkeys(ids) if one and one != student)
        name = " ".join((worksheet.cell(line, worksheet.name) if worksheet else _name(sheet, row)).split())
        group = worksheet.cell(line, worksheet.group) if worksheet else ""
        person = Person(student, name if name != student else "", line, aliases, group, _id(sheet.cell(row, OWN_ID)))
        first = people.setdefault(student, person)
        if (first.name, first.aliases) != (person.name, person.aliases):
            raise UserError(f"{sheet.name}: lines {first.line} and {line} give the id {student} to different people.")
    if not people:
        raise UserError(f"{sheet.name} lists no students.")
    return list(people.values())


def _id(cell: str) -> str:
    """Without Brightspace's #, and without what a spreadsheet adds to a number."""
    return re.sub(r'^[#\']|^="|"$|(?<=\d)[.,]0+$', "", cell)


def _name(sheet: Sheet, row: list[str]) -> str:
    parts = sheet.cell(row, "First Name", "Given Name"), sheet.cell(row, "Last Name", "Surname", "Family Name")
    return sheet.cell(row, "Full name", "Name", "Student name") or " ".join(parts).strip() or sheet.cell(row, "Student")
