"""Build a table in memory from a reader's columns and the options of `load`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from pyarrow import ArrowException

from abslogic.deadline import Deadline
from abslogic.errors import DataError, LimitError, counted, listing, suggest
from abslogic.formula.values import spell_name
from abslogic.io.arrow_types import plain, stored_column
from abslogic.io.inference import Origin, infer, shown_marks
from abslogic.io.options import Options
from abslogic.io.raw import Raw, count_notes
from abslogic.io.texts import Texts
from abslogic.syntax.lexer import normalized
from abslogic.table.arranging import arrange
from abslogic.table.columns import Column
from abslogic.table.interruptible import NO_LIMIT, checked, in_threads
from abslogic.table.notation import Notation
from abslogic.table.table import Table

MAX_COLUMNS = 100_000
_THREADED_ROWS = 20_000
_MOST_NOTES = 10


class Loaded(NamedTuple):
    """A table, and notes on how it was read."""

    table: Table
    notes: Sequence[str]
    warnings: Sequence[str] = ()


def build(name: str, raw: Raw, options: Options, deadline: Deadline = NO_LIMIT) -> Loaded:
    """Type each column, and order the rows if the table has times or scenes."""
    names = column_names(raw.names)
    options = as_stated(options, [raw])
    check_names(names, options)
    ignored = set(options.ignore)
    arrays = {key: array for key, array in zip(names, raw.arrays) if key not in ignored}
    size = len(raw.arrays[0]) if raw.arrays else 0
    each = mapper(size, deadline)
    columns = infer_columns(arrays, options, origin_of([raw]), each)

    for key, title in zip(names, raw.names):
        if (key != title or raw.encoding) and key in columns:
            notation = replace(columns[key].notation, title=title, encoding=raw.encoding)
            columns[key] = replace(columns[key], notation=notation)
    for key in unnamed(raw.names):
        if key in columns and columns[key].unknowns == size:
            del columns[key]
    table = Table(name, columns, size, options.roles, cyclic=options.cyclic)
    table.weights  # noqa: B018  a bad weight is an error now, not at the first query
    (table,) = each(arrange, [table])
    notes = [*raw.notes, *count_notes(raw.counts), *reading_notes(columns)]
    return Loaded(table, notes, raw.warnings)


def as_stated(options: Options, raws: Sequence[Raw]) -> Options:
    """Add to the options the column of weights that the files declare, if any."""
    weight = next((raw.weight for raw in raws if raw.weight not in (None, *options.ignore)), None)
    return replace(options, weight=options.weight or weight)


def origin_of(raws: Sequence[Raw]) -> Origin:
    """Gather what the files say of their columns. A type counts only if all state it."""
    first, *others = map(_stated_types, raws)
    stated = dict(set(first.items()).intersection(*[other.items() for other in others]))
    separators = frozenset(raw.separator for raw in raws)
    return Origin(any(raw.is_grid for raw in raws), separators, stated)


def _stated_types(raw: Raw) -> dict[str, str]:
    names = column_names(raw.names) if raw.stated else []
    return {names[index]: kind for index, kind in raw.stated.items()}


def infer_columns(
    arrays: Mapping[str, Any], options: Options, origin: Origin, each: Callable[..., list[Any]]
) -> dict[str, Column]:
    """Turn Arrow arrays into columns. `each` is a `mapper`.

    Typed arrays keep their types. The others are inferred afterwards, since the decimal mark of one
    column of text can settle that of another.
    """
    options = origin.declaring(options)
    read = dict(zip(arrays, each(lambda key: read_column(key, arrays[key], options), arrays)))
    texts = {key: cells for key, cells in read.items() if isinstance(cells, Texts)}
    others = [cells for key, cells in texts.items() if key not in origin.stated]
    origin = origin._replace(marks=cache(lambda: shown_marks(others)))
    inferred = each(lambda cells: infer(cells, options, origin), texts.values())
    return read | dict(zip(texts, inferred))


def reading_notes(columns: Mapping[str, Column]) -> list[str]:
    """List the notes on how cells were read. A column in doubt gets a warning instead."""
    notes = [column.notation.note(name) for name, column in columns.items() if not column.doubt]
    told = list(filter(None, notes))
    rest = len(told) - _MOST_NOTES
    return told[:_MOST_NOTES] + [f"... and {counted(rest, 'more such column')}"] * (rest > 0)


def mapper(rows: int, deadline: Deadline = NO_LIMIT) -> Callable[..., list[Any]]:
    """Choose a `map` for columns of so many rows, threaded if long. It obeys the deadline."""
    if rows > _THREADED_ROWS:  # Arrow and numpy release the interpreter
        return lambda work, items: in_threads(work, items, deadline)
    return lambda work, items: [work(item) for item in checked(items, deadline)]


def column_names(titles: Sequence[str]) -> list[str]:
    """Normalize titles as names. A blank one becomes `column3`, by its position."""
    if len(titles) > MAX_COLUMNS:
        raise LimitError(f"a table has at most {MAX_COLUMNS:,} columns, not {len(titles):,}")
    return [
        " ".join(normalized(title).split()) or f"column{index}"
        for index, title in enumerate(titles, start=1)
    ]


def unnamed(titles: Sequence[str]) -> list[str]:
    """Name the columns with no title, as a separator at the end of each line leaves one."""
    return [name for name, title in zip(column_names(titles), titles) if not title.strip()]


def read_column(name: str, array: Any, options: Options) -> Column | Texts:
    """Make the column if its Arrow type settles it, or else return its texts for `infer`."""
    notation = Notation(
        missing=options.missing,
        point=options.decimal,
        date_order=options.date_order,
        years_from=options.years_from,
        is_folded=name in options.fold,
    )
    try:
        array = plain(array)
        typed = stored_column(name, array, options.kinds.get(name), options.missing or ())
        return typed or Texts(name, array, notation)
    except ArrowException as error:
        hint = f"leave it out with: ignore {spell_name(name)}"
        raise DataError(f"cannot read the column {spell_name(name)}: {error}", hint=hint) from None


def refuse_repeated(names: list[str], options: Options) -> None:
    """Raise a `DataError` if two columns have one name that is not ignored."""
    for name, times in Counter(names).items():
        if times > 1 and name not in options.ignore:
            places = [index for index, other in enumerate(names, start=1) if other == name]
            raise DataError(
                f"the header has {spell_name(name)} in columns {listing(places)}",
                hint=f"rename all but one, or leave them out with: ignore {spell_name(name)}",
            )


def check_names(names: list[str], options: Options) -> None:
    """Check that the names are distinct, and that the options name only columns that exist."""
    refuse_repeated(names, options)
    known = set(names)
    typed = *options.text, *options.number, *options.date
    for name in (*options.roles.values(), *options.ignore, *typed, *options.fold):
        if name not in known:
            spellings = [spell_name(other) for other in names]
            hint = suggest(name, spellings, f"it has {listing(spellings)}")
            message = f"the table has no column {spell_name(str(name))}"
            raise DataError(message, hint=hint, about=name)
    for name in set(options.roles.values()) & set(options.ignore):
        raise DataError(f"{spell_name(name)} has a role, so it cannot be ignored", about=name)
