"""The gradebook's SQLite file: its schema, its version and the locks around it."""

import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from .. import disk
from ..errors import UserError

FILE = "gradebook.db"
APPLICATION = 0x42475244  # "BGRD": nbgrader's database has the same file name
VERSION = 2
WAIT_SECONDS = 120

_ENTRY = """student TEXT NOT NULL, name TEXT NOT NULL, platform TEXT NOT NULL, origin TEXT NOT NULL,
    submitted_at TEXT, late INTEGER, source TEXT NOT NULL, digest TEXT NOT NULL, grading TEXT NOT NULL,
    inputs TEXT NOT NULL"""
_SINCE_2 = f"""
CREATE TABLE pending ({_ENTRY}, PRIMARY KEY (student, digest));
CREATE TABLE replaced ({_ENTRY}, PRIMARY KEY (student, digest));
CREATE TABLE unread (student TEXT PRIMARY KEY, inputs TEXT NOT NULL, message TEXT NOT NULL);
CREATE TABLE totals (
    student TEXT PRIMARY KEY, status TEXT NOT NULL, message TEXT NOT NULL, score REAL, max_score REAL NOT NULL,
    late INTEGER NOT NULL, late_penalty REAL NOT NULL, final_score REAL, unmarked INTEGER NOT NULL,
    flags TEXT NOT NULL, revision TEXT NOT NULL
);
CREATE TABLE settled (pair TEXT PRIMARY KEY, marker TEXT NOT NULL, note TEXT NOT NULL);
PRAGMA user_version = 2;
"""
SCHEMA = f"""
PRAGMA application_id = {APPLICATION};
CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE submissions ({_ENTRY}, PRIMARY KEY (student));
CREATE TABLE outcomes (
    student TEXT PRIMARY KEY, result TEXT NOT NULL, code TEXT NOT NULL, notebook BLOB NOT NULL,
    other_code TEXT NOT NULL, has_notebook INTEGER NOT NULL, checksum TEXT NOT NULL, modules TEXT NOT NULL
);
CREATE TABLE marks (
    student TEXT NOT NULL, question TEXT NOT NULL, scope TEXT NOT NULL, mark TEXT NOT NULL,
    PRIMARY KEY (student, question, scope)
);
CREATE TABLE history (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, who TEXT NOT NULL,
    student TEXT NOT NULL, question TEXT NOT NULL, change TEXT NOT NULL
);
CREATE INDEX history_by_student ON history (student, question);
CREATE TABLE moves (student TEXT PRIMARY KEY, before TEXT NOT NULL);
CREATE TABLE answers (
    student TEXT NOT NULL, question TEXT NOT NULL, position INTEGER NOT NULL, title TEXT NOT NULL,
    verdict TEXT NOT NULL, score REAL, max_score REAL NOT NULL, mistake TEXT, likeness TEXT NOT NULL,
    flagged INTEGER NOT NULL, cause TEXT, inherited_from TEXT, PRIMARY KEY (student, question)
) WITHOUT ROWID;
CREATE INDEX answers_by_likeness ON answers (question, likeness);
{_SINCE_2}"""
# `submissions` and `outcomes` hold the work that was graded, `pending` the work that is yet to be, `replaced` the work
# that counted before, and `unread` a later attempt that could not be read. `totals` and `answers` follow from the
# graded work and its marks, and change in the same transaction. They keep class-wide pages quick. `moves` holds scores
# as they were before a regrade, until the change has been listed. `settled` holds the similar pairs that a marker has
# dealt with.
WORK_TABLES = ("submissions", "outcomes", "pending", "replaced", "unread", "totals", "answers", "moves")

FROM_1 = f"""
ALTER TABLE outcomes ADD other_code TEXT NOT NULL DEFAULT '';
ALTER TABLE outcomes ADD has_notebook INTEGER NOT NULL DEFAULT 1;
ALTER TABLE outcomes ADD checksum TEXT NOT NULL DEFAULT '';
ALTER TABLE outcomes ADD modules TEXT NOT NULL DEFAULT '{{}}';
ALTER TABLE answers ADD cause TEXT;
ALTER TABLE answers ADD inherited_from TEXT;
UPDATE outcomes SET has_notebook = 0 WHERE student IN (SELECT student FROM totals WHERE status = 'unreadable');
DELETE FROM settings WHERE name = 'class_pages';
DROP TABLE totals;
{_SINCE_2}"""


def create(folder: Path) -> None:
    """Creates the gradebook. The file appears only once it is complete, so an empty one always means damage."""
    with lock(folder, "publish"):
        if not (folder / FILE).exists():
            disk.sweep(folder / FILE)
            with disk.replacing(folder / FILE) as path, closing(sqlite3.connect(path, isolation_level=None)) as db:
                db.executescript(f"PRAGMA journal_mode = MEMORY; BEGIN; {SCHEMA} COMMIT;")


def connect(folder: Path) -> sqlite3.Connection:
    """Opens the file with the default rollback journal, which keeps it one file and works on network drives."""
    path = folder / FILE
    if not path.is_file():
        raise UserError(f"{folder} holds no gradebook. Give the folder that `bayesgrade grade --out` wrote.")
    if not path.stat().st_size:
        raise damaged(folder, "the file is empty")
    db = sqlite3.connect(path, timeout=0.2, isolation_level=None)
    db.row_factory = sqlite3.Row
    try:
        if not _tried(db, "PRAGMA schema_version"):
            _require_locks(folder)
        db.execute(f"PRAGMA busy_timeout = {WAIT_SECONDS * 1000}")
        if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION:
            raise UserError(f"{path} is not a bayesgrade gradebook. Choose another folder.")
        if version(db) > VERSION:
            raise UserError(
                f"{path} was written by a newer bayesgrade (format {version(db)}; this one reads up to {VERSION}). "
                "Upgrade bayesgrade."
            )
    except BaseException:
        db.close()
        raise
    return db


def version(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


def check(db: sqlite3.Connection, folder: Path) -> None:
    if db.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
        raise damaged(folder, "its tables are broken")
    if (folder / FILE).stat().st_size % db.execute("PRAGMA page_size").fetchone()[0]:
        raise damaged(folder, "the file is cut short")


def damaged(folder: Path, how: str) -> UserError:
    return UserError(
        f"{folder / FILE} is damaged: {how}. The files beside it were left as they are, and may be the last copy of "
        "the marks. Put a backup in its place, or grade into another folder."
    )


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turns SQLite's errors into UserErrors that name the cause."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        path = folder / FILE
        match getattr(error, "sqlite_errorname", "SQLITE_CORRUPT").split("_")[1:]:  # text that is not UTF-8 has none
            case ["FULL"]:
                cause = "the disk is full. Make room, and try again. What was stored before is safe"
            case ["IOERR", "WRITE" | "FSYNC" | "TRUNCATE"]:
                cause = "writing failed, as it does when the disk or a quota is full. What was stored before is safe"
            case ["IOERR", "LOCK" | "RDLOCK" | "UNLOCK" | "CHECKRESERVEDLOCK"]:
                raise _no_locks(folder) from error
            case ["CORRUPT" | "NOTADB", *_]:
                raise damaged(folder, str(error)) from error
            case ["BUSY", *_]:
                cause = f"another program has kept it locked for {WAIT_SECONDS} seconds"
            case ["CANTOPEN" | "READONLY", *_]:
                cause = f"{error}. Check that you may write to it and to its folder, and that the disk is not full"
            case _:
                cause = str(error)
        raise UserError(f"Cannot use {path}: {cause}.") from error


@contextmanager
def undone(db: sqlite3.Connection) -> Iterator[None]:
    """Inside a transaction, takes back the block's changes at its end."""
    db.execute("SAVEPOINT trial")
    yield
    db.execute("ROLLBACK TO trial")


@contextmanager
def lock(folder: Path, name: str, waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Admits one thread or process at a time, by SQLite's file lock, which is portable and ends with its holder."""
    with explained(folder), closing(sqlite3.connect(folder / f".{name}.lock", timeout=0.2, isolation_level=None)) as db:
        if not _locked(db):
            _require_locks(folder)
            waiting()
            while not _locked(db):
                pass
        yield


def _locked(db: sqlite3.Connection) -> bool:
    return _tried(db, "PRAGMA journal_mode = OFF") and _tried(db, "BEGIN EXCLUSIVE")


def _tried(db: sqlite3.Connection, statement: str) -> bool:
    """Runs the statement. Returns False if the file is locked."""
    try:
        db.execute(statement)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True


def _require_locks(folder: Path) -> None:
    """Raises if the mount refuses locks. SQLite then calls every file locked, even a new one."""
    with (
        tempfile.TemporaryDirectory(prefix=".", dir=folder) as own,
        closing(sqlite3.connect(Path(own, FILE), timeout=0, isolation_level=None)) as db,
    ):
        if not _locked(db):
            raise _no_locks(folder)


def _no_locks(folder: Path) -> UserError:
    return UserError(f"{folder} is on a mount without file locks, which a gradebook needs. Use a local disk.")
