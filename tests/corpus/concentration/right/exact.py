# %%
from fractions import Fraction as F
from math import ceil, sqrt
import matplotlib.pyplot as plt
from scipy.special import betainc


# %%
def posterior_mean(a, b, k, n):
    return (F(a) + k) / (F(a) + F(b) + n)


def posterior_variance(a, b, k, n):
    return posterior_mean(a, b, k, n) * (posterior_mean(a, b, k + 1, n + 1) - posterior_mean(a, b, k, n))


def flips_needed(theta, std):
    return ceil(F(str(theta)) * (1 - F(str(theta))) / F(str(std)) ** 2)


# %%
def invert(a, b, q):
    lo, hi = 0.0, 1.0
    while lo < (mid := (lo + hi) / 2) < hi:
        lo, hi = (mid, hi) if betainc(a, b, mid) < q else (lo, mid)
    return mid


def concentration_study(flips, ns, a, b):
    data = [(int(sum(flips[:n])), int(n)) for n in ns]
    return {
        "mean": tuple(posterior_mean(a, b, k, n) for k, n in data),
        "std": tuple(sqrt(posterior_variance(a, b, k, n)) for k, n in data),
        "quantiles": tuple(tuple(invert(a + k, b + n - k, q / 100) for q in (5, 25, 50, 75, 95)) for k, n in data),
    }


# %%
def plot_moments(flips, ns, a, b):
    study = concentration_study(flips, ns, a, b)
    for key in ("mean", "std"):
        plt.figure()
        plt.stem(range(1, len(ns) + 1), [float(value) for value in study[key]])
        plt.title(key)
        plt.show()


def plot_boxes(flips, ns, a, b):
    rows = concentration_study(flips, ns, a, b)["quantiles"]
    boxes = [{"whislo": r[0], "q1": r[1], "med": r[2], "q3": r[3], "whishi": r[4], "fliers": []} for r in rows]
    plt.subplots()[1].bxp(boxes, positions=range(len(ns)), orientation="horizontal", patch_artist=True)
    plt.show()
