import math
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import solution
from scipy import special

from bayesgrade.author import mistake

GRID = np.linspace(0.001, 0.999, 500)


def shape(a: float, b: float, theta: float) -> Any:
    return theta ** (a - 1) * (1 - theta) ** (b - 1)


def density(a: float, b: float, theta: Any) -> Any:
    return np.exp(special.xlogy(a - 1, theta) + special.xlog1py(b - 1, -theta) - special.betaln(a, b))


def start(posterior: Any) -> Any:
    """The parameters that the object had when a mistake first saw it."""
    return vars(posterior).setdefault("prior", (posterior.alpha, posterior.beta))


def counts(flips: np.ndarray, ns: Any) -> Any:
    """The heads and the tails among the first n flips, for each n."""
    return np.array([(flips[:n].sum(), len(flips[:n]) - flips[:n].sum()) for n in ns])


def plot(parameters: Any) -> None:
    for a, b in parameters:
        plt.plot(GRID, density(a, b, GRID))


class Forgetful(solution.BetaPosterior):
    """Keeps the prior beside the current parameters."""

    def __init__(self: Any, alpha: float, beta: float) -> None:
        super().__init__(alpha, beta)
        self.first = solution.BetaPosterior(alpha, beta)


@mistake(of="bernoulli_likelihood")
def outcomes_swapped(y: int, theta: float) -> object:
    """You give heads the probability 1 - θ, and tails θ. Heads is `y = 1`, and has probability θ."""
    return 1 - theta if y else theta


@mistake(of="bernoulli_likelihood")
def outcome_ignored(y: int, theta: float, *, variant: Any = ((1, 0), (0, 1), (1, 1))) -> object:
    """Your answer is the same for heads and for tails. Let `y` choose between the two probabilities."""
    return theta ** variant[0] * (1 - theta) ** variant[1]


@mistake(of="bernoulli_likelihood")
def tails_forgotten(y: int, theta: float, *, variant: Any = (0, 1)) -> object:
    """Heads is right, but tails is not. If heads has probability θ, what is left for `y = 0`?"""
    return theta if y else variant


@mistake(of="bernoulli_likelihood")
def factors_added(y: int, theta: float) -> object:
    """You add the two powers. One of them is always 1, which does no harm in a product but does in a sum."""
    return theta**y + (1 - theta) ** (1 - y)


@mistake(of="bernoulli_likelihood")
def wrong_exponent(y: int, theta: float, *, variant: Any = ((0, 1), (-1, 1), (1, 0))) -> object:
    """The exponent of 1 - θ is wrong. That factor must count once for tails, and not at all for heads."""
    return theta**y * (1 - theta) ** (variant[0] + variant[1] * y)


@mistake(of="bernoulli_likelihood")
def log_of_zero(y: int, theta: float, *, variant: Any = (np.log, math.log)) -> object:
    """At θ = 0 or θ = 1 you take the logarithm of 0. One flip cannot underflow, so it needs no logarithms."""
    return np.exp(y * variant(theta) + (1 - y) * variant(1 - theta))


@mistake(of="simulate_flips")
def heads_and_tails_swapped(theta: float, n: int) -> object:
    """Your flips land heads with probability 1 - θ. Check the direction of your comparison,
    or the order of your two probabilities."""
    return solution.simulate_flips(1 - theta, n)


@mistake(of="simulate_flips")
def fair_coin(theta: float, n: int) -> object:
    """Your coin is fair whatever `theta` is. Each flip must land heads with probability `theta`."""
    return solution.simulate_flips(0.5, n)


@mistake(of="simulate_flips")
def worked_coin(theta: float, n: int) -> object:
    """Your coin lands heads about 40% of the time whatever `theta` is. Use the argument, not the worked case's θ."""
    return solution.simulate_flips(0.4, n)


@mistake(of="simulate_flips")
def total_for_flips(theta: float, n: int) -> object:
    """You return one number, the count of heads. The task asks for the `n` flips themselves, each 0 or 1."""
    return np.random.binomial(n, theta)


@mistake(of="simulate_flips")
def counts_for_flips(theta: float, n: int) -> object:
    """Each of your entries counts the heads in `n` flips. An entry must be a single flip, 0 or 1."""
    return np.random.binomial(n, theta, n)


@mistake(of="simulate_flips")
def normal_for_uniform(theta: float, n: int) -> object:
    """You compare θ with normal draws. Only a draw that is uniform on [0, 1) falls below θ with probability θ."""
    return np.random.randn(n) < theta


@mistake(of="simulate_flips")
def fixed_number_of_heads(theta: float, n: int) -> object:
    """Every call has the same number of heads, about θn, in a shuffled order. In independent flips that number
    varies: draw each flip on its own."""
    return np.random.permutation(np.arange(n) < round(theta * n))


@mistake(of="BetaPosterior.update")
def all_flips_as_tails(self: Any, flips: np.ndarray) -> None:
    """You add the number of all flips to `beta`. It should count only the tails."""
    self.alpha, self.beta = self.alpha + flips.sum(), self.beta + len(flips)


@mistake(of="BetaPosterior.update")
def counts_swapped(self: Any, flips: np.ndarray) -> None:
    """You add the tails to `alpha` and the heads to `beta`. A flip of 1 is heads: which parameter is the power of θ?"""
    solution.BetaPosterior.update(self, 1 - flips)


@mistake(of="BetaPosterior.update")
def restarts_from_prior(self: Any, flips: np.ndarray) -> None:
    """Each `update` starts again from the original prior, so earlier flips are forgotten.
    Today's posterior is the prior for the next call."""
    self.alpha, self.beta = start(self)
    solution.BetaPosterior.update(self, flips)


@mistake(of="BetaPosterior.update")
def overwrites(self: Any, flips: np.ndarray, *, variant: Any = (0, 0.5, 1)) -> None:
    """You replace `alpha` and `beta` by what the latest flips give, so the prior is lost. Add to what they hold."""
    self.alpha, self.beta = variant + flips.sum(), variant + len(flips) - flips.sum()


@mistake(of="BetaPosterior.update")
def old_flips_again(self: Any, flips: np.ndarray) -> None:
    """A later `update` counts the earlier flips again. They are already in `alpha` and `beta`: add only the new
    ones."""
    self.seen = np.append(vars(self).get("seen", []), flips)
    solution.BetaPosterior.update(self, self.seen)


@mistake(of="BetaPosterior.update")
def tails_miscounted(self: Any, flips: np.ndarray, *, variant: Any = (0, 1, -1)) -> None:
    """`alpha` is right, but `beta` does not grow by the number of tails. How many of the flips are 0?"""
    self.alpha, self.beta = self.alpha + flips.sum(), self.beta + variant * flips.sum()


@mistake(of="BetaPosterior.update")
def tails_from_new_alpha(self: Any, flips: np.ndarray) -> None:
    """You work out the tails from the updated `alpha`, which also holds the prior. Count them in `flips` alone."""
    self.alpha += flips.sum()
    self.beta += len(flips) - self.alpha


@mistake(of="BetaPosterior.update")
def flip_skipped(self: Any, flips: np.ndarray, *, variant: Any = (slice(1, None), slice(-1))) -> None:
    """Each `update` misses one flip, at an end of `flips`. Check where your loop or slice starts and stops."""
    solution.BetaPosterior.update(self, flips[variant])


@mistake(of="BetaPosterior.update")
def one_flip_counted(self: Any, flips: np.ndarray, *, variant: Any = (slice(1), slice(-1, None))) -> None:
    """Each `update` takes in only one flip. Does your loop return early, or overwrite where it should add?"""
    solution.BetaPosterior.update(self, flips[variant])


@mistake(of="BetaPosterior.update")
def exponents_for_parameters(self: Any, flips: np.ndarray, *, variant: Any = (-1, 1)) -> None:
    """Each `update` leaves both parameters off by one. The density's exponents are its parameters minus 1,
    before and after, so the ones cancel."""
    self.alpha, self.beta = self.alpha + flips.sum() + variant, self.beta + len(flips) - flips.sum() + variant


@mistake(of="BetaPosterior.update")
def parameters_truncated(self: Any, flips: np.ndarray) -> None:
    """Your parameters are cut down to whole numbers. A prior such as Beta(0.5, 0.5) must keep its fractions."""
    self.alpha, self.beta = int(self.alpha + flips.sum()), int(self.beta + len(flips) - flips.sum())


@mistake(of="BetaPosterior.pdf")
def constant_missing(self: Any, theta: float) -> object:
    """You have the density's shape, but not the constant that makes its area 1. Look up the Beta function."""
    return shape(self.alpha, self.beta, theta)


@mistake(of="BetaPosterior.pdf")
def constant_upside_down(self: Any, theta: float) -> object:
    """Your normalising constant is upside down. The Beta function is the area under the bare shape,
    so what must you do with it to get area 1?"""
    return shape(self.alpha, self.beta, theta) * special.beta(self.alpha, self.beta)


@mistake(of="BetaPosterior.pdf")
def exponents_too_high(self: Any, theta: float, *, variant: Any = (0, 1)) -> object:
    """You raise θ and 1 - θ to the parameters themselves. Look again at the exponents of the Beta density."""
    a, b = self.alpha, self.beta
    return density(a + 1, b + 1, theta) * np.exp(variant * (special.betaln(a + 1, b + 1) - special.betaln(a, b)))


@mistake(of="BetaPosterior.pdf")
def density_mirrored(self: Any, theta: Any) -> object:
    """Your density is the mirror image of the right one: `alpha` and `beta` have changed places."""
    return density(self.beta, self.alpha, theta)


@mistake(of="BetaPosterior.pdf")
def cdf_for_pdf(self: Any, theta: float) -> object:
    """You return the probability of lying below `theta`, the cdf. The task asks for the density."""
    return special.betainc(self.alpha, self.beta, theta)


@mistake(of="BetaPosterior.pdf")
def normalised_over_the_points(self: Any, theta: float) -> object:
    """You scale the values to sum to 1 over the points that are passed in. A density's value at one θ does not depend
    on the others: its constant comes from `alpha` and `beta` alone."""
    return density(self.alpha, self.beta, theta) / np.sum(density(self.alpha, self.beta, theta))


@mistake(of="BetaPosterior.pdf")
def density_overflows(self: Any, theta: Any, *, variant: Any = (special.gamma, math.gamma)) -> object:
    """With parameters in the thousands, the powers and the Beta function each round to 0 or overflow, though their
    ratio is moderate. Work with logarithms, and leave them only at the end."""
    return (
        shape(self.alpha, self.beta, theta) * variant(self.alpha + self.beta) / variant(self.alpha) / variant(self.beta)
    )


@mistake(of="BetaPosterior.pdf")
def numbers_only(self: Any, theta: float) -> object:
    """`pdf` works for one number but fails for an array. The `math` module and a plain `if` take one number at
    a time; NumPy's functions take both."""
    return math.exp(math.log(density(self.alpha, self.beta, theta)))


@mistake(of="BetaPosterior")
class PriorForEver(Forgetful):
    """Before any flips this is right, but after `update` it still describes the prior. Something is worked out once,
    in `__init__`: use the current `alpha` and `beta` at each call."""

    def pdf(self: Any, theta: float) -> Any:
        return self.first.pdf(theta)

    def mean(self: Any) -> Any:
        return self.first.mean()

    def std(self: Any) -> Any:
        return self.first.std()


@mistake(of="BetaPosterior.mean")
def mode_for_mean(self: Any) -> object:
    """`mean` returns the mode, where the density peaks. The mean of a Beta distribution has a simpler formula."""
    return (self.alpha - 1) / (self.alpha + self.beta - 2)


@mistake(of="BetaPosterior.mean")
def mean_of_tails(self: Any) -> object:
    """`mean` returns the expected share of tails. Which parameter counts the heads?"""
    return self.beta / (self.alpha + self.beta)


@mistake(of="BetaPosterior.mean")
def wrong_total(self: Any, *, variant: Any = ((0, 0), (1, 1), (1, -1))) -> object:
    """`mean` divides by the wrong total. Think of `alpha` and `beta` as counts of heads and tails:
    what share is heads?"""
    return self.alpha / (variant[0] * self.alpha + self.beta + variant[1])


@mistake(of="BetaPosterior.mean")
def median_for_mean(self: Any) -> object:
    """`mean` returns the median. The two differ unless the density is symmetric."""
    return special.betaincinv(self.alpha, self.beta, 0.5)


@mistake(of="BetaPosterior.std")
def variance_for_std(self: Any) -> object:
    """`std` returns the variance. One step is left to get a standard deviation."""
    return solution.BetaPosterior.std(self) ** 2


@mistake(of="BetaPosterior.std")
def last_factor_wrong(self: Any, *, variant: Any = (0, -1, 2)) -> object:
    """Your variance is nearly right, but the last factor of its denominator is not. It is close to `alpha + beta`
    without being equal to it: check the formula."""
    total = self.alpha + self.beta
    return math.sqrt(self.alpha * self.beta / total**2 / (total + variant))


@mistake(of="BetaPosterior.std")
def denominator_wrong(self: Any, *, variant: Any = ((1, 1), (2, 0), (2, -1), (1, 2))) -> object:
    """The denominator of your variance is wrong. Check that it has both factors, which one is squared,
    and that brackets keep both below the line."""
    total = self.alpha + self.beta
    return math.sqrt(self.alpha * self.beta / total ** variant[0] / (total + 1) ** variant[1])


@mistake(of="plot_posteriors")
def flips_counted_again(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float) -> None:
    """Your first curves are right, but later ones count the early flips again: one posterior is updated with the
    first n flips for every n. Start from the prior each time, or add only the new flips."""
    plot(counts(flips, ns).cumsum(axis=0) + np.array([alpha, beta]))


@mistake(of="plot_posteriors")
def only_new_flips(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float) -> None:
    """Each curve uses only the flips since the curve before. It must rest on all of the first n."""
    plot(np.diff(counts(flips, ns), axis=0, prepend=0) + np.array([alpha, beta]))


@mistake(of="plot_posteriors")
def slice_off_by_one(
    flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float, *, variant: Any = ((0, -1), (0, 1), (1, 0), (1, 1))
) -> None:
    """Your slice of `flips` is off by one. After n flips means exactly the first n entries, from index 0."""
    plot(counts(flips[variant[0] :], ns + variant[1] - variant[0]) + np.array([alpha, beta]))


@mistake(of="plot_posteriors")
def all_flips_every_time(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float) -> None:
    """Every curve uses all of `flips`. The curve for n must rest on the first n alone."""
    plot(counts(flips, [len(flips)] * len(ns)) + np.array([alpha, beta]))


@mistake(of="plot_posteriors")
def wrong_end_of_flips(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float, *, variant: Any = (1, -1)) -> None:
    """Your curves use flips from the end of the array. After n flips means the first n entries."""
    plot(counts(flips[::-1], len(flips) - ns if variant > 0 else ns) + np.array([alpha, beta]))


@mistake(of="plot_posteriors")
def prior_ignored(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float, *, variant: Any = (0.5, 1)) -> None:
    """Your curves start from a fixed prior. Use the `alpha` and `beta` that are passed in."""
    plot(counts(flips, ns) + variant)


@mistake(of="plot_posteriors")
def data_ignored(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float) -> None:
    """Every curve is the prior: the flips never reach the parameters that you draw."""
    plot([(alpha, beta)] * len(ns))


@mistake(of="plot_posteriors")
def drawn_with_all_flips_as_tails(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float) -> None:
    """Your curves add all n flips to `beta`. It should count only the tails."""
    plot((alpha + heads, beta + heads + tails) for heads, tails in counts(flips, ns))


@mistake(of="plot_posteriors")
def drawn_swapped(
    flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float, *, variant: Any = ((1, -1), (-1, 1), (-1, -1))
) -> None:
    """Heads and tails have changed places in your curves. The first parameter is `alpha` with the heads,
    and the second is `beta` with the tails."""
    plot(counts(flips, ns)[:, :: variant[0]] + [alpha, beta][:: variant[1]])


@mistake(of="plot_posteriors")
def drawn_off_by_one(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float) -> None:
    """Both parameters of each curve are one too large. The density's exponents are its parameters minus 1."""
    plot(counts(flips, ns) + np.array([alpha + 1, beta + 1]))


@mistake(of="plot_posteriors")
def cdf_drawn(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float) -> None:
    """Your curves climb from 0 to 1: they are distribution functions. The task asks for densities."""
    for heads, tails in counts(flips, ns):
        plt.plot(GRID, special.betainc(alpha + heads, beta + tails, GRID))
