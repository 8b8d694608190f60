"""What the names in a learning platform's download say: whose work, and when."""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from bayesgrade.errors import Unreadable
from bayesgrade.intake.files import File, Ignored, clean
from bayesgrade.intake.submission import Submission
from bayesgrade.limits import MB
from bayesgrade.notebook.read import is_notebook_name
from bayesgrade.text import shorten


@dataclass
class Attempt:
    submission: Submission
    order: float | None = None  # larger is later, among one student's attempts on one platform
    root: str | None = None  # the folder on disk that its links may not leave


Matches = list[tuple[re.Match[str], File]]

_CANVAS = re.compile(
    r"(?:(?P<name>[^/]*?)_)??(?P<late>(?i:LATE_))?(?:(?P<anon>anon_[A-Za-z0-9]{5})|(?P<id>[1-9]\d*))_"
    r"(?:(?P<attachment>[1-9]\d*)_(?P<file>[^/]+)(?P<below>/.*)?|(?P<entry>(?:text|link)\.html))"
)
_DATE = re.compile(r"(19|20)\d\d_1[0-2]_[0-3]\d")
_REPEAT = re.compile(r"-(\d{1,2}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)")
_MOODLE = re.compile(
    r"(?P<folder>(?P<name>[^/]*?)_(?P<id>\d+)_assignsubmission_(?P<plugin>[a-z]+))(?:_?/|_)(?P<file>.*)", re.S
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
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]


def from_platform(files: list[File], ignored: Ignored) -> tuple[list[Attempt], list[File]] | None:
    """The attempts and the files left over, or None if no platform named these files."""
    readers: list[tuple[re.Pattern[str], Callable[[Matches, Ignored], list[Attempt]]]] = [
        (_MOODLE, _moodle),
        (_BLACKBOARD, _blackboard),
        (_BRIGHTSPACE, _brightspace),
        (_CANVAS, _canvas),
    ]
    for pattern, reader in readers:
        matches = [(match, file) for file in files if (match := pattern.fullmatch(file.key))]
        if matches and (pattern is not _CANVAS or _is_canvas(matches, files)):
            taken = {file for _, file in matches}
            return reader(matches, ignored), [file for file in files if file not in taken]
    return None


def _attempt(
    platform: str, student: str, name: str, group: Matches, order: float | None = None, **source: Any
) -> Attempt:
    """Its files are called what the student called them."""
    first = group[0][1]
    origin = first.origin.removesuffix(first.key.partition("/")[2]).rstrip("/")
    files = [file.called(match["file"]) for match, file in group if match["file"]]
    submission = Submission(student, name, platform, origin, source={"name": name, **source}, files=files)
    return Attempt(submission, order, origin if "/" in first.key and first.entry is None else None)


def _grouped(matches: Matches, *fields: str) -> list[Matches]:
    groups: dict[tuple[str, ...], Matches] = defaultdict(list)
    for match, file in matches:
        groups[tuple(match[field] for field in fields)].append((match, file))
    return list(groups.values())


def _is_canvas(matches: Matches, files: list[File]) -> bool:
    """Plain names such as s001_1_2_final.ipynb or s001_2026_10_21.ipynb fit the pattern too."""
    if 2 * len({file.top for _, file in matches}) < len({file.top for file in files}):
        return False
    owners = {(match["id"] or match["anon"], match["name"]) for match, _ in matches}
    uploads = {(match["attachment"], match["id"] or match["anon"]) for match, _ in matches if match["attachment"]}
    return (
        all(match["name"] is not None or match["anon"] for match, _ in matches)
        and not all(_DATE.search(file.top) and len(match["attachment"] or "") == 2 for match, file in matches)
        and len(owners) == len({student for student, _ in owners})
        and len(uploads) == len({attachment for attachment, _ in uploads})
    )


def _canvas(matches: Matches, ignored: Ignored) -> list[Attempt]:
    attempts = []
    for group in _grouped(matches, "id", "anon", "late"):
        group.sort(key=lambda pair: -int(pair[0]["attachment"] or 0))
        match, newest = group[0]
        order = int(match["attachment"] or 0)
        attempt = _attempt("canvas", match["id"] or match["anon"], match["name"] or "", group, order)
        submission = attempt.submission
        submission.late = bool(match["late"])
        if order:
            submission.source["prefix"] = newest.key[: match.start("file")]
        named = [file.called(match["entry"] or match["file"] + (match["below"] or "")) for match, file in group]
        submission.files = _without_repeats(named, submission.notes, ignored)
        attempts.append(attempt)
    return attempts


def _without_repeats(newest_first: list[File], notes: list[str], ignored: Ignored) -> list[File]:
    """Canvas renames a second upload of hw.ipynb to hw-1.ipynb."""
    keys = {file.key for file in newest_first}
    kept: dict[str, File] = {}
    for file in newest_first:
        original = _REPEAT.sub("", file.key)
        if original not in keys and not file.key.endswith(".py"):
            original = file.key  # it may really be called hw-1.ipynb; no module is
        if original in kept:
            ignored.append((file.origin, "an earlier upload of the same file"))
            notes.append(f"{file.key} was uploaded again, and the later upload counts.")
        else:
            kept[original] = file if is_notebook_name(file.key) else file.called(original)
    return list(kept.values())


def _moodle(matches: Matches, ignored: Ignored) -> list[Attempt]:
    attempts = []
    for group in _grouped(matches, "id"):
        match = group[0][0]
        folder = f"{match['name']}_{match['id']}_assignsubmission_file_"
        attempts.append(_attempt("moodle", match["id"], match["name"], group, folder=folder))
    return attempts


def _blackboard(matches: Matches, ignored: Ignored) -> list[Attempt]:
    groups = _grouped(matches, "who", "time")
    receipts = [_receipt(group, ignored) for group in groups]
    # Both the title and a username may hold underscores. A receipt tells where one ends and the other starts.
    people = [_person(group[0][0]["who"], receipt) for group, receipt in zip(groups, receipts, strict=True)]
    whos = [group[0][0]["who"] for group in groups]
    titles = [who.removesuffix(person[1]) for who, person in zip(whos, people, strict=True) if person]
    titles += sorted(_shared_titles(whos), key=len, reverse=True)
    attempts = []
    for group, receipt, person, who in zip(groups, receipts, people, whos, strict=True):
        name, student = person or ("", who.removeprefix(next((t for t in titles if who.startswith(t)), "")))
        time = None
        with suppress(ValueError):
            time = datetime(*map(int, group[0][0]["time"].split("-")))  # type: ignore[arg-type]
        attempt = _attempt("blackboard", student, name, group, time_order(time))
        attempt.submission.submitted_at = time
        originals = {saved: original for original, saved in re.findall(r"\t.*?: (.+)\n\t.*?: (.+)", receipt)}
        attempt.submission.files = [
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
    """The name and username on the first line. Further down, a receipt holds the student's own words."""
    line = re.fullmatch(r"[^:]+:\s*(.*?)\s*\(([^()]+)\)\s*", shorten(receipt.partition("\n")[0], 500))
    return (line[1], line[2]) if line and who.endswith(f"_{line[2]}") else None


def _shared_titles(whos: list[str]) -> set[str]:
    starts = [{who[: mark.end()] for mark in re.finditer("_", who)} for who in whos]
    return set.intersection(*starts)


def _base_name(path: str) -> str:
    name = re.split(r"[/\\]", path)[-1].strip()
    return name if name.strip(".") else ""


def _brightspace(matches: Matches, ignored: Ignored) -> list[Attempt]:
    # One number is the assignment's. Which comes first is not documented, so go by which one varies.
    swapped = len(_grouped(matches, "id")) == 1 and len(_grouped(matches, "name")) > 1
    swapped = swapped and len(_grouped(matches, "item")) > 1
    attempts = []
    for group in _grouped(matches, "folder"):
        match = group[0][0]
        time = _brightspace_time(match["time"])
        student = match["item" if swapped else "id"]
        attempt = _attempt("brightspace", student, match["name"], group, time_order(time), folder=match["folder"])
        attempt.submission.submitted_at = time
        if time is None:
            attempt.submission.notes.append(f'The time of submission, "{match["time"]}", could not be read.')
        attempts.append(attempt)
    return attempts


def _brightspace_time(text: str) -> datetime | None:
    """From "Mar 2, 2026 105 PM" or "2 March 2026 1305". strptime would read 105 PM as 22:05."""
    parts = re.fullmatch(r"(.*)\b(20\d\d),?\s+(\d\d?)[_.]?(\d\d)\s*(?:([ap])\.?m\.?)?", text.lower())
    month = parts and re.search("|".join(_MONTHS), parts[1])
    day = parts and re.search(r"\d+", parts[1])
    if parts and month and day:
        hour = int(parts[3]) % 12 + 12 * (parts[5] == "p") if parts[5] else int(parts[3])
        with suppress(ValueError):
            return datetime(int(parts[2]), _MONTHS.index(month[0]) + 1, int(day[0]), hour, int(parts[4]))
    return None


def time_order(time: datetime | None) -> float | None:
    if time is None:
        return None
    return time.timestamp() if time.tzinfo else (time - datetime.min).total_seconds()
