"""Discrete Bayesian networks: their structure, their joint distribution, and exact inference.

A network maps each node to {"states": [...], "parents": [...], "cpt": {parents' states: row of probabilities}}.
"""

import contextlib
import functools
import graphlib
import itertools
import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

Network = Mapping[str, Mapping[str, Any]]
# A factor is a list of variables, and an array with one axis for each.
Factor = tuple[list[str], np.ndarray]


def _check_nodes(net: Network, nodes: Iterable[str]) -> None:
    for node in nodes:
        if node not in net:
            raise ValueError(f"The network has no node {node!r}.")


def _sorted_nodes(net: Network) -> list[str]:
    """Check that the graph is sound, and return its nodes with parents first."""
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


def _checked(net: Network, node: str) -> dict[str, Any]:
    """Check a node's table, and return a copy of the node."""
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
        try:
            sound = len(row) == width and abs(sum(row) - 1) < 1.000001e-6 and min(row) >= 0
        except TypeError:
            sound = False
        if not sound:
            raise ValueError(f"Row {key!r} of {node!r} is not a distribution over {width} states: {row}.")
    cpt = {key: list(row) for key, row in cpt.items()}
    return {"states": list(net[node]["states"]), "parents": list(net[node]["parents"]), "cpt": cpt}


def _factor(net: Network, node: str) -> Factor:
    """A checked node's table, as a factor over its parents and itself."""
    family, cpt = [*net[node]["parents"], node], net[node]["cpt"]
    keys = itertools.product(*[net[parent]["states"] for parent in family[:-1]])  # the last parent varies fastest
    table = np.array([cpt[key] for key in keys], dtype=float)
    table /= table.sum(axis=1, keepdims=True)
    return family, table.reshape([len(net[name]["states"]) for name in family])


# The latest network, a copy of it and its factors: checking a network takes longer than a query.
_latest: list[tuple[Network, Network, Callable[[str], Factor]]] = []


def _factors(net: Network, nodes: Collection[str]) -> dict[str, Factor]:
    """The factors of the nodes and their ancestors. The whole network is checked when it is new, or these changed."""
    for latest, copy, factor_of in _latest:
        with contextlib.suppress(KeyError, ValueError):  # a node is new, or has rows that cannot be compared
            needed = sorted(_ancestral(copy, nodes))
            if all(net[node] == copy[node] for node in (needed if net is latest else {*net, *copy})):
                return {node: factor_of(node) for node in needed}
    copy = {node: _checked(net, node) for node in _sorted_nodes(net)}
    _check_nodes(net, nodes)
    factor_of = functools.cache(functools.partial(_factor, copy))
    _latest[:] = [(net, copy, factor_of)]
    return {node: factor_of(node) for node in sorted(_ancestral(net, nodes))}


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
    factors = _factors(net, net).values()
    _check_nodes(net, assignment)
    if missing := [node for node in net if node not in assignment]:
        raise ValueError(f"The assignment gives no state for {missing}.")
    index = {node: _state_index(net, node, assignment[node]) for node in net}
    # The chain rule: one entry from each node's table.
    return float(math.prod(table[tuple(index[name] for name in family)] for family, table in factors))


def markov_blanket(net: Network, node: str) -> set[str]:
    """Return the Markov blanket of `node`: a set or list of names, in any order.

    It never holds the node itself, and may be empty.
    """
    _sorted_nodes(net)
    _check_nodes(net, [node])
    # Parents, children and the children's other parents are just the neighbours in the moral graph.
    return _moral_graph(net, net)[node] - {node}


def d_separated(net: Network, xs: Sequence[str], ys: Sequence[str], zs: Sequence[str]) -> bool:
    """Return True if the nodes `zs` d-separate every node of `xs` from every node of `ys`, and False if not.

    The three are lists of names with no node in common. `xs` and `ys` hold one or more nodes; `zs` may be empty.
    """
    named = [*xs, *ys, *zs]
    _sorted_nodes(net)
    _check_nodes(net, named)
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


def _observe(factor: Factor, observed: Mapping[str, int]) -> Factor:
    """Cut a factor down to the observed states."""
    names, table = factor
    if observed.keys().isdisjoint(names):
        return factor
    index = tuple(observed.get(name, slice(None)) for name in names)
    return [name for name in names if name not in observed], table[index]


def _sum_product(factors: list[Factor], keep: list[str], is_large: bool = False) -> Factor:
    """Multiply the factors, and sum out every variable that is not in `keep`.

    A large product is made in pairs, as products of matrices. Planning that takes longer than a small product does.
    """
    while len(factors) > 30:  # einsum takes only so many arrays at once
        factors = [*factors[30:], _sum_product(factors[:30], list(_neighbours(names for names, _ in factors[:30])))]
    axes = {name: axis for axis, name in enumerate(keep)}
    operands: list[Any] = []
    for names, table in factors:
        operands += table, [axes.setdefault(name, len(axes)) for name in names]
    return keep, np.asarray(np.einsum(*operands, range(len(keep)), optimize=is_large))


def _eliminate(net: Network, factors: list[Factor], variables: list[str]) -> np.ndarray:
    """Sum out all but `variables`, each time choosing the variable whose factors have the smallest product."""
    graph = _neighbours(names for names, _ in factors)
    size = {node: len(net[node]["states"]) for node in graph}.__getitem__
    cost = {node: math.prod(map(size, graph[node])) for node in graph if node not in variables}
    while True:
        node = min(cost, key=cost.__getitem__) if cost else None
        entries = math.prod(map(size, variables)) if node is None else cost.pop(node)
        if entries > 100_000_000:
            raise ValueError(f"This query needs a table of {entries:,} entries, and the limit is 100,000,000.")
        if node is None:
            return _sum_product(factors, variables)[1]
        rest = graph[node] - {node}
        merged = _sum_product([factor for factor in factors if node in factor[0]], sorted(rest), entries > 10_000)
        factors = [factor for factor in factors if node not in factor[0]] + [merged]
        # The new factor links all its variables, so only their costs change.
        for other in cost.keys() & rest:
            graph[other] |= rest
            graph[other].remove(node)
            cost[other] = math.prod(map(size, graph[other]))


def _infer(net: Network, variables: Sequence[str], evidence: Mapping[str, str]) -> dict[tuple[str, ...], float]:
    """P(variables | evidence), by variable elimination."""
    if isinstance(variables, str):
        raise ValueError(f"The variables must be a list: write [{variables!r}].")
    named = [*variables, *evidence]
    # The tables of all other nodes sum to 1, from the leaves up, so only the ancestors matter.
    tables = _factors(net, named).values()
    if len(set(named)) != len(named):
        raise ValueError("A variable cannot be asked for twice, or be both asked for and observed.")
    if not named:
        return {(): 1.0}
    observed = {node: _state_index(net, node, state) for node, state in evidence.items()}
    factors = [_observe(factor, observed) for factor in tables]
    weights = _eliminate(net, factors, list(variables)).ravel()
    if weights.sum() < 1e-200:
        # The evidence is impossible, or so unlikely that floats underflow. Decimals are slow, but can tell which.
        decimals = np.vectorize(Decimal, otypes=[object])
        weights = _eliminate(net, [(names, decimals(table)) for names, table in factors], list(variables)).ravel()
    if not weights.any():
        raise ValueError(f"The evidence {dict(evidence)} is impossible in this network.")
    keys = itertools.product(*[net[name]["states"] for name in variables])
    return dict(zip(keys, map(float, weights / weights.sum()), strict=True))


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
