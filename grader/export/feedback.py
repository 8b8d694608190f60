"""The zip of feedback, named so that the platform hands each file to its student."""

import zipfile
from pathlib import Path

from ..disk import replacing
from ..gradebook.book import PAGE, page_of
from .formats import FORMATS
from .grades import Assignment, Grade

_WITH_FEEDBACK = ("graded", "unmarked", "unreadable")


def write_feedback(path: Path, assignment: Assignment, platform: str) -> int:
    """Writes the zip, and returns the number of files in it. If there are none, as for Blackboard, it writes no zip."""
    pages = {
        name: assignment.folder / page_of(grade.student)
        for grade in assignment.grades
        if grade.state in _WITH_FEEDBACK and (name := _name(grade, platform))
    }
    if not pages:
        path.unlink(missing_ok=True)
        return 0
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, page in pages.items():
            archive.writestr(name, FORMATS[Path(name).suffix](page.read_text(encoding="utf-8")))
    return len(pages)


def undelivered(assignment: Assignment, platform: str) -> list[Grade]:
    """The students whose feedback cannot go in the zip."""
    return [grade for grade in assignment.grades if grade.state in _WITH_FEEDBACK and not _name(grade, platform)]


def _name(grade: Grade, platform: str) -> str | None:
    if grade.platform != platform:
        return None
    if "folder" in grade.source:
        return f"{grade.source['folder']}/{PAGE}"
    # Canvas reads an upload's number from the name, and then gives the file that upload's name. So the feedback must
    # have the upload's file type.
    uploads = grade.source.get("uploads", {})
    if "prefix" in grade.source:  # gradebook format 1 knows one upload, and has its name in the origin
        uploads = {grade.source["prefix"]: grade.origin}
    for suffix in FORMATS:
        for prefix, name in uploads.items():
            if name.lower().endswith(suffix):
                return f"{prefix}feedback{suffix}"
    return None
