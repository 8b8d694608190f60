# %%
import math
import random
import matplotlib.pyplot as plt


# %%
def beta_cdf(x, a, b):
    if x <= 0:
        return 0.0
    if x >= 1:
        return 1.0
    if x > (a + 1) / (a + b + 2):
        return 1 - lower_tail(1 - x, b, a)
    return lower_tail(x, a, b)


def lower_tail(x, a, b):
    # The continued fraction, summed from its far end
    total = 1.0
    for m in range(100 + int(math.sqrt(min(a, b))), -1, -1):
        total = 1 - (a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)) / total
        if m > 0:
            total = 1 + m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m)) / total
    log_front = math.lgamma(a + b) - math.lgamma(a + 1) - math.lgamma(b) + a * math.log(x) + b * math.log1p(-x)
    return math.exp(log_front) / total


def beta_quantile(q, a, b):
    left, right = 0.0, 1.0
    while right - left > 1e-11 * right and right > 1e-300:
        middle = (left + right) / 2
        if beta_cdf(middle, a, b) < q:
            left = middle
        else:
            right = middle
    return right


# %%
def coverage_interval(alpha, beta, k, n, level):
    tail = (1 - level) / 2
    return beta_quantile(tail, alpha + k, beta + n - k), beta_quantile(1 - tail, alpha + k, beta + n - k)


def interval_probability(alpha, beta, k, n, low, high):
    return beta_cdf(high, alpha + k, beta + n - k) - beta_cdf(low, alpha + k, beta + n - k)


def probability_path(flips, ns, alpha, beta, low, high):
    path = []
    for n in ns:
        path.append(interval_probability(alpha, beta, sum(flips[:n]), n, low, high))
    return path


# %%
def coverage_rate(theta, alpha, beta, n, level, trials):
    known = {}
    hits = 0
    for _ in range(trials):
        k = sum(random.random() < theta for _ in range(n))
        if k not in known:
            known[k] = coverage_interval(alpha, beta, k, n, level)
        if known[k][0] <= theta <= known[k][1]:
            hits += 1
    return hits / trials


# %%
def plot_probability_path(flips, ns, alpha, beta, low, high):
    plt.plot(probability_path(flips, ns, alpha, beta, low, high), "o-")
    plt.xticks(range(len(ns)), ns)
    plt.show()
