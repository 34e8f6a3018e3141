"""A table as Markdown, CSV and LaTeX."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from manibench.report.table import Cell, Column, Table
from manibench.report.text import to_csv, to_latex, to_markdown

_PAGE_ROWS = 55
_PAGE_WIDTH = 125
_LINE_LENGTH = 60


def as_markdown(table: Table) -> str:
    """A GitHub-flavoured table, between its caption and its notes."""
    lines = [
        [to_markdown(column.full_title) for column in table.columns],
        [":--" if column.kind == "text" else "--:" for column in table.columns],
        *([_markdown_cell(cell) for cell in row] for row in table.rows),
    ]
    body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    notes = [to_markdown(note) for note in table.notes]
    return "\n\n".join([f"Table: {to_markdown(table.caption)}", body, *notes]) + "\n"


def _markdown_cell(cell: Cell) -> str:
    emphasis = {"best": "**", "tied": "*"}.get(cell.style, "")
    margin = f" ± {cell.margin_text}" if cell.margin_text else ""
    marks = f" ({cell.marks})" if cell.marks else ""
    return f"{emphasis}{to_markdown(cell.text)}{emphasis}{margin}{marks}"


def as_csv(table: Table) -> str:
    """Numbers to eight digits. A score's interval and marks get columns of their own."""
    header = [title for column in table.columns for title in _csv_titles(column)]
    rows = [
        [field for pair in zip(table.columns, row, strict=True) for field in _csv_fields(*pair)]
        for row in table.rows
    ]
    if table.rule:
        header, rows = [*header, "selection"], [[*row, table.rule] for row in rows]
    return to_csv([header, *rows])


def _csv_titles(column: Column) -> Iterator[str]:
    yield column.full_title
    if column.kind == "score":
        yield from (f"{column.full_title} ± (95 %)", f"{column.full_title} mark")


def _csv_fields(column: Column, cell: Cell) -> Iterator[str | float]:
    number = "" if math.isnan(cell.value) else float(f"{cell.value:.8g}")
    if column.kind != "score":
        yield cell.text if column.kind == "text" or number == "" else number
        return
    yield number
    yield "" if math.isnan(cell.margin) else float(f"{cell.margin:.4g}")
    state = cell.style if cell.style in ("best", "tied") else cell.text if number == "" else ""
    yield "; ".join(filter(None, [state, cell.hint]))


def as_latex(table: Table) -> str:
    """Floats of at most a page each. They shrink to fit if the document loads graphicx."""
    floats = [
        _latex_float(replace(part, rows=part.rows[start : start + _PAGE_ROWS]))
        for part in _narrow_parts(table)
        for start in range(0, len(table.rows), _PAGE_ROWS)
    ]
    return "% Needs \\usepackage{booktabs,graphicx}.\n" + "\\clearpage\n".join(floats)


def _narrow_parts(table: Table) -> Iterator[Table]:
    """Cuts a table between its groups where it would shrink too far. Each part keeps column 1."""
    widths = [
        2 + max(len(column.title), *(len(cell.text + cell.margin_text) for cell in cells))
        for column, *cells in zip(table.columns, *table.rows, strict=True)
    ]
    parts, start = [[0]], 1
    for _, group in groupby(table.columns[1:], lambda column: column.group):
        indices = list(range(start, start + len(list(group))))
        if parts[-1][1:] and sum(widths[i] for i in parts[-1] + indices) > _PAGE_WIDTH:
            parts.append([0])
        parts[-1] += indices
        start += len(indices)
    for part in parts:
        rows = [[row[i] for i in part] for row in table.rows]
        yield replace(table, columns=[table.columns[i] for i in part], rows=rows)


def _latex_float(table: Table) -> str:
    lengths = [max(len(cell.text) for cell in cells) for cells in zip(*table.rows, strict=True)]
    alignment = "".join(
        "r" if column.kind != "text" else "l" if length <= _LINE_LENGTH else r"p{.6\linewidth}"
        for column, length in zip(table.columns, lengths, strict=True)
    )
    rows = [" & ".join(map(_latex_cell, row)) + r" \\" for row in table.rows]
    notes = "\n".join(rf"{to_latex(note)}\par" for note in table.notes)
    lines = [
        r"\begin{table}[htbp]",
        r"\centering",
        rf"\caption{{{to_latex(table.caption)}}}",
        r"\smallskip",
        rf"\sbox0{{\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        *_latex_groups(table),
        " & ".join(to_latex(column.title) for column in table.columns) + r" \\",
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
        r"\ifdefined\resizebox",
        r"\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi",
        r"\ifdim\ht0>.38\textheight\sbox0{\resizebox{!}{.38\textheight}{\usebox0}}\fi",
        r"\fi",
        r"\usebox0\par\smallskip",
        rf"{{\footnotesize\raggedright {notes}}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _latex_groups(table: Table) -> Iterator[str]:
    titles, rules, start = [], [], 1
    for group in table.groups:
        titles.append(rf"\multicolumn{{{len(group)}}}{{c}}{{{to_latex(group[0].group)}}}")
        if group[0].group:
            rules.append(rf"\cmidrule(lr){{{start}-{start + len(group) - 1}}}")
        start += len(group)
    if titles:
        yield " & ".join(titles) + r" \\"
        yield " ".join(rules)


def _latex_cell(cell: Cell) -> str:
    text = to_latex(cell.text)
    if command := {"best": "textbf", "tied": "textit"}.get(cell.style):
        text = rf"\{command}{{{text}}}"
    margin = rf"\,{{\scriptsize$\pm${cell.margin_text}}}" if cell.margin_text else ""
    return text + margin + (rf"\textsuperscript{{{cell.marks}}}" if cell.marks else "")


FORMATS = {"md": as_markdown, "csv": as_csv, "tex": as_latex}
