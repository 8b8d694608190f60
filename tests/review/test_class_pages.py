"""The pages about the whole class, in a browser: the overview, similar work and the history."""

from pathlib import Path

import pytest
from gradebook.classes import HINT, give, hand_in, settings
from intake.downloads import notebook
from playwright.sync_api import expect
from review.browsing import click, press
from review.test_app import COPIED
from review.test_similarity import RUNNING, SHORT, original

from bayesgrade.gradebook import changes

REFERENCE = (Path(__file__).parents[2] / "reference/frequency.py").read_text(encoding="utf-8")
PHONE = {"width": 360, "height": 700}


def visit(app, name="Class"):
    app.page.goto(app.address)
    app.page.get_by_role("navigation").get_by_role("link", name=name).focus()
    press(app.page, "Enter")
    return app.page


def rows(place):
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText))"
    return [[" ".join(cell.split()) for cell in row] for row in place.locator("tr:has(td)").evaluate_all(cells)]


def figure(page, name):
    return page.locator(".figures div", has_text=name).locator("dd")


def fits_its_card(page):
    return page.locator(".card").evaluate_all("cards => cards.every(it => it.scrollWidth <= it.clientWidth)")


@pytest.fixture
def book(app):
    changes.configure(app.book, settings(penalty="10%", missing={"s000": "Absent One"}))
    for number in 1, 2, 3:
        hand_in(app.book, f"s00{number}", f"Answer {number}.")
    return app.book


def test_missing_students_are_in_the_figures_and_the_table(app, book):
    page = visit(app)
    expect(figure(page, "Submissions")).to_have_text("3 of 4")
    expect(figure(page, "Missing")).to_have_text("1")
    assert rows(page.locator("#students"))[0] == ["Absent One (s000)", "–", "missing"]


def test_work_with_no_time_gets_one_notice(app, book):
    expect(visit(app).locator(".notice")).to_contain_text("3 submissions came with no time")
    assert not any(result.flags for result in book.results())


def test_the_answers_to_mark_are_those_that_are_not_counted_as_marked(app, book):
    give(book, ["s001", "s002"], "why", score=1)
    hand_in(book, "s002", "Rewritten.")
    give(book, ["s003"], "", "own", score=4, reason="Agreed")
    page = visit(app)
    for left in 2, 1:
        expect(figure(page, "Answers to mark")).to_have_text(str(left))
        expect(page.get_by_text(f"{3 - left} of 3 marked")).to_be_visible()
        press(page, "m")
        press(page, "f", "Enter")
        visit(app)


def test_each_cause_stands_once_with_its_count_and_an_example(app, grade):
    pmf = "import math\ndef binomial_pmf(k, n, t):\n    return {}t**k * (1 - t) ** (n - k)"
    variance = "def indicator_variance(k, n, t):\n    p = binomial_pmf(k, n, t)\n    return (p - p * p){}"
    wrong = notebook(pmf.format(""), variance.format(""))
    root = notebook(pmf.format("math.comb(n, k) * "), variance.format(" ** 0.5"))
    grade("frequency", {"a.ipynb": wrong, "b.ipynb": wrong, "c.ipynb": root})
    found = [row for row in rows(visit(app).locator("#mistakes")) if "pmf" in row[1] or "variance" in row[1]]
    assert [row[:2] for row in found] == [["2", "binomial_pmf"], ["1", "indicator_variance"]]
    assert all(words in found[0][2] for words in ["how many orders", "For example:", "also costs indicator_variance"])
    assert "square root" in found[1][2]


def test_a_repair_with_two_edits_counts_for_both_causes(app, book):
    for student, cause in ("s001", "Empty.\nTie."), ("s002", "Tie."), ("s003", "Range.\nTie."):
        hand_in(book, student, got=student, mistake="repair", cause=cause)
    found = rows(visit(app).locator("#mistakes"))
    assert [(row[0], row[2].split()[0]) for row in found] == [("3", "Tie."), ("1", "Empty."), ("1", "Range.")]
    assert "gave s002" in found[0][2]


def test_the_history_says_from_what_to_what_on_a_phone(app, book):
    for due, extensions in ("2026-03-02 23:59 UTC", {}), (None, {"s001": "2d"}):
        deadline = book.settings.deadline.changed(due, None, "none", extensions)
        changes.configure(book, book.settings.model_copy(update={"deadline": deadline}))
    long = "Say more. " * 60
    give(book, ["s001"], "why", score=1, comment=long + "Why?")
    give(book, ["s001"], "why", score=2, comment="Fine.")
    app.page.set_viewport_size(PHONE)
    page = visit(app, "History")
    latest, _, *earlier = (row[-1] for row in rows(page))
    assert latest == f"Score 1 → 2. Comment: “{long}Why?” → “Fine.”"
    assert earlier[:2] == [
        "Extension for s001: none → 2d",
        "Deadline: late work loses 10% of the maximum → due 2026-03-02 23:59 UTC",
    ]
    assert fits_its_card(page)


def test_a_questions_answers_can_be_read_on_a_phone(app, book):
    hand_in(book, "s001", got="0.9", cause=HINT)
    give(book, ["s001"], "mean", "own", score=1, reason="Near.")
    app.page.set_viewport_size(PHONE)
    click(app.page, visit(app).get_by_role("link", name="mean").first)
    assert app.page.locator("td", has_text=HINT).bounding_box()["width"] > 300 and fits_its_card(app.page)


def test_the_overview_keeps_its_rows_and_its_bars_on_paper(app, book, browser):
    if browser.browser_type.name == "firefox":
        pytest.skip("Playwright cannot make Firefox show a page as it is printed")
    for number in range(20):
        hand_in(book, f"t{number}", status="unreadable")
    page = visit(app)
    page.emulate_media(media="print")
    assert page.locator(".capped").evaluate("it => it.scrollHeight <= it.clientHeight")
    expect(page.locator(".column").first).to_have_css("print-color-adjust", "exact")


def test_a_ring_of_short_copies_with_two_names_changed_is_found(app):
    for number in range(8):
        copy = RUNNING.replace("count", f"n{number}").replace("squares", f"m{number}")
        hand_in(app.book, f"s{number}", code=[SHORT[0], copy if number < 3 else original(number)])
    page = visit(app, "Similar work")
    assert [row[1][-3:-1] + row[2][-3:-1] for row in rows(page)] == ["s0s1", "s0s2", "s1s2"]
    press(page, "Enter")
    for side, name in enumerate(["self.n0 += 1", "self.n1 += 1"]):
        line = page.locator("section").nth(side).locator(".line", has_text=name)
        expect(line).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")


def test_hidden_names_stay_hidden_in_a_copy_and_in_the_note_on_it(app):
    for student in "s001", "s002":
        hand_in(app.book, student, code=[f"{COPIED}\n# by s001"])
    page = visit(app, "Similar work")
    page.get_by_label("Hide names").focus()
    press(page, "Space")
    press(page, "Enter")
    expect(page.locator(".line", has_text="# by")).to_have_text(["# by [hidden]"] * 2)
    page.get_by_label("Note").focus()
    press(page, *"s002 copied s001", "Enter")
    assert [row[-1] for row in rows(visit(app, "History"))] == [
        "Similar work: open → settled. [hidden] copied [hidden]"
    ] * 2


def test_copies_are_found_in_files_and_modules_and_can_be_settled(app, grade):
    short = notebook("def indicator_variance(theta):\n    return theta")
    files = {
        "a.ipynb": short,
        "b.ipynb": short,
        "blank1.ipynb": notebook("# nothing yet"),
        "blank2.ipynb": notebook("# nothing yet"),
        "helper/hw.ipynb": notebook("from utils import *"),
        "helper/utils.py": REFERENCE,
        "unused/hw.ipynb": notebook("def indicator_variance(theta):\n    return 0"),
        "unused/notes.py": "# " + REFERENCE.replace("\n", "\n# "),
    }
    grade("frequency", files)
    page = visit(app, "Similar work")
    assert [row[:3] for row in rows(page)] == [["Same file", "a", "b"], ["100%", "helper", "The reference solution"]]

    press(page, "Enter")
    page.get_by_label("Note").focus()
    press(page, *"They worked as a pair.", "Enter")
    assert [row[1::2] for row in rows(page)] == [["helper", "Compare"], ["a", "Settled"]]
    press(page, "Enter")
    expect(page.get_by_text("utils.py")).to_be_visible()

    click(page, visit(app, "Similar work").get_by_role("link", name="Settled"))
    expect(page.get_by_text("They worked as a pair.")).to_be_visible()
    click(page, page.get_by_role("button", name="Open again"))
    expect(page.get_by_text("2 open, 0 settled")).to_be_visible()

    press(page, "Enter")
    click(page, page.get_by_role("button", name="Record as settled"))
    grade("frequency", dict.fromkeys(["a.ipynb", "b.ipynb"], short.replace(b"return theta", b"return 1")))
    expect(visit(app, "Similar work").get_by_text("2 open, 0 settled")).to_be_visible()
