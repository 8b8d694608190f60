"""Otter's tests, from a master notebook's cells or from test files, and its rules for points. Nothing is run."""

import ast
import doctest
import re
import textwrap
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from ...errors import UserError
from ..model import Case, Test
from ..source import as_points

_CONFIG = re.compile(
    r"\A[^\n]*#\s*BEGIN\s*TEST\s*CONFIG[^\n]*\n(.*?)^[^\n]*#\s*END\s*TEST\s*CONFIG[^\n]*", re.I | re.S | re.M
)
_ARGUMENTS = ("name", "points", "hidden", "success_message", "failure_message")  # of @test_case, in order


@dataclass
class Draft:
    """A case whose points are not settled."""

    code: str
    options: dict[str, Any]
    output: str = ""


def read_yaml(text: str, where: str) -> dict[str, Any]:
    try:
        table = yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        raise UserError(f"{where} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(table, dict):
        raise UserError(f"{where} must hold settings such as `name: q1`.")
    return table


def from_cell(source: str, outputs: list[dict[str, Any]], as_doctest: bool, where: str) -> Draft:
    """A test cell of a master notebook. A doctest expects the cell's saved output."""
    options = {"hidden": bool(re.match(r"[ \t]*#.*\bhidden\b", source, re.I))}
    body = _parse(source, where).body
    if config := _CONFIG.match(source):
        options |= read_yaml(config[1], where)
        body = _parse(source[config.end() :], where).body
    if not body:
        raise UserError(f"{where} is a test cell without code.")
    if not as_doctest:
        if not isinstance(body[0], ast.FunctionDef) or len(body) > 2:
            raise UserError(f"{where}: with `ok_format: false`, a test cell holds one function and one call of it.")
        return Draft(ast.unparse(body[0]), options)
    # A doctest sees neither a warning nor a figure.
    outputs = [it for it in outputs if it.get("name") != "stderr" and it.get("output_type") != "display_data"]
    texts = [output.get("text") or output.get("data", {}).get("text/plain", "") for output in outputs]
    expected = "".join("".join(text) for text in texts)
    if not expected and isinstance(body[-1], ast.Expr) and isinstance(body[-1].value, ast.Compare | ast.Name):
        raise UserError(f"{where} has no saved output to expect. Run the whole notebook, save it, and try again.")
    lines = [">>> " + ast.unparse(node).replace("\n", "\n... ") for node in body]
    lines += [line if line.strip() else "<BLANKLINE>" for line in expected.splitlines()]
    kinds = {str(output.get("output_type")) for output in outputs}
    return Draft("\n".join(lines), options, kinds.pop() if len(kinds) == 1 else "")


def is_test_file(path: Path) -> bool:
    return path.is_file() and bool(
        re.search(rb"^(\xef\xbb\xbf)?(test|OK_FORMAT) *=|@test_case", path.read_bytes(), re.M)
    )


def from_released(test: Any, name: str, where: str) -> Test:
    """A test as students get it: a file's code, or a table. It has no cases if all of them are hidden."""
    if isinstance(test, str | bytes):
        found = _from_code(test, name, where, may_be_empty=True)
    else:
        found = _from_spec(test, name, where, may_be_empty=True)
    return replace(found, name=name)


def from_ok_file(path: Path) -> Test:
    """By OK's rules: the suites share the points, and a suite earns its share only if all of its cases pass."""
    where, cases = str(path), []
    spec = _literal(_assigned(_parse(path.read_bytes(), where)).get("test", ast.Constant(None)), f"{where}: test")
    try:
        suites = [suite for suite in spec["suites"] if suite["cases"]]
        total = spec.get("points")
        total = sum(total) if isinstance(total, list) else 1 if total is None else total
        share = as_points(total, where) / max(1, sum(bool(suite.get("scored", True)) for suite in suites))
        for number, suite in enumerate(suites, 1):
            if suite.get("type", "doctest") != "doctest":
                raise UserError(f"{where} has a suite of the type {suite['type']}. Only doctests can be imported.")
            for case in suite["cases"]:
                if case.get("locked"):
                    raise UserError(f"{where} has a locked case, whose answer is a hash. Give the unlocked tests.")
                parts = suite.get("setup") or "", case["code"], suite.get("teardown") or ""
                code = "\n".join(filter(None, (textwrap.dedent(part).strip() for part in parts)))
                _check_doctest(code, where)
                worth = share * bool(suite.get("scored", True)) / len(suite["cases"])
                cases.append(Case(code, worth, _all_lines(code) if case.get("hidden") else [], suite=number))
    except (TypeError, LookupError, AttributeError):
        raise UserError(f"{where}: `test` must have `suites`, each with `cases` that have `code`.") from None
    return Test(path.stem, "doctest", cases, path.stem)


def from_file(path: Path) -> Test:
    return _from_code(path.read_bytes(), path.stem, str(path))


def _from_code(source: str | bytes, called: str, where: str, may_be_empty: bool = False) -> Test:
    module = _parse(source, where)
    assigned = _assigned(module)

    def setting(name: str, default: Any = None) -> Any:
        return _literal(assigned[name], f"{where}: {name}") if name in assigned else default

    if setting("OK_FORMAT", "test" in assigned):
        return _from_spec(setting("test"), called, where, may_be_empty)
    drafts, prelude = {}, []
    for node in module.body:
        calls = getattr(node, "decorator_list", [])
        call = next((it for it in calls if isinstance(it, ast.Call) and _is_test_case(it)), None)
        if isinstance(node, ast.FunctionDef) and call:
            arguments = dict(zip(_ARGUMENTS, call.args, strict=False)) | {it.arg: it.value for it in call.keywords}
            options = {str(name): _literal(value, f"{where}, line {node.lineno}") for name, value in arguments.items()}
            calls.remove(call)
            drafts[node.name] = Draft(ast.unparse(node), options)  # as in Python, the last of a name counts
        elif any(isinstance(part, ast.Call) and _is_test_case(part) for part in ast.walk(node)):
            raise UserError(f"{where}, line {node.lineno}: only top-level functions with @test_case can be imported.")
        elif not re.match(r"(from|import) otter\b", ast.unparse(node)):
            prelude.append(node)
    if may_be_empty and not drafts:
        return Test(called, "function", [], called)
    table = {"name": setting("name", called), "points": setting("points")}
    test = settle(table | {"all_or_nothing": setting("all_or_nothing")}, list(drafts.values()), False, where)
    test.called, test.prelude = called, ast.unparse(ast.Module(prelude, []))
    return test


def settle(table: dict[str, Any], drafts: list[Draft], as_doctest: bool, where: str) -> Test:
    """Cases without points share what is left of the total; with no total, 1 if no case has any."""
    if not drafts:
        raise UserError(f"{where} holds no test case.")
    total: Any = table.get("points")
    own = [draft.options.get("points") for draft in drafts]
    if isinstance(total, dict):
        total = as_points(total.get("each", 1), where) * len(drafts)
    elif isinstance(total, list):
        if len(total) != len(drafts):
            raise UserError(f"{where} lists {len(total)} points for {len(drafts)} tests.")
        total, own = None, total
    fixed = sum(as_points(points, where) for points in own if points is not None)
    left = as_points(total, where) - fixed if total is not None else float(not fixed)
    if left < -1e-9:
        raise UserError(f"{where}: its tests have {fixed:g} points, more than the question's {total:g}.")
    cases = []
    for draft, points in zip(drafts, own, strict=True):
        hidden = _all_lines(draft.code) if draft.options.get("hidden") else []
        message, praise = (str(draft.options.get(name) or "") for name in ("failure_message", "success_message"))
        worth = max(left, 0) / own.count(None) if points is None else points
        cases.append(Case(draft.code, worth, hidden, message, praise, draft.output))
        if as_doctest:
            _check_doctest(draft.code, where)
    name, style = str(table["name"]), "doctest" if as_doctest else "function"
    return Test(name, style, cases, name, all_or_nothing=bool(table.get("all_or_nothing")))  # type: ignore[arg-type]


def _from_spec(spec: Any, called: str, where: str, may_be_empty: bool) -> Test:
    try:
        (suite,) = spec["suites"]
        if suite.get("type", "doctest") != "doctest" or suite.get("setup") or suite.get("teardown"):
            raise ValueError
        drafts = [Draft(textwrap.dedent(case["code"]), {"hidden": True} | case) for case in suite["cases"]]
    except (TypeError, LookupError, ValueError, AttributeError):
        raise UserError(f"{where}: `test` must have one suite of doctest cases, with no setup or teardown.") from None
    if may_be_empty and not drafts:
        return Test(called, "doctest", [], called)
    return replace(settle({"name": called} | spec, drafts, True, where), called=called)


def _assigned(module: ast.Module) -> dict[str, ast.expr]:
    return {ast.unparse(node.targets[0]): node.value for node in module.body if isinstance(node, ast.Assign)}


def _all_lines(code: str) -> list[int]:
    return list(range(1, code.count("\n") + 2))


def _check_doctest(code: str, where: str) -> None:
    try:
        doctest.DocTestParser().get_examples(code, "a test")
    except ValueError as error:
        raise UserError(f"{where}: {error}") from None


def _is_test_case(call: ast.Call) -> bool:
    return ast.unparse(call.func).rpartition(".")[2] == "test_case"


def _parse(source: str | bytes, where: str) -> ast.Module:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError) as error:
        raise UserError(f"{where} is not valid Python: {error}") from None


def _literal(node: ast.expr, where: str) -> Any:
    """The value of a literal, or of a fraction such as 1/3."""
    try:
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
            return ast.literal_eval(node.left) / ast.literal_eval(node.right)
        return ast.literal_eval(node)
    except (ValueError, TypeError, ArithmeticError):
        raise UserError(f"{where} is computed. Write its value out.") from None
