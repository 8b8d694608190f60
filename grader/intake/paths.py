"""Finds the submissions in whatever files and folders the instructor names."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from ..errors import UserError
from ..limits import Limits
from ..notebook.read import is_notebook_name
from .attempts import may_hold_work, settle
from .files import ZIP_ERRORS, File, Ignored, clean, escapes, list_folder, list_zip
from .folders import TIMESTAMP, from_assignment, from_folder, from_nbgrader, from_plain, is_paperwork, stem
from .globs import as_listings, students_own
from .platforms import from_platform
from .roster import Roster
from .submission import Intake, Submission


def collect(
    paths: Sequence[Path],
    exercise: str,
    skip: Sequence[Path] = (),
    names: Collection[str] = (),
    roster: Roster | None = None,
    limits: Limits = Limits(),  # noqa: B008
) -> Intake:
    """Finds the submissions in these paths. Every file ends up in a submission or among the ignored.

    `skip` holds paths that are no one's work. `names`, the exercise's graded names, finds its folder in an nbgrader
    tree whose assignments are called something else. The roster's ids settle an ambiguous name.
    """
    unique = list({os.path.realpath(path): Path(path) for path in paths}.values())
    finder = _Finder(exercise, names, {os.path.realpath(path) for path in skip}, unique, roster)
    attempts, loose, tree = [], [], []
    for path in unique:
        if finder.several and os.path.realpath(path) in finder.skip:
            finder.ignored.append((clean(str(path)), "the grader's own input or output"))
        elif path.is_dir() and finder.several and Path(os.path.abspath(path)).parent.name == "submitted":
            files = list_folder(path, finder.skip, finder.ignored)
            tree += [file.called(f"{clean(path.name)}/{file.key}") for file in files]
        elif path.is_dir():
            attempts += finder.in_folder(path)
        elif not path.is_file():
            raise UserError(f"There is no file or folder {path}.")
        elif (found := finder.in_zip(file := File(clean(path.name), str(path), path.stat().st_size))) is not None:
            attempts += found
        else:
            loose.append(file)
    for files in as_listings(loose):
        attempts += finder.in_listing(files, "")
    attempts += finder.in_listing(tree, "submitted")
    submissions = settle(attempts, finder.ignored, names, limits)
    return Intake(submissions, sorted(set(finder.ignored)))


class _Finder:
    def __init__(
        self, exercise: str, names: Collection[str], skip: set[str], paths: list[Path], roster: Roster | None
    ) -> None:
        self.exercise, self.names, self.skip, self.several = exercise, names, skip, len(paths) > 1
        self.own = students_own(paths, skip) if self.several else set()
        self.ids = {person.student for person in roster.people} if roster else set()
        self.ignored: Ignored = []

    def in_folder(self, path: Path) -> list[Submission]:
        files = list_folder(path, self.skip, self.ignored)
        full = Path(clean(os.path.abspath(path)))
        name = full.name
        if (self.several and full.parent.parent.name == "submitted") or any(file.key == TIMESTAMP for file in files):
            return [from_assignment(full.parent.name, files, clean(str(path)), self.ignored)]
        # A shell expands downloads/* into the students' own folders.
        in_parent = [file.called(f"{name}/{file.key}") for file in files]
        if self.several and (found := from_platform(in_parent, [], self.ids)):
            return found[0]
        if path in self.own or (self.several and ((path / ".git").is_dir() or self._is_one_students(files))):
            return [from_folder(name, files, clean(str(path)))]
        return self.in_listing(files, name)

    def in_zip(self, file: File) -> list[Submission] | None:
        """The attempts in a zip of a whole class. None for any other file, such as one student's zip."""
        if not file.is_zip:
            return None
        ignored: Ignored = []
        try:
            files = list_zip(file.path, ignored)
        except ZIP_ERRORS:
            if self.several:
                return None
            raise UserError(f"{file.origin} is not a zip archive, or its download was cut short.") from None
        if not any(from_platform(view, [], self.ids) for view in _views(files)):
            inner = _views(files)[-1]
            stamped = any(one.key.endswith(f"/{TIMESTAMP}") for one in files)
            few = sum(is_notebook_name(one.key) or one.is_zip for one in files) < 2
            if not stamped and (few or Path(file.path) in self.own or self._is_one_students(inner)):
                return None
            if not stamped:
                files = inner
        self.ignored += ignored
        return self.in_listing(files, stem(file.key))

    def in_listing(self, files: list[File], name: str) -> list[Submission]:
        outside = [file for file in files if escapes(file.top or "/") or file.top.endswith(":")]
        self.ignored += [(file.origin, "refused: it leaves the archive's folder") for file in outside]
        files = [file for file in files if file not in outside]
        if any(file.key.startswith("submitted/") and file.key.count("/") > 2 for file in files):
            self.ignored += [(file.origin, "outside submitted/") for file in files if file.top != "submitted"]
            files, name = [file.below_top() for file in files if file.top == "submitted"], "submitted"
        for view in _views(files):
            found = from_platform(view, self.ignored, self.ids)
            if found := found or from_nbgrader(view, name, self.exercise, self.names, self.ignored):
                attempts, rest = found
                # Work that came by mail may have been put beside the download's files.
                workers = {file.top for file in rest if may_hold_work(file)}
                extra = [file for file in rest if file.top not in workers and not file.key.endswith("/")]
                self.ignored += [(file.origin, "not a student's work") for file in extra]
                return attempts + from_plain([file for file in rest if file.top in workers], self.ignored)
        # Beside other work, a zip is one student's, whatever the names in it say.
        work = [file for file in files if may_hold_work(file) and not is_paperwork(file)]
        if work and all(map(_is_download, work)):
            self.ignored += [(file.origin, "not a student's work") for file in files if file not in work]
            return [attempt for file in work for attempt in self.in_zip(file) or []]
        return from_plain(files, self.ignored)

    def _is_one_students(self, files: list[File]) -> bool:
        """Whether a notebook is named after the exercise. That is a copy of the starter, not a student's id."""
        return any(file.key == f"{self.exercise}.ipynb" for file in files)


def _is_download(file: File) -> bool:
    if not file.is_zip or "/" in file.key or file.link or file.entry is not None:
        return False
    try:
        return from_platform(list_zip(file.path, []), []) is not None
    except (OSError, *ZIP_ERRORS):
        return False


def _views(files: list[File]) -> list[list[File]]:
    """The listing, and what it holds below each folder that wraps all of it."""
    views = [files]
    while len(views) < 4 and len({file.top for file in files}) == 1 and all("/" in file.key for file in files):
        files = [inner for file in files if (inner := file.below_top()).key]
        views.append(files)
    return views
