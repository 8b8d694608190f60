import shlex
from pathlib import Path

import click


@click.command()
@click.argument("name", type=Path)
@click.option("--from", "original", metavar="EXERCISE", help="Copy this exercise, to change it as your own.")
def command(name: Path, original: str | None) -> None:
    """Make the folder of a small working exercise, with a secret seed of its own."""
    from ..authoring.new import create
    from ..grading.load import load

    for path in create(name, load(original) if original else None):
        click.echo(f"Wrote {path}")
    folder = shlex.quote(str(name))
    click.echo(f"\nChange the solution, the questions and the lesson. Then:\n  bayesgrade verify {folder}")
    click.echo(f"  bayesgrade release {folder} --out {shlex.quote(f'{name}-release')}")
