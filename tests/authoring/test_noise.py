"""A rounding error in the solution's answer stands for 0, and a number that is really small does not."""

import numpy as np
import pandas as pd
import pytest
from helpers import failed, grade, notebook

from bayesgrade.author import Close
from bayesgrade.authoring.noise import zero_levels
from bayesgrade.grading.load import load
from bayesgrade.protocol.codec import decode, encode

WAVE = np.sin(np.arange(16) * np.pi / 4)


def passes(got, answers, task=""):
    got, answers = decode(encode([got, answers]))
    return Close(None, abs=zero_levels(answers, task)[0]).judge(got, answers[0]) is None


@pytest.mark.parametrize(
    ("answers", "right", "wrong"),
    [
        ([np.fft.rfft(WAVE)], [0, 0, -8j, *[0] * 6], [1e-6, 0, -8j, *[0] * 6]),
        ([pd.DataFrame({"a": [1, 3e-17], "b": [3e-17, 1]})], np.eye(2), np.eye(2) + 1e-8),
        ([(np.cos(np.pi / 2), 1.0)], (0, 1), (1e-7, 1)),
        ([{"balance": 0.0, "paid": 250_000.0}], {"balance": 3e-9, "paid": 25e4}, {"balance": 0.01, "paid": 25e4}),
        ([(np.cos(np.pi / 2) ** 2, np.cos(np.pi / 2), 1.0)], (0, 0, 1), (1e-7, 0, 1)),
        ([0.1 + 0.2 - 0.3], -1e-14, 1e-6),
        ([np.array([-1142, 37]) * 2.0**-52 / 150], [0, 0], [0, 1e-3]),
        ([np.linalg.norm([2.0**-52, 2.0**-51])], 0, 1e-6),
        ([np.sin(np.pi), 0.5], 0, 1e-6),
    ],
)
def test_a_rounding_error_stands_for_zero(answers, right, wrong):
    assert (passes(right, answers), passes(wrong, answers)) == (True, False)


@pytest.mark.parametrize(
    ("answers", "task", "wrong"),
    [
        ([3.1234567e-15], "", 0),
        ([-2.18e-18], "", 2.18e-18),
        ([6.674e-11, 2e20], "", 0),
        ([np.array([3.1e-19, 4.2e-19, 5.3e-19])], "", [0, 0, 0]),
        ([(3.2e-19, 2.0)], "", (1.6e-19, 2.0)),
        ([(9.1, 3.1e-15)], "Give t and its p-value.", (9.1, 1.55e-15)),
        ([2.0**-52], "Find the machine epsilon.", 2.0**-53),
        ([0.5**100], "", 0),
        ([{"H": 10**-12.5, "OH": 10**-1.5}], "", {"H": 10**-13.5, "OH": 10**-1.5}),
        ([[1e-1, 1e-7, 1e-13]], "", [1e-1, 1e-7, 0]),
    ],
)
def test_a_small_number_keeps_its_relative_tolerance(answers, task, wrong):
    assert (passes(answers[0], answers, task), passes(wrong, answers, task)) == (True, False)


def test_a_marked_notebook_needs_no_tolerance_for_it(launcher, tmp_path):
    code = "import numpy as np\nx = np.cos(np.arange(4) * np.pi / 2)"
    (tmp_path / "hw.ipynb").write_bytes(notebook(f"# question x\n{code}"))
    key = load(tmp_path / "hw.ipynb").key(1)
    assert [failed(grade(launcher, key, f"x = [1, {it}, -1, 0]")) for it in (0, 1e-6)] == [set(), {"x"}]
