"""The gradebook's SQLite file: its schema, its version and the locks around it."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from bayesgrade.errors import UserError

FILE = "gradebook.db"
APPLICATION = 0x42475244  # "BGRD": nbgrader's database has the same file name
VERSION = 1

SCHEMA = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE submissions (
    student TEXT PRIMARY KEY, name TEXT NOT NULL, platform TEXT NOT NULL, origin TEXT NOT NULL,
    submitted_at TEXT, late INTEGER, source TEXT NOT NULL, digest TEXT NOT NULL, grading TEXT NOT NULL,
    inputs TEXT NOT NULL
);
CREATE TABLE outcomes (student TEXT PRIMARY KEY, result TEXT NOT NULL, code TEXT NOT NULL, notebook BLOB NOT NULL);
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
CREATE TABLE totals (
    student TEXT PRIMARY KEY, status TEXT NOT NULL, message TEXT NOT NULL, score REAL, max_score REAL NOT NULL,
    late INTEGER NOT NULL, late_penalty REAL NOT NULL, final_score REAL, unmarked INTEGER NOT NULL,
    flags TEXT NOT NULL, revision INTEGER NOT NULL, published INTEGER NOT NULL
);
CREATE TABLE answers (
    student TEXT NOT NULL, question TEXT NOT NULL, position INTEGER NOT NULL, title TEXT NOT NULL,
    verdict TEXT NOT NULL, score REAL, max_score REAL NOT NULL, mistake TEXT, likeness TEXT NOT NULL,
    flagged INTEGER NOT NULL, PRIMARY KEY (student, question)
) WITHOUT ROWID;
CREATE INDEX answers_by_likeness ON answers (question, likeness);
"""
# `totals` and `answers` follow from the other tables and change in the same transaction. They keep class-wide
# pages quick. `moves` holds scores as they were before a regrade, until the change has been listed.


def connect(folder: Path, *, create: bool) -> sqlite3.Connection:
    """The default rollback journal keeps the gradebook one file, and works on network drives."""
    path = folder / FILE
    if not create and not path.is_file():
        raise UserError(f"{folder} holds no gradebook. Give the folder that `bayesgrade grade --out` wrote.")
    db = sqlite3.connect(path, timeout=120, isolation_level=None)
    db.row_factory = sqlite3.Row
    try:
        if create:
            with transaction(db):
                _lay_out(db)
        if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION:
            raise UserError(f"{path} is not a bayesgrade gradebook. Choose another folder.")
        if (version := db.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
            raise UserError(
                f"{path} was written by a newer bayesgrade (format {version}; this one reads up to {VERSION}). "
                "Upgrade bayesgrade."
            )
    except BaseException:
        db.close()
        raise
    return db


def _lay_out(db: sqlite3.Connection) -> None:
    if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
        for statement in SCHEMA.split(";"):  # executescript would commit half a schema
            db.execute(statement)
        db.execute(f"PRAGMA application_id = {APPLICATION}")
        db.execute(f"PRAGMA user_version = {VERSION}")


@contextmanager
def transaction(db: sqlite3.Connection, kind: str = "IMMEDIATE") -> Iterator[None]:
    """All or nothing. An inner one joins the outer."""
    if db.in_transaction:
        yield
        return
    db.execute(f"BEGIN {kind}")
    with db:
        yield


@contextmanager
def lock(folder: Path, name: str, waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """One thread or process at a time. SQLite's file lock is portable, and ends with its holder."""
    with closing(sqlite3.connect(folder / f".{name}.lock", timeout=0.2, isolation_level=None)) as db:
        told = False
        while True:
            try:
                db.execute("PRAGMA journal_mode = OFF")
                db.execute("BEGIN EXCLUSIVE")
                break
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
            if not told:
                waiting()
                told = True
        yield
