import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from ..result import Outcome, Result


def _minimum(ctx: click.Context, param: click.Parameter, text: str | None) -> str | None:
    if text is not None and not re.fullmatch(r"(\d+\.?\d*|\.\d+)%?", text):
        raise click.BadParameter("give points, such as 12.5, or a share of the automatic points, such as 80%.")
    return text


@click.command()
@click.argument("notebook", type=click.Path(exists=True, path_type=Path))
@click.option("--exercise", help="A built-in name, or the path of an exercise. [default: found from the notebook]")
@click.option("--question", "questions", multiple=True, metavar="NAME", help="Check only this one. May be repeated.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Write the feedback page to this file.")
@click.option("--junit", type=click.Path(dir_okay=False, path_type=Path), help="Write JUnit XML to this file.")
@click.option("--min-score", metavar="N|N%", callback=_minimum, help="Exit with 0 from this many automatic points on.")
@click.option("--open", "browse", is_flag=True, help="Open the feedback page in a browser.")
@click.option("--watch", is_flag=True, help="Check again each time the notebook is saved.")
@click.option("--seed", type=click.IntRange(0), help="Draw the inputs from this seed, not the public one.")
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    multiple=True,
    help="A folder of course data that a release reads, if it is not beside the notebook. May be repeated.",
)
@click.option("--reveal", is_flag=True, help="Show fixed answers and hidden cases in files and CI jobs too.")
def command(
    notebook: Path,
    exercise: str | None,
    questions: tuple[str, ...],
    as_json: bool,
    html: Path | None,
    junit: Path | None,
    min_score: str | None,
    browse: bool,
    watch: bool,
    seed: int | None,
    data: tuple[Path, ...],
    reveal: bool,
) -> None:
    """Check one notebook, and say what is wrong with it.

    NOTEBOOK may also be a folder, which is read as `grade` reads one student's.

    Exits with 0 if no automatic question failed, 1 if some did, and 2 if the notebook could not be checked.
    """
    if notebook.is_dir() and (questions or watch):
        raise click.UsageError("--question and --watch take a notebook, not a folder.")
    if browse and not html:
        html = notebook / "feedback.html" if notebook.is_dir() else notebook.with_suffix(".feedback.html")
    for option, path in [("--html", html), ("--junit", junit)]:
        if path and (path.suffix == ".ipynb" or (path.exists() and path.samefile(notebook))):
            raise click.UsageError(f"{option} would overwrite a notebook.")
    if html and junit and os.path.realpath(html) == os.path.realpath(junit):
        raise click.UsageError("--html and --junit name the same file.")
    with _checker(notebook, exercise, questions, seed, data, bool(html), watch) as check:
        from .. import disk
        from ..report.junit import junit_xml
        from ..report.page import feedback_page
        from ..report.terminal import show_result
        from ..services import github, job

        for again in _saves(notebook) if watch else [False]:
            start = time.monotonic()
            outcome = check()
            # Only staff have a private exercise, so the terminal shows all. Files and a job's log get passed on.
            result, is_passed_on = outcome.result, bool(html or junit or job.running())
            if is_passed_on or result.outside_judge:  # revealing leaves an imported test hidden
                result = result.for_students(reveal or not is_passed_on)
            if html:
                disk.write(html, feedback_page(result, outcome.notebook_html).encode())
                result.report = str(html)
            if junit:
                disk.write(junit, junit_xml(result, time.monotonic() - start))
            if as_json:
                click.echo(github.harmless_json(result.model_dump_json(ensure_ascii=True)))
            else:
                if again:
                    click.clear()
                with github.commands_stopped():
                    show_result(result)
            github.publish(result, notebook, err=as_json)
            if browse and html and not again:
                click.launch(html.resolve().as_uri())
            if not result.exercise:
                break
    raise SystemExit(_exit_status(result, min_score))


@contextmanager
def _checker(
    path: Path,
    exercise: str | None,
    questions: tuple[str, ...],
    seed: int | None,
    data: tuple[Path, ...],
    with_page: bool,
    watch: bool,
) -> Iterator[Callable[[], "Outcome"]]:
    from ..grading.selfcheck import Checker
    from ..sandbox import best_mode
    from ..services import job

    secrets = job.checkouts()
    if path.is_dir() and not (secrets or job.trusted() or best_mode() == "none"):
        secrets = [path.resolve()]  # it may be someone else's, so stop if the sandbox fails to start
    with Checker(exercise, seed, secrets, 100 if watch else 1, data) as checker, job.refusal_explained():
        yield checker.prepare(path, questions, with_page)


def _exit_status(result: "Result", min_score: str | None) -> int:
    from ..errors import UserError

    if result.status != "graded":
        return 2
    if min_score is None:
        return int(any(question.status == "failed" for question in result.questions))
    most = round(result.auto_max_score, 6)
    least = round(float(min_score.rstrip("%")) * (most / 100 if min_score.endswith("%") else 1), 6)
    if least > most:
        raise UserError(f"No notebook can reach --min-score {min_score}: there are {most:g} automatic points.")
    if short := (result.score or 0) < least:
        click.echo(f"{result.score:g} points is below the minimum of {least:g}.", err=True)
    return int(short)


def _saves(notebook: Path) -> Iterator[bool]:
    """Yields False at once, then True after each save, even one made while the notebook was being checked."""
    from watchfiles import watch

    def stamp() -> tuple[int, int] | None:
        return (info.st_mtime_ns, info.st_size) if notebook.exists() and (info := notebook.stat()).st_size else None

    seen = stamp()
    yield False
    click.echo(f"\nWatching {notebook}. Press Ctrl-C to stop.", err=True)
    # Editors save by renaming, so watch the folder.
    for _ in watch(notebook.resolve().parent, step=15, recursive=False, rust_timeout=500, yield_on_timeout=True):
        if (now := stamp()) not in (seen, None):
            seen = now
            yield True
