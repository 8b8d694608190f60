"""A built-in exercise as an nbgrader or Otter assignment, whose tests make the very calls that our questions make."""

import pickle
import shutil
import sqlite3
import textwrap
from contextlib import closing
from dataclasses import replace
from functools import cache
from json import loads
from pathlib import Path

from classes import exercise_of, filled
from measure import run, together
from peers import peer

from bayesgrade.checks import Close, SameSet
from bayesgrade.disk import write
from bayesgrade.exercise.key import Key, QuestionKey
from bayesgrade.notebook.model import Cell, Notebook
from bayesgrade.notebook.write import write_new
from bayesgrade.protocol.codec import FunctionSource, Table, decode, encode


@cache
def key_of(name: str) -> Key:
    return exercise_of(name).key(exercise_of(name).private_seed)


def test_code(question: QuestionKey) -> str:
    compared = [check for check in question.checks if isinstance(check, Close | SameSet)]
    exact = [check.subject for check in compared if (getattr(check, "abs", 0) or 0) < 1e-3]
    exact_steps = {ref.step for subject in exact for ref in (subject if isinstance(subject, list) else [subject])}
    lines = ["from course_tests import cases, close, draws, given, same_size", f"args, want = cases({question.name!r})"]
    texts: list[str] = []
    for index, step in enumerate(question.plan):
        on = "" if step.on is None else texts[step.on]
        passed = f"*given(args[{index}], globals())" if step.args else ""
        forms = {"attr": f"{on}.{step.name}", "item": f"{on}[args[{index}][0]]", "call": f"{on}({passed})"}
        texts.append(forms.get(step.do, step.name))
        if step.do == "apply" or step.is_cell_figure:  # the student's code has run by then
            continue
        if step.keep == "figure":
            lines.append(f"assert draws({on}, *args[{index}])")
            continue
        if step.do == "call":
            lines.append(f"got{index} = {texts[index]}")
            texts[index] = f"got{index}"
        if step.keep:
            lines.append(f"assert {'close' if index in exact_steps else 'same_size'}({texts[index]}, want[{index}])")
    return "\n".join(lines)


def write_support(folder: Path, key: Key) -> list[str]:
    """The files that the tests need beside a notebook."""
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).with_name("course_tests.py"), folder)
    for name, data in key.files.items():
        write(folder / name, data)
    for question in key.questions:
        plan = enumerate(question.plan)
        args = {index: decode(step.args, refs="<got{}>".format, build=_code)[0] for index, step in plan if step.args}
        want = {
            index: _plain(question.answers[index]) for index, step in enumerate(question.plan) if step.keep == "value"
        }
        (folder / f"{question.name}.pickle").write_bytes(pickle.dumps((args, want)))
    return ["course_tests.py", *key.files, *(f"{question.name}.pickle" for question in key.questions)]


def _code(function: FunctionSource) -> dict[str, object]:
    return {"<code>": function.source, **function.values}


def _plain(answer: object) -> object:
    """A table as a pandas object, which the peers can load."""
    return decode(encode(answer), refs=str) if isinstance(answer, Table) else answer


def marked(cell: Cell, grade_id: str, **flags: float) -> Cell:
    plain = {"grade_id": grade_id, "schema_version": 3, "grade": False, "solution": False, "locked": False}
    return replace(cell, metadata={"nbgrader": plain | flags})


def test_cells(key: Key) -> list[Cell]:
    return [
        marked(Cell("code", test_code(it)), it.name, grade=True, locked=True, points=it.points) for it in key.questions
    ]


def for_nbgrader(name: str, number: int) -> Notebook:
    """The student's notebook with nbgrader's marks on the cells that they wrote, and a test cell for each question."""
    cells = filled(name, number).cells
    for index, given in enumerate(exercise_of(name).starter().cells):
        if cells[index].source != given.source:
            by_hand = {"grade": True, "points": 2} if given.kind == "markdown" else {}
            cells[index] = marked(cells[index], f"answer{index}", solution=True, **by_hand)
    return Notebook("work.ipynb", cells + test_cells(key_of(name)))


def nbgrader_course(folder: Path, name: str, students: range) -> Path:
    write_support(folder / "source" / name, key_of(name))
    write_new(for_nbgrader(name, 0), folder / "source" / name)
    # Its limit of 30 seconds a cell would fail right work on a busy machine.
    (folder / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'bayes'\nc.Execute.timeout = 300\n")
    run(peer("nbgrader"), "generate_assignment", name, cwd=folder)
    for number in students:
        write_new(for_nbgrader(name, number), folder / "submitted" / f"s{number:04}" / name)
    return folder


def autograde(courses: list[Path], name: str) -> float:
    """Seconds for `autograde` and `generate_feedback` on all the courses at once."""

    def grade(course: Path) -> None:
        for step in ("autograde", "generate_feedback"):
            run(peer("nbgrader"), step, name, cwd=course)

    return together(grade, courses)


def nbgrader_scores(course: Path) -> list[float]:
    with closing(sqlite3.connect(course / "gradebook.db")) as db:
        return [row[0] for row in db.execute("SELECT sum(auto_score) FROM grade GROUP BY notebook_id")]


def time_nbgrader(folder: Path, name: str, students: range, cores: int = 1) -> float:
    """Seconds for nbgrader to grade the class. With several cores, each has a course with its share."""
    shares = {folder / str(core): students[core::cores] for core in range(min(cores, len(students)))}
    seconds = autograde([nbgrader_course(course, name, share) for course, share in shares.items()], name)
    for course, share in shares.items():
        scores = nbgrader_scores(course)
        pages = list(course.glob("feedback/*/*/work.html"))
        if scores != [key_of(name).auto_max_score] * len(share) or len(pages) != len(share):
            raise RuntimeError(f"nbgrader gave {scores} and {len(pages)} pages for right work in {course}")
    return seconds


def time_otter(folder: Path, name: str, students: range) -> float:
    """Seconds for `otter run` on each notebook in turn."""
    files = write_support(folder, key_of(name))
    (folder / "tests").mkdir()
    for it in key_of(name).questions:
        names = ", ".join(dict.fromkeys(step.name for step in it.plan if step.do == "name"))
        head = f"from otter.test_files import test_case\n\nOK_FORMAT = False\nname = {it.name!r}\n\n"
        test = f"@test_case(points={it.points})\ndef test({names}):\n{textwrap.indent(test_code(it), '    ')}\n"
        (folder / "tests" / f"{it.name}.py").write_text(head + test)
    run(peer("otter"), "generate", *files, cwd=folder)
    seconds = 0.0
    for number in students:
        path = write_new(filled(name, number), folder / str(number))
        seconds += run(peer("otter"), "run", "-a", folder / "autograder.zip", path, cwd=path.parent).seconds
        score = sum(test.get("score", 0) for test in loads((path.parent / "results.json").read_text())["tests"])
        if score != key_of(name).auto_max_score:
            raise RuntimeError(f"Otter gave {score} for right work in {path}")
    return seconds
