"""Runs an author's own code in this process: the solution, the questions and the mistakes."""

import ast
import contextlib
import io
import linecache
import sys
import tempfile
import traceback
import types
import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..disk import write
from ..errors import UserError
from ..exercise.key import QuestionKey
from ..exercise.settings import read_text
from ..handout.stubs import plain_python
from ..notebook import analysis
from ..notebook.model import Task
from ..protocol.codec import decode
from ..protocol.plan import Plan
from ..replay import seeds
from ..replay.patch import patched
from ..replay.runner import Before, Sink, run_plan
from ..replay.snapshot import Copy
from .clock import Overdue, Timed, time_limit
from .folder import MISTAKES, QUESTIONS, ExerciseFolder
from .recorder import Mistake, Question, paragraph, record
from .tasks import find_tasks

# The author's code gets this many times a student's limits, since a busy machine must not fail it.
PATIENCE = 2


class Solution(types.ModuleType):
    """What a run of the solution has defined."""

    __slots__ = ("overwritten",)
    overwritten: list[tuple[int, str, Copy]]  # a cell's index, a name that it changed, and the value until then

    def after(self, cell: int) -> dict[str, Any]:
        """The values that later cells have changed, as they were at the end of this one."""
        copies = {name: copy for index, name, copy in reversed(self.overwritten) if index > cell}
        return {name: copy.restore() for name, copy in copies.items()}


class SolutionRunner:
    """Open it with `running_solution`."""

    def __init__(self, exercise: ExerciseFolder, seed: int) -> None:
        self.exercise, self.seed = exercise, seed

    @cached_property
    def questions(self) -> list[QuestionKey]:
        """The questions, still without answers. Each draws its inputs from its own stream."""
        questions, used, path = [], set[str](), self.exercise.folder / QUESTIONS
        for name, question in self.load(QUESTIONS).items():
            if isinstance(question, Question):
                with self.timed():
                    plan, checks = record(question, np.random.default_rng([abs(self.seed), zlib.crc32(name.encode())]))
                if not checks:
                    raise UserError(f"{path}: the question {name} yields no check.")
                about = sorted({step.name for step in plan} - used)
                used.update(about)
                title = paragraph(question.cases.__doc__)
                questions.append(QuestionKey(name, title, question.points, question.hidden, plan, checks, [], about))
        if not questions:
            raise UserError(f"{path} has no function marked @question(points=...).")
        return questions

    @cached_property
    def tasks(self) -> list[tuple[Task, int]]:
        return find_tasks(self.exercise, self.questions)

    def solve(self, cells: list[str] | None = None) -> Solution:
        """A fresh run of the solution, or of these code cells in its place."""
        from ..replay.figures import captured

        path, module = self.exercise.solution_path, Solution("solution")
        module.overwritten = []
        limit = time_limit(PATIENCE * self.exercise.limits.cell_seconds, "cell_seconds")
        timing = contextlib.nullcontext(lambda: None) if cells else limit  # whoever gives cells keeps the time
        cells = cells or [cell.source if cell.kind == "code" else "" for cell in self.exercise.source.cells]
        seeds.rekey(f"{self.seed}")
        with self.blame(), contextlib.redirect_stdout(Sink()), captured(read=False), timing as restart:
            vars(module)["display"] = lambda *args, **kwargs: None
            for number, source in enumerate(cells, 1):
                name = str(path) if path.suffix == ".py" else f"<{path.name}, cell {number}>"
                tree, values = self.exercise.trees.get(number - 1, ast.Pass()), vars(module)
                touched = values.keys() & (analysis.binds(tree) | analysis.may_change(tree)) if number > 1 else ()
                copies = {it: Copy(values[it]) for it in touched}
                restart()
                self.execute(plain_python(source), name, module)
                changed = [it for it, copy in copies.items() if not copy.matches(values.get(it))]
                module.overwritten += [(number - 1, it, copies[it]) for it in changed]
        return module

    def load(self, name: str) -> dict[str, Any]:
        """What one of the folder's Python files defines."""
        path, module = self.exercise.folder / name, types.ModuleType(Path(name).stem)
        module.__file__ = str(path)
        with self.timed():
            self.execute(read_text(path), str(path), module)
        return dict(vars(module))  # a warning in a question adds to the module's own

    @contextlib.contextmanager
    def timed(self) -> Iterator[None]:
        """`blame`, for code that may also never end."""
        with self.blame(), time_limit(PATIENCE * self.exercise.limits.notebook_seconds, "notebook_seconds"):
            yield

    def execute(self, source: str, name: str, module: types.ModuleType) -> None:
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        with _registered(module):
            exec(compile(source, name, "exec"), vars(module))

    def answers(self, plan: Plan, question: str, module: Solution, before: Before | None = None) -> list[Any]:
        """What a kernel would send back if the module were its notebook."""
        key, limits = f"{self.seed} {question}", self.exercise.limits
        tasks = self.tasks if module.overwritten else []
        states = {task.name: module.after(end) for task, end in tasks if question in task.questions}
        if before:  # the caller keeps the time
            return decode(run_plan(plan, vars(module), key, limits, before, states))
        with self.blame(), time_limit(PATIENCE * limits.call_seconds, "call_seconds") as restart:
            return decode(run_plan(Timed(list(plan), restart), vars(module), key, limits, states=states))

    @contextlib.contextmanager
    def overlaid(self, module: Solution, mistake: Mistake) -> Iterator[None]:
        first, _, method = mistake.of.partition(".")
        owner, name = (getattr(module, first, None), method) if method else (module, first)
        if not hasattr(owner, name):
            place = f"{self.exercise.folder / MISTAKES}, line {mistake.line}"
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
        except (Exception, SystemExit, Overdue) as error:
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if self.is_own(frame.filename)]
            if isinstance(error, UserError) or not (frames or isinstance(error, Overdue)):
                raise
            what = str(error) if isinstance(error, Overdue) else f"{type(error).__name__}: {error}"
            if not frames:
                raise UserError(f"{self.exercise.folder}: {what}") from error
            place = f"{frames[-1].filename.strip('<>')}, line {frames[-1].lineno}"
            raise UserError(f"{place}: {what}\n    {frames[-1].line}") from error

    def is_own(self, file: str) -> bool:
        path = self.exercise.solution_path
        return file.startswith(f"<{path.name}") or Path(file) == path or _is_authors(file, self.exercise.folder)


@contextlib.contextmanager
def running_solution(exercise: ExerciseFolder, seed: int) -> Iterator[tuple[SolutionRunner, Solution]]:
    """A running_solution and the solution, which the author's files can `import solution`.

    As in a kernel, the working directory holds a copy of the data, and generators are seeded.
    """
    if "matplotlib.pyplot" not in sys.modules:
        import matplotlib

        matplotlib.use("agg")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), seeds.seeded():
        for name, data in exercise.data_files().items():
            write(Path(name), data)
        with (
            patched(sys, "path", [str(exercise.folder), *sys.path]),
            _forgetting(exercise.folder),
            contextlib.redirect_stdout(sys.stderr),  # standard output is for results
            patched(sys, "stdin", io.StringIO()),
            patched(sys.modules["bayesgrade"], "check", lambda *questions, **options: None),
        ):
            runner = SolutionRunner(exercise, seed)
            with _registered(solution := runner.solve()):
                yield runner, solution


@contextlib.contextmanager
def _registered(module: types.ModuleType) -> Iterator[None]:
    before = sys.modules.get(module.__name__)
    sys.modules[module.__name__] = module
    try:
        yield
    finally:
        del sys.modules[module.__name__]
        if before:
            sys.modules[module.__name__] = before


@contextlib.contextmanager
def _forgetting(folder: Path) -> Iterator[None]:
    """Forget the modules imported from the folder: another exercise may have its own of the same name."""
    known = set(sys.modules)
    try:
        with patched(sys, "dont_write_bytecode", True):
            yield
    finally:
        for name in sys.modules.keys() - known:
            if _is_authors(getattr(sys.modules[name], "__file__", None) or "", folder):
                del sys.modules[name]


def _is_authors(file: str, folder: Path) -> bool:
    """A virtual environment may lie in the folder too."""
    return Path(file).is_relative_to(folder) and "site-packages" not in Path(file).relative_to(folder).parts
