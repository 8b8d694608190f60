"""Picks, from all that a notebook's cells drew, the figure that answers a task.

It is looked for under the task's text, and further down as a correction. If the text is gone, or nothing is drawn under
it, it may be anywhere. Of several versions of one figure only the last counts, and of many figures of the kind that
was asked for only a few, so guessing does not pay.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from ..checks.drawing import DIRECT, panels, shapes
from ..checks.extras import extras
from ..exercise.key import Key, QuestionKey
from ..notebook.model import Cell, Task

# How many different figures of the solution's kind may be tried:
IN_A_CELL = 2
IN_A_TASK = 4
ANYWHERE = 8  # besides one for each task that asks for a figure

Drawing = list[list[Any]]


def with_chosen_figures(key: Key, question: QuestionKey, answers: list[Any], cells: Sequence[Cell] | None) -> list[Any]:
    """The answers, with one figure in each place that holds all of them. `cells` is None in a running notebook."""
    answers = list(answers)
    for number, step in enumerate(question.plan):
        if step.is_cell_figure and isinstance(answers[number], list):
            entries = [entry for entry in answers[number] if _is_well_formed(entry)]
            options = _options(key, question, step.name, entries, question.answers[number], cells)
            checks = [it for case in question.checks for it in (case, *case.conditions) if number in it.steps]
            best, fewest = [], len(checks) + 1
            for option in options:
                answers[number] = option
                if (faults := sum(bool(it.verdict(answers, question.answers)) for it in checks)) < fewest:
                    best, fewest = option, faults
                if not faults:
                    break
            answers[number] = best
    return answers


def _is_well_formed(entry: Any) -> bool:
    match entry:
        case [int(), _, _, {"cell": int(), "figure": int()}]:
            return bool(shapes([entry]) or extras([entry]))
    return False


def _options(
    key: Key, question: QuestionKey, name: str, entries: Drawing, expected: Any, cells: Sequence[Cell] | None
) -> Iterator[Drawing]:
    """The figures that may be the answer. The first is the one that feedback is about if none is right."""
    wanted = [_kind(panel) for panel in _panels(expected or [])]
    drawn = {entry[3]["cell"] for entry in entries}
    figures = partial(_figures, entries, wanted, partial(_answers_another, key, name))
    if cells is None:  # which of its cells have been run again is not known, so each run may count
        yield from figures(drawn, len(entries), len(entries))
        return
    places = {task: cells_of(task, cells, key.prose) for task in figure_tasks(key)}
    own = next((it for task, it in places.items() if task.name == name and question.name in task.questions), set())
    free = drawn.difference(*places.values())
    if own & drawn:
        versions = 1 + sum(not it for it in places.values())  # a task whose text is gone may be answered here
        yield from figures(own, IN_A_TASK, versions)
        yield from figures({cell for cell in free if cell > max(own)}, IN_A_TASK, versions)
        return
    # A figure under another task's text counts only if it is right, so it is never the first.
    yield from figures(free, ANYWHERE + len(places), 1 + len(places)) or [[]]
    yield from figures(drawn - free, ANYWHERE + len(places), 1 + len(places))


def _answers_another(key: Key, name: str, figure: Drawing) -> bool:
    """Whether the figure is right for a task other than the one with this name."""
    for question in key.questions:
        for check in question.checks:
            step, *more = (question.plan[number] for number in check.steps)
            is_other = step.is_cell_figure and step.name != name and not more
            if is_other and not check.verdict([figure] * len(question.plan), question.answers):
                return True
    return False


def figure_tasks(key: Key) -> list[Task]:
    asked = {step.name for question in key.questions for step in question.plan if step.is_cell_figure}
    return [task for task in key.tasks if task.name in asked]


def cells_of(task: Task, cells: Sequence[Cell], prose: Sequence[str]) -> set[int]:
    """The numbers of the cells between the task's text and the lesson's next, and of those that carry its comment."""
    texts, comment = [text.split() for text in prose], re.compile(rf"^#+ *question +{re.escape(task.name)}\b", re.M)
    found, is_under = set(), False
    for number, cell in enumerate(cells, 1):
        if cell.kind == "markdown" and cell.source.split() in texts:
            is_under = cell.source.split() == task.text.split()
        elif cell.kind == "code" and (is_under or comment.search(cell.source)):
            found.add(number)
    return found


def _figures(
    entries: Drawing,
    wanted: list[str],
    answers_another: Callable[[Drawing], bool],
    cells: Collection[int],
    most: int,
    versions: int,
) -> list[Drawing]:
    """The figures that these cells drew on, as the last of the cells left them: the likeliest answer first."""
    entries = [entry for entry in entries if entry[3]["cell"] <= max(cells, default=0)]
    by_figure = defaultdict(list)
    for entry in entries:
        by_figure[entry[3]["figure"]].append(entry)
    figures = sorted((it for it in by_figure.values() if any(entry[3]["cell"] in cells for entry in it)), key=_cell)
    tries = [figure for figure in figures if any(_kind(panel) in wanted for panel in _panels(figure))]
    others = [figure for figure in figures if not any(figure is other for other in tries)]
    size, kept = max(1, len(wanted)), list[Drawing]()
    for _, group in groupby(tries, _cell):
        together = list(group)
        # A cell that answers other tasks too may hold the whole of the work.
        is_few = _distinct(together) <= IN_A_CELL * size or any(map(answers_another, together))
        kept += together if is_few else together[-size:]
    if _distinct(kept) > most * size and _distinct([it for it in kept if not answers_another(it)]) > most * size:
        kept = [*kept[:size], *kept[-size:]] if most == IN_A_TASK else kept[-most * size :]
    replaced = _replaced(tries, versions * size, answers_another)
    kept = [figure for figure in kept if id(figure) not in replaced]
    options = [*kept[::-1], *others[::-1][:most]]
    if size > 1:  # the solution's panels may be figures of their own here
        runs = [options[start : start + size] for start in range(len(options) - 1)]
        options += [[entry for figure in run[::-1] for entry in figure] for run in runs]
    return options


def _replaced(figures: list[Drawing], most: int, answers_another: Callable[[Drawing], bool]) -> set[int]:
    """The ids of those that `most` later versions replace. A version shows other values for the same categories or x.

    One that is alone in having another title or other labels is taken to be about something else.
    """
    described = [(figure, *_described(figure)) for figure in figures] if len(figures) > most else []
    described = [it for it in described if not answers_another(it[0])]
    replaced = set()
    for at, (figure, places, values, words) in enumerate(described):
        rivals = [(number, it) for number, it in enumerate(described) if places and it[1] == places and it[2] != values]
        is_many = len({it[2] for _, it in rivals}) > most
        if len({it[2] for number, it in rivals if number > at and (is_many or it[3] == words)}) >= most:
            replaced.add(id(figure))
    return replaced


def _described(figure: Drawing) -> tuple[frozenset[Any], bytes, set[str]]:
    """The categories or x values of the figure's main series, their values, and its titles and labels."""
    main = [it for it in shapes(figure) if it.kind in DIRECT and it.kind == _kind(figure) and len(it.points) > 1]
    places = frozenset(place for it in main for place in it.places.names or it.points[:, 0].tolist() if place == place)
    values = np.unique(np.concatenate([[], *(it.points[:, 1] for it in main)]).round(9))
    return places, values.tobytes(), {text for it in panels(figure).values() for text in (it.title, *it.labels) if text}


def _cell(figure: Drawing) -> int:
    return max(entry[3]["cell"] for entry in figure)


def _distinct(figures: list[Drawing]) -> int:
    return len({b"".join(entry[2].tobytes() for entry in figure) for figure in figures})


def _panels(drawing: Drawing) -> list[Drawing]:
    """The entries of each panel, except of one that has only fills."""
    found = [list(panel) for _, panel in groupby(drawing, lambda entry: entry[0])]
    return [panel for panel in found if any(entry[1] != "outline" for entry in panel)] or found[:1]


def _kind(panel: Drawing) -> str:
    """Whether the panel is mainly one of bars, markers, wedges, cells or lines."""
    kinds = {kind for _, kind, points, *_ in panel if len(points) > 1}
    return next((kind for kind in ("bars", "markers", "pie", "cells") if kind in kinds), "line")
