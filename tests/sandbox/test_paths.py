import json
import py_compile
import stat
import zipfile

import pytest

READ = """
import importlib
result = {}
for name in %r:
    try:
        result[name] = bool(Path(name).read_bytes() if "/" in name else importlib.import_module(name))
    except (OSError, ImportError):
        result[name] = False
"""


def write(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("secret = 1")
    return path


def check(machine, allowed, denied, hidden=()):
    body = READ % [str(name) for name in (*allowed, *denied)]
    assert all(machine.confined(body, mode="none").values())
    assert [name for name, got in machine.confined(body, hidden).items() if got] == list(map(str, allowed))


@pytest.mark.parametrize("machine", ["any-native", "ordinary-1", "root-0"], indirect=True)
def test_python_stays_importable_around_what_is_hidden(machine, environment, public):
    machine.python, site = environment
    course, venv = public / "course", site.parents[2]
    write(site / "late/__init__.py")
    write(site / "lessons/__init__.py")
    write(public / "project/tool/__init__.py")
    (site / "project.pth").write_text(str(public / "project"))
    (site / "shortcut").symlink_to(course)
    wheel = site / "bayesgrade-0-py3-none-any.whl"
    zipfile.ZipFile(wheel, "w").close()
    denied = [
        write(course / "submissions/s001.ipynb"),
        write(course / ".git/objects/pack"),
        write(venv / "notes.txt"),
        write(site / "lessons/exercise/questions.py"),
        write(site / "bayesgrade/reference/answers.py"),
        py_compile.compile(site / "bayesgrade/reference/answers.py"),
        write(venv / "lib/python2/site-packages/bayesgrade/answers.py"),
        write(venv / "lib/uv/archive-v0/abc/bayesgrade/answers.py"),
        write(public / "project/grades.csv"),
        site / "shortcut/submissions/s001.ipynb",
        wheel,
    ]
    if venv.joinpath("lib64").exists():
        denied.append(venv / "lib64" / site.relative_to(venv / "lib") / "bayesgrade/reference/answers.py")
    check(machine, ["late", "lessons", "tool", "decimal", "sqlite3"], denied, [course, site / "lessons/exercise"])


@pytest.mark.parametrize("machine", ["any-native", "root-0"], indirect=True)
def test_libraries_data_is_readable_but_no_course_beside_it(machine, environment, public):
    machine.python, site = environment
    venv = site.parents[2]
    write(site / "tiny-1.dist-info/RECORD").write_text("../../../tiny/words.txt,,\n../../../graded/notes.txt,,\n")
    allowed = ["share/tiny/table.json", "etc/tiny.conf", "nltk_data/corpora/words", "tiny/words.txt"]
    denied = [
        "share/course/exercise/questions.py",
        "share/course/next-exercise/questions.py",
        "share/nbgrader/exchange/s001.ipynb",
        "etc/submissions/s001.ipynb",
        "etc/jupyter/jupyter_server_config.json",
        "graded/notes.txt",
        "tiny/unrecorded.txt",
    ]
    allowed, denied = ([write(venv / name) for name in names] for names in (allowed, denied))
    (venv / "share/shortcut").symlink_to(write(public / "course/diary.txt"))
    hidden = [public / "course", venv / "share/course/exercise", venv / "etc/submissions", venv / "graded"]
    check(machine, allowed, [*denied, venv / "share/shortcut"], hidden)
    check(machine, allowed[-1:], [*allowed[:-1], *denied], [venv, venv / "graded"])  # the environment is the exercise


def test_this_installation_is_hidden(machine):
    from bayesgrade import exercises, reference

    check(machine, ["click"], [reference.__file__, exercises.__file__, __file__])


@pytest.mark.parametrize("machine", ["any-native", "root-0"], indirect=True)
def test_an_output_folder_made_later_is_hidden(machine, environment):
    machine.python, site = environment
    code = """if True:
        import json, sys, tempfile
        from pathlib import Path
        from bayesgrade.sandbox import Sandbox
        from bayesgrade.sandbox.confinement import in_child

        out = Path(sys.argv[2])
        sandboxes = Sandbox("none", []), Sandbox(sys.argv[1], [out])
        out.mkdir()
        (out / "grades").touch()
        with tempfile.TemporaryDirectory() as root:
            folder = Path(tempfile.mkdtemp(dir=root))
            print(json.dumps([not in_child(lambda: (one.enter(folder), open(out / "grades"))) for one in sandboxes]))
    """
    assert machine.json(code, machine.mode, site / "out") == [True, False]


def refusal(machine, *hidden):
    code = "import sys; from bayesgrade.sandbox import Sandbox; Sandbox(sys.argv[1], sys.argv[2:])"
    return machine.run("-c", code, machine.mode, *hidden).stderr.strip().rpartition("\n")[2]


def test_hiding_python_itself_is_refused(machine, environment):
    machine.python, site = environment
    assert f"{site} must be hidden from notebooks, but Python needs it" in refusal(machine, site)


@pytest.mark.parametrize("machine", ["container-0"], indirect=True)
def test_without_mounts_only_closed_paths_will_do(machine, public):
    course = write(public / "course/exercise/questions.py").parents[1]
    for path in (course, course / "exercise/questions.py", course / "not-yet-made"):
        assert f"Any user can reach {path}" in refusal(machine, path)
    assert stat.S_IMODE(course.stat().st_mode) == 0o755
    course.chmod(0o711)
    assert "Any user can reach" in refusal(machine, course)
    course.chmod(0o700)
    check(machine, ["decimal"], [course / "exercise/questions.py"], [course / "exercise", course / "not-yet-made"])


@pytest.mark.parametrize("machine", ["container-0"], indirect=True)
def test_user_mode_is_offered_only_where_it_holds(machine):
    def offered():
        return machine.json("import json; from bayesgrade.sandbox import *; print(json.dumps(best_mode()))")

    assert offered() == "user"
    machine.site.chmod(0o700)
    assert offered() == "none"
    assert f"could not read Python's {machine.site}" in refusal(machine)
    machine.site.chmod(0o755)
    (machine.site / "bayesgrade").chmod(0o755)
    assert offered() == "none"


@pytest.mark.parametrize("machine", ["container-0"], indirect=True)
def test_the_wheel_that_was_installed_counts_as_our_code(machine, public):
    wheel = write(public / "our wheels/bayesgrade-0.whl")
    (machine.site / "bayesgrade-0.dist-info/direct_url.json").write_text(json.dumps({"url": wheel.as_uri()}))
    assert f"Any user can reach {wheel}" in refusal(machine)
