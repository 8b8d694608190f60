"""One case of a question, put into words."""

from typing import Any

import numpy as np

from ..checks import Check
from ..checks.difference import difference, difference_view, is_shown_as_table
from ..exercise.cases import whole_call
from ..hints.attempt import Attempt, as_an_extra
from ..protocol.failure import Failure, FailureKind
from ..result import Finding, TableView
from ..text import printable


def example(attempt: Attempt, check: Check) -> Finding:
    """The finding on a failing case, or on the smaller one if there is one."""
    return finding(attempt.smaller, attempt.smaller.failing[0]) if attempt.smaller else finding(attempt, check)


def finding(attempt: Attempt, check: Check) -> Finding:
    """The whole finding on a case, with nothing withheld. One that passed has no reason."""
    got, want = attempt.got(check), attempt.want(check)
    found = Finding(
        call=printable(check.call),
        got=printable(check.show(got) if check.takes_errors or not isinstance(got, Failure) else ""),
        expected=printable(check.show_expected(want if isinstance(got, Failure) else check.arranged(want, got))),
    )
    if fault := attempt.fault(check):
        with as_an_extra():
            found.call = printable(whole_call(attempt.question.plan, check) or check.call)
        found.reason, found.picture = printable(fault.reason), check.picture(got, want, fault)
        found.table = _table(check, got, want)
        if isinstance(got, Failure) and got.kind is FailureKind.RAISED:
            found.error = printable("\n".join([*map(str, got.frames), got.message]))
    return found


def _table(check: Check, got: Any, want: Any) -> TableView | None:
    with np.errstate(all="ignore"):
        found = difference(check, got, want) if is_shown_as_table(got) or is_shown_as_table(want) else None
        return difference_view(found) if found else None
