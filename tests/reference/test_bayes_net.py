"""Networks, against brute-force enumeration."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest

from bayesgrade import reference as ref


def binary(parents, *yes):
    keys = itertools.product(["yes", "no"], repeat=len(parents))
    cpt = {key: [p, 1 - p] for key, p in zip(keys, yes, strict=True)}
    return {"states": ["yes", "no"], "parents": parents, "cpt": cpt}


def rain():
    return {"Wet": binary(["Rain"], 0.9, 0.2), "Rain": binary([], 0.3)}


def random_network(rng, zeros):
    net = {}
    for node in rng.permutation(list("ABCDEFG"))[: rng.integers(3, 8)].tolist():
        states = ["z", "x", "y"][: rng.integers(2, 4)]
        parents = rng.permutation(list(net))[: rng.integers(0, 4)].tolist()
        cpt = {}
        for key in itertools.product(*(net[parent]["states"] for parent in parents)):
            row = rng.uniform(0.05, 1, len(states))
            row[rng.integers(len(states))] *= rng.random() >= zeros
            cpt[key] = (row / row.sum()).tolist()
        net[node] = {"states": states, "parents": parents, "cpt": dict(sorted(cpt.items()))}
    return dict(sorted(net.items()))


def worlds(net):
    for states in itertools.product(*(spec["states"] for spec in net.values())):
        world = dict(zip(net, states, strict=True))
        rows = {node: spec["cpt"][tuple(world[parent] for parent in spec["parents"])] for node, spec in net.items()}
        yield world, math.prod(rows[node][net[node]["states"].index(world[node])] for node in net)


@pytest.mark.parametrize("seed", range(40))
def test_inference_matches_enumeration(seed):
    rng = np.random.default_rng(seed)
    net = random_network(rng, zeros=0.3)
    table = list(worlds(net))
    for _ in range(8):
        example, p = table[rng.integers(len(table))]
        assert ref.joint(net, example) == pytest.approx(p, rel=1e-12, abs=0)
        nodes, asked = rng.permutation(list(net)).tolist(), rng.integers(0, 4)
        variables, evidence = nodes[:asked], {node: example[node] for node in nodes[asked:][: rng.integers(0, 4)]}
        sums = Counter()
        for world, p in table:
            if evidence.items() <= world.items():
                sums[tuple(world[node] for node in variables)] += p
        if sums.total() == 0:
            with pytest.raises(ValueError, match="impossible"):
                ref.query(net, variables, evidence)
        else:
            answer = ref.query(net, variables, evidence) if evidence else ref.marginal(net, variables)
            assert answer == pytest.approx({key: p / sums.total() for key, p in sums.items()}, rel=1e-11, abs=0)


@pytest.mark.parametrize("seed", range(40))
def test_structure_matches_independence_in_the_joint(seed):
    rng = np.random.default_rng(seed)
    net = random_network(rng, zeros=0)
    nodes = list(net)
    table = np.reshape([p for _, p in worlds(net)], [len(net[node]["states"]) for node in nodes])

    def independent(xs, ys, zs):
        def over(kept):
            return table.sum(axis=tuple(i for i, node in enumerate(nodes) if node not in kept), keepdims=True)

        return np.allclose(over(xs + ys + zs) * over(zs), over(xs + zs) * over(ys + zs), rtol=1e-11, atol=0)

    for _ in range(20):
        x, y, *others = rng.permutation(nodes).tolist()
        roles = dict(zip(others, rng.choice(list("xyzz---"), len(others)), strict=True))
        xs, ys, zs = ([node for node in others if roles[node] == role] for role in "xyz")
        assert ref.d_separated(net, [x, *xs], [y, *ys], zs) == independent([x, *xs], [y, *ys], zs)
    order = ref.topological_order(net)
    assert sorted(order) == nodes
    for x in nodes:
        assert set(net[x]["parents"]) <= set(order[: order.index(x)])
        needed = {y for y in nodes if y != x and not independent([x], [y], [z for z in nodes if z not in (x, y)])}
        assert ref.markov_blanket(net, x) == needed
    assert ref.parameter_count(net) == sum(len(row) - 1 for spec in net.values() for row in spec["cpt"].values())


def test_evidence_too_unlikely_for_floats():
    # 400 readings point one way and 399 the other, so they are worth just one.
    readings = {f"R{i:03}": "yes" if i < 400 else "no" for i in range(799)}
    net = {"Cause": binary([], 0.5), "Effect": binary(["Cause"], 1, 0)}
    net |= {node: binary(["Cause"], 0.99, 0.01) for node in readings}
    for node in ("Cause", "Effect"):
        assert ref.query(net, [node], readings) == pytest.approx({("yes",): 0.99, ("no",): 0.01})


def test_a_long_chain():
    net = {"X0": binary([], 1)} | {f"X{i}": binary([f"X{i - 1}"], 0.999, 0.001) for i in range(1, 1201)}
    assert ref.marginal(net, ["X1200"])["yes",] == pytest.approx((1 + 0.998**1200) / 2)


def test_a_table_past_the_limit_is_refused():
    net = {f"X{i}": binary([], 0.5) for i in range(30)}
    with pytest.raises(ValueError, match="1,073,741,824 entries"):
        ref.marginal(net, list(net))


@pytest.mark.parametrize("container", [list, np.array])
def test_edits_between_queries_are_seen(container):
    net = rain()
    row = net["Rain"]["cpt"][()] = container([0.3, 0.7])
    assert ref.marginal(net, ["Wet"])["yes",] == pytest.approx(0.41)
    row[:] = 0.5, 0.5
    assert ref.marginal(net, ["Wet"])["yes",] == pytest.approx(0.55)
    net["Wet"]["states"].reverse()
    assert ref.marginal(net, ["Wet"])["yes",] == pytest.approx(0.45)
    row[0] = 0.6
    with pytest.raises(ValueError, match="not a distribution"):
        ref.marginal(net, ["Wet"])


def test_rounded_rows_are_normalised():
    net = {"Die": {"states": ["a", "b", "c"], "parents": [], "cpt": {(): [0.333333] * 3}}}
    assert ref.joint(net, {"Die": "a"}) == pytest.approx(1 / 3, rel=1e-14)


@pytest.mark.parametrize(
    "wet, message",
    [
        ({"parents": ["Wet"]}, "cycle: Wet -> Wet"),
        ({"parents": ["Snow"]}, "parent 'Snow'"),
        ({"states": ["yes", "yes"]}, "none repeated"),
        ({"cpt": {("yes",): [1, 0]}}, r"no row for \('no',\)"),
        ({"cpt": {("yes",): [1, 0], ("no",): [1, 0], ("maybe",): [1, 0]}}, "maybe"),
        *[
            ({"cpt": {("yes",): [1, 0], ("no",): row}}, "not a distribution")
            for row in ([0.5, 0.49999], [1.5, -0.5], [1], [1, math.nan], ["0.5", "0.5"], 0.5)
        ],
    ],
)
def test_a_broken_network_is_refused_even_where_the_query_ignores_it(wet, message):
    net = rain()
    net["Wet"] |= wet
    with pytest.raises(ValueError, match=message):
        ref.marginal(net, ["Rain"])


@pytest.mark.parametrize(
    "name, args, message",
    [
        ("query", (["Snow"], {}), "no node 'Snow'"),
        ("query", (["Rain"], {"Wet": "damp"}), "no state 'damp'"),
        ("query", (["Rain"], {"Rain": "yes"}), "both asked for and observed"),
        ("marginal", ("Rain",), "must be a list"),
        ("joint", ({"Rain": "yes"},), "no state for .'Wet'"),
        ("markov_blanket", ("Snow",), "no node 'Snow'"),
        ("d_separated", (["Rain"], ["Wet"], ["Wet"]), "in common"),
    ],
)
def test_a_broken_question_is_refused(name, args, message):
    with pytest.raises(ValueError, match=message):
        getattr(ref, name)(rain(), *args)


def test_large_tables_give_what_the_joint_does():
    rng, states, net, tables = np.random.default_rng(0), [str(number) for number in range(25)], {}, []
    for node, parents in {"A": "", "B": "A", "C": "AB", "D": "BC"}.items():
        tables.append(table := rng.dirichlet(np.ones(25), [25] * len(parents)))
        rows = zip(itertools.product(states, repeat=len(parents)), table.reshape(-1, 25).tolist(), strict=True)
        net[node] = {"states": states, "parents": list(parents), "cpt": dict(rows)}
    weights = np.einsum("a,ab,abc,bcd->ad", *tables)[:, 3]
    assert list(ref.query(net, ["A"], {"D": "3"}).values()) == pytest.approx(weights / weights.sum(), rel=1e-12)
