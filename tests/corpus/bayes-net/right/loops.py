# %%
import itertools


# %%
def topological_order(net):
    order = []
    while len(order) < len(net):
        for node in net:
            if node not in order and all(parent in order for parent in net[node]["parents"]):
                order.append(node)
    return order


def parameter_count(net):
    total = 0
    for node in net:
        rows = 1
        for parent in net[node]["parents"]:
            rows *= len(net[parent]["states"])
        total += rows * (len(net[node]["states"]) - 1)
    return total


# %%
def lookup(net, node, assignment):
    row = net[node]["cpt"][tuple(assignment[parent] for parent in net[node]["parents"])]
    return row[net[node]["states"].index(assignment[node])]


def joint(net, assignment):
    p = 1
    for node in net:
        p *= lookup(net, node, assignment)
    return p


# %%
def markov_blanket(net, node):
    blanket = []
    for other in net:
        family = [other] + list(net[other]["parents"])
        if node in family:
            for member in family:
                if member != node and member not in blanket:
                    blanket.append(member)
    return blanket


def d_separated(net, xs, ys, zs):
    keep = xs + ys + zs
    for node in keep:
        keep += [parent for parent in net[node]["parents"] if parent not in keep]
    small = {node: net[node] for node in keep}
    reached = list(xs)
    for node in reached:
        for other in markov_blanket(small, node):
            if other not in reached and other not in zs:
                reached.append(other)
    return not any(y in reached for y in ys)


# %%
def combinations(net, names):
    return itertools.product(*[net[name]["states"] for name in names])


def marginal(net, variables):
    result = {}
    for states in combinations(net, net):
        assignment = dict(zip(net, states))
        key = tuple(assignment[v] for v in variables)
        result[key] = result.get(key, 0) + joint(net, assignment)
    return result


# %%
def multiply(net, factors, keep):
    names = list({name for scope, _ in factors for name in scope})
    table = {}
    for states in combinations(net, names):
        assignment = dict(zip(names, states))
        p = 1
        for scope, values in factors:
            p *= values[tuple(assignment[name] for name in scope)]
        key = tuple(assignment[name] for name in keep)
        table[key] = table.get(key, 0) + p
    return table


def neighbours(factors, node):
    return list({name for scope, _ in factors if node in scope for name in scope if name != node})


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
    table = multiply(net, factors, variables)
    total = sum(table.values())
    return {key: p / total for key, p in table.items()}
