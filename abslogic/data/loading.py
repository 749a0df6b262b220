"""`load`: raw columns and options as a table."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from pyarrow import ArrowException

from abslogic.data.arranging import arrange
from abslogic.data.cells import Reading, Texts, typed_column
from abslogic.data.columns import Column
from abslogic.data.readers import Raw
from abslogic.data.table import Table
from abslogic.errors import DataError, LimitError, counted, listing, suggest
from abslogic.formula.values import DATE, NUMBER, TEXT, spell_name

MAX_COLUMNS = 100_000
ROLES = ("id", "weight", "time", "sequence", "scene")
_THREADED_CELLS = 500_000


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `load`."""

    id: str | None = None
    weight: str | None = None
    time: str | None = None
    sequence: str | None = None
    scene: str | None = None
    cyclic: bool = False
    ignore: Sequence[str] = ()
    text: Sequence[str] = ()
    number: Sequence[str] = ()
    date: Sequence[str] = ()
    fold: Sequence[str] = ()
    missing: Sequence[str] | None = None
    separator: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    date_order: str | None = None

    @classmethod
    def of(cls, given: dict[str, Any]) -> Options:
        for key in given.keys() - cls.__dataclass_fields__.keys():
            raise DataError(
                f"load has no option {key}", hint=suggest(key, cls.__dataclass_fields__)
            )
        given = {key: value for key, value in given.items() if value is not None}
        lists = {"ignore", "text", "number", "date", "fold", "missing"} & given.keys()
        listed: dict[str, Any] = {key: _strings(given[key]) for key in lists}
        options = cls(**given | listed)
        if options.decimal not in (None, ".", ","):
            raise DataError('the decimal mark is "." or ","', about=options.decimal)
        if options.date_order not in (None, "dmy", "mdy"):
            raise DataError("the order of dates is dmy or mdy", about=options.date_order)
        return options

    @property
    def roles(self) -> dict[str, str]:
        return {role: getattr(self, role) for role in ROLES if getattr(self, role) is not None}

    @property
    def kinds(self) -> dict[str, str]:
        pairs = [(TEXT, self.text), (NUMBER, self.number), (DATE, self.date)]
        kinds: dict[str, str] = {}
        for kind, names in pairs:
            for name in names:
                if kinds.setdefault(name, kind) != kind:
                    raise DataError(f"{spell_name(name)} is given two types", about=name)
        return kinds


def _strings(given: Any) -> tuple[str, ...]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return tuple(map(str, given)) if several else (str(given),)


def build(name: str, raw: Raw, options: Options) -> tuple[Table, list[str]]:
    """The table, and notes on how it was read."""
    if len(raw.names) > MAX_COLUMNS:
        raise LimitError(f"a table has at most {MAX_COLUMNS:,} columns, not {len(raw.names):,}")
    titles = [" ".join(title.split()) for title in raw.names]
    names = [title or f"column{index}" for index, title in enumerate(titles, start=1)]
    _check_names(names, options)
    kinds, notes = options.kinds, list(raw.notes)
    # In delimited text, an ignored cell still shows that its row is no blank one.
    unread = () if raw.is_grid else options.ignore
    arrays = {key: array for key, array in zip(names, raw.arrays) if key not in unread}
    size = len(raw.arrays[0]) if raw.arrays else 0

    def read(key: str) -> Column | Texts:
        try:
            typed = typed_column(key, arrays[key], kinds.get(key), options.missing or ())
            return typed or Texts(key, arrays[key], options.missing)
        except ArrowException as error:
            hint = f"leave it out with: ignore {spell_name(key)}"
            raise DataError(
                f"cannot read the column {spell_name(key)}: {error}", hint=hint
            ) from None

    with ThreadPoolExecutor() as pool:  # Arrow and numpy release the interpreter
        each = pool.map if size * len(arrays) > _THREADED_CELLS else map
        found = dict(zip(arrays, each(read, arrays)))
        texts = {key: item for key, item in found.items() if isinstance(item, Texts)}
        if raw.is_grid and texts:
            size = _drop_furniture(texts, dict(zip(names, raw.names)), notes)
        for key in found.keys() & set(options.ignore):
            del found[key], texts[key]
        for key in texts.keys() & set(options.fold):
            texts[key].fold()
        points = each(lambda column: column.points, texts.values())
        point = options.decimal or _decimal_mark(points)
        reading = Reading(point, options.date_order, european=raw.separator == ";")
        typed = each(lambda t: t.column(kinds.get(t.name), reading), texts.values())
        columns: dict[str, Any] = found | dict(zip(texts, typed))

    for key, title in zip(names, titles):
        if not title and key in columns and columns[key].unknowns == size:
            del columns[key]  # left by a separator at the end of each line
    table = Table(name, columns, size, options.roles, cyclic=options.cyclic)
    table.weights  # noqa: B018  a bad weight is an error now, not at the first query
    return arrange(table), notes


def _check_names(names: list[str], options: Options) -> None:
    for name, times in Counter(names).items():
        if times > 1 and name not in options.ignore:
            places = [index for index, other in enumerate(names, start=1) if other == name]
            raise DataError(
                f"the header has {spell_name(name)} in columns {listing(places)}",
                hint=f"rename all but one, or leave them out with: ignore {spell_name(name)}",
            )
    spellings = [spell_name(name) for name in names]
    for name in (*options.roles.values(), *options.ignore, *options.kinds, *options.fold):
        if name not in names:
            hint = suggest(name, spellings, f"it has {listing(spellings)}")
            raise DataError(
                f"the table has no column {spell_name(str(name))}", hint=hint, about=name
            )
    for name in set(options.roles.values()) & set(options.ignore):
        raise DataError(f"{spell_name(name)} has a role, so it cannot be ignored", about=name)


def _drop_furniture(texts: dict[str, Texts], titles: dict[str, str], notes: list[str]) -> int:
    """Drop rows of bare separators and repeats of the header. Returns how many rows are left."""

    def rows_of(cells: dict[str, str]) -> Any:
        found = np.array(True)
        for key, column in texts.items():
            found = found & column.rows_with(cells[key])
            if not found.any():
                break
        return found

    headers = rows_of({key: titles[key].strip() for key in texts})
    dropped = rows_of(dict.fromkeys(texts, "")) | headers & (len(texts) > 1)
    if headers.any() and len(texts) > 1:
        notes.append(f"skipped {counted(int(headers.sum()), 'repeat')} of the header")
    last = len(dropped) - 1 - int(np.argmin(dropped[::-1])) if len(dropped) else -1
    if last > 0 and _is_total([column.text_at(last) for column in texts.values()], texts):
        dropped[last] = True
        notes.append("skipped the last row, which is a total")
    for column in texts.values() if dropped.any() else ():
        column.keep(~dropped)
    return int((~dropped).sum())


def _is_total(cells: list[str], texts: dict[str, Texts]) -> bool:
    """A row that says Total, and otherwise has only numbers and gaps."""
    words = [
        (cell, column) for cell, column in zip(cells, texts.values()) if re.search(r"[^\W\d]", cell)
    ]
    if len(words) != 1 or sum(map(bool, cells)) < 2:
        return False
    ((word, column),) = words
    return bool(re.fullmatch(r"(?i)(grand )?totals?:?", word)) and column.rows_with(word).sum() == 1


def _decimal_mark(points: Iterable[list[str]]) -> str | None:
    """The mark that the unambiguous columns use, which settles one such as 1.234."""
    shown = {found[0] for found in points if len(found) == 1}
    return shown.pop() if len(shown) == 1 else None
