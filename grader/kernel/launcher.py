"""Starts kernels: forked from a warm parent on Linux, cold elsewhere."""

import contextlib
import json
import os
import secrets
import signal
import site
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import psutil

from ..compat import inheritable_process_handle
from ..errors import GraderError, UserError
from ..limits import ONE_THREAD
from ..sandbox import CannotConfine
from ..sandbox.installed import download_variables
from .inside import system
from .inside.job import LOG, REFUSAL, TEMP, UNCONFINED, WORK, folder_environment

START_SECONDS = 300
# What an interpreter may need in order to start. Nothing else reaches a notebook.
INHERITED = ("PYTHONPATH", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "SYSTEMROOT", "WINDIR")


def environment(home: Path) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in (*INHERITED, "BAYESGRADE_LANDLOCK_ABI") if name in os.environ},
        **ONE_THREAD,
        "PIP_NO_INDEX": "1",
        **download_variables(),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), "/usr/local/bin", os.defpath]),
        "GIT_CONFIG_NOSYSTEM": "1",  # git stops if it cannot read that file, which may hold a token
        "HOME": str(home),
        "USER": "student",  # notebooks ask for it, and a sandbox's user id has no name
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONUSERBASE": site.getuserbase(),
        "MPLBACKEND": "agg",
        "PYTEST_ADDOPTS": "-p no:bayesgrade",  # a notebook may run pytest, and cannot import our plugin
        # Matplotlib takes seconds to list the fonts unless it can keep the list.
        "MPLCONFIGDIR": os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "bayesgrade"),
    }


def last_words(log: Path) -> str:
    with contextlib.suppress(OSError):
        return "".join(log.read_text(errors="replace").strip().splitlines()[-1:])[:1000]
    return ""


class ForkedKernel:
    def __init__(self, address: Path, folder: Path) -> None:
        self.line = socket.socket(socket.AF_UNIX)
        try:
            self.line.settimeout(START_SECONDS)
            self.line.connect(str(address))
            self.line.send(os.fsencode(folder))
            self.pid = int(self.line.recv(64))
        except BaseException:
            self.line.close()
            raise

    def processes(self) -> list[psutil.Process]:
        found = []
        for pid in psutil.pids():
            with contextlib.suppress(OSError, psutil.Error):
                if os.getpgid(pid) == self.pid:
                    found.append(psutil.Process(pid))
        return found

    def kill(self) -> None:
        with contextlib.suppress(OSError):
            os.killpg(self.pid, signal.SIGKILL)

    def set_paused(self, paused: bool) -> None:
        with contextlib.suppress(OSError):
            os.killpg(self.pid, signal.SIGSTOP if paused else signal.SIGCONT)

    def close(self) -> int | None:
        """End the kernel and remove its folder. Returns its exit code, or None if the warm parent has died."""
        with self.line, contextlib.suppress(OSError, ValueError):
            self.line.shutdown(socket.SHUT_WR)
            return int(self.line.recv(64))
        return None


@contextlib.contextmanager
def parent_watch() -> Iterator[tuple[int, dict[str, Any]]]:
    """The JPY_PARENT_PID by which ipykernel ends with this process, and the options of Popen that pass it on."""
    if sys.platform != "win32":
        yield os.getpid(), {"start_new_session": True}
        return
    with inheritable_process_handle(os.getpid()) as handle:  # Windows waits on a handle, not on an id
        yield handle, {"startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})}


class ColdKernel:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with open(folder / LOG, "wb") as log, parent_watch() as (parent, options):
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "bayesgrade.kernel.inside.app", folder],
                env=environment(folder) | folder_environment(folder) | {"JPY_PARENT_PID": str(parent)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **options,
            )
        self.pid = self.process.pid

    def processes(self) -> list[psutil.Process]:
        with contextlib.suppress(psutil.Error):
            kernel = psutil.Process(self.pid)
            return [kernel, *kernel.children(recursive=True)]
        return []

    def kill(self) -> None:
        for process in self.processes() if self.process.returncode is None else []:
            with contextlib.suppress(psutil.Error):
                process.kill()

    def set_paused(self, paused: bool) -> None:
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                (process.suspend if paused else process.resume)()

    def close(self) -> int | None:
        code = self.process.wait()
        system.remove(self.folder)
        return code


KernelProcess = ForkedKernel | ColdKernel


class Launcher:
    """Owns a private folder and a warm parent, which starts to import at once. Forked workers may share it.

    The more `notebooks` it is to run, the more the parent prepares. It must import `preload`, and tries to import the
    `libraries` that the notebooks are known to use. They may read the folders of `data`.
    """

    shared: Any = None  # a SharedSetUps, which is imported only once the warm parent is under way

    def __init__(
        self,
        preload: Sequence[str],
        mode: str,
        hidden: Sequence[Path],
        notebooks: int = 1,
        fork: bool = sys.platform == "linux",
        libraries: Sequence[str] | None = None,
        data: Sequence[Path] = (),
    ) -> None:
        self.mode, self.fork, self.data = mode, fork, data
        paths = [str(path.resolve()) for path in hidden]
        self.settings = {"preload": list(preload), "mode": mode, "hidden": paths, "notebooks": notebooks}
        self.settings |= {"libraries": libraries, "data": [str(path) for path in data]}
        # The path of a socket holds about 100 bytes.
        too_long = os.name == "posix" and len(os.fsencode(tempfile.gettempdir())) > 55
        self.root = Path(tempfile.mkdtemp(prefix="bayesgrade-", dir="/tmp" if too_long else None))
        self.parents: list[subprocess.Popen[bytes]] = []
        if fork:
            self.start_parent()

    def start_parent(self) -> None:
        self.address = self.root / secrets.token_hex(8)
        with socket.socket(socket.AF_UNIX) as listener, open(self.root / LOG, "ab") as log:
            listener.bind(str(self.address))
            listener.listen(1024)
            parent = subprocess.Popen(
                [sys.executable, "-P", "-m", "bayesgrade.kernel.inside.parent", self.root, str(listener.fileno())],
                env=environment(self.root),
                cwd="/",
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                pass_fds=[listener.fileno()],
                start_new_session=True,  # so that it outlives Ctrl-C, and cleans up
            )
        self.parents.append(parent)
        assert parent.stdin
        with contextlib.suppress(BrokenPipeError):  # it has died already, which `start` will find
            parent.stdin.write(json.dumps(self.settings).encode() + b"\n")

    def wait_until_ready(self) -> None:
        """Raises UserError if the warm parent refuses its settings, which a retry would not fix."""
        if not self.fork:
            return
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as line:
            line.connect(str(self.address))
            line.shutdown(socket.SHUT_WR)
            line.recv(1)
        if (lack := self.root / UNCONFINED).exists():
            raise CannotConfine(lack.read_text())
        if (refusal := self.root / REFUSAL).exists():
            raise UserError(refusal.read_text())

    def new_folder(self) -> Path:
        self.root.mkdir(mode=0o700, exist_ok=True)
        folder = self.root / secrets.token_hex(8)
        folder.mkdir(mode=0o700)
        return folder

    def start(self, folder: Path) -> KernelProcess:
        for data in self.data:  # as `data/`, `../data/` and `~/data/`, unless that name is taken
            for place in (folder / WORK, folder / TEMP, *[folder] * (data.name != LOG)):
                with contextlib.suppress(OSError):
                    (place / data.name).symlink_to(data, target_is_directory=True)
        if not self.fork:
            return ColdKernel(folder)
        with contextlib.suppress(OSError, ValueError):
            return ForkedKernel(self.address, folder)
        self.start_parent()
        try:
            return ForkedKernel(self.address, folder)
        except (OSError, ValueError) as error:
            raise GraderError(f"No kernel would start: {last_words(self.root / LOG) or error}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for parent in self.parents:
            with parent:
                parent.terminate()
        system.remove(self.root)
