"""Bodies of opposing rules, which a learned body must not follow from."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from abslogic.argumentation.specificity import BackgroundTheory
from abslogic.formula import Formula
from abslogic.formula.rewrite import conjuncts
from abslogic.formula.rules import Literal
from abslogic.induction.literals import Literals
from abslogic.table.bits import Array


class Obstacles:
    """A set of such bodies. Each acts as a negative example of which only some things are known.

    `matrix[i, j]` says whether obstacle i entails the pool's literal j. It is filled in on demand,
    since both the obstacles and the pool grow.
    """

    def __init__(self, pool: Literals, knowledge: BackgroundTheory) -> None:
        self._pool = pool
        self._knowledge = knowledge
        self._bodies: list[Formula] = []
        self._matrix = np.zeros((0, 0), bool)
        self._rows = self._columns = 0  # how much of the matrix is filled in
        self._members: dict[str, list[int]] = {}
        self._known: dict[frozenset[Literal], list[bool]] = {}

    def __len__(self) -> int:
        return len(self._bodies)

    def add(self, body: Formula) -> int:
        self._bodies.append(body)
        return len(self._bodies) - 1

    @property
    def matrix(self) -> Array:
        rows, columns = len(self._bodies), len(self._pool.literals)
        if (rows, columns) != (self._rows, self._columns):
            for index in range(self._columns, columns):
                self._members.setdefault(self._group(self._pool.literals[index]), []).append(index)
            height, width = self._matrix.shape
            if rows > height or columns > width:
                more = (0, max(2 * rows - height, 0)), (0, max(columns + 64 - width, 0))
                self._matrix = np.pad(self._matrix, more)
            for row in range(0 if columns > self._columns else self._rows, rows):
                self._fill(row, self._columns if row < self._rows else 0)
            self._rows, self._columns = rows, columns
        return self._matrix[:rows, :columns]

    def _group(self, literal: Literal) -> str:
        return self._knowledge.groups.get(literal.column, literal.column)

    def _fill(self, row: int, start: int) -> None:
        """Fill in one obstacle's row from the literal at `start`.

        K links attributes only within a group, so each group of a conjunction is asked on its own.
        """
        body, pool = self._bodies[row], self._pool.literals
        literals = [Literal.of(part) for part in conjuncts(body)]
        if not all(literals):
            allows = self._knowledge.allows
            entailed = [not allows(body >> literal.formula, False) for literal in pool[start:]]
            self._matrix[row, start : len(pool)] = entailed
            return
        parts: dict[str, list[Literal]] = {group: [] for group in self._knowledge.groups.values()}
        for literal in filter(None, literals):
            parts.setdefault(self._group(literal), []).append(literal)
        for group, stated in parts.items():
            indices = self._members.get(group, [])
            if indices and indices[-1] >= start:
                known = self._known.setdefault(frozenset([*stated, Literal(group, "", "")]), [])
                known += self._knowledge.entailed(stated, [pool[i] for i in indices[len(known) :]])
                self._matrix[row, indices] = known

    def attack(self, body: Sequence[int]) -> Array:
        """Which obstacles entail all these literals."""
        return np.asarray(self.matrix[:, body].all(axis=1))
