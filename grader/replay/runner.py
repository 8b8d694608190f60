"""Runs a question's plan against a namespace: a notebook's, the solution's, or a mistake's."""

import io
import pkgutil
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stderr, redirect_stdout
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from ..compat import Incompatible, using
from ..limits import MB, Limits
from ..protocol.codec import FunctionSource, Printed, TooLarge, decode, encode, runs_own_code, unencoded
from ..protocol.failure import Failure, FailureKind
from ..protocol.plan import Plan, Step, lent, owner, roots
from . import seeds
from .changes import Arguments, Watch, frame_of
from .held_classes import held_class
from .snapshot import exchange, undoing
from .symbols import with_own_symbols

MOST_ITEMS = 10_000  # of an iterator that a plan indexes

Before = Callable[[Step], Failure | None]
Around = Callable[[int], AbstractContextManager[Any]]


class Sink(io.TextIOBase):
    """Keeps the start of what a call prints."""

    text = ""
    encoding = "utf-8"

    @property
    def buffer(self) -> io.BytesIO:
        return io.BytesIO()

    def fileno(self) -> int:
        return 1

    def write(self, text: str) -> int:
        if len(self.text) < 200:
            self.text += text[:200]
        return len(text)


class Inherited(Exception):
    """A step needs the result of one that failed."""


def run_plan(
    plan: Plan,
    namespace: dict[str, Any],
    key: str,
    limits: Limits,
    before: Before | None = None,
    states: Mapping[str, dict[str, Any]] | None = None,
    on_error: Callable[[BaseException], None] = lambda error: None,
    figures: Callable[[str], list[Any]] = lambda name: [],
    barred: Mapping[str, Failure] | None = None,
    around: Around = lambda number: nullcontext(),
) -> list:
    """The encoded result of each kept step, and None for the others.

    `before` may fail a step unrun. `states` has, for a name, the values that the namespace holds during its steps.
    `figures` gives what cells have drawn, for the name of a task. `barred` has the names that break a ban.
    `around` encloses each step, given its number, and may fail it by raising Inherited.
    What the calls do to the namespace's data is undone afterwards, so that no question changes another's answer.
    """
    with undoing({root for step, root in zip(plan, roots(plan), strict=True) if step.do == "call"}, namespace):
        seeds.rekey(key)
        return _run(plan, namespace, limits, before, states or {}, on_error, figures, barred or {}, around)


def _run(
    plan: Plan,
    namespace: dict[str, Any],
    limits: Limits,
    before: Before | None,
    states: Mapping[str, dict[str, Any]],
    on_error: Callable[[BaseException], None],
    figures: Callable[[str], list[Any]],
    barred: Mapping[str, Failure],
    around: Around,
) -> list:
    size = limits.answer_mb * MB / max(1, sum(1 for step in plan if step.keep))
    values: list[Any] = []
    answers = []

    def earlier(index: int) -> Any:
        if isinstance(values[index], Failure):
            raise Inherited(values[index])
        return values[index]

    for number, (step, root) in enumerate(zip(plan, roots(plan), strict=True)):
        sink, answer, watches = Sink(), None, list[Watch]()
        exchange(namespace, state := states.get(root, {}))
        try:
            if failure := (before and before(step)) or barred.get(root):
                raise Inherited(failure)
            with _quiet(sink, step) as drawing, around(number):
                if step.do == "item" and isinstance(pending := values[step.target], Iterator):  # such as zip(*rows)
                    values[step.target] = list(islice(pending, MOST_ITEMS))
                value = namespace.get(step.name) if step.is_cell_figure else perform(step, namespace, earlier, watches)
                if step.keep == "value":  # here, since encoding runs a generator
                    answer = _encode(Printed(sink.text) if value is None and sink.text else value, size, limits.nesting)
                if watches and (failure := watches[0].failure(namespace)):
                    raise Inherited(failure)
            if step.keep == "figure":
                answer = _encode(figures(step.name) if step.is_cell_figure else drawing, size)
        except BaseException as error:
            if isinstance(error, Incompatible) or (isinstance(error, KeyboardInterrupt) and not before):
                raise
            on_error(error)
            value = failure_of(error, namespace)
            answer = encode(value) if step.keep else None
            if not step.keep and step.do != "attr" and (changed := owner(plan, step)) is not None:
                values[changed] = value  # the object is not as the question assumes
            for changed in lent(plan, step) if not step.keep and step.do == "call" else []:
                values[changed] = value
        finally:
            exchange(namespace, state)
        values.append(value)
        answers.append(answer)
    return answers


def perform(step: Step, namespace: dict[str, Any], earlier: Callable[[int], Any], watches: list[Watch]) -> Any:
    """The step's result. A call that must keep its arguments is added to `watches`."""
    name = step.name
    if step.do == "name":
        if name not in namespace:
            known = [other for other in namespace if isinstance(other, str) and not other.startswith("_")]
            raise Inherited(Failure(FailureKind.MISSING, f"`{name}` is not defined", names=[name, *known[-500:]]))
        return namespace[name]
    target = earlier(step.target)
    if step.do == "attr":
        try:
            return getattr(target, name)
        except AttributeError as error:
            if error.name != name or error.obj is not target:
                raise
            known = [other for other in dir(target) if not other.startswith("__")]
            raise Inherited(Failure(FailureKind.MISSING, str(error), names=[name, *known[:500]])) from None

    def held(name: str) -> Any:
        return held_class(name, map(earlier, step.sources[1:]), target, namespace)

    def arguments() -> Arguments:
        """Afresh, as the callee may change them."""
        args, kwargs = decode(step.args, refs=earlier, build=lambda code: _function(code, namespace, held))
        own = partial(with_own_symbols, function=target, namespace=namespace)
        return [*map(own, args)], {key: own(it) for key, it in kwargs.items()}

    try:
        args, kwargs = arguments()
    except Exception:
        with using("numpy", "pandas"):
            decode(step.args, refs=lambda index: None)  # if this fails too, no earlier result was the cause
        raise
    if step.do == "item":
        return target[args[0]]
    if step.do == "unpack":
        if len(items := list(islice(target, len(args) + 1))) != len(args):
            raise ValueError(
                f"too {'few' if len(items) < len(args) else 'many'} values to unpack (expected {len(args)})"
            )
        return items
    if step.do == "array":
        return np.asarray(target) if isinstance(target, list | tuple) or hasattr(target, "iloc") else target
    if step.do == "apply":
        return pkgutil.resolve_name(args[0])(*args[1:], **kwargs) if args[0] else args[1]
    if step.do == "set":
        return setattr(target, name, args[0])
    if step.keeps_arguments:
        watches.append(Watch(target, (args, kwargs), arguments))
    return target(*(_in_fitted_order(arg, target) for arg in args), **kwargs)


def _function(code: FunctionSource, namespace: dict[str, Any], held: Callable[[str], Any]) -> Any:
    """It has globals of its own, so the notebook cannot alter it. NOTEBOOK and HELD give it the notebook's classes."""
    exec(compile(code.source, "<argument>", "exec"), scope := {"NOTEBOOK": namespace, "HELD": held, **code.values})
    return scope["RESULT"]


def _in_fitted_order(argument: Any, method: Any) -> Any:
    """A scikit-learn model takes a table only with its columns in the order in which it was fitted."""
    if (pd := sys.modules.get("pandas")) is None or not isinstance(argument, pd.DataFrame):
        return argument
    fitted = list(getattr(getattr(method, "__self__", None), "feature_names_in_", []))
    return argument[fitted] if fitted and sorted(fitted, key=str) == sorted(argument.columns, key=str) else argument


def _encode(value: Any, size: float, depth: int = 64) -> Any:
    """An error is the student's if their generator or object raised it. On ordinary data, it is ours."""
    try:
        return encode(value, size, depth, packs=True)
    except Exception as error:
        if isinstance(error, TooLarge) or runs_own_code(unencoded(error)):
            raise
        with using("numpy", "pandas"):
            raise


@contextmanager
def _quiet(sink: Sink, step: Step) -> Iterator[Any]:
    """Swallow what a call prints, warns and shows."""
    drawing: Any = nullcontext()
    if step.keep == "figure" or (step.do == "call" and "matplotlib.pyplot" in sys.modules):
        with using("matplotlib"):
            from .figures import captured

        drawing = captured(read=step.keep == "figure")
    with redirect_stdout(sink), redirect_stderr(Sink()), warnings.catch_warnings(action="ignore"), drawing as drawn:
        yield drawn


def failure_of(error: BaseException, namespace: dict[str, Any]) -> Failure:
    if isinstance(error, Inherited):
        return error.args[0]
    if isinstance(error, TooLarge):
        return Failure(FailureKind.LARGE, f"the answer {error}")
    return describe(error, namespace)


def describe(error: BaseException, namespace: dict[str, Any]) -> Failure:
    """An exception with only the lines of the code that lives in `namespace`."""
    stack = traceback.walk_tb(error.__traceback__)
    frames = [frame_of(frame, line) for frame, line in stack if frame.f_globals is namespace]
    types = [kind.__name__ for kind in type(error).__mro__[:-1]]
    message = f"{types[0]}: {detail}" if (detail := error_text(error)) else types[0]
    return Failure(FailureKind.RAISED, message, types, list(dict.fromkeys(frames))[-8:])


def error_text(error: BaseException) -> str:
    try:
        return str(error)[:1000]
    except Exception:
        return ""
