"""Keeps a CI job's tokens from a notebook, which could find them in the checkout or in other processes."""

import os
from pathlib import Path

from bayesgrade import exercise as exercises
from bayesgrade.batch import confinement
from bayesgrade.errors import UserError
from bayesgrade.kernel.launcher import Launcher

CHECKOUTS = {"GITHUB_ACTIONS": "GITHUB_WORKSPACE", "GITLAB_CI": "CI_PROJECT_DIR"}
ALLOW = "BAYESGRADE_ALLOW_UNCONFINED"


def require_confinement(notebook: Path, exercise: str | None) -> None:
    """A self-check runs unconfined where it has to. In a job, raise instead."""
    checkouts = [Path(os.environ.get(path, ".")) for job, path in CHECKOUTS.items() if os.environ.get(job) == "true"]
    if not checkouts or os.environ.get(ALLOW) == "1":
        return
    hidden = [*checkouts, notebook.parent, *([exercises.load(exercise).folder] if exercise else [])]
    try:
        with Launcher([], confinement(True), hidden) as trial:
            trial.wait_until_ready()
    except UserError as error:
        from bayesgrade.sandbox import ADVICE

        raise UserError(
            f"{str(error).removesuffix(ADVICE)}The notebook was not run, since it could read this job's tokens. "
            f"Use a Linux runner with Landlock or, for a notebook that you trust, set {ALLOW}=1."
        ) from None
