"""Any result table as rich text, tab-separated text, Markdown or LaTeX, for a paper."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from itertools import takewhile
from typing import Literal, TypeAlias

from regress_core.base.errors import InputError
from regress_core.base.formatting import listing, one_line, quoted
from regress_core.contract.tables import ResultCell, ResultColumn, ResultTable
from regress_core.export.csv_text import as_cell_text
from regress_core.export.latex import Names
from regress_core.export.rounded import for_reading, in_parts, rounded

TableStyle: TypeAlias = Literal["html", "tsv", "markdown", "latex"]

TABLE_STYLES: dict[TableStyle, str] = {
    "html": "For a word processor",
    "tsv": "Tab-separated text",
    "markdown": "Markdown",
    "latex": "LaTeX",
}
ROWS_ON_A_PAGE = 40
CHARACTERS_ON_A_LINE = 72
LONGEST_UNWRAPPED = 40

_NUMBER = re.compile(r"−?[\d,]+(\.\d+)?(e−?\d+)?")
_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>|$&~#^@]")
_LIST_MARK = re.compile(r"^\d*\b(?=[.)])|^(?=[-+=:])")
_RULE = "1px solid"
# Excel and LibreOffice would take pasted text that begins with = for a formula.
_AS_TEXT = """mso-number-format:'\\@'" sdnum="1033;0;@"""


def write_table(table: ResultTable, style: TableStyle) -> str:
    """Rounded to its uncertainty, with its title and caption unless it is for a spreadsheet."""
    if style not in _WRITERS:
        raise InputError(f"The styles of table are {listing(list(_WRITERS))}, not “{style}”.")
    if style == "tsv":  # a spreadsheet has room, and needs each end of an interval in its own cell
        return _tsv(rounded(table))
    return "\n".join(_WRITERS[style](for_reading(part)) for part in in_parts(table))


def write_tables(
    tables: Sequence[ResultTable], style: TableStyle, only: str | Sequence[str] = ()
) -> str:
    """All of them or `only` those with these ids, with a blank line between."""
    ids = [only] if isinstance(only, str) else only
    known = {table.id: table for table in tables if table.rows}
    if missing := [name for name in ids if name not in known]:
        raise InputError(f"There is no table {quoted(missing)}, only {quoted(list(known), 20)}.")
    chosen = [known[name] for name in ids] or [table for table in tables if table.rows]
    return "\n".join(write_table(table, style) for table in chosen)


def tab_separated(rows: Iterable[Iterable[str | float]]) -> str:
    """Cells for a spreadsheet, in which text must stay text."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [as_cell_text(cell) if isinstance(cell, str) else cell for cell in cells] for cells in rows
    )
    return text.getvalue()


def _lines(table: ResultTable) -> Iterator[list[tuple[ResultCell, ResultColumn]]]:
    """The headings and then each row, which ends at a wide cell."""
    headings = [ResultCell(c.title, c.title, c.description) for c in table.columns]
    for cells in (headings, *table.write()):
        shown = len(list(takewhile(lambda cell: not cell.wide, cells))) + 1
        yield list(zip(cells, table.columns, strict=True))[:shown]


def _is_figure(cell: ResultCell) -> bool:
    return isinstance(cell.value, int | float)


def _is_left(cell: ResultCell, column: ResultColumn) -> bool:
    return cell.wide or column.kind == "text"


def _tsv(table: ResultTable) -> str:
    def write(cell: ResultCell) -> str:
        plain = _is_figure(cell) and _NUMBER.fullmatch(cell.text)
        return cell.text.replace("−", "-").replace(",", "") if plain else one_line(cell.text)

    return tab_separated([write(cell) for cell, _ in line] for line in _lines(table))


def _html(table: ResultTable) -> str:
    """Styled inline, which a word processor keeps and which cannot touch the page around it."""
    rows = []
    for index, line in enumerate(_lines(table)):
        rules = f"border-top:{_RULE};" * (index == 0)
        rules += f"border-bottom:{_RULE};" * (index in (0, len(table.rows)))
        cells = []
        for place, (cell, column) in enumerate(line):
            scope = "col" if index == 0 else "row" if place == 0 else ""
            tag, more = ("th", f' scope="{scope}"') if scope else ("td", "")
            if scope and cell.description not in ("", cell.text):
                more += f' title="{escape(cell.description)}"'
            more += f' colspan="{len(table.columns) - place}"' * cell.wide
            side = "left" if _is_left(cell, column) else "right"
            # A figure may break only before its bracket.
            text = escape(one_line(cell.text))
            if _is_figure(cell):
                text = re.sub(r" (?!\()", "&nbsp;", text)
            style = f"{rules}padding:2px 8px;text-align:{side};vertical-align:top;"
            style += "font-weight:normal;" * (scope == "row")
            style += "" if _is_figure(cell) else _AS_TEXT
            cells.append(f'<{tag}{more} style="{style}">{text}</{tag}>')
        rows.append(f"<tr>{''.join(cells)}</tr>")
    title = f"<strong>{escape(table.title)}</strong>"
    lines = [
        '<table style="border-collapse:collapse">',
        f'<caption style="caption-side:top;text-align:left">{title}</caption>',
        f"<thead>{rows[0]}</thead><tbody>",
        *rows[1:],
        "</tbody></table>",
    ]
    if table.caption:
        lines.append(f'<p style="font-size:smaller;{_AS_TEXT}">{escape(table.caption)}</p>')
    return "\n".join(lines) + "\n"


def _markdown(table: ResultTable) -> str:
    def write(text: str) -> str:
        return _MARKDOWN_SIGNS.sub(r"\\\g<0>", one_line(text))

    def row(cells: Sequence[str]) -> str:
        return f"| {' | '.join([*cells, *[''] * (len(table.columns) - len(cells))])} |"

    heading, *body = (row([write(cell.text) for cell, _ in line]) for line in _lines(table))
    sides = row([":--" if column.kind == "text" else "--:" for column in table.columns])
    caption = table.caption and _LIST_MARK.sub(r"\g<0>\\", write(table.caption), count=1)
    parts = [f"**{write(table.title)}**", "\n".join([heading, sides, *body]), caption]
    return "\n\n".join(filter(None, parts)) + "\n"


def _latex(table: ResultTable) -> str:
    """In ASCII. It needs a package only if it is longer or wider than a page, and then says so."""
    names, lines, n_columns = Names(), list(_lines(table)), len(table.columns)
    widths = [
        max(len(line[p][0].text) for line in lines if p < len(line) and not line[p][0].wide)
        for p in range(n_columns)
    ]
    wide = sum(min(width, LONGEST_UNWRAPPED) + 2 for width in widths) > CHARACTERS_ON_A_LINE

    def write(cell: ResultCell, place: int) -> str:
        text = names.in_text(one_line(cell.text))
        if _is_figure(cell):
            text = re.sub(r"e(\$-\$)?(\d+)", lambda m: _power(bool(m[1]), m[2]), text)
            if wide and " (" in text:  # the interval goes under its estimate
                text = text.replace(" (", r"\\(", 1)
                text = rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{text}\end{{tabular}}"
        if cell.wide:
            return rf"\multicolumn{{{n_columns - place}}}{{p{{0.6\linewidth}}}}{{{text}}}"
        return "{}" * text.startswith(("[", "*")) + text  # or the \\ before would take it

    heading, *body = (
        " & ".join(write(cell, place) for place, (cell, _) in enumerate(line)) + r" \\"
        for line in lines
    )
    layout = "".join(
        "r" if column.kind != "text" else "l" if width <= LONGEST_UNWRAPPED else r"p{0.4\linewidth}"
        for column, width in zip(table.columns, widths, strict=True)
    )
    top, caption = [r"\hline", heading, r"\hline"], names.in_text(one_line(table.caption))
    named = rf"\caption{{{names.in_text(one_line(table.title))}}}"
    if len(body) > ROWS_ON_A_PAGE:
        text = [r"% Needs \usepackage{longtable}.", r"\begingroup" + r"\scriptsize" * wide]
        text += [rf"\begin{{longtable}}{{{layout}}}"]
        text += [rf"{named} \\", *top, r"\endfirsthead", *top, r"\endhead"]
        text += [*body, r"\hline", r"\end{longtable}", caption, r"\par\endgroup"]
    else:
        grid = [rf"\begin{{tabular}}{{{layout}}}", *top, *body, r"\hline", r"\end{tabular}"]
        if wide:
            limit = r"\ifdim\width>\linewidth\linewidth\else\width\fi"
            shrink = rf"\resizebox{{{limit}}}{{!}}{{%"
            grid = [r"% Needs \usepackage{graphicx}.", shrink, *grid, "}"]
        text = [r"\begin{table}[htbp]", r"\centering", named, r"\smallskip", *grid]
        text += [caption and rf"\par\smallskip{{\footnotesize {caption}\par}}", r"\end{table}"]
    return "\n".join(filter(None, [*text, *(f"% {note}" for note in names.notes)])) + "\n"


def _power(negative: bool, digits: str) -> str:
    return rf"${{}}\times10^{{{'-' * negative}{digits}}}$"


_WRITERS: dict[TableStyle, Callable[[ResultTable], str]] = {
    "html": _html,
    "tsv": _tsv,
    "markdown": _markdown,
    "latex": _latex,
}
