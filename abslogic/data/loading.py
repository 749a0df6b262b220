"""`load`: raw columns and options as a table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pyarrow import ArrowException

from abslogic.clock import Clock
from abslogic.data.arranging import arrange
from abslogic.data.arrow_types import plain, stored_column
from abslogic.data.cells import Reading, Texts
from abslogic.data.columns import Column
from abslogic.data.furniture import without_furniture
from abslogic.data.interruptible import NO_LIMIT, checked, in_threads
from abslogic.data.options import Options
from abslogic.data.raw import Raw
from abslogic.data.storing import with_unused_values
from abslogic.data.table import Table
from abslogic.errors import DataError, LimitError, listing, suggest
from abslogic.formula.values import TEXT, spell_name

MAX_COLUMNS = 100_000
_THREADED_ROWS = 20_000


class Loaded(NamedTuple):
    """A table, and notes on how it was read."""

    table: Table
    notes: Sequence[str]
    warnings: Sequence[str] = ()


def build(name: str, raw: Raw, options: Options, clock: Clock = NO_LIMIT) -> Loaded:
    names = column_names(raw.names)
    check_names(names, options)
    raw, kinds = without_furniture(raw, clock), options.kinds
    ignored, folded = set(options.ignore), set(options.fold)
    arrays = {key: array for key, array in zip(names, raw.arrays) if key not in ignored}
    size = len(raw.arrays[0]) if raw.arrays else 0
    each = mapper(size, clock)
    read = each(lambda key: read_column(key, arrays[key], kinds.get(key), options.missing), arrays)
    found = dict(zip(arrays, read))
    texts = {key: item for key, item in found.items() if isinstance(item, Texts)}
    for index, kind in raw.stated.items():
        key = names[index]
        if key in texts and kinds.get(key) in (None, TEXT) and key not in folded:
            found[key] = texts.pop(key).as_stated(kind, kinds.get(key))
    each(Texts.fold, [texts[key] for key in texts.keys() & folded])
    point = options.decimal or decimal_mark(each(lambda column: column.points, texts.values()))
    reading = Reading(point, options.date_order, european=raw.separator == ";")
    typed = each(lambda t: t.column(kinds.get(t.name), reading), texts.values())
    columns: dict[str, Any] = found | dict(zip(texts, typed))

    for key, title in zip(names, raw.names):
        if key != title and key in columns:
            notation = replace(columns[key].notation, title=title)
            columns[key] = replace(columns[key], notation=notation)
    for key in unnamed(raw.names):
        if key in columns and columns[key].unknowns == size:
            del columns[key]
    table = Table(name, columns, size, options.roles, cyclic=options.cyclic)
    table = with_unused_values(table, raw.metadata)
    table.weights  # noqa: B018  a bad weight is an error now, not at the first query
    (table,) = each(arrange, [table])
    return Loaded(table, raw.notes)


def mapper(rows: int, clock: Clock = NO_LIMIT) -> Callable[..., list[Any]]:
    """A `map` for work on columns of so many rows, which stops at the time limit."""
    if rows > _THREADED_ROWS:  # Arrow and numpy release the interpreter
        return lambda work, items: in_threads(work, items, clock)
    return lambda work, items: [work(item) for item in checked(items, clock)]


def column_names(titles: Sequence[str]) -> list[str]:
    if len(titles) > MAX_COLUMNS:
        raise LimitError(f"a table has at most {MAX_COLUMNS:,} columns, not {len(titles):,}")
    return [
        " ".join(title.split()) or f"column{index}" for index, title in enumerate(titles, start=1)
    ]


def unnamed(titles: Sequence[str]) -> list[str]:
    """Columns with no title. An empty one is left by a separator at the end of each line."""
    return [name for name, title in zip(column_names(titles), titles) if not title.strip()]


def read_column(
    name: str, array: Any, declared: str | None, missing: Sequence[str] | None
) -> Column | Texts:
    try:
        array = plain(array)
        return stored_column(name, array, declared, missing or ()) or Texts(name, array, missing)
    except ArrowException as error:
        hint = f"leave it out with: ignore {spell_name(name)}"
        raise DataError(f"cannot read the column {spell_name(name)}: {error}", hint=hint) from None


def refuse_repeated(names: list[str], options: Options) -> None:
    for name, times in Counter(names).items():
        if times > 1 and name not in options.ignore:
            places = [index for index, other in enumerate(names, start=1) if other == name]
            raise DataError(
                f"the header has {spell_name(name)} in columns {listing(places)}",
                hint=f"rename all but one, or leave them out with: ignore {spell_name(name)}",
            )


def check_names(names: list[str], options: Options) -> None:
    refuse_repeated(names, options)
    known = set(names)
    for name in (*options.roles.values(), *options.ignore, *options.kinds, *options.fold):
        if name not in known:
            spellings = [spell_name(other) for other in names]
            hint = suggest(name, spellings, f"it has {listing(spellings)}")
            raise DataError(
                f"the table has no column {spell_name(str(name))}", hint=hint, about=name
            )
    for name in set(options.roles.values()) & set(options.ignore):
        raise DataError(f"{spell_name(name)} has a role, so it cannot be ignored", about=name)


def decimal_mark(points: Iterable[list[str]]) -> str | None:
    """The mark that the unambiguous columns use, which settles one such as 1.234."""
    shown = {found[0] for found in points if len(found) == 1}
    return shown.pop() if len(shown) == 1 else None
