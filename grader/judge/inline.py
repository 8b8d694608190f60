"""Judges the names of a running notebook with a native key, in the notebook's own process."""

import linecache
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ..checks import Choice
from ..exercise.interface import Marked, Mistakes
from ..exercise.key import Key, QuestionKey
from ..kernel.journal import Run
from ..limits import CALLS_PER_QUESTION
from ..notebook.history import History, history_of
from ..protocol.codec import decode
from ..protocol.failure import SKIPPED, Failure, out_of_time, stopped_call
from ..protocol.plan import roots
from ..replay import live_figures, seeds
from ..replay.forbidden import breaches
from ..replay.forks import trials_here
from ..replay.live_cells import followed
from ..replay.live_effects import without_effects
from ..replay.live_limits import CallWatch, Stopped, watching
from ..replay.runner import Inherited, run_plan
from . import Context, caveats, judge
from .figures import figure_tasks, with_chosen_figures
from .live_tasks import LiveTasks, changed_note
from .moments import best_answers
from .repairs import Repairs
from .working_columns import without_working_columns


def mark_inline(key: Key, namespace: dict[str, Any], mistakes: Mistakes, names: Collection[str] = ()) -> Marked:
    """The results of these questions, or of all. `key` is the whole one, as a hint may blame an earlier question."""
    asked, notebook = key.only(names), RunningNotebook(key, namespace)
    with without_effects(), seeds.seeded():
        with watching(key.limits.memory_mb) as watch:
            answers = {it.name: notebook.answers(it, watch) for it in asked.questions}
            notes = list(dict.fromkeys(notebook.notes))
            for it in _rested_on(key, answers, notebook.context):
                answers[it.name] = notebook.answers(it, watch)
        tried = replace(key, questions=[it for it in key.questions if it.name in answers])
        results = judge(tried, answers, notebook.context, mistakes)
        Repairs(tried, answers, notebook.context, mistakes, results).add()
    return Marked([it for it in results if it.name in names or not names], [], notes + caveats(asked))


def _rested_on(key: Key, answers: Mapping[str, list[Any]], context: Context) -> list[QuestionKey]:
    """The earlier questions, not yet asked, about the functions that a failed one uses."""
    found, used = [], set[str]()
    for it in reversed(key.questions):
        if it.name not in answers:
            found += [it] if used.intersection(it.about) and not it.hidden else []
        elif it.faults(answers[it.name]):
            named = {step.name for step in it.plan}
            used |= context.calls(it.about or named) | (set() if it.about else named)
    return found[::-1]


class RunningNotebook:
    def __init__(self, key: Key, namespace: dict[str, Any]) -> None:
        self.key, self.namespace = key, namespace
        history = namespace.get("_ih")  # the cells that IPython has run
        self.cells = history if isinstance(history, list) else []
        self.tasks = LiveTasks(live, key.tasks) if (live := followed(namespace)) else None
        run = Run(incidents=self.tasks.incidents() if self.tasks else [], trials=trials_here(namespace))
        self.context = Context(self.cells[1:], run)
        if self.tasks:
            figures = [name for task in figure_tasks(key) for name in task.questions]
            self.context.figure_cells = {name: self.tasks.above_check(name) for name in figures}
        self.notes: list[str] = []

    def answers(self, question: QuestionKey, watch: CallWatch) -> list[Any]:
        """As in grading: those of now, or else those at the ends of their tasks."""
        if not self.tasks:
            return self._ask(question, {}, watch)
        plan = question.plan
        now = {name: self.tasks.now(name) for name in roots(plan)}
        final = self._ask(question, now, watch)
        if not question.faults(final):
            return final
        choices = {roots(plan)[step] for check in question.checks if isinstance(check, Choice) for step in check.steps}
        tasks = [it for it in self.key.tasks if question.name in it.questions]
        tasks = [it for it in tasks if it.asked_again or it.name not in choices]  # or each choice could be tried
        then = {it.name: now[it.name] | values for it in tasks if (values := self.tasks.at_end(it))}
        best = best_answers(question, final, self._ask(question, now | then, watch)) if then else final
        if best is not final:
            self.notes.append(changed_note({name for values in then.values() for name in values}, question.name))
        return best

    def _ask(self, question: QuestionKey, states: Mapping[str, dict[str, Any]], watch: CallWatch) -> list[Any]:
        key, stopped = self.key, list[int]()
        allowed, start = CALLS_PER_QUESTION * key.limits.call_seconds, watch.spent

        @contextmanager
        def limited(step: int) -> Iterator[None]:
            if stopped and (len(stopped) >= CALLS_PER_QUESTION or step in question.needless(stopped)):
                raise Inherited(SKIPPED)
            if watch.spent - start > allowed:
                raise Inherited(out_of_time(allowed))
            try:
                with watch.allowing(key.limits.call_seconds):
                    yield
            except Stopped as why:
                stopped.append(step)
                raise Inherited(stopped_call(question.plan[step].name, why.stop)) from None

        sent = run_plan(
            question.plan,
            self.namespace,
            f"{key.seed} {question.name}",
            key.limits,
            states=states,
            figures=live_figures.drawn,
            barred=breaches(question.plan, self._history),
            around=limited,
        )
        answers = with_chosen_figures(key, question, [self._with_cells(it) for it in decode(sent)], None)
        return without_working_columns(question, answers, key.files, self.context)

    def _history(self, name: str) -> History:
        return history_of((f"Cell In[{number}]", code) for number, code in enumerate(self.cells))

    def _with_cells(self, answer: Any) -> Any:
        """An exception that names its cells as Jupyter does, where the kernel has given each a file's name."""
        if not isinstance(answer, Failure):
            return answer
        frames = [it._replace(place=self._labels.get(it.place, it.place)) for it in answer.frames]
        message = answer.message
        for old, new in zip(answer.frames, frames, strict=True):  # a broken rule's message names its line
            message = message.replace(old.where, new.where)
        return replace(answer, frames=frames, message=message)

    @cached_property
    def _labels(self) -> dict[str, str]:
        """By the code in each file, since IPython 7 keeps no table of them."""
        numbers = {code.rstrip(): number for number, code in enumerate(self.cells)}
        texts = {file: "".join(entry[2]).rstrip() for file, entry in list(linecache.cache.items()) if len(entry) > 2}
        return {Path(file).name.strip("<>"): f"Cell In[{numbers[it]}]" for file, it in texts.items() if it in numbers}
