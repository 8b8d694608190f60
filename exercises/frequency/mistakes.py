import math

import matplotlib.pyplot as plt
import numpy as np
import solution

from bayesgrade.author import mistake

pmf = solution.binomial_pmf


def heads(n, theta, I):
    return np.random.binomial(n, theta, I)


def kept(experiment, counts):
    experiment.counts = counts
    return counts


def theory(settings, k):
    return [pmf(k, n, theta) for theta, n, _ in settings]


def shares(settings, k):
    return np.array([np.mean(heads(n, theta, I) == k) for theta, n, I in settings])


def plot(theta, n, simulated, theoretical=None):
    plt.plot(np.arange(len(simulated)), simulated)
    plt.plot(np.arange(n + 1), [pmf(k, n, theta) for k in range(n + 1)] if theoretical is None else theoretical)


@mistake(of="binomial_pmf")
def no_coefficient(k, n, theta):
    """Your p(k | θ) is the probability of one particular sequence with `k` heads.
    In how many orders can those heads fall?"""
    return theta**k * (1 - theta) ** (n - k)


@mistake(of="binomial_pmf")
def heads_and_tails_swapped(k, n, theta):
    """In your p(k | θ), θ and 1 - θ have changed places. θ is the probability of heads, and `k` counts heads."""
    return pmf(k, n, 1 - theta)


@mistake(of="binomial_pmf")
def tails_miscounted(k, n, theta, *, variant=((1, 0), (0, 1), (0, 0))):
    """In your p(k | θ), the power of 1 - θ is not the number of tails. How many are there among `n` flips
    with `k` heads?"""
    return math.comb(n, k) * theta**k * (1 - theta) ** (variant[0] * n + variant[1] * k)


@mistake(of="binomial_pmf")
def ordered_choices(k, n, theta, *, variant=(True, False)):
    """Your binomial coefficient lacks one of the two factorials in its denominator, so it counts the same sequence
    many times. Neither the order among the heads nor that among the tails matters."""
    return math.perm(n, k if variant else n - k) * theta**k * (1 - theta) ** (n - k)


@mistake(of="binomial_pmf")
def brackets_missing(k, n, theta):
    """Your binomial coefficient multiplies by a factorial that it should divide by. `a / b * c` is not `a / (b
    * c)`."""
    return math.factorial(n) / math.factorial(k) * math.factorial(n - k) * theta**k * (1 - theta) ** (n - k)


@mistake(of="binomial_pmf")
def cumulative(k, n, theta):
    """You compute the probability of at most `k` heads. p(k | θ) is that of exactly `k`: a pmf, not a cdf."""
    return sum(pmf(j, n, theta) for j in range(k + 1))


@mistake(of="binomial_pmf")
def log_of_zero(k, n, theta, *, variant=(np.log, math.log)):
    """At θ = 0 or θ = 1 you take the logarithm of 0. Such a coin has one certain outcome:
    treat it apart, or look up `scipy.special.xlogy`."""
    return math.comb(n, k) * np.exp(k * variant(theta) + (n - k) * variant(1 - theta))


@mistake(of="binomial_pmf")
def certain_coin_ruled_out(k, n, theta):
    """You return 0 whenever θ is 0 or 1. Such a coin has one outcome that is certain: which?"""
    return pmf(k, n, theta) if 0 < theta < 1 else 0


@mistake(of="binomial_pmf")
def integers_overflow(k, n, theta):
    """Your factorials overflow NumPy's 64-bit integers once `n` passes 20. Python's own integers never do,
    and neither do logarithms."""
    top, first, second = (np.prod(np.arange(1, m + 1)) for m in (n, k, n - k))
    return top / (first * second) * theta**k * (1 - theta) ** (n - k)


@mistake(of="Frequentist.draw")
def one_flip_too_few(self):
    """Your sequences have n - 1 flips, so none ever has `n` heads. Check where the loop over the flips starts
    and stops."""
    return kept(self, heads(self.n - 1, self.theta, self.I))


@mistake(of="Frequentist.draw")
def one_flip_too_many(self):
    """Your sequences have n + 1 flips, so some have more than `n` heads. Check where the loop over the flips starts
    and stops."""
    return kept(self, heads(self.n + 1, self.theta, self.I))


@mistake(of="Frequentist.draw")
def tails_counted(self):
    """You count tails: your flips land heads with probability 1 - θ. Check the direction of your comparison,
    or the order of your two probabilities."""
    return kept(self, heads(self.n, 1 - self.theta, self.I))


@mistake(of="Frequentist.draw")
def fair_coin(self):
    """Your coin is fair whatever `theta` is. Each flip must land heads with probability `theta`."""
    return kept(self, heads(self.n, 0.5, self.I))


@mistake(of="Frequentist.draw")
def wrong_axis(self):
    """You return `n` counts where there should be `I`, one for each sequence.
    Have `n` and `I` changed places, or do you sum along the wrong axis?"""
    return kept(self, heads(self.I, self.theta, self.n))


@mistake(of="Frequentist.draw")
def flips_for_counts(self):
    """You return every single flip. The task asks for one number per sequence: how many heads it has."""
    kept(self, heads(self.n, self.theta, self.I))
    return heads(1, self.theta, (self.I, self.n))


@mistake(of="Frequentist.draw")
def one_flip_decides(self, *, variant=(True, False)):
    """Each of your counts rests on a single random flip. A sequence needs `n` flips, each drawn afresh."""
    return kept(self, heads(1, self.theta, self.I) * (self.n if variant else 1))


@mistake(of="Frequentist.draw")
def shares_for_counts(self):
    """You return each sequence's share of heads. The task asks for the number of heads."""
    return kept(self, heads(self.n, self.theta, self.I) / self.n)


@mistake(of="Frequentist.draw")
def counts_pile_up(self):
    """A second `draw()` returns the earlier counts as well as the new ones. Each call must start from an empty list."""
    return kept(self, np.append([] if self.counts is None else self.counts, heads(self.n, self.theta, self.I)))


@mistake(of="Frequentist.fraction")
def count_for_share(self, k):
    """You return how many sequences have `k` heads. A share is that number out of how many?"""
    return np.sum(self.counts == k)


@mistake(of="Frequentist.fraction")
def wrong_denominator(self, k):
    """You count the right sequences, but divide by the wrong number. The share is out of all `I` sequences."""
    return np.sum(self.counts == k) / self.n


@mistake(of="Frequentist.fraction")
def not_exactly_k(self, k):
    """You count the sequences on one whole side of `k`. f_k^I counts those with exactly `k` heads."""
    return np.mean(self.counts <= k)


@mistake(of="Frequentist.fraction")
def neighbouring_k(self, k):
    """Your share is that of a neighbouring `k`: an index is off by one. Head counts start at 0."""
    return np.mean(self.counts == k + 1)


@mistake(of="Frequentist.fraction")
def always_zero(self, k):
    """Your share is always 0, so no count is ever found. Does `draw` store its counts where `fraction` reads them?
    Note too that `counts == k` compares entry by entry only for an array, and that `//` rounds down."""
    return 0


@mistake(of="Frequentist.fraction")
def draws_again(self, k):
    """`fraction` runs a new simulation, so it does not describe the latest `draw()`. Keep that draw's counts on
    the object, and only read them here."""
    return np.mean(self.draw() == k)


@mistake(of="Frequentist.fraction")
def old_draws_kept(self, k, *, variant=(1, None)):
    """`fraction` is right after the first `draw()`, but after later ones it still counts an earlier draw.
    Each `draw()` must replace whatever `fraction` reads: not add to it, and not leave a saved result behind."""
    draws = vars(self).setdefault("draws", {})
    draws[id(self.counts)] = self.counts
    return np.mean(np.array(list(draws.values())[:variant]) == k)


@mistake(of="Frequentist.fraction")
def theory_for_share(self, k):
    """You return the exact probability p(k | θ). f_k^I is what the simulation gave: count it in the latest draw."""
    return pmf(k, self.n, self.theta)


@mistake(of="Frequentist.fraction")
def share_rounded(self, k):
    """Your share is rounded. Return it in full, and round only when you print."""
    return round(np.mean(self.counts == k), 2)


@mistake(of="indicator_variance")
def variance_of_flips(k, n, theta, *, variant=(0, 1, -1)):
    """Your variance is built on θ(1 - θ), which belongs to a flip. The indicator is 1 when a whole sequence has
    exactly `k` heads: what is the probability of that?"""
    return theta * (1 - theta) * n**variant


@mistake(of="indicator_variance")
def mean_for_variance(k, n, theta):
    """You return p(k | θ), which is the indicator's mean, and also the mean of its square.
    What must be taken from the mean square to give a variance?"""
    return pmf(k, n, theta)


@mistake(of="indicator_variance")
def scaled_by_n(k, n, theta, *, variant=(1, -1)):
    """Your variance has a stray factor of `n`. The indicator is a single 0 or 1 for the whole sequence,
    and `n` enters only through its probability."""
    return solution.indicator_variance(k, n, theta) * n**variant


@mistake(of="indicator_variance")
def probabilities_mixed(k, n, theta):
    """You multiply p(k | θ) by 1 - θ. Both factors must be about the indicator: the chance that it is 1,
    and the chance that it is 0."""
    return pmf(k, n, theta) * (1 - theta)


@mistake(of="indicator_variance")
def wrong_square(k, n, theta, *, variant=((2, 0), (1, 2), (2, 1), (0, 2))):
    """You have the right probability p, but not the variance of a variable that is 1 with probability p and
    otherwise 0. Work out its mean square, less its squared mean."""
    return pmf(k, n, theta) ** variant[0] * (1 - pmf(k, n, theta)) ** variant[1]


@mistake(of="compare")
def pair_swapped(settings, k):
    """Your two sequences are in the wrong order: the theoretical one comes first."""
    return shares(settings, k), theory(settings, k)


@mistake(of="compare")
def pair_per_setting(settings, k):
    """You return one pair for each setting. The task asks for two sequences: all the theoretical values,
    then all the simulated ones."""
    return list(zip(theory(settings, k), shares(settings, k), strict=True))


@mistake(of="compare")
def theory_twice(settings, k):
    """Your simulated values are the exact probabilities again. Run an experiment for each setting,
    and report the share that it gives."""
    return theory(settings, k), theory(settings, k)


@mistake(of="compare")
def simulation_twice(settings, k):
    """Your theoretical values are simulated too. They must be the exact p(k | θ)."""
    return shares(settings, k), shares(settings, k)


@mistake(of="compare")
def counts_compared(settings, k):
    """Your simulated values are numbers of sequences. To stand beside a probability they must be shares of `I`."""
    return theory(settings, k), shares(settings, k) * [I for _, _, I in settings]


@mistake(of="compare")
def one_setting_only(settings, k, *, variant=(0, -1)):
    """You return the values of one setting only. Is the `return` inside the loop, or the `append` outside it?"""
    return solution.compare([settings[variant]], k)


@mistake(of="compare")
def tail_compared(settings, k, *, variant=(np.less_equal, np.greater_equal)):
    """Your simulated values count the sequences on one whole side of `k`. Count those with exactly `k` heads."""
    return theory(settings, k), [np.mean(variant(heads(n, theta, I), k)) for theta, n, I in settings]


@mistake(of="compare")
def compared_a_flip_short(settings, k):
    """Your simulated sequences have n - 1 flips. Check where the loop over the flips starts and stops."""
    return theory(settings, k), shares([(theta, n - 1, I) for theta, n, I in settings], k)


@mistake(of="compare")
def tails_compared(settings, k):
    """Your simulation counts tails: its flips land heads with probability 1 - θ."""
    return theory(settings, k), shares([(1 - theta, n, I) for theta, n, I in settings], k)


@mistake(of="plot_comparison")
def theory_drawn_twice(theta, n, I):
    """Both of your series are the exact probabilities. One of them must be f_k^I, from a simulation."""
    plot(theta, n, [pmf(k, n, theta) for k in range(n + 1)])


@mistake(of="plot_comparison")
def tails_drawn(theta, n, I):
    """Your simulated series is the mirror image of the right one: it counts tails, not heads."""
    plot(theta, n, np.bincount(heads(n, 1 - theta, I), minlength=n + 1) / I)


@mistake(of="plot_comparison")
def drawn_a_flip_short(theta, n, I):
    """Your simulated sequences have n - 1 flips, so the series sits to the left of the theory."""
    plot(theta, n, np.bincount(heads(n - 1, theta, I), minlength=n + 1) / I)


@mistake(of="plot_comparison")
def last_bins_merged(theta, n, I):
    """Your histogram puts k = n - 1 and k = n in one bin. The n + 1 values of `k` need n + 2 edges."""
    plot(theta, n, np.histogram(heads(n, theta, I), np.arange(n + 1), density=True)[0])


@mistake(of="plot_comparison")
def worked_case_drawn(theta, n, I):
    """You draw the worked case, θ = 0.7 and n = 20, whatever the arguments. Use `theta`, `n` and `I`."""
    solution.plot_comparison(0.7, 20, I)
