"""Makes Numba's `cache=True` work as it does in Jupyter."""

import shutil
from pathlib import Path
from types import ModuleType
from typing import Any


def adapt(caching: ModuleType) -> None:
    """`caching` is numba.core.caching. Its locators' names began with an underscore in older versions."""
    classes = {name.lstrip("_"): value for name, value in vars(caching).items()}
    _know_cells(classes["IPythonCacheLocator"])
    _reuse_installed_cache(classes["UserWideCacheLocator"])


def _know_cells(locator: Any) -> None:
    """Numba knows a cell by the name that IPython gives it, and ours are named for the student to read."""
    locate = locator.from_function
    locator.from_function = lambda function, file: locate(function, file.replace("<cell", "<ipython-cell"))


def _reuse_installed_cache(locator: Any) -> None:
    """Numba ignores a library's cache where it cannot write, and compiling afresh can outlast a cell's time."""
    make = locator.ensure_cache_path

    def ensure_cache_path(self: Any) -> None:
        is_new = not Path(self.get_cache_path()).exists()
        make(self)
        for file in Path(self._py_file).parent.glob("__pycache__/*.nb[ic]") if is_new else []:
            shutil.copyfile(file, Path(self.get_cache_path(), file.name))

    locator.ensure_cache_path = ensure_cache_path
