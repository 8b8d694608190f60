"""`bayesgrade.check(...)` in the running notebook of an imported assignment."""

from dataclasses import asdict
from typing import Any

from ...errors import UserError
from ...kernel.inside.imported_tests.cases import Code, run_case
from ...protocol.places import case_id
from ...result import QuestionResult
from ..model import ImportedData
from .scoring import test_result


def check_visible(key: ImportedData, namespace: dict[str, Any]) -> list[QuestionResult]:
    if key.imported == "nbgrader":
        raise UserError(f"The tests of {key.exercise} are cells of its notebook. Run: bayesgrade check NOTEBOOK")
    results = []
    for test in (test for test in key.for_students().questions if key.reports(test.name)):
        code, data, module = Code(key.files.keys() - key.editable), asdict(test), dict[str, Any]()
        numbers = range(len(test.cases))
        verdicts = {case_id(test.name, at): run_case(code, data, at, namespace, module) for at in numbers}
        results.append(test_result(test, verdicts))
    return results
