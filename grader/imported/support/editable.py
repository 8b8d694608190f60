"""Works out which of an assignment's modules students are to write, and which only serve the tests."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath

from ...notebook.analysis import IMPORTS, binds, is_blank, uses
from ..code import imports_anywhere, tree
from ..model import ImportedData, Slot, Test

_VERB = r"\b(?:write|rewrite|implement|complete|edit|fill|fix|finish|modify|define|change|debug|put(?= your))\b"
_FILLER = (
    r"(?:[\s`*'\"]+(?:a|an|the|your|all|each|both|two|three|missing|following|function|method|class|module|file|code"
    r"|body|bug|gap|stub|solution|answer|implementation|of|in|into|inside|out|called|named)s?\b)*[\s*'\":]*"
)
_DOUBT = re.compile(r"\b(not|never|no|without|if|may|can|cannot|free|who|unless)\b|n['\u2019]t", re.I)
CHECKER = re.compile(r"(?<![a-z])(tests?|testing|checks?|checker|(auto)?grader|grading)(?![a-z])", re.I)


def asked_modules(key: ImportedData, modules: Mapping[str, str], known: Iterable[str]) -> dict[str, set[str]]:
    """Each module that students write, with those of its names that are asked for. The `known` ones are among them.

    One counts if the text asks for it, if a tested function of it is a stub, or if it is all that a test examines.
    """
    course = _Course(key, modules)
    reached = [(test, *course.reach(test)) for test in key.questions]
    names = {file: set[str]() for file in modules}
    for _, used, _ in reached:
        for file in used:
            names[file] |= used[file]
    asked = set(known)
    for file in modules:
        said = course.asked_in_text(file)
        blank = any(
            isinstance(it, ast.FunctionDef) and it.name in names[file] and is_blank(it) for it in course.body(file)
        )
        if said or blank:
            asked.add(file)
            names[file] |= said
    helpers = {file for _, used, has_answer in reached if has_answer for file in used}
    for test, used, has_answer in reached:
        if test.points and not has_answer and asked.isdisjoint(used):
            free = [file for file in used if file not in helpers and not course.is_forbidden(file)]
            free = [file for file in free if not course.is_checker(file, test)]
            named = [file for file in free if course.is_named(file)]
            asked |= set((named or ([] if course.answers else free))[:1])
    return {file: names.get(file, set()) for file in sorted(asked)}


class _Course:
    def __init__(self, key: ImportedData, modules: Mapping[str, str]) -> None:
        self.modules = modules
        slots = [slot for sheet in key.sheets for slot in sheet.slots]
        answers = [slot for slot in slots if slot.kind == "code" and slot.role == "answer"]
        asked = {name for slot in answers for name in slot.defines} if slots else set(key.names)
        self.answers = bool(answers or asked)  # whether any code is written in the notebook
        self.nodes = [node for slot in slots if slot.kind == "code" for node in tree(slot.source).body]
        gaps = {name for node in self.nodes if is_blank(node) for name in binds(node)}
        self.answered = asked | gaps | {"globals", "locals", "env"}
        self.below_answers = set(_tests_below_answers(slots))
        texts = [
            slot.source if slot.kind != "code" else "\n\n".join(re.findall("#(.*)", slot.source)) for slot in slots
        ]
        self.sentences = [it for text in texts for it in re.split(r"(?<=[.!?;])\s|\n\s*\n|\n\s*[-*#\d]", text)]

    def body(self, file: str) -> list[ast.stmt]:
        return tree(self.modules[file]).body

    def defines(self, file: str) -> set[str]:
        return {name for node in self.body(file) for name in binds(node, imported=False)}

    def reach(self, test: Test) -> tuple[dict[str, set[str]], bool]:
        """The names that a test uses of each module, the innermost call's first, and whether it uses an answer."""
        nodes = [node for text in [test.prelude, *(case.code for case in test.cases)] for node in tree(text).body]
        wanted = {name for node in nodes for name in uses(node) | _arguments(node)}
        while more := [node for node in self.nodes if node not in nodes and binds(node) & wanted]:
            nodes += more
            wanted |= {name for node in more for name in uses(node)}
        stars = [node for node in self.nodes if isinstance(node, IMPORTS) and not binds(node)]
        files = self.imported([*nodes, *stars])
        for file in files:  # a checker stands for the modules that it examines
            if self.is_checker(file, test):
                nodes += self.body(file)
                files += [other for other in self.imported(self.body(file)) if other not in files]
        parts = [part for node in nodes for part in ast.walk(node)]
        calls = sorted(
            (it for it in parts if isinstance(it, ast.Call)), key=lambda it: (it.end_lineno, it.end_col_offset)
        )
        words = [_word(part) for part in [*(call.func for call in calls), *parts]]
        used = {file: names for file in files if (names := self.defines(file).intersection(words))}
        order = sorted(used, key=lambda file: min(map(words.index, used[file])))
        return {file: used[file] for file in order}, bool(wanted & self.answered) or test.name in self.below_answers

    def imported(self, nodes: list[ast.stmt]) -> list[str]:
        words = imports_anywhere(nodes)
        return [file for file in self.modules if _stem(file) in words]

    def is_checker(self, file: str, test: Test) -> bool:
        asserts = test.style == "doctest" or any("assert" in case.code for case in test.cases)
        return bool(CHECKER.search(file)) or (not asserts and "assert" in self.modules[file])

    def is_named(self, file: str) -> bool:
        return any(re.search(_pattern(file), sentence) for sentence in self.sentences)

    def is_forbidden(self, file: str) -> bool:
        edit = rf"(?i:{_VERB}{_FILLER})\[?`?{_pattern(file)}"
        return any(_DOUBT.search(it) and re.search(edit, it) for it in self.sentences)

    def asked_in_text(self, file: str) -> set[str]:
        """What follows a verb such as "implement": the file, or a name that only the file defines."""
        own = "|".join(self.defines(file) - self.answered - {it for node in self.nodes for it in binds(node, False)})
        name = rf"|`(?:{own})(?=[`(])|(?:{own})(?=(?:\(.*\))? in (?:the \w+ )?`?{_pattern(file)})" if own else ""
        request = re.compile(rf"(?i:{_VERB}{_FILLER})(\[?`?{_pattern(file)}{name})")
        matches = [
            match for it in self.sentences for match in request.finditer(it) if not _DOUBT.search(it, 0, match.start())
        ]
        return {match[1].strip("`") for match in matches}


def _tests_below_answers(slots: list[Slot]) -> Iterator[str]:
    """The tests that follow an answer cell. They may examine what it did without binding a name, such as a figure."""
    is_below, is_tested = False, False
    for slot in slots:
        names = [*slot.checks, *re.findall(r'^bayesgrade\.check\("(.*)"\)$', slot.source)]
        names += [slot.question] * (slot.role == "test")
        if slot.role == "answer" and slot.kind == "code":
            is_below, is_tested = True, False
        elif is_tested and not names:
            is_below = False
        is_tested |= bool(names)
        yield from names if is_below else []


def _pattern(file: str) -> str:
    return (
        rf"(?:(?<![\w-])(?:[\w.]+/)*{re.escape(_stem(file))}(?:\.py\b|`? module\b)|module `?{re.escape(_stem(file))}\b)"
    )


def _stem(file: str) -> str:
    path = PurePosixPath(file)
    return path.parent.name if path.stem == "__init__" else path.stem


def _arguments(node: ast.stmt) -> set[str]:
    """A test function of Otter's gets the notebook's names as its arguments."""
    return {argument.arg for argument in node.args.args} if isinstance(node, ast.FunctionDef) else set()


def _word(node: ast.AST) -> str:
    return str(
        getattr(node, "id", "") or getattr(node, "attr", "") or (node.name if isinstance(node, ast.alias) else "")
    )
