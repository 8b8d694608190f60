"""Results in the terminal. Users' text reaches rich only as Text, which it never reads as markup."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from statistics import median

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..result import QuestionResult, Result
from ..text import count, points, printable, shorten
from . import wording
from .excerpt import excerpt_text
from .table import table_text

MOST_ROWS = 40  # a larger class is summed up by question
COLOURS = {"passed": "green", "partial": "yellow", "failed": "red", "waiting": "dim", "marked": "blue", "form-only": ""}


def show_result(result: Result) -> None:
    """Prints the same findings as the feedback page."""
    lines = [_text(result.title or result.exercise, "bold"), Text()]
    if result.status == "graded":
        for question in result.questions:
            lines += _question(question)
        if lines[-1]:
            lines.append(Text())
    notes = wording.notes(result)
    lines += [_field("Note", note) for note in notes] + [Text()] * bool(notes)
    if result.comment:
        lines += [_field("Comment", result.comment), Text()]
    if result.status != "graded":
        lines += [Text(f"{wording.NOT_GRADED[result.status][0]}.", "bold red"), _field("Why", result.message)]
    if (score := wording.headline(result)) is None:
        lines.append(Text(wording.NOT_GRADED.get(result.status, ("", ""))[1]))
    else:
        total = f"Score: {points(score)} / {points(result.max_score)}"
        lines.append(Text(total if wording.is_scored(result) else "No score until grading", "bold"))
        lines += map(_line, wording.standing(result))
    _print(lines)


def _question(question: QuestionResult) -> list[Text]:
    kind, words = wording.verdict(question)
    score = wording.marks(question)
    head = Text.assemble((f"{wording.SIGNS[kind]} ", COLOURS[kind]), _line(question.name, "bold"), f"  {score}  ")
    head.append(words, COLOURS[kind])
    fields = []
    if question.status == "failed":
        fields = [("Task", question.title), ("Problem", wording.reason(question)), *question.shown_details]
        fields += [("Rows", table_text(question.table, max(30, Console().width - 13)))]
        fields += [
            ("Credit", question.credit),
            ("Hint", question.hint or ""),
            ("Where", excerpt_text(question.excerpt)),
        ]
    elif question.status == "manual" and question.answer is None:
        fields = [("Problem", question.message or "No answer was found.")]
    fields += [("Changed", wording.changed(question)), ("Comment", question.comment)]
    body = [_field(name, text) for name, text in fields if text]
    return [head, *body, Text()] if body else [head]


def _field(name: str, text: str) -> Text:
    """A labelled text. Every line is indented, so that a user's text cannot pass for a line of ours."""
    console = Console()
    body = _text(text.rstrip(), "cyan" if name == "Hint" else "")
    lines = (
        body.wrap(console, max(30, console.width - 13))
        if console.is_terminal and name not in ("Where", "Rows")
        else body.split()
    )
    return Text.assemble(
        (f"    {name:<9}", "bold cyan" if name == "Hint" else "dim"), Text("\n" + " " * 13).join(lines)
    )


def show_class(results: Iterable[Result]) -> None:
    """Each student's score if there are few, each question's pass rate, and who could not be graded."""
    students = _table("Student", "Score", "Automatic", "Failed")
    scores: list[float] = []
    statuses: Counter[str] = Counter()
    asked: Counter[str] = Counter()
    passed: Counter[str] = Counter()
    problems: list[Text] = []
    waiting, most = 0, 0.0
    for result in results:
        statuses[result.status] += 1
        who = shorten(f"{result.student} ({result.name})" if result.name else result.student, 48)
        if result.status != "graded":
            problems.append(
                Text.assemble((f"{result.status}: ", "red"), _line(f"{who}: {shorten(result.message, 200)}"))
            )
            continue
        scores.append(wording.automatic_score(result))
        most = max(most, result.auto_max_score)
        waiting += sum(question.score is None and question.max_score > 0 for question in result.questions)
        asked.update(question.name for question in result.questions if question.status != "manual")
        passed.update(question.name for question in result.questions if question.status == "passed")
        if len(scores) <= MOST_ROWS:
            failed = [question.name for question in result.questions if question.status == "failed"]
            students.add_row(
                _line(who),
                f"{'late  ' * result.late}{points(wording.headline(result))} / {points(result.max_score)}",
                f"{points(scores[-1])} / {points(result.auto_max_score)}",
                _line(", ".join(failed) if len(failed) <= 3 else count(len(failed), "question")),
            )

    blocks: list[Text | Table] = [students, Text()] if 0 < len(scores) <= MOST_ROWS else []
    if len(scores) > 1 and asked:
        questions = _table("Question", "Passed", "Share", "")
        for name, total in asked.items():
            share = passed[name] / total
            questions.add_row(_line(name), f"{passed[name]:,}", f"{share:.0%}", Text("█" * round(20 * share), "green"))
        blocks += [questions, Text()]
    blocks += sorted(problems, key=str)[:MOST_ROWS]  # our own errors sort first
    if len(problems) > MOST_ROWS:
        blocks.append(Text(f"… and {len(problems) - MOST_ROWS:,} more that were not graded."))
    tally = ", ".join(
        f"{statuses[status]:,} {status}" for status in ("graded", *wording.NOT_GRADED) if statuses[status]
    )
    blocks.append(Text(f"{count(statuses.total(), 'submission')}{': ' if tally else ''}{tally}.", "bold"))
    if len(scores) > 1 and asked:
        low, middle, high = points(min(scores)), points(median(scores)), points(max(scores))
        blocks.append(Text(f"Automatic points, of {points(most)}: lowest {low}, median {middle}, highest {high}."))
    if waiting:
        blocks.append(Text(f"{count(waiting, 'written answer')} to mark."))
    _print(blocks)


def show_lines(lines: Iterable[str], stderr: bool = False) -> None:
    console = Console(stderr=stderr)
    for line in lines:
        _write(console, printable(line) + "\n")


@contextmanager
def progress(total: int) -> Iterator[Callable[[], None]]:
    """Yields a function to call after each submission. The bar shows on stderr, and only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = "Grading", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    # Without auto_refresh, rich starts no thread, which would be unsafe as the grader forks.
    with Progress(
        *columns, console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda: bar.update(task, advance=1, refresh=True)


def _table(first: str, second: str, third: str, last: str) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column(first, overflow="fold")
    table.add_column(second, justify="right", no_wrap=True)
    table.add_column(third, justify="right", no_wrap=True)
    table.add_column(last, overflow="fold")
    return table


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _line(text: str, style: str = "") -> Text:
    return _text(" ".join(text.split()), style)


def _print(blocks: Iterable[Text | Table]) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    with console.capture() as captured:
        for block in blocks:
            console.print(block, soft_wrap=isinstance(block, Text))
    _write(console, "".join(line.rstrip(" ") + "\n" for line in captured.get().split("\n")[:-1]))


def _write(console: Console, text: str) -> None:
    # A pipe on Windows may not take every character.
    console.file.write(text.encode(console.encoding, "replace").decode(console.encoding))
    console.file.flush()
