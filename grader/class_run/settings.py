"""Turns what `grade` is told into the gradebook's settings, or refuses it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..errors import UserError
from ..exercise import libraries, reads
from ..exercise.base import Exercise
from ..gradebook import Entry, Gradebook, changes, identity
from ..gradebook.book import Guide, Settings
from ..gradebook.marks import fingerprint
from ..intake import Intake, Roster
from ..notebook.set_up import set_up_code


@dataclass(frozen=True)
class Options:
    """The options of `grade`. None keeps the value that the gradebook has stored."""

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


def configure(
    book: Gradebook, exercise: Exercise, options: Options, roster: Roster | None, intake: Intake, read: set[str]
) -> None:
    known = {entry.student: entry for entry in book.entries()}
    for one in intake.submissions:
        if one.student in known and (former := known[one.student].source.get("former")):
            one.source["former"] = former  # the roster may still name the work by such an id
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
    # If the exercise has moved, the files that it reads outside its folder may be other ones.
    moved = old.folder != str(folder) and any(Path(name).is_absolute() for name in old.reads)
    edition = fingerprint(old.edition, now) if moved or not old.reads.items() <= now.items() else old.edition
    named = {name: reads.digest(folder / name) for name in reads.named(exercise, solution)}
    inputs = exercise.digest, edition, named, libraries.digest(), exercise.private_seed if seed is None else seed
    given, worked = exercise.modules()
    return Settings(
        exercise=exercise.name,
        title=exercise.title,
        folder=str(folder),
        grading=fingerprint(inputs),
        reads=now,
        edition=edition,
        seed=seed,
        deadline=old.deadline,
        revealed=old.revealed if options.reveal is None else options.reveal,
        written={name: Guide.model_validate(one, from_attributes=True) for name, one in exercise.written.items()},
        starter=[*exercise.starter_code(), set_up_code(exercise.name), *given],
        solution=solution + worked,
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
            # A stored roster's times are right only for the work that came with it, and not for later work.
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
    """Sets the deadline. An extension given under a roster's id is stored under the id of that student's work."""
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
