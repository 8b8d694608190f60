"""Otter's markers inside a cell."""

import re

from bayesgrade.errors import UserError
from bayesgrade.notebook.model import Cell

_FENCE = re.compile(r"^[ \t]*```otter[ \t]*\n(.*?)^[ \t]*```[ \t]*$", re.M | re.S)
_DROPPED = ("# SOLUTION NO PROMPT", "# BEGIN PROMPT", "# END PROMPT", "# SEED")
_SOLUTION = re.compile(r"# ?SOLUTION")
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


def without_solutions(source: str, where: str) -> str:
    source = "\n".join(line for line in source.split("\n") if not line.rstrip().endswith(_DROPPED))
    lines = _without_blocks(source, re.compile(r"(\s*)# BEGIN SOLUTION( NO PROMPT)?"), "# END SOLUTION", where)
    for number, line in enumerate(lines):
        if _SOLUTION.search(line):
            target = _TARGET.match(line[:200])
            lines[number] = f"{target[0]} ..." if target else line[: len(line) - len(line.lstrip())] + "..."
    return "\n".join(lines)


def with_seed(source: str, variable: str, value: object) -> str:
    return re.sub(rf"^([ \t]*{re.escape(variable)})[ \t]*=(?!=).*", lambda m: f"{m[1]} = {value}", source, flags=re.M)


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
