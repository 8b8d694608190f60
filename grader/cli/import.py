import shlex
from pathlib import Path

import click


@click.command("import")
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, type=Path, metavar="FOLDER", help="The new exercise's folder.")
@click.option("--try/--no-try", "trial", default=True, help="Grade the assignment's own solution afterwards.")
def command(source: Path, out: Path, trial: bool) -> None:
    """Turn an nbgrader, Otter or OK assignment into an exercise.

    SOURCE is nbgrader's folder source/ASSIGNMENT, Otter's master notebook or autograder zip, or a notebook that Otter
    or OK handed out, or its folder. The notebooks that students already got can then be graded as they are.
    """
    from ..grading.trial import try_solution
    from ..imported.convert import convert
    from ..text import count, printable

    exercise, notes = convert(source, out)
    key = exercise.assignment.key
    click.echo(
        printable(f"Imported {exercise.name} into {out}: ")
        + f"{count(len(key.questions), 'automatic question')} worth {key.auto_max_score:g}, "
        f"and {len(key.written)} for a person to mark, worth {key.max_score - key.auto_max_score:g}."
    )
    for note in notes:
        click.echo(printable(f"Note: {note}"))
    faults = list(try_solution(exercise)) if trial else []
    for fault in [*(f"It cannot be released. {leak}" for leak in exercise.assignment.leaks), *faults]:
        click.echo(printable(f"Warning: {fault}"), err=True)
    if trial and exercise.assignment.solutions and not faults:
        click.echo("Its own solution earns every automatic point.")
    click.echo(printable(f"To grade: bayesgrade grade {shlex.quote(str(out))} SUBMISSIONS --out FOLDER"))
