"""A grader for Jupyter notebooks."""

import sys

if "ipykernel.zmqshell" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    from .replay.live_cells import follow_cells
    from .replay.live_figures import keep_figures

    follow_cells(_shell)
    keep_figures(_shell)  # Jupyter closes them after each cell, before `check` could see them


def check(*questions: str, exercise: str | None = None) -> None:
    """In a notebook: check these questions, or all of them, on what it has defined so far, and show the verdicts.

    While the notebook is being graded, this does nothing.

    Example::

        import bayesgrade

        bayesgrade.check("mean", "median", exercise="hw1")
    """
    from .grading.inline import check_namespace

    check_namespace(sys._getframe(1).f_globals, questions, exercise)
