# %% mode_for_mean
# base: scipy_stats
# loses: posterior_mean
# cause: Returns the posterior's mode instead of its mean.
# hints: posterior_mean=mode_for_mean
def posterior_mean(alpha, beta, k, n):
    return (alpha + k - 1) / (alpha + beta + n - 2)


# %% worked_prior
# base: tables
# loses: posterior_mean
# cause: Hard-codes a Beta(0.5, 0.5) prior.
# hints: posterior_mean=prior_ignored
def posterior_mean(alpha, beta, k, n):
    return (k + 0.5) / (n + 1)


# %% missing_plus_one
# base: patches
# loses: posterior_variance
# cause: Divides by a + b where the Beta's variance has a + b + 1.
# hints: posterior_variance=last_factor_wrong
def posterior_variance(a0, b0, s, t):
    a, b = a0 + s, b0 + t - s
    return a * b / (a + b) ** 3


# %% rounded_variance
# base: scipy_stats
# loses: posterior_variance
# cause: Rounds to eight decimals, which leaves only two digits at large n.
# hints: posterior_variance=rounded
def posterior_variance(alpha, beta, k, n):
    return round(stats.beta.var(alpha + k, beta + n - k), 8)


# %% variance_as_std
# base: scipy_stats
# loses: concentration_study
# cause: Stores the variance under "std".
# hints: concentration_study=variance_for_std
def concentration_study(flips, ns, alpha, beta):
    laws = posteriors(flips, ns, alpha, beta)
    return dict(mean=[d.mean() for d in laws], std=[d.var() for d in laws], quantiles=[d.ppf(LEVELS) for d in laws])


# %% one_flip_short
# base: scipy_stats
# loses: concentration_study
# cause: Counts the heads in only the first n - 1 flips.
# hints: concentration_study=heads_off_by_one
def concentration_study(flips, ns, alpha, beta):
    ks = [sum(flips[i] for i in range(n - 1)) for n in ns]
    laws = [stats.beta(alpha + k, beta + n - k) for k, n in zip(ks, ns)]
    return dict(mean=[d.mean() for d in laws], std=[d.std() for d in laws], quantiles=[d.ppf(LEVELS) for d in laws])


# %% rounds_to_nearest
# base: loops
# loses: flips_needed
# cause: Rounds to the nearest whole number instead of up.
# hints: flips_needed=rounded_to_nearest
def flips_needed(theta, std):
    return round(theta * (1 - theta) / std**2)


# %% std_not_squared
# base: chatty
# loses: flips_needed
# cause: Divides by the standard deviation instead of its square.
# hints: flips_needed=std_not_squared
def flips_needed(theta, std):
    return math.ceil(theta * (1 - theta) / std)


# %% plots_variance
# base: vectorised
# loses: plot_moments
# cause: Draws the variance where the standard deviation belongs.
# hints: plot_moments=variance_for_std
def plot_moments(y, sizes, a, b):
    h = np.insert(np.cumsum(y), 0, 0)[sizes]
    fig, (left, right) = plt.subplots(1, 2)
    left.plot(sizes, posterior_mean(a, b, h, sizes), label="mean")
    right.plot(sizes, posterior_variance(a, b, h, sizes), label="std")


# %% plots_median
# base: loops
# loses: plot_moments
# cause: Draws the posterior's median where the mean belongs.
# hints: plot_moments=median_for_mean
def plot_moments(flips, ns, alpha, beta):
    result = concentration_study(flips, ns, alpha, beta)
    plt.plot(ns, [row[2] for row in result["quantiles"]], label="mean")
    plt.plot(ns, result["std"], label="std")
    plt.show()


# %% tukey_whiskers
# base: scipy_stats
# loses: plot_boxes
# cause: Draws default box plots of posterior samples, whose whiskers reach 1.5 interquartile ranges, not 5% and 95%.
# hints: plot_boxes=default_whiskers
def plot_boxes(flips, ns, alpha, beta):
    plt.boxplot([d.rvs(5000) for d in posteriors(flips, ns, alpha, beta)], showfliers=False)
    plt.show()


# %% quantiles_of_quantiles
# base: vectorised
# loses: plot_boxes
# cause: Takes the 5th and 95th percentiles of the five quantiles, so the whiskers collapse onto the box.
# hints: plot_boxes=whiskers
# doubt: The hint has the symptom right, but suggests the default whiskers, which this code overrides.
def plot_boxes(*args):
    plt.boxplot(concentration_study(*args)["quantiles"].T, whis=(5, 95), showfliers=False)
