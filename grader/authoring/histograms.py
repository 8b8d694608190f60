"""Keeps the data behind each histogram that the solution draws with no choice of bins, so that any bins can pass."""

import ast
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..checks.figure import SameFigure
from ..exercise.key import QuestionKey
from ..replay.patch import patched
from .folder import ExerciseFolder

MOST_VALUES, MOST_SAMPLES = 1_000_000, 300
_CHOOSES_BINS = re.compile(r"bin\w*|discrete|range|log_scale")
_ASKS_FOR_BINS = re.compile(r"\b(\d+|ten)\W+([\w-]+\s+){0,2}bins\b|\bbins\s*=", re.I)


class Histograms:
    def __init__(self, exercise: ExerciseFolder) -> None:
        self.exercise = exercise
        self.cells = {exercise.cell_file(index + 1): index for index in exercise.trees}
        self.counted: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []  # the data, the counts and the edges

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Matplotlib, pandas and seaborn all count with `numpy.histogram`."""
        histogram = np.histogram

        def on_histogram(data: Any, *args: Any, **kwargs: Any) -> Any:
            result = histogram(data, *args, **kwargs)
            if np.size(data) <= MOST_VALUES and len(self.counted) < MOST_SAMPLES and self._bins_are_free():
                sample = np.sort(np.asarray(data, dtype=float), axis=None)
                self.counted.append((sample := sample[np.isfinite(sample)], *histogram(sample, result[1])))
            return result

        with patched(np, "histogram", on_histogram):
            yield

    def _bins_are_free(self) -> bool:
        """Whether neither the solution's running statements nor the text above them choose the bins."""
        for frame, line in traceback.walk_stack(sys._getframe()):
            if (index := self.cells.get(frame.f_code.co_filename)) is None:
                continue
            statements = [it for it in self.exercise.trees[index].body if it.lineno <= line]
            texts = [it.source for it in self.exercise.source.cells[:index] if it.kind == "markdown"]
            if any(map(_ASKS_FOR_BINS.search, texts[-1:])) or any(map(_chooses_bins, ast.walk(statements[-1]))):
                return False
        return True

    def attach(self, question: QuestionKey) -> None:
        """Adds the data to the notes of the bars that show them."""
        steps = [step for check in question.checks if isinstance(check, SameFigure) for step in check.steps]
        drawings = [question.answers[step] for step in steps if isinstance(question.answers[step], list)]
        for _, kind, points, notes in (entry for drawing in drawings for entry in drawing):
            if kind == "bars":
                notes.update(self._notes(*points.T))

    def _notes(self, x: np.ndarray, heights: np.ndarray) -> dict[str, Any]:
        for sample, counts, edges in self.counted:
            if len(counts) != len(x) or not counts.any() or not ((edges[:-1] < x) & (x < edges[1:])).all():
                continue
            each, width = heights.sum() / counts.sum(), edges[1] - edges[0]
            if each > 0 and np.allclose(heights, counts * each, atol=0):
                total = 1 / (each * width)  # of the values in all groups, if this is a density
                is_count_or_share = np.isclose(each, 1) or np.isclose(heights.sum(), [1, 100]).any()
                per_width = bool(
                    not is_count_or_share and total > len(sample) - 0.5 and np.isclose(total, total.round())
                )
                return {"sample": sample, "each": float(each * width if per_width else each), "per_width": per_width}
        return {}


def _chooses_bins(node: ast.AST) -> bool:
    match node:
        case ast.keyword(name):
            return name is None or bool(_CHOOSES_BINS.fullmatch(name))
        case ast.Call(ast.Attribute(attr="hist" | "histogram") | ast.Name("hist" | "histogram"), [_, _, *_]):
            return True
    return False
