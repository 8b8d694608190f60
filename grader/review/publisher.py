"""Keeps the folder's pages and tables up to date while the marking app runs."""

import threading
from pathlib import Path

from ..errors import UserError
from ..export import publish
from ..gradebook import open_gradebook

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
