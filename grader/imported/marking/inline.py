"""`bayesgrade.check(...)` in the running notebook of an imported assignment."""

import inspect
from dataclasses import asdict
from typing import Any

from ...errors import UserError
from ...exercise.interface import Marked
from ...hints.attempt import as_an_extra
from ...hints.context import Context
from ...judge.live_tasks import LiveTasks, changed_note
from ...kernel.inside.imported_tests.cases import Code, run_case
from ...kernel.journal import Run
from ...notebook.analysis import is_blank
from ...protocol.events import Verdict
from ...protocol.places import StepId, case_id
from ...replay.forks import trials_here
from ...replay.live_cells import followed
from ...replay.live_effects import without_effects
from ...replay.live_limits import Stopped, watching
from ...replay.snapshot import exchange
from ..code import tested_names, tree
from ..model import ImportedData, Test
from .lines import add_lines
from .scoring import test_result


def check_visible(key: ImportedData, namespace: dict[str, Any]) -> Marked:
    if key.imported == "nbgrader":
        raise UserError(f"The tests of {key.exercise} are cells of its notebook. Run: bayesgrade check NOTEBOOK")
    results, notes, live = [], [], followed(namespace)
    for test in (test for test in key.for_students().questions if key.reports(test.name)):
        result = test_result(test, verdicts := _run(key, test, namespace))
        names = tested_names(it.code for it in test.cases)
        if live and result.status == "failed" and (earlier := LiveTasks(live, []).at_check(test.name, names)):
            exchange(namespace, earlier)
            try:
                verdicts = _run(key, test, namespace)
            finally:
                exchange(namespace, earlier)
            result = test_result(test, verdicts)
            notes.append(changed_note(earlier, test.name))
        results.append(result)
        with as_an_extra():
            add_lines(result, test, verdicts, Context(namespace.get("_ih", [])[1:], Run(trials=trials_here(namespace))))
        stubs = [name for name in sorted(names) if _is_stub(namespace.get(name))]
        if stubs and result.status == "failed":
            result.hint = (
                f"In this kernel, `{stubs[0]}` is the starter's stub. If your answer is above the stub, grading uses "
                f"your answer: delete the stub and run your answer again to check it here. {result.hint or ''}"
            ).strip()
            results[-1] = result.with_message()
    return Marked(results, [], notes)


def _run(key: ImportedData, test: Test, namespace: dict[str, Any]) -> dict[StepId, Verdict]:
    code, data, module = Code(key.files.keys() - key.editable), asdict(test), dict[str, Any]()
    verdicts = {}
    with without_effects(), watching(key.limits.memory_mb) as watch:
        for at in range(len(test.cases)):
            try:
                with watch.allowing(key.limits.cell_seconds):
                    verdicts[case_id(test.name, at)] = run_case(code, data, at, namespace, module)
            except Stopped as why:
                verdicts[case_id(test.name, at)] = Verdict(stop=why.stop)
    return verdicts


def _is_stub(value: Any) -> bool:
    try:
        return value is ... or any(map(is_blank, tree(inspect.getsource(value)).body))
    except (TypeError, OSError):
        return False
