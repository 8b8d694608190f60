"""The flow of `grade`: find the submissions, grade what changed, store each outcome and write the pages."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from bayesgrade import exercise as exercises
from bayesgrade.errors import UserError
from bayesgrade.exercise.base import Exercise
from bayesgrade.export import publish
from bayesgrade.gradebook import Entry, Gradebook, changes, database, open_gradebook
from bayesgrade.gradebook.book import Guide, Settings
from bayesgrade.gradebook.marks import fingerprint
from bayesgrade.intake import Intake, Roster, Submission, collect, folder_name, read_roster
from bayesgrade.report.terminal import progress


@dataclass(frozen=True)
class Options:
    """None keeps what the gradebook was last told."""

    jobs: int | None = None
    sandbox: bool = True
    cluster: str | None = None
    prune: bool = False
    reveal: bool | None = None
    seed: int | Literal["none"] | None = None
    roster: Path | None = None
    due: str | None = None
    grace: str | None = None
    late_penalty: str | None = None
    extensions: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Run:
    book: Gradebook
    graded: int
    unchanged: int
    absent: list[str]  # in the gradebook but not among these submissions; removed if Options.prune
    moves: list[changes.Move]
    public: bool  # the exercise is built in, and the instructor has not yet been told what that means


@contextmanager
def grade(
    name: str, paths: Sequence[Path], out: Path, options: Options, waiting: Callable[[], None] = lambda: None
) -> Iterator[Run]:
    """Yields once the folder is up to date. Moved scores count as listed when the block ends."""
    exercise = exercises.load(name)
    _check_folder(out, paths)
    private = [out, *([options.roster] if options.roster else [])]
    roster = read_roster(options.roster) if options.roster else None
    intake = collect(paths, exercise.name, private, exercise.outline.names)
    if not intake.submissions:
        left = "".join(f"\n  {path}: {why}" for path, why in intake.ignored[:10])
        raise UserError(f"No submissions were found in {', '.join(map(str, paths[:3]))}.{left}")
    given = {path.resolve() for path in paths}
    for page in given & {(out / folder_name(one.student)).resolve() for one in intake.submissions}:
        raise UserError(f"A feedback page would be written into the work in {page}. Choose another --out.")
    out.mkdir(parents=True, exist_ok=True)
    with open_gradebook(out, create=True) as book, database.lock(out, "grade", waiting):
        with book.writing():
            known = {entry.student: entry for entry in book.entries()}
            absent = sorted(known.keys() - {submission.student for submission in intake.submissions})
            for student in absent if options.prune else []:
                changes.remove(book, known.pop(student).student)
            settings = _settings(book, exercise, options)
            aliases = _enrol(book, settings, roster, intake, known)
            _set_deadline(settings, options, aliases, intake, known)
            changes.configure(book, settings, roster.data if roster else None)
            entries = {one.student: _entry(one, settings, options) for one in intake.submissions}
            pending = _what_changed(book, intake.submissions, entries, known)
        if pending:
            _grade_pending(book, exercise, pending, entries, options, [*paths, *private])
        publish.everything(book)
        built_in = exercise.folder in {folder.resolve() for folder in exercises.builtin_folders().values()}
        public = built_in and not book.stored("reported")
        yield Run(book, len(pending), len(entries) - len(pending), absent, changes.moves(book), public)
        changes.reported(book)


def _check_folder(out: Path, paths: Sequence[Path]) -> None:
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file. --out takes a folder.")
    if any(out.resolve() == path.resolve() for path in paths):
        raise UserError(f"{out} is given both as submissions and as --out. Choose a folder of its own for --out.")
    for name in () if (out / database.FILE).exists() else (publish.GRADES, publish.INDEX):
        if (out / name).exists():
            raise UserError(f"{out / name} would be overwritten, and no gradebook is beside it. Choose another --out.")


def _settings(book: Gradebook, exercise: Exercise, options: Options) -> Settings:
    old = book.settings
    if (
        old.exercise != exercise.name
        and book.db.execute("SELECT 1 FROM submissions UNION SELECT 1 FROM marks").fetchone()
    ):
        raise UserError(f"{book.folder} holds the grades of {old.exercise}. Give {exercise.name} another --out.")
    seed = old.seed if options.seed is None else None if options.seed == "none" else options.seed
    return Settings(
        exercise=exercise.name,
        title=exercise.title,
        grading=fingerprint(exercise.digest, exercise.private_seed if seed is None else seed),
        seed=seed,
        deadline=old.deadline,
        revealed=old.revealed if options.reveal is None else options.reveal,
        written={name: Guide.model_validate(one, from_attributes=True) for name, one in exercise.written.items()},
        starter=exercise.starter_code(),
        solution=exercise.solution_code(),
    )


def _enrol(
    book: Gradebook, settings: Settings, given: Roster | None, intake: Intake, known: dict[str, Entry]
) -> dict[str, str]:
    """Applies the roster: the one given, or else the one stored. Returns the submission for each of its ids."""
    settings.ignored = intake.ignored
    stored = book.roster()
    roster = given or (Roster(*stored) if stored else None)
    if roster is None:
        return {}
    own_times = [(one.submitted_at, one.late) for one in intake.submissions]
    roster.apply(intake.submissions)
    for one, own in zip(intake.submissions, own_times, strict=True):
        if not given and own != (one.submitted_at, one.late):
            # A stored sheet knows the times of the work that came with it, and nothing of later work.
            entry = known.get(one.student)
            one.submitted_at, one.late = (
                (entry.submitted_at, entry.late) if entry and entry.digest == one.digest else own
            )
    matching = roster.match((known | {one.student: one for one in intake.submissions}).values())
    settings.roster_name, settings.missing, settings.unmatched = roster.name, matching.missing, matching.unmatched
    return matching.aliases()


def _set_deadline(
    settings: Settings, options: Options, aliases: dict[str, str], intake: Intake, known: dict[str, Entry]
) -> None:
    """An extension given under the roster's id follows the student to the id that their work comes under."""
    students = {*known, *(one.student for one in intake.submissions)}

    def by_student(extensions: Mapping[str, str]) -> dict[str, str]:
        return {who if who in students else aliases.get(who, who): until for who, until in extensions.items()}

    old = settings.deadline.model_copy(update={"extensions": by_student(settings.deadline.extensions)})
    given = by_student(options.extensions)
    settings.deadline = old.changed(options.due, options.grace, options.late_penalty, given)
    for student in given.keys() - {*students, *settings.missing, *old.extensions}:
        raise UserError(
            f"Cannot extend the deadline for {student}: no submission or row of the roster has that id. "
            f"Ids here look like {intake.submissions[0].student}."
        )
    if settings.deadline.policy and not settings.deadline.due and all(one.late is None for one in intake.submissions):
        raise UserError("These submissions carry no late marks, so a late penalty needs --due.")


def _entry(one: Submission, settings: Settings, options: Options) -> Entry:
    inputs = fingerprint(one.digest, one.notes, settings.grading, options.sandbox)
    facts = one.student, one.name, one.platform, one.origin, one.submitted_at, one.late, one.source
    return Entry(*facts, digest=one.digest, grading=settings.grading, inputs=inputs)


def _what_changed(
    book: Gradebook, submissions: list[Submission], entries: dict[str, Entry], known: dict[str, Entry]
) -> list[Submission]:
    """The submissions to grade. A new name or time needs no kernel, and is stored at once."""
    failed = {row[0] for row in book.db.execute("SELECT student FROM totals WHERE status = 'grader-error'")}
    pending = []
    for submission in submissions:
        new, old = entries[submission.student], known.get(submission.student)
        if old is None or old.inputs != new.inputs or new.student in failed:
            pending.append(submission)
        elif replace(new, source=fingerprint(new.source)) != replace(old, source=fingerprint(old.source)):
            changes.record(book, new)
    return pending


def _grade_pending(
    book: Gradebook,
    exercise: Exercise,
    pending: list[Submission],
    entries: dict[str, Entry],
    options: Options,
    hidden: list[Path],
) -> None:
    from bayesgrade.batch import grade_all

    seed = exercise.private_seed if book.settings.seed is None else book.settings.seed
    outcomes = grade_all(
        exercise, pending, seed=seed, jobs=options.jobs, sandbox=options.sandbox, hidden=hidden, cluster=options.cluster
    )
    with closing(outcomes), progress(len(pending)) as advance:
        for submission, outcome in outcomes:
            changes.record(book, entries[submission.student], outcome)
            publish.pages(book, [submission.student])
            advance()
