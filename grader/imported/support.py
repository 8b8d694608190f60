"""Sorts an assignment's other files: those that students edit, those that they get, and those that tell answers."""

import html
import posixpath
import re
from collections.abc import Collection, Iterable
from urllib.parse import unquote

from bayesgrade.errors import Unreadable
from bayesgrade.imported.blanks import blank_module
from bayesgrade.imported.editable import asked_modules
from bayesgrade.imported.nbgrader_config import Config
from bayesgrade.imported.source import TELLING_NAME, Assignment, linked_files
from bayesgrade.limits import MB
from bayesgrade.notebook.model import Notebook
from bayesgrade.notebook.read import read
from bayesgrade.notebook.work import code, parse

MOST_TEXT = 8 * MB  # a larger file is data
SHORTEST_ANSWER = 8  # characters; a shorter one may turn up anywhere
_EXPORTS = (".py", ".md", ".qmd", ".Rmd", ".html", ".pdf", ".tex", "~", ".bak")
_TO_WRITE = re.compile(r"^\s*(#|--|//)+\s*YOUR CODE HERE", re.M | re.I)
_LINE_MARKER = re.compile(r"^(\s*)([\w.]+\s*=(?!=))?.*\S.*# ?SOLUTION( NO PROMPT)?\s*$")


def sort_files(assignment: Assignment, config: Config, editable: list[str] | None, public: Collection[str]) -> None:
    """`editable`, if given, overrules our own reading. The `public` files are released but for marked lines."""
    files = _Files(assignment, config)
    for name in list(files.texts):
        files.strip(name)
    modules = {name: text for name, text in files.texts.items() if name.endswith(".py")}
    marked = [name for name in files.stubbed if not files.copies_notebook(name) and not files.is_for_staff(name)]
    marked += [name for name, text in files.texts.items() if _TO_WRITE.search(text) and not files.copies_notebook(name)]
    known = [*(marked if editable is None else editable), *assignment.solution_files]
    asked = asked_modules(assignment.key, modules, known)
    for name in asked if editable is None else known:
        files.let_edit(name, asked[name], _is_among(name, public))
    for name in [name for name in assignment.key.files if name not in assignment.key.editable]:
        if not _is_among(name, public):
            files.guard(name)
    for notebook in list(assignment.starters):
        files.guard_notebook(notebook)
    released = assignment.key.files.keys() - assignment.key.private
    for name in sorted(released & files.stubbed):
        files.note(f"Students get {name} without its marked solution.")
    released |= {notebook.name for notebook in assignment.starters}
    for name in sorted(linked_files(cell for notebook in assignment.starters for cell in notebook.cells) - {"."}):
        if not any(_is_among(other, [name]) for other in released):
            files.note(f"The text links to {name}, which is not among the files that students get.")


def mentions(text: str, name: str) -> bool:
    """Whether text or code names the file, or imports it."""
    base = posixpath.basename(name)
    if base in (text := unquote(text)) and re.search(rf"(?<![\w.-]){re.escape(base)}(?![\w-])", text):
        return True
    return name.endswith(".py") and bool(re.search(rf"(\bimport|\bfrom|%run) [\w., ]*\b{re.escape(base[:-3])}\b", text))


class _Files:
    def __init__(self, assignment: Assignment, config: Config) -> None:
        self.assignment, self.key, self.config = assignment, assignment.key, config
        self.private = self.key.private
        self.texts = {name: text for name, data in self.key.files.items() if (text := _text(name, data))}
        self.stubbed: set[str] = set()  # the files with a marked solution
        cases = [case for test in self.key.questions for case in test.cases]
        slots = [slot for sheet in self.key.sheets for slot in sheet.slots]
        self.given = "\n".join([*(slot.source for slot in slots), *(case.visible for case in cases)])
        self.hidden = "\n".join([*(case.code for case in cases), *(it.answer for it in assignment.written.values())])
        self.worked = "\n".join(source for notebook in assignment.solutions for source in code(notebook))
        self.tasks = {name for slot in slots if slot.role == "answer" for name in slot.defines}
        self.answers: list[set[str]] = []  # the lines of each
        questioned = [sheet for sheet in self.key.sheets if any(slot.role != "given" for slot in sheet.slots)]
        starter = "\n".join(slot.source for sheet in questioned for slot in sheet.slots)
        for notebook in assignment.solutions:
            for cell in notebook.cells if any(notebook.name == sheet.name for sheet in questioned) else []:
                self.add_answer(cell.source, starter)

    def add_answer(self, worked: str, given: str) -> None:
        lines = {line for line in _lines(worked) - _lines(given) if not line.startswith(("import", "from"))}
        self.answers += [lines] if sum(map(len, lines)) >= SHORTEST_ANSWER else []

    def strip(self, name: str) -> None:
        """Take the marked solutions and hidden tests out of the students' copy."""
        config, kept, closing = self.config, [], ""
        solution = (
            "|".join(map(re.escape, {config.begin_solution, "BEGIN SOLUTION"})),
            config.end_solution,
            "END SOLUTION",
        )
        tests = (re.escape(config.begin_hidden), config.end_hidden, "END HIDDEN TESTS")
        if name.endswith(".ipynb") or not re.search(f"{solution[0]}|{tests[0]}|SOLUTION", self.texts[name], re.I):
            return
        stub = config.code_stub if name.endswith(".py") else config.text_stub
        for number, line in enumerate(lines := self.texts[name].split("\n"), 1):
            indent = line[: len(line) - len(line.lstrip())]
            block = next(
                (it for it in (solution, tests) if re.fullmatch(rf"\W*({it[0]})( NO PROMPT)?\W*", line, re.I)), None
            )
            ends = "|".join(map(re.escape, solution[1:] + tests[1:]))
            if re.fullmatch(rf"\W*({ends})\W*", line, re.I):
                if not closing:
                    self.refuse(
                        name, f"{name}, line {number}: `{line.strip()}` ends nothing, so a solution may stand above."
                    )
                closing = ""
            elif block and not closing:
                closing = f"{name}, line {number}: `{line.strip()}` has no end."
                kept += [indent + part for part in (stub if block is solution else "pass" * bool(indent)).split("\n")]
                self.stubbed |= {name} if block is solution else set()
            elif not closing and name.endswith(".py") and (match := _LINE_MARKER.match(line[:2000])):
                kept += [] if match[3] else [f"{indent}{match[2]} ..." if match[2] else f"{indent}..."]
                self.stubbed.add(name)
            elif not closing:
                kept.append(line)
        if closing:
            self.refuse(name, closing)
        if kept != lines:
            self.key.released[name] = _data("\n".join(kept))

    def let_edit(self, name: str, asked: set[str], as_it_is: bool) -> None:
        """Grade the student's copy, or else the one that students get."""
        key = self.key
        key.editable.append(name)
        if name not in key.files:
            return
        self.assignment.solution_files.setdefault(name, key.files[name])
        self.note(f"Students edit {name}, so their own copy is graded.")
        worked = self.texts.get(name, "")
        if name in key.released:
            key.files[name] = key.released.pop(name)
        elif name.endswith(".py") and worked and not as_it_is:
            given = blank_module(worked, asked, self.config.code_stub)
            if not parse(worked):
                self.refuse(name, f"{name} is not valid Python, so its solution cannot be taken out. {_advice(name)}")
                del key.files[name]
            elif given != worked:
                key.files[name] = _data(given)
                self.note(f"{name} marks no solution, so students get stubs of what is tested. {_advice(name)}")
        self.add_answer(worked, _text(name, key.files.get(name, b"")))

    def guard(self, name: str) -> None:
        """Keep a file from students if it tells an answer."""
        if makers := [sheet for sheet in self.key.sheets if self.makes(sheet.name, name)]:
            self.key.editable.append(name)
            self.private += [name] * (name not in self.private)
            for sheet in makers:
                sheet.makes.append(name)
            self.note(f"The solution writes {name}, so your copy is neither released nor laid beside that notebook.")
        elif name in self.private:
            return
        elif line := self.answer_line(self.texts.get(name, "")):
            if mentions(self.given, name):
                self.refuse(
                    name, f"{name}, line {line} holds a solution, yet the starter names that file. {_advice(name)}"
                )
            self.withhold(name, f"line {line} holds a solution")
        elif self.is_for_staff(name):
            self.withhold(name, "it seems to be meant for the staff")
        elif TELLING_NAME.search(name) or self.defines_task(name):
            self.note(f"Students get {name}, which the assignment uses. Make sure that it holds no solution.")

    def guard_notebook(self, notebook: Notebook) -> None:
        """nbgrader releases every notebook of the folder, such as a worked copy without its marks."""
        sheet = next(sheet for sheet in self.key.sheets if sheet.name == notebook.name)
        if len(self.key.sheets) > 1 and all(slot.role == "given" for slot in sheet.slots):
            text = "\n".join(cell.source for cell in notebook.cells)
            if self.answer_line(text) or (TELLING_NAME.search(sheet.name) and not mentions(self.given, sheet.name)):
                self.key.sheets.remove(sheet)
                self.assignment.starters.remove(notebook)
                self.assignment.solutions = [it for it in self.assignment.solutions if it.name != sheet.name]
                self.note(f"Students do not get {sheet.name}: it has no questions, and seems to hold a solution.")

    def answer_line(self, text: str) -> int:
        """Where the text repeats a whole answer, or 0."""
        lines = _lines(text) if self.answers else set()
        found = {line for answer in self.answers if answer <= lines for line in answer}
        return next(at for at, line in enumerate(text.split("\n"), 1) if _lines(line) & found) if found else 0

    def copies_notebook(self, name: str) -> bool:
        """As an export does, or the script that Jupytext keeps beside a notebook."""
        text, stem = self.texts.get(name, ""), posixpath.basename(name).partition(".")[0]
        is_export = name.endswith(_EXPORTS) and any(sheet.name == f"{stem}.ipynb" for sheet in self.key.sheets)
        is_copy = is_export or '"grade_id"' in text or "# BEGIN QUESTION" in text or self.defines_task(name)
        return (is_copy or bool(self.answer_line(text))) and not self.is_used(name)

    def defines_task(self, name: str) -> bool:
        source = self.texts.get(name, "") if name.endswith((".py", ".ipynb")) else ""
        return bool(self.tasks.intersection(re.findall(r"^def (\w+)", source, re.M)))

    def is_used(self, name: str) -> bool:
        """Whether students need it: the starter, the solution or a module names it or its folder."""
        modules = [text for other, text in self.texts.items() if other.endswith(".py") and mentions(self.given, other)]
        worked = "" if name.endswith(".py") and (TELLING_NAME.search(name) or self.defines_task(name)) else self.worked
        text, folder = "\n".join([self.given, worked, *modules]), posixpath.dirname(name)
        return mentions(text, name) or bool(
            folder and re.search(rf"\b{re.escape(folder)}(/?['\"`]|/[*{{%]|\.\w| import)", text)
        )

    def is_for_staff(self, name: str) -> bool:
        if self.is_used(name) or not self.assignment.starters:
            return False
        is_source = name.endswith(".ipynb") and re.search(r"# ?(BEGIN )?SOLUTION", self.texts.get(name, ""))
        is_hidden = mentions(self.hidden, name) and name not in self.stubbed
        return bool(TELLING_NAME.search(name) or is_source or is_hidden or self.copies_notebook(name))

    def makes(self, notebook: str, name: str) -> bool:
        """Whether the worked notebook writes the file before anything reads it, and the text does not show it."""
        if name not in self.worked or re.search(rf"(\]\(|src=\W?)[./]*{re.escape(name)}", self.given):
            return False
        path = rf"['\"](?:\./)?{re.escape(name)}['\"]"
        worked = "\n".join(source for it in self.assignment.solutions if it.name == notebook for source in code(it))
        first = next((it for it in worked.split("\n") if mentions(it, name) and not it.lstrip().startswith("#")), "")
        writes = rf"\b(to_\w+|save\w*|imsave)\(\s*{path}|{path}(\)\.write_|,\s*(mode=)?['\"][wx])|^%%(write)?file +[^-]"
        return bool(re.search(writes, first))

    def withhold(self, name: str, why: str) -> None:
        self.private.append(name)
        self.note(f"{name} is kept from students: {why}. To release it, list it in `public`.")

    def note(self, text: str) -> None:
        self.assignment.starter_notes.append(text)

    def refuse(self, name: str, text: str) -> None:
        self.assignment.leaks += [] if name in self.private else [text]


def _advice(name: str) -> str:
    return f'Mark it with BEGIN SOLUTION and END SOLUTION, or set `public = ["{name}"]` to release the file as it is.'


def _is_among(name: str, paths: Iterable[str]) -> bool:
    return any(name == path or name.startswith(f"{path.rstrip('/')}/") for path in paths)


def _text(name: str, data: bytes) -> str:
    """Empty for a binary file. Of a notebook or a web page, what a reader sees."""
    if name.endswith(".ipynb"):
        try:
            return "\n".join(cell.source for cell in read(name, data).cells)
        except Unreadable:
            pass
    text = "" if len(data) > MOST_TEXT or b"\0" in data else data.decode("utf-8-sig", "surrogateescape")
    text = html.unescape(re.sub(r"<[^<>\n]*>", "", text)) if name.endswith((".html", ".htm")) else text
    return text.replace("\r\n", "\n")


def _data(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _lines(text: str) -> set[str]:
    """Without comments, spaces and quotes."""
    return set(re.sub(r"#.*|[^\S\n]|['\"]", "", text).split("\n")) - {""}
