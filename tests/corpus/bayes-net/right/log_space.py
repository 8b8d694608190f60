# %%
import math
from itertools import combinations
import numpy as np
from scipy.special import logsumexp


# %%
def topological_order(model):
    order = {}

    def visit(v):
        if v not in order:
            for parent in model[v]["parents"]:
                visit(parent)
            order[v] = None

    for v in sorted(model, reverse=True):
        visit(v)
    return list(order)


def parameter_count(model):
    return np.array(sum(len(m["cpt"]) * (len(m["states"]) - 1) for m in model.values()))


def joint(model, x):
    terms = [m["cpt"][tuple(x[p] for p in m["parents"])][m["states"].index(x[v])] for v, m in model.items()]
    return np.array(np.exp(np.log(terms).sum()))


# %%
def children(model, v):
    return [c for c in model if v in model[c]["parents"]]


def markov_blanket(model, v):
    kids = children(model, v)
    return tuple(sorted({*model[v]["parents"], *kids, *(p for c in kids for p in model[c]["parents"])} - {v}))


def d_separated(model, sources, sinks, observed):
    """Bayes ball: an observed node bounces a ball from its parent back up."""
    stack, visited = [(v, "up") for v in sources], set()
    while stack:
        v, way = stack.pop()
        if (v, way) in visited:
            continue
        visited.add((v, way))
        if v in sinks:
            return False
        if v not in observed:
            stack += [(c, "down") for c in children(model, v)]
        if (v in observed) == (way == "down"):
            stack += [(p, "up") for p in model[v]["parents"]]
    return True


# %%
def align(scope, table, names):
    table = np.transpose(table, [scope.index(v) for v in names if v in scope])
    return np.expand_dims(table, [i for i, v in enumerate(names) if v not in scope])


def fill_in(graph, v):
    return sum(b not in graph[a] for a, b in combinations(graph[v], 2)), len(graph[v])


def query(model, targets, observed=None):
    observed = observed or {}
    factors = []
    for v, m in model.items():
        scope = [*m["parents"], v]
        table = np.empty([len(model[u]["states"]) for u in scope])
        for key, row in m["cpt"].items():
            table[tuple(model[u]["states"].index(s) for u, s in zip(scope, key))] = np.log(row)
        table = table[tuple(model[u]["states"].index(observed[u]) if u in observed else slice(None) for u in scope)]
        factors.append(([u for u in scope if u not in observed], table))
    hidden = sorted(set(model) - set(targets) - set(observed))
    while hidden:
        graph = {v: {u for s, _ in factors if v in s for u in s} - {v} for v in model}
        v = min(hidden, key=lambda v: fill_in(graph, v))
        hidden.remove(v)
        names = [v, *graph[v]]
        table = logsumexp(sum(align(s, t, names) for s, t in factors if v in s), axis=0)
        factors = [(s, t) for s, t in factors if v not in s] + [(names[1:], table)]
    table = sum(align(s, t, targets) for s, t in factors)
    return {
        tuple(model[v]["states"][i] for v, i in zip(targets, index)): math.exp(value)
        for index, value in np.ndenumerate(table - logsumexp(table))
    }


marginal = query
