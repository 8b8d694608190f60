"""Titles and names for questions, from the heading above each or from the function that it tests."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from ..errors import UserError
from ..notebook.analysis import binds
from ..text import shorten
from .calls import checked
from .code import defined_names, tested_names, tree
from .model import Slot
from .source import SourceAssignment

_MADE_UP = re.compile(r"(.*-)?(cell-[0-9a-f]{8,}\w?|[0-9a-f]{12,})")  # as nbgrader's toolbar or an editor makes
_HEADING = re.compile(
    r"^ {0,3}#{1,6}[ \t]+(.+)|<h[1-6][^>]*>(.+?)</h|^(?:\*\*|__|<b>)((?:question|exercise|problem|task|part|q\d).*?)"
    r"(?:\*\*|__|</b>|$)",
    re.M | re.I,
)


class Subject(NamedTuple):
    """What the notebook tells of a question."""

    heading: str
    tested: str  # the name that students are to define


def give_titles(assignment: SourceAssignment) -> None:
    subjects = dict(_subjects(assignment))
    titles = {
        name: ": ".join(filter(None, [it.heading, f"`{it.tested}`" if it.tested not in it.heading else ""]))
        for name, it in subjects.items()
    }
    for test in assignment.key.questions:
        test.title = titles.get(test.name, "")
    for name, written in assignment.written.items():
        assignment.written[name] = replace(written, title=written.title or titles.get(name, ""))


def plain_names(assignment: SourceAssignment) -> dict[str, str]:
    """A name for each question whose ID means nothing to a reader."""
    subjects = dict(_subjects(assignment))
    made_up = {name: it for name, it in subjects.items() if _MADE_UP.fullmatch(name)}
    words = {name: "-".join(re.findall(r"\w+(?:\.\d+)*", it.heading.lower())[:4]) for name, it in made_up.items()}
    stems = {name: words[name][:40] or it.tested or "question" for name, it in made_up.items()}
    shared = Counter(stems.values())  # as under one heading for the whole notebook
    stems = {name: (shared[stem] > 1 and made_up[name].tested) or stem for name, stem in stems.items()}
    shared, taken, names = Counter(stems.values()), set(subjects), {}
    for name, stem in stems.items():
        choices = [stem] * (shared[stem] == 1) + [f"{stem}-{number}" for number in range(1, len(taken) + 2)]
        names[name] = next(choice for choice in choices if choice not in taken)
        taken.add(names[name])
    return names


def rename(assignment: SourceAssignment, names: Mapping[str, str]) -> None:
    for test in assignment.key.questions:
        test.name = names.get(test.name, test.name)
    written = {names.get(name, name): it for name, it in assignment.written.items()}
    if len(written) < len(assignment.written):
        raise UserError("[names] in exercise.toml gives two questions one name.")
    assignment.written = written
    for slot in (slot for sheet in assignment.key.sheets for slot in sheet.slots):
        slot.question = names.get(slot.question, slot.question)


def _subjects(assignment: SourceAssignment) -> Iterator[tuple[str, Subject]]:
    """Only what students can read goes into them."""
    tests = {test.name: test for test in assignment.key.questions}
    for sheet in assignment.key.sheets:
        heading, asked, given = "", list[str](), ""
        for slot in sheet.slots:
            given += f"\n{slot.source}"
            if slot.kind == "markdown" and (found := _HEADING.findall(re.sub(r"(?s)```.*?```", "", slot.source))):
                heading = _tidy("".join(found[-1]))
            if slot.kind == "code" and slot.role in ("answer", "manual"):
                asked = [name for name in _to_write(slot) if re.search(rf"\b{re.escape(name)}\b", given)] + asked
            for name in filter(None, [slot.question, *slot.checks, *checked(slot.source)]):
                used = tested_names(case.code for case in tests[name].cases) if name in tests else set()
                yield name, Subject(heading, next((it for it in asked if it in used), ""))


def _to_write(slot: Slot) -> list[str]:
    """The names that a cell defines: those left blank first, and a result before the steps that lead to it."""
    blank = defined_names(slot.stubs)
    places = {name: at for at, node in enumerate(tree(slot.source).body) for name in binds(node)}
    return sorted(slot.defines, key=lambda name: (name not in blank, -places.get(name, len(slot.source))))


def _tidy(heading: str) -> str:
    text = re.sub(r"<[^<>]*>|[*`]|[(\[][^()\[\]]*\b(points?|pts?|marks?)\b[^()\[\]]*[)\]]", "", heading, flags=re.I)
    text = " ".join(text.split())
    first = re.match(r".*?[^\W\d]{3}.*?(?=[.:] )", text)  # up to a stop, but more than a label such as "B."
    return shorten((first[0] if first and len(text) > 60 else text).strip("#_ .:-"), 60)
