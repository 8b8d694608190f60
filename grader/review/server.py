"""Runs the marking app."""

import logging
import secrets
import signal
from collections.abc import Callable
from pathlib import Path

from waitress.server import create_server

from ..errors import UserError
from ..gradebook import open_gradebook
from .app import create_app
from .publisher import Publisher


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
