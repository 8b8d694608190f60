"""Standard output and error of a kernel: bounded, and including what child processes write."""

import io
import os
import sys
import tempfile
from typing import Any

LIMIT = 200_000  # characters of each stream in one notebook
MESSAGE_COST = 100  # so that flushing in a loop cannot flood the grader


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, session: Any, name: str) -> None:
        self.session, self.name = session, name
        self.parent: dict[str, Any] = {}
        self.pending: list[str] = []
        self.left = LIMIT
        self.fd = 1 if name == "stdout" else 2
        self.buffer = open(self.fd, "wb", buffering=0, closefd=False)  # noqa: SIM115

    def connect(self, pub_thread: Any) -> None:
        self.pub_thread, self.pid = pub_thread, os.getpid()
        # Whatever writes to the descriptor lands in a file, which is read at each flush.
        handle, path = tempfile.mkstemp(prefix=self.name)
        os.dup2(handle, self.fd)
        os.close(handle)
        self.spool = open(path, "rb", buffering=0)  # noqa: SIM115

    def is_spooled(self) -> bool:
        return os.path.sameopenfile(self.fd, self.spool.fileno())

    def remove_spool(self) -> None:
        self.spool.close()
        os.unlink(self.spool.name)

    def set_parent(self, parent: dict[str, Any]) -> None:
        self.parent = parent

    def fileno(self) -> int:
        return self.fd

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        """Does nothing, since the kernel needs its streams to the end."""

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if self.left > 0:
            kept = text[: self.left]
            self.left -= len(text)
            if os.getpid() != self.pid:
                self.buffer.write(kept.encode(errors="replace"))
            elif kept:
                self.pending.append(kept if self.left > 0 else kept + "\n[The rest of the output is not shown.]\n")
        return len(text)

    def flush(self) -> None:
        if os.getpid() != self.pid or sys.is_finalizing():
            return
        if self.left > 0:
            self.write(self.spool.read(self.left).decode(errors="replace"))
        if self.pending:
            pending, self.pending = self.pending, []
            self.left = max(self.left - MESSAGE_COST, min(self.left, 1))
            text = "".join(pending).encode(errors="replace").decode()
            self.session.send(self.pub_thread, "stream", {"name": self.name, "text": text}, parent=self.parent)
