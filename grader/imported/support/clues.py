"""What an assignment tells of each of its other files: who needs it, and whether it holds an answer."""

import html
import posixpath
import re

from ...errors import Unreadable
from ...limits import MB
from ...notebook.read import read
from ...notebook.work import code
from ..code import defined_names
from ..source import TELLING_NAME, SourceAssignment, mentions

MOST_TEXT = 8 * MB  # a larger file is data
SHORTEST_ANSWER = 8  # characters; a shorter one may turn up anywhere
DOCUMENTS = (".py", ".ipynb", ".md", ".qmd", ".Rmd", ".html", ".pdf", ".tex", "~", ".bak")  # as against data
_ONLY_WORDS = re.compile(r"""\s*(#|(print|[\w.]+\.(log|info))\((['"])[^'"]*\4\)\s*$)""")  # a comment or a message


class Clues:
    def __init__(self, assignment: SourceAssignment) -> None:
        self.key = key = assignment.key
        self.texts = {name: as_text(name, data) for name, data in key.files.items()}
        cases = [case for test in key.questions for case in test.cases]
        slots = [slot for sheet in key.sheets for slot in sheet.slots]
        self.given = "\n".join([*(slot.source for slot in slots), *(case.visible for case in cases)])
        self.tests = "\n".join([*(case.code for case in cases), *(test.prelude for test in key.questions)])
        self.models = "\n".join(written.answer for written in assignment.written.values())
        self.worked = {notebook.name: "\n".join(code(notebook)) for notebook in assignment.solutions}
        self.modules = {name: text for name, text in self.texts.items() if name.endswith(".py")}
        self.tasks = {name for slot in slots if slot.role == "answer" for name in slot.defines}
        self.answers: list[set[str]] = []  # the lines of each
        asking = {sheet.name: sheet for sheet in key.sheets if any(slot.role != "given" for slot in sheet.slots)}
        starter = _lines("\n".join(slot.source for sheet in asking.values() for slot in sheet.slots))
        for cell in (cell for notebook in assignment.solutions if notebook.name in asking for cell in notebook.cells):
            self._add(_lines(cell.source) - starter)

    def add_answer(self, worked: str, given: str) -> None:
        self._add(_lines(worked) - _lines(given))

    def answer_line(self, text: str, shortest: int = 1) -> int:
        """The number of the line at which the text repeats a whole answer of at least `shortest` lines, or 0."""
        lines = _lines(text) if self.answers else set()
        found = {line for answer in self.answers if answer <= lines and len(answer) >= shortest for line in answer}
        return next(at for at, line in enumerate(text.split("\n"), 1) if _lines(line) & found) if found else 0

    def may_be_chance(self, name: str, text: str) -> bool:
        """Whether a module that students need repeats only single lines, and defines nothing that they are to."""
        is_needed = name in self.modules and self.is_used(name)
        return is_needed and not self.answer_line(text, shortest=2) and self.tasks.isdisjoint(defined_names([text]))

    def is_suspect(self, name: str) -> bool:
        """Whether it is named like a solution, or defines a function that the notebook asks for."""
        functions = re.findall(r"^def (\w+)", self.texts[name], re.M) if name.endswith((".py", ".ipynb")) else []
        return bool(TELLING_NAME.search(name) or self.tasks.intersection(functions))

    def is_used(self, name: str) -> bool:
        """Whether students need it: the starter, the solution or a module names it or its folder."""
        texts = [self.given, *(text for module, text in self.modules.items() if mentions(self.given, module))]
        texts += [] if name.endswith(DOCUMENTS) and self.is_suspect(name) else self.worked.values()
        folder = re.escape(posixpath.dirname(name))
        whole = rf"\b{folder}(/?['\"`]|/[*{{%]| import)"
        return any(mentions(text, name) or (folder and re.search(whole, text)) for text in texts)

    def is_for_staff(self, name: str) -> bool:
        """Whether students have no use for it, and it may tell an answer. An export of the notebook would."""
        text, stem = self.texts[name], posixpath.basename(name).partition(".")[0]
        is_export = name.endswith(DOCUMENTS) and any(sheet.name == f"{stem}.ipynb" for sheet in self.key.sheets)
        is_copy = is_export or '"grade_id"' in text or "# BEGIN QUESTION" in text or self.answer_line(text)
        is_hidden = mentions(self.models, name) or (mentions(self.tests, name) and name not in self.modules)
        return bool(self.worked and (is_copy or is_hidden or self.is_suspect(name))) and not self.is_used(name)

    def tests_may_read(self, name: str) -> bool:
        stem = posixpath.basename(name).partition(".")[0]
        users = [self.given, self.tests, *(text for module, text in self.modules.items() if module != name)]
        return not name.endswith(DOCUMENTS) or any(mentions(text, name) for text in users) or stem in self.tests

    def is_made(self, name: str, notebook: str) -> bool:
        """Whether the worked notebook writes the file before it reads it, and the text does not show it."""
        worked = self.worked.get(notebook, "")
        if name not in worked or re.search(rf"(\]\(|src=\W?)[./]*{re.escape(name)}", self.given):
            return False
        path = rf"['\"](?:\./)?{re.escape(name)}['\"]"
        first = next((it for it in worked.split("\n") if mentions(it, name) and not _ONLY_WORDS.match(it)), "")
        writes = rf"\b(to_\w+|save\w*|imsave)\(\s*{path}|{path}(\)\.write_|,\s*(mode=)?['\"][wx])|^%%(write)?file +[^-]"
        return bool(re.search(writes, first))

    def _add(self, answer: set[str]) -> None:
        lines = {line for line in answer if not line.startswith(("import", "from"))}
        self.answers += [lines] if sum(map(len, lines)) >= SHORTEST_ANSWER else []


def as_text(name: str, data: bytes) -> str:
    """A file's text, or "" if it is binary. For a notebook or a web page, it is what a reader sees."""
    if name.endswith(".ipynb"):
        try:
            return "\n".join(cell.source for cell in read(name, data).cells)
        except Unreadable:
            pass
    if data.startswith((b"\xff\xfe", b"\xfe\xff")) and len(data) <= MOST_TEXT:
        data = data.decode("utf-16", "replace").encode()
    text = "" if len(data) > MOST_TEXT or b"\0" in data else data.decode("utf-8-sig", "surrogateescape")
    text = html.unescape(re.sub(r"<[^<>\n]*>", "", text)) if name.endswith((".html", ".htm")) else text
    return re.sub(r"\r\n?", "\n", text)


def _lines(text: str) -> set[str]:
    """The text's lines, without comments, spaces and quotes."""
    return set(re.sub(r"#.*|[^\S\n]|['\"]", "", text).split("\n")) - {""}
