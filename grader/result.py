"""What grading one submission gives. Stored in gradebooks and printed by --json, so fields are only ever added."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field


class Trace(BaseModel):
    """One series of a chart. A box is five values of y, lowest first, at one repeated x."""

    role: Literal["yours", "expected"]
    style: Literal["line", "points", "bars", "boxes"]
    x: list[float]
    y: list[float]


class Chart(BaseModel):
    """The student's result over the expected one. Every number is finite."""

    kind: Literal["chart"] = "chart"
    caption: str
    x_label: str = ""
    traces: list[Trace]


class Graph(BaseModel):
    """A directed acyclic graph, with a short note on each node in dispute."""

    kind: Literal["graph"] = "graph"
    caption: str
    parents: dict[str, list[str]]
    marks: dict[str, str] = {}


class RowView(BaseModel):
    role: Literal["yours", "expected"]
    note: str = ""  # such as "extra", "missing" or "row 3"
    cells: list[str]
    marked: list[int] = []  # the positions of the cells that differ


class TableView(BaseModel):
    """A few rows of a wrong table, as text: those that differ, or the student's first if the answer is withheld."""

    caption: str
    headings: list[str]
    rows: list[RowView]


class CodeLine(BaseModel, frozen=True):
    """A line of the student's code. Both count from 1, and `cell` counts Markdown cells too."""

    cell: int
    line: int


class ShownLine(CodeLine, frozen=True):
    """One line of the code that is shown with a hint."""

    text: str
    marked: bool = False


class Finding(BaseModel):
    """The parts of a question's result that may give its answer away."""

    reason: str = ""
    call: str = ""
    got: str = ""
    expected: str = ""
    error: str = ""
    picture: Annotated[Chart | Graph, Field(discriminator="kind")] | None = None
    table: TableView | None = None
    hint: str | None = None
    mistake: str | None = None
    lines: list[CodeLine] = []
    excerpt: list[ShownLine] = []


class QuestionResult(BaseModel):
    name: str
    title: str = ""
    status: Literal["passed", "failed", "manual", "form-only"]  # form-only: a self-check could not test the value
    score: float | None
    max_score: float
    message: str = ""  # the whole finding as plain text; the fields below are its parts
    hint: str | None = None
    reason: str = ""  # what is wrong, in one sentence
    credit: str = ""  # why a failed question has some of its points
    call: str = ""  # the smallest failing case, or one that passed
    got: str = ""
    expected: str = ""
    error: str = ""  # an exception, with the student's own cells and lines
    picture: Annotated[Chart | Graph, Field(discriminator="kind")] | None = None
    table: TableView | None = None  # shown in place of `got` and `expected`
    mistake: str | None = None  # the name of the known mistake or diagnosis behind the hint
    lines: list[CodeLine] = []  # where to look in the student's code
    excerpt: list[ShownLine] = []  # those lines with their neighbours
    cause: str = ""  # for staff: a sentence that is the same for all answers that are wrong for the same reason
    follows: list[str] = []  # the earlier questions, given whose wrong answers this one earns its points
    repair: str | None = None  # for staff: the cell that `lines` points to, with a small change that passes
    inherited_from: str = ""  # the earlier question whose failure is the cause of this one
    behaviour: str = ""  # a digest of what the code returned, or of the written answer; equal for equal work
    answer: str | None = None  # a written answer as Markdown; None if it was not found or is blank
    appearance: str = ""  # a digest of that answer with its pictures and outputs, if it has any
    hidden: bool = False  # left out of self-checks
    comment: str = ""  # a marker's, as Markdown
    override: str = ""  # why a person changed the score, for the student to read; empty if nobody did
    auto_score: float | None = None  # what the checks gave, where a person changed it
    public: bool = False  # students may see the whole finding
    student_view: Finding | None = None  # what they see if it is not public; with neither, they see none of it

    @property
    def details(self) -> list[tuple[str, str]]:
        """The parts of the case that there are, each with its label."""
        parts = [("Called", self.call), ("Got", self.got), ("Expected", self.expected), ("Error", self.error)]
        return [(label, text) for label, text in parts if text]

    @property
    def shown_details(self) -> list[tuple[str, str]]:
        """The parts that a display shows beside the table."""
        return [it for it in self.details if not self.table or it[0] not in ("Got", "Expected")]

    def with_message(self) -> Self:
        """With `message` put together from its parts."""
        lines = [self.reason, *(f"{label}: {text}" for label, text in self.details), self.credit]
        return self.model_copy(update={"message": "\n".join(filter(None, lines))})

    def for_students(self, revealed: bool = False) -> Self:
        shown = self.model_copy(update={"public": True, "student_view": None, "repair": None})
        if revealed or self.public or self.status == "manual":
            return shown
        view = self.student_view or Finding(reason="The details are withheld." * (self.status == "failed"))
        shown = shown.model_copy(update=dict(view) | {"behaviour": "", "cause": ""})
        return shown.with_message() if self.status == "failed" else shown.model_copy(update={"message": view.reason})


class Result(BaseModel):
    student: str
    name: str = ""
    exercise: str
    title: str = ""
    status: Literal["graded", "unreadable", "grader-error", "pending"]  # pending: `grade` has not finished it
    score: float | None = None
    max_score: float
    auto_max_score: float  # max_score without the written questions
    message: str = ""  # why the status is not "graded"
    report: str | None = None
    questions: list[QuestionResult] = []
    notes: list[str] = []  # cells that raised or were stopped, files left aside, and the like
    files: list[str] = []  # the notebooks that were graded
    seed: int | None = None
    sandbox: str = ""  # how the kernel was confined: "landlock", "user" or "none"
    outside_judge: bool = True  # False where imported tests ran inside the student's kernel
    # The gradebook fills in the rest.
    submitted_at: str | None = None  # ISO 8601
    deadline: str = ""  # sentences for the student: when the work was due, how late it came, what that cost
    late: bool = False
    late_penalty: float = 0  # points; `score` is before the penalty
    final_score: float | None = None  # the grade to hand in; None while an answer is unmarked or nothing was graded
    override: str = ""  # why a person set final_score outright, for the student to read
    comment: str = ""  # a marker's on the whole submission, as Markdown
    flags: list[str] = []  # for staff only: what a person should look at, such as a mark whose answer has changed

    def for_students(self, revealed: bool = False) -> Self:
        """The result without what only staff may see. Until they are `revealed`, that includes the answers."""
        # An imported test has a student's view only where it is hidden, and that stays so.
        questions = [it.for_students(revealed if self.outside_judge else not it.student_view) for it in self.questions]
        shown = self.model_copy(update={"flags": [], "questions": questions})
        if self.seed and not revealed:  # only the seed 0 is public
            shown.seed = None
        return shown


class Outcome(BaseModel):
    """A result, with what its page and the search for similar work need."""

    result: Result
    notebook_html: str = ""  # the notebook as it ran, sanitised
    code: list[str] = []  # its code cells
    missing: set[str] = set()  # packages that it could not import
