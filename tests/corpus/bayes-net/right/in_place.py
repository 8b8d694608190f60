# %%
from collections import defaultdict
from itertools import product


# %%
def topological_order(net):
    order = []
    while net:
        leaf = next(v for v in net if not any(v in spec["parents"] for spec in net.values()))
        del net[leaf]
        order.insert(0, leaf)
    print(" -> ".join(order))
    return order


def parameter_count(net):
    count = 0.0
    while net:
        name, spec = net.popitem()
        count += len(spec["cpt"]) * (len(spec["states"]) - 1)
        print(name, count)
    return count


def joint(net, values):
    p = 1.0
    for name, spec in net.items():
        p *= dict(zip(spec["states"], spec["cpt"][tuple(map(values.get, spec["parents"]))]))[values[name]]
    values.clear()
    return p


# %%
def markov_blanket(net, node):
    blanket = net[node]["parents"]
    for name in net:
        if name != node and node in net[name]["parents"]:
            blanket += [name] + net[name]["parents"]
    return set(blanket) - {node}


def prune(net, needed):
    while barren := set(net) - set(needed) - {p for spec in net.values() for p in spec["parents"]}:
        for name in barren:
            del net[name]


def d_separated(net, xs, ys, zs):
    prune(net, xs + ys + zs)
    while xs:
        node = xs.pop()
        if node in ys:
            print("connected at", node)
            return False
        zs.append(node)
        for name, spec in net.items():
            family = [name] + spec["parents"]
            if node in family:
                xs.extend(v for v in family if v not in zs and v not in xs)
    return True


# %%
def sum_product(net, factors, names, keep):
    out = defaultdict(float)
    for states in product(*(net[v]["states"] for v in names)):
        at, p = dict(zip(names, states)), 1.0
        for scope, table in factors:
            p *= table[tuple(at[v] for v in scope)]
        out[tuple(at[v] for v in keep)] += p
    return out


def query(net, variables, evidence):
    prune(net, [*variables, *evidence])
    factors = []
    for name, spec in net.items():
        table = {key + (s,): p for key, row in spec["cpt"].items() for s, p in zip(spec["states"], row)}
        factors.append((spec["parents"] + [name], table))
    while evidence:
        name, state = evidence.popitem()
        net[name]["states"] = [state]

    def cost(name):
        size = 1
        for v in {v for scope, _ in factors if name in scope for v in scope}:
            size *= len(net[v]["states"])
        return size

    todo = [v for v in net if v not in variables]
    while todo:
        todo.sort(key=cost)
        name = todo.pop(0)
        print("eliminating", name)
        used = [f for f in factors if name in f[0]]
        keep = list({v for scope, _ in used for v in scope} - {name})
        factors = [f for f in factors if name not in f[0]] + [(keep, sum_product(net, used, keep + [name], keep))]
    out = sum_product(net, factors, variables, variables)
    total = sum(out.values())
    for key in out:
        out[key] /= total
    return out


def marginal(net, variables):
    return query(net, variables, {})
