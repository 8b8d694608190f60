"""The one way in which content is fingerprinted."""

import hashlib
from pathlib import Path


def digest_of(value: object, length: int = 32) -> str:
    """Hex digits of the SHA-256 of some bytes, or of the `ascii` of any other value.

    Gradebooks and releases store digests, so the result for a value must never change.
    """
    return hashlib.sha256(value if isinstance(value, bytes) else ascii(value).encode()).hexdigest()[:length]


def digest_of_file(path: Path) -> str:
    """The same as `digest_of` its bytes, without holding them all in memory."""
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:32]
