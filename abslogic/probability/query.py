"""The evidence of a query, checked against the table, and the data that it points to."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from abslogic.answer import Answer
from abslogic.data import bits
from abslogic.data.bits import Bits
from abslogic.data.questions import Checked, Examiner
from abslogic.data.table import Row
from abslogic.errors import Error
from abslogic.formula import IT, Atom, Comparison, Formula
from abslogic.formula.nodes import NAMED, QUANTIFIED, TIMED
from abslogic.formula.rewrite import attributes
from abslogic.formula.values import spell_name
from abslogic.probability.scenes import Scenes
from abslogic.probability.spaces import Rows
from abslogic.probability.tally import Mu, Tally, by_misses, is_sharp
from abslogic.probability.time import Stretches


@dataclass(frozen=True)
class Query:
    """Outcomes and evidence in a table's terms, in the space that they speak of."""

    space: Rows
    outcomes: tuple[Formula, ...]
    evidence: tuple[Formula, ...]
    mu: Mu
    unseen: tuple[Comparison, ...]

    def groups(self) -> Iterator[tuple[int, Bits]]:
        space, everything = self.space, self.space.table.everything
        data = None if space.data is everything else space.data
        return by_misses(data, lambda: map(space.where, self.evidence), everything)

    def tally(self, count: Callable[[Bits], Sequence[int]]) -> Tally:
        groups = ((misses, count(data)) for misses, data in self.groups())
        return Tally.of(groups, len(self.evidence), self.mu)


def prepare(
    examiner: Examiner,
    outcomes: Sequence[Formula],
    given: Sequence[Formula],
    mu: Mu,
    length: int | None = None,
) -> Query:
    """`length` is a time that the query speaks of beside those in its formulas."""
    asked = [examiner.check(formula) for formula in outcomes]
    evidence = [examiner.check(formula) for formula in given]
    space = _space(examiner, [*outcomes, *given], length)
    unseen: list[Comparison] = []
    for checked in (*asked, *evidence):
        if checked.unseen and mu is None:
            examiner.refuse_unseen_text(checked, "(to ask all the same, state a mu)")
        unseen += checked.unseen
    for checked in asked:
        _require_definitions(examiner, checked, "so its probability would be biased")
    for checked in evidence:
        if checked.derived and not bits.some(space.where(checked.formula) & space.data):
            _require_definitions(
                examiner, checked, f"and no {space.unit} satisfies {checked.formula}"
            )
    formulas = [tuple(checked.formula for checked in side) for side in (asked, evidence)]
    return Query(space, formulas[0], formulas[1], mu, tuple(dict.fromkeys(unseen)))


def _space(examiner: Examiner, formulas: Sequence[Formula], length: int | None) -> Rows:
    traits = 0
    for formula in formulas:
        traits |= formula.traits
    timed = traits & TIMED or length is not None
    if "scene" in examiner.table.roles and not timed:
        return Scenes(examiner.evaluator)
    if traits & (QUANTIFIED | NAMED):
        raise Error(
            "a quantifier or an individual has no meaning here, where each datum is one row",
            hint="for a rule's probability write: prob flies given bird; "
            "to make a group of rows one datum, load with: scene COLUMN",
        )
    if timed:
        return Stretches(examiner.evaluator, formulas, length or 1)
    return Rows(examiner.evaluator)


def _require_definitions(examiner: Examiner, checked: Checked, consequence: str) -> None:
    for atom in checked.derived:
        if not examiner.is_defined(atom):
            raise _undefined(atom, consequence)


def _undefined(atom: Atom, consequence: str) -> Error:
    return Error(
        f"{spell_name(atom.name)} is no column, and the knowledge does not define it both ways "
        f"from the columns, {consequence}",
        hint=f"define it with <->, as in: know {atom.replace(term=IT)} <-> ...",
        about=atom.name,
    )


@dataclass(frozen=True)
class Datum:
    """A datum behind an answer, with its share of the posterior and the evidence that it misses."""

    rows: tuple[Row, ...]
    weight: int | float
    share: Fraction
    outcome: str | bool
    misses: tuple[Formula, ...]

    def to_dict(self) -> dict[str, object]:
        share = float(self.share)
        return {"rows": self.rows, "share": share, "outcome": self.outcome, "misses": self.misses}


@dataclass(frozen=True, repr=False, eq=False)
class Inference(Answer):
    """An answer that rests on a tally."""

    asked: Query
    tally: Tally

    @property
    def missed(self) -> int | None:
        """The least evidence that any datum misses."""
        return self.tally.missed

    @property
    def rows(self) -> int | float:
        """How many data the answer rests on."""
        levels = self.tally.levels(self.asked.mu)
        return self.asked.space.table.amount(sum(sum(self.tally.counts[v][:-1]) for v in levels))

    @cached_property
    def skipped(self) -> int | float:
        """How many data were left out, because their outcome is unknown."""
        space = self.asked.space
        with space.evaluator.background.clock:
            return space.table.weigh(space.data & ~self._known())

    @property
    def unseen(self) -> tuple[Comparison, ...]:
        """Values in the query that no row has."""
        return self.asked.unseen

    @property
    def _numeric_mu(self) -> Mu:
        return "limit" if self.asked.mu == "symbolic" else self.asked.mu

    def _known(self) -> Bits:
        raise NotImplementedError

    def _outcome(self, datum: int) -> str | bool:
        raise NotImplementedError

    def posterior(self, most: int | None = None) -> list[Datum]:
        """The data that the answer rests on, those that miss the least evidence first."""
        asked, mu = self.asked, self._numeric_mu
        space, table = asked.space, asked.space.table
        weights = self.tally.weights(mu)
        whole = sum(weight * sum(self.tally.counts[v][:-1]) for v, weight in weights.items())
        names = [name for f in (*asked.evidence, *asked.outcomes) for name in attributes(f)]
        columns = [*table.roles.values(), *space.evaluator.sources(names)]
        found: list[Datum] = []
        with space.evaluator.background.clock:
            known = self._known()
            for misses, data in asked.groups() if weights else ():
                if misses not in weights:
                    continue
                chosen = bits.rows(data & known, None if most is None else most - len(found))
                hits = [bits.at(space.where(f), chosen) for f in asked.evidence] if misses else []
                for at, datum in enumerate(chosen.tolist()):
                    rows = tuple(table.rows(np.array(space.members(datum)), columns))
                    own = 1 if table.weights is None else int(table.weights.of(chosen[at]))
                    share = Fraction(weights[misses] * own, whole)
                    missing = tuple(f for f, hit in zip(asked.evidence, hits) if not hit[at])
                    found.append(
                        Datum(rows, table.amount(own), share, self._outcome(datum), missing)
                    )
                if len(found) == most or is_sharp(mu):
                    break
        return found
