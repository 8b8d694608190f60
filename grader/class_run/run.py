"""The flow of `grade`: find the submissions, grade what changed, store each outcome and write the pages."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Literal

from ..errors import GraderError, Unreadable, UserError
from ..exercise import libraries, reads
from ..exercise.base import Exercise
from ..export import publish
from ..gradebook import Entry, Gradebook, changes, database, identity, open_gradebook
from ..gradebook.attempts import Attempts
from ..gradebook.book import Guide, Settings
from ..gradebook.marks import fingerprint
from ..grading.load import load
from ..intake import Intake, Roster, Submission, collect, folder_name, read_roster
from ..package import course
from ..report.terminal import progress
from ..result import Outcome


@dataclass(frozen=True)
class Options:
    """None keeps what the gradebook was last told."""

    jobs: int | None = None
    sandbox: bool = True
    cluster: str | None = None
    prune: bool = False
    regrade: bool = False
    replace: bool = False
    same_exercise: bool = False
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
    passed_over: dict[str, str]  # why the given work does not count, by student
    absent: list[str]  # in the gradebook but not among these submissions; removed if Options.prune
    moves: list[changes.Move]
    public: bool  # the exercise is built in, and the instructor has not yet been told what that means


@contextmanager
def grade(
    name: str, paths: Sequence[Path], out: Path, options: Options, waiting: Callable[[], None] = lambda: None
) -> Iterator[Run]:
    """Yields once the folder is up to date. Moved scores count as listed when the block ends."""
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
    find = partial(collect, exercise=exercise.name, skip=private, names=names, roster=roster or stored)
    _check_intake(intake := find(paths), paths, out)
    given = {one.student for one in intake.submissions}
    out.mkdir(parents=True, exist_ok=True)
    with open_gradebook(out, create=True, check=False) as book, database.lock(out, "grade", waiting):
        with book.writing():
            absent = [student for student in book.students() if student not in given]
            for student in absent if options.prune else []:
                changes.remove(book, student)
            _configure(book, exercise, options, roster, intake, read)
            attempts = Attempts(book, options.regrade, options.replace)
            for one in intake.submissions:
                attempts.offer(_entry(one, book.settings, options))
            pending = [one for one in intake.submissions if one.student in attempts.pending]
            outdated, places = _offer_outdated(attempts, options, find)
            changes.note_given(book, paths)
        pending += outdated
        if pending and (out / publish.GRADES).exists():
            publish.class_files(book)  # a run that is killed must not leave the old grades there
        try:
            if pending:
                _grade_pending(attempts, exercise, pending, options, [*paths, *places, *private])
        finally:
            publish.everything(book)
        unchanged = len(given.difference(attempts.pending, attempts.passed_over))
        absent = [student for student in absent if student not in attempts.pending]
        built_in = exercise.folder in {folder.resolve() for folder in course().values()}
        public = built_in and not book.stored("reported")
        yield Run(book, len(pending), unchanged, attempts.passed_over, absent, changes.moves(book), public)
        changes.reported(book)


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


def _configure(
    book: Gradebook, exercise: Exercise, options: Options, roster: Roster | None, intake: Intake, read: set[str]
) -> None:
    known = {entry.student: entry for entry in book.entries()}
    settings = _settings(book, exercise, options, read)
    _check_exercise(book, exercise, settings, options)
    aliases = _enrol(book, settings, roster, intake, known)
    _set_deadline(settings, options, aliases, intake, known)
    changes.configure(book, settings, roster.data if roster else None)


def _check_exercise(book: Gradebook, exercise: Exercise, new: Settings, options: Options) -> None:
    old = book.settings
    if old.exercise != exercise.name and set(book.graded()) | (book.ever_known() - set(book.pending())):
        raise UserError(f"{book.folder} holds the grades of {old.exercise}. Give {exercise.name} another --out.")
    if old.grading == new.grading or options.same_exercise or not book.graded():
        return
    if difference := identity.difference(book, new, exercise.question_names()):
        raise UserError(
            f"{book.folder} holds the grades of another exercise called {old.exercise}, with {difference}. "
            "Give this one another --out. If it is the same exercise, rewritten, add --same-exercise."
        )


def _settings(book: Gradebook, exercise: Exercise, options: Options, read: set[str]) -> Settings:
    old, folder, solution = book.settings, exercise.folder, exercise.solution_code()
    seed = old.seed if options.seed is None else None if options.seed == "none" else options.seed
    now = {name: reads.digest(folder / name) for name in {*old.reads, *read}}
    # From another folder, the exercise may reach other files outside it.
    moved = old.folder != str(folder) and any(Path(name).is_absolute() for name in old.reads)
    edition = fingerprint(old.edition, now) if moved or not old.reads.items() <= now.items() else old.edition
    named = {name: reads.digest(folder / name) for name in reads.named(exercise, solution)}
    inputs = exercise.digest, edition, named, libraries.digest(), exercise.private_seed if seed is None else seed
    return Settings(
        exercise=exercise.name,
        title=exercise.title,
        folder=str(folder),
        graded_names=list(exercise.outline.names),
        grading=fingerprint(inputs),
        reads=now,
        edition=edition,
        seed=seed,
        deadline=old.deadline,
        revealed=old.revealed if options.reveal is None else options.reveal,
        written={name: Guide.model_validate(one, from_attributes=True) for name, one in exercise.written.items()},
        starter=exercise.starter_code(),
        solution=solution,
    )


def _enrol(
    book: Gradebook, settings: Settings, given: Roster | None, intake: Intake, known: dict[str, Entry]
) -> dict[str, str]:
    """Applies the roster: the one given, or else the one stored. Returns the submission for each of its ids."""
    settings.ignored = intake.ignored
    roster = given or book.read_roster()
    if roster is None:
        return {}
    own_times = [(one.submitted_at, one.late) for one in intake.submissions]
    roster.apply(intake.submissions)
    for one, own in zip(intake.submissions, own_times, strict=True):
        if not given and (own != (one.submitted_at, one.late) or "draft" in one.source):
            # A stored sheet knows of the work that came with it, and nothing of later work.
            entries = [*book.pending_entries(one.student), known.get(one.student)]
            entry = next((entry for entry in entries if entry and entry.digest == one.digest), None)
            one.submitted_at, one.late = (entry.submitted_at, entry.late) if entry else own
            if not (entry and entry.source.get("draft")):
                one.source.pop("draft", None)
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


def _offer_outdated(
    attempts: Attempts, options: Options, find: Callable[[list[Path]], Intake]
) -> tuple[list[Submission], list[Path]]:
    """Looks where earlier runs did for work that was left out but needs a regrade. Returns it, and where it lies."""
    book, found, places = attempts.book, [], []
    entries = map(book.entry, set(book.graded()).difference(book.pending()))
    wanted = {entry.student: entry for entry in entries if entry.grading != book.settings.grading}
    for earlier in book.given():
        paths, submissions = [path for path in earlier if os.path.exists(path)], []
        with suppress(UserError, OSError):
            submissions = find(paths).submissions if wanted and paths else []
        same = [one for one in submissions if one.student in wanted and wanted[one.student].digest == one.digest]
        for one in same:
            new = _entry(one, book.settings, options)
            attempts.offer(replace(wanted.pop(one.student), grading=new.grading, inputs=new.inputs))
        found += same
        places += paths if same else []
    return found, places


def _grade_pending(
    attempts: Attempts, exercise: Exercise, pending: list[Submission], options: Options, hidden: list[Path]
) -> None:
    from ..grading.batch import grade_all

    book = attempts.book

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
    )
    with closing(outcomes), progress(len(pending)) as advance:
        for submission, outcome in outcomes:
            attempts.record(submission.student, outcome, _modules(submission, outcome))
            publish.pages(book, [submission.student])
            advance()


def _modules(submission: Submission, outcome: Outcome) -> str:
    """A digest of the student's own modules that the notebook names; empty if there are none."""
    found = {}
    if outcome.code and any(file.is_zip or file.key.endswith(".py") for file in submission.files):
        words = set(re.findall(r"\w+", " ".join(outcome.code)))
        with suppress(Unreadable, GraderError):
            files = {
                PurePosixPath(key): data for key, data in submission.read().items() if key not in outcome.result.files
            }
            found = {
                it.name: ascii(data.split()) for it, data in files.items() if it.suffix == ".py" and it.stem in words
            }
    return fingerprint(found) if found else ""
