"""Finds where an answer, or code that it rests on, uses something that its question forbids."""

import ast
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from ..notebook import analysis
from ..notebook.history import History, Statement, history_of, history_of_file
from ..protocol.failure import Failure, FailureKind
from ..protocol.places import Frame
from ..protocol.plan import Ban, Plan
from .recursion import is_recursive

SYNTAX: dict[str, tuple[type[ast.AST], ...]] = {
    "loops": (ast.For, ast.AsyncFor, ast.While),
    "comprehensions": (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
}
NO_RECURSION = "no recursion"  # the word of a ban that requires recursion
OWN = "<own>"  # in place of a path: one of the notebook's classes, or an instance of one


def breaches(plan: Plan, history: Callable[[str], History]) -> dict[str, Failure]:
    """For each of the plan's names that breaks its ban, why. `history` gives the moment at which a name is judged."""
    bans = {step.name: step.ban for step in plan if step.ban}
    return {name: failure for name, ban in bans.items() if (failure := breach(name, ban, history(name)))}


def breach(name: str, ban: Ban, history: History) -> Failure | None:
    """The first forbidden thing in the code behind this name."""
    for word, statement, line in chain(_uses(name, ban, history, set()), _lacks_recursion(name, ban, history)):
        frame = Frame(statement.place, line, "".join(statement.lines[line - 1 : line]).strip()[:300])
        return Failure(
            FailureKind.FORBIDDEN, f"{rule_broken(word, frame.where)}: `{frame.source}`", [], [frame], [word]
        )
    return None


def _lacks_recursion(name: str, ban: Ban, history: History) -> Iterator[tuple[str, Statement, int]]:
    """The line that defines the name, if that should be recursive and is not."""
    if NO_RECURSION in ban.words and (makers := history.makers(name)) and not recurses(name, history):
        statement = history.statements[makers[-1]]
        yield NO_RECURSION, statement, statement.node.lineno


def recurses(name: str, history: History) -> bool:
    def imported(name: str, history: History) -> list[tuple[str, History]]:
        paths = [path.rpartition(".") for path in NameScope(history).paths(ast.Name(name, ast.Load()))]
        return [(inner, code) for module, _, inner in paths if (code := _own_module(module))]

    return is_recursive(name, history, imported)


def rule_broken(word: str, where: str) -> str:
    if word == NO_RECURSION:
        return f"This task requires recursion, but no function calls itself in your answer, which begins in {where}"
    what = f"a {word.removesuffix('s')}" if word in SYNTAX else f"`{word.lstrip('.')}`"
    return f"This task forbids {word if word in SYNTAX else what}, and your answer uses {what} in {where}"


def _uses(name: str, ban: Ban, history: History, seen: set[str]) -> Iterator[tuple[str, Statement, int]]:
    sources = history.sources(name, _inputs(name, ban, history))
    attributes = {it for index in sources for it in _attributes_defined(history.statements[index].node)}
    for index, moment in sorted(sources.items()):
        if (statement := history.statements[index]).digest in ban.given:
            continue
        # A compound statement may bind a name and then read it.
        own = {it: meanings for it, meanings in _bindings([statement.node]).items() if it not in statement.reads}
        scope = NameScope(moment, own, attributes)
        if name in statement.binds and isinstance(statement.node, analysis.IMPORTS):  # the answer is only imported
            parts = [(ast.copy_location(ast.Name(name, ast.Load()), statement.node), NameScope(history))]
        else:
            parts = list(_walk(statement.node, scope))
        for node, inner in parts:
            paths = inner.paths(node)
            yield from ((word, statement, node.lineno) for word in ban.words if inner.breaks(word, node, paths))
            for path in sorted(paths - seen):
                seen.add(path)
                if (module := _own_module(path.rpartition(".")[0])) is not None:
                    yield from _uses(path.rpartition(".")[2], ban, module, seen)


def _inputs(name: str, ban: Ban, history: History) -> set[int]:
    """The statements that made the data of earlier answers, which had other rules."""
    own = history.makers(name)
    earlier = history.at(min(history.end, max(own, default=0)))
    found = [earlier.sources(other) for other in ban.others]
    made = {index for sources in found for index in sources} - set(own)
    return {index for index in made if not history.statements[index].is_code}


def _own_module(name: str) -> History | None:
    """The code of a module that was handed in beside the notebook."""
    file = Path(getattr(sys.modules.get(name), "__file__", None) or "")
    stem = Path(*name.split(".")).resolve()
    is_own = file.suffix == ".py" and file.resolve() in (stem.with_suffix(".py"), stem / "__init__.py")
    return history_of_file(file) if is_own else None


@dataclass(frozen=True)
class NameScope:
    """What names mean at one place in the code."""

    history: History
    local: Mapping[str, list[ast.expr | str]] = field(default_factory=dict)  # as `_bindings` gives them
    attributes: set[str] = field(default_factory=set)  # those that the answer's own code defines
    following: tuple[str, ...] = ()  # the aliases that led here, since `node = node.next` leads in a circle

    def paths(self, node: ast.AST) -> set[str]:
        """The dotted names of what an expression may stand for, such as `numpy.linalg.inv` or `builtins.sorted`."""
        match node:
            case ast.Name(name, ast.Load()):
                return self._named(name)
            case ast.Attribute(owner, name, ast.Load()) | ast.Call(
                ast.Name("getattr"), [owner, ast.Constant(str(name))]
            ):
                return {f"{path}.{name}" for path in self.paths(owner) - {OWN}}
            case ast.Call(
                ast.Name("__import__" | "import_module") | ast.Attribute(attr="import_module"),
                [ast.Constant(str(name))],
            ):
                return {name}
            case ast.Call(callee):
                return self.paths(callee) & {OWN}
        return set()

    def _named(self, name: str) -> set[str]:
        if name in self.local:
            meanings = [] if name in self.following or len(self.following) > 3 else self.local[name]
            scope = replace(self, following=(*self.following, name))
        elif makers := self.history.makers(name):
            bound = _bindings([self.history.statements[makers[-1]].node])
            meanings = bound.get(name, [f"{module}.{name}" for module in bound.get("*", [])])
            scope = NameScope(self.history.at(makers[-1]))
            if makers[-1] >= self.history.end:  # it stands further down, so following its value might never end
                meanings = [it for it in meanings if isinstance(it, str)]
        else:
            return {f"builtins.{name}"}
        return {path for it in meanings for path in ([it] if isinstance(it, str) else scope.paths(it))}

    def breaks(self, word: str, node: ast.AST, paths: set[str]) -> bool:
        if word in SYNTAX:
            return isinstance(node, SYNTAX[word])
        if any(_covers(word, path) for path in paths - {OWN}):
            return True
        match node:
            case ast.Attribute(owner, name, ast.Load()) | ast.Call(
                ast.Name("getattr"), [owner, ast.Constant(str(name))]
            ):
                is_own = name in self.attributes and (OWN in self.paths(owner) or f"{name}()" not in self.attributes)
                return name == word.removeprefix(".") and not is_own and not _is_module(self.paths(owner))
        return False


def _covers(word: str, path: str) -> bool:
    """Whether a word of the rule names this thing, or a module that it is in."""
    if "." not in word:
        return word in path.split(".")
    target = _loaded(word)
    return f"{path}.".startswith(f"{word}.") or (target is not None and _loaded(path) is target)


def _is_module(paths: set[str]) -> bool:
    return any(path in sys.modules for path in paths)


def _loaded(path: str) -> Any:
    """What a dotted name stands for. None if that has not been imported, as looking must not run any code."""
    first, *rest = path.split(".")
    found: Any = sys.modules.get(first)
    for name in rest:
        found = getattr(found, "__dict__", {}).get(name)
    return found


def _walk(node: ast.AST, scope: NameScope) -> Iterator[tuple[Any, NameScope]]:
    """Each part of the code with its scope, outer parts first. Annotations and tested types are left out."""
    yield node, scope
    inner, own = scope, dict[str, list[ast.expr | str]]()
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
        names = [it.arg for it in ast.walk(node.args) if isinstance(it, ast.arg)]
        own = {name: [OWN] if name in ("self", "cls") else [] for name in names}
        own |= _bindings(node.body) if isinstance(node.body, list) else {}
    for loop in getattr(node, "generators", []):
        own |= {name: [] for name in analysis.binds(loop.target)}
    if own:
        inner = replace(scope, local={**scope.local, **own})
    match node:
        case ast.Call(ast.Name("eval" | "exec"), [ast.Constant(str(text)), *_]):
            for statement in history_of([("", "\n" * (node.lineno - 1) + text.strip())]).statements:
                yield from _walk(statement.node, scope)
    unused = (getattr(node, "annotation", None), getattr(node, "returns", None), *_tested_types(node, scope))
    for child in ast.iter_child_nodes(node):
        if child not in unused:
            is_outside = isinstance(child, ast.arguments) or child in getattr(node, "decorator_list", [])
            yield from _walk(child, scope if is_outside else inner)


def _tested_types(node: ast.AST, scope: NameScope) -> list[ast.expr]:
    """The types that a value is only tested for: `isinstance(x, str)` makes no use of `str`."""

    def calls(part: ast.AST, name: str) -> bool:
        return isinstance(part, ast.Call) and scope.paths(part.func) == {f"builtins.{name}"}

    types: list[ast.expr] = []
    match node:
        case ast.Call(args=[_, kind]) if calls(node, "isinstance") or calls(node, "issubclass"):
            types = [kind]
        case ast.Compare(left, _, [right]) if calls(left, "type") or calls(right, "type"):
            types = [left, right]
        case ast.MatchClass(kind):
            types = [kind]
    return [it for it in types if not any(isinstance(part, ast.Call) for part in ast.walk(it))]


def _bindings(body: list[ast.stmt]) -> dict[str, list[ast.expr | str]]:
    """Each name that the statements bind, with the paths that it is imported from and the values that it is given."""
    found: dict[str, list[ast.expr | str]] = {name: [] for node in body for name in analysis.binds(node)}
    for node in (part for statement in body for part in analysis.running_parts(statement)):
        match node:
            case ast.Import(aliases):
                for it in aliases:
                    top = it.name.partition(".")[0]
                    found[it.asname or top].append(it.name if it.asname else top)
            case ast.ImportFrom(str(module), [ast.alias("*")]):
                found.setdefault("*", []).append(module)
            case ast.ImportFrom(str(module), aliases):
                for it in aliases:
                    found[it.asname or it.name].append(f"{module}.{it.name}")
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), value=ast.expr() as value):
                found[name].append(value)
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                for target, value in zip(targets, values, strict=False):
                    found.get(getattr(target, "id", ""), []).append(value)
            case ast.ClassDef(name, bases=[]):
                found[name].append(OWN)
    return found


def _attributes_defined(node: ast.AST) -> Iterator[str]:
    """The attributes that the code sets, and the methods that it defines. A method comes a second time with `()`."""
    for part in ast.walk(node):
        if isinstance(part, ast.Attribute) and isinstance(part.ctx, ast.Store):
            yield part.attr
        for method in part.body if isinstance(part, ast.ClassDef) else []:
            yield from (method.name, f"{method.name}()") if isinstance(method, ast.FunctionDef) else ()
