"""The files that a notebook finds beside it: the instructor's, but for those that students write."""

import re

from ..code import defined_names
from ..model import ExerciseSheet, ImportedData

# Python imports a package or a compiled file in place of a module of the same name.
_STANDS_FOR = re.compile(r"(/__init__\.pyc?|\.[\w.-]*(so|pyd))$")
_COPY_NUMBER = re.compile(r"(-\d+| ?\(\d+\))(?=\.\w+$)")  # as a browser or a platform adds it


def lay_files(key: ImportedData, sheet: ExerciseSheet, own: dict[str, bytes]) -> tuple[dict[str, bytes], list[str]]:
    """The files, and a note on each of the student's `own` that is missing or was replaced."""
    given = {name: data for name, data in key.files.items() if name not in sheet.makes}
    fixed = {name: data for name, data in given.items() if name not in key.editable}
    own = {name: data for name, data in own.items() if "__pycache__/" not in name}
    own = {name: data for name, data in own.items() if name in fixed or _STANDS_FOR.sub(".py", name) not in fixed}
    notes = []
    for name in key.editable:
        if (copy := _copy(key, name, own)) is not None:
            own[name] = copy
        elif name in given and name not in key.private:
            notes.append(f"{name} was not handed in, so the copy that was handed out was used.")
    for name in [name for name in key.undecided if _copy(key, name, own) is None]:
        notes.append(f"{name} was not handed in, so the instructor's was used. If students write it, set `editable`.")
    for name in sorted(fixed.keys() & own.keys() - set(key.private)):
        if name.endswith(".py") and _differs(key, name, own[name]):
            notes.append(f"{name} differs from the assignment's, which was used in its place.")
    return given | own | fixed, notes


def in_doubt(key: ImportedData, own: dict[str, bytes]) -> list[str]:
    """The modules that may be the student's and were changed, or that are awaited and were not handed in."""
    copies = {name: _copy(key, name, own) for name in key.undecided + key.assumed}
    return [name for name, it in copies.items() if (name in key.awaited if it is None else _differs(key, name, it))]


def own_modules(key: ImportedData, own: dict[str, bytes]) -> dict[str, set[str]]:
    """What each of the student's own modules defines, by the name that imports it."""
    files = [name for name in own if name.endswith(".py") and (name in key.editable or name not in key.files)]
    return {name[:-3].replace("/", "."): defined_names([own[name].decode("utf-8-sig", "replace")]) for name in files}


def _copy(key: ImportedData, name: str, own: dict[str, bytes]) -> bytes | None:
    """The student's copy of a file, which may be in another folder or have a number added to its name."""
    moved = [data for other, data in own.items() if _base(other) == _base(name) and other not in key.files]
    return own.get(name, moved[0] if len(moved) == 1 else None)


def _differs(key: ImportedData, name: str, copy: bytes) -> bool:
    return copy.split() not in [files[name].split() for files in (key.files, key.released) if name in files]


def _base(name: str) -> str:
    return _COPY_NUMBER.sub("", name.rpartition("/")[2]).casefold()
