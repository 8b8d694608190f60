"""The rows that differ, as HTML and as plain text. Both mark a wrong cell without the help of colour."""

import textwrap
import unicodedata
from html import escape

from ..result import RowView, TableView
from ..text import printable, shorten

NARROWEST = 8  # a column of plain text


def table_html(table: TableView | None) -> str:
    if not table:
        return ""
    has_sides = _has_sides(table)
    headings = "<td></td>" * has_sides + "".join(f'\n<th scope="col">{_text(it)}</th>' for it in table.headings)
    rows = []
    for row in table.rows:
        cells = [f"<mark>{_text(it)}</mark>" if at in row.marked else _text(it) for at, it in enumerate(row.cells)]
        side = f'<th scope="row">{_text(_side(row))}</th>' * has_sides
        values = "".join(f"\n<td><bdi>{it}</bdi></td>" for it in cells)
        rows.append(f'<tr class="bg-{row.role}">{side}{values}</tr>')
    start = '<div class="bg-table">\n<div tabindex="0" role="group" aria-label="Table"><table>'
    end = f"</tbody></table></div>\n<p>{_text(table.caption)}</p>\n</div>"
    return "\n".join([start, f"<thead><tr>{headings}</tr></thead><tbody>", *rows, end])


def table_text(table: TableView | None, width: int = 100) -> str:
    """A wrong cell stands between > and <. To fit the width, right columns are dropped, and then text is cut."""
    if not table:
        return ""
    columns = {
        at: [name, *(f">{row.cells[at]}<" if at in row.marked else row.cells[at] for row in table.rows)]
        for at, name in enumerate(table.headings)
    }
    columns = ({-1: ["", *map(_side, table.rows)]} if _has_sides(table) else {}) | columns

    def widths() -> list[int]:
        return [max(map(_width, column)) for column in columns.values()]

    spare = [at for at in columns if at > 0 and not any(at in row.marked for row in table.rows)]
    dropped = 0
    while spare and len(columns) > 3 and sum(widths()) + 2 * len(columns) - 2 > width:
        del columns[spare.pop()]
        dropped += 1
    for most in range(max(widths(), default=0), NARROWEST, -1):
        if sum(widths()) + 2 * len(columns) - 2 > width:
            columns = {at: it if at < 0 else [shorten(cell, most) for cell in it] for at, it in columns.items()}
    sizes = widths()
    lines = [
        "  ".join(cell + " " * (size - _width(cell)) for cell, size in zip(line, sizes, strict=True)).rstrip()
        for line in zip(*columns.values(), strict=True)
    ]
    caption = table.caption + f" Columns that did not fit: {dropped}." * bool(dropped)
    return printable("\n".join([*lines, *textwrap.wrap(caption, width)]))


def _has_sides(table: TableView) -> bool:
    return any(row.note or row.role != "yours" for row in table.rows)


def _side(row: RowView) -> str:
    return row.note if row.note in ("extra", "missing") else f"{row.role}, {row.note}" if row.note else row.role


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(it) else 1 + (unicodedata.east_asian_width(it) in "WF") for it in text)


def _text(plain: str) -> str:
    return escape(printable(plain))
