"""The export command's work: writes the files, and says what was written and who was left out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from ..errors import UserError
from ..gradebook import Gradebook, open_gradebook
from ..intake import Roster, read_roster
from ..intake.sheet import OWN_ID
from ..text import count
from . import publish
from .columns import choose_column
from .feedback import undelivered, write_feedback
from .grades import Assignment, class_table, read_assignment
from .table import UNMATCHED, write_table
from .totals import write_totals
from .upload import fill, write_upload

# Where an instructor gets each platform's sheet, for messages.
_SHEETS = {
    "canvas": "Canvas's gradebook export (Grades > Export)",
    "moodle": "Moodle's grading worksheet for this assignment (Download grading worksheet)",
    "blackboard": "Blackboard's Grade Center download (Work Offline > Download)",
    "brightspace": "Brightspace's grades export (Grades > Enter Grades > Export), with names and points",
}
_STATES = {
    "unmarked": "unmarked answers (run `bayesgrade review`)",
    "grader-error": "grader-error (grade again)",
    "pending": "pending, as grading has not finished or is out of date (give their work to `bayesgrade grade` again)",
}


def export(
    folders: Sequence[Path], to: str, sheet: Path | None, out: Path | None, columns: Sequence[str], scale: bool | None
) -> list[str]:
    """Writes the files, and returns the lines of the report."""
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise UserError("A folder is given twice, and would count twice.")
    with ExitStack() as stack:
        books = [stack.enter_context(open_gradebook(folder)) for folder in folders]
        # The locks are taken in a fixed order, so that two exports cannot block each other.
        for book in sorted(books, key=lambda book: book.folder.resolve()):
            stack.enter_context(publish.held(book))
        return list(_write(books, to, sheet, out, columns, scale))


def _write(
    books: list[Gradebook], to: str, sheet: Path | None, out: Path | None, columns: Sequence[str], scale: bool | None
) -> Iterator[str]:
    folders, assignments = [book.folder for book in books], [read_assignment(book) for book in books]
    name = f"{to}-grades.csv" if to != "csv" else "grades.csv" if len(folders) == 1 else "totals.csv"
    path = out or (folders[0] if len(folders) == 1 else Path())
    if path.is_dir() or not path.suffix:
        path /= name
    if path.suffix.lower() not in (".csv", ".txt") or (sheet and path.resolve() == sheet.resolve()):
        raise UserError(f"Will not write the grades to {path}. Give --out a folder, or a new file that ends in .csv.")
    roster = read_roster(sheet) if sheet else None
    if to == "csv":
        if columns or scale is not None:
            raise UserError("--column and --scale are for a platform's sheet, not for --to csv.")
        yield from _table(path, books, assignments, roster)
    else:
        yield from _platform(path, assignments, _sheet_for(to, roster, assignments), columns, scale)
    for book, assignment in zip(books, assignments, strict=True):
        if notice := book.untimed_notice():
            yield f"In {book.folder}, {notice}"
        if drafts := [str(grade) for grade in assignment.grades if grade.source.get("draft")]:
            yield f"Graded as drafts, never submitted: {_some(drafts)}"
        if flagged := [str(grade) for grade in assignment.grades if grade.flagged]:
            yield f"Flagged for a look in `bayesgrade review {assignment.folder}`: {_some(flagged)}"


def _table(path: Path, books: list[Gradebook], assignments: list[Assignment], roster: Roster | None) -> Iterator[str]:
    if len(assignments) > 1:
        number, unmatched = write_totals(path, assignments, roster)
        yield f"Wrote {path}: totals for {count(number, 'student')}."
        if unmatched:
            yield f'  Not matched to the roster (put the id in a column "{OWN_ID}" of --sheet): {_some(unmatched)}'
    else:
        rows = class_table(books[0], roster)
        write_table(path, rows)
        yield f"Wrote {path}: {count(sum(row[2] == 'graded' for row in rows), 'grade')}."
        if doubled := [str(row[0]) for row in rows if str(row[0]).endswith(UNMATCHED)]:
            yield f"  Handed in alone by a member of a team, whose own row has the team's grade: {_some(doubled)}"
    blank = defaultdict(list)
    for assignment in assignments:
        for grade in assignment.grades:
            if grade.score is None:
                blank[grade.state].append(f"{grade} in {assignment.folder}" if len(assignments) > 1 else str(grade))
    yield from _left_out(blank)


def _sheet_for(platform: str, given: Roster | None, assignments: list[Assignment]) -> Roster:
    if platform == "moodle" and len(assignments) > 1:
        raise UserError("A Moodle worksheet holds one assignment. Export each folder by itself, or use --to csv.")
    stored = (one.roster for one in reversed(assignments) if one.roster and one.roster.platform == platform)
    roster = given or next(stored, None)
    if roster is None:
        raise UserError(f"There is no sheet to fill. Give --sheet {_SHEETS[platform]}.")
    if roster.platform != platform:
        seems = "" if roster.platform == "plain" else f" It looks like {roster.platform.title()}'s."
        raise UserError(f"{roster.name} is not {_SHEETS[platform]}.{seems}")
    return roster


def _platform(
    path: Path, assignments: list[Assignment], roster: Roster, asked: Sequence[str], scale: bool | None
) -> Iterator[str]:
    if len(asked) not in (0, 1, len(assignments)):
        raise UserError("Give --column once for each folder, or once in all for their total.")
    groups = [assignments] if len(asked) == 1 else [[assignment] for assignment in assignments]
    columns = [
        choose_column(roster, group[0].exercise, group[0].title, asked[index] if asked else None)
        for index, group in enumerate(groups)
    ]
    if len(set(columns)) < len(columns):
        raise UserError("Two folders would fill one column. Give --column for each, or once in all for their total.")
    filled = [fill(roster, column, group, scale) for column, group in zip(columns, groups, strict=True)]
    write_upload(path, roster, filled)
    for one in filled:
        yield f'Wrote {path}: {count(len(one.scores), "grade")} in "{one.column.title}".'
        yield from _left_out(one.left_out)
    for assignment in assignments:
        folder = path.parent if len(assignments) == 1 else assignment.folder
        start = path.stem.removesuffix("-grades") if len(assignments) == 1 else roster.platform
        archive = folder / f"{start}-feedback.zip"
        if pages := write_feedback(archive, assignment, roster.platform):
            yield f"Wrote {archive}: {count(pages, 'feedback page')}."
            if others := undelivered(assignment, roster.platform):
                yield f"  Not in the zip, so hand out their feedback.html yourself: {_some(list(map(str, others)))}"
        else:
            yield f"{roster.platform.title()} takes no feedback zip here. The pages are in {assignment.folder}."


def _left_out(people: dict[str, list[str]]) -> Iterator[str]:
    for why, who in people.items():
        yield f"  No grade for {count(len(who), 'student')}, {_STATES.get(why, why)}: {_some(who)}"


def _some(names: list[str]) -> str:
    return "; ".join(names[:10]) + (f"; and {len(names) - 10:,} more" if len(names) > 10 else "")
