"""Finds which part of a lesson each question is about."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ..exercise.key import QuestionKey
from ..handout import lesson
from ..kernel.task_ends import mentions
from ..notebook import analysis
from ..notebook.model import Task
from ..notebook.work import parse_cell
from ..protocol.plan import called_names, dump_plan, roots
from .authored import Authored


@dataclass
class Section:
    """The code cells between one Markdown cell or `%check` and the next."""

    text: str = ""
    end: int = 0  # the index of its last cell
    checked: list[str] = field(default_factory=list)  # the questions of the `%check` that ends it
    sets: dict[str, int] = field(default_factory=dict)  # the last cell that sets or may change each name
    fresh: set[str] = field(default_factory=set)  # the names that it binds before it reads them


def find_tasks(exercise: Authored, questions: Sequence[QuestionKey]) -> list[tuple[Task, int]]:
    """The tasks in the lesson's order, each with the index of the lesson's cell at which it ends."""
    sections = list(_sections(exercise))
    names = dict.fromkeys(name for question in questions for name in roots(question.plan))
    own = set().union(*(analysis.binds(tree, imported=False) for tree in exercise.trees.values()))
    called = set().union(*(called_names(question.plan) for question in questions))
    found = []
    for number, name in enumerate(names):
        readers = [question for question in questions if name in roots(question.plan)]
        runs = _runs([section for section in sections if name in section.sets], name, set(names))
        if not runs and name in own:  # the starter asks for it after the lesson
            runs = [[Section(end=len(exercise.lesson), sets={name: len(exercise.lesson) + number})]]
        chosen = {it.name: _section(it, readers, runs, sections, name) for it in readers} if runs else {}
        for section in {id(section): section for section in chosen.values()}.values():
            asking = tuple(question for question, its in chosen.items() if its is section)
            again = any(other.end > section.end for other in chosen.values())
            found.append((Task(name, asking, section.sets[name], section.text, name in called, again), section.end))
    return sorted(found, key=lambda pair: pair[0].place)


def _sections(exercise: Authored) -> Iterator[Section]:
    section = Section()
    for index, cell in enumerate(exercise.lesson):
        words = lesson.directive(cell)
        if cell.kind == "markdown":
            yield section
            section = Section("".join(lesson.prose([cell])[-1:]))
        elif words[:1] == ["%check"]:
            yield replace(section, checked=words[1:])
            section = Section(section.text)
        elif words:
            section.sets |= dict.fromkeys(words[1:], index)
        elif cell.kind == "code":
            for node in (parse_cell(cell.source) or ast.Module([], [])).body:
                bound = analysis.binds(node, imported=False)
                read = set() if isinstance(node, analysis.DEFINITIONS) else analysis.uses(node)
                section.fresh |= bound - read - section.sets.keys()
                # Beside solution.py, a lesson's own cells only show the answers at work.
                if exercise.is_notebook:
                    section.sets |= dict.fromkeys(bound | analysis.may_change(node), index)
        section.end = index
    yield section


def _runs(sections: list[Section], name: str, graded: set[str]) -> list[list[Section]]:
    """The sections that set a name, grouped so that each group builds one value, as "make it" and "fit it" do."""
    runs: list[list[Section]] = []
    for section in sections:
        is_for_another = section.sets.keys() & graded - {name} and not mentions(section.text, name)
        if not runs or name in section.fresh or is_for_another:
            runs.append([])
        runs[-1].append(section)
    return runs


def _section(
    question: QuestionKey, readers: list[QuestionKey], runs: list[list[Section]], sections: list[Section], name: str
) -> Section:
    """The section whose value of the name this question judges.

    That is the one above the question's `%check`. Without one, questions pair off in order with the tasks whose text
    names the variable, if there are as many of each. Otherwise it is the last such task.
    """
    setting = [section for run in runs for section in run]
    for check in [section for section in sections if question.name in section.checked][-1:]:
        if above := [section for section in setting if section.end <= check.end]:
            return above[-1]
    if len({dump_plan(reader.plan) for reader in readers}) == 1 < len(readers):  # the same question, asked again
        runs = [[section] for section in setting]
    asking = [run for run in runs if any(mentions(section.text, name) for section in run)] or runs
    return asking[readers.index(question) if len(asking) == len(readers) else -1][-1]
