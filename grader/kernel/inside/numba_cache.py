"""Makes Numba's `cache=True` work as it does in Jupyter."""

import os
import shutil
from pathlib import Path
from types import ModuleType
from typing import Any


def adapt(package: ModuleType) -> None:
    from numba.core import caching

    # The names of these classes began with an underscore in older versions.
    classes = {name.lstrip("_"): value for name, value in vars(caching).items()}
    _know_cells(classes["IPythonCacheLocator"])
    _reuse_installed_cache(classes["UserWideCacheLocator"])


def _know_cells(locator: Any) -> None:
    """Numba knows a cell by the name that IPython gives it, and ours are named for the student to read."""
    locate = locator.from_function
    locator.from_function = lambda function, file: locate(function, file.replace("<cell", "<ipython-cell"))


def _reuse_installed_cache(locator: Any) -> None:
    """Numba ignores a library's cache where it cannot write, and compiling afresh can outlast a cell's time."""
    locate, folder_of = locator.from_function, locator.get_cache_path

    def from_function(function: Any, file: str) -> Any:
        if (found := locate(function, file)) and not os.listdir(folder := folder_of(found)):
            for cached in Path(file).parent.glob("__pycache__/*.nb[ic]"):
                shutil.copyfile(cached, Path(folder, cached.name))
        return found

    locator.from_function = from_function
