"""An A/B test: from a log of visits to Beta posteriors, and to comparisons between them.

Tables come in as arguments, so that the rest of the library loads without pandas.
"""

from typing import TYPE_CHECKING

import numpy as np
from scipy import integrate, special

if TYPE_CHECKING:
    from pandas import DataFrame

Beta = tuple[float, float]  # the parameters a and b


def visitors_of(visits: "DataFrame") -> "DataFrame":
    """Return one row for each visitor: their `variant`, their `first_day`, and whether they ever `bought`.

    `visits` has the columns `visitor`, `day`, `variant` and `bought`. Each visitor must have seen only one variant.
    """
    people = visits.groupby("visitor")
    if (pages := people["variant"].nunique()).gt(1).any():
        raise ValueError(f"Visitor {pages.idxmax()} saw more than one variant.")
    return people.agg({"variant": "first", "day": "min", "bought": "max"}).rename(columns={"day": "first_day"})


def count_buyers(visitors: "DataFrame") -> "DataFrame":
    """Return a table indexed by variant, with the columns `n` (its visitors) and `k` (how many of them bought)."""
    if not visitors["bought"].isin([0, 1]).all():
        raise ValueError("Every value of `bought` must be 0 or 1.")
    return visitors.groupby("variant")["bought"].agg(n="size", k="sum")


def posterior_table(counts: "DataFrame", alpha: float, beta: float) -> "DataFrame":
    """Return each variant's posterior Beta(`a`, `b`), its `mean`, and its 5% and 95% quantiles `low` and `high`.

    `counts` has the columns `n` and `k`, and every variant has the prior Beta(alpha, beta).
    """
    if not (alpha > 0 and beta > 0 and counts["k"].between(0, counts["n"]).all()):
        raise ValueError("Need a positive prior, and 0 <= k <= n in every row.")
    a, b = counts["k"] + alpha, counts["n"] - counts["k"] + beta
    ends = {"low": special.betaincinv(a, b, 0.05), "high": special.betaincinv(a, b, 0.95)}
    return counts[[]].assign(a=a, b=b, mean=a / (a + b), **ends)


def probability_better(old: Beta, new: Beta) -> float:
    """Return the probability that a rate from the posterior `new` is above an independent one from `old`."""
    _require_positive(old, new)
    if sum(new) < sum(old):  # over the quantiles of the narrower posterior, the integrand is smooth
        return 1 - probability_better(new, old)

    def old_is_below(share: float) -> float:
        return special.betainc(*old, special.betaincinv(*new, share))

    return integrate.quad(old_is_below, 0, 1, limit=200)[0]


def lift_interval(old: Beta, new: Beta, draws: int) -> tuple[float, float]:
    """Return the 5% and 95% quantiles of `draws` simulated lifts. A lift is new rate / old rate - 1."""
    _require_positive(old, new)
    if draws < 1:
        raise ValueError(f"Need at least one draw, not {draws}.")
    rng = np.random.default_rng()
    low, high = np.quantile(rng.beta(*new, draws) / rng.beta(*old, draws) - 1, [0.05, 0.95])
    return float(low), float(high)


def _require_positive(old: Beta, new: Beta) -> None:
    if not all(parameter > 0 for parameter in (*old, *new)):
        raise ValueError(f"A Beta distribution needs positive parameters, not {old} and {new}.")
