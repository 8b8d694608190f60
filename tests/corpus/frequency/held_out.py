# %% one_sequence_only
# base: loops
# loses: binomial_pmf, indicator_variance, compare, plot_comparison
# cause: Leaves out the binomial coefficient, giving the probability of one particular sequence.
# hints: binomial_pmf=no_coefficient, indicator_variance=inherited, compare=inherited, plot_comparison=inherited
def binomial_pmf(k, n, theta):
    return theta**k * (1 - theta) ** (n - k)


# %% factorial_brackets
# base: scipy_stats
# loses: binomial_pmf
# cause: Omits the brackets round the coefficient's denominator, so it multiplies by (n - k)! instead of dividing.
# hints: binomial_pmf=brackets_missing
def binomial_pmf(k, n, theta):
    from math import factorial

    ways = factorial(n) / factorial(k) * factorial(n - k)
    return ways * theta**k * (1 - theta) ** (n - k)


# %% seed_in_draw
# base: vectorised
# loses: draw
# cause: Seeds the generator inside draw, so every draw of one object repeats the same flips.
# hints: draw=repeats
class Frequentist:
    def __init__(self, theta, n, I):
        self.theta, self.n, self.I = theta, n, I

    def draw(self):
        np.random.seed(42)
        self.counts = np.random.binomial(self.n, self.theta, self.I)
        return self.counts

    def fraction(self, k):
        return np.mean(self.counts == k)


# %% counts_tails
# base: loops
# loses: draw, compare, plot_comparison
# cause: Calls a flip heads when the random number is above theta, so heads has probability 1 - theta.
# hints: draw=tails_counted, compare=inherited, plot_comparison=inherited
class Frequentist:
    def __init__(self, theta, n, I):
        self.theta, self.n, self.I = theta, n, I

    def draw(self):
        self.counts = []
        for _ in range(self.I):
            flips = [random.random() > self.theta for _ in range(self.n)]
            self.counts.append(sum(flips))
        return self.counts

    def fraction(self, k):
        return self.counts.count(k) / self.I


# %% list_compared_with_number
# base: scipy_stats
# loses: fraction
# cause: Compares a plain list with k as if it were an array, which is simply False, so every fraction is 0.
# hints: fraction=always_zero
class Frequentist:
    def __init__(self, theta, n, I):
        self.theta, self.n, self.I = theta, n, I

    def draw(self):
        self.counts = [np.random.binomial(self.n, self.theta) for _ in range(self.I)]
        return self.counts

    def fraction(self, k):
        return np.sum(self.counts == k) / self.I


# %% fraction_draws_again
# base: vectorised
# loses: fraction
# cause: Runs a new simulation inside fraction instead of using the latest draw.
# hints: fraction=draws_again
class Frequentist:
    def __init__(self, theta, n, I):
        self.theta, self.n, self.I = theta, n, I

    def draw(self):
        return rng.binomial(self.n, self.theta, size=self.I)

    def fraction(self, k):
        counts = self.draw()
        return np.sum(counts == k) / self.I


# %% variance_of_count
# base: loops
# loses: indicator_variance
# cause: Gives the variance of the number of heads instead of that of the indicator of k heads.
# hints: indicator_variance=variance_of_flips
def indicator_variance(k, n, theta):
    return n * theta * (1 - theta)


# %% return_inside_loop
# base: loops
# loses: compare
# cause: The return is indented into the loop, so only the first setting is compared.
# hints: compare=one_setting_only
def compare(settings, k):
    theoretical = []
    simulated = []
    for theta, n, I in settings:
        experiment = Frequentist(theta, n, I)
        experiment.draw()
        theoretical.append(binomial_pmf(k, n, theta))
        simulated.append(experiment.fraction(k))
        return theoretical, simulated


# %% one_list_two_names
# base: vectorised
# loses: compare
# cause: Binds both names to one list, so each result holds the theoretical and simulated values interleaved.
# hints: compare=length
def compare(settings, k):
    theoretical = simulated = []
    for theta, n, I in settings:
        experiment = Frequentist(theta, n, I)
        experiment.draw()
        theoretical.append(binomial_pmf(k, n, theta))
        simulated.append(experiment.fraction(k))
    return theoretical, simulated


# %% stops_before_n
# base: loops
# loses: plot_comparison
# cause: Uses range(n), so both series leave out k = n.
# hints: plot_comparison=end_left_out
def plot_comparison(theta, n, I):
    experiment = Frequentist(theta, n, I)
    experiment.draw()
    ks = list(range(n))
    plt.bar(ks, [experiment.fraction(k) for k in ks], label="simulated")
    plt.plot(ks, [binomial_pmf(k, n, theta) for k in ks], "ro-", label="theory")
    plt.legend()
    plt.show()
