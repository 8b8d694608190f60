"""Takes out of a public key what would still be the answer on the private seed, and what quotes the author's code."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..checks import Check, Choice
from ..checks.form import ANY, FIGURE, Form, form_of
from ..checks.rules import Satisfies
from ..exercise.key import QuestionKey, all_steps
from ..protocol.codec import Ref, decode
from ..protocol.failure import Failure
from .fixed import fixed_cases, numbers, telling_numbers
from .key import NativeKey


def withhold(public: NativeKey, private: NativeKey, classes: Collection[str]) -> tuple[NativeKey, list[str]]:
    """The students' key, and a sentence for the instructor on each question that it checks less than grading does."""
    fixed = fixed_cases(public.questions, private.questions, classes)
    fixed = [replace(it, secret=[], risky=[]) if q.open else it for q, it in zip(public.questions, fixed, strict=True)]
    telling = telling_numbers(public.questions, fixed)
    questions, notes = [], []
    for question, cases in zip(public.questions, fixed, strict=True):
        if question.hidden:
            continue
        given = _without(question, cases.secret, cases.risky)
        if telling and not telling.isdisjoint(_numbers_in(given)):
            notes.append(f"{question.name} is left out of the self-check: its cases hold another question's answer.")
            continue
        if cases.secret:
            notes.append(_form_only(question, cases.secret, bool(public.secret_files)))
        if question.open:  # its self-check says whether an answer is right, and still does not print the value
            given = replace(given, secrecy=question.secrecy)
            notes.append(f"{question.name} is open, so students can find its answer in the release.")
        questions.append(given)
    used = {step.name for question in questions for step in question.plan}
    outline = replace(public.outline, names=tuple(name for name in public.outline.names if name in used))
    return replace(public, questions=questions, outline=outline, public=True, secret_files={}, following=None), notes


def _form_only(question: QuestionKey, secret: list[Check], has_secret_data: bool) -> str:
    """Why the self-check cannot tell right from wrong, and what would change that."""
    what = "has answers that are the same on the secret data" if has_secret_data else "has answers that no seed changes"
    if all(check.is_random for check in secret):
        what = "has random answers whose distribution is the same in grading"
    calls = [step for step in question.plan if step.do == "call" and question.plan[step.target].do == "name"]
    advice = " Draw its inputs at random to check it in full." * any(any(decode(it.args, refs=int)) for it in calls)
    return f"{question.name} {what}, so the self-check tests only their form.{advice}"


def _without(question: QuestionKey, secret: list[Check], risky: list[Check]) -> QuestionKey:
    """The question without its secret and risky cases. Secret ones become checks of form, worth no points."""
    gone = {id(check) for check in [*secret, *risky]}
    checks = [check for check in question.checks if id(check) not in gone]
    shown = {step for check in checks for step in all_steps(check)}

    def kept(answers: list[Any]) -> list[Any]:
        return [_unquoted(answer) if step in shown else None for step, answer in enumerate(answers)]

    forms = {}
    for check in secret:
        for step in check.steps:
            answer, squeeze = question.answers[step], getattr(check, "squeeze", None)
            is_either = squeeze and isinstance(answer, np.ndarray) and answer.size == 1
            form = ANY if is_either or isinstance(check, Satisfies) else form_of(answer)
            forms[step] = Form(Ref(step), FIGURE if check.observes == "figure" else form, squeeze=squeeze)
            if isinstance(check, Choice):
                forms[step] = Form(Ref(step), f"a choice from {', '.join(check.choices)}", check.choices)
            forms[step].call = check.call
    given = replace(question, checks=[*checks, *forms.values()], answers=kept(question.answers), secrecy=None)
    varying = [number for number, check in enumerate(checks) if any(check is it for it in question.varying_checks)]
    given = replace(given, varying=varying or None, secret=None)
    if secret:
        return replace(given, points=0, mistakes=[])
    mistakes = [replace(mistake, answers=kept(mistake.answers)) for mistake in question.mistakes]
    return replace(given, mistakes=[mistake for mistake in mistakes if given.faults(mistake.answers)])


def _unquoted(answer: Any) -> Any:
    """An exception without the lines of the solution that raised it, or the names that the solution defines."""
    return replace(answer, frames=[], names=[]) if isinstance(answer, Failure) else answer


def _numbers_in(question: QuestionKey) -> Iterator[str]:
    arguments = [decode(step.args, refs=int) for step in question.plan]
    return numbers([arguments, question.checks, question.answers, [it.answers for it in question.mistakes]])
