"""Statistics of a sample or chain. Draws are first put into the solution's bins, so that no outlier weighs much."""

from typing import Any

import numpy as np

LEVELS = np.r_[0.002, 0.01, 0.025, np.arange(1, 20) / 20, 0.975, 0.99, 0.998]  # the quantiles at which bins end
MOST_POOLED = 200_000  # draws from which the bins are made
MOST_MEMORY = 50  # how many correlated draws may be worth as little as one independent draw
FEWEST_STRETCHES = 25  # a chain with fewer independent stretches has not mixed, and gets no allowance
MOST_VALUES = 20  # different whole numbers, up to which the runs are taken to show them all
PATH_STRETCHES = 12  # with fewer, it is a path and no sample

Bins = dict[str, Any]


def make_bins(samples: list[np.ndarray]) -> Bins:
    """`cuts` between the bins, a normal `score` for each bin, and the cuts that are `tested`."""
    from scipy import special

    pooled = np.concatenate(samples)
    pooled = np.sort(np.random.Generator(np.random.PCG64(0)).permutation(pooled)[:MOST_POOLED])
    # A cut lies in a gap between values, so that rounding cannot move equal draws across it.
    gaps = np.flatnonzero(np.diff(pooled) > 1e-6 * np.maximum(np.abs(pooled[1:]), np.abs(pooled).mean() / 1e3))
    after = gaps.searchsorted(LEVELS * len(pooled))
    chosen = gaps[np.unique(np.r_[after - 1, after].clip(0, len(gaps) - 1))] if len(gaps) else gaps
    chosen = chosen[np.diff(chosen, prepend=-len(pooled)) > len(pooled) / 2000]
    cuts, ends = (pooled[chosen] + pooled[chosen + 1]) / 2, np.r_[0, (chosen + 1) / len(pooled), 1]
    if not len(cuts):  # a constant
        cuts, ends = pooled[0] + np.array([-1, 1]) * (1e-6 * abs(pooled[0]) + 1e-12), np.array([0, 0.01, 0.99, 1])
    # Runs that never pass a cut say nothing of how long a chain may stay beyond it.
    passed = np.mean([(sample.min() < cuts) & (cuts < sample.max()) for sample in samples], axis=0)
    return {"cuts": cuts, "score": special.ndtri((ends[1:] + ends[:-1]) / 2), "tested": passed >= 0.9}


def scores(sample: np.ndarray, bins: Bins) -> np.ndarray:
    """The draws on a scale on which the solution's are about standard normal."""
    return bins["score"][bins["cuts"].searchsorted(sample)]


def summary(sample: np.ndarray, bins: Bins, clump: float) -> np.ndarray:
    """The centre, the spread, and then the share of draws below each tested cut.

    A `clump` of draws is added on each side of a cut, since an empty tail is likelier than the normal curve says.
    """
    places = bins["cuts"].searchsorted(sample)
    below = np.bincount(places, minlength=len(bins["score"])).cumsum()[:-1][bins["tested"]]
    normal = bins["score"][places]
    return np.r_[normal.mean(), normal.std(), steadied((below + clump) / (len(sample) + 2 * clump))]


def steadied(share: Any) -> Any:
    """A share of n independent trials, on the scale on which its standard deviation is 1 / sqrt(n) for any chance."""
    return 2 * np.arcsin(np.sqrt(share))


def repeats(sample: np.ndarray) -> float:
    """The share of draws that equal the one before, as a rejected proposal makes them."""
    return float(np.mean(sample[1:] == sample[:-1]))


def few_values(runs: list[np.ndarray]) -> np.ndarray | None:
    """The values of a sample that takes only a few whole numbers, if the later runs showed no new one."""
    values, early = (np.unique(np.concatenate(it)) for it in (runs, runs[: len(runs) // 2]))
    return values if len(early) == len(values) <= MOST_VALUES and (values == values.round()).all() else None


def has_others(sample: np.ndarray, values: np.ndarray) -> bool:
    """Whether too many draws are none of these values for a rare one to explain it."""
    return bool((~np.isin(sample.round(6), values)).sum() > max(3, len(sample) / 10))


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Fisher's transform of the correlation, which is about normal."""
    first, second = first - first.mean(), second - second.mean()
    scale = np.sqrt((first @ first) * (second @ second))
    return float(np.arctanh(np.clip(first @ second / scale, -0.999, 0.999))) if scale > 1e-9 else 0.0


def memory(normal: np.ndarray) -> float:
    """How many successive draws are worth one independent draw, for the centre or the spread, whichever is more."""
    return max(_correlation_time(normal), _correlation_time(normal**2))


def usual_memory(runs: list[np.ndarray]) -> tuple[float, bool]:
    """The solution's memory, and whether its chain sometimes strays for long, as one on heavy tails does."""
    usual = float(np.median([memory(run) for run in runs[:20]]))
    return usual, usual > 2 and max(map(memory, runs)) > 3 * usual


def allowance(normal: np.ndarray, usual: float, strays: bool) -> float:
    """The factor by which ranges widen for draws that are more correlated than the solution's."""
    found = memory(normal)
    if found < 1.5 * usual or (found > len(normal) / FEWEST_STRETCHES and not strays):
        return 1.0
    return 1.2 * float(np.sqrt(min(found / usual, MOST_MEMORY)))  # the tails may mix more slowly than the rest


def _correlation_time(series: np.ndarray) -> float:
    """Sums the autocorrelations in pairs, up to the first pair that is not positive (Geyer, 1992)."""
    size = len(series)
    power = np.abs(np.fft.rfft(series - series.mean(), 1 << (2 * size).bit_length())) ** 2
    covariances = np.fft.irfft(power)[: size - size % 2]
    if size < 2 or covariances[0] < 1e-9:
        return 1.0
    pairs = covariances.reshape(-1, 2).sum(axis=1) / covariances[0]
    return max(1.0, 2 * float(pairs[np.logical_and.accumulate(pairs > 0)].sum()) - 1)
