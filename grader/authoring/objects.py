"""Sends an object that is no plain data, such as a tree or a graph, as an argument of a case."""

import ast
import io
import pickle
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum
from types import FunctionType
from typing import Any

from ..digest import digest_of
from ..notebook import analysis
from ..protocol.codec import FunctionSource
from .arguments import with_code

# What `pack` sends by itself, or refuses with better advice.
OTHERS = ("builtins", "datetime", "fractions", "matplotlib", "numpy", "pandas", "sympy", "bayesgrade")
SOURCE = """import io, pickle
class Reader(pickle.Unpickler):
    def persistent_load(self, name):
        return classes[name]
RESULT = Reader(io.BytesIO(data)).load()"""
GIVEN_SOURCE = "RESULT = eval(name, {top: HELD(top)} if top in NOTEBOOK else {})"
# The class is made once, so that all arguments share it. Its objects pass `isinstance` for the notebook's namesake.
CLASS_SOURCE = """import sys, types
if key not in sys.modules:
    module = sys.modules[key] = types.ModuleType(key)
    vars(module).update(values)
    exec(source, vars(module))
    def namesake(self, module=module):
        found = module.NOTEBOOK.get(name)
        return found if isinstance(found, type) else type(self)
    members = {"__class__": property(namesake), "__slots__": (), "__module__": key}
    setattr(module, name, type(name, (getattr(module, name),), members))
sys.modules[key].NOTEBOOK = NOTEBOOK
RESULT = getattr(sys.modules[key], name)"""
# Members equal only themselves, so the notebook's own enumeration comes first.
ENUM_SOURCE = """import enum, sys, types
if not isinstance(RESULT := HELD(name), enum.EnumMeta):
    if key not in sys.modules:
        module = sys.modules[key] = types.ModuleType(key)
        vars(module).update(values)
        exec(source, vars(module))
    RESULT = getattr(sys.modules[key], name)"""
# It goes by the name too, since a notebook that defines a class again still has objects and subclasses of the first.
NAMESAKE_SOURCE = """class Namesake(type):
    def __eq__(self, other):
        return isinstance(other, type) and (other.__name__ == name or other is NOTEBOOK.get(name))
    def __subclasscheck__(self, other):
        found = NOTEBOOK.get(name)
        return self in other.__mro__ or (isinstance(found, type) and issubclass(other, found))
    def __instancecheck__(self, value):
        return issubclass(type(value), self)
    __hash__ = type.__hash__
RESULT = Namesake(name, (), {})"""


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
    is_function = callable(value) and not is_own_class(type(value))
    return not (is_function or is_distribution or type(value).__module__.partition(".")[0] in OTHERS)


@dataclass
class Classes:
    """The solution's classes. The starter defines those in `given`, and any other travels as its source."""

    given: Collection[str]
    statements: Sequence[ast.stmt]
    namespace: dict[str, Any]

    def code(self, part: Any, within: tuple[Any, ...] = ()) -> FunctionSource:
        """`within` has the classes that use this one."""
        name = part.__qualname__
        if (top := name.partition(".")[0]) in self.given and "<" not in name:
            return FunctionSource(name, f"name, top = {name!r}, {top!r}\n{GIVEN_SOURCE}")
        kinds = ast.ClassDef | ast.Assign if isinstance(part, type) else ()  # a call makes a named tuple
        nodes = [it for it in self.statements if isinstance(it, kinds) and name in analysis.binds(it)]
        if not nodes or part in within:
            raise TypeError(
                f"an argument holds the solution's {part.__name__}, which students do not get. Define it in a "
                "cell that begins with `# given`"
            )
        used = {it: self.namespace[it] for it in sorted(analysis.uses(nodes[-1]) & self.namespace.keys() - {name})}
        values = {
            key: self.code(it, (*within, part)) if is_own_class(it) else with_code(it) for key, it in used.items()
        }
        source = f"from __future__ import annotations\n{ast.unparse(nodes[-1])}"
        sent = {"name": name, "source": source, "values": values, "key": f"argument_{digest_of([source, values])}"}
        return FunctionSource(name, ENUM_SOURCE if issubclass(part, Enum) else CLASS_SOURCE, sent, [name])

    def of_value(self, value: Any) -> FunctionSource | None:
        """The code of a class or an object that a function uses. None for any other value."""
        if is_own_class(value):
            return self.code(value)
        return as_source(value, self, []) if holds_object(value) else None


def is_own_class(part: Any) -> bool:
    return isinstance(part, type) and _is_own(part)


def namesake(part: type) -> FunctionSource:
    """What a student's result is tested against in place of the solution's class, of which it never is."""
    return FunctionSource(part.__name__, NAMESAKE_SOURCE, {"name": part.__name__})


def _is_own(part: Any) -> bool:
    return isinstance(part, type | FunctionType) and part.__module__ == "solution"


def as_source(value: Any, classes: Classes, origins: list[str]) -> FunctionSource:
    """Code that makes the object again, from the classes of libraries and of the solution."""
    own: dict[str, FunctionSource] = {}

    class Writer(pickle.Pickler):
        def persistent_id(self, part: Any) -> str | None:
            if not _is_own(part):
                return None
            if part.__qualname__ not in own:
                own[part.__qualname__] = classes.code(part)
            return part.__qualname__

    Writer(file := io.BytesIO(), 4).dump(value)
    text = f"{type(value).__name__}.{value.name}" if isinstance(value, Enum) else repr(value)
    if " at 0x" in text or len(text) > 300:
        text = f"<{type(value).__name__} {digest_of(file.getvalue(), 6)}>"
    return FunctionSource(text, SOURCE, {"data": file.getvalue(), "classes": own}, origins)
