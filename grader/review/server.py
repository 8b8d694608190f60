"""Runs the marking app, and keeps the folder's pages and tables up to date while it runs."""

import logging
import secrets
import signal
import threading
from collections.abc import Callable
from pathlib import Path

from waitress.server import create_server

from ..errors import UserError
from ..export import publish
from ..gradebook import open_gradebook
from .app import create_app

PAUSE_SECONDS = 0.5  # lets the marker's next page load first
RETRY_SECONDS = 5


class Publisher:
    """Rewrites the folder's files shortly after each mark, and once more on exit. The mark itself is saved at once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.trouble = ""
        self._wanted, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> "Publisher":
        self.wake()
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._stopping.set()
        self.wake()
        self._thread.join()
        self._publish()

    def wake(self) -> None:
        self._wanted.set()

    def _publish(self) -> None:
        with open_gradebook(self.folder, check=False) as book:
            publish.everything(book)

    def _run(self) -> None:
        while not self._stopping.is_set():
            self._wanted.wait(RETRY_SECONDS if self.trouble else None)
            self._wanted.clear()
            if self._stopping.wait(PAUSE_SECONDS):
                return
            try:
                self._publish()
                self.trouble = ""
            except (OSError, UserError) as error:  # such as grades.csv held open by Excel
                self.trouble = str(error)


def serve(folder: Path, port: int, announce: Callable[[str], None]) -> None:
    """Returns after Ctrl+C or SIGTERM."""
    with open_gradebook(folder):
        pass  # a wrong folder or a damaged gradebook is refused before anything listens
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    token = secrets.token_urlsafe(18)
    with Publisher(folder) as publisher:
        try:
            server = create_server(create_app(folder, token, publisher), host="127.0.0.1", port=port, threads=6)
        except OSError as error:
            raise UserError(f"Cannot listen on port {port}: {error.strerror}. Choose another --port.") from None
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        announce(f"http://127.0.0.1:{server.effective_port}/{token}/")  # type: ignore[union-attr]
        server.run()
