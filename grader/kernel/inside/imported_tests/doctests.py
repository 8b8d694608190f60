"""Runs the examples of a doctest. The student's prints count only where the example expects them."""

import ast
import contextlib
import doctest
import io
import sys
from collections.abc import Callable
from typing import Any

from .noise import Noise
from .scalars import accept_numpy_truth, plain_containers, plain_text, scalars_in


class Output(io.StringIO):
    """Passes all on to `whole`, and keeps what is not noise."""

    def __init__(self, whole: Any, noise: Noise) -> None:
        super().__init__()
        self.whole, self.noise = whole, noise

    def write(self, text: str) -> int:
        self.whole.write(text)
        return len(text) if self.noise.is_being_written() else super().write(text)

    def text(self) -> str:
        """With a last newline, as doctest has it."""
        return self.getvalue().removesuffix("\n") + "\n" if self.getvalue() else ""


class Examples(doctest.DocTestRunner, doctest.OutputChecker):
    def __init__(self, noise: Noise, output: str, watcher: Any) -> None:
        """`output` is the type of the output that the master saved, if known. The `watcher` notes what is compared."""
        super().__init__(checker=self, verbose=False)
        self.noise, self.wants_value, self.wants_print = noise, output == "execute_result", output == "stream"
        self.wrong: list[tuple[doctest.Example, str | BaseException]] = []
        self.watcher, self.values = watcher, dict[int, str]()  # what each example compared, by its line
        self.printed = False  # an example expected what the student's code printed
        self.unasked: tuple[doctest.Example, str] | None = None  # one expected nothing, and the student's code printed

    def run_text(self, text: str, namespace: dict[str, Any]) -> None:
        examples = doctest.DocTestParser().get_examples(text)
        self.source = "".join(example.source for example in examples)
        self.sources = {example.lineno: example.source for example in examples}
        for example in examples:
            with contextlib.suppress(SyntaxError):
                tree = ast.parse(example.source)
                tests = [node.test for node in tree.body if isinstance(node, ast.Assert)]
                if example.want.strip() in ("True", "False", "np.True_", "np.False_"):
                    tests += [node.value for node in tree.body if isinstance(node, ast.Expr)]
                for test in tests:
                    self.watcher.watch(test)
                if accept_numpy_truth(tree, self.source) or tests:
                    example.source = (
                        "; ".join(map(ast.unparse, ast.fix_missing_locations(tree).body)) + "\n"
                    )  # one line
        self.run(doctest.DocTest(examples, namespace, "test", None, None, None))

    def report_start(self, out: Any, test: Any, example: doctest.Example) -> None:
        self.example, self.has_value = example, False
        self.watcher.operands = {}
        sys.displayhook = self.display  # doctest puts the earlier one back
        sys.stdout = self.output = Output(getattr(sys.stdout, "whole", sys.stdout), self.noise)

    def display(self, value: Any) -> None:
        self.has_value |= value is not None
        sys.__displayhook__(value)

    def check_output(self, want: str, got: str, optionflags: int) -> bool:
        def matches(text: str, plain: Callable[[str], str] = plain_text) -> bool:
            check, strict = doctest.OutputChecker().check_output, optionflags | doctest.DONT_ACCEPT_TRUE_FOR_1
            is_about_type = scalars_in(self.source) & scalars_in(text)  # the test's own scalar came back unchanged
            return check(want, text, optionflags) or check(
                plain_text(want), text if is_about_type else plain(text), strict
            )

        if self.example.exc_msg is not None:
            return matches(got)
        if self.wants_print and self.has_value:
            return False
        if matches(self.output.text()):
            self.unasked = self.unasked or ((self.example, got) if got and not want else None)
            return True
        self.printed |= (passed := not self.wants_value and matches(got, plain_containers))
        return passed

    def report_failure(self, out: Any, test: Any, example: doctest.Example, got: str) -> None:
        self.fail(example, got)

    def report_unexpected_exception(self, out: Any, test: Any, example: doctest.Example, exc_info: Any) -> None:
        self.fail(example, exc_info[1])

    def fail(self, example: doctest.Example, got: str | BaseException) -> None:
        self.wrong.append((example, got))
        self.values[example.lineno] = self.watcher.values(self.sources[example.lineno])
