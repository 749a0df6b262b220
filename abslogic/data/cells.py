"""An Arrow column as a typed column: yes/no, number, date or text."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abslogic.data import bits, numerals
from abslogic.data.bits import Array, Bits
from abslogic.data.codes import look_up
from abslogic.data.columns import (
    FLOAT_INTEGERS,
    MOMENT,
    Column,
    DateColumn,
    NumberColumn,
    TextColumn,
    YesNoColumn,
    mask,
)
from abslogic.data.notation import Notation
from abslogic.data.numerals import flags
from abslogic.errors import DataError
from abslogic.formula.values import DATE, NUMBER, TEXT, YES_NO, quote, spell_name

MISSING = ("?", "NA", "N/A", "NaN", "null", "<NA>", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!")
NAMES_LIKE_MISSING = ("Na", "Nan")  # sodium, and a name
_SPELLINGS = (
    {"true": True, "false": False, "t": True, "f": False},
    {"yes": True, "no": False, "y": True, "n": False},
)
_DIGITS = {"1": True, "0": False}
_FIGURE = "^[^a-zA-Z]{0,3}[0-9\uff10-\uff19]"  # a class such as \pN takes a millisecond to compile
_STRAY_SHARE = 0.05


class Reading(NamedTuple):
    """What settles numbers and dates that a column's own cells leave open."""

    point: str | None
    date_order: str | None
    european: bool  # the file is of a kind in which 1.234 may well be a thousand and more


def is_text(kind: Any) -> bool:
    return bool(
        pa.types.is_string(kind) or pa.types.is_large_string(kind) or kind == pa.string_view()
    )


def typed_column(
    name: str, array: Any, declared: str | None, missing: Collection[str]
) -> Column | None:
    """The column, if Arrow's own type settles it. Otherwise its `Texts` must be read."""
    column = _typed_column(name, array, declared, missing)
    return column and replace(column, notation=Notation.of_type(array.type, missing))


def _typed_column(
    name: str, array: Any, declared: str | None, missing: Collection[str]
) -> Column | None:
    kind = array.type
    if pa.types.is_boolean(kind) and declared is None:
        valid = _packed(array.is_valid()) if array.null_count else None
        true = _packed(array) if valid is None else _packed(array) & valid
        return YesNoColumn(size=len(array), known=valid, true=true)
    if (pa.types.is_timestamp(kind) or pa.types.is_date(kind)) and declared in (None, DATE):
        local = pc.local_timestamp(array) if getattr(kind, "tz", None) else array
        return _dates(flags(local).astype(MOMENT))
    if pa.types.is_duration(kind):
        seconds = flags(array) / np.timedelta64(1, "s")
        return _numbers(np.nan_to_num(seconds), ~np.isnan(seconds), NUMBER)
    if pa.types.is_nested(kind):
        raise DataError(
            f"the cells of {spell_name(name)} are not single values",
            hint=f"leave it out with: ignore {spell_name(name)}",
        )
    if declared not in (None, NUMBER):
        return None
    if pa.types.is_decimal(kind) and (pc.max(pc.abs(array)).as_py() or 0) > FLOAT_INTEGERS:
        return None  # as text, none of its digits is lost
    if kind == pa.float32() or pa.types.is_decimal(kind):
        array = array.cast(pa.string()).cast(pa.float64())  # so that 0.1 stays 0.1
    elif pa.types.is_floating(kind):
        array = array.cast(pa.float64())
    elif not pa.types.is_integer(kind):
        return None
    known = bits.unpack(_packed(array.is_valid()), len(array))
    data = flags(array.fill_null(0) if array.null_count else array)
    if data.dtype.kind == "f" and not np.isfinite(data).all():
        known, data = known & ~np.isnan(data), np.nan_to_num(data)
    for text in missing:
        if text.lstrip("-").replace(".", "", 1).isdecimal():
            known = known & (data != (float(text) if "." in text else int(text)))
    return _numbers(data, known, declared)


def _packed(array: Any) -> Bits:
    """From Arrow's own bits, since its conversion to numpy is ten times slower."""
    chunks = [chunk for chunk in getattr(array, "chunks", [array]) if len(chunk)]
    octets = [np.frombuffer(chunk.buffers()[1], np.uint8)[chunk.offset // 8 :] for chunk in chunks]
    cells = [
        np.unpackbits(own, count=chunk.offset % 8 + len(chunk), bitorder="little")[
            chunk.offset % 8 :
        ]
        for own, chunk in zip(octets, chunks)
    ]
    return bits.pack(np.concatenate([np.zeros(0, np.uint8), *cells]))


def _numbers(data: Array, known: Array, declared: str | None) -> Column:
    column = NumberColumn.of(data if known.all() else np.where(known, data, 0), mask(known))
    if column.data is data:  # a frame's memory can change
        column = replace(column, data=data.copy())
    data = column.data
    if (
        declared is None
        and data.dtype.kind == "i"
        and known.any()
        and 0 <= data.min() <= data.max() <= 1
    ):
        return YesNoColumn(
            size=len(data), known=column.known, true=bits.pack(data), spelling=_DIGITS
        )
    return column


def _dates(moments: Array) -> Column:
    known = ~np.isnat(moments)
    data = np.where(known, moments, np.datetime64(0, "us"))
    return DateColumn(size=len(data), known=mask(known), data=data)


class Texts:
    """A column of text, trimmed and reduced to its distinct `texts`, on which types are tried.

    With a `census`, each cell stands for a number of rows, of which it gives the first.
    """

    def __init__(
        self,
        name: str,
        array: Any,
        missing: Collection[str] | None,
        census: tuple[Array, Array] | None = None,
    ) -> None:
        self.name, self._census = name, census
        if not pa.types.is_dictionary(array.type):
            array = (array if is_text(array.type) else array.cast(pa.string())).dictionary_encode()
        encoded = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        raw = pc.utf8_trim_whitespace(encoded.dictionary.cast(pa.large_string()).fill_null(""))
        if missing is None:
            markers = ["", *map(str.lower, MISSING)]
            absent = flags(pc.is_in(pc.utf8_lower(raw), pa.array(markers, raw.type)))
            absent &= ~flags(pc.is_in(raw, pa.array(NAMES_LIKE_MISSING, raw.type)))
        else:
            absent = flags(pc.is_in(raw, pa.array(["", *missing], raw.type)))
        self.raw, self._written = raw, encoded.dictionary
        self._notation = Notation(missing=None if missing is None else tuple(missing))
        indices = encoded.indices
        self.indices = flags(
            indices.cast(pa.int32()).fill_null(len(raw)) if indices.null_count else indices
        )
        self.absent = absent

    def as_stated(self, kind: str, declared: str | None) -> Column:
        """With the type that the source states: cells are taken as they are, and not doubted."""
        self.raw = self._written.cast(pa.large_string())
        self.absent = flags(self.raw.is_null()) | (
            self.absent & (self._notation.missing is not None)
        )
        vars(self).pop("texts", None)
        column = self._yes_no(lone=True) if kind == YES_NO and not declared else None
        return column or self._text()

    def narrow(self) -> Texts:
        """Make it small, to be kept."""
        self.indices = self.indices.astype(np.min_scalar_type(len(self.raw)))
        self.nbytes = self.indices.nbytes + 4 * self.raw.nbytes
        return self

    def text_at(self, row: int) -> str:
        index = int(self.indices[row])
        return self.raw[index].as_py() if index < len(self.raw) else ""

    @cached_property
    def counts(self) -> Array:
        """The rows that have each of the `raw` texts, and then those with no cell at all."""
        weights = self._census and self._census[0]
        return np.bincount(self.indices, weights, len(self.raw) + 1).astype(np.int64)

    def _rows(self, chosen: Array) -> int:
        """How many rows have one of the chosen texts."""
        return int(self.counts[:-1][~self.absent][chosen].sum())

    @cached_property
    def texts(self) -> Any:
        return self.raw.filter(pa.array(~self.absent))

    @cached_property
    def _figures(self) -> Any:
        """The texts with full-width digits and signs as plain ones."""
        wide = numerals.has_character(self.texts, "[\uff01-\uff5e]")
        return pc.utf8_normalize(self.texts, "NFKC") if wide else self.texts

    def _spread(self, values: Array, unknown: Any) -> Array:
        """One value for each text, as one for each row."""
        table = np.full(len(self.raw) + 1, unknown, values.dtype)
        table[:-1][~self.absent] = values
        return look_up(table, self.indices)

    def _cell(self, chosen: Array) -> str:
        """Names the first cell that has one of the chosen texts."""
        row = int(np.argmax(self._spread(chosen, False)))
        number = 1 + (self._census[1][row] if self._census else row)
        return f"row {number} of {spell_name(self.name)} has {quote(self.text_at(row))}"

    @cached_property
    def numeric(self) -> dict[str, Array]:
        """For each decimal mark, which texts are numbers with it."""
        if not numerals.has(self.texts, _FIGURE):
            return dict.fromkeys(".,", np.zeros(len(self.texts), bool))
        return {point: numerals.are_numbers(self._figures, point) for point in ".,"}

    @property
    def points(self) -> list[str]:
        """The decimal marks with which every text is a number."""
        return [point for point, found in self.numeric.items() if len(found) and found.all()]

    def may_be_figures(self) -> bool:
        """Whether its first texts suggest numbers or dates."""
        return numerals.has(self.texts[:64], _FIGURE) or self.may_be_dates()

    def may_be_dates(self) -> bool:
        return any(map(numerals.looks_like_date, self.texts[:3].to_pylist()))

    def doubt_of_mark(self, european: bool) -> DataError | None:
        """For the first number that reads differently under each decimal mark."""
        marked = flags(pc.match_substring_regex(self.texts, "[.,]" if european else ","))
        marked = marked & self.numeric["."] & self.numeric[","]
        if not marked.any():
            return None
        return DataError(
            f"{self._cell(marked)}, which could have a decimal mark or a thousands mark",
            hint='add decimal "." or decimal "," to the load',
        )

    def _point(self, reading: Reading) -> str:
        return reading.point if reading.point in self.points else self.points[0]

    def numbers(self, point: str, declared: str | None = NUMBER) -> Column | None:
        """Texts that are known to be numbers with this mark. None if they are too long to hold."""
        data = numerals.read_numbers(self._figures, point)
        if data is None or self._rounds_whole_numbers(data, point):
            return None
        column = _numbers(self._spread(np.nan_to_num(data), 0), self._known(), declared)
        return replace(column, notation=self._notation.of_numbers(self.texts, point))

    def _rounds_whole_numbers(self, data: Array, point: str) -> bool:
        """Whether a whole number is too long for the floats that other cells call for."""
        if data.dtype.kind != "f":
            return False
        long = np.flatnonzero(np.isfinite(data) & (np.abs(data) >= FLOAT_INTEGERS))
        for text, number in zip(self._figures.take(long).to_pylist(), data[long].tolist()):
            whole, _, fraction = text.partition(point)
            is_whole = "e" not in text.lower() and not fraction.strip("0")
            if is_whole and int("".join(filter(str.isdecimal, whole))) != abs(number):
                return True
        return False

    def settled(self, kind: str, reading: Reading) -> Reading:
        """The reading under which any part of a column of numbers or dates reads as the whole does."""
        if kind != DATE:
            return reading._replace(point=self._point(reading))
        orders, _ = numerals.date_orders(self.texts.to_pylist())
        return reading._replace(date_order=reading.date_order or min(orders, default="dmy"))

    def column(self, declared: str | None, reading: Reading) -> Column:
        if declared == TEXT or not len(self.texts):
            return self._text()
        column = None if declared else self._yes_no()
        if declared != DATE:
            column = column or self._number(declared, reading)
        if declared != NUMBER:
            column = column or self._date(declared, reading.date_order)
        return column or self._text(checked=True)

    def _yes_no(self, lone: bool = False) -> Column | None:
        if len(self.texts) > 32:
            return None
        words = [text.lower() for text in self.texts.to_pylist()]
        for spelling in _SPELLINGS:
            if spelling.keys() >= set(words) and (lone or set(words) not in ({"f"}, {"n"})):
                true = bits.pack(self._spread(np.array([spelling[word] for word in words]), False))
                written = {spelling[text.lower()]: text for text in self.texts.to_pylist()}
                pair = written.get(False, ""), written.get(True, "")
                return YesNoColumn(
                    size=len(self.indices),
                    known=mask(self._known()),
                    true=true,
                    spelling=spelling,
                    words=pair,
                    notation=self._notation,
                )
        return None

    def _known(self) -> Array:
        return self._spread(np.ones(len(self.texts), bool), False)

    def _number(self, declared: str | None, reading: Reading) -> Column | None:
        points, point = self.points, reading.point
        if not points and declared:
            raise DataError(self._stray(), about=self.name)
        is_code = not declared and points and numerals.has(self.texts, r"^0\d\d+$")  # such as 02134
        if not points or is_code or len(numerals.units(self.texts)) > 1:
            return None
        column = self.numbers(self._point(reading), declared)
        if column is None:
            return None
        if point is None and len(points) > 1:
            return replace(column, doubt=self.doubt_of_mark(reading.european))
        return column

    def _date(self, declared: str | None, order: str | None) -> Column | None:
        if not declared and not self.may_be_dates():
            return None
        moments, doubt = numerals.read_iso_dates(self.texts), None
        shapes = pc.utf8_upper(numerals.shapes(self.texts).unique()).to_pylist()
        notation = replace(self._notation, shapes=tuple(shapes))
        if moments is None:
            texts = self.texts.to_pylist()
            orders, telling = numerals.date_orders(texts)
            chosen, is_open = order or min(orders, default="dmy"), len(orders) > 1 and bool(telling)
            moments = numerals.read_dates(texts, chosen)
            notation = replace(notation, date_order=chosen, is_order_open=is_open)
            if not orders or (order not in orders if order else is_open):
                fault = (
                    "could be day first or month first"
                    if len(orders) > 1
                    else "does not fit the order of the others"
                )
                doubt = DataError(
                    f"{self._cell(flags(pc.equal(self.texts, telling)))}, which {fault}",
                    hint="add 'dates dmy' or 'dates mdy' to the load, and keep to that order",
                )
        if np.isnat(moments).any():
            doubt = DataError(
                f"{self._cell(np.isnat(moments))}, which is no date", hint=self._remedies()
            )
            if declared:
                raise doubt
            return replace(self._text(), doubt=doubt) if np.isnat(moments).mean() < 0.5 else None
        column = _dates(self._spread(moments, np.datetime64("NaT")))
        return replace(column, doubt=doubt, notation=notation)

    @property
    def _words(self) -> Array:
        return ~max(self.numeric.values(), key=np.count_nonzero)

    def _stray(self) -> str:
        return f"{self._cell(self._words)}, which is no number"

    def _remedies(self) -> str:
        return (
            'correct it, or add to the load: missing "..." if it means unknown, '
            f"or text {spell_name(self.name)} if the column is text"
        )

    def _text(self, *, checked: bool = False) -> Column:
        texts = self.raw.to_pylist()
        values = [None if absent else text for text, absent in zip(texts, self.absent.tolist())]
        notation = self._notation.of_texts(self._written, self.raw)
        column = TextColumn.of(self.indices, [*values, None], notation=notation)
        if not checked:
            return column
        words, doubt = self._words, None
        if words.any() and not words.all():
            column = replace(column, stray=f"{self._stray()}; {self._remedies()}")
            strays = self._rows(words)
            rare = strays <= max(1, _STRAY_SHARE * (strays + self._rows(~words)))
            if rare and np.count_nonzero(~words) >= 4:
                doubt = DataError(self._stray(), hint=self._remedies())
        return replace(column, doubt=doubt or self._mixed_case(column))

    def _mixed_case(self, column: TextColumn) -> DataError | None:
        seen: dict[str, str] = {}
        for value in column.values:
            other = seen.setdefault(value.casefold(), value)
            if other != value:
                rare, usual = sorted(
                    [value, other], key=lambda text: self._rows(flags(pc.equal(self.texts, text)))
                )
                name = spell_name(self.name)
                return DataError(
                    f"{self._cell(flags(pc.equal(self.texts, rare)))}, and others have {quote(usual)}",
                    hint=f"add to the load: fold {name} if they are the same, or text {name} if not",
                )
        return None

    def fold(self) -> None:
        """Spell texts that differ only in letter case as the commonest of them does."""
        texts = self.raw.to_pylist()
        counts = self.counts[:-1]
        usual = {
            texts[index].casefold(): texts[index] for index in np.argsort(counts, kind="stable")
        }
        self._notation = replace(self._notation, is_folded=True)
        self.raw = pa.array([usual[text.casefold()] for text in texts], self.raw.type)
