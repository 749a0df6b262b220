"""Numbers and dates as they are spelt in cells. Each function takes a column's distinct texts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date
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

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?,? )?"
_DAYS = (
    r"(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)[-/.] ?(?P<year>\d{4})",
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/](?P<year>\d\d)",
    r"(?P<first>\d\d)\.(?P<second>\d\d)\.(?P<year>\d\d)",  # 1.2.24 is rather a version
    rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- ]{_MONTH}[-, ]+(?P<year>\d{{4}}|\d\d)",
    rf"{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
)
_TIME = (
    r"(?:(?:t|,? )(?P<hours>\d\d?):(?P<minutes>\d\d)"
    r"(?::(?P<seconds>\d\d)(?:\.(?P<fraction>\d{1,6})\d*)?)? ?(?P<half>[ap]m)? ?"
    r"(?:z|utc|(?P<sign>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?)?"
)
# Both Python and Arrow read these patterns. They are for text in lower case.
_SPELLINGS = [f"^{_WEEKDAY}{day}{_TIME}$" for day in _DAYS]
_DAY_AND_MONTH = rf"^{_WEEKDAY}(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)[-/.] ?\d\d"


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
    return any(re.match(spelling, text.lower()) for spelling in _SPELLINGS)


def date_orders(texts: Sequence[str]) -> tuple[set[str], str]:
    """The orders (dmy, mdy) that fit every date such as 01/02/2024, and one that tells them apart."""
    rows, parts = _matches(_lower(texts), _DAY_AND_MONTH)
    first, second = _integers(parts["first"]), _integers(parts["second"])
    orders = {order for order, months in [("dmy", second), ("mdy", first)] if (months <= 12).all()}
    telling = rows[first != second]
    return orders, texts[telling[0]] if len(telling) else ""


def read_iso_dates(texts: Any) -> Array | None:
    try:
        return flags(pc.cast(texts, pa.timestamp("us")))
    except pa.ArrowInvalid:
        return None


def read_dates(texts: Sequence[str], order: str) -> Array:
    """Dates in any usual spelling, in UTC where they have an offset. What is no date becomes NaT.

    A date that cannot be in the given order, as 31/03/2024 cannot be in mdy, is read in the other.
    """
    lower, moments = _lower(texts), np.full(len(texts), "NaT", MOMENT)
    unread = np.arange(len(texts))
    for spelling in _SPELLINGS:
        if len(unread):
            rows, parts = _matches(lower.take(unread), spelling)
            moments[unread[rows]] = _days(parts, order) + _times(parts)
            unread = np.delete(unread, rows)
    return moments


def _lower(texts: Sequence[str]) -> Any:
    """In lower case, and with full-width digits as plain ones."""
    return pc.ascii_lower(pc.utf8_normalize(pa.array(texts, pa.large_string()), "NFKC"))


def _matches(texts: Any, pattern: str) -> tuple[Array, dict[str, Any]]:
    """The positions of the texts that match, and what each named group holds in them."""
    groups = pc.extract_regex(texts, pattern)
    names = [field.name for field in groups.type]
    return np.flatnonzero(flags(groups.is_valid())), dict(zip(names, groups.drop_null().flatten()))


def _integers(digits: Any) -> Array:
    """A part that is left out is 0."""
    return flags(pc.ascii_lpad(digits, 1, "0").cast(pa.int64()))


def _days(parts: dict[str, Any], order: str) -> Array:
    if "first" in parts:
        first, second = _integers(parts["first"]), _integers(parts["second"])
        is_day_first = second <= 12 if order == "dmy" else first > 12
        day, month = np.where(is_day_first, [first, second], [second, first])
    elif "name" in parts:
        names = pc.utf8_slice_codeunits(parts["name"], 0, 3)
        day, month = _integers(parts["day"]), flags(pc.index_in(names, pa.array(_MONTHS))) + 1
    else:
        day, month = _integers(parts["day"]), _integers(parts["month"])
    year, earliest = _integers(parts["year"]), date.today().year - 50
    has_century = flags(pc.binary_length(parts["year"])) == 4
    year = np.where(has_century, year, earliest + (year - earliest) % 100)
    months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
    days = months + (day - 1).astype("timedelta64[D]")
    exists = (year > 0) & (month >= 1) & (month <= 12) & (days.astype(months.dtype) == months)
    return np.where(exists, days, np.datetime64("NaT", "D"))


def _times(parts: dict[str, Any]) -> Array:
    """The time since midnight, less the offset."""
    hours, minutes, seconds, zone_hours, zone_minutes = (
        _integers(parts[name])
        for name in ("hours", "minutes", "seconds", "zone_hours", "zone_minutes")
    )
    is_am, is_pm, is_west = (
        flags(pc.equal(parts[name], text))
        for name, text in [("half", "am"), ("half", "pm"), ("sign", "-")]
    )
    exists = (hours <= np.where(is_am | is_pm, 12, 23)) & (minutes < 60) & (seconds < 60)
    hours = np.where(is_am | is_pm, hours % 12 + 12 * is_pm, hours)
    offset = np.where(is_west, -1, 1) * (60 * zone_hours + zone_minutes)
    fraction = _integers(pc.ascii_rpad(parts["fraction"], 6, "0"))
    micros = (60 * (60 * hours + minutes - offset) + seconds) * 10**6 + fraction
    exists &= zone_hours < 24
    return np.where(exists, micros.astype("timedelta64[us]"), np.timedelta64("NaT", "us"))
