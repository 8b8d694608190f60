"""What hints can learn from the notebook's own text."""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from ..exercise.key import QuestionKey
from ..kernel.journal import Incident, Run
from ..notebook import analysis
from ..notebook.work import MAX_PARSED, parse_cell
from ..result import CodeLine, ShownLine
from ..text import printable, shorten

AROUND, WIDEST = 2, 200  # the lines shown on each side of a marked one, and their characters


class Context:
    def __init__(self, code: Sequence[str], run: Run | None = None, in_text: Mapping[str, int] | None = None) -> None:
        """`code` has every cell's source, in which a Markdown cell is empty.

        `in_text` maps each graded name that was typed in a Markdown cell to that cell's number.
        """
        self.code, self.run, self.in_text = code, run or Run(), in_text or {}
        self.examples: dict[str, QuestionKey] = {}  # for a failed question's name, the case that it was shrunk to
        self.figure_cells: dict[str, set[int]] = {}  # for a question's name, the cells in which its task is answered

    def excerpt(self, lines: Sequence[CodeLine]) -> list[ShownLine]:
        """These lines of the notebook, with their neighbours."""
        shown = []
        for cell in sorted({it.cell for it in lines if 0 < it.cell <= len(self.code)}):
            marked = {it.line for it in lines if it.cell == cell}
            for number, text in enumerate(self.code[cell - 1].rstrip().split("\n"), 1):
                if any(abs(number - it) <= AROUND for it in marked):
                    text = printable(shorten(text.rstrip().expandtabs(4), WIDEST))
                    shown.append(ShownLine(cell=cell, line=number, text=text, marked=number in marked))
        return shown

    @cached_property
    def nodes(self) -> list[ast.stmt]:
        if sum(map(len, self.code)) > MAX_PARSED:
            return []
        return [node for tree in map(parse_cell, self.code) if tree for node in tree.body]

    @cached_property
    def imported(self) -> set[str]:
        return analysis.imported_names(self.nodes)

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
        return analysis.rests_on(start, [({name}, called) for name, called in self._graph.items()]) - start

    def incident_defining(self, name: str) -> Incident | None:
        """The last statement that tried to set the name and failed. One with a syntax error is known by its text."""
        pattern = re.compile(rf"(def|class)\s+{re.escape(name)}\b|[\w, ]*\b{re.escape(name)}\b[\w, ]*=")
        found = [it for it in self.run.incidents if name in it.names or (not it.names and pattern.match(it.text))]
        return found[-1] if found else None

    def first_cause(self, incident: Incident) -> Incident:
        """Follows NameErrors back to the failed statement that first left a name undefined."""
        seen = [incident]
        while (name := undefined_name(seen[-1].error)) and (cause := self.incident_defining(name)):
            if cause in seen:
                break
            seen.append(cause)
        return seen[-1]

    def rests_on(self, names: Iterable[str]) -> set[str]:
        """These names, and every name that the statements which set them read, directly or not."""
        return analysis.rests_on(names, self._effects)

    @cached_property
    def _effects(self) -> list[tuple[set[str], set[str]]]:
        try:
            return [(analysis.binds(node) | analysis.changes(node), analysis.uses(node)) for node in self.nodes]
        except RecursionError:
            return []


def undefined_name(message: str) -> str | None:
    """The name in Python's message for a NameError."""
    return found[1] if (found := re.match(r"NameError: name '(\w+)' is not defined", message)) else None
