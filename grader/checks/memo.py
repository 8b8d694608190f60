"""A cache for work on lists and arrays, such as a drawing that is compared with dozens of known mistakes."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar

T = TypeVar("T")


class _ByIdentity:
    """Compares by identity. It keeps its value alive, so that no other object can get the same id."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and other.value is self.value


def remembered(most: int, unchanging: int = 1) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """As `lru_cache`, but the first arguments, which must be `unchanging`, are known by their identity."""

    def decorate(function: Callable[..., T]) -> Callable[..., T]:
        cached = lru_cache(most)(lambda first, *rest: function(*(it.value for it in first), *rest))
        return wraps(function)(lambda *given: cached(tuple(map(_ByIdentity, given[:unchanging])), *given[unchanging:]))

    return decorate
