"""Pictures as small inline SVG. They need no style sheet, and their text takes the colour of the page's."""

from markupsafe import Markup

from bayesgrade.report.chart import chart_svg
from bayesgrade.report.graph import graph_svg
from bayesgrade.result import Chart, Graph


def svg(picture: Chart | Graph) -> Markup:
    return Markup(chart_svg(picture) if isinstance(picture, Chart) else graph_svg(picture))
