"""Keeps a CI job's tokens from a notebook, which could find them in the checkout or in other processes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bayesgrade.errors import UserError
from bayesgrade.kernel.launcher import Launcher
from bayesgrade.sandbox import ADVICE
from bayesgrade.selfcheck import named

CHECKOUTS = {"GITHUB_ACTIONS": "GITHUB_WORKSPACE", "GITLAB_CI": "CI_PROJECT_DIR"}
ALLOW = "BAYESGRADE_ALLOW_UNCONFINED"


def trusted() -> bool:
    return os.environ.get(ALLOW) == "1"


def checkouts() -> list[Path]:
    """What a job must keep from notebooks. Empty outside a job, and for trusted work."""
    found = [Path(os.environ.get(path, ".")) for job, path in CHECKOUTS.items() if os.environ.get(job) == "true"]
    return [] if trusted() else found


def require_confinement(notebook: Path, exercise: str | None) -> None:
    """A self-check runs unconfined where it has to. In a job, raise instead."""
    if hidden := checkouts():
        from bayesgrade.batch import confinement

        hidden += [notebook.parent, *([named(exercise, notebook.parent).folder] if exercise else [])]
        with refusal_explained(), Launcher([], confinement(True), hidden) as trial:
            trial.wait_until_ready()


@contextmanager
def refusal_explained() -> Iterator[None]:
    """The sandbox's own advice is about `grade`."""
    try:
        yield
    except UserError as error:
        advice = (
            "The notebook was not run, since it could read a job's tokens. "
            f"Use a Linux runner with Landlock or, for a notebook that you trust, set {ALLOW}=1."
        )
        raise UserError(str(error).replace(ADVICE, advice)) from None
