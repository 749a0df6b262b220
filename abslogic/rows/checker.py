"""What is checked before a formula is put to a table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from abslogic.errors import DataError, Error, counted, listing, suggest
from abslogic.formula import (
    FALSE,
    IT,
    Atom,
    Comparison,
    Formula,
    Iff,
    Membership,
    Missing,
    Quantity,
    compare,
)
from abslogic.formula.nodes import NAMED, QUANTIFIED, TIMED
from abslogic.formula.rewrite import map_atoms
from abslogic.formula.values import TEXT, identity, spell_name, spell_value, value_text
from abslogic.logic.kinds import is_ordering, values_of
from abslogic.logic.knowledge import premises_of
from abslogic.logic.premise import Premise
from abslogic.logic.reasoner import Reasoner
from abslogic.logic.reasons import minimal_reason
from abslogic.rows.completion import description
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.table.table import Row

_NAMED_CONFLICTS = 3
_REMEMBERED = 10_000


class Checked(NamedTuple):
    """A formula as the table spells it, with what `QueryChecker.check` noticed in it."""

    formula: Formula
    derived: tuple[Atom, ...]  # its atoms that are on no column
    unseen: tuple[Comparison, ...]  # equalities with values that neither the rows nor K have


class QueryChecker:
    """Vets the formulas put to one table under one K."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.table = evaluator.table
        self._background = evaluator.background
        self._checked: dict[Formula, Checked] = {}
        self._defined: dict[Atom, bool] = {}

    def require(self, name: str, others: Sequence[str] = ()) -> None:
        """Refuse a name that is neither a usable column nor in K. The hint may offer `others`."""
        table = self.table
        if name in table.schema:
            table.require(name)
        elif name not in self._background.names:
            known = [*table.schema, *self._background.names, *others]
            columns = f"the columns are {listing(table.schema, spell=spell_name) or 'none'}"
            raise Error(
                f"{spell_name(name)} is neither a column of {spell_name(table.name)} "
                "nor in the knowledge",
                hint=self._as_value(name)
                or self._as_difference(name)
                or suggest(name, known, columns, spell_name),
                about=name,
            )

    def _as_value(self, word: str) -> str:
        for name, column in self.table.schema_at_hand().items():
            if word in column:
                return f"did you mean {Comparison(name, '=', word)}?"
        return ""

    def _as_difference(self, name: str) -> str:
        words = name.split("-")
        is_difference = all(word in self.table.schema or word.isdigit() for word in words)
        return f"for a difference write {' - '.join(words)}" * is_difference

    def check(self, formula: Formula) -> Checked:
        """Respell the formula in the table's terms. Unknown names and clashing types are errors."""
        checked = self._checked.get(formula)
        if checked is None:
            if len(self._checked) > _REMEMBERED:
                self._checked.clear()
            checked = self._checked[formula] = self._check(formula)
        return checked

    def _check(self, formula: Formula) -> Checked:
        for atom in formula.atoms():
            self.require(atom.name)
            if isinstance(atom, Missing):
                self.table.require(atom.name)  # only a column has empty cells
        formula = self._background.read(formula, self.table)
        atoms = formula.atoms()
        equalities = [
            Comparison(atom.name, "=", value)
            for atom in atoms
            if not is_ordering(atom)
            for value in values_of(atom)
        ]
        derived = tuple(atom for atom in atoms if atom.name not in self.table.schema)
        return Checked(formula, derived, tuple(e for e in equalities if not self._is_seen(e)))

    def _is_seen(self, equality: Comparison) -> bool:
        column = self.table.schema.get(equality.name)
        if column and column.kind == TEXT:
            shown = equality.value in column
        else:
            shown = column is not None and bits.some(self.table.where(equality))
        if equality.name in self._background.vocabulary.related:
            return True  # a sum may give it
        return shown or identity(equality.value) in self._background.values.get(equality.name, ())

    def refuse_unseen_text(self, checked: Checked, otherwise: str = "") -> None:
        """Refuse a word that no row has, which is more likely a typo than a question."""
        for equality in checked.unseen:
            name, value = equality.name, equality.value
            if isinstance(identity(value), str):
                column = self.table.schema.get(name)
                shown = column.values if column and column.kind == TEXT else ()
                named = self._background.values.get(name, {}).values()
                known = [*shown, *[text for text in map(value_text, named) if text not in shown]]
                has = f"it has {listing(known, spell=spell_value) or 'no values'}"
                hint = suggest(value, known, has, spell_value)
                raise Error(
                    f"{spell_name(name)} is never {spell_value(value)}",
                    hint=f"{hint} {otherwise}".strip(),
                    about=value,
                )

    def about_rows(self, formula: Formula) -> Formula:
        """`check`, for a statement that speaks of one row at a time."""
        if formula.traits & (QUANTIFIED | NAMED | TIMED):
            raise Error(
                f"this must speak of one row, with no quantifier, individual or time: {formula}",
                hint="use bare names, as in: bird & ~penguin",
            )
        checked = self.check(formula)
        self.refuse_unseen_text(checked)
        return checked.formula

    def is_defined(self, atom: Atom) -> bool:
        """Padoa's test: two models of K that agree on the columns must agree on the atom."""
        if atom not in self._defined:
            of_it = atom.replace(term=IT)
            twin = self._twin(of_it)
            agree = (
                compare([(1, of_it)], "=", [(1, twin)])
                if isinstance(atom, Quantity)
                else Iff(of_it, twin)
            )
            self._defined[atom] = not self._doubled.possible(agree, False)
        return self._defined[atom]

    def _twin(self, atom: Atom) -> Atom:
        is_settled = atom.name in self.table.schema or isinstance(atom, Missing)
        return atom if is_settled else atom.replace(name=f"{atom.name}\0")

    @cached_property
    def _doubled(self) -> Reasoner:
        background = self._background
        formulas = [premise.formula for premise in background.premises]
        formulas += [map_atoms(formula, self._twin) for formula in formulas]
        for name, named in background.values.items():
            column = self.table.schema.get(name)
            if column and column.kind == TEXT and named:  # it has the values that it or K shows
                others = (value for value in column.values if identity(value) not in named)
                formulas.append(Membership(name, [*named.values(), *islice(others, 1)]))
        return Reasoner(background.deadline, premises_of(formulas, background.deadline))

    @cached_property
    def has_conflicts(self) -> bool:
        """Whether some row contradicts K."""
        return bits.some(self.evaluator.conflicts)

    @cached_property
    def _reasoner(self) -> Reasoner:
        return Reasoner(self._background.deadline, self._background.premises)

    def broken_by(self, row: Row | None) -> list[Premise]:
        """Find a minimal set of K's premises that a row contradicts, or with None each other."""
        background, case = self._background, []
        if row is not None:
            cells = {n: cell for n, cell in row.cells.items() if n not in background.rederived}
            case = [description(cells, background.vocabulary.atoms())]
        given = premises_of(case, background.deadline)
        return [p for p in minimal_reason(self._reasoner, given, FALSE, False) if p not in given]

    def refuse_conflicts(
        self, adoption_hint: Callable[[Premise], str | None] = lambda _: None
    ) -> None:
        """Everything is true of a row that contradicts K, so no answer may rest on one.

        `adoption_hint` advises on a premise that came from a theory, since then the rows are not at fault.
        """
        if not self.has_conflicts:
            return
        table, background, conflicts = self.table, self._background, self.evaluator.conflicts
        blamed: list[Premise] = []

        def broken(row: Row | None) -> str:
            premises = self.broken_by(row)
            blamed.extend(premises)
            return "; ".join(premise.statement for premise in premises)

        if not background.is_satisfiable:
            raise DataError(
                f"the knowledge contradicts itself, and so every row: {broken(None)}",
                hint="forget one of these formulas",
            )
        number, name = bits.count(conflicts), spell_name(table.name)
        lines = [
            f"{counted(number, 'row')} of {name} contradict{'s' * (number == 1)} the knowledge"
        ]
        for row in table.rows(bits.rows(conflicts, _NAMED_CONFLICTS), background.atoms):
            lines.append(f"    {row} breaks {broken(row)}")
        hint = (
            "check lists them; correct them, forget the formula, "
            f"or say: table clean from {name} without conflicts"
        )
        for premise in blamed:
            hint = adoption_hint(premise) or hint
        raise DataError("\n".join(lines), hint=hint)
