"""Pictures as small SVG, which needs no style sheet."""

from base64 import b64encode
from html import escape

from ..result import Chart, Graph
from ..text import printable
from .chart import chart_svg
from .graph import graph_svg


def svg(picture: Chart | Graph) -> str:
    """For a page. Its text takes the colour of the page's."""
    return chart_svg(picture) if isinstance(picture, Chart) else graph_svg(picture)


def image(picture: Chart | Graph) -> str:
    """For a notebook: an untrusted one drops an <svg>, but shows an image. That is white in any theme."""
    drawn = svg(picture)
    width = int(drawn.partition('viewBox="0 0 ')[2].split()[0])
    start = '<svg xmlns="http://www.w3.org/2000/svg" style="background:#fff;color:#212121" '
    file = drawn.replace(" style=", " data-style=", 1).replace("<svg ", start, 1)
    source = f"data:image/svg+xml;base64,{b64encode(file.encode()).decode()}"
    return f'<img src="{source}" alt="{escape(printable(picture.caption))}" width="{1.2 * width:.0f}">'
