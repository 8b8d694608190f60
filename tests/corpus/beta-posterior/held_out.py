# %% exponent_without_brackets
# base: loops
# loses: bernoulli_likelihood
# cause: Writes the exponent 1 - y without brackets, so y is subtracted from the product.
# hints: bernoulli_likelihood=repair
def bernoulli_likelihood(y, theta):
    return theta**y * (1 - theta) ** 1 - y


# %% probabilities_in_wrong_order
# base: scipy_stats
# loses: simulate_flips
# cause: Gives the probability theta to 0 rather than to 1.
# hints: simulate_flips=heads_and_tails_swapped
def simulate_flips(theta, n):
    return np.random.choice([0, 1], size=n, p=[theta, 1 - theta])


# %% one_flip_repeated
# base: loops
# loses: simulate_flips
# cause: Draws the random number once, before the loop, so all the flips are the same.
# hints: simulate_flips=one_draw
def simulate_flips(theta, n):
    u = random.random()
    flips = []
    for _ in range(n):
        flips.append(1 if u < theta else 0)
    return flips


# %% restarts_from_prior
# base: scipy_stats
# loses: update
# cause: Each update starts again from the prior, so earlier flips are forgotten.
# hints: update=restarts_from_prior
class BetaPosterior:
    def __init__(self, alpha, beta):
        self.alpha = alpha
        self.beta = beta
        self.prior = (alpha, beta)

    def update(self, flips):
        heads = np.sum(flips)
        self.alpha = self.prior[0] + heads
        self.beta = self.prior[1] + len(flips) - heads

    def pdf(self, theta):
        return stats.beta.pdf(theta, self.alpha, self.beta)

    def mean(self):
        return self.alpha / (self.alpha + self.beta)

    def std(self):
        return stats.beta.std(self.alpha, self.beta)


# %% returns_without_storing
# base: scipy_stats
# loses: update
# cause: Returns the new parameters from local variables and never changes the attributes.
# hints: update=state_not_kept
class BetaPosterior:
    def __init__(self, alpha, beta):
        self.alpha = alpha
        self.beta = beta

    def update(self, flips):
        heads = np.sum(flips)
        alpha = self.alpha + heads
        beta = self.beta + len(flips) - heads
        return alpha, beta

    def pdf(self, theta):
        return stats.beta.pdf(theta, self.alpha, self.beta)

    def mean(self):
        return self.alpha / (self.alpha + self.beta)

    def std(self):
        return stats.beta.std(self.alpha, self.beta)


# %% constant_upside_down
# base: scipy_stats
# loses: pdf
# cause: Multiplies by the Beta function instead of dividing by it.
# hints: pdf=constant_upside_down
class BetaPosterior:
    def __init__(self, alpha, beta):
        self.alpha = alpha
        self.beta = beta

    def update(self, flips):
        self.alpha += np.sum(flips)
        self.beta += len(flips) - np.sum(flips)

    def pdf(self, theta):
        from scipy.special import beta as beta_function

        a, b = self.alpha, self.beta
        return beta_function(a, b) * theta ** (a - 1) * (1 - theta) ** (b - 1)

    def mean(self):
        return self.alpha / (self.alpha + self.beta)

    def std(self):
        return stats.beta.std(self.alpha, self.beta)


# %% frozen_at_prior
# base: scipy_stats
# loses: pdf
# cause: Builds the distribution once in the constructor, so pdf stays the prior's after an update.
# hints: pdf=PriorForEver
class BetaPosterior:
    def __init__(self, alpha, beta):
        self.alpha = alpha
        self.beta = beta
        self.dist = stats.beta(alpha, beta)

    def update(self, flips):
        self.alpha += np.sum(flips)
        self.beta += len(flips) - np.sum(flips)

    def pdf(self, theta):
        return self.dist.pdf(theta)

    def mean(self):
        return self.alpha / (self.alpha + self.beta)

    def std(self):
        return stats.beta.std(self.alpha, self.beta)


# %% variance_for_std
# base: scipy_stats
# loses: moments
# cause: Forgets the square root, so std returns the variance.
# hints: moments=variance_for_std
class BetaPosterior:
    def __init__(self, alpha, beta):
        self.alpha = alpha
        self.beta = beta

    def update(self, flips):
        self.alpha += np.sum(flips)
        self.beta += len(flips) - np.sum(flips)

    def pdf(self, theta):
        return stats.beta.pdf(theta, self.alpha, self.beta)

    def mean(self):
        return self.alpha / (self.alpha + self.beta)

    def std(self):
        a, b = self.alpha, self.beta
        return a * b / ((a + b) ** 2 * (a + b + 1))


# %% flips_counted_again
# base: loops
# loses: plot_posteriors
# cause: Updates one object with every prefix in turn, so the early flips are counted several times.
# hints: plot_posteriors=flips_counted_again
# says: count the early flips again
def plot_posteriors(flips, ns, alpha, beta):
    grid = [i / 500 for i in range(1, 500)]
    posterior = BetaPosterior(alpha, beta)
    for n in ns:
        posterior.update(flips[:n])
        plt.plot(grid, posterior.pdf(grid), label=f"n = {n}")
    plt.legend()
    plt.show()


# %% plot_after_loop
# base: scipy_stats
# loses: plot_posteriors
# cause: The plot call is outside the loop, so only the last posterior is drawn.
# hints: plot_posteriors=left_out
def plot_posteriors(flips, ns, alpha, beta):
    x = np.linspace(0.001, 0.999, 500)
    for n in ns:
        posterior = BetaPosterior(alpha, beta)
        posterior.update(flips[:n])
        density = posterior.pdf(x)
    plt.plot(x, density, label=f"n = {n}")
    plt.legend()
    plt.show()
