"""Reads an exercise's TOML files."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, NoReturn, TypeVar, get_args, get_type_hints

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, create_model

from ..errors import UserError
from ..limits import Limits
from .base import PUBLIC_SEED, Item, Written

NAME = re.compile(r"\w([\w .-]*\w)?")  # of an exercise, and so of its files
# What a value must be, by the type of pydantic's error.
MUST_BE = {
    "string_type": "text in quotes",
    "int_type": "a whole number",
    "float_type": "a number",
    "finite_number": "a number",
    "greater_than_equal": "0 or more",
    "bool_type": "true or false",
    "list_type": "a list",
    "literal_error": "{expected}",
}
Names = list[Annotated[str, Field(min_length=1)]]


class TomlTable(BaseModel):
    """A table of a TOML file. An unknown key is an error, and so is "5" or true for a number."""

    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def from_table(kind: type) -> BeforeValidator:
    """Makes a dataclass of a table, which is checked as a TomlTable with the same fields."""
    fields: dict[str, Any] = {name: (hint, None) for name, hint in get_type_hints(kind, include_extras=True).items()}
    model = create_model(kind.__name__, __base__=TomlTable, **fields)
    return BeforeValidator(lambda table: kind(**model.model_validate(table).model_dump(exclude_unset=True)))


class ExerciseSettings(TomlTable):
    """exercise.toml."""

    name: str = ""
    title: str = ""
    seed: int = Field(PUBLIC_SEED, ge=0)
    solution: str = ""
    preload: Names = []
    data: Names = []
    follow_through: bool = False
    course_data: Names = []
    limits: Annotated[Limits, from_table(Limits)] = Limits()


class ItemSettings(TomlTable):
    points: float = Field(ge=0)
    text: str


class QuestionSettings(TomlTable):
    """One table of rubric.toml."""

    title: str = ""
    points: float | None = Field(None, ge=0)
    answer: str | None = None
    rubric: list[ItemSettings] = []


T = TypeVar("T", bound=TomlTable)
S = TypeVar("S", bound=ExerciseSettings)


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise UserError(f"{path} is missing.") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


class Toml:
    def __init__(self, path: Path, text: str | None = None) -> None:
        self.path, self.text = path, read_text(path) if text is None else text
        try:
            self.data = tomllib.loads(self.text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            found = re.search(r"line (\d+)", str(error))
            line = "\n    " + repr(self.text.split("\n")[int(found[1]) - 1][:200]) if found else ""
            raise UserError(f"{path} is not valid TOML: {error}.{line}") from None

    def fail(self, keys: list[str], message: str) -> NoReturn:
        """Report a fault at the line of the last of these nested keys."""
        place = 0
        for key in keys:
            found = re.compile(rf"""(?:^|[\[{{,.])[ \t"']*\b({re.escape(key)})["' \t]*[=\].]""", re.M).search(
                self.text, place
            )
            place = found.start(1) if found else place
        line = self.text.count("\n", 0, place) + 1
        raise UserError(f"{self.path}, line {line}: {message}")

    def parse(self, model: type[T], table: Any, *keys: str) -> T:
        """The table that stands under these keys, as a model. The first fault is reported with its line."""
        try:
            return model.model_validate(table)
        except ValidationError as invalid:
            # A misspelt key is also a missing one, and the misspelling says more.
            error = min(invalid.errors(), key=lambda error: error["type"] == "missing")
        inner = [key for key in error["loc"] if isinstance(key, str)]
        path, kind, value = [*keys, *inner], error["type"], error["input"]
        name = path[-1]
        if kind == "extra_forbidden":
            known = _keys(model, inner[:-1])
            near = difflib.get_close_matches(name.lower(), known, n=1)
            advice = f"Did you mean {near[0]}?" if near else f"The settings are {', '.join(known)}."
            if not keys and name in model.model_fields:
                advice = f"Move it above [{path[0]}]."
            self.fail(path, f"there is no setting {name} here. {advice}")
        if kind == "missing":
            self.fail(path[:-1], f"each {path[-2]} item needs {' and '.join(_keys(model, inner[:-1]))}.")
        if kind == "model_type":
            self.fail(path, f"{value!r} must be a table with {', '.join(_keys(model, inner))}.")
        if isinstance(error["loc"][-1], int):
            self.fail(path, f"{name} must be a list of names in quotes.")
        self.fail(path, f"{name} must be {MUST_BE.get(kind, 'valid').format(**error.get('ctx', {}))}, not {value!r}.")


def _keys(model: type, path: list[str]) -> list[str]:
    """The keys that the table at this path in a model may have."""
    for key in path:
        hint = get_type_hints(model)[key]
        [model] = get_args(hint) or [hint]  # a list of tables has the keys of its items
    return list(getattr(model, "model_fields", None) or get_type_hints(model))


def read_settings(file: Toml, model: type[S]) -> S:
    settings = file.parse(model, file.data)
    settings.name = file.data.get("name", re.sub(r"[^\w .-]|^\W|\W$", "_", file.path.resolve().parent.name))
    settings.title = file.data.get("title", settings.name)
    if not NAME.fullmatch(settings.name):
        file.fail(["name"], "give the exercise a `name` of letters, digits and dashes.")
    for key, value in asdict(settings.limits).items():
        if value <= 0:
            file.fail(["limits", key], f"with {key} = {value:g} every notebook would fail.")
    return settings


def read_rubric(path: Path, answers: Mapping[str, str]) -> dict[str, Written]:
    """The written questions. `answers` has each one's name, with the solution's own answer if it has one."""
    written = {name: Written("", 1.0, answer) for name, answer in answers.items()}
    if not path.is_file():
        return written
    file = Toml(path)
    for name, table in file.data.items():
        if name not in answers:
            known = f" It asks for {', '.join(answers)}." if answers else ""
            file.fail([name], f"the lesson has no marker **Answer ({name}):**{known}")
        question = file.parse(QuestionSettings, table, name)
        items = [Item(item.points, item.text) for item in question.rubric]
        total = sum(item.points for item in items) if items else 1.0
        points = total if question.points is None else question.points
        answer = answers[name] if question.answer is None else question.answer
        written[name] = Written(question.title, points, answer.strip(), items)
    return written
