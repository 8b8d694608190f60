"""Reads the `# question` and `# cases` comments of a solved notebook."""

import ast
import contextlib
import difflib
import io
import itertools
import math
import re
import tokenize
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..notebook import analysis

_MARK = re.compile(r"#+\s*([a-z]+)\b[\s:]*((?:[^#]|(?<=\w)#)*)", re.I)
KINDS = ("question", "cases")
NUMBERS, LISTS = ("points", "rel", "abs"), ("choices", "forbid")
FLAGS = (
    "ordered",
    "unordered",
    "plot",
    "random",
    "seeded",
    "keeps_arguments",
    "recursive",
    "axis_labels",
    "hidden",
    "open",
)
# Options, and those that mean nothing beside them.
CONFLICTS = {
    "ordered": ("unordered",),
    "random": ("seeded", "rel", "abs", "unordered"),
    "plot": ("ordered",),
    "choices": ("rel", "abs", "plot", "random", "ordered"),
    "antiderivative": ("abs", "plot", "random", "choices"),
    "hidden": ("open",),
}


class Unmarked(UserError):
    """A notebook without a single mark."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} has no question. In your solved notebook, begin each answer's cell with `# question NAME`, or "
            f"let `bayesgrade new NAME --from {path.name}` propose the marks."
        )
        self.path = path


@dataclass
class QuestionMark:
    """One `# question` comment."""

    name: str  # of the answer in the notebook
    question: str  # the same, but numbered if an earlier mark asks for the name too
    cell: int  # an index
    options: dict[str, Any]  # True for a flag
    cases: list[int] = field(default_factory=list)  # the indexes of its `# cases` cells


def read_marks(path: Path, code: Sequence[str], trees: Mapping[int, ast.Module]) -> list[QuestionMark]:
    """The marks in order. `code` is each cell as plain Python, and `trees` has the code cells' syntax."""
    marks: list[QuestionMark] = []
    for index, tree in trees.items():
        try:
            earlier = {mark.name for mark in marks}
            found = list(_comments(code[index], tree, analysis.makes(tree) | earlier))
            if len({kind for kind, _ in found}) > 1:
                raise ValueError("`# question` and `# cases` share this cell. Move the cases to a cell of their own.")
            for kind, words in found:
                if kind == "question":
                    marks.append(_question(words, index, tree, marks))
                else:
                    _add_cases(words, index, marks)
        except ValueError as error:
            raise UserError(f"{path}, cell {index + 1}: {error}") from None
    if not marks:
        raise Unmarked(path)
    return marks


def _comments(source: str, tree: ast.Module, names: set[str]) -> Iterator[tuple[str, list[str]]]:
    """Each mark's kind and words. A comment that only resembles one counts if it goes on with a name like these."""
    first_code = tree.body[0].lineno if tree.body else math.inf
    with contextlib.suppress(tokenize.TokenError):
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type != tokenize.COMMENT or not (found := _MARK.match(token.string)):
                continue
            words = re.sub(r"\s*([=,])\s*", r"\1", found[2]).split()
            if not (near := difflib.get_close_matches(found[1].lower(), KINDS, cutoff=0.8)):
                continue
            kind, is_at_top = near[0], token.start[0] < first_code
            is_named = is_at_top and bool(words) and words[0].split(",")[0] in names
            if not re.fullmatch("questions?|cases?", found[1].lower()):
                if is_named and all(it in names or _is_option(it) for it in words[1:]):
                    raise ValueError(f"`# {found[1]}` is no mark. Write `# {kind}`, or reword a plain comment.")
                continue
            is_plain = (found[1] == kind and is_at_top) or (found[1].lower() == kind and is_named)
            is_short = len(words) == 1 or (bool(words) and "=" in found[2])
            has_name = is_short and bool(difflib.get_close_matches(words[0].split(",")[0], names, cutoff=0.8))
            if has_name or (words[1:] and all(map(_is_option, words[1:]))) or (is_plain and not _is_numbered(words)):
                if kind == "question":
                    _require_no_commas(found[2])
                yield kind, words


def _require_no_commas(text: str) -> None:
    """In `forbid=sorted, hidden`, the last word would be read as a member of the list."""
    if option := next(filter(_is_option, re.findall(r",\s+([^\s,]+)", text)), None):
        raise ValueError(f"remove the comma before {option} if it is an option, or the space if it belongs to a list.")


def _is_option(word: str) -> bool:
    return word in FLAGS or word.startswith(tuple(f"{name}=" for name in (*NUMBERS, *LISTS, "antiderivative")))


def _is_numbered(words: list[str]) -> bool:
    """Whether the comment is a heading, such as `# question 2: the mean`."""
    return bool(words) and words[0][0].isdigit()


def _question(words: list[str], index: int, tree: ast.Module, earlier: list[QuestionMark]) -> QuestionMark:
    if not words or not words[0].isidentifier():
        raise ValueError("write one line `# question NAME` for each answer, with its name in the code, then options.")
    name, options = words[0], _options(words[1:])
    made = sorted(analysis.makes(tree) - analysis.imported_names(tree.body))
    if name not in made and "plot" not in options and not _calls_method(tree, name):
        advice = _nearest(name, made) or "Name what it defines, add `plot` for a figure, or reword a plain comment."
        raise ValueError(f"`# question {name}` names nothing that this cell defines. {advice}")
    if any(mark.name == name and mark.cell == index for mark in earlier):
        raise ValueError(f"{name} is marked twice. Put all its options on one line.")
    question, number = name, 1
    while any(mark.question == question for mark in earlier):
        question = f"{name}_{(number := number + 1)}"
    return QuestionMark(name, question, index, options)


def _calls_method(tree: ast.Module, name: str) -> bool:
    """Whether the cell may change the name as `history = model.fit(x)` does."""
    return any(isinstance(it, ast.Call) and ast.unparse(it.func) == f"{name}.fit" for it in ast.walk(tree))


def _options(words: list[str]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for word in _with_whole_choices(words):
        name, equals, text = word.partition("=")
        if name in options:
            raise ValueError(f"{name} is given twice. Keep one.")
        if name in NUMBERS:
            options[name] = _number(name, text)
        elif name in LISTS:
            options[name] = [item.strip("\"'") for item in text.split(",")]
            if not all(options[name]):
                example = "choices=A,B,C" if name == "choices" else "forbid=sorted,loops"
                raise ValueError(f"{name} takes a list with commas, as in {example}.")
        elif name == "antiderivative":
            if not text:
                raise ValueError("antiderivative takes the name of its symbol, as in antiderivative=x.")
            options[name] = text
        elif name not in FLAGS:
            known = [*NUMBERS, *LISTS, *FLAGS, "antiderivative"]
            advice = _nearest(name, known) or f"Each answer has its own line, and the options are {', '.join(known)}."
            raise ValueError(f"there is no option {name}. {advice}")
        elif equals:
            raise ValueError(f"{name} takes no value. Write it alone, or leave it out.")
        else:
            options[name] = True
    if "axis_labels" in options and "plot" not in options:
        raise ValueError("axis_labels is a rule for a figure. Add `plot`, or leave it out.")
    for name, others in CONFLICTS.items():
        if name in options and (other := next((it for it in others if it in options), None)):
            raise ValueError(f"{name} and {other} do not go together. Keep one.")
    return options


def _with_whole_choices(words: list[str]) -> list[str]:
    """The words, with `choices=left skew,right skew` as one."""
    for start, word in enumerate(words):
        if word.startswith("choices="):
            rest = list(itertools.takewhile(lambda it: not _is_option(it), words[start + 1 :]))
            if any("," in it or it[-1] in "\"'" for it in rest):
                return [*words[:start], " ".join([word, *rest]), *words[start + 1 + len(rest) :]]
    return words


def _number(name: str, text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= float(text) < (1 if name == "rel" else 1e9):
            return float(text)
    wanted = "a share below 1, as in rel=0.01" if name == "rel" else f"a number, 0 or more, as in {name}=2"
    raise ValueError(f"{name} must be {wanted}.")


def _add_cases(words: list[str], index: int, marks: list[QuestionMark]) -> None:
    """The cell belongs to the nearest mark of each name above it."""
    if not (names := " ".join(words).replace(",", " ").split()):
        raise ValueError("write `# cases NAME`, with the name of a question above.")
    for name in names:
        mark = next((it for it in reversed(marks) if it.name == name), None)
        if not mark and name != names[0] and _is_option(name):
            raise ValueError(f"`# cases` takes no options. Move {name} to the line `# question {names[0]}`.")
        if not mark:
            advice = _nearest(name, [it.name for it in marks]) or "Add that mark, or reword a plain comment."
            raise ValueError(f"no cell above these cases has `# question {name}`. {advice}")
        if index not in mark.cases:
            mark.cases.append(index)


def _nearest(word: str, known: Sequence[str]) -> str:
    return "".join(f"Did you mean {near}?" for near in difflib.get_close_matches(word, known, n=1))


def definition(tree: ast.Module, name: str) -> ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | None:
    """The cell's function or class of this name."""
    found = [node for node in tree.body if isinstance(node, analysis.DEFINITIONS) and node.name == name]
    return found[-1] if found else None
