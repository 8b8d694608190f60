"""Measures how often each random question catches three faults, and how often it fails the solution.

    python benchmarks/power.py [--seeds 200]

Each seed gives new inputs and new draws. Everything runs in this process, on the solution with one part replaced.
"""

import argparse
from collections import Counter
from functools import partial

import matplotlib.pyplot as plt
import numpy as np

from bayesgrade.authoring.recorder import Mistake
from bayesgrade.authoring.solution import SolutionRunner, start_solution
from bayesgrade.authoring.supervisor import run as in_subprocess
from bayesgrade.grading.load import load
from bayesgrade.protocol.failure import FailureKind
from bayesgrade.reference import binomial_pmf, coverage_interval

FAULTS = ["n - 1 flips", "never changes", "theory"]


def law(n: int, theta: float) -> np.ndarray:
    return np.array([binomial_pmf(k, n, theta) for k in range(n + 1)])


def shares(fault: str, theta: float, n: int, size: int) -> np.ndarray:
    """The share of `size` sequences with each number of heads. The draw that never changes is one sequence, reused."""
    if fault == "theory":
        return law(n, theta)
    heads = np.random.binomial(n - 1, theta, size) if fault == "n - 1 flips" else [np.random.binomial(n, theta)] * size
    return np.bincount(heads, minlength=n + 1) / size


def counts(fault: str, theta: float, n: int, size: int) -> np.ndarray:
    """Head counts. The draw that never changes is seeded at each call; the theory is its expected counts, shuffled."""
    if fault == "theory":
        return np.random.permutation(np.searchsorted(law(n, theta).cumsum(), (np.arange(size) + 0.5) / size))
    if fault == "never changes":
        return np.random.default_rng(0).binomial(n, theta, size)
    return np.random.binomial(n - 1, theta, size)


def draw(fault: str, self):
    return counts(fault, self.theta, self.n, self.I)


def simulate_flips(fault: str, theta, n):
    return np.random.binomial(1, theta, max(0, n - 1)) if fault == "n - 1 flips" else counts(fault, theta, 1, n)


def compare(fault: str, settings, k):
    return [law(n, theta)[k] for theta, n, _ in settings], [shares(fault, *setting)[k] for setting in settings]


def plot_comparison(fault: str, theta, n, size):
    plt.plot(np.arange(n + 1), np.column_stack([shares(fault, theta, n, size), law(n, theta)]))


def coverage_rate(fault: str, theta, alpha, beta, n, level, trials):
    ends = np.array([coverage_interval(alpha, beta, k, n, level) for k in range(n + 1)])
    return shares(fault, theta, n, trials) @ ((ends[:, 0] <= theta) & (theta <= ends[:, 1]))


WRONG = {
    "frequency": {"Frequentist.draw": draw, "compare": compare, "plot_comparison": plot_comparison},
    "beta-posterior": {"simulate_flips": simulate_flips},
    "intervals": {"coverage_rate": coverage_rate},
}


def failures(name: str, seeds: int) -> Counter[tuple[str, str]]:
    """How many seeds failed each question with each fault. Only ordinary cases count as catching one."""
    exercise, found = load(name), Counter[tuple[str, str]]()
    replaced = {code.__name__: (of, code) for of, code in WRONG[name].items()}
    _, solution = start_solution(exercise, 0)
    for seed in range(1, seeds + 1):
        runner = SolutionRunner(exercise, -seed)  # other random numbers than the key's
        for question in exercise.key(seed, replaced).questions:
            of, code = replaced[question.name]
            run = partial(runner.answers, question.plan, question.name, solution)
            found[question.name, "right"] += bool(question.faults(run()))
            for fault in FAULTS:
                with runner.overlaid(solution, Mistake(_bound(code, fault), of)):
                    faults = question.faults(run())
                assert all(why.kind is not FailureKind.RAISED for _, why in faults), faults
                found[question.name, fault] += any(not check.edge for check, _ in faults)
    return found


def _bound(code, fault: str):
    return lambda *args: code(fault, *args)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seeds", type=int, default=200)
    seeds = parser.parse_args().seeds
    print(f"Seeds that failed, of {seeds}\n\n| question | {' | '.join(FAULTS)} | right |\n|---|---|---|---|---|")
    for name, wrong in WRONG.items():
        found = in_subprocess(load(name), partial(failures, name, seeds))
        for question in (code.__name__ for code in wrong.values()):
            print(f"| `{question}` | {' | '.join(str(found[question, it]) for it in [*FAULTS, 'right'])} |", flush=True)


if __name__ == "__main__":
    main()
