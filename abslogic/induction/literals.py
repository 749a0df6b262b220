"""The literals that a learned body can use, each with the rows of which it is true."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any

import numpy as np

from abslogic.data import bits
from abslogic.data.bits import Array, Bits
from abslogic.data.columns import OrderedColumn, YesNoColumn
from abslogic.data.evaluator import Evaluator
from abslogic.formula import Membership
from abslogic.formula.rules import Literal
from abslogic.induction.cuts import cut_between
from abslogic.induction.task import described_by

# A column starts with as many values or cuts as this budget of bits allows, within the bounds.
_BITS_PER_COLUMN = 2**20
_FEWEST_CUTS, _MOST_CUTS = 24, 256
_MOST_EQUATED = 8  # a numeric column with so few values is also tested with = and !=


class Literals:
    """A pool that starts with the likely literals. `separate` adds a rarer one when it is needed.

    `matrix[:, i]` is the bit column of `literals[i]`. The order is one of preference.
    With `own_values` false, no literal has a number from a row.
    """

    def __init__(self, evaluator: Evaluator, *, own_values: bool = True) -> None:
        self.evaluator = evaluator
        self._table = evaluator.table
        self._columns = described_by(evaluator)
        self._own_values = own_values
        self._most = min(
            max(_BITS_PER_COLUMN // max(self._table.size, 1), _FEWEST_CUTS), _MOST_CUTS
        )
        self.literals: list[Literal] = []
        self._index: dict[Literal, int] = {}
        self._store = np.zeros((len(self._table.everything), 0), np.uint64)
        offered = [literal for name in self._columns for literal in self._offered(name)]
        offered.sort(key=lambda literal: literal.operator == "!=")
        self.add([*self._derived(), *offered])

    @property
    def matrix(self) -> Array:
        return self._store[:, : len(self.literals)]

    def add(self, literals: Iterable[Literal]) -> list[int]:
        """The indices of the literals, which join the pool if they are new."""
        wanted = list(literals)
        new = [literal for literal in dict.fromkeys(wanted) if literal not in self._index]
        start, end = len(self.literals), len(self.literals) + len(new)
        if end > self._store.shape[1]:
            store = np.zeros((len(self._store), end + start // 4), np.uint64)
            store[:, :start] = self.matrix
            self._store = store
        for first in range(0, len(new), 64):  # in strips, since the store is laid out by word
            strip = [self.evaluator.where(literal.formula) for literal in new[first : first + 64]]
            self._store[:, start + first : start + first + len(strip)] = np.array(strip).T
            self.evaluator.background.clock.check()
        self._index.update(zip(new, range(start, end)))
        self.literals += new
        return [self._index[literal] for literal in wanted]

    def rows(self, body: Iterable[int]) -> Bits:
        """The rows of which all these literals are true."""
        return np.bitwise_and.reduce(self._store[:, list(body)], axis=1) & self._table.everything  # type: ignore[no-any-return]

    def _derived(self) -> Iterator[Literal]:
        for name, atoms in self.evaluator.background.atoms.items():
            for atom in atoms if name not in self._table.columns else ():
                if isinstance(atom, Membership):
                    stated = [Literal(name, "=", value) for value in atom.values]
                else:
                    stated = [found for found in [Literal.of(atom)] if found]
                yield from stated
                yield from map(Literal.opposite, stated)

    def _offered(self, name: str) -> Iterator[Literal]:
        column = self._table.columns[name]
        if isinstance(column, YesNoColumn):
            yield from (Literal(name, "=", True), Literal(name, "=", False))
            return
        codes, values = column.levels()
        counts = np.bincount(codes, minlength=len(values) + 1)[:-1]
        equated: list[int] = []
        if not isinstance(column, OrderedColumn):
            equated = sorted(np.argsort(-counts, kind="stable")[: self._most].tolist())
        else:
            if len(values) <= _MOST_EQUATED and self._own_values:
                equated = list(range(len(values)))
            ranks = np.arange(len(values) - 1)
            if len(ranks) > self._most:
                # Half by rows and half by values, so that a long thin tail is cut too.
                shares = np.linspace(0, 1, self._most // 2 + 2)[1:-1]
                by_rows = np.searchsorted(counts.cumsum(), shares * counts.sum())
                ranks = (
                    np.union1d(by_rows, shares * len(ranks)).astype(int).clip(max=len(ranks) - 1)
                )
            for rank in dict.fromkeys(ranks.tolist()):
                cut = cut_between(values[rank], values[rank + 1])
                yield from (Literal(name, "<=", cut), Literal(name, ">", cut))
        for code in equated:
            if counts[code]:
                yield Literal(name, "=", values[code])
                if len(values) > 2:
                    yield Literal(name, "!=", values[code])

    def separate(self, row: int, others: Bits) -> bool:
        """Add literals true of the row but not of all the others. False if its cells give none."""
        at, rivals = np.array([row]), bits.rows(others)
        found: list[Literal] = []
        for name in self._columns:
            column = self._table.columns[name]
            (cell,) = column.cells(at)
            if isinstance(column, OrderedColumn) and cell is not None:
                found += self._bounds(name, column, row, rivals)
            elif cell is not None:
                found.append(Literal(name, "=", cell))
        useful = [
            literal
            for literal in found
            if literal not in self._index
            and bits.some(others & ~self.evaluator.where(literal.formula))
        ]
        return bool(self.add(useful))

    def _bounds(self, name: str, column: OrderedColumn, row: int, rivals: Array) -> list[Literal]:
        codes, values = column.levels()
        rank, ranks = int(codes[row]), codes[rivals].astype(np.intp)
        value, found = values[rank], []
        lower, higher = ranks[ranks < rank], ranks[(ranks > rank) & (ranks < len(values))]
        if len(lower):
            found.append(Literal(name, ">", cut_between(values[int(lower.max())], value)))
        if len(higher):
            found.append(Literal(name, "<=", cut_between(value, values[int(higher.min())])))
        if not found and (ranks == len(values)).any():  # only unknown cells are left to exclude
            if self._own_values:
                found = [Literal(name, ">=", value), Literal(name, "<=", value)]
            else:
                found = [Literal(name, ">", _below(values[0]))]
        return found


def _below(value: Any) -> Any:
    return value - 1 if isinstance(value, int | float) else value - timedelta(days=1)
