"""Runs an author's own code: the solution, the questions and the mistakes. Use it only in a job of `supervisor`."""

import ast
import contextlib
import inspect
import linecache
import sys
import traceback
import types
import zlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, cast

import matplotlib.pyplot as plt
import numpy as np

from ..checks import Check
from ..errors import UserError
from ..exercise.key import QuestionKey
from ..exercise.settings import read_text
from ..notebook import analysis
from ..notebook.model import Task
from ..protocol.codec import decode
from ..protocol.plan import Plan
from ..replay import seeds
from ..replay.cell_figures import CellFigures
from ..replay.figures import captured
from ..replay.patch import patched
from ..replay.runner import Before, Sink, run_plan
from ..replay.snapshot import Copy
from .cell_figures import marked_cell, solution_figure
from .code_rules import require_rules_apply, with_bans, with_no_answer_shown
from .compile import compile_marks
from .folder import MISTAKES, QUESTIONS, ExerciseFolder
from .marks import QuestionMark
from .recorder import Mistake, Question, paragraph, record
from .tasks import find_tasks, marked_tasks
from .worker import time_limit


class Solution(types.ModuleType):
    """What a run of the solution has defined."""

    __slots__ = ("cell_figures", "overwritten")
    cell_figures: CellFigures
    overwritten: list[tuple[int, str, Copy]]  # a cell's index, a name that it changed, and the value until then

    def after(self, cell: int) -> dict[str, Any]:
        """The values that later cells have changed, as they were at the end of this one."""
        copies = {name: copy for index, name, copy in reversed(self.overwritten) if index > cell}
        return {name: copy.restore() for name, copy in copies.items()}


class SolutionRunner:
    """The author's code with the random numbers of one seed. `start_solution` makes the first."""

    def __init__(self, exercise: ExerciseFolder, seed: int) -> None:
        self.exercise, self.seed = exercise, seed

    @cached_property
    def questions(self) -> list[QuestionKey]:
        """The questions, still without answers. Each draws its inputs from its own stream."""
        questions, used, path = [], set[tuple[str, bool]](), self.exercise.questions_path
        defined = self._compiled() if self.exercise.marks else self.load(QUESTIONS)
        afresh = {task.questions[0]: task.name for task, _ in marked_tasks(self.exercise) if not task.continues}
        for name, question in defined.items():
            if isinstance(question, Question):
                used.discard((afresh.get(name, ""), True))  # its answer is new, though an earlier one had that name
                plan, checks = self.recorded(name, question)
                if not checks:
                    raise UserError(f"{path}: the question {name} yields no check.")
                named = {(step.name, step.do == "name") for step in plan}  # `faults` is not `cache.faults`
                about = sorted({it for it, _ in named - used})
                used |= named
                title = paragraph(question.cases.__doc__)
                key = QuestionKey(name, title, question.points, question.hidden, plan, checks, [], about)
                require_rules_apply(key, question.keeps_arguments, path)
                questions.append(replace(key, open=question.open or None))
        if not questions:
            raise UserError(f"{path} has no function marked @question(points=...).")
        questions = with_no_answer_shown(self.exercise, questions)
        return with_bans(self.exercise, questions)

    def recorded(self, name: str, question: Question) -> tuple[Plan, list[Check]]:
        # A function among the arguments is traced to the run of the solution that it came from.
        known = registered(self._for_cases) if self._for_cases else contextlib.nullcontext()
        with self.timed(), known:
            return record(question, np.random.default_rng([abs(self.seed), zlib.crc32(name.encode())]))

    @cached_property
    def _for_cases(self) -> Solution | None:
        """A run of the solution that the cells of cases may change."""
        with silenced():
            return self.solve() if self.exercise.cases else None

    def _compiled(self) -> dict[str, Question]:
        return compile_marks(self.exercise, self._for_cases, self._values_at)

    @cached_property
    def _any_run(self) -> Solution:
        with silenced():
            return self._for_cases or cast(Solution | None, sys.modules.get("solution")) or self.solve()

    def _values_at(self, mark: QuestionMark) -> dict[str, Any]:
        """Only those that the cell names are put back, since copies may be large."""
        names = {it.id for it in ast.walk(self.exercise.trees[mark.cell]) if isinstance(it, ast.Name)} | {mark.name}
        changes = reversed(self._any_run.overwritten)
        copies = {name: copy for index, name, copy in changes if index > mark.cell and name in names}
        return vars(self._any_run) | {name: copy.restore() for name, copy in copies.items()}

    @cached_property
    def tasks(self) -> list[tuple[Task, int]]:
        return list(marked_tasks(self.exercise)) or find_tasks(self.exercise, self.questions)

    def solve(self, cells: list[str] | None = None, only: Collection[int] | None = None) -> Solution:
        """A fresh run of the solution, or of these code cells in its place. `only` has the indexes of those to run."""
        module = Solution("solution")
        module.overwritten, module.cell_figures = [], CellFigures()
        limit = time_limit(self.exercise.limits, "cell_seconds")
        timing = contextlib.nullcontext(lambda: None) if cells else limit  # whoever gives cells keeps the time
        cells = cells or self.exercise.code
        seeds.rekey(f"{self.seed}")
        with self.blame(), contextlib.redirect_stdout(Sink()), captured(read=False), timing as restart:
            vars(module)["display"] = lambda *args, **kwargs: None
            for number, source in enumerate(cells, 1):
                if not source or (only is not None and number - 1 not in only):
                    continue
                values = vars(module)
                touched = values.keys() & _may_set(self.exercise.trees[number - 1]) if number > 1 else ()
                copies = {it: Copy(values[it]) for it in touched}
                restart()
                module.cell_figures.cell = number
                with module.cell_figures.watching():
                    self.execute(source, self.exercise.cell_file(number), module)
                plt.close("all")  # as Jupyter does
                changed = [it for it, copy in copies.items() if not copy.matches(values.get(it))]
                module.overwritten += [(number - 1, it, copies[it]) for it in changed]
        return module

    def load(self, name: str) -> dict[str, Any]:
        """What one of the folder's Python files defines."""
        path, module = self.exercise.own_file(name), types.ModuleType(Path(name).stem)
        module.__file__ = str(path)
        with self.timed():
            self.execute(read_text(path), str(path), module)
        return dict(vars(module))  # a warning in a question adds to the module's own

    @contextlib.contextmanager
    def timed(self) -> Iterator[None]:
        """`blame`, for code that may also never end."""
        with self.blame(), time_limit(self.exercise.limits, "notebook_seconds"):
            yield

    def execute(self, source: str, name: str, module: types.ModuleType) -> None:
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        with registered(module):
            exec(compile(source, name, "exec"), vars(module))

    def perform(self, statements: Iterable[ast.stmt], name: str, module: types.ModuleType) -> None:
        """Runs a part of the cell with this file name."""
        exec(compile(ast.Module(list(statements), []), name, "exec"), vars(module))

    def answers(self, plan: Plan, question: str, module: Solution, before: Before | None = None) -> list[Any]:
        """What a kernel would send back if the module were its notebook."""
        key, limits = f"{self.seed} {question}", self.exercise.limits
        tasks = self.tasks if module.overwritten else []
        states = {task.name: module.after(end) for task, end in tasks if question in task.questions}
        drawn = {step.name: self._figure(step.name, question, module) for step in plan if step.is_cell_figure}
        if before:  # the caller keeps the time
            return decode(run_plan(plan, vars(module), key, limits, before, states, figures=drawn.__getitem__))
        with self.blame(), time_limit(limits, "call_seconds") as restart:
            return decode(run_plan(plan, vars(module), key, limits, restart, states, figures=drawn.__getitem__))

    def _figure(self, name: str, question: str, module: Solution) -> list[Any]:
        for task, end in self.tasks if self.exercise.is_notebook else []:
            if task.name == name and question in task.questions:
                is_reused = any(index > end and it == name for index, it, _ in module.overwritten)
                value = None if is_reused else vars(module).get(name)
                return solution_figure(self.exercise, module.cell_figures, task, end, value)
        raise UserError(
            f"{self.exercise.folder}: the question {question} asks for the figure {name}, but no cell of a solution "
            f"notebook sets `{name}` or begins with the comment `# question {name} plot`."
        )

    @contextlib.contextmanager
    def overlaid(self, module: Solution, mistake: Mistake) -> Iterator[None]:
        first, _, method = mistake.of.partition(".")
        if (cell := marked_cell(self.exercise, first)) is not None and not inspect.isfunction(vars(module).get(first)):
            figures = CellFigures()
            figures.cell = cell + 1
            with self.blame(), captured(read=False), figures.watching():
                mistake.code()
            plt.close("all")
            with patched(module, "cell_figures", figures):
                yield
            return
        owner, name = (getattr(module, first, None), method) if method else (module, first)
        if not hasattr(owner, name):
            place = f"{self.exercise.own_file(MISTAKES)}, line {mistake.line}"
            raise UserError(f"{place}: {mistake.code.__name__} replaces {mistake.of}, which the solution lacks.")
        original, wrong = getattr(owner, name), mistake.code
        if isinstance(original, property):
            wrong = property(wrong)
        elif not callable(original):
            with self.blame():
                wrong = wrong()
        others = [entry for entry in module.overwritten if entry[1] != mistake.of]
        with patched(owner, name, wrong), patched(module, "overwritten", others):
            yield

    @contextlib.contextmanager
    def blame(self) -> Iterator[None]:
        """Report an exception at the last of the author's lines that it passed."""
        try:
            yield
        except SyntaxError as error:
            raise UserError(f"{(error.filename or '').strip('<>')}, line {error.lineno}: {error.msg}") from error
        except (Exception, SystemExit) as error:
            frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
            if isinstance(error, UserError) or not any(self.exercise.is_own(file) for file, _ in frames):
                raise
            raise self.exercise.error(frames, f"{type(error).__name__}: {error}") from error


@cache  # calibration and mutants run each cell hundreds of times
def _may_set(cell: ast.Module) -> set[str]:
    return analysis.binds(cell) | analysis.may_change(cell)


def start_solution(exercise: ExerciseFolder, seed: int) -> tuple[SolutionRunner, Solution]:
    """Run the solution, so that from now on the author's files can `import solution`."""
    runner = SolutionRunner(exercise, seed)
    sys.modules["solution"] = solution = runner.solve()
    return runner, solution


@contextlib.contextmanager
def silenced() -> Iterator[None]:
    """For code that runs a second time, whose prints and warnings the author has seen."""
    with contextlib.redirect_stdout(Sink()), contextlib.redirect_stderr(Sink()):
        yield


@contextlib.contextmanager
def registered(module: types.ModuleType) -> Iterator[None]:
    before = sys.modules.get(module.__name__)
    sys.modules[module.__name__] = module
    try:
        yield
    finally:
        del sys.modules[module.__name__]
        if before:
            sys.modules[module.__name__] = before
