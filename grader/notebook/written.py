"""Finds written answers by the marker `**Answer (NAME):**`, as students really leave it."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from ..text import fenced
from .model import AnswerPlace, Cell, Notebook, Outline
from .work import assigned, defined

PLACEHOLDER = "*Write your answer here.*"
ALIKE = 0.7  # the share of words that an edited cell of the lesson keeps

_PLACEHOLDER = re.compile(r"[*_]?Write your answer here\.?[*_]?", re.I)
_MARKER = re.compile(
    r"""^[ \t>#]*+(?:<\w+>|[*_"']){0,6}[ \t]*Answer[*_ \t]*+
        (?: \\?[(\[] ([^()\[\]\n]{1,80}?) \\?[)\]] | :?[ \t]*`?([\w\\-]{1,80})`?[*_]*+[ \t]*(?=:) )
        (?:</\w+>|[*_]{1,3}(?![\w$]))? (?:[ \t]*[:：.])? (?:</\w+>|\*\*|__|[ \t]*[*_]{1,3}(?=\s|$))?""",
    re.I | re.M | re.X,
)
_HEADING = re.compile(r"#{1,6}\s|<h[1-6]\b|.+\n(===+|---+)\s*$", re.M)


def written_answers(notebook: Notebook, names: Iterable[str], starter: Collection[str] = ()) -> dict[str, str | None]:
    """Each answer as Markdown, or None if it is blank or not found."""
    found = answer_cells(notebook, Outline("", (), tuple(names)), starter)
    return {name: as_text(cells) for name, cells in found.items()}


def answer_cells(notebook: Notebook, outline: Outline, starter: Collection[str]) -> dict[str, list[Cell]]:
    """Each answer: from its marker to the next one, or to the lesson's next text. Copies that differ are all kept.

    `starter` holds the sources of the starter's Markdown cells, which are never taken for an answer.
    """
    reading = _AnswerReading(notebook.cells, outline, starter)
    found: dict[str, list[Cell]] = {}
    for name in outline.written:
        copies: dict[str | None, list[Cell]] = {}
        for cells in filter(None, reading.copies(name)):
            copies.setdefault(as_text(cells), cells)
        found[name] = [cell for cells in copies.values() for cell in (Cell("markdown", "---"), *cells)][1:]
    taken = {cell.source for cells in found.values() for cell in cells}
    for place in outline.places:
        if found.get(place.name) == []:
            found[place.name] = reading.misplaced(place, taken)
    return found


def as_text(cells: Sequence[Cell]) -> str | None:
    texts = (fenced(cell.source.strip(), "python") if cell.kind == "code" else cell.source for cell in cells)
    return "\n\n".join(texts) or None


def is_check(cell: Cell) -> bool:
    return cell.kind == "code" and bool(re.fullmatch(r"%check\b.*|bayesgrade\.check\(.*\)", cell.source.strip()))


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


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


class _AnswerReading:
    def __init__(self, cells: list[Cell], outline: Outline, starter: Collection[str]) -> None:
        self.cells, self.outline = cells, outline
        self.lesson = [text for source in starter if (text := source.strip())]
        self.lesson_words = {text: words for text in self.lesson if (words := _words(text))}
        wanted = set(map(_key, outline.written))
        self.markers = [[it for it in _MARKER.finditer(_prose(cell)) if _name(it) in wanted] for cell in cells]

    def copies(self, name: str) -> Iterator[list[Cell]]:
        """What follows each of the question's markers."""
        given = next((place.code_below for place in self.outline.places if place.name == name), len(self.cells))
        for index, markers in enumerate(self.markers):
            for marker, following in zip(markers, [*markers[1:], None], strict=False):
                if _name(marker) == _key(name):
                    own = self._text(index, marker.string[marker.end() : following.start() if following else None])
                    # The cells below may continue the answer, but only the starter can tell them from the lesson's.
                    yield own + (self._below(index, given) if not following and (self.lesson or not own) else [])

    def misplaced(self, place: AnswerPlace, taken: Collection[str]) -> list[Cell]:
        """What the student wrote below the question, where the marker is blank or gone.

        If the lesson's text was deleted too, it is all their text that answers no other question.
        """
        given = [self._original(cell) for cell in self.cells]
        above = place.text_above.strip()
        if above in given:
            index = len(given) - 1 - given[::-1].index(above)
            text = self.cells[index].source.strip()
            if self.markers[index]:
                return []
            added = self._text(index, text.removeprefix(above)) if text.startswith(above) else []
            below = self._below(index, len(self.cells))
            while below and below[0].kind == "code":  # the lesson's own, between the question and its answer
                below.pop(0)
            return added + below
        if any(given) or any(_name(it) == _key(place.name) for markers in self.markers for it in markers):
            return []
        loose = [at for at, cell in enumerate(self.cells) if cell.kind != "code" and not self.markers[at]]
        return [cell for at in loose for cell in self._text(at, self.cells[at].source) if cell.source not in taken]

    def _text(self, index: int, text: str) -> list[Cell]:
        own = _own_words(text, self.lesson)
        return [replace(self.cells[index], kind="markdown", source=own, outputs=[])] if own else []

    def _below(self, index: int, given_code: int) -> list[Cell]:
        """The student's cells below this one. If there is no more code than `given_code`, the last is the lesson's."""
        found: list[Cell] = []
        for at, cell in enumerate(self.cells[index + 1 :], index + 1):
            text = cell.source.strip()
            if not text or is_check(cell) or (text in self.lesson and text not in self.lesson_words):
                continue
            if self.markers[at] or self._original(cell):
                break
            if not self.lesson and (cell.kind == "code" or _HEADING.match(text)):
                break
            found += [cell] if cell.kind == "code" else self._text(at, text)
        if sum(cell.kind == "code" for cell in found) <= given_code:
            while found and found[-1].kind == "code":
                found.pop()
        return [cell for cell in found if not self._answers_a_task(cell)]

    def _original(self, cell: Cell) -> str | None:
        """The lesson's cell of which this is a copy, though it may have been edited or added to."""
        text = cell.source.strip()
        if cell.kind == "code" or text == PLACEHOLDER:
            return None
        if starts := [it for it in self.lesson_words if text.startswith(it) and re.match(r"\s|$", text[len(it) :])]:
            return max(starts, key=len)
        words = _words(text)
        alike = (it for it, known in self.lesson_words.items() if len(words & known) > ALIKE * len(words | known))
        return next((it for it in alike if len(words) > 15), None)  # a short answer may echo its question

    def _answers_a_task(self, cell: Cell) -> bool:
        alone = Notebook("", [cell])
        return cell.kind == "code" and not {*defined(alone), *assigned(alone)}.isdisjoint(self.outline.names)
