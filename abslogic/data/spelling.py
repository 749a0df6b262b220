"""Formulas in a table's own terms: `vote = y` is `vote`, and `doors = 2` the text "2"."""

from __future__ import annotations

from collections.abc import Mapping

from abslogic.data.columns import Column, OrderedColumn, TextColumn, YesNoColumn
from abslogic.errors import Error, listing
from abslogic.formula import (
    FALSE,
    TRUE,
    Atom,
    Comparison,
    Formula,
    Membership,
    Predicate,
    Truth,
    Value,
)
from abslogic.formula.rewrite import map_atoms
from abslogic.formula.values import (
    NUMBER,
    OPERATORS,
    TEXT,
    YES_NO,
    kind_of,
    quote,
    spell_name,
    spell_value,
    value_text,
)
from abslogic.logic.knowledge import Knowledge
from abslogic.logic.premise import Premise
from abslogic.logic.vocabulary import Vocabulary, describe, is_ordering, possible_kinds, values_of


def respell(formula: Formula, columns: Mapping[str, Column]) -> Formula:
    """The formula with each atom on a column fitted to its type. A clash is an error."""
    return map_atoms(formula, lambda a: fit(a, columns[a.name]) if a.name in columns else a)


def respell_premise(premise: Premise, columns: Mapping[str, Column]) -> Premise:
    try:
        formula = respell(premise.formula, columns)
    except Error as error:
        error.message += f"\n    in the knowledge: {premise.statement}"
        raise
    if formula is premise.formula:
        return premise
    return premise._replace(formula=formula, miniscoped=respell(premise.miniscoped, columns))


def agree(formula: Formula, columns: Mapping[str, Column], vocabulary: Vocabulary) -> Formula:
    """A formula for K, checked against the current table.

    An atom on a yes/no column becomes a flag (`vote = y` is `vote`), unless K has typed it otherwise.
    """

    def rewrite(atom: Atom) -> Formula:
        column = columns.get(atom.name)
        if column is None or column.doubt:
            return atom
        fitted = fit(atom, column)
        is_flag = column.kind == YES_NO and YES_NO in vocabulary.kinds.get(atom.name, [YES_NO])
        return fitted if is_flag else atom

    return map_atoms(formula, rewrite)


def adopt_flags(knowledge: Knowledge, columns: Mapping[str, Column]) -> None:
    """Check K against a new table, and rewrite it as `agree` would have, had the table come first."""
    named = [name for name in knowledge.vocabulary.kinds if name in columns]
    sure = {name: columns[name] for name in named if not columns[name].doubt}
    if not sure:
        return
    premises = knowledge.ledger.at()
    for premise in premises:
        respell_premise(premise, sure)
    flags = {name: column for name, column in sure.items() if column.kind == YES_NO}
    # One that would vanish, as `flag > 5`, stays as it is.
    for atom in knowledge.vocabulary.atoms():
        if atom.name in flags and isinstance(fit(atom, flags[atom.name]), Truth):
            del flags[atom.name]
    respelt = [respell_premise(premise, flags) for premise in premises]
    knowledge.replace({new.serial: new for old, new in zip(premises, respelt) if new is not old})


def fit(atom: Atom, column: Column) -> Formula:
    if column.unknowns == column.size:  # nothing shows its type
        return atom
    if isinstance(column, YesNoColumn):
        return atom if isinstance(atom, Predicate) else _as_flag(atom, column)
    if isinstance(atom, Predicate) or (column.kind == TEXT and is_ordering(atom)):
        raise _clash(atom, column)
    if column.kind not in possible_kinds(atom):
        raise _clash(atom, column)
    if not isinstance(column, TextColumn):
        return atom
    texts = [as_text(value, column, atom.name) for value in values_of(atom)]
    if isinstance(atom, Comparison):
        return Comparison(atom.name, atom.operator, texts[0], atom.term)
    return Membership(atom.name, texts, atom.term)


def as_text(value: Value, column: TextColumn, name: str) -> str:
    """The column's spelling of a value: the number 7 finds "7", or else "007" or "7.0"."""
    text = value_text(value)
    if kind_of(value) != NUMBER:
        return text
    spellings = column.numerals.get(float(value), [text])  # type: ignore[arg-type]
    if len(spellings) > 1:
        raise Error(
            f"{text} could mean {' or '.join(map(quote, spellings))} in {spell_name(name)}",
            hint="put the value in quotes",
            about=value,
        )
    return spellings[0]


def _as_flag(atom: Atom, column: YesNoColumn) -> Formula:
    values = values_of(atom)
    if column.is_numeric and all(kind_of(value) == NUMBER for value in values):
        holds = [_holds(atom, number, values) for number in (0, 1)]
    else:
        meant = tuple(column.spelling.get(value_text(value).lower()) for value in values)
        if None in meant or is_ordering(atom):
            raise _clash(atom, column)
        holds = [_holds(atom, truth, meant) for truth in (False, True)]
    flag = Predicate(atom.name, atom.term)
    return [[FALSE, flag], [~flag, TRUE]][holds[0]][holds[1]]


def _holds(atom: Atom, cell: object, values: tuple[object, ...]) -> bool:
    if isinstance(atom, Comparison):
        return bool(OPERATORS[atom.operator](cell, values[0]))
    return cell in values


def _clash(atom: Atom, column: Column) -> Error:
    name = spell_name(atom.name)
    if isinstance(column, YesNoColumn):
        hint = f"write {name} or ~{name}"
    elif isinstance(column, TextColumn) and column.stray and is_ordering(atom):
        hint = column.stray
    elif isinstance(column, TextColumn):
        hint = f"compare it with = or != to {listing(column.values, spell=spell_value)}"
    else:
        assert isinstance(column, OrderedColumn)
        hint = f"compare it, as in {name} > {spell_value(column.extent[0])}"
    kind = describe(frozenset([column.kind]))
    return Error(
        f"the column {name} is {kind}, which does not fit: {atom}", hint=hint, about=atom.name
    )
