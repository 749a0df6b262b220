"""Which rows contradict K, and which of its formulas each breaks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from abslogic.answer import Decision
from abslogic.formula import And, Formula
from abslogic.formula.rewrite import attributes
from abslogic.logic.premise import Premise
from abslogic.rows.checker import QueryChecker
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.table import Row, Table

FIRST_ROWS = 10
_SETS_A_FORMULA = 5
_MOST_SETS = 20  # of formulas that rows break only together


class Violation(NamedTuple):
    """A formula, or a minimal set of them, that some rows contradict.

    Attributes:
        premises: The formulas.
        size: How many rows contradict them.
        first: The indices of the first few.
        where: All those rows.
    """

    premises: Sequence[Premise]
    size: int
    first: Array
    where: Callable[[], Bits]

    def __str__(self) -> str:
        return "; ".join(map(str, self.premises))


@dataclass(frozen=True, repr=False, eq=False)
class Audit(Decision):
    """The answer to `check`.

    Attributes:
        rows: How many rows contradict K.
        alone: Each formula that some rows break by itself, the most broken first.
        jointly: Sets of formulas for the rows that break no single one.
        unlisted: How many of those rows are in none of the sets, of which there are at most 20.
        table: The table that was checked.
        premises: All of K.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"net": [10, 20], "tax": [2, 4], "total": [12, 25]})
        >>> engine.know("net + tax = total", label="adds_up")
        >>> answer = engine.check()
        >>> answer.holds, answer.rows, answer.violations
        (False, 1, {'adds_up': 1})
    """

    query = "check"
    fields = ("holds", "rows", "violations", "together")
    views = "audit"

    holds: bool
    rows: int
    alone: Sequence[Violation]
    jointly: Sequence[Violation]
    unlisted: int
    table: Table
    premises: Sequence[Premise]

    @property
    def violations(self) -> dict[str, int]:
        """How many rows break each formula that some do, by its label or else its text."""
        return {str(violation): violation.size for violation in self.alone}

    @property
    def together(self) -> list[dict[str, object]]:
        """For each set in `jointly`, its `formulas` and the number of its `rows`."""
        return [{"formulas": list(map(str, v.premises)), "rows": v.size} for v in self.jointly]

    def first_rows(self, violation: Violation) -> list[Row]:
        """Read the first rows of a violation, with the cells that its formulas test."""
        names = dict.fromkeys(name for p in violation.premises for name in p.attributes)
        return self.table.rows(violation.first, names)


def audit(checker: QueryChecker) -> Audit:
    """Test each formula by itself, and then explain the rows that only several rule out."""
    table, background = checker.table, checker.evaluator.background
    if not background.is_satisfiable:
        checker.refuse_conflicts()
    alone, broken, suspects = _alone(checker.evaluator)
    if background.entangled:
        rest = checker.evaluator.conflicts & ~broken
    else:
        rest = table.row_set(_unfit, checker.evaluator, suspects & ~broken)
    jointly, unlisted = _jointly(checker, rest)
    size = bits.count(broken | rest)
    return Audit(not size, size, alone, jointly, unlisted, table, background.premises)


def _alone(evaluator: Evaluator) -> tuple[list[Violation], Bits, Bits]:
    """Find the formulas that rows break singly, all such rows, and those that may break several."""
    table, background = evaluator.table, evaluator.background
    bare, violations, broken = Evaluator(table, background.only([])), [], table.nothing
    local: list[tuple[Premise, Formula]] = []
    has_cellless = False
    for premise in background.premises:
        background.deadline.check()
        single = background.only([premise])
        if single.entangled:
            rows = Evaluator(table, single).conflicts
            violations.append(_violation([premise], rows))
            broken = broken | rows
        elif any(map(evaluator.has_cells, attributes(premise.formula))):
            local.append((premise, And(*single.constraints, *single.definitions.values())))
        else:
            has_cellless = True
    # One pass over the parts serves all the formulas.
    tested = table.lazily(_tested, bare, [formula for _, formula in local], has_cellless)
    by_part = table.map(attrgetter("counts"), tested)
    for (premise, formula), parts in zip(local, zip(*by_part)):
        sizes, firsts = zip(*parts)
        first, where = np.concatenate(firsts)[:FIRST_ROWS], partial(_breaking, bare, formula)
        violations.append(Violation([premise], sum(sizes), first, where))
    violations.sort(key=lambda violation: (-violation.size, violation.premises[0].serial))
    broken = broken | table.row_set(attrgetter("broken"), tested)
    return [v for v in violations if v.size], broken, table.row_set(attrgetter("suspects"), tested)


def _breaking(bare: Evaluator, formula: Formula) -> Bits:
    rows = bare.where(formula, False)
    return rows & bare.table.present if "weight" in bare.table.roles else rows


class _Tested(NamedTuple):
    broken: Bits  # the rows that break some formula
    suspects: Bits  # those that leave two formulas undecided, as a row must to break only several
    counts: list[tuple[int, Array]]  # for each formula, the number of its rows and the first few


def _tested(bare: Evaluator, formulas: Sequence[Formula], has_cellless: bool) -> _Tested:
    """Test the formulas on a part. `has_cellless` says that K has others, which no row decides."""
    table, counts = bare.table, []
    broken, twice = table.nothing.copy(), table.nothing.copy()
    once = (table.everything if has_cellless else table.nothing).copy()
    # As many formulas at a time as the cache has room for the atoms of.
    step = max(table.cache.budget // (_SETS_A_FORMULA * broken.nbytes + 4096), 1)
    for index, formula in enumerate(formulas):
        bare.background.deadline.check()
        if index % step == 0:
            table.compare_together(And(*formulas[index : index + step]).atoms())
        rows = _breaking(bare, formula)
        broken |= rows
        counts.append((bits.count(rows), bits.rows(rows, FIRST_ROWS) + table.start))
        if bare.links(formula):
            undecided = table.everything ^ (rows | bare.where(formula))
            twice |= once & undecided
            once |= undecided
    return _Tested(broken, twice & table.present, counts)


def _unfit(evaluator: Evaluator, rows: Bits) -> Bits:
    """Keep those of some rows of a part that contradict K."""
    if not len(indices := bits.rows(rows)):
        return rows
    table, background = evaluator.table, evaluator.background
    formulas = [*background.constraints, *background.definitions.values()]
    names = filter(table.schema.__contains__, attributes(And(*formulas)))
    few = Table(table.name, {n: table.columns[n].take(indices) for n in names}, len(indices))
    fitting = Evaluator(few, background).satisfiable(formulas, few.everything)
    return bits.of(indices[bits.rows(few.everything ^ fitting)], table.size)


def _jointly(checker: QueryChecker, rows: Bits) -> tuple[list[Violation], int]:
    """Cover the rows with minimal sets of formulas. Also count those that are left."""
    table, background = checker.table, checker.evaluator.background
    violations: list[Violation] = []
    left = rows
    while len(violations) < _MOST_SETS and len(first := bits.rows(left, 1)):
        premises = checker.broken_by(table.rows(first, background.atoms)[0])
        alike = Evaluator(table, background.only(premises)).conflicts & rows
        violations.append(_violation(premises, alike))
        left = left & ~alike
    return sorted(violations, key=lambda violation: -violation.size), bits.count(left)


def _violation(premises: Sequence[Premise], rows: Bits) -> Violation:
    return Violation(premises, bits.count(rows), bits.rows(rows, FIRST_ROWS), lambda: rows)
