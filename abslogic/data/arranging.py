"""Sorting rows into sequences or scenes, and joining tables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from abslogic.data import bits
from abslogic.data.bits import Array
from abslogic.data.columns import Column, OrderedColumn, blank, convert
from abslogic.data.conforming import common_kind, readings
from abslogic.data.table import Table
from abslogic.data.timeline import Timeline
from abslogic.errors import DataError
from abslogic.formula.values import spell_name, spell_value


def arrange(table: Table) -> Table:
    """The table with each scene or sequence in one piece, and each sequence in order of time."""
    roles = table.roles
    if "time" not in roles:
        if "sequence" in roles or table.cyclic:
            raise DataError("sequence and cyclic need a time column", hint="add: time COLUMN")
        if "scene" not in roles:
            return table
        return table.take(np.argsort(_keys(table, "scene"), kind="stable"), table.name)
    if "scene" in roles:
        raise DataError(
            "a table has scenes or time, not both", hint="load it twice, with two names"
        )

    table = replace(table, timeline=None)
    times = _keys(table, "time")
    groups = _keys(table, "sequence") if "sequence" in roles else np.zeros(table.size, np.int8)
    same = groups[1:] == groups[:-1]
    if not ((groups[1:] > groups[:-1]) | same & (times[1:] > times[:-1])).all():
        order = np.lexsort((times, groups))
        table, times, groups = table.take(order, table.name), times[order], groups[order]
        same = groups[1:] == groups[:-1]
        _refuse_repeats(table, same & (times[1:] == times[:-1]))
    linked = np.append(same, False)[: table.size]
    lasts = np.flatnonzero(~linked) if table.cyclic else np.zeros(0, np.intp)
    wraps = np.stack([lasts, np.append(0, lasts + 1)[:-1]], axis=1)
    timeline = Timeline(table.size, bits.pack(linked), wraps, _unevenness(table, times, same))
    return replace(table, timeline=timeline)


def _keys(table: Table, role: str) -> Array:
    name = table.roles[role]
    column = table.column(name)
    if column.unknowns:
        (row,) = table.rows(np.flatnonzero(~column.is_known())[:1], ())
        raise DataError(
            f"{row} has no {spell_name(name)}", hint=f"every row needs its {role}", about=name
        )
    if isinstance(column, OrderedColumn):
        return column.data
    if role == "time" and column.size and not getattr(column, "is_numeric", False):
        raise DataError(
            f"the time column {spell_name(name)} holds neither numbers nor dates",
            hint=getattr(column, "stray", ""),
            about=name,
        )
    return column.levels()[0]


def _refuse_repeats(table: Table, repeated: Array) -> None:
    if repeated.any():
        name = table.roles["time"]
        first, second = table.rows(int(repeated.argmax()) + np.arange(2), [name])
        raise DataError(
            f"{first} and {second} have the same time, {spell_value(first.cells[name])}",  # type: ignore[arg-type]
            hint="if the table holds several sequences, add: sequence COLUMN",
            about=name,
        )


def _unevenness(table: Table, times: Array, same: Array) -> str:
    if times.dtype.kind == "M":
        months = times.astype("datetime64[M]")
        into, left = times - months, (months + 1) - times
        if (into == into[:1]).all() or (left == left[:1]).all():  # months are even steps too
            times = months if (np.diff(months)[same] != 0).all() else times
        times = times.view(np.int64)
    steps = np.diff(times.astype(np.float64) if times.itemsize < 8 else times)[same]
    if not len(steps) or steps.max() - steps.min() <= 1e-6 * steps.max():
        return ""
    usual = np.median(steps[:10_000])
    name, odd = table.roles["time"], np.flatnonzero(same)[np.abs(steps - usual).argmax()]
    before, after = (spell_value(cell) for cell in table.columns[name].cells(odd + np.arange(2)))  # type: ignore[arg-type]
    return f"{spell_name(name)} has uneven steps, as from {before} to {after}; each counts as one"


def concatenate(tables: Sequence[Table]) -> Table:
    """The rows of all the tables, under the first one's name and roles."""
    first = tables[0]
    if first.timeline is not None and first.is_part:
        raise DataError(
            f"rows cannot be added to {spell_name(first.name)}, whose sequences are cut"
        )
    names = dict.fromkeys(name for table in tables for name in table.columns)
    columns = {name: _joined(name, tables) for name in names}
    numbers, last = [], 0
    examples: dict[int, str] = {}
    renumbered = any(table.numbers is not None for table in tables)
    for table in tables:
        examples |= {last + number: label for number, label in table.examples.items()}
        if renumbered:
            own = np.arange(1, table.size + 1) if table.numbers is None else table.numbers
            numbers.append(last + own)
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
    kind = common_kind(
        name, [readings(table.columns[name]) for table in tables if name in table.columns]
    )
    parts = [
        convert(table.columns[name], kind) if name in table.columns else blank(kind, table.size)
        for table in tables
    ]
    doubts = (table.columns[name].doubt for table in tables if name in table.columns)
    whole = reduce(lambda a, b: a.join(b), [part for part in parts if part.size] or parts[:1])
    return replace(whole, doubt=next(filter(None, doubts), None))
