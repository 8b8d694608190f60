import ctypes
import json
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

import bayesgrade
from bayesgrade.sandbox import landlock_abi

NOBODY, PR_CAPBSET_DROP, CAP_SYS_ADMIN = 65534, 24, 21

# Forks a child as the warm parent does, confines it, and runs the body in it.
CONFINED = """
import json, os, signal, sys, tempfile, traceback
from pathlib import Path
from bayesgrade.sandbox import Sandbox

mode, body, *hidden = sys.argv[1:]
sandbox = Sandbox(mode, [Path(path) for path in hidden])
with tempfile.TemporaryDirectory() as root:
    folder = Path(tempfile.mkdtemp(dir=root))
    if not (pid := os.fork()):
        try:
            os.setsid()
            os.chdir(folder)
            os.environ.update(HOME=str(folder), TMPDIR=str(folder), USER="student")
            tempfile.tempdir = None
            sandbox.enter(folder)
            signal.alarm(100)
            exec(body)
            print(json.dumps(result), flush=True)
        except BaseException:
            traceback.print_exc()
        os._exit(0)
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    os.killpg(pid, signal.SIGKILL)
"""


@dataclass
class Machine:
    """This machine as another would be: with an older Landlock, for another user, or as a container without mounts."""

    root: bool
    abi: int
    mounts: bool = True
    site: Path | None = None
    python: str = sys.executable

    @property
    def mode(self):
        return "landlock" if self.abi else "user"

    def run(self, *args, **more):
        env = {"PATH": os.defpath, "BAYESGRADE_LANDLOCK_ABI": str(self.abi), "PYTHONDONTWRITEBYTECODE": "1", **more}
        env |= {"PYTHONPATH": str(self.site)} if self.site else {}
        options = {}
        if not self.root and os.geteuid() == 0:
            options = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        if not self.mounts:
            options = {"preexec_fn": lambda: ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_SYS_ADMIN, 0, 0, 0)}
        return subprocess.run(
            [self.python, "-P", *map(str, args)], env=env, cwd="/", capture_output=True, text=True, **options
        )

    def json(self, code, *args):
        done = self.run("-c", code, *args)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def confined(self, body, hidden=(), mode=None, setup=""):
        """The `result` that the body leaves. `setup` runs first, unconfined."""
        return self.json(setup + CONFINED, mode or self.mode, textwrap.dedent(body), *hidden)


def install_copy(site):
    """bayesgrade's engine, as an installer would lay it out."""
    shutil.copytree(Path(bayesgrade.__file__).parent, site / "bayesgrade")
    (site / "bayesgrade-0.dist-info").mkdir()
    (site / "bayesgrade-0.dist-info/METADATA").write_text("Name: bayesgrade\nVersion: 0\n")


@pytest.fixture
def public():
    """A folder that every user can enter, unlike tmp_path."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture
def machine(request, public):
    """Named as "root-4", "ordinary-native", or, without Landlock, "root-0" and "container-0"."""
    who, abi = getattr(request, "param", "any-native").split("-")
    if sys.platform != "linux" or (abi != "0" and landlock_abi() < (1 if abi == "native" else int(abi))):
        pytest.skip("needs a newer Landlock")
    if who in ("root", "container") and os.geteuid():
        pytest.skip("needs root")
    made = Machine(who != "ordinary", landlock_abi() if abi == "native" else int(abi), mounts=who != "container")
    other_user = Machine(root=False, abi=0)
    if who in ("ordinary", "container"):
        try:
            other_user.run("-c", "import bayesgrade, psutil").check_returncode()
        except (PermissionError, subprocess.CalledProcessError):
            pytest.skip("this Python is closed to other users")
    if who == "container":
        made.site = public / "site"
        install_copy(made.site)
        (made.site / "bayesgrade").chmod(0o700)
    elif (who, abi) == ("root", "0") and subprocess.run(["unshare", "--mount", "true"]).returncode:
        pytest.skip("needs mount namespaces")
    return made


@pytest.fixture
def environment(public):
    """A virtual environment inside a course folder, with a copy of bayesgrade and the few packages that it needs."""
    venv = public / "course/.venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    site = next(venv.glob("lib/*/site-packages"))
    install_copy(site)
    for name in ("psutil", "landlockpy", "seccompy"):
        (site / name).symlink_to(Path(pytest.importorskip(name).__file__).parent)
    return str(venv / "bin/python"), site
