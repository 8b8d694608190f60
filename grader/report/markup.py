"""Users' Markdown and code as safe HTML. Most cells are the same in every submission, so both are cached."""

import html
import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from markupsafe import Markup, escape

from ..text import direction, printable, shorten
from .card import with_code
from .fitting import fitted
from .sanitise import IMAGE_DATA, image_data, is_tag, sanitise

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MOST_CHARACTERS = 20_000  # longer text is shown plain
MOST_PLAIN = 200_000  # characters of plain text that are shown
GROWTH = 20  # Markdown that grows more than this many times, by repeating a link or an image, is shown plain
LONGEST_LINE = 1_000  # the lexer takes quadratic time over some lines

# As in Jupyter, maths is taken out before Markdown is parsed, so that its | * and _ are not read as markup.
_CODE_OR_MATHS = re.compile(
    r"""^[ ]*(?P<fence>```|~~~)[^`\n]*\n[\s\S]*?(?:^[ ]*(?P=fence)|\Z)
    | (?<!`)(?P<ticks>`++)(?:[^\n]|\n(?!\n))+?(?<!`)(?P=ticks)(?!`)
    | \$\$(?P<display>[\s\S]{1,4000}?)\$\$
    | \$\d[^$`\\\n^_{]*\s(?=\$[\w\\$])  # a price
    | \$(?=[^$\n]*?[\\^_{]|[^\d$][^$\n]*?=|[^$]*+\$(?!\d)|[^$]*?\\\$)  # before a digit, only what is plainly maths
        (?P<inline>(?>(?:\\.|[^$\\\n`]|\\?\n(?!\s*\n))+))\$  # with ++, Python before 3.11.5 passes a blank line
    | (?P<environment>\\begin\{(?P<name>[a-zA-Z]+\*?)\}[\s\S]{0,4000}?\\end\{(?P=name)\})
    | \\\((?P<round>[^\n]{1,400}?)\\\)
    | \\\[(?P<square>(?=[^\]]{0,400}?[=^{])[\s\S]{1,2000}?)\\\]
    | \\[\\$`]""",
    re.VERBOSE | re.MULTILINE,
)
_ATTACHMENT = r"""(?m)attachment:((?:[^\n"'()<>]|\([^\n()]{0,40}\)){1,255}?)(?= ?["')>]|$)"""
_ELSEWHERE = r"""<img\b(?=[^<>]*?\ssrc=["'](?!data:|attachment:\d+")([^"'<>]{1,300})["'])"""
_SLOT = "\ue000(\\d+)\ue001"


def markdown(text: str, attachments: Mapping[str, Mapping[str, str]] | None = None) -> Markup:
    """Markdown with tables and maths. Only images held in the text or attached to it are shown."""
    if len(bare := re.sub(IMAGE_DATA, "(image)", text)) > MOST_CHARACTERS:
        return plain(shorten(bare, MOST_PLAIN))
    images: list[str] = []

    def lift(address: str) -> str:
        images.append(address)
        return f"attachment:{len(images) - 1}"

    attached = {}
    for name, bundle in (attachments or {}).items():
        address = next(filter(None, (image_data(kind, data) for kind, data in bundle.items())), None)
        if address:
            attached[name] = lift(address)
    text = re.sub(_ATTACHMENT, lambda m: attached.get(m[1]) or attached.get(unquote(m[1]), m[0]), text)
    text = re.sub(IMAGE_DATA, lambda m: lift(m[0]), text)
    budget = min(GROWTH * sum(map(len, set(images))), sum(map(len, set(images))) + 1_000_000)

    def put_back(match: re.Match[str]) -> str:
        nonlocal budget
        address = images[int(match[1])] if int(match[1]) < len(images) else ""
        budget -= len(address)
        return f' src="{address}"' if address and budget >= 0 else ""

    return Markup(re.sub(r' src="attachment:(\d{1,9})"', put_back, _markdown(text)))


@lru_cache(maxsize=512)
def _markdown(text: str) -> Markup:
    formulas: list[re.Match[str]] = []

    def lift(match: re.Match[str]) -> str:
        if match.lastgroup in ("fence", "ticks", None):
            return match[0]
        formulas.append(match)
        return f"\ue000{len(formulas) - 1}\ue001"

    def put_back(match: re.Match[str]) -> str:
        slot = match[1]
        if slot is None:  # indented code, or a tag's attributes
            return re.sub(_SLOT, lambda m: html.escape(formulas[int(m[1])][0]), match[0])
        found = formulas[int(slot)]
        return _formula(found[found.lastgroup or 0], found.lastgroup not in ("inline", "round"), found[0])

    try:
        rendered = _parser().render(_CODE_OR_MATHS.sub(lift, printable(text).replace("\ue000", "")))
        if len(rendered) > GROWTH * len(text) + 100:
            return plain(text)
        rendered = re.sub(f"{_SLOT}|<code>[^<]*|<[a-z][^<>]*>", put_back, rendered)
        return fragment(rendered)
    except (ValueError, IndexError, RecursionError):
        return plain(text)


def fragment(source: str) -> Markup:
    """Sanitised HTML, in which an image that is elsewhere is its address. Raises ValueError as `sanitise` does."""

    def image(match: re.Match[str]) -> str:
        if ' src="' not in match[0]:
            alt = re.search(' alt="([^"]+)"', match[0])
            return f"<em>[Image not included{': ' + html.escape(html.unescape(alt[1])) if alt else ''}]</em>"
        return match[0] if ' alt="' in match[0] else "<img alt=Image" + match[0][4:]

    source = re.sub(_ELSEWHERE, r'<img alt="\1"', source)  # of two attributes with one name, the first counts
    return Markup(fitted(re.sub(r"<img\b[^<>]*>", image, sanitise(source))))


def _formula(latex: str, display: bool, source: str) -> str:
    from .maths import mathml

    return mathml(latex, display) or f'<code class="latex">{html.escape(source)}</code>'


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    def code(source: str, language: str, _: str) -> str:
        return "\n".join(highlight_lines(source)) if language in ("python", "py") and "\ue000" not in source else ""

    def cell(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
        if style := tokens[index].attrs.pop("style", None):
            tokens[index].attrs["align"] = style.removeprefix("text-align:")
        return renderer.renderToken(tokens, index, options, env)

    def inline_html(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
        source = tokens[index].content
        return source if is_tag(source) or source.startswith("<!--") else html.escape(source)

    def set_directions(state: Any) -> None:
        """A block runs right to left if its words do. Browsers would go by its first letter, which may be Latin."""
        opened: list[tuple[Any, list[str]]] = []
        for token in state.tokens:
            if token.nesting > 0:
                opened.append((token, []))
            elif token.nesting < 0:
                start, words = opened.pop()
                start.attrs["dir"] = direction(" ".join(words))
            for _, words in opened:
                words += (child.content for child in token.children or () if child.type == "text")
        if all(token.attrs.get("dir") != "rtl" for token in state.tokens):
            for token in state.tokens:
                token.attrs.pop("dir", None)

    parser = MarkdownIt("commonmark", {"highlight": code}).enable(["table", "strikethrough"])
    parser.core.ruler.push("directions", set_directions)
    parser.add_render_rule("html_inline", inline_html)
    parser.add_render_rule("th_open", cell)
    parser.add_render_rule("td_open", cell)
    return parser


def plain(text: str) -> Markup:
    return Markup("<pre>\n{}</pre>").format(printable(text))


def backticks(text: str) -> Markup:
    return Markup(with_code(text))


def highlight(code: str) -> Markup:
    """Python as a <pre> block, in which base.css numbers the lines."""
    lines = "".join(f'<span class="line">{line}\n</span>' for line in highlight_lines(code.rstrip()))
    return Markup(f'<pre class="code"><code>{lines}</code></pre>')


def highlight_lines(code: str) -> tuple[Markup, ...]:
    """One piece of HTML for each line of the code."""
    code = printable(code)
    lines = code.split("\n")
    if len(code) > MOST_CHARACTERS or max(map(len, lines)) > LONGEST_LINE:
        return tuple(map(escape, lines))
    return _coloured(code)


@lru_cache(maxsize=512)
def _coloured(code: str) -> tuple[Markup, ...]:
    from pygments.lexers.python import PythonLexer

    pieces = []
    for _, token, text in PythonLexer().get_tokens_unprocessed(code + "\n"):
        text = html.escape(text, quote=False)
        if style := _style(token):
            text = "\n".join(part and f'<span class="{style}">{part}</span>' for part in text.split("\n"))
        pieces.append(text)
    return tuple(map(Markup, "".join(pieces).split("\n")[:-1]))


@cache
def _style(token: Any) -> str:
    from pygments.token import Comment, Keyword, Name, Number, Operator, String

    styles = {
        Keyword: "k",
        Operator.Word: "k",
        String: "s",
        Number: "n",
        Comment: "c",
        Name.Function: "f",
        Name.Class: "f",
    }
    return next((style for kind, style in styles.items() if token in kind), "")
