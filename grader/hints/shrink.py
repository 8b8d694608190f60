"""Shrinks a failing case to the smallest input that the solution accepts and the student gets wrong in the same way.

It takes a fixed number of rounds and steps, so it finds the same case on every run.
"""

import ast
import contextlib
import pickle
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from ..checks import Check, Equal, SameSet, Satisfies
from ..checks.values import Close
from ..errors import GraderError
from ..exercise.cases import alone, arguments, whole_call, with_arguments
from ..exercise.key import QuestionKey
from ..protocol.failure import Failure, FailureKind
from ..protocol.plan import called_names, roots
from ..replay.forks import Trials
from ..replay.tracing import Trail
from . import evidence, leftovers
from .attempt import Attempt
from .behind import CodeBehind
from .context import Context
from .properties import Property, is_number, leaves, length, properties, shared
from .smaller import selections, smaller

ROUNDS = 10  # how often the notebook is asked
FIRST, BATCH = 12, 50  # about how many cases: the smallest few, and if they all pass, more at a time
STEPS, ENDLESS_STEPS = 5_000, 1_000  # lines of code for one small case, and for one that is expected not to end
MOST_CASES, MOST_VALUES = 100, 20_000  # of a question whose preconditions are read, and in a case that is shrunk
KINDS = (Close, Equal, SameSet, Satisfies)  # the checks that can judge a case that the author did not write
OF_ANSWERS = ("not empty", "finite", "not negative")  # an answer without one may be how the solution refuses an input

Size = tuple[int, int, int, float]


@dataclass(frozen=True, eq=False)
class Candidate:
    case: QuestionKey  # of one check, still with the answers of the case that it came from
    call: str
    size: Size


def smallest(attempt: Attempt, context: Context, solution: Trials, others: Sequence[QuestionKey]) -> Attempt | None:
    """An attempt at a smaller case than the least secret one that fails. It tells no secret of the `others`."""
    check, fault = attempt.by_secrecy[0]
    got, question = attempt.got(check), attempt.question
    is_stopped = isinstance(got, Failure) and got.stop is not None
    if type(check) not in KINDS or (isinstance(got, Failure) and got.kind is not FailureKind.RAISED and not is_stopped):
        return None
    if isinstance(check, Satisfies) and CodeBehind(context, roots(question.plan)).lines(_draws):
        return None  # a rule on random results may fail by chance on a small case
    if leftovers.diagnose(question, context):
        return None  # a small case would fail for what other calls left behind
    start, found = _start(question, check), None
    if not (queue := _candidates(question, start)):
        return None
    [first] = evidence.follow([start.case], context.run.trials, [ENDLESS_STEPS if is_stopped else evidence.STEPS])
    if not first or not (first[1].is_cut or check.show(start.case.checks[0].value(first[0])) == check.show(got)):
        return None  # the answer may depend on earlier calls, or on chance
    seen = evidence.from_trail(first[1], context, is_stopped, fault.kind == "none")

    def failing(case: QuestionKey, answers: list[Any], trail: Trail) -> Attempt | None:
        """The attempt, if it fails as the first did, and shows the same evidence."""
        if trail.is_cut != is_stopped or (
            seen and seen != evidence.from_trail(trail, context, is_stopped, fault.kind == "none")
        ):
            return None
        tried = Attempt(case, [got] * len(answers) if is_stopped else answers)
        with contextlib.suppress(GraderError):  # an author's rule that cannot take this case
            if [_way(tried.got(it), why.kind) for it, why in tried.faults] == [_way(got, fault.kind)]:
                return tried
        return None

    shows_value, size = attempt.secrecy(check) == "none", FIRST
    for _ in range(ROUNDS if seen or not is_stopped else 0):
        batch, queue, size = _solved(question, queue[:size], solution), queue[size:], BATCH
        batch = [it for it in batch if not _tells(it, question, others, shows_value)]
        steps = [ENDLESS_STEPS if is_stopped else STEPS] * len(batch)
        runs = evidence.follow([it.case for it in batch], context.run.trials, steps)
        for candidate, run in zip(batch, runs, strict=True):
            if run and (tried := failing(candidate.case, *run)):
                found, queue, size = tried, _candidates(question, _known(question, candidate)), FIRST
                break
        if not queue:
            break
    if found and is_stopped:  # a loop that is merely long would end within these steps
        [last] = evidence.follow([found.question], context.run.trials, evidence.ENDLESS_STEPS[-1:])
        return found if not last or last[1].is_cut else None
    return found


def smaller_cases(question: QuestionKey, check: Check, solution: Trials) -> list[QuestionKey]:
    """Small questions of one case each, made from this case, with the solution's answers."""
    candidates = _candidates(question, _start(question, check)) if type(check) in KINDS else []
    return [it.case for it in _solved(question, candidates[:BATCH], solution)]


def _draws(node: ast.AST) -> bool:
    return getattr(node, "attr", getattr(node, "id", "")) in ("random", "default_rng", "rvs")


def _way(got: Any, kind: Hashable) -> Hashable:
    return (got.kind, got.exception, *got.frames[-1:]) if isinstance(got, Failure) else kind


def _solved(question: QuestionKey, candidates: Sequence[Candidate], solution: Trials) -> list[Candidate]:
    """Those that the solution answers as it answers the question's own cases, with its answers."""
    found = []
    runs = evidence.follow([it.case for it in candidates], solution, [evidence.STEPS] * len(candidates))
    for candidate, run in zip(candidates, runs, strict=True):
        if run and not run[1].is_cut and (not run[1].warned or _warns(question, solution)):
            case = replace(candidate.case, answers=run[0])
            answer = case.checks[0].value(run[0])
            with contextlib.suppress(GraderError):
                if not case.faults(run[0]) and _usual_answer(question, case.checks[0].part) <= _of_answer(answer):
                    found.append(replace(candidate, case=case))
    return found


def _warns(question: QuestionKey, solution: Trials) -> bool:
    """Whether the solution warns on the question's own cases. If not, a warning is how it refuses an input."""
    [run] = evidence.follow([question], solution, [evidence.STEPS])
    return bool(run and run[1].warned)


def _of_answer(answer: Any) -> set[Hashable]:
    found = properties([answer])
    return {name for name in OF_ANSWERS if (0, name) in found} | ({"not None"} if answer is not None else set())


@lru_cache(maxsize=200)
def _usual_answer(question: QuestionKey, part: str) -> set[Hashable]:
    answers = [it.value(question.answers) for it in question.checks if it.part == part and not it.takes_errors]
    return set.intersection(*map(_of_answer, answers))


def _tells(candidate: Candidate, question: QuestionKey, others: Sequence[QuestionKey], shows_value: bool) -> bool:
    """Whether it is a case that is kept back, or its answer is one that is withheld."""
    kinds = ("kept", "case", "value") if shows_value else ("kept", "case")
    if any(candidate.call in _calls(other, kind) for other in others for kind in kinds):
        return True
    answer = candidate.case.checks[0].value(candidate.case.answers)

    def takes(other: QuestionKey, kind: str) -> list[bool]:
        checks = [it for it in _marked(other, kind) if type(it) in (Close, Equal, SameSet)]
        return [it.judge(answer, it.value(other.answers)) is None for it in checks]

    return shows_value and (all(takes(question, "kept") or [False]) or any(any(takes(it, "value")) for it in others))


def _marked(question: QuestionKey, kind: str) -> list[Check]:
    return [check for check, mark in zip(question.checks, question.secrecy or [], strict=False) if mark == kind]


@lru_cache(maxsize=1000)
def _calls(question: QuestionKey, kind: str) -> set[str | None]:
    return {whole_call(question.plan, check) for check in _marked(question, kind)}


@lru_cache(maxsize=200)
def _starts(question: QuestionKey) -> dict[Hashable, Candidate]:
    """The candidates that have been shrunk further, by their case or their call. A class meets the same ones often."""
    return {}


def _start(question: QuestionKey, check: Check) -> Candidate:
    if id(check) not in (known := _starts(question)):
        known[id(check)] = _candidate(alone(question, check))
    return known[id(check)]


def _known(question: QuestionKey, candidate: Candidate) -> Candidate:
    return _starts(question).setdefault((candidate.call, repr(candidate.case.checks[0])), candidate)


def _candidate(case: QuestionKey) -> Candidate:
    [check] = case.checks
    check.call = (call := whole_call(case.plan, check) or "") or check.call
    values = [leaf for given in _inputs(case).values() for leaf in leaves(given)]
    if check.graph:
        nodes = {it for it in values if isinstance(it, str)}
        check.graph = {
            it: [one for one in parents if one in nodes] for it, parents in check.graph.items() if it in nodes
        }
    count = sum(len(it) if isinstance(it, str) else 1 for it in values)
    magnitude = sum(min(abs(it), 1e9) for it in values if is_number(it) and it == it)
    return Candidate(case, call, (len(case.plan), count, len(call), magnitude))


@lru_cache(maxsize=500)
def _candidates(question: QuestionKey, start: Candidate) -> list[Candidate]:
    """Smaller cases that keep what all the question's cases have in common, the smallest first."""
    [check] = start.case.checks
    rules = {(it.rule, it.expected) for it in question.checks if isinstance(it, Satisfies) and it.part == check.part}
    is_called = set(roots(start.case.plan)) <= called_names(start.case.plan)  # and not a method of a variable
    if start.size[1] > MOST_VALUES or len(rules) > 1 or not is_called:
        return []
    found: dict[str, Candidate] = {}
    for case in [*_fewer_steps(start.case), *_smaller_inputs(start.case, _preconditions(question, check.edge))]:
        if (candidate := _candidate(case)).call and candidate.size < start.size:
            found.setdefault(candidate.call, candidate)
    return sorted(found.values(), key=lambda it: (it.size, it.call))


def _fewer_steps(case: QuestionKey) -> Iterator[QuestionKey]:
    """Leaves out calls that only change an object, but never the last of a method."""
    used = {source for step in case.plan for source in step.sources} | {*case.checks[0].steps}
    effects = [at for at, step in enumerate(case.plan) if step.do in ("call", "set") and at not in used]
    for kept in selections(len(effects)):
        if {case.plan[effects[at]].name for at in kept} == {case.plan[at].name for at in effects}:
            gone = set(effects).difference(effects[at] for at in kept)
            gone |= {case.plan[at].target for at in gone if case.plan[case.plan[at].target].do == "attr"}
            gone -= {source for at, step in enumerate(case.plan) if at not in gone for source in step.sources}
            yield alone(case, case.checks[0], [at for at in range(len(case.plan)) if at not in gone])


def _smaller_inputs(case: QuestionKey, preconditions: dict[Hashable, set[Property]]) -> Iterator[QuestionKey]:
    """Changes one call at a time. The last case has the shortest arguments for every call at once."""
    everywhere = case
    for step, values in _inputs(case).items():
        if (needed := preconditions.get(_signature(case, step, values))) is not None:
            offered = {pickle.dumps(changed): changed for changed in smaller(values)}
            valid = [changed for changed in offered.values() if needed <= properties(changed)]
            yield from (_with_inputs(case, step, changed) for changed in valid)
            rounded = [it for it in valid if len(repr(it)) < len(repr(values)) and all(map(bool, leaves(it)))]
            everywhere = _with_inputs(everywhere, step, min(rounded, key=lambda it: len(repr(it)), default=values))
    yield everywhere


@lru_cache(maxsize=200)
def _preconditions(question: QuestionKey, with_edges: bool) -> dict[Hashable, set[Property]]:
    """For each way in which a function is called, what is true of its arguments in every case.

    Edge cases count only for another edge case, so that an ordinary mistake gets an ordinary example.
    """
    calls = defaultdict(list)
    for check in [it for it in question.checks if not it.takes_errors and (with_edges or not it.edge)][:MOST_CASES]:
        for step, values in _inputs(case := alone(question, check)).items():
            calls[_signature(case, step, values)].append(values)
    # A tie leaves the answer open only where one item is to be picked.
    picks = any(
        length(it) is None or isinstance(it, str) for it in (one.value(question.answers) for one in question.checks)
    )
    return {signature: shared(lists, picks) for signature, lists in calls.items()}


def _signature(case: QuestionKey, step: int, values: list[Any]) -> Hashable:
    return case.plan[step].name, *arguments(case.plan[step])[1], *(length(it) is None for it in values)


def _inputs(case: QuestionKey) -> dict[int, list[Any]]:
    """The arguments of each call. A rule's facts go with the last call's, since they must change together."""
    found = {
        at: [*args, *named.values()]
        for at, it in enumerate(case.plan)
        if it.do == "call"
        for args, named in [arguments(it)]
    }
    if found and isinstance(check := case.checks[0], Satisfies):
        found[max(found)] += check.facts
    return found


def _with_inputs(case: QuestionKey, step: int, values: list[Any]) -> QuestionKey:
    args, named = arguments(case.plan[step])
    end, plan, check = len(args) + len(named), list(case.plan), copy(case.checks[0])
    plan[step] = with_arguments(
        plan[step], [values[: len(args)], dict(zip(named, values[len(args) : end], strict=True))]
    )
    if isinstance(check, Satisfies) and values[end:]:
        check.facts = tuple(values[end:])
    return replace(case, plan=plan, checks=[check])
