"""What an exercise's questions.py and mistakes.py import."""

from bayesgrade.checks.boxes import Boxes
from bayesgrade.checks.chance import DrawnFrom, Share
from bayesgrade.checks.line import Line
from bayesgrade.checks.plots import Curves, Histogram, Points
from bayesgrade.checks.rules import Satisfies
from bayesgrade.checks.values import Close, Equal, Raises, SameSet
from bayesgrade.exercise.recorder import Cases, Recorded, Rng, mistake, question

__all__ = [
    "Boxes",
    "Cases",
    "Close",
    "Curves",
    "DrawnFrom",
    "Equal",
    "Histogram",
    "Line",
    "Points",
    "Raises",
    "Recorded",
    "Rng",
    "SameSet",
    "Satisfies",
    "Share",
    "mistake",
    "question",
]
