"""Reading a table's columns as other tables, or a theory, have typed them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from abslogic.errors import DataError
from abslogic.formula.values import NUMBER, TEXT, YES_NO, spell_name
from abslogic.table.converting import convert
from abslogic.table.schema import ColumnSchema
from abslogic.table.table import Table

_PREFERRED = (YES_NO, NUMBER, "date", TEXT)


def readings(column: ColumnSchema) -> list[str]:
    """The types that the cells can be read as, the column's own first."""
    if column.unknowns == column.size:
        return list(_PREFERRED)
    if column.kind == YES_NO:
        return [YES_NO, *[NUMBER] * column.is_numeric, *[TEXT] * bool(column.spelling)]
    if column.kind == TEXT:  # a column with only F, or only N, could be yes/no
        return [TEXT, *[YES_NO] * all(value.lower() in ("f", "n") for value in column.values)]
    return [column.kind, TEXT]


def common_kind(name: str, choices: Iterable[list[str]]) -> str:
    """The narrowest type that suits all the columns, given each one's `readings`."""
    shown = [kinds for kinds in choices if len(kinds) < len(_PREFERRED)]
    loaded_as = {kinds[0] for kinds in shown}
    for kind in sorted(_PREFERRED, key=lambda kind: kind not in loaded_as) if shown else [TEXT]:
        if all(kind in kinds for kinds in shown):
            return kind
    raise DataError(
        f"{spell_name(name)} is {' in some rows, and '.join(sorted(loaded_as))} in others",
        about=name,
    )


def conform(table: Table, kinds: Mapping[str, str]) -> Table:
    names = [n for n, kind in kinds.items() if n in table.schema and table.schema[n].kind != kind]
    if not names:
        return table
    table = table.whole()
    columns = dict(table.columns)
    for name in names:
        columns[name] = replace(convert(columns[name], kinds[name]), doubt=columns[name].doubt)
    return replace(table, columns=columns)
