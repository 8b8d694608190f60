"""The wheel that pip builds from a checkout."""

import shutil
import subprocess
import sys
import zipfile
from io import BytesIO
from pathlib import Path

import pytest

from bayesgrade.services.wheel import own_wheel

ROOT = Path(__file__).parents[2]
FOLDERS = {"grader": "bayesgrade", **{name: f"bayesgrade/{name}" for name in ("exercises", "reference", "templates")}}


def packed(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if not name.partition("/")[0].endswith(".dist-info")}


@pytest.mark.skipif(not shutil.which("uv"), reason="uv is not on PATH")
def test_the_wheel_holds_every_file_and_only_bayesgrade(tmp_path):
    source = tmp_path / "source"  # a copy, since a build leaves files behind and reuses them
    expected = set()
    for name, package in FOLDERS.items():
        folder = shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__", ".*"))
        expected |= {f"{package}/{path.relative_to(folder).as_posix()}" for path in folder.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = ["uv", "build", "--quiet", "--wheel", "--python", sys.executable, "--out-dir", tmp_path, source]
    done = subprocess.run(build, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    [wheel] = tmp_path.glob("*.whl")
    name, data = own_wheel()
    assert packed(wheel) == expected
    assert (name, packed(BytesIO(data))) == (wheel.name, expected)
