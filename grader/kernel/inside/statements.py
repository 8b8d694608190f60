"""What the kernel needs to know about the top-level statements of a cell."""

import ast
import copy
import re

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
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
    """The source with each statement that does not parse replaced by one that raises its error, on the same line."""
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
            message = f"{error.msg} (line {error.lineno or start + 1})"
            lines[start : edges[end]] = [""] * (edges[end] - start)
            lines[start] = f"raise {type(error).__name__}({message!r})"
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


def bound_names(node: ast.stmt) -> set[str]:
    """The names that a definition or a plain assignment binds."""
    if isinstance(node, DEFINITIONS):
        return {node.name}
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return {name.id for name in ast.walk(node) if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store)}
    return set()


def called_names(node: ast.AST) -> set[str]:
    return {call.func.id for call in ast.walk(node) if isinstance(call, ast.Call) and isinstance(call.func, ast.Name)}


def is_stub(node: ast.stmt) -> bool:
    """Whether a definition does nothing but raise NotImplementedError."""
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):
        return False
    body = node.body[1:] if ast.get_docstring(node) is not None else node.body
    if isinstance(node, ast.ClassDef):
        return bool(body) and all(map(is_stub, body))
    return len(body) == 1 and isinstance(body[0], ast.Raise) and "NotImplementedError" in ast.dump(body[0])


def is_leftover(node: ast.stmt, namespace: dict[str, object]) -> bool:
    """Whether this is an untouched stub that would replace what the student wrote in an earlier cell."""
    return isinstance(node, DEFINITIONS) and is_stub(node) and node.name in namespace


def is_needed(node: ast.stmt, thrift: int) -> bool:
    """Whether a statement still runs: all at thrift 0, then what binds names, and at 3 only if it calls nothing."""
    if not thrift or isinstance(node, (*DEFINITIONS, ast.Import, ast.ImportFrom)):
        return True
    if thrift < 3:
        parts = list(ast.walk(node))
        defines = any(isinstance(part, (*DEFINITIONS, ast.Import, ast.ImportFrom)) for part in parts)
        return defines or bool(bound_names(node)) or any(getattr(it, "attr", "") == "run_cell_magic" for it in parts)
    return bool(bound_names(node)) and not any(isinstance(part, ast.Call) for part in ast.walk(node))
