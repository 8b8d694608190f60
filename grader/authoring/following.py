"""Works out what the solution gives if a student's earlier answers stand in the place of its own."""

import ast
import contextlib
import copy
import functools
import os
import sys
import tempfile
import types
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..checks import Check, Satisfies
from ..disk import write
from ..errors import GraderError, UserError
from ..exercise.following import Following
from ..exercise.key import Key, QuestionKey
from ..notebook import analysis
from ..notebook.model import Task
from ..protocol.failure import Failure
from . import supervisor
from .borrowed import Lender
from .calibration import calibrate
from .folder import QUESTIONS, ExerciseFolder
from .histograms import Histograms
from .solution import SolutionRunner, registered, silenced, start_solution
from .worker import Jobs

RUNS = 40  # of the solution, for each random answer that is followed
NOTEBOOKS = 3  # the solution gets this many times a notebook's time
UNLIMITED = 86_400


def find_following(exercise: ExerciseFolder, tasks: Sequence[tuple[Task, int]]) -> Following:
    """Reads from the solution's code which answers each question rests on."""
    order = {node: number for number, node in enumerate(exercise.statements)}
    modules = analysis.imported_names(exercise.statements)
    setting = [_setting(exercise, task, end) for task, end in tasks]
    earlier: dict[str, list[int]] = {}
    for (task, _), own in zip(tasks, setting, strict=True):
        own = own or exercise.trees.get(task.place, ast.Module([], [])).body  # a figure has no name
        above = exercise.statements[: None if task.called or not own else order[own[-1]] + 1]
        effects = [(analysis.makes(node) - modules, analysis.uses(node)) for node in above]
        names = analysis.rests_on({task.name}.union(*map(analysis.uses, own)), effects)
        for number, ((other, _), its) in enumerate(zip(tasks, setting, strict=True)):
            is_before = its and own and (order[its[0]] < order[own[0]] or (task.called and other.name != task.name))
            if is_before and other.name in names:
                for question in set(task.questions).difference(other.questions):
                    earlier.setdefault(question, []).append(number)
    earlier = {question: sorted(set(numbers)) for question, numbers in sorted(earlier.items())}
    return Following(earlier, [end for _, end in tasks], str(exercise.path), load=type(exercise))


def _setting(exercise: ExerciseFolder, task: Task, end: int) -> list[ast.stmt]:
    """The solution's last statement that surely sets the task's name, and those after it that may change it."""
    trees = [tree for index, tree in exercise.trees.items() if index <= end or not exercise.is_notebook]
    found = [node for tree in trees for node in tree.body if task.name in analysis.makes(node)]
    sure = [at for at, node in enumerate(found) if task.name in analysis.binds(node) | analysis.changes(node)]
    return found[max(sure, default=0) :]


def packed(exercise: ExerciseFolder, following: Following) -> Following:
    """With the exercise's own files, for another machine. The key has the data already."""
    own = [it for it in exercise.sources() if it.is_relative_to(exercise.folder) and it not in exercise.data.values()]
    files = {path.relative_to(exercise.folder).as_posix(): path.read_bytes() for path in own}
    return replace(following, path=exercise.path.relative_to(exercise.folder).as_posix(), files=files, exercise=None)


class Follower:
    """A `judge.follow_through.Solver`. `new_folder` makes a folder that no notebook can read."""

    def __init__(self, key: Key, new_folder: Callable[[], Path]) -> None:
        self.key, self.new_folder = key, new_folder

    def __call__(
        self, key: Key, tasks: Sequence[int], pipes: Path, watch: Callable[[], None]
    ) -> Mapping[str, QuestionKey]:
        exercise = self._exercise().on_data({name: key.files[name] for name in key.secret_files})
        # Only processor time counts here, since a busy machine slows each exchange with the kernel.
        exercise.limits = replace(key.limits, cell_seconds=UNLIMITED, call_seconds=UNLIMITED)
        work = functools.partial(_follow, exercise, self.key.questions, key, tasks)
        jobs = Jobs(exercise, work, [pipes], files=(QUESTIONS,), seconds=NOTEBOOKS * key.limits.notebook_seconds)
        try:
            return supervisor.run_jobs(jobs, meanwhile=watch)[0] or {}
        except UserError:  # with the student's answers, it went over a limit
            return {}

    def _exercise(self) -> ExerciseFolder:
        following = self.key.following
        assert following and following.load
        if following.exercise:
            return following.exercise
        folder = self.new_folder() / "exercise" if following.files else Path()
        for name, data in (following.files and {**self.key.files, **following.files}).items():
            write(folder / name, data)
        try:
            exercise = following.load(folder / following.path)
            if following.files:  # it has never run on this machine
                supervisor.run(exercise, functools.partial(_try, exercise, self.key.seed), QUESTIONS)
        except UserError:  # its message may quote the solution
            raise GraderError("The solution does not run here, and follow-through marks need it.") from None
        following.exercise = exercise
        return exercise


def _try(exercise: ExerciseFolder, seed: int) -> int:
    with silenced():
        return len(start_solution(exercise, seed)[0].questions)


class _Borrowing(SolutionRunner):
    """Goes on after an error, as a kernel does, since a student's value may break a step that is not needed."""

    def __init__(self, exercise: ExerciseFolder, key: Key, tasks: Sequence[int], lender: Lender) -> None:
        super().__init__(exercise, key.seed)
        assert key.following
        self.tasks, self.lender = list(zip(key.tasks, key.following.ends, strict=True)), lender
        self.trees = {exercise.cell_file(index + 1): tree for index, tree in exercise.trees.items()}
        self.lent = [(task, _setting(exercise, *self.tasks[task])) for task in tasks]
        self.modules = analysis.imported_names(exercise.statements)

    def execute(self, source: str, name: str, module: types.ModuleType) -> None:
        if name not in self.trees:
            return super().execute(source, name, module)
        with registered(module):
            self.perform(self.trees[name].body, name, module)

    def perform(self, statements: Iterable[ast.stmt], name: str, module: types.ModuleType) -> None:
        for node in statements:
            lent = [(task, self.tasks[task][0].name) for task, nodes in self.lent if node in nodes]
            try:
                super().perform([node], name, module)
            except Exception:  # what it was to set must not keep an earlier value, which is no answer
                for unset in analysis.makes(node) - self.modules:
                    vars(module).pop(unset, None)
            for task, answer in lent:
                vars(module)[answer] = self.lender.borrow(task, answer, vars(module).get(answer))


def _follow(
    exercise: ExerciseFolder, everything: list[QuestionKey], key: Key, tasks: Sequence[int], pipes: Path
) -> dict[str, QuestionKey]:
    """The key's questions with the answers that follow. One that cannot be worked out is left out."""
    os.environ["XDG_CACHE_HOME"] = tempfile.mkdtemp()  # what one student's answers give must serve no other
    found, histograms = {}, Histograms(exercise)
    runner = _Borrowing(exercise, key, tasks, Lender(exercise, pipes))
    runner.questions = everything
    with silenced(), contextlib.suppress(Exception):  # a student's value can make any code raise anything
        with histograms.watching():
            sys.modules["solution"] = solution = runner.solve()
        for question in key.questions:
            with contextlib.suppress(Exception):
                with histograms.watching():
                    answers = runner.answers(question.plan, question.name, solution)
                # Where an exception is due, or is all that follows, only the right answer will do.
                pairs = zip(answers, question.answers, strict=True)
                answers = [old if Failure in (type(new), type(old)) else new for new, old in pairs]
                followed = replace(
                    question, checks=_checks(runner, question), answers=answers, mistakes=[], secret=None
                )
                histograms.attach(followed)
                if runner.lender.is_sound:
                    calibrate(runner, followed, RUNS)
                    followed.faults(answers)  # raises if a check cannot take such an answer for the right one
                    found[question.name] = followed
        # The student's function can take an instance of a graded class only if the class is theirs too.
        classes = [at for at, it in enumerate(key.tasks) if it.name in runner.lender.refused and at not in tasks]
        if classes:
            return _follow(exercise, everything, key, [*tasks, *classes], pipes)
        return found if runner.lender.is_sound else {}
    return {}


def _checks(runner: SolutionRunner, question: QuestionKey) -> list[Check]:
    """A copy of the checks. The facts of a rule may come from the solution, so those are worked out again."""
    checks = copy.deepcopy(question.checks)
    if rules := [it for it in checks if isinstance(it, Satisfies) and it.facts]:
        again = runner.recorded(question.name, runner.load(QUESTIONS)[question.name])[1]
        for rule in rules:
            same = [it for it in again if isinstance(it, Satisfies) and _case(it) == _case(rule)]
            rule.facts = same[0].facts if len(same) == 1 else rule.facts
    return checks


def _case(check: Satisfies) -> tuple[object, ...]:
    return check.call, check.steps, check.part, check.rule
