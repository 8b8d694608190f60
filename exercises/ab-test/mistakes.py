"""Optional hints for common mistakes. The notebook is a whole exercise without them."""

from typing import Any

import numpy as np
import solution
from pandas import DataFrame
from scipy import stats

from bayesgrade.author import mistake

Pair = tuple[float, float]


@mistake(of="visitors")
def purchases_added() -> DataFrame:
    """Your `bought` counts purchases. Someone who bought twice is still one buyer."""
    return solution.visitors.assign(bought=solution.visits.groupby("visitor")["bought"].sum())


@mistake(of="visitors")
def first_row_as_first_day() -> DataFrame:
    """Your `first_day` comes from a visitor's first row in the log, but the log is not in order of time."""
    return solution.visitors.assign(first_day=solution.visits.groupby("visitor")["day"].first())


@mistake(of="count_buyers")
def rate_for_count(visitors: DataFrame) -> DataFrame:
    """Your `k` is the share of the visitors who bought. It should be their number."""
    return visitors.groupby("variant")["bought"].agg(n="size", k="mean")


@mistake(of="count_buyers")
def no_buyers_lost(visitors: DataFrame) -> DataFrame:
    """A variant that nobody bought from has k = 0, and still has its row."""
    table = solution.count_buyers(visitors)
    return table[table["k"] > 0]


@mistake(of="posterior_table")
def all_visitors_as_failures(counts: DataFrame, alpha: float, beta: float) -> DataFrame:
    """Your `b` grows by all the visitors. It should grow only by those who did not buy."""
    return solution.posterior_table(counts.assign(n=counts["n"] + counts["k"]), alpha, beta)


@mistake(of="posterior_table")
def prior_ignored(counts: DataFrame, alpha: float, beta: float, *, variant: Any = (0, 1)) -> DataFrame:
    """Your posteriors do not start from the prior Beta(alpha, beta) that is passed in."""
    return solution.posterior_table(counts, variant, variant)


@mistake(of="posterior_table")
def wider_interval(counts: DataFrame, alpha: float, beta: float) -> DataFrame:
    """Your interval holds 95% of the posterior. The one from the 5% quantile to the 95% quantile holds 90%."""
    table = solution.posterior_table(counts, alpha, beta)
    table["low"], table["high"] = stats.beta.interval(0.95, table["a"], table["b"])
    return table


@mistake(of="probability_better")
def pages_swapped(old: Pair, new: Pair) -> float:
    """This is the probability that the old page is the better one."""
    return solution.probability_better(new, old)


@mistake(of="probability_better")
def old_rate_fixed(old: Pair, new: Pair) -> float:
    """You compare the new rate with the old page's mean, but the old rate is uncertain too."""
    return stats.beta.sf(old[0] / sum(old), *new)


@mistake(of="probability_better")
def normal_approximation(old: Pair, new: Pair) -> float:
    """You treat the posteriors as normal. With few visitors they are skewed, so use the Beta distributions."""
    before, after = stats.beta(*old), stats.beta(*new)
    return stats.norm.cdf((after.mean() - before.mean()) / np.hypot(before.std(), after.std()))


@mistake(of="lift_interval")
def difference_for_lift(old: Pair, new: Pair, draws: int) -> np.ndarray:
    """This is an interval for the difference of the rates. The lift divides that by the old rate."""
    rng = np.random.default_rng()
    return np.quantile(rng.beta(*new, draws) - rng.beta(*old, draws), [0.05, 0.95])


@mistake(of="lift_interval")
def ratio_for_lift(old: Pair, new: Pair, draws: int) -> np.ndarray:
    """This is an interval for the ratio of the rates. Equal rates have a lift of 0."""
    return np.add(solution.lift_interval(old, new, draws), 1)
