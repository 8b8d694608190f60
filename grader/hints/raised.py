"""Diagnoses of an exception, from the line of the student's code that raised it."""

import ast
import builtins
import difflib
import re

from ..notebook import analysis
from ..protocol.failure import Failure
from .attempt import Diagnosis
from .code import FunctionNode, Spot, spot
from .context import Context, undefined_name

IN_PLACE = {"append", "extend", "insert", "remove", "sort", "reverse", "clear", "add", "update", "shuffle"}
USUAL_IMPORTS = {"np", "pd", "plt", "sns", "sp", "sm", "smf", "stats", "math", "random", "itertools", "collections"}
_ARGUMENTS = re.compile(r"positional argument|keyword argument|(?:expected|takes) [\w ]*arguments?\b")
QUESTIONS = {
    "IndexError": "Which positions exist when this runs, and which one does it ask for?",
    "KeyError": "Which keys exist when this runs, and which one does it ask for?",
    "ZeroDivisionError": "When is the divisor 0?",
    "TypeError": "What type does each value here have?",
    "AttributeError": "What type does the value before the dot have?",
    "ValueError": "What values reach it?",
}


def where(failure: Failure, context: Context) -> Spot | None:
    """The innermost line of the notebook in the traceback, or for endless recursion the call that repeats."""
    frames = failure.frames
    if "RecursionError" in failure.types:
        frames = [it for it in frames if any(f"{other.function}(" in it.source for other in frames if other.function)]
    return next(filter(None, (spot(frame, context) for frame in reversed(frames))), None)


def diagnose(failure: Failure, context: Context) -> Diagnosis | None:
    """Every word of the hint is ours or stands in the notebook, so that it cannot carry a hidden case's inputs."""
    if not (here := where(failure, context)):
        return None
    kind = next((name for name in failure.types if isinstance(getattr(builtins, name, None), type)), "an exception")
    found = None
    if kind == "UnboundLocalError":
        found = _unset(failure, here)
    elif kind == "NameError":
        found = _undefined(failure, here, context)
    elif "NoneType" in failure.message:
        found = _chained_none(failure, here) or assigned_none(here)
    elif kind == "TypeError" and _ARGUMENTS.search(failure.message):
        advice = "A call here does not fit its function. How many arguments does that take, and which by name?"
        found = Diagnosis("raised", advice, [here.place])
    elif "object is not subscriptable" in failure.message and "method" in failure.message:
        found = Diagnosis("brackets", "A method is called with round brackets, not square ones.", [here.place])
    is_meant = isinstance(here.statement, ast.Raise | ast.Assert)
    question = "Should this input get here?" if is_meant else QUESTIONS.get(kind, "")
    return found or Diagnosis("raised", f"This raises {kind}. {question}".strip(), [here.place])


def _chained_none(failure: Failure, here: Spot) -> Diagnosis | None:
    """Whether the line goes on with the result of a method such as `append` or `sort`."""
    for node in ast.walk(here.statement):
        match node:
            case ast.Attribute(ast.Call(ast.Attribute(attr=method))) | ast.Subscript(
                ast.Call(ast.Attribute(attr=method))
            ):
                if method in IN_PLACE and node.lineno == here.place.line and f"'{method}'" not in failure.message:
                    advice = f"`{method}` changes its object and gives None, and this line goes on with that None."
                    return Diagnosis(
                        "in_place", advice, [here.place], "The result of a method that works in place is used."
                    )
    return None


def assigned_none(here: Spot) -> Diagnosis | None:
    """Whether the line reads a variable that was given the result of a method such as `append` or `sort`."""
    read = _read(here)
    for node in ast.walk(here.function or ast.Pass()):
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Attribute(attr=method))):
                if name in read and method in IN_PLACE:
                    advice = f"`{method}` changes its object and gives None, so `{name}` becomes None."
                    cause = "The result of a method that works in place, which is None, is stored in a variable."
                    return Diagnosis("in_place", advice, [here.at(node)], cause)
    return None


def _read(here: Spot) -> set[str]:
    names = (node for node in ast.walk(here.statement) if isinstance(node, ast.Name))
    return {node.id for node in names if node.lineno == here.place.line}


def _unset(failure: Failure, here: Spot) -> Diagnosis | None:
    for name in sorted(_read(here)):
        if f"'{name}'" in failure.message:
            if isinstance(here.statement, ast.AugAssign) and (found := _without_self(name, here)):
                return found
            advice = f"`{name}` has no value yet. For which inputs is this reached before any line has set it?"
            return Diagnosis("unset", advice, [here.place], "A variable is read on a path that never sets it.")
    return None


def _undefined(failure: Failure, here: Spot, context: Context) -> Diagnosis | None:
    if not (name := undefined_name(failure.message)) or name not in _read(here):
        return None

    def found(advice: str, cause: str, kind: str = "undefined") -> Diagnosis:
        return Diagnosis(kind, advice, [here.place], cause)

    if member := _without_self(name, here):
        return member
    if name in USUAL_IMPORTS:
        return found(f"`{name}` is not imported by the time this runs.", "A module is not imported.")
    own = set[str]().union(*(_locals(node) for node in here.nodes if isinstance(node, FunctionNode)))
    known = own.union(*map(analysis.binds, context.nodes))
    if name not in known:
        for names, cutoff in ((own, 0.7), (known, 0.8), (dir(builtins), 0.8)):
            spellings = {it.lower(): it for it in sorted(names)}
            for near in difflib.get_close_matches(name.lower(), spellings, n=1, cutoff=cutoff):
                advice = f"`{name}` is not defined, but `{spellings[near]}` is. Is it misspelt?"
                return found(advice, "A name is misspelt.", "misspelt")
    advice = f"`{name}` is not defined here. Which of your names do you mean, or where should it be set?"
    return found(advice, "A name is used that nothing defines.")


def _without_self(name: str, here: Spot) -> Diagnosis | None:
    around = [node for node in here.nodes if isinstance(node, ast.ClassDef)]
    members = {it.attr for node in around for it in ast.walk(node) if isinstance(it, ast.Attribute) and _on_self(it)}
    if name not in members.union(*(analysis.binds(part) for node in around for part in node.body)):
        return None
    advice = f"`{name}` belongs to the object, so reach it through `self`."
    return Diagnosis("undefined", advice, [here.place], "A member is used without `self`.")


def _on_self(node: ast.Attribute) -> bool:
    return isinstance(node.value, ast.Name) and node.value.id == "self"


def _locals(function: FunctionNode) -> set[str]:
    parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    return parameters.union(*map(analysis.binds, function.body))
