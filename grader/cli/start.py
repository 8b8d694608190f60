from pathlib import Path

import click


@click.command()
@click.argument("exercise")
@click.option("--out", type=Path, metavar="PATH", help="The file or folder to write to. [default: EXERCISE.ipynb]")
def command(exercise: str, out: Path | None) -> None:
    """Write an exercise's starter notebook. Never overwrites a file."""
    from bayesgrade.exercise import load
    from bayesgrade.notebook.write import write_new

    path = write_new(load(exercise).starter(), out)
    click.echo(f"Wrote {path}. Fill in its tasks in Jupyter, then run: bayesgrade check {path}")
