"""pytest loads this in every run, so it only declares the options. The work is in `services.pytest_hooks`."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("bayesgrade")
    group.addoption("--bayesgrade", action="store_true", help="Collect notebooks, with one test for each question.")
    group.addoption("--bayesgrade-exercise", metavar="EXERCISE", help="A built-in name, or the path of an exercise.")
    group.addoption("--bayesgrade-seed", metavar="N", type=int, help="Draw the inputs from this seed.")
    group.addoption("--bayesgrade-reveal", action="store_true", help="Show fixed answers and hidden cases too.")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("bayesgrade"):
        config.pluginmanager.import_plugin("bayesgrade.services.pytest_hooks")
