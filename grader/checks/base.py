"""What all checks share."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar, Literal

import numpy as np

from ..protocol.codec import Ref
from ..protocol.failure import Failure, FailureKind
from ..protocol.plan import Keep
from ..protocol.stops import Reason
from ..result import Chart, Graph, Trace
from .data import show

MOST_POINTS = 200  # of a series in a picture

ValueFault = Literal["none", "shape", "form", "keys", "members", "order", "nan", "value", "rule"]
FormulaFault = Literal["symbols", "unfinished", "long", "unread"]
PlotFault = Literal["blank", "series", "names", "style", "groups", "extra", "crowded", "boxes", "whiskers"]
LayoutFault = Literal["stacking", "unlabelled"]
ChanceFault = Literal["law", "even", "impossible", "repeats", "related", "theory", "fractional"]
FaultKind = FailureKind | ValueFault | FormulaFault | PlotFault | LayoutFault | ChanceFault


@dataclass(frozen=True)
class Fault:
    """Why an answer is wrong. Answers that are wrong in the same way have the same `kind`."""

    kind: FaultKind
    reason: str
    marks: dict[str, str] = field(default_factory=dict)  # notes on the nodes of a graph
    symptom: str = ""  # what an author's rule found, without the details of one case


@dataclass
class Check:
    """One case of a question. A subclass adds its options as fields, and implements `judge`."""

    subject: Any  # something recorded on `nb`, or a list, tuple or dict of such things
    _: KW_ONLY
    part: str = ""  # a question's points are shared equally among its parts
    edge: bool = False  # a part that fails only edge cases keeps half of its points
    given: "Check | None" = None  # the case counts only if this check passes
    unless: "Check | None" = None  # or only if this one fails
    graph: dict[str, list[str]] | None = None  # each node's parents, drawn if the case fails
    marks: dict[str, str] = field(default_factory=dict)  # notes on those nodes
    # Set when the question is recorded:
    call: str = field(default="", init=False)
    line: int = field(default=0, init=False)
    of_variable: bool = field(default=False, init=False)  # the subject is one name of the notebook
    alarm: float = field(default=0.0, init=False)  # the probability with which right random code may fail

    observes: ClassVar[Keep] = "value"
    is_random: ClassVar[bool] = False
    takes_errors: ClassVar[bool] = False

    def judge(self, got: Any, expected: Any) -> Fault | None:
        """Why the student's value is wrong, or None if it is right."""
        raise NotImplementedError

    def alike(self, got: Any, other: Any, expected: Any) -> bool:
        """Whether `got` is the same answer as a known mistake's."""
        return self.judge(got, other) is None

    def show(self, got: Any) -> str:
        return show(got)

    def show_expected(self, expected: Any) -> str:
        return self.show(expected)

    def arranged(self, expected: Any, got: Any) -> Any:
        """The expected value as it is shown beside this answer."""
        return expected

    def chart(self, got: Any, expected: Any) -> Chart | None:
        return None

    def picture(self, got: Any, expected: Any, fault: Fault) -> Chart | Graph | None:
        if self.graph is None:
            return None if isinstance(got, Failure) else self.chart(got, expected)
        marks = {node: note for node, note in (self.marks | fault.marks).items() if node in self.graph}
        return Graph(caption="The network of this case", parents=self.graph, marks=marks)

    @property
    def steps(self) -> list[int]:
        """The steps of the plan that make up the subject."""
        found: list[int] = []
        _fill(self.subject, found.append)
        return found

    def value(self, answers: list[Any]) -> Any:
        """The subject, filled in from a plan's answers. If a step that it needs failed, that failure."""
        failures = (answers[step] for step in self.steps if isinstance(answers[step], Failure))
        return next(failures, None) or _fill(self.subject, answers.__getitem__)

    def verdict(self, answers: list[Any], key: list[Any]) -> Fault | None:
        """Judges the case, given the student's and the solution's answers to every step of the plan."""
        got = self.value(answers)
        if isinstance(got, Failure) and not self.takes_errors:
            return failed(got)
        with np.errstate(all="ignore"):
            return self.judge(got, self.value(key))

    def counts(self, answers: list[Any], key: list[Any]) -> bool:
        """Whether the case applies to this student, going by `given` and `unless`."""
        if self.unless and self.unless.verdict(answers, key) is None:
            return False
        return self.given is None or self.given.verdict(answers, key) is None

    @property
    def conditions(self) -> list["Check"]:
        return [check for check in (self.given, self.unless) if check]


def _fill(tree: Any, answer: Callable[[int], Any]) -> Any:
    if isinstance(tree, Ref):
        return answer(tree.step)
    if isinstance(tree, dict):
        return {key: _fill(item, answer) for key, item in tree.items()}
    return [_fill(item, answer) for item in tree] if isinstance(tree, list | tuple) else tree


def failed(failure: Failure) -> Fault:
    if failure.kind is FailureKind.RAISED:
        return Fault(failure.kind, f"Your code raised {failure.message}")
    reason = failure.message[:1].upper() + failure.message[1:]
    return Fault(failure.kind, f"{reason}, and was stopped." if failure.reason is Reason.TIME else f"{reason}.")


def trace(role: Any, style: Any, x: Any, y: Any) -> Trace:
    """A series for a chart, with at most MOST_POINTS points and none that cannot be drawn."""
    points = np.column_stack([x, y]).astype(float)
    points = points[(np.abs(points) < 1e100).all(axis=1)]
    if len(points) > MOST_POINTS:
        keep = np.linspace(0, len(points) - 1, MOST_POINTS - 1).astype(int)
        points = points[np.union1d(keep, points[:, 1].argmax())]
    return Trace(role=role, style=style, x=points[:, 0].tolist(), y=points[:, 1].tolist())
