"""Writes out the assertions that AUTOTEST lines stand for, with the values that the solution gives."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import TemplateError
from jinja2.sandbox import SandboxedEnvironment

from ...errors import UserError
from ...kernel.launcher import Launcher
from ...kernel.run import run_notebook
from ...kernel.session import Setup
from ...notebook.model import Cell, Notebook
from ..cells import tagged
from ..otter.tests import read_yaml
from .read import AUTOTEST

FILE = "autotests.yml"
# For a course without that file.
DEFAULT = {
    "setup": "from hashlib import sha1",
    "dispatch": "type({{snippet}})",
    "normalize": "str({{snippet}})",
    "hash": 'sha1({{snippet}}.encode() + b"{{salt}}").hexdigest()',
    "check": 'assert {{snippet}} == "{{value}}", "{{message}}"',
    "templates": {
        kind: [
            {"test": "type({{snippet}})", "fail": "{{snippet}} has the wrong type"},
            {"test": value, "fail": "{{snippet}} has the wrong value"},
        ]
        for kind, value in [
            ("default", "{{snippet}}"),
            ("float", "round({{snippet}}, 2)"),
            ("set", "sorted(map(str, {{snippet}}))"),
        ]
    },
}
# Runs in the kernel. A value is the text that Jupyter would show for it, without its quotes.
_ASK = """\
def __autotest__(dispatch, tests):
    import contextlib, io, json
    from IPython import get_ipython
    def shown(code):
        with contextlib.redirect_stdout(io.StringIO()):
            value = eval(code, globals())
        return get_ipython().display_formatter.formatters["text/plain"](value).strip('"').strip("'")
    kind = kind if (kind := shown(dispatch)) in tests else "default"
    print(json.dumps([kind, [shown(code) for code in tests[kind]]]))
"""


@dataclass
class Snippet:
    """One expression of an AUTOTEST line."""

    text: str
    tests: dict[str, list[str]]  # the code to compare, for each type
    cell: Cell  # which asks the kernel for the values


def read_templates(folder: Path, kernel: str) -> dict[str, Any] | None:
    """From the assignment's folder, or else from the course's."""
    for path in (folder / FILE, folder.resolve().parent.parent / FILE):
        if path.is_file():
            tables = read_yaml(path.read_text("utf-8-sig", "replace"), str(path))
            if not isinstance(table := tables.get(kernel) or tables.get("python3") or tables.get("python"), dict):
                raise UserError(f"{path} has no AUTOTEST templates for python3.")
            return table
    return None


def has_directives(notebook: Notebook) -> bool:
    return any(cell.kind == "code" and AUTOTEST.search(cell.source) for cell in notebook.cells)


def expand(notebook: Notebook, templates: Mapping[str, Any], launcher: Launcher, setup: Setup) -> None:
    """Runs the notebook, and replaces each directive in it."""
    try:
        plans = [list(_plan(notebook, number, templates)) for number in range(len(notebook.cells))]
        cells = [Cell("code", _ASK), *(cell for plan in plans for cell in _cells(plan))]
        run = run_notebook(launcher, cells, setup, as_in_jupyter=True)
        cause = next((f" `{it.text}` {it.stop or f'raised {it.error}'}" for it in run.incidents), "")
        for number, (cell, plan) in enumerate(zip(notebook.cells, plans, strict=True), 1):
            if any(isinstance(part, Snippet) for part in plan):
                where = f"{notebook.name}, cell {number}"
                lines = [line for part in plan for line in _lines(part, templates, where, cause)]
                cell.source = "\n".join([*lines, *filter(None, [templates.get("success")])])
    except (TemplateError, LookupError, TypeError, AttributeError) as error:
        raise UserError(f"The AUTOTEST templates in {FILE} cannot be used: {error!r}") from None


def _plan(notebook: Notebook, number: int, templates: Mapping[str, Any]) -> Iterator[str | Snippet]:
    """The lines of a code cell, with snippets in the place of its directives."""
    cell, needs_setup = notebook.cells[number], bool(templates.get("setup"))
    # nbgrader's salts, so that the cells match those of the notebooks that it handed out.
    salt = int(hashlib.sha256(f"{cell.source}{number}".encode()).hexdigest(), 16) % 10**6
    for line in cell.source.split("\n") if cell.kind == "code" else []:
        if not AUTOTEST.match(line):
            yield line
            continue
        if not tagged(cell, "nbgrader", "grade"):
            raise UserError(f"{notebook.name}, cell {number + 1} has an AUTOTEST line, but is no test cell.")
        if needs_setup:
            yield templates["setup"]
            needs_setup = False
        before, _, after = line.partition("AUTOTEST")
        for text in filter(None, map(str.strip, after.split(";"))):
            salt += (is_hashed := "HASHED" in before)
            tests = {
                str(kind): [_code(test["test"], text, templates, f"{salt:x}" * is_hashed) for test in listed]
                for kind, listed in templates["templates"].items()
            }
            dispatch = _render(templates["dispatch"], snippet=text)
            yield Snippet(text, tests, Cell("code", f"__autotest__({dispatch!r}, {tests!r})"))


def _cells(plan: list[str | Snippet]) -> Iterator[Cell]:
    for is_snippet, parts in groupby(plan, lambda part: isinstance(part, Snippet)):
        if is_snippet:
            yield from (part.cell for part in parts if isinstance(part, Snippet))
        else:
            yield Cell("code", "\n".join(map(str, parts)))


def _code(test: str, snippet: str, templates: Mapping[str, Any], salt: str) -> str:
    code = _render(templates["normalize"], snippet=_render(test, snippet=snippet))
    return _render(templates["hash"], snippet=code, salt=salt) if salt else code


def _lines(part: str | Snippet, templates: Mapping[str, Any], where: str, cause: str) -> list[str]:
    if isinstance(part, str):
        return [part]
    try:
        kind, values = json.loads("".join(it["text"] for it in part.cell.outputs if it.get("name") == "stdout"))
    except ValueError:
        cause = re.sub(r"`__autotest__.*?`", "It", cause)
        raise UserError(f"{where}: the solution gives no value for AUTOTEST {part.text}.{cause}") from None
    lines = []
    for test, code, value in zip(templates["templates"][kind], part.tests[kind], values, strict=True):
        message = _render(test["fail"], snippet=part.text).replace('"', '\\"')
        value = value.replace('"', '\\"') if '"{{value}}"' in templates["check"] else value
        lines.append(_render(templates["check"], snippet=code, value=value, message=message))
    return [*lines, ""]


def _render(template: str, **values: str) -> str:
    return SandboxedEnvironment().from_string(template).render(values)
