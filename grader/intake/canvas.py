"""Reads the names in a Canvas download: {name}_[LATE_]{user}_{attachment}_{file}.

A group's name may end in a number and a file's may start with one, so team_1_1001_5001_hw.ipynb has two readings.
"""

import re
from collections import Counter
from collections.abc import Collection
from statistics import median_low

Fields = dict[str, str]  # the named parts of a file's name; "" for a part that is absent

_UPLOAD = r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>[^/]+)(?P<below>/.*)?|(?P<entry>(?:text|link)\.html))"
_NAMED = re.compile(rf"_(?P<late>(?i:LATE_))?(?P<id>[1-9]\d*){_UPLOAD}")
_ANONYMOUS = re.compile(rf"(?P<late>(?i:LATE_))?(?P<id>anon_[A-Za-z0-9]{{5}}){_UPLOAD}")
_DATE = re.compile(r"(19|20)\d\d_(1[0-2]|[1-9])_[0-3]?\d")
_SMALL = 100  # a lower number is likelier a team's than a user's


def read_names(paths: Collection[str], ids: Collection[str]) -> dict[str, Fields]:
    """The parts of each path that Canvas named, or nothing if this is no Canvas download. `ids` are the roster's."""
    readings = {path: found for path in paths if (found := _readings(path))}
    anonymous = all(any(map(_is_anonymous, found)) for found in readings.values())
    certain = [found[0]["attachment"] for found in readings.values() if len(found) == 1]
    # The ids of a class's uploads have about as many digits.
    digits = median_low([len(number) for number in certain if number] or [0])
    users = Counter(name for name, _ in {(one["name"], one["id"]) for found in readings.values() for one in found})

    def doubts(one: Fields) -> tuple[int, ...]:
        """What speaks against a reading, most important first."""
        user = 0 if _is_anonymous(one) else int(one["id"])
        return (
            one["id"] not in ids,
            _is_anonymous(one) != anonymous,
            abs(len(one["attachment"]) - digits) if digits and one["attachment"] else 0,
            user > int(one["attachment"] or user),  # a site has more files than users
            users[one["name"]] > 1,
            user < _SMALL,
        )

    chosen = {path: min(found, key=doubts) for path, found in readings.items()}
    _settle_lower_case_marks(chosen.values())
    return chosen if _is_download(chosen, paths, ids) else {}


def feedback_prefix(fields: Fields) -> str:
    """The start of a feedback file's name. Canvas takes its first two numbers for the user and the attachment."""
    if _is_anonymous(fields):
        return f"{fields['id']}_{fields['attachment']}_"
    name = fields["name"].replace("_", "")
    return f"{'for' * (name.isdigit() or name == 'anon')}{name}_{fields['id']}_{fields['attachment']}_"


def _readings(path: str) -> list[Fields]:
    top = path.partition("/")[0]
    match = next(filter(None, (_NAMED.fullmatch(path, mark.start()) for mark in re.finditer("_", top))), None)
    found = [{"name": "", **anonymous.groupdict("")}] if (anonymous := _ANONYMOUS.fullmatch(path)) else []
    numbers_in_name: list[int] = []
    while match:
        found.append({"name": path[: match.start()], **match.groupdict("")})
        numbers_in_name.append(int(match["id"]))
        if match["late"] or (len(numbers_in_name) > 1 and max(numbers_in_name) >= _SMALL):
            break
        match = _NAMED.fullmatch(path, match.end("id"))
    return found


def _settle_lower_case_marks(names: Collection[Fields]) -> None:
    """Decides whether `_late` is the late mark, as on older sites, or the end of a group's name such as Too_Late."""
    is_new_site = any(one["late"] == "LATE_" for one in names)
    has_groups = any(re.search(r"\d", one["name"]) for one in names)
    for one in names:
        if one["late"] == "late_" and (is_new_site or (has_groups and one["name"][-1:].isalpha())):
            one["name"], one["late"] = f"{one['name']}_late", ""


def _is_anonymous(fields: Fields) -> bool:
    return not fields["id"].isdigit()


def _is_download(chosen: dict[str, Fields], paths: Collection[str], ids: Collection[str]) -> bool:
    """Whether these are really Canvas's names. Plain ones such as s001_1_2_final.ipynb fit the pattern too."""
    tops = {path: path.partition("/")[0] for path in paths}
    owners = {(one["id"], one["name"]) for one in chosen.values()}
    uploads = {(one["attachment"], one["id"]) for one in chosen.values() if one["attachment"]}
    # A plain name often starts with a student's number or a date, so a numeric group name needs plausible ids.
    numbered = [one for one in chosen.values() if one["name"].replace("_", "").isdigit()]
    likely = [one for one in numbered if one["id"] in ids or _SMALL <= int(one["id"]) < int(one["attachment"] or 0)]
    return (
        (len(numbered) < len(chosen) or likely == numbered)
        and 2 * len({tops[path] for path in chosen}) >= len(set(tops.values()))
        and not all(_DATE.search(tops[path]) and 0 < len(one["attachment"]) < 3 for path, one in chosen.items())
        and len(owners) == len({student for student, _ in owners})
        and len(uploads) == len({attachment for attachment, _ in uploads})
    )
