"""Otter's markers inside a cell."""

import ast
import re

from ...errors import UserError
from ...notebook.model import Cell
from ..code import tree

_FENCE = re.compile(r"^[ \t]*```otter[ \t]*\n(.*?)^[ \t]*```[ \t]*$", re.M | re.S)
_DROPPED = ("# SOLUTION NO PROMPT", "# BEGIN PROMPT", "# END PROMPT", "# SEED")
_SOLUTION = re.compile(r"# ?SOLUTION|(?<=\S)\s+#\s*(?i:solution)\s*$")
_TARGET = re.compile(r"\s*(?:[\w.]++(?:\[[^=]*\])?+(?:,\s*)?+)++\s*=(?!=)")
MARKED = re.compile(r"# ?SOLUTION\s*( NO PROMPT\s*)?$|^\s*# BEGIN SOLUTION", re.M)


def unfenced(cell: Cell) -> list[Cell]:
    """Colab has no raw cells, so a Markdown block tagged `otter` stands for one."""
    if cell.kind != "markdown" or len(parts := _FENCE.split(cell.source)) == 1:
        return [cell]
    return [
        Cell("raw" if number % 2 else "markdown", part.strip("\n"), attachments=cell.attachments)
        for number, part in enumerate(parts)
        if part.strip()
    ]


def without_ignored(source: str, where: str) -> str:
    lines = _without_blocks(source, re.compile(r"(\s*)#\s*BEGIN\s*IGNORE()", re.I), "# END IGNORE", where)
    return "\n".join(line for line in lines if not line.rstrip().endswith("# IGNORE"))


def marks_solution(source: str) -> bool:
    """Whether any code is marked. A comment `# SOLUTION` on a line of its own marks none."""
    lines = (line for line in source.split("\n") if "# BEGIN SOLUTION" in line or not line.lstrip().startswith("#"))
    return any("# BEGIN SOLUTION" in line or _SOLUTION.search(line) for line in lines)


def without_solutions(source: str, where: str) -> str:
    source = "\n".join(line for line in _whole_statements(source) if not line.rstrip().endswith(_DROPPED))
    lines = _without_blocks(source, re.compile(r"(\s*)# BEGIN SOLUTION( NO PROMPT)?"), "# END SOLUTION", where)
    for number, line in enumerate(lines):
        if _SOLUTION.search(line):
            target = _TARGET.match(line[:200])
            lines[number] = f"{target[0]} ..." if target else line[: len(line) - len(line.lstrip())] + "..."
    return "\n".join(lines)


def with_seed(source: str, variable: str, value: object) -> str:
    return re.sub(rf"^([ \t]*{re.escape(variable)})[ \t]*=(?!=).*", lambda m: f"{m[1]} = {value}", source, flags=re.M)


def _whole_statements(source: str) -> list[str]:
    """The source's lines. A statement that is marked on its first or last line becomes one, so that all of it goes."""
    lines = source.split("\n")
    nodes = [it for it in ast.walk(tree(source)) if isinstance(it, ast.stmt) and not hasattr(it, "body")]
    for first, last in sorted({(node.lineno - 1, (node.end_lineno or 0) - 1) for node in nodes}, reverse=True):
        marker = next(
            (match for at in (first, last) if first < last < len(lines) and (match := _SOLUTION.search(lines[at]))),
            None,
        )
        if marker:
            lines[first : last + 1] = [f"{lines[first]} {marker.string[marker.start() :]}"]
    return lines


def _without_blocks(source: str, begin: re.Pattern[str], end: str, where: str) -> list[str]:
    """A block leaves `...` behind, unless the second group of `begin` takes part in the match."""
    kept, inside = [], False
    for line in source.split("\n"):
        if line.rstrip().endswith(end):
            if not inside:
                raise UserError(f"{where}: `{end}` ends nothing.")
            inside = False
        elif not inside and (match := begin.match(line)):
            inside = True
            kept += [f"{match[1]}..."] if match[2] is None else []
        elif not inside:
            kept.append(line)
    if inside:
        raise UserError(f"{where} lacks `{end}`.")
    return kept
