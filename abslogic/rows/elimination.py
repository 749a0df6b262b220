"""Arithmetic on unknown cells, turned into clauses by Fourier-Motzkin elimination.

An unknown number exists just if each of its lower bounds is under each of its upper bounds. Each
such pair gives an inequality without it, and in the end one on known cells alone. Every inequality
becomes a plain atom, and every step a clause (Strichman, 2002). For a whole number that is exact
where one of each pair is whole, and otherwise gives the Omega test's real and dark shadows.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from fractions import Fraction
from itertools import permutations
from math import ceil, floor, gcd, lcm
from typing import NamedTuple

from abslogic.formula import And, Atom, Comparison, Formula, Not, Or, Predicate, Quantity, Truth
from abslogic.formula.arithmetic import LinearForm, exact, linear_form, pairwise_unequal, quantities
from abslogic.formula.nodes import FALSE, RELATED, TRUE, Day, Distinct, Linear, Whole
from abslogic.formula.recursion import fold
from abslogic.formula.rewrite import conjoin, conjuncts, disjoin, folded, negate
from abslogic.formula.values import MIRRORED, OPERATORS, OPPOSITE, TEXT, boundary
from abslogic.logic.kinds import is_ordering, values_of
from abslogic.table.schema import Schema

_MOST_SPLIT = 4  # unknown formulas in one sum


class Inequality(NamedTuple):
    """Says that a sum is below 0, or unless `strict` up to 0. It is true just if `formula` is."""

    form: LinearForm
    strict: bool
    formula: Formula

    def denied(self) -> Inequality:
        return Inequality(
            LinearForm.of(self.form.summands(-1)), not self.strict, negate(self.formula)
        )


class Elimination:
    """Rewrites formulas for rows in which, of the attributes in relations, just `known` have cells.

    Attributes:
        formulas: The formulas without arithmetic, and the clauses of the elimination.
        tests: For each atom that the known cells settle, its sum and how that compares with 0.
        is_exact: Whether a row fits these just if it fits the original formulas, rounding aside.
            If not, a row that fits the original ones still fits these.
        is_rounded: Whether a whole number may have no value between two bounds. With `dark`, such
            bounds must be over 1 apart, so that a row which fits surely has one.
    """

    def __init__(
        self, formulas: Sequence[Formula], known: Schema, most_pairs: int, *, dark: bool = False
    ) -> None:
        self.is_exact, self.is_rounded, self._dark = True, False, dark
        self.tests: dict[Formula, tuple[LinearForm, str]] = {}
        self._known, self._pairs_left = known, most_pairs
        self._named: dict[object, Formula] = {}
        self._open: list[Inequality] = []  # those that still have an unknown
        self._atoms: dict[str, list[Atom]] = {}
        for atom in And(*formulas).atoms():
            self._atoms.setdefault(atom.name, []).append(atom)
        self._whole = {
            part.name for f in formulas for part in conjuncts(f) if isinstance(part, Whole)
        }
        self._whole |= {name for name, column in known.items() if column.number_type == "i"}

        self.formulas = [
            fold(formula, self._abstract, lambda node: None if node.traits & RELATED else node)
            for formula in formulas
        ]
        eliminated: set[str] = set()
        while self._open:
            uses = Counter(q for each in self._open for q in self._unknowns(each.form))
            unknown = min(uses, key=lambda quantity: (self._is_whole(quantity), uses[quantity]))
            self.is_exact &= unknown.name not in eliminated  # a date, and its day
            eliminated.add(unknown.name)
            self._eliminate(unknown)

    def _unknowns(self, form: LinearForm) -> list[Quantity]:
        return [quantity for quantity in form.quantities if quantity.name not in self._known]

    def _is_whole(self, operand: Formula) -> bool:
        return type(operand) is not Quantity or operand.name in self._whole

    def _is_text(self, name: str) -> bool:
        if name in self._known:
            return self._known[name].kind == TEXT
        return any(isinstance(v, str) for atom in self._atoms[name] for v in values_of(atom))

    def _is_settled(self, part: Formula) -> bool:
        atoms = [atom for atom in part.atoms() if atom not in self.tests]
        return not part.traits & RELATED and all(atom.name in self._known for atom in atoms)

    def _abstract(self, node: Formula, parts: list[Formula]) -> Formula:
        """Write a relation, whose parts are rewritten already, by plain atoms."""
        node = folded(node, parts)
        if isinstance(node, Distinct):
            pairs = conjuncts(pairwise_unequal(node))
            return conjoin(self._abstract(pair, list(pair.parts)) for pair in pairs)
        if isinstance(node, Linear) and quantities(node):
            return self._by_cases(linear_form(node), node.operator)
        return node

    def _by_cases(self, form: LinearForm, operator: str) -> Formula:
        """Split on each formula in the sum that the known cells do not settle."""
        unsettled = [
            p for p in form.weights if not (isinstance(p, Quantity) or self._is_settled(p))
        ]
        is_text = any(self._is_text(quantity.name) for quantity in form.quantities)
        if len(unsettled) > _MOST_SPLIT or (is_text and self._unknowns(form)):
            self.is_exact = False
            return self._name(form, operator)
        if not unsettled:
            return self._compared(form, operator)
        cases = []
        for value, claim in (TRUE, unsettled[0]), (FALSE, negate(unsettled[0])):
            rest = LinearForm.of((w, value if p is unsettled[0] else p) for w, p in form.summands())
            cases.append(conjoin([claim, self._by_cases(rest, operator)]))
        return disjoin(cases)

    def _name(self, form: LinearForm, operator: str) -> Formula:
        key = frozenset(form.weights.items()), form.constant, operator
        return self._named.setdefault(key, Predicate(f"\0test {len(self._named)}"))

    def _compared(self, form: LinearForm, operator: str) -> Formula:
        """Give the formula for comparing a sum with 0, and note what its atoms mean."""
        if not form.weights:
            return Truth(OPERATORS[operator](form.constant, 0))
        if operator in ("=", "!=") and self._unknowns(form):
            equal = conjoin([self._compared(form, "<="), self._compared(form, ">=")])
            return equal if operator == "=" else negate(equal)
        if operator in ("!=", ">", ">="):
            return negate(self._compared(form, OPPOSITE[operator]))
        if operator != "=" and min(form.weights.items(), key=lambda pair: id(pair[0]))[1] < 0:
            return self._compared(LinearForm.of(form.summands(-1)), MIRRORED[operator])
        if operator != "=":
            form, strict, _ = self._tightened(Inequality(form, operator == "<", TRUE))
            operator = "<" if strict else "<="
        before, atom = len(self._named), self._name(form, operator)
        if not self._unknowns(form):
            self.tests[atom] = form, operator
        elif len(self._named) > before:
            self._open.append(Inequality(form, operator == "<", atom))
        return atom

    def _tightened(self, inequality: Inequality) -> Inequality:
        """Scale to the least whole weights. If all operands are whole, round the bound inward."""
        form, strict, formula = inequality
        weights = form.weights.values()
        scale = Fraction(
            lcm(*[w.denominator for w in weights]), gcd(*[w.numerator for w in weights])
        )
        form = LinearForm.of(form.summands(scale))
        if not all(map(self._is_whole, form.weights)):
            return Inequality(form, strict, formula)
        constant = floor(form.constant) + 1 if strict else ceil(form.constant)
        return Inequality(form._replace(constant=constant), False, formula)

    def _eliminate(self, unknown: Quantity) -> None:
        """Replace the inequalities on an unknown by clauses for each pair of them."""
        related = [each for each in self._open if unknown in each.form.weights]
        self._open = [each for each in self._open if unknown not in each.form.weights]
        bounds = [*related, *self._bounds(unknown)]
        self._pairs_left -= len(related) * len(bounds)
        if self._pairs_left < 0:
            self.is_exact = False
            return
        uppers, lowers = [], []
        for each in bounds:
            upper, lower = each, each.denied()
            upper, lower = (upper, lower) if each.form.weights[unknown] > 0 else (lower, upper)
            uppers.append(self._tightened(upper))
            lowers.append(self._tightened(lower))
        for i, j in permutations(range(len(bounds)), 2):
            if min(i, j) < len(related):  # the order encoding has the rest
                self._resolve(unknown, uppers[i], lowers[j])

    def _resolve(self, unknown: Quantity, upper: Inequality, lower: Inequality) -> None:
        above, below = upper.form.weights[unknown], -lower.form.weights[unknown]
        form = LinearForm.of([*upper.form.summands(below), *lower.form.summands(above)])
        is_strict = upper.strict or lower.strict
        # A bound that is itself whole is a value to take.
        if self._is_whole(unknown) and not any(
            factor == 1 and all(map(self._is_whole, side.form.weights))
            for factor, side in ((above, upper), (below, lower))
        ):
            self.is_rounded = True
            if self._dark:
                form, is_strict = form._replace(constant=form.constant + above * below), True
        resolvent = self._compared(form, "<" if is_strict else "<=")
        if resolvent is not TRUE:
            self.formulas.append(Or(Not(upper.formula), Not(lower.formula), resolvent))

    def _bounds(self, unknown: Quantity) -> Iterator[Inequality]:
        """Yield the bounds that the formulas' comparisons set on one attribute."""
        tests: dict[Comparison, None] = {}
        for atom in self._atoms[unknown.name]:
            if isinstance(atom, Whole) and atom.name not in self._whole:
                self.is_exact = False
            operators = ["<", "<="]
            if isinstance(atom, Comparison) and is_ordering(atom):
                operators = ["<=" if atom.operator in ("<=", ">") else "<"]
            for value in values_of(atom):
                if isinstance(value, str) or (
                    isinstance(unknown, Day) and isinstance(value, datetime)
                ):
                    self.is_exact = False
                else:
                    tests |= {
                        Comparison(atom.name, operator, value): None for operator in operators
                    }
        for test in tests:
            cut, inclusive = boundary(test.operator, test.value)
            yield Inequality(LinearForm({unknown: 1}, -exact(cut)), not inclusive, test)
