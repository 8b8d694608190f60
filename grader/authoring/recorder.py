"""Turns a question, a generator that uses `nb` as if it were the notebook, into a plan and its checks."""

import inspect
import numbers
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NoReturn

import numpy as np

from ..checks import Check
from ..exercise.call_text import CallText, argument
from ..protocol.codec import Ref
from ..protocol.plan import Ban, Plan, Step, StepKind, map_leaves
from ..replay.forbidden import NO_RECURSION
from .arguments import pack, with_code
from .code_rules import forbidden_words

FALSE_ALARM = 1e-6  # per question
OPTIONS: dict[type, Any] = {float: numbers.Real, int: numbers.Integral, str: str}  # what each type of option takes

Cases = Iterator[Check]
Rng = np.random.Generator


@dataclass(frozen=True)
class Question:
    cases: Callable[..., Cases]
    points: float
    hidden: bool
    forbid: tuple[str, ...] = ()
    keeps_arguments: bool = False
    open: bool = False


@dataclass(frozen=True)
class Mistake:
    code: Any
    of: str
    line: int = 0


def question(
    *,
    points: float = 1,
    hidden: bool = False,
    forbid: Sequence[str] = (),
    keeps_arguments: bool = False,
    recursive: bool = False,
    open: bool = False,
) -> Callable[[Callable[..., Cases]], Question]:
    """Mark a generator of checks as a question. Its name names the question, and its docstring is the title.

    It takes `nb` and, if its inputs vary, `rng`. A hidden question is left out of releases.

    `forbid` lists functions, methods, modules, "loops" or "comprehensions" that the answer and its helpers may not use.
    With `keeps_arguments`, no call may change its arguments. With `recursive`, the answer or a helper must call itself.
    An `open` question's self-check tells right from wrong even for a fixed value, which students can then find in the
    release.

    Example::

        @question(points=2)
        def median(nb, rng):
            '''The middle value.'''
            for size in (5, 9):
                yield Close(nb.median(rng.normal(size=size)))
    """

    def mark(cases: Callable[..., Cases]) -> Question:
        _require_new(cases.__name__, Question)
        if len(inspect.signature(cases).parameters) not in (1, 2):
            raise TypeError(f"the question {cases.__name__} must take (nb, rng), or (nb) alone")
        if not inspect.isgeneratorfunction(cases):
            raise TypeError(f"the question {cases.__name__} must yield its checks")
        if isinstance(points, bool) or not isinstance(points, int | float) or not 0 <= points < 1e9:
            raise ValueError(f"the points of {cases.__name__} must be a number, 0 or more")
        if hidden and open:
            raise ValueError(f"the question {cases.__name__} cannot be both hidden and open")
        words = forbidden_words(forbid) + (NO_RECURSION,) * bool(recursive)
        return Question(cases, float(points), hidden, words, bool(keeps_arguments), bool(open))

    return mark


def mistake(*, of: str) -> Callable[[Any], Mistake]:
    """Mark a wrong version of the solution's function, class, `Class.method` or variable. Its docstring is the hint.

    Example::

        @mistake(of="median")
        def forgets_to_sort(values):
            '''What order does a median assume?'''
            return values[len(values) // 2]
    """

    def mark(code: Any) -> Mistake:
        _require_new(code.__name__, Mistake)
        if not code.__doc__:
            raise ValueError(f"the mistake {code.__name__} needs a docstring, which is its hint")
        return Mistake(code, of, sys._getframe(1).f_lineno)

    return mark


def _require_new(name: str, kind: type) -> None:
    """Refuses a second definition of a name, which would silently replace the first."""
    if isinstance(sys._getframe(2).f_globals.get(name), kind):
        raise ValueError(f"there is a {kind.__name__.lower()} named {name} already")


class Recorded:
    """The notebook, or something that it will give. Using it only adds a step to the plan."""

    _only_records = True  # so that it is never taken for a function to send

    def __init__(self, builder: "PlanBuilder", step: int | None) -> None:
        vars(self).update(_builder=builder, _step=step)

    def __getattr__(self, name: str) -> "Recorded":
        if name.startswith("__"):
            raise AttributeError(name)
        return self._add("name" if vars(self)["_step"] is None else "attr", name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._add("set", name, value)

    def __getitem__(self, key: Any) -> "Recorded":
        return self._add("item", "", key)

    def __call__(self, /, *args: Any, **kwargs: Any) -> "Recorded":
        return self._add("call", "", *args, **kwargs)

    def _add(self, do: StepKind, name: str, /, *args: Any, **kwargs: Any) -> "Recorded":
        return vars(self)["_builder"].add(do, name, vars(self)["_step"], args, kwargs)

    def _unknown(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(
            "a question cannot compute with, compare or loop over an answer, since `nb` only records: "
            "index it, pass it to another call, or hand it to a check such as Satisfies"
        )

    __bool__ = __iter__ = __len__ = __float__ = __index__ = __array__ = __contains__ = _unknown
    __lt__ = __gt__ = __le__ = __ge__ = __add__ = __sub__ = __mul__ = __truediv__ = __neg__ = __abs__ = _unknown
    __eq__ = __ne__ = __pow__ = __matmul__ = __round__ = __format__ = _unknown
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = _unknown
    __array_ufunc__ = __array_function__ = _unknown


def cell_figure(nb: Recorded, name: str) -> Recorded:
    """The figure that a task draws, for any check of plots.

    The task's cell in the solution notebook begins with the comment `# question NAME plot`, or sets NAME.

    Example::

        @question()
        def growth(nb):
            yield SameFigure(cell_figure(nb, "growth"))
    """
    return getattr(nb, name)


def applied(root: Recorded, function: str, /, *args: Any, **kwargs: Any) -> Recorded:
    """The result of a library's function, such as "builtins:len", in the notebook. Without one, the argument itself."""
    return root._add("apply", "", function, *args, **kwargs)


def as_ref(value: Any) -> Any:
    return Ref(vars(value)["_step"]) if isinstance(value, Recorded) else value


class PlanBuilder:
    def __init__(self) -> None:
        self.plan: list[Step] = []
        self.arguments: list[str] = []  # of each step, as they are shown
        self.call_text = CallText(self.plan, self.arguments.__getitem__)

    def add(self, do: StepKind, name: str, on: int | None, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Recorded:
        if on is None and do != "name":
            raise TypeError("use `nb` by naming something in the notebook, as in nb.mean(data)")
        listed, named = with_code(map_leaves([list(args), kwargs], as_ref))
        words = [*map(argument, listed), *(f"{key}={argument(value)}" for key, value in named.items())]
        packed = None if do in ("name", "attr") else pack([listed, named])
        self.arguments.append(", ".join(words))
        name = name or self.plan[on or 0].name
        self.plan.append(Step(do, name, on, packed))
        return Recorded(self, len(self.plan) - 1)

    def observe(self, check: Check) -> None:
        for option in fields(check):
            value = getattr(check, option.name)
            if isinstance(option.type, type) and option.type in OPTIONS and not isinstance(value, OPTIONS[option.type]):
                raise TypeError(f"{option.name} must be of type {option.type.__name__}, not {value!r}")
        if not isinstance(getattr(check, "ordered", None), bool | None):
            raise TypeError("ordered must be True or False")
        check.subject = map_leaves(check.subject, as_ref)
        if not (steps := check.steps) or None in steps:
            raise TypeError("a check must be given something from `nb`, as in Close(nb.mean(data))")
        for step in steps:
            if self.plan[step].keep not in (None, check.observes):
                raise TypeError("one call cannot be checked both for its figure and for its value: call it twice")
            self.plan[step] = replace(self.plan[step], keep=check.observes)
        check.of_variable = isinstance(check.subject, Ref) and self.plan[steps[0]].do == "name"
        check.call = self.call_text.of_steps(steps)
        for condition in check.conditions:
            condition.alarm = FALSE_ALARM
            self.observe(condition)


def record(question: Question, rng: Rng) -> tuple[Plan, list[Check]]:
    builder, checks = PlanBuilder(), []
    given = [Recorded(builder, None), rng]
    cases: Any = question.cases(*given[: len(inspect.signature(question.cases).parameters)])
    for check in cases:
        try:
            if not isinstance(check, Check):
                raise TypeError("a question must yield checks, such as Close(...)")
            builder.observe(check)
        except TypeError as error:
            cases.throw(error)  # so that it is reported at the author's line
        check.line = check.line or cases.gi_frame.f_lineno
        checks.append(check)
    for check in checks:
        check.alarm = FALSE_ALARM / max(1, sum(other.is_random for other in checks))
    return [_with_rules(step, question) for step in builder.plan], checks


def _with_rules(step: Step, question: Question) -> Step:
    if step.do == "name" and question.forbid:
        return replace(step, ban=Ban(question.forbid))
    return replace(step, keeps_arguments=True) if step.do == "call" and question.keeps_arguments else step


def paragraph(docstring: str | None) -> str:
    """A question's title or a mistake's hint."""
    return " ".join((docstring or "").split())
