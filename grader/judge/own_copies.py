"""Lays out a student's own files for the run on the secret data. They may hold copies of the handed-out data."""

import codecs
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from ..exercise.key import Key

CODE = (".py", ".ipynb")
MOST_SUSPECTS = 3  # files that are left out one at a time


def layouts(key: Key, own: Mapping[str, bytes], code: Sequence[str]) -> Iterator[dict[str, bytes]]:
    """The files to try, in order. A copy of a handed-out file becomes a copy of the secret one.

    Any other file may be one that the notebook needs, or a result that it saved and only makes again if it is missing.
    """
    secret = {_supplied_lines(key.files[name]): data for name, data in key.secret_files.items()}
    supplied = key.files | key.secret_files
    files = {name: secret.get(_lines(data), data) for name, data in own.items() if name not in supplied}
    yield files | supplied
    suspects = [name for name, data in files.items() if data is own[name] and not name.endswith(CODE)]
    named = [name for name in suspects if any(posixpath.basename(name) in source for source in code)]
    for left_out in [suspects] * bool(suspects) + [[name] for name in named[:MOST_SUSPECTS] if len(suspects) > 1]:
        yield {name: data for name, data in files.items() if name not in left_out} | supplied


def without_secrets(key: Key, own: dict[str, bytes]) -> dict[str, bytes]:
    """For work that lies in the exercise's own folder, and so has the secret data among its files."""
    secret = [data for name, data in key.secret_files.items() if data != key.files[name]]
    return {name: data for name, data in own.items() if data not in secret}


def _lines(data: bytes) -> bytes:
    """The content, whichever system saved it."""
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").rstrip()


_supplied_lines = lru_cache(maxsize=32)(_lines)  # the same for each student, and slow on large data
