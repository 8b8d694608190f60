"""Judges the names of a running notebook with a native key, in the notebook's own process."""

import linecache
from dataclasses import replace
from pathlib import Path
from typing import Any

from IPython import get_ipython

from ..exercise.interface import Marked, Mistakes
from ..exercise.key import Key
from ..notebook.history import History, history_of
from ..protocol.codec import decode
from ..protocol.failure import Failure
from ..replay import live_figures, seeds
from ..replay.forbidden import breaches
from ..replay.runner import run_plan
from . import Context, caveats, judge
from .figures import with_chosen_figures


def mark_inline(key: Key, namespace: dict[str, Any], mistakes: Mistakes) -> Marked:
    history = namespace.get("_ih")  # the cells that IPython has run
    cells, sent = history if isinstance(history, list) else [], {}

    def so_far(name: str) -> History:
        return history_of((f"Cell In[{number}]", code) for number, code in enumerate(cells))

    with seeds.seeded(), live_figures.paused():
        for it in key.questions:
            barred = breaches(it.plan, so_far)
            sent[it.name] = run_plan(
                it.plan, namespace, f"{key.seed} {it.name}", key.limits, barred=barred, figures=live_figures.drawn
            )
    answers = {question: [_with_cells(answer) for answer in decode(data)] for question, data in sent.items()}
    answers = {it.name: with_chosen_figures(key, it, answers[it.name], None) for it in key.questions}
    context = Context(cells[1:])
    return Marked(judge(key, answers, context, mistakes), [], caveats(key))


def _with_cells(answer: Any) -> Any:
    """An exception that names its cells as Jupyter does, where the kernel has given each a file's name."""
    if not isinstance(answer, Failure) or not (shell := get_ipython()):
        return answer
    labels = {
        Path(file).name: " ".join(it) for file in [*linecache.cache] if (it := shell.compile.format_code_name(file))
    }
    frames, message = [it._replace(place=labels.get(it.place, it.place)) for it in answer.frames], answer.message
    for old, new in zip(answer.frames, frames, strict=True):  # a broken rule's message names its line
        message = message.replace(old.where, new.where)
    return replace(answer, frames=frames, message=message)
