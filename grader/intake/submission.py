"""One student's work, found but not yet read."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from ..digest import digest_of
from ..errors import GraderError, Unreadable
from ..limits import MB, Limits
from ..notebook.read import TEXT_SUFFIXES, is_notebook_name, read
from ..notebook.work import assigned, defined
from .files import File, Ignored, entries, escapes, open_zip, read_entry

MAX_BYTES = 256 * MB  # of one submission, with its archives opened
MAX_FILES = 2_000
MAX_ZIP_DEPTH = 3


@dataclass
class Submission:
    student: str  # the platform's id
    name: str = ""
    platform: str = "plain"  # or canvas, moodle, blackboard, brightspace, nbgrader, git
    origin: str = ""  # where it was found, for display
    submitted_at: datetime | None = None  # naive if the platform gives no zone
    late: bool | None = None  # the platform's own mark
    notes: list[str] = field(default_factory=list)
    problem: str | None = None  # why it is unreadable, if that is known before reading it
    source: dict[str, Any] = field(default_factory=dict)  # what export needs, as JSON
    files: list[File] = field(default_factory=list, repr=False)
    root: str | None = None  # the folder on disk that its links may not leave; with none, no link is followed

    @cached_property
    def digest(self) -> str:
        """A hash of the files' names and content, which does not depend on where or when they were downloaded."""
        parts = sorted((file.key, file.size, str(file.checksum())) for file in self.files)
        return digest_of((self.problem, parts))

    def read(self) -> dict[str, bytes]:
        """The files by relative path; those of hw.zip lie under "hw.zip/".

        Raises Unreadable for a fault of the submission, and GraderError if the disk fails us.
        """
        if self.problem:
            raise Unreadable(self.problem)
        contents = _Contents()
        for file in self.files:
            contents.reserve(file.key, [file])
            contents.add(file.key, file.read(), MAX_ZIP_DEPTH)
        return contents.files

    def has_notebook(self, names: Collection[str], limits: Limits) -> bool:
        """Whether a file is a notebook with something in it, or a script that defines one of the graded names."""
        try:
            files = self.read()
        except Unreadable:
            return False
        except GraderError:
            return True  # a fault of ours must show as one
        for name, data in files.items():
            is_json = is_notebook_name(name) or b'"cell_type"' in data[:4096]
            with suppress(Unreadable):
                if is_json or name.lower().endswith(TEXT_SUFFIXES):
                    notebook = read(name, data, limits)
                    is_work = is_json or not names or (defined(notebook) | assigned(notebook)).intersection(names)
                    if is_work and any(cell.source.strip() for cell in notebook.cells):
                        return True
        return False


@dataclass
class Intake:
    submissions: list[Submission]  # sorted by student
    ignored: Ignored  # (path, reason) for every file that is in no submission


class _Contents:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.size = self.number = 0

    def reserve(self, key: str, files: list[File]) -> None:
        self.size += sum(file.size for file in files)
        self.number += len(files)
        if self.size > MAX_BYTES or self.number > MAX_FILES:
            limit = f"{MAX_BYTES // MB} MB" if self.size > MAX_BYTES else f"{MAX_FILES:,} files"
            raise Unreadable(f"{key} was refused: it expands past the limit of {limit}. Hand in only the notebook.")

    def add(self, key: str, data: bytes, depth: int) -> None:
        if not key.lower().endswith(".zip"):
            while self.files.setdefault(key, data) != data:
                key = f"copy/{key}"  # a zip can hold one name twice
            return
        if not depth:
            raise Unreadable(f"{key} was refused: archives are nested more than {MAX_ZIP_DEPTH} deep.")
        with open_zip(data, key) as archive:
            files = list(entries(archive, key, []))
            if outside := next((file for file in files if escapes(file.key)), None):
                raise Unreadable(f"{key} was refused: its entry {outside.key} leaves the archive's folder.")
            files = [file for file in files if not file.key.endswith("/")]
            self.reserve(key, files)
            for file in files:
                inner = f"{key}/{file.key}"
                self.add(inner, read_entry(archive, archive.infolist()[file.entry or 0], inner), depth - 1)


def folder_name(student: str) -> str:
    """A name that is safe on every system, and differs between students even where case is ignored."""
    reserved = re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", student)
    # Without a dot, no student can take the name of a file such as grades.csv.
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", student) and not reserved:
        return student
    readable = re.sub(r"[^A-Za-z0-9_-]+", "-", student).strip("-")[:40]
    return f"{readable or 'student'}+{digest_of(student, 12)}"
