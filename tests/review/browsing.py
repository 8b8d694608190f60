"""What a marker does in a browser."""

import subprocess
import sys
from contextlib import contextmanager


def press(page, *keys):
    """The last key loads a page."""
    for key in keys[:-1]:
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press(keys[-1])


def click(page, target):
    """The click loads a page."""
    with page.expect_navigation():
        target.click()


def open_answer(app, student, question="why"):
    app.page.goto(f"{app.address}mark?question={question}&group={app.book.bases(student)[question].work}")
    return app.page


@contextmanager
def command_running(folder, page):
    """Runs `bayesgrade review` itself, and opens the address that it prints."""
    command = [sys.executable, "-m", "bayesgrade", "review", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.goto(server.stdout.readline().split()[1])
            yield server
        finally:
            server.kill()
