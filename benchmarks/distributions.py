"""How often SameDistribution fails right code, and how often it catches wrong code.

    python benchmarks/distributions.py [SEEDS]

Each solution is calibrated as a key's is, five times over, and the seeds are shared among the calibrations.
"""

import random
import sys
from collections.abc import Callable
from functools import partial
from math import exp, log
from typing import Any

import numpy as np

from bayesgrade.author import SameDistribution
from bayesgrade.authoring.calibration import FEWEST_RUNS, RUNS
from bayesgrade.authoring.recorder import FALSE_ALARM

Sampler = Callable[[int], Any]
STATES, RESAMPLES, POINTS, CALIBRATIONS = 5000, 4000, 10_000, 5
DATA = np.random.default_rng(0).lognormal(0, 1, 30)


def normal(x: float, centre: float = 0, sd: float = 1) -> float:
    return -(((x - centre) / sd) ** 2) / 2


def cauchy(x: float) -> float:
    return -log(1 + x * x)


def chain(seed: int, target: Callable[[float], float] = normal, step: float = 2, keeps: bool = True) -> list[float]:
    rng, x, states = np.random.default_rng(seed), 0.0, list[float]()
    while len(states) < STATES:
        for move, u in zip(rng.normal(0, step, 1000).tolist(), np.log(rng.random(1000)).tolist(), strict=True):
            accepted = u < target(x + move) - target(x)
            x += move * accepted
            states += [x] * (accepted or keeps)
    return states[:STATES]


def plain_chain(seed: int, target: Callable[[float], float] = normal) -> list[float]:
    """With the standard library's generator, a ratio of densities, and the start as its first state."""
    rng, states = random.Random(seed), [0.0]
    while len(states) < STATES:
        proposal = rng.gauss(states[-1], 2)
        states.append(proposal if rng.random() < exp(target(proposal) - target(states[-1])) else states[-1])
    return states


def interval(seed: int, level: float = 0.95, size: int = len(DATA), statistic: Any = np.mean) -> Any:
    values = statistic(np.random.default_rng(seed).choice(DATA, (RESAMPLES, size)), axis=1)
    return np.quantile(values, [(1 - level) / 2, (1 + level) / 2])


def sorted_interval(seed: int, statistic: Any = np.mean) -> Any:
    """With the legacy generator, and order statistics in place of interpolated quantiles."""
    values = sorted(statistic(DATA[np.random.RandomState(seed).randint(0, len(DATA), (RESAMPLES, len(DATA)))], axis=1))
    return values[int(0.025 * RESAMPLES)], values[int(0.975 * RESAMPLES)]


def pi(seed: int, bias: float = 0) -> float:
    return 4 * (1 + bias) * float(np.mean((np.random.default_rng(seed).random((2, POINTS)) ** 2).sum(axis=0) < 1))


def draws(seed: int, sd: float = 1) -> Any:
    return np.random.default_rng(seed).normal(0, sd, STATES)


# For each task: the solution, right code in other styles, and wrong code.
TASKS: dict[str, tuple[Sampler, dict[str, Sampler], dict[str, Sampler]]] = {
    "Metropolis chain": (
        chain,
        {"standard library": plain_chain},
        {
            "drops rejections": partial(chain, keeps=False),
            "step of 1.41 for 2": partial(chain, step=2**0.5),
            "target 20% too wide": partial(chain, target=partial(normal, sd=1.2)),
            "target off by 0.25 sd": partial(chain, target=partial(normal, centre=0.25)),
        },
    ),
    "chain on a Cauchy target": (
        partial(chain, target=cauchy),
        {"standard library": partial(plain_chain, target=cauchy)},
        {"drops rejections": partial(chain, target=cauchy, keeps=False)},
    ),
    "independent draws": (
        draws,
        {"a chain": chain, "a slower chain": partial(chain, step=0.7)},
        {"10% too wide": partial(draws, sd=1.1), "5% too wide": partial(draws, sd=1.05)},
    ),
    "bootstrap of a mean": (
        interval,
        {"order statistics": sorted_interval},
        {"90% for 95%": partial(interval, level=0.9), "half-size resamples": partial(interval, size=15)},
    ),
    "bootstrap of a median": (
        partial(interval, statistic=np.median),
        {"order statistics": partial(sorted_interval, statistic=np.median)},
        {"of the mean": interval},
    ),
    "estimate of pi": (
        pi,
        {"area under the arc": lambda seed: 4 * np.sqrt(1 - np.random.RandomState(seed).rand(POINTS) ** 2).mean()},
        {"5% too high": partial(pi, bias=0.05), "2% too high": partial(pi, bias=0.02)},
    ),
}


def calibrated(runs: list[Any]) -> SameDistribution:
    check = SameDistribution(None)
    check.alarm = FALSE_ALARM
    check.calibrate(runs)
    return check


def main(seeds: int) -> None:
    print(f"| task | code | right | seeds | failed, {RUNS} runs | failed, {FEWEST_RUNS} runs |\n{'|---' * 6}|")
    for task, (solution, right, wrong) in TASKS.items():
        runs = [[solution(10**6 * (it + 1) + run) for run in range(RUNS)] for it in range(CALIBRATIONS)]
        checks = [(calibrated(it), calibrated(it[:FEWEST_RUNS])) for it in runs]
        for name, sampler in ({"the solution": solution} | right | wrong).items():
            tried, failed = seeds // 5 if name in wrong else seeds, np.zeros(2, int)
            for seed in range(tried):
                answer = np.array(sampler(seed))[()]
                failed += [check.judge(answer, None) is not None for check in checks[seed % CALIBRATIONS]]
            print(f"| {task} | {name} | {name not in wrong} | {tried} | {failed[0]} | {failed[1]} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
