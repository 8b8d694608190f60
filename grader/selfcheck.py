"""Checks one notebook on its owner's machine: confined where that can be done, and unconfined elsewhere."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from bayesgrade import exercise as exercises
from bayesgrade.errors import Unreadable, UserError
from bayesgrade.exercise.base import Exercise
from bayesgrade.exercise.released import Released
from bayesgrade.kernel.launcher import Launcher
from bayesgrade.limits import MB, Limits
from bayesgrade.notebook.choose import recognise
from bayesgrade.notebook.read import read
from bayesgrade.notebook.work import imported
from bayesgrade.sandbox import best_mode

if TYPE_CHECKING:
    from bayesgrade.result import Outcome, QuestionResult


def nearby(folder: Path, own: bool = False) -> list[Exercise]:
    """The exercises in a notebook's folder. Unless it is the user's `own`, no code in it runs unconfined."""
    if own and (folder / exercises.SETTINGS).is_file():
        return [exercises.load(folder)]
    keys = [Released(path) for path in sorted(folder.glob(f"*{exercises.KEY_SUFFIX}")) if path.is_file()]
    return [key if own else key.distrust() for key in keys]


def named(name: str, folder: Path, own: bool = False) -> Exercise:
    """A built-in exercise or a path; failing that, the exercise of this name in the notebook's folder."""
    key = folder / f"{name}{exercises.KEY_SUFFIX}"
    if own or not (name in exercises.builtin_folders() or Path(name, exercises.SETTINGS).is_file()):
        for found in nearby(folder, own) if Path(name).name == name else []:
            if found.name == name:
                return found
    if name not in exercises.builtin_folders() and not Path(name).exists() and Path(name).stem == name:
        raise UserError(
            f"There is no exercise {name} here. Put {key.name} beside the notebook, or give an exercise's folder or "
            f"one of: {', '.join(exercises.builtin_folders())}."
        )
    return exercises.load(name)


def find_exercise(path: Path) -> Exercise:
    """By the notebook's content. A release beside it comes before a built-in exercise with the same names."""
    notebook = read(path.name, _contents(path, Limits()))
    ours = notebook.metadata.get("bayesgrade")
    label = ours.get("exercise") if isinstance(ours, dict) else None

    def best(candidates: list[Exercise]) -> Exercise | None:
        outlines = [candidate.outline for candidate in candidates]
        return candidates[outlines.index(outline)] if (outline := recognise(notebook, outlines)) else None

    local = best(nearby(path.parent))
    # A private copy of a built-in exercise has the same names, but may have other answers.
    builtin = best(exercises.builtins()) if label in (None, *exercises.builtin_folders()) else None
    if local and builtin and local.name != builtin.name:
        return best([local, builtin]) or local
    if found := local or builtin:
        return found
    raise Unreadable(
        f"It is not clear which exercise {path.name} is for. Put the exercise's {exercises.KEY_SUFFIX} file "
        "beside it, or give the exercise's name or folder with --exercise."
    )


def caveats(key: object, results: Sequence["QuestionResult"]) -> list[str]:
    """Reword each pass of a question whose values the release withholds. Returns a note that names them all."""
    from bayesgrade.exercise.form import Form
    from bayesgrade.exercise.key import Key

    questions = key.questions if isinstance(key, Key) else []
    names = [it.name for it in questions if any(isinstance(check, Form) for check in it.checks)]
    for result in results:
        if result.name in names and result.status == "passed":
            result.message = result.reason = "It has the right form. Whether it is right is checked only in grading."
    note = f"Only the form of {', '.join(names)} is checked here. The values earn their points in grading."
    return [note] if names else []


@contextmanager
def checker(
    path: Path, name: str | None = None, questions: Collection[str] = (), seed: int | None = None, page: bool = False
) -> Iterator[Callable[[], "Outcome"]]:
    """Yields a function that grades the notebook as it is at that moment. With `page`, it is also rendered."""
    try:
        exercise = named(name, path.parent) if name else find_exercise(path)
    except Unreadable as error:
        yield _unknown(path, str(error))
        return
    with ExitStack() as stack:
        launcher = stack.enter_context(Launcher(exercise.preload, best_mode(), [exercise.folder]))
        key = exercise.key(exercise.public_seed if seed is None else seed, questions)
        import bayesgrade.report.terminal  # noqa: F401  (while the warm parent is still importing)
        from bayesgrade.grading import Work, grade_work

        try:
            launcher.wait_until_ready()
        except UserError:
            launcher = stack.enter_context(Launcher(exercise.preload, "none", []))
            launcher.wait_until_ready()

        def check() -> "Outcome":
            work = Work(path.stem, is_part=True)
            try:
                work.files = _files(path, exercise)
            except Unreadable as error:
                work.problem = error
            outcome = grade_work(key, launcher, work, page)
            outcome.result.notes += caveats(key, outcome.result.questions)
            return outcome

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
