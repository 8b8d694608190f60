"""Runs the marking app."""

import logging
import os
import secrets
import signal
import socket
import zlib
from collections.abc import Callable
from pathlib import Path

from waitress.server import create_server

from ..errors import UserError
from ..gradebook import open_gradebook
from .app import create_app
from .publisher import Publisher

PORTS = range(20_000, 30_000)  # below those that the system hands out


def serve(folder: Path, port: int | None, announce: Callable[[str], None]) -> None:
    """Returns after Ctrl+C or SIGTERM."""
    with open_gradebook(folder):
        pass  # a wrong folder or a damaged gradebook is refused before anything listens
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    token = secrets.token_urlsafe(18)
    with _listen(folder, port) as listener, Publisher(folder) as publisher:
        server = create_server(create_app(folder, token, publisher), sockets=[listener], threads=6)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        announce(f"http://127.0.0.1:{listener.getsockname()[1]}/{token}/")
        server.run()


def _listen(folder: Path, port: int | None) -> socket.socket:
    """By default a folder gets the same port at each start, since browsers keep drafts apart by port."""
    own = zlib.crc32(bytes(folder.resolve()))
    for choice in [PORTS[(own + step) % len(PORTS)] for step in range(20)] if port is None else [port]:
        try:
            return socket.create_server(("127.0.0.1", choice))
        except OSError as error:
            cause = os.strerror(error.errno or 0)
    raise UserError(f"Cannot listen on port {choice}: {cause}. Choose another --port.")
