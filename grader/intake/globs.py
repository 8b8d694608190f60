"""Decides whether several paths are one student's each, as from `class/*`, or each hold a whole class."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from ..notebook.read import is_notebook_name
from .files import ZIP_ERRORS, File, clean, junk, list_folder, list_zip

MOST_DRAFTS = 5  # a folder or zip with more notebooks may be a section of the class


def students_own(paths: Sequence[Path], skip: Collection[str]) -> set[Path]:
    """The paths that are one student's folder or zip, and so are named after that student."""
    held = {path: _notebooks(path, skip) for path in paths if os.path.realpath(path) not in skip}
    if len(held) > 1 and _one_each(held.values(), sure=_fill_their_folder(paths, skip)):
        return {path for path, names in held.items() if len(names) <= MOST_DRAFTS}
    return set()


def as_listings(loose: list[File]) -> list[list[File]]:
    """Groups files that were named one by one, so that they are read as their folder would be."""
    folders: dict[Path, list[File]] = defaultdict(list)
    for file in loose:
        folders[Path(os.path.abspath(file.path)).parent].append(file)
    if len({folder.name for folder in folders}) == len(folders) and _one_each(
        [[file.key for file in files] for files in folders.values()]
    ):
        return [[file.called(f"{clean(at.name)}/{file.key}") for at, files in folders.items() for file in files]]
    return list(folders.values())


def _one_each(held: Collection[list[str]], sure: bool = False) -> bool:
    """Whether most hold one notebook. Unless `sure`, two must share a name, which shows that it is no student's id."""
    lone = [names[0] for names in held if len(names) == 1]
    return 2 * len(lone) > sum(map(bool, held)) and (sure or len(set(lone)) < len(lone))


def _notebooks(path: Path, skip: Collection[str]) -> list[str]:
    names = [path.name]
    with suppress(OSError, *ZIP_ERRORS):  # reported when the path is read
        if path.is_dir():
            names = [file.key for file in list_folder(path, skip, [])]
        elif path.suffix.lower() == ".zip" and path.is_file():
            names = [file.key for file in list_zip(str(path), [])]
    return list(filter(is_notebook_name, names))


def _fill_their_folder(paths: Sequence[Path], skip: Collection[str]) -> bool:
    """Whether the paths are all that one folder holds, as after `class/*`."""
    given = {os.path.realpath(path) for path in paths}.union(skip)
    parents = {Path(os.path.abspath(path)).parent for path in paths}
    with suppress(OSError):
        return len(parents) == 1 and all(
            junk(one.name) or os.path.realpath(one) in given for one in min(parents).iterdir()
        )
    return False
