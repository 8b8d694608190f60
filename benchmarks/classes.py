"""Classes of distinct, filled-in starters: the whole lesson, with each task solved in one of the corpus's styles.

python benchmarks/classes.py EXERCISE FOLDER [--students 60] [--kind right|wrong|broken] [--style NAME]
"""

import argparse
import ast
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import cast

from bayesgrade.authoring.authored import Authored
from bayesgrade.grading.load import load
from bayesgrade.handout import lesson, stubs
from bayesgrade.notebook.model import Cell, Notebook
from bayesgrade.notebook.write import dumps
from bayesgrade.package import course

CORPUS = Path(__file__).resolve().parent.parent / "tests" / "corpus"
# Right, but the lesson's own cells raise with them: one empties the worked network, one needs a later task.
LEFT_OUT = {("bayes-net", "in_place"), ("bayes-net", "log_space")}
TO_A_LIMIT = {("bayes-net", "full_enumeration"), ("bayes-net", "not_normalised")}  # mistakes too slow for query_large
BLANK = r"raise NotImplementedError|# your answer|# Your code here"
# Each is a cell of its own, and costs no point.
ACCIDENTS = ["1 / 0", "def unfinished(:", "import os\nos._exit(1)", "import ctypes\nctypes.string_at(0)"]


@cache
def exercise_of(name: str) -> Authored:
    return cast(Authored, load(name))


@cache
def styles(name: str) -> dict[str, str]:
    """Each right solution's source: the worked one, then the corpus's."""
    corpus = {path.stem: path.read_text("utf-8") for path in sorted((CORPUS / name / "right").glob("*.py"))}
    return {"worked": exercise_of(name).source.cells[0].source, **corpus}


def style_of(name: str, number: int) -> str:
    if exercise_of(name).is_notebook:
        return "worked"
    usable = [style for style in styles(name) if (name, style) not in LEFT_OUT]
    return usable[number % len(usable)]


def filled(name: str, number: int, source: str = "") -> Notebook:
    """One student's notebook. Students take the styles in turn, and no two share a task or an answer cell."""
    exercise = exercise_of(name)
    answers = {question: f"{it.answer}\n\nWritten by s{number:04}." for question, it in exercise.written.items()}
    cells = lesson.with_answers(_starter(name).cells, answers)
    if exercise.is_notebook:  # everyone has the lesson's own answers
        solved = [it.source.partition("\n")[2] for it in exercise.source.cells if it.source.startswith("# question")]
        blank = [it for it in cells if it.kind == "code" and re.search(BLANK, it.source)]
        for cell, answer in zip(blank, solved, strict=True):
            cell.source = f"solved_by = {number}\n{answer}"
        return Notebook(f"s{number:04}.ipynb", cells, _starter(name).metadata)
    source = source or styles(name)[style_of(name, number)]
    tree, shown = ast.parse(source), set[ast.stmt]()
    for cell in cells:
        if cell.kind == "code" and "raise NotImplementedError" in cell.source:
            task = re.findall(r"^(?:def|class) (\w+)", cell.source, re.M)[0]
            imports = [] if shown else ["\n".join(stubs.imports(tree))]
            nodes = [node for node in stubs.definitions(tree, task, exercise.names) if node not in shown]
            shown.update(nodes)
            cell.source = "\n\n\n".join(
                [*imports, *(stubs.text(node, source) for node in nodes), f"solved_by = {number}"]
            )
    return Notebook(f"s{number:04}.ipynb", cells, _starter(name).metadata)


def half_wrong(name: str, number: int) -> Notebook:
    """The student's usual notebook, and a first cell with the corpus's mistakes in about half of the questions.

    Each mistake lives among the helpers of the style that it was written for, so that it spoils no other answer.
    """
    texts = re.split(r"^(?=# %%)", (CORPUS / name / "wrong.py").read_text("utf-8"), flags=re.M)[1:]
    losses = {text: set(re.findall(r"\w+", re.findall(r"^# loses: (.*)", text, re.M)[0])) for text in texts}
    half = (len(set().union(*losses.values())) + number % 2) // 2
    names, own = exercise_of(name).names, _definitions(name, style_of(name, number))
    code, lost = _take(own, names), set[str]()
    for text in (texts * 2)[number % len(texts) :][: len(texts)]:
        source = _definitions(name, re.findall(r"^# base: (\w+)", text, re.M)[0]) + "\n" + text
        # An import that the right class lacks, or a call that runs to its limit, would be timed instead of the hints.
        costly = ("pandas" in source and "pandas" not in own) or (name, text.split()[2]) in TO_A_LIMIT
        if not costly and not losses[text] & lost and len(lost | losses[text]) <= half:
            lost |= losses[text]
            redefined = re.findall(r"^(?:def |class )?(\w+)", text, re.M)
            code += _take(source, [it for it in names if it in redefined or it in losses[text]])
    notebook = filled(name, number)
    for cell in notebook.cells:  # an answer counts as it stands at the end of its task
        for task in re.findall(r"^(?:def|class) (\w+)", cell.source, re.M) if cell.kind == "code" else []:
            cell.source += f"\n{task} = taken[{task!r}]" * (task in names)
    notebook.cells.insert(0, Cell("code", f"taken = {{}}\n{code}"))
    return notebook


@cache
def _definitions(name: str, style: str) -> str:
    """A solution without its own trial runs and figures, which the right class lacks too."""
    tree = ast.parse(source := styles(name)[style])
    needed = {node for task in exercise_of(name).names for node in stubs.definitions(tree, task, ())}
    kept = [node for node in tree.body if node in needed or isinstance(node, ast.FunctionDef)]
    return "\n".join([*stubs.imports(tree), *(stubs.text(node, source) for node in kept)])


def _take(source: str, names: Sequence[str]) -> str:
    lines = [
        "draft = {'__name__': __name__}",
        f"exec({source!r}, draft)",
        *(f"taken[{it!r}] = draft[{it!r}]" for it in names),
    ]
    return "\n".join(lines) + "\n"


def broken(name: str, number: int) -> bytes:
    """In turn: each of the accidents in the middle of a right notebook, then three files that cannot be read."""
    notebook, turn = filled(name, number), number // 10 % (len(ACCIDENTS) + 3)
    if turn >= len(ACCIDENTS):
        return [dumps(notebook).encode()[:2000], b"", b"%PDF-1.7\n"][turn - len(ACCIDENTS)]
    notebook.cells.insert(len(notebook.cells) // 2, Cell("code", ACCIDENTS[turn]))
    return dumps(notebook).encode()


def write_class(folder: Path, name: str, students: int, kind: str = "right", style: str = "") -> Path:
    """`kind` is right; wrong, for half of everyone's answers; or broken, for every tenth student."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(students):
        if kind == "broken" and number % 10 == 0:
            data = broken(name, number)
        else:
            source = styles(name)[style] if style else ""
            data = dumps(half_wrong(name, number) if kind == "wrong" else filled(name, number, source)).encode()
        (folder / f"s{number:04}.ipynb").write_bytes(data)
    return folder


@cache
def _starter(name: str) -> Notebook:
    return exercise_of(name).starter()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", choices=course(), metavar="EXERCISE")
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--students", type=int, default=60)
    parser.add_argument("--kind", choices=["right", "wrong", "broken"], default="right")
    parser.add_argument("--style", default="", help="one style for all, such as worked")
    write_class(**vars(parser.parse_args()))
