# %% average_likelihood
# base: vectorised
# loses: evidence
# cause: Averages the likelihoods, which ignores the prior.
# hints: evidence=likelihoods_averaged
def evidence(p, lik):
    return np.mean(lik)


# %% two_hypotheses
# base: tables
# loses: evidence
# cause: Sums over the first two hypotheses only.
# hints: evidence=hypothesis_skipped
def evidence(prior, likelihood):
    return prior[0] * likelihood[0] + prior[1] * likelihood[1]


# %% divides_by_likelihoods
# base: loops
# loses: bayes_update
# cause: Divides by the sum of the likelihoods instead of the evidence.
# hints: bayes_update=likelihoods_summed
def bayes_update(prior, likelihood):
    return [p * q / sum(likelihood) for p, q in zip(prior, likelihood)]


# %% rounded_posterior
# base: scipy_stats
# loses: bayes_update
# cause: Rounds the posterior to four decimals.
# hints: bayes_update=rounded
def bayes_update(prior, likelihood):
    return np.round(prior * likelihood / evidence(prior, likelihood), 4)


# %% swapped_counts
# base: loops
# loses: conjugate_update
# cause: Adds the heads to beta and the tails to alpha.
# hints: conjugate_update=heads_and_tails_swapped
def conjugate_update(alpha, beta, k, n):
    return alpha + n - k, beta + k


# %% worked_case_prior
# base: exact
# loses: conjugate_update
# cause: Hard-codes the worked case's Beta(2, 2) prior.
# hints: conjugate_update=prior_dropped
def conjugate_update(a, b, h, total):
    return 2 + h, 2 + total - h


# %% plain_product
# base: scipy_stats
# loses: grid_posterior_large
# cause: Multiplies raw powers, which underflow to zero for large n.
# hints: grid_posterior_large=underflow
def grid_posterior(grid, prior, k, n):
    joint = prior * grid**k * (1 - grid) ** (n - k)
    return joint / joint.sum()


# %% prior_not_logged
# base: log_space
# loses: grid_posterior, grid_posterior_large
# cause: Adds the prior weights, not their logarithms, to the log likelihood.
# hints: grid_posterior=prior_not_logged, grid_posterior_large=prior_not_logged
def grid_posterior(grid, prior, k, n):
    joint = prior + xlogy(k, grid) + xlog1py(n - k, -grid)
    return np.exp(joint - logsumexp(joint))


# %% density_not_mass
# base: scipy_stats
# loses: grid_posterior, grid_posterior_large
# cause: Normalises the area under the curve to 1, so it returns a density instead of masses.
# hints: grid_posterior=density_for_mass, grid_posterior_large=density_for_mass
def grid_posterior(grid, prior, k, n):
    logs = stats.binom.logpmf(k, n, grid) + np.log(prior)
    height = np.exp(logs - logs.max())
    return height / np.trapezoid(height, grid)


# %% position_as_theta
# base: vectorised
# loses: most_probable
# cause: Turns the best position into a value as if every grid were evenly spaced over [0, 1].
# hints: most_probable=even_grid_assumed
def most_probable(thetas, w):
    return w.argmax() / (len(thetas) - 1)


# %% plots_likelihood
# base: scipy_stats
# loses: plot_grid_posterior
# cause: Draws the binomial likelihood, which is neither a mass nor a density in theta.
# hints: plot_grid_posterior=grid_not_normalised
def plot_grid_posterior(k, n):
    x = np.linspace(0, 1, 1000)
    plt.plot(x, stats.binom.pmf(k, n, x), label="posterior")
    plt.show()


# %% plots_worked_case
# base: loops
# loses: plot_grid_posterior
# cause: Always draws the worked case of 7 heads in 10.
# hints: plot_grid_posterior=worked_case_drawn
def plot_grid_posterior(k, n):
    grid = [i / 999 for i in range(1000)]
    plt.plot(grid, grid_posterior(grid, [1] * 1000, 7, 10))
    plt.title(f"{k} heads in {n}")
    plt.show()
