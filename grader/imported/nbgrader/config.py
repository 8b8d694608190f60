"""The settings of a course's nbgrader_config.py that decide grades. The file is read, never run."""

import ast
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...errors import UserError
from ...exercise.settings import Names

FILE = "nbgrader_config.py"
# "delimeter" is nbgrader's spelling.
OPTIONS = {
    "ClearSolutions.begin_solution_delimeter": "begin_solution",
    "ClearSolutions.end_solution_delimeter": "end_solution",
    "ClearSolutions.code_stub": "code_stub",
    "ClearSolutions.text_stub": "text_stub",
    "ClearHiddenTests.begin_test_delimeter": "begin_hidden",
    "ClearHiddenTests.end_test_delimeter": "end_hidden",
    "ClearMarkScheme.begin_mark_scheme_delimeter": "begin_scheme",
    "ClearMarkScheme.end_mark_scheme_delimeter": "end_scheme",
    "ClearSolutions.enforce_metadata": "enforce_solution",
    "ClearHiddenTests.enforce_metadata": "enforce_hidden",
    "CourseDirectory.ignore": "ignore",
    "Autograde.exclude_overwriting": "editable",
    "Execute.timeout": "timeout",
    "ExecutePreprocessor.timeout": "timeout",
    "IncludeHeaderFooter.header": "header",
    "IncludeHeaderFooter.footer": "footer",
}
REFUSED = ("preprocessors", "IgnorePattern.enabled")


@dataclass
class Config:
    begin_solution: str = "BEGIN SOLUTION"
    end_solution: str = "END SOLUTION"
    begin_hidden: str = "BEGIN HIDDEN TESTS"
    end_hidden: str = "END HIDDEN TESTS"
    begin_scheme: str = "BEGIN MARK SCHEME"
    end_scheme: str = "END MARK SCHEME"
    code_stub: str = "# YOUR CODE HERE\nraise NotImplementedError()"
    text_stub: str = "YOUR ANSWER HERE"
    enforce_solution: bool = True  # if not, an ordinary cell may have these delimiters too
    enforce_hidden: bool = True
    ignore: Names = field(default_factory=lambda: ["feedback"])
    editable: Names = field(default_factory=list)  # support files of which the student's copy is graded


def course_options(assignment: Path) -> tuple[dict[str, Any], list[str]]:
    """The values that the course sets, by the names in OPTIONS, and notes on what it sets besides."""
    path = assignment.parent.parent / FILE
    if not path.is_file():
        return {}, []
    try:
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
    except (SyntaxError, ValueError) as error:
        raise UserError(f"{path} cannot be read: {error}") from None
    found, notes = {}, []
    for node in nodes:
        if isinstance(node, ast.Attribute) and node.attr.endswith(REFUSED[0]):
            raise UserError(f"{path}, line {node.lineno}: preprocessors of your own cannot be carried over.")
        if not isinstance(node, ast.Assign):
            continue
        option, where = ast.unparse(node.targets[0]).partition(".")[2], f"{path}, line {node.lineno}"
        if option == REFUSED[1] and ast.unparse(node.value) != "False":
            raise UserError(f"{where}: {option} cannot be carried over. Filter those warnings in a read-only cell.")
        if option.startswith(("AssignLatePenalties", "LateSubmissionPlugin")):
            notes.append(f"{where}: late penalties are not imported. Give `grade` --due and --late-penalty.")
        if name := OPTIONS.get(option):
            value = _value(node.value, f"{where}: {option}")
            if isinstance(value, dict):
                value = value.get("python" if name == "code_stub" else assignment.name)
            if name in ("header", "footer") and value and not (value := path.parent / str(value)).is_file():
                notes.append(f"{where}: the {name} {value} does not exist, and is left out.")
            elif value is not None or name == "timeout":
                found[name] = value
    return found, notes


def _value(node: ast.expr, where: str) -> Any:
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "dict" and not node.args:
        return {keyword.arg: _value(keyword.value, where) for keyword in node.keywords}
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        raise UserError(f"{where} is computed. Write its value out, and import again.") from None
