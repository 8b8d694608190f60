"""Takes what identifies a student out of their own work, for a marker who has asked not to see it."""

import html
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from markupsafe import Markup

from ..gradebook import Gradebook

HIDDEN = "[hidden]"

_TEXT = re.compile(r'(?P<rules><style>.*?</style>)|(?<=>)[^<>]+|(?<= alt=")[^"]+', re.S)


class Concealer:
    def __init__(self, book: Gradebook) -> None:
        self.book, self.roster, self.known = book, book.read_roster(), set(book.students())

    def concealed(self, page: str, students: Iterable[str]) -> Markup:
        """The HTML without the students' ids, names and files' names in its text."""
        found = {pattern for student in self.known.intersection(students) for pattern in self._patterns(student)}
        either = "|".join(sorted(found, key=len, reverse=True)) or "(?!)"
        pattern = re.compile(rf"(?<![^\W_])(?:{either})(?![^\W_])", re.I)

        def hide(piece: re.Match[str]) -> str:
            text = html.unescape(piece[0])
            return piece[0] if piece["rules"] or (hidden := pattern.sub(HIDDEN, text)) == text else html.escape(hidden)

        return Markup(_TEXT.sub(hide, page))

    def _patterns(self, student: str) -> list[str]:
        """A short number is left, since it is more likely part of an answer than an id."""
        book, entry = self.book, self.book.entry(student)
        people = self.roster.match([entry]).people.get(student, []) if self.roster else []  # several for a team
        ids = {student, *(it for person in people for it in (person.student, *person.aliases))}
        files = (entry.origin, *(book.checked(student).files if book.status(student) else []))
        exact = {*ids, *(it.partition("@")[0] for it in ids), *(PurePosixPath(it).name for it in files if "." in it)}
        patterns = [rf"(?<!\d\.){re.escape(it)}" for it in exact if len(it) >= (5 if it.isdigit() else 3)]
        return [*patterns, *filter(None, map(_name_pattern, {entry.name, *(person.name for person in people)}))]


def _name_pattern(name: str) -> str:
    """Two or more of its words in any order, as "Ada Mary King" may be written "King, Ada" or "ada_king"."""
    words = re.findall(r"[^\W_]{2,}", name)
    if len(words) < 2:
        return "".join(word for word in words if len(word) > 2)
    word = f"(?:{'|'.join(words)})"
    return rf"{word}(?:[\W_]{{0,2}}(?:\w[.'’] ?)?{word})+"
