"""The rows of which a formula is true: those whose description and K entail it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property, reduce
from itertools import islice
from operator import or_

from abslogic.formula import (
    FALSE,
    IT,
    And,
    Atom,
    Comparison,
    Count,
    Distinct,
    Formula,
    Iff,
    Implies,
    Linear,
    Missing,
    Not,
    Or,
    Predicate,
    Quantity,
    Truth,
    Xor,
)
from abslogic.formula.arithmetic import linear_form, pairwise_unequal, relations
from abslogic.formula.kleene import kleene
from abslogic.formula.nodes import Leaf, Relation, as_node
from abslogic.formula.recursion import Recursion, gather, trampoline
from abslogic.formula.rewrite import attributes, literal, map_atoms, negate
from abslogic.formula.values import OPPOSITE, identity
from abslogic.logic.batch import Batch
from abslogic.logic.components import components
from abslogic.logic.monadic import Signed, operands, signed
from abslogic.rows import completion
from abslogic.rows.background import Background
from abslogic.rows.relations import settled_by_cells
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.cache import TABLE_BYTES
from abslogic.table.columns import Column, YesNoColumn
from abslogic.table.table import Table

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
        is_hidden = name == self.hidden or name in self.background.rederived
        return name in self.table.schema and not is_hidden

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

    @cached_property
    def _sufficient(self) -> dict[str, dict[bool, Formula]]:
        """Find the yes/no attributes that K only concludes, and from cells that every row has.

        Each has a condition for being true and one for being false, so it needs no solving.
        """
        conditions = {}
        for name, constraints in self._groups[1].items():
            if name is None or self.has_cells(name) or self.background.entangled:
                continue
            flag, bodies = Predicate(name), {True: list[Formula](), False: list[Formula]()}
            for constraint in constraints:
                parts = operands(constraint, True, conjunctive=False)
                heads = [(part, sign) for part, sign in parts if self.links(part)]
                if len(heads) != 1 or heads[0][0] is not flag:
                    break
                denied = [signed(part, not sign) for part, sign in parts if part is not flag]
                bodies[heads[0][1]].append(And(*denied))
            else:
                conditions[name] = {sign: Or(*each) for sign, each in bodies.items()}
        return conditions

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
        if isinstance(node, Relation):
            if (node, positive) not in memo:
                memo[node, positive] = yield self._relation(node, positive, memo)
            return memo[node, positive]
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

    def _relation(self, node: Relation, positive: bool, memo: Memo) -> Recursion[Bits]:
        if isinstance(node, Distinct):
            return (yield self._where(pairwise_unequal(node), positive, memo))  # type: ignore[no-any-return]
        cache, key = self.table.cache, (self.token, node, positive)
        if (rows := cache.get(key)) is not None:
            return rows
        form, truths = linear_form(node), {}
        for part in form.weights:
            if not isinstance(part, Quantity):
                truths[part] = (
                    (yield self._where(part, True, memo)),
                    (yield self._where(part, False, memo)),
                )

        def by_cells(operator: str) -> Bits:
            deadline = self.background.deadline
            return settled_by_cells(form, operator, self.column, truths, self.table.size, deadline)

        operators = node.operator, OPPOSITE[node.operator]
        rows = by_cells(operators[not positive])
        if self._may_hold_otherwise(node):
            undecided = self.table.everything & ~(rows | by_cells(operators[positive]))
            rows = rows | self._entailed(node, positive, undecided)
        return cache.keep(key, rows)

    def _may_hold_otherwise(self, node: Linear | Count) -> bool:
        """Whether a row with unknowns can settle a sum in some way other than by its extremes."""
        operands = linear_form(node).weights
        links = [self.links(operand) for operand in operands]
        if not any(links):
            return False
        is_constrained = any(isinstance(o, Quantity) and self.constraints(o) for o in operands)
        if is_constrained or sum(map(len, links)) > len(set().union(*links)):
            return True
        # A sum that moves in steps can miss a value between its extremes.
        moves_in_steps = any(type(operand) is not Quantity for operand in operands)
        return node.operator in ("=", "!=") and moves_in_steps and not _is_plain_count(node)

    def column(self, name: str) -> Column | None:
        """Give an attribute's cells, if it has any. On a table in parts, only a part can."""
        return self.table.columns[name] if self.has_cells(name) else None

    def cells(self, atom: Atom, positive: bool) -> Bits:
        """The rows that settle the atom by their own cell."""
        return self.table.where(atom, positive) if self.has_cells(atom.name) else self.nothing

    def _atom(self, atom: Atom, positive: bool) -> Bits:
        if isinstance(atom, Missing):
            if atom.name in self.table.schema:
                return self.table.where(atom, positive)
            return self.table.everything if positive else self.nothing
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
        if derived is None and (conditions := self._sufficient.get(atom.name)):
            derived = cache.keep(key, self.where(conditions[positive]))
        elif derived is None:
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
        denial = Not(formula) if positive else formula
        return rows ^ self.satisfiable([*self.constraints(formula), denial], rows)

    def satisfiable(self, formulas: list[Formula], rows: Bits) -> Bits:
        """Keep those of the rows whose unknowns can be filled so that all the formulas are true."""
        if not any(map(relations, formulas)):
            return completion.satisfiable(*self._batch(formulas), rows)
        size, columns = self.table.size, dict[str, Column]()

        def as_column(atom: Atom) -> Formula:
            if isinstance(atom, Missing):  # it is a column of its own, which is never unknown
                true, atom = (
                    self.where(atom.replace(term=IT)),
                    Predicate(f"{atom.name}\0missing", atom.term),
                )
                columns[atom.name] = YesNoColumn(size=size, true=true)
            elif atom.name not in columns and (column := self.column(atom.name)):
                columns[atom.name] = column
            return atom

        formulas = [map_atoms(formula, as_column) for formula in formulas]
        solve = completion.one_by_one if self.background.entangled else completion.with_arithmetic
        return solve(
            formulas, Table(self.table.name, columns, size), rows, self.background.deadline
        )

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
                if atom in settled or isinstance(atom, Missing) or not self.links(atom):
                    described[sign * variable] = self.where(settled.get(atom, atom), sign > 0)
                elif self.has_cells(atom.name):
                    described[sign * variable] = self.cells(atom, sign > 0)
        return batch, described

    def _solve_group(self, group: str) -> Bits:
        """Solve a group's constraints for all rows, and return the rows that fit them.

        On the way, cache for each literal the rows that surely entail it and those that may.
        """
        if group not in self._fitting and (conditions := self._sufficient.get(group)):
            is_one_way = FALSE in conditions.values()
            clash = FALSE if is_one_way else And(*conditions.values())
            self._fitting[group] = self.where(clash, False)
        elif group not in self._fitting:
            members = self._groups[1][group]
            formulas = members + self.background.unfold(members)[1]
            if any(map(relations, formulas)):
                self._fitting[group] = self.satisfiable(formulas, self.table.everything)
                return self._fitting[group]
            batch, described = self._batch(formulas)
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
            for block, outcome in completion.solved(
                batch, described, self.table.everything, descents=2
            ):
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
            elif (rows := self._solve_group(group)) is not self.table.everything:
                fitting = fitting & rows
        return self.table.present & ~fitting

    def where_despite_conflicts(self, formula: Formula) -> Bits:
        """Do as `where` on a table some of whose rows contradict K.

        A row that contradicts the part of K that bears on the formula would entail anything, so it is
        judged by its cells and K's definitions alone.
        """
        by_cells = Evaluator(self.table, self.background.only_definitions()).where(formula)
        fitting = self.table.row_set(Evaluator._fitting_links, self, formula)
        return by_cells | fitting & self.where(formula)

    def _fitting_links(self, formula: Formula) -> Bits:
        groups = self._groups[1].keys() & self.links(formula)
        return bits.meet((self._solve_group(str(group)) for group in groups), self.table.everything)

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


def _is_plain_count(node: Linear | Count) -> bool:
    return isinstance(node, Count) and set(linear_form(node).weights.values()) <= {1}
