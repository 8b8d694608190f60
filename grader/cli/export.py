from pathlib import Path

import click


@click.command("export")
@click.argument(
    "folders",
    metavar="FOLDER...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@click.option(
    "--to",
    type=click.Choice(["csv", "canvas", "moodle", "blackboard", "brightspace"], case_sensitive=False),
    default="csv",
    show_default=True,
    help="A table with a column per question, or a platform's own sheet.",
)
@click.option(
    "--sheet",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The platform's gradebook export, or Moodle's grading worksheet. Default: the roster given to `grade`.",
)
@click.option(
    "--column",
    "columns",
    metavar="TITLE",
    multiple=True,
    help="The column to fill, if not called after the exercise. Give one for each folder, or one for their total.",
)
@click.option(
    "--scale/--no-scale", default=None, help="If the column has another maximum: keep the percentages, or the points."
)
@click.option(
    "--out", type=click.Path(path_type=Path), help="A folder or a .csv file. Default: FOLDER, or here for several."
)
def command(
    folders: tuple[Path, ...],
    to: str,
    sheet: Path | None,
    columns: tuple[str, ...],
    scale: bool | None,
    out: Path | None,
) -> None:
    """Write grades and feedback for upload, or as a table.

    FOLDER is what `grade` wrote. Several folders give totals. A student who has no final grade yet is left blank,
    never zero.
    """
    from ..export.run import export
    from ..report.terminal import show_lines

    show_lines(export(folders, to, sheet, out, columns, scale))
