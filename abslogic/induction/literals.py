"""The literals that a learned body can use, each with the rows of which it is true."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import timedelta
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from abslogic.errors import Error
from abslogic.formula import Membership, Quantity, Value
from abslogic.formula.rules import Literal
from abslogic.formula.values import DATE, NUMBER, YES_NO, identity, spell_name
from abslogic.induction.cuts import cut_between
from abslogic.induction.limits import Limits
from abslogic.induction.matrix import literal_matrix, popcounts
from abslogic.induction.neighbours import extent, neighbours
from abslogic.induction.task import defining_columns, described_by
from abslogic.rows.derived import derived_column
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.ordered import OrderedColumn

# A column starts with as many values or cuts as this budget of bits allows, within the bounds.
_BITS_PER_COLUMN = 2**20
_FEWEST_CUTS, _MOST_CUTS = 24, 256
_CUTS_IN_ALL = 2**11  # which is what binds in a wide table
_MOST_LITERALS = 2**18
_SAMPLED_ROWS = 2**18  # about so many show where to cut
_SAMPLED_DERIVED, _MOST_DERIVED_CUTS = 20_000, 128
_FEWEST_SHARPENED = 32  # fewer rows on a side end anywhere by chance
_MOST_NAMED = 25  # rows that rules may pick out by a column that is nearly a key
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
        repeats: Array | None = None,
        most: int | None = None,
        complete: bool = False,
    ) -> None:
        """`cuts` picks the ranks after which to cut. A value in fewer than `rarest` rows is not tested.

        `repeats` says for how many rows each one stands.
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
        self.ignored, self._repeats = limits.ignore, repeats
        exact = most is not None
        if most is None:
            most = min(max(_BITS_PER_COLUMN // max(self._table.size, 1), _FEWEST_CUTS), _MOST_CUTS)
            most = min(most, max(_CUTS_IN_ALL // max(len(self._columns), 1), _MOST_EQUATED))
        self._most = self._table.size if complete else most
        self._coarse: set[str] = set()
        self._named = Counter[str]()
        self.literals: list[Literal] = []
        self._index: dict[Literal, int] = {}
        self._store = literal_matrix(evaluator)
        sampled = own_values and not (complete or cuts or exact)
        self._stride = self._table.size // _SAMPLED_ROWS + 1 if sampled else 1
        offered = [literal for name in self._columns for literal in self._offered(name)]
        offered.sort(key=lambda literal: literal.operator == "!=")
        # What K derives from a column that is left out is left out too.
        left_out = {*limits.ignore, *defining_columns(evaluator)}
        derived = [
            literal
            for literal in self._derived()
            if literal.column != evaluator.hidden
            and (not left_out or left_out.isdisjoint(evaluator.sources([literal.column])))
        ]
        self.add(filter(limits.allows, [*derived, *offered]))

    @property
    def matrix(self) -> Array:
        """The bit columns side by side. Only a table in memory has them at hand."""
        return self._store.matrix

    def add(self, literals: Iterable[Literal]) -> list[int]:
        """The indices of the literals, which join the pool if they are new."""
        wanted = list(literals)
        new = [literal for literal in dict.fromkeys(wanted) if literal not in self._index]
        self._store.extend(new)
        self._index.update(zip(new, count(len(self.literals))))
        self.literals += new
        return [self._index[literal] for literal in wanted]

    def column(self, index: int) -> Bits:
        return self._store.column(index)

    def rows(self, body: Iterable[int]) -> Bits:
        """The rows of which all these literals are true."""
        return bits.meet(map(self.column, body), self._table.everything)

    def counts(self, rows: Bits, among: Array | None = None) -> tuple[Array, float]:
        """How many of the rows each literal, or each of some, is true of; and how many they are."""
        blocks = self._store.blocks if among is None else [self.matrix[:, among]]
        scales, planes = self._planes
        total = scales @ self._table.total(np.add, popcounts, blocks, rows, planes)
        return total[:-1], float(total[-1])

    @cached_property
    def _planes(self) -> tuple[Array, Sequence[Bits]]:
        scales, planes = zip(*self._table.rough_planes)
        return np.array(scales), planes

    def _cut(self, low: Any, high: Any) -> Value:
        return cut_between(low, high, strictly=not self._own_values)

    def _derived(self) -> Iterator[Literal]:
        for name, atoms in self.evaluator.background.atoms.items():
            for atom in atoms if name not in self._table.schema else ():
                if isinstance(atom, Membership):
                    stated = [Literal(name, "=", value) for value in atom.values]
                else:
                    stated = list(filter(None, [Literal.of(atom)]))
                yield from stated
                yield from map(Literal.opposite, stated)
            if name not in self._table.schema and Quantity(name) in atoms:
                yield from self._derived_cuts(name)

    def _derived_cuts(self, name: str) -> Iterator[Literal]:
        """Cut a number or a date that K's equations give, at quantiles of a sample of the rows."""
        if self.evaluator.background.vocabulary.kinds_of(name).isdisjoint([NUMBER, DATE]):
            return
        size = self._table.size
        sample = self.evaluator.on_rows(np.arange(0, size, size // _SAMPLED_DERIVED + 1))
        codes, values = derived_column(sample, name).levels()
        ranks = np.sort(codes[codes < len(values) - 1])
        if len(values) > _MOST_DERIVED_CUTS:
            ranks = ranks[:: len(ranks) // _MOST_DERIVED_CUTS + 1]
        for rank in np.unique(ranks).tolist():
            cut = self._cut(values[rank], values[rank + 1])
            yield from (Literal(name, "<=", cut), Literal(name, ">", cut))

    def _offered(self, name: str) -> Iterator[Literal]:
        column = self._table.schema[name]
        if column.kind == YES_NO:
            yield from (Literal(name, "=", True), Literal(name, "=", False))
            return
        values, counts = self._table.histogram(name, self._stride)
        if self._repeats is not None:
            counts = np.bincount(self._table.codes(name), self._repeats, len(values))[: len(values)]
        equated: list[int] = []
        if not column.is_ordered:
            equated = sorted(np.argsort(-counts, kind="stable")[: self._most].tolist())
        else:
            if self._complete and values and column.unknowns:
                yield Literal(name, ">=", values[0])
            if self._complete or (len(values) <= _MOST_EQUATED and self._own_values):
                equated = list(range(len(values)))
            ranks = np.arange(len(values) - 1)
            if self._cuts and len(ranks) > _MOST_EQUATED:
                ranks = self._cuts(self._table.codes(name), len(values))
            elif len(ranks) > self._most:
                self._coarse.add(name)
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
        cells = self.extremes(self._table.only(row))
        indices = np.flatnonzero(self.truths(row))
        return cells + [self.literals[index] for index in indices]

    def extremes(self, rows: Bits) -> list[Literal]:
        """For each column that all the rows know: the value that they share, or else their range."""
        indices, literals = bits.rows(rows), []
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
                    literals.append(Literal(name, "=", cells[0]))
                else:
                    literals += Literal(name, ">=", cells[0]), Literal(name, "<=", cells[1])
        return literals

    def separate(self, row: int, others: Bits) -> bool:
        """Add literals that tell a row from the others or, with none, from all that it is not.

        Returns whether there was any to add.
        """
        table, contested = self._table, bits.some(others)
        (described,) = table.rows(np.array([row]), self._columns)
        cells: dict[str, Any] = {
            name: cell for name, cell in described.cells.items() if cell is not None
        }
        ordered = {n: [c] for n, c in cells.items() if table.schema[n].is_ordered}
        rivals = neighbours(table, ordered, others) if contested else {}
        literals: list[Literal] = []
        for name, cell in cells.items():
            near = rivals.get(name)
            if name not in ordered:
                literals.append(Literal(name, "=", cell))
            elif near and (near.below or near.above or not near.unknown):
                literals += self._bounds(name, [cell], near.lower, near.higher)
            elif self._own_values:  # there are only unknown cells to exclude, or none
                literals += Literal(name, ">=", cell), Literal(name, "<=", cell)
            elif near:
                literals.append(Literal(name, ">", _below(table.values(name)[0])))
        useful = [
            literal
            for literal in literals
            if literal not in self._index
            and (not contested or bits.some(others & ~self.evaluator.where(literal.formula)))
        ]
        return bool(self.add(useful))

    def refuse_memorising(self, index: int) -> None:
        """Note that a body uses this literal. Rules that pick rows out by name explain nothing."""
        name, _, value = self.literals[index]
        if isinstance(value, str) and name in self._table.schema:
            values = len(self._table.values(name))
            if values > max(self._table.size / 2, 2 * _MOST_NAMED):
                self._named[name] += 1
                if self._named[name] > _MOST_NAMED:
                    raise Error(
                        f"{spell_name(name)} has {values:,} values in {self._table.size:,} rows, "
                        "so rules on it would only name the rows one by one",
                        hint=f"add to the load: id {spell_name(name)}; or here: ignore {spell_name(name)}",
                    )

    def is_coarse(self, index: int) -> bool:
        """Whether the literal's column has values with no cut between them."""
        return self.literals[index].column in self._coarse

    def sharpen(self, index: int, positives: Bits, negatives: Bits) -> bool:
        """Add the cuts in a literal's column at which one side clearly ends.

        Without them, the rows between a coarse cut and the true one get a rule each.
        """
        table, name, literals = self._table, self.literals[index].column, list[Literal]()
        sizes = bits.count(positives), bits.count(negatives)
        if min(sizes) < _FEWEST_SHARPENED:
            return False
        sides = (positives, negatives, sizes[1] / 4), (negatives, positives, sizes[0] / 2)
        for inner, outer, enough in sides:
            if span := extent(table, name, inner):
                near = neighbours(table, {name: span}, outer)[name]
                lower, higher = (v if n >= enough else None for v, n in zip(near[:2], near[2:]))
                bounds = self._bounds(name, span, lower, higher)
                literals += bounds if inner is positives else map(Literal.opposite, bounds)
        return bool(self.add(literal for literal in literals if literal not in self._index))

    def _bounds(self, name: str, span: Sequence[Any], lower: Any, higher: Any) -> list[Literal]:
        """Literals that are true within the span, and false of a value on either side."""
        if not self._own_values:  # between neighbours, a cut is no row's value
            values = self._table.values(name)
            first, last = (
                bisect_left(values, identity(v), key=identity) for v in (span[0], span[-1])
            )
            lower = None if lower is None else values[first - 1]
            higher = None if higher is None else values[last + 1]
        literals = [] if lower is None else [Literal(name, ">", self._cut(lower, span[0]))]
        return literals + (
            [] if higher is None else [Literal(name, "<=", self._cut(span[-1], higher))]
        )


def _below(value: Any) -> Any:
    return value - 1 if isinstance(value, int | float) else value - timedelta(days=1)


def can_be_complete(evaluator: Evaluator, cells: int, ignore: Collection[str] = ()) -> bool:
    """Whether all four tests on every value are few enough, also times the rows."""
    table = evaluator.table
    literals = 4 * sum(len(table.values(name)) for name in described_by(evaluator, ignore))
    return literals < _MOST_LITERALS and literals * table.size < cells
