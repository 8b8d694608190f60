# %% average_likelihood
# base: vectorised
# loses: evidence
# cause: Averages the likelihoods equally instead of weighting them by the prior.
# hints: evidence=likelihoods_averaged
def evidence(prior, likelihood):
    return sum(likelihood) / len(likelihood)


# %% total_overwritten
# base: loops
# loses: evidence, bayes_update
# cause: Writes = for += in the loop, so only the last hypothesis counts.
# hints: evidence=one_term_only, bayes_update=inherited
def evidence(prior, likelihood):
    total = 0
    for p, lik in zip(prior, likelihood):
        total = p * lik
    return total


# %% divides_by_likelihood_sum
# base: scipy_stats
# loses: bayes_update
# cause: Divides by the sum of the likelihoods instead of by the evidence.
# hints: bayes_update=likelihoods_summed
def bayes_update(prior, likelihood):
    return prior * likelihood / np.sum(likelihood)


# %% normalises_while_changing
# base: loops
# loses: bayes_update
# cause: Recomputes the sum inside the loop that is dividing the entries, so each has a different denominator.
# hints: bayes_update=evidence_changes_midway
def bayes_update(prior, likelihood):
    posterior = [p * lik for p, lik in zip(prior, likelihood)]
    for i in range(len(posterior)):
        posterior[i] = posterior[i] / sum(posterior)
    return posterior


# %% all_flips_as_tails
# base: loops
# loses: conjugate_update
# cause: Adds the number of flips to beta instead of the number of tails.
# hints: conjugate_update=all_flips_as_tails
def conjugate_update(alpha, beta, k, n):
    new_alpha = alpha + k
    new_beta = beta + n
    return new_alpha, new_beta


# %% exp_without_shift
# base: scipy_stats
# loses: grid_posterior_large
# cause: Exponentiates the log likelihood without subtracting its maximum, so it still underflows for large n.
# hints: grid_posterior_large=underflow
def grid_posterior(grid, prior, k, n):
    from scipy.special import xlogy

    log_likelihood = xlogy(k, grid) + xlogy(n - k, 1 - grid)
    posterior = prior * np.exp(log_likelihood)
    return posterior / posterior.sum()


# %% prior_not_logged
# base: vectorised
# loses: grid_posterior, grid_posterior_large
# cause: Adds the prior itself, not its logarithm, to the log likelihood.
# hints: grid_posterior=prior_not_logged, grid_posterior_large=prior_not_logged
def grid_posterior(grid, prior, k, n):
    from scipy.stats import binom

    log_posterior = binom.logpmf(k, n, grid) + prior
    posterior = np.exp(log_posterior - log_posterior.max())
    return posterior / posterior.sum()


# %% density_for_mass
# base: scipy_stats
# loses: grid_posterior, grid_posterior_large
# cause: Normalises the area under the curve to 1, which gives a density rather than masses that sum to 1.
# hints: grid_posterior=density_for_mass, grid_posterior_large=density_for_mass
def grid_posterior(grid, prior, k, n):
    log_posterior = stats.binom.logpmf(k, n, grid) + np.log(prior)
    posterior = np.exp(log_posterior - np.max(log_posterior))
    step = grid[1] - grid[0]
    return posterior / (posterior.sum() * step)


# %% best_weight_never_updated
# base: loops
# loses: most_probable
# cause: Never updates the best weight so far, so it returns the last grid value that beats the first weight.
# hints: most_probable=weights_ignored
# doubt: The hint's advice is right, but this code does not always return the last value, as it says.
def most_probable(grid, weights):
    best_theta = grid[0]
    best_weight = weights[0]
    for theta, weight in zip(grid, weights):
        if weight > best_weight:
            best_theta = theta
    return best_theta


# %% plots_likelihood
# base: scipy_stats
# loses: plot_grid_posterior
# cause: Draws prior times likelihood without normalising, which is neither a mass nor a density.
# hints: plot_grid_posterior=grid_not_normalised
def plot_grid_posterior(k, n):
    grid = np.linspace(0, 1, 1000)
    prior = np.ones(1000)
    plt.plot(grid, prior * stats.binom.pmf(k, n, grid))
    plt.xlabel("theta")
    plt.ylabel("posterior")
    plt.show()
