import errno
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest
from gradebook.classes import give, hand_in, settings

from bayesgrade.errors import UserError
from bayesgrade.export import publish
from bayesgrade.gradebook import changes, database, open_gradebook


def run_sql(folder, script):
    with closing(sqlite3.connect(folder / database.FILE)) as db:
        db.executescript(script)


def test_a_version_1_gradebook_opens_whole(tmp_path):
    """The dump is what release 0.1 wrote. It never changes: later releases must read it as it is."""
    run_sql(tmp_path, (Path(__file__).parent / "version-1.sql").read_text(encoding="utf-8"))
    with open_gradebook(tmp_path) as book:
        assert [(one.student, one.score, one.late_penalty, one.final_score, one.flags) for one in book.results()] == [
            ("s001", 5, 0, 5, []),
            ("s002", 4, 0.5, 3.5, []),
            ("s003", 3, 0, 3, ["The answer to why changed after it was marked."]),
            ("s004", None, 0, 2, []),
            ("s005", 2, 0, None, []),
        ]
        mean, why = book.result("s002").questions
        assert (mean.override, why.comment) == ("One slip.", "Très bien.")
        roster = book.read_roster()
        assert (roster.name, roster.data) == ("roster.csv", b"student,name\ns006,Student Six\n")
        assert book.settings.deadline.extensions == {"s001": "2d"}
        assert book.code("s001") == ["x = 1"]
        assert book.db.execute("SELECT count(*) FROM history WHERE who = 'ta'").fetchone()[0] == 5
        give(book, ["s005"], "why", score=1)
        publish.everything(book)
    assert "The notebook." in (tmp_path / "s001/feedback.html").read_text(encoding="utf-8")
    assert "s005,Name of s005,graded,3," in (tmp_path / "grades.csv").read_text(encoding="utf-8-sig")


@pytest.mark.parametrize("create", [False, True])
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (f"PRAGMA application_id = {database.APPLICATION}; PRAGMA user_version = 99; CREATE TABLE t (x);", "newer"),
        ("CREATE TABLE assignment (id);", "not a bayesgrade gradebook"),
        (None, "not a database"),
    ],
)
def test_other_files_are_refused_untouched(tmp_path, script, cause, create):
    path = tmp_path / database.FILE
    run_sql(tmp_path, script) if script else path.write_text("student,score\n" * 50)
    before = path.read_bytes()
    with pytest.raises(UserError, match=cause), open_gradebook(tmp_path, create=create):
        pass
    assert path.read_bytes() == before


def test_reading_creates_nothing(tmp_path):
    with pytest.raises(UserError, match="holds no gradebook"), open_gradebook(tmp_path):
        pass
    assert not list(tmp_path.iterdir())


def test_the_lock_admits_one_at_a_time(tmp_path):
    events, waiting = [], threading.Event()

    def second():
        with database.lock(tmp_path, "grade", waiting.set):
            events.append("second")

    thread = threading.Thread(target=second)
    with database.lock(tmp_path, "grade"):
        thread.start()
        assert waiting.wait(30)
        events.append("first")
    thread.join()
    assert events == ["first", "second"]


def test_a_full_disk_is_named_and_loses_nothing(tmp_path):
    with open_gradebook(tmp_path, create=True) as book:
        changes.configure(book, settings())
        hand_in(book, "s001")
        book.db.execute("PRAGMA max_page_count = 1")  # no more pages than it has
        with pytest.raises(UserError, match="the disk is full"):
            give(book, ["s001"], "why", score=1, comment="long " * 9000)
        assert not book.marks("s001") and book.result("s001").score == 2


# Installs a seccomp filter under which fcntl(F_SETLK) and fcntl(F_GETLK) fail, as on a mount without locks.
WITHOUT_LOCKS = """
import ctypes, platform, struct, sys
from bayesgrade.cli import main
fcntl, code = {"x86_64": 72, "aarch64": 25}[platform.machine()], int(sys.argv.pop(1))
steps = [(0x20, 0, 0, 0), (0x15, 0, 4, fcntl), (0x20, 0, 0, 24), (0x15, 1, 0, 5), (0x15, 0, 1, 6)]
steps += [(6, 0, 0, 0x50000 | code), (6, 0, 0, 0x7FFF0000)]
program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
prctl = ctypes.CDLL(None).prctl
assert prctl(38, 1, 0, 0, 0) == prctl(22, 2, struct.pack("HP", len(steps), ctypes.addressof(program))) == 0
main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs seccomp")
@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS])
@pytest.mark.parametrize("command", ["export .", "grade bayes-rule s001.ipynb --out new"])
def test_a_mount_without_locks_is_named(tmp_path, code, command):
    with open_gradebook(tmp_path, create=True) as book:
        hand_in(book, "s001")
    (tmp_path / "s001.ipynb").write_text("{}")
    arguments = [sys.executable, "-c", WITHOUT_LOCKS, str(code), *command.split()]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and "a mount without file locks" in done.stderr
