"""A question's answers as groups that one mark can serve, and the order in which markers get them."""

import re
import threading
import time
from collections import Counter
from dataclasses import dataclass

from bayesgrade.gradebook import Gradebook
from bayesgrade.gradebook.marks import Mark

CLAIM_SECONDS = 300
MOST_COMMENTS = 30


@dataclass(frozen=True)
class Group:
    key: str
    size: int
    student: str  # one of them, as an example
    written: bool
    done: bool  # every member has a mark that fits
    flagged: bool


def groups(book: Gradebook, question: str) -> list[Group]:
    """All written answers, or all wrong ones with those that have no hint first. Larger groups come earlier."""
    rows = book.db.execute(
        """SELECT likeness, count(*) AS size, min(answers.student), max(verdict = 'manual'),
            min(NOT flagged AND CASE verdict WHEN 'manual' THEN score IS NOT NULL ELSE mark IS NOT NULL END),
            max(flagged)
        FROM answers LEFT JOIN marks
            ON (marks.student, marks.question, scope) = (answers.student, answers.question, 'group')
        WHERE answers.question = ? AND verdict != 'passed'
        GROUP BY likeness ORDER BY min(mistake IS NOT NULL), size DESC, likeness""",
        [question],
    )
    return [Group(*row) for row in rows.fetchall()]


def members(book: Gradebook, question: str, key: str) -> list[str]:
    query = "SELECT student FROM answers WHERE question = ? AND likeness = ? AND verdict != 'passed' ORDER BY student"
    return [row[0] for row in book.db.execute(query, [question, key]).fetchall()]


def group_mark(book: Gradebook, question: str, key: str, *, flagged: bool) -> Mark | None:
    """The group's mark or, if `flagged`, one that a member got for work that has since changed."""
    row = book.db.execute(
        """SELECT mark FROM answers JOIN marks USING (student, question)
        WHERE question = ? AND likeness = ? AND scope = 'group' AND flagged = ? ORDER BY marks.rowid DESC LIMIT 1""",
        [question, key, flagged],
    ).fetchone()
    return Mark.model_validate_json(row[0]) if row else None


def used_comments(book: Gradebook, question: str) -> list[str]:
    """The paragraphs that markers wrote most often, oldest first so that each keeps its key."""
    rows = book.db.execute(
        """SELECT json_extract(mark, '$.comment') AS comment, count(*) FROM marks
        WHERE question = ? AND scope = 'group' GROUP BY comment ORDER BY min(rowid)""",
        [question],
    )
    uses: Counter[str] = Counter()
    for comment, number in rows.fetchall():
        uses.update({part.strip(): number for part in re.split(r"\n\s*\n", comment) if part.strip()})
    kept = dict(uses.most_common(MOST_COMMENTS))
    return [comment for comment in uses if comment in kept]


def code_behind(book: Gradebook, student: str, call: str) -> list[str]:
    """The student's cells that define a name in the failing call."""
    called = set(re.findall(r"(\w+)\(", call))
    return [cell for cell in book.code(student) if called & set(re.findall(r"\b(?:def|class) +(\w+)", cell))][-3:]


class Claims:
    """Which group each browser has open, so that two markers are not handed the same one."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[str, str, str, float]] = {}
        self._lock = threading.RLock()

    def hold(self, browser: str, marker: str, question: str, key: str) -> None:
        with self._lock:
            self._open[browser] = marker, question, key, time.monotonic() + CLAIM_SECONDS

    def others(self, browser: str, question: str) -> dict[str, str]:
        """Markers' names by group."""
        with self._lock:
            return {
                key: marker
                for holder, (marker, asked, key, until) in self._open.items()
                if holder != browser and asked == question and until > time.monotonic()
            }

    def take_next(self, browser: str, marker: str, question: str, queue: list[Group], after: str) -> Group | None:
        """The next group that needs a mark and that nobody else has open, going round from the key `after`."""
        start = next((place + 1 for place, group in enumerate(queue) if group.key == after), 0)
        with self._lock:
            taken = self.others(browser, question)
            for group in queue[start:] + queue[:start]:
                if not group.done and group.key != after and group.key not in taken:
                    self.hold(browser, marker, question, group.key)
                    return group
            self._open.pop(browser, None)
        return None
