import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from services.course import FILES, invoke


@pytest.fixture(scope="session")
def spread(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course") / "spread"
    folder.mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def with_fixed_answer(spread, tmp_path):
    folder = shutil.copytree(spread, tmp_path / "spread")
    with open(folder / "questions.py", "a") as questions:
        questions.write("@question(points=1)\ndef fixed(nb, rng):\n    yield Close(nb.width([2.5, 9.75]))\n")
    return folder


class Image:
    """What Gradescope builds from a zip, in a folder that every user can enter, as they can / in a container."""

    def __init__(self, folder):
        self.folder, self.prefix = folder, folder / "opt"

    def unpack(self, archive):
        root = Path(tempfile.mkdtemp(dir=self.folder))
        root.chmod(0o755)
        with zipfile.ZipFile(archive) as opened:
            for entry in opened.infolist():
                os.chmod(opened.extract(entry, root / "source"), entry.external_attr >> 16)
        shutil.copy(root / "source/run_autograder", root)
        (root / "submission").mkdir()
        (root / "results").mkdir()
        (root / "submission_metadata.json").write_text('{"users": [{"name": "Student One"}]}')
        return root

    def variables(self, root):
        return {"BAYESGRADE_AUTOGRADER": str(root), "BAYESGRADE_PREFIX": str(self.prefix)}


@pytest.fixture(scope="session")
def spread_zip(spread):
    done = invoke("ci", "gradescope", spread, "--out", spread.parent)
    assert done.exit_code == 0, done.stderr
    return spread.parent / "spread-gradescope.zip"


@pytest.fixture(scope="session")
def image(spread_zip):
    """The real setup.sh, run once."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        image = Image(Path(folder))
        root = image.unpack(spread_zip)
        # A Python that all users can read comes first: one under a home folder may not be.
        path = os.pathsep.join([os.path.dirname(os.path.realpath(sys.executable)), os.environ["PATH"]])
        settings = {"PATH": path, "UV_COMPILE_BYTECODE": "0", "PYTHONDONTWRITEBYTECODE": ""}
        env = os.environ | image.variables(root) | settings
        done = subprocess.run([root / "source/setup.sh"], env=env, cwd=root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        yield image
