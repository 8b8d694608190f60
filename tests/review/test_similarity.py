import ast
import random
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayesgrade.review.similarity import similar_pairs

ROOT = Path(__file__).parents[2]
EXERCISES = ["bayes-rule", "frequency", "beta-posterior", "intervals", "concentration", "bayes-net"]

SHORT = [
    "def evidence(prior, likelihood):\n    return float(np.sum(np.array(prior) * np.array(likelihood)))",
    "def bayes_update(prior, likelihood):\n    return np.array(prior) * likelihood / evidence(prior, likelihood)",
    "def conjugate_update(alpha, beta, k, n):\n    return (alpha + k, beta + n - k)",
    "def binomial_pmf(k, n, theta):\n    return math.comb(n, k) * theta**k * (1 - theta) ** (n - k)",
    "def variance(alpha, beta, k, n):\n    a, b = alpha + k, beta + n - k\n    return a*b / ((a+b)**2 * (a+b+1))",
    "def flips_needed(theta, std):\n    return math.ceil(theta * (1 - theta) / std**2)",
]
LONG = """def grid_posterior(grid, prior, k, n):
    # in log space
    logs = np.log(prior) + special.xlogy(k, grid) + special.xlog1py(n - k, -grid)
    weights = np.exp(logs - logs[np.isfinite(logs)].max())
    weights[~np.isfinite(weights)] = 0.0
    return weights / weights.sum(axis=0, keepdims=True)
"""


def corpus(exercise):
    paths = sorted((ROOT / "tests/corpus" / exercise / "right").glob("*.py"))
    split = {path.stem: re.split(r"(?m)^# %%", path.read_text(encoding="utf-8"))[1:] for path in paths}
    return {name: [c.partition("\n")[2] for c in cells if "[markdown]" not in c[:12]] for name, cells in split.items()}


def reference(exercise):
    return [(ROOT / "reference" / f"{exercise.replace('-', '_')}.py").read_text(encoding="utf-8")]


def disguise(cells):
    """New names, layout, docstrings and comments, and one definition to a cell, in another order."""
    tree = ast.parse("\n".join(cells))
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    names |= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id in names:
            node.id = f"my_{node.id}"
        elif isinstance(node, ast.arg):
            node.arg = f"my_{node.arg}"
        elif isinstance(node, ast.FunctionDef):
            node.body.insert(0, ast.Expr(ast.Constant("All my own work.")))
    return [f"# mine\n%time\n{ast.unparse(node)}  # done" for node in reversed(tree.body)]


def original(seed):
    """A long function that nobody else has."""
    rng = random.Random(seed)
    terms = ["np.exp(x)", "y[0]", "x.sum()", "(1 - y)", "len(x)", "abs(y)", "2", "x"]
    lines = [" ".join(f"{rng.choice('+-*/')} {rng.choice(terms)}" for _ in range(7)) for _ in range(5)]
    return "def study(x, y):\n" + "".join(f"    x = y {line}\n" for line in lines)


def names(pairs):
    return {(pair.first, pair.second) for pair in pairs}


@pytest.mark.parametrize("exercise", EXERCISES)
def test_independent_solutions_raise_nothing(exercise):
    work = corpus(exercise)
    assert len(work) >= 8
    assert similar_pairs(work, [], reference(exercise)) == []


@pytest.mark.parametrize("exercise", EXERCISES)
def test_a_disguised_copy_is_found(exercise):
    work = corpus(exercise)
    pairs = similar_pairs(work | {"zz": disguise(work["loops"])}, [], reference(exercise))
    assert names(pairs) == {("loops", "zz")}
    assert pairs[0].score > 0.8


@pytest.mark.parametrize("exercise", EXERCISES)
def test_a_disguised_copy_of_the_reference_is_found(exercise):
    work = corpus(exercise) | {"zz": disguise(reference(exercise))}
    assert names(similar_pairs(work, [], reference(exercise))) == {("zz", None)}


def test_a_leak_to_most_of_the_class_names_everyone_who_used_it():
    work = {f"s{i:03}": [LONG] if i < 80 else [original(i)] for i in range(100)}
    assert names(similar_pairs(work, [], [LONG])) == {(f"s{i:03}", None) for i in range(80)}


def test_one_long_function_copied_into_own_work_is_found():
    work = corpus("bayes-net")
    longest = max(ast.parse("\n".join(work["loops"])).body, key=lambda node: len(list(ast.walk(node))))
    work["tables"].append(ast.unparse(longest))
    assert names(similar_pairs(work, [], [])) == {("loops", "tables")}


@pytest.mark.parametrize("size", [2, 3, 5, 1000])
@pytest.mark.parametrize("own_work", [False, True])
def test_short_answers_that_everyone_writes_alike_raise_nothing(size, own_work):
    work = {f"s{i}": SHORT + [original(i)] * own_work for i in range(size)}
    assert similar_pairs(work, [], SHORT) == []


def test_a_ring_stands_out_in_a_large_class():
    work = {f"s{i:03}": [*SHORT, LONG, original(max(i, 5))] for i in range(1000)}
    assert names(similar_pairs(work, [], [])) == {(f"s00{a}", f"s00{b}") for b in range(6) for a in range(b)}


def test_starter_code_is_ignored_even_when_renamed():
    starter = [original(1), LONG]
    work = {"a": starter, "b": starter, "c": disguise(starter), "d": disguise(starter)}
    assert similar_pairs(work, [], starter)
    assert similar_pairs(work, starter, starter) == []


def test_lines_are_those_that_match():
    (pair,) = similar_pairs({"a": ["x = 1", LONG], "b": ["!pip install x\n\n" + LONG]}, [], [])
    assert pair.score == 1
    assert pair.first_lines == ((1, 3), (1, 4), (1, 5), (1, 6))
    assert pair.second_lines == ((0, 5), (0, 6), (0, 7), (0, 8))


@pytest.mark.parametrize("broken", ["%%time\n", "print((1\n", "x = 'open\n", "if x\n\t  y = $?\n", "\x00)]\n"])
def test_a_syntax_error_hides_nothing(broken):
    assert names(similar_pairs({"a": [LONG], "b": [broken + LONG]}, [], [])) == {("a", "b")}


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.text("ab1 \n\r\t'\"\\#%!()[],;=.é"))
def test_any_text_in_another_cell_changes_nothing(text):
    (pair,) = similar_pairs({"a": [LONG], "b": [text, LONG]}, [], [])
    assert pair.score == 1


RUNNING = """class Running:
    def add(self, x):
        self.count += 1; step = x - self.mean; self.mean += step / self.count
        self.squares += step * (x - self.mean)
    def var(self):
        if self.count < 2: raise ValueError("too few")
        return self.squares / (self.count - 1)
"""


@pytest.mark.parametrize("size", [6, 12, 300])
@pytest.mark.parametrize("ring", [2, 3])
def test_short_copies_with_attributes_renamed_are_found(size, ring):
    work = {f"s{i:03}": [SHORT[0], original(i)] for i in range(size)}
    for i in range(ring):
        work[f"s{i:03}"] = [SHORT[0], RUNNING.replace("count", f"n{i}").replace("squares", f"m{i}")]
    assert names(similar_pairs(work, [], [])) == {(f"s00{a}", f"s00{b}") for b in range(ring) for a in range(b)}


def test_equal_files_are_found_however_short_and_however_many():
    work = {f"s{i:02}": ["answer = 42"] for i in range(30)}
    pairs = similar_pairs(work, [], [], {student: student if student >= "s20" else "same" for student in work})
    assert names(pairs) == {("s00", f"s{i:02}") for i in range(1, 20)}
    assert all(pair.same_file for pair in pairs)
