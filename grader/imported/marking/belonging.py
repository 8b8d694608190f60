"""Tells an attempt at the assignment, however damaged, from a notebook of another assignment.

Headers, imports, file names, cell ids and names such as `q1` recur all through a course, so they prove nothing.
"""

import re
from itertools import pairwise

from ...notebook.choose import label
from ...notebook.model import Notebook
from ...notebook.work import assigned, code, defined, imported
from ...text import shorten
from ..cells import GENERIC, plain, tagged
from ..model import ExerciseSheet, ImportedData

LESSON = 3  # a notebook with this many cells that are not the assignment's has a subject of its own
SHORT = 2  # a name or two of this length, such as `x` and `df`, are in any notebook


def why_foreign(key: ImportedData, sheet: ExerciseSheet, notebook: Notebook) -> str:
    """Why the notebook is no attempt at this sheet, or nothing if it is one."""
    tasks, texts = _tasks(sheet), {plain(cell.source) for cell in notebook.cells}
    asked = {name for slot in sheet.slots if slot.role == "answer" for name in slot.defines}
    names = defined(notebook) | assigned(notebook) | imported(notebook)
    if not sheet.slots:  # a zip tells only what its tests use
        asked, names = set(key.names), set(re.findall(r"\w+", "\n".join(code(notebook))))
    same_tasks, same_names = _share(tasks, texts), _share(asked, names)
    has_function = bool(asked & defined(notebook))
    if same_tasks > 0.5 or (same_names > 0.5 and (has_function or not tasks)):
        return "" if same_tasks == 1 else _other_otter(key, notebook)
    given = {plain(slot.source) for slot in sheet.slots}
    if same_tasks and all(plain(cell.source) in given for cell in notebook.cells if cell.kind == "markdown"):
        return _other_otter(key, notebook) or _other_tests(key, notebook)  # cells were deleted
    if other := _other_otter(key, notebook) or _other_name(key, notebook) or _other_tests(key, notebook):
        return other
    shared = asked & names
    telling = {name for name in shared if len(name) > SHORT or len(shared) > SHORT}
    if same_tasks or has_function or _share(asked, telling) >= 0.5 or label(notebook) == key.exercise:
        return ""
    if _share(names - imported(notebook), telling) > 0.5:  # little is done, but it is mostly this assignment's
        return ""
    own = {plain(cell.source) for cell in notebook.cells if cell.kind == "markdown" or (asked and not telling)} - given
    own = {text for text in own if not GENERIC.fullmatch(text)}
    is_named = notebook.name.rpartition("/")[2].casefold() == sheet.name.casefold()
    has_some = shared or not key.questions or is_named or any(not GENERIC.fullmatch(text) for text in given & texts)
    why = "it shares only a few names with it" if shared else "it has none of its tasks"
    return "" if (has_some and len(own) < LESSON) or not (asked or tasks) else why


def _tasks(sheet: ExerciseSheet) -> set[str]:
    """The texts of the sheet's tests and prompts or, if it has none, of all its cells."""
    slots = [slot for slot in sheet.slots if slot.role in ("test", "task")]
    slots += [
        above for above, slot in pairwise(sheet.slots) if above.kind == "markdown" and slot.role in ("answer", "manual")
    ]
    is_plain = all(slot.role == "given" for slot in sheet.slots)
    return {text for slot in (sheet.slots if is_plain else slots) if not GENERIC.fullmatch(text := plain(slot.source))}


def _other_otter(key: ImportedData, notebook: Notebook) -> str:
    otter = notebook.metadata.get("otter")
    name = otter.get("assignment_name") if key.label and isinstance(otter, dict) else None
    return "" if name in (None, key.label) else f"it is for {shorten(str(name), 100)}"


def _other_name(key: ImportedData, notebook: Notebook) -> str:
    if (name := label(notebook)) not in (None, key.exercise):
        return f"it is for {name}"
    started = re.search(r"""otter\.Notebook\(["']([^"'\n]+\.ipynb)""", "\n".join(code(notebook)))
    if started and any(sheet.slots for sheet in key.sheets) and all(sheet.name != started[1] for sheet in key.sheets):
        return f"it was handed out as {shorten(started[1], 100)}"
    return ""


def _other_tests(key: ImportedData, notebook: Notebook) -> str:
    ours = {plain(slot.source) for sheet in key.sheets for slot in sheet.slots}
    ours |= {name for test in key.questions for name in (test.name, test.called)} | set(key.written)
    cells = [it for it in notebook.cells if tagged(it, "nbgrader", "grade") and not tagged(it, "nbgrader", "solution")]
    tests = {plain(cell.source) for cell in cells} - {""}
    tests |= set(re.findall(r"""(?:grader|bayesgrade)\.check\(["']([^"'\n]+)""", "\n".join(code(notebook))))
    return "its tests are another assignment's" if tests and _share(tests, ours) < 0.5 else ""


def _share(wanted: set[str], found: set[str]) -> float:
    return len(wanted & found) / max(1, len(wanted))
