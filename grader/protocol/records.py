"""Objects of well-known libraries as plain data: the parts that say which graph, test or system each one is."""

from collections.abc import Callable
from typing import Any

import numpy as np

SOLVED = "a solver's result"


class Record(dict[str, Any]):
    """The named parts of an object. `kind` says what it is, in words for people."""

    def __init__(self, kind: str, parts: dict[str, Any]) -> None:
        super().__init__(parts)
        self.kind = kind

    def __hash__(self) -> int:  # type: ignore[override]
        """The object may have been a key or a member of a set."""
        return hash(self.kind)


def _attributes(kind: str, names: str) -> Callable[[Any], Record]:
    return lambda value: Record(kind, {name: getattr(value, name) for name in names.split()})


def _graph(graph: Any) -> Record:
    """Each attribute of nodes or edges is a part of its own, so that a student's graph may have more."""

    def name(node: Any) -> Any:
        if isinstance(node, tuple):
            return tuple(map(name, node))
        node = node.item() if isinstance(node, np.generic) else node
        return int(node) if isinstance(node, float) and node.is_integer() else node

    def ends(*nodes: Any) -> tuple[Any, ...]:
        return tuple(map(name, nodes) if graph.is_directed() else sorted(map(name, nodes), key=repr))

    edges = sorted(((ends(*it[:2]), it[2]) for it in graph.edges(data=True)), key=lambda it: repr(it[0]))
    parts = {"is_directed()": graph.is_directed(), "nodes": set(map(name, graph)), "edges": [it for it, _ in edges]}
    for node, data in graph.nodes(data=True):
        for key, item in data.items():
            parts.setdefault(f"nodes(data={key!r})", {})[repr(name(node))] = item
    for edge, data in edges:
        for key, item in data.items():
            found = parts.setdefault(f"edges(data={key!r})", {})
            is_parallel = graph.number_of_edges(*edge) > 1
            found[repr(edge)] = sorted([*found.get(repr(edge), []), item], key=repr) if is_parallel else item
    return Record("a graph", parts)


def _solved(result: Any) -> Record:
    return Record(SOLVED, {name: it for name, it in result.items() if not callable(it)})


def _transfer_function(system: Any) -> Record:
    return _attributes("a transfer function", "num den dt")(system.to_tf())


def _corners(hull: Any) -> Record:
    return Record("a convex hull", {"vertices": sorted(hull.points[hull.vertices].tolist())})


def _triangles(mesh: Any) -> Record:
    return Record("a triangulation", {"simplices": sorted(map(sorted, mesh.points[mesh.simplices].tolist()))})


# By the class's package, and its name or that of a base. Another package's subclass may hold more, so it is not read.
READERS: dict[str, Callable[[Any], Any]] = {
    "builtins.slice": _attributes("a slice", "start stop step"),
    "re.Match": lambda it: Record("a match", {"group()": it.group(), "span()": it.span()}),
    "pathlib.PurePath": lambda it: it.as_posix(),
    "numpy.dtype": str,
    "pandas.ExtensionDtype": str,
    "PIL.Image": lambda it: Record("an image", {"pixels": np.asarray(it.convert("RGB") if it.palette else it)}),
    "networkx.Graph": _graph,
    "networkx.DiDegreeView": dict,
    "scipy.OptimizeResult": _solved,
    "scipy.BinomTestResult": _attributes("a test's result", "statistic pvalue"),
    "scipy.TukeyHSDResult": _attributes("a test's result", "statistic pvalue"),
    "scipy.OddsRatioResult": _attributes("an odds ratio", "statistic"),
    "scipy.FitResult": _attributes("a fit", "params"),
    "scipy.multivariate_normal_frozen": _attributes("a normal distribution", "mean cov"),
    "scipy.TransferFunction": _transfer_function,
    "scipy.ZerosPolesGain": _transfer_function,
    "scipy.StateSpace": _attributes("a state-space system", "A B C D dt"),
    "scipy.Rotation": lambda it: Record("a rotation", {"as_matrix()": it.as_matrix()}),
    "scipy.ConvexHull": _corners,
    "scipy.Delaunay": _triangles,
    "statsmodels.DecomposeResult": _attributes("a decomposition", "trend seasonal resid"),
    "statsmodels.TukeyHSDResults": _attributes("a test's result", "meandiffs pvalues reject"),
    "statsmodels.SurvfuncRight": _attributes("a survival curve", "surv_times surv_prob"),
}


def reader(value: Any) -> Callable[[Any], Any] | None:
    """What makes plain data of this object, if it is of a known kind. A type such as `float` goes by its name."""
    if isinstance(value, type):
        return (lambda it: it.__name__) if value.__module__ in ("builtins", "numpy") else None
    package = str(type(value).__module__).partition(".")[0]
    names = (f"{package}.{it.__name__}" for it in type(value).__mro__[:-1])
    return next((READERS[name] for name in names if name in READERS), None)
