"""The evidence of a query, checked against the table, and the data that it points to."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import or_
from typing import Any

from abslogic.errors import Error
from abslogic.formula import IT, Atom, Comparison, Formula, Quantity
from abslogic.formula.nodes import NAMED, QUANTIFIED, TIMED
from abslogic.formula.values import spell_name
from abslogic.probability.scenes import Scenes
from abslogic.probability.spaces import Rows
from abslogic.probability.tally import Mu, Tally, by_misses
from abslogic.probability.time import Stretches
from abslogic.rows.checker import Checked, QueryChecker
from abslogic.table import bits
from abslogic.table.bits import Bits


@dataclass(frozen=True)
class Query:
    """Outcomes and evidence in a table's terms, in the space that they speak of."""

    space: Rows
    outcomes: tuple[Formula, ...]
    evidence: tuple[Formula, ...]
    mu: Mu
    unseen: tuple[Comparison, ...]

    def constructor_call(self) -> tuple[Any, ...]:
        """Say how each part of the table makes its own query."""
        return Query, self.space, self.outcomes, self.evidence, self.mu, self.unseen

    def groups(self) -> Iterator[tuple[int, Bits]]:
        space, everything = self.space, self.space.table.everything
        data = None if space.data is everything else space.data
        return by_misses(data, lambda: map(space.where, self.evidence), everything)

    def total[Result](
        self, merge: Callable[[Any, Any], Any], work: Callable[..., Result], *rest: Any
    ) -> Result:
        """`work(query, *rest)` over all the data: those within each part, and those across parts."""
        within, seam = self.space.table.total(merge, work, self, *rest), self.space.seam
        return within if seam is None else merge(within, work(replace(self, space=seam), *rest))

    def tally(self, counter: Counter) -> Tally:
        return self.total(partial(Tally.plus, mu=self.mu), _tally, counter)


# For the query as one part has it: what weighs each outcome among some data.
Counter = Callable[[Query], Callable[[Bits], Sequence[int]]]


def _tally(query: Query, counter: Counter) -> Tally:
    count = counter(query)
    groups = ((misses, count(data)) for misses, data in query.groups())
    return Tally.of(groups, len(query.evidence), query.mu)


def _is_met(query: Query, formula: Formula) -> bool:
    rows, data = query.space.where(formula), query.space.data
    return bits.some(rows if data is query.space.table.everything else rows & data)


def prepare(
    checker: QueryChecker,
    outcomes: Sequence[Formula],
    given: Sequence[Formula],
    mu: Mu,
    length: int | None = None,
    also: Sequence[Formula] = (),
) -> Query:
    """`length` is a further time that the query speaks of, and `also` are further formulas."""
    asked = [checker.check(formula) for formula in outcomes]
    evidence = [checker.check(formula) for formula in given]
    space = _space(checker, [*outcomes, *given, *also], length)
    unseen: list[Comparison] = []
    for checked in (*asked, *evidence):
        if checked.unseen and mu is None:
            checker.refuse_unseen_text(checked, "(to ask all the same, state a mu)")
        unseen += checked.unseen
    for checked in asked:
        _require_definitions(checker, checked, "so its probability would be biased")
    formulas = [tuple(checked.formula for checked in side) for side in (asked, evidence)]
    if mu == "auto" and not given:  # there is nothing to choose, and the data are plain counts
        mu = "limit"
    query = Query(space, formulas[0], formulas[1], mu, tuple(dict.fromkeys(unseen)))
    for checked in evidence:
        if checked.derived and not query.total(or_, _is_met, checked.formula):
            _require_definitions(
                checker, checked, f"and no {space.unit} satisfies {checked.formula}"
            )
    return query


def _space(checker: QueryChecker, formulas: Sequence[Formula], length: int | None) -> Rows:
    traits = 0
    for formula in formulas:
        traits |= formula.traits
    timed = traits & TIMED or length is not None
    if "scene" in checker.table.roles and not timed:
        return Scenes(checker.evaluator, formulas)
    if traits & (QUANTIFIED | NAMED):
        raise Error(
            "a quantifier or an individual has no meaning here, where each datum is one row",
            hint="for a rule's probability write: prob flies given bird; "
            "to make a group of rows one datum, load with: scene COLUMN",
        )
    if timed:
        return Stretches(checker.evaluator, formulas, length or 1)
    return Rows(checker.evaluator)


def _require_definitions(checker: QueryChecker, checked: Checked, consequence: str) -> None:
    for atom in checked.derived:
        if not checker.is_defined(atom):
            raise _undefined(atom, consequence)


def _undefined(atom: Atom, consequence: str) -> Error:
    sign = "=" if isinstance(atom, Quantity) else "<->"
    return Error(
        f"{spell_name(atom.name)} is no column, and the knowledge does not define it both ways "
        f"from the columns, {consequence}",
        hint=f"define it with {sign}, as in: know {atom.replace(term=IT)} {sign} ...",
        about=atom.name,
    )
