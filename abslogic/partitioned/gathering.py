"""Cells and timelines on their way from the shards, and as they are put together again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from abslogic.errors import LimitError
from abslogic.formula.values import spell_name
from abslogic.partitioned.schema_inference import Typing
from abslogic.partitioned.shard import Shard
from abslogic.partitioned.value_counts import Sample
from abslogic.table import bits
from abslogic.table.bits import Array
from abslogic.table.columns import Column, OrderedColumn, TextColumn
from abslogic.table.timeline import Timeline


def cells(shard: Shard, names: Sequence[str], rows: Array | None = None) -> list[Column]:
    columns = (shard.columns[name] for name in names)
    return [
        _packed(shard, name, c if rows is None else c.take(rows)) for name, c in zip(names, columns)
    ]


def samples(shard: Shard, names: Sequence[str]) -> dict[str, Sample]:
    found = {name: Sample.of(shard.columns[name]) for name in names}
    return {
        name: own._replace(columns=[_packed(shard, name, own.columns[0])])
        for name, own in found.items()
    }


def _packed(shard: Shard, name: str, column: Column) -> Column:
    """Without what it has worked out, and without values that its legend has."""
    if not isinstance(column, TextColumn):
        return replace(column)
    if shard.typing(name).texts is not None:
        return replace(column, values=())
    codes, values = column.levels()
    used, codes = np.unique(codes, return_inverse=True)
    return TextColumn.of(codes, [values[code] if code < len(values) else None for code in used])


def rejoined(parts: Sequence[Column], typing: Typing) -> Column:
    legend = typing.legend
    if isinstance(legend, TextColumn) and typing.texts is not None:
        parts = [replace(part, values=legend.values) for part in parts]  # type: ignore[call-arg]
    return replace(parts[0].join(*parts[1:]), doubt=legend.doubt)


def numbers(shard: Shard) -> Array:
    return shard.numbered(np.arange(shard.size))


def distinct(shard: Shard, name: str) -> Array:
    column = shard.columns[name]
    assert isinstance(column, OrderedColumn)
    data = column.data if column.known is None else column.data[column.is_known()]
    return np.unique(data) if len(data) else data.astype(shard.typing(name).legend.data.dtype)


def union(name: str, most: int, *parts: Array) -> Array:
    values = np.unique(np.concatenate(parts))
    if len(values) > most:
        hint = f"ask about a range, as in {spell_name(name)} > {values[len(values) // 2]}"
        raise LimitError(f"{spell_name(name)} has over {most:,} values", hint=hint, about=name)
    return values


def around(bridges: Array, reach: int, starts: Array) -> Array:
    """In their own shards, so many rows that end where a bridge starts, or start where it ends."""
    own = starts.searchsorted(bridges, "right") - 1
    low = np.maximum(bridges - [reach - 1, 0], starts[own])
    high = np.minimum(bridges + np.array([1, reach]), starts[own + 1])
    return np.unique(np.concatenate([np.arange(a, b) for a, b in zip(low.flat, high.flat)]))


def stretches(shard: Shard, length: int, rows: Array) -> tuple[Timeline, Array]:
    """How the rows follow each other, and from which a stretch stays in the shard."""
    assert shard.timeline is not None
    return shard.timeline.take(rows), bits.at(shard.timeline.starts(length), rows)


def bridged(parts: Sequence[Timeline], whole: Timeline, bridges: Array) -> Timeline:
    """The timelines one after another, with the bridges from one to another."""
    sizes = [part.size for part in parts]
    onward = bridges[:, 1] == bridges[:, 0] + 1
    linked = bits.join([part.linked for part in parts], sizes) | bits.of(
        bridges[onward, 0], sum(sizes)
    )
    wraps = [part.wraps + start for part, start in zip(parts, np.cumsum([0, *sizes]))]
    return Timeline(sum(sizes), linked, np.concatenate([*wraps, bridges[~onward]]), whole.uneven)
