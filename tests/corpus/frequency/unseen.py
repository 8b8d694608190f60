# %% zero_at_the_ends
# base: loops
# loses: binomial_pmf
# cause: Returns 0 whenever theta is 0 or 1, even for the certain count.
# hints: binomial_pmf=certain_coin_ruled_out
def binomial_pmf(k, n, theta):
    if theta in (0, 1):
        return 0.0
    return math.comb(n, k) * theta**k * (1 - theta) ** (n - k)


def indicator_variance(k, n, theta):
    p = math.comb(n, k) * theta**k * (1 - theta) ** (n - k)
    return p * (1 - p)


# %% percent_coin
# base: loops
# loses: draw
# cause: Flips with randint(0, 100) < 100 theta, which has 101 outcomes, so even theta = 1 gives tails.
# hints: draw=none
class Frequentist(Frequentist):
    def draw(self):
        self.counts = [sum(random.randint(0, 100) < 100 * self.theta for _ in range(self.n)) for _ in range(self.I)]
        return self.counts


# %% rounded_normal
# base: loops
# loses: draw, compare
# cause: Draws each count from a rounded normal approximation instead of flipping.
# hints: draw=none, compare=inherited
class Frequentist(Frequentist):
    def draw(self):
        mean, spread = self.n * self.theta, math.sqrt(self.n * self.theta * (1 - self.theta))
        self.counts = [min(self.n, max(0, round(random.gauss(mean, spread)))) for _ in range(self.I)]
        return self.counts


# %% overlapping_sequences
# base: loops
# loses: draw
# cause: Slices one run of flips at i instead of i * n, so the sequences overlap.
# hints: draw=order
class Frequentist(Frequentist):
    def draw(self):
        flips = [random.random() < self.theta for _ in range(self.n * self.I)]
        self.counts = [sum(flips[i : i + self.n]) for i in range(self.I)]
        return self.counts


# %% short_bincount
# base: loops
# loses: fraction
# cause: Indexes a bincount that ends at the largest count seen, so a larger k raises.
# hints: fraction=raised
class Frequentist(Frequentist):
    def fraction(self, k):
        import numpy as np

        return np.bincount(self.counts)[k] / self.I


def share(coin, k):
    return coin.counts.count(k) / coin.I


def compare(settings, k):
    coins = [Frequentist(*setting) for setting in settings]
    for coin in coins:
        coin.draw()
    return [binomial_pmf(k, c.n, c.theta) for c in coins], [share(c, k) for c in coins]


def plot_comparison(theta, n, I):
    coin = Frequentist(theta, n, I)
    coin.draw()
    plt.plot([binomial_pmf(k, n, theta) for k in range(n + 1)])
    plt.plot([share(coin, k) for k in range(n + 1)])


# %% rounded_variance
# base: loops
# loses: indicator_variance
# cause: Rounds the variance to eight places, which loses the small ones.
# hints: indicator_variance=rounded
def indicator_variance(k, n, theta):
    p = binomial_pmf(k, n, theta)
    return round(p * (1 - p), 8)


# %% fixed_repeats
# base: loops
# loses: compare
# cause: Simulates 1,000 sequences for every setting, whatever its I.
# hints: compare=rounded
# says: some fixed number
def compare(settings, k):
    coins = [Frequentist(theta, n, 1000) for theta, n, _ in settings]
    for coin in coins:
        coin.draw()
    return [binomial_pmf(k, c.n, c.theta) for c in coins], [c.fraction(k) for c in coins]


# %% rounded_theory
# base: loops
# loses: compare
# cause: Rounds the expected count to a whole number instead of simulating.
# hints: compare=theory
def compare(settings, k):
    theory = [binomial_pmf(k, n, theta) for theta, n, _ in settings]
    return theory, [round(p * I) / I for p, (_, _, I) in zip(theory, settings)]


# %% last_bin_merged
# base: loops
# loses: plot_comparison
# cause: Ends the histogram's edges at n, so the counts n - 1 and n share one bar.
# hints: plot_comparison=last_bins_merged
def plot_comparison(theta, n, I):
    plt.hist(Frequentist(theta, n, I).draw(), bins=range(n + 1), density=True, align="left")
    plt.plot([binomial_pmf(k, n, theta) for k in range(n + 1)], "o")


# %% stops_before_n
# base: loops
# loses: plot_comparison
# cause: Draws k from 0 to n - 1, leaving out all heads.
# hints: plot_comparison=end_left_out
def plot_comparison(theta, n, I):
    coin = Frequentist(theta, n, I)
    coin.draw()
    plt.plot([binomial_pmf(k, n, theta) for k in range(n)])
    plt.plot([coin.fraction(k) for k in range(n)], "x")
