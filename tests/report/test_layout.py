"""Text, maths and tables as a browser lays them out: on a screen, on a phone and on paper."""

import numpy as np
import pandas as pd
import pytest
from report.samples import question, result

from bayesgrade.notebook.model import Cell, Notebook
from bayesgrade.report.notebook import notebook_html
from bayesgrade.report.page import feedback_page

PAPER = 680  # pixels between the margins of A4
TABLE = pd.DataFrame(np.arange(60).reshape(3, 20) + 0.123456, columns=[f"measure_{n}" for n in range(20)])
TERMS = " + ".join(rf"\frac{{a_{{{n}}}}}{{2}} P(B_{{{n}}} \mid A)" for n in range(12))
WIDE = [
    f"$$P(A) = {TERMS} = 1$$",
    f"So $P(A) = {TERMS}$.",
    rf"$$\begin{{aligned}} P(A) &= {TERMS} \\ &= 1 \end{{aligned}}$$",
    rf"$$\left( {TERMS} \right)^2$$",
    "|" + "a_long_heading|" * 14 + "\n|" + "-|" * 14 + "\n|" + "123456.789|" * 14,
]
# The left and right edges of each piece of text that is shown.
EDGES = """(place) => {
  const found = [], walker = document.createTreeWalker(place, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    for (const word of walker.currentNode.data.matchAll(/\\S+/g)) {
      const range = new Range();
      range.setStart(walker.currentNode, word.index);
      range.setEnd(walker.currentNode, word.index + word[0].length);
      const box = range.getBoundingClientRect();
      if (box.width) found.push({ word: word[0], left: box.left, right: box.right, top: box.top, height: box.height });
    }
  }
  return found;
}"""


@pytest.fixture
def show(browser):
    def show(*cells, answer=None, width=1280, on_paper=False):
        page.set_viewport_size({"width": width, "height": 800})
        written = question("why", "manual", None, answer=answer)
        html = feedback_page(result(written), notebook_html([Notebook("hw.ipynb", list(cells))]))
        page.set_content(html.replace("@media print", "@media all") if on_paper else html)
        return page.locator(".bg-answer .prose" if answer else ".notebook").evaluate(EDGES)

    with browser.new_page() as page:
        show.page = page
        yield show


def shown(**data):
    return Cell(
        "code", "x", outputs=[{"output_type": "display_data", "data": {f"text/{k}": v for k, v in data.items()}}]
    )


@pytest.mark.parametrize("words", ["המשפט של Bayes נכון תמיד", "Bayes هو قانون مهم جدا", "- אחת Bayes שתיים שלוש"])
def test_right_to_left_text_keeps_its_order_round_a_latin_word(show, words):
    lefts = [it["left"] for it in show(answer=f"{words}\n\nAnd in English.")]
    assert lefts[:-3] == sorted(lefts[:-3], reverse=True) and lefts[-3:] == sorted(lefts[-3:])


def test_a_formula_in_right_to_left_text_runs_left_to_right(show):
    lefts = {it["word"]: it["left"] for it in show(answer="אחת $1 < 2$ שתיים")}
    assert lefts["שתיים"] < lefts["1"] < lefts["2"] < lefts["אחת"]


@pytest.mark.parametrize(
    ("source", "maths", "whole"),
    [
        (r"$$a = 2 \tag{1}$$", "a=2(1)", "a=2(1)"),
        (r"\begin{equation}\tag{B.2} a = 2\end{equation}", "a=2(B.2)", "a=2(B.2)"),
        (r"$$a \tag*{[3]}$$", "a[3]", "a[3]"),
        ("$10^2 = $100", "102=", "102=100"),
        (r"$p \approx$0.3 or $n=$5", "p≈n=", "p≈0.3orn=5"),
        ("From $5 to $10, or $3-$4.", "", "From$5to$10,or$3-$4."),
    ],
)
def test_numbered_formulas_and_maths_before_a_digit(show, source, maths, whole):
    assert "".join(it["word"] for it in show(answer=source)) == whole
    assert "".join(show.page.locator("math").all_text_contents()) == maths


def test_nothing_is_cut_off_on_paper(show):
    grouped = TABLE.set_axis(pd.MultiIndex.from_product([["north", "south"], TABLE.columns[:10]]), axis=1)
    outputs = [shown(html=TABLE.to_html()), shown(html=grouped.to_html()), shown(plain=TABLE.to_string())]
    words = show(*outputs, *(Cell("markdown", text) for text in WIDE), width=PAPER, on_paper=True)
    frame = show.page.locator(".cell").first.bounding_box()
    assert [it for it in words if it["left"] < frame["x"] - 1 or it["right"] > frame["x"] + frame["width"] + 1] == []
    last = [it for it in words if it["word"] == "59.123456"]
    assert len(last) == 3 and all(10 < it["height"] < 20 for it in last[:2])  # on one line, and large enough to read


def test_a_printed_table_keeps_its_lines_on_a_phone(show):
    words = show(shown(plain=TABLE.iloc[:, :8].to_string()), shown(plain="A long sentence. " * 20), width=360)
    assert len({it["top"] for it in words if it["word"].startswith("measure")}) == 1
    assert max(it["right"] for it in words if it["word"] == "sentence.") <= 360
    assert show.page.evaluate("document.documentElement.scrollWidth") <= 360
