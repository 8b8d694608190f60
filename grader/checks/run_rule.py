"""Runs the source code of a `Satisfies` rule, in whichever process is to do so."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ..protocol.codec import decode


def apply(source: str, answer: Any, facts: Any) -> tuple[str, str]:
    """Runs a rule. Returns the kind of its verdict, and the message."""
    try:
        outcome = load_rule(source)(answer, *facts)
    except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, AssertionError):
        return "shape", ""  # the rule accepted the solution's answer, so this one has the wrong form
    except Exception as error:
        return "error", f"the rule raised {error!r}"
    if isinstance(outcome, str):
        return "rule", outcome[:500]
    if not isinstance(outcome, bool | np.bool_):
        return "error", "a rule must return True, False or a sentence"
    return ("right", "") if outcome else ("value", "Your answer is not one of the right ones.")


@cache
def load_rule(source: str) -> Callable[..., Any]:
    namespace: dict[str, Any] = {"decode": decode, "inf": np.inf, "nan": np.nan}
    exec("from __future__ import annotations\n" + source, namespace)
    return namespace["RULE"]
