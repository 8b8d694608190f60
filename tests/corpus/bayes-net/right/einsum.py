# %%
from itertools import product
import numpy as np


# %%
def adjacency(bn):
    return np.array([[u in bn[v]["parents"] for v in bn] for u in bn])


def reach(matrix):
    closure = matrix | np.eye(len(matrix), dtype=bool)
    for _ in range(len(matrix).bit_length()):
        closure = closure @ closure
    return closure


def moralise(a):
    return (a | a.T | a @ a.T) & ~np.eye(len(a), dtype=bool)


def tensor(bn, v):
    keys = product(*(bn[u]["states"] for u in bn[v]["parents"]))
    shape = [len(bn[u]["states"]) for u in [*bn[v]["parents"], v]]
    return np.array([bn[v]["cpt"][key] for key in keys], dtype=float).reshape(shape)


# %%
def topological_order(bn):
    return np.array(list(bn))[reach(adjacency(bn)).sum(axis=0).argsort()]


def parameter_count(bn):
    return np.sum([tensor(bn, v)[..., 1:].size for v in bn])


def joint(bn, x):
    return np.prod([tensor(bn, v)[tuple(bn[u]["states"].index(x[u]) for u in [*bn[v]["parents"], v])] for v in bn])


def markov_blanket(bn, v):
    return np.array(list(bn))[moralise(adjacency(bn))[list(bn).index(v)]]


def d_separated(bn, xs, ys, zs):
    x, y, z = (np.array([v in group for v in bn]) for group in (xs, ys, zs))
    a = adjacency(bn)
    keep = reach(a) @ (x | y | z)
    links = moralise(a & np.outer(keep, keep)) & np.outer(~z, ~z)
    return ~reach(links)[x][:, y].any()


# %%
def contract(factors, out):
    ids = {v: i for i, v in enumerate({v for scope, _ in factors for v in scope})}
    args = [item for scope, table in factors for item in (table, [ids[v] for v in scope])]
    return np.einsum(*args, [ids[v] for v in out])


def combine(factors, out):
    scope, table = [], np.array(1.0)
    for other in factors:
        union = list({*scope, *other[0]})
        scope, table = union, contract([(scope, table), other], union)
    return contract([(scope, table)], out)


def infer(bn, targets, seen):
    factors = []
    for v in bn:
        scope = [*bn[v]["parents"], v]
        cut = tuple(bn[u]["states"].index(seen[u]) if u in seen else slice(None) for u in scope)
        factors.append(([u for u in scope if u not in seen], tensor(bn, v)[cut]))
    around = lambda v: list({u for scope, _ in factors if v in scope for u in scope} - {v})
    hidden = [v for v in bn if v not in targets and v not in seen]
    while hidden:
        v = min(hidden, key=lambda v: sum(np.log(len(bn[u]["states"])) for u in around(v)))
        hidden.remove(v)
        scope = around(v)
        factors = [f for f in factors if v not in f[0]] + [(scope, combine([f for f in factors if v in f[0]], scope))]
    table = combine(factors, targets)
    return dict(zip(product(*(bn[v]["states"] for v in targets)), np.ravel(table / table.sum())))


def marginal(bn, targets):
    return infer(bn, targets, {})


query = infer
