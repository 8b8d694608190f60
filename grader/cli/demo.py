import shlex
from pathlib import Path

import click


@click.command()
@click.option("--out", type=Path, default="bayesgrade-demo", show_default=True, metavar="FOLDER", help="Where it goes.")
@click.option("--open", "browse", is_flag=True, help="Open the class's overview in a browser.")
def command(out: Path, browse: bool) -> None:
    """Write a sample class of notebooks, and grade it. Never overwrites a notebook."""
    from ..class_run import demo
    from ..class_run import run as class_run
    from ..export.publish import INDEX
    from ..report.terminal import show_class
    from ..sandbox import best_mode

    exercise = demo.write_class(out)
    submissions, grades = out / demo.SUBMISSIONS, out / demo.GRADES
    options = class_run.Options(sandbox=best_mode() != "none")
    same = ["bayesgrade", "grade", exercise, str(submissions), "--out", str(grades)]
    click.echo(
        f"Grading a sample class, as this does:\n  {shlex.join(same + ['--no-sandbox'] * (not options.sandbox))}\n"
    )
    with class_run.grade(exercise, [submissions], grades, options) as run:
        results = list(run.book.results())
    show_class(results)
    if run.unchanged:
        click.echo(f"Graded {run.graded:,} now; {run.unchanged:,} unchanged.")
    click.echo(f"\nOpen this page, and follow a student's link to their feedback:\n  {grades / INDEX}")
    click.echo(f"To mark the written answers:\n  {shlex.join(['bayesgrade', 'review', str(grades)])}")
    if browse:
        click.launch((grades / INDEX).resolve().as_uri())
    if any(result.status == "grader-error" for result in results):
        raise SystemExit(2)
