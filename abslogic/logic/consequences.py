"""What follows from each literal by the clauses of two literals, kept as one int per literal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain

from abslogic.deadline import Deadline
from abslogic.logic.components import strong_components
from abslogic.logic.solver import Clause, holds_in

_FEWEST_VARIABLES = 200  # with fewer, stored models and the solver are as quick
_MOST_BITS = 8 * 32 * 2**20
_MOST_RECENT = 16  # clauses, each of which every repair must look at
# The credit is how many clauses repairs may still look at, so that failing ones soon stop.
# Each goal adds a little to it, and a settled one more.
_MOST_CREDIT, _MOST_PER_GOAL = 1000, 100
_EARNED_BY_ASKING, _EARNED_BY_SETTLING = 0.1, 16
# The lead rises by 1 for a goal that a repair settles, and falls by 10 for one left to the solver.
# It is bounded, so that it tells of recent goals.
_SETTLED_PER_LEFT, _MOST_LEAD = 10, 200
_MOST_LEFT_SHARE = 0.8  # of all goals, beyond which the closure is not worth asking


def is_worth_closing(size: int, clauses: Sequence[Clause]) -> bool:
    """Whether a quarter of the clauses are binary, and a closure over `size` variables would fit."""
    lengths = [*map(len, clauses)]
    binary = lengths.count(2)
    long = len(lengths) - binary - lengths.count(1)
    bits = 2 * (size + long) ** 2 + 2 * size * long
    return size >= _FEWEST_VARIABLES and 4 * binary >= len(lengths) and bits <= _MOST_BITS


class Consequences:
    """Settles goals that are sets of literals, by the transitive closure of binary implications.

    A goal is impossible if one of its literals implies the negation of another. Otherwise its
    consequences are written over one known model. That breaks no binary clause, and each longer
    clause that it may break is repaired by assuming one more literal.

    A *state* is an int with three fields, so that assuming a literal is one `|`. From the lowest
    bit, they are the long clauses that have lost the literal by which the model satisfies them,
    the long clauses that are satisfied, and the implied literals. Equivalent literals share a bit.

    Args:
        deadline: The time limit for making the closure.
        size: The highest variable.
        clauses: The clauses, which can never be taken back. Those of `add` can.
        model: A model of them.
    """

    def __init__(
        self, deadline: Deadline, size: int, clauses: Iterable[Clause], model: Sequence[int]
    ) -> None:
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
        self._true = {v if holds_in(model, v) else -v for v in range(1, size + 1)}
        self._width = len(long)
        self._close(implied, long, deadline)
        self._forced = 0
        for literal in units:
            self._forced |= self._states[literal]
        self._denials = self._negations(self._true)
        self._long = [*map(self._negations, long)]
        self._lost, self._clause_fields = (1 << len(long)) - 1, (1 << 2 * len(long)) - 1
        self._credit: float = _MOST_CREDIT
        self._lead = _MOST_LEAD
        self._asked = self._left = 0
        # The premises that came later: those with their clauses' `_negations`, and the others.
        self._recent: dict[int, list[int]] = {}
        self._recent_clauses: list[int] = []
        self._unread: set[int] = set()
        self._has_met_new_variable = False

    def _close(self, implied: list[list[int]], long: list[Clause], deadline: Deadline) -> None:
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
            deadline.check()
            state = 1 << place
            for literal in component:
                if states[literal]:
                    state |= states[literal]
                for other in implied[literal]:
                    state |= states[other]
            for literal in component:
                states[literal], places[literal] = state, place
            self._literals.append(component[0])

    def _negations(self, literals: Iterable[int]) -> int:
        """Give the bits that a state has if it implies that these literals are false."""
        return sum([1 << place for place in {self._places[-literal] for literal in literals}])

    def add(self, serial: int, clauses: Sequence[Clause] | None) -> None:
        """Take in a further premise. With None for its clauses, repairs stop while it is there."""
        if (
            clauses is None
            or len(clauses) + len(self._recent_clauses) > _MOST_RECENT
            or any(abs(literal) > self._size for clause in clauses for literal in clause)
        ):
            self._unread.add(serial)
        else:
            self._recent[serial] = [*map(self._negations, clauses)]
            self._recent_clauses += self._recent[serial]

    def remove(self, serial: int) -> bool:
        """Take back a premise, and tell whether that could be done."""
        if serial in self._unread:
            self._unread.remove(serial)
        elif self._recent.pop(serial, None) is not None:
            self._recent_clauses = [*chain.from_iterable(self._recent.values())]
        else:
            return False
        return True

    @property
    def is_outdated(self) -> bool:
        """Whether a new closure would cover premises or variables that this one does not."""
        return self._has_met_new_variable or bool(self._unread)

    @property
    def pays(self) -> bool:
        """Whether it has settled enough of the goals to be worth asking."""
        return self._left <= _MOST_LEFT_SHARE * self._asked

    @property
    def repairs_most(self) -> bool:
        """Whether repairs have lately settled nearly all the goals that reached them."""
        return self._lead > 0

    def rule_out(self, literal: int) -> None:
        """Note a literal that is impossible, whatever is taken back."""
        if abs(literal) <= self._size and (state := self._assume([-literal])):
            self._forced = state

    def possible(self, literals: Sequence[int], *, is_whole: bool) -> bool | None:
        """Whether the clauses have a model with these literals, or None if that takes a search.

        Literals that are not the whole goal can only show it to be impossible.
        """
        self._asked += 1
        state = self._assume(literals)
        if state == 0:
            return False
        if state and is_whole and not self._unread:
            self._credit += _EARNED_BY_ASKING
            if self._credit > 0 and (verdict := self._repair(state)) is not None:
                if self._credit < _MOST_CREDIT:
                    self._credit += _EARNED_BY_SETTLING
                if self._lead < _MOST_LEAD:
                    self._lead += 1
                return verdict
        self._left += 1
        if self._lead > -_MOST_LEAD:
            self._lead -= _SETTLED_PER_LEFT
        return None

    def _assume(self, literals: Sequence[int]) -> int | None:
        """Give the state of these literals: 0 if they conflict, and None if one is too new."""
        state, states, places, size = self._forced, self._states, self._places, self._size
        for literal in literals:
            if abs(literal) > size:
                self._has_met_new_variable = True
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
            # A literal that the model has breaks no further clause.
            place = (options & self._denials or options).bit_length() - 1
            literal = -self._literals[place]
            if self._states[literal] >> place & 1:  # it implies its own negation
                self.rule_out(literal)
                literal = -literal
            elif options.bit_count() > 1:
                has_chosen = True
            state |= self._states[literal]
        return None

    def _tightest(self, state: int) -> int | None:
        """Find the broken clause with the fewest literals left, and give their `_negations`.

        If no clause is broken, give None.
        """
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
        """Whether the state has one of the literals whose `_negations` these are."""
        while negations:
            place = negations.bit_length() - 1
            if state >> self._places[-self._literals[place]] & 1:
                return True
            negations ^= 1 << place
        return False
