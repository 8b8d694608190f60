"""Finds written answers by the marker `**Answer (NAME):**`, as students really leave it."""

import re
from collections.abc import Collection, Iterable, Iterator

from .model import Cell, Notebook

PLACEHOLDER = "*Write your answer here.*"

_PLACEHOLDER = re.compile(r"[*_]?Write your answer here\.?[*_]?", re.I)
_MARKER = re.compile(
    r"""^[ \t>#]*+(?:<\w+>|[*_"']){0,6}[ \t]*Answer[*_ \t]*+
        (?: \\?[(\[] ([^()\[\]\n]{1,80}?) \\?[)\]] | :?[ \t]*`?([\w\\-]{1,80})`?[*_]*+[ \t]*(?=:) )
        (?:</\w+>|[*_]{1,3}(?![\w$]))? (?:[ \t]*[:：.])? (?:</\w+>|\*\*|__|[ \t]*[*_]{1,3}(?=\s|$))?""",
    re.I | re.M | re.X,
)
_HEADING = re.compile(r"#{1,6}\s|<h[1-6]\b|.+\n(===+|---+)\s*$", re.M)


def written_answers(notebook: Notebook, names: Iterable[str], starter: Collection[str] = ()) -> dict[str, str | None]:
    """Each answer as Markdown, or None if it is blank or not found. Copies that differ are all kept, in order.

    `starter` holds the sources of the starter's cells, which are never taken for an answer.
    """
    found: dict[str, list[str]] = {name: [] for name in names}
    wanted = {_key(name): name for name in found}
    lesson = [text for source in starter if (text := source.strip())]
    for index, cell in enumerate(notebook.cells):
        text = _prose(cell)
        markers = [marker for marker in _MARKER.finditer(text) if _name(marker) in wanted]
        for marker, following in zip(markers, [*markers[1:], None], strict=False):
            answer = _own_words(text[marker.end() : following.start() if following else None], lesson)
            # The cells below may continue the answer, but only the starter can tell them from the lesson's.
            if not following and (lesson or not answer):
                below = _cells_below(notebook.cells[index + 1 :], lesson, wanted)
                answer = "\n\n".join(filter(None, [answer, *below]))
            copies = found[wanted[_name(marker)]]
            if answer and answer not in copies:
                copies.append(answer)
    return {name: "\n\n---\n\n".join(copies) or None for name, copies in found.items()}


def has_answer(notebook: Notebook, names: Iterable[str]) -> bool:
    """Whether any marker's own cell holds an answer. The cells below it are ignored, as they may be the lesson's."""
    names = list(names)
    return any(any(written_answers(Notebook("", [cell]), names).values()) for cell in notebook.cells)


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _name(marker: re.Match[str]) -> str:
    return _key(marker[1] or marker[2])


def _prose(cell: Cell) -> str:
    """A cell's text. An answer in a code cell may have been commented out or quoted to silence its error."""
    text = cell.source.replace("\xa0", " ")
    if cell.kind == "code" and text.lstrip().startswith("#"):
        return re.sub(r"^# ?", "", text, flags=re.M)
    if cell.kind == "code":
        return text.strip().removeprefix('"""').removesuffix('"""')
    return text


def _own_words(text: str, lesson: list[str]) -> str:
    """The text without the placeholder, and without any cell of the lesson that was merged in below it."""
    text = _PLACEHOLDER.sub("", text)
    for source in lesson:
        if re.search(r"[^\W_]", source):  # a cell without words, such as `---`, may be the student's own
            text = (text + "\n").partition(f"\n{source}\n")[0]
    return text.strip() if text.strip("*_ \t\n") else ""


def _cells_below(cells: list[Cell], lesson: list[str], wanted: Collection[str]) -> Iterator[str]:
    for cell in cells:
        text = cell.source.strip()
        if not text:
            continue
        is_next_answer = any(_name(marker) in wanted for marker in _MARKER.finditer(text))
        is_lesson = text != PLACEHOLDER and any(text.startswith(source) for source in lesson)
        if cell.kind == "code" or is_next_answer or is_lesson or _HEADING.match(text):
            return
        yield _own_words(text, lesson)
