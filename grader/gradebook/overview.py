"""The figures on the overview page of a class."""

import json
from collections import Counter, defaultdict
from statistics import mean, median
from typing import Any

from ..text import points
from . import Gradebook

BINS = 10
MOST_GROUPS = 12

_QUESTIONS = """SELECT question AS name, max(title) AS title, max(verdict = 'manual') AS written, count(*) AS asked,
    sum(verdict != 'manual' AND score = max_score) AS passed, sum(score IS NOT NULL AND NOT flagged) AS marked,
    sum(verdict = 'failed') AS failed, avg(score) AS mean, max(max_score) AS max_score
    FROM answers GROUP BY question ORDER BY min(position)"""


def totals(book: Gradebook) -> list[dict[str, Any]]:
    """Each student's row of `totals`, or one without a score where work is pending or outdated."""
    rows = {
        row["student"]: {**row, "flags": json.loads(row["flags"])} for row in book.db.execute("SELECT * FROM totals")
    }
    for student in {*book.pending(), *book.outdated()}:
        rows[student] = dict(book.result(student)) | {"unmarked": 0}
    return [rows[student] for student in sorted(rows)]


def overview(book: Gradebook) -> dict[str, Any]:
    students = totals(book)
    for row in students:
        so_far = None if row["score"] is None else row["score"] - row["late_penalty"]
        row["points"] = so_far if row["final_score"] is None else row["final_score"]
        row["state"] = _state(row)
    scores = [row["points"] for row in students if row["points"] is not None]
    most = max((row["max_score"] for row in students), default=0)
    bins = [0] * BINS
    for score in scores if most else []:
        bins[min(int(score / most * BINS + 1e-9), BINS - 1)] += 1
    questions = book.db.execute(_QUESTIONS).fetchall()
    missing = [
        {"student": student, "status": "missing", "state": "missing", "points": None, "late": False}
        for student in book.settings.missing.keys() - {row["student"] for row in students}
    ]
    return {
        "students": sorted(students + missing, key=lambda row: row["student"]),
        "missing": len(missing),
        "untimed": book.untimed_notice(),
        "attention": [row for row in students if row["flags"] or (row["status"] != "graded" and row["points"] is None)],
        "max_score": most,
        "bins": bins,
        "mean": mean(scores) if scores else None,
        "median": median(scores) if scores else None,
        "unmarked": sum(row["unmarked"] for row in students if row["final_score"] is None),
        "to_mark": sum(row["asked"] - row["marked"] for row in questions if row["written"]),
        "questions": questions,
        "mistakes": _commonest(book),
        "unexplained": _unexplained(book),
    }


def _state(row: dict[str, Any]) -> str:
    waiting = f"{row['unmarked']} to mark" if row["status"] == "graded" else row["status"]
    late = f"late (−{points(row['late_penalty'])})" if row["late_penalty"] else "late"
    words = [waiting if row["final_score"] is None else "final", row["late"] and late, row["flags"] and "flagged"]
    return ", ".join(filter(None, words))


def _commonest(book: Gradebook) -> list[dict[str, Any]]:
    """The causes that most students met, each once. A question that only inherits a failure adds no cause."""
    own = """SELECT student, question, mistake, cause FROM answers WHERE verdict = 'failed' AND mistake != 'inherited'
        ORDER BY position, length(cause), student"""  # so that an example has as few other causes as can be
    later = "SELECT student, inherited_from, question FROM answers WHERE inherited_from NOT NULL ORDER BY position"
    met = defaultdict(list)
    for student, question, mistake, cause in book.db.execute(own):
        for one in cause.splitlines() if mistake == "repair" else [cause]:  # a line for each kind of edit
            met[one].append((student, question))
    sizes = Counter({cause: len({student for student, _ in answers}) for cause, answers in met.items()})
    inherited, found = book.db.execute(later).fetchall(), []
    for cause, size in sizes.most_common(MOST_GROUPS):
        (student, question), answers = met[cause][0], set(met[cause])
        spoils = dict.fromkeys(spoilt for who, first, spoilt in inherited if (who, first) in answers)
        example = {"student": student, "example": book.question(student, question)}
        places = Counter(question for _, question in met[cause])
        found.append({"cause": cause, "size": size, "places": places, "spoils": list(spoils)} | example)
    return found


def _unexplained(book: Gradebook) -> list[dict[str, Any]]:
    """Groups of equal wrong answers that got no hint, largest first, each with one student's as an example."""
    rows = book.db.execute(
        """SELECT question, likeness, count(*) AS size, min(student) AS student FROM answers
        WHERE verdict = 'failed' AND mistake IS NULL GROUP BY question, likeness
        ORDER BY size DESC, position, likeness LIMIT ?""",
        [MOST_GROUPS],
    )
    return [{**row, "example": book.question(row["student"], row["question"])} for row in rows.fetchall()]
