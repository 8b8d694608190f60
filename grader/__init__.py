"""A grader for Jupyter notebooks."""

import sys


def check(*questions: str, exercise: str | None = None) -> None:
    """In a notebook: check these questions, or all of them, on what it has defined so far, and show the verdicts.

    While the notebook is being graded, this does nothing.

    Example::

        import bayesgrade

        bayesgrade.check("mean", "median", exercise="hw1")
    """
    from .grading.inline import check_namespace

    check_namespace(sys._getframe(1).f_globals, questions, exercise)
