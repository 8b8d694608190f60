# %% mode_for_mean
# base: scipy_stats
# loses: posterior_mean
# cause: Uses the formula for the posterior's mode instead of its mean.
# hints: posterior_mean=mode_for_mean
def posterior_mean(alpha, beta, k, n):
    return (alpha + k - 1) / (alpha + beta + n - 2)


# %% plus_one_dropped
# base: loops
# loses: posterior_variance, concentration_study, plot_moments
# cause: Leaves the + 1 out of the last factor of the variance's denominator.
# hints: posterior_variance=last_factor_wrong, concentration_study=inherited, plot_moments=inherited
def posterior_variance(alpha, beta, k, n):
    a = alpha + k
    b = beta + n - k
    return a * b / ((a + b) ** 2 * (a + b))


# %% denominator_brackets
# base: scipy_stats
# loses: posterior_variance
# cause: Omits the brackets round the denominator, so it multiplies by a + b + 1 instead of dividing.
# hints: posterior_variance=denominator_wrong
def posterior_variance(alpha, beta, k, n):
    a = alpha + k
    b = beta + n - k
    return a * b / (a + b) ** 2 * (a + b + 1)


# %% variance_under_std
# base: loops
# loses: concentration_study, plot_moments
# cause: Stores the variance under "std" without taking its square root.
# hints: concentration_study=variance_for_std, plot_moments=variance_for_std
def concentration_study(flips, ns, alpha, beta):
    means, stds, quantiles = [], [], []
    for n in ns:
        k = flips[:n].sum()
        means.append(posterior_mean(alpha, beta, k, n))
        stds.append(posterior_variance(alpha, beta, k, n))
        quantiles.append(betaincinv(alpha + k, beta + n - k, [0.05, 0.25, 0.5, 0.75, 0.95]))
    return {"mean": means, "std": stds, "quantiles": quantiles}


# %% one_flip_too_many
# base: scipy_stats
# loses: concentration_study
# cause: Counts the heads in the first n + 1 flips instead of the first n.
# hints: concentration_study=heads_off_by_one
def concentration_study(flips, ns, alpha, beta):
    study = {"mean": [], "std": [], "quantiles": []}
    for n in ns:
        k = np.sum(flips[: n + 1])
        law = stats.beta(alpha + k, beta + n - k)
        study["mean"].append(law.mean())
        study["std"].append(law.std())
        study["quantiles"].append(law.ppf(LEVELS))
    return study


# %% rounds_to_nearest
# base: vectorised
# loses: flips_needed
# cause: Rounds to the nearest whole number instead of up, so it is often one flip short.
# hints: flips_needed=rounded_to_nearest
def flips_needed(theta, std):
    return round(theta * (1 - theta) / std**2)


# %% caret_for_power
# base: loops
# loses: flips_needed
# cause: Squares with ^, which is exclusive or in Python and raises TypeError on a float.
# hints: flips_needed=caret
def flips_needed(theta, std):
    return math.ceil(theta * (1 - theta) / (std ^ 2))


# %% mean_in_both_panels
# base: loops
# loses: plot_moments
# cause: The second panel was copied from the first and still draws the mean, so the spread is never shown.
# hints: plot_moments=none
def plot_moments(flips, ns, alpha, beta):
    study = concentration_study(flips, ns, alpha, beta)
    fig, (left, right) = plt.subplots(1, 2)
    left.plot(ns, study["mean"], "o-")
    left.set_title("posterior mean")
    right.plot(ns, study["mean"], "o-")
    right.set_title("posterior standard deviation")
    plt.show()


# %% default_whiskers
# base: scipy_stats
# loses: plot_boxes
# cause: Box-plots posterior samples with the default whiskers, at 1.5 box lengths rather than at 5% and 95%.
# hints: plot_boxes=default_whiskers
def plot_boxes(flips, ns, alpha, beta):
    samples = [law.rvs(10000) for law in posteriors(flips, ns, alpha, beta)]
    plt.boxplot(samples, showfliers=False)
    plt.xticks(range(1, len(ns) + 1), ns)
    plt.show()


# %% box_per_quantile
# base: vectorised
# loses: plot_boxes
# cause: Passes the quantile table untransposed, so boxplot draws one box per quantile level instead of one per n.
# hints: plot_boxes=none
def plot_boxes(flips, ns, alpha, beta):
    study = concentration_study(flips, ns, alpha, beta)
    plt.boxplot(np.array(study["quantiles"]), whis=(0, 100))
    plt.xlabel("n")
    plt.show()
