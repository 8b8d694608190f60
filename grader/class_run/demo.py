"""A sample class of real notebooks, described in templates/demo/class.toml."""

import re
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

from .. import package
from ..errors import UserError
from ..exercise.base import SourceExercise
from ..grading.load import load_source
from ..handout import lesson
from ..notebook.model import Cell
from ..notebook.write import dumps

SUBMISSIONS, GRADES, NOTE = "submissions", "grades", "about-this-demo.txt"
ABOUT = f"Written by `bayesgrade demo`. Change a notebook in {SUBMISSIONS}/ and run it again, or delete this folder.\n"


def write_class(out: Path) -> str:
    """Write the notebooks that `out` still lacks, and return the name of their exercise."""
    if out.exists() and not (out / NOTE).is_file() and (out.is_file() or any(out.iterdir())):
        raise UserError(f"{out} exists and is not from the demo, so it was left as it is. Choose another --out.")
    described = tomllib.loads((package.folder("templates") / "demo/class.toml").read_text("utf-8"))
    exercise = load_source(described["exercise"])
    texts = {NOTE: ABOUT}
    texts |= {f"{SUBMISSIONS}/{name}.ipynb": _text(exercise, it) for name, it in described["students"].items()}
    (out / SUBMISSIONS).mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        if not (out / name).exists():
            (out / name).write_text(text, encoding="utf-8")
    return exercise.name


def _text(exercise: SourceExercise, student: dict[str, Any]) -> str:
    if "text" in student:
        return student["text"]
    notebook = exercise.starter() if student.get("starter") else exercise.solution()
    cells = list(notebook.cells)
    for name, source in student.get("tasks", {}).items():
        place = next(
            index for index, cell in enumerate(cells) if re.search(rf"^(def|class) {name}\b", cell.source, re.M)
        )
        cells[place] = Cell("code", source)
    return dumps(replace(notebook, cells=lesson.with_answers(cells, student.get("answers", {}))))
