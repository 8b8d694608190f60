"""A digest of what notebooks and solutions can import."""

import os
import re
import site
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

from ..digest import digest_of

_MODULES = (".py", ".so", ".pyd")


def site_folders() -> list[Path]:
    return [Path(folder) for folder in (*site.getsitepackages(), site.getusersitepackages())]


def digest() -> str:
    """Changes when Python does, or a library is installed, removed or upgraded. Imports none of them."""
    folders = [Path(folder) for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep) if folder]
    for folder in site_folders():
        lines = [line for file in sorted(folder.glob("*.pth")) for line in file.read_bytes().splitlines()]
        folders += [folder, *(folder / os.fsdecode(line) for line in lines if line.strip())]
    parts = [part for folder in folders if os.path.isdir(folder) for part in _installed(folder)]
    return digest_of((sys.version, parts))


def _installed(folder: Path) -> Iterator[tuple[object, ...]]:
    """What identifies the modules in a folder: an installer's record for its files, and size and time for others."""
    recorded = set()
    for record in sorted(folder.glob("*.dist-info/RECORD")):
        listed = record.read_bytes()
        recorded.update(re.findall(rb"\n([^/,\n]+)", b"\n" + listed))
        yield record.parent.name, zlib.crc32(listed)
    for path in sorted(folder.glob("*")):
        if os.fsencode(path.name) not in recorded:
            for file in sorted(path.rglob("*")) if os.path.isfile(path / "__init__.py") else [path]:
                if file.suffix in _MODULES and os.path.isfile(file):
                    yield str(file.relative_to(folder)), file.stat().st_size, file.stat().st_mtime_ns
