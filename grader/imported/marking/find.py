"""Says which of a student's files is which notebook of the assignment."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from ...errors import Unreadable
from ...notebook.candidates import Candidates, different_work, most_complete
from ...notebook.model import Cell, Notebook
from ...notebook.read import TEXT_SUFFIXES, is_notebook_name
from ...notebook.work import assigned, defined, imported
from ..cells import GENERIC, divider, own_text, plain, tagged
from ..model import ExerciseSheet, ImportedData
from .belonging import why_foreign

SCRATCH = 0.25  # a notebook with less of the assignment than this, next to another, is not the answer
_DIVIDER = re.compile(r"<!-- notebook: (.+?) -->")


def joined(notebooks: Sequence[Notebook], name: str) -> Notebook:
    """Several notebooks as one, which `find_notebooks` takes apart again."""
    if len(notebooks) == 1:
        return notebooks[0]
    cells = [cell for notebook in notebooks for cell in [Cell("markdown", divider(notebook.name)), *notebook.cells]]
    return Notebook(name, cells, notebooks[0].metadata)


def find_notebooks(key: ImportedData, files: dict[str, bytes]) -> tuple[dict[str, Notebook], list[str]]:
    """The notebooks by their sheet's name, and notes. Raises Unreadable rather than guess."""
    names = [name for name in sorted(files) if is_notebook_name(name) or len(files) == 1]
    names = names or [name for name in sorted(files) if name.lower().endswith(TEXT_SUFFIXES) and name not in key.files]
    pools: dict[str, list[Notebook]] = {sheet.name: [] for sheet in key.sheets}
    candidates, mistaken = Candidates(files, key.limits), list[str]()
    aside = candidates.aside
    for whole in filter(None, map(candidates.read, names)):
        parts = list(_parts(key, whole))
        sheet = max(key.sheets, key=lambda sheet: _evidence(key, sheet, whole))
        if not parts and (why := why_foreign(key, sheet, whole)):
            aside.append(f"{whole.name} is not a notebook of {key.exercise}: {why}.")
            mistaken += aside[-1:] if any(_is_named(sheet, whole) for sheet in key.sheets) else []
            continue
        for part, notebook in parts or [(sheet.name, whole)]:
            pools[part].append(notebook)
    if not any(pools.values()):
        raise candidates.none_found()
    found = {}
    for sheet in key.sheets:
        worked = [notebook for notebook in pools[sheet.name] if _work(sheet, notebook)]
        candidates.require_work(worked, sheet.name)
        if mistaken and not pools[sheet.name]:
            raise Unreadable(f"{' '.join(mistaken)} No other file is {sheet.name}.")
        if pool := worked or pools[sheet.name]:
            found[sheet.name] = best = _best(key, sheet, pool)
            aside += [
                f"{other.name} is a copy or a draft, and {best.name} was graded."
                for other in pools[sheet.name]
                if other is not best
            ]
    return found, candidates.notes()


def _parts(key: ImportedData, notebook: Notebook) -> Iterator[tuple[str, Notebook]]:
    """The notebooks that were joined in this one, if any."""
    names = [sheet.name for sheet in key.sheets]
    dividers = [(at, m[1]) for at, c in enumerate(notebook.cells) if (m := _DIVIDER.match(c.source)) and m[1] in names]
    ends = [at for at, _ in dividers[1:]] + [len(notebook.cells)]
    for number, (at, name) in enumerate(dividers):
        yield name, Notebook(notebook.name, notebook.cells[at if number else 0 : ends[number]], notebook.metadata)


def _evidence(key: ImportedData, sheet: ExerciseSheet, notebook: Notebook) -> tuple[float, bool, bool]:
    """The share of the sheet that the notebook has, whether it bears its name, and whether tests would find a name."""
    names = defined(notebook) | assigned(notebook) | imported(notebook)
    ids = {str(tagged(cell, "nbgrader", "grade_id")) for cell in notebook.cells}
    texts = {text for cell in notebook.cells if not GENERIC.fullmatch(text := plain(cell.source))}
    own = defined(Notebook("", [Cell(slot.kind, slot.source) for slot in sheet.slots]))
    hits = sum((slot.id in ids) + (plain(slot.source) in texts) for slot in sheet.slots) + len(own & names)
    return hits / (1 + len(sheet.slots)), _is_named(sheet, notebook), not key.names or not names.isdisjoint(key.names)


def _is_named(sheet: ExerciseSheet, notebook: Notebook) -> bool:
    return PurePosixPath(notebook.name).name.casefold() == sheet.name.casefold()


def _work(sheet: ExerciseSheet, notebook: Notebook) -> set[str]:
    return set(own_text(sheet, notebook.cells)) - {""}


def _best(key: ImportedData, sheet: ExerciseSheet, pool: list[Notebook]) -> Notebook:
    """The notebook that holds all the work, or else the one that bears the assignment's own name."""
    shares = [_evidence(key, sheet, notebook)[0] for notebook in pool]
    pool = [notebook for notebook, share in zip(pool, shares, strict=True) if share >= SCRATCH * max(shares)]
    named = [notebook for notebook in pool if _is_named(sheet, notebook)]
    for group in (named + pool, named):
        if best := most_complete(group, [_work(sheet, notebook) for notebook in group]):
            return best
    raise different_work(pool, sheet.name)
