"""What a key needs for follow-through marks. A release has none of it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(eq=False)
class Following:
    earlier: dict[str, list[int]]  # by question, the tasks whose answers the solution uses for it
    ends: list[int]  # by task, the index of the solution's cell at which it ends
    path: str  # of the exercise; within `files`, if there are any
    files: dict[str, bytes] = field(default_factory=dict, repr=False)  # its own, for a machine that lacks them
    unreported: Collection[str] = ()  # questions that are asked only because others may follow them
    load: Callable[[Path], Any] | None = None  # gives the exercise at a path; None if the key is not trusted
    exercise: Any = field(default=None, repr=False)  # once it has been loaded

    def stored(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("earlier", "ends", "path", "files")}
