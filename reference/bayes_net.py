"""Discrete Bayesian networks: their structure, their joint distribution, and exact inference.

A network maps each node to {"states": [...], "parents": [...], "cpt": {parents' states: row of probabilities}}.
"""

import graphlib
import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

Network = Mapping[str, Mapping[str, Any]]
# A factor is its variables, sorted, and an array of logarithms with one axis for each.
Factor = tuple[list[str], np.ndarray]


def _sorted_nodes(net: Network, named: Iterable[str] = ()) -> list[str]:
    """Check that the graph is sound and holds the `named` nodes, and return its nodes with parents first."""
    for node in named:
        if node not in net:
            raise ValueError(f"The network has no node {node!r}.")
    for node, spec in net.items():
        for field in ("states", "parents"):
            if field not in spec or len(set(spec[field])) != len(spec[field]):
                raise ValueError(f"{node!r} needs a list of {field}, with none repeated.")
        for parent in spec["parents"]:
            if parent not in net:
                raise ValueError(f"{node!r} has the parent {parent!r}, which is not in the network.")
    try:
        return list(graphlib.TopologicalSorter({node: net[node]["parents"] for node in net}).static_order())
    except graphlib.CycleError as error:
        raise ValueError(f"The network has a cycle: {' -> '.join(map(str, error.args[1]))}.") from None


def _rows(net: Network, node: str) -> list[Sequence[float]]:
    """Check a node's table, and return its rows with the last parent varying fastest."""
    cpt, width = net[node].get("cpt", {}), len(net[node]["states"])
    keys = list(itertools.product(*[net[parent]["states"] for parent in net[node]["parents"]]))
    try:
        rows = [cpt[key] for key in keys]
    except KeyError as error:
        raise ValueError(f"The table of {node!r} has no row for {error.args[0]!r}.") from None
    if len(cpt) > len(keys):
        stray = next(key for key in cpt if key not in keys)
        raise ValueError(f"The table of {node!r} has a row for {stray!r}, which are not states of its parents.")
    for key, row in zip(keys, rows, strict=True):
        # Published tables are rounded, so a row may miss 1 by 1e-6 (and by the rounding of the sum).
        if not (len(row) == width and abs(sum(row) - 1) < 1.000001e-6 and min(row) >= 0):
            raise ValueError(f"Row {key!r} of {node!r} is not a distribution over {width} states: {row}.")
    return rows


def _state_index(net: Network, node: str, state: str) -> int:
    states = list(net[node]["states"])
    if state not in states:
        raise ValueError(f"{node!r} has no state {state!r}; its states are {states}.")
    return states.index(state)


def _ancestral(net: Network, nodes: Iterable[str]) -> set[str]:
    """The given nodes and all their ancestors."""
    found, pending = set(), list(nodes)
    while pending:
        node = pending.pop()
        if node not in found:
            found.add(node)
            pending.extend(net[node]["parents"])
    return found


def _neighbours(groups: Iterable[Sequence[str]]) -> dict[str, set[str]]:
    """The undirected graph that links every two members of each group, and each member to itself."""
    graph: dict[str, set[str]] = {}
    for group in groups:
        for node in group:
            graph.setdefault(node, set()).update(group)
    return graph


def _moral_graph(net: Network, nodes: Iterable[str]) -> dict[str, set[str]]:
    """Link each of the nodes to its parents, and those parents to each other."""
    return _neighbours([*net[node]["parents"], node] for node in nodes)


def topological_order(net: Network) -> list[str]:
    """Return a list of all the nodes, each once, in any order that puts every parent before its children.

    The nodes of `net` come in no particular order, and the network need not be connected.
    """
    return _sorted_nodes(net)


def parameter_count(net: Network) -> int:
    """Return the number of free parameters in all the network's tables. A node has two or more states."""
    _sorted_nodes(net)
    # One row for each combination of the parents' states. A row sums to 1, so its last entry is not free.
    return sum(
        math.prod(len(net[parent]["states"]) for parent in spec["parents"]) * (len(spec["states"]) - 1)
        for spec in net.values()
    )


def joint(net: Network, assignment: Mapping[str, str]) -> float:
    """Return the probability of `assignment`, a dict {node: state} that holds every node, in any order.

    The probability may be tiny, or 0.
    """
    _sorted_nodes(net, assignment)
    for node in net:
        _rows(net, node)
        if node not in assignment:
            raise ValueError(f"The assignment gives no state for {node!r}.")
    index = {node: _state_index(net, node, assignment[node]) for node in net}
    probability = 1.0
    for node, spec in net.items():
        row = spec["cpt"][tuple(assignment[parent] for parent in spec["parents"])]
        probability *= row[index[node]] / sum(row)
    return float(probability)


def markov_blanket(net: Network, node: str) -> set[str]:
    """Return the Markov blanket of `node`: a set or list of names, each once, in any order.

    It never holds the node itself, and may be empty.
    """
    _sorted_nodes(net, [node])
    # Parents, children and the children's other parents are just the neighbours in the moral graph.
    return _moral_graph(net, net)[node] - {node}


def d_separated(net: Network, xs: Sequence[str], ys: Sequence[str], zs: Sequence[str]) -> bool:
    """Return True if the nodes `zs` d-separate every node of `xs` from every node of `ys`, and False if not.

    The three are lists of names with no node in common. `xs` and `ys` hold one or more nodes; `zs` may be empty.
    """
    named = [*xs, *ys, *zs]
    _sorted_nodes(net, named)
    if len(set(named)) != len(set(xs)) + len(set(ys)) + len(set(zs)):
        raise ValueError("xs, ys and zs must have no node in common.")
    graph = _moral_graph(net, _ancestral(net, named))
    # Walk out from xs, never stepping on zs.
    reached, pending = {*xs, *zs}, list(xs)
    while pending:
        fresh = graph[pending.pop()] - reached
        reached |= fresh
        pending.extend(fresh)
    return reached.isdisjoint(ys)


def _factor(net: Network, node: str, rows: list[Sequence[float]], observed: Mapping[str, int]) -> Factor:
    """A node's table as a factor, cut down to the observed states."""
    family = [*net[node]["parents"], node]
    table = np.array(rows, dtype=float)
    table /= table.sum(axis=1, keepdims=True)
    table = table.reshape([len(net[name]["states"]) for name in family])
    table = table[tuple(observed.get(name, slice(None)) for name in family)]
    free = [name for name in family if name not in observed]
    scope = sorted(free)
    return scope, np.log(table).transpose([free.index(name) for name in scope])


def _multiply(factors: list[Factor], sizes: Mapping[str, int]) -> Factor:
    """The product of factors: line up their axes, and add their logarithms."""
    scope = sorted({name for names, _ in factors for name in names})
    entries = math.prod(sizes[name] for name in scope)
    if entries > 50_000_000:
        raise ValueError(f"This query needs a table of {entries:,} entries, and the limit is 50,000,000.")
    tables = [table.reshape([sizes[name] if name in names else 1 for name in scope]) for names, table in factors]
    return scope, sum(tables[1:], tables[0]) if tables else np.zeros(())


def _eliminate(factors: list[Factor], hidden: set[str], sizes: Mapping[str, int]) -> list[Factor]:
    """Sum out the hidden variables, each time choosing the one whose factors have the smallest product."""
    graph = _neighbours(names for names, _ in factors)
    cost = {node: math.prod(sizes[name] for name in graph[node]) for node in sorted(hidden)}
    while cost:
        node = min(cost, key=cost.__getitem__)
        del cost[node]
        scope, table = _multiply([factor for factor in factors if node in factor[0]], sizes)
        rest = [name for name in scope if name != node]
        factors = [factor for factor in factors if node not in factor[0]]
        factors.append((rest, np.logaddexp.reduce(table, axis=scope.index(node))))
        # The new factor links all its variables, so only their costs change.
        for other in cost.keys() & rest:
            graph[other] = graph[other].union(rest) - {node}
            cost[other] = math.prod(sizes[name] for name in graph[other])
    return factors


def _infer(net: Network, variables: Sequence[str], evidence: Mapping[str, str]) -> dict[tuple[str, ...], float]:
    """Variable elimination, in logarithms so that no amount of evidence underflows."""
    if isinstance(variables, str):
        raise ValueError(f"The variables must be a list: write [{variables!r}].")
    named = [*variables, *evidence]
    _sorted_nodes(net, named)
    if len(set(named)) != len(named):
        raise ValueError("A variable cannot be asked for twice, or be both asked for and observed.")
    rows = {node: _rows(net, node) for node in net}
    observed = {node: _state_index(net, node, state) for node, state in evidence.items()}
    # The tables of all other nodes sum to 1, from the leaves up, so only the ancestors matter.
    relevant = _ancestral(net, named)
    sizes = {node: len(net[node]["states"]) for node in relevant}
    with np.errstate(divide="ignore"):
        factors = [_factor(net, node, rows[node], observed) for node in sorted(relevant)]
    scope, table = _multiply(_eliminate(factors, relevant - set(named), sizes), sizes)
    if table.max() == -np.inf:
        raise ValueError(f"The evidence {dict(evidence)} is impossible in this network.")
    weights = np.exp(table - table.max()).transpose([scope.index(name) for name in variables]).ravel()
    keys = itertools.product(*[net[name]["states"] for name in variables])
    return dict(zip(keys, (weights / weights.sum()).tolist(), strict=True))


def marginal(net: Network, variables: Sequence[str]) -> dict[tuple[str, ...], float]:
    """Return the joint distribution of the list `variables`, as a dict {tuple of states: probability}.

    Each key lists states in the order of `variables`, and is a tuple even for one variable: ("yes",).
    Entries of probability 0 may be left out. The network has at most 10 nodes.
    """
    return _infer(net, variables, {})


def query(net: Network, variables: Sequence[str], evidence: Mapping[str, str]) -> dict[tuple[str, ...], float]:
    """Return the distribution of the list `variables` given `evidence`, in the same form as `marginal`.

    `evidence` is a dict {node: state} on other nodes. It has positive probability, and may be empty.

    Graded twice: on networks of at most 10 nodes, and on sparse ones of 30 to 40 nodes,
    where summing the full joint cannot finish.
    """
    return _infer(net, variables, evidence)
