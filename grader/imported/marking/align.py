"""Finds the assignment's cells in a student's notebook: by nbgrader's ids, and failing those by text and order."""

import re
from collections.abc import Sequence
from typing import Any

from ...notebook.model import Cell, Notebook
from ...notebook.work import assigned, defined
from ..cells import own_text, plain, tagged
from ..model import ExerciseSheet, Slot

ALIKE = 0.5  # the share of words that an edited cell keeps
PINNED = 10.0


class Alignment:
    def __init__(self, sheet: ExerciseSheet, cells: Sequence[Cell]) -> None:
        self.slots, self.cells = sheet.slots, cells
        self.texts = [plain(cell.source) for cell in cells]
        self.written = own_text(sheet, cells)
        self.words = [set(re.findall(r"\w+", text)) for text in self.texts]
        self.bound = [defined(one) | assigned(one) for one in (Notebook("", [cell]) for cell in cells)]
        self.pinned = self._by_id()  # slot -> cell
        self.ordered = self._in_order()  # the cells that stand in the assignment's order
        self.found = self.ordered | self.pinned
        for number, slot in enumerate(self.slots):  # moved, and without an id
            if number not in self.found and slot.role in ("test", "locked") and (text := plain(slot.source)):
                taken = set(self.found.values())
                same = [at for at, other in enumerate(self.texts) if other == text and at not in taken]
                self.found |= {number: same[-1]} if same else {}

    def is_original(self, number: int) -> bool:
        """Whether the slot's cell is surely the original. A merely similar one may hold the student's work."""
        at = self.found.get(number)
        return number in self.pinned or (at is not None and self.texts[at] == plain(self.slots[number].source))

    def gap(self, number: int) -> tuple[int, int]:
        """The cells between the nearest slots above and below that were found."""
        above = max((at for slot, at in self.ordered.items() if slot < number), default=-1)
        below = min((at for slot, at in self.ordered.items() if slot > number), default=len(self.cells))
        return above + 1, below

    def answer(self, question: str) -> list[Cell]:
        """The student's own cells in and around those of a manual question."""
        places: set[int] = set()
        taken = set(self.found.values())
        for number, slot in enumerate(self.slots):
            if slot.question != question or slot.role not in ("manual", "task"):
                continue
            places |= {at for at, cell in enumerate(self.cells) if slot.id and self._id(cell) == slot.id}
            start = self.gap(number)[0]
            at = self.found.get(number, start - 1)
            places |= {at} if number in self.found else set()
            if number not in self.pinned and slot.role == "manual" and number and not self.slots[number - 1].question:
                places |= set(range(start, at)) - taken
            while (at := at + 1) < len(self.cells) and at not in taken:
                if self._follows_question(at):
                    break
                places.add(at)
        return self.own(sorted(places))

    def own(self, places: Sequence[int]) -> list[Cell]:
        return [self.cells[at] for at in places if self.written[at]]

    def _follows_question(self, at: int) -> bool:
        return self.cells[at].source.startswith("<!-- END QUESTION")

    def _id(self, cell: Cell) -> Any:
        return tagged(cell, "nbgrader", "grade_id")

    def _by_id(self) -> dict[int, int]:
        """Maps slots to cells by id. Among copies, the one most like the original counts, and then the last."""
        pinned, ids = {}, [self._id(cell) for cell in self.cells]
        for number, slot in enumerate(self.slots):
            if copies := [at for at, name in enumerate(ids) if slot.id and name == slot.id]:
                pinned[number] = max(zip(self._likeness(slot, copies), copies, strict=True))[1]
        return pinned

    def _likeness(self, slot: Slot, places: Sequence[int]) -> list[float]:
        text = plain(slot.source)
        words = set(re.findall(r"\w+", text))

        def likeness(at: int) -> float:
            if not self.texts[at]:
                return 0
            if self.texts[at] == text:
                return 2
            if self.cells[at].kind != slot.kind:
                return 0
            shared = len(words & self.words[at])
            share = shared / max(1, len(words) + len(self.words[at]) - shared)
            if slot.role in ("answer", "manual") and self.written[at] and not self._follows_question(at):
                return 0.1 + share + 0.5 * (not self.bound[at].isdisjoint(slot.defines))
            return share * (share >= ALIKE)

        return [likeness(at) for at in places]

    def _in_order(self) -> dict[int, int]:
        """The best-scoring pairing of slots with cells that keeps the order of both."""
        count, pinned = len(self.cells), set(self.pinned.values())
        weights, best = [], [[0.0] * (count + 1)]
        for number, slot in enumerate(self.slots):
            if number in self.pinned:
                row = [PINNED * (at == self.pinned[number]) for at in range(count)]
            else:
                row = [weight * (at not in pinned) for at, weight in enumerate(self._likeness(slot, range(count)))]
            totals = [0.0]
            for at, weight in enumerate(row):
                totals.append(max(totals[at], best[-1][at + 1], best[-1][at] + weight))
            weights.append(row)
            best.append(totals)
        pairs, number, at = {}, len(self.slots) - 1, count - 1
        while number >= 0 and at >= 0:
            total = best[number + 1][at + 1]
            if weights[number][at] and total == best[number][at] + weights[number][at]:
                pairs[number] = at
                number, at = number - 1, at - 1
            elif total == best[number][at + 1]:
                number -= 1
            else:
                at -= 1
        return pairs
