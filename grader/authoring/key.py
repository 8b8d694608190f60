"""The key of a native exercise, as grading uses it."""

import json
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ..checks import Check, Satisfies
from ..errors import UserError
from ..exercise.interface import GradingKey, Marked, Mistakes, Work
from ..exercise.key import DAMAGE, Key, QuestionKey
from ..notebook.model import Outline
from .folder import QUESTIONS

if TYPE_CHECKING:
    from ..kernel.launcher import Launcher


class NativeKey(Key, GradingKey):  # type: ignore[misc, override]  # its attributes are only read
    outside_judge = True

    def import_marking(self) -> None:
        import_module("..judge.marking", __package__)

    def mark(self, launcher: "Launcher", work: Work, others: Sequence[Outline], mistakes: Mistakes) -> Marked:
        from ..judge.marking import mark

        if not (self.following and self.following.load):
            return mark(self, launcher, work, others, mistakes, None)
        from .following import Follower

        return mark(self, launcher, work, others, mistakes, Follower(self, launcher.new_folder))

    def try_mistakes(self, mistakes: Mistakes) -> None:
        for question in self.questions[:1]:
            mistakes(question)

    def form_only(self) -> list[str]:
        return [question.name for question in self.questions if question.form_only]

    partly_checked = form_only

    def rules(self) -> list[str]:
        return [check.rule for it in self.questions for check in _checks(it) if isinstance(check, Satisfies)]

    def distrust(self) -> None:
        pending = [check for question in self.questions for check in _checks(question)]
        for check in pending:
            vars(check)["foreign"] = True
            pending += check.conditions

    def require_readable(self, folder: Path) -> None:
        """Raises UserError if a check would not be read back from the key's file, as an author's own class is not."""
        for question in self.questions:
            try:
                [again] = Key.from_data(
                    json.loads(replace(self, questions=[question], files={}, following=None).dumps())
                ).questions
            except DAMAGE:
                again = None
            if not again or [*map(type, _checks(again))] != [*map(type, _checks(question))]:
                raise UserError(
                    f"{folder / QUESTIONS}: the question {question.name} cannot be released, since a key holds only "
                    "the checks of bayesgrade.author and no class of your own. Use Satisfies with a rule, or mark it "
                    "hidden=True."
                )


def _checks(question: QuestionKey) -> list[Check]:
    """Its checks, each followed by its conditions, and then those on the secret data."""
    checks = [part for check in question.checks for part in (check, *check.conditions)]
    return checks + (_checks(question.secret) if question.secret else [])
