"""Whether the packages that an assignment needs are installed."""

import importlib.util
from functools import cache

from .model import ImportedData


def missing_packages(key: ImportedData) -> str:
    """A message that names the needed packages that are missing here, or "" if there are none."""
    missing = ", ".join(name for name in key.requires if not is_installed(name))
    return missing and (
        f"{key.exercise} imports {missing}, which must be installed beside bayesgrade. "
        "(If students hand that module in themselves, take it out of `requires` in exercise.toml.)"
    )


@cache
def is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except (ImportError, ValueError):
        return False
