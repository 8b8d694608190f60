"""Hands out a question's groups of answers to markers, so that no two of them mark the same group."""

import threading
import time

from ..gradebook.groups import Group

CLAIM_SECONDS = 300


class Claims:
    """Which group each browser has open."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[str, str, str, float]] = {}
        self._lock = threading.RLock()

    def hold(self, browser: str, marker: str, question: str, key: str) -> None:
        with self._lock:
            self._open[browser] = marker, question, key, time.monotonic() + CLAIM_SECONDS

    def others(self, browser: str, question: str) -> dict[str, str]:
        """The groups that other browsers have open, each with its marker's name."""
        with self._lock:
            return {
                key: marker
                for holder, (marker, asked, key, until) in self._open.items()
                if holder != browser and asked == question and until > time.monotonic()
            }

    def take_next(self, browser: str, marker: str, question: str, queue: list[Group], after: str) -> Group | None:
        """Claims the next unmarked group after the key `after` that nobody else has open, wrapping round at the end."""
        start = next((place + 1 for place, group in enumerate(queue) if group.key == after), 0)
        with self._lock:
            taken = self.others(browser, question)
            for group in queue[start:] + queue[:start]:
                if not group.done and group.key != after and group.key not in taken:
                    self.hold(browser, marker, question, group.key)
                    return group
            self._open.pop(browser, None)
        return None
