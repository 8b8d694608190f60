"""Groups a question's answers, so that one mark can be given to all that are the same, or wrong for the same cause."""

import re
from dataclasses import dataclass

from . import Gradebook
from .marks import Mark, fingerprint


@dataclass(frozen=True)
class Group:
    key: str
    size: int
    student: str  # one of them, as an example
    written: bool
    done: bool  # every member has a mark that fits
    flagged: bool


@dataclass(frozen=True)
class Subgroup:
    """The members of a group who have the same mark, or none."""

    key: str
    mark: Mark | None
    flagged: bool
    students: list[str]

    @property
    def is_groups(self) -> bool:
        """Whether its mark was given to the group's answer, and not to an earlier one."""
        return bool(self.mark and not self.flagged and not self.mark.kept)


def groups(book: Gradebook, question: str) -> list[Group]:
    """The groups of written or wrong answers. Those without a hint come first, and then the larger ones."""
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


def subgroups(book: Gradebook, question: str, key: str) -> list[Subgroup]:
    """A group's members by the mark that they have. Those who most need a marker come first."""
    rows = book.db.execute(
        """SELECT answers.student, mark, flagged FROM answers LEFT JOIN marks
            ON (marks.student, marks.question, scope) = (answers.student, answers.question, 'group')
        WHERE answers.question = ? AND likeness = ? AND verdict != 'passed' ORDER BY answers.student""",
        [question, key],
    )
    found: dict[str, Subgroup] = {}
    for student, stored, flagged in rows.fetchall():
        mark = Mark.model_validate_json(stored) if stored else None
        said = mark and (mark.score, mark.reason, mark.comment, mark.rubric, mark.kept)
        name = fingerprint(said, flagged, mark.basis.work if mark and mark.basis and flagged else None)
        found.setdefault(name, Subgroup(name, mark, bool(flagged), [])).students.append(student)
    return sorted(found.values(), key=lambda it: (bool(it.mark), not it.flagged, not it.is_groups, -len(it.students)))


def group_mark(parts: list[Subgroup]) -> Mark | None:
    """The mark that was given to the present answer, if there is just one."""
    given = [part.mark for part in parts if part.is_groups]
    return given[0] if len(given) == 1 else None


def with_own_score(book: Gradebook, question: str, key: str) -> list[str]:
    """The members who have a score of their own, which overrides the group's."""
    query = """SELECT student FROM answers JOIN marks USING (student, question) WHERE question = ? AND likeness = ?
        AND verdict != 'passed' AND scope = 'own' AND json_extract(mark, '$.score') IS NOT NULL ORDER BY student"""
    return [row[0] for row in book.db.execute(query, [question, key]).fetchall()]


def with_final_score(book: Gradebook) -> set[str]:
    """The students whose final score a person set, so that no mark on a question changes their grade."""
    query = "SELECT student FROM marks WHERE question = '' AND json_extract(mark, '$.score') IS NOT NULL"
    return {row[0] for row in book.db.execute(query)}


def code_behind(book: Gradebook, student: str, call: str) -> list[str]:
    """The student's cells that define a name in the failing call."""
    called = set(re.findall(r"(\w+)\(", call))
    return [cell for cell in book.code(student) if called & set(re.findall(r"\b(?:def|class) +(\w+)", cell))][-3:]
