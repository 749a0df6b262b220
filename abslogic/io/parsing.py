"""Parse texts whose type and notation are known. No cell depends on the others.

A whole column, a part of one and a batch of new cases are all read by `parse`.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abslogic.errors import DataError
from abslogic.formula.flags import YES_NO_WORDS
from abslogic.formula.values import DATE, NUMBER, TEXT, YES_NO, spell_name
from abslogic.io import numerals
from abslogic.io.cells import date_column, number_column
from abslogic.io.numerals import flags
from abslogic.io.texts import Texts
from abslogic.table import bits
from abslogic.table.bits import Array
from abslogic.table.columns import Column, TextColumn, YesNoColumn, mask
from abslogic.table.notation import Notation

TRUTHS = YES_NO_WORDS | {"1.0": True, "0.0": False}


class TooLong(DataError):
    """Whole numbers have more digits than a column can hold."""


def parse(cells: Texts, kind: str, notation: Notation, *, is_checked: bool = False) -> Column:
    """Make a column, with a `doubt` for the first cell that the notation does not settle.

    `is_checked` says that the notation was inferred from these cells, so they all fit it.
    """
    read_numbers = _numbers if is_checked else _new_numbers
    read = {TEXT: _text, YES_NO: _yes_no, NUMBER: read_numbers, DATE: _dates}[kind]
    return replace(read(cells.under(notation), notation), notation=notation)


def doubt(cells: Texts, faulty: Array, fault: str, hint: str = "") -> DataError | None:
    """Make an error about the first cell that has one of the faulty texts, if any does."""
    if not faulty.any():
        return None
    return DataError(f"{cells.first_cell(faulty)}, which {fault}", hint=hint or remedies(cells))


def remedies(cells: Texts) -> str:
    """Write the usual hint for a cell that does not fit its column."""
    return (
        'correct it, or add to the load: missing "..." if it means unknown, '
        f"or text {spell_name(cells.name)} if the column is text"
    )


def doubt_of_mark(cells: Texts, marks: str) -> DataError | None:
    """Doubt the first number that has one of these marks and could be read both ways."""
    fault = "could have a decimal mark or a thousands mark"
    faulty = cells.matching(f"[{marks}]") & cells.numeric["."] & cells.numeric[","]
    return doubt(cells, faulty, fault, 'add decimal "." or decimal "," to the load')


def _text(cells: Texts, _: Notation) -> Column:
    pairs = zip(cells.cleaned.to_pylist(), cells.absent.tolist())
    return TextColumn.of(cells.indices, [*[None if gone else text for text, gone in pairs], None])


def _yes_no(cells: Texts, _: Notation) -> Column:
    """Read yes/no words. Any other word is unknown."""
    truths = [TRUTHS.get(word.lower()) for word in cells.texts.to_pylist()]
    known = cells.spread(np.array([truth is not None for truth in truths], bool), False)
    true = bits.pack(cells.spread(np.array(truths, bool), False))
    return YesNoColumn(size=len(known), known=mask(known), true=true)


def _new_numbers(cells: Texts, notation: Notation) -> Column:
    """Read numbers that inference has not seen, and raise for a cell that is none."""
    if notation.is_time_of_day:
        fits = ~np.isnan(numerals.read_times_of_day(cells.texts))
    else:
        fits = np.any([cells.numeric[point] for point in notation.point or ".,"], axis=0)
    if stray := doubt(
        cells, ~fits, f"is no {'time of day' if notation.is_time_of_day else 'number'}"
    ):
        raise stray
    unsettled = None if notation.point else doubt_of_mark(cells, ",")
    return replace(_numbers(cells, notation), doubt=unsettled)


def _numbers(cells: Texts, notation: Notation) -> Column:
    figures = cells.figures
    if notation.point is None and numerals.has_character(figures, ","):  # each shows its own mark
        swapped = pc.replace_substring(pc.replace_substring(figures, ".", ""), ",", ".")
        figures = pc.if_else(pa.array(cells.numeric["."]), figures, swapped)
    data: Array | None
    if notation.is_time_of_day:
        data = numerals.read_times_of_day(figures)
    else:
        data = numerals.read_numbers(figures, notation.point or ".")
    if data is None:
        name = spell_name(cells.name)
        raise TooLong(f"{name} has numbers too long to hold", hint=f"add to the load: text {name}")
    known = cells.spread(np.ones(len(data), bool), False)
    return number_column(cells.spread(np.nan_to_num(data), 0), known)


def _dates(cells: Texts, notation: Notation) -> Column:
    try:
        moments, unsettled = flags(cells.texts.cast(pa.timestamp("us"))), None
    except pa.ArrowInvalid:  # they are not all in ISO 8601
        order = "months" if notation.is_monthly else notation.date_order
        moments = numerals.read_dates(cells.texts, order, notation.years_from)
        unsettled = _doubt_of_order(cells, notation) or _doubt_of_century(cells, notation, moments)
    if notation.has_serials:
        moments = np.where(np.isnat(moments), numerals.read_serials(cells.texts), moments)
    if notation.zone not in (None, "UTC"):  # a written offset gave UTC, and the column is local
        local = flags(pc.local_timestamp(pa.array(moments, pa.timestamp("us", notation.zone))))
        moments = np.where(cells.matching(numerals.OFFSET), local, moments)
    column = date_column(cells.spread(moments, np.datetime64("NaT", "us")))
    return replace(column, doubt=doubt(cells, np.isnat(moments), "is no date") or unsettled)


def _doubt_of_order(cells: Texts, notation: Notation) -> DataError | None:
    """Doubt the first date whose order of day and month is open, or unlike the others."""
    order, hint = notation.date_order, "add 'dates dmy' or 'dates mdy' to the load"
    first, second = numerals.days_and_months(cells.texts)
    if order == "ymd":  # which says nothing of a date that ends in a year of four digits
        first, second = np.where(cells.matching(r"^\D*\d\d?\D+\d\d?\D+\d{4}"), [first, second], 0)
        order = numerals.shown_order(first, second)
    if order is None:
        faulty = (first != second) & (np.maximum(first, second) <= 12)
        return doubt(cells, faulty, "could be day first or month first", hint)
    months = second if order == "dmy" else first
    fault = f"does not fit the order of the others, {order}"
    return doubt(cells, months > 12, fault, f"{hint}, and keep to that order")


def _doubt_of_century(cells: Texts, notation: Notation, moments: Array) -> DataError | None:
    """Doubt the first two-digit year that could be in either century."""
    if notation.years_from is not None:
        return None
    start, end = (np.datetime64(str(year)) for year in numerals.OPEN_YEARS)
    faulty = (moments >= start) & (moments < end)
    if faulty.any():
        faulty &= cells.matching(numerals.SHORT_YEAR)
    hint = "add to the load the first of the hundred years that are meant, as in: years from 1930"
    return doubt(cells, faulty, "could be in the 1900s or in the 2000s", hint)
