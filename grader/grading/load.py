"""Finds and loads an exercise of any kind. Nothing here imports NumPy until a key is built."""

import os
from pathlib import Path

from ..authoring.authored import Authored
from ..errors import UserError
from ..exercise import KEY_SUFFIX, SETTINGS
from ..exercise.base import Exercise
from ..exercise.released import Released
from ..exercise.settings import Toml
from ..package import course


def builtins() -> list[Exercise]:
    return [load(folder) for folder in course().values()]


def load(name: str | os.PathLike[str]) -> Exercise:
    """A built-in exercise by name; or, by path, an instructor's folder, a release or its key file."""

    path, known = Path(name), course()
    if isinstance(name, str) and name in known:
        if (path / SETTINGS).is_file() and path.resolve() != known[name].resolve():
            raise UserError(f"{name} is both a built-in exercise and a folder here. For the folder, write ./{name}")
        return Authored(known[name])
    if (path / SETTINGS).is_file():
        if "imported" not in Toml(path / SETTINGS).data:
            return Authored(path)
        from ..imported.exercise import Imported

        return Imported(path)
    keys = [path] if path.is_file() and path.suffix == KEY_SUFFIX else sorted(path.glob(f"*{KEY_SUFFIX}"))
    if len(keys) == 1:
        return Released(keys[0])
    if keys:
        raise UserError(f"{path} holds several exercises. Name one: {', '.join(key.name for key in keys)}.")
    what = f"{path} holds no {SETTINGS}" if path.exists() else f"There is no exercise {name}"
    raise UserError(f"{what}. Give the folder of your own exercise, or one of: {', '.join(known)}.")
