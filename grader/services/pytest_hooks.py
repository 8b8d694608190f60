"""The pytest plugin's hooks: a notebook is a file of tests, and each question is one of them."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from ..errors import GraderError, Unreadable, UserError
from ..grading.selfcheck import Checker
from ..report.findings import finding, not_graded
from ..result import Result
from ..text import printable
from . import github, job

CHECKER = pytest.StashKey[Checker]()
EXPLAINED = (UserError, Unreadable, GraderError, OSError)  # shown as a message, with no traceback


def pytest_configure(config: pytest.Config) -> None:
    if (config.getoption("bayesgrade_seed") or 0) < 0:
        raise pytest.UsageError("--bayesgrade-seed must be 0 or more.")


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    checker = Checker(config.getoption("bayesgrade_exercise"), config.getoption("bayesgrade_seed"), job.checkouts(), 0)
    stack = ExitStack()
    stack.enter_context(github.commands_stopped())
    config.stash[CHECKER] = stack.enter_context(checker)
    config.add_cleanup(stack.close)


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Generator[None, list[Any], list[Any]]:
    """Collects any .ipynb, and a script named on the command line, which pytest would otherwise import unconfined."""
    others = yield
    is_test = any(map(file_path.match, parent.config.getini("python_files")))
    if file_path.suffix == ".ipynb" or (parent.session.isinitpath(file_path) and not is_test):
        return [NotebookFile.from_parent(parent, path=file_path)]
    return others


class NotebookFile(pytest.File):
    def collect(self) -> Iterator["QuestionItem"]:
        self.checker = self.config.stash[CHECKER]
        self.checker.notebooks += 1
        try:
            names = self.checker.exercise(self.path).question_names()
        except EXPLAINED as error:
            raise self.CollectError(printable(str(error))) from None
        for name in names:
            yield QuestionItem.from_parent(self, name=name)

    @cached_property
    def result(self) -> Result | str:
        """The result of one run for all the selected questions, or a message that says why there is none."""
        names = [item.name for item in self.session.items if item.path == self.path]
        try:
            with job.refusal_explained():
                result = self.checker.prepare(self.path, names)().result
        except EXPLAINED as error:
            return printable(str(error))
        result = result.for_students(self.config.getoption("bayesgrade_reveal"))
        return result if result.status == "graded" else not_graded(result)


class QuestionItem(pytest.Item):
    parent: NotebookFile

    def setup(self) -> None:
        """A notebook that was not graded is an error, and never a failed question."""
        if isinstance(result := self.parent.result, str):
            pytest.fail(result, pytrace=False)
        questions = {question.name: question for question in result.questions}
        if self.name not in questions:
            pytest.skip("It is asked in another notebook of this exercise.")
        self.notes, self.question = result.notes, questions[self.name]

    def runtest(self) -> None:
        question = self.question
        if question.status in ("manual", "form-only"):
            pytest.skip(question.message)
        self.user_properties += [("score", question.score), ("max_score", question.max_score)]
        if question.status == "failed":
            self.add_report_section("call", "notes on the notebook", "\n".join(self.notes))
            pytest.fail(finding(question), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
