import itertools
from typing import Any

import numpy as np
import solution

from bayesgrade.author import Cases, Close, Equal, Recorded, Rng, SameSet, Satisfies, question

Shape = list[list[int]]  # each node's parents, by number
Network = dict[str, dict[str, Any]]
Graph = dict[str, list[str]]  # each node's parents
STATES = [["yes", "no"], ["off", "on"], ["low", "mid", "high"], ["d", "b", "a", "c"]]
# Single letters would hide code that takes a name for a list of names.
NAMES = [f"{letter}{digit}" for digit in "12" for letter in "ABCDEFGHJKLMNPQRSTUVWXYZ"]


def graph_of(net: Network) -> Graph:
    return {node: spec["parents"] for node, spec in net.items()}


def network(rng: Rng, parents: Shape, kinds: int = 3) -> tuple[Network, list[str]]:
    """A network of this shape, with its nodes and their parents in no useful order; and the nodes' names."""
    names = rng.permutation(NAMES[: max(len(parents), 12)])[: len(parents)].tolist()
    states = [STATES[kind] for kind in rng.permutation(np.arange(1, len(parents) + 1) % kinds)]
    net = {}
    for node in [len(parents) - 1, *rng.permutation(len(parents) - 1)]:
        family, size = rng.permutation(parents[node]).astype(int), len(states[node])
        keys = list(itertools.product(*(states[parent] for parent in family)))
        rows = (rng.multinomial(100 - 3 * size, rng.dirichlet(np.ones(size), len(keys))) + 3) / 100
        table = {keys[row]: rows[row].tolist() for row in rng.permutation(len(keys))}
        net[names[node]] = {"states": list(states[node]), "parents": [names[parent] for parent in family], "cpt": table}
    return net, names


def random_shape(rng: Rng, size: int, reach: int = 99) -> Shape:
    """Each node has one or two parents among the `reach` nodes before it."""
    earlier = [range(max(0, node - reach), node) for node in range(size)]
    return [
        rng.choice(them, min(len(them), int(rng.integers(1, 3))), replace=False).tolist() if them else []
        for them in earlier
    ]


def states_of(rng: Rng, net: Network, nodes: list[str]) -> dict[str, str]:
    return {node: str(rng.choice(net[node]["states"])) for node in rng.permutation(nodes).tolist()}


def with_zero(net: Network, root: str) -> Network:
    """The network with the root certain to be in its first state."""
    net[root]["cpt"] = {(): [1.0] + [0.0] * (len(net[root]["states"]) - 1)}
    return net


def parents_first(order: list, graph: Graph) -> bool | str:
    """Every node once, and each after all of its parents."""
    if not isinstance(order, list):
        return "The answer must be a sequence, since its order matters."
    # Wrong orders differ from student to student, so hints go by these first sentences.
    for node in graph:
        if order.count(node) > 1:
            return f"Some nodes are repeated. `{node}` is there {order.count(node)} times."
    if missing := [node for node in graph if node not in order]:
        lone = not any(graph[node] or any(node in parents for parents in graph.values()) for node in missing)
        return f"Some nodes {'without arrows ' * lone}are missing. `{missing[0]}` is one."
    arrows = [(parent, node) for node, parents in graph.items() for parent in parents]
    if wrong := [(parent, node) for parent, node in arrows if order.index(parent) > order.index(node)]:
        start = "Every arrow points backwards. " * (wrong == arrows)
        return f"{start}`{wrong[0][1]}` comes before its parent `{wrong[0][0]}`."
    return len(order) == len(graph) or "The order holds something that is not a node."


CHAIN: Shape = [[], [0], [1]]
COLLIDER: Shape = [[], [], [0, 1]]
DIAMOND: Shape = [[], [0], [0], [1, 2]]
ALONE: Shape = [[]]
LONG_WAY = [[], [0], [1], [2], [0, 3], [4]]  # a node with a near and a far parent
FAMILY = [[], [0], [1], [], [2, 3], [4], [1], [3]]  # node 2 has relatives of every kind
TAIL = [[], [], [0, 1], [2], [3]]  # a collider with descendants
TRIO = [[], [], [], [0, 1, 2]]
APART = [[], [0], [], [], [3]]


@question(points=2)
def topological_order(nb: Recorded, rng: Rng) -> Cases:
    """Any order with parents before children."""
    for shape in [CHAIN, DIAMOND, LONG_WAY, FAMILY, random_shape(rng, 9), random_shape(rng, 14), APART, ALONE]:
        graph = graph_of(net := network(rng, shape)[0])
        yield Satisfies(nb.topological_order(net), parents_first, (graph,), graph=graph, edge=shape in (APART, ALONE))


@question(points=1)
def parameter_count(nb: Recorded, rng: Rng) -> Cases:
    """The free parameters in all the tables."""
    for shape in [CHAIN, COLLIDER, DIAMOND, [[], [], [], [0, 1, 2], [1, 2, 3]], random_shape(rng, 9), ALONE]:
        net, _ = network(rng, shape, kinds=4)
        yield Equal(nb.parameter_count(net), graph=graph_of(net), edge=len(shape) == 1)


@question(points=2)
def joint(nb: Recorded, rng: Rng) -> Cases:
    """The probability of a full assignment."""
    for shape in [CHAIN, COLLIDER, DIAMOND, FAMILY, random_shape(rng, 9), random_shape(rng, 30, 4)]:
        net, names = network(rng, shape)
        yield Close(nb.joint(net, states_of(rng, net, names)), graph=graph_of(net))
    net, names = network(rng, CHAIN)
    impossible = states_of(rng, net, names) | {names[0]: net[names[0]]["states"][1]}
    yield Close(nb.joint(with_zero(net, names[0]), impossible), graph=graph_of(net), edge=True)


@question(points=2)
def markov_blanket(nb: Recorded, rng: Rng) -> Cases:
    """A node's parents, children and children's other parents."""
    cases = [(CHAIN, 1), (COLLIDER, 0), (COLLIDER, 2), (FAMILY, 2), (FAMILY, 3), (LONG_WAY, 0), (APART, 2)]
    cases.append(([[], [], [], [0, 1], [0, 2]], 0))  # each child has another parent of its own
    for shape, index in [*cases, *((random_shape(rng, 9), index) for index in (2, 4))]:
        net, names = network(rng, shape)
        call, marks = nb.markov_blanket(net, names[index]), {names[index]: "the node"}
        yield SameSet(call, graph=graph_of(net), marks=marks, edge=shape == APART)


@question(points=3)
def d_separated(nb: Recorded, rng: Rng) -> Cases:
    """Whether the observed nodes block every path."""
    cases: list[Any] = [
        *((shape, [0], [end], given) for shape, end in [(CHAIN, 2), (COLLIDER, 1)] for given in ([], [3 - end])),
        *((DIAMOND, [1], [2], given) for given in ([], [0], [0, 3])),
        *((TAIL, [0], [1], given) for given in ([], [3], [4])),
        *((FAMILY, xs, ys, []) for xs, ys in [([7, 0], [6]), ([7], [6, 0]), ([0], [7, 5])]),
        *((FAMILY, xs, ys, zs) for xs, ys, zs in [([0, 6], [7, 5], [2]), ([0], [7], [5]), ([5], [0], [])]),
        *((LONG_WAY, [0], [5], given) for given in ([2], [4])),
        *((TRIO, [x], [y], [3, 3 - x - y]) for x, y in [(0, 1), (0, 2), (1, 2)]),
        (APART, [1], [4], [2]),
    ]
    for wanted in (True, False, True, False):
        while True:
            shape, nodes = random_shape(rng, 9), rng.permutation(9).tolist()
            net, names = network(rng, shape)
            sets = [nodes[:2], nodes[2:3], nodes[3:6]]
            if solution.d_separated(net, *([names[index] for index in group] for group in sets)) == wanted:
                break
        cases.append((shape, *sets))
    for shape, *sets in cases:
        net, names = network(rng, shape, kinds=2)
        if shape is TRIO:  # so that the three cases are the three pairs in the list of parents
            names[:3] = net[names[3]]["parents"]
        xs, ys, zs = ([names[index] for index in group] for group in sets)
        marks = {node: note for note, group in [("in xs", xs), ("in ys", ys), ("observed", zs)] for node in group}
        yield Equal(nb.d_separated(net, xs, ys, zs), graph=graph_of(net), marks=marks)


def distribution(call: Recorded, net: Network, variables: list[str], seen: dict[str, str], edge: bool = False) -> Close:
    marks = dict.fromkeys(variables, "asked") | {node: f"= {state}" for node, state in seen.items()}
    return Close(call, sparse=True, of_largest=1e-12, graph=graph_of(net), marks=marks, edge=edge)


def out_of_order(net: Network, variables: list[str]) -> list[str]:
    """The variables in an order that is neither sorted nor the network's, if there is one."""
    orders = [list(order) for order in itertools.permutations(variables)]
    return min(orders, key=lambda order: (order == sorted(order)) + (order == sorted(order, key=list(net).index)))


@question(points=2)
def marginal(nb: Recorded, rng: Rng) -> Cases:
    """The distribution of some variables, with the others summed out."""
    cases = [(CHAIN, [2]), (COLLIDER, [2, 0]), (DIAMOND, [3]), (DIAMOND, [1, 2]), (random_shape(rng, 8), [7, 1, 4])]
    for shape, asked in [*cases, (APART, [4, 2]), (COLLIDER, [0, 1, 2])]:
        net, names = network(rng, shape)
        variables = out_of_order(net, [names[index] for index in asked])
        yield distribution(nb.marginal(net, variables), net, variables, {})
    net, names = network(rng, CHAIN)
    yield distribution(nb.marginal(with_zero(net, names[0]), names[1::-1]), net, names[:2], {}, edge=True)
    net, names = network(rng, CHAIN, kinds=2)
    net[names[0]]["cpt"] = {(): [1 - 1e-7, 1e-7]}
    yield distribution(nb.marginal(net, names[:2]), net, names[:2], {}, edge=True)


def ask(nb: Recorded, rng: Rng, shape: Shape, asked: list[int], given: list[int], edge: bool = False) -> Close:
    net, names = network(rng, shape)
    variables = out_of_order(net, [names[index] for index in asked])
    seen = states_of(rng, net, [names[index] for index in given])
    return distribution(nb.query(net, variables, seen), net, variables, seen, edge)


@question(points=3)
def query(nb: Recorded, rng: Rng) -> Cases:
    """The distribution of some variables, given evidence on others."""
    yield ask(nb, rng, CHAIN, [0], [2])
    yield ask(nb, rng, CHAIN, [2], [0])
    yield ask(nb, rng, COLLIDER, [0], [1, 2])
    yield ask(nb, rng, DIAMOND, [1, 2], [3])
    yield ask(nb, rng, random_shape(rng, 8), [5, 0, 3], [7, 2])
    yield ask(nb, rng, CHAIN, [1], [], edge=True)
    yield ask(nb, rng, APART, [1], [2, 4], edge=True)
    net, names = network(rng, CHAIN)
    seen = states_of(rng, net, names[2:])
    yield distribution(nb.query(with_zero(net, names[0]), names[:2], seen), net, names[:2], seen, edge=True)


@question(points=3)
def query_large(nb: Recorded, rng: Rng) -> Cases:
    """The same on 30 to 40 nodes, where summing the full joint cannot finish."""
    for size, asked, given in [
        (30, [2], [29, 17]),
        (35, [20, 19], [34, 33, 11]),
        (40, [39], [1, 14]),
        (40, [3], [39, 24]),
    ]:
        # Every node leads to the last, so that none can be left out of the sum.
        shape = [
            sorted({*parents, node - 1}) if node else [] for node, parents in enumerate(random_shape(rng, size, 3))
        ]
        yield ask(nb, rng, shape, asked, given)
    # One hidden cause of many observed effects.
    yield ask(nb, rng, [[], *[[0]] * 31], [1], list(range(2, 32)))
