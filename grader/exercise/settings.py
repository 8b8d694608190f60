"""Reads an exercise's TOML files."""

import difflib
import math
import tomllib
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from bayesgrade.errors import UserError
from bayesgrade.exercise.base import Item, Written
from bayesgrade.limits import Limits

NUMBER = (int, float)
SETTINGS = {"name": str, "title": str, "seed": int, "solution": str, "preload": list, "data": list, "limits": dict}
WORDS = {str: "text in quotes", int: "a whole number", list: "a list", dict: "a table", NUMBER: "a number"}


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path}: {error}") from None


def checked(table: Any, types: Mapping[str, Any], where: str) -> dict[str, Any]:
    """The table, once every key in it is known and has a value of its type."""
    if not isinstance(table, dict):
        raise UserError(f"{where} must be a table.")
    for key, value in table.items():
        if key not in types:
            near = difflib.get_close_matches(key, types, n=1)
            advice = f"Did you mean {near[0]}?" if near else f"The settings are {', '.join(types)}."
            raise UserError(f"{where}: there is no setting {key}. {advice}")
        if isinstance(value, bool) or not isinstance(value, types[key]):
            raise UserError(f"{where}: {key} must be {WORDS[types[key]]}, not {value!r}.")
        if isinstance(value, NUMBER) and not 0 <= value < math.inf:
            raise UserError(f"{where}: {key} must be 0 or more, not {value}.")
    return table


def read_settings(path: Path) -> dict[str, Any]:
    settings = checked(read_toml(path), SETTINGS, str(path))
    for key in ("preload", "data"):
        if not all(isinstance(item, str) and item for item in settings.get(key, [])):
            raise UserError(f"{path}: {key} must be a list of names in quotes.")
    types = {name: NUMBER if name.endswith("seconds") else int for name in asdict(Limits())}
    limits = checked(settings.get("limits", {}), types, f"{path}, [limits]")
    if not all(limits.values()):
        raise UserError(f"{path}, [limits]: a limit of 0 would fail every notebook.")
    return settings | {"limits": Limits(**limits)}


def read_rubric(path: Path, answers: Mapping[str, str]) -> dict[str, Written]:
    """The written questions. `answers` has each one's name, with the solution's own answer if it has one."""
    tables = checked(read_toml(path), dict.fromkeys(answers, dict), str(path)) if path.is_file() else {}
    written = {}
    for name, answer in answers.items():
        where = f"{path}, [{name}]"
        table = checked(tables.get(name, {}), {"title": str, "points": NUMBER, "answer": str, "rubric": list}, where)
        rows = [checked(row, {"points": NUMBER, "text": str}, f"{where}, rubric") for row in table.get("rubric", [])]
        if any(len(row) < 2 for row in rows):
            raise UserError(f"{where}: each rubric item needs points and text.")
        items = [Item(**row) for row in rows]
        points = table.get("points", sum(item.points for item in items) or 1)
        written[name] = Written(table.get("title", ""), float(points), table.get("answer", answer).strip(), items)
    return written
