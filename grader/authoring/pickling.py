"""Pickles what passes between processes. A key may hold an author's own check, whose code cannot be imported there."""

import io
import os
import pickle
import sys
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

_CACHED: Any = type(cache(len))  # the class of a function under @cache or @lru_cache


def dumps(value: object) -> bytes:
    """Code whose module is not in `sys.modules` is copied, with the globals that it uses."""
    try:
        _Pickler(data := io.BytesIO()).dump(value)
    except (TypeError, ValueError) as error:
        raise pickle.PicklingError(error) from error
    return data.getvalue()


def save(path: Path, value: object) -> None:
    """The file is never seen half written."""
    draft = path.with_name(f"draft-{os.getpid()}")
    draft.write_bytes(dumps(value))
    draft.replace(path)


def load(path: Path) -> Any:
    """None if the file has not been saved."""
    return pickle.loads(path.read_bytes()) if path.exists() else None


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType) and sys.modules.get(value.__name__) is not value:
            # A check uses little of a module, which may also hold such things as an open file.
            names = {name: it for name, it in vars(value).items() if not name.startswith("__") and _can_pickle(it)}
            return ModuleType, (value.__name__,), names
        if isinstance(value, _CACHED) and value.__module__ not in sys.modules:
            return cache, (value.__wrapped__,)
        if isinstance(value, cached_property):  # it holds a lock
            return cached_property, (value.func,), {"attrname": value.attrname}
        return super().reducer_override(value)


def _can_pickle(value: object) -> bool:
    try:
        return isinstance(value, ModuleType) or callable(value) or bool(dumps(value))
    except pickle.PicklingError:
        return False
