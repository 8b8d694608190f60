"""A question's answers as groups that one mark can serve."""

import re
from collections import Counter
from dataclasses import dataclass

from bayesgrade.gradebook import Gradebook
from bayesgrade.gradebook.marks import Mark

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
