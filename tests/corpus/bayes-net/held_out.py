# %% sorted_by_parent_count
# base: loops
# loses: topological_order
# cause: Sorts the nodes by how many parents they have, which can put a child before its parent.
# hints: topological_order=order_by_parent_count
def topological_order(net):
    return sorted(net, key=lambda node: len(net[node]["parents"]))


# %% binary_parents_assumed
# base: einsum
# loses: parameter_count
# cause: Counts 2 to the number of parents as a table's rows, though a parent may have more than two states.
# hints: parameter_count=parents_states_assumed
def parameter_count(net):
    total = 0
    for node in net.values():
        total += (len(node["states"]) - 1) * 2 ** len(node["parents"])
    return total


# %% key_in_assignment_order
# base: einsum
# loses: joint
# cause: Builds a table's key in the order of the assignment instead of the order of the node's parents.
# hints: joint=parents_out_of_order
def joint(net, assignment):
    p = 1.0
    for name, node in net.items():
        key = tuple(state for other, state in assignment.items() if other in node["parents"])
        p *= node["cpt"][key][node["states"].index(assignment[name])]
    return p


# %% node_in_own_blanket
# base: recursive
# loses: markov_blanket
# cause: Adds all of each child's parents and never removes the node itself.
# hints: markov_blanket=node_in_its_own_blanket
def markov_blanket(net, node):
    blanket = set(net[node]["parents"])
    for child in net:
        if node in net[child]["parents"]:
            blanket.add(child)
            blanket.update(net[child]["parents"])
    return blanket


# %% whole_graph_moralised
# base: loops
# loses: d_separated
# cause: Moralises the whole network rather than the ancestral part, so an unobserved collider connects its parents.
# hints: d_separated=whole_graph_moralised
def d_separated(net, xs, ys, zs):
    seen = set(xs)
    stack = list(xs)
    while stack:
        for other in markov_blanket(net, stack.pop()):
            if other not in seen and other not in zs:
                seen.add(other)
                stack.append(other)
    return not seen & set(ys)


# %% parents_not_married
# base: recursive
# loses: d_separated
# cause: Drops the arrows of the ancestral graph without linking co-parents, so an observed collider blocks its path.
# hints: d_separated=parents_not_linked
def d_separated(net, xs, ys, zs):
    keep = with_ancestors(net, xs + ys + zs)
    links = {node: set() for node in keep}
    for node in keep:
        for parent in net[node]["parents"]:
            links[node].add(parent)
            links[parent].add(node)
    seen = set(xs)
    stack = list(xs)
    while stack:
        for other in links[stack.pop()]:
            if other not in seen and other not in zs:
                seen.add(other)
                stack.append(other)
    return not seen & set(ys)


# %% overwrites_instead_of_summing
# base: loops
# loses: marginal
# cause: Assigns each joint probability to its key instead of adding it, so only the last one is kept.
# hints: marginal=overwritten
def marginal(net, variables):
    result = {}
    for states in combinations(net, net):
        assignment = dict(zip(net, states))
        result[tuple(assignment[v] for v in variables)] = joint(net, assignment)
    return result


# %% keys_in_network_order
# base: recursive
# loses: marginal
# cause: Lists the states in each key in the network's order instead of the order of variables.
# hints: marginal=keys_out_of_order
def marginal(net, variables):
    result = {}
    for states in product(*(net[node]["states"] for node in net)):
        assignment = dict(zip(net, states))
        key = tuple(assignment[node] for node in net if node in variables)
        result[key] = result.get(key, 0) + joint(net, assignment)
    return result


# %% never_normalised
# base: loops
# loses: query, query_large
# cause: Never divides by the probability of the evidence, so it returns the joint with the evidence.
# hints: query=not_normalised, query_large=not_normalised
def query(net, variables, evidence):
    factors = []
    for node in net:
        scope = [name for name in [node, *net[node]["parents"]] if name not in evidence]
        table = {}
        for states in combinations(net, scope):
            table[states] = lookup(net, node, dict(zip(scope, states)) | evidence)
        factors.append((scope, table))
    hidden = [node for node in net if node not in variables and node not in evidence]
    while hidden:
        node = min(hidden, key=lambda name: len(neighbours(factors, name)))
        hidden.remove(node)
        keep = neighbours(factors, node)
        merged = multiply(net, [f for f in factors if node in f[0]], keep)
        factors = [f for f in factors if node not in f[0]] + [(keep, merged)]
    return multiply(net, factors, variables)


# %% evidence_prunes_descendants
# base: einsum
# loses: query, query_large
# cause: Keeps only the query variables' ancestors, so evidence on any other node, such as a descendant, is ignored.
# hints: query=evidence_pruned, query_large=inherited
def query(net, variables, evidence):
    keep = set()
    stack = list(variables)
    while stack:
        node = stack.pop()
        if node not in keep:
            keep.add(node)
            stack.extend(net[node]["parents"])
    small = {node: net[node] for node in net if node in keep}
    return infer(small, variables, {node: state for node, state in evidence.items() if node in keep})
