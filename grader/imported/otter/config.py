"""Otter's settings that decide grades."""

import os
from pathlib import Path
from typing import Any

from ...errors import UserError
from ..model import ImportedData
from ..source import as_points, files_below

REFUSED = {
    "plugins": "Otter's plugins cannot be carried over.",
    "grade_from_log": "Only notebooks are graded here, never Otter's logs.",
    "score_threshold": "A pass mark for the whole assignment cannot be carried over: apply it to the exported totals.",
}
KEPT = ("seed", "seed_variable", "assignment_name", "points_possible", "lang", *REFUSED)  # and never a token


def table_of(value: Any) -> dict[str, Any]:
    """Otter lets `true` stand for a table of defaults."""
    return value if isinstance(value, dict) else {}


def apply_grading(key: ImportedData, config: dict[str, Any], where: str) -> None:
    if str(config.get("lang", "python")).lower() != "python":
        raise UserError(f"{where} is for {config['lang']}. Only Python assignments can be imported.")
    for name, why in REFUSED.items():
        if config.get(name):
            raise UserError(f"{where} sets `{name}`. {why} Take the setting out, and import again.")
    seed = config.get("seed")
    if seed is not None and not (isinstance(seed, int) and 0 <= seed < 2**32):
        raise UserError(f"{where}: the seed must be a whole number below 2**32, not {seed!r}.")
    key.cell_seed, key.seed_variable = seed, str(config.get("seed_variable") or "")
    key.label = str(config.get("assignment_name") or "")
    if config.get("points_possible") is not None and key.auto_max_score:
        scale = as_points(config["points_possible"], where) / key.auto_max_score
        for case in (case for test in key.questions for case in test.cases):
            case.points *= scale


def listed_files(folder: Path, names: Any, where: str) -> dict[str, Path]:
    """The files that a setting names, itself or by their folder."""
    found: dict[str, Path] = {}
    for name in names if isinstance(names, list) else [names] if names else []:
        name = Path(os.path.normpath(str(name))).as_posix()
        if os.path.isabs(name) or name.split("/")[0] == "..":
            raise UserError(f"{where}: {name} is outside the notebook's folder. Move it there, and name it so.")
        if not (folder / name).exists():
            raise UserError(f"{where} lists {name}, which is not in {folder}.")
        below = files_below(folder / name) if (folder / name).is_dir() else [("", folder / name)]
        found |= {Path(name, inner).as_posix(): path for inner, path in below}
    return found
