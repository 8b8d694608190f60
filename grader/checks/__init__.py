"""The ways in which an answer is compared with the solution's. Each check is plain data with a `judge` method."""

from .base import Check, Fault
from .boxes import Boxes
from .chance import DrawnFrom, Share
from .choice import Choice
from .curves import Curves
from .distribution import SameDistribution
from .figure import SameFigure
from .histogram import Histogram
from .line import Line
from .points import Points
from .random_figure import RandomFigure
from .rules import Satisfies
from .values import Close, Equal, Raises, SameSet

_OF_PLOTS = (Boxes, Curves, Histogram, Line, Points, RandomFigure, SameFigure)
KINDS = {
    kind.__name__: kind
    for kind in (*_OF_PLOTS, Choice, Close, DrawnFrom, Equal, Raises, SameDistribution, SameSet, Satisfies, Share)
}
__all__ = ["KINDS", "Check", "Choice", "Fault"]
