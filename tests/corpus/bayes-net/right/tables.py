# %%
import pandas as pd


# %%
def edges(net):
    return pd.DataFrame([(p, v) for v in net for p in net[v]["parents"]], columns=["parent", "child"])


def cpt_frame(net, node):
    spec = net[node]
    rows = [(*key, state, p) for key, row in spec["cpt"].items() for state, p in zip(spec["states"], row)]
    return pd.DataFrame(rows, columns=[*spec["parents"], node, "_p"])


# %%
def topological_order(net):
    depth = dict.fromkeys(net, 0)
    for _ in net:
        depth = {v: max([depth[p] + 1 for p in net[v]["parents"]], default=0) for v in net}
    return pd.Series(list(net), index=list(depth.values())).sort_index()


def parameter_count(net):
    return pd.Series({v: len(cpt_frame(net, v)) - len(net[v]["cpt"]) for v in net}, dtype=float).sum()


def joint(net, assignment):
    frames = [pd.DataFrame([assignment]).merge(cpt_frame(net, v)) for v in net]
    return pd.concat(frames)["_p"].prod()


def markov_blanket(net, node):
    e = edges(net)
    children = e.child[e.parent == node]
    found = pd.concat([e.parent[e.child == node], children, e.parent[e.child.isin(children)]])
    return found[found != node].drop_duplicates()


def d_separated(net, xs, ys, zs):
    e = edges(net)
    keep = {*xs, *ys, *zs}
    while more := set(e.parent[e.child.isin(keep)]) - keep:
        keep |= more
    e = e[e.child.isin(keep)]
    married = e.merge(e, on="child")
    links = [*zip(e.parent, e.child), *zip(e.child, e.parent), *zip(married.parent_x, married.parent_y)]
    reached = set(xs)
    while more := {b for a, b in links if a in reached} - reached - set(zs):
        reached |= more
    return reached.isdisjoint(ys)


# %%
def product(frames):
    result = pd.DataFrame({"_one": [1], "_p": [1.0]})
    for frame in frames:
        result = result.merge(frame.assign(_one=1).rename(columns={"_p": "_q"}))
        result["_p"] = result["_p"] * result.pop("_q")
    return result


def as_dict(frame, variables):
    totals = frame.groupby(list(variables), as_index=False)["_p"].sum()
    return dict(zip(totals[list(variables)].itertuples(index=False, name=None), totals["_p"] / totals["_p"].sum()))


def marginal(net, variables):
    return as_dict(product(cpt_frame(net, v) for v in net), variables)


def query(net, variables, evidence):
    frames = [cpt_frame(net, v) for v in net]
    for v, state in evidence.items():
        frames = [f[f[v] == state].drop(columns=v) if v in f else f for f in frames]
    hidden = [v for v in net if v not in variables and v not in evidence]
    while hidden:
        scopes = [set(f.columns) - {"_one"} for f in frames]
        v = min(hidden, key=lambda v: len(set().union(*[s for s in scopes if v in s])))
        hidden.remove(v)
        big = product(f for f in frames if v in f)
        summed = big.groupby([c for c in big if c not in (v, "_p")], as_index=False)["_p"].sum()
        frames = [f for f in frames if v not in f] + [summed]
    return as_dict(product(frames), variables)
