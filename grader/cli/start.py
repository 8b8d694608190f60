import shlex
from pathlib import Path

import click


@click.command()
@click.argument("exercise")
@click.option("--out", type=Path, metavar="PATH", help="The file or folder to write to. [default: EXERCISE.ipynb]")
def command(exercise: str, out: Path | None) -> None:
    """Write an exercise's starter notebook, its data and its self-check. Never overwrites a notebook or data."""
    from .. import disk
    from ..errors import UserError
    from ..grading.load import load_source
    from ..handout.release import write_notebook
    from ..package import course

    found = load_source(exercise)
    found.refuse_leaks()
    path, *beside = write_notebook(found.set_up(found.starter()), found, out)
    try:
        for name, data in found.self_check().items():
            disk.write(path.with_name(name), data)
            beside.append(path.with_name(name))
    except UserError as error:
        click.echo(f"The notebook's self-checks need bayesgrade to be installed. {error}", err=True)
    for file in beside:
        click.echo(f"Wrote {file}")
    check = ["bayesgrade", "check", str(path), *([] if exercise in course() else ["--exercise", exercise])]
    click.echo(f"Wrote {path}. Fill in its tasks in Jupyter, then run: {shlex.join(check)}")
