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


def remembered(most: int) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """As `lru_cache`, but the first argument is known by its identity, and must not change."""

    def decorate(function: Callable[..., T]) -> Callable[..., T]:
        cached = lru_cache(most)(lambda first, *rest: function(first.value, *rest))
        return wraps(function)(lambda first, *rest: cached(_ByIdentity(first), *rest))

    return decorate
