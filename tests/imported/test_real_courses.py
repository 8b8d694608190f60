"""Assignments in the shapes that courses keep them in."""

import json

import nbformat
import nbgrader_course as nb
import otter_course as ot
import pytest
from helpers import cli, notebook
from nbformat.v4 import new_code_cell as code
from nbformat.v4 import new_markdown_cell as text
from nbformat.v4 import new_raw_cell as raw

from bayesgrade.errors import UserError
from bayesgrade.grading.load import load
from bayesgrade.grading.trial import try_solution
from bayesgrade.imported.calls import HAND_IN, rewritten_calls
from bayesgrade.imported.convert import convert
from bayesgrade.imported.source import title_of
from bayesgrade.notebook.write import dumps
from bayesgrade.report.page import feedback_page

AREA = ot.question("name: q1", "Find the area.", "area = 6 * 7 # SOLUTION", ot.case("area", "42"))


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return folder


def saved(*cells, **metadata):
    return nbformat.writes(nbformat.v4.new_notebook(cells=list(cells), metadata=ot.KERNEL | metadata))


def suite(*cases, **more):
    return {"type": "doctest", "cases": [{"code": case, "hidden": False} for case in cases], **more}


def spec(*suites, points=2):
    return {"name": "Question", "points": points, "suites": list(suites)}


def sources(exercise):
    return [cell.source for cell in exercise.starter().cells]


@pytest.fixture
def scores(mark):
    def scores(exercise, work):
        result = mark(exercise.key(1), {"s.ipynb": work.encode()}).result
        assert (result.status, result.notes) == ("graded", []), result.message
        return {it.name: it.answer if it.status == "manual" else it.score for it in result.questions}

    return scores


HANDED_OUT = [
    code('# Initialize Otter\nimport otter\ngrader = otter.Notebook("lab.ipynb")'),
    text("**Question 1.** Find the area from `side.txt`."),
    code("area = ..."),
    code('grader.check("q1")'),
    text("<!-- BEGIN QUESTION -->\n\n**Question 2.** Why? **(3 Points)**"),
    text("_Type your answer here, replacing this text._"),
    text("<!-- END QUESTION -->\n\nNow the sides."),
    code("area = None"),
    text("## Submission\n\nMake sure that all ran. The cell below will generate a zip file.\n\nBy Friday."),
    code("# Save first.\ngrader.export(pdf=False)"),
]
Q1 = spec(suite(">>> area > 0\nTrue", ">>> area\n49"))


@pytest.mark.parametrize("is_embedded, given", [(True, "lab.ipynb"), (False, "lab.ipynb"), (False, ".")])
def test_a_notebook_that_otter_handed_out(tmp_path, scores, is_embedded, given):
    work = saved(*HANDED_OUT, **({"otter": {"OK_FORMAT": True, "tests": {"q1": Q1}}} if is_embedded else {}))
    files = {"lab.ipynb": work, "side.txt": "7", "lab-sol.pdf": "49"} | (
        {} if is_embedded else {"tests/q1.py": f"test = {Q1}"}
    )
    exercise = convert(write(tmp_path / "lab", files) / given, tmp_path / "out")[0]
    assert (set(exercise.data_files()), exercise.key(1).max_score) == ({"side.txt"}, 5)
    starter = "\n".join(sources(exercise))
    assert "By Friday" in starter and not [word for word in ("otter", "grader.", "zip") if word in starter]
    for handout in (work, dumps(exercise.starter())):
        right = handout.replace("area = ...", "area = int(open('side.txt').read()) ** 2").replace(
            "_Type your", "So, my"
        )
        assert scores(exercise, right) == {"q1": 2, "written-1": "So, my answer here, replacing this text._"}
        assert scores(exercise, handout.replace("area = ...", "area = 14")) == {"q1": 1, "written-1": None}


def test_a_written_question_may_share_a_name_with_a_test(tmp_path):
    prompt = text("Why?\n<!--\nBEGIN QUESTION\nname: q1\nmanual: true\npoints: 4\n-->")
    work = saved(*HANDED_OUT[:4], prompt, text("*Write your answer here.*"), otter={"tests": {"q1": Q1}})
    key = convert(write(tmp_path, {"lab.ipynb": work}) / "lab.ipynb", tmp_path / "out")[0].key(1)
    assert key.written == {"q1-manual": ("Why?", 4)}


def test_a_solved_copy_is_not_released(tmp_path):
    work = saved(*HANDED_OUT[:4], otter={"tests": {"q1": Q1}}).replace("area = ...", "area = 7 * 7")
    with pytest.raises(UserError, match="solved copy"):
        convert(write(tmp_path, {"lab.ipynb": work}) / "lab.ipynb", tmp_path / "out")[0].release_files()
    write(tmp_path, {"lab.ipynb": work.replace("7 * 7", "7 * 7 # SOLUTION")})
    exercise = convert(tmp_path / "lab.ipynb", tmp_path / "marked")[0]
    assert "area = ..." in sources(exercise) and not list(try_solution(exercise))


def test_ok_gives_each_suite_all_or_nothing(tmp_path, scores):
    work = saved(
        code("from client.api.notebook import Notebook\nok = Notebook('lab.ok')\n_ = ok.auth(inline=True)"),
        code("area = ..."),
        code("_ = ok.grade('q1')"),
        code("area = 0"),
        code("import os\n_ = [ok.grade(q[:-3]) for q in os.listdir('checks') if q.startswith('q')]"),
        code("_ = ok.submit()"),
    )
    test = spec(suite(">>> area > zero\nTrue", setup=">>> zero = 0"), suite(">>> area > 9\nTrue", ">>> area\n49"))
    settings = json.dumps({"src": ["lab.ipynb"], "tests": {"checks/q*.py": "ok_test"}})
    write(tmp_path / "lab", {"lab.ipynb": work, "lab.ok": settings, "checks/q1.py": f"test = {test}"})
    exercise = convert(tmp_path / "lab", tmp_path / "out")[0]
    assert [scores(exercise, work.replace("...", it))["q1"] for it in ("49", "14", "-1")] == [2, 1, 0]
    assert not exercise.key(1).requires and "ok." not in "".join(sources(exercise))
    test["suites"][1]["cases"][0]["locked"] = True
    with pytest.raises(UserError, match="locked"):
        convert(write(tmp_path / "lab", {"checks/q1.py": f"test = {test}"}), tmp_path / "locked")


def test_an_old_master(tmp_path, scores):
    cells = [
        text("```\nBEGIN ASSIGNMENT\nexport_cell:\n  instructions: By Friday.\n```"),
        text("Find the area.\n```\nBEGIN QUESTION\nname: q1\npoints: 2\n```"),
        code("## Ignore ##\nraise SystemExit"),
        code("area = 6 * 7 # SOLUTION"),
        ot.case("## Test ##\narea > 0", "True"),
        ot.case("# HIDDEN TEST\narea", "42"),
        code("half = area / 2 # SOLUTION"),
        text("Why?\n```\nBEGIN QUESTION\nname: q2\nmanual: true\n```"),
        text("**SOLUTION:** It is a rectangle."),
        text("**Solution** A stray rectangle."),
    ]
    exercise = convert(ot.write_master(tmp_path, "hw", cells), tmp_path / "out")[0]
    starter = dumps(exercise.starter())
    assert not [secret for secret in ("6 * 7", "42", "/ 2", "rectangle") if secret in "".join(sources(exercise))]
    assert "bayesgrade.check()" in sources(exercise) and sources(exercise)[-1].endswith("By Friday.")
    assert scores(exercise, starter.replace("area = ...", "area = 42")) == {"q1": 2, "q2": None}
    assert scores(exercise, starter.replace("area = ...", "area = 13"))["q1"] == 1
    assert "It is a rectangle" in exercise.written["q2"].answer


def test_a_course_wide_config_file_is_kept_and_not_released(tmp_path):
    write(tmp_path, {"course.yml": "generate: {points_possible: 10}"})
    cells = [raw("# ASSIGNMENT CONFIG\nconfig_file: ../course.yml\ngenerate: {seed: 3}"), *AREA]
    convert(ot.write_master(tmp_path / "labs", "hw", cells), tmp_path / "out")
    (tmp_path / "course.yml").unlink()
    key = load(tmp_path / "out").key(1)
    assert (key.max_score, key.cell_seed, key.files) == (10, 3, {})


@pytest.mark.parametrize(
    "before, after",
    [
        ("import otter, os", "import otter, os"),
        ("%pip install -q otter-grader\nimport numpy", "import numpy"),
        ("try:\n    import otter\nexcept ImportError:\n    ...", "try:\n    pass\nexcept ImportError:\n    ..."),
        ("grader.check_all()  # all", "bayesgrade.check()  # all"),
        ("for q in qs:\n    display(grader.check(q))", "for q in qs:\n    bayesgrade.check(q)"),
        ("ok.grade('q1');", 'bayesgrade.check("q1")'),
        ("tests = load_assignment('a.ok')\n_ = tests.grade('q1')", 'bayesgrade.check("q1")'),
        ("from gofer.ok import check_all\ndisplay(check_all(glob.glob('tests/q*.py')))", "bayesgrade.check()"),
        ("check('tests/q1.py')", 'bayesgrade.check("q1")'),
        ("grader.export(\n    files=['a.py'],\n)", HAND_IN),
        ("ok = x > 0\ncheck(ok)", "ok = x > 0\ncheck(ok)"),
    ],
)
def test_other_tools_calls_are_rewritten(before, after):
    assert rewritten_calls(before) == after


def test_local_modules_and_sibling_notebooks_are_no_packages(tmp_path):
    modules = {"tools/__init__.py": "from .sizes import SIDE", "tools/sizes.py": "SIDE = 6", "lib/units.py": "CM = 1"}
    first = code("import sys\nsys.path.append('lib')\nimport tools, units")
    master = ot.write_master(write(tmp_path / "otter", modules), "hw", [first, *AREA])
    exercise = convert(master, tmp_path / "a")[0]
    assert exercise.key(1).requires == [] and modules.keys() <= exercise.data_files().keys()
    cells = [nb.cell("answer", "a", "import first"), nb.cell("test", "t", "pass", 1)]
    nb.write_source(tmp_path / "hw", {"first.ipynb": cells[1:], "second.ipynb": cells})
    assert convert(tmp_path / "hw", tmp_path / "b")[0].key(1).requires == []


def test_autotest(tmp_path, scores):
    test = "y = x + 1\n### AUTOTEST x; [y]\n" + nb.hidden("### HASHED AUTOTEST x / 3")
    cells = [nb.cell("answer", "a", "### BEGIN SOLUTION\nx = 7919\n### END SOLUTION"), nb.cell("test", "t", test, 1)]
    nb.write_source(tmp_path / "source" / "hw", {"hw.ipynb": cells})
    exercise = convert(tmp_path / "source" / "hw", tmp_path / "a")[0]
    assert '== "[7920]"' in sources(exercise)[1] and "x / 3" not in sources(exercise)[1]
    work = dumps(exercise.starter()).replace("raise NotImplementedError()", "x = @")
    assert [scores(exercise, work.replace("@", it))["t"] for it in ("7919", "7919.0", "7")] == [1, 0, 0]
    templates = {"dispatch": "type({{snippet}})", "normalize": "{{snippet}}", "hash": "{{snippet}}"}
    templates |= {
        "check": "assert {{snippet}} == {{value}}",
        "templates": {"default": [{"test": "bool({{snippet}})", "fail": ""}]},
    }
    write(tmp_path, {"autotests.yml": json.dumps({"python3": templates})})
    assert "assert bool(x) == True" in sources(convert(tmp_path / "source" / "hw", tmp_path / "b")[0])[1]


def test_made_up_ids_get_names_only_at_import(tmp_path):
    cells = [
        text("## Part 1: Means (2 points)"),
        nb.cell("answer", "a", "def mean(xs):\n    # BEGIN SOLUTION\n    return 1\n    # END SOLUTION"),
    ]
    cells += [nb.cell("test", "cell-2ce390a29bbb3425", "assert mean([1])", 1), nb.cell("test", "mine", "pass", 1)]
    nb.write_source(tmp_path / "hw", {"hw.ipynb": cells})
    first, second = convert(tmp_path / "hw", tmp_path / "out")[0].key(1).questions
    assert (first.name, first.title, second.name) == ("part-1-means", "Part 1: Means: `mean`", "mine")
    settings = tmp_path / "out" / "exercise.toml"
    settings.write_text(settings.read_text().partition("[names]")[0])
    assert load(tmp_path / "out").question_names() == ["cell-2ce390a29bbb3425", "mine"]


def test_only_staff_see_why_a_hidden_test_failed(tmp_path, mark):
    cases = ot.case("area > 0", "True"), ot.case("# HIDDEN\nwant = 7919\narea == want", "True")
    master = ot.write_master(tmp_path, "hw", ot.question("name: q", "", "area = 6 * 7 # SOLUTION", *cases))
    warning = cli("import", master, "--out", tmp_path / "out").stderr
    assert all(part in warning for part in ("area == want", "area is 42", "want is 7919", "Expected: True"))
    assert "want is 7919" in cli("verify", tmp_path / "out").stdout
    (tmp_path / "s.ipynb").write_bytes(notebook("area = 5"))
    check = "check", tmp_path / "s.ipynb", "--exercise", tmp_path / "out", "--json"
    assert "want is 7919" in cli(*check).stdout
    assert (
        "7919" not in cli(*check, "--reveal", "--html", tmp_path / "s.html").stdout + (tmp_path / "s.html").read_text()
    )
    for answer in ("area = 5", "area = -5"):
        outcome = mark(load(tmp_path / "out").key(1), {"s.ipynb": notebook(answer)}, with_page=True)
        assert "want is 7919" in outcome.result.questions[0].message
        for shown in map(outcome.result.for_students, (False, True)):
            seen = shown.model_dump_json() + feedback_page(shown, outcome.notebook_html)
            assert "7919" not in seen and "area == want" not in seen


def test_the_first_cause_comes_first(tmp_path):
    cells = [code("side = int(open('gone.txt').read())")]
    for name in "abc":
        cells += ot.question(f"name: {name}", "", f"{name} = side # SOLUTION", ot.case(name, "7"))
    first, *_, rest = try_solution(convert(ot.write_master(tmp_path, "hw", cells), tmp_path / "out")[0])
    assert "FileNotFoundError" in first and "gone.txt" in first and rest.endswith("a, b, c.")


@pytest.mark.parametrize("backend", ["widget", "notebook"])
def test_live_figures_cost_nothing(tmp_path, mark, backend):
    cells = [
        code(f"%matplotlib {backend}\nimport matplotlib.pyplot as plt"),
        nb.cell("answer", "a", "plt.plot([1, 2])"),
    ]
    nb.write_source(tmp_path / "hw", {"hw.ipynb": [*cells, nb.cell("test", "t", "assert plt.gca().lines", 1)]})
    exercise = convert(tmp_path / "hw", tmp_path / "out")[0]
    outcome = mark(exercise.key(1), {"hw.ipynb": dumps(exercise.solution()).encode()}, with_page=True)
    assert (outcome.result.score, outcome.result.notes) == (1, []) and "<img" in outcome.notebook_html


def nbgrader_source(folder, *cells, config=""):
    write(folder, {"nbgrader_config.py": config})
    nb.write_source(folder / "source" / "hw", {"a.ipynb": list(cells)})
    return convert(folder / "source" / "hw", folder / "out")


@pytest.mark.parametrize("cells", [HANDED_OUT[:4], AREA])
def test_metadata_left_from_nbgrader_does_not_hide_otters_tests(tmp_path, cells):
    left = [nb.cell(role, "intro", "Welcome.", 1, text) for role in ("locked", "manual")]
    work = saved(*cells, *left, otter={"tests": {"q1": Q1}})
    key = convert(write(tmp_path / "lab", {"lab.ipynb": work}), tmp_path / "out")[0].key(1)
    assert (key.imported, [test.name for test in key.questions]) == ("otter", ["q1"])


def test_nbgraders_test_cells_may_call_otter(tmp_path):
    write(tmp_path / "source" / "hw", {"tests/q1.py": f"test = {Q1}"})
    assert nbgrader_source(tmp_path, nb.cell("test", "t", 'grader.check("q1")', 3))[0].key(1).imported == "nbgrader"


@pytest.mark.parametrize(
    "answer, test",
    [
        ("x = 1", "### BEGIN HIDDEN TEST\nassert x == 1\n### END HIDDEN TEST"),
        ("x = 1", "assert x == 1\n### END HIDDEN TESTS"),
        ("### BEGIN SOLUTION\nx = 0\n### END SOLUTION\nx += 1\n### END SOLUTION", "assert x == 1"),
    ],
)
def test_a_marker_that_nbgrader_passes_over_stops_only_the_release(tmp_path, answer, test):
    exercise, _ = nbgrader_source(tmp_path, nb.cell("answer", "a", answer), nb.cell("test", "t", test, 1))
    assert not list(try_solution(exercise))
    with pytest.raises(UserError, match="misspelt or has no partner"):
        exercise.release_files()


def test_a_course_may_allow_markers_in_any_cell(tmp_path, scores):
    cells = [
        code(nb.solved("def double(x):", "return x + x")),
        nb.cell("locked", "helper", "import math\n" + nb.hidden("BIG = 7919")),
        nb.cell("test", "t", nb.hidden("assert double(BIG) == 15838"), 2),
    ]
    config = "c.ClearSolutions.enforce_metadata = False\nc.ClearHiddenTests.enforce_metadata = False"
    exercise, _ = nbgrader_source(tmp_path, *cells, config=config)
    assert not [data for data in exercise.release_files().values() if b"7919" in data or b"x + x" in data]
    starter = dumps(exercise.starter())
    assert scores(exercise, starter.replace("raise NotImplementedError()", "return 2 * x")) == {"helper": 0, "t": 2}
    assert scores(exercise, starter)["t"] == 0


def test_a_missing_header_is_left_out(tmp_path):
    config = "c.IncludeHeaderFooter.header = 'source/top.ipynb'"
    exercise, notes = nbgrader_source(tmp_path, nb.cell("test", "t", "assert 1", 1), config=config)
    assert sources(exercise) == ["assert 1"] and "top.ipynb does not exist" in notes[0]


def test_a_notebook_may_ask_for_its_users_name(tmp_path):
    test = nb.cell("test", "t", "import os\nlog = 'hw-' + os.environ['USER']", 1)
    assert not list(try_solution(nbgrader_source(tmp_path, test)[0]))


def test_what_local_modules_import_is_required(tmp_path):
    files = {"shapes.py": "import inner\nimport otter", "inner.py": "import gone", "stats.py": "import unused"}
    write(tmp_path / "source" / "hw", files)
    exercise, notes = nbgrader_source(
        tmp_path, code("import shapes\nfrom scipy import stats"), nb.cell("test", "t", "", 1)
    )
    assert exercise.key(1).requires == ["gone", "scipy"]
    assert "shapes.py has `import otter`, which needs another tool. Take it out." in notes


def test_assignments_may_share_a_folder_of_tests(tmp_path):
    files = {f"tests/{name}.py": f"test = {Q1}" for name in ("q1", "q2", "unchecked")}
    files |= {"lab.ipynb": saved(*HANDED_OUT[:4]), "next.ipynb": saved(code('grader.check("q2")'))}
    files["copy.ipynb"] = saved(*HANDED_OUT[:4], code('grader.check("unchecked")'))
    exercise, notes = convert(write(tmp_path / "labs", files) / "lab.ipynb", tmp_path / "out")
    assert (exercise.question_names(), exercise.data_files()) == (["q1", "unchecked"], {})
    assert "Left out, as only other notebooks check them: tests/q2.py." in notes


def test_jassign_is_no_package_to_install(tmp_path):
    last = code("import jassign.to_pdf\njassign.to_pdf.generate_pdf('lab.ipynb', 'lab.pdf')\nok.submit()")
    work = saved(*HANDED_OUT[:4], last, otter={"tests": {"q1": Q1}})
    exercise = convert(write(tmp_path, {"lab.ipynb": work}) / "lab.ipynb", tmp_path / "out")[0]
    assert (exercise.key(1).requires, sources(exercise)[-1]) == ([], HAND_IN)


@pytest.mark.parametrize(
    "prompt, title",
    [
        ("---\n<div class='box'>\n<b>Task:</b> Say why\nthe mean moves.\nThen stop.", "Task: Say why the mean moves."),
        ("### 2.3 Discussion\nworth two points", "2.3 Discussion"),
        ("Is a<b or b>c?", "Is a<b or b>c?"),
    ],
)
def test_a_written_question_is_titled_in_words(prompt, title):
    assert title_of(prompt) == title


def test_a_question_is_titled_from_its_result_or_its_comment(tmp_path):
    exercise, _ = nbgrader_source(
        tmp_path,
        text("Find `area` and `width`."),
        nb.cell("answer", "a", "width = 7\narea = width**2"),
        nb.cell("test", "cell-2ce390a29bbb3425b", "assert area == width * 7", 1),
        nb.cell("manual", "m", "# Plot the areas\n### BEGIN SOLUTION\n# the secret\n### END SOLUTION", 1),
    )
    assert (exercise.question_names(), exercise.written["m"].title) == (["area", "m"], "Plot the areas")


def test_a_stub_may_hold_the_courses_delimiters(tmp_path):
    config = "c.ClearSolutions.begin_solution_delimeter = 'START'\nc.ClearSolutions.end_solution_delimeter = 'STOP'\n"
    config += "c.ClearSolutions.code_stub = {'python': '# START\\n# STOP'}"
    cells = nb.cell("answer", "a", "# START\nx = 1\n# STOP"), nb.cell("test", "t", "x", 1)
    assert sources(nbgrader_source(tmp_path, *cells, config=config)[0]) == ["# START\n# STOP", "x"]


def test_a_check_that_uses_no_answer_does_not_make_a_solved_copy(tmp_path):
    cells = code("import math"), text("Why?"), HANDED_OUT[5], HANDED_OUT[3]
    work = saved(*cells, otter={"tests": {"q1": spec(suite(">>> a = 3\n>>> a\n3"))}})
    assert (
        "lab.ipynb" in convert(write(tmp_path, {"lab.ipynb": work}) / "lab.ipynb", tmp_path / "out")[0].release_files()
    )


def test_a_tested_question_with_a_cell_for_text_counts_once(tmp_path):
    work = saved(text("Find the area. _Points:_ 2"), HANDED_OUT[5], *HANDED_OUT[2:4], otter={"tests": {"q1": Q1}})
    key = convert(write(tmp_path, {"lab.ipynb": work}) / "lab.ipynb", tmp_path / "out")[0].key(1)
    assert (key.max_score, list(key.written)) == (2, ["q1-manual"])


@pytest.mark.parametrize(
    "case, got", [(">>> assert area == 49", "area is 5"), (">>> area > 9\nTrue", "False\narea is 5")]
)
def test_a_visible_doctest_shows_what_it_compared(tmp_path, mark, case, got):
    work = saved(*HANDED_OUT[:4], otter={"tests": {"q1": spec(suite(case))}})
    key = convert(write(tmp_path, {"lab.ipynb": work}) / "lab.ipynb", tmp_path / "out")[0].key(1)
    assert mark(key, {"s.ipynb": notebook("area = 5")}).result.for_students(False).questions[0].got == got


@pytest.mark.parametrize("hidden", [False, True])
def test_a_doctest_may_have_several_statements_on_a_line(tmp_path, scores, hidden):
    cases = [">>> a = 49; assert area == a", ">>> import math; math.isclose(area, 49)\nTrue"]
    tests = {"q1": spec({"cases": [{"code": case, "hidden": hidden} for case in cases]})}
    work = saved(*HANDED_OUT[:4], otter={"tests": tests})
    exercise = convert(write(tmp_path, {"lab.ipynb": work}) / "lab.ipynb", tmp_path / "out")[0]
    assert [scores(exercise, work.replace("area = ...", f"area = {it}"))["q1"] for it in (49, 5)] == [2, 0]


@pytest.mark.parametrize(
    "first, is_given", [("print('Saving out.txt')", False), ("print(open('out.txt').read())", True)]
)
def test_a_file_that_the_solution_announces_and_writes_is_not_released(tmp_path, first, is_given):
    write(tmp_path / "source" / "hw", {"out.txt": "42"})
    exercise, _ = nbgrader_source(tmp_path, code(f"{first}\nopen('out.txt', 'w')"), nb.cell("test", "t", "1", 1))
    assert ("out.txt" in exercise.release_files()) == is_given


@pytest.mark.parametrize("begin, end", [("<!--", "-->"), ("```", "```")])
def test_what_an_old_otter_handed_out_is_graded_by_its_master(tmp_path, scores, begin, end):
    def prompts(begin, end):
        asks = {"q1": "Find the area.", "q2\nmanual: true": "Why is that?", "q3\nmanual: true": "And a circle?"}
        return [text(f"{ask}\n\n{begin}\nBEGIN QUESTION\nname: {name}\n{end}") for name, ask in asks.items()]

    one, two, three = prompts("```", "```")
    cells = [one, code("a = 42 # SOLUTION"), ot.case("# TEST\na", "42"), two, text("**SOLUTION:** So.")]
    exercise = convert(ot.write_master(tmp_path, "hw", [*cells, three, text("**SOLUTION:** No.")]), tmp_path / "out")[0]
    one, two, three = prompts(begin, end)
    work = saved(one, code("a = 42"), two, text("It is square."), three, text("It is round."))
    assert scores(exercise, work) == {"q1": 1, "q2": "It is square.", "q3": "It is round."}
