"""Writes the code that repeats a case, for a student to read and run."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..checks.data import show
from ..protocol.codec import FunctionSource, Opaque, Ref, decode
from ..protocol.plan import Plan, map_leaves, owner
from .operator_text import with_operators

MOST_LINES = 12
NAMES = ["first", "second", "third", "fourth"]
_MISSING = {"NaT": "pd.NaT", "<NA>": "pd.NA"}
_SLOT = re.compile("\0(\\d+)\0")  # where an earlier step's result goes; `repr` escapes this character in text


def argument(value: Any, width: int = 1500) -> str:
    """An argument as code, with a slot for each reference."""
    slotted = map_leaves(value, lambda item: Opaque("", f"\0{item.step}\0") if isinstance(item, Ref) else item)
    return repr(value)[: min(width, 600)] if hasattr(value, "iloc") else show(slotted, width=width, digits=17, most=40)


def renumbered(text: str, places: dict[int, int]) -> str:
    """The text with its slots pointing to the steps' new places."""
    return _SLOT.sub(lambda slot: f"\0{places[int(slot[1])]}\0", text)


class TooManyItems(Exception):
    """A value has no code that is short enough to show."""


def pasteable(value: Any, most: int) -> str:
    """Like `argument`, but in full, with arrays and tables as the code that makes them. `most` limits items."""

    def many(items: Any) -> str:
        if len(items) > most:
            raise TooManyItems
        return ", ".join(map(one, items))

    def one(value: Any) -> str:
        if isinstance(value, Ref):
            return f"\0{value.step}\0"
        if isinstance(value, FunctionSource):
            return value.text
        if isinstance(value, np.ndarray):
            if value.size > most:
                raise TooManyItems
            is_implied = value.size and value.dtype.name in ("float64", "int64", "bool", "complex128")
            return f"np.array({one(value.tolist())}{'' if is_implied else f', dtype={value.dtype.name!r}'})"
        if hasattr(value, "iloc"):
            return table(value)
        if isinstance(value, float) and not math.isfinite(value):
            return f"float('{value}')"
        if isinstance(value, dict):
            return "{" + ", ".join(f"{one(key)}: {one(item)}" for key, item in value.items()) + "}"
        if isinstance(value, set | frozenset):
            return "{" + many(sorted(value, key=repr)) + "}" if value else "set()"
        if isinstance(value, tuple):
            return f"({many(value)}{',' * (len(value) == 1)})"
        if isinstance(value, list):
            return f"[{many(value)}]"
        text = repr(value)
        return f"pd.{text}" if type(value).__name__ in ("Timestamp", "Timedelta") else _MISSING.get(text, text)

    def table(value: Any) -> str:
        if value.size > most:
            raise TooManyItems
        labels = value.index.tolist()
        index = "" if labels == list(range(len(labels))) else f", index={one(labels)}"
        if value.ndim == 1:
            return f"pd.Series({one(value.tolist())}{index})" + f".astype('{value.dtype}')" * _is_special(value)
        types = {name: str(column.dtype) for name, column in value.items() if _is_special(column)}
        return f"pd.DataFrame({one(value.to_dict('list'))}{index})" + f".astype({types})" * bool(types)

    return one(value)


def _references(encoded: Any) -> Iterator[int]:
    """The steps that arguments refer to. Decoding them for this would rebuild every array and table."""
    if isinstance(encoded, dict) and "Ref" in encoded:
        yield from encoded["Ref"]
    elif isinstance(encoded, dict | list):
        for part in encoded.values() if isinstance(encoded, dict) else encoded:
            if isinstance(part, dict | list):
                yield from _references(part)


def _is_special(column: Any) -> bool:
    """Whether pandas would not guess the column's type from its values."""
    return not str(column.dtype).startswith(("float64", "int64", "bool", "object", "str", "datetime", "timedelta"))


@dataclass
class CallText:
    plan: Plan
    arguments: Callable[[int], str] = str  # the text of a step's
    _slots_of: dict[int, list[int]] = field(default_factory=dict)

    def of_steps(self, steps: list[int], most: int = MOST_LINES) -> str:
        """The code for these steps, after any earlier step that changed an object they use. Such an object is named."""
        shown = self._with_effects(steps)
        needed = self._needed(shown)
        uses = [it for step in needed for it in self._sources(step, items=False)]
        objects = [step for step in sorted(needed) if self._is_made(step) and uses.count(step) + (step in shown) > 1]
        names = {step: NAMES[at] if at < len(NAMES) else f"object{at + 1}" for at, step in enumerate(objects)}
        names = dict.fromkeys(objects, "it") if len(objects) == 1 else names
        names |= {step: ", ".join(self._unpacked(step)) for step in needed if self.plan[step].do == "unpack"}
        lines = [
            f"{names[step]} = {self._text(step, names)}" if step in names else self._text(step, names)
            for step in sorted(shown | set(names))
        ]
        lines = list(map(with_operators, lines))
        if len(lines) > 3 and len(set(lines)) == 1:
            return f"{lines[0]}  # {len(lines)} times"
        return "\n".join(lines if len(lines) <= most else [*lines[:8], "…", *lines[-3:]])

    def behind(self, steps: list[int]) -> set[int]:
        """Every step that the code for these steps runs."""
        return self._needed(self._with_effects(steps))

    def _with_effects(self, steps: list[int]) -> set[int]:
        shown = set(steps)
        while more := self._effects(shown, max(steps)) - shown:
            shown |= more
        return shown

    def _effects(self, shown: set[int], end: int) -> set[int]:
        """Earlier steps that may have changed an object that these steps use."""
        objects = {it for it in self._needed(shown) if self._is_made(it)} | {self._owner(it) for it in shown} - {None}
        if not any(self._owner(it) is not None or self._slots(it) for it in range(end)):
            return set()
        used = {it for step in range(end + 1) for it in self._sources(step)}
        actions = [step for step in range(end) if self.plan[step].do in ("call", "set", "apply")]
        instances = {it for it in objects if it is not None and self._is_instance(it)}
        found = {step for step in actions if instances and self._may_change(step, instances)}
        last = max(found - self._needed(shown), default=-1)  # a step that is needed anyway must only come before these
        found = {step for step in found if step <= last}
        return found | {
            step
            for step in actions
            if step not in used
            if self._owner(step) in objects or (not self.plan[step].keep and objects & self._needed({step}))
        }

    def _is_instance(self, index: int) -> bool:
        """Whether the step calls a class of the notebook's, which a plan can tell only by its capital letter."""
        step = self.plan[index]
        return step.do == "call" and self.plan[step.target].do == "name" and step.name[:1].isupper()

    def _may_change(self, index: int, instances: set[int]) -> bool:
        """Whether a method, a function or an operator gets one of the objects. Its result may be a case of its own."""
        if instances.isdisjoint([self._owner(index), *self._slots(index)]):
            return False
        step = self.plan[index]
        return step.do != "apply" or decode(step.args, refs=int)[0][0].removeprefix("_").startswith("operator:")

    def _needed(self, steps: set[int]) -> set[int]:
        found, pending = set(steps), list(steps)
        for step in pending:
            pending += (new := [it for it in self._sources(step) if it not in found])
            found.update(new)
        return found

    def _is_made(self, step: int) -> bool:
        if self.plan[step].do == "array":
            return self._is_made(self.plan[step].target)
        return self.plan[step].do in ("call", "apply")

    def _unpacked(self, step: int) -> list[str]:
        """The names that an "unpack" step gives to the items."""
        return decode(self.plan[step].args)[0]

    def _owner(self, index: int) -> int | None:
        return owner(self.plan, self.plan[index])

    def _slots(self, step: int) -> list[int]:
        if step not in self._slots_of:
            self._slots_of[step] = list(_references(self.plan[step].args))
        return self._slots_of[step]

    def _sources(self, step: int, items: bool = True) -> list[int]:
        on = self.plan[step].on
        is_source = items or self.plan[step].do != "item"
        return ([on] if on is not None and is_source else []) + self._slots(step)

    def _text(self, index: int, names: dict[int, str]) -> str:
        def earlier(step: int) -> str:
            return names.get(step) or self._text(step, names)

        step = self.plan[index]
        name, base = step.name, "" if step.on is None else earlier(step.on)
        if step.do in ("unpack", "array"):
            return base
        if step.do == "item" and self.plan[step.target].do == "unpack":
            return self._unpacked(step.target)[decode(step.args)[0][0]]
        listed = _SLOT.sub(lambda slot: earlier(int(slot[1])), self.arguments(index)).replace("\0", "")
        if step.do == "apply":
            function, _, listed = listed.partition(", ")
            name = function.strip("'\"").replace(":", ".").removeprefix("builtins.").removeprefix("_")
            return f"{name}({listed})" if name else listed
        forms = {"name": name, "attr": f"{base}.{name}", "item": f"{base}[{listed}]", "call": f"{base}({listed})"}
        return forms.get(step.do) or f"{base}.{name} = {listed}"
