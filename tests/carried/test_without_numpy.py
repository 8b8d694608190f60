"""With no library at all, a handout gives the verdict, the words and the hint that it gives with all of them."""

import json
import subprocess
import sys

import numpy as np
import pytest
from exercise.folders import make
from live import ABSENT
from scipy import sparse, spatial, special

from bayesgrade.carried import science
from bayesgrade.handout.release import release

# Each function's right body, and then others, right or wrong.
BODIES = {
    "mean(xs)": [
        "sum(xs) / len(xs)",
        *("sum(xs)", "-sum(xs) / len(xs)", "round(sum(xs) / len(xs), 2)", "sum(xs) / len(xs) + 1", "print(1)", "0"),
        *("len(xs) / sum(xs)", "float('nan')", "float('inf')", "[sum(xs) / len(xs)]", "'a'", "1j", "1 / 0", "10**400"),
        *(
            "xs.mean()",
            "xs.mean().round(2)",
            "sorted(xs)[1]",
            "__import__('statistics').mean(xs)",
            "xs.mean().item()",
            "xs.sum() / xs.size",
            "xs and 1",
            "xs.append(1)",
            "(xs[xs > -1e9] * 2).mean() / 2",
        ),
        "sum(xs) / len(xs) * 1.01 + xs[0] / 1e3",
    ],
    "powers(n)": [
        "[2**i for i in range(n)]",
        *("tuple(2.0**i for i in range(n))", "(2**i for i in range(n))", "[2**i for i in range(n)][::-1]", "[]"),
        *("[2**i for i in range(n - 1)]", "[2**i + (i == 3) for i in range(n)]", "[4**i for i in range(n)]"),
        *("{2**i for i in range(n)}", "[[2**i] for i in range(n)]", "[2**i - 1 for i in range(1, n + 1)]"),
    ],
    "grid(n)": [
        "[[i / (j + 1) for j in range(3)] for i in range(n)]",
        "[[i / (j + 1) for i in range(n)] for j in range(3)]",
        "[i / (j + 1) for i in range(n) for j in range(3)]",
        "[[i / (j + 2) for j in range(3)] for i in range(n)]",
        "[[1], [1, 2]]",
    ],
    "counts(text)": [
        "{it: text.count(it) for it in text}",
        *("collections.Counter(text)", "dict.fromkeys(text, 1)", "{it.upper(): text.count(it) for it in text}", "{}"),
        *("collections.Counter(text).most_common()", "{it: text.count(it) / len(text) for it in text}"),
    ],
    "near(n)": [
        "[(i * 0.3, i % 3 * 0.4) for i in range(n)]",
        "[(i * 0.3 + (-1) ** i * 0.4, i % 3 * 0.4) for i in range(n)][::-1]",
        "[(i * 0.3 + 0.7, i % 3 * 0.4) for i in range(n)]",
    ],
    "days(n)": [
        "{datetime.date(2024, i + 1, 1): i for i in range(n)}",
        *("{f'2024-{i + 1:02}': i for i in range(n)}", "{datetime.datetime(2024, i + 1, 2): i for i in range(n)}"),
    ],
    "is_even(n)": ["n % 2 == 0", "n % 2", "'yes'", "1 - n % 2"],
    "divisors(n)": ["{i for i in range(1, n + 1) if n % i == 0}", "[1, n]", "3"],
    "factor(n)": ["7", "13", "1", "None"],
    "root(x)": ["math.sqrt(x)", "abs(x) ** 0.5"],
    "dice(n)": [
        "[random.randint(1, 6) for _ in range(n)]",
        *("random.choices(range(1, 7), k=n)", "[random.randint(1, 5) for _ in range(n)]", "[3] * n"),
        *("[random.randint(0, 5) for _ in range(n)]", "[i % 6 + 1 for i in range(n)]"),
        "sorted(random.choices(range(1, 7), k=n))",
    ],
    "share(n)": [
        "sum(random.random() < 0.3 for _ in range(n)) / n",
        *("0.3", "sum(random.random() < 0.3 for _ in range(n))", "sum(random.random() > 0.3 for _ in range(n)) / n"),
    ],
    "waits(n)": [
        "[random.expovariate(2) for _ in range(n)]",
        *("[-math.log(random.random()) / 2 for _ in range(n)]", "[random.expovariate(1) for _ in range(n)]", "[1]"),
    ],
}
QUESTIONS = """
def divides(answer, number): return 1 < answer < number and number % answer == 0
@question(open=True)
def mean(nb, rng):
    for size in (3, 4, 6, 9): yield Close(nb.mean(rng.normal(size=size)))
@question(open=True)
def powers(nb, rng):
    for n in (4, int(rng.integers(5, 30)), 70): yield Close(nb.powers(n))
@question(open=True)
def grid(nb): yield from (Close(nb.grid(n)) for n in (2, 5))
@question(open=True)
def counts(nb): yield from (Equal(nb.counts(text)) for text in ("banana", "mississippi"))
@question(open=True)
def near(nb): yield Close(nb.near(12), abs=0.5, ordered=False)
@question(open=True)
def days(nb): yield Close(nb.days(4))
@question(open=True)
def is_even(nb): yield from (Equal(nb.is_even(n)) for n in range(4))
@question(open=True)
def divisors(nb): yield SameSet(nb.divisors(12))
@question(open=True)
def factor(nb): yield Satisfies(nb.factor(91), divides, (91,))
@question(open=True)
def root(nb): yield Raises(nb.root(-1))
@question(open=True)
def dice(nb): yield DrawnFrom([nb.dice(600), nb.dice(600)], dict.fromkeys(range(1, 7), 1 / 6))
@question(open=True)
def share(nb): yield from (Share(nb.share(n), of=n, chance=0.3) for n in (1000, 2001))
@question(open=True)
def waits(nb): yield SameDistribution(nb.waits(400))
"""
MISTAKES = """
import random
from bayesgrade.author import mistake
@mistake(of="mean")
def undivided(xs):
    "You forget to divide."
    return sum(xs)
@mistake(of="dice")
def no_six(n):
    "No six."
    return [random.randint(1, 5) for _ in range(n)]
"""
IMPORTS = "import collections, datetime, math, random\n"
CHECK = """
import json, sys, zipfile
sys.modules.update(dict.fromkeys(sys.argv[1].split()))
if "bayesgrade" in sys.argv[1]:
    exec(zipfile.ZipFile("plain.selfcheck").read("start.py"), {"FILE": "plain.selfcheck"})
import bayesgrade
for name, code in json.load(sys.stdin):
    exec(f"{code}\\nbayesgrade.check({name!r}, exercise='plain')", {"bayesgrade": bayesgrade})
    print("=====")
"""


def test_every_answer_gets_the_same_feedback(tmp_path):
    solution = IMPORTS + "".join(f"def {call}:\n    return {bodies[0]}\n" for call, bodies in BODIES.items())
    release(make(tmp_path / "plain", solution, QUESTIONS, mistakes_py=MISTAKES), tmp_path / "out")
    answers = [
        (call.partition("(")[0], f"{IMPORTS}def {call}:\n    return {body}")
        for call, bodies in BODIES.items()
        for body in bodies
    ]

    def feedback(absent):
        command = [sys.executable, "-c", CHECK, absent]
        done = subprocess.run(command, input=json.dumps(answers), cwd=tmp_path / "out", text=True, capture_output=True)
        assert not done.stderr, done.stderr
        return done.stdout.split("=====\n")[:-1]

    bare, installed = feedback(ABSENT), feedback("")
    assert [it for it in zip(answers, bare, installed, strict=True) if it[1] != it[2]] == []
    said = "".join(bare)
    assert said.count(": passed") > len(BODIES) and said.count(": failed") > 40
    assert "You forget to divide." in said and "No six." in said and "opposite order" in said


@pytest.mark.parametrize("trials", [0, 1, 7, 300, 100_000])
def test_binomial_tails_are_scipys(trials):
    rng = np.random.default_rng(trials)
    chance = np.r_[0, 1, 1e-20, 1 - 1e-12, rng.random(60)]
    hits = np.clip(trials * chance + rng.normal(size=64) * (1 + 2 * trials**0.5), 0, trials).astype(int)
    for name in ("bdtr", "bdtrc"):
        mine, theirs = (getattr(it, name)(hits, trials, chance) for it in (science, special))
        assert mine == pytest.approx(theirs, rel=1e-7, abs=1e-18)


@pytest.mark.parametrize("seed", range(10))
def test_neighbours_and_matchings_are_scipys(seed):
    rng = np.random.default_rng(seed)
    options = {"p": np.inf, "distance_upper_bound": 2}
    points, others = rng.random((2, 30, 2)) * 12
    mine, theirs = (it.KDTree(points).query(others, 4, **options)[1] for it in (science, spatial))
    assert (mine == theirs).all()
    edges = (np.ones(50), tuple(rng.integers(30, size=(2, 50))))
    partners = science.maximum_bipartite_matching(science.csr_matrix(edges, (30, 30)), "column")
    best = sparse.csgraph.maximum_bipartite_matching(graph := sparse.csr_matrix(edges, shape=(30, 30)), "column")
    pairs = [(row, column) for row, column in enumerate(partners) if column >= 0]
    assert len({column for _, column in pairs}) == len(pairs) == (best >= 0).sum() and all(graph[it] for it in pairs)
