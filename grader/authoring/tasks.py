"""Finds which part of a lesson each question is about."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from ..exercise.key import QuestionKey
from ..handout import lesson
from ..kernel.task_ends import mentions
from ..notebook import analysis
from ..notebook.model import Task
from ..notebook.work import parse_cell
from ..protocol.plan import called_names, dump_plan, roots
from .cell_figures import marked_cell
from .folder import ExerciseFolder
from .marks import definition


@dataclass
class CodeSection:
    """The code cells between one Markdown cell or `%check` and the next."""

    text: str = ""
    end: int = 0  # the index of its last cell
    checked: list[str] = field(default_factory=list)  # the questions of the `%check` that ends it
    sets: dict[str, int] = field(default_factory=dict)  # the last cell that assigns each name, or a part of it
    touches: set[str] = field(default_factory=set)  # also those that a call may change, as `model.fit(x)` does
    fresh: set[str] = field(default_factory=set)  # the names that it binds before it reads them

    def asks_for(self, name: str) -> int:
        """How plainly the text asks for the name: 2 as code, 1 as a word, 0 not at all or only as an input."""
        text = re.sub(rf"\b(use|using|from|given)\W+{re.escape(name)}\b", "", self.text, flags=re.I)
        return 2 if f"`{name}`" in text or f"`{name}(" in text else int(mentions(text, name))

    def is_for_another(self, name: str, graded: Collection[str]) -> bool:
        """Whether the section changes the name only as a step towards another answer."""
        has_other_aim = mentions(self.text, name) or any(other in graded for other in self.sets.keys() - {name})
        return has_other_aim and not self.asks_for(name)


def find_tasks(exercise: ExerciseFolder, questions: Sequence[QuestionKey]) -> list[tuple[Task, int]]:
    """The tasks in the lesson's order, each with the index of the lesson's cell at which it ends."""
    sections = list(_sections(exercise))
    names = dict.fromkeys(name for question in questions for name in roots(question.plan))
    own = set().union(*(analysis.binds(tree, imported=False) for tree in exercise.trees.values()))
    called = set().union(*(called_names(question.plan) for question in questions))
    drawn = {step.name for question in questions for step in question.plan if step.is_cell_figure}
    found = []
    for number, name in enumerate(names):
        readers = [question for question in questions if name in roots(question.plan)]
        if (cell := marked_cell(exercise, name)) is not None and name in drawn:
            text = next(section.text for section in sections if section.end >= cell)
            found.append((Task(name, tuple(question.name for question in readers), cell, text), cell))
            continue
        runs = _runs(sections, name, names)
        if not runs and name in own:  # the starter asks for it after the lesson
            runs = [[CodeSection(end=len(exercise.lesson), sets={name: len(exercise.lesson) + number})]]
        chosen = {it.name: _judged(it, readers, runs, sections, name, names) for it in readers} if runs else {}
        for end, run in {run[-1].end: run for run in chosen.values()}.items():
            asking = tuple(question for question, its in chosen.items() if its[-1].end == end)
            again = any(other[-1].end > end for other in chosen.values())
            section = [it for it in run if name in it.sets][-1]
            continues = section is not runs[0][0] and name not in section.fresh
            found.append((Task(name, asking, section.sets[name], section.text, name in called, continues, again), end))
    return sorted(found, key=lambda pair: pair[0].place)


def marked_tasks(exercise: ExerciseFolder) -> Iterator[tuple[Task, int]]:
    """As `find_tasks`, for a notebook with marks: each mark's task is its own cell."""
    sections = list(_sections(exercise)) if exercise.marks else []
    for mark in exercise.marks:
        tree, above = exercise.trees[mark.cell], [it for at, it in exercise.trees.items() if at < mark.cell]
        text = next(section.text for section in sections if section.end >= mark.cell)
        continues = mark.name in analysis.inputs(tree) and any(mark.name in analysis.binds(it) for it in above)
        again = any(other.name == mark.name and other.cell > mark.cell for other in exercise.marks)
        called = definition(tree, mark.name) is not None
        yield Task(mark.name, (mark.question,), mark.cell, text, called, continues and not called, again), mark.cell


def _sections(exercise: ExerciseFolder) -> Iterator[CodeSection]:
    section = CodeSection()
    for index, cell in enumerate(exercise.lesson):
        words = lesson.directive(cell)
        if cell.kind == "markdown":
            yield section
            section = CodeSection("".join(lesson.prose([cell])[-1:]))
        elif words[:1] == ["%check"]:
            yield replace(section, checked=words[1:])
            section = CodeSection(section.text)
        elif words:
            section.sets |= dict.fromkeys(words[1:], index)
        elif cell.kind == "code":
            for node in (parse_cell(cell.source) or ast.Module([], [])).body:
                bound = analysis.binds(node, imported=False)
                read = set() if isinstance(node, analysis.DEFINITIONS) else analysis.uses(node)
                section.fresh |= bound - read - section.sets.keys()
                # With solution.py, the lesson's own cells only demonstrate the answers.
                if exercise.is_notebook:
                    in_place = any(isinstance(it, ast.keyword) and it.arg == "inplace" for it in ast.walk(node))
                    changed = analysis.may_change(node) if in_place else analysis.changes(node)
                    section.sets |= dict.fromkeys(bound | changed, index)
                    section.touches |= analysis.may_change(node)
        section.end = index
    yield section


def _runs(sections: list[CodeSection], name: str, graded: Collection[str]) -> list[list[CodeSection]]:
    """The sections that set a name, grouped so that each group builds one value, as "make it" and "fit it" do."""
    runs: list[list[CodeSection]] = []
    for section in sections:
        is_for_another = section.is_for_another(name, graded)
        if name in section.sets and (not runs or name in section.fresh or is_for_another):
            runs.append([section])
        elif runs and (name in section.sets or (name in section.touches and not is_for_another)):
            runs[-1].append(section)
    return runs


def _judged(
    question: QuestionKey,
    readers: list[QuestionKey],
    runs: list[list[CodeSection]],
    sections: list[CodeSection],
    name: str,
    graded: Collection[str],
) -> list[CodeSection]:
    """The sections that build the value which this question judges.

    That is the value above the question's `%check`. Without one, questions pair off in order with the tasks that ask
    for the name, if there are as many of each. Otherwise it is the last of those that ask for it most plainly.
    """
    for check in [section for section in sections if question.name in section.checked][-1:]:
        if above := [run for run in runs if run[0].end <= check.end]:
            return [section for section in above[-1] if section.end <= check.end]
    if len({dump_plan(reader.plan) for reader in readers}) == 1 < len(readers):  # the same question, asked again
        runs = [[section] for run in runs for section in run if name in section.sets]
    asking = [run for run in runs if any(section.asks_for(name) for section in run)] or runs
    if len(asking) == len(readers):
        return asking[readers.index(question)]

    def plainness(run: list[CodeSection]) -> tuple[int, bool]:
        return max(it.asks_for(name) for it in run), not any(it.is_for_another(name, graded) for it in run)

    return max(reversed(asking), key=plainness)


def doubts(exercise: ExerciseFolder, tasks: Sequence[Task]) -> Iterator[str]:
    """A sentence for each question whose task had to be guessed among several that ask for its name."""
    sections = list(_sections(exercise))
    checked = {question for section in sections for question in section.checked}
    for task in tasks:
        judged = {other.place for other in tasks if other.name == task.name}
        places = [it.sets[task.name] for it in sections if task.name in it.sets and mentions(it.text, task.name)]
        if (others := [place + 1 for place in places if place not in judged]) and not checked >= {*task.questions}:
            question = task.questions[0]
            yield (
                f"{question} judges `{task.name}` as cell {task.place + 1} of the solution leaves it, although cell "
                f"{others[-1]} sets it too. To choose, put a cell `%check {question}` below the right one."
            )
