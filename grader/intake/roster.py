"""Who is in the class, from the platform's own sheet, and which submission is whose."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

from .people import Person, read_people
from .sheet import MAX_BYTES, parse_sheet, squash
from .submission import Submission
from .worksheet import Worksheet, folder_spelling

_NUMBERED = ("canvas", "moodle", "brightspace")  # their downloads name students by numbers of their own


class SubmissionLike(Protocol):
    """A submission, as intake or the gradebook holds it."""

    @property
    def student(self) -> str: ...
    @property
    def platform(self) -> str: ...
    @property
    def source(self) -> Any: ...


@dataclass
class Matching:
    people: dict[str, list[Person]] = field(default_factory=dict)  # by student; several for a Moodle team
    unmatched: dict[str, str] = field(default_factory=dict)  # why, by student
    missing: dict[str, str] = field(default_factory=dict)  # names by id, of those with no submission
    hidden_teams: bool = False  # Canvas names one member of each group, so the missing may be the others

    def aliases(self) -> dict[str, str]:
        """Maps each id on the roster to its submission's student, if it has exactly one."""
        found: dict[str, set[str]] = defaultdict(set)
        for student, people in self.people.items():
            for person in people:
                for alias in (person.student, *person.aliases):
                    found[alias].add(student)
        return {alias: students.pop() for alias, students in found.items() if len(students) == 1}


class Roster:
    def __init__(self, name: str, data: bytes, stored: bool = True) -> None:
        self.name, self.data, self.stored = name, data, stored
        self.sheet = parse_sheet(name, data)
        self.platform = self.sheet.platform
        self.worksheet = Worksheet(self.sheet) if self.platform == "moodle" else None
        self.people = read_people(self.sheet, self.worksheet)
        self.names = {person.student: person.name for person in self.people if not person.is_test}
        self._index = _index(self.people)

    def with_teams(self, own: "Roster | None", submissions: Collection[SubmissionLike]) -> "Roster":
        """This roster with the teams of `own`, a folder's stored roster, since teams change between assignments.

        A sheet that the instructor has just given keeps the teams that it names.
        """
        if own is self or (not self.stored and any(person.claims for person in self.people)):
            return self
        students = {student for work in submissions for student in _ids(work)}
        plain = self._claiming({})
        claims = {}
        for member in own.people if own else []:
            if member.claims and len(found := plain._same_person(member)) == 1:
                claims[found[0]] = member.claims
        return self._claiming(claims or {one: one.claims for one in self.people if one.claims in students})

    def _claiming(self, claims: dict[Person, str]) -> "Roster":
        changed = copy(self)
        changed.people = [replace(person, claims=claims.get(person, "")) for person in self.people]
        changed._index = _index(changed.people)
        return changed

    def _same_person(self, other: Person) -> list[Person]:
        """The rows that share an id with a person from another sheet, unless their names differ."""
        rows = {
            one for alias in (other.student, *other.aliases) for one in self._index.get(("id", alias.casefold()), [])
        }
        return [one for one in rows if not _differ(one.name, other.name)]

    def match(self, submissions: Iterable[SubmissionLike]) -> Matching:
        """Matches submissions to rows. One that fits two rows, or shares its row with another, stays unmatched."""
        matching, doubtful = Matching(), set()
        claims: dict[Person, list[str]] = defaultdict(list)
        groups: dict[str, list[str]] = defaultdict(list)  # Canvas's, by name
        for work in submissions:
            people, is_team = self._candidates(work)
            if len(people) > 1 and not is_team:
                matching.unmatched[work.student] = f"fits lines {' and '.join(str(one.line) for one in people)}"
                doubtful.update(people)
            elif not people:
                matching.unmatched[work.student] = self._why_unlisted(work.student)
            else:
                matching.people[work.student] = people
                if not is_team and _is_canvas_group(work, people[0]):
                    groups[work.source["name"]].append(work.student)
                for person in people:
                    claims[person].append(work.student)
        for person, students in claims.items():
            for student in students if len(students) > 1 else ():
                matching.people.pop(student, None)
                matching.unmatched[student] = f"shares line {person.line} with another submission"
        matching.hidden_teams = 2 * sum(map(len, groups.values())) > len(matching.people)
        for name, students in groups.items():
            for student in students if len(students) > 1 else ():
                matching.people.pop(student, None)
                matching.unmatched[student] = f"is one of {len(students)} submissions of the group {name}"
        absent = [person for person in self.people if person not in claims and person not in doubtful]
        matching.missing = {person.student: person.name for person in absent if not person.is_test}
        return matching

    def apply(self, submissions: Sequence[Submission]) -> Matching:
        """Matches the submissions and fills in their names and, from a Moodle worksheet, their times."""
        matching = self.match(submissions)
        for submission in submissions:
            if not (people := matching.people.get(submission.student)):
                continue
            if len(people) == 1 and people[0].name:
                submission.name = people[0].name
            if submission.platform == "moodle" and self.worksheet:
                self.worksheet.date(submission, [person.line for person in people])
        return matching

    def is_canvas_group(self, work: SubmissionLike) -> bool:
        """Whether Canvas named the work after a group, and not after the member whose id it bears."""
        return any(_is_canvas_group(work, person) for person in self.people if person.student == work.student)

    def _why_unlisted(self, student: str) -> str:
        for person in self.people:
            if person.claims and student in (person.student, *person.aliases):
                return f"is on line {person.line}, which takes its grade from {person.claims}"
        return "is not on it"

    def _candidates(self, work: SubmissionLike) -> tuple[list[Person], bool]:
        def look(kind: str, value: str) -> list[Person]:
            return self._index.get((kind, value), [])

        if claimed := [person for student in _ids(work) for person in look("claim", student)]:
            return claimed, True
        name = work.source.get("name", "")
        named = look("name", _letters(name))
        by_id = look("id", work.student.casefold()) or look("loose", _loose(work.student))
        by_id = [one for one in by_id if work.student in (one.student, *one.aliases)] or by_id
        if work.platform == self.platform == "canvas":
            return look("key", work.student), False
        if work.platform == self.platform == "moodle":
            # A team's folder has the group's id, which may be some other participant's too.
            team = look("group", folder_spelling(name))
            own = [one for one in look("key", work.student) if self._is_own_folder(one, name)]
            return team or own, len({one.group for one in team}) == 1
        if work.platform in _NUMBERED:
            # The number is in no column of this sheet, though by chance it may equal someone's id.
            words = name.replace(" - ", " ").split()
            logins = [one for word in words for one in look("id", word.casefold()) if _is_named(one, words, word)]
            return [one for one in by_id if one in named] or named or logins, False
        if work.platform == self.platform:
            # Other columns are ignored, since a team's number may be someone's student number.
            mine = [one for one in by_id if _login(one.student) == _login(work.student)]
            return look("key", work.student) or (mine if self.platform == "blackboard" else by_id), False
        return by_id or look("name", _letters(name or work.student)), False

    def _is_own_folder(self, person: Person, name: str) -> bool:
        if person.group:  # older versions give each member a copy, as "{group}-{name}"
            copied = folder_spelling(name).startswith(f"{folder_spelling(person.group)}-")
            return copied or _letters(name) in _spellings(person.name)
        # A download made before the names were revealed calls everyone "Participant".
        participant = _letters(self.sheet.rows[person.line][0].rstrip("0123456789"))
        return _letters(name) == participant or not _differ(person.name, name)


def read_roster(path: Path) -> Roster:
    with open(path, "rb") as stream:
        return Roster(Path(path).name, stream.read(MAX_BYTES + 1), stored=False)


def _ids(work: SubmissionLike) -> set[str]:
    """The submission's id, and those under which it was stored before."""
    return {work.student, *work.source.get("former", [])}


def _index(people: list[Person]) -> dict[tuple[str, str], list[Person]]:
    """The people by each id, group and spelling of their name. One with an assigned submission is under that alone."""
    index: dict[tuple[str, str], list[Person]] = defaultdict(list)
    for person in people:
        ids = {person.student, *person.aliases}
        ids |= {one.partition("@")[0] for one in ids}
        keys = {("key", person.student), ("group", folder_spelling(person.group))}
        keys |= {("id", one.casefold()) for one in ids} | {("loose", _loose(one)) for one in ids}
        keys |= {("name", spelling) for spelling in _spellings(person.name)}
        for key in keys if not person.claims else [("claim", person.claims)]:
            if key[1]:
                index[key].append(person)
    return index


def _login(username: str) -> str:
    return username.casefold().partition("@")[0].lstrip("0")


def _loose(student: str) -> str:
    """A numeric id without its leading zeros, which a spreadsheet drops."""
    return student.lstrip("0") if student.isdigit() else ""


def _letters(name: str) -> str:
    return squash(unicodedata.normalize("NFKD", name))


def _spellings(name: str) -> set[str]:
    """A name's letters with the family name first or last. Canvas writes "One, Student" as onestudent."""
    words = name.replace(",", " ").split()[:12]
    return {_letters("".join(words[cut:] + words[:cut])) for cut in range(len(words))}


def _differ(on_sheet: str, in_download: str) -> bool:
    """Whether two names have no word in common. An empty name, as in blind marking, differs from none."""
    words = [set(filter(None, map(_letters, re.split(r"[\s-]", name)))) for name in (on_sheet, in_download)]
    return all(words) and not words[0] & words[1]


def _is_canvas_group(work: SubmissionLike, person: Person) -> bool:
    """Whether the download names a group, since its name has no word of the person's."""
    name, words = _letters(work.source.get("name", "")), map(_letters, person.name.split())
    return work.platform == "canvas" and bool(name and person.name) and not any(word in name for word in words if word)


def _is_named(person: Person, words: list[str], login: str) -> bool:
    """Whether the words other than the login spell the person's name. Some Brightspace sites show both."""
    return not person.name or _letters("".join(word for word in words if word != login)) in _spellings(person.name)
