"""A solved notebook with `# question` and `# cases` comments is a whole exercise."""

import json
from contextlib import nullcontext

import pytest
from helpers import cli, failed, grade, notebook

from bayesgrade.errors import UserError
from bayesgrade.exercise import RECORD
from bayesgrade.grading.load import load
from bayesgrade.handout.release import release
from bayesgrade.notebook.model import Cell

pytestmark = pytest.mark.usefixtures("no_repairs")

SETUP = 'import numpy as np\nimport pandas as pd\nsales = pd.read_csv("sales.csv")'
TOTAL = 'total = sales["price"].sum()'
RANK = 'rank = sales.groupby("shop")["price"].sum().sort_values()'
STACK = """class Stack:
    def __init__(self):
        self.items = []
    def push(self, item):
        self.items.append(item)
        return self
    def pop(self):
        return self.items.pop()
    def __len__(self):
        return len(self.items)
    def __getitem__(self, at):
        return self.items[at]
    def __contains__(self, item):
        return item in self.items"""
STACK_CASES = """# cases Stack
rng = np.random.default_rng()
stack = Stack()
for x in rng.normal(size=3):
    stack.push(x)
    len(stack)
stack[1:]
7 in stack
while len(stack) > 0:
    np.round(stack.pop(), 3) + 1
try:
    stack.pop()
except IndexError:
    pass"""
FLIP = "def flip(items):\n    items.reverse()"
FLIP_CASES = "# cases flip\nfor size in (2, 5):\n    items = list(rng.normal(size=size))\n    flip(items)\n    items"


def text(source):
    return Cell("markdown", source)


def solved(folder, *cells, name="hw.ipynb"):
    (folder / "sales.csv").write_text("shop,price\nb,2.5\na,4.25\nc,1.125\na,3\n")
    (folder / name).write_bytes(notebook(*cells))
    return folder / name


@pytest.fixture(scope="module")
def exercise(tmp_path_factory):
    cells = [
        *(SETUP, text("Set `total` to the sum of the prices."), f"# question total points=2 abs=0.01\n{TOTAL}"),
        *(text("Rank the shops in `rank`."), f"# question rank ordered\n{RANK}"),
        *(text("Now set `total` to 10!."), "# question total\ntotal = 3628800"),
        *(text("Write `Stack`."), f"# question Stack\n{STACK}", STACK_CASES),
        *(text("Write `flip`."), f"# question flip\n{FLIP}", FLIP_CASES),
        *(text("Set `best`."), "# question best hidden choices=A,B,C\nbest = 'B'"),
    ]
    return load(solved(tmp_path_factory.mktemp("course"), *cells))


@pytest.fixture(scope="module")
def key(exercise):
    return exercise.key(exercise.private_seed)


RIGHT = {"total": TOTAL, "rank": RANK, "total_2": "total = 3628800.0", "Stack": STACK, "flip": FLIP, "best": "best='b'"}


@pytest.mark.parametrize(
    ("changed", "lost"),
    [
        ({"total": "total = 10.88"}, set()),
        ({"total": "total = 10.9", "flip": "def flip(items):\n    return items[::-1]"}, {"total", "flip"}),
        ({"rank": RANK.replace("values", "index"), "total_2": "total = 3628801"}, {"rank", "total_2"}),
        ({"Stack": STACK.replace("items.pop()", "items.pop(0)"), "best": "best = 'A'"}, {"Stack", "best"}),
        ({"Stack": STACK.replace("items.pop()", "items.pop() if self.items else None")}, {"Stack"}),
        ({"Stack": STACK.replace("        return self\n", "")}, set()),
    ],
)
def test_each_mark_is_a_question(launcher, key, changed, lost):
    result = grade(launcher, key, SETUP, *(RIGHT | changed).values())
    assert failed(result) == lost
    assert [(it.name, it.max_score) for it in result.questions] == [(it, 1 + (it == "total")) for it in RIGHT]


def test_a_second_task_for_a_name_does_not_blame_the_first(launcher, key):
    result = grade(launcher, key, SETUP, *(RIGHT | {"total": "total = 1.5", "total_2": "total = 7"}).values())
    assert {it.name: it.inherited_from for it in result.questions if not it.score} == {"total": "", "total_2": ""}


def test_the_release_has_stubs_and_nothing_private(exercise, key, tmp_path):
    release(exercise, tmp_path)
    starter = [cell.source for cell in exercise.starter().cells]
    assert "# Numbers in total must be right to within 0.01.\ntotal = ...  # your answer" in starter
    assert SETUP in starter
    for private in ("# question", "# cases", "stack.push", "3628800", "reverse", str(key.seed)):
        assert private not in (tmp_path / "hw.ipynb").read_text() + (tmp_path / "hw.bayesgrade").read_text()
    assert "best" not in load(tmp_path).question_names()
    assert exercise.comparisons()[1] == "rank (1 point): a table, by its labels, in order; to a relative 1e-6"
    assert exercise.preload == ["numpy", "pandas"]


def test_the_released_key_checks_cases(launcher, exercise, tmp_path):
    release(exercise, tmp_path)
    public = load(tmp_path).key(0)
    assert failed(grade(launcher, public, SETUP, *RIGHT.values())) == set()
    assert failed(grade(launcher, public, SETUP, *(RIGHT | {"flip": "def flip(x): x.sort()"}).values())) == {"flip"}


def test_unseeded_inputs_follow_the_seed_of_the_key(exercise, key):
    def calls(key):
        return [check.call for question in key.questions[3:5] for check in question.checks]

    assert calls(key) == calls(exercise.key(key.seed)) != calls(exercise.key(0))


def test_the_seed_outlives_corrections_and_differs_between_copies(tmp_path):
    path = solved(tmp_path, "# question x\nx = 1")
    before, seed = path.read_bytes(), load(path).private_seed
    assert seed > 10**16
    assert path.read_bytes() == before
    assert load(solved(tmp_path, "# question x\nx = 2")).private_seed == seed
    assert load(solved(tmp_path, "# question x\nx = 2", name="other.ipynb")).private_seed != seed


def test_a_folder_needs_no_settings_but_may_have_them(tmp_path):
    solved(tmp_path, "# question x\nx = 1", name="solution.ipynb")
    assert load(tmp_path).name == load(tmp_path / "solution.ipynb").name == tmp_path.name
    (tmp_path / "exercise.toml").write_text('seed = 77\ntitle = "One"')
    assert (load(tmp_path).private_seed, load(tmp_path).title) == (77, "One")


FILES = ["a.csv", "grades.csv", "data/a.csv", "data/2020.csv", "data/notes.txt", "tools.py", "other.py", "out.csv"]


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("pd.read_csv('./a.csv')", ["a.csv"]),
        ("DATA = Path('data')\npd.read_csv(DATA / 'a.csv')", ["data/a.csv"]),
        ("with open(os.path.join('data', 'notes.txt')) as file: pass", ["data/notes.txt"]),
        ("[pd.read_csv(f'data/{year}.csv') for year in range(2020, 2021)]", ["data/2020.csv"]),
        ("def get(name):\n    return pd.read_csv(name + '.csv')\nget('a')", ["a.csv"]),
        ("for it in sorted(Path('data').glob('*.csv')): it.read_text()", ["data/2020.csv", "data/a.csv"]),
        ("[open('data/' + it) for it in os.listdir('data')]", ["data/2020.csv", "data/a.csv", "data/notes.txt"]),
        ("path = 'a.csv'\nopen(path)\npath = 'out.csv'\ndf.to_csv(path)", ["a.csv"]),
        ("import tools", ["a.csv", "tools.py"]),
        ("df.to_csv('out.csv')\npd.read_csv('out.csv')\nprint('grades.csv')\n# grades.csv\nre.split('.*', '*')", []),
        ("# cases x\nx(pd.read_csv('a.csv'))", []),
        ("# solution\npd.read_csv('grades.csv')", []),
    ],
)
def test_only_the_files_that_it_reads_are_data(tmp_path, code, found):
    (tmp_path / "data").mkdir()
    for name in FILES:
        (tmp_path / name).write_text("open('a.csv')")
    path = solved(tmp_path, "# question x\nx = 1", code)
    assert list(load(path).data_files()) == found
    digest = load(path).digest
    for name in ("other.py", "exercise.toml", "mistakes.py", "rubric.toml", "out.csv"):
        (tmp_path / name).write_text("changed")
    assert load(path).digest == digest


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["total = 1"], "has no question"),
        (["# question totl\ntotal = 1"], "cell 2: .*Did you mean total?"),
        (["import math\n# Question totl\ntotal = 1"], "cell 2: .*Did you mean total?"),
        ([text("# question x\nx = 1")], "cell 2: .*Make it a code cell"),
        (["# question x pionts=2\nx = 1"], "cell 2: there is no option pionts. Did you mean points?"),
        (["# question x points=two\nx = 1"], "cell 2: points must be a number"),
        (["# question x plot random\nx = [1]"], "cell 2: the solution gave the same answer on every seed"),
        (["# question x ordered unordered\nx = [1]"], "cell 2: ordered and unordered do not go together"),
        (["# question x, y\nx = y = 1"], "cell 2: write one line"),
        (["# question f\ndef f(x): return x"], "cell 2: .*`# cases f`"),
        (["# question f\ndef f(x): return x", "# cases g\nf(1)"], "cell 3: no cell above .*`# question g`"),
        (["# question f\ndef f(x): return x", "# cases f\ny = f(1)"], "cell 3: this cell has no case of f"),
        (["# question f\ndef f(x): return x", "# cases f\nf(1)\n{f(2): 1}"], "cell 3, line 3: .*cannot be followed"),
        (["# question f\ndef f(x): return 1 / x", "# cases f\nf(0)"], "cell 2, line 2: ZeroDivisionError"),
        ([f"# question rank\n{RANK}"], "cell 2: rank is a table that the cell sorts"),
        (["# question x\nrng = np.random.default_rng(1)\nx = rng.normal()"], "cell 2: x rests on random numbers"),
        (
            ["# question f\ndef f(x): return 1", "# cases f\ndef g():\n    class A: pass\n    return A()\nf(g())"],
            "line 5: .*A, which students do not",
        ),
        (
            ["# question x\nx = 7", "# question f open\ndef f(a):\n    return a + 1", "# cases f\nf(x)"],
            "cell 3: f is open, but its cases use x",
        ),
        (["# question x\nx = object()"], "cell 2: x holds a object"),
        (["# question x\nx = len(open('/etc/passwd').read())"], "cell 2: students will not have /etc/passwd"),
    ],
)
def test_a_wrong_mark_stops_with_the_cell_and_the_fix(tmp_path, cells, message):
    with pytest.raises(UserError, match=message):
        load(solved(tmp_path, SETUP, *cells)).key(0)


@pytest.mark.parametrize(
    ("code", "is_ambiguous"),
    [
        ("x = sales.copy()\nx.sort_values('price', inplace=True)", True),
        ("top = sales.nlargest(3, 'price')\nx = top[['shop']].reset_index(drop=True)", True),
        ("x = {}\nfor it in sorted(sales.shop): x[it] = 1", True),
        ("def x():\n    return dict(sorted({'b': 1, 'a': 2}.items()))", True),
        ("x = sales.sort_values('price').groupby('shop').first()", False),
        ("low, *_, high = sorted(sales.price)\nx = {'low': low, 'high': high}", False),
        ("x = sorted(sales.price)", False),
    ],
)
def test_only_a_sort_that_orders_a_table_is_ambiguous(tmp_path, code, is_ambiguous):
    with pytest.raises(UserError, match="the cell sorts") if is_ambiguous else nullcontext():
        assert load(solved(tmp_path, SETUP, f"# question x\n{code}")).key(0).questions


def test_data_that_students_cannot_get_stops_the_command(tmp_path):
    path = solved(tmp_path, SETUP, f"# question total\n{TOTAL}")
    (tmp_path / RECORD).touch()
    with pytest.raises(UserError, match=r"cell 1: students cannot get sales\.csv"):
        load(path).key(0)


def test_grades_may_be_kept_in_the_exercises_own_folder(tmp_path):
    path = solved(tmp_path, SETUP, f"# question total\n{TOTAL}")
    path.with_suffix(".exercise.toml").write_text('data = ["*"]')
    (work := tmp_path.parent / f"{tmp_path.name}-work").mkdir()
    (work / "ann.ipynb").write_bytes(notebook(SETUP, TOTAL))
    before = load(path).data.keys()
    for _ in range(2):
        done = cli("grade", path, work, "--out", tmp_path, "--jobs", 1)
        assert done.returncode == 0, done.stderr
    assert (tmp_path / "grades.csv").exists() and load(path).data.keys() == before


def test_cases_may_pass_axes_and_give_dataclasses(launcher, tmp_path):
    setup = "import matplotlib.pyplot as plt\nfrom dataclasses import dataclass"
    draw = "def draw(ax, x):\n    ax.plot(x, [it**2 for it in x])"
    point = "@dataclass\nclass Point:\n    x: int\n    def moved(self):\n        return Point(self.x + 1)"
    cases = ["# cases draw\n_, ax = plt.subplots()\ndraw(ax, [1, 2, 4])", "# cases Point\nPoint(1).moved()"]
    key = load(solved(tmp_path, setup, f"# question draw plot\n{draw}", f"# question Point\n{point}", *cases)).key(0)
    assert failed(grade(launcher, key, setup, draw, point)) == set()
    assert failed(grade(launcher, key, setup, draw.replace("**", "*"), point.replace("+", "-"))) == {"draw", "Point"}


def test_cases_that_use_another_answer_stay_out_of_the_release(tmp_path):
    cells = [
        "# question odd\nodd = list(range(1, 99, 2))",
        "odd = odd[::-1]",
        "# question f\nw = [2]\ndef f(x): return x[0]",
    ]
    exercise = load(solved(tmp_path, *cells, "# cases f\nf(odd)"))
    assert [it.name for it in exercise.released_key().questions] == ["odd"]
    notes = " ".join(exercise.release_notes())
    assert "f is hidden" in notes
    assert "Students do not get `w`" in notes
    assert "odd judges `odd` as cell 1 leaves it, although cell 2 sets it too" in notes


def test_a_skipped_task_does_not_move_the_two_that_share_a_name(launcher, tmp_path):
    work = ["rows = [3, 1, 3]", "rows = rows + [2]", "n = rows[0]", "rows.remove(1)", "n = len(rows) + 1"]
    marked = [f"# question {code.split()[0].partition('.')[0]}\n{code}" for code in work[1:]]
    key = load(solved(tmp_path, work[0], *marked)).key(0)
    assert failed(grade(launcher, key, *work[:2], *work[3:])) == {"n"}


def test_cases_may_pass_the_solutions_function_which_is_never_released(launcher, tmp_path):
    curve, at_two = "def curve(x):\n    return 7 * x**3", "def at_two(f):\n    return f(2)"
    cells = [f"# question at_two\n{at_two}", f"# question curve\n{curve}", "# cases curve\ncurve(1)"]
    exercise = load(solved(tmp_path, *cells, "# cases at_two\nat_two(curve)"))
    assert [it.name for it in exercise.released_key().questions] == ["curve"]
    borrowing = "kept = []\ndef at_two(f):\n    kept.append(f)\n    return f(2)\ndef curve(x):\n    return kept[0](x)"
    assert failed(grade(launcher, exercise.key(1), borrowing)) == {"curve"}
    cells[1] = cells[1].replace("curve\n", "curve hidden\n", 1)
    with pytest.raises(UserError, match="Students could read it"):
        load(solved(tmp_path, *cells, "# cases at_two\nat_two(curve)")).key(1)


def test_a_helper_may_measure_a_result(launcher, tmp_path):
    setup = "# given\nimport numpy as np\ndef size(x):\n    return np.abs(x).sum()"
    cases = "# cases f\ndef top(x):\n    return np.max(x) + len(x)\ntop(f(2))\nsize(f(3))"
    key = load(solved(tmp_path, setup, "# question f\ndef f(x): return [x, -1]", cases)).key(0)
    assert failed(grade(launcher, key, "def f(x): return (1, x)")) == set()
    assert failed(grade(launcher, key, "def size(x): return 4\ndef f(x): return [x, 0]")) == {"f"}


def test_marks_as_people_type_them(tmp_path):
    cells = [
        "#Question: x points = 2\nx = 1",
        "# Question 2: the mean\n# question y  # easy\ny = '''\n# question z\n'''",
    ]
    marks = load(solved(tmp_path, *cells, "# Cases like these are rare\n# question 3\nz = 1")).marks
    assert [(it.name, it.options) for it in marks] == [("x", {"points": 2}), ("y", {})]


def test_other_names_in_cases_are_the_solutions(launcher, tmp_path):
    double, halve = "def double(x):\n    return 2 * x", "def halve(x):\n    return x / 2"
    cells = [f"# question double\n{double}", f"# question halve\n{halve}", "# cases double halve\ndouble(3)\nhalve(3)"]
    key = load(solved(tmp_path, *cells, "# cases halve\nhalve(double(4))")).key(0)
    assert failed(grade(launcher, key, "def double(x):\n    return x", halve)) == {"double"}


NODE = "# given\nclass Node:\n    def __init__(self, rest=None):\n        self.rest = rest"
LENGTH = "def length(node):\n    return 1 + length(node.rest) if isinstance(node, Node) else 0"
EVENS = "def evens(n):\n    return list(range(0, n, 2))"
DOUBLE = "def double(items):\n    items[:] = [2 * it for it in items]\n    return items"
COUNTS = "def counts(text):\n    return {it: text.count(it) for it in text}"


def test_cases_with_objects_loops_and_shared_inputs(launcher, tmp_path):
    cells = [
        *(NODE, "n = 100", f"# question length\n{LENGTH}", "# cases length\nn = 5\nlength(Node(Node()))"),
        *(f"# question evens\n{EVENS}", "# cases evens\nfor it in evens(n):\n    it"),
        *(f"# question double\n{DOUBLE}", "# cases double\nitems = [1, 2]\ndouble(items)\ndouble(items)"),
        *(
            f"# question counts\n{COUNTS}",
            "# cases counts\nfound = counts('baa')\nlen(found)",
            "# cases counts\nfor it in found: it",
        ),
    ]
    key = load(solved(tmp_path, *cells)).key(0)
    assert key.questions[1].checks[0].call == "list(evens(5))[0]"
    other_style = [
        "def double(items):\n    return [2 * it for it in items]",
        COUNTS.replace("in text", "in sorted(text)"),
    ]
    assert failed(grade(launcher, key, NODE, LENGTH, EVENS, *other_style)) == set()
    wrong = [LENGTH.replace("1 +", "2 +"), EVENS.replace("0, n,", "0, n + 2,")]
    assert failed(grade(launcher, key, NODE, *wrong, DOUBLE, COUNTS)) == {"length", "evens"}


def test_a_set_up_class_that_cases_pass_is_given(tmp_path):
    setup = NODE.removeprefix("# given\n") + "\ndef helper(node):\n    return isinstance(node, Node)"
    answer = "# question length\n" + LENGTH.replace("isinstance(node, Node)", "helper(node)")
    exercise = load(solved(tmp_path, setup, text("Write `length`."), answer, "# cases length\nlength(Node())"))
    starter = "\n".join(cell.source for cell in exercise.starter().cells)
    assert "class Node" in starter and "helper" not in starter
    assert not exercise.key(0).questions[0].hidden


def test_cases_pass_objects_of_classes_that_are_not_given(launcher, tmp_path):
    node = NODE.removeprefix("# given\n") + "\n    def is_last(self):\n        return self.rest is None"
    last = "def last(item):\n    return item.is_last()"
    cells = [
        *(f"# question Node\n{node}", "# cases Node\nNode(1).is_last()"),
        *(f"# question length\n{LENGTH}", "# cases length\nlength(Node(Node()))"),
        *(f"# question last\n{last}", "# cases last\nclass Fake:\n    is_last = lambda self: 3\nlast(Fake())"),
        *("# question first\n" + last.replace("last(item", "first(item"), "# cases first\nfirst(Node(1))"),
    ]
    key = load(solved(tmp_path, *cells)).key(0)
    assert [it.name for it in key.questions if it.hidden] == ["length", "first"]
    wrong_node = node.replace("is None", "is not None")
    assert failed(grade(launcher, key, wrong_node, LENGTH, last, "first = last")) == {"Node"}


QR = "def qr(A):\n    Q, R = np.linalg.qr(A)\n    return Q, R"


def test_cases_unpack_a_result_and_use_its_arrays(launcher, tmp_path):
    cases = "# cases qr\nQ, R = qr([[3, 1], [4, 2]])\nQ @ R\nabs(Q.T[:, 0]) * 2\nfor row in R:\n    len(row)"
    exercise = load(solved(tmp_path, "import numpy as np", f"# question qr\n{QR}", cases))
    key = exercise.key(0)
    assert key.questions[0].checks[0].call == "Q, R = qr([[3, 1], [4, 2]])\nQ @ R"
    assert "must raise" not in exercise.comparisons()[0]
    for result, wrong in [("[(-Q).tolist(), (-R).tolist()]", set()), ("Q, R, A", {"qr"})]:
        assert (
            failed(grade(launcher, key, "import numpy as np", QR.replace("return Q, R", f"return {result}"))) == wrong
        )


def test_options_reach_their_checks(launcher, tmp_path):
    setup = "import numpy as np\nimport matplotlib.pyplot as plt\nx = np.arange(5)"
    right = [
        "plt.plot(x, x**2)",
        "def top(a):\n    return max(a)",
        "skew = 'left skew'",
        "mean = np.random.rand(900).mean()",
    ]
    marks = [
        "curve plot",
        "top forbid=sorted keeps_arguments",
        "skew choices=left skew, right skew open",
        "mean random",
    ]
    cells = [
        it for mark, code in zip(marks, right, strict=True) for it in (text("Do it."), f"# question {mark}\n{code}")
    ]
    key = load(solved(tmp_path, setup, *cells, "# cases top\ntop([1, 3, 2])")).key(1)
    assert failed(grade(launcher, key, setup, *right[:2], "skew = 'Left Skew'", "mean = 0.51")) == set()
    wrong = ["plt.plot(x, x)", "def top(a):\n    return sorted(a)[-1]", "skew = 'right skew'", "mean = 0.7"]
    assert failed(grade(launcher, key, setup, *wrong)) == {"curve", "top", "skew", "mean"}


def test_new_proposes_marks_for_a_plain_notebook(tmp_path):
    cells = [SETUP, text("Set `total` to the sum of `sales`."), f"step = 1\n{TOTAL}", text("Write `flip`."), FLIP]
    path = solved(tmp_path, *cells, "flip([1])", text("Plot the prices."), "sales.plot.bar()")
    before = path.read_bytes()
    assert cli("new", "week", "--from", path, cwd=tmp_path).returncode == 0
    marks = [(it.name, it.options, it.cases) for it in load(tmp_path / "week").marks]
    assert marks == [("total", {}, []), ("flip", {}, [5]), ("figure_8", {"plot": True}, [])]
    assert sorted(it.name for it in (tmp_path / "week").iterdir()) == ["exercise.toml", "sales.csv", "solution.ipynb"]
    assert path.read_bytes() == before


def test_one_command_grades_a_class_and_its_kernels_see_only_the_data(tmp_path):
    path = solved(tmp_path, SETUP, f"# question total\n{TOTAL}")
    (tmp_path / "last_year.txt").write_text("10.875")
    (tmp_path / "class").mkdir()
    (tmp_path / "class/ann.ipynb").write_bytes(notebook(SETUP, TOTAL))
    (tmp_path / "class/bob.ipynb").write_bytes(notebook("total = float(open('last_year.txt').read())"))
    done = cli("grade", path.name, "class", "--out", "hw", "--json", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert [it["score"] for it in json.loads(done.stdout)] == [1, 0]


MARKED_F = "# question f\ndef f(x):\n    return 2 * x"


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["# qestion total points=2\ntotal = 1.5"], "cell 4: `# qestion` is no mark. Write `# question`"),
        (["# caes f\nf(7)"], "cell 4: `# caes` is no mark. Write `# cases`"),
        (["# Question total (2 points)\ntotal = 1.5"], "cell 4: there is no option"),
        (["# question a forbid=sort, hidden\na = 1"], "cell 4: remove the comma before hidden"),
        ([text("# question total"), "total = 1.5"], "cell 4: this mark is text"),
        (["from random import gauss as g, seed\nseed(1)", "# question m\nm = g(0, 1)"], "cell 5: m rests on random"),
        (["import numpy.random as r\nr.seed(1)", "# question m\nm = r.normal()"], "cell 5: m rests on random"),
        (["# solution\nxs = np.random.default_rng(1).random(9)", "# question m\nm = xs.mean()"], "m rests on random"),
    ],
)
def test_a_slip_in_a_mark_is_not_passed_over(tmp_path, cells, message):
    with pytest.raises(UserError, match=message):
        load(solved(tmp_path, SETUP, MARKED_F, "# cases f\nf(1)", *cells)).key(1)


@pytest.mark.parametrize(
    ("private", "told", "is_given"),
    [
        ("kept/sales.csv", "Use `sales.csv`.", False),
        ("test.csv", "Use latest.csv, or test.csv.gz.", False),
        ("kept/sales.csv", "You are graded on kept/sales.csv.", True),
        ("kept/test.csv", "You are graded on `test.csv`.", True),
    ],
)
def test_a_file_of_cases_is_released_only_if_the_text_names_that_file(tmp_path, private, told, is_given):
    (tmp_path / "kept").mkdir()
    (tmp_path / private).write_text("x\n1\n")
    exercise = load(solved(tmp_path, SETUP, text(told), MARKED_F, f"# cases f\nf(pd.read_csv('{private}'))"))
    assert (private in exercise.data) == is_given


@pytest.mark.parametrize(("code", "is_hidden"), [("x = total / 4", True), ("total = 3\nx = total / 4", False)])
def test_cases_that_are_computed_from_an_answer_are_hidden(tmp_path, code, is_hidden):
    cells = [
        SETUP,
        f"# question total\n{TOTAL}",
        code,
        MARKED_F,
        "# cases f\nf(x + np.random.default_rng().integers(9))",
    ]
    assert load(solved(tmp_path, *cells)).key(1).questions[1].hidden == is_hidden


def test_proposed_marks_need_no_mending(tmp_path):
    cells = [text("Write `Stack`."), STACK, "stack = Stack()", "stack.push(1)", "stack.pop()"]
    cells += [text("Write a function that greets."), "def greet(name):\n    print(name)", "greet('x')"]
    cells += [text("#### TWICE: Given a number, its double"), "def twice(x):\n    return 2 * x", "twice(3)"]
    assert cli("new", "week", "--from", solved(tmp_path, *cells), cwd=tmp_path).returncode == 0
    assert [it.name for it in load(tmp_path / "week").key(1).questions] == ["Stack", "twice"]


def test_a_second_version_of_an_answer_is_not_released(tmp_path):
    cells = [MARKED_F, "# cases f\nf(1.5)", text("Here is a faster version."), "def f2(x):\n    return x + x"]
    cells += [text("Pick `key`."), "# question key choices=C#,F# # a note\nkey = 'C#'"]
    starter = "\n".join(cell.source for cell in load(solved(tmp_path, *cells)).starter().cells)
    assert "x + x" not in starter and "one of C#, F#." in starter


@pytest.mark.parametrize(
    ("task", "code", "stops"),
    [
        ("Draw two rows.", "sales.sample(2, random_state=1)", True),
        ("Draw two rows, with seed 1.", "sales.sample(2)", True),
        ("Draw two rows, with `random_state=1`.", "sales.sample(2, random_state=1)", False),
        ("Sum by week.", "sales.price.set_axis(pd.date_range('2024', periods=4)).resample('W').sum()", False),
    ],
)
def test_rows_drawn_at_random_need_a_mark_or_a_seed_in_the_text(tmp_path, task, code, stops):
    with pytest.raises(UserError, match="rests on random numbers, from sample") if stops else nullcontext():
        assert load(solved(tmp_path, SETUP, text(task), f"# question x\nx = {code}")).key(0).questions


@pytest.mark.parametrize(
    ("tasks", "lost"),
    [
        (["Find `x`.", "Plot the log of sales."], set()),
        (["Find `x`, as a column vector.", "Plot the sales on a log scale."], {"x", "growth"}),
    ],
)
def test_the_text_decides_whether_shapes_and_scales_count(launcher, tmp_path, tasks, lost):
    plot = "pd.Series([1, 30, 200]).plot"
    cells = [text(tasks[0]), "# question x\nx = np.array([[1.5], [2]])"]
    cells += [text(tasks[1]), f"# question growth plot\n{plot}(logy=True)"]
    exercise = load(solved(tmp_path, SETUP, *cells))
    assert failed(grade(launcher, exercise.key(1), SETUP, "x = [1.5, 2]", f"{plot}()")) == lost
    assert ("logarithmic" in exercise.comparisons()[1]) == bool(lost)


@pytest.mark.parametrize(("task", "how"), [("Plot it.", "with or without"), ("Plot it, with depth downwards.", "with")])
def test_the_text_decides_whether_an_inverted_axis_counts(tmp_path, task, how):
    cell = "# question profile plot\npd.Series([1, 30, 200]).plot().invert_yaxis()"
    assert f"{how} its inverted axis" in load(solved(tmp_path, SETUP, text(task), cell)).comparisons()[0]


@pytest.mark.parametrize(
    ("task", "is_required"),
    [
        ("Plot the ROC curve.", False),
        ("Show the ROC curve in a line plot.", False),
        ("Plot the ROC curve and the diagonal.", True),
        ("Plot the Lorenz curve, with the line of equality.", True),
        ("Plot the curve, and add $y=x$.", True),
    ],
)
def test_the_text_decides_whether_a_reference_line_counts(tmp_path, task, is_required):
    plot = "# question roc plot\npd.Series([0, 0.8, 1], [0, 0.3, 1]).plot().plot([0, 1], [0, 1])"
    exercise = load(solved(tmp_path, SETUP, text(task), plot))
    assert exercise.key(1).questions[0].checks[0].reference_lines == is_required
    assert ("with its reference line" if is_required else "without its reference line") in exercise.comparisons()[0]


def test_new_names_answers_that_are_only_shown(tmp_path):
    shown = [
        "(sales.price\n  .sum())  # all",
        "print(f'Top: {sales.price.max():.1f}')",
        "n = len(sales)\nprint('n', n)",
    ]
    shown += ["sales.info()", "sales.head()", "print('none')"]
    cells = [cell for code in shown for cell in (text("Compute this."), code)]
    assert cli("new", "week", "--from", solved(tmp_path, SETUP, *cells), cwd=tmp_path).returncode == 0
    found = {it.name: it.checks[0].value(it.answers) for it in load(tmp_path / "week").key(1).questions}
    assert found == {"answer_3": 10.875, "answer_5": 4.25, "n": 4}


@pytest.mark.parametrize("name", ["w", "half"])
def test_a_simulation_may_use_the_names_of_an_earlier_task(launcher, tmp_path, name):
    fixed = "w = 3.0\nhalf = w / 2"
    drawn = f"{name} = np.random.default_rng(5).normal(size=400)\nmean = {name}.mean()"
    key = load(solved(tmp_path, SETUP, f"# question half\n{fixed}", f"# question mean random\n{drawn}")).key(1)
    assert failed(grade(launcher, key, SETUP, fixed, "mean = np.random.normal(size=400).mean()")) == set()
    assert failed(grade(launcher, key, SETUP, fixed, "mean = np.random.normal(1, size=400).mean()")) == {"mean"}
