"""Writes an exercise folder from an assignment of nbgrader's or Otter's, and tries the assignment's own solution."""

import json
import re
import secrets
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import tomlkit

from .. import disk
from ..errors import Unreadable, UserError
from ..exercise import SETTINGS
from ..intake.files import ZIP_ERRORS, escapes, read_entry
from ..kernel.launcher import Launcher
from ..kernel.session import Setup
from ..limits import Limits
from ..notebook.model import Notebook
from ..notebook.work import code
from ..notebook.write import dumps
from ..sandbox import best_mode
from .calls import rewritten_calls
from .cells import tagged
from .code import imports
from .exercise import FORMAT, SOURCE, Imported
from .model import ImportedData
from .nbgrader import autotest
from .nbgrader.config import Config, course_options
from .nbgrader.read import read_nbgrader
from .otter import config as otter_config
from .otter.read import CONFIG, is_master, read_notebook
from .otter.released import released_tests
from .packages import is_installed, local_modules
from .source import check_size, read_source
from .titles import plain_names

# Slow to import, and safe to fork afterwards: they start no thread and open no device.
PRELOADED = {"numpy", "scipy", "pandas", "matplotlib", "sklearn", "statsmodels", "seaborn", "sympy", "networkx", "PIL"}
PRELOADED |= {"unittest", "pytest"}
COMMENTS = {
    "seed": "for code that draws random numbers without a seed",
    "preload": "imported once for the whole class",
    "requires": "grading stops if one is not installed",
    "undecided": "add `editable = [...]` with the files that students write, or `editable = []`",
    "names": "the questions' names, by nbgrader's IDs; change them only before you grade",
    "public": "the files and folders under source/files that a release includes",
}


def convert(source: Path, out: Path) -> tuple[Imported, list[str]]:
    """The new exercise, and notes for the instructor. Writes nothing unless it succeeds."""
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise UserError(f"{out} exists already, and was left as it is. Choose another --out.")
    if source.is_dir() and out.resolve().is_relative_to(source.resolve()):
        raise UserError(f"{out} is inside the assignment, whose files all go to students. Choose another --out.")
    with tempfile.TemporaryDirectory() as temporary:
        draft = Path(temporary)
        reader = _from_folder if source.is_dir() else _from_zip if source.suffix.lower() == ".zip" else _from_notebook
        settings, notes = reader(source, draft / SOURCE)
        title = settings.pop("name")
        name = re.sub(r"[^\w .-]+", "-", title).strip(" .-") or "assignment"
        settings = {"format": FORMAT, "name": name, "title": title, "seed": 1 + secrets.randbelow(10**9)} | settings
        try:
            _write_settings(draft, settings)
            exercise = Imported(draft)
            settings |= {"undecided": names} if (names := exercise.assignment.key.undecided) else {}
            _write_settings(draft, settings | _packages(exercise) | {"names": plain_names(exercise.assignment)})
        except UserError as error:
            raise UserError(str(error).replace(str(draft / SOURCE), str(source))) from None
        shutil.copytree(draft, out, dirs_exist_ok=True)
    exercise = Imported(out)
    return exercise, list(dict.fromkeys(notes + exercise.assignment.notes + exercise.assignment.starter_notes))


def _from_folder(folder: Path, target: Path) -> tuple[dict[str, Any], list[str]]:
    notebooks = {path: read_source(path) for path in sorted(folder.glob("*.ipynb"))}
    found = _for_otter(notebooks)
    if len(found) > 1:
        raise UserError(f"{folder} holds {', '.join(path.name for path in found)}. Give one of these notebooks.")
    if found:
        return _from_notebook(found[0], target, whole_folder=True)
    if any(folder.glob("tests/*.py")) and not notebooks:
        raise UserError(f"{folder} looks like Otter's. Give the master notebook or the autograder zip.")
    options, notes = course_options(folder.resolve())
    timeout, ends = options.pop("timeout", 30), [options.pop(name, None) for name in ("header", "footer")]
    assignment = read_nbgrader(folder, Config(**options))
    _copy(assignment.paths, target)
    for sheet in assignment.key.sheets if any(ends) else []:
        notebook = read_source(target / sheet.name)
        header, footer = (read_source(path).cells if path else [] for path in ends)
        notebook.cells = header + notebook.cells + footer
        (target / sheet.name).write_text(dumps(notebook), encoding="utf-8")
    limits = _limits(timeout if isinstance(timeout, int | float) and timeout > 0 else 600)
    notes += _expand_autotests(folder, target, assignment.key, Limits(**limits))  # type: ignore[arg-type]
    return {"name": folder.resolve().name, "imported": "nbgrader", "limits": limits, "nbgrader": options}, notes


def _for_otter(notebooks: dict[Path, Notebook]) -> list[Path]:
    """Otter's or OK's notebooks. A course that came from nbgrader keeps its metadata, which then grades nothing."""
    cells = [cell for notebook in notebooks.values() for cell in notebook.cells]
    if any(tagged(cell, "nbgrader", role) for cell in cells for role in ("grade", "solution", "task")):
        notebooks = {path: it for path, it in notebooks.items() if is_master(it) or _calls_checks(it)}
    masters = [path for path, notebook in notebooks.items() if is_master(notebook)]
    return masters or [path for path, notebook in notebooks.items() if released_tests(path, notebook)[0]]


def _calls_checks(notebook: Notebook) -> bool:
    """Whether it checks a question outside nbgrader's test cells."""
    cells = [cell for cell in notebook.cells if cell.kind == "code" and not tagged(cell, "nbgrader", "grade")]
    return any("bayesgrade.check(" in rewritten_calls(cell.source) for cell in cells)


def _expand_autotests(folder: Path, target: Path, key: ImportedData, limits: Limits) -> list[str]:
    notes = []
    for notebook in filter(autotest.has_directives, (read_source(target / sheet.name) for sheet in key.sheets)):
        kernel = otter_config.table_of(notebook.metadata.get("kernelspec")).get("name")
        if not (templates := autotest.read_templates(folder, str(kernel))):
            notes.append(f"There is no {autotest.FILE}, so AUTOTEST compares types and values, floats to 2 decimals.")
        with Launcher([], best_mode(), [folder, target]) as launcher:
            launcher.wait_until_ready()
            files = key.files | {sheet.name: (target / sheet.name).read_bytes() for sheet in key.sheets}
            autotest.expand(notebook, templates or autotest.DEFAULT, launcher, Setup(limits, files=files))
        (target / notebook.name).write_text(dumps(notebook), encoding="utf-8")
        notes.append(f"The AUTOTEST lines of {notebook.name} are written out as assertions under {SOURCE}/.")
    return notes


def _from_notebook(path: Path, target: Path, whole_folder: bool = False) -> tuple[dict[str, Any], list[str]]:
    if path.suffix.lower() in (".rmd", ".qmd", ".r"):
        raise UserError(f"{path} is an assignment in R. Only Python assignments can be imported.")
    if path.suffix.lower() != ".ipynb":
        raise UserError(f"{path} is not a folder, a notebook or a zip. See: bayesgrade import --help")
    assignment = read_notebook(path, whole_folder, [])
    _copy(assignment.paths, target)
    name = assignment.key.label or path.stem
    return {"name": name, "imported": "otter", "master": path.name, "limits": _limits(60)}, assignment.notes


def _from_zip(path: Path, target: Path) -> tuple[dict[str, Any], list[str]]:
    try:
        with zipfile.ZipFile(path) as archive:
            entries = {info.filename.replace("\\", "/"): info for info in archive.infolist() if not info.is_dir()}
            # A zip that was unpacked and packed again has one more folder.
            tops = [name.removesuffix(CONFIG) for name in entries if name.rpartition("/")[2] == CONFIG]
            top = min(tops, key=len, default="")
            entries = {name.removeprefix(top): info for name, info in entries.items() if name.startswith(top)}
            entries = {name: info for name, info in entries.items() if re.match(f"tests/|files/|{CONFIG}$", name)}
            check_size(sum(info.file_size for info in entries.values()))
            for name in filter(escapes, entries):
                raise UserError(f"{path} holds a file that points outside it: {name}")
            files = {name: read_entry(archive, info, name) for name, info in entries.items()}
        config = otter_config.table_of(json.loads(files.get(CONFIG, b"{}")))
    except (*ZIP_ERRORS, Unreadable) as error:
        raise UserError(f"{path} cannot be read as an autograder zip: {error}") from None
    if not any(name.startswith("tests/") for name in files):
        raise UserError(f"{path} holds no folder tests/, so it is no autograder zip of Otter's.")
    files[CONFIG] = json.dumps({name: config[name] for name in otter_config.KEPT if name in config}, indent=2).encode()
    for name, data in files.items():
        disk.write(target / name, data)
    name = str(config.get("assignment_name") or re.sub(r"-autograder_.*", "", path.stem))
    return {"name": name, "imported": "otter", "public": [], "limits": _limits(60)}, []


def _limits(seconds: float) -> dict[str, float]:
    return {"cell_seconds": seconds, "notebook_seconds": 10 * seconds}


def _copy(paths: dict[str, Path], target: Path) -> None:
    for name, path in paths.items():
        disk.write(target / name, path.read_bytes())


def _packages(exercise: Imported) -> dict[str, list[str]]:
    """What the solution, the tests and the support modules import."""
    assignment, key = exercise.assignment, exercise.assignment.key
    sources = [cell for notebook in assignment.solutions or assignment.starters for cell in code(notebook)]
    sources += [text for test in key.questions for text in (test.prelude, *(case.code for case in test.cases))]
    own = dict.fromkeys(key.editable, b"") | key.files | assignment.solution_files
    local = local_modules(assignment)
    scripts = {name: data.decode(errors="replace") for name, data in own.items() if name.endswith(".py")}
    modules = imports(_with_modules(sources, scripts, local))
    modules = {name for name in modules if not name.startswith("google.colab")}  # the kernel stands in for it
    packages = {module.partition(".")[0] for module in modules} - local - sys.stdlib_module_names
    modules |= imports(scripts.values())
    preload = [name for name in modules if (top := name.partition(".")[0]) in PRELOADED and top not in local]
    return {"preload": ["doctest", *sorted(filter(is_installed, preload))], "requires": sorted(packages)}


def _with_modules(sources: list[str], scripts: dict[str, str], local: set[str]) -> list[str]:
    """The code, and the assignment's own modules that it imports, directly or through one another."""
    found, left = list(sources), dict(scripts)
    for source in found:  # which grows
        words = {word for name in imports([source]) if name.partition(".")[0] in local for word in name.split(".")}
        found += [left.pop(name) for name in list(left) if Path(name.removesuffix("/__init__.py")).stem in words]
    return found


def _write_settings(folder: Path, settings: dict[str, Any]) -> None:
    document = tomlkit.document().add(tomlkit.comment(f"To correct a test, edit it under {SOURCE}/ and grade again."))
    document.update({name: value for name, value in settings.items() if value != {}})
    for name in COMMENTS.keys() & settings.keys():
        document[name] = tomlkit.item(settings[name]).comment(COMMENTS[name])
    (folder / SETTINGS).write_text(tomlkit.dumps(document), encoding="utf-8")
