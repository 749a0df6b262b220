"""Declarations drafted from a table, for its owner to review."""

from __future__ import annotations

from collections.abc import Container
from datetime import date
from typing import Any

from abslogic.formula.declarations import Declaration, Domain
from abslogic.formula.values import DATE, NUMBER, YES_NO, spell_name
from abslogic.probability.bins import even_bins
from abslogic.table.table import Table

_RAREST = 10  # rows with a value, under which it could point to a person
_MOST_VALUES = 100


def draft(table: Table, declared: Container[str]) -> list[str]:
    """Write a declaration for each other column, or a comment that says why it has none."""
    names = [n for n in table.schema if n not in declared and n not in table.roles.values()]
    return [
        "# A draft, made from the rows. Declarations are public, so make each one say what the column",
        "# could hold, and not what it does hold. Delete those of columns that should take no part.",
        *[_line(table, name) for name in names],
    ]


def _line(table: Table, name: str) -> str:
    column = table.schema[name]
    if column.kind == YES_NO:
        return str(Declaration(name, Domain(YES_NO)))
    values: Any
    values, counts = table.histogram(name)
    if column.kind == DATE and values:
        years = date(values[0].year, 1, 1), date(values[-1].year, 12, 31)
        return str(Declaration(name, Domain.named(DATE, *years)))
    if column.kind == NUMBER and values:
        is_whole = all(isinstance(value, int) for value in values)
        edges = even_bins(values[0], values[-1], 5, is_whole=is_whole).edges
        return str(
            Declaration(name, Domain.named("whole" if is_whole else NUMBER, edges[0], edges[-1]))
        )
    common = [value for value, rows in zip(values, counts) if rows >= _RAREST]
    if not common or len(common) > _MOST_VALUES:
        return f"# {spell_name(name)!r} is left out: its values are too many, or too rare"
    note = f"  # without those in fewer than {_RAREST} rows" * (len(common) < len(values))
    return f"{Declaration(name, Domain.listed(common))}{note}"
