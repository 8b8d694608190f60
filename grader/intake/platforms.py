"""What the names in a learning platform's download say: whose work, and when."""

import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from typing import Any

from ..errors import Unreadable
from ..limits import MB
from ..notebook.read import is_notebook_name
from ..text import shorten
from .canvas import Fields, feedback_prefix, read_names
from .files import File, Ignored, clean
from .submission import Submission
from .times import read_time

Matches = list[tuple[Fields, File]]

_REPEAT = re.compile(r"-(\d{1,2}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)")
_MOODLE = re.compile(
    r"(?P<name>[^/]*?)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z][a-z0-9]*)(?:_?/|_)(?P<file>.*)", re.S
)
_BLACKBOARD = re.compile(
    r"(?P<who>[^/]+?_[^/]+?)_(?:attempt|poging|intento|tentative|tentativa|Versuch)_"
    r"(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))",
    re.S,
)
_BRIGHTSPACE = re.compile(
    r"(?P<folder>(?P<id>\d+)-(?P<item>\d+) - (?P<name>[^/]+?) ?- "
    r"(?P<time>[^/]{0,16}?\b20\d\d\b(?:(?! - )[^/]){3,24}))(?:/| - )(?P<file>.*)",
    re.S,
)


def from_platform(
    files: list[File], ignored: Ignored, ids: Collection[str] = ()
) -> tuple[list[Submission], list[File]] | None:
    """The attempts and the files left over, or None if no platform named these files. `ids` are the roster's."""
    if matches := _matches(_MOODLE, files):
        attempts = _moodle(matches)
    elif matches := _matches(_BLACKBOARD, files):
        attempts = _blackboard(matches, ignored, ids)
    elif matches := _matches(_BRIGHTSPACE, files):
        attempts = _brightspace(matches)
    elif names := read_names([file.key for file in files], ids):
        matches = [(names[file.key], file) for file in files if file.key in names]
        attempts = _canvas(matches, ignored)
    else:
        return None
    named = {file.key for _, file in matches}
    return attempts, [file for file in files if file.key not in named]


def _matches(pattern: re.Pattern[str], files: list[File]) -> Matches:
    return [(match.groupdict(""), file) for file in files if (match := pattern.fullmatch(file.key))]


def _attempt(platform: str, student: str, name: str, group: Matches, **source: Any) -> Submission:
    """An attempt whose files have the names that the student gave them."""
    first = group[0][1]
    origin = first.origin.removesuffix(first.key.partition("/")[2]).rstrip("/")
    files = [file.called(match["file"]) for match, file in group if match["file"]]
    root = origin if "/" in first.key and first.entry is None else None
    return Submission(student, name, platform, origin, source={"name": name, **source}, files=files, root=root)


def _grouped(matches: Matches, *fields: str) -> list[Matches]:
    groups: dict[tuple[str, ...], Matches] = defaultdict(list)
    for match, file in matches:
        groups[tuple(match[field] for field in fields)].append((match, file))
    return list(groups.values())


def _canvas(matches: Matches, ignored: Ignored) -> list[Submission]:
    attempts = []
    for group in _grouped(matches, "id", "late"):
        group.sort(key=lambda pair: -int(pair[0]["attachment"] or 0))
        match = group[0][0]
        # Feedback goes back as one of the uploads. A folder is a zip that the instructor unpacked.
        uploads = {feedback_prefix(one): one["file"] + ".zip" * bool(one["below"]) for one, _ in group if one["file"]}
        attempt = _attempt("canvas", match["id"], match["name"], group, uploads=uploads)
        attempt.late = bool(match["late"])
        if order := int(match["attachment"] or 0):
            attempt.source["order"] = order
        named = [file.called(match["entry"] or match["file"] + match["below"]) for match, file in group]
        attempt.files = _without_repeats(named, attempt.notes, ignored)
        attempts.append(attempt)
    return attempts


def _without_repeats(newest_first: list[File], notes: list[str], ignored: Ignored) -> list[File]:
    """The latest upload of each file. Canvas renames a second upload of hw.ipynb to hw-1.ipynb."""
    keys = {file.key for file in newest_first}
    kept: dict[str, File] = {}
    for file in newest_first:
        original = _REPEAT.sub("", file.key)
        if original not in keys and not file.key.endswith(".py"):
            original = file.key  # a notebook may really be called hw-1.ipynb, but a module cannot
        if original in kept:
            ignored.append((file.origin, "an earlier upload of the same file"))
            notes.append(f"{file.key} was uploaded again, and the later upload counts.")
        else:
            kept[original] = file if is_notebook_name(file.key) else file.called(original)
    return list(kept.values())


def _moodle(matches: Matches) -> list[Submission]:
    attempts = []
    for match, _ in matches:
        match["student"] = match["id"] or match["name"]
    for group in _grouped(matches, "student"):
        name, number = group[0][0]["name"], group[0][0]["id"]
        # Students in no team share a "Default group", which has no number and can be sent no feedback.
        source = {"folder": f"{name.replace('_', ' ')}_{number}_assignsubmission_file_"} if number else {}
        attempts.append(_attempt("moodle", number or name, name, group, **source))
    return attempts


def _blackboard(matches: Matches, ignored: Ignored, ids: Collection[str]) -> list[Submission]:
    groups = _grouped(matches, "who", "time")
    receipts = [_receipt(group, ignored) for group in groups]
    # Both the title and a username may hold underscores. A receipt or the roster tells where the title ends.
    people = [_person(group[0][0]["who"], receipt) for group, receipt in zip(groups, receipts, strict=True)]
    whos = [group[0][0]["who"] for group in groups]
    titles = [who.removesuffix(person[1]) for who, person in zip(whos, people, strict=True) if person]
    titles += [f"{line[1]}_" for receipt in receipts if (line := re.match(r".*\n[^:\n]+: *(.*\S)", receipt))]
    shared = sorted(_shared_titles(whos), key=len)
    titles += [title for title in shared if any(who.removeprefix(title) in ids for who in whos)] + shared[::-1]
    attempts = []
    for group, receipt, person, who in zip(groups, receipts, people, whos, strict=True):
        name, student = person or ("", who.removeprefix(next((t for t in titles if who.startswith(t)), "")))
        attempt = _attempt("blackboard", student, name, group)
        with suppress(ValueError):
            attempt.submitted_at = datetime(*map(int, group[0][0]["time"].split("-")))  # type: ignore[arg-type]
        originals = {saved: original for original, saved in re.findall(r"\t.*?: (.+)\n\t.*?: (.+)", receipt)}
        attempt.files = [
            file.called(_base_name(originals.get(file.key, "")) or match["file"])
            for match, file in group
            if match["file"]
        ]
        attempts.append(attempt)
    return attempts


def _receipt(group: Matches, ignored: Ignored) -> str:
    for match, file in group:
        if not match["file"]:
            ignored.append((file.origin, "Blackboard's receipt"))
            with suppress(Unreadable):
                if file.size < MB and not file.link:
                    return clean(file.read().decode("utf-8-sig", "replace")).replace("\r\n", "\n")
    return ""


def _person(who: str, receipt: str) -> tuple[str, str] | None:
    """The name and username on a receipt's first line. The lines below hold the student's own words."""
    line = re.fullmatch(r"[^:]+:\s*(.*?)\s*\(([^()]+)\)\s*", shorten(receipt.partition("\n")[0], 500))
    return (line[1], line[2]) if line and who.endswith(f"_{line[2]}") else None


def _shared_titles(whos: list[str]) -> set[str]:
    starts = [{who[: mark.end()] for mark in re.finditer("_", who)} for who in whos]
    return set.intersection(*starts)


def _base_name(path: str) -> str:
    name = re.split(r"[/\\]", path)[-1].strip()
    return name if name.strip(".") else ""


def _brightspace(matches: Matches) -> list[Submission]:
    # One number is the assignment's. Which comes first is not documented, so go by which one varies.
    swapped = len(_grouped(matches, "id")) == 1 and len(_grouped(matches, "name")) > 1
    swapped = swapped and len(_grouped(matches, "item")) > 1
    attempts = []
    for group in _grouped(matches, "folder"):
        match = group[0][0]
        student = match["item" if swapped else "id"]
        attempt = _attempt("brightspace", student, match["name"], group, folder=match["folder"])
        attempt.submitted_at = read_time(match["time"])
        if attempt.submitted_at is None:
            attempt.notes.append(f'The time of submission, "{match["time"]}", could not be read.')
        attempts.append(attempt)
    return attempts
