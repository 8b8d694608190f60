# %%
import heapq
import math
from collections import OrderedDict, deque
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, product
from operator import mul


# %%
@dataclass
class Factor:
    domains: dict
    table: dict

    @classmethod
    def build(cls, domains, value):
        return cls(domains, {key: value(dict(zip(domains, key))) for key in product(*domains.values())})

    def __call__(self, at):
        return self.table[tuple(at[v] for v in self.domains)]

    def __mul__(self, other):
        return Factor.build(self.domains | other.domains, lambda at: self(at) * other(at))

    def sum_out(self, v):
        rest = {u: states for u, states in self.domains.items() if u != v}
        return Factor.build(rest, lambda at: math.fsum(self(at | {v: s}) for s in self.domains[v]))


class Network:
    def __init__(self, spec):
        self.spec = spec
        self.parents = {v: list(spec[v]["parents"]) for v in spec}

    def chance(self, v, at):
        return self.spec[v]["cpt"][tuple(at[p] for p in self.parents[v])][self.spec[v]["states"].index(at[v])]

    def moral_graph(self, nodes):
        graph = {v: set() for v in nodes}
        for v in nodes:
            for a, b in combinations([v, *self.parents[v]], 2):
                graph[a].add(b)
                graph[b].add(a)
        return graph

    def posterior(self, targets, seen):
        factors = []
        for v in self.spec:
            domains = {u: self.spec[u]["states"] for u in [v, *self.parents[v]] if u not in seen}
            factors.append(Factor.build(domains, lambda at: self.chance(v, at | seen)))
        graph = {v: near - set(seen) for v, near in self.moral_graph(self.spec).items() if v not in seen}
        while hidden := [v for v in graph if v not in targets]:
            v = min(hidden, key=lambda v: len(graph[v]))
            near = graph.pop(v)
            for u in near:
                graph[u] = (graph[u] | near) - {u, v}
            merged = reduce(mul, (f for f in factors if v in f.domains))
            factors = [f for f in factors if v not in f.domains] + [merged.sum_out(v)]
        last = reduce(mul, factors)
        total = math.fsum(last.table.values())
        answer = Factor.build({v: last.domains[v] for v in targets}, lambda at: last(at) / total)
        return OrderedDict((key, p) for key, p in answer.table.items() if p > 0)


def flood(start, links, walls=()):
    found, queue = set(start), deque(start)
    while queue:
        fresh = set(links[queue.popleft()]) - found - set(walls)
        found |= fresh
        queue.extend(fresh)
    return found


# %%
def topological_order(spec: dict) -> list[str]:
    waiting = {v: set(spec[v]["parents"]) for v in spec}
    ready, order = sorted(v for v in spec if not waiting[v]), []
    while ready:
        order.append(heapq.heappop(ready))
        for v, parents in waiting.items():
            if parents == {order[-1]}:
                heapq.heappush(ready, v)
            parents.discard(order[-1])
    return order


def parameter_count(spec: dict) -> int:
    return sum((len(s["states"]) - 1) * math.prod(len(spec[p]["states"]) for p in s["parents"]) for s in spec.values())


def joint(spec: dict, at: dict) -> float:
    network = Network(spec)
    return math.prod(network.chance(v, at) for v in at)


def markov_blanket(spec: dict, v: str):
    return dict.fromkeys(Network(spec).moral_graph(spec)[v]).keys()


def d_separated(spec: dict, left: list, right: list, given: list) -> bool:
    network = Network(spec)
    graph = network.moral_graph(flood(left + right + given, network.parents))
    return not flood(left, graph, given) & set(right)


def marginal(spec: dict, targets: list) -> dict:
    return Network(spec).posterior(targets, {})


def query(spec: dict, targets: list, seen: dict) -> dict:
    return Network(spec).posterior(targets, seen)
