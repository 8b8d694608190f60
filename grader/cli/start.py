import shlex
from pathlib import Path

import click


@click.command()
@click.argument("exercise")
@click.option("--out", type=Path, metavar="PATH", help="The file or folder to write to. [default: EXERCISE.ipynb]")
def command(exercise: str, out: Path | None) -> None:
    """Write an exercise's starter notebook, and its data. Never overwrites a file."""
    from ..grading.load import load_source
    from ..handout.release import write_notebook
    from ..package import course

    found = load_source(exercise)
    found.refuse_leaks()
    path = write_notebook(found.starter(), found, out)
    check = ["bayesgrade", "check", str(path), *([] if exercise in course() else ["--exercise", exercise])]
    click.echo(f"Wrote {path}. Fill in its tasks in Jupyter, then run: {shlex.join(check)}")
