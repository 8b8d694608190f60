import shlex
from pathlib import Path

import click


@click.command()
@click.argument("name", type=Path)
@click.option(
    "--from", "original", metavar="EXERCISE", help="Copy this exercise, or propose marks for a solved notebook."
)
def command(name: Path, original: str | None) -> None:
    """Make the folder of a small working exercise, with a secret seed of its own."""
    from ..authoring.marked import SOLUTION, MarkedNotebook
    from ..authoring.marks import Unmarked
    from ..authoring.new import create
    from ..errors import UserError
    from ..grading.load import load

    try:
        source = load(original) if original else None
    except Unmarked as unmarked:
        try:
            source = MarkedNotebook(unmarked.path, propose=True)
        except Unmarked:
            advice = "Begin each answer's cell with `# question NAME` yourself."
            raise UserError(
                f"No text in {unmarked.path} names an answer that the code below it sets. {advice}"
            ) from None
    for path in create(name, source):
        click.echo(f"Wrote {path}")
    changed = "the solution, the questions and the lesson"
    if isinstance(source, MarkedNotebook):
        changed = f"the marks in {name / SOLUTION} as you need, and give each function a `# cases` cell"
        for mark in source.marks:
            click.echo(f"Cell {mark.cell + 1}: # question {mark.name}")
    folder = shlex.quote(str(name))
    click.echo(f"\nChange {changed}. Then:\n  bayesgrade verify {folder}")
    click.echo(f"  bayesgrade release {folder} --out {shlex.quote(f'{name}-release')}")
