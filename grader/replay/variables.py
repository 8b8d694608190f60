"""Trials that read variables: a notebook's, or those of a function as it returns."""

import contextlib
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import FrameType
from typing import Any

from ..limits import MB, Limits
from ..protocol.codec import encode
from ..protocol.plan import Plan
from .runner import run_plan
from .snapshot import is_code

LARGEST = MB // 2  # bytes of one value


@dataclass(frozen=True)
class Globals:
    names: Sequence[str]

    def __call__(self, namespace: dict[str, Any]) -> dict[str, Any]:
        return _encoded({name: namespace[name] for name in self.names if name in namespace})


@dataclass(frozen=True)
class Locals:
    """Of the plan's last call of this function. None unless that returns from this line or a later one."""

    plan: Plan
    function: str
    line: int = 0

    def __call__(self, namespace: dict[str, Any]) -> dict[str, Any] | None:
        found: list[dict[str, Any] | None] = [None]

        def watch(frame: FrameType, event: str, _: Any) -> None:
            if event == "return" and frame.f_code.co_name == self.function and frame.f_globals is namespace:
                found[0] = dict(frame.f_locals) if frame.f_lineno >= self.line else None

        sys.setprofile(watch)
        try:
            run_plan(self.plan, namespace, "", Limits())
        finally:
            sys.setprofile(None)
        return found[0] and _encoded(found[0])


def _encoded(values: Mapping[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in values.items():
        with contextlib.suppress(Exception):  # too large, or it cannot be read
            found |= {} if is_code(value) else {name: encode(value, LARGEST)}
    return found
