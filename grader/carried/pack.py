"""Packs a key with the modules that a check under a cell imports, as one zip that needs nothing installed."""

import ast
import io
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

from .. import package
from . import KEY

ROOTS = ("bayesgrade.grading.inline", "bayesgrade.carried.libraries")
# Carried modules import these only inside functions that a handout never calls.
LEFT_OUT = {f"bayesgrade.{name}" for name in ("checks.foreign", "grading.installed_key", "package", "report.markup")}
# In a handout, these libraries come from `libraries`, which stands in for those that may be absent.
_REPLACED = {
    r"import numpy\b(?!\.)": "from bayesgrade.carried.libraries import numpy",
    r"from (?:pydantic|scipy[\w.]*) import\b": "from bayesgrade.carried.libraries import",
}


def pack(key: bytes) -> bytes:
    """The same key and code always give the same bytes."""
    files = {
        "start.py": _read(package.CODE / "carried" / "start.py"),
        "bayesgrade/templates/__init__.py": "",
        "bayesgrade/templates/question.css": _read(package.folder("templates") / "question.css"),
    }
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in sorted((files | modules() | {KEY: key}).items()):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


@cache
def modules() -> dict[str, str]:
    """The text of each carried module, by its path in the zip."""
    found, names = {}, list(ROOTS)
    for name in names:
        if name in LEFT_OUT or not (file := _file(name)):
            continue
        if (path := f"bayesgrade/{file.relative_to(package.CODE).as_posix()}") not in found:
            text = _read(file)
            names += [name.rpartition(".")[0] or name, *imports(text, path)]
            for pattern, instead in {} if name == ROOTS[1] else _REPLACED.items():
                text = re.sub(rf"^( *){pattern}", rf"\1{instead}", text, flags=re.M)
            found[path] = text
    return found


def imports(text: str, path: str) -> Iterator[str]:
    """The full name of all that a module imports, anywhere but under TYPE_CHECKING. Not each is a module."""
    nodes: list[ast.AST] = [ast.parse(text)]
    for node in nodes:
        match node:
            case ast.Import(aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(module, aliases, level):
                start = resolve_name("." * level + (module or ""), path.rpartition("/")[0].replace("/", "."))
                yield from [start, *(f"{start}.{alias.name}" for alias in aliases)]
            case ast.If(ast.Name("TYPE_CHECKING")):
                pass
            case _:
                nodes += (child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr))


def _file(name: str) -> Path | None:
    """None for a library, and for the course, the reference and the templates, wherever they lie."""
    first, *rest = name.split(".")
    if first != "bayesgrade" or set(rest[:1]).intersection(package.BESIDE):
        return None
    base = package.CODE.joinpath(*rest)
    # By the listing, since a Mac takes the class `Choice` for the file choice.py.
    return next((it for it in (base / "__init__.py", base.with_suffix(".py")) if it in _files()), None)


@cache
def _files() -> set[Path]:
    return set(package.CODE.rglob("*.py"))


def _read(path: Path) -> str:
    return path.read_text("utf-8")
