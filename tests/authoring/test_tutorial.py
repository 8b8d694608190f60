"""Follows docs/tutorial.md word for word."""

import os
import re
import subprocess
import sys
from pathlib import Path

from helpers import notebook
from markdown_it import MarkdownIt

from bayesgrade.gradebook import open_gradebook
from bayesgrade.notebook.model import Cell

TUTORIAL = Path(__file__).parents[2] / "docs/tutorial.md"


def test_the_tutorial(tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    environment["COLUMNS"] = "200"
    prose, output, cells = "", "", []
    for token in MarkdownIt().parse(TUTORIAL.read_text("utf-8")):
        if token.type == "inline":
            prose = " ".join(token.content.split())
        elif token.info == "sh":
            command = ["bash", "-c", token.content]
            done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
            assert done.returncode == ("bayesgrade check" in token.content) and not done.stderr, done.stderr
            output = " ".join(done.stdout.split())
        elif token.info == "text":
            assert all(" ".join(line.split()) in output for line in token.content.splitlines()), output
        elif token.type == "fence" and (named := re.search(r"(as|add this to) `([\w./]+)`:$", prose)):
            with open(tmp_path / named[2], "w" if named[1] == "as" else "a", encoding="utf-8") as file:
                file.write(token.content)
        elif token.type == "fence":
            cells.append(Cell("code" if token.info == "python" else "markdown", token.content.strip()))
            (tmp_path / "springs.ipynb").write_bytes(notebook(*cells))
    assert len((tmp_path / "springs/questions.py").read_text().splitlines()) < 40
    for grades in ("grades", "grades-by-parts"):
        with open_gradebook(tmp_path / grades) as book:
            third = {question.name: question.score for question in list(book.results())[2].questions}
        assert (third["fit"], third["stretch"], third["plot_fit"], third["bootstrap"]) == (0, 1, 2, 2)
