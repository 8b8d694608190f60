"""What the kernel needs to know about the top-level statements of a cell."""

import ast
import copy
import re

from ...notebook import analysis

_BLOCK_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_LOOK_AHEAD = 100  # blocks that one statement may seem to span, as a long string does


def syntax_error(source: str) -> SyntaxError | None:
    try:
        ast.parse(source)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error))
    return None


def salvage(source: str) -> str:
    """The source with each statement that does not parse replaced by one that raises its error, on the same line.

    That error has no file name, and holds the number and the text of the line that is at fault.
    """
    if not syntax_error(source):
        return source
    lines = source.split("\n")
    edges = sorted({0, len(lines)} | {n for n, line in enumerate(lines) if _BLOCK_START.match(line)})
    at = 0
    while at < len(edges) - 1:
        start = edges[at]
        for end in range(at + 1, min(len(edges), at + _LOOK_AHEAD)):
            if not syntax_error("\n".join(lines[start : edges[end]])):
                break
        else:
            end = at + 1
            error = syntax_error("\n" * start + "\n".join(lines[start : edges[end]]) + "\n")
            assert error
            number = min(error.lineno or start + 1, edges[end])
            where = (None, number, None, lines[number - 1].strip()[:300])
            lines[start : edges[end]] = [""] * (edges[end] - start)
            lines[start] = f"raise {type(error).__name__}({error.msg!r}, {where!r})"
        at = end
    return "\n".join(lines)


def one_by_one(nodes: list[ast.stmt]) -> list[ast.stmt]:
    """The statements, with an import for each name, so that one missing module does not take the others with it."""
    result: list[ast.stmt] = []
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                result.append(single := ast.copy_location(copy.copy(node), alias))
                single.names = [alias]
        else:
            result.append(node)
    return result


def is_essential(node: ast.stmt) -> bool:
    """Whether a statement plainly defines, sets or changes something, so that an answer may rest on it."""
    is_cell_magic = any(getattr(part, "attr", "") == "run_cell_magic" for part in ast.walk(node))
    return is_cell_magic or isinstance(node, analysis.IMPORTS) or bool(analysis.binds(node) | analysis.changes(node))


def is_instant(node: ast.stmt) -> bool:
    """Whether a statement is a definition, an import, or an assignment that calls nothing."""
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return not any(isinstance(part, ast.Call) for part in ast.walk(node))
    return isinstance(node, analysis.DEFINITIONS + analysis.IMPORTS)
