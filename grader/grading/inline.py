"""The self-check inside a student's own running notebook. A handout carries this module, and all that it imports."""

import sys
from collections.abc import Sequence
from typing import Any

from .. import carried
from ..errors import GraderError, UserError
from ..exercise.key import Key
from ..notebook.set_up import NAME_VARIABLE
from ..report.inline import show_verdict


def check_namespace(namespace: dict[str, Any], questions: Sequence[str], name: str | None) -> None:
    try:
        _check(namespace, list(map(str, questions)), name or namespace.get(NAME_VARIABLE))
    except (UserError, GraderError, OSError) as error:
        print(error, file=sys.stderr)
    except KeyboardInterrupt:
        print("The check was interrupted, so it has no verdict.", file=sys.stderr)


def _check(namespace: dict[str, Any], questions: Sequence[str], name: str | None) -> None:
    if carried.handout:
        from .carried_key import find_key
    else:
        from .installed_key import find_key

    key, mistakes = find_key(namespace, questions, name)
    if isinstance(key, Key):
        from ..judge.inline import mark_inline

        marked = mark_inline(key, namespace, mistakes, questions)
    else:
        from ..imported.marking.inline import check_visible

        marked = check_visible(key.only(questions), namespace)
    for result in marked.questions:
        show_verdict(result)
    for note in marked.notes:
        print(note)
    for written in (name for name in key.written if name in questions):
        print(f"{written} is a written question, which a person marks.")
