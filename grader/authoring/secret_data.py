"""Joins the keys for the handed-out data and for the secret data, which are built apart."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

from ..checks import Check, Choice
from ..checks.trivial import is_truth
from ..errors import GraderError, UserError
from ..exercise import reads
from ..exercise.key import QuestionKey
from .folder import SECRET, ExerciseFolder


class BrokenOnSecretData(UserError):
    """The author's code fails on the secret data."""


def with_secret(question: QuestionKey, secret: QuestionKey) -> QuestionKey:
    """The question with those cases on the secret data whose answers are not the handed-out data's.

    The others are judged on the handed-out data alone, since the solution itself may have typed them in.
    """
    pairs = [(check, _counterpart(check, question, secret)) for check in question.checks]
    varies = [
        can_vary(check, question) and not (other and _takes(secret, other, check, question)) for check, other in pairs
    ]
    same = {id(other) for (_, other), differs in zip(pairs, varies, strict=True) if not differs}
    if not (checks := [check for check in secret.checks if can_vary(check, secret) and id(check) not in same]):
        return question
    varying = [number for number, differs in enumerate(varies) if differs]
    return replace(question, varying=varying, secret=replace(secret, checks=checks, secrecy=None))


def _counterpart(check: Check, question: QuestionKey, secret: QuestionKey) -> Check | None:
    """The same case on the secret data. Cases that are made from the data may differ in number."""
    if [*map(type, question.checks)] == [*map(type, secret.checks)]:
        return next(other for own, other in zip(question.checks, secret.checks, strict=True) if own is check)
    return next((it for it in secret.checks if it.call == check.call and type(it) is type(check)), None)


def can_vary(check: Check, question: QuestionKey) -> bool:
    """A choice is typed in by its nature, and so is a variable that says yes or no. An exception is no value."""
    is_yes_or_no = is_truth(check.value(question.answers)) and all(question.plan[it].do == "name" for it in check.steps)
    return not (isinstance(check, Choice) or is_yes_or_no or check.takes_errors)


def _takes(secret: QuestionKey, other: Check, check: Check, question: QuestionKey) -> bool:
    """Whether the answer for the handed-out data is right for the secret data too."""
    try:
        return other.judge(check.value(question.answers), other.value(secret.answers)) is None
    except GraderError:  # a rule that cannot take this answer
        return False


@contextlib.contextmanager
def kept_apart(exercise: ExerciseFolder) -> Iterator[None]:
    """Stops if the author's code reads a version of the data by its full path, and so the same one for both keys."""
    with reads.recording() as seen:
        yield
    if reads.is_recording():
        reads.add(seen)
    both = {it.resolve(): name for name, path in exercise.secret.items() for it in (path, exercise.folder / name)}
    for path in seen:
        if name := both.get(path.resolve()):
            raise UserError(
                f"The exercise's code opens {path} itself, so its answers would not follow the data in {SECRET}/. "
                f'Read it by the relative path "{name}", as students do.'
            )


def unchanged(question: QuestionKey) -> list[Check]:
    return [check for number, check in enumerate(question.checks) if number not in (question.varying or [])]
