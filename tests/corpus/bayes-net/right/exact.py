# %%
from collections import Counter
from fractions import Fraction
from graphlib import TopologicalSorter
from math import prod


# %%
def topological_order(g):
    return tuple(TopologicalSorter({v: g[v]["parents"] for v in g}).static_order())


def parameter_count(g):
    return sum(len(row) - 1 for spec in g.values() for row in spec["cpt"].values())


def rows(g, v):
    for key, row in g[v]["cpt"].items():
        for state, p in zip(g[v]["states"], row):
            if p:
                yield frozenset([*zip(g[v]["parents"], key), (v, state)]), Fraction(p)


def joint(g, world):
    return prod(sum(p for facts, p in rows(g, v) if facts <= set(world.items())) for v in g)


# %%
def families(g, nodes):
    return [frozenset([v, *g[v]["parents"]]) for v in nodes]


def markov_blanket(g, v):
    return frozenset().union(*(f for f in families(g, g) if v in f)) - {v}


def ancestry(g, nodes):
    nodes = set(nodes)
    bigger = nodes.union(*families(g, nodes))
    return nodes if bigger == nodes else ancestry(g, bigger)


def d_separated(g, a, b, given):
    groups = []
    for family in families(g, ancestry(g, [*a, *b, *given])):
        family -= set(given)
        groups = [s for s in groups if not s & family] + [family.union(*(s for s in groups if s & family))]
    return not any(s & set(a) and s & set(b) for s in groups)


# %%
def only(facts, names):
    return frozenset(fact for fact in facts if fact[0] in names)


def join(factors):
    scope, table = set(), {frozenset(): 1}
    for names, other in factors:
        shared, index = scope & names, {}
        for facts, p in other.items():
            index.setdefault(only(facts, shared), []).append((facts, p))
        table = {f | h: p * q for f, p in table.items() for h, q in index.get(only(f, shared), [])}
        scope |= names
    return scope, table


def posterior(g, wanted, known):
    nodes = ancestry(g, [*wanted, *known])
    factors = []
    for v in nodes:
        names = {v, *g[v]["parents"]} - set(known)
        factors.append((names, {only(f, names): p for f, p in rows(g, v) if all(known.get(u, s) == s for u, s in f)}))
    todo = nodes - {*wanted, *known}
    while todo:
        v = min(todo, key=lambda v: len(set().union(*(s for s, _ in factors if v in s))))
        todo.remove(v)
        scope, table = join(f for f in factors if v in f[0])
        scope, summed = scope - {v}, Counter()
        for facts, p in table.items():
            summed[only(facts, scope)] += p
        factors = [f for f in factors if v not in f[0]] + [(scope, summed)]
    table = join(factors)[1]
    total = sum(table.values())
    return {tuple(dict(facts)[v] for v in wanted): p / total for facts, p in table.items()}


marginal = lambda g, wanted: posterior(g, wanted, {})
query = lambda g, wanted, known: posterior(g, wanted, known)
