"""The SVG parts that charts and graphs share."""

from html import escape

from ..text import printable

# These differ under any colour blindness, and have a contrast of 3:1 or more on both white and near-black.
BLUE = "#2f86d6"
ORANGE = "#d9600f"
FONT = 13


def frame(width: float, height: float, description: str, parts: list[str], least: float, most: float) -> str:
    """A picture that fills the page's width, but stays between `least` and `most` times its own size."""
    return (
        f'<svg role="img" aria-label="{escape(printable(description))}" viewBox="0 0 {width:.0f} {height:.0f}" '
        f'width="100%" style="min-width:{width * least:.0f}px;max-width:{width * most:.0f}px;height:auto" '
        f'font-family="system-ui,sans-serif" font-size="{FONT}" fill="currentColor">{"".join(parts)}</svg>'
    )


def label(x: float, y: float, text: str, anchor: str = "middle", extra: str = "") -> str:
    """Text whose middle is at height y."""
    return f'<text x="{x:.1f}" y="{y + 4.5:.1f}" text-anchor="{anchor}" {extra}>{escape(printable(text))}</text>'
