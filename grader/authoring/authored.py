"""Makes keys, notebooks and a release from an author's folder."""

import ast
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from ..errors import UserError
from ..exercise.base import PUBLIC_SEED
from ..exercise.interface import Mistakes
from ..exercise.settings import read_text
from ..handout import leaks, lesson, strip, values
from ..handout.given import Given
from ..notebook import analysis
from ..notebook.model import Cell, Notebook, Outline
from . import support
from .folder import LESSON, QUESTIONS, ExerciseFolder, parse_file
from .names import graded_names, marked_questions

if TYPE_CHECKING:
    from .key import NativeKey

COMPUTE = (
    "**Compute every answer from the data.** Your notebook is also graded on another version of {}, with the same "
    "columns and other values, so a result that you type in earns nothing."
)


class Authored(ExerciseFolder):
    @cached_property
    def _questions(self) -> ast.Module:
        return parse_file(read_text(self.folder / QUESTIONS), self.folder / QUESTIONS)

    @cached_property
    def _read_names(self) -> tuple[str, ...] | None:
        """The graded names, if the questions' text tells them without being run."""
        return graded_names(self._questions)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """What the questions use of a notebook."""
        return self._read_names or self.key(PUBLIC_SEED).outline.names

    def question_names(self) -> list[str]:
        if not self._read_names:
            return super().question_names()
        return [*(question.name for question in marked_questions(self._questions)), *self.written]

    @property
    def outline(self) -> Outline:
        return Outline(self.name, self.names, tuple(lesson.answers(self.lesson)))

    def key(self, seed: int, only: Collection[str] = ()) -> "NativeKey":
        from .build import build_key

        return build_key(self, seed, only)

    def mistakes(self, seed: int, shared: Path | None = None) -> Mistakes:
        from .mistakes import LazyMistakes

        return LazyMistakes(self, seed, shared)

    def complete_key(self, seed: int) -> "NativeKey":
        from .following import packed
        from .mistakes import with_mistakes

        key = with_mistakes(self, self.key(seed))
        return replace(key, following=packed(self, key.following)) if key.following else key

    @property
    def has_self_check(self) -> bool:
        return True

    def starter(self) -> Notebook:
        cells = lesson.with_checks(strip.cells(self._given)) if self.is_notebook else self._expanded(worked=False)
        return self._notebook(cells, {})

    def solution(self) -> Notebook:
        cells = lesson.with_checks(self.lesson) if self.is_notebook else self._expanded(worked=True)
        return self._notebook(cells, {name: question.answer for name, question in self.written.items()})

    def _notebook(self, cells: list[Cell], answers: dict[str, str]) -> Notebook:
        self._check_lesson()
        cells = lesson.with_answers(lesson.named(cells, self.name), answers)
        if self.secret:
            has_title = cells[0].kind == "markdown" and not lesson.ANSWER.match(cells[0].source)
            cells.insert(has_title, Cell("markdown", COMPUTE.format(", ".join(f"`{it}`" for it in self.secret))))
        return Notebook(f"{self.name}.ipynb", cells, {"bayesgrade": {"exercise": self.name}})

    @cached_property
    def _given(self) -> Given:
        return self.given(self.names)

    def _expanded(self, worked: bool) -> list[Cell]:
        """The lesson, and after it a task for each graded name that it does not mention."""
        module, defined = self.source.cells[0].source, analysis.binds(self.trees[0], imported=False)
        names = [name for name in self.names if name in defined]
        cells = self.lesson or lesson.bare(self.title, module, names, self.private_modules)
        unasked = [name for name in names if name not in lesson.tasks(cells) and not lesson.sets(cells, name)]
        return lesson.expand([*cells, *(Cell("code", f"%task {name}") for name in unasked)], module, worked)

    def _check_lesson(self) -> None:
        for cell in self.lesson:
            match lesson.directive(cell):
                case ["%check", *names] if unknown := [name for name in names if name not in self.question_names()]:
                    self._fail(cell, f"there is no question {unknown[0]}.")
                case ["%task", *names] if len(names) != 1 or self.is_notebook:
                    self._fail(cell, f"%task stands alone in a cell of {LESSON}, with one name.")
                case ["%task", name] if name not in analysis.binds(self.trees[0], imported=False):
                    self._fail(cell, f"the solution does not define {name}.")

    def _fail(self, cell: Cell, message: str) -> NoReturn:
        raise UserError(f"{self._place(cell)}: {message}")

    def _place(self, cell: Cell) -> str:
        if self.is_notebook:
            return f"{self.solution_path}, cell {[it is cell for it in self.lesson].index(True) + 1}"
        line = f"\n{read_text(self.folder / LESSON)}\n".partition(f"\n{cell.source}\n")[0].count("\n") + 1
        return f"{self.folder / LESSON}, line {line}"

    def refuse_leaks(self) -> None:
        solution = None if self.is_notebook else self.trees[0]
        found = leaks.in_lesson(self.lesson, self.written, self.names, solution)
        if messages := [f"{self._place(cell)}: {message}" for cell, message in found]:
            raise UserError("\n".join(messages))
        support.refuse_solutions(self, self.names)

    def linked_files(self, notebook: Notebook) -> dict[str, bytes]:
        return {name: path.read_bytes() for name, path in support.linked(self, notebook.cells).items() if path}

    def release_files(self) -> dict[str, bytes]:
        self.refuse_leaks()
        self.released_key().require_readable(self.folder)
        return self.linked_files(self.starter()) | super().release_files()

    @cached_property
    def _private_key(self) -> "NativeKey":
        return self.key(self.private_seed)

    @cached_property
    def _public_key(self) -> "NativeKey":
        return self.complete_key(self.public_seed)

    @cached_property
    def _for_students(self) -> tuple["NativeKey", list[str]]:
        from .withhold import withhold

        return withhold(self._public_key, self._private_key, self.classes)

    def released_key(self) -> "NativeKey":
        return self._for_students[0]

    def release_notes(self) -> list[str]:
        from .fixed import variable_numbers

        key, given = self._private_key, self._given if self.is_notebook else None
        stripped = strip.notes(given, self.solution_path.name) if given else []
        found = list(values.quoted(self.lesson, given, {it.name: variable_numbers(it) for it in key.questions}))
        quoting = [cell for cell, _ in found]
        found += [it for it in leaks.doubts(self.lesson, self.names, self.is_notebook) if it[0] not in quoting]
        doubts = [f"{self._place(cell)}: {message}" for cell, message in found]
        of_questions = [*self.question_notes(key), *self._for_students[1]]
        return [*of_questions, *stripped, *doubts, *support.notes(self, self.starter().cells)]

    def question_notes(self, key: "NativeKey") -> list[str]:
        """What the questions leave open, and the author should decide. Both `release` and `verify` print these."""
        from . import rankings, tasks

        return [*rankings.notes(self, key.questions), *tasks.doubts(self, key.tasks)]
