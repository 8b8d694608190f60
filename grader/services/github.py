"""Annotations and the job summary. Outside GitHub Actions, nothing here does anything."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from ..report.findings import finding, not_graded, summary
from ..report.wording import automatic_standing, marks
from ..result import Result
from ..text import printable, shorten

MOST_ANNOTATIONS = 10  # of one level, in one step
ANNOTATION_CHARACTERS = 4000


def active() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


@contextmanager
def commands_stopped() -> Iterator[None]:
    """Stops the runner from reading anything printed in this block as a workflow command."""
    if not active():
        yield
        return
    token = secrets.token_hex(16)
    click.echo(f"::stop-commands::{token}")
    try:
        yield
    finally:
        click.echo(f"\n::{token}::")


def harmless_json(text: str) -> str:
    """The same JSON with `##[` escaped, since the runner reads that as a command anywhere in a line."""
    return text.replace("##[", r"#\u0023[")


def publish(result: Result, work: Path, err: bool = False) -> None:
    """Writes the annotations and the job summary. `work` is the notebook or its folder; `err` prints to stderr."""
    if not active():
        return
    workspace = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    notebook = work.joinpath(*result.files[:1]) if work.is_dir() else work
    path = notebook.resolve()
    file = (path.relative_to(workspace) if path.is_relative_to(workspace) else notebook).as_posix()
    for title, text in _problems(result):
        place = f"file={_escape(file, ':,')},title={_escape(title, ':,')}"
        click.echo(f"::error {place}::{_escape(shorten(text, ANNOTATION_CHARACTERS))}".encode(), err=err)
    if any(question.status == "form-only" for question in result.questions):  # a job has no neutral outcome
        text = " ".join(automatic_standing(result))
        click.echo(f"::notice title=Not every value was checked::{_escape(text)}", err=err)
    if target := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(target, "a", encoding="utf-8") as page:
            page.write(f"\n{summary(result)}")


def _problems(result: Result) -> list[tuple[str, str]]:
    if result.status != "graded":
        return [("Not graded", not_graded(result))]
    failed = [question for question in result.questions if question.status == "failed"]
    problems = [(f"{question.name} ({marks(question)})", finding(question)) for question in failed]
    if len(failed) > MOST_ANNOTATIONS:
        names = ", ".join(question.name for question in failed[MOST_ANNOTATIONS - 1 :])
        problems[MOST_ANNOTATIONS - 1 :] = [("More failed questions", f"{names}. The job summary has each.")]
    return problems


def _escape(text: str, also: str = "") -> str:
    return printable(text).translate({ord(sign): f"%{ord(sign):02X}" for sign in f"%\r\n{also}"})
