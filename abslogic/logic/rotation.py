"""Model rotation: one model shows many premises of a conflict to be needed, with no solver."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

Clauses = Sequence[Sequence[int]]


class Rotation:
    """A valuation that breaks only one premise proves it needed. Flips lead to more of those."""

    def __init__(self, fixed: Iterable[Sequence[int]], premises: Mapping[int, Clauses]) -> None:
        self._clauses = [(0, clause) for clause in fixed]
        self._clauses_of: dict[int, range] = {}
        for selector, clauses in premises.items():
            self._clauses_of[selector] = range(
                len(self._clauses), len(self._clauses) + len(clauses)
            )
            self._clauses += [(selector, clause) for clause in clauses]
        self._containing: dict[int, list[int]] = defaultdict(list)
        for index, (_, clause) in enumerate(self._clauses):
            for literal in set(clause):
                self._containing[literal].append(index)
        self._visited: set[int] = set()

    def needed(self, model: Sequence[int], broken: int, dropped: Container[int]) -> Iterator[int]:
        """From a model of all the premises but `broken` and `dropped`, others that are needed."""
        true = {literal for literal in model if literal > 0}

        def violated(among: Iterable[int]) -> list[int]:
            return [
                index
                for index in among
                if self._clauses[index][0] not in dropped
                and not any((abs(x) in true) == (x > 0) for x in self._clauses[index][1])
            ]

        start = violated(self._clauses_of[broken])
        # Each entry: the variable that was flipped to get here, and the flips still to try.
        stack = [(0, iter(self._clauses[start[0]][1]))] if len(start) == 1 else []
        while stack:
            literal = next(stack[-1][1], None)
            if literal is None:
                true ^= {stack.pop()[0]}
                continue
            true ^= {abs(literal)}
            failing = violated(self._containing[-literal])
            if len(failing) == 1 and failing[0] not in self._visited:
                self._visited.add(failing[0])
                selector, clause = self._clauses[failing[0]]
                stack.append((abs(literal), iter(clause)))
                if selector:
                    yield selector
            else:
                true ^= {abs(literal)}
