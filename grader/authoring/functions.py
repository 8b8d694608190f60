"""Turns a function that a question passes to the notebook into source code and the values that it uses."""

import ast
import copy
import dis
import functools
import inspect
import linecache
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ..checks.data import show
from ..exercise.call_text import argument
from ..notebook import analysis
from ..protocol.codec import FunctionSource, Ref

Definition = ast.FunctionDef | ast.Lambda
Convert = Callable[[Any], Any]


def as_code(value: Any, convert: Convert) -> FunctionSource | None:
    """None if the value is no code. `convert` prepares each value that the code uses for sending."""
    if code := _source(value, convert):
        code.origins.extend([] if isinstance(value, np.random.Generator) else _solution_names({"": value}))
    return code


def _source(value: Any, convert: Convert) -> FunctionSource | None:
    if hasattr(type(value), "_only_records") or "_recorded" in getattr(value, "__dict__", {}):  # or a cell's `Traced`
        raise TypeError("a function that is passed to the notebook cannot use `nb`, nor any graded answer")
    if isinstance(value, ModuleType):
        if not _is_library(value.__name__):
            raise TypeError(f"the module {value.__name__} cannot be sent to the notebook. Pass one of its functions")
        return FunctionSource(value.__name__, f"import {value.__name__} as RESULT")
    if type(value).__module__.startswith("sympy") and not isinstance(value, type):  # an expression may be callable
        return None
    if hasattr(value, "dist") and type(value).__module__.startswith("scipy.stats"):
        return _call(
            value.dist.name, getattr(sys.modules["scipy.stats"], value.dist.name), value.args, value.kwds, convert
        )
    if isinstance(value, np.random.Generator):
        text = f"np.random.default_rng({value.integers(2**32)})"  # a stream of its own for each call
        return FunctionSource(text, f"import numpy as np\nRESULT = {text}")
    if not callable(value):
        return None
    if found := _importable(value):
        return FunctionSource(found[1], "from {} import {} as RESULT".format(*found))
    if isinstance(value, FunctionType):
        return _function(value, convert)
    if isinstance(value, functools.partial):
        return _call("partial", functools.partial, (value.func, *value.args), value.keywords, convert)
    if isinstance(value, np.vectorize):
        return _call("vectorize", np.vectorize, (value.pyfunc,), {"otypes": value.otypes}, convert)
    if isinstance(value, np.poly1d):
        return _call("poly1d", np.poly1d, (value.coeffs,), {}, convert)
    if hasattr(value, "cache_info"):
        return as_code(value.__wrapped__, convert)
    if (owner := getattr(value, "__self__", getattr(value, "__objclass__", None))) is not None:
        values = {"owner": convert(owner)}
        return FunctionSource(
            f"{_text(values['owner'])}.{value.__name__}",
            f"RESULT = owner.{value.__name__}",
            values,
            _solution_names({"": owner}),
        )
    raise TypeError(f"{value!r:.60} cannot be sent to the notebook. Pass a plain function or a lambda")


def _call(name: str, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any], convert: Convert) -> FunctionSource:
    values = convert({"function": function, "args": args, "kwargs": kwargs})
    origins = [name for it in [*args, *kwargs.values()] for name in _solution_names({"": it})]
    words = [*map(_text, values["args"]), *(f"{key}={_text(it)}" for key, it in values["kwargs"].items())]
    return FunctionSource(f"{name}({', '.join(words)})", "RESULT = function(*args, **kwargs)", values, origins)


def _text(value: Any) -> str:
    return argument(value) if isinstance(value, Ref) else show(value, width=300, digits=17)


def _is_library(name: str) -> bool:
    """Whether a kernel can import this module too. The author's own lie in the first folder on the path."""
    top = name.partition(".")[0]
    if top in ("solution", "__main__") or getattr(sys.modules.get(top), "__spec__", None) is None:
        return False
    return not (Path(sys.path[0], f"{top}.py").exists() or any(Path(sys.path[0], top).glob("*.py")))


def _importable(value: Any) -> tuple[str, str] | None:
    """The module and the name under which a library has this very object."""
    name = getattr(value, "__name__", None) or getattr(value, "name", None)
    for module in (
        "numpy",
        "numpy.random",
        "scipy.special",
        "scipy.stats",
        getattr(value, "__module__", None) or "builtins",
    ):
        if (
            isinstance(name, str)
            and module in sys.modules
            and _is_library(module)
            and vars(sys.modules[module]).get(name) is value
        ):
            return module, name
    return None


def _function(function: FunctionType, convert: Convert) -> FunctionSource:
    code = function.__code__
    node = _bare(copy.deepcopy(definition_of(code)), code)
    named_in_defaults = analysis.uses(node.args)
    used = {
        name: function.__globals__[name] for name in code_names(code, "LOAD_GLOBAL") if name in function.__globals__
    }
    used |= {name: cell.cell_contents for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True)}
    itself = used.get(code.co_name)  # a recursive function finds itself by its name
    is_cached = hasattr(itself, "cache_info") and inspect.unwrap(used[code.co_name]) is function
    if itself is function or is_cached:
        del used[code.co_name]
    defaults, named = function.__defaults__ or (), function.__kwdefaults__ or {}

    def default(name: str, value: Any) -> ast.expr:
        used[f"default_{name}"] = value
        return ast.Name(f"default_{name}")

    last = code.co_varnames[code.co_argcount - len(defaults) : code.co_argcount]
    node.args.defaults = [default(name, it) for name, it in zip(last, defaults, strict=True)]
    node.args.kw_defaults = [default(it.arg, named[it.arg]) if it.arg in named else None for it in node.args.kwonlyargs]
    results = {name for name, it in used.items() if isinstance(it, Ref)}  # these are the student's
    values, origins = {}, _solution_names(used)
    if function.__globals__.get("__name__") == "solution":  # which a cell of cases may have added to
        origins += [*named_in_defaults, *(used.keys() & function.__globals__.keys() - set(code.co_freevars) - results)]
    for name, value in used.items():
        if isinstance(value, ModuleType) and not _is_library(value.__name__):  # only what the function takes from it
            parts = {it: vars(value)[it] for it in code_names(code, "LOAD_ATTR", "LOAD_METHOD") if it in vars(value)}
            values[name] = FunctionSource(
                name, "from types import SimpleNamespace\nRESULT = SimpleNamespace(**parts)", {"parts": convert(parts)}
            )
            origins += _solution_names(parts)
        else:
            values[name] = convert(value)
    source = ("@__import__('functools').cache\n" if is_cached else "") + ast.unparse(node)
    source = f"RESULT = {source}" if isinstance(node, ast.Lambda) else f"{source}\nRESULT = {node.name}"
    return FunctionSource(_function_text(node, values), source, values, sorted(set(origins)))


def _function_text(node: Definition, values: dict[str, Any]) -> str:
    """A function as feedback shows it. Two that use other values must read differently."""
    texts = {name: _text(it) for name, it in values.items() if not (isinstance(it, FunctionSource) and not it.values)}
    if isinstance(node, ast.FunctionDef):
        listed = ", ".join(f"{name.removeprefix('default_')} = {text}" for name, text in texts.items())
        return f"<{node.name}, with {listed}>" if listed else node.name
    parameters = {it.arg for it in ast.walk(node) if isinstance(it, ast.arg)}
    for part in ast.walk(node):
        if isinstance(part, ast.Name) and part.id in texts.keys() - parameters:
            text = texts[part.id]
            part.id = f"({text})" if text.startswith(("-", "lambda")) else text
    return ast.unparse(node)


def _solution_names(values: dict[str, Any]) -> list[str]:
    """The names that the solution has for these values. Python shares equal small values, so those go by their name."""
    defined = vars(sys.modules["solution"]) if "solution" in sys.modules else {}
    return [
        name
        for key, value in values.items()
        for name, it in defined.items()
        if not isinstance(value, ModuleType) and (it is value or getattr(it, "__wrapped__", it) is value)
        if name == key or not isinstance(value, int | str | None)
    ]


def code_names(code: CodeType, *operations: str) -> Iterator[str]:
    yield from (it.argval for it in dis.get_instructions(code) if it.opname in operations)
    for inner in filter(inspect.iscode, code.co_consts):
        yield from code_names(inner, *operations)


def definition_of(code: CodeType) -> Definition:
    """The code's syntax. Of several lambdas on a line, it is the innermost whose body holds all that the code loads."""
    loads = [it.positions for it in dis.get_instructions(code) if it.opname.startswith(("LOAD_", "RETURN_CONST"))]
    spots = [(it.lineno, it.col_offset) for it in loads if it and it.end_col_offset]
    found: list[Definition] = []
    for node in ast.walk(_parsed("".join(linecache.getlines(code.co_filename)))):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            found += [node] * (min([node.lineno, *(it.lineno for it in node.decorator_list)]) == code.co_firstlineno)
        elif isinstance(node, ast.Lambda) and (code.co_name, code.co_firstlineno) == ("<lambda>", node.lineno):
            start, end = (node.body.lineno, node.body.col_offset), (node.body.end_lineno, node.body.end_col_offset)
            found += [node] * all(start <= spot < end for spot in spots)
    if not found:
        raise TypeError(
            f"{code.co_name} cannot be sent to the notebook, since its source is unknown. Write it with def"
        )
    return found[-1]


_parsed = functools.lru_cache(maxsize=16)(ast.parse)


def _bare(node: Definition, code: CodeType) -> Definition:
    """The definition as it can stand alone, where its closure's variables are globals."""
    for part in ast.walk(node):
        if isinstance(part, ast.arg):
            part.annotation = None
        elif isinstance(part, ast.FunctionDef):
            part.returns = None
        elif isinstance(part, ast.Nonlocal) and set(part.names) <= set(code.co_freevars):
            part.__class__ = ast.Global  # type: ignore[assignment]
    if isinstance(node, ast.FunctionDef):
        node.decorator_list = []
        node.body = node.body[ast.get_docstring(node) is not None :] or [ast.Pass()]
    return node
