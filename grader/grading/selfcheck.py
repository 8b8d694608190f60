"""Checks one notebook or folder on its owner's machine: confined where that can be done, and unconfined elsewhere."""

from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import Unreadable, UserError
from ..exercise import KEY_SUFFIX, SETTINGS, course_data
from ..exercise.base import Exercise
from ..exercise.interface import GradingKey, Work
from ..kernel.launcher import Launcher
from ..limits import MB, Limits
from ..notebook.choose import label, recognise
from ..notebook.read import read
from ..notebook.work import imported
from ..package import course
from ..sandbox import best_mode, required_mode
from .load import builtins, load, load_released
from .preload import imported_libraries

if TYPE_CHECKING:
    from ..result import Outcome


def nearby(folder: Path, own: bool = False) -> list[Exercise]:
    """The exercises in a notebook's folder. Unless it is the user's `own`, no code in it runs unconfined."""
    if own and (folder / SETTINGS).is_file():
        return [load(folder)]
    return [load_released(path, trusted=own) for path in sorted(folder.glob(f"*{KEY_SUFFIX}")) if path.is_file()]


def named(name: str, folder: Path, own: bool = False) -> Exercise:
    """A built-in exercise or a path; failing that, the exercise of this name in the notebook's folder."""
    key = folder / f"{name}{KEY_SUFFIX}"
    if own or not (name in course() or Path(name, SETTINGS).is_file()):
        for found in nearby(folder, own) if Path(name).name == name else []:
            if found.name == name:
                return found
    if name not in course() and not Path(name).exists() and Path(name).stem == name:
        raise UserError(
            f"There is no exercise {name} here. Put {key.name} beside the notebook, or give an exercise's folder or "
            f"one of: {', '.join(course())}."
        )
    return load(name)


def find_exercise(path: Path) -> Exercise:
    """By the notebook's content. A release beside it comes before a built-in exercise with the same names."""
    notebook = read(path.name, _contents(path, Limits()))

    def best(candidates: Sequence[Exercise]) -> Exercise | None:
        outlines = [candidate.outline for candidate in candidates]
        return candidates[outlines.index(outline)] if (outline := recognise(notebook, outlines)) else None

    local = best(nearby(path.parent))
    # A private copy of a built-in exercise has the same names, but may have other answers.
    builtin = best(builtins()) if label(notebook) in (None, *course()) else None
    if local and builtin and local.name != builtin.name:
        return best([local, builtin]) or local
    if found := local or builtin:
        return found
    raise Unreadable(
        f"It is not clear which exercise {path.name} is for. Put the exercise's {KEY_SUFFIX} file "
        "beside it, or give the exercise's name or folder with --exercise."
    )


class Checker(ExitStack):
    """Keeps its warm parent and its key from one notebook to the next, while the exercise stays the same.

    `notebooks` is how many checks to expect. With `secrets`, it refuses rather than leave those within reach.
    `data` are the folders of course data, for a release.
    """

    def __init__(
        self,
        name: str | None = None,
        seed: int | None = None,
        secrets: Sequence[Path] = (),
        notebooks: int = 1,
        data: Sequence[Path] = (),
    ) -> None:
        super().__init__()
        self.name, self.seed, self.secrets, self.notebooks, self.data = name, seed, secrets, notebooks, data
        self.hidden: list[Path] = []  # from the warm parent, if there is one
        self.asked: tuple[object, ...] = ()  # what the key is for

    def exercise(self, path: Path) -> Exercise:
        if self.name:
            return named(self.name, _folder(path))
        if not path.is_dir():
            return find_exercise(path)
        if len(found := nearby(path)) != 1:
            raise UserError(f"It is not clear which exercise the folder {path} is for. Name it with --exercise.")
        return found[0]

    def prepare(self, path: Path, questions: Collection[str] = (), with_page: bool = False) -> Callable[[], "Outcome"]:
        """A function that grades the work as it is at that moment. `with_page` also renders it."""
        try:
            exercise = self.exercise(path)
        except Unreadable as error:
            return _unknown(path, str(error))
        exercise.find_course_data(_folder(path), self.data)
        hidden = [exercise.folder, *self.secrets]
        if self.secrets and not any(map(path.resolve().is_relative_to, self.secrets)):
            hidden.append(_folder(path))
        if hidden != self.hidden:
            self._launch(exercise, required_mode() if self.secrets else best_mode(), hidden, path)
        if (asked := (exercise.path, *questions)) != self.asked:
            self.key = exercise.key(exercise.public_seed if self.seed is None else self.seed, questions)
            self.mistakes, self.asked = exercise.mistakes(self.key.seed), asked
        from ..report import terminal  # noqa: F401  (while the warm parent is still importing)
        from .submission import grade_work, warm_up

        warm_up(self.key)
        try:
            self.launcher.wait_until_ready()
        except UserError:
            if self.secrets:
                raise
            self._launch(exercise, "none", hidden, path).wait_until_ready()
        return lambda: grade_work(self.key, self.launcher, _work(path, exercise, self.key), with_page, self.mistakes)

    def _launch(self, exercise: Exercise, mode: str, hidden: list[Path], path: Path) -> Launcher:
        self.close()
        self.hidden = []
        libraries = None
        with suppress(Unreadable):  # the parent imports them while the key is built
            if self.notebooks == 1 and path.is_file():
                libraries = sorted(imported_libraries([_contents(path, exercise.limits)]))
        self.launcher = self.enter_context(
            Launcher(
                exercise.preload,
                mode,
                hidden,
                self.notebooks,
                libraries=libraries,
                data=course_data.granted(exercise, [*hidden, path]),
            )
        )
        self.hidden = hidden
        return self.launcher


def _folder(path: Path) -> Path:
    return path if path.is_dir() else path.parent


def _unknown(path: Path, message: str) -> Callable[[], "Outcome"]:
    from ..result import Outcome, Result

    result = Result(student=path.stem, exercise="", status="unreadable", max_score=0, auto_max_score=0, message=message)
    return lambda: Outcome(result=result)


def _work(path: Path, exercise: Exercise, key: GradingKey) -> Work:
    if path.is_dir():
        from .work import folder_submission, read_work

        return read_work(folder_submission(path, exercise))
    try:
        return Work(path.stem, files=_files(path, exercise, key.editable), is_part=True)
    except Unreadable as error:
        return Work(path.stem, problem=error)


def _contents(path: Path, limits: Limits) -> bytes:
    """Enough of the file to read it, or to tell that it is too large."""
    try:
        with open(path, "rb") as file:
            return file.read(min(path.stat().st_size, limits.file_mb * MB) + 1)
    except OSError as error:
        raise Unreadable(f"{path} cannot be opened: {error.strerror}.") from None


def _files(path: Path, exercise: Exercise, editable: Collection[str]) -> dict[str, bytes]:
    """The notebook, the student's own modules beside it that it imports, and the files that students are to edit."""
    files = {path.name: _contents(path, exercise.limits)}
    pending = [] if path.parent.resolve() == exercise.folder else [path.name]
    for name in pending:
        try:
            words = imported(read(name, files[name], exercise.limits))
        except Unreadable:
            continue
        for module in (path.with_name(f"{word[:100]}.py") for word in sorted(words)):
            if module.name not in files and module.is_file() and not module.is_symlink():
                files[module.name] = _contents(module, exercise.limits)
                pending.append(module.name)
    folder = path.parent.resolve()
    for name in editable:
        if (file := (folder / name).resolve()).is_relative_to(folder) and file.is_file():
            files[name] = _contents(file, exercise.limits)
    return files
