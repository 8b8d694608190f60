"""Builds what an instructor hands to a service: a students' repository, or Gradescope's zip."""

import json
import shlex
import tempfile
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bayesgrade import templates
from bayesgrade.ci import requirements
from bayesgrade.ci.gradescope import KEY
from bayesgrade.ci.wheel import own_wheel, zipped
from bayesgrade.errors import UserError
from bayesgrade.exercise import KEY_SUFFIX
from bayesgrade.exercise.base import Exercise
from bayesgrade.exercise.key import Key

WORKFLOWS = {"github": ".github/workflows/bayesgrade.yml", "gitlab": ".gitlab-ci.yml"}
GRADER_MB = 256  # of Gradescope's memory, what the judge and the warm parent keep
SPARE_SECONDS = 30  # so that our own time limit comes before Gradescope's

Files = dict[str, bytes]


def repository(service: str, exercise: Exercise, install: str, more: Iterable[str]) -> Files:
    """Only a release goes in: students can read Classroom 50's autograders too."""
    folder = "" if service == "classroom50" else ".grader/"
    line, tools = requirements.source(install, folder)
    tools[f"{folder}requirements.txt"] = _lines([line, *requirements.pins(exercise, more)])
    released = _release(exercise)
    [key] = [name for name in released if name.endswith(KEY_SUFFIX)]
    notebooks = [name for name in released if name.endswith(".ipynb")]
    if odd := [name for name in [key, *notebooks] if "$" in name or not name.isprintable()]:
        raise UserError(f"Rename {odd[0]!r}: a workflow cannot hold that name safely.")
    values = {"key": key, "notebooks": notebooks}
    if service in WORKFLOWS:
        return released | tools | {WORKFLOWS[service]: _render(f"{service}.yml", **values)}
    bundle = tools | {key: released[key], "autograder.py": _render("autograder.py.in", **values)}
    return (
        {f"template/{name}": data for name, data in released.items()}
        | {f"autograders/{exercise.name}/{name}": data for name, data in bundle.items()}
        | {"runtime.json": _lines([json.dumps({"runs-on": "ubuntu-24.04", "python": requirements.PYTHON})])}
    )


def write_repository(files: Files, out: Path, exercise: Exercise) -> None:
    """All the files or none, and never over a different one."""
    if exercise.folder.resolve().is_relative_to(out.resolve()):
        raise UserError(f"{out} holds the exercise itself, which students must not get. Choose another --out.")
    for name, data in files.items():
        if (path := out / name).exists() and not (path.is_file() and path.read_bytes() == data):
            raise UserError(f"{path} exists already, so nothing was written. Remove it, or choose another --out.")
    for name, data in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(data)


def fitted(key: Key, memory_mb: int) -> Key:
    """A notebook that takes too much must meet our limit, and a message, before the container's."""
    return replace(key, limits=replace(key.limits, memory_mb=min(key.limits.memory_mb, memory_mb - GRADER_MB)))


def autograder(exercise: Exercise, key: Key, more: Iterable[str], visible: str, hidden: str, minutes: int) -> bytes:
    """Gradescope's zip. The key is frozen, so the exercise's own files stay at home."""
    wheel, content = own_wheel()
    values = {"wheel": wheel, "visible": visible, "hidden": hidden, "seconds": 60 * minutes - SPARE_SECONDS}
    files = {name: _render(name, **values) for name in ("setup.sh", "run_autograder")}
    pins = _lines(requirements.pins(exercise, more, extra="gradescope"))
    return zipped(files | {"requirements.txt": pins, KEY: key.dumps().encode(), wheel: content})


def write_autograder(data: bytes, out: Path) -> None:
    """Replaces only an earlier autograder of ours."""
    if out.exists():
        names = []
        if zipfile.is_zipfile(out):
            with zipfile.ZipFile(out) as earlier:
                names = earlier.namelist()
        if KEY not in names:
            raise UserError(f"{out} exists already, and was left as it is. Choose another name with --out.")
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(data)


def _release(exercise: Exercise) -> Files:
    from bayesgrade.exercise.release import release

    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "release")
        release(exercise, out)
        return {
            path.relative_to(out).as_posix(): path.read_bytes() for path in sorted(out.rglob("*")) if path.is_file()
        }


def _render(name: str, **values: Any) -> bytes:
    loader = FileSystemLoader(Path(templates.__file__).parent / "ci")
    env = Environment(loader=loader, undefined=StrictUndefined, keep_trailing_newline=True, trim_blocks=True)
    env.filters.update(quote=shlex.quote, repr=repr)
    return env.get_template(name).render(python=requirements.PYTHON, **values).encode()


def _lines(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
