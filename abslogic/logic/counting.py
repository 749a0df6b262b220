"""The exact number of models.

Independent parts of K are counted apart. A part with few models is enumerated, and the others go
to a model counter. A stretch of whole numbers that no atom tells apart is handled as one.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from itertools import pairwise
from math import prod
from typing import Any

from abslogic.answer import Answer
from abslogic.errors import Error, LimitError, listing
from abslogic.formula import And, Quantity
from abslogic.formula.arithmetic import relations
from abslogic.formula.expansion import finite_domains, without_relations
from abslogic.formula.values import DATE, TEXT, spell_name
from abslogic.logic import counter
from abslogic.logic.cnf import MAX_VALUES, Cnf
from abslogic.logic.components import components
from abslogic.logic.enumeration import different, is_finite
from abslogic.logic.orders import Interval
from abslogic.logic.premise import Premise
from abslogic.logic.reasoner import Reasoner
from abslogic.logic.scope import Scope, variables_of
from abslogic.logic.valuation import Variable

MAX_ENUMERATED = 200_000
_FEW_MODELS = 200
_FEW_LITERALS = 20_000  # in the blocking clauses of that first try
_LONGEST_JSON_NUMBER = 10**4000  # Python's own parser refuses more digits

Cell = tuple[int, int]  # the literal for some values of an attribute, and how many they are


@dataclass(frozen=True, repr=False, eq=False)
class ModelCount(Answer):
    """The answer to `count`.

    Attributes:
        count: The number of models.
        variables: The attributes that were counted over.
        scope: The question.

    Example:
        >>> Engine().count(given="a | b").count
        3
    """

    query = "count"
    fields = ("count",)
    views = "models"

    count: int
    variables: Sequence[Variable]
    scope: Scope

    def to_dict(self, **given: Any) -> dict[str, Any]:
        """Convert to plain data. A count of over 4,000 digits is a string."""
        is_long = self.count >= _LONGEST_JSON_NUMBER
        return super().to_dict(count=f"{Decimal(self.count):f}" if is_long else self.count)


def count(scope: Scope, variables: Sequence[Variable]) -> ModelCount:
    """Count the ways to give these variables values with which the premises can be true."""
    if not scope.knowledge.reasoner().possible(And(*[premise.formula for premise in scope.given])):
        return ModelCount(0, variables, scope)
    parts = [_Part(scope, *part) for part in _independent(scope.premises, variables)]
    if endless := [variable for part in parts for variable in part.endless]:
        is_text = scope.typing(endless[0].name)[0] == TEXT
        domain = "{red, green}" if is_text else "whole from 0 to 100"
        raise Error(
            f"the models cannot be counted, with endless values for {listing(endless)}",
            hint="count over some attributes, as in: count over A, B; or give it a range or a set, "
            f"as in: declare {spell_name(endless[0].name)}: {domain}",
            about=endless[0].name,
        )
    counts = {
        part: part.enumerated(min(_FEW_MODELS, _FEW_LITERALS // len(part.variables)))
        for part in parts
    }
    large = [part for part in parts if counts[part] is None]
    clausal = [part for part in large if counter.is_installed() and part.spelt_out() is not None]
    for part in set(large).difference(clausal):
        counts[part] = part.enumerated(MAX_ENUMERATED)
        if counts[part] is None:
            raise _too_many()
    total = prod(number for number in counts.values() if number is not None)
    if clausal:
        counted = [variable for part in clausal for variable in part.variables]
        if cnf := _exact_clauses(scope, [p for part in clausal for p in part.premises], counted):
            total *= counter.count(list(cnf.clauses()), cnf.size, None, scope.deadline)
        else:
            total *= _projected(
                scope, [p for part in clausal for p in part.spelt_out() or ()], counted
            )
    return ModelCount(total, variables, scope)


def _too_many() -> LimitError:
    if counter.is_installed():
        hint = f"declare the attributes in sums with at most {MAX_VALUES:,} values each"
    else:
        hint = 'install the extra; in a clone: pip install ".[count]"'
    return LimitError(
        f"there are over {MAX_ENUMERATED:,} models, too many to count one by one", hint=hint
    )


def _independent(
    premises: Sequence[Premise], variables: Sequence[Variable]
) -> Iterator[tuple[list[Premise], list[Variable]]]:
    """Group the variables with the premises that can bear on them."""
    read = [premise.attributes for premise in premises]
    group = components([*read, *[[variable.name] for variable in variables]])
    parts: dict[str, tuple[list[Premise], list[Variable]]] = {}
    for variable in variables:
        parts.setdefault(group[variable.name], ([], []))[1].append(variable)
    for premise, names in zip(premises, read):
        if names and group[names[0]] in parts:
            parts[group[names[0]]][0].append(premise)
    return iter(parts.values())


class _Part:
    """Some variables, with all the premises that bear on them."""

    def __init__(self, scope: Scope, premises: list[Premise], variables: list[Variable]) -> None:
        self._scope, self.premises, self.variables = scope, premises, variables
        valued = [variable for variable in variables if isinstance(variable, Quantity)]
        reasoner = scope.reasoner(valued, premises) if valued else None
        self.endless = [v for v in valued if reasoner and not is_finite(scope, reasoner, v)]
        self._spelt_out: list[Premise] | None = None

    def enumerated(self, most: int) -> int | None:
        """Count one model at a time. Give None if that takes more than `most`."""
        if not most:
            return None
        reasoner = self._scope.reasoner(self.variables, self.premises)
        cells, related = _cells(self._scope, reasoner, self.variables)
        literals = [literal for options in cells for literal, _ in options]
        weighted = [cell for options in cells for cell in options if cell[1] != 1]
        total = 0
        for number, valuation in enumerate(different(self._scope, reasoner, literals, related)):
            if number == most:
                return None
            total += prod(size for literal, size in weighted if valuation.has(literal))
        return total

    def spelt_out(self) -> list[Premise] | None:
        """Give the premises without arithmetic, if the declared domains allow that."""
        if self._spelt_out is None:
            domains = finite_domains(self._scope.knowledge.domains, MAX_VALUES)
            spell = partial(
                without_relations, deadline=self._scope.deadline, domains=domains, counts=False
            )
            with suppress(LimitError):
                premises = [premise.read_as(spell) for premise in self.premises]
                if not any(relations(premise.formula) for premise in premises):
                    self._spelt_out = premises
        return self._spelt_out


def _cells(
    scope: Scope, reasoner: Reasoner, variables: Sequence[Variable]
) -> tuple[list[list[Cell]], list[Quantity]]:
    """Part each variable's values into cells. Those in arithmetic go by value, and come apart."""
    cells, related, encoder = [], [], reasoner.encoder
    for variable in variables:
        if not isinstance(variable, Quantity):
            cells.append([(encoder.literal(variable), 1)])
        elif encoder.attributes[variable.name, variable.term].sum_index is not None:
            related.append(variable)
        else:
            cells.append(_stretches(scope, reasoner, variable))
    return cells, related


def _stretches(scope: Scope, reasoner: Reasoner, variable: Quantity) -> list[Cell]:
    """Make a cell for each named text, or else for each stretch between two bounds."""
    encoder, (kind, _) = reasoner.encoder, scope.typing(variable.name)
    order = encoder.attributes[variable.name, variable.term]
    if kind == TEXT or not order.is_ordered:
        return [(equal, 1) for equal in order.values]
    cells = []
    for low, high in pairwise(order.bounds[kind != DATE]):
        stretch, inside = Interval.between(low, high), encoder.fresh()
        above, below = -order.below[low], order.below[high]
        encoder.definitions += [-inside, above], [-inside, below], [inside, -above, -below]
        least, greatest = stretch.multiples()
        assert least is not None and greatest is not None
        # The attribute is finite, so in a longer stretch it is whole.
        cells.append((inside, 1 if stretch.is_point else max(greatest - least + 1, 0)))
    return cells


def _exact_clauses(scope: Scope, premises: list[Premise], variables: list[Variable]) -> Cnf | None:
    """Give clauses with just one model for each that is counted, if there are such."""
    domains = finite_domains(scope.knowledge.domains, MAX_VALUES)
    valued = [variable.name for variable in variables if isinstance(variable, Quantity)]
    if set(variables) == set(variables_of(premises)) and all(name in domains for name in valued):
        with suppress(LimitError):
            return cnf if (cnf := Cnf(premises, scope.deadline)).exact else None
    return None


def _projected(scope: Scope, premises: list[Premise], variables: list[Variable]) -> int:
    """Count over some variables. Spare bits give a cell as many models as it has values."""
    reasoner = scope.reasoner(variables, premises)
    encoder = reasoner.encoder
    cells, _ = _cells(scope, reasoner, variables)
    if encoder.arithmetic:  # a weighted count that was too large for clauses
        raise _too_many()
    shown = [abs(literal) for options in cells for literal, _ in options]
    for options in cells:
        width = (max(size for _, size in options) - 1).bit_length()
        spare = [encoder.fresh() for _ in range(width)]
        shown += spare
        for literal, size in options if spare else ():
            encoder.definitions += [
                [-literal, *clause] for clause in _at_most(spare, max(size - 1, 0))
            ]
    clauses = [*encoder.definitions, *[c for stated in reasoner.clauses.values() for c in stated]]
    return counter.count(clauses, encoder.size, list(dict.fromkeys(shown)), scope.deadline)


def _at_most(bits: list[int], number: int) -> Iterator[list[int]]:
    """Yield clauses for a binary number, with its lowest digit first, being at most `number`."""
    for digit, bit in enumerate(bits):
        if not number >> digit & 1:
            higher = [-bits[d] for d in range(digit + 1, len(bits)) if number >> d & 1]
            yield [-bit, *higher]
