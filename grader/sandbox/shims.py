"""Keeps multiprocessing, mmap and joblib working without /dev/shm, sockets or most of /proc. It protects nothing.

Each Python that a notebook starts runs a copy of this file as `sitecustomize`, so it imports nothing of ours.
"""

import _multiprocessing
import _posixshmem
import ctypes
import errno
import mmap
import multiprocessing
import multiprocessing.connection
import multiprocessing.heap
import os
import socket
import sys
import tempfile
from typing import Any

_libc = ctypes.CDLL(None)
_SemLock: Any = _multiprocessing.SemLock
_SEMAPHORE_BYTES = 64


def keep_shared_memory_in(folder: str) -> None:
    def path(name: str) -> str:
        return os.path.join(folder, name.lstrip("/"))

    def shm_open(name: str, flags: int, mode: int = 0o600) -> int:
        return os.open(path(name), flags, mode)

    def unlink(name: str) -> None:
        os.unlink(path(name))

    class SemLock(_SemLock):
        """The standard semaphore, in a mapped file of ours where sem_open would use one in /dev/shm."""

        name = None

        def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
            with open(path(name), "xb") as file:
                file.write(bytes(_SEMAPHORE_BYTES))
            self = cls._rebuild(0, kind, maxvalue, name)
            _libc.sem_init(ctypes.c_void_p(self.handle), 1, value)
            if unlink:
                os.unlink(path(name))
                self.name = None
            return self

        @classmethod
        def _rebuild(cls, handle: int, kind: int, maxvalue: int, name: str) -> Any:
            with open(path(name), "r+b") as file:
                memory = ctypes.c_char.from_buffer(mmap.mmap(file.fileno(), _SEMAPHORE_BYTES))
            self = super()._rebuild(ctypes.addressof(memory), kind, maxvalue, None)
            self.name, self._memory = name, memory
            return self

    class Mapping(mmap.mmap):
        """Maps a temporary file in place of anonymous shared memory, which is refused as no limit would count it."""

        def __new__(cls, fileno: int, length: int, *args: Any, **kwargs: Any) -> Any:
            if fileno != -1 or (args[0] if args else kwargs.get("flags", 0)) & mmap.MAP_PRIVATE:
                return super().__new__(cls, fileno, length, *args, **kwargs)
            with tempfile.TemporaryFile(dir=folder) as file:
                file.truncate(length)
                return super().__new__(cls, file.fileno(), length, *args, **kwargs)

    vars(mmap).update(mmap=Mapping)
    vars(_multiprocessing).update(SemLock=SemLock, sem_unlink=unlink)
    vars(_posixshmem).update(shm_open=shm_open, shm_unlink=unlink)
    multiprocessing.heap.Arena._dir_candidates = [folder]  # type: ignore[attr-defined]
    if synchronize := sys.modules.get("multiprocessing.synchronize"):
        vars(synchronize).update(sem_unlink=unlink)


def keep_managers_working(folder: str) -> None:
    """Where no socket may be connected, a Manager's clients reach it through named pipes."""
    connection: Any = multiprocessing.connection
    with socket.socket(socket.AF_UNIX) as probe:
        if probe.connect_ex(os.path.join(folder, "nothing")) != errno.EACCES:
            return

    class Pipes(connection.Connection):
        def __init__(self, reading: int, writing: int) -> None:
            super().__init__(reading)
            self._other = connection.Connection(writing)
            self._send_bytes = self._other._send_bytes

        def _close(self) -> None:
            super()._close()
            self._other.close()

    class Listener:
        _last_accepted = None

        def __init__(self, address: str, *_: Any) -> None:
            os.mkfifo(address)
            self._address, self._requests = address, os.open(address, os.O_RDWR)

        def accept(self) -> Pipes:
            name = f"{self._address}.{os.read(self._requests, 16).decode()}"
            return Pipes(os.open(f"{name}.in", os.O_RDONLY), os.open(f"{name}.out", os.O_WRONLY))

        def close(self) -> None:
            os.close(self._requests)

    def client(address: str) -> Pipes:
        requests, token = os.open(address, os.O_WRONLY | os.O_NONBLOCK), os.urandom(8).hex()  # fails if none listens
        ends = f"{address}.{token}.in", f"{address}.{token}.out"
        for end in ends:
            os.mkfifo(end)
        os.write(requests, token.encode())
        os.close(requests)
        writing, reading = os.open(ends[0], os.O_WRONLY), os.open(ends[1], os.O_RDONLY)
        for end in ends:
            os.unlink(end)
        return Pipes(reading, writing)

    vars(connection).update(SocketListener=Listener, SocketClient=client)


def install(folder: str, source: str, psutil: Any) -> None:
    """Called in a new kernel. `source` is the text of this file."""
    os.mkdir(folder)
    with open(os.path.join(folder, "sitecustomize.py"), "w", encoding="utf-8") as file:
        file.write(source)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
    os.environ["JOBLIB_TEMP_FOLDER"] = folder
    keep_shared_memory_in(folder)
    keep_managers_working(folder)
    # Spawned workers would look for the notebook's own modules in the folder that the kernels' parent started in.
    vars(multiprocessing.process).update(ORIGINAL_DIR="")
    # joblib and ipykernel list a process's children before they stop it, which needs the closed parts of /proc.
    psutil.Process.children = lambda self, recursive=False: []
    if sys.version_info >= (3, 14):  # its default, a fork server, needs to connect to a socket
        multiprocessing.context._default_context._default_context = multiprocessing.get_context("fork")


if __name__ == "sitecustomize":
    keep_shared_memory_in(os.path.dirname(__file__))
    keep_managers_working(os.path.dirname(__file__))
    # joblib's workers crash if psutil cannot read their /proc entries, but work if there is no psutil.
    sys.modules["psutil"] = None  # type: ignore[assignment]
