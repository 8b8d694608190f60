"""Submissions that no learning platform named: plain folders, git clones and nbgrader's submitted/ tree."""

import os
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePosixPath
from zoneinfo import ZoneInfo

from ..errors import Unreadable, UserError
from ..limits import MB
from ..notebook.read import is_notebook_name
from .files import File, Ignored
from .submission import Submission

TIMESTAMP = "timestamp.txt"
_PAPERWORK = re.compile(r"(readme|license)(\.(md|txt|rst))?|requirements\.txt|.*\.(csv|tsv|xlsx?|toml|ya?ml)", re.I)


def stem(name: str) -> str:
    return re.sub(r"(?i)(\.ipynb.*|\.tar\.\w+|\.[^.]*)$", "", name) or name


def is_paperwork(file: File) -> bool:
    return "/" not in file.key and bool(_PAPERWORK.fullmatch(file.key))


def from_plain(files: list[File], ignored: Ignored) -> list[Submission]:
    """One attempt for each file or subfolder, whose stem or name is taken as the student's id."""
    groups: dict[str, list[File]] = defaultdict(list)
    for file in files:
        groups[file.top if "/" in file.key else stem(file.key)].append(file)
    attempts = []
    for student, group in groups.items():
        if all(map(is_paperwork, group)):
            ignored += [(file.origin, "not a student's work") for file in group]
        elif all("/" in file.key for file in group):
            attempts.append(from_folder(student, [file.below_top() for file in group], _top_folder(group[0])))
        else:
            attempts.append(Submission(student, origin=group[0].origin, files=group))
    return attempts


def from_folder(student: str, files: list[File], folder: str) -> Submission:
    submission = Submission(student, origin=folder, files=files, root=folder)
    if os.path.isdir(os.path.join(folder, ".git")):
        submission.platform = "git"
        submission.submitted_at = _last_commit(folder)
    return submission


def _top_folder(file: File) -> str:
    return file.origin.rstrip("/").removesuffix(file.key.partition("/")[2].rstrip("/")).rstrip("/")


def _last_commit(folder: str) -> datetime | None:
    # A student may have written the repository's settings. With fetching off, cat-file runs no program named there.
    command = ["git", f"--git-dir={os.path.join(folder, '.git')}", "cat-file", "commit", "HEAD"]
    environment = os.environ | {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_NO_REPLACE_OBJECTS": "1"}
    with suppress(OSError, subprocess.SubprocessError, ValueError, OverflowError):
        commit = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, env=environment, timeout=20)
        if line := re.search(rb"^committer .* (\d+) [+-]\d{4}$", commit.stdout, re.M):
            return datetime.fromtimestamp(int(line[1]), UTC)
    return None


def from_nbgrader(
    files: list[File], root: str, exercise: str, names: Collection[str], ignored: Ignored
) -> tuple[list[Submission], list[File]] | None:
    """The attempts and the files left over, or None if this is no {student}/{assignment}/ tree."""
    folders: dict[str, dict[str, list[File]]] = defaultdict(lambda: defaultdict(list))
    rest = []
    for file in files:
        parts = file.key.split("/", 2)
        if len(parts) == 3:
            folders[parts[1]][parts[0]].append(file)
        elif not file.key.endswith("/"):
            rest.append(file)
    stamped = any(file.key.split("/", 2)[2:] == [TIMESTAMP] for file in files)
    if not (stamped or (root == "submitted" and exercise in folders)):
        return None
    if any("/" in file.key and is_notebook_name(file.key) for file in rest):
        return None
    assignment = _assignment(folders, exercise, names)
    for name in folders.keys() - {assignment}:
        ignored += [(file.origin, "another assignment") for group in folders[name].values() for file in group]
    ignored += [(file.origin, "outside any assignment's folder") for file in rest if "/" in file.key]
    attempts = []
    for student, group in folders[assignment].items():
        inside = [file.below_top().below_top() for file in group]
        attempts.append(from_assignment(student, inside, f"{_top_folder(group[0])}/{assignment}", ignored))
    return attempts, [file for file in rest if "/" not in file.key]


def from_assignment(student: str, files: list[File], folder: str, ignored: Ignored) -> Submission:
    """One student's folder in an nbgrader tree."""
    submission = Submission(student, platform="nbgrader", origin=folder, root=folder)
    for file in files:
        if file.key != TIMESTAMP:
            submission.files.append(file)
            continue
        ignored.append((file.origin, "nbgrader's time of submission"))
        submission.submitted_at = _timestamp(file)
        if submission.submitted_at is None:
            submission.notes.append(f"The time in {TIMESTAMP} could not be read.")
    return submission


def _assignment(folders: dict[str, dict[str, list[File]]], exercise: str, names: Collection[str]) -> str:
    """The assignment's folder: by its name, or else by what a few of its notebooks are called and define."""
    if exercise in folders or len(folders) == 1:
        return exercise if exercise in folders else next(iter(folders))
    signs = [f'"exercise": "{exercise}"', *(f"def {name}(" for name in names), *(f"class {name}" for name in names)]
    votes: Counter[str] = Counter()
    for assignment, students in folders.items():
        notebooks = [file for group in students.values() for file in group if is_notebook_name(file.key)]
        for file in [file for file in notebooks if file.size < 16 * MB and not file.link][:5]:
            with suppress(Unreadable):
                data = file.read()
                found = sum(sign.encode() in data for sign in signs) + (PurePosixPath(file.key).stem == exercise)
                votes[assignment] = max(votes[assignment], found)
    leaders = [name for name, number in votes.items() if number and number == max(votes.values())]
    if len(leaders) != 1:
        raise UserError(
            f"Cannot tell which of the assignments {', '.join(sorted(folders))} is {exercise}. "
            f"Give its folders, as in submitted/*/{min(folders)}."
        )
    return leaders[0]


def _timestamp(file: File) -> datetime | None:
    """Reads a time such as "2026-03-02 13:05:09.123456 UTC". nbgrader takes a time without a zone as UTC."""
    if file.link or file.size > 200:
        return None
    with suppress(ValueError, KeyError, OSError, Unreadable):
        text = file.read().decode("utf-8-sig").strip()
        clock, zone = re.fullmatch(r"(.*?)(?: ([A-Za-z][\w/+-]*))?", text, re.S).groups()  # type: ignore[union-attr]
        time = datetime.fromisoformat(clock)
        return time if time.tzinfo else time.replace(tzinfo=ZoneInfo(zone or "UTC"))
    return None
