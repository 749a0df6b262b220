"""Cutting a table into folds, so that no fold is tested on rows like those it learned from."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from abslogic.errors import Error
from abslogic.formula.values import spell_name
from abslogic.table.bits import Array
from abslogic.table.table import Table


class Fold(NamedTuple):
    """Whether each row is learned from, and whether it is tested on."""

    learned: Array
    tested: Array


def kept_apart(table: Table) -> list[str]:
    """List the roles that folds respect. A table that is one sequence is not split by it."""
    roles = [role for role in ("time", "sequence", "scene") if role in table.roles]
    is_single = {"time", "sequence"} <= {*roles} and not _ranks(table, "sequence").any()
    return [role for role in roles if not (is_single and role == "sequence")]


def folds_of(table: Table, count: int) -> Iterator[Fold]:
    """Deal rows, or whole sequences or scenes, into folds. With a time, test on later rows."""
    roles = kept_apart(table)
    unit = next((role for role in roles if role != "time"), None)
    units = np.arange(table.size) if unit is None else _ranks(table, unit)
    size = int(units.max(initial=-1)) + 1
    dealt = np.random.default_rng(0).permutation(size)[units] % count
    if "time" in roles:
        return _forward(table, count, None if unit is None else units, dealt)
    if not 2 <= count <= size:
        raise Error(
            f"the folds are from 2 to the number of {unit or 'row'}s, {size:,}", about=count
        )
    return (Fold(dealt != fold, dealt == fold) for fold in range(count))


def _ranks(table: Table, role: str) -> Array:
    return np.unique(table.columns[table.roles[role]].keys(), return_inverse=True)[1]


def _forward(table: Table, count: int, sequences: Array | None, dealt: Array) -> Iterator[Fold]:
    """Cut the times into one block more than the folds. Each fold learns from those before its own.

    A fold tests the sequences that start in its block, and its share of those that began earlier.
    It learns from none of them.
    """
    times = _ranks(table, "time")
    size = int(times.max(initial=-1)) + 1
    if not 2 <= count < size:
        raise Error(
            f"the folds are from 2 to one less than the number of times, and "
            f"{spell_name(table.roles['time'])} has {size:,}",
            about=count,
        )
    cuts = [size * block // (count + 1) for block in range(1, count + 2)]
    for fold, (start, end) in enumerate(pairwise(cuts)):
        learned, tested = times < start, (start <= times) & (times < end)
        if sequences is not None:
            is_new = ~np.isin(sequences, sequences[learned])
            tested &= is_new | (dealt == fold % (dealt.max() + 1))
            learned &= ~np.isin(sequences, sequences[tested])
        if learned.any() and tested.any():
            yield Fold(learned, tested)
