"""Whether the packages that an assignment needs are installed."""

import importlib.util
from functools import cache
from pathlib import PurePosixPath

from .model import ImportedData
from .source import SourceAssignment


def local_modules(assignment: SourceAssignment) -> set[str]:
    """What can be imported with nothing installed: the assignment's notebooks, files and folders, and our stand-ins."""
    key = assignment.key
    names = [*key.editable, *key.files, *assignment.solution_files, *(sheet.name for sheet in key.sheets)]
    tools = ["otter", "jassign", "bayesgrade", *["client", "gofer"] * key.uses_ok]
    return {*tools, *(PurePosixPath(part).stem for name in names for part in name.split("/"))}


def missing_packages(key: ImportedData) -> str:
    """A message that names the needed packages that are missing here, or "" if there are none."""
    missing = ", ".join(name for name in key.requires if not is_installed(name))
    return missing and (
        f"{key.exercise} imports {missing}, which must be installed beside bayesgrade. "
        "(If it is a module of your own, put it under source/ or in `course_data`. If students hand it in, take it "
        "out of `requires` in exercise.toml.)"
    )


@cache
def is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except (ImportError, ValueError):
        return False
