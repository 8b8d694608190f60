# %% sorted_by_parent_count
# base: loops
# loses: topological_order
# cause: Sorts by the number of parents, which can put a child before its parent.
# hints: topological_order=order_by_parent_count
def topological_order(net):
    return sorted(net, key=lambda node: len(net[node]["parents"]))


# %% assumes_binary_parents
# base: exact
# loses: parameter_count
# cause: Takes every parent to have two states.
# hints: parameter_count=parents_states_assumed
def parameter_count(g):
    return sum((len(spec["states"]) - 1) * 2 ** len(spec["parents"]) for spec in g.values())


# %% parents_in_assignment_order
# base: objects
# loses: joint
# cause: Builds a table's key in the assignment's order instead of the order of the parents.
# hints: joint=parents_out_of_order
def joint(spec, at):
    p = 1
    for v, s in spec.items():
        key = tuple(state for u, state in at.items() if u in s["parents"])
        p *= s["cpt"][key][s["states"].index(at[v])]
    return p


# %% no_coparents
# base: log_space
# loses: markov_blanket
# cause: Leaves out the children's other parents.
# hints: markov_blanket=other_parents_missing
def markov_blanket(model, v):
    return [*model[v]["parents"], *children(model, v)]


# %% includes_itself
# base: recursive
# loses: markov_blanket
# cause: Keeps the node itself, as one of its children's parents.
# hints: markov_blanket=node_in_its_own_blanket
def markov_blanket(N, v):
    return {u for c in N if v in N[c]["parents"] for u in family(N, c)} | set(N[v]["parents"])


# %% moralises_everything
# base: objects
# loses: d_separated
# cause: Moralises the whole network instead of the ancestral graph, so an unobserved collider connects its parents.
# hints: d_separated=whole_graph_moralised
def d_separated(spec, left, right, given):
    return not flood(left, Network(spec).moral_graph(spec), given) & set(right)


# %% ancestors_without_evidence
# base: objects
# loses: d_separated
# cause: Adds zs but not their ancestors to the graph, so observing a collider's descendant opens nothing.
# hints: d_separated=descendants_ignored
def d_separated(spec, left, right, given):
    network = Network(spec)
    keep = flood(left + right, network.parents) | set(given)
    network.parents = {v: [p for p in spec[v]["parents"] if p in keep] for v in keep}
    return not flood(left, network.moral_graph(keep), given) & set(right)


# %% keys_in_network_order
# base: loops
# loses: marginal
# cause: Lists each key's states in the network's order instead of the order of variables.
# hints: marginal=keys_out_of_order
def marginal(net, variables):
    result = {}
    for states in combinations(net, net):
        key = tuple(state for node, state in zip(net, states) if node in variables)
        result[key] = result.get(key, 0) + joint(net, dict(zip(net, states)))
    return result


# %% product_of_marginals
# base: einsum
# loses: marginal
# cause: Multiplies the marginals of single variables, as if they were independent.
# hints: marginal=independence_assumed
def marginal(bn, targets):
    single = [infer(bn, [v], {}) for v in targets]
    keys = product(*(bn[v]["states"] for v in targets))
    return {key: np.prod([m[(s,)] for m, s in zip(single, key)]) for key in keys}


# %% full_enumeration
# base: loops
# loses: query_large
# cause: Sums the full joint, which cannot finish on a large network.
# hints: query_large=slow
def query(net, variables, evidence):
    free = [node for node in net if node not in evidence]
    table = {}
    for states in combinations(net, free):
        assignment = dict(zip(free, states)) | evidence
        key = tuple(assignment[v] for v in variables)
        table[key] = table.get(key, 0) + joint(net, assignment)
    total = sum(table.values())
    return {key: p / total for key, p in table.items()}


# %% not_normalised
# base: einsum
# loses: query, query_large
# cause: Never divides by the probability of the evidence.
# hints: query=not_normalised, query_large=not_normalised
def query(bn, targets, seen):
    table = infer(bn, [*targets, *seen], {})
    return {key[: len(targets)]: p for key, p in table.items() if key[len(targets) :] == tuple(seen.values())}


# %% prunes_downstream_evidence
# base: exact
# loses: query, query_large
# cause: Keeps only the query's ancestors, which drops the evidence on every other node.
# hints: query=evidence_pruned, query_large=inherited
def query(g, wanted, known):
    relevant = ancestry(g, wanted)
    return posterior(g, wanted, {v: state for v, state in known.items() if v in relevant})
