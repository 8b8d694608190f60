"""An imported exercise's handout checks itself, in a kernel with no library."""

import shutil

import nbformat
import otter_course as ot
from helpers import cli_json
from live import live_kernel

from bayesgrade.grading.load import load
from bayesgrade.handout.release import release
from bayesgrade.imported.convert import convert

DOUBLE = "def double(x):\n    return 2 * x # SOLUTION"


def test_an_otter_handout_needs_one_file_and_judges_as_grading_does(tmp_path):
    cells = [
        *ot.question("name: q1", "Sum.", "total = 6 # SOLUTION", ot.case("total", "6")),
        *ot.question("name: q2", "Double.", DOUBLE, ot.case("double(2) == 4", "True")),
    ]
    convert(ot.write_master(tmp_path / "source", "hw", cells), tmp_path / "hw")
    settings = tmp_path / "hw/exercise.toml"
    settings.write_text(settings.read_text().partition("[limits]")[0] + "[limits]\ncell_seconds = 1\n")
    release(load(tmp_path / "hw"), tmp_path / "out")
    book = nbformat.read(tmp_path / "out/hw.ipynb", 4)
    first, total, _, double, *_ = code = [cell for cell in book.cells if cell.cell_type == "code"]
    total.source, double.source = "total = 6", f"total = 0\n{DOUBLE}"
    (tmp_path / "colab").mkdir()
    shutil.copy(tmp_path / "out/hw.selfcheck", tmp_path / "colab")
    with live_kernel(tmp_path / "colab", having=[]) as kernel:
        said = kernel.run(*(cell.source for cell in code), "bayesgrade.check()")
        assert "q1: passed" in said and "q2: passed" in said and "A later cell changed `total`" in said
        assert "q1: failed" in kernel.run("total = 5", 'bayesgrade.check("q1")')
        said = kernel.run("def double(x):\n    while True: pass", 'bayesgrade.check("q2")')
        assert "The test ran for more than 1 s, and was stopped." in said
    nbformat.write(book, tmp_path / "out/hw.ipynb")
    result = cli_json("check", tmp_path / "out/hw.ipynb")
    assert "hw.selfcheck" in first.source and (result["score"], result["notes"]) == (2, [])
