"""A submitted file, on disk or inside a zip, and the listing of folders and zips. Nothing is ever extracted."""

import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from ..errors import GraderError, Unreadable

Ignored = list[tuple[str, str]]  # (path, reason)

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)
_JUNK = re.compile(r"\..+|__MACOSX|__pycache__|__zip_filename__|Thumbs\.db|desktop\.ini|~\$.*|.*~|Icon\r", re.I)
_ENVIRONMENTS = {"venv", "site-packages", "node_modules"}


@dataclass(frozen=True)
class File:
    key: str  # a relative POSIX path; an empty folder ends in "/"
    path: str  # the file, or the zip that holds it
    size: int = 0
    entry: int | None = None  # its position in that zip
    crc: int | None = None
    inside: str = ""  # its name in that zip
    link: bool = False

    @property
    def origin(self) -> str:
        return clean(f"{self.path}/{self.inside}" if self.inside else self.path)

    @property
    def top(self) -> str:
        return self.key.partition("/")[0]

    @property
    def is_zip(self) -> bool:
        return self.key.lower().endswith(".zip")

    def called(self, key: str) -> "File":
        return replace(self, key=key)

    def below_top(self) -> "File":
        return self.called(self.key.partition("/")[2])

    def read(self) -> bytes:
        try:
            if self.entry is None:
                with open(self.path, "rb") as stream:
                    return stream.read(self.size)
            status = os.stat(self.path)
            archive = _opened(self.path, status.st_mtime_ns, status.st_size, os.getpid())
            entries = archive.infolist()
            if self.entry >= len(entries) or self.crc != entries[self.entry].CRC:
                raise GraderError(f"{clean(self.path)} changed while it was being graded.")
            return read_entry(archive, entries[self.entry], self.key)
        except (OSError, *ZIP_ERRORS) as error:
            raise GraderError(f"Cannot read {self.origin}: {error}") from error

    def checksum(self) -> int | None:
        """The CRC, which is the same for a file and for its copy in a zip. None if the file cannot be read."""
        if self.crc is not None:
            return self.crc
        crc = 0
        with suppress(OSError), open(self.path, "rb", buffering=0) as stream:
            while block := stream.read(2**18):
                crc = zlib.crc32(block, crc)
            return crc
        return None


@lru_cache(maxsize=2)
def _opened(path: str, *identity: int) -> zipfile.ZipFile:
    """The open zip, cached as listing it is slow. `identity` keeps changed files and forked processes apart."""
    return zipfile.ZipFile(path)


def clean(name: str) -> str:
    """A file's name as storable text, the same from every operating system."""
    if name.isascii():
        return name
    return unicodedata.normalize("NFC", re.sub("[\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) & 255:02X}", name))


def junk(name: str) -> str | None:
    """Why a file or folder of this name is no part of anyone's work."""
    if name in _ENVIRONMENTS:
        return "installed packages"
    if re.match(r"\.[^_]+_\d+_assignsubmission_", name):  # the Moodle folder of a team called ".NET"
        return None
    return "made by an editor or the system" if _JUNK.fullmatch(name) else None


def escapes(key: str) -> bool:
    return bool(re.match(r"/|[A-Za-z]:/", key)) or ".." in key.split("/")


def list_folder(root: Path, skip: Collection[str], ignored: Ignored) -> list[File]:
    """Every file below `root`, except the real paths in `skip`. Links are listed and not followed."""
    found: list[File] = []
    pending = [(str(root), os.path.realpath(root), "")]
    while pending:
        folder, real, prefix = pending.pop()
        before = len(found), len(pending)
        try:
            with os.scandir(folder) as listing:
                entries = list(listing)
        except OSError:
            if not prefix:
                raise
            found.append(File(prefix.rstrip("/") + "/(unlisted)", folder))  # reading it gives the grader's error
            continue
        skipped = False
        for entry in entries:
            key, target = prefix + clean(entry.name), os.path.join(real, entry.name)
            if target in skip:
                skipped = True
                ignored.append((clean(entry.path), "the grader's own input or output"))
            elif reason := junk(entry.name):
                ignored.append((clean(entry.path), reason))
            elif entry.is_symlink():
                found.append(File(key, entry.path, link=True))
            elif entry.is_dir():
                pending.append((entry.path, target, key + "/"))
            elif entry.is_file():
                found.append(File(key, entry.path, entry.stat().st_size))
            else:
                ignored.append((clean(entry.path), "not a regular file"))
        if prefix and not skipped and before == (len(found), len(pending)):
            found.append(File(prefix, folder))
    return sorted(found, key=lambda file: file.key)


def list_zip(path: str, ignored: Ignored) -> list[File]:
    """Raises one of ZIP_ERRORS if the file is no zip."""
    with zipfile.ZipFile(path) as archive:
        return list(entries(archive, path, ignored))


def entries(archive: zipfile.ZipFile, path: str, ignored: Ignored) -> Iterator[File]:
    """The files of a zip. Entries that escape the archive's folder keep their names, for the caller to refuse."""
    for position, info in enumerate(archive.infolist()):
        name = info.filename
        if not info.flag_bits & 0x800:
            with suppress(UnicodeError):  # most tools write UTF-8 without saying so
                name = name.encode("cp437").decode()
        name = re.sub(r"(?<![^/])\./|(?<=/)/", "", clean(name).replace("\\", "/"))
        file = File(name, path, info.file_size, position, info.CRC, name)
        reason = next(filter(None, map(junk, name.split("/"))), None)
        if stat.S_ISLNK(info.external_attr >> 16):
            reason = "a link inside an archive"
        if escapes(name) or (name and not reason):
            yield file
        elif reason and not name.endswith("/"):
            ignored.append((file.origin, reason))


def read_entry(archive: zipfile.ZipFile, info: zipfile.ZipInfo, key: str) -> bytes:
    """An entry's data. It reads no more than the declared size, whatever the data expands to."""
    if info.flag_bits & 1:
        raise Unreadable(f"{key} is protected by a password. Hand it in without one.")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable(f"{key} is zipped by an unusual method. Hand in the notebook itself, or an ordinary zip.")
    try:
        if info.header_offset < 0:
            raise zipfile.BadZipFile("it starts before the archive does")
        with archive.open(info) as stream:
            return stream.read(info.file_size + 1)
    except ZIP_ERRORS as error:
        raise Unreadable(f"{key} is damaged inside its zip archive ({error}).") from None


def open_zip(data: bytes, key: str) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(io.BytesIO(data))
    except ZIP_ERRORS:
        raise Unreadable(f"{key} is not a zip archive, or was cut short. Hand it in again.") from None
