import pytest

from bayesgrade.notebook.model import AnswerPlace, Cell, Notebook, Outline
from bayesgrade.notebook.written import answer_cells, as_text, written_answers

MARKER = "**Answer (large_numbers):**"
BLANK = f"{MARKER}\n\n*Write your answer here.*"
LESSON = "Now try a million."


def answer(*cells, starter=()):
    notebook = Notebook("hw", [Cell("markdown", cell) if isinstance(cell, str) else Cell(*cell) for cell in cells])
    return written_answers(notebook, ["large_numbers", "rate"], starter)["large_numbers"]


@pytest.mark.parametrize(
    "marker",
    [
        MARKER,
        "**Answer (large_numbers)**:",
        "**Answer** (large_numbers):",
        "Answer (large_numbers):",
        "  **answer(Large Numbers) :**",
        "### Answer (large\\_numbers)",
        "__Answer (`large_numbers`):__",
        "<b>Answer (large_numbers):</b>",
        "**Answer large_numbers:**",
        "> **Answer\xa0(large_numbers): **",
    ],
)
@pytest.mark.parametrize("text", ["It *converges*.", "**It** converges.", "- one\n- two"])
def test_markers(marker, text):
    assert answer(f"{marker} {text}") == answer(f"{marker}\n\n{text}") == text


@pytest.mark.parametrize(
    "cells",
    [
        [f"{BLANK}\n\nYes."],
        [BLANK, f"{MARKER} Yes."],
        [f"{MARKER} Yes.", BLANK, f"{MARKER} Yes."],
        [f"## Question\n\nWhy?\n\n{MARKER} Yes.\n\n**Answer (rate):** No."],
        [MARKER, "", "Yes.", "## Next"],
        [BLANK, "Yes.", "**Answer (rate):** No."],
        [("raw", f"{MARKER} Yes.")],
        [("code", f"{MARKER} Yes.")],
        [("code", f"# {MARKER}\n# Yes.")],
        [f"{MARKER} Yes.", LESSON],
    ],
)
def test_answers_are_found(cells):
    assert answer(*cells) == "Yes."


@pytest.mark.parametrize(
    "cells",
    [
        [],
        [BLANK],
        [BLANK, ("code", "a = 1")],
        [BLANK, LESSON],
        [f"{BLANK}\n\n{LESSON}"],
        [MARKER, "*Write your answer here.*"],
        [f"Start the cell with `{MARKER}` please."],
    ],
)
def test_blanks(cells):
    assert answer(*cells, starter=[BLANK, LESSON]) is None


def test_no_words_of_the_students_are_lost():
    assert answer(f"{MARKER} Yes.", f"{MARKER} No.") == "Yes.\n\n---\n\nNo."
    assert answer(f"{MARKER} Yes.", "And more.", LESSON, starter=[BLANK, LESSON]) == "Yes.\n\nAnd more."
    assert answer(f"{MARKER}\n\n### My proof\n\nAnswer (a): so.") == "### My proof\n\nAnswer (a): so."


def test_a_rule_in_the_lesson_does_not_cut_an_answer_that_has_one():
    assert answer(f"{MARKER} One.\n\n---\n\nTwo.", "---", starter=["---"]) == "One.\n\n---\n\nTwo."


QUESTION = (
    "## Large numbers\n\nWhy does the mean settle down as the sample grows, and how fast would you say it does so?"
)
CODE, GIVEN = ("code", "simulate()"), ("code", "given()")
FENCED = "```python\nsimulate()\n```"


@pytest.mark.parametrize(
    ("cells", "code_below", "whole"),
    [
        ([QUESTION, MARKER, "### Mine\nYes.", LESSON, "Not this."], 0, "### Mine\nYes."),
        ([f"{MARKER} First:", CODE, "So yes.", LESSON], 0, f"First:\n\n{FENCED}\n\nSo yes."),
        ([f"{MARKER} See:", CODE, ("code", 'bayesgrade.check("mean")'), LESSON], 0, f"See:\n\n{FENCED}"),
        ([BLANK, CODE, LESSON], 0, FENCED),
        ([BLANK, CODE, ("code", "def mean(x): ..."), LESSON], 1, FENCED),
        ([BLANK, GIVEN, LESSON], 1, None),
        ([f"{MARKER} Yes.", GIVEN, LESSON], 1, "Yes."),
        ([f"{MARKER} Yes.", QUESTION.replace("say", "sya"), "Not this."], 0, "Yes."),
        ([QUESTION, GIVEN, "Yes.", CODE, "So.", LESSON], 0, f"Yes.\n\n{FENCED}\n\nSo."),
        ([QUESTION, "Yes.", BLANK, LESSON], 0, "Yes."),
        ([f"{QUESTION}\n\nYes.", BLANK, LESSON], 0, "Yes."),
        ([QUESTION, GIVEN, BLANK, LESSON, "A remark."], 0, None),
        ([CODE, "Yes.", "**Answer (rate):** No.", "Nor this."], 0, "Yes."),
        ([CODE, "A remark.", BLANK], 0, None),
    ],
)
def test_the_whole_answer_is_found_by_its_place_in_the_lesson(cells, code_below, whole):
    notebook = Notebook("hw", [Cell("markdown", cell) if isinstance(cell, str) else Cell(*cell) for cell in cells])
    outline = Outline("", ("mean",), ("large_numbers", "rate"), (AnswerPlace("large_numbers", QUESTION, code_below),))
    assert as_text(answer_cells(notebook, outline, [QUESTION, LESSON])["large_numbers"]) == whole
