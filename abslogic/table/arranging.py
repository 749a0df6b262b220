"""Sorting rows into sequences or scenes, and joining tables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from abslogic.errors import DataError
from abslogic.formula.values import TEXT, spell_name, spell_value
from abslogic.table import bits
from abslogic.table.bits import Array
from abslogic.table.columns import Column
from abslogic.table.conforming import common_kind, readings
from abslogic.table.converting import blank, convert
from abslogic.table.lazy import LazyColumns
from abslogic.table.ordered import DateColumn, OrderedColumn
from abslogic.table.schema import ColumnSchema
from abslogic.table.spacing import telling_steps, unevenness
from abslogic.table.table import Table
from abslogic.table.timeline import Timeline


def arrange(table: Table) -> Table:
    """Sort the rows by scene or sequence, and then by time, and link them in a timeline."""
    if not is_arranged(table):
        return table
    table = replace(table, timeline=None)
    groups, times = sort_keys(table)
    if (order := sorting(groups, times)) is not None:
        table, groups, times = table.take(order, table.name), groups[order], times[order]
    if "scene" in table.roles:
        return table
    timeline = link(table, groups, times)
    uneven = unevenness(table.roles["time"], telling_steps(groups, clocks(table)))
    return replace(table, timeline=replace(timeline, uneven=uneven))


def is_arranged(table: Table) -> bool:
    """Whether its roles put its rows in an order."""
    roles = table.roles
    if "time" not in roles and ("sequence" in roles or table.cyclic):
        raise DataError("sequence and cyclic need a time column", hint="add: time COLUMN")
    if "time" in roles and "scene" in roles:
        raise DataError(
            "a table has scenes or time, not both", hint="load it twice, with two names"
        )
    return "time" in roles or "scene" in roles


def sort_keys(table: Table) -> tuple[Array, Array]:
    """Each row's scene or sequence, and its time."""
    times, groups = (
        _keys(table, role) if role in table.roles else np.zeros(table.size, np.int8)
        for role in ("time", "scene" if "scene" in table.roles else "sequence")
    )
    return groups, times


def clocks(table: Table) -> list[Array]:
    """The times that put the rows in order, and then the local times if those have a zone."""
    column = table.columns[table.roles["time"]]
    if isinstance(column, DateColumn) and column.instants is not None:
        return [column.instants, column.data]
    return [column.keys()]


def is_sorted(groups: Array, times: Array) -> bool:
    later = (groups[1:] > groups[:-1]) | (groups[1:] == groups[:-1]) & (times[1:] >= times[:-1])
    return bool(later.all())


def sorting(groups: Array, times: Array) -> Array | None:
    """Return the indices that sort the rows, or None if they are in order."""
    return None if is_sorted(groups, times) else np.lexsort((times, groups))


def link(table: Table, groups: Array, times: Array) -> Timeline:
    """Make the timeline of sorted rows from their `sort_keys`. A repeated time is an error."""
    same = groups[1:] == groups[:-1]
    _refuse_repeats(table, same & (times[1:] == times[:-1]))
    linked = np.append(same, False)[: table.size]
    lasts = np.flatnonzero(~linked) if table.cyclic else np.zeros(0, np.intp)
    wraps = np.stack([lasts, np.append(0, lasts + 1)[:-1]], axis=1)
    return Timeline(table.size, bits.pack(linked), wraps)


def _keys(table: Table, role: str) -> Array:
    name = table.roles[role]
    column = table.column(name)
    if column.unknowns:
        (row,) = table.rows(np.flatnonzero(~column.is_known())[:1], ())
        raise DataError(
            f"{row} has no {spell_name(name)}", hint=f"every row needs its {role}", about=name
        )
    ordered = isinstance(column, OrderedColumn) or getattr(column, "is_numeric", False)
    if role == "time" and column.size and not ordered:
        raise DataError(
            f"the time column {spell_name(name)} holds neither numbers nor dates",
            hint=getattr(column, "stray", ""),
            about=name,
        )
    keys = column.keys()
    if keys.dtype.kind == "M" and np.isnat(keys).any():
        (row,) = table.rows(np.flatnonzero(np.isnat(keys))[:1], [name])
        zone = column.notation.zone
        raise DataError(
            f"{row} has the {spell_name(name)} {row.cells[name]}, which "
            + (f"is not one moment in {zone}" if zone else "has no time zone where others have"),
            hint="load that row from a frame or a Parquet file that gives its time zone",
            about=name,
        )
    return keys


def _refuse_repeats(table: Table, repeated: Array) -> None:
    if repeated.any():
        name = table.roles["time"]
        first, second = table.rows(int(repeated.argmax()) + np.arange(2), [name])
        hint = "if the table holds several sequences, add: sequence COLUMN"
        if "sequence" in table.roles:
            sequence = spell_name(table.roles["sequence"])
            hint = f"they have the same {sequence} too: remove one, or correct its time"
        raise DataError(
            f"{first} and {second} have the same time, {spell_value(first.cells[name])}",  # type: ignore[arg-type]
            hint=hint,
            about=name,
        )


def concatenate(tables: Sequence[Table], *, lazily: bool = False) -> Table:
    """Join the rows of all the tables, under the first one's name and roles.

    Columns that are known to agree in type can be joined `lazily`, each when it is first used.
    """
    tables = [table.whole() for table in tables]
    first = tables[0]
    if first.timeline is not None and first.is_part:
        raise DataError(
            f"rows cannot be added to {spell_name(first.name)}, whose sequences are cut"
        )
    names = dict.fromkeys(name for table in tables for name in table.columns)
    done: dict[str, Column] = {}
    joining = LazyColumns(names, lambda name: done.setdefault(name, _joined(name, tables)), done)
    columns = joining if lazily else dict(joining)
    numbers, last = [], 0
    examples: dict[int, str] = {}
    renumbered = any(table.numbers is not None for table in tables)
    for table in tables:
        examples |= {last + number: label for number, label in table.examples.items()}
        if renumbered:
            its_numbers = np.arange(1, table.size + 1) if table.numbers is None else table.numbers
            numbers.append(last + its_numbers)
        last = int(numbers[-1].max(initial=last)) if renumbered else last + table.size
    whole = replace(
        first,
        columns=columns,
        size=sum(table.size for table in tables),
        numbers=np.concatenate(numbers) if renumbered else None,
        examples=examples,
        timeline=None,
    )
    whole.weights  # noqa: B018  a bad weight is an error now, not at the first query
    return arrange(whole)


def _joined(name: str, tables: Sequence[Table]) -> Column:
    return joined(
        name, [t.columns[name] if name in t.columns else blank(TEXT, t.size) for t in tables]
    )


def joined(name: str, columns: Sequence[Column]) -> Column:
    """Join columns end to end, as the narrowest type that suits them all."""
    kind = common_kind(name, [readings(ColumnSchema.of(column)) for column in columns])
    first, *rest = [convert(c, kind) for c in [c for c in columns if c.size] or columns[:1]]
    return replace(first.join(*rest), doubt=next((c.doubt for c in columns if c.doubt), None))
