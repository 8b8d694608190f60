"""Shows results as pages and in the terminal."""

from functools import cache
from typing import TYPE_CHECKING, Any

from ..text import direction, points, printable

if TYPE_CHECKING:
    from jinja2 import Environment


@cache
def environment() -> "Environment":
    """The Jinja2 environment over templates/. It escapes every value and drops what cannot be printed."""
    from jinja2 import Environment, FileSystemLoader

    from .. import package
    from . import card, markup, wording

    env = Environment(
        loader=FileSystemLoader(package.folder("templates")),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printable,
    )
    env.filters.update(
        markdown=markup.markdown,
        highlight=markup.highlight,
        backticks=markup.backticks,
        points=points,
        direction=direction,
    )
    env.globals.update(wording=wording, card=card.card)
    return env


def _printable(value: Any) -> Any:
    return printable(value) if type(value) is str else value
