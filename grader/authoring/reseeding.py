"""Overrides the seeds that a solution sets, so that its runs differ as students' do."""

import random
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from ..digest import digest_of
from ..replay.patch import patched

# What takes a seed in numpy.random, besides `seed` itself.
MAKERS = ("default_rng", "RandomState", "SeedSequence", "MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")


class Reseeder:
    """Within `installed`, seeds work as usual, except in a block of `overriding`."""

    def __init__(self) -> None:
        self.salt = ""
        self.has_drawn = False  # whether overridden code made or used a generator
        self.made: list[Any] = []  # the generators that were made on their own seeds

    @contextmanager
    def installed(self) -> Iterator[None]:
        numpy_seed, method, function = np.random.seed, random.Random.seed, random.seed

        def seed_method(generator: random.Random, a: Any = None, version: int = 2) -> None:
            method(generator, self._changed(a), version)
            if a is not None or self.salt:
                self._note(generator)

        with ExitStack() as stack:
            for name in MAKERS:
                stack.enter_context(patched(np.random, name, self._maker(getattr(np.random, name))))
            stack.enter_context(patched(np.random, "seed", lambda seed=None: numpy_seed(self._changed(seed))))
            stack.enter_context(patched(random, "seed", lambda a=None, version=2: function(self._changed(a), version)))
            stack.enter_context(patched(random.Random, "seed", seed_method))
            yield

    @contextmanager
    def overriding(self, salt: str) -> Iterator[None]:
        """Mixes `salt` into each seed that is set, and into the generators that exist already.

        A generator that the block does not use gets its state back, so that data drawn from it later stay the same.
        """
        generators = [np.random, random, *self.made]
        before = [_state(it) for it in generators]
        for place, generator in enumerate(generators):
            _reseed(generator, _number((salt, place)))
        fresh = [_plain(_state(it)) for it in generators]
        with patched(self, "salt", salt):
            yield
        for generator, old, new in zip(generators, before, fresh, strict=True):
            if _plain(_state(generator)) == new:
                _set_state(generator, old)
            else:
                self.has_drawn = True

    def _changed(self, seed: Any) -> Any:
        is_plain = isinstance(seed, int | float | str | bytes | list | tuple | np.integer | np.ndarray)
        return _number((self.salt, seed)) if self.salt and is_plain else seed

    def _note(self, made: Any) -> None:
        made = getattr(made, "bit_generator", made)
        self.has_drawn |= bool(self.salt)
        if not (self.salt or hasattr(made, "entropy") or made in self.made):  # a SeedSequence draws nothing
            self.made.append(made)

    def _maker(self, real: Any) -> Callable[..., Any]:
        """Stands in for a function or class, in `isinstance` too."""

        def make(_: type, *args: Any, **kwargs: Any) -> Any:
            kwargs |= {name: self._changed(kwargs[name]) for name in kwargs.keys() & {"seed", "entropy"}}
            self._note(made := real(*map(self._changed, args[:1]), *args[1:], **kwargs))
            return made

        methods = {"__call__": make, "__instancecheck__": lambda _, value: isinstance(value, real)}
        return type("StandIn", (type,), methods)(real.__name__, (), {})


def _number(value: object) -> int:
    return int(digest_of(value, 8), 16)


def _state(generator: Any) -> Any:
    if hasattr(generator, "getstate"):
        return generator.getstate()
    return generator.get_state(legacy=False) if hasattr(generator, "get_state") else generator.state


def _set_state(generator: Any, state: Any) -> None:
    if setter := getattr(generator, "setstate", None) or getattr(generator, "set_state", None):
        setter(state)
    else:
        generator.state = state


def _reseed(generator: Any, seed: int) -> None:
    if hasattr(generator, "seed"):
        generator.seed(seed)
    else:
        generator.state = type(generator)(seed).state


def _plain(state: Any) -> Any:
    if isinstance(state, dict):
        return [_plain(part) for part in state.values()]
    return state.tobytes() if isinstance(state, np.ndarray) else state
