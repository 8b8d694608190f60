"""`bayesgrade review` as markers use it: a real server and Chromium."""

import socket
import sqlite3

import pytest
from click.testing import CliRunner
from gradebook.classes import give, hand_in, settings
from playwright.sync_api import expect
from review.browsing import click, command_running, open_answer, press
from review.test_app import COPIED

from bayesgrade.cli import main
from bayesgrade.gradebook import Gradebook, changes, database, open_gradebook


@pytest.fixture
def review(app):
    for student in "s001", "s002", "s003":
        hand_in(app.book, student, r"The spread is $\frac{1}{\sqrt{n}}$.")
    for student in "s004", "s005":
        hand_in(app.book, student, "It just does.", "0.7")
    hand_in(app.book, "s006", "<img src=x onerror='document.title=1'> No idea.")
    app.page.goto(app.address)
    return app


def why(review, student="s001"):
    question = review.book.result(student).questions[1]
    return question.score, question.comment


def test_a_question_is_marked_by_keyboard(review):
    page, book = review.page, review.book
    with command_running(book.folder, page) as server:
        page.get_by_label("Marking as").fill("Assistant One")
        press(page, "Enter")
        press(page, "m")

        expect(page.locator("#answer math mfrac")).to_be_visible()
        press(page, "n")
        expect(page.locator("#answer")).to_contain_text("It just does.")
        press(page, "k")
        press(page, "1", "2", "1", "c", *"Name the law: f 1 0.", "Control+Enter")
        expect(page.locator("#answer")).to_contain_text("It just does.")
        press(page, "s", *"0.5", "Escape", "Shift+Digit1", "Enter")
        expect(page.locator("#answer")).to_contain_text("No idea.")
        assert page.title() != "1"
        press(page, "f", "0", "Enter")
        expect(page.get_by_text("Every answer is marked.")).to_be_visible()
        server.terminate()
        assert server.wait(30) == 0

    marked = [(result.questions[1].score, result.questions[1].comment) for result in book.results()]
    assert marked == [(2, "Name the law: f 1 0.")] * 3 + [(0.5, "Name the law: f 1 0.")] * 2 + [(0, "")]
    assert {row[0] for row in book.db.execute("SELECT who FROM history")} == {"Assistant One"}
    assert "Name the law" in (book.folder / "s005/feedback.html").read_text(encoding="utf-8")
    assert "s006,Name of s006,graded,2," in (book.folder / "grades.csv").read_text(encoding="utf-8-sig")


def test_differing_marks_are_ticked_by_keyboard(review):
    page, book = review.page, review.book
    give(book, ["s001"], "why", score=3, comment="Hers.")
    give(book, ["s002"], "why", score=0)
    page.get_by_role("link", name="Mark why").focus()
    press(page, "Enter")
    expect(page.locator("#whom")).to_contain_text("marks differ")
    page.locator("#whom input").first.focus()
    press(page, "Tab", "Tab", "Space", "1", "Enter")
    marked = [(result.questions[1].score, result.questions[1].comment) for result in book.results()]
    assert marked[:3] == [(3, "Hers."), (1, ""), (1, "")]


def test_digits_are_the_score_where_there_is_no_rubric(review):
    changes.configure(review.book, settings(written={}))
    review.page.get_by_role("link", name="Mark why").focus()
    press(review.page, "Enter")
    press(review.page, *"0.5", "Tab", *"Thin.", "Control+Enter")
    assert why(review) == (0.5, "Thin.")


def test_a_score_is_overridden_on_a_phone_with_names_hidden(review):
    page = review.page
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("link", name="Name of s004").click()
    with page.expect_navigation():
        page.get_by_label("Hide names").check()
    page.locator("summary", has_text="mean").click()
    form = page.locator("details[open]")
    form.get_by_label("Score").click()
    press(page, *"1.5", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("Give a reason")
    expect(form.get_by_label("Reason")).to_be_focused()
    press(page, *"Only a typo.", "Enter")
    expect(page.frame_locator("iframe").get_by_text("Only a typo.")).to_be_visible()
    assert review.book.result("s004").score == 1.5
    assert "s004" not in page.content()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("typed", ["half", "one", "2 points", "4"])
def test_a_bad_score_is_refused_with_the_comment_kept_and_the_focus_in_score(review, typed):
    page = open_answer(review, "s001")
    press(page, "c", *"Keep me.", "Escape", "s", *typed, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    expect(page.get_by_label("Score")).to_be_focused()
    expect(page.get_by_label("Score")).to_have_value(typed)
    assert why(review) == (None, "")
    press(page, "Control+a", "2", "Enter")
    assert why(review) == (2, "Keep me.")


def test_a_draft_survives_leaving_the_page_until_it_is_saved(review):
    page = open_answer(review, "s001")
    for key in "2", "c", *"Mine.", "Escape":
        page.keyboard.press(key)
    for leave in [
        lambda: click(page, page.get_by_label("Hide names")),
        lambda: click(page, page.get_by_role("button", name="Set")),
        lambda: (press(page, "j"), expect(page.get_by_label("Comment")).to_have_value(""), press(page, "k")),
        lambda: (click(page, page.get_by_role("link", name="History")), page.go_back()),
        lambda: (press(page, "s", "x", "Enter"), press(page, "Control+a", "2", "Escape", "n"), page.go_back()),
    ]:
        leave()
        expect(page.get_by_label("Comment")).to_have_value("Mine.")
        expect(page.get_by_label("gives the rate")).to_be_checked()
        expect(page.get_by_text("This is your draft")).to_be_visible()
    press(page, "Enter")
    assert why(review) == (2, "Mine.")
    give(review.book, ["s001", "s002", "s003"], "why", score=1, comment="Another marker's.")
    expect(open_answer(review, "s001").get_by_label("Comment")).to_have_value("Another marker's.")


def test_a_draft_can_be_discarded(review):
    page = open_answer(review, "s001")
    press(page, "c", *"No.", "Escape", "j")
    press(page, "k")
    page.get_by_role("button", name="Discard").click()
    expect(page.get_by_label("Comment")).to_have_value("")
    page.reload()
    expect(page.get_by_label("Comment")).to_have_value("")


def test_a_draft_survives_a_restart(review):
    page = review.page
    with command_running(review.book.folder, page):
        click(page, page.get_by_role("link", name="Mark why"))
        page.keyboard.type("fcBefore the restart.")
    with command_running(review.book.folder, page):
        click(page, page.get_by_role("link", name="Mark why"))
        press(page, "Enter")
    assert why(review) == (3, "Before the restart.")


@pytest.mark.parametrize("failing", ["writing", "reading"])
def test_a_draft_survives_a_full_disk(review, monkeypatch, failing):
    def transaction(book):
        error = sqlite3.OperationalError("database or disk is full")
        error.sqlite_errorname = "SQLITE_FULL"
        with database.explained(book.folder):
            raise error

    page = open_answer(review, "s001")
    with monkeypatch.context() as patch:
        for name in {"writing", failing}:
            patch.setattr(Gradebook, name, transaction)
        press(page, "f", "c", *"Kept.", "Control+Enter")
        expect(page.locator("p", has_text="the disk is full")).to_be_visible()
    press(open_answer(review, "s001"), "Enter")
    assert why(review) == (3, "Kept.")


def test_saving_one_form_keeps_the_draft_of_another(review):
    page = review.page
    click(page, page.get_by_role("link", name="Name of s004"))
    for name, text in ("mean", "First."), ("Final score", "Second."):
        page.locator("summary", has_text=name).click()
        page.locator("details.score", has=page.locator("summary", has_text=name)).get_by_label("Comment").click()
        page.keyboard.type(text)
    press(page, "Control+Enter")
    expect(page.locator("details[open]").get_by_label("Comment")).to_have_value("First.")
    result = review.book.result("s004")
    assert (result.comment, result.questions[0].comment) == ("Second.", "")


def test_a_note_on_similar_work_is_kept_as_a_draft(review):
    changes.configure(review.book, settings(solution=[COPIED]))
    hand_in(review.book, "s006", code=[COPIED])
    page = review.page
    click(page, page.get_by_role("link", name="Similar work").first)
    click(page, page.get_by_role("link", name="Compare"))
    page.get_by_label("Note").click()
    page.keyboard.type("Asked them.")
    click(page, page.get_by_role("button", name="Set", exact=True))
    page.get_by_label("Note").focus()
    press(page, "Enter")
    page.go_back()
    expect(page.get_by_text("Asked them.")).to_be_visible()


@pytest.mark.parametrize("pause", [0, 30, None])
def test_a_double_click_saves_once_and_is_not_refused(review, browser, pause):
    if pause is None and browser.browser_type.name == "firefox":
        pytest.skip("Playwright cannot tell Firefox that a click is the second of two")
    page = open_answer(review, "s001")
    page.keyboard.press("f")
    save = page.get_by_role("button", name="Save")
    if pause is None:  # the next page is there before the second click
        click(page, save)
        save.hover()
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
    else:
        save.dblclick(delay=pause)
    expect(page.locator("#answer")).to_contain_text("It just does.")
    press(page, "j")
    assert len(review.book.history("s001")) == 1 and review.refused == []


def test_a_comment_keeps_its_shortcut_and_its_code(review):
    code = "Write it so:\n\n```python\ndef f(x):\n    y = x\n\n    return y\n\nf(1)\n```\n\n    indented"
    page = open_answer(review, "s001")
    press(page, "1", "c", *"First.", "Control+Enter")
    press(page, "1", "c", *("Enter" if key == "\n" else key for key in code), "Control+Enter")
    press(open_answer(review, "s001"), "c", "Control+a", *"Reworded.", "Control+Enter")
    changes.configure(review.book, settings(written={}))
    page = open_answer(review, "s006")
    press(page, "Shift+Digit2", "Shift+Digit3", "Shift+Digit2", "Shift+Digit2", "Shift+Digit0", "2", "Enter")
    assert why(review, "s006") == (2, f"Reworded.\n\n{code}")


def test_the_screens_say_what_an_override_cancels(review):
    give(review.book, ["s001", "s002", "s003"], "why", score=1)
    give(review.book, ["s001"], "why", "own", score=3, reason="Appeal.")
    give(review.book, ["s002"], "", "own", score=0, reason="Copied.")
    page = open_answer(review, "s001")
    expect(page.locator("#mark")).to_contain_text("does not count for Name of s001")
    expect(page.locator("#mark")).to_contain_text("does not change the grade of Name of s002")
    click(page, page.get_by_role("link", name="1 of 3 done"))
    expect(page.get_by_text("Overridden for 2")).to_be_visible()
    for student, words in ("s001", "That score does not count"), ("s002", "do not change this grade"):
        click(page, open_answer(review, student).get_by_role("link", name=f"Name of {student}"))
        page.locator("summary", has_text="why").click()
        expect(page.get_by_text(words)).to_be_visible()


def test_changing_a_flagged_mark_clears_its_flag(review):
    give(review.book, ["s006"], "why", score=0, comment="Say more.")
    hand_in(review.book, "s006", "Now I know.")
    page = open_answer(review, "s006")
    click(page, page.get_by_role("link", name="Name of s006"))
    expect(page.get_by_text("changed after it was marked")).to_be_visible()
    page.locator("details[open]").get_by_label("Score").click()
    press(page, "2", "Tab", *"Better.", "Enter")
    assert why(review, "s006") == (2, "") and review.book.result("s006").flags == []


def test_save_stays_in_view_beside_a_long_answer_and_a_long_rubric(review):
    rubric = [{"points": 0.25, "text": f"Item {number}, which is long. " * 6} for number in range(12)]
    changes.configure(review.book, settings(written={"why": {"rubric": rubric}}))
    hand_in(review.book, "s006", "A paragraph.\n\n" * 80)
    page = open_answer(review, "s006")
    for key in "Escape", "End", "c":
        page.keyboard.press(key)
        expect(page.get_by_role("button", name="Save")).to_be_in_viewport(ratio=1)


def test_a_wrong_folder_or_a_taken_port_is_named(tmp_path):
    wrong = CliRunner().invoke(main, ["review", str(tmp_path)])
    assert wrong.exit_code == 2 and "holds no gradebook" in wrong.stderr
    with open_gradebook(tmp_path, create=True), socket.create_server(("127.0.0.1", 0)) as taken:
        busy = CliRunner().invoke(main, ["review", str(tmp_path), "--port", str(taken.getsockname()[1])])
    assert busy.exit_code == 2 and "Choose another --port" in busy.stderr
