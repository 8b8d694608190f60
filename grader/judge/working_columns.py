"""Lets rows of the supplied data keep a column that the student added to that data for another task."""

import ast
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..exercise.key import QuestionKey
from ..hints.context import Context
from ..protocol.codec import Table
from ..protocol.plan import roots


def without_working_columns(
    question: QuestionKey, answers: list[Any], files: Mapping[str, bytes], context: Context
) -> list[Any]:
    """The answers without such columns, as after `visits["month"] = ...` and then `visits[visits.wait > 60]`.

    Any other added column stays a fault: one in a table that the task builds, or one put into the answer itself.
    """
    kept = list(answers)
    for step, (got, want) in enumerate(zip(answers, question.answers, strict=True)):
        if not (isinstance(got, Table) and isinstance(want, Table) and got.columns and want.columns):
            continue
        if len(got.columns) > len(want.columns) and any(_has_header(want, data) for data in files.values()):
            working = _added_columns(context, roots(question.plan)[step])
            places = [at for at, name in enumerate(got.columns) if name in want.columns or name not in working]
            kept[step] = replace(
                got, columns=[got.columns[at] for at in places], values=[got.values[at] for at in places]
            )
    return kept


def _has_header(table: Table, data: bytes) -> bool:
    """Whether the table has every column that the file's first line names."""
    line = data[:10_000].decode("utf-8-sig", "replace").partition("\n")[0]
    header = {name.strip('"\r ') for name in re.split(r"[,;\t]", line)} - {""}
    return len(header) > 1 and header <= set(map(str, [*(table.columns or []), *table.names]))


def _added_columns(context: Context, answer: str) -> list[Any]:
    """The columns that the notebook assigns in tables other than the answer."""
    found = []
    for part in (part for node in context.nodes for part in ast.walk(node)):
        match part:
            case ast.Subscript(ast.Name(table), ast.Constant(column), ast.Store()) if table != answer:
                found.append(column)
    return found
