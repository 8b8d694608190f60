from collections.abc import Iterator
from pathlib import Path

import click


@click.command()
@click.argument("notebook", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--exercise", help="A built-in name, or the path of an exercise. [default: found from the notebook]")
@click.option("--question", "questions", multiple=True, metavar="NAME", help="Check only this one. May be repeated.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Write the feedback page to this file.")
@click.option("--open", "browse", is_flag=True, help="Open the feedback page in a browser.")
@click.option("--watch", is_flag=True, help="Check again each time the notebook is saved.")
@click.option("--seed", type=click.IntRange(0), help="Draw the inputs from this seed, not the public one.")
def command(
    notebook: Path,
    exercise: str | None,
    questions: tuple[str, ...],
    as_json: bool,
    html: Path | None,
    browse: bool,
    watch: bool,
    seed: int | None,
) -> None:
    """Check one notebook, and say what is wrong with it.

    Exits with 0 if every automatic question passed, 1 if some failed, and 2 if the notebook could not be checked.
    """
    from bayesgrade.selfcheck import checker

    if html and html.resolve() == notebook.resolve():
        raise click.UsageError("--html would overwrite the notebook.")
    html = html or (notebook.with_suffix(".feedback.html") if browse else None)
    with checker(notebook, exercise, questions, seed, page=bool(html)) as check:
        from bayesgrade.report.page import feedback_page
        from bayesgrade.report.terminal import show_result

        for again in _saves(notebook) if watch else [False]:
            outcome = check()
            result = outcome.result
            if html:
                html.parent.mkdir(parents=True, exist_ok=True)
                html.write_text(feedback_page(result, outcome.notebook_html), encoding="utf-8")
                result.report = str(html)
            if as_json:
                click.echo(result.model_dump_json(ensure_ascii=True))
            else:
                if again:
                    click.clear()
                show_result(result)
            if browse and html and not again:
                click.launch(html.resolve().as_uri())
            if not result.exercise:
                break
    failed = any(question.status == "failed" for question in result.questions)
    raise SystemExit(2 if result.status != "graded" else int(failed))


def _saves(notebook: Path) -> Iterator[bool]:
    """False at once, then True after each save, also one made while the notebook was being checked."""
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
