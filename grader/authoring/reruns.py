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
from ..handout.given import Given
from ..notebook import analysis
from ..protocol.codec import encode
from ..protocol.plan import called_names, roots
from ..replay import seeds
from ..replay.patch import patched
from .reseeding import Reseeder
from .solution import SolutionRunner, registered


class Reruns:
    """The answers to one question in numbered runs. A run's random numbers do not depend on the key's seed."""

    def __init__(self, runner: SolutionRunner, question: QuestionKey) -> None:
        self.runner, self.question = runner, question
        self.has_drawn = False  # whether a run used random numbers other than the given ones
        self.fixed = _fixed_statements(runner)
        self.cells = _needed_cells(runner, question)
        if len(self.cells) < len(runner.exercise.trees) and not self._is_enough():
            self.cells = set(runner.exercise.trees)

    def answers(self, number: int) -> list[Any]:
        answers = self._answers(rerun := _Rerun(self, 2**70 + number, overrides=True))
        self.has_drawn |= rerun.reseeder.has_drawn
        return answers

    def _answers(self, rerun: "_Rerun") -> list[Any]:
        with rerun.reseeder.installed():
            solution = rerun.solve()
            # Overriding seeds the generators, and a plan's own restart of them would look like a draw.
            restart = (lambda key: None) if rerun.overrides else seeds.rekey
            with rerun.varying("calls"), patched(seeds, "rekey", restart):
                return rerun.answers(self.question.plan, self.question.name, solution)

    def _is_enough(self) -> bool:
        """Whether the needed cells alone give the key's answers. Another cell may draw from the same generator."""
        try:
            found = self._answers(_Rerun(self, self.runner.seed, overrides=False))
        except UserError:
            return False
        return encode(found) == encode(self.question.answers)


class _Rerun(SolutionRunner):
    def __init__(self, reruns: Reruns, seed: int, overrides: bool) -> None:
        super().__init__(reruns.runner.exercise, seed)
        self.tasks = reruns.runner.tasks
        self.fixed, self.overrides, self.reseeder = reruns.fixed, overrides, Reseeder()
        self.trees = {self.exercise.cell_file(index + 1): self.exercise.trees[index] for index in reruns.cells}

    def varying(self, place: str) -> contextlib.AbstractContextManager[None]:
        return self.reseeder.overriding(f"{self.seed} {place}") if self.overrides else contextlib.nullcontext()

    def execute(self, source: str, name: str, module: types.ModuleType) -> None:
        statements = self.trees[name].body if name in self.trees else []
        for place, (is_fixed, group) in enumerate(groupby(statements, self.fixed.__contains__)):
            varying = contextlib.nullcontext() if is_fixed else self.varying(f"{Path(name).name} {place}")
            with varying, registered(module):
                exec(compile(ast.Module(list(group), []), name, "exec"), vars(module))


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
        given = Given(exercise.lesson, exercise.trees, list(dict.fromkeys(names)), exercise.private_modules).kept
    else:
        shown = {ast.dump(node) for cell in exercise.lesson if cell.kind == "code" for node in _parse(cell.source)}
        given = {node for node in exercise.statements if ast.dump(node) in shown}
    others = [node for node in exercise.statements if not analysis.makes(node) & random]
    behind = analysis.rests_on(exact - random, [(analysis.makes(node), analysis.uses(node)) for node in others])
    imports = {node for node in others if isinstance(node, analysis.IMPORTS)}
    return given | imports | {node for node in others if analysis.makes(node) & behind}


def _parse(source: str) -> Collection[ast.stmt]:
    try:
        return ast.parse(stubs.plain_python(source)).body
    except SyntaxError:
        return []


def _needed_cells(runner: SolutionRunner, question: QuestionKey) -> set[int]:
    """The cells that the question's names rest on. Drawing a figure does not count as changing a library."""
    trees = runner.exercise.trees
    modules = analysis.imported_names(runner.exercise.statements)
    sets = {index: analysis.binds(tree) | (analysis.may_change(tree) - modules) for index, tree in trees.items()}
    needed = analysis.rests_on(roots(question.plan), [(sets[index], analysis.uses(trees[index])) for index in trees])
    return {index for index in trees if sets[index] & needed}
