from pathlib import Path

import click


@click.command()
@click.argument("exercise")
@click.option("--out", type=Path, metavar="PATH", help="The file or folder. [default: EXERCISE-solution.ipynb]")
def command(exercise: str, out: Path | None) -> None:
    """Write an exercise's worked notebook, with model answers, and the files that it needs. Never overwrites a file."""
    from ..grading.load import load_source
    from ..handout.release import write_notebook

    found = load_source(exercise)
    notebook = found.solution()
    notebook.name = notebook.name.replace(".ipynb", "-solution.ipynb")
    for path in write_notebook(notebook, found, out, solved=True):
        click.echo(f"Wrote {path}")
