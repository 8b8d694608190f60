"""Sends a file that a `# cases` cell has written along with the call that is given its path."""

import os
import tempfile
from pathlib import Path
from typing import Any

from ..protocol.codec import FunctionSource

LONGEST_PATH = 250
SOURCE = """import pathlib
if data is not None:
    pathlib.Path(name).parent.mkdir(parents=True, exist_ok=True)
    pathlib.Path(name).write_bytes(data)
RESULT = name if is_text else pathlib.Path(name)"""


class WrittenFiles:
    def __init__(self) -> None:
        self.known = {path.absolute(): _stamp(path) for path in Path().rglob("*")}  # a kernel has these already
        self.temporary: dict[Path, int] = {}  # the numbers of those that move to the notebook's folder

    def before(self, arguments: list[Any]) -> dict[Path, bytes]:
        """The contents of the files that these arguments name, if the cell has written them."""
        paths = filter(None, map(_path, arguments))
        return {path: path.read_bytes() for path in paths if _stamp(path) not in (None, self.known.get(path))}

    def after(self, arguments: list[Any], written: dict[Path, bytes]) -> dict[int, FunctionSource]:
        """By id, what to send in place of an argument. A file that the call wrote, the student's has to write too."""
        found = {}
        for argument in arguments:
            if not (path := _path(argument)) or not (path in written or _stamp(path)):
                continue
            self.known[path] = _stamp(path)
            if not path.is_relative_to(Path.cwd()):
                name = f"temporary{self.temporary.setdefault(path, len(self.temporary) + 1)}{path.suffix}"
            elif path in written or os.path.isabs(argument):
                name = path.relative_to(Path.cwd()).as_posix()
            else:
                continue
            values = {"name": name, "data": written.get(path), "is_text": isinstance(argument, str)}
            found[id(argument)] = FunctionSource(repr(name), SOURCE, values)
        return found


def _path(argument: Any) -> Path | None:
    """The argument as a path in the working folder or the temporary one. Course data lies behind links."""
    if not isinstance(argument, str | Path) or len(str(argument)) > LONGEST_PATH or not str(argument).isprintable():
        return None
    path = Path(os.path.abspath(argument))
    if path.is_relative_to(Path.cwd()):
        return path if os.path.realpath(path) == str(path) else None
    return path if os.path.isabs(argument) and path.is_relative_to(tempfile.gettempdir()) else None


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if os.path.isfile(path) else None
