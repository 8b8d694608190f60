# %% breadth_first
# base: loops
# loses: topological_order
# cause: Lists a child as soon as one of its parents is listed.
# hints: topological_order=first_parent_is_enough
def topological_order(net):
    order = [node for node in net if not net[node]["parents"]]
    for node in order:
        order += [child for child in net if node in net[child]["parents"] and child not in order]
    return order


# %% order_from_edges
# base: loops
# loses: topological_order
# cause: Builds the graph from its edges alone, so isolated nodes go missing.
# hints: topological_order=lone_nodes_left_out
def topological_order(net):
    from graphlib import TopologicalSorter

    edges = {node: net[node]["parents"] for node in net if net[node]["parents"]}
    return list(TopologicalSorter(edges).static_order())


# %% own_states_for_parents
# base: loops
# loses: parameter_count
# cause: Counts rows as if each parent had as many states as the node.
# hints: parameter_count=parents_states_assumed
def parameter_count(net):
    return sum(len(d["states"]) ** len(d["parents"]) * (len(d["states"]) - 1) for d in net.values())


# %% skips_zero_factors
# base: loops
# loses: joint, marginal
# cause: Sums logarithms and skips zeros, so impossible assignments get a probability.
# hints: joint=none, marginal=inherited
def joint(net, assignment):
    import math

    factors = [lookup(net, node, assignment) for node in net]
    return math.exp(sum(math.log(p) for p in factors if p > 0))


# %% pairs_zipped
# base: loops
# loses: d_separated
# cause: Tests xs and ys in matching pairs instead of every x against every y.
# hints: d_separated=some_pairs_only
separated_sets = d_separated


def d_separated(net, xs, ys, zs):
    return all(separated_sets(net, [x], [y], zs) for x, y in zip(xs, ys))


# %% marries_neighbours_only
# base: loops
# loses: d_separated
# cause: Links only consecutive parents of a child, which misses a pair among three.
# hints: d_separated=some_parents_linked
def d_separated(net, xs, ys, zs):
    keep = xs + ys + zs
    for node in keep:
        keep += [parent for parent in net[node]["parents"] if parent not in keep]
    links = set()
    for node in keep:
        parents = net[node]["parents"]
        links |= {frozenset((node, parent)) for parent in parents}
        links |= {frozenset(pair) for pair in zip(parents, parents[1:])}
    reached = list(xs)
    for node in reached:
        reached += [o for o in keep if frozenset((node, o)) in links and o not in reached and o not in zs]
    return not any(y in reached for y in ys)


# %% drops_small_entries
# base: loops
# loses: marginal
# cause: Leaves out entries below 1e-6 as if they were zero.
# hints: marginal=repair
whole_marginal = marginal


def marginal(net, variables):
    return {key: p for key, p in whole_marginal(net, variables).items() if p > 1e-6}


# %% product_of_single_queries
# base: loops
# loses: query, query_large
# cause: Multiplies each variable's own posterior, as if they were independent.
# hints: query=independence_assumed, query_large=independence_assumed
joint_query = query


def query(net, variables, evidence):
    import math

    single = [joint_query(net, [variable], evidence) for variable in variables]
    return {key: math.prod(t[(s,)] for t, s in zip(single, key)) for key in combinations(net, variables)}


# %% prunes_downstream_evidence
# base: loops
# loses: query, query_large
# cause: Keeps only the ancestors of the variables, dropping evidence below them.
# hints: query=evidence_pruned, query_large=inherited
whole_query = query


def query(net, variables, evidence):
    keep = list(variables)
    for node in keep:
        keep += [parent for parent in net[node]["parents"] if parent not in keep]
    return whole_query({node: net[node] for node in keep}, variables, {v: s for v, s in evidence.items() if v in keep})
