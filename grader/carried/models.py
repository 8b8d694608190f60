"""Stands in for pydantic in a handout, where results are only made and shown, and so need no validation."""

import copy
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar, Self

ConfigDict = dict


def with_config(config: Any) -> Callable[[type], type]:
    return lambda kind: kind


def Field(default: Any = None, *, default_factory: Callable[[], Any] | None = None, **_: Any) -> Any:
    return default_factory() if default_factory else default


class BaseModel:
    model_fields: ClassVar[dict[str, Any]] = {}  # here, each with its default

    def __init_subclass__(cls, **_: Any) -> None:
        cls.model_fields = cls.model_fields | {name: getattr(cls, name, None) for name in cls.__annotations__}

    def __init__(self, **values: Any) -> None:
        for name, default in self.model_fields.items():
            setattr(self, name, values[name] if name in values else copy.copy(default))

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        return iter(vars(self).items())

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def model_copy(self, update: Mapping[str, Any] | None = None) -> Self:
        vars(other := copy.copy(self)).update(update or {})
        return other
