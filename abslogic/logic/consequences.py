"""What follows from each literal by the clauses of two literals, kept as one int per literal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from abslogic.logic.components import strong_components
from abslogic.logic.solver import Clause, holds_in

_MOST_BITS = 8 * 32 * 2**20
_MOST_RECENT = 16
_FEW_OPEN = 0.1
# Repairs are paid for in clauses looked at. Each goal earns a little, and a settled one more.
_MOST_CREDIT = 1000
_MOST_PER_GOAL = 100
_EARNED_BY_ASKING, _EARNED_BY_SETTLING = 0.1, 8


def is_worth_closing(size: int, clauses: Sequence[Clause]) -> bool:
    """Whether enough of the clauses are binary, and a closure over `size` variables would fit."""
    return 2 * size**2 <= _MOST_BITS and 4 * [*map(len, clauses)].count(2) >= len(clauses)


class Consequences:
    """Settles goals that are sets of literals, by the transitive closure of binary implications.

    A goal is impossible if one of its literals implies the negation of another. Otherwise its
    consequences are written over one known model. That breaks no binary clause, and each longer
    clause that it may break is repaired by assuming one more literal.

    A *state* is an int with three fields, so that assuming a literal is one `|`. From the lowest
    bit, they are the long clauses that have lost the literal by which the model satisfies them,
    the long clauses that are satisfied, and the implied literals. Equivalent literals share a bit.

    Args:
        size: The highest variable.
        clauses: The clauses, which can never be taken back. Those of `add` can.
        model: A model of them. Without one, no goal is found to be possible.

    Attributes:
        is_complete: Whether it has the clauses of every premise that was added.
    """

    def __init__(self, size: int, clauses: Iterable[Clause], model: Sequence[int] | None) -> None:
        self._size = size
        # In a list by literal, a negative one counts from the end.
        implied: list[list[int]] = [[] for _ in range(2 * size + 1)]
        units: list[int] = []
        long: list[Clause] = []
        for clause in clauses:
            if len(clause) == 2:
                first, second = clause
                implied[-first].append(second)
                implied[-second].append(first)
            elif len(clause) == 1:
                units += clause
            else:
                long.append(clause)
        if model is None or 2 * size * (size + 3 * len(long)) > _MOST_BITS:
            model, long = None, []
        self._has_model = model is not None
        self._true = {v if holds_in(model or (), v) else -v for v in range(1, size + 1)}
        self._width = len(long)
        self._close(implied, long)
        self._forced = 0
        for literal in units:
            self._forced |= self._states[literal]
        self._denials = self._negations(self._true)
        self._long = [*map(self._negations, long)]
        self._lost, self._clause_fields = (1 << len(long)) - 1, (1 << 2 * len(long)) - 1
        self._credit: float = _MOST_CREDIT
        self._open = 0.0
        self._recent: dict[int, list[int] | None] = {}
        self._recent_clauses: list[int] = []
        self.is_complete = True

    def _close(self, implied: list[list[int]], long: list[Clause]) -> None:
        """Work out each literal's state. Bits are given out in that order, which keeps ints short."""
        self._states = states = [0] * len(implied)
        self._places = places = [0] * len(implied)
        self._literals = [0] * (2 * len(long))  # one for each place
        for index, clause in enumerate(long):
            satisfied = 1 << len(long) + index
            for literal in clause:
                states[literal] |= satisfied
            states[-next(filter(self._true.__contains__, clause))] |= 1 << index
        literals = range(-self._size, self._size + 1)
        for place, component in enumerate(strong_components(literals, implied), 2 * len(long)):
            state = 1 << place
            for literal in component:
                if states[literal]:
                    state |= states[literal]
                for other in implied[literal]:
                    state |= states[other]
            for literal in component:
                states[literal], places[literal] = state, place
            self._literals.append(literal)

    def _negations(self, literals: Iterable[int]) -> int:
        """Give the bits that a state has if it implies that these literals are false."""
        return sum([1 << place for place in {self._places[-literal] for literal in literals}])

    def add(self, serial: int, clauses: Sequence[Clause] | None) -> None:
        """Take in a further premise. With None for its clauses, no goal is found to be possible."""
        if (
            clauses is None
            or len(clauses) + len(self._recent_clauses) > _MOST_RECENT
            or any(abs(literal) > self._size for clause in clauses for literal in clause)
        ):
            self._recent[serial], self.is_complete = None, False
        else:
            self._recent[serial] = negated = [*map(self._negations, clauses)]
            self._recent_clauses += negated

    def remove(self, serial: int) -> bool:
        """Take back a premise, and tell whether that could be done."""
        if serial not in self._recent:
            return False
        del self._recent[serial]
        self._recent_clauses = [c for clauses in self._recent.values() for c in clauses or ()]
        self.is_complete = None not in self._recent.values()
        return True

    def rule_out(self, literal: int) -> None:
        """Note a literal that is impossible, whatever is taken back."""
        if abs(literal) <= self._size and (state := self._assume([-literal])):
            self._forced = state

    def possible(self, literals: Sequence[int]) -> bool | None:
        """Whether the clauses have a model with these literals, or None if that takes a search."""
        state = self._assume(literals)
        if not state:
            return None if state is None else False
        self._credit += _EARNED_BY_ASKING
        self._open += 1
        if not (self._has_model and self.is_complete) or self._credit < 0:
            return None
        verdict = self._repair(state)
        if verdict is not None:
            self._open -= 1 + _FEW_OPEN
            if self._credit < _MOST_CREDIT:
                self._credit += _EARNED_BY_SETTLING
        return verdict

    def repairs_most(self) -> bool:
        return self._open < 8

    def _assume(self, literals: Sequence[int]) -> int | None:
        """Give the state of these literals: 0 if they conflict, and None if one is too new."""
        state, states, places, size = self._forced, self._states, self._places, self._size
        for literal in literals:
            if abs(literal) > size:
                return None
            state |= states[literal]
            # By contraposition, any conflict among the consequences comes back to the literal.
            if state >> places[-literal] & 1:
                return 0
        return state

    def _repair(self, state: int) -> bool | None:
        """Satisfy the broken clauses, the tightest first, and never go back on a choice."""
        has_chosen, floor = False, self._credit - _MOST_PER_GOAL
        while self._credit > floor:
            options = self._tightest(state)
            if options is None:
                return True
            if not options:
                return None if has_chosen else False
            place = (options & self._denials or options).bit_length() - 1
            literal = -self._literals[place]
            if self._states[literal] >> place & 1:  # it implies its own negation
                literal = -literal
                self.rule_out(-literal)
            elif options.bit_count() > 1:
                has_chosen = True
            state |= self._states[literal]
        return None

    def _tightest(self, state: int) -> int | None:
        """Find the broken clause with the fewest literals left, and give their `_negations`."""
        fields = state & self._clause_fields
        broken = fields & self._lost & ~(fields >> self._width)
        tightest, fewest = None, self._size * 2
        while broken:
            self._credit -= 1
            index = broken.bit_length() - 1
            broken ^= 1 << index
            clause = self._long[index]
            options = clause ^ clause & state
            if (count := options.bit_count()) < 2:
                return options
            if count <= fewest:
                tightest, fewest = options, count
        if tightest is None:
            for clause in self._recent_clauses:
                options = clause ^ clause & state
                if not (options & self._denials or self._implies_any(state, options)):
                    return options
        return tightest

    def _implies_any(self, state: int, negations: int) -> bool:
        while negations:
            place = negations.bit_length() - 1
            if state >> self._places[-self._literals[place]] & 1:
                return True
            negations ^= 1 << place
        return False
