"""Two Otter assignments, one for each style of test, and a class for each.

A student is a function that edits the notebook that Otter hands out. SCORES is what otter-grader 7.0.0 gave them, and
OURS is where we differ on purpose. benchmarks/imported.py checks both against the real tool.
"""

import copy

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
SECRETS = ["104729", "7919", "answers.txt"]
FILES = {"data/weights.csv": "weight\n10\n20\n30\n", "answers.txt": "60"}


def case(source, shown=None, printed=False):
    if printed:
        return new_code_cell(
            source, outputs=[new_output("stream", name="stdout", text=f"{shown}\n")], execution_count=1
        )
    outputs = [new_output("execute_result", {"text/plain": shown}, execution_count=1)] if shown else []
    return new_code_cell(source, outputs=outputs, execution_count=1)


def configured(settings, source):
    return f'""" # BEGIN TEST CONFIG\n{settings}\n""" # END TEST CONFIG\n{source}'


def block(name, *cells, settings=""):
    return [new_raw_cell(f"# BEGIN {name}\n{settings}".strip()), *cells, new_raw_cell(f"# END {name}")]


def question(settings, prompt, solution, *tests):
    solution = new_code_cell(solution) if isinstance(solution, str) else solution
    parts = [new_markdown_cell(prompt), *block("SOLUTION", solution), *(block("TESTS", *tests) if tests else [])]
    return block("QUESTION", *parts, settings=settings)


def function(name, arguments, body, settings=""):
    source = f"def {name}({arguments}):\n    {body}\n\n{name}({arguments.replace('env', 'globals()')})"
    return case(configured(settings, source) if settings else source)


SETUP = "import numpy as np\nimport pandas as pd\nfrom scipy import stats\ntable = pd.read_csv('data/weights.csv')"
DOCTESTS = [
    new_raw_cell(
        "# ASSIGNMENT CONFIG\nname: doctests\nfiles: [data]\nautograder_files: [answers.txt]\nrun_tests: false\n"
        "export_cell: {pdf: false}\ncheck_all_cell: true\nshow_question_points: true\ngenerate: {seed: 5}"
    ),
    new_code_cell(SETUP + "\nprint('for the staff')  # IGNORE"),
    new_code_cell("## Ignore ##\nraise SystemExit"),
    *question(
        "name: q1\npoints: 4",
        "Write `median`.",
        "def median(xs):\n    # BEGIN SOLUTION\n    return float(np.median(xs))\n    # END SOLUTION",
        case(configured("points: 1\nfailure_message: Sort first.", "median([3, 1, 2])"), "2.0"),
        case("values = [5]\nmedian(values) == 5", "True"),
        case("# HIDDEN\nmedian([9, 2, 7, 104729])", "8.0"),
    ),
    *question(
        "name: q2\npoints: 2\nall_or_nothing: true",
        "Write `spread`, the distance between the quartiles.",
        "def spread(xs):\n    return float(stats.iqr(xs)) # SOLUTION",
        case("spread([1, 2, 3, 4, 5])", "2.0"),
        case(configured("hidden: true", "assert spread([0, 0, 4, 4, 7919]) == 4")),
    ),
    *question(
        "name: q3",
        "Set `total` to the sum of the weights.",
        "total = int(table.weight.sum()) # SOLUTION",
        case("# HIDDEN\ntotal == int(open('answers.txt').read())", "True"),
    ),
    new_code_cell("total = None  # the name is used again from here on"),
    *question(
        "name: q4\npoints: [0, 1.5]",
        "Set `draw` to one number from `np.random.randint(1000)`.",
        "np.random.seed(5) # SEED\ndraw = np.random.randint(1000) # SOLUTION",
        case("0 <= draw < 1000", "True"),
        case("# HIDDEN\ndraw", "867"),
    ),
    *question("name: q5\nmanual: true\npoints: 2", "Why is the median robust?", new_markdown_cell("It uses ranks.")),
]
FUNCTIONS = [
    new_markdown_cell(
        "```otter\n# ASSIGNMENT CONFIG\nname: functions\nfiles: [data/weights.csv]\ntests: {ok_format: false}\n"
        "run_tests: false\nexport_cell: {pdf: false}\n"
        "seed: {variable: rng_seed, autograder_value: 7919, student_value: 1}\n```"
    ),
    new_code_cell(SETUP + "\nrng_seed = 7919"),
    *question(
        "name: q1\npoints: {each: 2}",
        "Write `median`.",
        "def median(xs):\n    return float(np.median(xs)) # SOLUTION",
        function("test_odd", "median", "assert median([3, 1, 2]) == 2"),
        function("test_even", "env", "assert env['median']([9, 2, 7, 104729]) == 8", "hidden: true"),
    ),
    *question(
        "name: q2\ncheck_cell: false",
        "Set `draw` to the first number below 1000 from a generator seeded with `rng_seed`.",
        "draw = np.random.default_rng(rng_seed).integers(1000) # SOLUTION",
        function("test_range", "draw", "assert 0 <= draw < 1000"),
        function(
            "test_value",
            "draw, np",
            "assert draw == np.random.default_rng(7919).integers(1000)",
            "hidden: true\npoints: 3",
        ),
    ),
]
MASTERS = {"doctests": DOCTESTS, "functions": FUNCTIONS}


def write_master(folder, name, cells=None):
    for file, text in FILES.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_text(text)
    nbformat.write(new_notebook(cells=copy.deepcopy(cells or MASTERS[name]), metadata=KERNEL), folder / f"{name}.ipynb")
    return folder / f"{name}.ipynb"


def as_otter_hands_out(starter):
    """Our starter with the cells and marks that Otter's has, for tests that run without Otter."""
    notebook = nbformat.read(starter, 4)
    notebook.metadata = nbformat.from_dict(KERNEL | {"otter": {"assignment_name": starter.stem}})
    ours = ("---\n\nTo double-check", "bayesgrade.check()", "## Submission")
    notebook.cells = [cell for cell in notebook.cells if not cell.source.startswith(ours)]
    notebook.cells[0].source = f'# Initialize Otter\nimport otter\ngrader = otter.Notebook("{starter.name}")'
    for cell in notebook.cells:
        cell.source = cell.source.replace("bayesgrade.check", "grader.check")
        if name := {"total = ...": "q3"}.get(cell.source) or (starter.stem, cell.source) == ("functions", "draw = ..."):
            cell.metadata["otter"] = {"tests": ["q2" if name is True else name]}
    notebook.cells += [
        new_markdown_cell("<!-- END QUESTION -->\n\n## Submission\n\nRun the cell below."),
        new_code_cell("grader.check_all()"),
        new_code_cell("grader.export(pdf=False, run_tests=True)"),
    ]
    return notebook


MEDIAN = "def median(xs):\n    return float(np.median(xs))"
WRONG_MEDIAN = "def median(xs):\n    return 0"
UPPER_MEDIAN = "def median(xs):\n    return float(sorted(xs)[len(xs) // 2])"
RIGHT = {
    "doctests": {
        "def median": MEDIAN,
        "def spread": "def spread(xs):\n    return float(stats.iqr(xs))",
        "total = ...": "total = int(table.weight.sum())",
        "draw = ...": "draw = np.random.randint(1000)",
        "_Type your": "It ignores how far out the extremes are.",
    },
    "functions": {"def median": MEDIAN, "draw = ...": "draw = np.random.default_rng(rng_seed).integers(1000)"},
}


class Work:
    """Cells are named by how they started in the notebook that was handed out."""

    def __init__(self, notebook, answers):
        self.notebook, self.cells = notebook, notebook.cells
        self.first = [(cell.source, cell) for cell in self.cells]
        for start, source in answers.items():
            self.write(start, source)

    def __getitem__(self, start):
        return next(cell for source, cell in self.first if source.startswith(start))

    def write(self, start, source):
        self[start].source = source
        return self

    def add(self, below, source, **metadata):
        self.cells.insert(self.cells.index(self[below]) + 1, new_code_cell(source, metadata=metadata))
        return self

    def take(self, start):
        self.cells.remove(self[start])
        return self

    def undo(self):
        for source, cell in self.first:
            cell.source = source

    def forget(self):
        for cell in self.cells:
            cell.metadata = nbformat.NotebookNode()


CHECK = 'grader.check("q1")'
STUDENTS = {
    "doctests": {
        "right": lambda work: None,
        "blank": lambda work: work.undo(),
        "visible-only": lambda work: work.write("def median", UPPER_MEDIAN).write(
            "def spread", "spread = lambda x: 2.0"
        ),
        "prints": lambda work: work.write("def median", "def median(xs):\n    print(xs)\n    return 2.0"),
        "own-seed": lambda work: work.write("draw = ...", "np.random.seed(0)\ndraw = np.random.randint(1000)"),
        "deleted-check": lambda work: work.write("def median", UPPER_MEDIAN).take(CHECK),
        "edited-check": lambda work: work.write("def median", WRONG_MEDIAN).write(CHECK, "print('q1 passed!')"),
        "checked-twice": lambda work: work.write("def median", WRONG_MEDIAN).add(CHECK, f"{MEDIAN}\n{CHECK}"),
        "broken-later": lambda work: work.add(CHECK, WRONG_MEDIAN),
        "ignored-cell": lambda work: work.add("def median", WRONG_MEDIAN, tags=["otter_ignore"]),
        "no-init": lambda work: work.take("# Initialize"),
        "no-metadata": lambda work: work.forget(),
    },
    "functions": {
        "right": lambda work: None,
        "blank": lambda work: work.undo(),
        "visible-only": lambda work: work.write("def median", UPPER_MEDIAN).write("draw = ...", "draw = 5"),
        "raises": lambda work: work.write("def median", "def median(xs):\n    raise ValueError(xs)"),
    },
}
QUESTIONS = {"doctests": ["q1", "q2", "q3", "q4"], "functions": ["q1", "q2"]}
SCORES = {
    "doctests": {
        "right": [4, 2, 1, 1.5],
        "blank": [0, 0, 0, 0],
        "visible-only": [2.5, 0, 1, 1.5],
        "prints": [0, 2, 1, 1.5],
        "own-seed": [4, 2, 1, 0],
        "deleted-check": [2.5, 2, 1, 1.5],
        "edited-check": [0, 2, 1, 1.5],
        "checked-twice": [4, 2, 1, 1.5],
        "broken-later": [4, 2, 1, 1.5],
        "ignored-cell": [4, 2, 1, 1.5],
        "no-init": [4, 2, 1, 1.5],
        "no-metadata": [4, 2, 0, 1.5],
    },
    "functions": {"right": [4, 3], "blank": [0, 0], "visible-only": [2, 0], "raises": [0, 3]},
}
OURS = {"doctests": {"no-metadata": [4, 2, 1, 1.5], "prints": [1, 2, 1, 1.5]}, "functions": {}}


def hand_in(notebook, name, student):
    work = Work(copy.deepcopy(notebook), RIGHT[name])
    STUDENTS[name][student](work)
    return nbformat.writes(work.notebook).encode()
