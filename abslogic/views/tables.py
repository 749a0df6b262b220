"""Tables and rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np

from abslogic.answer import Report
from abslogic.errors import counted
from abslogic.formula.values import TEXT, spell_name, spell_value, value_text
from abslogic.table.schema import ColumnSchema
from abslogic.table.table import Row, Table
from abslogic.views.layout import SHOWN, brief, cut, grid, indented

_SHOWN_COLUMNS = 60
_CELLS_IN_A_LINE = 10
_SHOWN_VALUES = 6


def row_record(row: Row) -> dict[str, object]:
    """Give a row's cells by column, after its label or number."""
    return {"row": row.number if row.label is None else row.label, **row.cells}


def row_grid(rows: Sequence[Row], extra: Mapping[str, Sequence[str]] | None = None) -> list[str]:
    """Lay out the rows under their column names, with some more columns on the right."""
    if not rows:
        return []
    names, extra = list(rows[0].cells), extra or {}
    if len(names) > _CELLS_IN_A_LINE:  # the outcome comes last
        names = [*names[: _CELLS_IN_A_LINE - 2], "...", names[-1]]
    lines = [["row", *map(brief, names), *extra]]
    for index, row in enumerate(rows):
        cells = [row.cells.get(name, "...") for name in names]
        texts = ["?" if cell is None else brief(value_text(cell)) for cell in cells]
        title = str(row.number) if row.label is None else brief(row.label)
        lines.append([title, *texts, *[column[index] for column in extra.values()]])
    return grid(lines)


def table_report(table: Table, notes: Sequence[str] = (), warnings: Sequence[str] = ()) -> Report:
    """Describe a table's size and columns, as `load` does."""
    shape = f"{counted(table.size, 'row')}, {counted(len(table.schema), 'column')}"
    roles = {name: role for role, name in table.roles.items()}
    read = table.schema_at_hand()

    def line(name: str) -> list[str]:
        if name not in read:
            return [brief(spell_name(name)), "", "", "not read yet"]
        kind, unknowns = read[name].kind, read[name].unknowns
        return [
            brief(spell_name(name)),
            f"{kind} ({roles[name]})" if name in roles else kind,
            f"{unknowns:,} unknown" if unknowns else "",
            _extent(read[name]),
        ]

    lines = list(map(line, islice(table.schema, _SHOWN_COLUMNS)))
    body = [*notes, *cut(grid(lines, right=[2]), len(table.schema), "column")]
    uneven = table.timeline.uneven if table.timeline else ""
    doubts = [column.doubt for column in read.values() if column.doubt]
    cautions = [*[f"{doubt.message}; {doubt.hint}" for doubt in doubts], uneven, *warnings]
    text = "\n".join([f"{spell_name(table.name)}: {shape}", *indented(body)])
    return Report(text, tuple(filter(None, cautions)))


def _extent(column: ColumnSchema) -> str:
    """Spell a column's first few values, or its range."""
    if column.unknowns == column.size:
        return ""
    if column.kind == TEXT:
        shown = [brief(spell_value(value)) for value in column.values[:4]]
        rest = len(column.values) - len(shown)
        return ", ".join(shown) + (f" and {rest:,} more" if rest else "")
    if column.is_ordered:
        return " to ".join(map(value_text, column.extent))
    return ""


def cell_counts(table: Table, name: str) -> str:
    """Say how many rows have each of a column's values, or its range, and how many have none."""
    column = table.schema[name]
    if column.is_ordered:
        parts = [_extent(column)] * (column.unknowns < column.size)
        parts += ["rounded where no decimal is exact"] * column.notation.is_rounded
    else:
        values, counts = table.histogram(name)
        ranked = sorted(zip(counts.tolist(), values), reverse=True)
        texts = {True: "yes", False: "no"}
        parts = [f"{n:,} {texts.get(v) or brief(spell_value(v))}" for n, v in ranked if n]
        parts[_SHOWN_VALUES:] = [counted(len(parts) - _SHOWN_VALUES, "more value")] * (
            len(parts) > _SHOWN_VALUES
        )
    parts += [f"{column.unknowns:,} unknown"] * bool(column.unknowns)
    return f"{spell_name(name)}: {', '.join(parts) or 'no cells'}"


def preview(table: Table) -> str:
    """Describe a table and lay out its first rows, as `show` does."""
    names = list(table.schema)
    table.prepare(names[:_SHOWN_COLUMNS])
    rows = table.rows(np.arange(min(table.size, SHOWN)), [*names[:_CELLS_IN_A_LINE], *names[-1:]])
    lines = cut(row_grid(rows), table.size, "row", len(rows))
    return "\n".join([str(table_report(table)), "", *lines])
