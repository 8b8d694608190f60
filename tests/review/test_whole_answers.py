"""What a marker and a student see of real work, from grading to the browser."""

import base64
import re

import pytest
from click.testing import CliRunner
from exercise.folders import make
from helpers import notebook
from imported.nbgrader_course import cell, solved, write_source
from nbformat.v4 import new_markdown_cell
from playwright.sync_api import expect
from report.samples import PIXEL
from review.browsing import open_answer, press

from bayesgrade.cli import main
from bayesgrade.notebook.model import Cell

QUESTION, NEXT = "Why does it double?", "## The end"
LESSON = f"```python\n%task double\n```\n\n{QUESTION}\n\n**Answer (why):**\n\n{NEXT}\n"
RIGHT = "def double(x):\n    return 2 * x"
PLOT = "import matplotlib.pyplot as plt\nplt.plot([1, 4, n]);"
PLOTLY = """display({"application/vnd.plotly.v1+json": {"data": [{"type": "scatter", "y": [1, 4, 9]}]}}, raw=True)"""
SCRIPT = """display({"text/html": "<div id=map></div><script>document.title = 'ran'</script>"}, raw=True)"""


def text(source, **attachments):
    return Cell("markdown", source, attachments=attachments)


def work(*answer):
    return notebook(RIGHT, text(QUESTION), *answer, text(NEXT))


@pytest.fixture(scope="module")
def exercise(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exercise") / "coins"
    make(folder, RIGHT, "@question(points=9)\ndef double(nb):\n    yield Close(nb.double(2))", lesson_md=LESSON)
    return folder


def pictures(place):
    return place.locator("img").evaluate_all("images => images.filter(image => image.naturalWidth).length")


def test_the_marker_and_the_student_see_the_whole_answer(app, grade, exercise):
    marker, pasted = "**Answer (why):**", {"image.png": {"image/png": PIXEL}}
    files = {
        "long/hw.ipynb": work(text(marker), text("### Mine\nFirst."), "print(6 * 7)", text("Last.")),
        "pasted/hw.ipynb": work(
            text(f"{marker} ![](attachment:image.png)", **pasted), text("Last. ![](img/a%20b.png)")
        ),
        "pasted/img/a b.png": base64.b64decode(PIXEL),
        "chart/hw.ipynb": work(text(marker), PLOTLY, SCRIPT),
        "nine/hw.ipynb": notebook("n = 9", text(marker), PLOT),
        "zero/hw.ipynb": notebook("n = 0", text(marker), PLOT),
        "unmarked/hw.ipynb": work(text("Last.")),
        "blank/hw.ipynb": work(text(f"{marker} *Write your answer here.*")),
        "typo/hw.ipynb": notebook("def double(x):\n    y = 2\n    return y * * x"),
    }
    grade(exercise, files)
    page = app.page
    for student, words, number in [
        ("long", "Mine.*First.*print.*42.*Last", 0),
        ("pasted", "Last", 2),
        ("chart", "Plotly chart, drawn again.*cannot show it", 1),
        ("nine", "plt.plot", 1),
        ("unmarked", "Last", 0),
    ]:
        for place in "#answer", ".bg-answer":
            if place == "#answer":
                open_answer(app, student)
            else:
                page.goto((app.book.folder / student / "feedback.html").as_uri())
            expect(page.locator(place)).to_contain_text(re.compile(words, re.S))
            assert pictures(page.locator(place)) == number and page.title() != "ran"

    expect(open_answer(app, "long").get_by_text(QUESTION, exact=True)).to_be_visible()
    press(open_answer(app, "nine"), "f", "Enter")
    assert [app.book.result(one).questions[1].score for one in ("nine", "zero")] == [1, None]

    page.goto((app.book.folder / "blank/feedback.html").as_uri())
    expect(page.locator("#question-2")).to_contain_text(re.compile(r"No answer found.*\*\*Answer \(why\):\*\*", re.S))
    page.goto((app.book.folder / "typo/feedback.html").as_uri())
    expect(page.locator(".output .error")).to_contain_text(re.compile(r"line 3.*return y \* \* x.*SyntaxError", re.S))
    assert "raise" not in page.inner_text("body").replace("raised", "")


def test_an_imported_cell_that_is_marked_by_hand_shows_its_figure(app, grade, tmp_path):
    source = [new_markdown_cell("Plot it."), cell("manual", "fig", solved("", "pass"), 2)]
    write_source(tmp_path / "course", {"plot.ipynb": source})
    made = CliRunner().invoke(main, ["import", str(tmp_path / "course"), "--out", str(tmp_path / "plot")])
    assert made.exit_code == 0, made.output
    files = {
        f"{name}/plot.ipynb": notebook(text("Plot it."), Cell("code", f"%matplotlib {name}\nn = 9\n{PLOT}", ours))
        for name in ("inline", "notebook", "widget")
        for ours in [dict(source[1].metadata)]
    }
    grade(tmp_path / "plot", files)
    for student in "inline", "notebook", "widget":
        assert pictures(open_answer(app, student, "fig").locator("#answer")) == 1
