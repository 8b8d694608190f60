"""The zip of feedback pages, named so that the platform hands each to its student."""

import zipfile
from pathlib import Path

from bayesgrade.disk import replacing
from bayesgrade.export.grades import Assignment, Grade
from bayesgrade.gradebook.book import PAGE, page_of


def write_feedback(path: Path, assignment: Assignment, platform: str) -> int:
    """Returns the number of pages. With none, as for Blackboard, no zip is written."""
    pages = {
        name: assignment.folder / page_of(grade.student)
        for grade in assignment.grades
        if grade.platform == platform and grade.state != "grader-error" and (name := _name(grade))
    }
    if not pages:
        path.unlink(missing_ok=True)
        return 0
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, page in pages.items():
            archive.writestr(name, page.read_bytes())
    return len(pages)


def _name(grade: Grade) -> str | None:
    """Canvas reads the user and the attachment from the start of the name; the others read the folder."""
    if "prefix" in grade.source:
        return grade.source["prefix"] + PAGE
    return f"{grade.source['folder']}/{PAGE}" if "folder" in grade.source else None
