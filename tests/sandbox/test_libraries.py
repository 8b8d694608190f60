"""What libraries need beyond their own code, each kind played by a tiny package, in real confined kernels."""

import pytest

from bayesgrade.kernel.launcher import Launcher
from bayesgrade.kernel.run import run_notebook
from bayesgrade.kernel.session import Setup
from bayesgrade.notebook.model import Cell

# Numba's rules for which functions it can cache, and where.
CACHING = """
import inspect, os
class UserWideCacheLocator:
    def get_cache_path(self):
        return os.path.expanduser("~/numba")
    @classmethod
    def from_function(cls, function, file):
        os.makedirs(cls().get_cache_path(), exist_ok=True)
        return cls()
class IPythonCacheLocator:
    @classmethod
    def from_function(cls, function, file):
        return inspect.getsource(function) if file.startswith("<ipython-") else None
"""
DOWNLOADED = """
import os
from pathlib import Path
def read(variable):
    return [(Path(folder) / "words").read_text() for folder in os.environ[variable].split(os.pathsep)]
"""
LIMITS = """
from pathlib import Path
for line in Path("/proc/self/cgroup").read_text().splitlines():
    _, controller, group = line.split(":")
    for name in ("memory.max", "memory.limit_in_bytes", "cpu.max", "cpu.cfs_quota_us"):
        if (path := Path(f"/sys/fs/cgroup/{controller}{group}/{name}")).exists():
            path.read_text()
"""


@pytest.fixture
def outcomes(machine, tmp_path, monkeypatch):
    """Runs cells beside these files, and gives each one's value or error."""
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))

    def run(files, *sources, hidden=()):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        cells = [Cell("code", source) for source in sources]
        with Launcher([], machine.mode, hidden) as launcher:
            run_notebook(launcher, cells, Setup())
        return [output.get("ename") or output["data"]["text/plain"] for cell in cells for output in cell.outputs]

    return run


def test_numba_can_cache_a_cell_and_limits_can_be_read(outcomes):
    files = {"site/numba/__init__.py": "", "site/numba/core/caching.py": CACHING, "site/limits.py": LIMITS}
    cell = "from numba.core.caching import *\nIPythonCacheLocator.from_function(f, inspect.getfile(f))"
    files["site/numba/core/__pycache__/compiled.nbi"] = ""
    reuse = "UserWideCacheLocator.from_function(f, inspect.getfile(UserWideCacheLocator))\n"
    reuse += "os.listdir(os.path.expanduser('~/numba'))"
    found = outcomes(files, "import limits", "def f(): pass", cell, reuse)
    assert found == [repr("def f(): pass\n"), "['compiled.nbi']"]


def test_downloaded_data_is_found_unless_it_holds_the_course(outcomes, tmp_path, monkeypatch):
    monkeypatch.setenv("NLTK_DATA", str(tmp_path / "corpora"))
    monkeypatch.setenv("SEABORN_DATA", str(tmp_path / "course"))
    monkeypatch.setenv("ARVIZ_DATA", str(tmp_path / "home"))
    folders = ["corpora", "home/nltk_data", "home/scikit_learn_data", "course", "home"]
    files = {"site/tiny.py": DOWNLOADED} | {f"{folder}/words": folder for folder in folders}
    cells = [f"tiny.read({name!r})" for name in ("NLTK_DATA", "SCIKIT_LEARN_DATA", "SEABORN_DATA", "ARVIZ_DATA")]
    found = outcomes(files, "import tiny", *cells, hidden=[tmp_path / "course/exercise"])
    assert found == [str(folders[:2]), str(folders[2:3]), "PermissionError", "KeyError"]
