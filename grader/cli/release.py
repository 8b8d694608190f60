from pathlib import Path

import click


@click.command()
@click.argument("exercise")
@click.option("--out", required=True, type=Path, metavar="FOLDER", help="The folder to hand to students.")
def command(exercise: str, out: Path) -> None:
    """Write what students get: the starter, the data and a key for self-checks.

    Run it again after a correction. It never overwrites a notebook that has been changed.
    """
    from ..grading.load import load_source
    from ..handout.release import release
    from ..text import printable

    notes: list[str] = []
    loaded = load_source(exercise)
    for path in release(loaded, out, notes.append):
        click.echo(printable(f"Wrote {path}"))
    for line in loaded.comparisons():
        click.echo(printable(f"Question {line}"))
    for note in notes:
        click.echo(printable(f"Note: {note}"))
