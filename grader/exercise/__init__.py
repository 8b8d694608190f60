"""Finds and loads exercises. Nothing here imports NumPy until a key is built."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from bayesgrade.errors import UserError

if TYPE_CHECKING:
    from bayesgrade.exercise.base import Exercise

SETTINGS = "exercise.toml"
KEY_SUFFIX = ".bayesgrade"
RECORD = ".released.json"  # in a release: what was written, to tell it from what a student has changed


def builtin_folders() -> dict[str, Path]:
    from bayesgrade import exercises

    return {name: Path(exercises.__path__[0], name) for name in exercises.COURSE}


def builtins() -> list["Exercise"]:
    return [load(folder) for folder in builtin_folders().values()]


def load(name: str | os.PathLike[str]) -> "Exercise":
    """A built-in exercise by name; or, by path, an instructor's folder, a release or its key file."""
    from bayesgrade.exercise.authored import Authored
    from bayesgrade.exercise.released import Released
    from bayesgrade.exercise.settings import Toml
    from bayesgrade.imported.exercise import Imported

    path, known = Path(name), builtin_folders()
    if isinstance(name, str) and name in known:
        if (path / SETTINGS).is_file() and path.resolve() != known[name].resolve():
            raise UserError(f"{name} is both a built-in exercise and a folder here. For the folder, write ./{name}")
        return Authored(known[name])
    if (path / SETTINGS).is_file():
        return Imported(path) if "imported" in Toml(path / SETTINGS).data else Authored(path)
    keys = [path] if path.is_file() and path.suffix == KEY_SUFFIX else sorted(path.glob(f"*{KEY_SUFFIX}"))
    if len(keys) == 1:
        return Released(keys[0])
    if keys:
        raise UserError(f"{path} holds several exercises. Name one: {', '.join(key.name for key in keys)}.")
    what = f"{path} holds no {SETTINGS}" if path.exists() else f"There is no exercise {name}"
    raise UserError(f"{what}. Give the folder of your own exercise, or one of: {', '.join(known)}.")
