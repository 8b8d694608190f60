"""Finds stored work that a platform's download now names under another id.

Canvas files a group's work under any one member. And a name such as team_1_101_9001_hw.ipynb is read differently with
a roster, or by an earlier release.
"""

import posixpath
import re
from collections.abc import Sequence

from ..intake import Roster, Submission
from .book import Entry, Gradebook

_AFTER_OWNER = re.compile(r"(_assignsubmission_|_\d{4}(-\d\d){5}).*", re.S)  # in Moodle's and Blackboard's names


def renamed(book: Gradebook, submissions: Sequence[Submission], roster: Roster | None) -> dict[str, str]:
    """The new id by the old one. Only an id that is not given now moves, and only to one that has no graded work."""
    graded, given = set(book.graded()), {one.student for one in submissions}
    new = [one for one in submissions if one.student not in graded]
    absent = [book.entry(student) for student in graded - given] if new else []
    pairs = [(old.student, one.student) for old in absent for one in new if _same_owner(old, one, roster)]
    ids = [student for pair in pairs for student in pair]
    return {old: student for old, student in pairs if ids.count(old) == ids.count(student) == 1}


def _same_owner(old: Entry, new: Submission, roster: Roster | None) -> bool:
    before, now = posixpath.basename(old.origin), posixpath.basename(new.origin)
    if new.platform in ("moodle", "blackboard"):
        return _AFTER_OWNER.sub("", before) == _AFTER_OWNER.sub("", now)
    if new.platform != "canvas":
        return False
    old_name, name = old.source.get("name", ""), new.source["name"]
    if old.platform == "canvas" and old_name == name and roster:
        return roster.is_canvas_group(old) or roster.is_canvas_group(new)
    # A shorter name would also fit other groups: team_1_ starts the names of team_1 and of team_1_2.
    starts = (f"{name}_{new.student}_".lower(), f"{name}_late_{new.student}_".lower())
    return before == now or (len(name) > len(old_name) and before.lower().startswith(starts))
