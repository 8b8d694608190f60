# %%
from decimal import MIN_EMIN, Decimal, localcontext
from fractions import Fraction
import matplotlib.pyplot as plt


# %%
def products(ps, ls):
    return [Fraction(float(p)) * Fraction(float(q)) for p, q in zip(ps, ls)]


def evidence(ps, ls):
    return sum(products(ps, ls))


def bayes_update(ps, ls):
    terms = products(ps, ls)
    total = sum(terms)
    return tuple(term / total for term in terms)


def conjugate_update(a, b, h, total):
    return Fraction(a) + h, Fraction(b) + total - h


# %%
def power(x, m):
    return x**m if m else Decimal(1)


def grid_posterior(xs, ws, h, total):
    # Decimals reach far smaller numbers than floats, so no logs are needed
    with localcontext(prec=40, Emin=MIN_EMIN):
        xs = [Decimal(float(x)) for x in xs]
        terms = [Decimal(float(w)) * power(x, h) * power(1 - x, total - h) for x, w in zip(xs, ws)]
        z = sum(terms)
        return tuple(float(term / z) for term in terms)


def most_probable(xs, ws):
    return max(zip(ws, xs))[1]


# %%
def plot_grid_posterior(h, total):
    xs = [i / 999 for i in range(1000)]
    plt.stem(xs, grid_posterior(xs, [1] * len(xs), h, total), markerfmt=" ")
    return plt.gcf()
