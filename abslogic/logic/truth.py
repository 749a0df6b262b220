"""Truth tables. A column is an int with one bit for each valuation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from abslogic.answer import Answer
from abslogic.deadline import Deadline
from abslogic.errors import LimitError
from abslogic.formula import FALSE, TRUE, Formula, Truth
from abslogic.formula.arithmetic import quantities
from abslogic.formula.expansion import spelt_out
from abslogic.formula.kleene import kleene
from abslogic.formula.nodes import Connective, Relation
from abslogic.formula.recursion import fold
from abslogic.logic.minimal import atom_column, realisable

MAX_ATOMS = 16
MAX_CELLS = 2**21


@dataclass(frozen=True, repr=False, eq=False)
class TruthTable(Answer):
    """The answer to `truth`.

    Attributes:
        formulas: Those that were asked about.
        subformulas: The columns: the atoms, and then each part before its whole.
        table: For each valuation that is possible, the truth of each column. True comes first.

    Example:
        >>> Engine().truth("~a").rows
        [{'a': True, '~a': False}, {'a': False, '~a': True}]
    """

    query = "truth"
    fields = ("rows",)
    views = "models"

    formulas: Sequence[Formula]
    subformulas: Sequence[Formula]
    table: list[tuple[bool, ...]]

    @property
    def rows(self) -> list[dict[str, bool]]:
        """Each row's truth values, by the text of its subformulas."""
        titles = list(map(str, self.subformulas))
        return [dict(zip(titles, row)) for row in self.table]


def truth_table(formulas: Sequence[Formula], deadline: Deadline) -> TruthTable:
    """Make the table. A row that values or quantifiers rule out is left out."""
    is_atom: dict[Formula, bool] = {}
    for formula in formulas:
        fold(formula, lambda *_: False, lambda node: _is_atom(node) or None, is_atom)
    atoms = [node for node in is_atom if is_atom[node]]
    parts = [n for n in is_atom if not is_atom[n] and (n in formulas or not isinstance(n, Truth))]
    if len(atoms) > MAX_ATOMS or len(is_atom) << len(atoms) > MAX_CELLS:
        raise LimitError(
            f"a truth table has at most {MAX_ATOMS} atoms and {MAX_CELLS:,} cells, "
            f"and this has {len(atoms)} atoms and {len(is_atom):,} columns",
            hint="ask with entails, models or count",
        )
    size = 2 ** len(atoms)
    everything = (1 << size) - 1
    columns = [atom_column(index, len(atoms)) for index in reversed(range(len(atoms)))]
    truths = {atom: (column, everything ^ column) for atom, column in zip(atoms, columns)}
    truths |= {TRUE: (everything, 0), FALSE: (0, everything)}
    for part in parts:  # each after its own parts
        deadline.check()
        spelt = spelt_out(part, {}, deadline) if isinstance(part, Relation) else part
        truths[part] = fold(spelt, kleene, truths.get)
    possible = realisable(atoms, columns, everything, deadline, with_quantifiers=True)
    digits = [f"{bits:0{size}b}" for bits in (possible, *[truths[n][0] for n in (*atoms, *parts)])]
    table = [tuple([digit == "1" for digit in row[1:]]) for row in zip(*digits) if row[0] == "1"]
    return TruthTable(formulas, [*atoms, *parts], table)


def _is_atom(node: Formula) -> bool:
    if isinstance(node, Relation):
        return bool(quantities(node))
    return not isinstance(node, Connective | Truth)
