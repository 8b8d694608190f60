"""Who is in the class, from the platform's own sheet, and which submission is whose."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Protocol

from bayesgrade.errors import UserError
from bayesgrade.intake.sheet import ID_COLUMNS, MAX_BYTES, OWN_ID, Sheet, parse_sheet, squash
from bayesgrade.intake.submission import Submission

_NUMBERED = ("canvas", "moodle", "brightspace")  # their downloads name students by numbers of their own
_MOODLE_TIMES = ("%A, %d %B %Y, %I:%M %p", "%A, %B %d, %Y, %I:%M %p", "%A, %d %B %Y, %H:%M")


class Work(Protocol):
    """A submission, as intake or the gradebook holds it."""

    @property
    def student(self) -> str: ...
    @property
    def platform(self) -> str: ...
    @property
    def source(self) -> Any: ...


@dataclass(frozen=True)
class Person:
    student: str  # the platform's id
    name: str
    line: int  # of the sheet
    aliases: tuple[str, ...] = ()  # other ids, such as the login and the email address
    group: str = ""
    claims: str = ""  # the submission that the instructor gave this row

    @property
    def email(self) -> str:
        return next((alias for alias in self.aliases if "@" in alias), "")

    @property
    def is_test(self) -> bool:
        """Canvas lists the account behind its Student View."""
        return self.name == "Student, Test"


@dataclass
class Matching:
    people: dict[str, list[Person]] = field(default_factory=dict)  # by student; several for a Moodle team
    unmatched: dict[str, str] = field(default_factory=dict)  # why, by student
    missing: dict[str, str] = field(default_factory=dict)  # names by id, of those with no submission

    def aliases(self) -> dict[str, str]:
        """The student, by each id on the roster that leads to one submission."""
        found: dict[str, set[str]] = defaultdict(set)
        for student, people in self.people.items():
            for person in people:
                for alias in (person.student, *person.aliases):
                    found[alias].add(student)
        return {alias: students.pop() for alias, students in found.items() if len(students) == 1}


class Roster:
    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.data = name, data
        self.sheet = parse_sheet(name, data)
        self.platform = self.sheet.platform
        self.people = _people(self.sheet)
        self.names = {person.student: person.name for person in self.people if not person.is_test}
        self._index: dict[tuple[str, str], list[Person]] = defaultdict(list)
        for person in self.people:
            ids = {person.student, *person.aliases}
            ids |= {one.partition("@")[0] for one in ids}
            keys = {("claim", person.claims), ("key", person.student), ("group", _letters(person.group))}
            keys |= {("id", one.casefold()) for one in ids} | {("loose", _loose(one)) for one in ids}
            keys |= {("name", spelling) for spelling in _spellings(person.name)}
            for key in keys if not person.claims else [("claim", person.claims)]:
                if key[1]:
                    self._index[key].append(person)

    def match(self, submissions: Iterable[Work]) -> Matching:
        """Never guesses: a submission that fits two rows, or a row that fits two submissions, stays unmatched."""
        matching, doubtful = Matching(), set()
        claims: dict[Person, list[str]] = defaultdict(list)
        for work in submissions:
            people, is_team = self._candidates(work)
            if len(people) > 1 and not is_team:
                matching.unmatched[work.student] = f"fits lines {' and '.join(str(one.line) for one in people)}"
                doubtful.update(people)
            elif not people:
                matching.unmatched[work.student] = "is not on it"
            else:
                matching.people[work.student] = people
                for person in people:
                    claims[person].append(work.student)
        for person, students in claims.items():
            for student in students if len(students) > 1 else ():
                matching.people.pop(student, None)
                matching.unmatched[student] = f"shares line {person.line} with another submission"
        absent = [person for person in self.people if person not in claims and person not in doubtful]
        matching.missing = {person.student: person.name for person in absent if not person.is_test}
        return matching

    def apply(self, submissions: Sequence[Submission]) -> Matching:
        """Gives the submissions their names, and the times and late marks that only Moodle's worksheet has."""
        matching = self.match(submissions)
        for submission in submissions:
            if not (people := matching.people.get(submission.student)):
                continue
            if len(people) == 1 and people[0].name:
                submission.name = people[0].name
            if submission.platform == self.platform == "moodle":
                row = self.sheet.rows[people[0].line]
                status = self.sheet.cell(row, "Status").lower()
                if status.startswith("submitted for grading"):
                    submission.late = bool(re.search(r"\blate\b", status))
                    submission.submitted_at = _moodle_time(self.sheet.cell(row, "Last modified (submission)"))
        return matching

    def _candidates(self, work: Work) -> tuple[list[Person], bool]:
        def look(kind: str, value: str) -> list[Person]:
            return self._index.get((kind, value), [])

        if claimed := look("claim", work.student):
            return claimed, True
        name = work.source.get("name", "")
        named = look("name", _letters(name))
        by_id = look("id", work.student.casefold()) or look("loose", _loose(work.student))
        by_id = [one for one in by_id if work.student in (one.student, *one.aliases)] or by_id
        if work.platform == self.platform == "canvas":
            return look("key", work.student), False
        if work.platform == self.platform == "moodle":
            # A team's folder has the group's id, which may be some other participant's too.
            own = look("key", work.student)
            team = look("group", _letters(name)) if not set(own).intersection(named) else []
            return team or [one for one in own if not _differ(one.name, name)], True
        if work.platform in _NUMBERED:
            # The number is in no column of this sheet, though by chance it may equal someone's id.
            words = name.replace(" - ", " ").split()
            logins = [one for word in words for one in look("id", word.casefold()) if _is_named(one, words, word)]
            return [one for one in by_id if one in named] or named or logins, False
        if work.platform == self.platform:
            return look("key", work.student) or by_id, False
        return by_id or look("name", _letters(name or work.student)), False


def read_roster(path: Path) -> Roster:
    with open(path, "rb") as stream:
        return Roster(Path(path).name, stream.read(MAX_BYTES + 1))


def _people(sheet: Sheet) -> list[Person]:
    people: dict[str, Person] = {}
    columns = sheet.find(*ID_COLUMNS[sheet.platform])
    for line, row in sheet.rows.items():
        ids = [_id(row[column]) for column in columns]
        if sheet.platform == "moodle":
            number = re.search(r"\d+$", sheet.cell(row, "Identifier") or row[0])
            ids = [number[0] if number else "", *ids, *(cell for cell in row[1:4] if "@" in cell)]
        student = ids[0] if sheet.platform in ("canvas", "moodle") else next(filter(None, ids), "")
        if squash(student) in ("", "total", "average"):
            continue  # Canvas's Points Possible, or a row that someone added
        if re.fullmatch(r"\d[.,]?\d*E\+\d+", student) or (sheet.platform == "canvas" and not student.isdigit()):
            raise UserError(f'{sheet.name}, line {line}: "{student}" is not an id. Use the sheet as downloaded.')
        aliases = tuple(one for one in dict.fromkeys(ids) if one and one != student)
        group = sheet.cell(row, "Group", "Gruppe", "Groupe", "Grupo") if sheet.platform == "moodle" else ""
        person = Person(student, _name(sheet, row, student), line, aliases, group, _id(sheet.cell(row, OWN_ID)))
        first = people.setdefault(student, person)
        if (first.name, first.aliases) != (person.name, person.aliases):
            raise UserError(f"{sheet.name}: lines {first.line} and {line} give the id {student} to different people.")
    if not people:
        raise UserError(f"{sheet.name} lists no students.")
    return list(people.values())


def _id(cell: str) -> str:
    """Without Brightspace's #, and without what a spreadsheet adds to a number."""
    return re.sub(r'^[#\']|^="|"$|(?<=\d)[.,]0+$', "", cell)


def _name(sheet: Sheet, row: list[str], student: str) -> str:
    parts = sheet.cell(row, "First Name", "Given Name"), sheet.cell(row, "Last Name", "Surname", "Family Name")
    name = sheet.cell(row, "Full name", "Name", "Student name") or " ".join(parts).strip() or sheet.cell(row, "Student")
    if sheet.platform == "moodle" and not sheet.find("Identifier", "Full name") and sheet.find("Status") != [1]:
        name = row[1]  # the header is in another language
    return " ".join(name.split()) if name != student else ""


def _loose(student: str) -> str:
    """A spreadsheet drops leading zeros."""
    return student.lstrip("0") if student.isdigit() else ""


def _letters(name: str) -> str:
    return squash(unicodedata.normalize("NFKD", name))


def _spellings(name: str) -> set[str]:
    """With the family name first or last. Canvas writes "One, Student" as onestudent."""
    words = name.replace(",", " ").split()[:12]
    return {_letters("".join(words[cut:] + words[:cut])) for cut in range(len(words))}


def _differ(on_sheet: str, in_download: str) -> bool:
    """Blind marking leaves the sheet without names. Names change, so one word in common is enough."""
    words = [set(filter(None, map(_letters, re.split(r"[\s-]", name)))) for name in (on_sheet, in_download)]
    return all(words) and not words[0] & words[1]


def _is_named(person: Person, words: list[str], login: str) -> bool:
    """Some Brightspace sites put the login beside the name."""
    return not person.name or _letters("".join(word for word in words if word != login)) in _spellings(person.name)


def _moodle_time(text: str) -> datetime | None:
    for form in _MOODLE_TIMES:
        with suppress(ValueError):
            return datetime.strptime(" ".join(text.split()), form)
    with suppress(ValueError):
        return datetime.fromisoformat(text) if ":" in text else None
    return None
