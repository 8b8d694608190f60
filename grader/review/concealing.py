"""Takes what identifies a student out of their own work, for a marker who has asked not to see it."""

import html
import re
from pathlib import PurePosixPath

from markupsafe import Markup

from ..gradebook import Gradebook

HIDDEN = "[hidden]"


def concealed(page: str, book: Gradebook, student: str) -> Markup:
    """The HTML without the student's id, full name and files' names in its text."""
    pattern = re.compile(rf"(?<![^\W_])(?:{'|'.join(_identifiers(book, student)) or '(?!)'})(?![^\W_])", re.I)

    def hide(piece: re.Match[str]) -> str:
        text = html.unescape(piece[0])
        return piece[0] if (hidden := pattern.sub(HIDDEN, text)) == text else html.escape(hidden)

    start = page.find("</style>") + 1  # a page's rules are not text
    return Markup(page[:start] + re.sub(r'(?<=>)[^<>]+|(?<= alt=")[^"]+', hide, page[start:]))


def _identifiers(book: Gradebook, student: str) -> list[str]:
    """Patterns, longest first. A short number is left, since it is more likely part of an answer than an id."""
    entry = book.entry(student)
    files = book.checked(student).files if book.status(student) else []
    exact = {student, *(PurePosixPath(name).name for name in (entry.origin, *files) if "." in name)}
    patterns = [rf"(?<!\d\.){re.escape(it)}" for it in exact if len(it) >= (5 if it.isdigit() else 3)]
    words = re.findall(r"[^\W_]+", entry.name)
    for first in range(len(words) if len(words) > 1 else 0):  # "Ada King" may be written "King, Ada" or "king_ada"
        patterns.append(r"[\W_]{0,2}".join(words[first:] + words[:first]))
    patterns += words if len(words) == 1 and len(words[0]) > 2 else []
    return sorted(patterns, key=len, reverse=True)
