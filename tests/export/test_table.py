import csv

import pytest

from bayesgrade.export.table import cell, grades_table, write_table
from bayesgrade.result import QuestionResult, Result


def result(student, *scores, **fields):
    questions = [
        QuestionResult(name=name, status="manual", score=score, max_score=5)
        for name, score in zip(["flip", "score"], scores, strict=False)
    ]
    fields = {"status": "graded", "exercise": "coins", "max_score": 10, "auto_max_score": 5} | fields
    return Result(student=student, questions=questions, **fields)


def test_only_a_final_grade_is_a_number(tmp_path):
    results = [
        result("s001", status="grader-error", message="No kernel."),
        result("s002", 5, 10 / 3, score=8.33, final_score=7.25, late_penalty=1, name="Twö, Student"),
        result("s003", 0, 0, score=0, final_score=0),
        result("s004", 5, None, score=5),
        result("s005", 0, 0, status="unreadable", message="A PDF."),
    ]
    write_table(tmp_path / "grades.csv", grades_table(iter(results), {"s006": "Student Six"}, {}))
    assert list(csv.reader((tmp_path / "grades.csv").read_text("utf-8-sig").splitlines())) == [
        [
            "student",
            "name",
            "status",
            "score",
            "max_score",
            "flip",
            "question score",
            "late_penalty",
            "submitted_at",
            "note",
        ],
        ["s001", "", "grader-error", "", "10", "", "", "", "", "No kernel."],
        ["s002", "Twö, Student", "graded", "7.25", "10", "5", "3.3333", "1", "", ""],
        ["s003", "", "graded", "0", "10", "0", "0", "", "", ""],
        ["s004", "", "unmarked", "", "10", "5", "", "", "", "Not yet marked: score"],
        ["s005", "", "unreadable", "", "10", "", "", "", "", "A PDF."],
        ["s006", "Student Six", "missing", "", "", "", "", "", "", ""],
    ]
    assert [path.name for path in tmp_path.iterdir()] == ["grades.csv"]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+A1", "@SUM(A1)", " =1", "\t=1", "\x1b[0m=1"])
def test_formulas_stay_text(text):
    assert cell(text).startswith("'")


def test_other_text_is_left_alone():
    assert [cell(text) for text in ["-", "-1.5", "a-b", "a;=1"]] == ["-", "-1.5", "a-b", "a;'=1"]
