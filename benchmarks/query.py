"""Time exact network queries: bayesgrade beside pgmpy, and pyAgrum where it is installed.

Run `python benchmarks/query.py [NETWORK...]`, with any of pgmpy's example networks.
It exits with 1 if bayesgrade is under three times as fast as pgmpy on a network.
"""

import importlib.util
import math
import random
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.metadata import distribution
from itertools import product
from typing import Any

from bayesgrade.reference import query, read_bif, topological_order

NETWORKS = ("alarm", "insurance", "hailfinder", "pigs", "pathfinder", "water", "mildew")
TARGET = 3

# Takes a node and evidence; returns the probability of each of the node's states.
Solver = Callable[[str, dict[str, str]], list[float]]
COIN = {"Coin": {"states": ["heads", "tails"], "parents": [], "cpt": {(): [0.5, 0.5]}}}


def cases(net: dict, count: int) -> Iterator[tuple[str, dict[str, str]]]:
    """Seeded queries: one node, given up to five others whose states are sampled from the network."""
    rng = random.Random(0)
    for _ in range(count):
        world: dict[str, str] = {}
        for node in topological_order(net):
            row = net[node]["cpt"][tuple(world[parent] for parent in net[node]["parents"])]
            world[node] = rng.choices(net[node]["states"], row)[0]
        asked, *seen = rng.sample(sorted(net), rng.randint(1, 6))
        yield asked, {node: world[node] for node in seen}


def with_bayesgrade(net: dict) -> Callable[[], Solver]:
    def solve(node: str, evidence: dict[str, str]) -> list[float]:
        return list(query(net, [node], evidence).values())

    def start() -> Solver:
        query(COIN, [], {})  # so that the next query meets `net` as a new network
        return solve

    return start


def with_pgmpy(net: dict) -> Callable[[], Solver]:
    with warnings.catch_warnings(action="ignore"):
        from pgmpy.factors.discrete import TabularCPD
        from pgmpy.inference import VariableElimination
        from pgmpy.models import DiscreteBayesianNetwork

    model = DiscreteBayesianNetwork()
    model.add_nodes_from(net)
    for node, spec in net.items():
        parents = spec["parents"]
        states = {name: net[name]["states"] for name in [node, *parents]}
        table = zip(*[spec["cpt"][key] for key in product(*[states[parent] for parent in parents])], strict=True)
        sizes = [len(states[parent]) for parent in parents]
        model.add_edges_from((parent, node) for parent in parents)
        model.add_cpds(TabularCPD(node, len(states[node]), list(table), parents, sizes, state_names=states))

    def start() -> Solver:
        engine = VariableElimination(model)  # checks the model
        return lambda node, evidence: list(engine.query([node], evidence, show_progress=False).values)

    return start


def with_pyagrum(net: dict) -> Callable[[], Solver]:
    import pyagrum

    model = pyagrum.BayesNet()
    for node, spec in net.items():
        model.add(pyagrum.LabelizedVariable(node, node, spec["states"]))
    for node, spec in net.items():
        for parent in spec["parents"]:
            model.addArc(parent, node)
        for key, row in spec["cpt"].items():
            model.cpt(node)[dict(zip(spec["parents"], key, strict=True))] = row

    def solve(engine: Any, node: str, evidence: dict[str, str]) -> list[float]:
        engine.setEvidence(evidence)
        engine.setTargets({node})
        return engine.posterior(node).tolist()

    return lambda: partial(solve, pyagrum.VariableElimination(model))


def rows(queries: int = 50, repeats: int = 5, networks: Sequence[str] = NETWORKS) -> list[dict[str, Any]]:
    """One row per network: `network`, `nodes`, `ms` and `first_ms` (per query, by library), and `speedup`.

    `first_ms` is the first query on a network, with the library's set-up and checks. `ms` is a later one, in which
    bayesgrade still confirms that the tables it needs have not changed. `speedup` is pgmpy's `ms` over ours.
    The peers' models are built beforehand. Each query counts its fastest repeat, and all answers must agree.
    """
    libraries = {"bayesgrade": with_bayesgrade, "pgmpy": with_pgmpy}
    if importlib.util.find_spec("pyagrum"):
        libraries["pyAgrum"] = with_pyagrum
    table = []
    for name in networks:
        net = read_bif(distribution("pgmpy").locate_file(f"pgmpy/utils/example_models/{name}.bif.gz"))
        ms, first_ms = dict.fromkeys(libraries, 0.0), dict.fromkeys(libraries, 0.0)
        for library, build in libraries.items():
            start = build(net)
            for node, evidence in cases(net, queries):
                expected = list(query(net, [node], evidence).values())
                first = later = math.inf
                for _ in range(repeats):
                    began = time.perf_counter()
                    solve = start()
                    answer = solve(node, evidence)
                    answered = time.perf_counter()
                    solve(node, evidence)
                    first, later = min(first, answered - began), min(later, time.perf_counter() - answered)
                if not math.dist(answer, expected) < 1e-9:
                    raise RuntimeError(f"{library} disagrees on {name}, {node} given {evidence}: {answer}")
                first_ms[library] += 1000 * first / queries
                ms[library] += 1000 * later / queries
        speedup = ms["pgmpy"] / ms["bayesgrade"]
        table.append({"network": name, "nodes": len(net), "ms": ms, "first_ms": first_ms, "speedup": speedup})
    return table


def main() -> int:
    table = rows(networks=sys.argv[1:] or NETWORKS)
    for title, field in [("ms per query", "ms"), ("ms, first query", "first_ms")]:
        print(f"{title:<16}nodes", *(f"{library:>11}" for library in table[0][field]), " pgmpy / ours")
        for row in table:
            ms = row[field]
            times = (f"{value:11.2f}" for value in ms.values())
            print(f"{row['network']:<16}{row['nodes']:5}", *times, f"{ms['pgmpy'] / ms['bayesgrade']:12.1f}×")
        print()
    return int(any(row["speedup"] < TARGET for row in table))


if __name__ == "__main__":
    raise SystemExit(main())
