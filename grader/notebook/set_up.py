"""The cell with which a starter sets its self-checks up."""

from collections.abc import Sequence

from .model import Cell

SUFFIX = ".selfcheck"  # of the file that it reads, which `carried` packs
NAME_VARIABLE = "__exercise__"  # tells a self-check which exercise a notebook is for
_CELL = """\
{variable} = "{name}"
# Run this cell first. It unpacks any missing data, and lets bayesgrade.check() test your answers.
import zipfile

if zipfile.is_zipfile("{file}"):
    exec(zipfile.ZipFile("{file}").read("start.py"), {{"FILE": "{file}"}})
try:
    import bayesgrade
except ImportError:

    class bayesgrade:
        def check(*questions, **options):
            print("Put {file} beside this notebook (on Colab, upload it), and run the first code cell again.")

    bayesgrade.check()"""


def set_up_code(exercise: str) -> str:
    return _CELL.format(variable=NAME_VARIABLE, name=exercise, file=exercise + SUFFIX)


def with_set_up(cells: Sequence[Cell], exercise: str) -> list[Cell]:
    """The cell comes before all other code, which may read the data. It takes the place of a plain import."""
    cell = Cell("code", set_up_code(exercise))
    first = next((index for index, it in enumerate(cells) if it.kind == "code"), len(cells))
    others = [it for it in cells[first:] if it.source not in (cell.source, "import bayesgrade")]
    return [*cells[:first], cell, *others]
