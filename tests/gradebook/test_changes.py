from dataclasses import replace

import pytest
from gradebook.classes import give, hand_in, settings

from bayesgrade.errors import UserError
from bayesgrade.gradebook import changes, open_gradebook
from bayesgrade.gradebook.marks import TOTAL, Mark


@pytest.fixture
def book(tmp_path):
    with open_gradebook(tmp_path, create=True) as book:
        changes.configure(book, settings())
        hand_in(book, "s001", got="0.7", time="2026-03-03T10:00Z")
        yield book


def scores(book):
    result = book.result("s001")
    return result.score, result.final_score


def test_there_is_no_final_score_until_every_answer_is_marked(book):
    assert scores(book) == (0, None)
    give(book, ["s001"], "why", score=2.5, comment="Good.")
    assert scores(book) == (2.5, 2.5)
    assert book.result("s001").questions[1].comment == "Good."
    give(book, ["s001"], "why")
    assert scores(book) == (0, None)


def test_an_override_needs_a_reason_and_can_be_undone(book):
    with pytest.raises(UserError, match="reason"):
        give(book, ["s001"], "mean", "own", score=2)
    give(book, ["s001"], "mean", "own", score=2, reason="A typo.")
    mean = book.result("s001").questions[0]
    assert (mean.status, mean.score, mean.auto_score, mean.override) == ("passed", 2, 0, "A typo.")
    give(book, ["s001"], "mean", "own")
    assert book.result("s001").questions[0] == book.checked("s001").questions[0]


def test_a_students_own_score_outlasts_the_groups(book):
    give(book, ["s001"], "why", "own", score=3, reason="Explained in person.")
    give(book, ["s001"], "why", score=1)
    assert scores(book) == (3, 3)


@pytest.mark.parametrize("score", [-1, 3.01, float("nan")])
def test_scores_out_of_range_are_refused(book, score):
    with pytest.raises(UserError, match="between 0 and 3"):
        give(book, ["s001"], "why", score=score)


def test_a_mark_reaches_the_whole_group_or_nobody(book):
    hand_in(book, "s002", worth=1)
    with pytest.raises(UserError):
        give(book, ["s001", "s002"], "why", score=2)
    assert not book.marks("s001")


def test_marks_survive_a_regrade_and_are_flagged_only_where_the_answer_changed(book):
    give(book, ["s001"], "why", score=2, comment="Say how fast.")
    give(book, ["s001"], "mean", "own", score=1, reason="Nearly.")
    hand_in(book, "s001", "It shrinks.  \n", got="0.7", code=["# tidied"])
    assert (scores(book), book.result("s001").flags) == ((3, 3), [])
    hand_in(book, "s001", "It shrinks as 1/n.", got="0.7")
    assert (scores(book), book.result("s001").flags) == ((3, 3), ["The answer to why changed after it was marked."])
    give(book, ["s001"], "why", score=3)
    hand_in(book, "s001", "It shrinks as 1/n.", got="0.5")
    assert book.result("s001").flags == ["The answer to mean got another score from the checks after it was marked."]


def test_a_mark_never_exceeds_a_lowered_maximum(book):
    give(book, ["s001"], "why", score=3)
    hand_in(book, "s001", got="0.7", worth=2)
    assert scores(book) == (2, 2)
    assert book.result("s001").flags == ["The answer to why was marked out of 3 and is now out of 2."]


@pytest.mark.parametrize("status", ["grader-error", "unreadable"])
def test_marks_wait_out_a_result_with_no_score(book, status):
    give(book, ["s001"], "why", score=2)
    hand_in(book, "s001", status=status)
    assert scores(book) == (None, None)
    hand_in(book, "s001", got="0.7")
    assert (scores(book), book.result("s001").flags) == ((2, 2), [])


def test_marks_come_back_with_a_removed_student(book):
    give(book, ["s001"], "why", score=2)
    changes.remove(book, "s001")
    assert book.students() == []
    hand_in(book, "s001")
    assert scores(book) == (4, 4)


def test_the_late_penalty_stops_at_zero_and_gives_way_to_a_final_score(book):
    changes.configure(book, settings("2026-03-02 12:00 UTC", "20%/day"))
    give(book, ["s001"], "why", score=3)
    assert scores(book) == (3, 2)
    give(book, ["s001"], "why", score=0.5)
    assert scores(book) == (0.5, 0)
    give(book, ["s001"], TOTAL, "own", score=4, reason="Illness.")
    assert (scores(book), book.result("s001").late_penalty) == ((0.5, 4), 0)


def test_a_platforms_later_deadline_is_an_extension_and_a_draft_is_flagged(book):
    changes.configure(book, settings("2026-03-02 12:00 Europe/Berlin", "1pt/day"))
    give(book, ["s001"], "why", score=3)
    for due, final in [("2026-03-01T12:00", 2), ("2026-03-03T10:59", 2), ("2026-03-03T11:00", 3)]:
        changes.record(book, replace(book.entry("s001"), source={"due": due, "draft": True}))
        assert scores(book) == (3, final)
    assert "draft" in book.result("s001").flags[0] and "draft" in book.result("s001").deadline
    give(book, ["s001"], TOTAL, "own", comment="Accepted.")
    assert not book.result("s001").flags


def test_an_unreadable_submission_can_be_given_a_final_score(book):
    hand_in(book, "s001", status="unreadable")
    give(book, ["s001"], TOTAL, "own", score=4, reason="Marked on paper.")
    assert scores(book) == (None, 4)


@pytest.mark.parametrize("meanwhile", ["marked", "resubmitted"])
def test_a_stale_page_cannot_save(book, meanwhile):
    seen = changes.stamp(book, ["s001"], "why")
    give(book, ["s001"], "why", score=1) if meanwhile == "marked" else hand_in(book, "s001", "New.")
    with pytest.raises(changes.Conflict):
        changes.give(book, ["s001"], "why", "group", Mark(score=3), seen)


def test_moved_scores_wait_until_they_are_listed(book):
    hand_in(book, "s002")
    hand_in(book, "s002", "Reworded.")
    hand_in(book, "s001", got="0.5")
    with open_gradebook(book.folder) as later:
        assert [(move.student, str(move)) for move in changes.moves(later)] == [("s001", "0 → 2 (mean 0 → 2)")]
        changes.reported(later)
    assert changes.moves(book) == []


def test_history_says_who_changed_what(book):
    give(book, ["s001"], "why", score=1)
    give(book, ["s001"], "why", score=2, comment="Better than I thought.")
    give(book, ["s001"], "why", score=2, comment="Good.")
    give(book, ["s001"], "why", "own", score=3, reason="Appeal")
    give(book, ["s001"], "why", score=0)
    give(book, ["s001"], "why", "own")
    give(book, ["s001"], "mean", score=1, reason="Near")
    assert list(map(tuple, book.db.execute("SELECT who, student, question, change FROM history"))) == [
        ("ta", "s001", "why", "Score – → 1"),
        ("ta", "s001", "why", "Score 1 → 2. Comment: “Better than I thought.”"),
        ("ta", "s001", "why", "Comment: “Better than I thought.” → “Good.”"),
        ("ta", "s001", "why", "Score 2 → 3. Reason: “Appeal”"),
        ("ta", "s001", "why", "Mark 2 → 0, and the score stays 3. Comment: “Good.” → none"),
        ("ta", "s001", "why", "Mark removed. Score 3 → 0. Reason: “Appeal” → none"),
        ("ta", "s001", "mean", "Score 0 → 1. Reason: “Near”"),
    ]


def test_pasted_pictures_are_never_one_answer(book):
    for student in "ab":
        hand_in(book, student, "![image.png](attachment:image.png)", code=[student])
    assert book.bases("a")["why"].work != book.bases("b")["why"].work
