"""Writes the code that repeats a case, for a student to read and run."""

import re
from dataclasses import dataclass
from typing import Any

from ..checks.data import show
from ..protocol.codec import Opaque, Ref
from ..protocol.plan import Plan, owner
from .arguments import map_leaves

MOST_LINES = 12
NAMES = ["first", "second", "third", "fourth"]
_SLOT = re.compile("\0(\\d+)\0")  # where an earlier step's result goes; `repr` escapes this character in text


def argument(value: Any) -> str:
    """An argument as code, with a slot for each reference."""
    slotted = map_leaves(value, lambda item: Opaque("", f"\0{item.step}\0") if isinstance(item, Ref) else item)
    return repr(value)[:600] if hasattr(value, "iloc") else show(slotted, width=1500, digits=17, most=40)


@dataclass
class CallText:
    plan: Plan
    arguments: list[str]  # of each step

    def of_steps(self, steps: list[int]) -> str:
        """The code for these steps, after any earlier step that changed an object they use. Such an object is named."""
        shown = set(steps)
        while more := self._effects(shown, max(steps)) - shown:
            shown |= more
        needed = self._needed(shown)
        uses = [it for step in needed for it in self._sources(step, items=False)]
        objects = [step for step in sorted(needed) if self._is_made(step) and uses.count(step) + (step in shown) > 1]
        names = {step: NAMES[at] if at < len(NAMES) else f"object{at + 1}" for at, step in enumerate(objects)}
        names = dict.fromkeys(objects, "it") if len(objects) == 1 else names
        lines = [
            f"{names[step]} = {self._text(step, names)}" if step in names else self._text(step, names)
            for step in sorted(shown | set(names))
        ]
        if len(lines) > 3 and len(set(lines)) == 1:
            return f"{lines[0]}  # {len(lines)} times"
        return "\n".join(lines if len(lines) <= MOST_LINES else [*lines[:8], "…", *lines[-3:]])

    def _effects(self, shown: set[int], end: int) -> set[int]:
        """Earlier steps that may have changed an object that these steps use."""
        objects = {it for it in self._needed(shown) if self._is_made(it)} | {self._owner(it) for it in shown} - {None}
        if not any(self._owner(it) is not None or self._slots(it) for it in range(end)):
            return set()
        used = {it for step in range(end + 1) for it in self._sources(step)}
        actions = (step for step in range(end) if self.plan[step].do in ("call", "set", "apply") and step not in used)
        return {
            step
            for step in actions
            if self._owner(step) in objects or (not self.plan[step].keep and objects & self._needed({step}))
        }

    def _needed(self, steps: set[int]) -> set[int]:
        found, pending = set(steps), list(steps)
        for step in pending:
            pending += (new := [it for it in self._sources(step) if it not in found])
            found.update(new)
        return found

    def _is_made(self, step: int) -> bool:
        return self.plan[step].do in ("call", "apply")

    def _owner(self, index: int) -> int | None:
        return owner(self.plan, self.plan[index])

    def _slots(self, step: int) -> list[int]:
        return [int(it) for it in _SLOT.findall(self.arguments[step])]

    def _sources(self, step: int, items: bool = True) -> list[int]:
        on = self.plan[step].on
        is_source = items or self.plan[step].do != "item"
        return ([on] if on is not None and is_source else []) + self._slots(step)

    def _text(self, index: int, names: dict[int, str]) -> str:
        def earlier(step: int) -> str:
            return names.get(step) or self._text(step, names)

        step = self.plan[index]
        name, base = step.name, "" if step.on is None else earlier(step.on)
        listed = _SLOT.sub(lambda slot: earlier(int(slot[1])), self.arguments[index]).replace("\0", "")
        if step.do == "apply":
            function, _, listed = listed.partition(", ")
            name = function.strip("'\"").replace(":", ".").removeprefix("builtins.").removeprefix("_")
            return f"{name}({listed})" if name else listed
        forms = {"name": name, "attr": f"{base}.{name}", "item": f"{base}[{listed}]", "call": f"{base}({listed})"}
        return forms.get(step.do) or f"{base}.{name} = {listed}"
