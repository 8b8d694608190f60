import threading
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from gradebook.classes import settings
from intake.downloads import lay_out
from waitress.server import create_server

from bayesgrade.cli import main
from bayesgrade.gradebook import changes, open_gradebook
from bayesgrade.grading import batch
from bayesgrade.review.app import create_app
from bayesgrade.review.publisher import Publisher


@pytest.fixture(scope="session")
def server():
    """One server for all the tests. It serves whichever app was last put into it."""
    served = SimpleNamespace(app=None)
    waitress = create_server(lambda *request: served.app(*request), host="127.0.0.1", port=0)
    threading.Thread(target=waitress.run, daemon=True).start()
    served.address = f"http://127.0.0.1:{waitress.effective_port}/token/"
    return served


@pytest.fixture(scope="session")
def window(browser):
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(15_000)
        yield context


@pytest.fixture
def app(tmp_path, server, window):
    """An empty class in the marking app, and a page. `refused` gathers the forms that were not saved."""
    folder, errors, refused = tmp_path / "out", [], []
    folder.mkdir()
    with open_gradebook(folder, create=True) as book, window.new_page() as page:
        changes.configure(book, settings())
        server.app = create_app(folder, "token", Publisher(folder))
        window.clear_cookies()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("response", lambda response: response.status in (400, 409) and refused.append(response.url))
        yield SimpleNamespace(book=book, page=page, address=server.address, refused=refused)
    assert errors == []


@pytest.fixture
def grade(app, launcher, monkeypatch):
    """Grades these files into the app's class."""

    def grade(exercise, files, *options):
        given = lay_out(app.book.folder.parent / "class", files)
        arguments = ["grade", exercise, given, "--out", app.book.folder, "--jobs", 1, *options]
        done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert app.book.students(), done.output
        vars(app.book).pop("settings", None)

    monkeypatch.setattr(batch, "Launcher", lambda *arguments, **options: nullcontext(launcher))
    app.book.db.execute("DELETE FROM settings")  # so that the gradebook is of no other exercise
    return grade
