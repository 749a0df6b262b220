"""Numbers and dates as they are spelt in cells. Each function takes a column's distinct texts."""

from __future__ import annotations

import re
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abslogic.data.bits import Array
from abslogic.data.columns import MOMENT

_SIGN, _EXPONENT = r"[-+−]?", r"([eE][-+]?\d{1,3})?"
_GROUPING = {".": ", '’\u00a0\u202f", ",": ". '’\u00a0\u202f"}
_NINES = bytes.maketrans(b"012345678", b"9" * 9)
_UNIT = r"[$€£¥%]"
_NUMERIC_DATE = re.compile(r"(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d{2})(?![\d.])")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"""(?ix) ([a-z]{{3,9}},?\ )?
    ( \d{{4}}[-/.]\d\d?[-/.]\d\d? | \d\d?[-/.]\ ?\d\d?[-/.]\ ?\d{{4}} | \d\d?[-/]\d\d?[-/]\d\d
    | \d\d\.\d\d\.\d\d
    | \d\d?(st|nd|rd|th|\.)?[-\ ]{_MONTH}[-,\ ]+(\d\d){{1,2}}
    | {_MONTH}\ \d\d?(st|nd|rd|th)?,?\ \d{{4}} )
    ( (T|,?\ )\d\d?:\d\d(:\d\d(\.\d+)?)?\ ?([ap]m)?\ ?(Z|UTC|[-+]\d\d:?(\d\d)?)? )?"""
)


def flags(array: Any) -> Array:
    return array.to_numpy(zero_copy_only=False)  # type: ignore[no-any-return]


def are_numbers(texts: Any, point: str) -> Array:
    """Which texts are numbers if `point` is the decimal mark."""
    whole = rf"(\d+|[1-9]\d{{0,2}}([{_GROUPING[point]}]\d{{3}})+)"
    number = rf"({whole}(\{point}\d*)?|\{point}\d+){_EXPONENT}"
    pattern = (
        rf"^{_SIGN}(({_UNIT} ?{_SIGN})?{number}|{number}[ \x{{a0}}]?{_UNIT}|(?i:inf(inity)?))$"
    )
    return flags(pc.match_substring_regex(texts, pattern))


def has(texts: Any, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(texts, pattern)).as_py())


def has_character(texts: Any, pattern: str) -> bool:
    """`has`, for a pattern of one character, in one search through all the texts."""
    whole = pa.LargeListArray.from_arrays([0, len(texts)], texts)
    return has(pc.binary_join(whole, pa.scalar("", texts.type)), pattern)


def shapes(texts: Any) -> Any:
    """The texts with a 9 for each digit."""
    valid, offsets, letters = texts.buffers()
    nines = pa.py_buffer(letters.to_pybytes().translate(_NINES))
    return pa.Array.from_buffers(
        texts.type, len(texts), [valid, offsets, nines], offset=texts.offset
    )


def units(texts: Any) -> list[str]:
    """The currency and percent signs among numbers."""
    return (
        [sign for sign in _UNIT[1:-1] if has(texts, re.escape(sign))]
        if has_character(texts, _UNIT)
        else []
    )


def read_numbers(texts: Any, point: str) -> Array | None:
    """The numbers, or None if they are whole and too long to hold, as identifiers can be."""
    if point == "," or has_character(texts, r"[^-.0-9]"):
        texts = pc.replace_substring(texts, "−", "-")
        texts = pc.replace_substring_regex(texts, "(?i)inf(inity)?", "1e999")
        texts = pc.replace_substring_regex(texts, rf"^\+|[^-+0-9eE{point}]", "")
        texts = pc.replace_substring(texts, ",", ".")
    try:
        return flags(pc.cast(texts, pa.float64() if has_character(texts, "[.eE]") else pa.int64()))
    except pa.ArrowInvalid:
        return None


def looks_like_date(text: str) -> bool:
    return _DATE.fullmatch(text) is not None


def date_orders(texts: list[str]) -> tuple[set[str], str]:
    """The orders (dmy, mdy) that fit every date such as 01/02/2024, and one that tells them apart."""
    orders, telling = {"dmy", "mdy"}, ""
    for text in texts:
        if match := _NUMERIC_DATE.match(text):
            first, second = int(match[1]), int(match[2])
            orders -= {"mdy"} if first > 12 else set()
            orders -= {"dmy"} if second > 12 else set()
            telling = telling or text * (first != second)
    return orders, telling


def read_iso_dates(texts: Any) -> Array | None:
    try:
        return flags(pc.cast(texts, pa.timestamp("us")))
    except pa.ArrowInvalid:
        return None


def read_dates(texts: list[str], order: str) -> Array:
    """Dates in any usual spelling. What is no date becomes NaT."""
    from dateutil import parser

    def read(text: str) -> datetime | None:
        day_first = order == "dmy" and _NUMERIC_DATE.match(text) is not None
        try:
            moment = parser.parse(text, dayfirst=day_first) if looks_like_date(text) else None
            return moment and (moment - (moment.utcoffset() or timedelta())).replace(tzinfo=None)
        except (ValueError, OverflowError):
            return None

    return np.array([read(text) for text in texts], MOMENT)
