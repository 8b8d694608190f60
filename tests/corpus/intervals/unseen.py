# %% tail_rounded
# base: loops
# loses: coverage_interval
# cause: Rounds the tail's probability to two places, which is wrong for levels such as 0.95.
# hints: coverage_interval=none
def coverage_interval(alpha, beta, k, n, level):
    tail = round((1 - level) / 2, 2)
    return beta_quantile(tail, alpha + k, beta + n - k), beta_quantile(1 - tail, alpha + k, beta + n - k)


# %% one_sided_at_the_ends
# base: loops
# loses: coverage_interval, coverage_rate
# cause: Stretches the interval to 0 or 1 when the flips are all alike.
# hints: coverage_interval=none, coverage_rate=inherited
def coverage_interval(alpha, beta, k, n, level):
    tail = (1 - level) / 2
    low = beta_quantile(tail, alpha + k, beta + n - k) if k > 0 else 0.0
    high = beta_quantile(1 - tail, alpha + k, beta + n - k) if k < n else 1.0
    return low, high


# %% trapezoid_area
# base: loops
# loses: interval_probability, probability_path, plot_probability_path
# cause: Integrates the density with 100 trapezoids, which is too coarse.
# hints: interval_probability=approximate, probability_path=inherited, plot_probability_path=inherited
def interval_probability(alpha, beta, k, n, low, high):
    import numpy as np
    from scipy import integrate, stats

    grid = np.linspace(low, high, 101)
    return integrate.trapezoid(stats.beta.pdf(grid, alpha + k, beta + n - k), grid)


# %% cumsum_wraps_at_zero
# base: loops
# loses: probability_path, plot_probability_path
# cause: Indexes the running count at n - 1, which is the last entry when n = 0.
# hints: probability_path=raised, plot_probability_path=inherited
def probability_path(flips, ns, alpha, beta, low, high):
    import numpy as np

    heads = np.cumsum(flips)
    return [interval_probability(alpha, beta, heads[n - 1], n, low, high) for n in ns]


# %% extra_prior_entry
# base: loops
# loses: probability_path, plot_probability_path
# cause: Always starts the path with the prior, even when ns does not start at 0.
# hints: probability_path=length, plot_probability_path=inherited
def probability_path(flips, ns, alpha, beta, low, high):
    sizes = sorted({0, *ns})
    return [interval_probability(alpha, beta, sum(flips[:n]), n, low, high) for n in sizes]


def plot_probability_path(flips, ns, alpha, beta, low, high):
    plt.plot(ns, probability_path(flips, ns, alpha, beta, low, high))


# %% noise_round_the_level
# base: loops
# loses: coverage_rate
# cause: Counts a hit with probability level, without flipping or finding an interval.
# hints: coverage_rate=theta_from_the_prior
# doubt: The hint has the symptom right, but suggests a theta drawn in each trial, which this code has not.
def coverage_rate(theta, alpha, beta, n, level, trials):
    return sum(random.random() < level for _ in range(trials)) / trials


# %% one_flip_short
# base: loops
# loses: coverage_rate
# cause: Flips n - 1 coins in each trial, but finds the interval as if for n.
# hints: coverage_rate=one_flip_too_few
def coverage_rate(theta, alpha, beta, n, level, trials):
    intervals = [coverage_interval(alpha, beta, k, n, level) for k in range(n + 1)]
    heads = [sum(random.random() < theta for _ in range(1, n)) for _ in range(trials)]
    return sum(intervals[k][0] <= theta <= intervals[k][1] for k in heads) / trials


# %% fixed_trials
# base: loops
# loses: coverage_rate
# cause: Always runs 1,000 trials, whatever is asked.
# hints: coverage_rate=rounded
# says: some fixed number
def coverage_rate(theta, alpha, beta, n, level, trials):
    intervals = [coverage_interval(alpha, beta, k, n, level) for k in range(n + 1)]
    heads = [sum(random.random() < theta for _ in range(n)) for _ in range(1000)]
    return sum(intervals[k][0] <= theta <= intervals[k][1] for k in heads) / 1000


# %% sorted_path
# base: loops
# loses: plot_probability_path
# cause: Sorts the probabilities before drawing them, which hides the hump.
# hints: plot_probability_path=none
def plot_probability_path(flips, ns, alpha, beta, low, high):
    plt.plot(ns, sorted(probability_path(flips, ns, alpha, beta, low, high), reverse=True))


# %% plot_fixes_the_prior
# base: loops
# loses: plot_probability_path
# cause: Draws the path for the worked case's prior, not the one given.
# hints: plot_probability_path=prior_ignored
def plot_probability_path(flips, ns, alpha, beta, low, high):
    plt.plot(ns, probability_path(flips, ns, 0.5, 0.5, low, high))
