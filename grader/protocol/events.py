"""What a kernel writes in its journal. The notebook can write any of it too."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from .messages import Sentence, ShortText
from .places import Frame, StepId
from .stops import Reason, Stop

Clause = Annotated[str, 200]


class CellBegun(NamedTuple):
    number: int  # its place in its request


class StepBegun(NamedTuple):
    step: StepId
    text: ShortText = ""  # a statement's first line
    names: Annotated[Sequence[str], 100] = ()  # what it is to set or change


class StepRaised(NamedTuple):
    step: StepId
    text: ShortText
    error: Sentence  # the last line of Python's traceback
    is_unwritten: bool  # it is a starter's bare NotImplementedError


class ThreadsChanged(NamedTuple):
    step: StepId  # that started threads or processes
    text: ShortText
    are_running: bool


class PathRedirected(NamedTuple):
    asked: Clause
    given: Clause


class AnswerChanged(NamedTuple):
    task: int  # after whose end it changed


class SandboxRefused(NamedTuple):
    is_network: bool
    what: Clause  # a host, or which library wanted what


class ImportFailed(NamedTuple):
    package: ShortText


class LibraryFailed(NamedTuple):
    """Our own code in the kernel does not work with the installed version of one of these packages."""

    packages: Sequence[str]
    detail: Clause


class GaveUp(NamedTuple):
    reason: Reason


class CallBegun(NamedTuple):
    ask: int  # counts the plans sent to this kernel
    step: int  # of that plan


class Answered(NamedTuple):
    ask: int
    answers: list[Any]  # encoded, one for each step


class Verdict(NamedTuple):
    """How one case of an imported test went."""

    passed: bool = False
    score: str = ""  # the value of a test cell's last expression
    stop: Stop | None = None
    secret: bool = False
    stderr: bool = False  # it failed by writing `detail` to standard error
    kind: str = ""  # an exception's class
    detail: str = ""
    frames: Sequence[Frame] = ()
    call: str = ""
    got: str = ""
    expected: str = ""
    printed: bool = False  # a doctest expected what the student's code printed
    unasked: bool = False  # the student's code printed where a doctest expected nothing


class Tested(NamedTuple):
    case: StepId
    verdict: Verdict


CellEvent = CellBegun | StepBegun | StepRaised | ThreadsChanged | PathRedirected | AnswerChanged | Tested
Event = CellEvent | CallBegun | Answered | SandboxRefused | ImportFailed | LibraryFailed | GaveUp
