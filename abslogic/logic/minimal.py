"""The two-level form with the fewest literals.

sympy's `simplify_logic` covers greedily and can miss the minimum, so the cover is found by MaxSAT.
A truth table is an int with one bit for each valuation.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import and_, or_

from abslogic.deadline import Deadline
from abslogic.errors import LimitError, OutOfTime
from abslogic.formula import FALSE, TRUE, And, Formula, Not, Or
from abslogic.formula.kleene import kleene
from abslogic.formula.nodes import QUANTIFIED, TIMED, VALUED
from abslogic.formula.recursion import fold
from abslogic.logic.components import components
from abslogic.logic.maxsat import MaxSat
from abslogic.logic.reasoner import Reasoner
from abslogic.logic.solver import Solver

MAX_ATOMS = 20
MAX_PRIMES = 5000
_MOST_SECONDS = 5.0

Term = frozenset[tuple[int, bool]]


def minimal(formula: Formula, leaves: Sequence[Formula], deadline: Deadline) -> Formula:
    """Find the smaller of a smallest DNF and a smallest CNF, over the given atoms."""
    if len(leaves) > MAX_ATOMS:
        raise LimitError(
            f"a formula to minimise has at most {MAX_ATOMS} atoms, and this has {len(leaves)}",
            hint="try cnf or dnf",
        )
    everything = (1 << 2 ** len(leaves)) - 1
    columns = [atom_column(index, len(leaves)) for index in range(len(leaves))]
    tables = {leaf: (column, everything ^ column) for leaf, column in zip(leaves, columns)}
    tables |= {TRUE: (everything, 0), FALSE: (0, everything)}
    true, false = fold(formula, kleene, tables.get)
    time_limit = Deadline(min(_MOST_SECONDS, deadline.limit or _MOST_SECONDS))
    try:
        with time_limit:
            real = realisable(leaves, columns, everything, time_limit)
            minimiser = _Minimiser(columns, everything, time_limit)
            terms = minimiser.cover(true & real, true | everything ^ real, None)
            clauses = minimiser.cover(false & real, false | everything ^ real, terms)
    except OutOfTime:
        deadline.check()
        raise _too_hard(f"within {_MOST_SECONDS:g} s") from None

    def literals(term: Term, sign: bool) -> list[Formula]:
        return [leaves[i] if value == sign else Not(leaves[i]) for i, value in sorted(term)]

    if clauses is not None:
        return And(*[Or(*literals(clause, False)) for clause in clauses])
    assert terms is not None
    return Or(*[And(*literals(term, True)) for term in terms])


def _too_hard(why: str) -> LimitError:
    return LimitError(f"this formula cannot be minimised {why}", hint="try cnf or dnf")


def atom_column(index: int, atoms: int) -> int:
    """Make the truth table of one atom among so many."""
    half = 1 << index
    column = ((1 << half) - 1) << half
    for doubling in range(index + 1, atoms):
        column |= column << (1 << doubling)
    return column


def realisable(
    leaves: Sequence[Formula],
    columns: list[int],
    everything: int,
    deadline: Deadline,
    *,
    with_quantifiers: bool = False,
) -> int:
    """Find the valuations that values allow: none has `age > 30` without `age > 20`."""
    read = {
        index: [atom.name for atom in leaf.atoms()]
        for index, leaf in enumerate(leaves)
        if leaf.atoms() and not leaf.traits & TIMED
    }
    group_of = components(read.values())
    groups: dict[str, list[int]] = {}
    for index, names in read.items():
        groups.setdefault(group_of[names[0]], []).append(index)
    linking = VALUED | QUANTIFIED * with_quantifiers
    groups = {key: g for key, g in groups.items() if any(leaves[i].traits & linking for i in g)}
    if not with_quantifiers:
        groups = {
            key: [i for i in g if not leaves[i].traits & QUANTIFIED] for key, g in groups.items()
        }
    reasoner = Reasoner(deadline)

    def allowed(group: list[int], assumed: list[Formula]) -> int:
        if not reasoner.possible(And(*assumed)):
            return 0
        if not group:
            return everything
        first, rest = group[0], group[1:]
        high, low = (allowed(rest, [*assumed, f]) for f in (leaves[first], Not(leaves[first])))
        return columns[first] & high | ~columns[first] & low

    return reduce(and_, (allowed(group, []) for group in groups.values()), everything)


class _Minimiser:
    """Finds exact two-level covers: prime implicants, then set cover by MaxSAT."""

    def __init__(self, columns: list[int], everything: int, deadline: Deadline) -> None:
        self._columns, self._everything, self._deadline = columns, everything, deadline
        self._known: dict[tuple[int, int], set[Term]] = {}

    def _primes(self, table: int, atoms: int) -> set[Term]:
        """Find the prime implicants by Shannon expansion on the last atom."""
        if not table or table == (1 << 2**atoms) - 1:
            return {frozenset()} if table else set()
        if (table, atoms) not in self._known:
            self._deadline.check()
            last = atoms - 1
            high, low = table >> 2**last, table & (1 << 2**last) - 1
            shared = self._primes(high & low, last)
            primes = set(shared)
            for half, value in (high, True), (low, False):
                primes |= {term | {(last, value)} for term in self._primes(half, last) - shared}
            if len(primes) > MAX_PRIMES:
                raise _too_hard(f"since it has more than {MAX_PRIMES:,} prime implicants")
            self._known[table, atoms] = primes
        return self._known[table, atoms]

    def _rows(self, term: Term) -> int:
        """Make the truth table of a term."""
        signed = (self._columns[i] if v else self._everything ^ self._columns[i] for i, v in term)
        return reduce(and_, signed, self._everything)

    def cover(self, needed: int, allowed: int, best: list[Term] | None) -> list[Term] | None:
        """Cover the `needed` rows within the `allowed` ones. Give None unless that beats `best`."""
        budget = None if best is None else sum(map(len, best))
        if budget is not None and budget <= self._essential_atoms(needed, allowed):
            return None
        primes = sorted(
            self._primes(allowed, len(self._columns)), key=lambda t: (len(t), sorted(t))
        )
        if not needed:
            return []
        if primes == [frozenset()]:
            return primes
        search = MaxSat(
            Solver(self._deadline), {-n: len(t) for n, t in enumerate(primes, 1)}, len(primes)
        )
        left, chosen = needed, []
        while left:
            for choices in self._cover_clauses(left, primes):
                search.solver.add(choices)
            search.solve()
            if budget is not None and search.cost >= budget:
                return None
            chosen = [primes[n - 1] for n in search.solver.model() if 0 < n <= len(primes)]
            left = needed & ~reduce(or_, map(self._rows, chosen), 0)
        return sorted(chosen, key=sorted)

    def _essential_atoms(self, needed: int, allowed: int) -> int:
        """A lower bound on any cover: the literals whose change alone can change the value."""
        denied = self._everything ^ allowed
        return sum(
            bool((needed & column) >> (1 << index) & denied)
            + bool((denied & column) >> (1 << index) & needed)
            for index, column in enumerate(self._columns)
        )

    def _cover_clauses(self, left: int, primes: list[Term]) -> Iterator[list[int]]:
        """Pick uncovered rows that share no prime, and yield for each the primes that cover it."""
        while left:
            self._deadline.check()
            row = (left & -left).bit_length() - 1
            values = {(index, bool(row >> index & 1)) for index in range(len(self._columns))}
            choices = [number for number, term in enumerate(primes, 1) if term <= values]
            yield choices
            left &= ~reduce(or_, (self._rows(primes[number - 1]) for number in choices))
