"""Models that the solver has returned, kept as one bit column per literal."""

from __future__ import annotations

import struct
from collections.abc import Mapping, Sequence

import numpy as np

from abslogic.formula import And, Formula, Iff, Implies, Not, Or, Xor
from abslogic.formula.kleene import kleene
from abslogic.logic.solver import Solver

_MOST_MODELS = 2048
_MOST_BYTES = 32 * 2**20
_FIRST_CREDIT = 64


class Models:
    """A ring of models of the premises. A goal that one of them satisfies needs no solver.

    A model says nothing of variables made after it: neither of their literals has its bit.
    """

    def __init__(self, atoms: Mapping[Formula, int]) -> None:
        self._atoms = atoms
        self._random = np.random.default_rng(0)
        self._bytes = np.zeros((0, 0), np.uint8)  # rows 2v and 2v + 1 are v and its negation
        self._columns: dict[int, int] = {}
        self._valid = 0
        self._stored = 0
        # Storing a model costs several solves, so it goes on only while the store is of use.
        self._hits = 0
        self._offers = 0

    def any(self, literals: Sequence[int], rest: Sequence[tuple[Formula, bool]]) -> bool:
        found, columns = self._valid, self._columns
        for literal in literals:
            found &= columns.get(literal) or self._column(literal)
        for formula, positive in rest:
            found &= found and self._truth(formula, {})[not positive]
        if found:
            self._hits += 1
            return True
        return False

    def restrict(self, formula: Formula) -> None:
        """Keep only the models of a new premise."""
        self._valid &= self._valid and self._truth(formula, {})[0]

    def _column(self, literal: int) -> int:
        row = 2 * literal if literal > 0 else 1 - 2 * literal
        known = row < len(self._bytes)
        column = int.from_bytes(self._bytes[row].data, "little") if known else 0
        self._columns[literal] = column
        return column

    def _truth(self, formula: Formula, done: dict[Formula, tuple[int, int]]) -> tuple[int, int]:
        """The models in which the formula is surely true, and those in which it is surely false."""
        literal = self._atoms.get(formula)
        if literal is not None:
            return self._column(literal), self._column(-literal)
        if not isinstance(formula, Not | And | Or | Implies | Iff | Xor):
            return 0, 0
        if formula not in done:
            done[formula] = kleene(formula, [self._truth(part, done) for part in formula.parts])
        return done[formula]

    def offer(self, solver: Solver) -> None:
        """Store the solver's model if that is likely to pay, and steer it to a different one."""
        self._offers += 1
        if self._stored > _FIRST_CREDIT + self._hits // 4 + self._offers // 64:
            return
        model = solver.model()
        size = len(model)
        true = np.frombuffer(struct.pack(f"{size}i", *model), np.int32) > 0
        if 2 * size + 2 > len(self._bytes):
            self._grow(size + size // 4)
        slot = self._stored % (8 * self._bytes.shape[1])
        self._valid &= ~(1 << slot)
        self._columns = {}
        bits = self._bytes[2 : 2 * size + 2, slot // 8]
        fresh = np.stack([true, ~true], axis=1).ravel().view(np.uint8) << (slot % 8)
        bits[:] = bits & np.uint8(255 - (1 << slot % 8)) | fresh
        self._valid |= 1 << slot
        self._stored += 1
        variables = np.arange(1, size + 1)
        bias = self._random.random()
        solver.prefer(np.where(self._random.random(size) < bias, variables, -variables).tolist())

    def _grow(self, variables: int) -> None:
        rows = 2 * variables + 2
        width = max(1, min(_MOST_MODELS // 8, _MOST_BYTES // rows))
        old = self._bytes[:, :width]
        self._bytes = np.zeros((rows, width), np.uint8)
        self._bytes[: len(old), : old.shape[1]] = old
        self._valid &= (1 << 8 * width) - 1
