"""Solutions and hidden tests that are marked in a support file, in either tool's way."""

import re

from ..nbgrader.config import Config
from ..otter import lines as otter_lines

_LONE = re.compile(r"\s*#+ ?SOLUTION\W*")  # says that a solution follows, but not where it ends
_TRAILING = re.compile(r"^\s*[^#\s].*# ?SOLUTION( NO PROMPT)?\s*$", re.M)


class Markers:
    def __init__(self, config: Config) -> None:
        def line(*words: str) -> re.Pattern[str]:
            return re.compile(rf"\W*({'|'.join(map(re.escape, words))})( NO PROMPT)?\W*", re.I)

        self.config = config
        self.solution = line(config.begin_solution, Config.begin_solution)
        self.tests = line(config.begin_hidden, Config.begin_hidden)
        self.end = line(config.end_solution, config.end_hidden, Config.end_solution, Config.end_hidden)
        self.any = re.compile(
            f"solution|hidden tests|{re.escape(config.begin_solution)}|{re.escape(config.begin_hidden)}", re.I
        )

    def first(self, name: str, text: str) -> int:
        """The number of the first line with a marker, or 0."""
        patterns = [self.solution, self.tests, self.end, *([_LONE, _TRAILING] * name.endswith((".py", ".ipynb")))]
        lines = enumerate(text.split("\n") if self.any.search(text) else [], 1)
        return next((number for number, line in lines if any(it.fullmatch(line) for it in patterns)), 0)

    def has_solution(self, text: str) -> bool:
        return any(self.solution.fullmatch(line) or _TRAILING.fullmatch(line) for line in text.split("\n"))

    def strip(self, name: str, text: str) -> str:
        """With a stub for each solution, and without hidden tests. Markers that do not pair up stay."""
        stub = self.config.code_stub if name.endswith(".py") else self.config.text_stub
        kept, block = list[str](), list[str]()
        for line in text.split("\n"):
            if block and self.end.fullmatch(line):
                indent = block[0][: len(block[0]) - len(block[0].lstrip())]
                left = stub if self.solution.fullmatch(block[0]) else "pass" * bool(indent)
                kept, block = [*kept, *(indent + part for part in left.split("\n"))], []
            elif block or self.solution.fullmatch(line) or self.tests.fullmatch(line):
                block.append(line)
            else:
                kept.append(line)
        text = "\n".join(kept + block)
        is_unclear = any(it.fullmatch(line) for line in kept + block for it in (_LONE, self.solution, self.end))
        has_more = name.endswith(".py") and _TRAILING.search(text) and not is_unclear
        return otter_lines.without_solutions(text, name) if has_more else text
