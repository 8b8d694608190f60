import json
import shutil
from pathlib import Path

import nbformat
import pytest
from exercise.folders import SEED, make
from helpers import altered, cli_json, failed, grade, notebook

from bayesgrade.carried.pack import pack
from bayesgrade.errors import UserError
from bayesgrade.grading.load import load
from bayesgrade.handout.release import release
from bayesgrade.notebook.model import Cell
from bayesgrade.protocol.codec import decode
from bayesgrade.protocol.failure import Failure

DATA = "3.17\n8.93\n4.41\n"
MEAN = (3.17 + 8.93 + 4.41) / 3
CELLS = [
    "import numpy as np\nimport matplotlib.pyplot as plt\nfrom secret_module import SECRET_ONE",
    'sizes = np.loadtxt("sizes.csv")',
    "def secret_helper(values):\n    return sum(values) * SECRET_ONE  # secret comment",
    'def mean(values):\n    """Return the mean."""\n    if not len(values):\n'
    "        raise ValueError  # secret line\n    return secret_helper(values) / len(values)",
    "secret_step = sizes.sum()",
    "average = secret_step / 3",
    "def plot_sizes():\n    plt.plot(sizes - average)",
    "def shifted(values, by):\n    return np.asarray(values) - by",
]
QUESTIONS = """
    import solution

    @question(points=2)
    def mean(nb, rng):
        for size in (2, 5):
            yield Close(nb.mean(rng.random(size)))
        yield Close(nb.mean(solution.sizes))
        yield Raises(nb.mean([]), edge=True)

    @question(points=3)
    def average(nb):
        yield Close(nb.average)

    @question(points=1)
    def plot_sizes(nb):
        yield Points(nb.plot_sizes())

    @question(points=1)
    def centred(nb, rng):
        yield Close(nb.shifted(rng.random(4), solution.average))

    @question(points=1)
    def shifted(nb, rng):
        yield Close(nb.shifted(rng.random(5), 1))

    @question(points=1, hidden=True)
    def secret_question(nb, rng):
        "Secret title."
        yield Close(nb.mean([rng.random(), 987654321]))
"""
MISTAKES = """
    from bayesgrade.author import mistake

    @mistake(of="shifted")
    def adds(values, by):
        "You add."
        secret_mistake = values + by
        return secret_mistake

    @mistake(of="secret_helper")
    def broken(values):
        "It fails."
        return None
"""
RUBRIC = '[why]\nrubric = [{ points = 2, text = "Secret rubric." }]\n'
RIGHT = [
    'import numpy as np\nimport matplotlib.pyplot as plt\nsizes = np.loadtxt("sizes.csv")\naverage = sizes.mean()',
    "def mean(x):\n    if not len(x): raise ValueError\n    return np.mean(x)",
    *CELLS[-2:],
]


def saved(cells):
    """A solution notebook as Jupyter leaves it."""
    data = json.loads(notebook(*cells))
    data["metadata"]["widgets"] = "secret state"
    for cell in data["cells"]:
        cell["metadata"]["note"] = "secret metadata"
        if cell["cell_type"] == "code":
            cell["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "secret output"}]
    return json.dumps(data).encode()


@pytest.fixture(scope="module", params=["module", "notebook"])
def released(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    files = {"sizes_csv": DATA, "secret_module_py": "SECRET_ONE = 1", "mistakes_py": MISTAKES, "rubric_toml": RUBRIC}
    answer = "Why?\n\n**Answer (why)**:\nSecret answer."
    if request.param == "module":
        files |= {
            "solution": "\n".join(CELLS),
            "lesson_md": f"# Sizes\n\n{answer}\n\nSecret too.\n<!-- end -->\n\nThe end.\n",
        }
    else:
        prose = [Cell("markdown", answer), Cell("markdown", "Secret advice.", {"tags": ["solution"]})]
        files |= {"solution": saved([*CELLS, "print(secret_step)", "# SOLUTION\nprint('secret')", *prose])}
    exercise = make(folder / "sizes", questions=QUESTIONS, settings='data = ["*"]', **files)
    notes = []
    release(exercise, folder / "out", notes.append)
    return exercise, folder / "out", notes


def readable(path):
    """A file's text and, of a key, all that its encoded parts hold."""
    if path.suffix == ".selfcheck":  # it holds the key's file, and otherwise what every handout holds
        assert path.read_bytes() == pack(path.with_suffix(".bayesgrade").read_bytes())
        return ""
    text = path.read_text("utf-8")
    if path.suffix == ".bayesgrade":
        key = load(path).key(0)
        arguments = [decode(step.args, refs=int) for question in key.questions for step in question.plan]
        arrays = [[*(getattr(value, "tolist", str)() for value in it.answers)] for it in key.questions]
        text += repr(key) + repr(arguments) + repr(arrays)
    return text


def test_a_release_holds_no_secret(released):
    _, out, _ = released
    assert {path.name for path in out.iterdir()} == {
        ".released.json",
        "sizes.bayesgrade",
        "sizes.csv",
        "sizes.ipynb",
        "sizes.selfcheck",
    }
    for path in out.iterdir():
        text = readable(path).lower()
        for secret in ("secret", str(SEED), "987654321", str(MEAN)[:6], str(8.93 - MEAN)[:6]):
            assert secret not in text, (path.name, text[text.find(secret) - 200 :][:400])
    assert "You add." in readable(out / "sizes.bayesgrade")
    nbformat.validate(nbformat.read(out / "sizes.ipynb", 4))


def test_the_instructor_is_told_what_is_withheld(released):
    assert [note.split()[0] for note in released[2][:3]] == ["average", "plot_sizes", "centred"]


def test_the_release_checks_by_itself(released, tmp_path):
    here = shutil.copytree(released[1], tmp_path / "here")
    wrong = "average = 1\ndef shifted(values, by): return values + by"
    (here / "work.ipynb").write_bytes(notebook(*altered(RIGHT, wrong)))
    result = cli_json("check", "work.ipynb", cwd=here)
    found = {question["name"]: question for question in result["questions"]}
    assert {name: (it["status"], it["score"]) for name, it in found.items()} == {
        "mean": ("passed", 2),
        "average": ("form-only", 0),
        "plot_sizes": ("form-only", 0),
        "shifted": ("failed", 0),
        "why": ("manual", None),
    }
    assert found["shifted"]["hint"] == "You add." and found["shifted"]["picture"]
    assert "only in grading" in found["average"]["message"] and "average, plot_sizes" in result["notes"][0]
    assert str(MEAN)[:6] not in json.dumps(result)


def test_the_form_is_still_checked(released, launcher):
    exercise, out, _ = released
    key = load(out).key(0)
    assert failed(grade(launcher, key, *exercise.starter_code())) == {question.name for question in key.questions}
    assert failed(grade(launcher, key, *altered(RIGHT, "average = [1, 2]\ndef plot_sizes(): pass"))) == {
        "average",
        "plot_sizes",
    }


def memorised(key):
    """Code that looks up what a public key holds for each plain call, and knows nothing else."""
    table = {}
    for question in key.questions:
        for step, answer in zip(question.plan, question.answers, strict=True):
            if step.do == "call" and answer is not None and not isinstance(answer, Failure):
                table.setdefault(step.name, {})[repr(decode(step.args, refs=int)[0])] = answer
    functions = (f"def {name}(*args): return TABLE['{name}'][repr(list(args))]" for name in table)
    return [f"from numpy import array\nTABLE = {table!r}", *functions]


def test_memorised_answers_earn_nothing(released, launcher):
    exercise, out, _ = released
    public = load(out).key(0)
    assert "shifted" not in failed(grade(launcher, public, *memorised(public)))
    private = exercise.key(exercise.private_seed)
    assert grade(launcher, private, *memorised(public)).score == 0
    assert failed(grade(launcher, private, *RIGHT)) == set()


def test_fixed_calls_that_would_earn_points_are_withheld(tmp_path):
    questions = """
        @question(points=1)
        def fixed(nb, rng):
            yield Close(nb.cube(37))
            yield Close(nb.cube(rng.random()), edge=True)

        @question(points=1)
        def varied(nb, rng):
            yield Close(nb.cube(rng.random()))
            yield Close(nb.cube(41), edge=True)
    """
    text = make(tmp_path, "def cube(x): return x**3", questions).release_files()[f"{tmp_path.name}.bayesgrade"]
    answers = [it for question in decode(json.loads(text)["questions"]) for it in question["answers"]]
    assert 37**3 not in answers and 41**3 in answers


def test_feedback_lacks_the_private_seed_and_a_release_cannot_grade(released, tmp_path):
    exercise, out, _ = released
    (tmp_path / "s001.ipynb").write_bytes(notebook(*RIGHT, "def mean(x): return 0"))
    [result] = cli_json("grade", exercise.folder, "s001.ipynb", "--out", "grades", cwd=tmp_path)
    assert result["seed"] == SEED
    assert str(SEED) not in (tmp_path / "grades" / result["report"]).read_text("utf-8")
    with pytest.raises(UserError, match="students' copy"):
        _ = load(out).private_seed


def test_releasing_again_keeps_what_a_student_changed(tmp_path):
    def again(docstring, data):
        solution, notes = f'def one(x):\n    "{docstring}"\n    return x', []
        questions = "@question(points=1)\ndef one(nb, rng):\n    yield Close(nb.one(rng.random()))"
        exercise = make(tmp_path / "own", solution, questions, 'data = ["d.csv"]', d_csv=data)
        return {path.name for path in release(exercise, tmp_path / "out", notes.append)}, notes

    starter = tmp_path / "out/own.ipynb"
    again("First.", "1")
    assert again("Second.", "2") == ({"own.ipynb", "own.bayesgrade", "own.selfcheck", "d.csv"}, [])
    assert "Second." in starter.read_text()
    starter.write_text(work := starter.read_text().replace("raise NotImplementedError", "return x"))
    for _ in range(2):
        written, [note] = again("Third.", "3")
        assert written == {"own.bayesgrade", "own.selfcheck", "d.csv"} and "left as it is" in note
        assert starter.read_text() == work


@pytest.mark.parametrize("out", ["sizes", "."])
def test_a_folder_with_the_solution_in_it_is_refused(released, out):
    with pytest.raises(UserError, match="must not get"):
        release(released[0], released[1].parent / out)


def test_a_built_in_release_checks_everything_and_quotes_no_solution(tmp_path):
    exercise, notes = load("frequency"), []
    text = "".join(map(readable, release(exercise, tmp_path, notes.append)))
    assert notes == []
    assert load(tmp_path).question_names() == exercise.question_names()
    sources = [exercise.solution_path, exercise.folder / "mistakes.py"]
    lines = [line.strip() for path in sources for line in path.read_text("utf-8").splitlines()]
    secrets = [line for line in lines if line.startswith("return ") and len(line) > 40]
    secrets += [it.answer[:40] for it in exercise.written.values()] + [str(exercise.private_seed)]
    own = (exercise.folder / "questions.py").read_text("utf-8")  # rules are public
    assert [it for it in secrets if it not in own and (it in text or json.dumps(it)[1:-1] in text)] == []


def test_a_key_of_format_1_still_opens(launcher):
    key = load(Path(__file__).with_name("format-1.bayesgrade")).key(0)
    right = Path(__file__).with_name("format-1.txt").read_text()
    assert (key.files, list(key.written), key.max_score) == ({"d.csv": b"1\n"}, ["why"], 7)
    assert failed(grade(launcher, key, right)) == set()
    wrong = grade(launcher, key, right, "def evens(n): return set(range(1, n, 2))\ntotal = 'text'")
    assert (failed(wrong), wrong.questions[0].hint) == ({"values", "total"}, "These are the odd ones.")


@pytest.mark.parametrize(("text", "message"), [('{"format": 99}', "newer"), ('{"format": 1}', "damaged"), ("", "dam")])
def test_a_key_that_cannot_be_read(tmp_path, text, message):
    (tmp_path / "x.bayesgrade").write_text(text)
    with pytest.raises(UserError, match=message):
        load(tmp_path)


@pytest.mark.parametrize(
    ("case", "needed"),
    [
        ("Close(nb.same(rng.random(3)))", 1),
        ("Close(nb.same(rng.random(3)), ordered=False)", 2),
        ("Close(nb.same(datetime.date(2024, 1, int(rng.integers(1, 28)))))", 2),
    ],
)
def test_a_key_has_the_oldest_format_that_is_enough(tmp_path, case, needed):
    questions = f"import datetime\n@question()\ndef same(nb, rng):\n    yield {case}"
    data = json.loads(make(tmp_path, "def same(x): return x", questions).released_key().dumps())
    assert data["format"] == needed
    assert data.keys() == json.loads(Path(__file__).with_name("format-1.bayesgrade").read_bytes()).keys()
