"""Packs the running copy of bayesgrade as a wheel, wherever it was installed from."""

import base64
import csv
import hashlib
import importlib.metadata
import io
import zipfile
from collections.abc import Mapping

from .. import package

TAGS = b"Wheel-Version: 1.0\nGenerator: bayesgrade\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def own_wheel() -> tuple[str, bytes]:
    """The wheel's file name and content."""
    distribution = importlib.metadata.distribution("bayesgrade")
    stem = f"bayesgrade-{distribution.version}"
    folders = {"bayesgrade": package.CODE} | {f"bayesgrade/{name}": package.folder(name) for name in package.BESIDE}
    files = {}
    for prefix, folder in folders.items():
        for path in sorted(folder.rglob("*")):
            parts = path.relative_to(folder).parts
            if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in parts):
                files["/".join([prefix, *parts])] = path.read_bytes()
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        # In a checkout's .egg-info, METADATA is called PKG-INFO.
        if text := distribution.read_text(name) or (name == "METADATA" and distribution.read_text("PKG-INFO")):
            files[f"{stem}.dist-info/{name}"] = text.encode()
    files[f"{stem}.dist-info/WHEEL"] = TAGS
    record = f"{stem}.dist-info/RECORD"
    rows = io.StringIO()
    csv.writer(rows).writerows([*((name, _digest(data), len(data)) for name, data in files.items()), (record, "", "")])
    return f"{stem}-py3-none-any.whl", zipped(files | {record: rows.getvalue().encode()})


def zipped(files: Mapping[str, bytes]) -> bytes:
    """A zip whose bytes depend only on the files. Scripts are executable, also when this runs on Windows."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix
            entry.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _digest(data: bytes) -> str:
    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
