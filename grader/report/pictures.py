"""Pictures as small inline SVG. They need no style sheet, and their text takes the colour of the page's."""

from markupsafe import Markup

from ..result import Chart, Graph
from .chart import chart_svg
from .graph import graph_svg


def svg(picture: Chart | Graph) -> Markup:
    return Markup(chart_svg(picture) if isinstance(picture, Chart) else graph_svg(picture))
