"""Places in a notebook. Code decides on their fields, and their text is only for people."""

import re
from enum import StrEnum
from typing import Annotated, NamedTuple


class Stage(StrEnum):
    START = "start"  # of a cell, before its first statement
    STATEMENT = "statement"
    FIGURES = "figures"  # showing those that a cell has drawn
    COPY = "copy"  # keeping an answer as it stands at the end of its task
    COMPARE = "compare"  # comparing an answer with that copy, after the last cell
    CASE = "case"  # of an imported test


class StepId(NamedTuple):
    """The least that a kernel can be stopped in and the next one can leave out. It is the same in every kernel."""

    cell: int = 0  # from 1, or 0 if this is not the notebook's own code
    name: Annotated[str, 1000] = ""  # then what it belongs to, such as an imported test or an answer
    stage: Stage = Stage.START
    line: int = 0
    column: int = 0
    number: int = 0  # the index of a task, or of a test's case
    run: int = 0  # tells apart the runs of a test, and the cells that magics run inside a cell

    @property
    def label(self) -> str:
        return f"cell {self.cell}" if self.cell else self.name

    def statement(self, line: int, column: int, run: int = 0) -> "StepId":
        return self._replace(stage=Stage.STATEMENT, line=line, column=column, run=run)

    def __str__(self) -> str:
        return {
            Stage.STATEMENT: f"{self.label}, line {self.line}",
            Stage.FIGURES: f"{self.label}, its figures",
            Stage.COPY: f"Keeping a copy of `{self.name}`",
            Stage.COMPARE: "Comparing an answer with its copy",
        }.get(self.stage, self.label)


def case_id(test: str, number: int = 0) -> StepId:
    """A case of an imported test. One of nbgrader's test cells is a single case."""
    return StepId(name=test, stage=Stage.CASE, number=number)


class Frame(NamedTuple):
    """One of the user's own lines in a traceback."""

    place: str  # a cell, or a file's name
    line: int
    source: str
    function: str = ""

    @property
    def cell(self) -> int | None:
        """The number in a cell's label, which is all that Python keeps of where code came from."""
        return int(found[1]) if (found := re.fullmatch(r"(?:cell |Cell In\[)(\d{1,6})\]?", self.place)) else None

    @property
    def where(self) -> str:
        return f"{self.place}, line {self.line}" + (f", in {self.function}" if self.function else "")

    def __str__(self) -> str:
        return f"{self.where}: {self.source}"
