# %% no_coefficient
# base: vectorised
# loses: binomial_pmf
# cause: Leaves out the binomial coefficient, giving the probability of one sequence.
# hints: binomial_pmf=no_coefficient
def binomial_pmf(k, n, p):
    return p**k * (1 - p) ** (n - k)


# %% log_of_zero
# base: tables
# loses: binomial_pmf
# cause: Computes 0 times log 0, so a certain outcome at theta = 0 or 1 comes out as NaN.
# hints: binomial_pmf=log_of_zero
import math


def binomial_pmf(k, n, theta):
    return np.exp(math.log(math.comb(n, k)) + k * np.log(theta) + (n - k) * np.log(1 - theta))


# %% one_flip_short
# base: vectorised
# loses: draw
# cause: Each sequence has n - 1 flips.
# hints: draw=one_flip_too_few
class Frequentist(Frequentist):
    def draw(self):
        repeats, length = self.shape
        self.heads = np.zeros(repeats, dtype=int)
        for _ in range(1, length):
            self.heads += rng.random(repeats) < self.p
        return self.heads


# %% reseeds_each_draw
# base: scipy_stats
# loses: draw
# cause: Seeds inside draw, so every draw of one object is the same.
# hints: draw=repeats
class Frequentist(Frequentist):
    def draw(self):
        self.sample = self.law.rvs(self.I, random_state=42)
        return self.sample.copy()


# %% at_most_k
# base: exact
# loses: fraction
# cause: Counts the sequences with at most k heads instead of exactly k.
# hints: fraction=none
class Frequentist(Frequentist):
    def fraction(self, heads):
        return Fraction(sum(self.tally[k] for k in range(heads + 1)), self.runs)


# %% fraction_draws_again
# base: vectorised
# loses: fraction
# cause: Makes a new draw instead of using the latest one.
# hints: fraction=draws_again
class Frequentist(Frequentist):
    def fraction(self, k):
        return np.mean(self.draw() == k)


# %% variance_of_count
# base: loops
# loses: indicator_variance
# cause: Returns the variance of the number of heads, not of the indicator.
# hints: indicator_variance=variance_of_flips
def indicator_variance(k, n, theta):
    return n * theta * (1 - theta)


# %% theory_twice
# base: scipy_stats
# loses: compare
# cause: The simulated values are the exact probabilities, rounded to a multiple of 1/I.
# hints: compare=theory
def compare(settings, k):
    theory = [binom.pmf(k, n, theta) for theta, n, _ in settings]
    expected = [round(p * I) for p, (_, _, I) in zip(theory, settings)]
    return theory, [count / I for count, (_, _, I) in zip(expected, settings)]


# %% fixed_repeats
# base: vectorised
# loses: compare
# cause: Simulates 10,000 sequences for every setting, whatever its I.
# hints: compare=rounded
# says: some fixed number
def compare(settings, k):
    theory = [pmf_table(n, p)[k : k + 1].sum() for p, n, _ in settings]
    return theory, [np.mean(rng.binomial(n, p, 10_000) == k) for p, n, _ in settings]


# %% simulated_first
# base: tables
# loses: compare
# cause: Returns the simulated values first and the theoretical ones second.
# hints: compare=pair_swapped
def compare(settings, k):
    simulated = [Frequentist(*setting).draw().eq(k).mean() for setting in settings]
    return simulated, [binomial_pmf(k, n, theta) for theta, n, _ in settings]


# %% plots_counts
# base: scipy_stats
# loses: plot_comparison
# cause: Draws the simulated counts instead of their shares.
# hints: plot_comparison=counts
def plot_comparison(theta, n, I):
    ks = np.arange(n + 1)
    plt.hist(binom.rvs(n, theta, size=I), bins=np.arange(n + 2) - 0.5)
    plt.plot(ks, binom.pmf(ks, n, theta), "ko")
    plt.show()


# %% plots_theory_twice
# base: loops
# loses: plot_comparison
# cause: The series labelled as simulated is the exact pmf again.
# hints: plot_comparison=theory_drawn_twice
def plot_comparison(theta, n, I):
    coin = Frequentist(theta, n, I)
    coin.draw()
    ks = range(n + 1)
    plt.plot(ks, [binomial_pmf(k, n, theta) for k in ks], label="theory")
    plt.bar(ks, [binomial_pmf(k, coin.n, coin.theta) for k in ks], alpha=0.4, label="simulated")
    plt.legend()
