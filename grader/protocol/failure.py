"""Why a step of a plan gave no value."""

from dataclasses import dataclass, field
from enum import StrEnum

from .places import Frame
from .stops import Reason, Stop


class FailureKind(StrEnum):
    RAISED = "raised"
    MISSING = "missing"  # a name or an attribute
    LARGE = "large"  # the value is past the limit on size or nesting
    FORBIDDEN = "forbidden"  # the code uses what the question forbids, which is the one entry of `names`
    CHANGED = "changed"  # the call changed an argument, which the question does not allow
    STOPPED = "stopped"
    SKIPPED = "skipped"  # since another step was stopped


@dataclass(frozen=True)
class Failure:
    kind: FailureKind
    message: str  # for people; of an exception, the last line of Python's traceback
    types: list[str] = field(default_factory=list)  # the exception's class, then its bases
    frames: list[Frame] = field(default_factory=list)  # the user's own lines, outermost first
    names: list[str] = field(default_factory=list)  # the missing name, then those that exist
    stop: Stop | None = None  # if this very step was stopped

    @property
    def exception(self) -> str | None:
        return self.types[0] if self.types else None

    @property
    def reason(self) -> Reason | None:
        return self.stop.reason if self.stop else None


SKIPPED = Failure(FailureKind.SKIPPED, "this case was not tried, since an earlier call had to be stopped")


def stopped_call(name: str, stop: Stop) -> Failure:
    return Failure(FailureKind.STOPPED, f"`{name}` {stop}", stop=stop)


def out_of_time(seconds: float) -> Failure:
    stop = Stop(Reason.TIME, seconds)
    return Failure(FailureKind.STOPPED, f"the calls of this question {stop} in all", stop=stop)
