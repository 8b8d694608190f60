"""What runs on Classroom 50: grades the checkout, and writes result.json."""

import json
import os
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from ..errors import GraderError, UserError
from ..grading.load import load
from ..report.findings import finding, summary
from ..report.terminal import show_result
from ..report.wording import automatic_standing
from ..result import Result
from ..text import printable, shorten
from . import github
from .upload import grade_folder

SCALE = 100  # Classroom 50 takes only whole scores, and rounding would change partial credit
STATUS_CHARACTERS = 140  # GitHub's limit for a commit status
RESULT, RELEASE = Path("result.json"), Path("release-body.md")


def result_json(result: Result, unscored: Collection[str], environment: Mapping[str, str]) -> dict[str, Any]:
    """The content of result.json. Classroom 50's runner adds the owner, and replaces the time by the commit's."""
    tests: list[dict[str, Any]] = [
        {
            "test-name": question.name,
            "passed": question.status == "passed",
            "score": round(SCALE * (question.score or 0)),
            "max-score": round(SCALE * question.max_score),
            "output": finding(question),
        }
        for question in result.questions
        if question.status != "manual" and question.name not in unscored
    ]
    return {
        "schema": "classroom50/result/v1",
        "classroom": environment["CLASSROOM"],
        "assignment": environment["ASSIGNMENT"],
        "submission": environment["SUBMISSION_TAG"],
        "commit": environment["COMMIT_URL"],
        "release": environment["RELEASE_URL"],
        "review": environment.get("REVIEW_URL") or environment["COMMIT_URL"],
        "datetime": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "score": sum(test["score"] for test in tests),
        "max-score": sum(test["max-score"] for test in tests),
        "tests": tests,
    }


def commit_status(result: Result) -> str:
    """The commit's status. The runner's default would say "all tests passed" even if only the form was checked."""
    failed = any(question.status == "failed" for question in result.questions)
    words = shorten(" ".join(automatic_standing(result)) or "Nothing here is checked automatically.", STATUS_CHARACTERS)
    return f"status={'failure' if failed else 'success'}\nsummary={words}\n"


@click.command()
@click.argument("key", type=Path)
def main(key: Path) -> None:
    """Work that was not graded exits with 2, which Classroom 50 takes as an error.

    Its runner then writes a result of 0/0, but the workflow publishes no release of an error, and so no score.
    """
    with github.commands_stopped():
        try:
            for path in (RESULT, RELEASE):  # a student may have committed one, or a link of that name
                path.unlink(missing_ok=True)
            exercise = load(key)
            result = grade_folder(exercise, exercise.public_seed, Path.cwd(), key.parent).for_students()
        except (UserError, GraderError, OSError) as error:
            click.echo(f"Error: {printable(str(error))}")
            raise SystemExit(2) from None
        show_result(result)
    github.publish(result, Path.cwd())
    if result.status != "graded":
        raise SystemExit(2)
    # Where a release checks only an answer's form, a wrong value would earn the points.
    unscored = exercise.key(exercise.public_seed).form_only()
    RESULT.write_text(json.dumps(result_json(result, unscored, os.environ), indent=1))
    RELEASE.write_text(summary(result), encoding="utf-8")
    if output := os.environ.get("GITHUB_OUTPUT"):
        with open(output, "a", encoding="utf-8") as file:
            file.write(commit_status(result))


if __name__ == "__main__":
    main()
