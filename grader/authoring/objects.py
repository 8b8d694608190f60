"""Sends an object that is no plain data, such as a tree or a graph, as an argument of a case."""

import io
import pickle
from collections.abc import Collection
from types import FunctionType
from typing import Any

from ..digest import digest_of
from ..protocol.codec import FunctionSource

# What `pack` sends by itself, or refuses with better advice.
OTHERS = ("builtins", "datetime", "fractions", "matplotlib", "numpy", "pandas", "sympy", "bayesgrade")
SOURCE = """import io, pickle
class Reader(pickle.Unpickler):
    def persistent_load(self, name):
        return eval(name, NOTEBOOK)
RESULT = Reader(io.BytesIO(data)).load()"""


def empty_axes(value: Any) -> FunctionSource | None:
    """New axes in place of the cell's, so that each case draws a figure of its own. None for any other value."""
    if not (type(value).__module__.startswith(("matplotlib", "mpl_toolkits")) and hasattr(value, "has_data")):
        return None
    source = f"import matplotlib.pyplot as plt\nRESULT = plt.figure().add_subplot(projection={value.name!r})"
    return FunctionSource("plt.subplots()[1]", source)


def holds_object(value: Any) -> bool:
    if type(value) in (list, tuple, set, dict):
        return any(map(holds_object, [*value, *value.values()] if isinstance(value, dict) else value))
    is_distribution = type(value).__module__.startswith("scipy.stats")
    return not (callable(value) or is_distribution or type(value).__module__.partition(".")[0] in OTHERS)


def as_source(value: Any, given: Collection[str], origins: list[str]) -> FunctionSource:
    """Code that makes the object again. Its classes are libraries', or those of the starter, which are `given`."""

    class Writer(pickle.Pickler):
        def persistent_id(self, part: Any) -> str | None:
            if not isinstance(part, type | FunctionType) or part.__module__ != "solution":
                return None
            if part.__qualname__.partition(".")[0] not in given or "<" in part.__qualname__:
                raise TypeError(
                    f"an argument holds the solution's {part.__name__}, which students do not get. Define it in a "
                    "cell that begins with `# given`"
                )
            return part.__qualname__

    Writer(file := io.BytesIO(), 4).dump(value)
    text = repr(value)
    if " at 0x" in text or len(text) > 300:
        text = f"<{type(value).__name__} {digest_of(file.getvalue(), 6)}>"
    return FunctionSource(text, SOURCE, {"data": file.getvalue()}, origins)
