"""What hints can learn from the notebook's own text."""

import ast
import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from bayesgrade.exercise.stubs import plain_python
from bayesgrade.kernel.journal import Incident
from bayesgrade.notebook.work import MAX_PARSED, parse


class Context:
    def __init__(self, code: Sequence[str], incidents: Sequence[Incident] = ()) -> None:
        self.code, self.incidents = code, incidents

    @cached_property
    def nodes(self) -> list[ast.stmt]:
        if sum(map(len, self.code)) > MAX_PARSED:
            return []
        trees = (parse(source) or parse(_without_magics(source)) for source in self.code)
        return [node for tree in trees if tree for node in tree.body]

    @cached_property
    def imported(self) -> set[str]:
        imports = (node for node in self.nodes if isinstance(node, ast.Import | ast.ImportFrom))
        return {alias.asname or alias.name for node in imports for alias in node.names}

    @cached_property
    def classes(self) -> set[str]:
        return {node.name for node in self.nodes if isinstance(node, ast.ClassDef)}

    @cached_property
    def _graph(self) -> dict[str, set[str]]:
        """What each function calls. Methods go by their bare name, and a constructor by its class's."""
        bodies: dict[str, ast.FunctionDef] = {}
        classes: dict[str, set[str]] = {}
        for node in self.nodes:
            if isinstance(node, ast.FunctionDef):
                bodies[node.name] = node
            elif isinstance(node, ast.ClassDef):
                methods = {part.name: part for part in node.body if isinstance(part, ast.FunctionDef)}
                classes[node.name] = set(methods)
                bodies |= {node.name if name == "__init__" else name: part for name, part in methods.items()}
        graph = {}
        for name, body in bodies.items():
            callees = [part.func for part in ast.walk(body) if isinstance(part, ast.Call)]
            graph[name] = {callee.id for callee in callees if isinstance(callee, ast.Name)}
            made = {method for made in graph[name] & classes.keys() for method in classes[made]}
            for callee in callees:
                match callee:
                    case ast.Attribute(ast.Name("self"), method):
                        graph[name].add(method)
                    case ast.Attribute(attr=method) if method in made:
                        graph[name].add(method)
        return graph

    def calls(self, names: Iterable[str]) -> set[str]:
        """Every other function that these call, directly or not."""
        start = set(names)
        found, pending = set(start), list(start)
        while pending:
            new = self._graph.get(pending.pop(), set()) - found
            found |= new
            pending += new
        return found - start

    def incident_defining(self, name: str) -> Incident | None:
        pattern = re.compile(rf"(def|class)\s+{re.escape(name)}\b|[\w, ]*\b{re.escape(name)}\b[\w, ]*=")
        return next((incident for incident in self.incidents if pattern.match(incident.text)), None)


def _without_magics(source: str) -> str:
    try:
        return plain_python(source)
    except (ValueError, RecursionError, MemoryError):
        return ""
