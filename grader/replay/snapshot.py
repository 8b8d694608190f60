"""Keeps an answer as it stood at one moment, with the globals that it reads, whatever later cells do to them."""

import builtins
import contextlib
import gc
import io
import pickle
import re
from collections.abc import Collection, Iterator, Mapping, MappingView
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ..limits import MB

ABSENT = object()  # in place of a value: the name is not defined
LARGEST_COPY = 32 * MB
MOST_OBJECTS = 2000  # searched for the notebook's functions, from one value


def is_code(value: Any) -> bool:
    return callable(value) or isinstance(value, ModuleType)


class Copy:
    """A value as it is now. Code, and data that is too large or cannot be copied, is kept by reference.

    The pickle stays in this process. It serves both as the copy and to tell whether the value has changed.
    """

    def __init__(self, value: Any) -> None:
        self.shared: list[Any] = []  # the functions, classes and modules inside the value
        self.pickled = None if value is ABSENT or is_code(value) else _pickled(value, self.shared)
        self.value: Any = None if self.pickled else value
        is_own_class = isinstance(value, type) and value.__module__ in ("__main__", "solution")
        self.attributes = dict(vars(value)) if is_own_class else {}

    def _replaced_attributes(self) -> dict[str, Any]:
        return {name: it for name, it in self.attributes.items() if vars(self.value).get(name, ABSENT) is not it}

    def restore(self) -> Any:
        if replaced := self._replaced_attributes():  # a subclass puts them back, and leaves the class as it is
            return type(self.value)(
                self.value.__name__, (self.value,), replaced | {"__module__": self.value.__module__}
            )
        return _Unpickler(self.pickled, self.shared).load() if self.pickled else self.value

    def matches(self, value: Any) -> bool:
        if not self.pickled:
            return value is self.value and not self._replaced_attributes()
        shared: list[Any] = []
        return _pickled(value, shared) == self.pickled and shared == self.shared


class Snapshot:
    """One name's value, and the values of the globals that the notebook's functions within it read."""

    def __init__(self, name: str, namespace: dict[str, Any], instead: Mapping[str, Any]) -> None:
        """`instead` has values to keep in place of the namespace's."""
        self.namespace = namespace
        self.copies: dict[str, Copy] = {}
        self.awaited: set[str] = set()  # read, but not defined yet
        self._add([name], instead)
        self.awaited.discard(name)

    def catch_up(self) -> None:
        """Add the first value of each global that was still undefined, such as a helper that stands further down."""
        if defined := [name for name in self.awaited if name in self.namespace]:
            self.awaited.difference_update(defined)
            self._add(defined, {})

    def _add(self, names: list[str], instead: Mapping[str, Any]) -> None:
        for name in names:
            if name in self.copies:
                continue
            if name in instead or name in self.namespace or name in vars(builtins):
                value = instead[name] if name in instead else look_up(name, self.namespace)
                self.copies[name] = Copy(value)
                names += globals_read(value, self.namespace)
            else:
                self.awaited.add(name)

    def is_outdated(self) -> bool:
        return not all(copy.matches(look_up(name, self.namespace)) for name, copy in self.copies.items())

    def restore(self, only_changed: bool = False) -> dict[str, Any]:
        values = {}
        for name, copy in self.copies.items():
            if not (only_changed and copy.matches(look_up(name, self.namespace))):
                with contextlib.suppress(Exception):  # a class can refuse to be unpickled: the name then stays as it is
                    values[name] = copy.restore()
        return values


@contextlib.contextmanager
def undoing(names: Collection[str], namespace: dict[str, Any]) -> Iterator[None]:
    """Afterwards, put back what the functions under these names have done to the globals that they use."""
    snapshots = [Snapshot(name, namespace, {}) for name in names]
    try:
        yield
    finally:
        for snapshot in snapshots:
            namespace.update(snapshot.restore(only_changed=True))


def exchange(namespace: dict[str, Any], values: dict[str, Any]) -> None:
    """Swap these values with the namespace's. A second call puts everything back."""
    for name, value in values.items():
        values[name] = namespace.pop(name, ABSENT)
        if value is not ABSENT:
            namespace[name] = value


def look_up(name: str, namespace: dict[str, Any]) -> Any:
    return namespace.get(name, vars(builtins).get(name, ABSENT))


def globals_read(value: Any, namespace: dict[str, Any]) -> Iterator[str]:
    """The names in the notebook's functions that the value is or holds, as a class, a wrapper or a list may."""
    for part in parts_of(value, namespace):
        if isinstance(part, CodeType):
            yield from (name for name in part.co_names if not name.startswith("__"))
            texts = [constant for constant in part.co_consts if isinstance(constant, str)]
            yield from re.findall(r"@(\w+)", " ".join(texts))  # as in table.query("x > @limit")


def parts_of(value: Any, namespace: dict[str, Any]) -> Iterator[Any]:
    """The value and what it holds, as far as the code and the classes of the notebook."""
    pending, seen = [value], set[int]()
    while pending and len(seen) < MOST_OBJECTS:
        if id(part := pending.pop()) in seen or part is namespace or isinstance(part, ModuleType):
            continue
        seen.add(id(part))
        yield part
        if isinstance(part, CodeType):
            pending += [constant for constant in part.co_consts if isinstance(constant, CodeType)]
        elif isinstance(part, FunctionType):
            pending += [*(part.__closure__ or ()), *(part.__defaults__ or ())]
            pending += [part.__code__] if part.__globals__ is namespace else []
        elif not isinstance(part, type):
            pending += gc.get_referents(part)[:100]
        elif part.__module__ == namespace.get("__name__"):
            pending += [*part.__bases__, *vars(part).values()]


class _Limited(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + memoryview(data).nbytes > LARGEST_COPY:
            raise OverflowError
        return super().write(data)


def _pickled(value: Any, shared: list[Any]) -> bytes | None:
    class Pickler(pickle.Pickler):
        def reducer_override(self, part: Any) -> Any:
            if isinstance(part, MappingView):  # such as counts.keys(), which pickle refuses
                return list, (list(part),)  # type: ignore[call-overload]
            if part is _shared or not isinstance(part, type | FunctionType | ModuleType):
                return NotImplemented
            shared.append(part)
            return _shared, (len(shared) - 1,)

    try:
        Pickler(file := _Limited(), pickle.HIGHEST_PROTOCOL).dump(value)
    except Exception:
        return None
    return file.getvalue()


def _shared(index: int) -> None:
    """Stands in a pickle for an object that is not copied. `_Unpickler` looks the index up."""


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, shared: list[Any]) -> None:
        super().__init__(io.BytesIO(data))
        self.shared = shared

    def find_class(self, module: str, name: str) -> Any:
        return self.shared.__getitem__ if module == __name__ else super().find_class(module, name)
