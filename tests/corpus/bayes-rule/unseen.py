# %% skips_last_hypothesis
# base: loops
# loses: evidence, bayes_update
# cause: Loops to len(prior) - 1, so the last hypothesis is left out of the sum.
# hints: evidence=hypothesis_skipped, bayes_update=inherited
def evidence(prior, likelihood):
    return sum(prior[i] * likelihood[i] for i in range(len(prior) - 1))


# %% epsilon_in_denominator
# base: loops
# loses: bayes_update
# cause: Adds a small constant to the evidence, which swamps tiny likelihoods.
# hints: bayes_update=padded_denominator
def bayes_update(prior, likelihood):
    bottom = evidence(prior, likelihood) + 1e-12
    return [p * q / bottom for p, q in zip(prior, likelihood)]


# %% drops_impossible
# base: loops
# loses: bayes_update
# cause: Leaves out hypotheses of zero posterior, so the entries no longer match the prior's.
# hints: bayes_update=repair
def bayes_update(prior, likelihood):
    bottom = evidence(prior, likelihood)
    return [p * q / bottom for p, q in zip(prior, likelihood) if p * q > 0]


# %% whole_parameters
# base: loops
# loses: conjugate_update
# cause: Truncates the posterior's parameters to whole numbers.
# hints: conjugate_update=parameters_truncated
def conjugate_update(alpha, beta, k, n):
    return int(alpha + k), int(beta + n - k)


# %% clipped_grid
# base: loops
# loses: grid_posterior
# cause: Clips the grid away from 0 and 1, which gives mass to impossible values.
# hints: grid_posterior=none
def grid_posterior(grid, prior, k, n):
    import numpy as np

    theta = np.clip(grid, 1e-4, 1 - 1e-4)
    logs = np.log(prior) + k * np.log(theta) + (n - k) * np.log(1 - theta)
    mass = np.exp(logs - logs.max())
    return mass / mass.sum()


# %% floored_prior
# base: loops
# loses: grid_posterior_large
# cause: Adds a floor to the prior before the logarithm, so strong data revives zero weights.
# hints: grid_posterior_large=logs_padded
def grid_posterior(grid, prior, k, n):
    import numpy as np
    from scipy import stats

    logs = np.log(np.array(prior) + 1e-300) + stats.binom.logpmf(k, n, grid)
    mass = np.exp(logs - logs.max())
    return mass / mass.sum()


# %% scaled_before_prior
# base: loops
# loses: grid_posterior_large
# cause: Rescales the likelihood alone, which underflows where the prior rules out its peak.
# hints: grid_posterior_large=overflow
def grid_posterior(grid, prior, k, n):
    import numpy as np
    from scipy import stats

    logs = stats.binom.logpmf(k, n, grid)
    mass = np.exp(logs - logs.max()) * prior
    return mass / mass.sum()


# %% assumes_even_grid
# base: loops
# loses: most_probable
# cause: Turns the peak's index into a value as if the grid ran evenly from 0 to 1.
# hints: most_probable=even_grid_assumed
def most_probable(grid, weights):
    return list(weights).index(max(weights)) / (len(grid) - 1)


# %% plots_likelihood
# base: loops
# loses: plot_grid_posterior
# cause: Draws the binomial likelihood, which is neither mass nor density.
# hints: plot_grid_posterior=grid_not_normalised
def plot_grid_posterior(k, n):
    grid = [i / 999 for i in range(1000)]
    plt.plot(grid, [math.comb(n, k) * t**k * (1 - t) ** (n - k) for t in grid])


# %% plots_against_index
# base: loops
# loses: plot_grid_posterior
# cause: Draws the posterior against the index of the grid point, not against theta.
# hints: plot_grid_posterior=by_index
def plot_grid_posterior(k, n):
    plt.plot(grid_posterior([i / 999 for i in range(1000)], [1] * 1000, k, n))
