"""Tables as Markdown, LaTeX and a notebook's HTML. Names and replies stay text in each."""

import base64
import re
from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from barometer.tables.model import Column, Report, Table

_NOTEBOOK_ROWS, _ROWS_A_PAGE = 60, 45
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|~&$#]|^[-+]|(?<=^\d)[.)](?= )")
# A text column with a longer cell than this wraps, so that the table fits a page.
_WIDEST = 28


def markdown_text(words: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", _one_line(words))


def markdown(table: "Table") -> str:
    text = markdown_text
    head, *body = _cells(table, text)
    rule = ["---:" if column.numeric else "---" for column in table.columns if column.shown]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *body))
    blocks = [f"**{text(table.title)}**", *[grid] * bool(body), *map(text, _footer(table))]
    return "\n\n".join(blocks) + "\n"


def latex(table: "Table") -> str:
    shown = [column for column in table.columns if column.shown]
    head = [latex_text(column.label) for column in shown]
    body = [[_latex_cell(column, row[column.key]) for column in shown] for row in table.rows]
    notes = " ".join(map(latex_text, _footer(table)))
    if not body:
        return f"\\paragraph{{{latex_text(table.title)}}} {notes}\n"
    widths = [max(map(len, cells)) for cells in zip(*_cells(table, _one_line), strict=True)]
    layout = "".join(
        "r" if column.numeric else "l" if width <= _WIDEST else "p{12em}"
        for column, width in zip(shown, widths, strict=True)
    )
    caption = rf"\caption{{{latex_text(table.title)}}}\label{{tab:{table.name}}}"
    heading = rf"\toprule {' & '.join(head)} \\ \midrule"
    # After \\, a row that opens with [ or * would be read as that command's option.
    rows = [*("{}" + " & ".join(row) + r" \\" for row in body), r"\bottomrule"]
    if len(body) <= _ROWS_A_PAGE:
        lines = [
            r"% \usepackage{booktabs,graphicx}",
            rf"\begin{{table*}}\centering{caption}\smallskip\small",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{layout}}}",
            heading,
            *rows,
            r"\end{tabular}}",
            rf"\par\smallskip\raggedright\footnotesize {notes}",
            r"\end{table*}",
        ]
    else:
        lines = [
            r"% \usepackage{booktabs,longtable}",
            rf"{{\scriptsize\setlength{{\tabcolsep}}{{3pt}}\begin{{longtable}}{{{layout}}}",
            rf"{caption}\\ {heading} \endfirsthead",
            rf"{heading} \endhead",
            *rows,
            rf"\end{{longtable}}\noindent {notes}\par}}",
        ]
    return "\n".join(lines) + "\n"


def _latex_cell(column: "Column", value: Any) -> str:
    """Every number in a column has the same decimal places, so that the points line up."""
    if value is None or not column.numeric:
        return latex_text(column.format(value))
    text = f"{value:z,.{column.digits}f}" if column.kind == "number" else column.format(value)
    return latex_text(text.replace("-", "−"))


def latex_text(words: str) -> str:
    """What LaTeX has no name for, such as Chinese, is left for XeLaTeX or LuaLaTeX."""
    from pylatexenc.latexencode import unicode_to_latex

    return str(unicode_to_latex(_one_line(words), unknown_char_warning=False))


def html(table: "Table") -> str:
    head, *body = _cells(table, escape, _NOTEBOOK_ROWS)
    rows = [[f"<th>{cell}</th>" for cell in head], *([f"<td>{c}</td>" for c in r] for r in body)]
    grid = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    cut = [f"The first {len(body)} of {len(table.rows):,} rows."] * (len(body) < len(table.rows))
    notes = "".join(f"<p><small>{escape(note)}</small></p>" for note in (*cut, *_footer(table)))
    return _shown(table.title, f"<table>{grid}</table>" * bool(body) + notes)


def report_html(report: "Report", chart: str | None) -> str:
    parts = [f"<p>{escape(sentence)}</p>" for sentence in report.summary]
    if chart:
        # As an image, its styles and the notebook's cannot reach each other.
        encoded = base64.b64encode(chart.encode()).decode()
        parts.append(f'<img alt="The main chart" src="data:image/svg+xml;base64,{encoded}">')
    names = ", ".join(f"<code>{escape(table.name)}</code>" for table in report.tables)
    return _shown(report.title, "".join(parts) + f"<p>Tables: {names}</p>")


def _shown(title: str, body: str) -> str:
    """The classes keep a notebook from setting the text between two dollar signs as a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore"><h4>{escape(title)}</h4>{body}</div>'


def _cells(table: "Table", text: Callable[[str], str], most: int | None = None) -> list[list[str]]:
    shown = [column for column in table.columns if column.shown]
    body = [[column.format(row[column.key]) for column in shown] for row in table.rows[:most]]
    return [[text(cell) for cell in row] for row in ([column.label for column in shown], *body)]


def _footer(table: "Table") -> list[str]:
    source = [f"Source: {table.source}"] * bool(table.source)
    return [*(table.notes if table.rows else [table.empty]), *source]


def _one_line(words: str) -> str:
    return " ".join(words.split())
