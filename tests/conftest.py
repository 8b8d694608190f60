import os
import shutil

import pytest


@pytest.fixture(scope="session", autouse=True)
def lesson_seeds(tmp_path_factory):
    """The built-in notebooks get fixed seeds, and the user's own are left alone."""
    folder = tmp_path_factory.mktemp("state") / "bayesgrade"
    folder.mkdir()
    for name in ("ab-test", "sampling"):
        (folder / f"{name}.seed").write_text("314159265358979323")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(folder.parent))
        yield


@pytest.fixture(scope="session")
def browser():
    """Playwright's handle on the Chromium that is on PATH, or else on its own. `tests/run` installs one.

    With TEST_FIREFOX set to the path of a Firefox, it is that browser instead.
    """
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with sync_playwright() as playwright:
        if firefox := os.environ.get("TEST_FIREFOX"):
            browser = playwright.firefox.launch(channel="moz-firefox", executable_path=firefox)
        else:
            browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def launcher():
    """One warm parent for all the tests that grade in this process."""
    from bayesgrade.kernel.launcher import Launcher
    from bayesgrade.sandbox import best_mode

    with Launcher(["scipy.stats", "pandas"], best_mode(), [], notebooks=1000) as launcher:
        yield launcher


@pytest.fixture
def no_repairs(monkeypatch):
    """Skips the search for repairs, which takes most of the time of a wrong answer and changes no score."""
    monkeypatch.setattr("bayesgrade.judge.repairs.Repairs.add", lambda self: None)


@pytest.fixture
def clock(monkeypatch):
    """Kernels are held to their time limits by the fake clock of kernel/clock.py."""
    from kernel.clock import FakeClockWatchdog

    monkeypatch.setattr("bayesgrade.kernel.session.Watchdog", FakeClockWatchdog)
    monkeypatch.setattr("bayesgrade.kernel.session.TICK", 0.01)  # the real wait between looks, which is now free
