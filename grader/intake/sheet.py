"""A platform's gradebook export as a table of text, however a spreadsheet saved it."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

from ..errors import UserError
from ..limits import MB

MAX_BYTES = 32 * MB
OWN_ID = "bayesgrade id"  # a column that an instructor adds, to say whose submission a row stands for

# Columns that identify a student, with the platform's own key first.
ID_COLUMNS = {
    "canvas": ("ID", "SIS User ID", "SIS Login ID", "Integration ID"),
    "moodle": ("ID number", "Username", "Email address"),
    "blackboard": ("Username", "Student ID"),
    "brightspace": ("OrgDefinedId", "Username", "Email"),
    "plain": ("student id", "id", "username", "login", "id number", "student", "email", "email address"),
}


def squash(text: str) -> str:
    """Only the letters and digits, in one case."""
    return re.sub(r"[\W_]", "", text).casefold()


@dataclass
class Sheet:
    name: str
    platform: str  # a key of ID_COLUMNS
    header: list[str]
    rows: dict[int, list[str]]  # by line; each as long as the header

    def find(self, *titles: str) -> list[int]:
        """The columns with these titles, in the order asked for."""
        return [self._columns[title] for title in map(squash, titles) if title in self._columns]

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {squash(title): column for column, title in reversed(list(enumerate(self.header)))}

    def cell(self, row: list[str], *titles: str) -> str:
        return next((row[column] for column in self.find(*titles) if row[column]), "")


def parse_sheet(name: str, data: bytes) -> Sheet:
    if len(data) > MAX_BYTES:
        raise UserError(f"{name} is larger than the limit of {MAX_BYTES // MB} MB for a sheet.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UserError(f'{name} is a workbook or a zip, not a text sheet. Save it as "CSV UTF-8".')
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    text = unicodedata.normalize("NFC", text).replace("\ufeff", "").rstrip("\x1a\0")
    starts = [found for delimiter in ",\t;|" if (found := _find_header(text, delimiter))]
    if not starts:
        raise UserError(
            f"{name} has no header that names the students. Give the gradebook export of Canvas, Blackboard or "
            'Brightspace, the grading worksheet of Moodle, or a CSV file with a column "student".'
        )
    *_, line, _, delimiter, platform = min(starts)
    lines = io.StringIO(text, newline=None).readlines()[line:]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    header = _tidy(next(reader))
    rows, end = {}, line + reader.line_num
    try:
        for row in map(_tidy, reader):
            start, end = end + 1, line + reader.line_num
            if len(row) > len(header):
                raise UserError(
                    f'{name}, line {start}: more cells than the header has. Put quotes around a "{delimiter}".'
                )
            if "".join(lines[start - line - 1 : end - line]).count('"') % 2 and end > start:
                raise UserError(f"{name}, line {start}: a quotation mark is never closed.")
            if row and row != header:
                rows[start] = row + [""] * (len(header) - len(row))
    except csv.Error as error:
        raise UserError(f"{name}, line {end + 1}: {error}.") from None
    margin = next(column for column, title in enumerate(header) if title)
    return Sheet(name, platform, header[margin:], {number: row[margin:] for number, row in rows.items()})


def _tidy(row: list[str]) -> list[str]:
    """The trimmed cells. A no-break space inside one stays, since platforms compare titles and ids byte by byte."""
    cells = [cell.replace("\u200b", "").strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _find_header(text: str, delimiter: str) -> tuple[bool, bool, int, int, str, str] | None:
    """The best header under this delimiter. A platform's beats a plain one, and several cells beat a lone title."""
    found = []
    lines = io.StringIO(text, newline=None).readlines()[:30]
    for number, line in enumerate(lines):
        try:
            row = _tidy(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
        except csv.Error:
            continue
        if platform := _platform(row):
            found.append((platform == "plain", len(row) == 1, number, -len(row), delimiter, platform))
    return min(found, default=None)


def _platform(header: list[str]) -> str | None:
    titles = set(map(squash, header))
    if "id" in titles and titles & {"student", "lastname"} and titles & {"section", "sisloginid", "sisuserid"}:
        return "canvas"
    if titles & {"orgdefinedid", "endoflineindicator"} and titles & {"orgdefinedid", "username"}:
        return "brightspace"
    if {"identifier", "lastmodifiedgrade"} <= titles or (
        modified_columns(header) and not titles & {"firstname", "lastname"}
    ):
        return "moodle"
    if "username" in titles and (
        titles & {"lastaccess", "availability"} or any(re.search(r"\|\s*\d+$", cell) for cell in header)
    ):
        return "blackboard"
    return "plain" if titles.intersection(map(squash, ID_COLUMNS["plain"])) else None


def modified_columns(header: list[str]) -> tuple[int, int] | None:
    """Moodle's "Last modified (submission)" and "Last modified (grade)", which start alike in any language."""
    seen: dict[str, int] = {}
    for column, title in enumerate(header):
        parts = re.fullmatch(r"([^(（\d]+)[(（]\D+", title)
        if parts and column > 3 and (first := seen.setdefault(squash(parts[1]), column)) != column:
            return first, column
    return None
