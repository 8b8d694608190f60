# %% through_logarithms
# base: loops
# loses: bernoulli_likelihood
# cause: Takes logarithms of theta and 1 - theta, which fails at 0 and 1.
# hints: bernoulli_likelihood=log_of_zero
def bernoulli_likelihood(y, theta):
    return math.exp(y * math.log(theta) + (1 - y) * math.log(1 - theta))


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


# %% generator_seeded_by_clock
# base: loops
# loses: simulate_flips
# cause: Seeds each call with the day's number, so calls repeat their flips.
# hints: simulate_flips=repeats
def simulate_flips(theta, n):
    import datetime

    rng = random.Random(datetime.date.today().toordinal())
    return [int(rng.random() < theta) for _ in range(n)]


# %% history_counted_again
# base: loops
# loses: update
# cause: Keeps every flip and adds the whole history at each update.
# hints: update=old_flips_again
class BetaPosterior(BetaPosterior):
    def update(self, flips):
        self.seen = getattr(self, "seen", []) + list(flips)
        self.alpha += sum(self.seen)
        self.beta += len(self.seen) - sum(self.seen)


# %% density_frozen_at_prior
# base: loops
# loses: pdf
# cause: Builds the distribution once in the constructor, so pdf ignores updates.
# hints: pdf=PriorForEver
class BetaPosterior(BetaPosterior):
    def __init__(self, alpha, beta):
        from scipy import stats

        self.alpha, self.beta = alpha, beta
        self.distribution = stats.beta(alpha, beta)

    def pdf(self, theta):
        return self.distribution.pdf(theta)


def plot_posteriors(flips, ns, alpha, beta):
    grid = [i / 500 for i in range(1, 500)]
    for n in ns:
        k = sum(flips[:n])
        plt.plot(grid, BetaPosterior(alpha + k, beta + n - k).pdf(grid))


# %% cached_mean
# base: loops
# loses: moments
# cause: Caches the mean at its first call, so it goes stale after a later update.
# hints: moments=none
class BetaPosterior(BetaPosterior):
    def mean(self):
        if not hasattr(self, "known_mean"):
            self.known_mean = self.alpha / (self.alpha + self.beta)
        return self.known_mean


# %% std_without_one
# base: loops
# loses: moments
# cause: Leaves the + 1 out of the variance's denominator.
# hints: moments=last_factor_wrong
class BetaPosterior(BetaPosterior):
    def std(self):
        return math.sqrt(self.mean() * (1 - self.mean()) / (self.alpha + self.beta))


# %% skips_the_prior
# base: loops
# loses: plot_posteriors
# cause: Draws no curve for n = 0.
# hints: plot_posteriors=left_out
def plot_posteriors(flips, ns, alpha, beta):
    grid = [i / 500 for i in range(1, 500)]
    for n in ns:
        if n:
            posterior = BetaPosterior(alpha, beta)
            posterior.update(flips[:n])
            plt.plot(grid, posterior.pdf(grid))


# %% last_flips
# base: loops
# loses: plot_posteriors
# cause: Uses the last n flips instead of the first n.
# hints: plot_posteriors=wrong_end_of_flips
def plot_posteriors(flips, ns, alpha, beta):
    grid = [i / 500 for i in range(1, 500)]
    for n in ns:
        posterior = BetaPosterior(alpha, beta)
        posterior.update(flips[len(flips) - n :])
        plt.plot(grid, posterior.pdf(grid))


# %% ten_point_grid
# base: loops
# loses: plot_posteriors
# cause: Draws each density on ten points, too few to show a narrow peak.
# hints: plot_posteriors=sparse
def plot_posteriors(flips, ns, alpha, beta):
    grid = [(i + 0.5) / 10 for i in range(10)]
    for n in ns:
        posterior = BetaPosterior(alpha, beta)
        posterior.update(flips[:n])
        plt.plot(grid, posterior.pdf(grid))
