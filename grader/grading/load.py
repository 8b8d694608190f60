"""Finds and loads an exercise of any kind. Nothing here imports NumPy until a key is built."""

import json
import os
from pathlib import Path

from ..authoring.authored import Authored
from ..authoring.folder import QUESTIONS
from ..authoring.marked import SOLUTION, MarkedNotebook
from ..errors import UserError
from ..exercise import KEY_SUFFIX, SETTINGS
from ..exercise.base import Exercise, SourceExercise
from ..exercise.released import Released
from ..exercise.settings import Toml
from ..package import course


def builtins() -> list[SourceExercise]:
    return [_authored(folder) for folder in course().values()]


def _is_authored(folder: Path) -> bool:
    return (folder / SETTINGS).is_file() or _is_marked(folder)


def _is_marked(folder: Path) -> bool:
    return (folder / SOLUTION).is_file() and not (folder / QUESTIONS).exists()


def _authored(folder: Path) -> Authored:
    return MarkedNotebook(folder / SOLUTION) if _is_marked(folder) else Authored(folder)


def load(name: str | os.PathLike[str]) -> Exercise:
    """A built-in exercise by name; or, by path, a solved notebook, a folder, a release or its key file."""

    path, known = Path(name), course()
    if isinstance(name, str) and name in known:
        if _is_authored(path) and path.resolve() != known[name].resolve():
            raise UserError(f"{name} is both a built-in exercise and a folder here. For the folder, write ./{name}")
        return _authored(known[name])
    if path.suffix.lower() == ".ipynb" and path.is_file():
        return load(path.parent) if path.name == SOLUTION else MarkedNotebook(path)
    if (path / SETTINGS).is_file() and "imported" in Toml(path / SETTINGS).data:
        from ..imported.exercise import Imported

        return Imported(path)
    if _is_authored(path):
        return _authored(path)
    keys = [path] if path.is_file() and path.suffix == KEY_SUFFIX else sorted(path.glob(f"*{KEY_SUFFIX}"))
    if len(keys) == 1:
        return load_released(keys[0])
    if keys:
        raise UserError(f"{path} holds several exercises. Name one: {', '.join(key.name for key in keys)}.")
    what = f"{path} holds no {SETTINGS}" if path.exists() else f"There is no exercise {name}"
    raise UserError(f"{what}. Give your own exercise's notebook or folder, or one of: {', '.join(known)}.")


def load_source(name: str, refusal: str = "") -> SourceExercise:
    """Like `load`, for a command that needs the notebooks. `refusal` begins the message if there are none."""
    if isinstance(exercise := load(name), SourceExercise):
        return exercise
    cause = f"{exercise.folder} is a released key, which holds no notebook. Use the exercise's own folder."
    raise UserError(f"{refusal} {cause}".strip())


def load_released(path: Path, trusted: bool = True) -> Released:
    """A key file of either kind. Unless it is `trusted`, the code in it runs confined."""
    from ..authoring.key import NativeKey
    from ..exercise.key import DAMAGE, FORMAT
    from ..imported.key import ImportedKey

    try:
        data = json.loads(path.read_bytes())
        if data["format"] > FORMAT:
            raise UserError(f"{path} was made by a newer bayesgrade. Upgrade to use it.")
        data_names = [str(name) for name in data.pop("course_data", [])]
        key = ImportedKey.from_data(data) if "imported" in data else NativeKey.from_data(data)
    except DAMAGE:
        raise UserError(f"{path} is damaged. Download it again.") from None
    if not trusted:
        key.distrust()
    elif isinstance(key, NativeKey) and key.following:
        key.following.load = load
    return Released(path, key, data_names)
