"""Keeps a CI job's tokens from a notebook, which could find them in the checkout or in other processes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import UserError
from ..sandbox import CannotConfine

CHECKOUTS = {"GITHUB_ACTIONS": "GITHUB_WORKSPACE", "GITLAB_CI": "CI_PROJECT_DIR"}
ALLOW = "BAYESGRADE_ALLOW_UNCONFINED"


def trusted() -> bool:
    return os.environ.get(ALLOW) == "1"


def running() -> bool:
    return any(os.environ.get(job) == "true" for job in CHECKOUTS)


def checkouts() -> list[Path]:
    """What a job must keep from notebooks. Empty outside a job, and for trusted work."""
    found = [os.environ.get(path, ".") for job, path in CHECKOUTS.items() if os.environ.get(job) == "true"]
    return [] if trusted() else [Path(path).resolve() for path in found]


@contextmanager
def refusal_explained() -> Iterator[None]:
    """Replaces the sandbox's advice, which is about `grade`, by advice for a CI job."""
    try:
        yield
    except CannotConfine as error:
        advice = (
            "The notebook was not run, since it could read a job's tokens. "
            f"Use a Linux runner with Landlock or, for a notebook that you trust, set {ALLOW}=1."
        )
        raise UserError(error.explain(advice)) from None
