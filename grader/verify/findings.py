"""What verifying an exercise found. `--json` prints it."""

from typing import Literal

from pydantic import BaseModel, computed_field

StepName = Literal["secret data", "solution", "worked notebook", "starter", "other forms", "mistakes", "mutants"]


class StepResult(BaseModel):
    name: StepName
    status: Literal["passed", "failed", "not verified"]
    summary: str
    problems: list[str] = []


class Mutant(BaseModel):
    file: str
    cell: int | None  # of a notebook, counting from 1
    line: int
    code: str  # that line of the solution
    change: str
    reason: str  # why it counts as a survivor


class Mutants(BaseModel):
    wrong: int  # caught by a wrong answer
    errors: int  # caught by an exception
    stopped: int  # ran out of time or memory
    survivors: list[Mutant] = []
    unchanged: list[Mutant] = []  # passed, and gave the solution's results on every other input too

    @computed_field  # type: ignore[prop-decorator]
    @property
    def caught(self) -> int:
        return self.wrong + self.errors + self.stopped


class Findings(BaseModel):
    exercise: str
    status: Literal["passed", "failed"]
    steps: list[StepResult]
    mutants: Mutants | None = None
    notes: list[str] = []  # choices that the author should make; they fail no step


def step(name: str, summary: str, problems: list[str]) -> StepResult:
    status = "failed" if problems else "passed"
    return StepResult.model_validate({"name": name, "status": status, "summary": summary, "problems": problems})
