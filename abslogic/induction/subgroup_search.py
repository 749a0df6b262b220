"""Candidates for unusual subgroups, by a beam search. Nothing here decides what is reported."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import combinations

import numpy as np

from abslogic.deadline import Deadline
from abslogic.induction.dependence import Dependence
from abslogic.induction.subgroup_kernel import best_additions, surprises, tally
from abslogic.induction.subgroup_literals import Selectors
from abslogic.table.bits import Array, Bits

Body = tuple[int, ...]

_EXHAUSTIVE_WORDS = 2**26  # all pairs of literals are tried if that reads no more
_WIDTH = 24


class Search:
    """The search for one head. `bodies` are the candidates, the shortest first."""

    def __init__(
        self, selectors: Selectors, dependence: Dependence, positives: Bits, negatives: Bits
    ) -> None:
        self.positives, self.negatives = positives, negatives
        self._selectors, self._dependence = selectors, dependence
        self._planes = self._within(positives | negatives)
        self._whole = self.whole(positives | negatives)
        self._worths: dict[Body, tuple[float, int]] = {}
        self._extended: set[Body] = set()

    def _within(self, rows: Bits) -> tuple[Array, Array, Array]:
        planes = self._dependence.planes & rows
        return planes & self.positives, planes & self.negatives, self._dependence.scales

    def whole(self, rows: Bits) -> Array:
        """Count the positives and the negatives among some rows."""
        *sides, scales = self._within(rows)
        return np.bitwise_count(sides).sum(axis=2) @ scales  # type: ignore[no-any-return]

    def counts(self, bodies: Array, rows: Bits) -> Array:
        """Count them under each of some `padded` bodies."""
        return tally(self._selectors.matrix, bodies, *self._within(rows))  # type: ignore[no-any-return]

    def candidates(self, longest: int, width: int, heads: int, deadline: Deadline) -> list[Body]:
        """Every literal, and the longer bodies that the search meets, the shortest first."""
        matrix, width = self._selectors.matrix, max(width, _WIDTH)
        singles: list[Body] = [(literal,) for literal in range(len(matrix))]
        work = len(matrix) * matrix.size * len(self._dependence.scales) * heads
        beam = singles if work <= _EXHAUSTIVE_WORDS else self._promising(singles, 2 * width)
        for length in range(2, longest + 1):
            self._extend(beam, deadline)
            # Each literal of a good body gets the chance to be exchanged for a better one.
            for _ in range(2):
                best = self._best(length, width // 3)
                self._extend((p for b in best for p in combinations(b, length - 1)), deadline)
            if not (beam := self._best(length, width)):
                break
        return sorted({*singles, *self._worths, *self._extended}, key=lambda b: (len(b), b))

    def _promising(self, singles: list[Body], most: int) -> list[Body]:
        """The best literals, with a turn for each attribute and side before any has a second."""
        counts = self.counts(padded(singles), self.positives | self.negatives)
        sides = sides_of(counts, self._whole)
        order = np.argsort(-surprises(counts, self._whole, sides), kind="stable")
        kinds = (2 * self._selectors.attributes + sides)[order].tolist()
        return [singles[index] for index in order[_in_turns(kinds)[:most]]]

    def _best(self, length: int, most: int) -> list[Body]:
        """The best bodies of a length, likewise in turns for each set of attributes and side."""
        worths, attributes = self._worths, self._selectors.attributes.tolist()
        bodies = sorted((b for b in worths if len(b) == length), key=lambda b: -worths[b][0])
        bodies = bodies[: 4 * most]
        kinds = [(worths[b][1], *sorted(attributes[literal] for literal in b)) for b in bodies]
        return [bodies[index] for index in _in_turns(kinds)[:most]]

    def _extend(self, bodies: Iterable[Body], deadline: Deadline) -> None:
        matrix, costs = self._selectors.matrix, self._selectors.costs
        for body in bodies:
            if body in self._extended:
                continue
            deadline.check()
            self._extended.add(body)
            indices = np.array(body)
            added, worths = best_additions(matrix, indices, costs, self._planes, self._whole)
            for side, literal in enumerate(added.tolist()):
                if literal >= 0:
                    worth = float(worths[side] - costs[indices].sum())
                    self._worths[tuple(sorted([*body, literal]))] = worth, side


def _in_turns(kinds: Iterable[object]) -> Array:
    """Order places so that the first of every kind comes before the second of any."""
    seen: dict[object, int] = {}
    turns = []
    for kind in kinds:
        seen[kind] = seen.get(kind, 0) + 1
        turns.append(seen[kind])
    return np.argsort(turns, kind="stable")


def padded(bodies: list[Body]) -> Array:
    longest = max(map(len, bodies))
    return np.array([body + (-1,) * (longest - len(body)) for body in bodies])


def sides_of(counts: Array, whole: Array) -> Array:
    """0 for each group whose rate is above that of the whole, and 1 if it is below."""
    return (counts[:, 0] * whole[1] < counts[:, 1] * whole[0]).astype(np.int64)  # type: ignore[no-any-return]
