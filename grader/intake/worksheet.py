"""Moodle's grading worksheet, whose titles and cells are in the instructor's language.

Its columns keep one order, with those in brackets optional: identifier, [name and other ids], status, [three dates],
[group], [markers], grade, maximum, [workflow], can be changed, submitted, [online text], graded, [feedback].
"""

import html
import re
from collections import Counter
from datetime import datetime
from functools import cached_property

from .sheet import Sheet, modified_columns
from .submission import Submission
from .times import read_time

_STATUS = "Status Statut Estado Estatus Estat Stato Stav Tila Durum Статус Состояние الحالة 状态 狀態 ステータス 상태"
_GROUP = "Group Gruppe Groupe Grupo Grup Gruppo Groep Grupp Grupa Skupina Ryhmä Группа المجموعة 小组 群組 グループ 모둠"
_NO = "no nein non não ez nee nej nei ei nie ne nem nu нет ні не όχι hayır لا לא 否 いいえ 아니오 아니요 không tidak"
_REOPENED = ("reopened", "erneut geöffnet", "reabierto", "re-abierto", "heropend")
_NUMBER = re.compile(r"\d[\d.,]*")


class Worksheet:
    """Each attribute but `sheet` is the number of a column, or None if there is no such column."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        english = bool(sheet.find("Identifier"))  # if so, columns are found by title, since people move them
        submitted, modified = (None if english else modified_columns(sheet.header)) or (None, None)
        self.identifier = self._titled("Identifier") or 0
        self.status = self._titled(*_STATUS.split())
        self.submitted = submitted or self._titled("Last modified (submission)")
        self.modified = modified or self._titled("Last modified (grade)")
        self.changeable = submitted - 1 if submitted else self._titled("Grade can be changed")
        self.maximum = self._maximum(submitted) if submitted else self._titled("Maximum grade")
        self.grade = self.maximum - 1 if submitted and self.maximum else self._titled("Grade")
        named = not english and self.status != 1 and (self.grade or 0) > 2
        self.name = 1 if named else self._titled("Full name")
        self.group = self._titled(*_GROUP.split())

    def cell(self, line: int, column: int | None) -> str:
        return "" if column is None else self.sheet.rows[line][column]

    def is_locked(self, line: int) -> bool:
        return self.cell(line, self.changeable).lower() in _NO.split()

    def date(self, submission: Submission, lines: list[int]) -> None:
        """Gives the submission its time and late mark, and its source the entries "draft" and "due"."""
        line = max(lines, key=lambda one: self._due(one) or datetime.min)  # one member's extension is the team's
        state, *remarks = self._status(line)
        submitted = self.cell(line, self.submitted)
        if submitted == "-" or state.lower() in _REOPENED:  # then the time is not that of this work
            return
        submission.submitted_at = read_time(submitted)
        if state:
            # A remark on lateness has digits but no year. One with a year is the date of an extension.
            submission.late = any(re.search(r"\d", one) and not re.search(r"\d{4}", one) for one in remarks)
        if re.search(r"[(（]", state):  # "Draft (not submitted)" has its brackets in every language
            submission.source["draft"] = True
        if due := self._due(line):
            submission.source["due"] = due.isoformat()

    def _status(self, line: int) -> list[str]:
        return [part.strip(" -") for part in re.split(r"\s[-–—]\s", self.cell(line, self.status))]

    def _due(self, line: int) -> datetime | None:
        """The end of an extension, or else of an override."""
        return next(filter(None, map(read_time, self._status(line))), None) or self._overrides.get(line)

    @cached_property
    def _overrides(self) -> dict[int, datetime]:
        """The due times that are later than the class's, by line. They are the second of the three dates."""
        if self.status is None or self.grade is None or self.grade - self.status < 4:
            return {}
        times = {line: time for line, row in self.sheet.rows.items() if (time := read_time(row[self.status + 2]))}
        counts = Counter(times.values())
        usual = min(counts, key=lambda time: (-counts[time], time), default=datetime.max)
        return {line: time for line, time in times.items() if time > usual}

    def _titled(self, *titles: str) -> int | None:
        return next(iter(self.sheet.find(*titles)), None)

    def _maximum(self, submitted: int) -> int | None:
        """The column with one number throughout. A scale of words has none."""
        rows = [row for row in self.sheet.rows.values() if row[0][-1:].isdigit()]
        for column in (submitted - 2, submitted - 3):
            values = {row[column] for row in rows}
            if len(values) == 1 and _NUMBER.fullmatch(values.pop()):
                return column
        return None


def folder_spelling(group: str) -> str:
    """A group's name as Moodle puts it in a folder's name, and in one case."""
    text = html.unescape(group).replace("amp;", "").replace("_", " ")
    return " ".join(re.sub(r"""[&<>"`|':\\/]""", "", text).casefold().split())
