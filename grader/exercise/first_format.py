"""Tells whether a key's file needs only format 1, so that the `check` of 0.1.0 can still read it.

Any other key says that it is of format 2, and 0.1.0 then asks to be upgraded. It would ignore an option that it does
not know, and so give wrong verdicts.
"""

import json
import re
from typing import Any

_HEADER = "format exercise title seed limits preload outline questions written prose files public"
_QUESTION = "name title points hidden plan checks answers about mistakes"
_CHECKS = "Close Equal SameSet Raises Satisfies Share DrawnFrom Form"
_OPTIONS = "subject part edge given unless graph marks call line alarm of_variable rel abs of_largest sparse"
_OPTIONS += " rule facts expected of chance distribution form"
_TAGS = "do dict tuple set int fraction complex bytes array Ref Opaque Printed Failure"


def is_enough(data: dict[str, Any], questions: list[Any]) -> bool:
    """`data` is the file's content, and `questions` are the key's own."""
    steps = [step for it in questions for step in it.plan]
    checks = [part for it in questions for check in it.checks for part in (check, *check.conditions)]
    options = [name for check in checks for name, value in vars(check).items() if _is_set(check, name, value)]
    return (
        not any(task["asked_again"] for task in data["outline"]["tasks"])
        and _among([it.do for it in steps], "name attr item set call")
        and not any(it.keep == "figure" or it.ban or it.keeps_arguments for it in steps)
        and _among(data, _HEADER)
        and _among([name for it in data["questions"] for name, _ in it["dict"]], _QUESTION)
        and _among([type(check).__name__ for check in checks], _CHECKS)
        and _among(options, _OPTIONS)
        and _among(re.findall(r'\{\\*"(\w+)\\*": ', json.dumps(data["questions"])), _TAGS)
    )


def _is_set(check: Any, name: str, value: Any) -> bool:
    """An option is not set if it is empty, or a switch that is off as by default."""
    is_empty = value is None or (isinstance(value, str | tuple | list) and not value)
    return not is_empty and not (value is False and getattr(type(check), name, None) is False)


def _among(names: Any, known: str) -> bool:
    return set(names) <= set(known.split())
