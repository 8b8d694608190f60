"""What runs on Gradescope: grades the upload, and writes results.json."""

import base64
import importlib.util
import json
import shutil
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from ..errors import GraderError, UserError
from ..exercise import KEY_SUFFIX
from ..grading.load import load
from ..kernel.launcher import Launcher
from ..report import environment
from ..report.findings import not_graded
from ..report.pictures import svg
from ..report.terminal import show_result
from ..report.wording import NOT_GRADED, notes
from ..result import Chart, Graph, QuestionResult, Result
from ..text import points, printable
from .requirements import needed_modules
from .upload import grade_folder

KEY = f"key{KEY_SUFFIX}"
VISIBILITY = "visibility.json"  # by question
DATA = "course-data"  # in the zip; and, where notebooks may read it, beside the grader's environment


def results(result: Result, visibility: Mapping[str, str], revealed: bool = False) -> dict[str, Any]:
    """The content of results.json. Only a question's own test says how it did, as that test may be hidden."""
    result = result.for_students(revealed)
    common = {"output_format": "text", "stdout_visibility": "hidden", "extra_data": {"status": result.status}}
    if result.status == "unreadable":  # Gradescope shows no message without a score
        advice = "Nothing was graded, so the 0 says nothing about your work. Mend this and upload again."
        return common | {"score": 0, "output": f"{NOT_GRADED['unreadable'][0]}. {result.message}\n{advice}"}
    tests = [
        _test(question) | {"number": str(number), "visibility": visibility[question.name]}
        for number, question in enumerate(result.questions, 1)
    ]
    output = "\n".join([f"Graded {', '.join(result.files)}.", *notes(result)])
    common["extra_data"] = {"status": result.status, "sandbox": result.sandbox}
    return common | {"score": result.score, "output": output, "tests": tests}


def _test(question: QuestionResult) -> dict[str, Any]:
    test = {"name": question.name, "name_format": "text", "output_format": "text"}
    if question.status == "manual":  # no score: its points belong to the assignment's manual grading
        found = question.answer is not None
        heading = f"An answer was found. A person marks it, out of {points(question.max_score)}."
        return test | {
            "name": f"{question.name} (written)",
            "status": "passed" if found else "failed",
            "output": printable(f"{heading}\n\n{question.answer}" if found else question.message),
        }
    image = _png(question.picture) if question.picture and question.status == "failed" else ""
    return test | {
        "score": question.score,
        "max_score": question.max_score,
        "status": question.status,
        "output": environment().get_template("ci/gradescope.html").render(question=question, image=image),
        "output_format": "html",
    }


def _png(picture: Chart | Graph) -> str:
    """The picture as a base-64 PNG, since Gradescope may drop SVG. It is empty if the picture cannot be drawn."""
    from resvg_py import svg_to_bytes

    fonts = Path(importlib.util.find_spec("matplotlib").origin).parent / "mpl-data/fonts/ttf"  # type: ignore[union-attr, arg-type]
    text = str(svg(picture)).replace("<svg ", '<svg xmlns="http://www.w3.org/2000/svg" ', 1)
    try:
        data = svg_to_bytes(
            text.replace(' width="100%"', "", 1),
            background="white",
            zoom=1.5,
            skip_system_fonts=True,
            font_files=[str(fonts / f"DejaVuSans{style}.ttf") for style in ("", "-Bold", "-Oblique")],
            sans_serif_family="DejaVu Sans",
        )
    except ValueError:
        return ""
    return base64.b64encode(data).decode()


def _data_folder() -> Path:
    return Path(sys.prefix).with_name(DATA)


@click.group()
def main() -> None:
    """Called by the autograder's two scripts."""


@main.command()
@click.argument("root", type=Path)
def prepare(root: Path) -> None:
    """Fail the image's build, not a student's run, if a package is missing. Also fills Matplotlib's font cache."""
    try:
        exercise = load(root / "source" / KEY)
        if (root / "source" / DATA).is_dir():
            shutil.copytree(root / "source" / DATA, _data_folder(), dirs_exist_ok=True)
        with Launcher(needed_modules(exercise.key(exercise.private_seed)), "none", []) as launcher:
            launcher.wait_until_ready()
    except UserError as error:
        raise click.ClickException(f"{error} Build the zip again, naming its package with --with.") from None


@main.command()
@click.argument("root", type=Path)
@click.option("--reveal", is_flag=True)
def grade(root: Path, reveal: bool) -> None:
    """Grade the upload. A fault of ours writes no results.json, which Gradescope records as the autograder's error."""
    start = time.monotonic()
    try:
        exercise = load(root / "source" / KEY)
        exercise.find_course_data(_data_folder())
        result = grade_folder(exercise, exercise.private_seed, root / "submission", root)
    except (UserError, GraderError, OSError) as error:
        raise click.ClickException(printable(str(error))) from None
    if result.status == "grader-error":
        raise click.ClickException(not_graded(result))
    visibility = json.loads((root / "source" / VISIBILITY).read_bytes())
    report = results(result, visibility, reveal) | {"execution_time": round(time.monotonic() - start)}
    (root / "results" / "results.json").write_text(json.dumps(report, indent=1))
    show_result(result)  # for staff: results.json hides the output from students


if __name__ == "__main__":
    main()
