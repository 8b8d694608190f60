import os
import signal
from collections import Counter
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from multiprocessing import active_children

import pytest
from helpers import CORPUS, cells_of, key_of, notebook, wrong_solutions

from bayesgrade.grading.batch import grade_all
from bayesgrade.grading.load import load
from bayesgrade.grading.spread import spread
from bayesgrade.grading.submission import blank_result
from bayesgrade.intake import collect
from bayesgrade.result import Outcome

NAME = "frequency"  # random code, so that a seed that depended on the worker would show


@pytest.fixture(scope="module")
def submissions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    works = [cells_of((CORPUS / NAME / "right" / f"{style}.py").read_text("utf-8")) for style in ("loops", "chatty")]
    works += [wrong.cells for wrong in wrong_solutions(CORPUS / NAME / "wrong.py")][:7]
    for number, cells in enumerate(works):
        (folder / f"s{number:03}.ipynb").write_bytes(notebook(*cells))
    (folder / "s100.ipynb").write_bytes(b"")
    return collect([folder], NAME, [], load(NAME).outline.names).submissions


def outcomes(submissions, jobs):
    return grade_all(load(NAME), submissions, seed=7, jobs=jobs)


def results(pairs):
    return sorted(((one.student, outcome.result) for one, outcome in pairs), key=lambda pair: pair[0])


@pytest.fixture(scope="module")
def one_at_a_time(submissions):
    return results(outcomes(submissions, jobs=1))


def test_four_jobs_give_the_results_of_one(submissions, one_at_a_time):
    assert Counter(result.status for _, result in one_at_a_time) == {"graded": 9, "unreadable": 1}
    assert len({result.score for _, result in one_at_a_time}) > 3
    assert results(outcomes(submissions, jobs=4)) == one_at_a_time


def test_a_killed_worker_loses_and_doubles_nothing(submissions, one_at_a_time):
    others = set(active_children())
    batch = outcomes(submissions, jobs=2)
    first = next(batch)
    victim, _ = set(active_children()) - others
    os.kill(victim.pid, signal.SIGKILL)
    assert results([first, *batch]) == one_at_a_time
    assert set(active_children()) <= others


def test_work_that_kills_every_worker_is_a_grader_error_and_costs_no_one_else(submissions):
    key = key_of(NAME)

    def grade(work):
        if work.student == "s003":
            raise BrokenExecutor
        return Outcome(result=blank_result(key, work, "graded"))

    found = results(spread(key, submissions, lambda: ThreadPoolExecutor(2), grade, lambda: 4))
    assert [student for student, _ in found] == sorted(one.student for one in submissions)
    assert [(it.student, it.status, it.score) for _, it in found if it.status != "graded"] == [
        ("s003", "grader-error", None)
    ]
