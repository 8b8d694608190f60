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
RHO = 0.8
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


def pairs(seed: int, sds: tuple[float, float] = (1, 1), means: tuple[float, float] = (0, 0)) -> Any:
    return np.random.default_rng(seed).multivariate_normal([0, 0], [[1, RHO], [RHO, 1]], STATES) * sds + means


def gibbs(seed: int) -> list[tuple[float, float]]:
    rng, sd, y, states = random.Random(seed), (1 - RHO**2) ** 0.5, 0.0, []
    for _ in range(STATES):
        x = rng.gauss(RHO * y, sd)
        y = rng.gauss(RHO * x, sd)
        states.append((x, y))
    return states


def walk(seed: int, step: float = 1) -> list[tuple[float, float]]:
    """Metropolis on the same two normals, with a round proposal."""
    rng, state, density, states = random.Random(seed), (0.0, 0.0), 0.0, []
    for _ in range(STATES):
        x, y = rng.gauss(state[0], step), rng.gauss(state[1], step)
        proposed = -(x * x - 2 * RHO * x * y + y * y) / (2 - 2 * RHO**2)
        if rng.random() < exp(proposed - density):
            state, density = (x, y), proposed
        states.append(state)
    return states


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
    "two correlated columns": (
        pairs,
        {"Gibbs": gibbs, "Metropolis": walk, "Metropolis with long steps": partial(walk, step=2.5)},
        {
            "one 7% too wide, one 7% too narrow": partial(pairs, sds=(1.07, 0.93)),
            "off by 0.07 sd in opposite directions": partial(pairs, means=(0.07, -0.07)),
        },
    ),
    "a Gibbs chain of two columns": (
        gibbs,
        {"the other column first": lambda seed: np.array(gibbs(seed))[:, ::-1]},
        {"one 10% too wide, one 10% too narrow": lambda seed: np.multiply(gibbs(seed), [1.1, 0.9])},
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
