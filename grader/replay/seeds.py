"""Makes code that never seeds its generator give the same draws at every grading."""

import os
import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from ..compat import entropy_sources
from .patch import patched

_stream = random.Random()  # stands in for the operating system's entropy
_seed = random.Random.seed
# Kept from the start, as a notebook may write `np.random.seed = 42` by mistake.
_global_generator, _seed_numpy = random.random.__self__, np.random.seed  # type: ignore[attr-defined]


def rekey(key: str) -> None:
    """Restart the entropy, and the global generators of `random` and NumPy, from `key`."""
    _stream.seed(key)
    _seed(_global_generator, _stream.getrandbits(128))
    _seed_numpy(_stream.getrandbits(32))


def state() -> tuple[Any, ...]:
    """All that `rekey` and a fork change."""
    return _stream.getstate(), _global_generator.getstate(), np.random.get_state(legacy=False)


def restore(saved: tuple[Any, ...]) -> None:
    _stream.setstate(saved[0])
    _global_generator.setstate(saved[1])
    np.random.set_state(saved[2])


@contextmanager
def seeded() -> Iterator[None]:
    """Within, every generator made without a seed takes it from the stream that `rekey` restarts."""

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        _seed(self, _stream.getrandbits(128) if a is None else a, version)

    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        for owner, name, value in [
            *entropy_sources(_stream.getrandbits, _stream.randbytes),
            (random.Random, "seed", seed),
            (random, "seed", seed.__get__(_global_generator)),
        ]:
            stack.enter_context(patched(owner, name, value))
        yield


def _in_child() -> None:
    if random.Random.seed is not _seed:
        rekey(f"fork {_stream.getrandbits(128)}")


# The parent advances its stream at each fork, or a notebook's worker processes would all get the same draws.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_parent=lambda: _stream.getrandbits(128), after_in_child=_in_child)
