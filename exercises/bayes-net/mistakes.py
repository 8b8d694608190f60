import itertools
import math
from typing import Any

import solution

from bayesgrade.author import mistake


def parents(net: dict, *nodes: str) -> Any:
    return {parent for node in nodes for parent in net[node]["parents"]}


def children(net: dict, *nodes: str) -> Any:
    return {child for child in net if parents(net, child) & set(nodes)}


def closure(step: Any, net: dict, nodes: Any) -> Any:
    """The nodes, and all that repeated steps lead to."""
    return nodes if (more := step(net, *nodes)) <= nodes else closure(step, net, nodes | more)


def sizes(net: dict) -> Any:
    """Each node's number of states, with its parents' numbers."""
    return [(len(spec["states"]), [len(net[name]["states"]) for name in spec["parents"]]) for spec in net.values()]


def entries(net: dict, assignment: dict, order: Any = list, column: Any = list.index) -> Any:
    """Each node's entry in its own table."""
    rows = {node: net[node]["cpt"][tuple(assignment[name] for name in order(net[node]["parents"]))] for node in net}
    return {node: rows[node][column(net[node]["states"], assignment[node])] for node in net}


def arrows(net: dict, nodes: Any) -> Any:
    return {(parent, node) for node in nodes for parent in parents(net, node)}


def marriages(net: dict, nodes: Any) -> Any:
    return {pair for node in nodes for pair in itertools.combinations(net[node]["parents"], 2)}


def moral(net: dict, nodes: Any) -> Any:
    return arrows(net, nodes) | marriages(net, nodes)


def ancestral(net: dict, *groups: Any) -> Any:
    return closure(parents, net, set().union(*groups))


def apart(links: set, xs: list, ys: list, zs: list, within: Any = None, directed: bool = False) -> Any:
    """Whether no walk along the links leads from xs to ys without stepping on zs."""
    links = links if directed else links | {(b, a) for a, b in links}
    links = {(a, b) for a, b in links if b not in zs and (within is None or {a, b} <= within)}
    return closure(lambda _, *nodes: {b for a, b in links if a in nodes}, {}, set(xs)).isdisjoint(ys)


def with_evidence(net: dict, variables: list, evidence: dict) -> Any:
    """P(variables, evidence)."""
    table = solution.marginal(net, [*variables, *evidence])
    return {key[: len(variables)]: p for key, p in table.items() if key[len(variables) :] == tuple(evidence.values())}


def normalised(table: dict) -> Any:
    return {key: p / sum(table.values()) for key, p in table.items()}


@mistake(of="topological_order")
def order_as_given(net: dict) -> object:
    """You return the nodes in the order of the dict, which is arbitrary. A node may go in only after all its
    parents."""
    return list(net)


@mistake(of="topological_order")
def order_by_name(net: dict) -> object:
    """You sort the nodes by name, which says nothing about the arrows. A node may go in only after all its parents."""
    return sorted(net)


@mistake(of="topological_order")
def order_by_parent_count(net: dict, *, variant: Any = (list, sorted)) -> object:
    """You sort by the number of parents. A node with one parent can still descend from a node with two:
    what counts is whether its own parents are already placed."""
    return sorted(variant(net), key=lambda node: len(parents(net, node)))


@mistake(of="topological_order")
def children_first(net: dict) -> object:
    """Your order is backwards: every child comes before its parents. Check which way you follow the arrows,
    and whether you reverse the result."""
    return solution.topological_order(net)[::-1]


@mistake(of="topological_order")
def first_parent_is_enough(net: dict, *, variant: Any = ("queue", "stack", "sweeps")) -> object:
    """You place a node as soon as one of its parents is placed. It must wait for all of them."""
    order: list[str] = []
    pending = [node for node in net if not parents(net, node)]
    while variant == "sweeps" and len(order) < len(net):
        for node in net:
            order += [node] * (node not in order and (node in pending or bool(parents(net, node) & set(order))))
    while pending:
        if (node := pending.pop(0)) not in order:
            order.append(node)
            later = [child for child in net if node in parents(net, child)]
            pending = pending + later if variant == "queue" else later + pending
    return order


@mistake(of="topological_order")
def placed_before_its_parents(net: dict, *, variant: Any = (True, False)) -> object:
    """You do not finish with a node's ancestors before you place it. Its parents must go in first,
    and before them their own parents, all the way up."""

    def visit(node: str) -> Any:
        near = net[node]["parents"]
        return [node, *(name for parent in near for name in visit(parent))] if variant else [*near, node]

    return list(dict.fromkeys(name for node in net for name in visit(node)))


@mistake(of="topological_order")
def nodes_left_out(net: dict) -> object:
    """Some nodes never get into your order. One whose parents are not placed yet needs another turn later,
    and the network may have several roots."""
    order: list[str] = []
    for node in net:
        order += [node] * (parents(net, node) <= set(order))
    return order


@mistake(of="topological_order")
def lone_nodes_left_out(net: dict) -> object:
    """You leave out nodes that have neither parents nor children. Start from the nodes, not from the arrows."""
    return [node for node in solution.topological_order(net) if parents(net, node) or children(net, node)]


@mistake(of="topological_order")
def nodes_repeated(net: dict) -> object:
    """Some nodes are in your order more than once, since several paths lead to them. Remember which you have placed."""
    return [name for node in solution.topological_order(net) for name in [*net[node]["parents"], node]]


@mistake(of="parameter_count")
def every_entry_counted(net: dict) -> object:
    """You count every entry of the tables. Each row must sum to 1, so how many of its entries are free?"""
    return sum(own * math.prod(others) for own, others in sizes(net))


@mistake(of="parameter_count")
def one_less_per_table(net: dict, *, variant: Any = (len, bool)) -> object:
    """You take off too few entries for the rule that probabilities sum to 1. It holds for every row of every table."""
    return sum(own * math.prod(others) for own, others in sizes(net)) - variant(net)


@mistake(of="parameter_count")
def rows_counted(net: dict) -> object:
    """You count one parameter for each row, which is right only for a node with two states. How many has a row
    of three or four?"""
    return sum(math.prod(others) for _, others in sizes(net))


@mistake(of="parameter_count")
def parents_states_assumed(net: dict, *, variant: Any = ("all two", "parents two", "own")) -> object:
    """You assume how many states a parent has. Parents may have two, three or more: look each one up."""
    if variant == "own":
        return sum((own - 1) * own ** len(others) for own, others in sizes(net))
    return sum((1 if variant == "all two" else own - 1) * 2 ** len(others) for own, others in sizes(net))


@mistake(of="parameter_count")
def rows_miscounted(
    net: dict, *, variant: Any = (sum, len, lambda others: math.prod(size - 1 for size in others))
) -> object:
    """You have the wrong number of rows. A table has one for every combination of its parents' states:
    how many is that for parents with 3 and 4 states?"""
    return sum((own - 1) * max(1, variant(others)) for own, others in sizes(net))


@mistake(of="parameter_count")
def parents_ignored(net: dict) -> object:
    """You count one row for each node. A table has a row for every combination of the parents' states."""
    return sum(own - 1 for own, _ in sizes(net))


@mistake(of="parameter_count")
def roots_not_counted(net: dict) -> object:
    """Nodes without parents add nothing to your count. Their tables have one row, and it has free entries too."""
    return sum((own - 1) * math.prod(others) for own, others in sizes(net) if others)


@mistake(of="parameter_count")
def full_joint_counted(net: dict, *, variant: Any = (0, 1)) -> object:
    """You count the entries of the full joint table. The network needs fewer: add up those of its own tables."""
    return math.prod(own for own, _ in sizes(net)) - variant


@mistake(of="joint")
def entries_added(net: dict, assignment: dict, *, variant: Any = (0, 1)) -> object:
    """You add the nodes' probabilities. How does the chain rule combine them?"""
    return variant + sum(entries(net, assignment).values())


@mistake(of="joint")
def parents_out_of_order(
    net: dict, assignment: dict, *, variant: Any = ("assignment", "net", "name", "reversed")
) -> object:
    """You build a row's key with the parents in the wrong order. It lists their states in the order of the node's
    own `parents`, whatever the order of the assignment or the network."""
    order = {"assignment": list(assignment), "net": list(net), "name": sorted(net)}.get(variant)
    arrange = (lambda names: sorted(names, key=order.index)) if order else reversed
    return math.prod(entries(net, assignment, order=arrange).values())


@mistake(of="joint")
def own_state_ignored(net: dict, assignment: dict) -> object:
    """You always take the first entry of a row. Which entry you need depends on the node's own state."""
    return math.prod(entries(net, assignment, column=lambda *_: 0).values())


@mistake(of="joint")
def two_states_assumed(net: dict, assignment: dict, *, variant: Any = ("second", "rest", "yes")) -> object:
    """You choose a row's entry as if every node had two states, such as yes and no. Find the state's position in the
    node's `states`, which may be longer."""
    if variant == "rest":
        first = entries(net, assignment, column=lambda *_: 0)
        return math.prod(p if assignment[node] == net[node]["states"][0] else 1 - p for node, p in first.items())
    column = (lambda states, state: state != states[0]) if variant == "second" else (lambda _, state: state != "yes")
    return math.prod(entries(net, assignment, column=column).values())


@mistake(of="joint")
def states_sorted(net: dict, assignment: dict) -> object:
    """You look a state up in sorted order. A row follows the order in which the node lists its `states`."""
    return math.prod(entries(net, assignment, column=lambda states, state: sorted(states).index(state)).values())


@mistake(of="joint")
def roots_skipped(net: dict, assignment: dict) -> object:
    """Your product leaves out the nodes without parents. They have a factor too, in the row with the key `()`."""
    return math.prod(p for node, p in entries(net, assignment).items() if parents(net, node))


@mistake(of="joint")
def one_factor_only(
    net: dict, assignment: dict, *, variant: Any = ((0, 0), (-1, 0), (0, 1), (-1, 1), (-1, 2))
) -> object:
    """You return a single node's probability. Does the loop return early, or overwrite the product where it should
    multiply?"""
    orders = [list(net), list(assignment), solution.topological_order(net)]
    return entries(net, assignment)[orders[variant[1]][variant[0]]]


@mistake(of="joint")
def marginals_multiplied(net: dict, assignment: dict) -> object:
    """You multiply each node's overall probability, as if the nodes were independent. Each factor must be conditional
    on the states of the node's parents."""
    return math.prod(solution.marginal(net, [node])[(state,)] for node, state in assignment.items())


@mistake(of="markov_blanket")
def other_parents_missing(net: dict, node: str) -> object:
    """You have the parents and the children, but not the children's other parents. Once a child is known,
    its other causes say something about the node too."""
    return parents(net, node) | children(net, node)


@mistake(of="markov_blanket")
def node_in_its_own_blanket(net: dict, node: str, *, variant: Any = (True, False)) -> object:
    """The node is in its own blanket. It is one of its children's parents, so it can slip in with the others."""
    return solution.markov_blanket(net, node) | ({node} if variant or children(net, node) else set())


@mistake(of="markov_blanket")
def children_missing(net: dict, node: str, *, variant: Any = (True, False)) -> object:
    """Your blanket lacks the node's children. The network lists only parents, so look for the nodes that name
    this one."""
    return parents(net, node, *(children(net, node) if variant else ())) - {node}


@mistake(of="markov_blanket")
def parents_missing(net: dict, node: str) -> object:
    """Your blanket lacks the node's own parents."""
    return (children(net, node) | parents(net, *children(net, node))) - {node}


@mistake(of="markov_blanket")
def siblings_included(net: dict, node: str, *, variant: Any = (True, False)) -> object:
    """You include the parents' other children. The blanket needs the children's other parents, which is not the
    same."""
    near = solution.markov_blanket(net, node) if variant else parents(net, node) | children(net, node)
    return (near | children(net, *parents(net, node))) - {node}


@mistake(of="markov_blanket")
def too_far(
    net: dict, node: str, *, variant: Any = ("grandparents", "grandchildren", "ancestors", "descendants", "both")
) -> object:
    """Your blanket reaches past the parents or the children, to a further generation. Once the nearer nodes are known,
    those tell nothing more."""
    up, down = closure(parents, net, {node}), closure(children, net, {node})
    far = {"ancestors": up, "descendants": down, "both": up | down}
    far |= {"grandparents": parents(net, *parents(net, node)), "grandchildren": children(net, *children(net, node))}
    return (solution.markov_blanket(net, node) | far[variant]) - {node}


@mistake(of="markov_blanket")
def one_child_only(net: dict, node: str, *, variant: Any = ((1, True), (1, False), (-1, True), (-1, False))) -> object:
    """You take in the family of only one child. Does your loop stop early, or overwrite what it has found?"""
    every = [child for child in net if node in parents(net, child)]
    one = every[:: variant[0]][:1]
    return (parents(net, node, *one) | set(every if variant[1] else one)) - {node}


@mistake(of="d_separated")
def answer_inverted(net: dict, xs: list, ys: list, zs: list) -> object:
    """Your answer is always the opposite. `True` means separated: that no path is left."""
    return not solution.d_separated(net, xs, ys, zs)


@mistake(of="d_separated")
def parents_not_linked(net: dict, xs: list, ys: list, zs: list) -> object:
    """The parents of an observed child stay unlinked, though observing it makes them dependent. Do you link every two
    parents, and do so before you delete the nodes of `zs`?"""
    return apart(arrows(net, ancestral(net, xs, ys, zs)), xs, ys, zs)


@mistake(of="d_separated")
def whole_graph_moralised(net: dict, xs: list, ys: list, zs: list, *, variant: Any = (True, False)) -> object:
    """You link parents through children that are not ancestors of `xs`, `ys` or `zs`. An unobserved common effect
    blocks its path: cut the graph down to the ancestors first, and link parents only then."""
    return apart(moral(net, net), xs, ys, zs, within=None if variant else ancestral(net, xs, ys, zs))


@mistake(of="d_separated")
def colliders_like_chains(net: dict, xs: list, ys: list, zs: list) -> object:
    """You treat a common effect like any other node: open until it is observed. It works the other way round,
    which is what keeping the ancestors and linking parents achieve."""
    return apart(arrows(net, net), xs, ys, zs)


@mistake(of="d_separated")
def observed_ancestors_dropped(net: dict, xs: list, ys: list, zs: list) -> object:
    """Observing a common effect never opens a path in your test. Keep the nodes of `zs` and their ancestors too,
    along with those of `xs` and `ys`."""
    return apart(moral(net, ancestral(net, xs, ys)), xs, ys, zs)


@mistake(of="d_separated")
def descendants_ignored(net: dict, xs: list, ys: list, zs: list) -> object:
    """You open a common effect only when it is itself observed. Observing any of its descendants opens it too,
    so all the ancestors of `zs` must be kept."""
    links = moral(net, ancestral(net, xs, ys)) | marriages(net, zs)
    return apart(links, xs, ys, zs)


@mistake(of="d_separated")
def parents_for_ancestors(net: dict, xs: list, ys: list, zs: list, *, variant: Any = (True, False)) -> object:
    """You keep the named nodes and their parents, but no earlier generation. Ancestors go all the way up."""
    kept = {*xs, *ys, *zs} | parents(net, *xs, *ys, *zs)
    return apart(moral(net, kept), xs, ys, zs, within=kept if variant else None)


@mistake(of="d_separated")
def observed_not_removed(net: dict, xs: list, ys: list, zs: list, *, variant: Any = (True, False)) -> object:
    """Your search passes through observed nodes. A path must stop at every node of `zs`."""
    return apart(moral(net, ancestral(net, xs, ys, zs if variant else [])), xs, ys, [])


@mistake(of="d_separated")
def arrows_followed(
    net: dict, xs: list, ys: list, zs: list, *, variant: Any = ("down", "up", "moral down", "moral up")
) -> object:
    """Your search follows the arrows in one direction only. In the moral graph every link goes both ways."""
    kept = ancestral(net, xs, ys, zs)
    links = {link[:: 1 if "down" in variant else -1] for link in arrows(net, kept)}
    married = {pair[::way] for pair in marriages(net, kept) for way in (1, -1)} if "moral" in variant else set()
    return apart(links | married, xs, ys, zs, directed=True)


@mistake(of="d_separated")
def some_pairs_only(
    net: dict, xs: list, ys: list, zs: list, *, variant: Any = ((1, 1), (1, None), (None, 1), "any")
) -> object:
    """You answer from only some of the nodes in `xs` and `ys`. They are separated only if every node of the one is
    separated from every node of the other."""
    if variant == "any":
        return any(solution.d_separated(net, [x], [y], zs) for x in xs for y in ys)
    return solution.d_separated(net, xs[: variant[0]], ys[: variant[1]], zs)


@mistake(of="d_separated")
def neighbours_only(net: dict, xs: list, ys: list, zs: list) -> object:
    """You look only for a direct link between `xs` and `ys`. A path of any length joins them."""
    return apart(moral(net, ancestral(net, xs, ys, zs)), xs, ys, zs, within={*xs, *ys})


@mistake(of="d_separated")
def some_parents_linked(net: dict, xs: list, ys: list, zs: list) -> object:
    """Where a child has three or more parents, you link only some of them. Every two must be linked."""
    kept = ancestral(net, xs, ys, zs)
    married = {pair for node in kept for pair in itertools.pairwise(net[node]["parents"])}
    return apart(arrows(net, kept) | married, xs, ys, zs)


@mistake(of="_infer")
def keys_out_of_order(
    net: dict, variables: list, evidence: dict, *, variant: Any = (list, sorted, solution.topological_order, None)
) -> object:
    """Your probabilities are right, but each key lists the states in another order. It must follow `variables`."""
    order = sorted(variables, key=variant(net).index) if variant else variables[::-1]
    return solution.query(net, order, evidence)


@mistake(of="_infer")
def keys_not_tuples(net: dict, variables: list, evidence: dict) -> object:
    """With one variable, your keys are bare states. A key is always a tuple, such as `("yes",)`."""
    return {key[0] if len(key) == 1 else key: p for key, p in solution.query(net, variables, evidence).items()}


@mistake(of="_infer")
def independence_assumed(net: dict, variables: list, evidence: dict) -> object:
    """You find each variable's distribution on its own and multiply them, which holds only if they are independent.
    Sum the joint for each combination of their states."""
    each = [solution.query(net, [name], evidence).items() for name in variables]
    return {sum((key for key, _ in row), ()): math.prod(p for _, p in row) for row in itertools.product(*each)}


@mistake(of="marginal")
def overwritten(
    net: dict, variables: list, *, variant: Any = ((False, dict), (True, dict), (False, normalised), (True, normalised))
) -> object:
    """Each of your entries holds the probability of just one full assignment. Many share the same key:
    add them up, where you now overwrite."""
    nodes = solution.topological_order(net) if variant[0] else list(net)
    full = solution.marginal(net, nodes)
    return variant[1]({tuple(key[nodes.index(name)] for name in variables): p for key, p in full.items()})


@mistake(of="marginal")
def rows_averaged(net: dict, variables: list) -> object:
    """You weight the rows of a table equally. Each must count by how probable its parents' states are."""
    flat = {
        node: [1 / len(spec["states"])] * len(spec["states"]) for node, spec in net.items() if node not in variables
    }
    even = {node: net[node] | {"cpt": dict.fromkeys(net[node]["cpt"], row)} for node, row in flat.items()}
    return solution.marginal(net | even, variables)


@mistake(of="query")
def not_normalised(net: dict, variables: list, evidence: dict) -> object:
    """You return the joint probability with the evidence, so your entries do not sum to 1. What must they be
    divided by?"""
    return with_evidence(net, variables, evidence)


@mistake(of="query")
def evidence_ignored(net: dict, variables: list, evidence: dict) -> object:
    """The evidence has no effect: this is the marginal. Only what agrees with the evidence may count."""
    return solution.marginal(net, variables)


@mistake(of="query")
def some_evidence_only(
    net: dict, variables: list, evidence: dict, *, variant: Any = (slice(1), slice(-1, None))
) -> object:
    """Only one of the observed nodes has any effect. An assignment must agree with all of the evidence."""
    return solution.query(net, variables, dict(list(evidence.items())[variant]))


@mistake(of="query")
def any_evidence(net: dict, variables: list, evidence: dict) -> object:
    """You keep an assignment if it agrees with any one observation. It must agree with all of them."""
    table, size = dict.fromkeys(solution.marginal(net, variables), 0), len(variables)
    for key, p in solution.marginal(net, [*variables, *evidence]).items():
        table[key[:size]] += p * (not evidence or any(map(str.__eq__, key[size:], evidence.values())))
    return normalised(table)


@mistake(of="query")
def observed_tables_dropped(net: dict, variables: list, evidence: dict) -> object:
    """Your evidence informs its descendants but not its ancestors, since the observed nodes' own tables are left out.
    Those say how probable the evidence is under each cause: keep them, restricted to the observed state."""
    rows = {node: [float(other == state) for other in net[node]["states"]] for node, state in evidence.items()}
    forced = {node: net[node] | {"parents": [], "cpt": {(): row}} for node, row in rows.items()}
    return solution.marginal(net | forced, variables)


@mistake(of="query")
def evidence_pruned(net: dict, variables: list, evidence: dict) -> object:
    """You keep only the ancestors of `variables`, which drops evidence further down. The observed nodes and their
    ancestors matter too."""
    return solution.query(
        net, variables, {node: evidence[node] for node in evidence.keys() & ancestral(net, variables)}
    )


@mistake(of="query")
def evidence_taken_as_independent(net: dict, variables: list, evidence: dict) -> object:
    """You divide by the product of each observation's own probability, but observations need not be independent.
    P(evidence) is the total of the entries that you already have."""
    total = math.prod(solution.marginal(net, [node])[(state,)] for node, state in evidence.items())
    return {key: p / total for key, p in with_evidence(net, variables, evidence).items()}


@mistake(of="query")
def evidence_in_the_keys(net: dict, variables: list, evidence: dict) -> object:
    """Your keys hold the observed states too. They must list the states of `variables` alone."""
    return {(*key, *evidence.values()): p for key, p in solution.query(net, variables, evidence).items()}
