"""Where this package's own files are. In a checkout, the course and the templates lie beside the code."""

import importlib.util
from functools import cache
from pathlib import Path

from .digest import digest_of

CODE = Path(__file__).parent
BESIDE = ("exercises", "reference", "templates")  # once installed, these are folders inside CODE


def folder(name: str) -> Path:
    """One of the folders in BESIDE, found without importing it."""
    spec = importlib.util.find_spec(f"{__package__}.{name}")
    assert spec and spec.origin
    return Path(spec.origin).parent


def course() -> dict[str, Path]:
    """The built-in exercises' folders by name, in the order in which they are taught."""
    return {name: folder("exercises") / name for name in importlib.import_module(f"{__package__}.exercises").COURSE}


@cache
def digest() -> str:
    """A hash of the code, the course and the templates. It is the same for a checkout and its wheel."""
    found = []
    for root in (CODE, *map(folder, BESIDE)):
        for name in sorted(path.relative_to(root).as_posix() for path in root.rglob("*")):
            if name.endswith((".py", ".html", ".css", ".toml", ".md")) and name.split("/")[0] not in BESIDE:
                found.append((name, digest_of((root / name).read_bytes().replace(b"\r\n", b"\n"))))
    return digest_of(found)
