"""Runs the solution again as another student might: the given data stay, and all other random numbers change."""

import ast
import contextlib
import types
from collections.abc import Collection
from itertools import groupby
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..exercise.key import QuestionKey
from ..handout import stubs
from ..notebook import analysis
from ..protocol.codec import encode
from ..protocol.plan import called_names, roots
from ..replay import seeds
from ..replay.patch import patched
from .folder import ExerciseFolder
from .reseeding import Reseeder
from .solution import SolutionRunner, registered


class Reruns:
    """The answers to one question in numbered runs. A run's random numbers do not depend on the key's seed."""

    def __init__(self, runner: SolutionRunner, question: QuestionKey) -> None:
        self.runner, self.question = runner, question
        self.has_drawn = False  # whether a run used random numbers other than the given ones
        self.fixed = _fixed_statements(runner)
        self.cells = needed_cells(runner, question)

    def answers(self, number: int) -> list[Any]:
        rerun = _Rerun(self, 2**70 + number)
        with rerun.reseeder.installed():
            solution = rerun.solve(only=self.cells)
            # Overriding seeds the generators, and a plan's own restart of them would look like a draw.
            with rerun.reseeder.overriding(f"{rerun.seed} calls"), patched(seeds, "rekey", lambda key: None):
                answers = rerun.answers(self.question.plan, self.question.name, solution)
        self.has_drawn |= rerun.reseeder.has_drawn
        return answers

    def first(self) -> list[Any]:
        """Run 0. If the cells that seem to be needed fail by themselves, all are run from now on."""
        with contextlib.suppress(UserError):
            return self.answers(0)
        self.cells = set(self.runner.exercise.trees)
        return self.answers(0)

    def confirmed(self, first: list[Any]) -> list[Any]:
        """Run 0 of the whole solution. If that differs, as when cells share a generator, all are run from now on."""
        needed, self.cells = self.cells, set(self.runner.exercise.trees)
        whole = first if needed == self.cells else self.answers(0)
        if encode(whole) == encode(first):
            self.cells = needed
        return whole


class _Rerun(SolutionRunner):
    def __init__(self, reruns: Reruns, seed: int) -> None:
        super().__init__(reruns.runner.exercise, seed)
        self.first, self.tasks = reruns.runner, reruns.runner.tasks
        self.fixed, self.reseeder = reruns.fixed, Reseeder()
        self.trees = {self.exercise.cell_file(index + 1): self.exercise.trees[index] for index in reruns.cells}

    def execute(self, source: str, name: str, module: types.ModuleType) -> None:
        statements = self.trees[name].body
        for place, (is_fixed, group) in enumerate(groupby(statements, self.fixed.__contains__)):
            salt = f"{self.seed} {Path(name).name} {place}"
            with contextlib.nullcontext() if is_fixed else self.reseeder.overriding(salt), registered(module):
                self.first.perform(group, name, module)


def _fixed_statements(runner: SolutionRunner) -> set[ast.stmt]:
    """Those whose seeds hold for every student: the given ones, and those behind a variable that is not random."""
    exercise, random, exact = runner.exercise, set[str](), set[str]()
    for question in runner.questions:
        starts, called = roots(question.plan), called_names(question.plan)
        for check in question.checks:
            variables = {starts[step] for step in check.steps} - called
            (random if check.is_random else exact).update(variables)
    names = [name for question in runner.questions for name in roots(question.plan)]
    if exercise.is_notebook:
        given = exercise.given(list(dict.fromkeys(names))).kept
    else:
        shown = {ast.dump(node) for cell in exercise.lesson if cell.kind == "code" for node in _parse(cell.source)}
        given = {node for node in exercise.statements if ast.dump(node) in shown}
    others = [node for node in exercise.statements if not analysis.makes(node) & random]
    imports = {node for node in others if isinstance(node, analysis.IMPORTS)}
    return given | imports | _behind(exercise, exact - random, set(others))


def _behind(exercise: ExerciseFolder, answers: set[str], among: set[ast.stmt]) -> set[ast.stmt]:
    """The statements that these answers rest on. Another task's use of the same names is none of them."""
    found, needed = set[ast.stmt](), set[str]()
    for node in reversed(exercise.statements):
        needed |= answers & {it.name for it in exercise.marks if node in exercise.trees[it.cell].body[-1:]}
        needed |= set() if exercise.marks else answers
        is_behind = node in among and analysis.makes(node) & needed
        if isinstance(node, ast.Assign):
            needed -= analysis.binds(node)
        if is_behind:
            found.add(node)
            needed |= analysis.inputs(ast.Module([node], []))
    return found


def _parse(source: str) -> Collection[ast.stmt]:
    try:
        return ast.parse(stubs.plain_python(source)).body
    except SyntaxError:
        return []


def needed_cells(runner: SolutionRunner, question: QuestionKey) -> set[int]:
    """The cells that the question's names rest on. Drawing a figure does not count as changing a library."""
    trees = runner.exercise.trees
    modules = analysis.imported_names(runner.exercise.statements)
    sets = {index: analysis.binds(tree) | (analysis.may_change(tree) - modules) for index, tree in trees.items()}
    drawn = {step.name for step in question.plan if step.is_cell_figure}
    for task, end in runner.tasks if drawn else []:
        for index in trees.keys() & range(task.place, end + 1):
            sets[index] |= drawn & {task.name}
    needed = analysis.rests_on(roots(question.plan), [(sets[index], analysis.uses(trees[index])) for index in trees])
    return {index for index in trees if sets[index] & needed}
