"""Picks the one submission that counts from all that a student handed in."""

import os
from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from itertools import takewhile

from ..limits import MB, Limits
from ..notebook.read import TEXT_SUFFIXES, is_notebook_name
from ..text import count, shorten
from .files import File, Ignored, escapes
from .submission import MAX_BYTES, MAX_FILES, Submission


def settle(
    attempts: list[Submission],
    ignored: Ignored,
    names: Collection[str] = (),
    limits: Limits = Limits(),  # noqa: B008
) -> list[Submission]:
    """One submission for each student. `names`, the graded ones, and `limits` tell which attempts hold a notebook."""
    by_student: dict[str, list[Submission]] = defaultdict(list)
    for attempt in attempts:
        _tidy(attempt, ignored)
        by_student[attempt.student].append(attempt)
    return [_latest(by_student[student], ignored, names, limits) for student in sorted(by_student)]


def may_hold_work(file: File) -> bool:
    return is_notebook_name(file.key) or file.is_zip or file.key.lower().endswith(TEXT_SUFFIXES)


def _tidy(submission: Submission, ignored: Ignored) -> None:
    submission.source["platform"] = submission.platform
    files, links = [], []
    for file in submission.files:
        if escapes(file.key):
            submission.problem = f"The archive was refused: its entry {file.inside} leaves its folder."
            ignored.append((file.origin, "refused: it leaves the archive's folder"))
        elif file.link and (target := _target(file, submission.root)):
            files.append(target)
        elif file.link:
            links.append(file.key)
            ignored.append((file.origin, "a link that leads to no file of this submission"))
        elif file.key and not file.key.endswith("/"):
            files.append(file)
    causes = [f"{key} is a link to something outside the submission, and was not followed." for key in links]
    submission.files = _within_limits(files, submission, ignored)
    if any(map(is_notebook_name, links)) or not files:
        submission.problem = submission.problem or shorten(" ".join(causes), 500) or "No file was handed in."
    else:
        submission.notes += causes[:5]


def _target(link: File, root: str | None) -> File | None:
    target = os.path.realpath(link.path)
    if root and target.startswith(os.path.join(os.path.realpath(root), "")) and os.path.isfile(target):
        return File(link.key, target, os.path.getsize(target))
    return None


def _within_limits(files: list[File], submission: Submission, ignored: Ignored) -> list[File]:
    """The files that fit the limits, notebooks first, so that too much data costs only the data and not the grade."""
    kept: list[File] = []
    aside: list[File] = []
    size = 0
    for file in sorted(files, key=lambda file: (not is_notebook_name(file.key), not may_hold_work(file), file.size)):
        size += file.size
        (kept if size <= MAX_BYTES and len(kept) < MAX_FILES else aside).append(file)
    if aside:
        limit = f"past the limit of {MAX_BYTES // MB} MB or {MAX_FILES:,} files for one submission"
        ignored += [(file.origin, limit) for file in aside]
        names = shorten(", ".join(file.key for file in aside), 200)
        if is_notebook_name(aside[0].key) or not any(map(may_hold_work, kept)):
            submission.problem = f"Refused as {limit}: {names}"
        else:
            submission.notes.append(f"Left aside as {limit}: {names}")
    return sorted(kept, key=lambda file: file.key)


def _latest(attempts: list[Submission], ignored: Ignored, names: Collection[str], limits: Limits) -> Submission:
    if len(attempts) == 1:
        return attempts[0]
    # An attempt that only adds a comment or a PDF does not withdraw the notebook.
    real = [one for one in attempts if any(map(may_hold_work, one.files))] or attempts
    ordered = all(_order(one) is not None for one in real) and len({one.platform for one in real}) == 1
    # Attempts whose files turn out to hold no notebook are skipped. Those before the latest notebook are not opened.
    newest_first = sorted(real, key=lambda one: -(_order(one) or 0))
    select = takewhile if ordered else filter
    unread = list(select(lambda one: not one.has_notebook(names, limits), newest_first))
    if len(unread) < len(real):
        real = [one for one in real if one not in unread]
    chosen = max(real, key=lambda one: _order(one) or 0)
    if unread and chosen not in unread:
        chosen.source["unread"] = True
    rivals = [one for one in real if not ordered or _order(one) == _order(chosen)]
    if len({rival.digest for rival in rivals}) > 1:
        origins = " and ".join(sorted(rival.origin for rival in rivals))
        problem = f"There are different submissions for {chosen.student}, and nothing shows which is later: {origins}."
        files = [file for one in attempts for file in one.files]
        return Submission(
            chosen.student, chosen.name, chosen.platform, origins, problem=problem, source=chosen.source, files=files
        )
    for attempt in attempts:
        if attempt is not chosen:
            reason = "an earlier attempt" if attempt in real else "an attempt without a notebook"
            reason = "a copy of the submission" if attempt in rivals else reason
            ignored += [(file.origin, reason) for file in attempt.files]
    if len(rivals) < len(attempts):
        which = "the latest" if len(real) == len(attempts) else "the latest that holds a notebook"
        chosen.notes.append(f"Of {count(len(attempts), 'attempt')}, {which} counts.")
    return chosen


def _order(attempt: Submission) -> float | None:
    """Larger is later, among one student's attempts on one platform. Canvas gives no time, but numbers its uploads."""
    if attempt.platform == "canvas":
        return attempt.source.get("order", 0)
    if (time := attempt.submitted_at) is None:
        return None
    return time.timestamp() if time.tzinfo else (time - datetime.min).total_seconds()
