"""Finds the files that a notebook reads from its code alone, so that nothing else in its folder is touched."""

import ast
import contextlib
import glob
import itertools
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..notebook import analysis
from .folder import SECRET

UNKNOWN = "\0"  # a part of a path that only running the code would tell
MOST_PATHS = 500  # for one expression
_WRITES = re.compile(r"to_\w+|tofile|save\w*|\w*write\w*|dump\w*|export\w*|\w*Writer|touch|unlink|remove")
_SHOWS = re.compile(r"print|display|\w*title|\w*label|\w*Error|exists|is_?file|append")
_JOINS = {"Path", "PurePath", "join", "joinpath", "glob", "iglob", "rglob"}
_LISTS = {"listdir", "scandir", "iterdir"}
_PASSES_ON = {"str", "sorted", "list", "zip", "enumerate", "items", "values", "resolve", "absolute", "abspath", "Path"}


def files_read(folder: Path, trees: Mapping[int, ast.Module]) -> dict[str, set[int]]:
    """Each file's normalised path as the code has it, with the cells that read it before any has written it."""
    paths, found, written = _Paths(trees), defaultdict(set), set()
    for index, tree in trees.items():
        calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
        for call in sorted(calls, key=lambda it: (it.end_lineno, it.end_col_offset)):
            if _SHOWS.fullmatch(name := _callee(call)) or name in _PASSES_ON | _JOINS:
                continue
            parts = [*call.args, *(it.value for it in call.keywords), getattr(call.func, "value", ast.Pass())]
            files = {file for part in parts for path in paths.of(part) for file in paths.matches(folder, path)}
            if _WRITES.fullmatch(name) or (name == "open" and any(map(_is_write_mode, parts))):
                written |= files
            for file in files - written:
                found[file].add(index)
    return dict(found)


def _callee(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def _is_write_mode(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and bool(re.fullmatch(r"[wx][bt+]*", str(node.value)))


class _Paths:
    """Works out the paths that an expression may stand for, as patterns for `glob` with UNKNOWN in them."""

    def __init__(self, trees: Mapping[int, ast.Module]) -> None:
        nodes = [node for tree in trees.values() for node in ast.walk(tree)]
        words = {it.value for it in nodes if isinstance(it, ast.Constant) and isinstance(it.value, str)}
        self.unknown = "|".join([r"\d+", *(re.escape(word) for word in words if 0 < len(word) < 100)])
        statements = [node for tree in trees.values() for node in tree.body]
        self.statement = {node: number for number, it in enumerate(statements) for node in ast.walk(it)}
        self.in_function = {node for it in statements if isinstance(it, analysis.DEFINITIONS) for node in ast.walk(it)}
        self.replacing = {it.value for it in statements if isinstance(it, ast.Assign)}
        self.values: dict[str, list[ast.expr]] = defaultdict(list)  # all that each name is ever given
        self.known: dict[ast.AST, set[str]] = {}
        for node in nodes:
            match node:
                case ast.Assign(targets, value):
                    for name in set().union(*map(analysis.binds, targets)):
                        self.values[name].append(value)
                case ast.For(target, value) | ast.comprehension(target, value) | ast.AnnAssign(target, _, value) if (
                    value
                ):
                    for name in analysis.binds(target):
                        self.values[name].append(value)
                case ast.arguments(args=args, defaults=defaults):
                    for argument, default in zip(reversed(args), reversed(defaults), strict=False):
                        self.values[argument.arg].append(default)

    def _current(self, name: ast.Name) -> set[str]:
        """What a name may hold where it stands. In a function, that is any of its values, or an argument."""
        values, here = self.values[name.id], self.statement[name]
        if name in self.in_function:
            return self._any(values) | {UNKNOWN}
        values = [it for it in values if self.statement[it] <= here - (it in self.replacing)]
        start = max(
            (self.statement[it] for it in values if it in self.replacing or self.statement[it] == here), default=0
        )
        return self._any([it for it in values if self.statement[it] >= start]) or {UNKNOWN}

    def of(self, node: ast.AST) -> set[str]:
        match node:
            case ast.Constant(str(text)) if len(text) < 300 and "\n" not in text:
                text = text.removeprefix("sqlite:///")
                return {re.sub(r"\{[^{}]*\}|%\d*[sd]", UNKNOWN, text.replace("\\", "/").replace("[", "[[]"))}
            case ast.Name(name) if name in self.values:
                if node not in self.known:
                    self.known[node] = {UNKNOWN}  # for a value that rests on itself
                    self.known[node] = self._current(node)
                return self.known[node]
            case ast.JoinedStr(parts):
                return self._joined("", parts)
            case ast.BinOp(left, ast.Add() | ast.Div() as sign, right):
                return self._joined("/" if isinstance(sign, ast.Div) else "", [left, right])
            case ast.FormattedValue(inner) | ast.Subscript(inner) | ast.BinOp(inner, ast.Mod()):
                return self.of(inner)
            case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts) | ast.Dict(_, parts):
                return self._any(parts)
            case ast.ListComp(inner) | ast.GeneratorExp(inner) | ast.Starred(inner):
                return self.of(inner)
            case ast.IfExp(_, first, second):
                return self._any([first, second])
            case ast.Call():
                return self._result(node)
        return {UNKNOWN}

    def _result(self, call: ast.Call) -> set[str]:
        name, owner = _callee(call), getattr(call.func, "value", None)
        is_method = owner is not None and self.of(owner) != {UNKNOWN}  # and not a function of a module
        parts = [owner, *call.args] if owner and is_method else call.args
        if name in ("cwd", "getcwd"):
            return {"."}
        if name == "format" and owner:
            return self.of(owner)
        if name in _LISTS:
            return {"*"} if name == "listdir" else {f"{path}/*" for path in self._any(parts)}
        if name in _JOINS:
            return self._joined("/**/" if name == "rglob" else "/", parts) if parts else {"."}
        return self._any(parts) if name in _PASSES_ON else {UNKNOWN}

    def _any(self, nodes: list[ast.expr]) -> set[str]:
        return set().union(*map(self.of, nodes))

    def _joined(self, separator: str, nodes: list[ast.expr]) -> set[str]:
        choices = itertools.product(*(sorted(self.of(node)) for node in nodes))
        joined = map(separator.join, itertools.islice(choices, MOST_PATHS))
        return {path for path in joined if len(path) < 300}

    def matches(self, folder: Path, path: str) -> Iterator[str]:
        """An unknown part stands only for a number or for one of the notebook's strings, and never for any name."""
        if not re.search(r"\w", path) or (re.search(r"[*?]", path) and not re.search(r"\w/|\*.*\.\w+$", path)):
            return
        wild = re.sub(f"{UNKNOWN}+", "*", path)
        if "**" in wild and os.path.isabs(wild):
            return
        pieces = [re.escape(piece) for piece in os.path.normpath(path.replace(UNKNOWN, "\1")).split("\1")]
        pattern = f"(?:{self.unknown})".join(pieces).replace(r"\*", ".*").replace(r"\?", ".")
        with contextlib.suppress(OSError, ValueError):
            for match in glob.glob(os.path.expanduser(wild), root_dir=folder, recursive=True):
                name = Path(os.path.normpath(match)).as_posix()
                if SECRET in name.lower().split("/")[:-1]:
                    continue
                if (folder / name).is_file() and (UNKNOWN not in path or re.fullmatch(pattern, name)):
                    yield name
