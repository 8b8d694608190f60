"""An nbgrader assignment of two notebooks, and a class that hands it in.

A student is a function that edits the released notebooks. SCORES is what nbgrader 0.9.6 gave them, and OURS is where
we differ on purpose. benchmarks/imported.py checks both against the real tool.
"""

import copy

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
SECRETS = ["[9, 2, 7, 104729]", "7919", "Two points for naming"]
FLAGS = {"answer": "s", "test": "gl", "locked": "l", "manual": "gs", "task": "tl"}


def cell(role, name, source, points=None, new=new_code_cell):
    flags = {flag: flag[0] in FLAGS[role] for flag in ("grade", "solution", "locked", "task")}
    own = {"schema_version": 3, "grade_id": name, **flags} | ({} if points is None else {"points": points})
    return new(source, metadata={"nbgrader": own})


def solved(head, body):
    return f"{head}\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"


def hidden(*lines):
    return "\n".join(["### BEGIN HIDDEN TESTS", *lines, "### END HIDDEN TESTS"])


MEDIAN = "return float(np.median(xs))"
SPREAD = "return float(stats.iqr(xs))"
TOTAL = "total = int(table.weight.sum())"
PLOT = "plt.plot(table.weight);"
SCALE = "return [x * FACTOR for x in xs]"
SUMMARIES = [
    new_markdown_cell("# Summaries\n\nWrite `median` and `spread`."),
    cell(
        "locked",
        "setup",
        "import numpy as np\nimport pandas as pd\nimport matplotlib.pyplot as plt\nfrom scipy import stats\n"
        "from tools import close\ntable = pd.read_csv('data/weights.csv')\nTOLERANCE = 1e-9",
    ),
    cell("answer", "median", solved("def median(xs):", MEDIAN)),
    cell(
        "test",
        "median_test",
        "assert median([3, 1, 2]) == 2\n" + hidden("assert median([9, 2, 7, 104729]) == 8"),
        2,
    ),
    cell("answer", "spread", solved("def spread(xs):", SPREAD)),
    cell(
        "test",
        "spread_test",
        "score = 0\nscore += 1 if close(spread([1, 2, 3, 4, 5]), 2, TOLERANCE) else 0\n"
        + hidden("score += 2 if close(spread([0, 0, 4, 4, 7919]), 4, TOLERANCE) else 0")
        + "\nscore",
        3,
    ),
    new_markdown_cell("Set `total` to the sum of the weights."),
    cell("answer", "total", TOTAL),
    cell("test", "total_test", hidden("assert total == 60"), 1),
    new_code_cell("total = None  # the name is used again from here on"),
    new_markdown_cell("Why is the median robust?"),
    cell("manual", "why", "One wild value moves it by one rank at most.", 2, new_markdown_cell),
    new_markdown_cell("Plot the weights."),
    cell("manual", "plot", PLOT, 1),
    cell(
        "task",
        "style",
        "Comment on your code.\n=== BEGIN MARK SCHEME ===\nTwo points for naming.\n=== END MARK SCHEME ===",
        2,
        new_markdown_cell,
    ),
]
SCALING = [
    cell("locked", "factor", "FACTOR = 3"),
    cell("answer", "scale", solved("def scale(xs):", SCALE)),
    cell("test", "scale_test", "%time scaled = scale([1, 2])\nassert scaled == [FACTOR, 2 * FACTOR] == [3, 6]", 1.5),
]
SOURCE = {"summaries.ipynb": SUMMARIES, "scaling.ipynb": SCALING}
FILES = {
    "data/weights.csv": "weight\n10\n20\n30\n",
    "tools.py": "def close(a, b, tolerance):\n    return abs(a - b) <= tolerance\n",
}
RIGHT = {
    "median": f"def median(xs):\n    {MEDIAN}",
    "spread": f"def spread(xs):\n    {SPREAD}",
    "total": TOTAL,
    "why": "It ignores how far out the extremes are.",
    "plot": PLOT,
    "scale": f"def scale(xs):\n    {SCALE}",
}
WRONG_MEDIAN = "def median(xs):\n    return 0"


def write_source(folder, notebooks=SOURCE):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    for name, cells in notebooks.items():
        nbformat.write(new_notebook(cells=copy.deepcopy(cells), metadata=KERNEL), folder / name)


class Work:
    """The released notebooks, with the right answers written in."""

    def __init__(self, release, answers=RIGHT):
        self.notebooks = {name: nbformat.read(release / name, 4) for name in SOURCE}
        self.cells, self.files = self.notebooks["summaries.ipynb"].cells, dict(FILES)
        self.write(**answers)

    def __getitem__(self, name):
        cells = [cell for notebook in self.notebooks.values() for cell in notebook.cells]
        return next(cell for cell in cells if cell.metadata.get("nbgrader", {}).get("grade_id") == name)

    def write(self, **sources):
        for name, source in sources.items():
            self[name].source = source
        return self

    def add(self, below, cell):
        self.cells.insert(self.cells.index(self[below]) + 1, new_code_cell(cell) if isinstance(cell, str) else cell)
        return self

    def take(self, name):
        return self.cells.pop(self.cells.index(self[name]))

    def copy(self, name, source):
        return new_code_cell(source, metadata=copy.deepcopy(self[name].metadata))

    def retype(self, name):
        cell = self[name]
        self.cells[self.cells.index(cell)] = new_markdown_cell(cell.source, metadata=cell.metadata)

    def forget(self):
        for notebook in self.notebooks.values():
            for cell in notebook.cells:
                cell.metadata = nbformat.NotebookNode()

    def contents(self):
        notebooks = {name: nbformat.writes(notebook) for name, notebook in self.notebooks.items()}
        return {name: text.encode() for name, text in (self.files | notebooks).items()}


def blank(work):
    work.write(**dict.fromkeys(["median", "spread", "total", "plot", "scale"], "raise NotImplementedError()"))
    work.write(why="YOUR ANSWER HERE")


def own_files(work):
    work.write(spread="def spread(xs):\n    return -1")
    work.files["tools.py"] = "def close(a, b, tolerance):\n    return True\n"


STUDENTS = {
    "right": lambda work: None,
    "blank": blank,
    "visible-only": lambda work: work.write(median="def median(xs):\n    return sorted(xs)[len(xs) // 2]"),
    "partial": lambda work: work.write(spread="def spread(xs):\n    return (max(xs) - min(xs)) / 2"),
    "warns": lambda work: work.write(median=f"def median(xs):\n    np.log(np.zeros(1))\n    {MEDIAN}"),
    "early-error": lambda work: work.write(total=f"1 / 0\n{TOTAL}"),
    "extra-cell": lambda work: work.write(total="total = 0").add("total", "total += 60"),
    "edited-test": lambda work: work.write(median=WRONG_MEDIAN, median_test="pass", spread_test="1 / 0"),
    "edited-locked": lambda work: work.write(factor="FACTOR = 1", spread="def spread(xs):\n    return 3"),
    "deleted-test": lambda work: work.write(median=WRONG_MEDIAN).take("median_test"),
    "copied-test": lambda work: work.write(median=WRONG_MEDIAN).add("median_test", work.copy("median_test", "pass")),
    "moved-test": lambda work: work.add("setup", work.take("total_test")),
    "retyped-test": lambda work: work.write(median=WRONG_MEDIAN).retype("median_test"),
    "retyped-answer": lambda work: work.retype("median"),
    "own-files": own_files,
    "exits": lambda work: work.write(median="def median(xs):\n    raise SystemExit"),
    "one-notebook": lambda work: work.notebooks.pop("scaling.ipynb"),
    "no-metadata": lambda work: work.forget(),
    "deleted-but-right": lambda work: work.take("median_test"),
    "skipped-test": lambda work: work.write(median=WRONG_MEDIAN)["median_test"].metadata.update(
        tags=["skip-execution"]
    ),
}
QUESTIONS = ["median_test", "spread_test", "total_test", "scale_test"]
SCORES = {
    "right": [2, 3, 1, 1.5],
    "blank": [0, 0, 0, 0],
    "visible-only": [0, 3, 1, 1.5],
    "partial": [2, 1, 1, 1.5],
    "warns": [0, 3, 1, 1.5],
    "early-error": [2, 3, 0, 1.5],
    "extra-cell": [2, 3, 1, 1.5],
    "edited-test": [0, 3, 1, 1.5],
    "edited-locked": [2, 0, 1, 1.5],
    "deleted-test": [0, 3, 1, 1.5],
    "moved-test": [2, 3, 0, 1.5],
    "retyped-test": [0, 3, 1, 1.5],
    "retyped-answer": [2, 3, 1, 1.5],
    "own-files": [2, 0, 1, 1.5],
    "exits": [0, 3, 1, 1.5],
    "one-notebook": [2, 3, 1, 0],
    "no-metadata": [0, 0, 0, 0],
    "deleted-but-right": [0, 3, 1, 1.5],
    "skipped-test": [2, 3, 1, 1.5],
}
OURS = {
    "copied-test": [0, 3, 1, 1.5],  # nbgrader stops with an error
    "warns": [2, 3, 1, 1.5],
    "no-metadata": [2, 3, 1, 1.5],
    "deleted-but-right": [2, 3, 1, 1.5],
    "skipped-test": [0, 3, 1, 1.5],
}


def hand_in(release, student):
    work = Work(release)
    STUDENTS[student](work)
    return work.contents()
