"""Finds the tables that the solution sorts, but whose questions do not say whether their order counts."""

import ast
from collections.abc import Iterator, Sequence
from typing import Any

from ..checks.order import is_sorted
from ..checks.values import Close
from ..exercise.key import QuestionKey
from ..handout import stubs
from ..notebook import analysis
from ..protocol.codec import Table
from ..protocol.plan import roots
from .folder import QUESTIONS, ExerciseFolder

SORTS = {"sort_values", "sort_index", "nlargest", "nsmallest", "sorted", "sort", "argsort", "lexsort", "most_common"}


def notes(exercise: ExerciseFolder, questions: Sequence[QuestionKey]) -> Iterator[str]:
    """A sentence for each such table."""
    statements = exercise.statements
    sorting = {name for node in statements if _sorts(node) for name in analysis.makes(node)}
    sorting -= analysis.imported_names(statements)

    for question in questions if sorting else []:
        names = roots(question.plan)
        checks = [it for it in question.checks if isinstance(it, Close) and it.ordered is None]
        for name, check in {names[step]: it for it in reversed(checks) for step in it.steps}.items():
            values = [question.answers[step] for it in checks for step in it.steps if names[step] == name]
            if are_rankings(values, name in sorting) and sorting & stubs.rests_on(statements, [name]):
                yield (
                    f"{question.name} takes `{name}` in any order, although the solution sorts it. Add ordered=True in "
                    f"{QUESTIONS}, line {check.line}, if a wrong order must fail, and ordered=False if not."
                )


def are_rankings(values: list[Any], is_sorted_itself: bool) -> bool:
    """Whether these are tables that are all in some order. If sorted under another name, they need three rows."""
    parts = [part for value in values for part in (value if isinstance(value, list | tuple) else [value])]
    tables = [it for it in parts if isinstance(it, Table | dict)]
    tables = [it for it in tables if len(it.index if isinstance(it, Table) else it) > (1 if is_sorted_itself else 2)]

    def is_in_order(table: Table | dict[Any, Any]) -> bool:
        if isinstance(table, Table):
            return is_sorted_itself or any(map(is_sorted, table.values))
        return is_sorted(list(table.values())) or (is_sorted_itself and is_sorted(list(table)))

    return bool(tables) and all(map(is_in_order, tables))


def _sorts(node: ast.stmt) -> bool:
    calls = (ast.unparse(part.func) for part in ast.walk(node) if isinstance(part, ast.Call))
    return any(call.rpartition(".")[2] in SORTS for call in calls)
