"""The ways in which an answer is compared with the solution's. Each check is plain data with a `judge` method."""

from bayesgrade.checks.base import Check, Fault
from bayesgrade.checks.boxes import Boxes
from bayesgrade.checks.chance import DrawnFrom, Share
from bayesgrade.checks.line import Line
from bayesgrade.checks.plots import Curves, Histogram, Points
from bayesgrade.checks.rules import Satisfies
from bayesgrade.checks.values import Close, Equal, Raises, SameSet

KINDS = {
    kind.__name__: kind
    for kind in (Boxes, Close, Curves, DrawnFrom, Equal, Histogram, Line, Points, Raises, SameSet, Satisfies, Share)
}
__all__ = ["KINDS", "Check", "Fault"]
