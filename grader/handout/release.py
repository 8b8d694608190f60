"""Writes what students get, and never over a file that someone has changed."""

import json
from collections.abc import Callable
from pathlib import Path

from .. import disk
from ..digest import digest_of
from ..errors import UserError
from ..exercise import KEY_SUFFIX, RECORD, SETTINGS
from ..exercise.base import SourceExercise
from ..notebook.model import Notebook
from ..notebook.set_up import SUFFIX
from ..notebook.write import write_new


def release(exercise: SourceExercise, out: Path, tell: Callable[[str], None] = lambda note: None) -> list[Path]:
    """Writes the release, and returns its files. `tell` gets a note on each thing that was left out or not replaced."""
    if out.is_file():
        raise UserError(f"{out} is a file. --out takes a folder.")
    if (out / SETTINGS).exists() or exercise.folder.is_relative_to(out.resolve()):
        raise UserError(f"{out} holds an exercise's own files, which students must not get. Choose another --out.")
    files, record = exercise.release_files(), _read_record(out)
    for note in exercise.release_notes():
        tell(note)
    if exercise.course_data:
        tell(
            f"Students must have {', '.join(exercise.course_data)} already, as course data is not released. "
            "`bayesgrade check` finds it beside the notebook, or takes its path with --data."
        )

    def is_ours(name: str) -> bool:
        return (out / name).is_file() and digest_of((out / name).read_bytes(), 64) == earlier.get(name)

    earlier = record.get(exercise.name, {})
    written = []
    for name, data in files.items():
        path = out / name
        if path.exists() and not (name.endswith((KEY_SUFFIX, SUFFIX)) or is_ours(name) or path.read_bytes() == data):
            tell(f"{path} has been changed, so it was left as it is. To replace it, move it away and release again.")
            continue
        disk.write(path, data)
        written.append(path)
    record[exercise.name] = {name: digest_of(data, 64) for name, data in files.items()}
    for name in sorted(earlier.keys() - {name for names in record.values() for name in names}):
        if is_ours(name):
            tell(f"{out / name} is no longer part of the release. Delete it if students should not get it.")
    (out / RECORD).write_text(json.dumps({"format": 1, "exercises": record}, indent=1), encoding="utf-8")
    return written


def write_notebook(notebook: Notebook, exercise: SourceExercise, out: Path | None, solved: bool = False) -> list[Path]:
    """Writes a new notebook, and beside it the data and linked files that are not there yet. Returns all of them."""
    data = exercise.data_files() | exercise.linked_files(notebook) | (exercise.solution_files() if solved else {})
    path = write_new(notebook, out)
    new = {path.parent / name: data[name] for name in data if not (path.parent / name).exists()}
    for file, content in new.items():
        disk.write(file, content)
    return [path, *new]


def _read_record(out: Path) -> dict[str, dict[str, str]]:
    """For each exercise, the digests of the files last released. Without it, every file counts as changed."""
    try:
        record = json.loads((out / RECORD).read_bytes())["exercises"]
        return {exercise: dict(files) for exercise, files in record.items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}
