"""A notebook, whatever format it came in."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass
class Cell:
    kind: Literal["code", "markdown", "raw"]
    source: str
    metadata: dict[str, Any] = field(default_factory=dict)
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)  # name -> MIME type -> base64
    outputs: list[dict[str, Any]] = field(default_factory=list)  # nbformat outputs of our run; never the saved ones


@dataclass
class Notebook:
    name: str
    cells: list[Cell]
    metadata: dict[str, Any] = field(default_factory=dict)
    answers: dict[str, list[Cell]] = field(default_factory=dict)  # by written question, once it has been marked


@dataclass(frozen=True)
class AnswerPlace:
    """Where a written answer stands in the starter."""

    name: str
    text_above: str  # the nearest Markdown cell
    code_below: int  # how many code cells, other than checks, come before the next Markdown cell


@dataclass(frozen=True)
class Outline:
    """What tells one exercise's notebooks from another's."""

    exercise: str  # starters carry it as metadata["bayesgrade"]["exercise"]
    names: tuple[str, ...]  # graded functions, classes and variables
    written: tuple[str, ...] = ()  # written questions
    places: tuple[AnswerPlace, ...] = ()


@dataclass(frozen=True)
class Task:
    """One place in a lesson that asks for a graded name. Two tasks may ask for the same name."""

    name: str
    questions: tuple[str, ...]  # those that judge it
    place: int  # tasks are sorted by this; those that one cell of the solution answers share a place
    text: str = ""  # the Markdown cell above it
    called: bool = False  # whether the name is a function or a class
    continues: bool = False  # it changes a value that the lesson has already, as "clean `df`" does
    asked_again: bool = False  # whether a later task asks for the name, so that a later value is no correction
