"""Finds the files beside a notebook that it needs, whether or not a setting lists them."""

import os
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from ...handout import links
from ...intake.files import escapes
from ...notebook.model import Cell
from ..code import imports_anywhere, tree
from ..source import TELLING_NAME, files_below, mentions

_QUOTED = re.compile(r"""["']([\w ./()-]{1,200})["']""")


def wanted_files(folder: Path, starter: Sequence[Cell], solution: Sequence[Cell]) -> dict[str, Path]:
    """Those that the starter links to, imports or names as data."""
    given = "\n".join(cell.source for cell in starter)
    quoted = {name for cell in solution if cell.kind == "code" for name in _QUOTED.findall(cell.source)}
    names = {*links.files(starter), *(name for name in quoted if "." in name and mentions(given, name))}
    names |= _modules(folder, [cell.source for cell in starter if cell.kind == "code"])
    names = {posixpath.normpath(name) for name in names if not (TELLING_NAME.search(name) or name.endswith(".ipynb"))}
    return {name: folder / name for name in sorted(names) if not escapes(name) and os.path.isfile(folder / name)}


def _modules(folder: Path, sources: list[str]) -> set[str]:
    """The modules and packages that the code imports or runs, and those that they import."""
    lines = [line for source in sources for line in source.split("\n") if "sys.path" in line]
    places = {"."} | {name for line in lines for name in _QUOTED.findall(line) if not escapes(name)}
    found: set[str] = set()
    for source in sources:  # which grows
        words = imports_anywhere(tree(source).body) | set(re.findall(r"^%run +(?:-\w+ +)*([\w/]+)", source, re.M))
        for path in sorted(posixpath.normpath(f"{place}/{word}") for place in places for word in words):
            below = [f"{path}/{name}" for name, _ in files_below(folder / path) if name.endswith(".py")]
            for name in sorted({f"{path}.py", *below} - found):
                if not escapes(name) and os.path.isfile(folder / name):
                    found.add(name)
                    sources.append((folder / name).read_text("utf-8-sig", "replace"))
    return found
