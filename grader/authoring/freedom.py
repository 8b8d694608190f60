"""Finds what is arbitrary in a variable, from the call that made it: an eigenvector's sign, or a cluster's number."""

import ast
import re

from ..checks.freedom import Freedom

_NAMES_SIGN = re.compile(r"\bsigns?\b|\bpositive(?![ -](semi|def))|\bnon-?negative|\bnegative", re.I)
_NAMES_ORDER = re.compile(r"\border|\bsort|\bfirst\b|<", re.I)
_FIXED_BY = {
    "clusters": re.compile(r"\b(re)?number(ed|ing)\b|\brelabel|\b(cluster|label) \W?[01]\b", re.I),
    "basis": re.compile(r"ortho|\bunit\b|normali|pivot|free variable|columns of|rows of", re.I),
    **dict.fromkeys(("rows", "columns"), _NAMES_SIGN),
    **dict.fromkeys(("edges", "arcs"), _NAMES_ORDER),
}
_UNDIRECTED = ("Graph", "minimum_spanning_tree", "maximum_spanning_tree", "karate_club_graph")
_CALLS: dict[str, Freedom] = {
    **dict.fromkeys(("fcluster", "fclusterdata", "cut_tree"), "clusters"),
    **dict.fromkeys(("nullspace", "columnspace", "rowspace"), "basis"),
    "bridges": "edges",
}
_KEEP = ("ravel", "flatten", "tolist", "copy", "to_numpy", "array", "asarray", "list", "Series", "DataFrame")
_VECTORS: dict[tuple[str, int | None], Freedom] = {
    **{(name, 1): "columns" for name in ("eig", "eigh", "eigs", "eigsh")},
    **{(name, 0): "columns" for name in ("svd", "svds")},
    **{(name, 2): "rows" for name in ("svd", "svds")},
}
_TRANSPOSED: dict[Freedom, Freedom] = {"rows": "columns", "columns": "rows"}


def freedom(statements: list[ast.stmt], name: str, task: str) -> Freedom:
    """`statements` are the solution's, up to the end of the answer's cell. The task's text may fix the choice."""
    found = _of(ast.Name(name), statements)
    return "" if found in _FIXED_BY and _FIXED_BY[found].search(task) else found


def _source(name: str, statements: list[ast.stmt]) -> tuple[ast.expr | None, list[ast.stmt]]:
    """What was last assigned to the name, and the statements before that. None if it has changed in another way."""
    for at, node in reversed(list(enumerate(statements))):
        match node:
            case ast.Assign([ast.Name(target)], value) if target == name:
                return value, statements[:at]
            case ast.Assign([ast.Tuple(targets)], value) if name in (names := list(map(ast.unparse, targets))):
                place = names.index(name)
                item = value.elts[place] if isinstance(value, ast.Tuple) and len(value.elts) == len(names) else None
                return item or ast.Subscript(value, ast.Constant(place)), statements[:at]
        stored = (it for it in ast.walk(node) if isinstance(getattr(it, "ctx", None), ast.Store))
        if any(re.match(rf"{name}\b", ast.unparse(it)) for it in stored):
            break
    return None, []


def _called(node: ast.Call) -> str:
    return ast.unparse(node.func).rpartition(".")[2]


def _class_of(node: ast.expr | None, statements: list[ast.stmt]) -> str:
    match node:
        case ast.Name(name):
            return _class_of(*_source(name, statements))
        case ast.Call(ast.Attribute(owner, "fit")):
            return _class_of(owner, statements)
    return _called(node) if isinstance(node, ast.Call) else ""


def _of(node: ast.expr | None, statements: list[ast.stmt]) -> Freedom:
    match node:
        case ast.Name(name):
            return _of(*_source(name, statements))
        case ast.Attribute(inner, "T"):
            return _TRANSPOSED.get(_of(inner, statements), "")
        case ast.Attribute(graph, "edges") | ast.Call(ast.Attribute(graph, "edges"), [], []):
            return "edges" if _class_of(graph, statements) in _UNDIRECTED else "arcs"
        case ast.Attribute(inner, "real" | "values"):
            return _of(inner, statements)
        case ast.Subscript(ast.Call() as call, ast.Constant(int(place))) if (_called(call), place) in _VECTORS:
            return _VECTORS[_called(call), place]
        case ast.Subscript(inner, index):
            found, parts = _of(inner, statements), index.elts if isinstance(index, ast.Tuple) else [index]
            across = parts[1:] if found == "rows" else parts[:1]  # an entry of several vectors is no vector
            return found if found in _TRANSPOSED and all(isinstance(it, ast.Slice) for it in across) else ""
        case ast.Attribute(owner, used) | ast.Call(ast.Attribute(owner, used)) if found := _of_model(
            _class_of(owner, statements), used
        ):
            return found
        case ast.Call(function, args) if _called(node) in _KEEP:
            return _of(args[0] if args else getattr(function, "value", None), statements)
        case ast.Call() if _called(node) == "dsolve":
            return "" if any(it.arg == "ics" for it in node.keywords) else "constants"
        case ast.Call():
            return _CALLS.get(_called(node), "")
    return ""


def _of_model(kind: str, used: str) -> Freedom:
    if kind.endswith(("PCA", "SVD")):
        return "rows" if used == "components_" else "columns" if used.endswith("transform") else ""
    is_clustering = kind.endswith(("KMeans", "Clustering", "DBSCAN", "Mixture", "MeanShift"))
    return "clusters" if is_clustering and used in ("labels_", "predict", "fit_predict") else ""
