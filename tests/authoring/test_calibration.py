"""SameDistribution in real exercises: whose seeds are overridden, the cache, and releases."""

import json
import shutil
from itertools import count
from types import SimpleNamespace

import pytest
from exercise.folders import make
from helpers import failed, grade, notebook

from bayesgrade.authoring.key import NativeKey
from bayesgrade.errors import UserError
from bayesgrade.verify import Effort, verify

SETUP = "import random\nimport numpy as np\nimport pandas as pd\nfrom numpy.random import default_rng"
GIVEN = "# given\nrng = default_rng(7)\ndata = rng.normal(50, 10, 30)"
BOOTSTRAP = "ci = np.quantile({}.choice(data, (4000, 30)).mean(axis=1), {})"
QUESTIONS = """
from bayesgrade.author import SameDistribution
@question()
def ci(nb):
    yield SameDistribution(nb.ci)
@question()
def noise(nb, rng):
    yield SameDistribution(nb.noise(rng.uniform(2, 3), 500))
"""
NOISE = "def noise(scale, n): return default_rng(1).normal(0, scale, n)"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("bayesgrade.authoring.calibration.RUNS", 60)
    return tmp_path / "cache" / "bayesgrade"


def test_given_data_keep_their_seed_and_the_answers_do_not(tmp_path, launcher, cache):
    solution = notebook(SETUP, GIVEN, BOOTSTRAP.format("rng", [0.025, 0.975]), NOISE)
    exercise = make(tmp_path / "hw", solution, QUESTIONS)
    key = exercise.key(exercise.private_seed)
    seeded = "def noise(scale, n):\n    random.seed(3)\n    return [random.gauss(0, scale) for _ in range(n)]"
    right = SETUP, GIVEN, BOOTSTRAP.format("np.random", [0.025, 0.975]), seeded
    wrong = SETUP, GIVEN, BOOTSTRAP.format("rng", [0.1, 0.9]), NOISE.replace("0, scale", "0, scale**2")
    assert not failed(grade(launcher, key, *right))
    assert failed(grade(launcher, key, *wrong)) == {"ci", "noise"}

    reseeded = "def noise(scale, n): return [default_rng(1).normal(0, scale) for _ in range(n)]"
    assert grade(launcher, key, *right[:3], reseeded).questions[1].mistake == "one_draw"

    stored = {path: path.stat().st_mtime_ns for path in cache.iterdir()}
    assert exercise.key(exercise.private_seed).dumps() == key.dumps()
    assert len(stored) == 2 and stored == {path: path.stat().st_mtime_ns for path in cache.iterdir()}
    for path in stored:
        path.write_text("[{")
    assert exercise.key(exercise.private_seed).dumps() == key.dumps()

    released = NativeKey.from_data(json.loads(exercise.released_key().dumps()))
    assert released.form_only() == ["ci"]
    assert not failed(grade(launcher, released, *right))
    assert failed(grade(launcher, released, *wrong)) == {"noise"}


def test_every_way_of_seeding_is_overridden(tmp_path):
    ways = [
        "np.random.seed(1) or np.random.rand()",
        "random.seed(1) or random.random()",
        "random.Random(2).random()",
        "np.random.RandomState(seed=2).rand()",
        "np.random.Generator(np.random.PCG64(np.random.SeedSequence(1))).random()",
        "pd.Series(range(999)).sample(random_state=3).iloc[0] / 999",
        "old.rand()",
        "plain.random()",
        "rng.random()",
    ]
    given = f"{GIVEN}\nold, plain = np.random.RandomState(0), random.Random(0)"
    answer = f"def draws(): return {{{', '.join(f'{place}: {way}' for place, way in enumerate(ways))}}}"
    questions = QUESTIONS.partition("@")[0] + "@question()\ndef draws(nb): yield SameDistribution(nb.draws())"
    check = make(tmp_path / "hw", notebook(SETUP, given, answer), questions).key(1).questions[0].checks[0]
    centres = [allowed[0, 0] for allowed in check.ranges]
    assert centres == pytest.approx([0.5] * len(ways), abs=0.15)
    assert len({allowed[1, 0] for allowed in check.ranges}) == len(ways)  # a constant would borrow another's range


def test_a_cell_that_draws_before_the_given_data_is_not_skipped(tmp_path):
    early, late = "# given\nnp.random.seed(0)\nfirst = np.random.rand(5)", "# given\ndata = np.random.rand(30)"
    solution = notebook(SETUP, early, late, BOOTSTRAP.format("np.random", [0.025, 0.975]), NOISE)
    [question] = make(tmp_path / "hw", solution, QUESTIONS).key(1, ["ci"]).questions
    centre, below, above = question.checks[0].ranges[0]
    assert centre == pytest.approx(question.answers[0], abs=0.01) and max(*below, *above) < 0.025


def test_verify_takes_another_seed_for_no_gap(tmp_path):
    questions = QUESTIONS.partition("@")[0] + "@question()\ndef noise(nb): yield SameDistribution(nb.noise(3, 500))"
    exercise = make(tmp_path / "hw", f"from numpy.random import default_rng\n{NOISE}", questions)
    mutants = verify(exercise, Effort(1, 1, 1), 0.95, 1).mutants
    assert mutants.caught and mutants.unchanged and not mutants.survivors


def test_an_answer_that_never_varies_is_refused(tmp_path):
    exercise = make(tmp_path / "hw", notebook(SETUP, GIVEN, "ci = data.min(), data.max()", NOISE), QUESTIONS)
    with pytest.raises(UserError, match=r"line \d+: the solution gave the same answer on every seed"):
        exercise.key(1)


def test_a_slow_machine_gets_the_same_ranges(tmp_path, cache, monkeypatch):
    question = "@question()\ndef mean(nb):\n    yield SameDistribution(nb.mean)"
    exercise = make(
        tmp_path / "hw", "import numpy as np\nmean = np.random.default_rng().normal(size=9).mean()", question
    )
    quick = exercise.key(1).dumps()
    shutil.rmtree(cache)
    monkeypatch.setattr("bayesgrade.authoring.calibration.time", SimpleNamespace(process_time=count(0, 5).__next__))
    assert exercise.key(1).dumps() == quick
