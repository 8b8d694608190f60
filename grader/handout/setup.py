"""Recognises set-up statements, such as imports and loading data, anywhere in a notebook."""

import ast
import builtins
import re
from collections.abc import Iterable
from enum import Enum, auto

from ..notebook import analysis

_LOADS = re.compile(r"\b(read\w*|load\w*|fetch_\w+|genfromtxt|imread|open|default_rng|RandomState)$")
_DECLARES = re.compile(r"\b(symbols|Symbol)$")
_HOLDS = re.compile(r"\b(array|reshape|Series|DataFrame|Categorical|to_datetime|list|tuple|dict|Path|path\.join)$")
_GENERATES = re.compile(r"\b(a?range|linspace|date_range|(random|rng)\.\w+)$")
_SETTING = re.compile(
    r"sys\.path|[\w.]*\.(rcParams|options|style|(\w*seed|rc|use|set|set_\w+|seterr|\w*filter\w*|init_\w+)\()"
)
_MAGIC = re.compile(r"%(matplotlib|config|load_ext|autoreload|precision)\b|[%!](pip|conda) |\??[\w.]+\?*$")
_COMPUTES = (ast.Lambda, ast.comprehension, ast.Subscript, ast.Compare, ast.IfExp, ast.BoolOp)


class Kind(Enum):
    IMPORT = auto()
    SETTING = auto()  # of a library: a style, a seed
    SYMBOL = auto()  # of SymPy
    LOAD = auto()  # reads a file or makes a generator, as `cars = pd.read_csv(path)` does
    CONSTANT = auto()  # data that is written out
    GENERATED = auto()  # data from a range or a generator
    LOOK = auto()  # only displays a variable
    WORK = auto()  # anything else


def kinds(statements: Iterable[ast.stmt]) -> dict[ast.stmt, Kind]:
    """The kind of each of a notebook's top-level statements, which come in order."""
    found: dict[ast.stmt, Kind] = {}
    known = dict.fromkeys(vars(builtins), Kind.IMPORT)
    for node in statements:
        found[node] = _kind(node, known)
        known |= dict.fromkeys(analysis.binds(node), found[node])
    return found


def is_setting_magic(line: str) -> bool:
    """Whether a line that is no Python only prepares the kernel, or asks for help."""
    return bool(_MAGIC.match(line))


def reads_file(node: ast.stmt) -> bool:
    """Whether a statement loads data, whatever else it does."""
    return any(map(_LOADS.search, called(node)))


def has_options(node: ast.stmt) -> bool:
    """Whether a statement that loads data says how to read it, and not only where it is."""
    calls = [part for part in ast.walk(node) if isinstance(part, ast.Call) and ast.unparse(part.func) != "open"]
    return any(call.keywords and call.args for call in calls)


def called(node: ast.AST) -> list[str]:
    """The functions that the code calls, except those that only hold data, as `np.array` does."""
    calls = [ast.unparse(part.func) for part in ast.walk(node) if isinstance(part, ast.Call)]
    return [call for call in calls if not _HOLDS.search(call)]


def _kind(node: ast.stmt, known: dict[str, Kind]) -> Kind:
    used = {known.get(name, Kind.IMPORT) for name in analysis.uses(node)}  # an unknown one came from `import *`
    match node:
        case ast.Import() | ast.ImportFrom():
            return Kind.IMPORT
        case ast.Try(body) if all(isinstance(part, analysis.IMPORTS) for part in body):
            return Kind.IMPORT
        case ast.Expr() | ast.Assign() if used <= {Kind.IMPORT, Kind.CONSTANT} and _is_setting(node, known):
            return Kind.SETTING
        case ast.Expr(value) if _only_shows(value):
            return Kind.LOOK
        case ast.Assert(ast.Compare()) if used == {Kind.CONSTANT}:
            return Kind.LOOK
        case ast.Assign() | ast.AnnAssign() | ast.With(body=[ast.Assign()]) if not analysis.changes(node):
            own = analysis.binds(node) if isinstance(node, ast.With) else set()
            variables = {name for name in analysis.uses(node) - own if known.get(name, Kind.IMPORT) is not Kind.IMPORT}
            return _data_kind(node, {name: known[name] for name in variables})
    return Kind.WORK


def _is_setting(node: ast.stmt, known: dict[str, Kind]) -> bool:
    text = ast.unparse(node)
    return known.get(text.partition(".")[0]) is Kind.IMPORT and bool(_SETTING.match(text))


def _data_kind(node: ast.stmt, variables: dict[str, Kind]) -> Kind:
    parts = list(ast.walk(node))
    calls = called(node)
    generators = {call.partition(".")[0] for call in calls if _GENERATES.search(call)}
    if any(isinstance(part, _COMPUTES) for part in parts):
        return Kind.WORK
    if any(kind is not Kind.CONSTANT for name, kind in variables.items() if name not in generators):
        return Kind.WORK
    if calls and all(map(_LOADS.search, calls)):
        return Kind.LOAD
    if any(isinstance(part, ast.BinOp) and analysis.uses(part) & variables.keys() for part in parts):
        return Kind.WORK
    for kind, pattern in ((Kind.SYMBOL, _DECLARES), (Kind.GENERATED, _GENERATES)):
        if calls and all(map(pattern.search, calls)):
            return kind
    return Kind.WORK if calls else Kind.CONSTANT


def _only_shows(value: ast.expr) -> bool:
    match value:
        case ast.Call(ast.Name("print" | "display"), [shown], []):
            return _only_shows(shown)
        case ast.Call(ast.Attribute(ast.Name(), "head")):
            return True
    return isinstance(value, ast.Name)
