"""The sum after `minimize` or `maximize`."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from abslogic.errors import Error
from abslogic.formula import TRUE, Formula, Linear, Predicate, Quantity, compare
from abslogic.formula.arithmetic import linear_form
from abslogic.formula.printer import spell_sum
from abslogic.formula.relations import Summand
from abslogic.formula.values import DATE, TEXT, spell_name
from abslogic.logic.optimum import Optimum, optimum
from abslogic.script.inputs import Texts, read_formula, read_scope, with_warnings
from abslogic.syntax.parser import parse_term
from abslogic.workspace import Workspace


def optimize(
    workspace: Workspace, term: str | Sequence[Summand], given: Texts | None, *, largest: bool
) -> Optimum:
    """Type a sum by comparing it with 0, or a date with 1970, and find its best value."""
    summands = term if isinstance(term, list) else parse_term(term)  # type: ignore[arg-type]
    base = read_scope(workspace, given)
    typing = base.typing
    for _, operand in summands:
        if isinstance(operand, Quantity):
            base.variable(Predicate(operand.name))  # which refuses an unknown name
            if typing(operand.name)[0] == TEXT:
                raise Error(
                    f"{spell_name(operand.name)} is text, and so has no least or greatest value",
                    about=operand.name,
                )
    is_date = (
        sum(
            weight
            for weight, operand in summands
            if isinstance(operand, date)
            or (isinstance(operand, Quantity) and typing(operand.name)[0] == DATE)
        )
        == 1
    )
    zero: list[tuple[int, Formula | date]] = [
        (1, date(1970, 1, 1)) if is_date else (0, TRUE),
        (0, TRUE),
    ]
    typed = compare(summands, "<=", zero)
    scope = read_scope(workspace, given, typed)
    meant = scope.reading(read_formula(workspace, typed))
    assert isinstance(meant, Linear)
    answer = optimum(
        scope, linear_form(meant), spell_sum(summands), largest=largest, is_date=is_date
    )
    return with_warnings(answer, scope)
