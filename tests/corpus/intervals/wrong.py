# %% whole_tail_each_side
# base: scipy_stats
# loses: coverage_interval
# cause: Leaves 1 - level in each tail instead of half of it.
# hints: coverage_interval=whole_remainder_in_each_tail
def coverage_interval(alpha, beta, k, n, level):
    return posterior(alpha, beta, k, n).ppf([1 - level, level])


# %% worked_level
# base: tables
# loses: coverage_interval
# cause: Hard-codes the worked case's 5% and 95%, whatever the level.
# hints: coverage_interval=level_ignored
def coverage_interval(alpha, beta, k, n, level):
    return st.beta.ppf([0.05, 0.95], alpha + k, beta + n - k)


# %% normal_approximation
# base: chatty
# loses: coverage_interval
# cause: Uses a normal approximation instead of the Beta's quantiles.
# hints: coverage_interval=normal_interval
from scipy.stats import norm


def coverage_interval(a, b, k, n, level):
    law = B(a + k, b + n - k)
    return norm.interval(level, law.mean(), law.std())


# %% density_difference
# base: vectorised
# loses: interval_probability
# cause: Subtracts densities instead of cumulative probabilities.
# hints: interval_probability=repair
from scipy import stats


def interval_probability(a, b, h, m, lo, hi):
    law = stats.beta(a + h, b + m - h)
    return abs(law.pdf(hi) - law.pdf(lo))


# %% riemann_sum
# base: vectorised
# loses: interval_probability
# cause: Sums 1,000 rectangles over 999 gaps, which is off by about one part in a thousand.
# hints: interval_probability=approximate
from scipy import stats


def interval_probability(a, b, h, m, lo, hi):
    x, dx = np.linspace(lo, hi, 1000, retstep=True)
    return stats.beta.pdf(x, a + h, b + m - h).sum() * dx


# %% one_flip_too_many
# base: objects
# loses: probability_path, plot_probability_path
# cause: Reads the running total at index n, which counts the heads in n + 1 flips.
# hints: probability_path=heads_off_by_one, plot_probability_path=inherited
def probability_path(flips, ns, α, β, low, high):
    heads = np.cumsum(flips)
    return [interval_probability(α, β, heads[min(n, len(flips) - 1)], n, low, high) for n in ns]


# %% batch_heads_only
# base: loops
# loses: probability_path, plot_probability_path
# cause: Counts only the heads since the previous n, but all n flips.
# hints: probability_path=only_new_flips, plot_probability_path=inherited
def probability_path(flips, ns, alpha, beta, low, high):
    path, start = [], 0
    for n in ns:
        path.append(interval_probability(alpha, beta, sum(flips[start:n]), n, low, high))
        start = n
    return path


# %% exact_coverage
# base: scipy_stats
# loses: coverage_rate
# cause: Returns the exact coverage probability and simulates nothing.
# hints: coverage_rate=theory
def coverage_rate(theta, alpha, beta, n, level, trials):
    ks = np.arange(n + 1)
    low, high = coverage_interval(alpha, beta, ks, n, level)
    return stats.binom.pmf(ks, n, theta)[(low <= theta) & (theta <= high)].sum()


# %% theta_from_prior
# base: tables
# loses: coverage_rate
# cause: Draws a new theta from the prior in each trial instead of holding it fixed.
# hints: coverage_rate=theta_from_the_prior
def coverage_rate(theta, alpha, beta, n, level, trials):
    theta = np.random.beta(alpha, beta, trials)
    k = np.random.binomial(n, theta)
    low, high = st.beta.interval(level, alpha + k, beta + n - k)
    return np.mean((low <= theta) & (theta <= high))


# %% seeded_each_trial
# base: objects
# loses: coverage_rate
# cause: Makes a newly seeded coin in each trial, so all the samples are the same.
# hints: coverage_rate=one_trial
def coverage_rate(θ, α, β, n, level, trials):
    ks = np.array([Coin(θ).heads(n) for _ in range(trials)])
    low, high = stats.beta.interval(level, α + ks, β + n - ks)
    return np.mean((low < θ) & (θ < high))


# %% plots_worked_interval
# base: scipy_stats
# loses: plot_probability_path
# cause: Always draws the path for the worked case's interval from 0.45 to 0.55.
# hints: plot_probability_path=bounds_ignored
def plot_probability_path(flips, ns, alpha, beta, low, high):
    plt.plot(ns, probability_path(flips, ns, alpha, beta, 0.45, 0.55))
    plt.ylabel(f"P({low} ≤ θ ≤ {high})")


# %% plots_swapped_prior
# base: bisection
# loses: plot_probability_path
# cause: Passes the prior's two parameters in the wrong order.
# hints: plot_probability_path=heads_and_tails_swapped
def plot_probability_path(data, stops, a0, b0, left, right):
    plt.plot(stops, probability_path(data, stops, b0, a0, left, right), "o-")
    plt.show()
