"""A small exercise and a class for it, as files. marked-1.sql was made from them, so they must stay as they are."""

import json

EXERCISE = {
    "stats/exercise.toml": 'seed = 734912058116204771\ntitle = "Statistics"\n',
    "stats/solution.py": "def mean(xs):\n    return sum(xs) / len(xs)\ndef span(xs):\n    return max(xs) - min(xs)\n",
    "stats/questions.py": """from bayesgrade.author import Close, question
@question(points=2)
def mean(nb, rng):
    yield Close(nb.mean(rng.normal(size=5).tolist()))
@question(points=2)
def span(nb, rng):
    yield Close(nb.span(rng.normal(size=5).tolist()))
""",
    "stats/lesson.md": "# Statistics\n\nWhy use the mean?\n\n**Answer (why):**\n",
    "stats/rubric.toml": '[why]\nanswer = "It is unbiased."\nrubric = [{ points = 2, text = "Says why." }]\n',
}
MEAN = "def mean(xs):\n    return sum(xs) / len(xs)"
SPAN = "def span(xs):\n    return max(xs) - min(xs)"
WRONG_SPAN = "def span(xs):\n    return max(xs) + 9"


def notebook(*code, answer="It is simple."):
    cells = [{"cell_type": "code", "source": source, "metadata": {}, "outputs": []} for source in code]
    cells.append({"cell_type": "markdown", "source": f"**Answer (why):** {answer}", "metadata": {}})
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def attempt(student, day, folder="class"):
    """The name that Blackboard gives to work handed in on that day of March."""
    return f"{folder}/HW_{student}_attempt_2026-03-{day:02}-10-00-00_hw.ipynb"


CLASS = {
    attempt("ann", 1): notebook(MEAN, SPAN),
    attempt("bob", 1): notebook(MEAN, WRONG_SPAN),
    attempt("cy", 3): notebook(MEAN, WRONG_SPAN, answer="It uses every value."),
    attempt("dee", 1): notebook(MEAN, SPAN, answer="It uses every value."),
    attempt("eve", 3): notebook(MEAN, SPAN, answer="No idea."),
    attempt("fay", 1): "%PDF-1.4",
    "roster.csv": "student,name\nann,Ann A\nbob,Bob B\ncy,Cy C\ndee,Dee D\neve,Eve E\nfay,Fay F\ngus,Gus G\n",
}
RESUBMITTED = {attempt("eve", 4): notebook(MEAN, SPAN, answer="It is unbiased.")}
