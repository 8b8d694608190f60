"""Sorts an assignment's other files: those that students edit, those that they get, and those that tell answers."""

import re
from collections.abc import Collection, Iterable

from ...handout import links
from ...notebook.model import Notebook
from ...notebook.work import parse
from ..blanks import blank_module, left_solved
from ..calls import call_left
from ..code import defined_names
from ..model import ask_for_editable
from ..nbgrader.config import Config
from ..source import TELLING_NAME, SourceAssignment, mentions
from .clues import Clues, as_text
from .editable import CHECKER, Modules
from .markers import Markers

_TO_WRITE = re.compile(r"^[ \t]*(#|--|//)+ *YOUR CODE HERE", re.M | re.I)
_REWRITTEN = (".ipynb", ".html", ".htm")  # their text is not their bytes, so no lines can be taken out


def sort_files(
    assignment: SourceAssignment, config: Config, editable: list[str] | None, public: Collection[str]
) -> None:
    """`editable`, if given, overrules our own reading. The `public` files are released but for marked lines."""
    key, files = assignment.key, _Files(assignment, config, public)
    marked = [name for name in key.files if files.strip(name) and not files.clues.is_for_staff(name)]
    marked = [name for name in marked if not CHECKER.search(name)]  # its markers hide what it expects
    known = [*(marked if editable is None else editable), *assignment.solution_files]
    for name in dict.fromkeys(files.modules.written(known) if editable is None else known):
        files.let_edit(name)
    for name in [name for name in key.files if name not in key.editable and not _is_among(name, public)]:
        files.guard(name)
    if editable is None:
        files.leave_open()
    for notebook in [notebook for notebook in assignment.starters if notebook.name not in public]:
        files.guard_notebook(notebook)
    released = [*key.files.keys() - key.private, *(notebook.name for notebook in assignment.starters)]
    for name in sorted(name for name in released if name.endswith(".py")):
        if line := call_left(as_text(name, key.released.get(name, key.files[name]))):
            assignment.starter_notes.append(f"{name} has `{line[:80]}`, which needs another tool. Take it out.")
    for name in sorted(set(links.files(cell for notebook in assignment.starters for cell in notebook.cells)) - {"."}):
        if not any(_is_among(other, [name]) for other in released):
            assignment.starter_notes.append(
                f"The text links to {name}, which students do not get. They can get only files in source/."
            )


class _Files:
    def __init__(self, assignment: SourceAssignment, config: Config, public: Collection[str]) -> None:
        self.assignment, self.key, self.config, self.public = assignment, assignment.key, config, public
        self.clues, self.markers = Clues(assignment), Markers(config)
        self.notes, self.modules = assignment.starter_notes, Modules(assignment, self.clues.modules)

    def strip(self, name: str) -> bool:
        """Take the marked lines out of the students' copy. Returns whether that leaves them something to write."""
        text = self.clues.texts[name]
        if name.endswith(_REWRITTEN) or not self.markers.first(name, text):
            return bool(_TO_WRITE.search(text))
        self.key.released[name] = _data(self.markers.strip(name, text))
        return self.markers.has_solution(text)

    def let_edit(self, name: str) -> None:
        """Grade the student's copy, or else the one that students get."""
        key = self.key
        key.editable.append(name)
        if name not in key.files:
            return
        self.assignment.solution_files.setdefault(name, key.files[name])
        worked, how = self.clues.texts[name], "as it is, so make sure that it holds no solution"
        is_marked = name in key.released and self.markers.has_solution(worked)
        if not self.passes(name):
            del key.files[name]
            return
        if name in key.released:
            key.files[name] = key.released.pop(name)
        given, tested = as_text(name, key.files[name]), self.modules.tested(name)
        if is_marked:
            how = "without its marked solution"
        elif name.endswith(".py") and not _is_among(name, self.public):
            if given and not parse(given):
                self.refuse(name, f"{name} is not valid Python, so its solution cannot be taken out.")
            if (blank := blank_module(given, tested & defined_names([given]), self.config.code_stub)) != given:
                key.files[name], given = _data(blank), blank
                how = f"with stubs for what is tested, as it marks no solution. {_advice(name)}"
        solved = left_solved(worked, given) if name.endswith(".py") and not _is_among(name, self.public) else []
        if asked := [it for it in solved if it in tested and self.modules.mentions(it)]:
            self.refuse(name, f"{name} has `{asked[0]}` written out, which the text names and a test uses.")
        elif solved:
            how += f". These are left as you wrote them: {', '.join(solved)}"
        self.clues.add_answer(worked, given)
        gets = "" if name in key.private else f" They get it {how}."
        self.notes.append(f"Students write {name}, so their own copy is graded.{gets}")

    def leave_open(self) -> None:
        """Deal with the modules that nothing declares to be the students' or the instructor's."""
        key = self.key
        others = [name for name in self.clues.modules if name in key.files and name not in key.editable]
        key.undecided = [name for name in self.modules.undecided(key.editable) if name in others]
        key.assumed = [name for name in others if name not in key.undecided and self.modules.is_named(name)]
        self.assignment.solution_files |= {name: key.files[name] for name in key.undecided}
        if key.undecided:
            self.assignment.leaks.append(ask_for_editable(key, key.undecided))
        elif given := [name for name in others if name not in key.private]:
            self.notes.append(
                f"Students get {', '.join(given)} as supplied code. List in `editable` any that they write."
            )

    def guard(self, name: str) -> None:
        """Keep a file from students if it tells an answer."""
        key, clues = self.key, self.clues
        if makers := [sheet for sheet in key.sheets if clues.is_made(name, sheet.name)]:
            key.editable.append(name)
            key.private += [name] * (name not in key.private)
            for sheet in makers:
                sheet.makes.append(name)
            self.notes.append(
                f"The solution writes {name}, so your copy is not released, nor laid beside that notebook."
            )
        elif name in key.private:
            return
        elif (line := clues.answer_line(self.copy(name))) and clues.may_be_chance(name, self.copy(name)):
            if self.passes(name):
                self.notes.append(
                    f"Students get {name}, whose line {line} is also an answer. Check that it is no hint."
                )
        elif line and mentions(clues.given, name):
            self.refuse(name, f"{name}, line {line} holds a solution, yet the starter names that file.")
        elif line or clues.is_for_staff(name):
            why = f"line {line} holds a solution" if line else "they have no use for it, and it may tell an answer"
            self.notes.append(f"{name} is kept from students: {why}. To release it, list it in `public`.")
            if clues.tests_may_read(name):
                key.private.append(name)
            else:  # a notebook could read it
                del key.files[name]
                key.released.pop(name, None)
        elif self.passes(name) and clues.is_suspect(name):
            self.notes.append(f"Students get {name}, which the assignment uses. Make sure that it holds no solution.")

    def guard_notebook(self, notebook: Notebook) -> None:
        """nbgrader releases every notebook of the folder, such as a worked copy without its marks."""
        assignment, name = self.assignment, notebook.name
        sheet = next(sheet for sheet in self.key.sheets if sheet.name == name)
        is_suspect = TELLING_NAME.search(name) and len(self.key.sheets) > 1
        if len(self.key.sheets) > 1 and all(slot.role == "given" for slot in sheet.slots):
            if is_suspect or self.clues.answer_line("\n".join(cell.source for cell in notebook.cells)):
                self.key.sheets.remove(sheet)
                assignment.starters.remove(notebook)
                assignment.solutions = [it for it in assignment.solutions if it.name != name]
                self.notes.append(f"{name} is left out: it has no questions, and seems to hold a solution.")
        elif is_suspect:
            self.notes.append(f"Students get {name}. Make sure that all its solutions are marked.")

    def copy(self, name: str) -> str:
        """The text that students would get."""
        return as_text(name, self.key.released[name]) if name in self.key.released else self.clues.texts[name]

    def passes(self, name: str) -> bool:
        """Whether the students' copy is free of markers. If not, nothing is released."""
        given = self.copy(name)
        if not (line := self.markers.first(name, given)) or _is_among(name, self.public):
            return True
        marker = given.split("\n")[line - 1].strip()
        line = next(
            (at for at, it in enumerate(self.clues.texts[name].split("\n"), 1) if marker in it and at >= line), line
        )
        self.refuse(name, f"{name}, line {line} has `{marker[:80]}`, and what that marks cannot be taken out.")
        return False

    def refuse(self, name: str, why: str) -> None:
        self.assignment.leaks += [] if name in self.key.private else [f"{why} {_advice(name)}."]


def _advice(name: str) -> str:
    return f'Put BEGIN SOLUTION and END SOLUTION around it, or set `public = ["{name}"]` to release the file as it is'


def _is_among(name: str, paths: Iterable[str]) -> bool:
    return any(name == path or name.startswith(f"{path.rstrip('/')}/") for path in paths)


def _data(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
