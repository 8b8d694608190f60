"""Makes an instructor's exercise folder, from the template or from another exercise."""

import re
import secrets
from pathlib import Path

from bayesgrade import disk, templates
from bayesgrade.errors import UserError
from bayesgrade.exercise import SETTINGS, builtin_folders, load
from bayesgrade.exercise.authored import Authored
from bayesgrade.exercise.settings import NAME
from bayesgrade.notebook.model import Notebook


def create(folder: Path, original: str | None = None) -> list[Path]:
    """A copy with a solution and a secret seed of its own."""
    name = folder.resolve().name
    if not NAME.fullmatch(name):
        raise UserError(f"Name the exercise with letters, digits and dashes, not {name!r}.")
    if name in builtin_folders():
        raise UserError(f"{name} is the name of a built-in exercise. Choose another, such as my-{name}.")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise UserError(f"{folder} exists already, and was left as it is. Choose another name.")
    source = load(original or Path(templates.__path__[0], "new"))
    if not isinstance(source, Authored):
        raise UserError(f"{original} has no solution and questions to copy. Give a built-in exercise, or your own.")
    own = [path for path in source.sources() if path.is_relative_to(source.folder)]
    files = {path.relative_to(source.folder): path.read_bytes() for path in own}
    files |= {Path(name): data for name, data in source.linked_files(Notebook("", source.lesson)).items()}
    files[Path(f"solution{source.solution_path.suffix}")] = source.solution_path.read_bytes()
    files[Path(SETTINGS)] = _settings(source.toml.text).encode()
    for path, data in files.items():
        disk.write(folder / path, data)
    return sorted(folder / path for path in files)


def _settings(text: str) -> str:
    """A student sees inputs that were drawn from the seed, so there must be too many seeds to try."""
    seed = f"seed = {10**17 + secrets.randbelow(9 * 10**17)}  # grading draws its inputs from this: keep it secret\n"
    return seed + re.sub(r"""^[ \t]*["']?(name|seed|solution)["']?[ \t]*=.*\n?""", "", text, flags=re.M)
