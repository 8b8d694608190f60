# %% tails_exponent
# base: quadrature
# loses: bernoulli_likelihood
# cause: The exponent of 1 - theta is y - 1 instead of 1 - y.
# hints: bernoulli_likelihood=wrong_exponent
def bernoulli_likelihood(outcome, p):
    return p**outcome * (1 - p) ** (outcome - 1)


# %% reversed_comparison
# base: log_space
# loses: simulate_flips
# cause: Compares the wrong way, so heads has probability 1 - theta.
# hints: simulate_flips=heads_and_tails_swapped
def simulate_flips(θ, n):
    return rng.random(n) > θ


# %% seeded_inside
# base: scipy_stats
# loses: simulate_flips
# cause: Seeds inside the function, so every call returns the same flips.
# hints: simulate_flips=repeats
def simulate_flips(theta, n):
    return np.random.default_rng(42).binomial(1, theta, n)


# %% shuffled_quota
# base: loops
# loses: simulate_flips
# cause: Shuffles a fixed number of heads, so the flips are not independent.
# hints: simulate_flips=fixed_number_of_heads
def simulate_flips(theta, n):
    heads = round(theta * n)
    flips = [1] * heads + [0] * (n - heads)
    random.shuffle(flips)
    return flips


# %% forgets_earlier_flips
# base: scipy_stats
# loses: update
# cause: Every update starts again from the prior, so earlier flips are forgotten.
# hints: update=restarts_from_prior
class BetaPosterior(BetaPosterior):
    def __init__(self, alpha, beta):
        self.alpha = self.prior_alpha = alpha
        self.beta = self.prior_beta = beta

    def update(self, flips):
        self.alpha = self.prior_alpha + np.sum(flips)
        self.beta = self.prior_beta + len(flips) - np.sum(flips)


# %% all_flips_to_beta
# base: tables
# loses: update
# cause: Adds the number of flips to beta instead of the number of tails.
# hints: update=all_flips_as_tails
class BetaPosterior(BetaPosterior):
    def update(self, flips):
        self.alpha += np.sum(flips)
        self.beta += len(flips)


# %% unnormalised_pdf
# base: log_space
# loses: pdf
# cause: Leaves out the Beta function, so the density does not integrate to 1.
# hints: pdf=constant_missing
class BetaPosterior(BetaPosterior):
    def pdf(self, θ):
        return θ ** (self.alpha - 1) * (1 - θ) ** (self.beta - 1)


# %% frozen_prior
# base: zoomed
# loses: pdf
# cause: Freezes the distribution in the constructor, so pdf stays the prior's after an update.
# hints: pdf=PriorForEver
class BetaPosterior(BetaPosterior):
    def __init__(self, alpha, beta):
        self.alpha, self.beta = alpha, beta
        self.law = Beta(alpha, beta)

    def pdf(self, p):
        return self.law.pdf(p)


# %% missing_plus_one
# base: loops
# loses: moments
# cause: The variance divides by alpha + beta where it should divide by alpha + beta + 1.
# hints: moments=last_factor_wrong
class BetaPosterior(BetaPosterior):
    def std(self):
        return math.sqrt(self.alpha * self.beta / (self.alpha + self.beta) ** 3)


# %% variance_as_std
# base: scipy_stats
# loses: moments
# cause: std returns the variance.
# hints: moments=variance_for_std
class BetaPosterior(BetaPosterior):
    def std(self):
        return self.law.var()


# %% counts_flips_again
# base: loops
# loses: plot_posteriors
# cause: Updates one object with each whole prefix, so the early flips are counted again for every curve.
# hints: plot_posteriors=flips_counted_again
def plot_posteriors(flips, ns, alpha, beta):
    grid = [i / 500 for i in range(1, 500)]
    posterior = BetaPosterior(alpha, beta)
    for n in ns:
        posterior.update(flips[:n])
        plt.plot(grid, posterior.pdf(grid))
    plt.show()


# %% plots_worked_prior
# base: scipy_stats
# loses: plot_posteriors
# cause: Always starts from the worked case's Beta(0.5, 0.5) prior.
# hints: plot_posteriors=prior_ignored
def plot_posteriors(flips, ns, alpha, beta):
    x = np.linspace(0.001, 0.999, 500)
    for n in ns:
        plt.plot(x, BetaPosterior(0.5, 0.5).update(flips[:n]).pdf(x))
