"""The figures on the overview page of a class."""

import json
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
    own = "verdict = 'failed' AND mistake != 'inherited'"
    causes = f"""SELECT cause, count(DISTINCT student) AS size FROM answers WHERE {own}
        GROUP BY cause ORDER BY size DESC, min(position), cause LIMIT ?"""
    places = f"""SELECT question, likeness, count(*) AS size, min(student) AS student FROM answers
        WHERE {own} AND cause = ? GROUP BY question ORDER BY position"""
    later = """SELECT later.question FROM answers AS first JOIN answers AS later
        ON later.student = first.student AND later.inherited_from = first.question
        WHERE first.cause = ? GROUP BY later.question ORDER BY later.position"""
    found = []
    for cause, size in book.db.execute(causes, [MOST_GROUPS]).fetchall():
        where = book.db.execute(places, [cause]).fetchall()
        student = where[0]["student"]
        example = {"student": student, "example": book.question(student, where[0]["question"])}
        spoils = [row[0] for row in book.db.execute(later, [cause])]
        found.append({"cause": cause, "size": size, "places": where, "spoils": spoils} | example)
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
