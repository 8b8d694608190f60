# %%
import math
import matplotlib.pyplot as plt


# %%
def evidence(prior, likelihood):
    total = 0
    for i in range(len(prior)):
        total += prior[i] * likelihood[i]
    return total


def bayes_update(prior, likelihood):
    bottom = evidence(prior, likelihood)
    return [prior[i] * likelihood[i] / bottom for i in range(len(prior))]


# %%
def conjugate_update(alpha, beta, k, n):
    return alpha + k, beta + n - k


# %%
def grid_posterior(grid, prior, k, n):
    logs = []
    for theta, weight in zip(grid, prior):
        if weight == 0 or (theta == 0 and k > 0) or (theta == 1 and k < n):
            logs.append(-math.inf)
            continue
        value = math.log(weight)
        if k > 0:
            value += k * math.log(theta)
        if k < n:
            value += (n - k) * math.log(1 - theta)
        logs.append(value)
    top = max(logs)
    masses = [math.exp(value - top) for value in logs]
    total = sum(masses)
    return [mass / total for mass in masses]


# %%
def most_probable(grid, weights):
    best = 0
    for i in range(len(weights)):
        if weights[i] > weights[best]:
            best = i
    return grid[best]


# %%
def plot_grid_posterior(k, n):
    grid = [i / 999 for i in range(1000)]
    plt.plot(grid, grid_posterior(grid, [1] * 1000, k, n))
    plt.xlabel("theta")
    plt.show()


plot_grid_posterior(7, 10)
