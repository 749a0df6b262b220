"""An Arrow array of any type as text, truths, numbers or dates. Each cell is read on its own."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Hashable
from contextlib import suppress
from datetime import datetime, time
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abslogic.data import numerals
from abslogic.data.bits import Array
from abslogic.data.cells import Reading, Texts, is_text
from abslogic.data.columns import TextColumn
from abslogic.data.numerals import flags
from abslogic.errors import DataError
from abslogic.formula.values import DATE, NUMBER, quote, spell_name

_TRUTHS = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0"], True) | dict.fromkeys(
    ["false", "f", "no", "n", "0", "0.0"], False
)
_OFFSET = r"(?i):\d\d(\.\d+)? ?([ap]m)? ?(z|utc|[-+][\d:]+)$"


def distinct(name: str, array: Any) -> Texts:
    """The texts that occur, so not the categories that no cell has."""
    if pa.types.is_duration(array.type):
        array = pa.array(flags(array) / np.timedelta64(1, "s"), from_pandas=True)
    elif pa.types.is_dictionary(array.type):
        whole = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        used = whole.indices.dictionary_encode()
        words = whole.dictionary.cast(pa.large_string()).take(used.dictionary)
        array = pa.DictionaryArray.from_arrays(used.indices, words)
    return Texts(name, array, None)


def texts(name: str, array: Any, seen: Collection[str]) -> TextColumn:
    """A cell that is no text takes the spelling in `seen` of its value: 2 is `2.0` or `02`."""
    cells = distinct(name, array)
    words = cells.texts.to_pylist()
    if not is_text(getattr(array.type, "value_type", array.type)):
        spellings: dict[Hashable, list[str]] = {}
        for word in seen if any(word not in seen for word in words) else ():
            spellings.setdefault(_meaning(word), []).append(word)
        choices = [spellings.get(_meaning(word), []) for word in words]
        words = [same[0] if len(same) == 1 else word for word, same in zip(words, choices)]
    return TextColumn.of(_positions(cells), [*words, None])


def _meaning(text: str) -> Hashable:
    for read in int, float, datetime.fromisoformat, time.fromisoformat:
        with suppress(ValueError):
            return read(text)
    return text.lower() if text.lower() in ("true", "false") else text


def truths(name: str, array: Any) -> tuple[Any, list[str]]:
    """Booleans; and the texts that say neither yes nor no, whose cells become unknown."""
    if pa.types.is_boolean(array.type):
        return array, []
    cells = distinct(name, array)
    words = cells.texts.to_pylist()
    values = pa.array([_TRUTHS.get(word.lower()) for word in words], pa.bool_())
    return _spread(cells, values), [word for word in words if word.lower() not in _TRUTHS]


def shown_point(cells: Texts, reading: Reading) -> str | None:
    """The decimal mark with which a column of numbers is read, if it has any mark."""
    return cells.settled(NUMBER, reading).point if numerals.has(cells.texts, "[.,]") else None


def numbers(name: str, array: Any, point: str | None) -> Any:
    """Numbers or durations. With no `point`, a text must show its own decimal mark."""
    kind, types = array.type, pa.types
    tests = types.is_integer, types.is_floating, types.is_decimal, types.is_duration
    if any(test(kind) for test in tests):
        return array
    if types.is_boolean(kind):
        return array.cast(pa.int8())
    cells = distinct(name, array)
    fits = {mark: cells.numeric[mark] for mark in point or ",."}
    _refuse(cells, ~np.any(list(fits.values()), axis=0), NUMBER, "is no number as in fit")
    if point is None:
        has_comma = flags(pc.match_substring(cells.texts, ","))
        fault = "could have a decimal mark or a thousands mark"
        _refuse(cells, fits["."] & fits[","] & has_comma, NUMBER, fault)
    values = np.zeros(len(cells.texts))
    for mark, chosen in fits.items():
        figures = pc.utf8_normalize(cells.texts.filter(pa.array(chosen)), "NFKC")
        # One fraction among them has all read as floats, however long they are.
        figures = pa.concat_arrays([figures, pa.array([f"0{mark}5"], figures.type)])
        values[chosen] = np.asarray(numerals.read_numbers(figures, mark))[:-1]
    return _spread(cells, pa.array(values))


def date_style(cells: Texts) -> tuple[str | None, str | None]:
    """The order of day and month, and the time zone, where a column of dates shows them."""
    orders, _ = numerals.date_orders(cells.texts.to_pylist())
    zone = "UTC" if numerals.has(cells.texts, _OFFSET) else None
    return orders.pop() if len(orders) == 1 else None, zone


def dates(name: str, array: Any, order: str | None, zone: str | None) -> Any:
    """Dates, as the clocks of `zone` show them. With no `order`, a text must show its own."""
    if pa.types.is_timestamp(array.type) and array.type.tz and zone:
        return array.cast(pa.timestamp(array.type.unit, zone))
    if pa.types.is_timestamp(array.type) or pa.types.is_date(array.type):
        return array
    cells = distinct(name, array)
    moments = numerals.read_iso_dates(cells.texts)
    if moments is None:
        words = cells.texts.to_pylist()
        moments = numerals.read_dates(words, order or "dmy")
        _refuse(cells, np.isnat(moments), DATE, "is no date")
        if order is None:
            differs = moments != numerals.read_dates(words, "mdy")
            _refuse(cells, differs, DATE, "could be day first or month first")
        elif order not in numerals.date_orders(words)[0]:
            first = bisect_left(
                range(len(words)),
                True,
                key=lambda end: order not in numerals.date_orders(words[: end + 1])[0],
            )
            misfits = np.arange(len(words)) == first
            _refuse(cells, misfits, DATE, f"is not in the order of the dates in fit, {order}")
    if zone:
        local = flags(pc.local_timestamp(pa.array(moments, pa.timestamp("us", zone))))
        moments = np.where(flags(pc.match_substring_regex(cells.texts, _OFFSET)), local, moments)
    return _spread(cells, pa.array(moments))


def conversion_hint(name: str, kind: str) -> str:
    tool = "to_datetime and its format" if kind == DATE else "to_numeric"
    return f"convert {spell_name(name)} to {kind}s first, for example with pandas.{tool}"


def _positions(cells: Texts) -> Array:
    """Each cell's position among the `texts`, or one past them if it is unknown."""
    table = np.full(len(cells.raw) + 1, len(cells.texts), np.int32)
    table[:-1][~cells.absent] = np.arange(len(cells.texts))
    return table[cells.indices]


def _spread(cells: Texts, values: Any) -> Any:
    """One value for each of the `texts`, as one for each cell."""
    return pa.concat_arrays([values, pa.nulls(1, values.type)]).take(_positions(cells))


def _refuse(cells: Texts, faulty: Array, kind: str, fault: str) -> None:
    if faulty.any():
        row = int(np.append(faulty, False)[_positions(cells)].argmax())
        cell = f"row {row + 1} of {spell_name(cells.name)} has {quote(cells.text_at(row))}"
        raise DataError(f"{cell}, which {fault}", hint=conversion_hint(cells.name, kind))
