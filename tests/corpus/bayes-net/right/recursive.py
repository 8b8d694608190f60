# %%
from collections import Counter
from functools import cache
from itertools import product
from math import prod
from scipy.sparse.csgraph import connected_components


# %%
def topological_order(N, done=()):
    ready = tuple(v for v in N if v not in done and set(N[v]["parents"]) <= set(done))
    return topological_order(N, done + ready[::-1]) if ready else done


parameter_count = lambda N: sum(sum(map(len, d["cpt"].values())) - len(d["cpt"]) for d in N.values())
family = lambda N, v: {v, *N[v]["parents"]}
entry = lambda N, v, w: N[v]["cpt"][tuple(w[p] for p in N[v]["parents"])][N[v]["states"].index(w[v])]
joint = lambda N, w: prod(entry(N, v, w) for v in N)
markov_blanket = lambda N, v: {u for c in N if v in family(N, c) for u in family(N, c) if u != v}


# %%
def with_ancestors(N, S):
    more = {u for v in S for u in family(N, v)}
    return more if more == set(S) else with_ancestors(N, more)


def d_separated(N, X, Y, Z):
    import numpy as np

    A = with_ancestors(N, [*X, *Y, *Z])
    V = sorted(A - set(Z))
    member = np.array([[u in family(N, v) for v in A] for u in V], dtype=int)
    part = dict(zip(V, connected_components(member @ member.T, directed=False)[1]))
    return all(part[x] != part[y] for x in X for y in Y)


# %%
def worlds(N, order, w, p):
    if not order:
        yield w, p
        return
    for s in N[order[0]]["states"]:
        longer = {**w, order[0]: s}
        if q := entry(N, order[0], longer):
            yield from worlds(N, order[1:], longer, p * q)


def marginal(N, Q):
    tally = Counter()
    for w, p in worlds(N, sorted(N, key=lambda v: len(with_ancestors(N, [v]))), {}, 1):
        tally[tuple(w[v] for v in Q)] += p
    return tally


# %%
def query(N, Q, E):
    """A factor is a scope and a function; summing a variable out makes a memoised function."""

    def summed(v, fs):
        scope = sorted(set().union(*(s for s, _ in fs)) - {v})

        @cache
        def value(key):
            return sum(prod(f({**dict(zip(scope, key)), v: s}) for _, f in fs) for s in N[v]["states"])

        return set(scope), lambda w: value(tuple(w[u] for u in scope))

    def eliminate(fs, H):
        if not H:
            return fs
        v = min(sorted(H), key=lambda v: len(set().union(*(s for s, _ in fs if v in s))))
        return eliminate([f for f in fs if v not in f[0]] + [summed(v, [f for f in fs if v in f[0]])], H - {v})

    fs = [(family(N, v) - set(E), lambda w, v=v: entry(N, v, w | E)) for v in N]
    fs = eliminate(fs, set(N) - {*Q, *E})
    raw = {key: prod(f(dict(zip(Q, key))) for _, f in fs) for key in product(*(N[v]["states"] for v in Q))}
    total = sum(raw.values())
    return {key: p / total for key, p in raw.items()}
