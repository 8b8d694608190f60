"""The flow of `grade`: find the submissions, grade what changed, store each outcome and write the pages."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..errors import UserError
from ..exercise import reads
from ..exercise.base import Exercise
from ..export import publish
from ..gradebook import Entry, Gradebook, changes, database, open_gradebook
from ..gradebook.attempts import Attempts
from ..gradebook.book import Settings
from ..gradebook.code import contents
from ..gradebook.marks import fingerprint
from ..gradebook.renamed import renamed
from ..grading.load import load
from ..intake import Intake, Roster, Submission, collect, folder_name, read_roster
from ..package import course
from ..report.terminal import progress
from .settings import Options, configure


@dataclass
class ClassRun:
    book: Gradebook
    graded: int
    unchanged: int
    passed_over: dict[str, str]  # why the given work does not count, by student
    absent: list[str]  # in the gradebook but not among these submissions; removed if Options.prune
    renamed: dict[str, str]  # the new id by the old one
    moves: list[changes.Move]
    lacking: dict[str, set[str]]  # by student who lost points in this run, the packages that could not be imported
    public: bool  # the exercise is built in, and the instructor has not yet been told what that means


@contextmanager
def grade(
    name: str, paths: Sequence[Path], out: Path, options: Options, waiting: Callable[[], None] = lambda: None
) -> Iterator[ClassRun]:
    """Grades the class, and yields once the folder is up to date. Changed scores count as reported after the block."""
    exercise = load(name)
    _check_folder(out, paths)
    private = [out, *([options.roster] if options.roster else [])]
    roster = read_roster(options.roster) if options.roster else None
    stored = None
    if (out / database.FILE).exists():
        with open_gradebook(out) as book:  # a damaged one is refused here
            stored = book.read_roster()
    read: set[str] = set()
    with reads.watching(exercise, read, [*paths, *private]):  # finding the graded names may run the exercise
        names = exercise.outline.names
    find = partial(
        collect, exercise=exercise.name, skip=private, names=names, roster=roster or stored, limits=exercise.limits
    )
    _check_intake(intake := find(paths), paths, out)
    given = {one.student for one in intake.submissions}
    out.mkdir(parents=True, exist_ok=True)
    with open_gradebook(out, create=True, check=False) as book:
        offer = partial(_offer, book, exercise, options, roster, intake, read)

        def wait() -> None:
            _record_as_pending(book, exercise, offer)
            waiting()

        with database.lock(out, "grade", wait):
            with book.writing():
                attempts, absent, ids = offer()
                changes.note_given(book, paths)
                stopped = set(book.pending())
            pending = [one for one in intake.submissions if one.student in attempts.pending]
            try:
                lacking = _grade_pending(attempts, exercise, pending, options, [*paths, *private])
                with book.writing():
                    left_out, found, places = _offer_left_out(book, stopped, options, find)
                lacking |= _grade_pending(left_out, exercise, found, options, [*paths, *places, *private])
            except UserError:
                if not book.graded():  # a first run that is refused has no old grade to hold back
                    attempts.withdraw()
                raise
            finally:
                publish.everything(book)
            graded = attempts.pending.keys() | left_out.pending.keys()
            unchanged = len(given.difference(graded, attempts.passed_over))
            absent = sorted(set(absent).difference(graded, book.outdated()))
            built_in = exercise.folder in {folder.resolve() for folder in course().values()}
            public = built_in and not book.stored("reported")
            moves = changes.moves(book)
            yield ClassRun(book, len(graded), unchanged, attempts.passed_over, absent, ids, moves, lacking, public)
            changes.reported(book)


class _Offered(NamedTuple):
    attempts: Attempts
    absent: list[str]
    renamed: dict[str, str]


def _offer(
    book: Gradebook, exercise: Exercise, options: Options, roster: Roster | None, intake: Intake, read: set[str]
) -> _Offered:
    """Stores the settings, and records the work that needs grading as pending."""
    ids = renamed(book, intake.submissions, roster or book.read_roster())
    for old, new in ids.items():
        changes.rename(book, old, new)
    absent = sorted(set(book.students()).difference(one.student for one in intake.submissions))
    for student in absent if options.prune else []:
        changes.remove(book, student)
    configure(book, exercise, options, roster, intake, read)
    attempts = Attempts(book, options.regrade, options.replace)
    for one in intake.submissions:
        attempts.offer(_entry(one, book.settings, options))
    return _Offered(attempts, absent, ids)


def _record_as_pending(book: Gradebook, exercise: Exercise, offer: Callable[[], _Offered]) -> None:
    """Records the work as pending before this run waits for another, in case it is stopped. No setting changes."""
    with book.writing():
        if book.settings.exercise == exercise.name:
            with database.undone(book.db):
                attempts = offer().attempts
            for entry in attempts.pending.values():
                changes.insert_entry(book, "pending", entry)
    publish.everything(book)


def _check_intake(intake: Intake, paths: Sequence[Path], out: Path) -> None:
    if not intake.submissions:
        left = "".join(f"\n  {path}: {why}" for path, why in intake.ignored[:10])
        raise UserError(f"No submissions were found in {', '.join(map(str, paths[:3]))}.{left}")
    given = {path.resolve() for path in paths}
    for page in given & {(out / folder_name(one.student)).resolve() for one in intake.submissions}:
        raise UserError(f"A feedback page would be written into the work in {page}. Choose another --out.")


def _check_folder(out: Path, paths: Sequence[Path]) -> None:
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file. --out takes a folder.")
    if any(out.resolve() == path.resolve() for path in paths):
        raise UserError(f"{out} is given both as submissions and as --out. Choose a folder of its own for --out.")
    for name in () if (out / database.FILE).exists() else (publish.GRADES, publish.INDEX):
        if (out / name).exists():
            raise UserError(f"{out / name} would be overwritten, and no gradebook is beside it. Choose another --out.")


def _entry(one: Submission, settings: Settings, options: Options) -> Entry:
    inputs = fingerprint(one.digest, one.notes, settings.grading, options.sandbox)
    facts = one.student, one.name, one.platform, one.origin, one.submitted_at, one.late, one.source
    return Entry(*facts, digest=one.digest, grading=settings.grading, inputs=inputs)


def _offer_left_out(
    book: Gradebook, stopped: set[str], options: Options, find: Callable[[list[Path]], Intake]
) -> tuple[Attempts, list[Submission], list[Path]]:
    """Finds stored work that still needs a regrade, in the paths of earlier runs. Returns it, and those paths.

    `stopped` holds those who were pending as this run began, perhaps from a regrade that was stopped.
    """
    attempts, found, places, wanted = Attempts(book), [], [], {}
    for entry in map(book.entry, book.graded()):
        pending = {one.digest for one in book.pending_entries(entry.student)}
        was_stopped = entry.student in stopped and pending == {entry.digest}
        if was_stopped or (not pending and entry.grading != book.settings.grading):
            wanted[entry.student] = entry
    origins = sorted({_on_disk(Path(entry.origin)) for entry in wanted.values()})  # all that format 1 knows
    for earlier in (*book.given(), origins):
        paths, submissions = [path for path in earlier if os.path.exists(path)], []
        with suppress(UserError, OSError):
            submissions = find(paths).submissions if wanted and paths else []
        same = [one for one in submissions if one.student in wanted and wanted[one.student].digest == one.digest]
        for one in same:
            new = _entry(one, book.settings, options)
            attempts.offer(replace(wanted.pop(one.student), grading=new.grading, inputs=new.inputs))
        found += [one for one in same if one.student in attempts.pending]
        places += paths if same else []
    return attempts, found, places


def _on_disk(origin: Path) -> Path:
    """The zip that holds the path, or else the path itself."""
    return next(filter(os.path.isfile, origin.parents), origin)


def _grade_pending(
    attempts: Attempts, exercise: Exercise, pending: list[Submission], options: Options, hidden: list[Path]
) -> dict[str, set[str]]:
    """Grades and stores the work. Returns the packages that could not be imported, by student who lost points."""
    lacking: dict[str, set[str]] = {}
    if not pending:
        return lacking
    from ..grading.batch import grade_all

    book, names = attempts.book, exercise.outline.names
    if (book.folder / publish.GRADES).exists():
        publish.class_files(book)  # a run that is killed must not leave the old grades there

    @contextmanager
    def building() -> Iterator[None]:
        read: set[str] = set()
        with reads.watching(exercise, read, hidden):
            yield
        found = {name: reads.digest(exercise.folder / name) for name in read - book.settings.reads.keys()}
        changes.configure(book, book.settings.model_copy(update={"reads": book.settings.reads | found}))

    outcomes = grade_all(
        exercise,
        pending,
        seed=exercise.private_seed if book.settings.seed is None else book.settings.seed,
        jobs=options.jobs,
        sandbox=options.sandbox,
        hidden=hidden,
        cluster=options.cluster,
        building=building,
        starter=book.settings.starter,
    )
    with closing(outcomes), progress(len(pending)) as advance:
        for submission, outcome in outcomes:
            result = outcome.result
            has_notebook = result.status != "unreadable" and (
                bool(result.score) or submission.has_notebook(names, exercise.limits)
            )
            attempts.record(submission.student, outcome, contents(submission, outcome), has_notebook)
            publish.pages(book, [submission.student])
            if outcome.missing and result.score != result.auto_max_score:
                lacking[submission.student] = outcome.missing
            advance()
    return lacking
