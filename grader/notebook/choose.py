"""Picks a student's notebook among their files, and a notebook's exercise, by content."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from ..limits import Limits
from ..text import shorten
from .candidates import Candidates, different_work, most_complete
from .model import Notebook, Outline
from .read import TEXT_SUFFIXES, is_notebook_name
from .work import assigned, code, defined, imported, included, work
from .written import has_answer, written_answers

FEWEST_TASKS = 2  # of its own, that show a notebook to be another assignment's


def choose(
    files: dict[str, bytes], outline: Outline, others: Sequence[Outline], limits: Limits
) -> tuple[Notebook, list[str]]:
    """The notebook to grade, and a note on each candidate left aside. Raises Unreadable rather than guess."""
    others = [other for other in others if other.exercise != outline.exercise]
    found, notebooks = Candidates(files, limits), []
    readable = _notebooks(found, outline)
    modules = _modules(readable)
    for notebook in [one for one in readable if one not in modules] or readable:
        if owner := _owner(notebook, outline, others):
            found.aside.append(f"{notebook.name} is a notebook for the exercise {owner}, not for {outline.exercise}.")
        elif _has_other_tasks(notebook, outline, files):
            found.aside.append(f"{notebook.name} has tasks of its own, and none of those of {outline.exercise}.")
        else:
            notebooks.append(notebook)
    if not notebooks:
        raise found.none_found()
    if len(notebooks) == 1 and not found.broken:
        return notebooks[0], found.notes()

    whole = {notebook.name: _with_included(notebook, modules) for notebook in notebooks}
    done = _work(list(whole.values()), outline)
    worked = [one for one in notebooks if done[one.name].keys() & outline.names or has_answer(one, outline.written)]
    found.require_work(worked, outline.exercise)
    pool = worked or notebooks
    pool = [notebook for notebook in pool if recognise(whole[notebook.name], [outline, *others]) == outline] or pool
    pool.sort(key=lambda notebook: (_is_text(notebook.name), len(notebook.name), notebook.name))
    best = most_complete(pool, [{(name, *texts) for name, texts in done[one.name].items()} for one in pool])
    if best is None and worked:
        raise different_work(pool, outline.exercise)
    best = best or pool[0]

    def why(notebook: Notebook) -> str:
        if notebook not in worked:
            return f"holds no work on {outline.exercise}"
        return f"holds no work that {best.name} lacks" if notebook in pool else "is mostly about another exercise"

    found.aside += [f"{notebook.name} {why(notebook)}." for notebook in notebooks if notebook is not best]
    return best, found.notes()


def recognise(notebook: Notebook, outlines: Sequence[Outline]) -> Outline | None:
    """The exercise with the most of its names in the notebook. Metadata settles ties and weak evidence."""
    names = defined(notebook) | assigned(notebook) | imported(notebook)
    hits = {outline: len(names.intersection(outline.names)) for outline in outlines}
    most = max(hits.values(), default=0)
    leaders = [outline for outline in hits if most and hits[outline] == most]
    named = label(notebook)
    labelled = next((outline for outline in outlines if outline.exercise == named), None)
    if labelled in leaders or not leaders:
        return labelled
    if most == 1 and not defined(notebook).intersection(leaders[0].names):
        return labelled or (leaders[0] if len(leaders) == 1 and len(leaders[0].names) <= 2 else None)
    return leaders[0] if len(leaders) == 1 else None


def _notebooks(found: Candidates, outline: Outline) -> list[Notebook]:
    """The files that could be the notebook."""
    notebooks = []
    for name, data in sorted(found.files.items()):
        expected = len(found.files) == 1 or is_notebook_name(name) or b'"cell_type"' in data[:4096]
        plain = data.replace(b"\0", b"") if _is_text(name) else b""
        if not expected and not any(graded.encode() in plain for graded in outline.names):
            continue
        notebook = found.read(name, may_hold_work=expected or name.endswith(".py"))
        if notebook and (expected or (defined(notebook) | assigned(notebook)).intersection(outline.names)):
            notebooks.append(notebook)
    return notebooks


def _modules(notebooks: list[Notebook]) -> list[Notebook]:
    """Those that another imports. They are support files, even if they define graded names."""
    scripts = [one for one in notebooks if one.name.endswith(".py")]
    words = [(user, imported(user)) for user in notebooks] if scripts else []
    # A package may pass on the names of any file in it.
    return [one for one in scripts if any(user is not one and its & _import_names(one.name) for user, its in words)]


def _with_included(notebook: Notebook, modules: list[Notebook]) -> Notebook:
    """The notebook below the code of each module of which it takes every name, since that is its work too."""
    cells = [cell for module in modules if _import_names(module.name) & included(notebook) for cell in module.cells]
    return replace(notebook, cells=[cell for cell in cells if cell.kind == "code"] + notebook.cells)


def _owner(notebook: Notebook, outline: Outline, others: Sequence[Outline]) -> str | None:
    """The name of another exercise, if the notebook clearly belongs to that one."""
    functions = defined(notebook)
    if functions.intersection(outline.names):
        return None
    names = functions | assigned(notebook) | imported(notebook)
    ours = len(names.intersection(outline.names))
    # One shared name may be chance: a variable called `evidence`, say.
    if ours > 1 or ours == len(outline.names) > 0:
        return None
    named = label(notebook)
    may_be_ours = named == outline.exercise or (named is None and (ours or not outline.names))
    for other in sorted(others, key=lambda other: -len(names.intersection(other.names))):
        theirs = len(names.intersection(other.names))
        # A notebook for this exercise may share a few helpers with another exercise, such as `metropolis`.
        by_chance = max(1, len(other.names) // 2) if may_be_ours else 1
        if theirs > by_chance or (theirs == len(other.names) == 1 and not ours):
            return other.exercise
    return named if not ours and named != outline.exercise else None


def _has_other_tasks(notebook: Notebook, outline: Outline, files: Iterable[str]) -> bool:
    """Whether the notebook's text is about names of its own, and nothing in it could earn a point here."""
    source = "\n".join(code(notebook))
    if label(notebook) == outline.exercise or has_answer(notebook, outline.written) or not outline.names:
        return False
    words = _words(re.sub(r"\.[^\W\d]\w*", "", source))  # without attributes
    graded = _words(" ".join(outline.names))
    modules = {it for name in files if name != notebook.name for it in _import_names(name)}  # may hold the answers
    if words & graded or imported(notebook) & modules:
        return False
    texts = [cell.source for cell in notebook.cells if cell.kind == "markdown"]
    if len(graded & _words(" ".join(texts))) >= len(graded) / 2:
        return False
    own = _words(" ".join(defined(notebook) | assigned(notebook)))
    # Plain words do not count: a student's own remarks have those.
    as_code = (" ".join(re.findall(r"`[^`\n]+`|\*\*\w+\*\*|\b[^\W_]++[_(]\w*", text)) for text in texts)
    return len(own & _words(" ".join(as_code))) >= FEWEST_TASKS


def _words(text: str) -> set[str]:
    """In one spelling, so that `meanAge` is `mean_age`."""
    return set(re.findall(r"\w+", text.casefold().replace("_", "")))


def label(notebook: Notebook) -> str | None:
    """The exercise that the notebook's metadata names, or else its first cell of code."""
    ours = notebook.metadata.get("bayesgrade")
    name = ours.get("exercise") if isinstance(ours, dict) else None
    if not isinstance(name, str):  # Colab and other editors drop metadata
        name = next(iter(re.findall(r'^__exercise__ = "(.+)"$', "\n".join(code(notebook)), re.M)), None)
    return shorten(name, 100) if isinstance(name, str) else None


def _work(notebooks: list[Notebook], outline: Outline) -> dict[str, dict[str, list[str]]]:
    """Each notebook's definitions and written answers. Markdown that two of them share counts as the lesson's."""
    prose = Counter(text for one in notebooks for text in {c.source for c in one.cells if c.kind == "markdown"})
    lesson = [text for text, copies in prose.items() if copies > 1]
    done = {notebook.name: work(notebook, outline.names) for notebook in notebooks}
    # An export splits Markdown cells differently, so only its code is compared with a notebook's.
    for notebook in [one for one in notebooks if not _is_text(one.name)] or notebooks:
        answers = written_answers(notebook, outline.written, lesson)
        done[notebook.name] |= {f"answer {name}": text.split() for name, text in answers.items() if text}
    return done


def _is_text(name: str) -> bool:
    return name.lower().endswith(TEXT_SUFFIXES)


def _import_names(name: str) -> set[str]:
    """What an import may call the file, or a package that it is in."""
    path = PurePosixPath(name)
    return {path.stem, *(path.parent.parts if path.suffix == ".py" else ())}
