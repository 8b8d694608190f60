"""Remembers each browser's last saved form, so that sending it twice saves it once."""

import threading
from collections.abc import Callable
from typing import NamedTuple


class SentForm(NamedTuple):
    address: str
    fields: dict[str, list[str]]  # with the page's stamp, so a form from a later page never equals it


class Saves:
    def __init__(self) -> None:
        self._last: dict[str, SentForm] = {}
        self._lock = threading.Lock()

    def once(self, browser: str, form: SentForm, save: Callable[[], None]) -> None:
        with self._lock:
            if self._last.get(browser) != form:
                save()
                self._last[browser] = form

    def version(self, browser: str) -> str:
        """The version of the draft that was saved last, which the browser can now forget."""
        form = self._last.get(browser)
        return "".join(form.fields.get("version", [])) if form else ""
