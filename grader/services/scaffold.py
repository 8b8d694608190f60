"""Builds what an instructor hands to a service: a students' repository, or Gradescope's zip."""

import json
import shlex
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from .. import disk, package
from ..errors import UserError
from ..exercise import KEY_SUFFIX, course_data
from ..exercise.base import Exercise, SourceExercise
from ..exercise.interface import GradingKey
from . import requirements
from .gradescope import DATA, KEY, VISIBILITY
from .wheel import own_wheel, zipped

WORKFLOWS = {"github": ".github/workflows/bayesgrade.yml", "gitlab": ".gitlab-ci.yml"}
GRADER_MB = 256  # of Gradescope's memory, what the judge and the kernels' parent process need
SPARE_SECONDS = 30  # so that our own time limit comes before Gradescope's

Files = dict[str, bytes]


def repository(service: str, exercise: SourceExercise, install: str, more: Iterable[str]) -> Files:
    """The files of a students' repository. They hold only a release, as students can read even the autograder."""
    folder = "" if service == "classroom50" else ".grader/"
    line, tools = requirements.source(install, folder)
    released = exercise.release_files()
    tools[f"{folder}requirements.txt"] = _lines([line, *requirements.pins(exercise, exercise.released_key(), more)])
    key = exercise.name + KEY_SUFFIX
    if "$" in key or not key.isprintable():
        raise UserError(f"Rename the exercise {exercise.name!r}: a workflow cannot hold that name safely.")
    if service in WORKFLOWS:
        return released | tools | {WORKFLOWS[service]: _render(f"{service}.yml", key=key)}
    bundle = tools | {key: released[key], "autograder.py": _render("autograder.py.in", key=key)}
    return (
        {f"template/{name}": data for name, data in released.items()}
        | {f"autograders/{exercise.name}/{name}": data for name, data in bundle.items()}
        | {"runtime.json": _lines([json.dumps({"runs-on": "ubuntu-24.04", "python": requirements.PYTHON})])}
    )


def write_repository(files: Files, out: Path, exercise: Exercise) -> None:
    """Writes all the files or none. It never overwrites a file that differs."""
    if exercise.folder.resolve().is_relative_to(out.resolve()):
        raise UserError(f"{out} holds the exercise itself, which students must not get. Choose another --out.")
    for name, data in files.items():
        if (path := out / name).exists() and not (path.is_file() and path.read_bytes() == data):
            raise UserError(f"{path} exists already, so nothing was written. Remove it, or choose another --out.")
    for name, data in files.items():
        disk.write(out / name, data)


def fitted(key: GradingKey, memory_mb: int) -> GradingKey:
    """The key with a memory limit below the container's, so that a notebook gets our message and is not just killed."""
    return key.with_limits(replace(key.limits, memory_mb=min(key.limits.memory_mb, memory_mb - GRADER_MB)))


def autograder(
    exercise: Exercise, key: GradingKey, more: Iterable[str], shown: Mapping[str, str], minutes: int, reveal: bool
) -> bytes:
    """Gradescope's zip. It holds a finished key, so the exercise's own files are left out."""
    wheel, content = own_wheel()
    pins = requirements.pins(exercise, key, more, extra="gradescope")
    values = {"wheel": wheel, "seconds": 60 * minutes - SPARE_SECONDS, "pythons": requirements.python_range(pins)}
    files = {name: _render(name, reveal=reveal, **values) for name in ("setup.sh", "run_autograder")}
    files[VISIBILITY] = json.dumps(shown, indent=1).encode()
    files |= {f"{DATA}/{name}": data for name, data in course_data.files(exercise).items()}
    return zipped(files | {"requirements.txt": _lines(pins), KEY: exercise.key_file(key), wheel: content})


def write_autograder(data: bytes, out: Path) -> None:
    """Writes the zip. The only file that it overwrites is an earlier autograder of ours."""
    if out.exists() and not (zipfile.is_zipfile(out) and zipfile.Path(out, KEY).exists()):
        raise UserError(f"{out} exists already, and was left as it is. Choose another name with --out.")
    disk.write(out, data)


def _render(name: str, **values: Any) -> bytes:
    loader = FileSystemLoader(package.folder("templates") / "ci")
    env = Environment(loader=loader, undefined=StrictUndefined, keep_trailing_newline=True, trim_blocks=True)
    env.filters.update(quote=shlex.quote, repr=repr)
    return env.get_template(name).render(python=requirements.PYTHON, **values).encode()


def _lines(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
