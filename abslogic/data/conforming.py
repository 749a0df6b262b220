"""Reading a table's columns as other tables, or a theory, have typed them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from abslogic.data.columns import Column, TextColumn, YesNoColumn
from abslogic.data.converting import convert
from abslogic.data.spelling import with_seconds
from abslogic.data.table import Table
from abslogic.errors import DataError
from abslogic.formula import IT, Formula
from abslogic.formula.values import NUMBER, TEXT, YES_NO, spell_name
from abslogic.logic.vocabulary import Vocabulary, possible_kinds

_PREFERRED = (YES_NO, NUMBER, "date", TEXT)


def readings(column: Column) -> list[str]:
    """The types that the cells can be read as, the column's own first."""
    if column.unknowns == column.size:
        return list(_PREFERRED)
    if isinstance(column, YesNoColumn):
        return [YES_NO, *[NUMBER] * column.is_numeric, *[TEXT] * bool(column.spelling)]
    if isinstance(column, TextColumn):  # a lone F or N is text only for want of company
        return [TEXT, *[YES_NO] * all(value.lower() in ("f", "n") for value in column.values)]
    return [column.kind, TEXT]


def common_kind(name: str, choices: Iterable[list[str]]) -> str:
    """The narrowest type that suits all the columns, given each one's `readings`."""
    shown = [kinds for kinds in choices if len(kinds) < len(_PREFERRED)]
    own = {kinds[0] for kinds in shown}
    for kind in sorted(_PREFERRED, key=lambda kind: kind not in own) if shown else [TEXT]:
        if all(kind in kinds for kinds in shown):
            return kind
    raise DataError(
        f"{spell_name(name)} is {' in some rows, and '.join(sorted(own))} in others", about=name
    )


def conform(table: Table, kinds: Mapping[str, str]) -> Table:
    names = [n for n, kind in kinds.items() if n in table.columns and table.columns[n].kind != kind]
    if not names:
        return table
    table = table.whole()
    columns = dict(table.columns)
    for name in names:
        columns[name] = replace(convert(columns[name], kinds[name]), doubt=columns[name].doubt)
    return replace(table, columns=columns)


def conform_to(table: Table, formula: Formula) -> Table:
    """The table with its columns read so that the formula fits, where they can be."""
    kinds = {}
    for atom in formula.atoms():
        if atom.name in table.columns:
            wanted, choices = possible_kinds(with_seconds(atom)), readings(table.columns[atom.name])
            if choices[0] not in wanted:
                kinds[atom.name] = next((kind for kind in choices if kind in wanted), choices[0])
    return conform(table, kinds)


def conform_to_knowledge(table: Table, vocabulary: Vocabulary) -> Table:
    """The table with a 1/0 column as numbers, where K speaks of other numbers that could matter.

    They can where a cell is unknown, and where K speaks of individuals that are no rows.
    """
    counts = [
        name
        for name, kinds in vocabulary.kinds.items()
        if YES_NO not in kinds
        and NUMBER in kinds
        and getattr(table.columns.get(name), "is_numeric", False)
    ]
    of_others = {atom.name for atom in vocabulary.atoms() if atom.term != IT} if counts else ()
    return conform(table, {n: NUMBER for n in counts if n in of_others or table.unknowns(n)})
