"""What decides a regrade, and what a mark rests on."""

import sqlite3
from contextlib import closing

import pytest
from exercise.folders import make
from intake.downloads import lay_out

from bayesgrade.exercise import libraries, reads
from bayesgrade.gradebook.code import statements

QUESTIONS = "@question(points=1)\ndef total(nb):\n    yield Close(nb.total)\n"


def inputs(exercise):
    """The paths that are watched for changes."""
    found = set()
    with reads.watching(exercise, found, []):
        exercise.key(1)
    return found | set(reads.named(exercise, exercise.solution_code()))


@pytest.mark.parametrize(
    ("code", "watched"),
    [
        ("open(HERE / ('cases' + '.json')).close()", "cases.json"),
        ("np.loadtxt(HERE / 'private' / ('t' + '.txt'))", "private/t.txt"),
        ("(HERE / '..' / 'shared' / ('t' + '.txt')).read_text()", "../shared/t.txt"),
        ("import toolset.deep.more", "toolset/deep/more.py"),
        ("list((HERE / 'private').glob('*'))", "private"),
        ("with contextlib.suppress(OSError): open(HERE / 'no' / ('such' + '.json'))", "no/such.json"),
        ("sqlite3.connect(HERE / 'private' / 'cases.db').close()", "private/cases.db"),
        ("[sqlite3.connect(HERE / f'part{n}.db').close() for n in [1]]", "part1.db"),
        ("sqlite3.connect(HERE / ('part1' + '.db')).close()", "part1.db"),
        ("(HERE / 'STRICT').exists()", "STRICT"),
    ],
)
def test_each_way_to_read_a_file_is_noticed_and_nothing_else_in_the_folder(tmp_path, code, watched):
    folder = tmp_path.resolve() / "sums"
    names = ["cases.json", "private/t.txt", "../shared/t.txt", "toolset/deep/more.py", "results.json", "class/a.ipynb"]
    lay_out(folder, dict.fromkeys([*names, "STRICT"], "1"))
    for name in "private/cases.db", "part1.db":
        with closing(sqlite3.connect(folder / name)) as db:
            db.execute("CREATE TABLE t (x)")
    head = f"import contextlib, pathlib, sqlite3\nHERE = pathlib.Path({str(folder)!r})\n"
    found = inputs(make(folder, "total = 1", f"{head}{code}\n{QUESTIONS}"))
    assert found == {watched}


@pytest.mark.parametrize(
    "change",
    [
        {"new-1.0.dist-info/RECORD": "new/__init__.py,sha256=b,1\n"},
        {"old-1.0.dist-info/RECORD": "old/__init__.py,sha256=c,1\n"},
        {"loose.py": ""},
        {"package/inner/part.py": "x = 22"},
    ],
)
def test_the_digest_of_libraries_follows_modules_alone(tmp_path, monkeypatch, change):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    lay_out(tmp_path, {"old-1.0.dist-info/RECORD": "old/__init__.py,sha256=a,1\n", "old/__init__.py": ""})
    lay_out(tmp_path, {"package/__init__.py": "", "package/inner/part.py": "x = 1"})
    before = libraries.digest()
    lay_out(tmp_path, {"package/__pycache__/a.pyc": "", "class/ann.py": "", "grades.csv": ""})
    assert libraries.digest() == before
    lay_out(tmp_path, change)
    assert libraries.digest() != before


CELLS = ["D = {}", "def setup():\n    D['a'] = sum\nsetup()", "%run mine.py"]


@pytest.mark.parametrize(
    ("cells", "same"),
    [
        (['# Tidied\nD = { }\n\ndef setup( ):\n  D["a"] = (sum)', "setup()", "", "%run  mine.py\n"], True),
        (["D = {}", "def setup():\n    D['a'] = max\nsetup()", "%run mine.py"], False),
        ([*CELLS[:2], "%run other.py"], False),
        ([*CELLS, "def total(xs) return 1"], False),
    ],
)
def test_only_layout_and_comments_are_no_change_of_code(cells, same):
    assert (statements(cells) == statements(CELLS)) == same
