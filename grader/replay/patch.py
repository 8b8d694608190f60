"""Changes other modules, either for a block (unittest.mock is slow to import) or as soon as they are imported."""

import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from ..compat import Incompatible, using


@contextmanager
def patched(owner: Any, name: str, value: Any) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original)


def after_import(
    names: Collection[str], change: Callable[[ModuleType], None], on_fault: Callable[[Incompatible], None]
) -> None:
    """Call `change` with each of these modules: now if it has been imported, or else when it is.

    If `change` fails, `on_fault` is told. An exception inside a notebook's `import` would count as the student's.
    """

    def apply(module: ModuleType) -> None:
        try:
            with using(module.__name__.partition(".")[0]):
                change(module)
        except Incompatible as fault:
            on_fault(fault)

    class Finder:
        @staticmethod
        def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
            if name not in names or not (spec := PathFinder.find_spec(name, path)) or not spec.loader:
                return None
            run = spec.loader.exec_module

            def exec_module(module: ModuleType) -> None:
                run(module)
                apply(module)

            vars(spec.loader)["exec_module"] = exec_module
            return spec

    sys.meta_path.insert(0, Finder)
    for name in names:
        if module := sys.modules.get(name):
            apply(module)
