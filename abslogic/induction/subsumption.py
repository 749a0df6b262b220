"""Which descriptions entail which."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import reduce
from itertools import chain
from operator import add, itemgetter, or_
from typing import NamedTuple

import numpy as np

from abslogic.induction.task import described_by
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.codes import kinds_of
from abslogic.table.table import Table

_MOST_PAIRS = 2**22
_NAMED_PAIRS = 10


class Clashes(NamedTuple):
    """Rows whose description another row entails. `pairs` are the first few, each with that other."""

    rows: Bits
    pairs: list[tuple[int, int]]

    @classmethod
    def of(cls, table: Table, parts: Sequence[Clashes] = ()) -> Clashes:
        pairs = sorted(pair for part in parts for pair in part.pairs)
        return cls(reduce(or_, (part.rows for part in parts), table.nothing), pairs[:_NAMED_PAIRS])


def clashes(
    evaluator: Evaluator, rows: Bits, others: Bits, ignore: Collection[str] = ()
) -> Clashes:
    """Those of the rows whose description is entailed by one of the others, of another class."""
    table = evaluator.table
    if table.part_count > 1:
        return _across_parts(evaluator, rows, others, ignore)
    table.prepare(_relevant_columns(evaluator, ignore))
    in_part = table.lazily(_within_part, evaluator, rows, others, ignore)
    (pairs,) = table.map(itemgetter(1), in_part)
    return Clashes(table.row_set(itemgetter(0), in_part), list(map(tuple, pairs.tolist())))


def _within_part(
    evaluator: Evaluator, rows: Bits, others: Bits, ignore: Collection[str]
) -> tuple[Bits, Array]:
    general = bits.rows(rows)
    entailing = _entailed_by(evaluator, general, bits.rows(others), ignore)
    lost, rivals = general[entailing >= 0], entailing[entailing >= 0]
    pairs = np.stack([lost[:_NAMED_PAIRS], rivals[:_NAMED_PAIRS]], axis=1)
    return bits.of(lost, evaluator.table.size), pairs


def _across_parts(
    evaluator: Evaluator, rows: Bits, others: Bits, ignore: Collection[str]
) -> Clashes:
    """Of the rows that are alike in a part, the first stands for all, and those are compared here."""
    table = evaluator.table
    kinds = _sorted_out(evaluator, [rows, others], ignore, "telling which rows clash")
    general, specific = (np.concatenate(table.map(itemgetter(0), side)) for side in kinds)
    chosen = np.union1d(general, specific)
    few = evaluator.on_rows(chosen)
    entailing = _entailed_by(
        few, chosen.searchsorted(general), chosen.searchsorted(specific), ignore
    )
    lost, rivals = general[entailing >= 0], chosen[entailing[entailing >= 0]]
    alike = table.row_set(_alike, table, rows, kinds[0], lost)
    first = np.concatenate(table.map(_first_alike, kinds[0], lost))[:_NAMED_PAIRS]
    named = rivals[lost.searchsorted(first)]
    return Clashes(alike, list(zip(bits.rows(alike, _NAMED_PAIRS).tolist(), named.tolist())))


def without_repeats(evaluator: Evaluator) -> Evaluator:
    """On one row for each different description and class, in memory."""
    table = evaluator.table
    (kinds,) = _sorted_out(evaluator, [table.present], (), "this statement")
    rows = np.concatenate(table.map(itemgetter(0), kinds))
    fewer = evaluator.on_rows(rows)
    return without_repeats(fewer) if table.part_count > 1 else fewer  # parts repeat each other


def _relevant_columns(evaluator: Evaluator, ignore: Collection[str]) -> list[str]:
    """List the columns whose cells can bear on a rule."""
    table, known = evaluator.table, filter(evaluator.has_cells, evaluator.background.names)
    target = [name for name in [evaluator.hidden] if name is not None and name in table.schema]
    return list(dict.fromkeys([*described_by(evaluator, ignore), *known, *target]))


def _sorted_out(
    evaluator: Evaluator, sides: Sequence[Bits], ignore: Collection[str], purpose: str
) -> list[tuple[Array, Array]]:
    """Find the `_kinds` of each side, and check that one row of each kind fits in memory."""
    table, names = evaluator.table, _relevant_columns(evaluator, ignore)
    kinds = [table.lazily(_kinds, table, names, side) for side in sides]
    table.require_room(sum(table.total(add, _how_many, side) for side in kinds), names, purpose)
    return kinds


def _kinds(table: Table, names: Sequence[str], rows: Bits) -> tuple[Array, Array]:
    """The first of the rows with each set of cells, as an index in the whole; and each row's set."""
    chosen = bits.rows(rows)
    levels = (table.columns[name].take(chosen).levels() for name in names)
    columns = ((codes, len(values) + 1) for codes, values in levels)
    first, kinds = kinds_of(chain([(np.zeros(len(chosen), np.int8), 1)], columns))
    order = np.argsort(first)
    return table.start + chosen[first[order]], np.argsort(order).astype(np.int32)[kinds]


def _how_many(kinds: tuple[Array, Array]) -> int:
    return len(kinds[0])


def _alike(table: Table, rows: Bits, kinds: tuple[Array, Array], lost: Array) -> Bits:
    return bits.of(bits.rows(rows)[np.isin(kinds[0], lost)[kinds[1]]], table.size)


def _first_alike(kinds: tuple[Array, Array], lost: Array) -> Array:
    firsts, of_row = kinds
    return firsts[of_row[np.isin(firsts, lost)[of_row]][:_NAMED_PAIRS]]


def _entailed_by(
    evaluator: Evaluator, general: Array, specific: Array, ignore: Collection[str] = ()
) -> Array:
    """For each `general` row, the first `specific` one of another class that has all its cells, or -1.

    The general rows are split into a trie, a column at a time. A specific row follows the branch
    of its here value and the branch for unknown, so complete tables cost one pass.
    """
    names = sorted(
        described_by(evaluator, ignore), key=lambda n: evaluator.table.schema[n].unknowns
    )
    entailing = np.full(len(general), -1, np.intp)
    classes = np.zeros(evaluator.table.size, np.int8)
    classes[general] = 1
    if classes[specific].any():  # the rows are not of two sides, but of many classes
        classes = evaluator.without(None).completed(str(evaluator.hidden))
    codes: dict[str, tuple[Array, Array, int]] = {}
    # Each piece of work: its column, general positions and nodes, specific rows and nodes.
    stack = [(0, np.arange(len(general)), _root(general), specific, _root(specific))]
    while stack:
        depth, members, nodes, rows, reached = stack.pop()
        evaluator.background.deadline.check()
        if not len(members) or not len(rows):
            continue
        if depth == len(names):
            size = int(max(nodes.max(), reached.max())) + 1
            first = _firsts(size, reached, rows)
            unlike = classes[rows] != classes[first[reached]]
            second = _firsts(size, reached[unlike], rows[unlike])
            alike = classes[first[nodes]] == classes[general[members]]
            entailing[members] = np.where(alike, second[nodes], first[nodes])
            continue
        if len(rows) > max(_MOST_PAIRS, len(specific)):
            middle = np.median(reached)
            for side in (np.less_equal, np.greater) if middle < reached.max() else ():
                here, other = side(nodes, middle), side(reached, middle)
                stack.append((depth, members[here], nodes[here], rows[other], reached[other]))
            if middle < reached.max():
                continue
        name = names[depth]
        if name not in codes:
            cells, values = evaluator.table.codes(name), evaluator.table.values(name)
            codes[name] = cells, evaluator.completed(name), len(values)
        cells, completed, unknown = codes[name]
        keys, nodes = np.unique(
            nodes * (unknown + 1) + cells[general[members]], return_inverse=True
        )
        wanted = reached * (unknown + 1) + completed[rows]
        if evaluator.is_open(name):
            known = completed[rows] != unknown
            wanted = np.concatenate([wanted, reached[known] * (unknown + 1) + unknown])
            rows = np.concatenate([rows, rows[known]])
        reached = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        matched = keys[reached] == wanted
        rows, reached = rows[matched], reached[matched]
        alive = np.bincount(reached, minlength=len(keys)).astype(bool)[nodes]
        stack.append((depth + 1, members[alive], nodes[alive], rows, reached))
    return entailing


def _firsts(size: int, nodes: Array, rows: Array) -> Array:
    """The first row at each node, or -1."""
    first = np.full(size, -1, np.intp)
    first[nodes] = rows
    np.minimum.at(first, nodes, rows)
    return first


def _root(rows: Array) -> Array:
    return np.zeros(len(rows), np.intp)
