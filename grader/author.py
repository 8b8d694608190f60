"""What an exercise's questions.py and mistakes.py import."""

from .authoring.recorder import Cases, Recorded, Rng, cell_figure, mistake, question
from .checks.boxes import Boxes
from .checks.chance import DrawnFrom, Share
from .checks.choice import Choice
from .checks.curves import Curves
from .checks.distribution import SameDistribution
from .checks.figure import SameFigure
from .checks.histogram import Histogram
from .checks.line import Line
from .checks.points import Points
from .checks.random_figure import RandomFigure
from .checks.rules import Satisfies
from .checks.values import Close, Equal, Raises, SameSet

__all__ = [
    "Boxes",
    "Cases",
    "Choice",
    "Close",
    "Curves",
    "DrawnFrom",
    "Equal",
    "Histogram",
    "Line",
    "Points",
    "Raises",
    "RandomFigure",
    "Recorded",
    "Rng",
    "SameDistribution",
    "SameFigure",
    "SameSet",
    "Satisfies",
    "Share",
    "cell_figure",
    "mistake",
    "question",
]
