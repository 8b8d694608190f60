"""Runs every probe, confined and unconfined, against files, servers and a process that it sets up itself."""

import contextlib
import os
import signal
import socket
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

from ..errors import GraderError
from ..sandbox import Mode, Sandbox, libc
from ..sandbox.confinement import in_child
from .probes import GUARDS, Targets

ProbeResult = Literal["holds", "open", "untried"]  # untried: the probe fails here even when unconfined
PR_SET_PTRACER, ANYONE = 0x59616D61, -1


def survey(mode: Mode) -> dict[str, dict[str, ProbeResult]]:
    """The verdict on each probe of each guard. It forks, so the caller must have no threads."""
    with _targets() as targets:
        sys.path.append(str(targets.python.parent))
        try:
            confined, free = Sandbox(mode, [targets.hidden.parent]), Sandbox("none", [])
        finally:
            sys.path.pop()

        def verdict(probe: Callable[[Targets], object]) -> ProbeResult:
            if _gets_through(confined, probe, targets):
                return "open"
            return "holds" if _gets_through(free, probe, targets) else "untried"

        return {guard: {name: verdict(probe) for name, probe in probes.items()} for guard, probes in GUARDS.items()}


def _gets_through(sandbox: Sandbox, probe: Callable[[Targets], object], targets: Targets) -> bool:
    with tempfile.TemporaryDirectory(prefix="bayesgrade-") as root:
        folder = Path(tempfile.mkdtemp(dir=root))

        def attempt() -> None:
            os.setsid()
            os.chdir(folder)
            sandbox.enter(folder)
            (folder / "entered").touch()
            if probe(targets) is False:
                raise PermissionError

        fault = in_child(attempt)
        if not (folder / "entered").exists():
            raise GraderError(f"A process could not be confined: {fault}")
        return not fault


@contextlib.contextmanager
def _targets() -> Iterator[Targets]:
    with contextlib.ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bayesgrade-")))
        root.chmod(0o755)
        (root / "hidden").mkdir(0o700)
        (root / "python").mkdir(0o755)
        files = root / "hidden/answers", root / "other", root / "python/module.py", Path("/dev/shm", root.name)
        for path in filter(lambda path: os.access(path.parent, os.W_OK), files):
            path.write_text("probe")
            path.chmod(0o644)
            stack.callback(path.unlink, missing_ok=True)

        def serve(family: int, kind: int, address: str | tuple[str, int]) -> socket.socket:
            server = stack.enter_context(socket.socket(family, kind))
            server.bind(address)
            if kind == socket.SOCK_STREAM:
                server.listen()
            return server

        master, terminal = os.openpty()
        stack.callback(os.close, master)
        stack.callback(os.close, terminal)
        named, abstract, datagram = str(root / "named"), f"\0{root.name}", str(root / "datagram")
        serve(socket.AF_UNIX, socket.SOCK_STREAM, named)
        serve(socket.AF_UNIX, socket.SOCK_STREAM, abstract)
        serve(socket.AF_UNIX, socket.SOCK_DGRAM, datagram)
        tcp = serve(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)).getsockname()
        udp = serve(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)).getsockname()
        pid = stack.enter_context(_target_process())
        yield Targets(*files, os.ttyname(terminal), pid, tcp, udp, named, abstract, datagram)


@contextlib.contextmanager
def _target_process() -> Iterator[int]:
    """Yields the id of a process for probes to aim at. It has no privileges, and lets anyone trace it."""
    ready, done = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            os.setsid()
            libc.drop_capabilities()
            libc.call("prctl", libc.PR_SET_PDEATHSIG, signal.SIGKILL)
            with contextlib.suppress(OSError):
                libc.call("prctl", PR_SET_PTRACER, ANYONE)
            os.close(done)
            while True:
                signal.pause()
        finally:
            os._exit(0)
    os.close(done)
    try:
        with open(ready, "rb") as pipe:
            pipe.read()
        yield pid
    finally:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
