"""Makes `import bayesgrade` give the code in a handout's file, in place of any version that is installed.

The notebook's first code cell runs this module's text, with FILE set. Any Python 3 must be able to read it.
"""

import importlib
import importlib.util
import os
import sys
import zipfile
from pathlib import Path
from types import ModuleType
from typing import Any

PACKAGE = "bayesgrade"


class HandoutImporter:
    """Imports from memory, so that nothing depends on the file or on the working directory afterwards."""

    def __init__(self, files: "dict[str, bytes]") -> None:
        self.code = {name: data for name, data in files.items() if name.startswith(PACKAGE)}
        self.has_numpy = _has_numpy()

    def find_spec(self, name: str, *_: Any) -> Any:
        if name.partition(".")[0] != PACKAGE:
            return None
        for path in (name.replace(".", "/") + ending for ending in (".py", "/__init__.py")):
            if path in self.code:
                return importlib.util.spec_from_loader(name, self, origin=path, is_package="__init__" in path)  # type: ignore[arg-type]
        raise ModuleNotFoundError(f"A handout's self-check does not hold {name}", name=name)

    def create_module(self, spec: Any) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        module.__file__ = path = module.__spec__.origin
        exec(compile(self.code[path], f"<handout>/{path}", "exec"), vars(module))

    def get_data(self, path: str) -> bytes:
        return self.code[path.replace(os.sep, "/")]


def _has_numpy() -> bool:
    importlib.invalidate_caches()
    try:
        return importlib.util.find_spec("numpy") is not None
    except ImportError:
        return False


def start(path: Path) -> Any:
    """Imports the package, unless the same code is running already, and gives it the file's key."""
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    importer, earlier = HandoutImporter(files), getattr(sys.modules.get(PACKAGE), "__loader__", None)
    if getattr(earlier, "__dict__", None) != vars(importer):
        for name in [name for name in sys.modules if name.partition(".")[0] == PACKAGE]:
            del sys.modules[name]
        sys.meta_path[:] = [importer, *(it for it in sys.meta_path if it is not earlier)]
    importlib.import_module(f"{PACKAGE}.carried").handout = files  # type: ignore[attr-defined]
    package, state = sys.modules[PACKAGE], _state(path)

    def check(*questions: str, exercise: "str | None" = None) -> None:
        """Checks these questions, or all of them, on what the notebook has defined so far, and shows the verdicts."""
        if _state(path) != state and zipfile.is_zipfile(path):  # a corrected file, or NumPy has been installed
            start(path)
        inline = importlib.import_module(f"{PACKAGE}.grading.inline")
        inline.check_namespace(sys._getframe(1).f_globals, questions, exercise)

    package.check = check  # type: ignore[attr-defined]
    return importlib.import_module(f"{PACKAGE}.grading.carried_key").read_key()


def _state(path: Path) -> "tuple[int, bool]":
    return path.stat().st_mtime_ns if path.is_file() else 0, _has_numpy()


def lay_out(files: "dict[str, bytes]") -> None:
    """Writes the lesson's data where it is missing, as on Colab. It never replaces a file."""
    for name, data in files.items():
        if not os.path.lexists(name):
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(data)


def _is_being_graded(package: "ModuleType | None") -> bool:
    """Grading puts an empty package of ours in place, which no importer made."""
    return package is not None and package.__spec__ is None


if "FILE" in globals() and not _is_being_graded(sys.modules.get(PACKAGE)):
    if sys.version_info < (3, 11):  # noqa: UP036
        print("The self-checks need Python 3.11 or newer.", file=sys.stderr)
    else:
        try:
            lay_out(start(Path(globals()["FILE"]).resolve()).files)
        except OSError as error:
            print(f"The lesson's data could not be unpacked: {error}", file=sys.stderr)
        except (zipfile.BadZipFile, zipfile.zlib.error):  # type: ignore[attr-defined]
            print(f"{globals()['FILE']} is damaged. Download it again.", file=sys.stderr)
