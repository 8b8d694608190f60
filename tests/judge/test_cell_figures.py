"""Figures that cells draw: which one answers a task, and whether it is the solution's."""

import nbformat
import pytest
from exercise.folders import make
from helpers import failed, grade, notebook
from nbclient import NotebookClient

from bayesgrade.errors import UserError
from bayesgrade.grading.load import load
from bayesgrade.notebook.model import Cell

DATA = """
import matplotlib.pyplot as plt, numpy as np, pandas as pd, seaborn as sns
rng = np.random.default_rng(3)
df = pd.DataFrame({"shop": list("abc") * 10, "x": rng.normal(size=30), "y": rng.gamma(2, size=30)})
by = df.groupby("shop").y
"""
TEXTS = {name: Cell("markdown", f"Draw the {name}.") for name in ("means", "medians", "cloud", "spread", "wave")}
SOLVED = {
    "means": "by.mean().plot.bar()",
    "medians": "by.median().plot.bar()",
    "cloud": "ax = sns.scatterplot(df, x='x', y='y', hue='shop')",
    "spread": "sns.boxplot(df, x='shop', y='y')",
    "wave": "t = np.linspace(0, 6, 200); plt.plot(t, np.sin(t))",
}
QUESTIONS = """
@question()
def cloud(nb): yield SameFigure(nb.ax)
""" + "".join(
    f"@question()\ndef {name}(nb): yield SameFigure(cell_figure(nb, '{name}'))\n" for name in SOLVED if name != "cloud"
)


@pytest.fixture(scope="module")
def exercise(tmp_path_factory):
    marked = {name: f"# question {name} plot\n" * (name != "cloud") + code for name, code in SOLVED.items()}
    solution = notebook(DATA, *(cell for name, code in marked.items() for cell in (TEXTS[name], code)))
    return make(tmp_path_factory.mktemp("course") / "plots", solution, QUESTIONS)


@pytest.fixture(scope="module")
def key(exercise):
    return exercise.key(exercise.private_seed)


def under_texts(**answers):
    return [DATA, *(cell for name, cells in answers.items() for cell in (TEXTS[name], *cells))]


def test_figures_are_found_in_any_style_without_the_starters_cells(launcher, key):
    cells = [
        DATA,
        "df.y.hist(); plt.show(); df.plot.scatter('y', 'x')",
        "t = np.arange(0, 6, 0.1); plt.plot(t, np.sin(t)); plt.savefig('wave.png'); plt.clf()",
        "m = by.mean().sort_values(); plt.barh(m.index, m); plt.show()\n"
        "sns.barplot(df, x='shop', y='y', estimator='median')",
        "fig, panel = plt.subplots()\npanel.scatter('x', 'y', data=df[df.shop == 'a'], label='a')",
        "for shop in 'bc': panel.scatter('x', 'y', data=df[df.shop == shop], label=shop)\npanel.legend(); fig",
        "df.boxplot('y', by='shop'); plt.close()",
        "df.shop.value_counts().plot.bar()",
    ]
    assert not failed(grade(launcher, key, *cells))


def test_all_the_figures_may_be_drawn_in_one_cell(launcher, key):
    drawings = [*SOLVED.values(), "by.sum().plot.bar()", "by.max().plot.bar()"]
    assert not failed(grade(launcher, key, DATA + "\nplt.show()\n".join(drawings)))


def test_wrong_figures_fail_although_another_task_has_the_right_one(launcher, key):
    cells = under_texts(
        means=[SOLVED["medians"]],
        medians=[SOLVED["means"]],
        cloud=["sns.scatterplot(df, x='y', y='x', hue='shop')"],
        spread=["sns.boxplot(df, x='shop', y='x')"],
        wave=["t = np.linspace(0, 6, 90); plt.plot(t, 1.02 * np.sin(t))"],
    )
    assert failed(grade(launcher, key, *cells)) == set(SOLVED)


def test_many_guesses_do_not_pay_but_a_correction_does(launcher, key):
    cells = under_texts(
        means=["for how in ['sum', 'mean', 'max']: by.agg(how).plot.bar(); plt.show()"],
        medians=["by.agg(['sum', 'median', 'max']).plot.bar()"],
        wave=["t = np.linspace(0, 6, 200)\nfor k in range(1, 7): plt.plot(t, np.sin(k * t))"],
        spread=["sns.boxplot(df, x='shop', y='x')"],
    )
    result = grade(launcher, key, *cells, Cell("markdown", "Sorry:"), SOLVED["spread"])
    assert failed(result) == {"means", "medians", "wave", "cloud"}


def test_a_release_holds_neither_the_figures_nor_their_code(exercise):
    assert all(it.form_only and it.answers == [None] for it in exercise.released_key().questions)
    starter = "\n".join(cell.source for cell in exercise.starter().cells)
    assert not any(code in starter for code in SOLVED.values())


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("# question share plot\nplt.fill([1, 2, 4], [1, 5, 2])", "cannot be compared"),
        ("plt.plot([1, 2])", "no cell of a solution"),
    ],
)
def test_a_figure_that_cannot_be_graded_is_refused(tmp_path, cell, message):
    questions = "@question()\ndef share(nb): yield SameFigure(cell_figure(nb, 'share'))"
    with pytest.raises(UserError, match=message):
        make(tmp_path, notebook("import matplotlib.pyplot as plt", cell), questions).key(1)


def test_a_self_check_sees_the_figures_that_jupyter_has_closed(exercise):
    check = "bayesgrade.check('means', 'medians', exercise='plots')"
    book = nbformat.reads(notebook("import bayesgrade", DATA, SOLVED["means"], "df.y.hist()", check).decode(), 4)
    NotebookClient(book, resources={"metadata": {"path": exercise.folder.parent}}).execute()
    shown = [output["data"]["text/plain"] for output in book.cells[-1].outputs]
    assert [text.partition(",")[0] for text in shown] == ["means: passed", "medians: failed"]


def test_a_figure_whose_code_failed_gets_the_first_error_as_its_hint(launcher, key, exercise):
    slip, drawing = "m = by.mean() + 1 / 0", "n = m\nn.plot.bar()"
    result = grade(launcher, key, slip, *under_texts(means=[drawing], medians=[]))
    means, medians = (next(it for it in result.questions if it.name == name) for name in ("means", "medians"))
    hint = "Nothing was drawn, because cell {}, line 1 failed: ZeroDivisionError: division by zero"
    assert (means.hint, medians.mistake) == (hint.format(1), "blank")
    assert [note.partition(" (")[0] for note in result.notes] == ["Cell 1, line 1", "Cell 4, line 1", "Cell 4, line 2"]

    cells = notebook("import bayesgrade", DATA, slip, drawing, "bayesgrade.check('means', exercise='plots')")
    book = nbformat.reads(cells.decode(), 4)
    NotebookClient(book, allow_errors=True, resources={"metadata": {"path": exercise.folder.parent}}).execute()
    assert hint.format(3) in book.cells[-1].outputs[0]["data"]["text/plain"]


def test_the_marks_of_one_cell_take_its_figures_in_order(tmp_path, launcher):
    marks, first, second = "# question a plot\n# question b plot\n", "plt.hist(df.x); plt.show()\n", "plt.hist(df.y)"
    (tmp_path / "hw.ipynb").write_bytes(notebook(DATA, marks + first + second))
    assert failed(grade(launcher, load(tmp_path / "hw.ipynb").key(1), DATA, second)) == {"a"}
    (tmp_path / "one.ipynb").write_bytes(notebook(DATA, marks + second))
    with pytest.raises(UserError, match="not clear which figure"):
        load(tmp_path / "one.ipynb").key(1)


def test_only_the_last_version_of_a_figure_counts(launcher, key):
    cells = under_texts(
        means=[SOLVED["means"], "by.sum().plot.barh()"],
        medians=["by.max().plot.bar()", SOLVED["medians"], "by.min().plot.bar(title='Also: the least')"],
        cloud=[SOLVED["cloud"], "plt.scatter(df.x, df.y - df.y.mean()); plt.ylabel('residual')"],
        spread=["sns.boxplot(df, x='shop', y='x')", SOLVED["spread"]],
        wave=[SOLVED["wave"], "plt.plot(t, np.sin(t), 'k'); plt.grid()", "df.y.plot()"],
    )
    assert failed(grade(launcher, key, *cells)) == {"means", "medians"}


HISTOGRAMS = {  # the task's text, the solution, a right answer and a wrong one
    "counts": ("Draw x.", "df.x.plot.hist()", "sns.histplot(df.x, bins=7)", "plt.hist(df.x[1:], 7)"),
    "uneven": ("Draw y.", "plt.hist(df.y)", "plt.hist(df.y, [0, 1, 2, 4, 20])", "plt.hist(df.y, 7, density=True)"),
    "steps": ("Draw -x.", "sns.histplot(-df.x)", "plt.hist(-df.x, 12, histtype='step')", "plt.hist(-df.x, 1)"),
    "density": (
        "Draw 2x.",
        "plt.hist(2 * df.x, density=True)",
        "sns.histplot(2 * df.x, stat='density')",
        "plt.hist(2 * df.x)",
    ),
    "curve": (
        "Draw 3x.",
        "sns.histplot(3 * df.x, kde=True)",
        "sns.histplot(3 * df.x, kde=True, bins=9)",
        "plt.hist(3 * df.x)",
    ),
    "groups": ("Draw both.", "df[['x', 'y']].plot.hist()", "plt.hist([df.x, df.y], 6)", "plt.hist([df.x, df.x], 6)"),
    "chosen": ("Draw 2y.", "plt.hist(2 * df.y, 8)", "sns.histplot(2 * df.y, bins=8)", "plt.hist(2 * df.y, 9)"),
    "asked": ("Use 10 bins.", "plt.hist(3 * df.y)", "sns.histplot(3 * df.y, bins=10)", "plt.hist(3 * df.y, 9)"),
}


def test_a_histogram_may_have_any_bins_unless_the_task_chooses_them(tmp_path, launcher):
    def cells(which):
        tasks = [(text, f"# question {name} plot\n{codes[which]}") for name, (text, *codes) in HISTOGRAMS.items()]
        return [DATA, *(cell for text, code in tasks for cell in (Cell("markdown", text), code))]

    (tmp_path / "hw.ipynb").write_bytes(notebook(*cells(0)))
    key = load(tmp_path / "hw.ipynb").key(1)
    assert not failed(grade(launcher, key, *cells(1)))
    assert failed(grade(launcher, key, *cells(2))) == set(HISTOGRAMS)
