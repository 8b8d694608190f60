"""Reads an exercise's TOML files."""

import difflib
import math
import re
import tomllib
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, NoReturn

from ..errors import UserError
from ..limits import Limits
from .base import Item, Written

NUMBER = (int, float)
SETTINGS = {"name": str, "title": str, "seed": int, "solution": str, "preload": list, "data": list, "limits": dict}
QUESTION = {"title": str, "points": NUMBER, "answer": str, "rubric": list}
WORDS = {str: "text in quotes", int: "a whole number", list: "a list", dict: "a table", NUMBER: "a number"}
NAME = re.compile(r"\w([\w .-]*\w)?")  # of an exercise, and so of its files


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise UserError(f"{path} is missing.") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


class Toml:
    def __init__(self, path: Path) -> None:
        self.path, self.text = path, read_text(path)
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

    def checked(self, table: Any, types: Mapping[str, Any], *keys: str) -> dict[str, Any]:
        """The table under these keys, once every key in it is known and has a value of its type."""
        if not isinstance(table, dict):
            self.fail([*keys], f"{table!r} must be a table with {', '.join(types)}.")
        for key, value in table.items():
            if key not in types:
                near = difflib.get_close_matches(key.lower(), types, n=1)
                advice = f"Did you mean {near[0]}?" if near else f"The settings are {', '.join(types)}."
                advice = f"Move it above [{keys[0]}]." if keys == ("limits",) and key in SETTINGS else advice
                self.fail([*keys, key], f"there is no setting {key} here. {advice}")
            if isinstance(value, bool) or not isinstance(value, types[key]):
                self.fail([*keys, key], f"{key} must be {WORDS[types[key]]}, not {value!r}.")
            if isinstance(value, NUMBER) and not 0 <= value < math.inf:
                self.fail([*keys, key], f"{key} must be 0 or more, not {value}.")
        return table


def read_settings(file: Toml) -> dict[str, Any]:
    settings = file.checked(file.data, SETTINGS)
    for key in ("preload", "data"):
        if not all(isinstance(item, str) and item for item in settings.get(key, [])):
            file.fail([key], f"{key} must be a list of names in quotes.")
    name = settings.get("name", re.sub(r"[^\w .-]|^\W|\W$", "_", file.path.resolve().parent.name))
    if not NAME.fullmatch(name):
        file.fail(["name"], "give the exercise a `name` of letters, digits and dashes.")
    types = {name: NUMBER if name.endswith("seconds") else int for name in asdict(Limits())}
    limits = file.checked(settings.get("limits", {}), types, "limits")
    for key in (key for key in limits if not limits[key]):
        file.fail(["limits", key], f"with {key} = 0 every notebook would fail.")
    return settings | {"name": name, "limits": Limits(**limits)}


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
        table = file.checked(table, QUESTION, name)
        rows = [file.checked(row, {"points": NUMBER, "text": str}, name, "rubric") for row in table.get("rubric", [])]
        if any(len(row) < 2 for row in rows):
            file.fail([name, "rubric"], "each rubric item needs points and text.")
        items = [Item(**row) for row in rows]
        points = table.get("points", sum(item.points for item in items) if items else 1)
        written[name] = Written(
            table.get("title", ""), float(points), table.get("answer", answers[name]).strip(), items
        )
    return written
