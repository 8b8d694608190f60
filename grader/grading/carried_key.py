"""Reads the key that a handout carries beside its code."""

import json
import pickle
from collections.abc import Sequence
from functools import cache
from typing import Any

from .. import carried
from ..errors import UserError
from ..exercise.interface import Mistakes, stored_mistakes
from ..exercise.key import Key


def find_key(namespace: dict[str, Any], questions: Sequence[str], name: str | None) -> tuple[Any, Mistakes]:
    key = read_key()
    if name not in (None, key.exercise):
        raise UserError(f"This notebook is set up for {key.exercise}. To check {name}, run the first cell of its own.")
    return key, stored_mistakes


def read_key() -> Any:
    return _read(carried.handout[carried.KEY])


@cache
def _read(data: bytes) -> Any:
    """A pickle is as safe here as the code that it came with."""
    return Key.from_data(json.loads(data)) if data.startswith(b"{") else pickle.loads(data)
