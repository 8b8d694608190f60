"""Checks one notebook on its owner's machine: confined where that can be done, and unconfined elsewhere."""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from bayesgrade import exercise as exercises
from bayesgrade.errors import Unreadable, UserError
from bayesgrade.exercise.base import Exercise
from bayesgrade.kernel.launcher import Launcher
from bayesgrade.limits import MB, Limits
from bayesgrade.notebook.choose import recognise
from bayesgrade.notebook.read import read
from bayesgrade.notebook.work import imported
from bayesgrade.sandbox import best_mode

if TYPE_CHECKING:
    from bayesgrade.result import Outcome


def nearby(folder: Path) -> list[Exercise]:
    """The exercises that a notebook in this folder may be for, other than the built-in ones."""
    if (folder / exercises.SETTINGS).is_file():
        return [exercises.load(folder)]
    return [exercises.load(path) for path in sorted(folder.glob(f"*{exercises.KEY_SUFFIX}"))]


def find_exercise(path: Path) -> Exercise:
    """By the notebook's content. A release beside it comes before a built-in exercise with the same names."""
    notebook = read(path.name, _contents(path, Limits()))
    for candidates in (nearby(path.parent), exercises.builtins()):
        if outline := recognise(notebook, [candidate.outline for candidate in candidates]):
            found = next(candidate for candidate in candidates if candidate.name == outline.exercise)
            label = notebook.metadata.get("bayesgrade")
            name = label.get("exercise") if isinstance(label, dict) else None
            # A private copy of a built-in exercise has the same names, but may have other answers.
            if (
                name in (None, found.name, *exercises.builtin_folders())
                or found.name not in exercises.builtin_folders()
            ):
                return found
    raise Unreadable(
        f"It is not clear which exercise {path.name} is for. Put the exercise's {exercises.KEY_SUFFIX} file "
        "beside it, or name the exercise with --exercise."
    )


@contextmanager
def checker(
    path: Path, name: str | None = None, questions: Collection[str] = (), seed: int | None = None, page: bool = False
) -> Iterator[Callable[[], "Outcome"]]:
    """Yields a function that grades the notebook as it is at that moment. With `page`, it is also rendered."""
    try:
        exercise = exercises.load(name) if name else find_exercise(path)
    except Unreadable as error:
        yield _unknown(path, str(error))
        return
    with ExitStack() as stack:
        launcher = stack.enter_context(Launcher(exercise.preload, best_mode(), [exercise.folder]))
        key = exercise.key(exercise.public_seed if seed is None else seed, questions)
        from bayesgrade.grading import Work, grade_work

        try:
            launcher.wait_until_ready()
        except UserError:
            launcher = stack.enter_context(Launcher(exercise.preload, "none", []))
            launcher.wait_until_ready()

        def check() -> "Outcome":
            work = Work(path.stem)
            try:
                work.files = _files(path, exercise)
            except Unreadable as error:
                work.problem = error
            return grade_work(key, launcher, work, page)

        yield check


def _unknown(path: Path, message: str) -> Callable[[], "Outcome"]:
    from bayesgrade.result import Outcome, Result

    result = Result(student=path.stem, exercise="", status="unreadable", max_score=0, auto_max_score=0, message=message)
    return lambda: Outcome(result=result)


def _contents(path: Path, limits: Limits) -> bytes:
    """Enough of the file to read it, or to tell that it is too large."""
    try:
        with open(path, "rb") as file:
            return file.read(min(path.stat().st_size, limits.file_mb * MB) + 1)
    except OSError as error:
        raise Unreadable(f"{path} cannot be opened: {error.strerror}.") from None


def _files(path: Path, exercise: Exercise) -> dict[str, bytes]:
    """The notebook, and the student's own modules beside it that it imports."""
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
    return files
