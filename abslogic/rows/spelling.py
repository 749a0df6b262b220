"""Formulas in a table's own terms: `vote = y` is `vote`, and `doors = 2` the text "2"."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from itertools import compress
from typing import assert_never

import numpy as np

from abslogic.errors import Error, listing
from abslogic.formula import (
    Atom,
    Comparison,
    Formula,
    Membership,
    Missing,
    Predicate,
    Quantity,
    Value,
    Whole,
)
from abslogic.formula.declarations import Declaration
from abslogic.formula.flags import as_flag
from abslogic.formula.rewrite import map_atoms
from abslogic.formula.values import NUMBER, TEXT, YES_NO, quote, spell_name, spell_value, value_text
from abslogic.io.numerals import TIME_OF_DAY, read_times_of_day
from abslogic.logic.kinds import ONLY, describe, is_ordering, possible_kinds, values_of
from abslogic.logic.premise import Premise
from abslogic.syntax.lexer import normalized
from abslogic.table.schema import ColumnSchema, Schema


def respell(formula: Formula, columns: Schema) -> Formula:
    """The formula with each atom on a column fitted to its type. A clash is an error."""
    return map_atoms(formula, lambda a: fit(a, columns[a.name]) if a.name in columns else a)


def respell_premise(premise: Premise, columns: Schema) -> Premise:
    if premise.declaration and premise.declaration.name in columns:
        fit_declaration(premise.declaration, columns[premise.declaration.name])
    try:
        formula = respell(premise.formula, columns)
    except Error as error:
        error.message += f"\n    in the knowledge: {premise.statement}"
        raise
    if formula is premise.formula:
        return premise
    return premise._replace(formula=formula, miniscoped=respell(premise.miniscoped, columns))


def fit(atom: Atom, column: ColumnSchema) -> Formula:
    """The atom as the column spells it. One that does not fit the column's type is an error."""
    if isinstance(atom, Missing):
        return atom
    is_empty = column.unknowns == column.size  # then it fits atoms of any type
    if column.kind == YES_NO:
        flag = as_flag(atom, digits=column.is_numeric and not is_empty)
        if flag is None and not is_empty:
            raise _clash(atom, column)
        return atom if flag is None else flag
    if is_empty:
        return atom
    if column.kind == NUMBER:
        atom = with_seconds(atom)
    if isinstance(atom, Predicate) and _holds_only_digits(column):
        return Comparison(atom.name, "!=", 0, atom.term)
    if isinstance(atom, Predicate) or (column.kind == TEXT and is_ordering(atom)):
        raise _clash(atom, column)
    if column.kind not in possible_kinds(atom):
        raise _clash(atom, column)
    if column.kind != TEXT:
        return atom
    return _with_values(atom, [as_text(value, column, atom.name) for value in values_of(atom)])


def fit_declaration(declaration: Declaration, column: ColumnSchema) -> None:
    """Refuse a column whose cells are not of the declared type."""
    name, domain = declaration
    if column.kind != domain.kind and column.unknowns < column.size:
        shown = column.extent if column.is_ordered else column.values
        raise Error(
            f"the column {spell_name(name)} is {describe(ONLY[column.kind])}, "
            f"which does not fit: {declaration}",
            hint=column.stray or f"it has {listing(shown, spell=spell_value)}",
            about=name,
        )


def with_seconds(atom: Atom) -> Atom:
    """The atom with times of day in quotes, as in `at = "08:05:00"`, as their seconds."""
    texts = [v for v in values_of(atom) if isinstance(v, str) and re.match(TIME_OF_DAY, v)]
    if not texts or np.isnan(seconds := read_times_of_day(texts)).any():
        return atom
    numbers: dict[Value, Value] = dict(zip(texts, seconds.tolist()))
    return _with_values(atom, [numbers.get(value, value) for value in values_of(atom)])


def _with_values(atom: Atom, values: Sequence[Value]) -> Atom:
    if isinstance(atom, Comparison):
        return Comparison(atom.name, atom.operator, values[0], atom.term)
    if isinstance(atom, Membership):
        return Membership(atom.name, values, atom.term)
    if isinstance(atom, Predicate | Missing | Whole | Quantity):
        return atom
    assert_never(atom)


def as_text(value: Value, column: ColumnSchema, name: str) -> str:
    """The column's spelling of a value: the number 7 finds "7", or else "007" or "7.0".

    The number that 09:30 stands for finds "9:30".
    """
    text = value_text(value)
    if isinstance(value, str) and not value.isascii():
        forms = text, normalized(text), unicodedata.normalize("NFD", text)
        return next(filter(column.__contains__, forms), forms[1])
    if not isinstance(value, int | float):
        return text
    spellings = column.numerals.get(float(value), [])
    if not spellings and (clocks := [cell for cell in column.values if ":" in cell[:3]]):
        spellings = list(compress(clocks, read_times_of_day(clocks) == float(value)))
    if len(spellings) > 1:
        raise Error(
            f"{text} could mean {' or '.join(map(quote, spellings))} in {spell_name(name)}",
            hint="put the value in quotes",
            about=value,
        )
    return spellings[0] if spellings else text


def _holds_only_digits(column: ColumnSchema) -> bool:
    return column.number_type == "i" and {*column.extent} <= {0, 1}


def _clash(atom: Atom, column: ColumnSchema) -> Error:
    name = spell_name(atom.name)
    if column.kind == YES_NO:
        hint = f"write {name} or ~{name}"
    elif column.stray and is_ordering(atom):
        hint = column.stray
    elif column.kind == TEXT:
        hint = f"compare it with = or != to {listing(column.values, spell=spell_value)}"
    else:
        hint = f"compare it, as in {name} > {spell_value(column.extent[0])}"
    kind = describe(frozenset([column.kind]))
    return Error(
        f"the column {name} is {kind}, which does not fit: {atom}", hint=hint, about=atom.name
    )
