"""Models that the solver has returned, kept as one bit column per literal."""

from __future__ import annotations

import struct
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import and_, or_

import numpy as np

from abslogic.formula import Formula
from abslogic.formula.kleene import kleene
from abslogic.formula.nodes import Connective
from abslogic.formula.recursion import fold
from abslogic.logic.solver import Solver

_MOST_MODELS = 2048
_MOST_BYTES = 32 * 2**20
# Storing a model costs several solves. So models are stored in runs, and a run must be earned:
# at first by hits, and later by enough solves that more models could have saved.
_RUN = 32
_EARLY_MODELS = 384
_SOLVES_PER_MODEL = 32
_REVOCABLE = 16


class Models:
    """A cache of models of the premises, in a ring buffer. A goal that one satisfies needs no solver.

    A set of models is an int. A model says nothing of variables made after it: neither of their
    literals has its bit.
    """

    def __init__(self, atoms: Mapping[Formula, int]) -> None:
        self._atoms = atoms
        self._random = np.random.default_rng(0)
        self._size = self._width = 0
        self._bytes = bytearray()  # `_width` bytes for each literal from -size to size
        self._filled = self._valid = 0
        self._broken: dict[int, int] = {}  # for each recent premise, the models that may break it
        self.parts: dict[int, int] = {}  # for each literal, its independent part of the premises
        self._stored = self._lost = self._hits = self._offers = 0

    def any(self, literals: Sequence[int], rest: Sequence[tuple[Formula, bool]]) -> bool:
        """Whether some model has all these literals, and gives the rest their signs."""
        fitting = self._valid
        for literal in literals:
            fitting &= self._column(literal)
        for formula, positive in rest:
            fitting &= fitting and self._truth(formula)[not positive]
        if fitting or (self.parts and not rest and self._in_each_part(literals)):
            self._hits += 1
            return True
        return False

    def _in_each_part(self, literals: Sequence[int]) -> bool:
        """Tell whether each independent part of the premises has a model with its literals."""
        by_part: dict[int | None, int] = {}
        for literal in literals:
            part = self.parts.get(literal)
            by_part[part] = by_part.get(part, self._valid) & self._column(literal)
        return bool(by_part) and None not in by_part and all(by_part.values())

    def lacking(self, literals: Sequence[int], wanted: Sequence[int]) -> list[int]:
        """Those of the wanted literals that no model has together with all the first ones."""
        fitting = reduce(and_, map(self._column, literals), self._valid)
        return [literal for literal in wanted if not fitting & self._column(literal)]

    def unseen(self) -> list[int]:
        """The literals that no stored model has."""
        rows = np.flatnonzero(~self._matrix().any(axis=1)) - self._size
        return [literal for literal in rows.tolist() if self._column(-literal)]

    def restrict(self, serial: int, formula: Formula) -> None:
        """Set aside the models that may break a new premise."""
        self._broken[serial] = self._filled and self._filled & ~self._truth(formula)[0]
        if len(self._broken) > _REVOCABLE:
            lost = self._filled & self._broken.pop(next(iter(self._broken)))
            self._filled ^= lost
            self._lost += lost.bit_count()
        self._valid &= ~self._broken[serial]
        self.parts = {}

    def release(self, serial: int) -> None:
        """Take back the models that only a forgotten premise had ruled out."""
        if self._broken.pop(serial, 0):
            self._valid = self._filled & ~reduce(or_, self._broken.values(), 0)

    def _column(self, literal: int) -> int:
        """Give the models in which a literal is true."""
        start = (self._size + literal) * self._width
        return _from_bytes(self._bytes[start : start + self._width], "little") if start >= 0 else 0

    def _truth(self, formula: Formula) -> tuple[int, int]:
        """Find the models in which the formula is surely true, and those where it is surely false."""
        return fold(formula, kleene, self._leaf_truth)

    def _leaf_truth(self, formula: Formula) -> tuple[int, int] | None:
        literal = self._atoms.get(formula)
        if literal is not None:
            return self._column(literal), self._column(-literal)
        return None if isinstance(formula, Connective) else (0, 0)

    def offer(self, solver: Solver) -> None:
        """Keep the solver's model if that is likely to pay."""
        self._offers += 1
        if not self._stored % _RUN:
            earned = min(2 * self._hits, _EARLY_MODELS + self._lost)
            earned += self._offers // _SOLVES_PER_MODEL
            if self._stored and self._stored + _RUN > earned:  # the first run is free
                return
        self.keep(solver)

    def keep(self, solver: Solver) -> None:
        """Store the solver's model, and steer it to a different one."""
        model = solver.model()
        self._store(np.frombuffer(struct.pack(f"{len(model)}i", *model), np.int32) > 0)
        if self._stored % _RUN:
            # Half of the variables get a random phase, and the rest keep their last.
            draws = np.frombuffer(self._random.bytes(len(model)), np.int8)
            (chosen,) = np.nonzero(draws & 1)
            model = np.where(draws[chosen] < 0, -1 - chosen, chosen + 1).tolist()
        solver.prefer(model)  # between runs, a real model is the quickest place to start from

    def _store(self, true: np.ndarray) -> None:
        """Write a model over the oldest slot."""
        count = len(true)
        if count > self._size or not self._width or self._stored == 8 * self._width:
            self._resize(max(self._size, count + count // 8))
        slot = self._stored % (8 * self._width)
        self._valid &= ~(1 << slot)
        self._filled &= ~(1 << slot)
        self._broken = {serial: models & ~(1 << slot) for serial, models in self._broken.items()}
        cells = self._matrix()[self._size - count : self._size + count + 1, slot // 8]
        bits = np.concatenate([~true[::-1], [False], true]).view(np.uint8) << slot % 8
        cells[:] = cells & np.uint8(255 - (1 << slot % 8)) | bits
        self._filled |= 1 << slot
        self._valid |= 1 << slot
        self._stored += 1

    def _matrix(self) -> np.ndarray:
        return np.frombuffer(self._bytes, np.uint8).reshape(2 * self._size + 1, self._width)

    def _resize(self, size: int) -> None:
        """Short columns are quicker to read, so they grow with the number of models."""
        width = max(
            1, min(self._stored // 8 + 16, _MOST_MODELS // 8, _MOST_BYTES // (2 * size + 1))
        )
        old, filled, valid = self._matrix()[:, :width], self._filled, self._valid
        self._filled = self._valid = 0  # an interrupt must not leave them over a blank store
        start = size - self._size
        self._size, self._width, self._bytes = size, width, bytearray((2 * size + 1) * width)
        self._matrix()[start : start + len(old), : old.shape[1]] = old
        self._filled = filled & (1 << 8 * width) - 1
        self._valid = valid & self._filled


_from_bytes = int.from_bytes
