"""Optional hints for common mistakes. The notebook is a whole exercise without them."""

from typing import Any

import matplotlib.pyplot as plt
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


@mistake(of="visitors")
def last_day_as_first_day() -> DataFrame:
    """Your `first_day` is the latest day on which a visitor came. It should be the earliest."""
    return solution.visitors.assign(first_day=solution.visits.groupby("visitor")["day"].max())


@mistake(of="visitors")
def first_visit_decides() -> DataFrame:
    """Your `bought` looks only at a visitor's first visit. A purchase on any visit counts."""
    in_order = solution.visits.sort_values("day", kind="stable")
    return solution.visitors.assign(bought=in_order.groupby("visitor")["bought"].first())


@mistake(of="count_buyers")
def rate_for_count(visitors: DataFrame) -> DataFrame:
    """Your `k` is the share of the visitors who bought. It should be their number."""
    return visitors.groupby("variant")["bought"].agg(n="size", k="mean")


@mistake(of="count_buyers")
def no_buyers_lost(visitors: DataFrame) -> DataFrame:
    """A variant that nobody bought from has k = 0, and still has its row."""
    table = solution.count_buyers(visitors)
    return table[table["k"] > 0]


@mistake(of="count_buyers")
def buyers_left_out_of_n(visitors: DataFrame) -> DataFrame:
    """Your `n` counts only the visitors who did not buy. It should count all who saw the variant."""
    table = solution.count_buyers(visitors)
    return table.assign(n=table["n"] - table["k"])


@mistake(of="count_buyers")
def every_row_as_a_buyer(visitors: DataFrame) -> DataFrame:
    """Your `k` equals `n`. Counting the entries of `bought` counts its zeros too."""
    return visitors.groupby("variant")["bought"].agg(n="size", k="count")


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


@mistake(of="posterior_table")
def raw_rate_for_mean(counts: DataFrame, alpha: float, beta: float) -> DataFrame:
    """Your `mean` is the share of the visitors who bought. The posterior's mean rests on the prior too."""
    return solution.posterior_table(counts, alpha, beta).assign(mean=counts["k"] / counts["n"])


def draw_curves(table: DataFrame, height: Any = stats.beta.pdf) -> None:
    rates = np.linspace(0.05, 0.2, 300)
    for variant, row in table.iterrows():
        plt.plot(rates, height(rates, row["a"], row["b"]), label=variant)
    plt.legend()


@mistake(of="densities")
def distribution_functions() -> None:
    """Your curves are distribution functions, which climb from 0 to 1. Draw the densities."""
    draw_curves(solution.posteriors, stats.beta.cdf)


@mistake(of="densities")
def counts_as_parameters() -> None:
    """Your curves leave out the prior. Take `a` and `b` from `posteriors`."""
    draw_curves(solution.posterior_table(solution.counts, 0, 0))


@mistake(of="densities")
def parameters_swapped() -> None:
    """You pass `b` before `a`, which gives the density of the rate of not buying."""
    draw_curves(solution.posteriors, lambda rates, a, b: stats.beta.pdf(rates, b, a))


@mistake(of="densities")
def one_page_only(*, variant: Any = ("A", "B")) -> None:
    """Your figure shows the posterior of only one page. Draw both on the same axes."""
    draw_curves(solution.posteriors.loc[[variant]])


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


@mistake(of="probability_better")
def means_compared(old: Pair, new: Pair) -> float:
    """You say only whether the new page's mean is the higher. How probable is it that its rate is?"""
    return float(new[0] / sum(new) > old[0] / sum(old))


@mistake(of="reading")
def size_of_the_gain() -> str:
    """A probability says how sure you may be, and not how large a difference is."""
    return "A"


@mistake(of="reading")
def p_value() -> str:
    """That statement supposes that the pages are equally good, as a p-value does. Did your calculation?"""
    return "B"


@mistake(of="reading")
def next_test() -> str:
    """A second test would have luck of its own, which your calculation never looked at."""
    return "D"


@mistake(of="lift_interval")
def difference_for_lift(old: Pair, new: Pair, draws: int) -> np.ndarray:
    """This is an interval for the difference of the rates. The lift divides that by the old rate."""
    rng = np.random.default_rng()
    return np.quantile(rng.beta(*new, draws) - rng.beta(*old, draws), [0.05, 0.95])


@mistake(of="lift_interval")
def ratio_for_lift(old: Pair, new: Pair, draws: int) -> np.ndarray:
    """This is an interval for the ratio of the rates. Equal rates have a lift of 0."""
    return np.add(solution.lift_interval(old, new, draws), 1)


@mistake(of="lift_interval")
def divided_by_the_new_rate(old: Pair, new: Pair, draws: int) -> np.ndarray:
    """You divide the gain by the new page's rate. The lift is a share of the old page's."""
    return -np.array(solution.lift_interval(new, old, draws))[::-1]


@mistake(of="lift_interval")
def lift_in_percent(old: Pair, new: Pair, draws: int) -> np.ndarray:
    """Your lifts are in percent. A lift of 20% is 0.2."""
    return np.multiply(solution.lift_interval(old, new, draws), 100)
