import shlex
from pathlib import Path

import click


@click.command()
@click.argument("name", type=Path)
@click.option(
    "--from", "original", metavar="EXERCISE", help="Copy this exercise, or propose marks for a solved notebook."
)
@click.option("--secret", is_flag=True, help="Fill secret/ with resampled tables, on which work is graded too.")
def command(name: Path, original: str | None, secret: bool) -> None:
    """Make the folder of a small working exercise, with a secret seed of its own.

    With --secret alone, NAME is an exercise that you have already, and gets only its secret data.
    """
    if secret and not original:
        return _add_secret(name)
    from ..authoring.marked import SOLUTION, MarkedNotebook
    from ..authoring.marks import Unmarked
    from ..authoring.new import create
    from ..errors import UserError
    from ..grading.load import load

    cases = ""
    try:
        source = load(original) if original else None
    except Unmarked as unmarked:
        cases = ", and give each function a `# cases` cell"
        try:
            source = MarkedNotebook(unmarked.path, propose=True)
        except Unmarked:
            advice = "Begin each answer's cell with `# question NAME` yourself."
            raise UserError(
                f"No text in {unmarked.path} names an answer that the code below it sets. {advice}"
            ) from None
    for path in create(name, source):
        click.echo(f"Wrote {path}")
    if secret:
        _add_secret(name)
    changed = "the solution, the questions and the lesson"
    if isinstance(source, MarkedNotebook):
        changed = f"the marks in {name / SOLUTION} as you need{cases}"
        for mark in source.marks:
            click.echo(f"Cell {mark.cell + 1}: # question {mark.name}")
    folder = shlex.quote(str(name))
    click.echo(f"\nChange {changed}. Then:\n  bayesgrade verify {folder}")
    click.echo(f"  bayesgrade release {folder} --out {shlex.quote(f'{name}-release')}")


def _add_secret(name: Path) -> None:
    from ..authoring.authored import Authored
    from ..authoring.new_secret import fill_secret, secret_notes
    from ..errors import UserError
    from ..grading.load import load

    if not isinstance(exercise := load(name), Authored):
        raise UserError(f"{name} has no solution and questions of its own, which secret data needs.")
    for path in fill_secret(exercise):
        click.echo(f"Wrote {path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path}")
    if isinstance(filled := load(name), Authored):
        for note in secret_notes(filled, filled.key(filled.public_seed).questions):
            click.echo(f"Note: {note}")
