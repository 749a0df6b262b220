"""The literals that a learned body can use, each with the rows of which it is true."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import timedelta
from typing import Any

import numpy as np

from abslogic.data import bits
from abslogic.data.bits import Array, Bits
from abslogic.data.columns import OrderedColumn, YesNoColumn
from abslogic.data.evaluator import Evaluator
from abslogic.formula import Membership, Value
from abslogic.formula.rules import Literal
from abslogic.induction.cuts import cut_between
from abslogic.induction.limits import Limits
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

    def __init__(
        self,
        evaluator: Evaluator,
        *,
        own_values: bool = True,
        cuts: Callable[[Array, int], Array] | None = None,
        limits: Limits = Limits(),  # noqa: B008  it is frozen
        rarest: int = 1,
        most: int | None = None,
        complete: bool = False,
    ) -> None:
        """`cuts` picks the ranks after which to cut. A value in fewer than `rarest` rows is not tested.

        A `complete` pool has a literal for everything that one can say of the rows.
        """
        self.evaluator = evaluator
        self._table = evaluator.table
        self._columns = described_by(evaluator, limits.ignore)
        self._own_values, self._cuts, self._rarest, self._complete = (
            own_values,
            cuts,
            rarest,
            complete,
        )
        self.ignored = limits.ignore
        most = most or min(
            max(_BITS_PER_COLUMN // max(self._table.size, 1), _FEWEST_CUTS), _MOST_CUTS
        )
        self._most = self._table.size if complete else most
        self.literals: list[Literal] = []
        self._index: dict[Literal, int] = {}
        self._store = np.zeros((len(self._table.everything), 0), np.uint64)
        offered = [literal for name in self._columns for literal in self._offered(name)]
        offered.sort(key=lambda literal: literal.operator == "!=")
        # What K derives from a column that is left out is left out too.
        derived = [
            x
            for x in self._derived()
            if not limits.ignore or set(evaluator.sources([x.column])).isdisjoint(limits.ignore)
        ]
        self.add(filter(limits.allows, [*derived, *offered]))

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
            strip = [self._where(literal) for literal in new[first : first + 64]]
            self._store[:, start + first : start + first + len(strip)] = np.array(strip).T
            self.evaluator.background.clock.check()
        self._index.update(zip(new, range(start, end)))
        self.literals += new
        return [self._index[literal] for literal in wanted]

    def _where(self, literal: Literal) -> Bits:
        """Thousands of cuts are asked once each, so those that K has no say in skip the cache."""
        column = self._table.columns.get(literal.column)
        if (
            isinstance(column, OrderedColumn)
            and literal.column not in self.evaluator.background.names
        ):
            return column.compare(literal.operator, literal.value)
        return self.evaluator.where(literal.formula)

    def rows(self, body: Iterable[int]) -> Bits:
        """The rows of which all these literals are true."""
        return np.bitwise_and.reduce(self._store[:, list(body)], axis=1) & self._table.everything  # type: ignore[no-any-return]

    def _cut(self, low: Any, high: Any) -> Value:
        return cut_between(low, high, strictly=not self._own_values)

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
            if self._complete and values and column.unknowns:
                yield Literal(name, ">=", values[0])
            if self._complete or (len(values) <= _MOST_EQUATED and self._own_values):
                equated = list(range(len(values)))
            ranks = np.arange(len(values) - 1)
            if self._cuts and len(ranks) > _MOST_EQUATED:
                ranks = self._cuts(codes, len(values))
            elif len(ranks) > self._most:
                # Half by rows and half by values, so that a long thin tail is cut too.
                shares = np.linspace(0, 1, self._most // 2 + 2)[1:-1]
                by_rows = np.searchsorted(counts.cumsum(), shares * counts.sum())
                ranks = (
                    np.union1d(by_rows, shares * len(ranks)).astype(int).clip(max=len(ranks) - 1)
                )
            for rank in dict.fromkeys(ranks.tolist()):
                cut = self._cut(values[rank], values[rank + 1])
                yield from (Literal(name, "<=", cut), Literal(name, ">", cut))
        for code in equated:
            if counts[code] >= self._rarest:
                yield Literal(name, "=", values[code])
                if len(values) > 2:
                    yield Literal(name, "!=", values[code])

    def truths(self, row: int) -> Array:
        """For each literal of the pool, whether it is true of the row."""
        return (self.matrix[row >> 6] >> np.uint64(row & 63) & np.uint64(1)).astype(bool)  # type: ignore[no-any-return]

    def true_of(self, row: int) -> list[Literal]:
        """A row's own cells, and the literals of the pool that are true of it."""
        cells = self.extremes(bits.of(np.array([row]), self._table.size))
        indices = np.flatnonzero(self.truths(row))
        return cells + [self.literals[index] for index in indices]

    def extremes(self, rows: Bits) -> list[Literal]:
        """For each column that all the rows know: the value that they share, or else their range."""
        indices, found = bits.rows(rows), []
        for name in self._columns:
            column = self._table.columns[name]
            if not isinstance(column, OrderedColumn) and len(indices) > 1:
                continue  # the pool has the values that several rows share
            if column.known is None or bits.at(column.known, indices).all():
                ends = indices[:1]
                if isinstance(column, OrderedColumn):
                    ends = indices[[column.data[indices].argmin(), column.data[indices].argmax()]]
                cells: Any = column.cells(ends)
                if cells[0] == cells[-1]:
                    found.append(Literal(name, "=", cells[0]))
                else:
                    found += Literal(name, ">=", cells[0]), Literal(name, "<=", cells[1])
        return found

    def separate(self, row: int, others: Bits) -> bool:
        """Add literals that tell a row from the others or, with none, from all that it is not.

        Returns whether there was any to add.
        """
        at, rivals = np.array([row]), bits.rows(others)
        found: list[Literal] = []
        for name in self._columns:
            column = self._table.columns[name]
            (cell,) = column.cells(at)
            if isinstance(column, OrderedColumn) and cell is not None and not len(rivals):
                found += [Literal(name, sign, cell) for sign in (">=", "<=") if self._own_values]
            elif isinstance(column, OrderedColumn) and cell is not None:
                found += self._bounds(name, column, row, rivals)
            elif cell is not None:
                found.append(Literal(name, "=", cell))
        useful = [
            literal
            for literal in found
            if literal not in self._index
            and (not len(rivals) or bits.some(others & ~self.evaluator.where(literal.formula)))
        ]
        return bool(self.add(useful))

    def _bounds(self, name: str, column: OrderedColumn, row: int, rivals: Array) -> list[Literal]:
        codes, values = column.levels()
        rank, ranks = int(codes[row]), codes[rivals].astype(np.intp)
        value, found = values[rank], []
        lower, higher = ranks[ranks < rank], ranks[(ranks > rank) & (ranks < len(values))]
        if not self._own_values:  # between neighbours, a cut is no row's value
            lower, higher = np.maximum(lower, rank - 1), np.minimum(higher, rank + 1)
        if len(lower):
            found.append(Literal(name, ">", self._cut(values[int(lower.max())], value)))
        if len(higher):
            found.append(Literal(name, "<=", self._cut(value, values[int(higher.min())])))
        if not found and (ranks == len(values)).any():  # only unknown cells are left to exclude
            if self._own_values:
                found = [Literal(name, ">=", value), Literal(name, "<=", value)]
            else:
                found = [Literal(name, ">", _below(values[0]))]
        return found


def _below(value: Any) -> Any:
    return value - 1 if isinstance(value, int | float) else value - timedelta(days=1)


def complete_cells(evaluator: Evaluator, ignore: Collection[str] = ()) -> int:
    """Literals times rows, in a pool with all four tests on every value."""
    table = evaluator.table
    values = sum(len(table.columns[name].levels()[1]) for name in described_by(evaluator, ignore))
    return 4 * values * table.size
