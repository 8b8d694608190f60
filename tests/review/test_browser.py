"""`bayesgrade review` as markers use it: a real server and Chromium."""

import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from gradebook.classes import give, hand_in, settings
from playwright.sync_api import expect

from bayesgrade.cli import main
from bayesgrade.gradebook import changes, open_gradebook


@pytest.fixture
def review(tmp_path, browser):
    with open_gradebook(tmp_path, create=True) as book:
        changes.configure(book, settings())
        for student in "s001", "s002", "s003":
            hand_in(book, student, r"The spread is $\frac{1}{\sqrt{n}}$.")
        for student in "s004", "s005":
            hand_in(book, student, "It just does.", "0.7")
        hand_in(book, "s006", "<img src=x onerror='document.title=1'> No idea.")
        command = [sys.executable, "-m", "bayesgrade", "review", tmp_path]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, browser.new_context() as context:
            try:
                page, errors = context.new_page(), []
                page.on("pageerror", lambda error: errors.append(error))
                page.goto(server.stdout.readline().split()[1])
                yield SimpleNamespace(book=book, page=page, server=server)
                assert errors == []
            finally:
                server.kill()


def press(page, *keys):
    """The last key loads a page."""
    for key in keys[:-1]:
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press(keys[-1])


def test_a_question_is_marked_by_keyboard(review):
    page, book = review.page, review.book
    page.get_by_label("Marking as").fill("Assistant One")
    press(page, "Enter")
    page.get_by_role("link", name="Mark why").focus()
    press(page, "Enter")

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

    marked = [(result.questions[1].score, result.questions[1].comment) for result in book.results()]
    assert marked == [(2, "Name the law: f 1 0.")] * 3 + [(0.5, "Name the law: f 1 0.")] * 2 + [(0, "")]
    assert {row[0] for row in book.db.execute("SELECT who FROM history")} == {"Assistant One"}
    review.server.terminate()
    assert review.server.wait(30) == 0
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
    press(review.page, *"0.5", "c", *"Thin.", "Control+Enter")
    why = review.book.result("s001").questions[1]
    assert (why.score, why.comment) == (0.5, "Thin.")


def test_a_score_is_overridden_on_a_phone_with_names_hidden(review):
    page = review.page
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("link", name="Name of s004").click()
    with page.expect_navigation():
        page.get_by_label("Hide names").check()
    page.locator("summary", has_text="mean").click()
    form = page.locator("details[open]")
    form.get_by_label("Score").fill("1.5")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("Give a reason")
    form.get_by_label("Reason").fill("Only a typo.")
    press(page, "Enter")
    expect(page.frame_locator("iframe").get_by_text("Only a typo.")).to_be_visible()
    assert review.book.result("s004").score == 1.5
    assert "s004" not in page.content()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_wrong_folder_or_a_taken_port_is_named(tmp_path):
    wrong = CliRunner().invoke(main, ["review", str(tmp_path)])
    assert wrong.exit_code == 2 and "holds no gradebook" in wrong.stderr
    with open_gradebook(tmp_path, create=True), socket.create_server(("127.0.0.1", 0)) as taken:
        busy = CliRunner().invoke(main, ["review", str(tmp_path), "--port", str(taken.getsockname()[1])])
    assert busy.exit_code == 2 and "Choose another --port" in busy.stderr
