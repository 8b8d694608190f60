"""An imported assignment as plain data: its notebooks as students get them, and its tests."""

import ast
import json
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from pydantic import ConfigDict, with_config

from ..exercise.key import require_known
from ..limits import Limits
from ..notebook.model import Outline
from .code import has_code, needed, tested_names

Tool = Literal["nbgrader", "otter"]
Role = Literal["given", "locked", "answer", "test", "manual", "task"]


@dataclass
class Case:
    code: str
    points: float
    hidden: list[int] = field(default_factory=list)  # the lines of `code`, from 1, that students never see
    message: str = ""  # the instructor's, for when it fails
    praise: str = ""  # and for when it passes
    output: str = ""  # how the master gave all that a doctest expects, if known: "execute_result" or "stream"
    suite: int = 0  # from 1 in OK's tests, where a case earns its points only if its whole suite passes

    @property
    def visible(self) -> str:
        hidden = set(self.hidden)
        return "\n".join(line for number, line in enumerate(self.code.split("\n"), 1) if number not in hidden)

    @property
    def is_secret(self) -> bool:
        """Whether nothing of it is left to run for a student."""
        return bool(self.hidden) and not has_code(self.visible)


@dataclass
class Test:
    """An automatic question: one test cell of nbgrader's, or one test file of Otter's."""

    name: str
    style: Literal["cell", "doctest", "function"]
    cases: list[Case]
    called: str = ""  # its name in `grader.check(...)`
    prelude: str = ""  # what a file of test functions defines besides them
    all_or_nothing: bool = False
    abridged: bool = False  # hidden tests were taken out
    title: str = ""

    @property
    def points(self) -> float:
        return round(sum(case.points for case in self.cases), 6)

    def for_students(self) -> "Test":
        cases = [replace(case, code=case.visible, hidden=[]) for case in self.cases if not case.is_secret]
        prelude = needed(ast.parse(self.prelude), [case.code for case in cases])
        abridged = self.abridged or any(case.hidden for case in self.cases)
        return replace(self, cases=cases, prelude=prelude, abridged=abridged)


@dataclass
class Slot:
    """A cell as students get it."""

    kind: Literal["code", "markdown", "raw"]
    source: str
    role: Role = "given"
    id: str = ""  # nbgrader's grade_id
    question: str = ""  # of a test, a manual answer or a task
    checks: list[str] = field(default_factory=list)  # Otter's tests that run after it, having no cell of their own
    defines: list[str] = field(default_factory=list)  # the tested names that an answer binds, by which to know it
    stubs: list[str] = field(default_factory=list)  # the statements that an answer replaces


@dataclass
class ExerciseSheet:
    """One notebook of the assignment."""

    name: str
    slots: list[Slot]
    makes: list[str] = field(default_factory=list)  # the files that its solution writes, which it must not find there

    def knowing(self, names: Collection[str]) -> "ExerciseSheet":
        """The sheet without the solution's names, other than these."""
        slots = [replace(slot, defines=[name for name in slot.defines if name in names]) for slot in self.slots]
        return replace(self, slots=slots)


@with_config(ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))
@dataclass
class ImportedData:
    imported: Tool
    sheets: list[ExerciseSheet]
    questions: list[Test]
    written: dict[str, tuple[str, float]] = field(default_factory=dict)  # name -> title, points
    files: dict[str, bytes] = field(default_factory=dict)
    private: list[str] = field(default_factory=list)  # the files that students do not get
    editable: list[str] = field(default_factory=list)  # the files of which a student's own copy is used
    undecided: list[str] = field(default_factory=list)  # modules that a test may be grading, or only using
    awaited: list[str] = field(default_factory=list)  # those of them without which a submission gets no score
    assumed: list[str] = field(default_factory=list)  # modules that the text names, and that seem to be supplied
    released: dict[str, bytes] = field(default_factory=dict)  # the students' copies of files that differ for them
    label: str = ""  # Otter's assignment_name
    uses_ok: bool = False  # its notebooks import OK's or Gofer's package
    cell_seed: int | None = None  # Otter sets it before every cell
    seed_variable: str = ""
    names: list[str] = field(default_factory=list)  # what the tests use of a notebook
    requires: list[str] = field(default_factory=list)  # packages without which right work would fail
    exercise: str = ""
    title: str = ""
    seed: int = 0
    limits: Limits = field(default_factory=Limits)
    preload: list[str] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)  # if any, the only questions to report
    public: bool = False

    @property
    def outline(self) -> Outline:
        return Outline(self.exercise, tuple(self.names))

    @property
    def prose(self) -> list[str]:
        return [slot.source for sheet in self.sheets for slot in sheet.slots if slot.kind == "markdown"]

    @property
    def auto_max_score(self) -> float:
        return round(sum(test.points for test in self.questions if self.reports(test.name)), 6)

    @property
    def max_score(self) -> float:
        return self.auto_max_score + sum(points for name, (_, points) in self.written.items() if self.reports(name))

    def reports(self, name: str) -> bool:
        return not self.asked or name in self.asked

    def only(self, names: Collection[str]) -> Self:
        """The key that reports only these questions. All tests still run, as one may use what another defines."""
        require_known(names, [*(test.name for test in self.questions), *self.written], self.exercise)
        return replace(self, asked=list(names))

    def for_students(self) -> Self:
        tests = [public for test in self.questions if (public := test.for_students()).cases]
        used = tested_names([case.code for test in tests for case in test.cases])
        given = "\n".join(slot.source for sheet in self.sheets for slot in sheet.slots)
        names = [name for name in self.names if name in used or name in given]
        return replace(
            self,
            sheets=[sheet.knowing(names) for sheet in self.sheets],
            questions=tests,
            files={name: data for name, data in (self.files | self.released).items() if name not in self.private},
            released={},
            private=[],
            undecided=[],
            awaited=[],
            assumed=[],
            names=names,
            requires=[name for name in self.requires if name in given],
            preload=[name for name in self.preload if name.partition(".")[0] in given],
            cell_seed=None,  # visible tests hold for the students' own seed too
            public=True,
        )


def ask_for_editable(key: ImportedData, files: list[str]) -> str:
    theirs, ours = (json.dumps(names, ensure_ascii=False) for names in (key.editable + files, key.editable))
    return (
        f"Do students write {' or '.join(files)}? Put `editable = {theirs}` at the top of exercise.toml, with only the "
        f"files that they write, or else `editable = {ours}`."
    )
