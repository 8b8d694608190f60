"""Fits wide tables and long formulas to paper, where nothing can scroll. The rules that go with it are in base.css.

Widths are estimated in characters, and on the high side.
"""

import html
import re
from xml.etree.ElementTree import Element, fromstring, tostring

TABLE_WIDTH = 90  # of a printed page
FORMULA_WIDTH = 50  # a shorter formula is left whole
WIDTHS = (40, 60, 80, 100, 125, 160, 200, 260)  # base.css has a class for each
MOST_CELLS = 5_000

_BREAKS = set("=+−-×·⋅≈≤≥<>∝∼≠⇒⟹⟺→,")


def fitted(clean: str) -> str:
    """Takes sanitised HTML."""
    clean = re.sub(r"<table\b(?:(?!<table\b).)*?</table>", _table, clean, flags=re.S)
    return re.sub(r"<math\b(?:(?!<math\b).)*?</math>", _formula, clean, flags=re.S)


def width_class(width: float) -> str:
    """The class that shrinks something of this width to fit on paper."""
    return f"width-{next((step for step in WIDTHS if step >= width), WIDTHS[-1])}"


def _length(markup: str) -> int:
    return len(html.unescape(re.sub("<[^>]*>", "", markup)).strip())


def _table(match: re.Match[str]) -> str:
    """A wide table is printed as several, each with the rows' labels and as many columns as fit."""
    rows = _grid(match[0])
    size = max(map(len, rows), default=0)
    if size * len(rows) > MOST_CELLS or "<img" in match[0]:
        return match[0]
    rows = [row + ["<td></td>"] * (size - len(row)) for row in rows]
    widths = [min(30, max(map(_length, column))) + 3 for column in zip(*rows, strict=True)]  # longer text wraps
    if sum(widths) <= TABLE_WIDTH or size < 5:
        return match[0]
    labels = max(1, next((at for at, cell in enumerate(rows[-1][:4]) if cell.startswith("<td")), 1))
    parts: list[list[int]] = []
    for column in range(labels, size):
        if not parts or sum(widths[at] for at in [*parts[-1], column]) > TABLE_WIDTH:
            parts.append([*range(labels)])
        parts[-1].append(column)
    tables = ("".join(f"<tr>{''.join(row[at] for at in part)}</tr>" for row in rows) for part in parts)
    printed = "".join(f"<table>{table}</table>" for table in tables)
    return f'<div class="on-screen">{match[0]}</div><div class="on-paper">{printed}</div>'


def _grid(table: str) -> list[list[str]]:
    """The cells by row and column. One that spans several is repeated in each."""
    sources = re.findall(r"<tr\b[^>]*>(.*?)</tr>", table, re.S)
    rows: list[dict[int, str]] = [{} for _ in sources]
    left = MOST_CELLS
    for number, source in enumerate(sources):
        for tag, attributes, content in re.findall(r"<(t[dh])\b([^>]*)>(.*?)</\1>", source, re.S):
            spans = dict(re.findall(r'(col|row)span="(\d+)"', attributes))
            across, down = int(spans.get("col", 1)), int(spans.get("row", 1))
            if (left := left - across * down * (1 + len(content) // 200)) < 0:
                return []
            start = min(set(range(len(rows[number]) + 1)) - rows[number].keys())
            for row in rows[number : number + down]:
                row |= dict.fromkeys(range(start, start + across), f"<{tag}>{content}</{tag}>")
    return [[row[column] for column in sorted(row)] for row in rows]


def _formula(match: re.Match[str]) -> str:
    """A long formula becomes pieces between which a line may break. On paper, one that is still too long shrinks."""
    if _length(match[0]) < FORMULA_WIDTH / 4:
        return match[0]
    try:
        row = root = fromstring(match[0].replace("&nbsp;", "\xa0"))
        if _width(root) <= FORMULA_WIDTH:
            return match[0]
    except (SyntaxError, RecursionError):  # a user's own MathML, with HTML in it
        return match[0]
    while len(row) == 1 and row[0].tag == "mrow":
        row = row[0]
    is_block = root.get("display") == "block"
    pieces: list[Element] = []
    for child in row:
        if not pieces or (child.tag == "mo" and child.text in _BREAKS and len(pieces[-1]) > 1):
            if pieces:
                child.set("form", child.get("form", "infix"))
            pieces.append(Element("math", displaystyle=str(is_block).lower()))
        pieces[-1].append(child)
    for piece in pieces:
        piece.set("class", width_class(_width(piece)))
    written = "<wbr>".join(tostring(piece, encoding="unicode", short_empty_elements=False) for piece in pieces)
    return f'<span class="formula{" block" * is_block}">{written}</span>'


def _width(element: Element) -> float:
    widths = [_width(child) for child in element]
    if element.tag in ("mfrac", "mtable", "munder", "mover", "munderover"):
        if element.tag == "mtable":
            columns = range(max(map(len, element), default=0))
            return sum(max(_width(row[at]) for row in element if at < len(row)) + 1.5 for at in columns)
        return max(widths, default=0) + 0.5
    if element.tag in ("msub", "msup", "msubsup") and widths:
        return widths[0] + 0.8 * max(widths[1:], default=0)
    text = element.text or ""
    return sum(widths) + len(text) + 1.5 * (text in _BREAKS or text == "∣") + 2 * (element.tag == "mspace")
