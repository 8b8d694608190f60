"""A stand-in for the parts of `google.colab` with which a notebook fetches its data."""

import sys
import traceback
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from ...compat import is_in_try


def _nothing(*args: Any, **kwargs: Any) -> None:
    """Does nothing. There is no browser, and paths on Drive reach the supplied files without a mount."""


class Colab:
    """An importer. A notebook or library that only tests whether it is on Colab still finds that it is not."""

    def __init__(self, uploads: Callable[[], dict[str, bytes]]) -> None:
        self.contents: dict[str, dict[str, Any]] = {
            "google": {},
            "google.colab": {},
            "google.colab.drive": {"mount": _nothing, "flush_and_unmount": _nothing},
            "google.colab.data_table": {"enable_dataframe_formatter": _nothing},
            "google.colab.files": {"upload": lambda *args, **kwargs: uploads(), "download": _nothing},
        }

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        if name not in self.contents:
            return None
        frames = [frame for frame, _ in traceback.walk_stack(sys._getframe(1))]
        cells = [frame for frame in frames if frame.f_globals is vars(sys.modules["__main__"])]
        importer = next(frame for frame in frames if not frame.f_code.co_filename.startswith("<frozen importlib"))
        if importer not in cells or any(map(is_in_try, cells)):
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(self.contents[module.__name__])
