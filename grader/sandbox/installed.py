"""Data that libraries keep outside the folders that Python imports from."""

import csv
import os
import site
from collections.abc import Iterable, Iterator
from pathlib import Path

# For each library: the variable that names its data folder, and its default places in the home folder.
DOWNLOADS = {
    "NLTK_DATA": ["nltk_data"],
    "SEABORN_DATA": [".cache/seaborn", "seaborn-data"],
    "SCIKIT_LEARN_DATA": ["scikit_learn_data"],
    "STATSMODELS_DATA": ["statsmodels_data"],
    "ARVIZ_DATA": ["arviz_data"],
    "GENSIM_DATA_DIR": ["gensim-data"],
    "CARTOPY_DATA_DIR": [".local/share/cartopy"],
    "PROJ_DATA": [],
    "GDAL_DATA": [],
}
SYSTEM_PREFIXES = {Path("/usr"), Path("/usr/local")}
# These hold students' work, passwords or tokens.
PRIVATE = "share/nbgrader* etc/jupyter* etc/ipython etc/conda etc/pip*"


def download_variables() -> dict[str, str]:
    """Variables that point libraries to the instructor's downloaded data, since a kernel has another home folder."""
    home, variables = Path.home(), {}
    for name, usual in DOWNLOADS.items():
        places = [*_named_by(name), *(home / place for place in usual)]
        if found := [str(path) for path in places if os.path.isdir(path) and not home.resolve().is_relative_to(path)]:
            variables[name] = os.pathsep.join(found) if name == "NLTK_DATA" else found[0]
    return variables


def data_folders(prefixes: Iterable[Path]) -> Iterator[Path]:
    """Where libraries, their compilers and the instructor's downloads put data."""
    user_base = Path(site.getuserbase())
    for prefix in prefixes:
        if not user_base.is_relative_to(prefix):  # for a Python in the home folder itself, `share` is personal
            patterns = "share nltk_data" if prefix in SYSTEM_PREFIXES else "share nltk_data etc fonts *-conda-linux-*"
            yield from (path for pattern in patterns.split() for path in prefix.glob(pattern))
    yield from (path for name in DOWNLOADS for path in _named_by(name))


def private_parts(prefixes: Iterable[Path]) -> Iterator[Path]:
    return (path.resolve() for prefix in prefixes for pattern in PRIVATE.split() for path in prefix.glob(pattern))


def recorded_files(folders: Iterable[Path]) -> Iterator[str]:
    """The files that the packages in these folders installed outside them."""
    for folder in folders:
        for record in folder.glob("*.dist-info/RECORD"):
            if os.access(record, os.R_OK) and "../" in (text := record.read_text("utf-8", "replace")):
                rows = csv.reader(line for line in text.splitlines() if line.startswith(("../", '"../')))
                yield from (os.path.normpath(folder / row[0]) for row in rows)


def _named_by(variable: str) -> list[Path]:
    return [Path(text).expanduser().resolve() for text in os.environ.get(variable, "").split(os.pathsep) if text]
