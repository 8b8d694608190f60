"""Looks for a repair of the code that fails a visible imported test."""

import ast
import re
from dataclasses import asdict, replace
from typing import Any

from ...hints.context import Context
from ...kernel.inside.imported_tests.cases import CaseTrial
from ...repair.find import Goal, find_repair
from ...repair.program import programs
from ...repair.results import add_repair
from ...repair.runs import PASSED, TrialCase
from ...repair.search import STEPS
from ...result import QuestionResult
from ..code import tested_names
from ..model import Test

MOST_CASES = 4  # that the search uses; the proof uses all
CASE_STEPS = {"cell": 100, "doctest": 1000, "function": 2000}
LEAST_CHECKS = 3  # with fewer, many edits would pass
# An assertion, an example with output, or a digit of a decimal, which no edit hits by chance.
_CHECK = re.compile(r"\bassert|>>>.*\n *[^\s>.]|(?<=\.)\d(?=\d\d)|(?<=\.\d)\d(?=\d)")


def repair_test(result: QuestionResult, test: Test, failing: list[int], context: Context) -> None:
    """`failing` has the numbers of the visible cases that fail. An instructor's own message stays the hint."""
    visible = replace(test, cases=[replace(it, code=it.visible, hidden=[]) for it in test.cases])
    shown = [at for at, case in enumerate(test.cases) if not case.is_secret]
    sources = [visible.cases[at].code for at in shown]
    own = [source if source.strip() not in map(str.strip, sources) else "" for source in context.code]
    names = tested_names(sources) | {name for source in sources for name in _parameters(test, source)}
    variables = {
        it.id
        for node in context.nodes
        if isinstance(node, ast.Assign)
        for it in node.targets
        if isinstance(it, ast.Name)
    }
    if any(case.hidden for case in test.cases) and names & variables:
        return  # that an edit mends a variable would tell of the value in a hidden test
    numbers = [*failing, *(at for at in shown if at not in failing)]
    proof = [_case(test, at) for at in range(len(test.cases))]
    is_weak = len(_CHECK.findall("\n".join(case.code for case in test.cases))) < LEAST_CHECKS
    goal = Goal(
        [_case(visible, at) for at in numbers[:MOST_CASES]], len(failing), lambda _: [proof], STEPS, is_weak=is_weak
    )
    if repair := find_repair(context.code, programs(own, names, ()), goal, context.run.trials):
        add_repair(result, repair, context, is_known=any(test.cases[at].message for at in failing))


def _parameters(test: Test, source: str) -> list[str]:
    """A test function is given the notebook's names that its parameters have."""
    nodes = ast.parse(source).body if test.style == "function" else []
    return [it.arg for node in nodes if isinstance(node, ast.FunctionDef) for it in node.args.args]


def _case(test: Test, number: int) -> TrialCase:
    def mark(share: Any) -> float:
        return PASSED if share == 1 else min(max(float(share), 0), 1) * 0.9

    return TrialCase(CaseTrial(asdict(test), number), mark, each=CASE_STEPS[test.style])
