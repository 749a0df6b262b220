"""The rows of which a formula is true: those whose description and K entail it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property, reduce
from itertools import islice
from operator import or_

from abslogic.formula import (
    And,
    Atom,
    Comparison,
    Formula,
    Iff,
    Implies,
    Not,
    Or,
    Predicate,
    Truth,
    Xor,
)
from abslogic.formula.kleene import kleene
from abslogic.formula.nodes import Leaf, as_node
from abslogic.formula.recursion import Recursion, gather, trampoline
from abslogic.formula.rewrite import attributes, literal, negate
from abslogic.formula.values import identity
from abslogic.logic.batch import Batch, Outcome
from abslogic.logic.components import components
from abslogic.logic.monadic import Signed, operands, signed
from abslogic.rows.background import Background
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.cache import TABLE_BYTES
from abslogic.table.table import Table

_BLOCK_WORDS = 2**13  # rows solved together; their columns stay in the processor's cache

Memo = dict[tuple[Formula, bool], Bits]


class Evaluator:
    """Exact truth on every row at once.

    Truth tables settle a formula whose parts share nothing unknown. Where they do (`a | ~a`, or
    two attributes that K links), the rows still undecided are solved. Formulas come respelt,
    unquantified and about `it`. The cells of the `hidden` column count as unknown.
    """

    def __init__(self, table: Table, background: Background, hidden: str | None = None) -> None:
        self.table = table
        self.background = background
        self.hidden = hidden
        self.nothing = table.nothing
        self.token: Hashable = object()  # sets this K's entries apart in the table's cache
        self._fitting: dict[str, Bits] = {}
        self._hiding: dict[str | None, Evaluator] = {}

    def without(self, target: str | None) -> Evaluator:
        """Return an evaluator that takes the target's cells for unknown.

        With None it sees every cell.
        """
        if target == self.hidden:
            return self
        if target not in self._hiding:
            self._hiding[target] = Evaluator(self.table, self.background, target)
        return self._hiding[target]

    def on_rows(self, rows: Array) -> Evaluator:
        """Return an evaluator on some of the rows, which are brought into memory."""
        table = self.table.gather(rows)
        return self if table is self.table else Evaluator(table, self.background, self.hidden)

    def has_cells(self, name: str) -> bool:
        return name in self.table.schema and name != self.hidden

    def is_open(self, name: str) -> bool:
        """Whether some row leaves the attribute unknown."""
        return not self.has_cells(name) or self.table.is_open(name)

    @cached_property
    def _groups(self) -> tuple[dict[str, str], dict[str | None, list[Formula]]]:
        """Open attributes that K links, under one name; and the constraints on each such group."""
        background = self.background
        constraints = background.constraints
        linked = [
            [
                name
                for name in background.unfold([f])[0]
                if background.entangled or self.is_open(name)
            ]
            for f in constraints
        ]
        group = components(linked)
        members: dict[str | None, list[Formula]] = {}
        for formula, names in zip(constraints, linked):
            members.setdefault(group[names[0]] if names else None, []).append(formula)
        return group, members

    def links(self, formula: Formula) -> set[Hashable]:
        """Find the groups of unknown attributes on which the formula can depend."""
        group, names = self._groups[0], self.background.unfold([formula])[0]
        return {group.get(name, name) for name in names if self.is_open(name)}

    def sources(self, names: Iterable[str]) -> list[str]:
        """The columns that bear on some attributes: their own, or those that K derives them from."""
        related: list[str] = []
        for name in names:
            constraints = [] if self.has_cells(name) else self.constraints(Predicate(name))
            related += [name, *[other for formula in constraints for other in attributes(formula)]]
        return [name for name in dict.fromkeys(related) if self.has_cells(name)]

    def where(self, formula: Formula, positive: bool = True) -> Bits:
        """Find the rows of which the formula is true (or false)."""
        return self.table.row_set(Evaluator._evaluate, self, formula, positive)

    def _evaluate(self, formula: Formula, positive: bool) -> Bits:
        if isinstance(formula, Atom):
            return self._atom(formula, positive)
        return trampoline(self._where(formula, positive, {}))

    def _where(self, formula: Formula, positive: bool, memo: Memo) -> Recursion[Bits]:
        node = as_node(formula)
        if isinstance(node, Atom):
            return self._atom(node, positive)
        if isinstance(node, Not):
            return (yield self._where(node.parts[0], not positive, memo))  # type: ignore[no-any-return]
        if isinstance(node, Truth):
            return self.table.everything if node.value == positive else self.nothing
        if isinstance(node, Leaf):
            raise TypeError(f"{node} is not about one row")
        if (node, positive) not in memo:
            memo[node, positive] = yield from self._compound(node, positive, memo)
        return memo[node, positive]

    def _each(self, parts: list[Signed], memo: Memo) -> Recursion[Iterator[Bits]]:
        """Give the rows of each part. An atom's are not made until needed, to save memory."""
        yield from gather(self._where(part, sign, memo) for part, sign in parts if part.parts)
        return (memo[p, sign] if p.parts else self._evaluate(p, sign) for p, sign in parts)

    def _compound(
        self, formula: And | Or | Implies | Iff | Xor, positive: bool, memo: Memo
    ) -> Recursion[Bits]:
        if isinstance(formula, Iff | Xor):
            parts = formula.parts
            true = yield from gather(self._where(part, True, memo) for part in parts)
            false = yield from gather(self._where(part, False, memo) for part in parts)
            both = list(zip(true, false))
            settled = kleene(formula, both)[not positive]
        elif isinstance(formula, And) == positive:
            conjuncts = operands(formula, positive, conjunctive=True)
            return bits.meet((yield from self._each(conjuncts, memo)), self.table.everything)
        else:
            disjuncts = operands(formula, positive, conjunctive=False)
            parts = tuple(part for part, _ in disjuncts)
            settled = reduce(or_, (yield from self._each(disjuncts, memo)))
        links = [self.links(part) for part in parts]
        if sum(map(len, links)) == len(set().union(*links)):
            return settled
        exact = self.table.cache.get((self.token, formula, positive))
        if exact is None:
            if isinstance(formula, Iff | Xor):
                opposite = kleene(formula, both)[positive]
            else:
                opposite = yield self._where(formula, not positive, memo)
            undecided = self.table.everything & ~(settled | opposite)
            exact = settled | self._entailed(formula, positive, undecided)
            self.table.cache.keep((self.token, formula, positive), exact)
        return exact

    def cells(self, atom: Atom, positive: bool) -> Bits:
        """The rows that settle the atom by their own cell."""
        return self.table.where(atom, positive) if self.has_cells(atom.name) else self.nothing

    def _atom(self, atom: Atom, positive: bool) -> Bits:
        if atom.name in self.background.definitions:
            known = self.table.cache.get((self.token, atom, positive))
            if known is None:
                known = self.where(self.background.body(atom.name), positive)
            return self.table.cache.keep((self.token, atom, positive), known)
        settled = self.cells(atom, positive)
        if atom.name not in self._groups[0] or not self.is_open(atom.name):
            return settled
        if isinstance(atom, Comparison) and atom.operator in ("!=", ">", ">="):
            atom, positive = negate(atom), not positive  # type: ignore[assignment]
        cache, key = self.table.cache, (self.token, self.background.region(atom), positive)
        derived = cache.get(key)
        if derived is None:
            self._solve_group(self._groups[0][atom.name])
            unknown = self._unknown(atom.name)
            least = cache.get((*key, "at least"), self.nothing) & unknown
            most = cache.get((*key, "at most"), unknown) & unknown
            derived = cache.keep(key, least | self._entailed(atom, positive, most & ~least))
        return derived if settled is self.nothing else settled | derived

    def _unknown(self, name: str) -> Bits:
        everything = self.table.everything
        return everything ^ self.table.known(name) if self.has_cells(name) else everything

    def constraints(self, formula: Formula) -> list[Formula]:
        """The part of K that can bear on the formula."""
        members, groups = self._groups[1], sorted(map(str, self.links(formula)))
        linked = [constraint for group in groups for constraint in members.get(group, [])]
        return linked + self.background.unfold([formula, *linked])[1]

    def _entailed(self, formula: Formula, positive: bool, rows: Bits) -> Bits:
        """Keep those of the rows where the formula is true (or false) however unknowns are filled."""
        if not bits.some(rows):
            return rows
        batch, described = self._batch(
            [*self.constraints(formula), Not(formula) if positive else formula]
        )
        entailed = rows.copy()
        for block, outcome in self._solved(batch, described, rows):
            entailed[block] ^= bits.from_int(outcome.satisfiable, len(entailed[block]))
        return entailed

    def _batch(self, formulas: list[Formula]) -> tuple[Batch, dict[int, Bits]]:
        """Turn the formulas into clauses, and find the rows whose cells make each literal true."""
        settled: dict[Atom, Formula] = {}

        def shortened(formula: Formula) -> Formula:
            # The disjuncts that every row settles are one variable to the solver.
            parts = [signed(*part) for part in operands(formula, True, conjunctive=False)]
            closed = [part for part in parts if not self.links(part)]
            if self.background.entangled or not closed:
                return formula
            name = Predicate(f"\0{len(settled)}")
            settled[name] = Or(*closed)
            return Or(name, *[part for part in parts if part not in closed])

        batch = Batch([shortened(formula) for formula in formulas], self.background.deadline)
        described = {}
        for atom, variable in batch.atoms.items():
            for sign in 1, -1:
                if atom in settled or not self.links(atom):
                    described[sign * variable] = self.where(settled.get(atom, atom), sign > 0)
                elif self.has_cells(atom.name):
                    described[sign * variable] = self.cells(atom, sign > 0)
        return batch, described

    def _solved(
        self, batch: Batch, described: dict[int, Bits], rows: Bits, descents: int = 0
    ) -> Iterator[tuple[slice, Outcome]]:
        for start in range(0, len(rows), _BLOCK_WORDS):
            block = slice(start, start + _BLOCK_WORDS)
            if cases := bits.to_int(rows[block]):
                assumed = {lit: bits.to_int(where[block]) for lit, where in described.items()}
                yield block, batch.solve(cases, assumed, descents)

    def _solve_group(self, group: str) -> Bits:
        """Solve a group's constraints for all rows, and return the rows that fit them.

        On the way, cache for each literal the rows that surely entail it and those that may.
        """
        if group not in self._fitting:
            members = self._groups[1][group]
            batch, described = self._batch(members + self.background.unfold(members)[1])
            literals = {
                (self.token, self.background.region(atom), sign > 0): sign * variable
                for atom, variable in batch.atoms.items()
                if self._groups[0].get(atom.name) == group and self.is_open(atom.name)
                for sign in (1, -1)
            }
            room = min(self.table.cache.budget, TABLE_BYTES) // (4 * self.nothing.nbytes + 4096)
            bounds = {
                key: (self.nothing.copy(), self.nothing.copy()) for key in islice(literals, room)
            }
            fitting = self.nothing.copy()
            for block, outcome in self._solved(batch, described, self.table.everything, descents=2):
                words = len(fitting[block])
                fitting[block] = bits.from_int(outcome.satisfiable, words)
                for key, (least, most) in bounds.items():
                    denial = -literals[key]
                    least[block] = ~bits.from_int(outcome.allowed[denial], words)
                    most[block] = ~bits.from_int(outcome.witnessed[denial], words)
            for key, (least, most) in bounds.items():
                self.table.cache.keep((*key, "at least"), least)
                self.table.cache.keep((*key, "at most"), most)
            self._fitting[group] = fitting
        return self._fitting[group]

    @cached_property
    def conflicts(self) -> Bits:
        """The rows that contradict K."""
        return self.table.row_set(Evaluator._conflicts, self)

    def _conflicts(self) -> Bits:
        fitting = self.table.everything if self.background.is_satisfiable else self.nothing
        for group, constraints in self._groups[1].items():
            if group is None:
                fitting = fitting & bits.meet(map(self.where, constraints), self.table.everything)
            else:
                fitting = fitting & self._solve_group(group)
        return self.table.present & ~fitting

    def completed(self, name: str) -> Array:
        """The codes of a column's `levels`, with the cells that K settles filled in."""
        codes, values = self.table.columns[name].levels()
        if name not in self._groups[0] or not self.is_open(name):
            return codes
        codes, named = codes.copy(), self.background.values.get(name, {})
        for code, value in enumerate(values):
            if isinstance(value, bool) or identity(value) in named:
                codes[bits.rows(self.where(literal(name, "=", value)))] = code
        return codes
