"""Makes an instructor's exercise folder, from the template or from another exercise."""

import secrets
from pathlib import Path

import tomlkit

from .. import disk, package
from ..errors import UserError
from ..exercise import SETTINGS
from ..exercise.base import Exercise
from ..exercise.settings import NAME
from ..notebook.model import Notebook
from ..notebook.write import dumps
from .authored import Authored
from .folder import MISTAKES, RUBRIC, SECRET
from .marked import SOLUTION, MarkedNotebook


def create(folder: Path, source: Exercise | None = None) -> list[Path]:
    """Writes a copy of `source`, or of the template, with a solution and a secret seed of its own."""
    name = folder.resolve().name
    if not NAME.fullmatch(name):
        raise UserError(f"Name the exercise with letters, digits and dashes, not {name!r}.")
    if name in package.course():
        raise UserError(f"{name} is the name of a built-in exercise. Choose another, such as my-{name}.")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise UserError(f"{folder} exists already, and was left as it is. Choose another name.")
    source = source or Authored(package.folder("templates") / "new")
    if not isinstance(source, Authored):
        raise UserError(f"{source.folder} has no solution and questions to copy. Give a built-in exercise or your own.")
    own = [path for path in source.sources() if path.is_relative_to(source.folder)]
    files = {path.relative_to(source.folder): path.read_bytes() for path in own}
    files |= {Path(name): data for name, data in source.linked_files(Notebook("", source.lesson)).items()}
    files |= {Path(SECRET, name): data for name, data in source.secret_files().items()}
    files[Path(f"solution{source.solution_path.suffix}")] = source.solution_path.read_bytes()
    if isinstance(source, MarkedNotebook):
        files = _of_notebook(source, files)
    files[Path(SETTINGS)] = _settings(source.toml.text).encode()
    for path, data in files.items():
        disk.write(folder / path, data)
    return sorted(folder / path for path in files)


def _of_notebook(source: MarkedNotebook, files: dict[Path, bytes]) -> dict[Path, bytes]:
    """The files under their names in a folder, with the marks that were proposed."""
    names = {Path(source.own_file(name).name): Path(name) for name in (SETTINGS, RUBRIC, MISTAKES)}
    files = {names.get(path, path): data for path, data in files.items() if path != Path(source.path.name)}
    return files | {Path(SOLUTION): dumps(source.source).encode()}


def _settings(text: str) -> str:
    """The settings with a new seed. It is long, since a student could otherwise find it from the inputs they see."""
    document = tomlkit.parse(text)
    for key in ("name", "seed", "solution"):
        document.pop(key, None)
    seed = f"seed = {10**17 + secrets.randbelow(9 * 10**17)}  # grading draws its inputs from this: keep it secret\n"
    if "follow_through" not in document:
        seed += "follow_through = true  # a slip costs only its own question\n"
    return seed + tomlkit.dumps(document)
