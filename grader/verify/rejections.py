"""Looks for right answers that a question fails, by giving the solution's own answers in other forms."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..authoring.authored import Authored
from ..authoring.solution import Solution, SolutionRunner
from ..exercise.key import Key, QuestionKey
from ..protocol.plan import called_names, roots
from ..replay.patch import patched
from ..text import shorten
from .forms import FORMS, OtherForm
from .pool import Pool


@dataclass
class Rejections:
    tried: int = 0  # forms of answers
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # on forms that the task may have ruled out


class Rewriter:
    """Puts values into a form, and knows whether that changed any."""

    def __init__(self, form: OtherForm) -> None:
        self.form, self.has_changed, self.is_inside = form, False, False

    def value(self, value: Any) -> Any:
        self.has_changed |= (other := self.form.of(value)) is not value
        return other

    def function(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The solution's own calls, such as recursive ones, still get the form that they expect."""

        @functools.wraps(function)
        def rewritten(*args: Any, **kwargs: Any) -> Any:
            if self.is_inside:
                return function(*args, **kwargs)
            with patched(self, "is_inside", True):
                return self.value(function(*args, **kwargs))

        return rewritten


def try_forms(pool: Pool, key: Key) -> Rejections:
    job = functools.partial(_try, pool.exercise, key)
    [found] = pool.map(job, [None], len(FORMS) * pool.exercise.limits.notebook_seconds)
    return found or Rejections(problems=["The run crashed, or ran out of time or memory."])


def _try(exercise: Authored, key: Key, _: None) -> Rejections:
    runner, found = SolutionRunner(exercise, key.seed), Rejections()
    module = runner.solve()
    for question in filter(_has_free_form, key.questions):
        failing = {}
        for form in FORMS:
            rewriter = Rewriter(form)
            with contextlib.ExitStack() as stack:
                for patch in _patches(runner, module, question, rewriter):
                    stack.enter_context(patched(*patch))
                answers = runner.answers(question.plan, question.name, module)
            found.tried += rewriter.has_changed
            faults = question.faults(answers) if rewriter.has_changed else []
            if form.reorders:
                faults = [it for it in faults if not (it[0].is_random or getattr(it[0], "ordered", None))]
            if faults:
                failing[form] = faults[0]
        for is_fair, told in ((True, found.problems), (False, found.notes)):
            if forms := [form for form in failing if form.is_fair == is_fair]:
                check, fault = failing[forms[0]]
                advice = "Convert the result before the case uses it" if is_fair else "Rule that out in the task"
                told.append(
                    f"{exercise.question_place(check.line)}: {question.name} fails the right answer "
                    f"{'; or '.join(form.words for form in forms)}. {advice}, or loosen the question.\n"
                    f"        {shorten(check.call, 100)}\n        {shorten(fault.reason, 200)}"
                )
    return found


def _has_free_form(question: QuestionKey) -> bool:
    """Not if it only draws, or if it passes a result back to the student's code, which may need its own form."""
    is_passed_back = any(step.do == "call" and len(step.sources) > 1 for step in question.plan)
    return not is_passed_back and any(check.observes == "value" for check in question.checks)


def _patches(
    runner: SolutionRunner, module: Solution, question: QuestionKey, rewriter: Rewriter
) -> Iterator[tuple[Any, str, Any]]:
    """What to replace, so that the question's functions and methods, or else its variables, take the other form."""
    called, names = called_names(question.plan), set(roots(question.plan)) & vars(module).keys()
    ends = {task.name: end for task, end in runner.tasks if question.name in task.questions}
    for name in sorted(called & names or names):
        value = (module.after(ends[name]) if name in ends else {}).get(name, getattr(module, name))
        if inspect.isclass(value):
            methods = {step.name for step in question.plan if inspect.isfunction(vars(value).get(step.name))}
            yield from ((value, it, rewriter.function(getattr(value, it))) for it in sorted(methods))
        else:
            yield module, "overwritten", [entry for entry in module.overwritten if entry[1] != name]
            yield module, name, rewriter.function(value) if name in called else rewriter.value(value)
