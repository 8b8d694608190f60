"""What grading needs of an answer key, whatever its kind: see authoring/key.py and imported/key.py."""

import ast
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self, runtime_checkable

from ..errors import GraderError, Unreadable
from ..limits import Limits
from ..notebook.model import Notebook, Outline

if TYPE_CHECKING:
    from ..kernel.launcher import Launcher
    from ..result import QuestionResult
    from .key import KnownMistake, QuestionKey

# Gives the known mistakes that fail a question. They are slow to work out, so only a complete key holds them.
Mistakes = Callable[["QuestionKey"], list["KnownMistake"]]


def stored_mistakes(question: "QuestionKey") -> list["KnownMistake"]:
    return question.mistakes


class Reference(Hashable, Protocol):
    """The solution, where it is at hand. Calling it runs trials against it, as a `Trials` does against a notebook."""

    @property
    def statements(self) -> list[ast.stmt]: ...

    @property
    def is_for_class(self) -> bool:
        """Whether this is `grade`, where a student cannot try again and again to learn of the solution."""

    def redrawn(self, question: "QuestionKey") -> "QuestionKey | None":
        """The question with fresh inputs, if it draws any."""

    def __call__(
        self, trials: Sequence[Callable[[dict[str, Any]], Any]], question: str = "", seconds: float = 1, mb: int = 256
    ) -> list[Any]: ...


@runtime_checkable
class WithSolution(Protocol):
    """`Mistakes` that are worked out from the author's folder, and not read from a key."""

    @property
    def solution(self) -> Reference: ...


def solution_of(mistakes: Mistakes) -> Reference | None:
    return mistakes.solution if isinstance(mistakes, WithSolution) else None


@dataclass
class Work:
    """One student's files, or why there are none."""

    student: str
    name: str = ""
    files: dict[str, bytes] = field(default_factory=dict)
    notes: Sequence[str] = ()
    problem: Unreadable | GraderError | None = None
    is_part: bool = False  # one notebook, checked by itself: an exercise's others are not missing

    def beside(self, notebook: Notebook) -> dict[str, bytes]:
        """The student's other files in the notebook's folder and below it."""
        folder = posixpath.join(posixpath.dirname(notebook.name), "")
        others = [name for name in self.files if name.startswith(folder) and name != notebook.name]
        return {name.removeprefix(folder): self.files[name] for name in others}


@dataclass
class Marked:
    questions: list["QuestionResult"]
    notebooks: list[Notebook]  # with the outputs of our run
    notes: list[str]
    missing: set[str] = field(default_factory=set)  # packages that the notebooks could not import


class Named(Protocol):
    @property
    def name(self) -> str: ...


class GradingKey(ABC):
    """Each kind is a dataclass. It imports its marking code late, so that a kernel can be starting meanwhile."""

    exercise: str
    title: str
    seed: int
    limits: Limits
    preload: list[str]
    outline: Outline
    questions: Sequence[Named]  # the automatic ones
    written: Mapping[str, tuple[str, float]]  # name -> title, points
    prose: Sequence[str]  # the Markdown cells that are handed out
    files: Mapping[str, bytes]  # laid beside each notebook
    editable: Sequence[str] = ()  # the files of which a student's own copy is used
    requires: Sequence[str] = ()  # packages without which right work would fail
    public: bool  # the students' copy
    auto_max_score: float
    max_score: float
    outside_judge: ClassVar[bool]  # whether answers are judged outside the notebook's process

    @abstractmethod
    def import_marking(self) -> None:
        """Import now what `mark` would otherwise import for the first notebook."""

    @abstractmethod
    def mark(self, launcher: "Launcher", work: Work, others: Sequence[Outline], mistakes: Mistakes) -> Marked:
        """Find the notebooks, run them and score them. A notebook of one of the `others` is left aside."""

    @abstractmethod
    def only(self, names: Collection[str]) -> Self:
        """The key that reports only these questions, or all if none is named."""

    @abstractmethod
    def dumps(self) -> str:
        """The content of a key file, which `grading.load.load_released` reads."""

    def carried(self) -> bytes:
        """The key as a handout holds it, which `grading.carried_key` reads with no library."""
        return self.dumps().encode()

    @abstractmethod
    def partly_checked(self) -> list[str]:
        """The questions of a students' copy that grading checks more fully."""

    def try_mistakes(self, mistakes: Mistakes) -> None:  # noqa: B027
        """Raise UserError now, and not while a student is judged, if the author's mistakes cannot be loaded."""

    def form_only(self) -> list[str]:
        """The questions of a students' copy that cannot tell a right value from a wrong one."""
        return []

    def rules(self) -> list[str]:
        """The author's code that runs in the grader's process when answers are judged."""
        return []

    def distrust(self) -> None:  # noqa: B027
        """Have those rules run confined."""

    def require_readable(self, folder: Path) -> None:  # noqa: B027
        """Raise UserError unless the key would come back whole from its file. `folder` is the exercise's."""

    def with_limits(self, limits: Limits) -> Self:
        return replace(self, limits=limits)  # type: ignore[type-var]
