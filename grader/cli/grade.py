import json
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..text import count, printable

if TYPE_CHECKING:
    from ..class_run.run import ClassRun

MOST_LISTED = 10


def _seed(ctx: click.Context, param: click.Parameter, text: str | None) -> int | str | None:
    if text is None or text == "none":
        return text
    if not (text.isdecimal() and len(text) <= 18):
        raise click.BadParameter("give a whole number of up to 18 digits, or none.")
    return int(text)


def _extensions(ctx: click.Context, param: click.Parameter, texts: Sequence[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in texts:
        student, _, until = (part.strip() for part in text.rpartition("="))
        if not student:
            raise click.BadParameter(f'write "{printable(text)}" like s001=2d or s001="2026-03-05 12:00".')
        if found.setdefault(student, until) != until:
            raise click.BadParameter(f"{printable(student)} is given two different extensions.")
    return found


@click.command()
@click.argument("exercise")
@click.argument("submissions", nargs=-1, required=True, type=click.Path(exists=True, readable=False, path_type=Path))
@click.option("--out", required=True, metavar="FOLDER", type=Path, help="Where the gradebook and the pages go.")
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Notebooks graded at once. [default: all cores]")
@click.option("--json", "as_json", is_flag=True, help="Print the results as a JSON list, and nothing else.")
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The platform's own gradebook export, to show who is missing.",
)
@click.option("--due", metavar="TIME", help='Such as "2026-03-02 23:59 Europe/London".')
@click.option("--late-penalty", metavar="RULE", help='Such as 20%, 0.5pt/hour or "10%/day up to 50%".')
@click.option("--grace", metavar="SPAN", help="Lateness that is forgiven, such as 15m.")
@click.option(
    "--extension",
    "extensions",
    metavar="STUDENT=UNTIL",
    multiple=True,
    callback=_extensions,
    help='Such as s001=2d or s001="2026-03-05 12:00". May be repeated.',
)
@click.option("--seed", metavar="N", callback=_seed, help="Draw the inputs from this seed, not the private one.")
@click.option(
    "--reveal/--no-reveal",
    default=None,
    help="Show students the fixed answers and hidden cases, or withhold them again. Runs no notebook.",
)
@click.option("--regrade", is_flag=True, help="Grade all these submissions again, changed or not. Marks are kept.")
@click.option(
    "--replace", is_flag=True, help="Take these attempts even where older than the stored ones, or unreadable."
)
@click.option(
    "--same-exercise", is_flag=True, help="Accept an exercise that has changed so much that it looks like another."
)
@click.option("--prune", is_flag=True, help="Drop students who are not among these submissions. Their marks are kept.")
@click.option("--sandbox/--no-sandbox", default=True, help="Confine students' code. Turn off only for code you trust.")
@click.option("--cluster", metavar="ADDRESS", help="Grade on this Dask scheduler's workers.")
def command(exercise: str, submissions: tuple[Path, ...], out: Path, as_json: bool, **options: Any) -> None:
    """Grade a class, or what has changed since last time.

    EXERCISE is a built-in name, or your own notebook or folder. SUBMISSIONS are a platform's zip as downloaded, folders
    or notebooks.

    The folder remembers the roster, the seed, --reveal and the deadline options. To remove a seed or a deadline
    option, give it the value "none".
    """
    from ..class_run import run as class_run
    from ..gradebook.overview import totals
    from ..report.terminal import show_class, show_lines

    def waiting() -> None:
        click.echo(f"Another run is grading into {out}. Waiting for it to end.", err=True)

    with class_run.grade(exercise, submissions, out, class_run.Options(**options), waiting) as run:
        if as_json:
            _print_json(run)
        else:
            show_class(run.book.results())
        rows = totals(run.book)
        show_lines(_notices(run, rows, options["prune"]), stderr=as_json)
        errors = sum(row["status"] == "grader-error" for row in rows)
    if errors:
        advice = "Deal with any cause that is named, and run again."
        click.echo(f"Error: the grader failed on {count(errors, 'submission')}. {advice}", err=True)
        raise SystemExit(2)


def _print_json(run: "ClassRun") -> None:
    for number, result in enumerate(run.book.results()):
        click.echo(("," if number else "[") + json.dumps(result.model_dump(mode="json")))
    click.echo("]")


def _notices(run: "ClassRun", rows: list[dict[str, Any]], pruned: bool) -> Iterator[str]:
    book, settings = run.book, run.book.settings
    flagged = [row["student"] for row in rows if row["flags"]]
    drafts = [f"{one.student} {one.name}" for one in book.entries() if one.source.get("draft")]
    passed_over = [f"{student}: {why}" for student, why in run.passed_over.items()]
    absent = "removed" if pruned else "kept as graded before (--prune drops them)"
    if run.unchanged:
        yield f"Graded {run.graded:,} now; {run.unchanged:,} unchanged."
    if str(settings.deadline):
        late = sum(row["late"] for row in rows)
        yield f"Deadline: {settings.deadline}. {late:,} late. {book.untimed_notice()}".strip()
    yield from _listed("Scores that moved", [f"{move.student}: {move}" for move in run.moves], most=len(run.moves))
    yield from _listed("Not taken, so the stored attempt counts (--replace takes them)", passed_over, len(passed_over))
    yield from _listed(
        "Pending from a run that was stopped or is waiting, with no grade until that work is given again",
        book.pending(),
    )
    yield from _listed(
        "Graded with an earlier exercise, libraries or seed, so with no grade until that work is given again",
        sorted(set(book.outdated()).difference(book.pending())),
    )
    yield from _listed(
        "Lost points, and import what is not installed here (if you allow it, install it and run again)",
        [f"{student}: {', '.join(sorted(names))}" for student, names in sorted(run.lacking.items())],
    )
    yield from _listed("Now under another id, with their marks", [f"{old} → {new}" for old, new in run.renamed.items()])
    yield from _listed("Graded as drafts, never submitted", drafts)
    yield from _listed("Flagged for a look in review", flagged)
    yield from _listed(f"Not among these submissions, and {absent}", run.absent)
    yield from _listed("On the roster, with no submission", [f"{id} {name}" for id, name in settings.missing.items()])
    yield from _listed("Not matched to the roster", [f"{id} {why}" for id, why in settings.unmatched.items()])
    yield from _listed("Files left aside", [f"{path}: {why}" for path, why in settings.ignored])
    yield ""
    if run.public:
        yield f"{settings.exercise} is built in, so its answers are public: `bayesgrade solution` gives them to anyone."
    if settings.revealed:
        yield "Students' pages show fixed answers and hidden cases. --no-reveal withholds them again."
    else:
        yield "Students' pages withhold fixed answers and hidden cases. After the deadline, run again with --reveal."
    yield f"Overview and feedback: {book.folder / 'index.html'}"
    yield f"To mark and review: bayesgrade review {shlex.quote(str(book.folder))}"


def _listed(heading: str, items: Sequence[str], most: int = MOST_LISTED) -> Iterator[str]:
    if items:
        yield f"\n{heading} ({len(items):,}):"
        yield from (f"  {' '.join(item.split())}" for item in items[:most])
    if len(items) > most:
        yield f"  … and {len(items) - most:,} more"
