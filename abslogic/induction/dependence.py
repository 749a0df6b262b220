"""How much evidence rows hold, when they are copies, have weights, or come in runs or scenes."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from abslogic.induction.serial import Blockings
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.ordered import OrderedColumn
from abslogic.table.table import Table

_FEW_CELLS = 16  # among so few descriptions, copies cannot be told from real differences
_FEW_BLOCKS = 200  # of time; among fewer, a real effect would hide behind its own variance
_ROUND_COUNTS = 4  # a frequency table with a count of so many times their factor is just round


class Clusters:
    """Rows that may share their luck. Only clusters of several rows are kept."""

    def __init__(self, keys: Array) -> None:
        ordered = np.sort(keys)
        shared = np.unique(ordered[1:][ordered[1:] == ordered[:-1]])
        self.rows = np.flatnonzero(np.isin(keys, shared))
        self.numbers = shared.searchsorted(keys[self.rows])

    def excess(self, terms: Array) -> float:
        """What clustering adds to the variance of a sum, given its terms in `rows`."""
        return float(np.square(np.bincount(self.numbers, terms)).sum() - np.square(terms).sum())


class Dependence:
    """The design effects of a table in memory: by how much to divide its counts.

    `outcomes` numbers each row's outcome, and `names` are the columns that describe it. For a
    search, `planes[k]` are rows that count `scales[k]` each. `weights` are set if they only say
    how much a row matters, and not how many cases it stands for.
    """

    def __init__(self, table: Table, names: Sequence[str], outcomes: Array) -> None:
        self.size, self.copies = table.size, 1.0
        self.weights: Array | None = None
        self._clusters: list[tuple[Clusters, int]] = []
        hashes = [_hashed(table, name, seed) for seed, name in enumerate(names)]
        keys = sum(hashes, np.zeros(table.size, np.uint64))
        blockings = Blockings(table) if table.roles.keys() & {"time", "scene"} else None
        blocks, twins = blockings.blocks(outcomes) if blockings else None, Clusters(keys)
        self.is_serial, self._has_blocks = blockings is not None, blocks is not None
        # A memory too weak to be sure of can still flatter a subgroup that changes slowly.
        self._series = blockings if blocks is None and table.weights is None else None
        counts = np.ones(table.size)
        if table.weights is not None:
            self.weights = (table.weights.of(np.arange(table.size)) / table.scale).astype(float)
            if _is_tally(table, outcomes):
                counts = self.weights
        repeats = counts is self.weights or 4 * len(twins.rows) > len(keys)
        copies = _copies(keys, hashes, outcomes, counts) if repeats else 0.0
        planes = [(1.0, table.everything)]
        if copies and counts is self.weights:
            self.weights, planes = None, [(2.0**n, p) for n, p in enumerate(table.weight_planes())]
        if copies:
            self.copies = copies if blocks is None else 1.0
        elif len(twins.rows):
            self._clusters.append((twins, 1))
            if blocks is not None:  # twins within a block would be allowed for twice
                self._clusters.append((Clusters(keys + _mixed(blocks, -1)), -1))
        if blocks is not None:
            self._clusters.append((Clusters(blocks), 1))
            if "time" in table.roles and len(np.unique(blocks)) < _FEW_BLOCKS:
                self._series = blockings if table.weights is None else None
        self._counts = counts if len(planes) > 1 else self.weights
        self.scales = np.array([scale for scale, _ in planes]) / self.copies
        self.planes = np.array([plane for _, plane in planes])

    def _moments(self, cells: Sequence[Bits]) -> tuple[Array, Array]:
        """For each set of rows, the sum of its weights and of their squares."""
        if self.weights is None:
            sums = np.bitwise_count(np.array(cells)[:, None] & self.planes).sum(axis=2)
            return sums @ self.scales, sums @ self.scales
        chosen = [self.weights[bits.unpack(rows, self.size)] for rows in cells]
        return np.array([w.sum() for w in chosen]), np.array([np.square(w).sum() for w in chosen])

    def _inflation(
        self, cells: Sequence[Bits], terms: Array, squares: Array, serial: float | None = None
    ) -> float:
        """The variance of a sum with a term for each row, over that for independent rows.

        `serial` stands in for what any blocks, which are the last clusters, would give.
        """
        plain, ratio = float(squares @ np.square(terms)), serial or 1.0
        kinds = self._clusters[:-1] if serial and self._has_blocks else self._clusters
        for clusters, power in kinds if plain else ():
            values = terms @ np.array([bits.at(rows, clusters.rows) for rows in cells])
            if self._counts is not None:
                values = values * self._counts[clusters.rows]
            excess = clusters.excess(values) / (self.copies if self.weights is None else 1)
            ratio *= max(1 + excess / plain, 1.0) ** power
        return max(ratio, 1.0)

    def _units(self, sums: Array, squares: Array) -> Array:
        """The weight that makes one independent positive, and one negative, after Kish.

        The arguments have the positives and negatives of a group, and then those of the rest.
        """
        inside = squares[:2] / np.maximum(sums[:2], 1e-300)
        overall = (squares[:2] + squares[2:]) / np.maximum(sums[:2] + sums[2:], 1e-300)
        units = np.maximum(inside, overall)
        copies = 1 if self.weights is None else self.copies
        return np.asarray(np.where(units > 0, units, 1.0) * copies)

    def contrast(self, rows: Bits, positives: Bits, negatives: Bits) -> Array:
        """The effective numbers of positives and negatives among the rows, and then in all."""
        cells = positives & rows, negatives & rows, positives & ~rows, negatives & ~rows
        sums, squares = self._moments(cells)
        total = sums.sum() or 1.0
        rate, share = (sums[0] + sums[2]) / total, (sums[0] + sums[1]) / total
        terms = np.outer([1 - share, -share], [1 - rate, -rate]).ravel()
        counts = sums.reshape(2, 2).cumsum(axis=0) / self._units(sums, squares)
        serial = None
        if self._series:
            members = np.array([bits.unpack(cell, self.size) for cell in cells])
            series = np.array([[1, 0, 1, 0], [1, 1, 0, 0]]) - np.array([[rate], [share]])
            serial = self._series.inflation(*series @ members)
        return counts.ravel() / self._inflation(cells, terms, squares, serial)

    def independent(self, positives: Bits, negatives: Bits) -> Array:
        """About how many independent positives and negatives there are."""
        sums, squares = self._moments([positives, negatives])
        inflation = self._inflation([positives, negatives], sums[::-1] * [1, -1], squares)
        return sums / self._units(np.append(sums, [0, 0]), np.append(squares, [0, 0])) / inflation

    def effect(self, rows: Bits, positives: Bits, negatives: Bits, sampled: float) -> float:
        """The weight that makes one independent row, for the rate among these rows.

        `sampled` is the share of the whole table that this one is.
        """
        cells = positives & rows, negatives & rows, positives & ~rows, negatives & ~rows
        sums, squares = self._moments(cells)
        units = self._units(sums, squares)
        rate = (sums[0] + units[0] / 2) / (sums[0] + sums[1] + units.sum() / 2)
        inflation = self._inflation(cells[:2], np.array([1 - rate, -rate]), squares[:2])
        if inflation > 1:
            # The estimate rests on few clusters, which a sample also thins.
            clusters = max(bits.count(rows) / inflation, 1)
            inflation = 1 + (inflation - 1) * (1 + 8 / clusters) / sampled
        copies = self.copies if self.weights is None else 1
        return float(units @ [1 - rate, rate] * inflation * copies)


def _mixed(numbers: Array, seed: int) -> Array:
    """Scramble numbers, so that sums of them are equal only if their terms are."""
    mixed = numbers.astype(np.uint64) + np.uint64((seed + 2) * 0x9E3779B97F4A7C15 % 2**64)
    for factor in 0xBF58476D1CE4E5B9, 0x94D049BB133111EB:
        mixed ^= mixed >> np.uint64(31)
        mixed *= np.uint64(factor)
    return mixed


def _hashed(table: Table, name: str, seed: int) -> Array:
    column = table.columns[name]
    if not isinstance(column, OrderedColumn):
        codes, values = column.levels()
        return _mixed(np.arange(len(values) + 1), seed).take(codes)
    data = column.data
    mixed = _mixed(data.astype(float).view(np.uint64) if data.dtype.kind == "f" else data, seed)
    return mixed if column.known is None else mixed * column.is_known()


def _is_tally(table: Table, outcomes: Array) -> bool:
    """Whether whole weights count the cases of each different row, as in a frequency table."""
    if table.scale != 1:
        return False
    names = [name for name in table.schema if name not in table.roles.values()]
    keys = sum((_hashed(table, n, seed) for seed, n in enumerate(names)), _mixed(outcomes, -1))
    return len(np.unique(keys)) == table.size


def _copies(keys: Array, hashes: Sequence[Array], outcomes: Array, counts: Array) -> float:
    """How many times each case was copied, if few columns make rows repeat anyway; otherwise 0.

    Copies make descriptions that differ in one column differ by more than an additive model
    and chance allow, whichever column that is. A real interaction does so only for its columns.
    """
    cells, firsts, cell = np.unique(keys, return_index=True, return_inverse=True)
    is_commonest = outcomes == np.bincount(outcomes, counts).argmax()
    sizes, hits = np.bincount(cell, counts), np.bincount(cell, counts * is_commonest)
    columns = [column[firsts] for column in hashes]
    lines = [np.unique(cells - column, return_inverse=True)[1] for column in columns]
    has_neighbour = np.any([np.bincount(line)[line] > 1 for line in lines], axis=0)
    is_mixed = (hits > 0) & (hits < sizes)
    if has_neighbour.mean() < 0.9 and sizes[is_mixed].sum() < 0.9 * sizes.sum():
        return 0.0
    divisor = float(np.gcd.reduce(np.append(hits, sizes).astype(np.int64)))
    if counts.max() >= _ROUND_COUNTS * divisor:
        divisor = 1.0
    if len(cells) < _FEW_CELLS:
        return divisor
    rates = _additive_rates(columns, hits, sizes)
    residuals, variances = hits - sizes * rates, sizes * rates * (1 - rates)
    spreads = []
    for column, line in zip(columns, lines):
        freedom = len(cells) - line.max() - len(np.unique(column))
        if freedom >= _FEW_CELLS // 4:
            shifts = np.bincount(line, residuals) / np.bincount(line, variances)
            spread = np.square(residuals - variances * shifts[line]) / variances
            spreads.append((spread.sum() / freedom, freedom))
    if not spreads:
        return divisor
    least, freedom = min(spreads)
    error = math.sqrt(2 / freedom)
    excess = float(np.mean([s for s, _ in spreads if s <= least * (1 + 8 * error)]))
    if excess < divisor * (1.1 + 2 * error):
        return divisor
    # With few cases of each description, it is safer to take each description for one.
    return excess * (1 + 2 * error) if sizes.mean() > 8 * excess else 0.0


def _additive_rates(columns: Sequence[Array], hits: Array, sizes: Array) -> Array:
    """Fit a logistic model with a term for each value of each column, one column at a time."""
    codes = [np.unique(column, return_inverse=True)[1] for column in columns]
    logits, rates = np.zeros(len(hits)), np.full(len(hits), 0.5)
    for values in codes * 12:
        slopes = np.bincount(values, sizes * rates * (1 - rates))
        logits += (np.bincount(values, hits - sizes * rates) / slopes).clip(-1, 1)[values]
        rates = 1 / (1 + np.exp(-logits.clip(-9, 9)))
    return rates
