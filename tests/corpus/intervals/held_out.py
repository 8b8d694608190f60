# %% tail_not_halved
# base: loops
# loses: coverage_interval, coverage_rate
# cause: Leaves 1 - level in each tail instead of half of it.
# hints: coverage_interval=whole_remainder_in_each_tail, coverage_rate=inherited
def coverage_interval(alpha, beta, k, n, level):
    a, b = alpha + k, beta + n - k
    return beta_quantile(1 - level, a, b), beta_quantile(level, a, b)


# %% normal_approximation
# base: scipy_stats
# loses: coverage_interval
# cause: Uses the mean plus or minus z standard deviations instead of the Beta posterior's quantiles.
# hints: coverage_interval=normal_interval
def coverage_interval(alpha, beta, k, n, level):
    law = posterior(alpha, beta, k, n)
    z = stats.norm.ppf((1 + level) / 2)
    return law.mean() - z * law.std(), law.mean() + z * law.std()


# %% pdf_for_cdf
# base: scipy_stats
# loses: interval_probability, probability_path, plot_probability_path
# cause: Subtracts densities at the two ends instead of cumulative probabilities.
# hints: interval_probability=densities_subtracted, probability_path=inherited, plot_probability_path=inherited
def interval_probability(alpha, beta, k, n, low, high):
    a, b = alpha + k, beta + n - k
    return stats.beta.pdf(high, a, b) - stats.beta.pdf(low, a, b)


# %% beta_shadowed
# base: vectorised
# loses: interval_probability
# cause: The name beta is the prior's parameter here, not scipy's distribution, so beta.cdf raises AttributeError.
# hints: interval_probability=shadowed
# says: `beta` is a plain number
def interval_probability(alpha, beta, k, n, low, high):
    a, b = alpha + k, beta + n - k
    return beta.cdf(high, a, b) - beta.cdf(low, a, b)


# %% cumsum_at_zero
# base: scipy_stats
# loses: probability_path, plot_probability_path
# cause: Reads the running head count at n - 1, which for n = 0 wraps round to the total of all flips.
# hints: probability_path=zero_wraps_round, plot_probability_path=zero_wraps_round
def probability_path(flips, ns, alpha, beta, low, high):
    heads = np.cumsum(flips)
    return [interval_probability(alpha, beta, heads[n - 1], n, low, high) for n in ns]


# %% heads_accumulated_twice
# base: loops
# loses: probability_path, plot_probability_path
# cause: Adds each whole prefix's heads and tails to the running parameters, so early flips are counted again.
# hints: probability_path=flips_counted_again, plot_probability_path=inherited
def probability_path(flips, ns, alpha, beta, low, high):
    path = []
    for n in ns:
        k = sum(flips[:n])
        alpha += k
        beta += n - k
        path.append(beta_cdf(high, alpha, beta) - beta_cdf(low, alpha, beta))
    return path


# %% one_sample_for_all_trials
# base: scipy_stats
# loses: coverage_rate
# cause: Simulates the flips once, outside the loop, so the rate is always 0 or 1.
# hints: coverage_rate=one_trial
def coverage_rate(theta, alpha, beta, n, level, trials):
    k = np.random.binomial(n, theta)
    low, high = coverage_interval(alpha, beta, k, n, level)
    hits = 0
    for _ in range(trials):
        if low <= theta <= high:
            hits += 1
    return hits / trials


# %% covers_the_estimate
# base: vectorised
# loses: coverage_rate
# cause: Asks whether each interval holds the sample's share of heads instead of the true theta.
# hints: coverage_rate=estimate_tested
def coverage_rate(theta, alpha, beta, n, level, trials):
    hits = 0
    for _ in range(trials):
        k = np.random.binomial(n, theta)
        low, high = coverage_interval(alpha, beta, k, n, level)
        if low <= k / n <= high:
            hits += 1
    return hits / trials


# %% or_for_and
# base: vectorised
# loses: coverage_rate
# cause: Joins the two comparisons with or, which every interval satisfies.
# hints: coverage_rate=always_covered
def coverage_rate(theta, alpha, beta, n, level, trials):
    covered = []
    for k in np.random.binomial(n, theta, size=trials):
        low, high = coverage_interval(alpha, beta, k, n, level)
        covered.append(theta >= low or theta <= high)
    return np.mean(covered)


# %% lesson_bounds_kept
# base: loops
# loses: plot_probability_path
# cause: Always plots the worked case's interval, 0.45 to 0.55, and ignores low and high.
# hints: plot_probability_path=bounds_ignored
def plot_probability_path(flips, ns, alpha, beta, low, high):
    path = probability_path(flips, ns, alpha, beta, 0.45, 0.55)
    plt.plot(ns, path, marker="o")
    plt.xlabel("n")
    plt.ylabel(f"P({low} <= theta <= {high})")
    plt.show()
