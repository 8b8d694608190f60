"""Fills an exercise's folder of secret data by resampling its tables, and tells how well such data serves."""

import functools
import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from .. import disk
from ..errors import UserError
from ..exercise.key import QuestionKey
from ..text import shorten
from . import supervisor
from .authored import Authored
from .folder import SECRET, ExerciseFolder
from .resample import SUFFIXES, TRAITS, TextTable
from .secret_data import can_vary, unchanged
from .solution import silenced, start_solution
from .ties import watching_ties

DRAWS = 4  # for each number of traits that the rows keep


def fill_secret(exercise: Authored) -> list[Path]:
    """Writes the draw on which the solution works, meets the fewest new ties and changes the most answers.

    Of equal ones it takes the most like the handed-out data, on which the least right work goes wrong.
    """
    names = [name for name in exercise.data if name.lower().endswith(SUFFIXES)]
    tables = {name: table for name in names if (table := TextTable.read(exercise.data[name].read_bytes()))}
    tables = {name: it.among([*tables.values()]) for name, it in tables.items()}
    tables = {name: it for name, it in tables.items() if not any(map(it.is_looked_up_by, tables.values()))}
    if not tables:
        raise UserError(
            f"{exercise.name} has no table of text to resample, such as a CSV file. "
            f"Put other versions of its data files into {exercise.folder / SECRET} yourself."
        )
    if not (tables := {name: it for name, it in tables.items() if name not in exercise.secret}):
        raise UserError(f"{exercise.folder / SECRET} has each table already. To draw one again, delete it there.")
    questions, usual = exercise.on_data({}).key(exercise.public_seed).questions, _try(exercise, {}, [])[0]
    own, rng, draws, errors = exercise.secret_files(), random.Random(), [], []
    for traits in sorted([*range(TRAITS + 1)] * DRAWS, reverse=True):
        files = {name: table.resampled(rng, traits) for name, table in tables.items()}
        try:
            ties, same = _try(exercise, own | files, questions)
        except UserError as error:
            errors.append(error)
            continue
        draws.append(((len(ties - usual), same), files))
        if draws[-1][0] == (0, 0):
            break
    if not draws:
        raise UserError(f"The solution fails on resampled data, so nothing was written. {errors[0]}")
    files = min(draws, key=lambda draw: draw[0])[1]
    for name, data in files.items():
        disk.write(exercise.folder / SECRET / name, data)
    return [exercise.folder / SECRET / name for name in files]


def secret_notes(exercise: ExerciseFolder, questions: Sequence[QuestionKey]) -> Iterator[str]:
    """For the author: the answers that the secret data leaves as they are, and the ties that only it has."""
    for question in questions:
        fixed = [it for it, secrecy in zip(question.checks, question.secrecy or [], strict=False) if secrecy == "value"]
        if calls := [it.call for it in unchanged(question) if any(it is other for other in fixed)]:
            which = f" ({shorten(' '.join(' '.join(calls).split()), 100)})" if len(calls) < len(question.checks) else ""
            yield f"{question.name}{which} is the same on the secret data, so it can be copied, and stays withheld."
    for place in sorted(_try(exercise, exercise.secret_files(), [])[0] - _try(exercise, {}, [])[0]):
        yield f"{place} meets a tie only on the secret data, so right code may give another answer. Change that data."


def _try(
    exercise: ExerciseFolder, files: Mapping[str, bytes], questions: Sequence[QuestionKey]
) -> tuple[set[str], int]:
    """On these data: where the solution meets ties, and how many cases keep their answers."""
    other = exercise.on_data(files)
    return supervisor.run(other, functools.partial(_measure, other, questions))


def _measure(exercise: ExerciseFolder, questions: Sequence[QuestionKey]) -> tuple[set[str], int]:
    with watching_ties(exercise) as ties, silenced():
        runner, solution = start_solution(exercise, exercise.public_seed)
        moved = {id(check) for it in questions for check, _ in it.faults(runner.answers(it.plan, it.name, solution))}
    return ties, sum(can_vary(check, it) and id(check) not in moved for it in questions for check in it.checks)
