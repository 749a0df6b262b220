"""Scenes: a datum is a group of rows, a finite structure over which quantifiers range."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, reduce
from operator import or_

import numpy as np

from abslogic.errors import Error
from abslogic.formula import IT, Comparison, Exists, Forall, Formula, Implies, Or
from abslogic.formula.arithmetic import quantities
from abslogic.formula.expansion import spelt_out
from abslogic.formula.kleene import kleene
from abslogic.formula.nodes import QUANTIFIED, Relation
from abslogic.formula.recursion import Recursion, gather, trampoline
from abslogic.formula.rewrite import FreeTerms, attributes, constants, rename_terms
from abslogic.formula.values import NUMBER, spell_name
from abslogic.logic.monadic import ANYONE, miniscope, operands, signed
from abslogic.probability.spaces import Rows
from abslogic.rows.evaluator import Evaluator
from abslogic.rows.spelling import fit
from abslogic.table import bits
from abslogic.table.bits import Array, Bits

Truths = tuple[Array, Array]  # for each row: whether it is true there, and whether false


class Scenes(Rows):
    """The scenes of a table as its data. A scene is known by its first row.

    Truth values are worked out for each row. A closed formula has the same one in all of a scene.
    """

    unit = "scene"

    def __init__(self, evaluator: Evaluator, formulas: Sequence[Formula] = ()) -> None:
        super().__init__(evaluator)
        self._terms = FreeTerms()
        self._truths: dict[Formula, Truths] = {}
        for constant in (name for formula in formulas for name in constants(formula)):
            if not bits.some(self._called(constant)):
                raise Error(f"no member is called {spell_name(constant)}", about=constant)

    @cached_property
    def _firsts(self) -> Array:
        return self.table.cache.fetch("scenes", self._find_firsts)

    def _find_firsts(self) -> Array:
        keys = self.table.columns[self.table.roles["scene"]].keys()
        return np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: self.table.size])

    @cached_property
    def _sizes(self) -> Array:
        return np.diff(self._firsts, append=self.table.size)

    @property
    def data(self) -> Bits:
        table = self.table
        return table.cache.fetch(
            "first members", lambda: bits.of(self._firsts, table.size) & table.present
        )

    def where(self, formula: Formula, positive: bool = True) -> Bits:
        cache, key = self.table.cache, (self.evaluator.token, "scenes", formula)
        rows = cache.get((key, positive))
        if rows is None:
            truths = trampoline(self._truth(miniscope(formula, self.evaluator.background.deadline)))
            self._truths.clear()
            kept = [cache.keep((key, sign), bits.pack(t)) for sign, t in zip((True, False), truths)]
            rows = kept[not positive]
        return rows

    def is_total(self, formula: Formula) -> bool:
        return False

    def lifted(self, planes: Sequence[Bits], name: str, time: int | None) -> Sequence[Bits]:
        size, known = self.table.size, reduce(or_, planes, self.table.nothing)
        lifted = [bits.pack(self._some(bits.unpack(plane, size))) for plane in planes]
        if any(bits.some(known & (scene ^ member)) for scene, member in zip(lifted, planes)):
            raise Error(
                f"{spell_name(name)} differs between the members of a scene",
                hint="group scenes by what their members share, or by a formula with a quantifier",
                about=name,
            )
        return lifted

    def members(self, datum: int) -> Array:
        return np.arange(datum, datum + self._sizes[np.searchsorted(self._firsts, datum)])

    def _some(self, rows: Array) -> Array:
        """For each row, whether its scene has one of these."""
        if not len(rows):
            return rows
        return np.repeat(np.logical_or.reduceat(rows, self._firsts), self._sizes)

    def _truth(self, formula: Formula) -> Recursion[Truths]:
        if formula not in self._truths:
            self._truths[formula] = yield self._work_out(formula)
        return self._truths[formula]

    def _subject(self, formula: Formula) -> str | None:
        """The one individual of an unquantified formula."""
        terms = list(self._terms.of(formula)) or [ANYONE]
        return terms[0] if len(terms) == 1 and not formula.traits & QUANTIFIED else None

    def _work_out(self, formula: Formula) -> Recursion[Truths]:
        subject = self._subject(formula)
        if subject is not None:
            return self._of_one(formula, subject)
        if isinstance(formula, Forall):
            true, false = yield self._truth(formula.parts[0])
            return ~self._some(~true), self._some(false)
        if isinstance(formula, Relation):
            if quantities(formula):
                raise Error(
                    f"{formula} relates the attributes of several members of a scene",
                    hint="in a scene, a comparison speaks of one member",
                    about=quantities(formula)[0].name,
                )
            spelt = spelt_out(formula, {}, self.evaluator.background.deadline)
            return (yield self._truth(spelt))  # type: ignore[no-any-return]
        if not isinstance(formula, Or | Implies):
            return kleene(formula, (yield from gather(map(self._truth, formula.parts))))
        # Disjuncts about one member are judged together, so `p(x) | ~p(x)` stays true.
        groups: dict[object, list[Formula]] = {}
        for part, sign in operands(formula, True, conjunctive=False):
            groups.setdefault(self._subject(part) or (part, sign), []).append(signed(part, sign))
        truths = yield from gather(self._truth(Or(*parts)) for parts in groups.values())
        return np.any([true for true, _ in truths], axis=0), np.all([f for _, f in truths], axis=0)

    def _of_one(self, formula: Formula, subject: str) -> Truths:
        """Evaluate an unquantified formula that speaks of one individual."""
        plain = rename_terms(formula, {subject: IT})
        true, false = (
            bits.unpack(self.evaluator.where(plain, s), self.table.size) for s in (True, False)
        )
        if subject == ANYONE:
            return true, false
        if subject != IT:
            named = self._named(subject)
            return self._some(true & named), self._some(false & named)
        if (self._some(true) & self._some(false)).any():
            member = rename_terms(plain, {IT: "x"})
            raise Error(
                f"{plain} differs between the members of a scene",
                hint=f"say of which it holds, as in {Exists('x', member)}",
                about=attributes(plain)[0],
            )
        return self._some(true), self._some(false)

    def _named(self, constant: str) -> Array:
        """The rows that have this id. In a scene without one, what is said of it is unknown."""
        named = bits.unpack(self._called(constant), self.table.size)
        if named.any() and np.add.reduceat(named, self._firsts, dtype=np.intp).max() > 1:
            raise Error(
                f"several members of one scene are called {spell_name(constant)}", about=constant
            )
        return named

    def _called(self, constant: str) -> Bits:
        """Return the rows whose id is this constant."""
        table, name = self.table, self.table.roles.get("id")
        for premise in self.evaluator.background.premises:
            if constant in constants(premise.formula):
                raise Error(
                    f"{spell_name(constant)} names both a member and an individual in: {premise.formula}",
                    hint="a member's id is only a label, so put that fact in its rows",
                    about=constant,
                )
        if name is None:
            hint = "load the table with: id COLUMN, or use a quantifier"
            raise Error(f"no member is called {spell_name(constant)}", hint=hint, about=constant)
        numeric = table.schema[name].kind == NUMBER and constant.isdecimal()
        test = fit(
            Comparison(name, "=", int(constant) if numeric else constant), table.schema[name]
        )
        return self.evaluator.where(test)
