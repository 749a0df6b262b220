"""The literals that describe subgroups: round cuts, empty cells, and a cost for each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator

import numpy as np

from abslogic.formula import Formula, Missing, Not
from abslogic.formula.rules import Literal
from abslogic.induction.cuts import round_cuts
from abslogic.induction.limits import Limits
from abslogic.induction.literals import Literals
from abslogic.induction.task import described_by
from abslogic.rows.evaluator import Evaluator
from abslogic.table.ordered import OrderedColumn

# A column is cut once between each two of these shares of its rows.
_BANDS = np.array([0.003, 0.012, 0.03, *np.arange(0.075, 0.93, 0.05), 0.97, 0.988, 0.997])
_FEW_VALUES = 24  # so few are all cut apart
_MOST_VALUES = 200
_RAREST = 3


class _RoundLiterals(Literals):
    def _offered(self, name: str) -> Iterator[Literal]:
        column = self._table.columns[name]
        if isinstance(column, OrderedColumn):
            cells = np.sort(column.data[column.is_known()])
            if np.count_nonzero(cells[1:] != cells[:-1]) >= _FEW_VALUES:
                for cut in round_cuts(cells, _BANDS):
                    yield from (Literal(name, "<=", cut), Literal(name, ">", cut))
                return
        yield from super()._offered(name)


class Selectors:
    """`matrix[i]` is the bit column of `formulas[i]`, which is about attribute `attributes[i]`.

    Each attribute has an equal share of the chance of a false alarm, and its literals divide
    that. A literal's cost is minus the log of its share. No outcome has a say in any of this.
    """

    def __init__(self, evaluator: Evaluator, ignore: Collection[str]) -> None:
        table = evaluator.table
        pool = _RoundLiterals(
            evaluator, limits=Limits(ignore=ignore), rarest=_RAREST, most=_MOST_VALUES
        )
        gapped = [name for name in described_by(evaluator, ignore) if table.is_open(name)]
        gaps = [formula for name in gapped for formula in (Missing(name), Not(Missing(name)))]
        formulas: list[Formula] = [*[literal.formula for literal in pool.literals], *gaps]
        about = [literal.column for literal in pool.literals] + [n for n in gapped for _ in (0, 1)]
        matrix = np.vstack([pool.matrix.T, *map(evaluator.where, gaps)])
        sizes = np.bitwise_count(matrix).sum(axis=1)
        # `!=` of a rare value is true of nearly all rows, and so describes nothing.
        unequal = [literal.operator == "!=" for literal in pool.literals] + [False] * len(gaps)
        margins = np.array(unequal, int) * (table.size // 100)
        kept = np.flatnonzero((sizes > 0) & (sizes < table.size - margins))
        names = [about[index] for index in kept]
        literals = Counter(names)
        numbers = {name: number for number, name in enumerate(literals)}
        self.formulas = [formulas[index] for index in kept]
        self.matrix = np.ascontiguousarray(matrix[kept])
        self.attributes = np.array([numbers[name] for name in names], int)
        self.costs = np.log([float(len(literals) * literals[name]) for name in names])
