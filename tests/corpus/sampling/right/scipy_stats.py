# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

rng = np.random.default_rng(7)


# %%
def log_posterior(theta, alpha, beta, k, n):
    return stats.beta.logpdf(theta, alpha + k, beta + n - k) if 0 < theta < 1 else -np.inf


# %%
def metropolis(log_density, start, step, n):
    chain = np.empty(n)
    for i, z in enumerate(stats.norm.rvs(size=n, random_state=rng)):
        chance = np.exp(min(0, log_density(start + step * z) - log_density(start)))
        chain[i] = start = start + step * z * rng.binomial(1, chance)
    return pd.Series(chain)


# %%
def largest_gap(draws, a, b, grid):
    return np.linalg.norm(stats.ecdf(draws).cdf.evaluate(grid) - stats.beta(a, b).cdf(grid), np.inf)


# %%
def plot_draws(draws, a, b):
    figure, ax = plt.subplots()
    x = np.linspace(0.001, 0.999, 500)
    ax.plot(x, stats.beta(a, b).pdf(x))
    ax.hist(draws, np.linspace(0, 1, 21), density=True, histtype="step")
    return figure


# %%
def sample_weight(net, sample, evidence):
    rows = {node: net[node]["cpt"][tuple(map(sample.get, net[node]["parents"]))] for node in evidence}
    return np.prod([rows[node][net[node]["states"].index(state)] for node, state in evidence.items()])


# %%
def likelihood_weighting(net, variable, evidence, n):
    samples, logs = {}, np.zeros(n)
    for node, spec in net.items():
        keys = list(zip(*(samples[parent] for parent in spec["parents"]), strict=True)) or [()] * n
        rows = np.array([spec["cpt"][key] for key in keys])
        if node in evidence:
            samples[node] = [evidence[node]] * n
            logs += np.log(rows[:, spec["states"].index(evidence[node])])
        else:
            samples[node] = np.array(spec["states"])[rng.multinomial(1, rows).argmax(axis=1)].tolist()
    totals = pd.Series(np.exp(logs)).groupby(samples[variable]).sum()
    return totals / totals.sum()
