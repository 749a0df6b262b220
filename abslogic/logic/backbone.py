"""The literals that hold in every model, under assumptions that change from call to call.

A literal is not forced if some model lacks it, so models are kept. Under new assumptions each is
repaired: wherever it breaks a clause, it takes over a value from one model that fits. That ends, at
the latest in that model itself. All are repaired at once, one bit each.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence
from itertools import chain

lazy import numpy as np

from abslogic.logic.reasoner import Reasoner

_MOST_MODELS = 4096


class Backbones:
    """Finds backbones with a reasoner that has no guards, and that gains no premises."""

    def __init__(self, reasoner: Reasoner) -> None:
        self.reasoner = reasoner
        self._size = self._count = 0  # of the variables and of the models that are kept
        self._true: list[int] = []  # for each variable, the models in which it is true
        self._unpacked: list[list[int]] = []  # models that are not among those yet
        self._containing: list[list[list[int]]] = []
        self._last: tuple[set[int], set[int]] = set(), set()  # assumptions, and what they force

    def forced(self, literals: Iterable[int], assumed: Sequence[int] = ()) -> set[int] | None:
        """Give those of the literals, or their negations, that are forced. None means no model."""
        solver = self.reasoner.solver()
        if not solver.solve(assumed):
            return None
        model = solver.model()
        model += range(-len(model) - 1, -self.reasoner.encoder.size - 1, -1)
        candidates = {model[abs(literal) - 1] for literal in literals}
        forced = candidates & self._last[1] if self._last[0].issubset(assumed) else set()
        denials = [-literal for literal in self._unwitnessed(candidates - forced, model, assumed)]
        solver.prefer(denials)
        while denials:
            denial = denials.pop()
            if solver.solve([*assumed, denial]):
                other = solver.model()
                other += model[len(other) :]
                denials = [literal for literal in denials if other[abs(literal) - 1] != literal]
                self._unpacked.append(other)
                del self._unpacked[_MOST_MODELS:]
            else:
                forced.add(-denial)
        self._last = set(assumed), forced
        return forced

    def _unwitnessed(
        self, literals: set[int], model: list[int], assumed: Sequence[int]
    ) -> list[int]:
        """Keep those of the model's literals that all the kept models have, once repaired."""
        encoder = self.reasoner.encoder
        if encoder.arithmetic or encoder.size != self._size or self._count > _MOST_MODELS:
            self._size, self._count, self._unpacked, self._containing = encoder.size, 0, [], []
            self._true = [0] * (self._size + 1)
        if self._unpacked:
            self._pack()
        if not self._count:
            return sorted(literals, key=abs)
        count, self._count = self._count, 0  # an interrupt must not leave them half repaired
        true, self._true = self._true, [0] * (self._size + 1)
        everything = (1 << count) - 1
        self._repair(true, everything, model, assumed)
        self._count, self._true = count, true
        return sorted(
            [x for x in literals if true[abs(x)] == (everything if x > 0 else 0)], key=abs
        )

    def _pack(self) -> None:

        models, self._unpacked = self._unpacked, []
        rows = [np.frombuffer(array("i", model), np.int32) > 0 for model in models]
        columns = np.packbits(np.array(rows).T, axis=1, bitorder="little")
        width, octets = columns.shape[1], columns.tobytes()
        new = (
            int.from_bytes(octets[at : at + width], "little") for at in range(0, len(octets), width)
        )
        self._true[1:] = [old << len(models) | bits for old, bits in zip(self._true[1:], new)]
        self._count += len(models)

    def _repair(
        self, true: list[int], everything: int, model: list[int], assumed: Sequence[int]
    ) -> None:
        if not self._containing:
            containing: list[list[list[int]]] = [[] for _ in range(2 * self._size + 1)]
            for clause in chain(self.reasoner.encoder.definitions, *self.reasoner.clauses.values()):
                for literal in clause:
                    containing[literal].append(clause)
            self._containing = containing
        waiting = [[literal] for literal in assumed]
        while waiting:
            broken = everything
            for literal in (clause := waiting.pop()):
                broken &= ~true[literal] if literal > 0 else true[-literal]
                if not broken:
                    break
            else:
                literal = next(x for x in clause if model[abs(x) - 1] == x)
                true[abs(literal)] ^= broken
                waiting += self._containing[-literal]
