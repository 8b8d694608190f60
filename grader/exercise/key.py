"""The answer key for one seed. It is plain data, so that a release can carry it without the solution."""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, Self

from ..checks import KINDS, Check, Fault
from ..checks.form import Form
from ..errors import UserError
from ..limits import Limits
from ..notebook.model import Outline, Task
from ..protocol.codec import Ref, decode, encode
from ..protocol.plan import Plan, called_names, dump_plan, load_plan, roots
from . import first_format
from .following import Following

FORMAT = 2  # the newest; a file has the oldest that is enough for it
DAMAGE = (ValueError, LookupError, TypeError, RecursionError)  # what reading a damaged key file raises
# What feedback keeps back: nothing, the expected value, the case unless its call never ends, or the case always.
Secrecy = Literal["none", "value", "kept", "case"]


@dataclass(frozen=True, eq=False)
class KnownMistake:
    name: str
    hint: str
    answers: list[Any]
    direct: bool = True  # the question calls what it replaces, and does not just rest on it
    variant: int = 0


@dataclass(frozen=True, eq=False)
class QuestionKey:
    name: str
    title: str
    points: float
    hidden: bool
    plan: Plan
    checks: list[Check]
    answers: list[Any]  # the solution's, one for each step of the plan
    about: list[str]  # the functions, methods and attributes that no earlier question uses
    mistakes: list[KnownMistake] = field(default_factory=list)  # those that fail it; only in a complete key
    secrecy: list[Secrecy] | None = None  # one for each check; without it, only a release may be shown
    open: bool | None = None  # a release holds its fixed values too; None keeps the field out of a key's file
    # With secret data. A release has only the first.
    varying: list[int] | None = None  # the numbers of the checks whose answers differ there
    secret: "QuestionKey | None" = field(default=None, repr=False)  # the question on that data, with only such checks

    @property
    def varying_checks(self) -> list[Check]:
        return [self.checks[number] for number in self.varying or []]

    @property
    def form_only(self) -> bool:
        """Whether this is a release's question that cannot tell a right value from a wrong one."""
        return any(isinstance(check, Form) for check in self.checks)

    def faults(self, answers: list[Any]) -> list[tuple[Check, Fault]]:
        """The cases that these answers fail. A question with no case that counts fails by its conditions."""
        counted = [check for check in self.checks if check.counts(answers, self.answers)]
        counted = counted or [check.given for check in self.checks if check.given]
        verdicts = [(check, check.verdict(answers, self.answers)) for check in counted]
        return [(check, fault) for check, fault in verdicts if fault]

    def needless(self, failed: Collection[int]) -> set[int]:
        """The steps that cannot change the score once these have failed.

        A part has lost its points with one ordinary case, and half of them with one edge case.
        """
        objects, needs = self._links()
        lost = [it for it in self.checks if not it.conditions and any(needs[step] & {*failed} for step in it.steps)]
        open_checks = [
            check
            for check in self.checks
            if not any(other.part == check.part and (check.edge or not other.edge) for other in lost)
        ]
        wanted = {objects[step] for check in open_checks for step in all_steps(check)}
        unwanted = {objects[step] for check in self.checks for step in all_steps(check)} - wanted
        return {step for step in range(min(failed), len(self.plan)) if objects[step] in unwanted}

    def _links(self) -> tuple[list[int], list[set[int]]]:
        """For each step, a number that it shares with those that use the same objects; and the steps that it needs."""
        objects, needs = list(range(len(self.plan))), list[set[int]]()
        for number, step in enumerate(self.plan):
            sources = step.sources
            needs.append({number}.union(*(needs[source] for source in sources)))
            joined = {objects[source] for source in sources}
            objects = [number if it in joined else it for it in objects]
        return objects, needs


@dataclass(frozen=True)
class Key:
    exercise: str
    title: str
    seed: int
    limits: Limits
    preload: list[str]
    outline: Outline
    questions: list[QuestionKey]
    written: dict[str, tuple[str, float]]  # name -> title, points
    prose: list[str]  # the starter's Markdown cells, which are nobody's answer
    files: dict[str, bytes]
    tasks: list[Task] = field(default_factory=list)
    public: bool = False  # made by `withhold`, for students
    secret_files: dict[str, bytes] = field(default_factory=dict, repr=False)  # versions of `files`; in no release
    following: Following | None = None  # with follow-through marks; in no release

    @property
    def auto_max_score(self) -> float:
        return sum(question.points for question in self.questions)

    @property
    def max_score(self) -> float:
        return self.auto_max_score + sum(points for _, points in self.written.values())

    def only(self, names: Collection[str]) -> Self:
        known = [*(question.name for question in self.questions), *self.written]
        require_known(names, known, f"The self-check of {self.exercise}" if self.public else self.exercise)
        questions = [question for question in self.questions if question.name in names]
        written = {name: entry for name, entry in self.written.items() if name in names}
        if names and self.following:
            tasks = [self.tasks[task] for name in names for task in self.following.earlier.get(name, [])]
            unreported = {name for task in tasks for name in task.questions}.difference(names)
            questions = [it for it in self.questions if it.name in {*names, *unreported}]
            return replace(
                self, questions=questions, written=written, following=replace(self.following, unreported=unreported)
            )
        return replace(self, questions=questions, written=written) if names else self

    def dumps(self) -> str:
        """JSON: a header that any later release can read, and the questions in the kernels' tagged format."""
        questions = [_question_data(question) for question in self.questions]
        header = vars(self) | {"limits": asdict(self.limits), "outline": asdict(self.outline)}
        if header.pop("secret_files"):
            header["secret_files"] = encode(self.secret_files)
        if header.pop("following") and self.following:
            header["following"] = encode(self.following.stored())
        del header["tasks"]  # they go in the outline, where format 1 allows more
        asked = {question.name for question in self.questions}  # a release leaves the hidden ones out
        tasks = [replace(task, questions=tuple(it for it in task.questions if it in asked)) for task in self.tasks]
        header["outline"]["tasks"] = [asdict(task) for task in tasks if task.questions]
        data = {"format": 1, **header, "questions": encode(questions), "files": encode(self.files)}
        return json.dumps(data if first_format.is_enough(data, self.questions) else data | {"format": FORMAT})

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        questions = [_question(question) for question in decode(data["questions"])]
        outline = Outline(data["exercise"], tuple(data["outline"]["names"]), tuple(data["outline"]["written"]))
        parts: dict[str, Any] = {"limits": Limits(**data["limits"]), "outline": outline, "files": decode(data["files"])}
        parts |= {"questions": questions, "secret_files": decode(data.get("secret_files")) or {}}
        parts["following"] = Following(**decode(data["following"])) if "following" in data else None
        tasks = [Task(**task | {"questions": tuple(task["questions"])}) for task in data["outline"].get("tasks", [])]
        parts["tasks"] = tasks if "tasks" in data["outline"] else _plain_tasks(questions)
        header = {name: value for name, value in data.items() if name != "format"}
        return cls(**header | parts)


def _plain_tasks(questions: list[QuestionKey]) -> list[Task]:
    """For a key that was released without tasks: one for each name, in the order of the questions."""
    names = dict.fromkeys(name for question in questions for name in roots(question.plan))
    called = set().union(*(called_names(question.plan) for question in questions))
    return [
        Task(name, tuple(it.name for it in questions if name in roots(it.plan)), place, called=name in called)
        for place, name in enumerate(names)
    ]


def all_steps(check: Check) -> set[int]:
    """The steps that a case or its conditions look at."""
    return {step for part in [check, *check.conditions] for step in part.steps}


def require_known(names: Collection[str], known: list[str], exercise: str) -> None:
    if unknown := [name for name in names if name not in known]:
        raise UserError(f"{exercise} has no question {unknown[0]}. Its questions are {', '.join(known)}.")


def _question_data(question: QuestionKey) -> dict[str, Any]:
    data = vars(question) | {
        "plan": dump_plan(question.plan),
        "checks": [_check_data(check) for check in question.checks],
        "mistakes": [vars(mistake) for mistake in question.mistakes],
        "secret": question.secret and _question_data(question.secret),
    }
    return {name: value for name, value in data.items() if value is not None}


def _question(data: dict[str, Any]) -> QuestionKey:
    parts: dict[str, Any] = {
        "plan": load_plan(data["plan"]),
        "checks": [_check(check) for check in data["checks"]],
        "mistakes": [KnownMistake(**mistake) for mistake in data["mistakes"]],
        "secret": _question(data["secret"]) if "secret" in data else None,
    }
    return QuestionKey(**data | parts)


def _check_data(check: Check) -> dict[str, Any]:
    fields = {name: _check_data(it) if isinstance(it, Check) else it for name, it in vars(check).items()}
    return {"kind": type(check).__name__, "fields": json.dumps(encode(fields))}


def _check(data: dict[str, Any]) -> Check:
    check = object.__new__((KINDS | {"Form": Form})[data["kind"]])
    vars(check).update(decode(json.loads(data["fields"]), refs=Ref))
    vars(check).update({name: _check(it) for name in ("given", "unless") if (it := vars(check)[name])})
    return check
