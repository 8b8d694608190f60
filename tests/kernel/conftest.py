import pytest

from bayesgrade.grading.load import load

QUESTIONS = """
from bayesgrade.author import Close, question

@question()
def double(nb, rng):
    for x in rng.integers(2, 1000, 3).tolist():
        yield Close(nb.double(x))

@question()
def square(nb, rng):
    for x in rng.integers(2, 1000, 3).tolist():
        yield Close(nb.square(x))

@question()
def negate(nb, rng):
    yield Close(nb.negate(int(rng.integers(2, 1000))))
"""
SOLUTION = "def double(x):\n    return 2 * x\ndef square(x):\n    return x * x\ndef negate(x):\n    return -x\n"


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The folder of an exercise with three one-line functions."""
    folder = tmp_path_factory.mktemp("tiny")
    (folder / "exercise.toml").write_text('name = "tiny"\nseed = 7\n')
    (folder / "questions.py").write_text(QUESTIONS)
    (folder / "solution.py").write_text(SOLUTION)
    return folder


@pytest.fixture(scope="session")
def key(tiny):
    return load(tiny).key(7)
