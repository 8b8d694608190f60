"""Turns a notebook's marks into the questions that questions.py would define."""

import contextlib
import linecache
from functools import partial
from typing import Any

from ..checks import Check, Choice, SameDistribution, SameFigure
from ..checks.values import Close, Raises
from ..errors import UserError
from ..replay import seeds
from ..replay.figures import captured
from ..replay.runner import Sink
from ..replay.snapshot import exchange
from .cases import CasesRun, TracedCase
from .folder import ExerciseFolder
from .marks import QuestionMark, definition
from .recorder import Cases, Question, Recorded, Rng, question

OF_QUESTION = ("points", "hidden", "forbid", "keeps_arguments", "open")


def compile_marks(exercise: ExerciseFolder, solution: Any) -> dict[str, Question]:
    """`solution` is a run of the solution that the cases may change, if there are any."""
    return {mark.question: _question(exercise, mark, solution) for mark in exercise.marks}


def _question(exercise: ExerciseFolder, mark: QuestionMark, solution: Any) -> Question:
    def cases(nb: Recorded, rng: Rng) -> Cases:
        root = getattr(nb, mark.name)
        found = {index: _run(exercise, mark, index, root, solution, rng) for index in mark.cases}
        for index, its in (found or {mark.cell: [_only_case(exercise, mark, root)]}).items():
            for case in its:
                check = Raises(case.subject) if case.raises else _check(mark.options, case.subject)
                check.line = index + 1
                yield check

    try:
        return question(**{name: mark.options[name] for name in OF_QUESTION if name in mark.options})(cases)
    except (TypeError, ValueError) as error:
        raise UserError(f"{exercise.question_place(mark.cell + 1)}: {error}") from None


def _check(options: dict[str, Any], subject: Any) -> Check:
    tolerances = {name: options[name] for name in ("rel", "abs") if name in options}
    if "plot" in options:
        return SameFigure(subject, **tolerances)
    if "random" in options:
        return SameDistribution(subject)
    if "choices" in options:
        return Choice(subject, choices=options["choices"])
    ordered = True if "ordered" in options else False if "unordered" in options else None
    return Close(subject, ordered=ordered, **tolerances)


def _only_case(exercise: ExerciseFolder, mark: QuestionMark, root: Recorded) -> TracedCase:
    """Without a cell of cases: a variable, a cell's figure, or the call of a function that takes nothing."""
    node = definition(exercise.trees[mark.cell], mark.name)
    if not node:
        return TracedCase(root)
    if (arguments := getattr(node, "args", None)) and not any(vars(arguments).values()):
        return TracedCase(root())
    raise UserError(
        f"{exercise.question_place(mark.cell + 1)}: nothing says how to try {mark.name}. Below it, add a cell that "
        f"begins with `# cases {mark.name}` and calls it."
    )


def _run(
    exercise: ExerciseFolder, mark: QuestionMark, index: int, root: Recorded, solution: Any, rng: Rng
) -> list[TracedCase]:
    """The cases of one cell, which sees the solution's names as they stand above it."""
    source, file = exercise.cases[index], exercise.cell_file(index + 1)
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    seeds.rekey(str(rng.integers(2**63)))
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.redirect_stdout(Sink()))
        stack.enter_context(captured(read=False))
        swap = partial(exchange, vars(solution), solution.after(index - 1))
        swap()
        stack.callback(swap)
        cases = CasesRun(dict(vars(solution)), mark.name, root, "plot" in mark.options).run(source, file)
    if not cases:
        raise UserError(
            f"{exercise.question_place(index + 1)}: this cell has no case of {mark.name}. Put each call on a line of "
            "its own, without print or assert. If it returns None, show what it changes on the next line."
        )
    return cases
