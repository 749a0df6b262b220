"""Recognize and read numbers, dates and times of day, in Arrow arrays of distinct texts."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abslogic.table.bits import Array
from abslogic.table.ordered import FLOAT_INTEGERS, MOMENT

_SIGN, _EXPONENT = r"[-+−]?", r"([eE][-+]?\d{1,3})?"
_GROUPING = {".": ", '’\u00a0\u202f", ",": ". '’\u00a0\u202f"}
_NINES = bytes.maketrans(b"012345678", b"9" * 9)
UNITS = "$€£¥%"
_UNIT = f"[{UNITS}]"

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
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
_YEAR_FIRST = r"(?P<year>\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)"
_WHOLE_MONTHS = (
    r"(?P<year>\d{4})[-/m](?P<month>\d\d?)",
    r"(?P<month>\d\d?)[-/](?P<year>\d{4})",
    rf"{_MONTH}[-, ]+(?P<year>\d{{4}})",
    rf"(?P<year>\d{{4}})[- ]{_MONTH}",
)
_TIME = (
    r"(?P<hours>\d\d?):(?P<minutes>\d\d)"
    r"(?::(?P<seconds>\d\d)(?:\.(?P<fraction>\d{1,6})\d*)?)? ?(?P<half>[ap]m)?"
)
_ZONE = r"(?:z|utc|(?P<sign>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)"
_DAY_AND_MONTH = rf"^{_WEEKDAY}(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)[-/.] ?\d\d"
TIME_OF_DAY = f"(?i)^{_TIME}$"  # a time of day, such as 9:30
OFFSET = f"(?i){_TIME} ?{_ZONE}$"
PADDED_CODE = r"^0\d\d+$"  # such as 02134
SHORT_YEAR = r"^(\D*\d\d?\D)*\D*\d\d?(\D*$|:)"  # no long number stands before the time
OPEN_YEARS = 1936, 1969  # from the one until the other, two digits could as well mean 20xx


def flags(array: Any) -> Array:
    """Convert an Arrow array of any type to numpy."""
    return array.to_numpy(zero_copy_only=False)  # type: ignore[no-any-return]


def unchunked(array: Any) -> Any:
    """Join an Arrow array's chunks, if it has any."""
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def are_numbers(texts: Any, point: str) -> Array:
    """Tell which texts are numbers if `point` is the decimal mark."""
    whole = rf"(\d+|[1-9]\d{{0,2}}([{_GROUPING[point]}]\d{{3}})+)"
    number = rf"({whole}(\{point}\d*)?|\{point}\d+){_EXPONENT}"
    pattern = (
        rf"^{_SIGN}(({_UNIT} ?{_SIGN})?{number}|{number}[ \x{{a0}}]?{_UNIT}|(?i:inf(inity)?))$"
    )
    return flags(pc.match_substring_regex(texts, pattern))


def has(texts: Any, pattern: str) -> bool:
    """Tell whether the pattern occurs in any of the texts."""
    return bool(pc.any(pc.match_substring_regex(texts, pattern)).as_py())


def has_character(texts: Any, pattern: str) -> bool:
    """Do as `has` for a pattern of one character, in one quick search of all the texts."""
    return bool(pc.match_substring_regex(joined(texts), pattern).as_py())


def joined(texts: Any, separator: str = "") -> Any:
    """Join an array of large strings into one Arrow scalar."""
    whole = pa.LargeListArray.from_arrays([0, len(texts)], texts)
    return pc.binary_join(whole, pa.scalar(separator, texts.type))[0]


def shapes(texts: Any) -> Any:
    """Replace each digit by 9, so that texts written alike become equal."""
    valid, offsets, letters = texts.buffers()
    nines = pa.py_buffer(letters.to_pybytes().translate(_NINES))
    return pa.Array.from_buffers(
        texts.type, len(texts), [valid, offsets, nines], offset=texts.offset
    )


def read_numbers(texts: Any, point: str) -> Array | None:
    """Read the numbers. Return None if they are whole and too long to hold, as keys can be."""
    if point == "," or has_character(texts, r"[^-.0-9]"):
        texts = pc.replace_substring(texts, "−", "-")
        texts = pc.replace_substring_regex(texts, "(?i)inf(inity)?", "1e999")
        texts = pc.replace_substring_regex(texts, rf"^\+|[^-+0-9eE{point}]", "")
        texts = pc.replace_substring(texts, ",", ".")
    if has_character(texts, "[.eE]"):
        numbers = flags(pc.cast(texts, pa.float64()))
        if not _rounds_whole_numbers(texts, numbers):
            return numbers
        texts = pc.replace_substring_regex(texts, r"\.0*$", "")
    try:
        return flags(pc.cast(texts, pa.int64()))
    except pa.ArrowInvalid:
        return None


def _rounds_whole_numbers(texts: Any, numbers: Array) -> bool:
    """Tell whether some whole number lost digits when it was read as a float."""
    long = np.flatnonzero(np.isfinite(numbers) & (np.abs(numbers) >= FLOAT_INTEGERS))
    wholes = (re.fullmatch(r"(-?\d+)(\.0*)?", text) for text in texts.take(long).to_pylist())
    return any(whole and int(whole[1]) != n for whole, n in zip(wholes, numbers[long].tolist()))


def may_have_twins(texts: Any, point: str) -> bool:
    """Tell quickly whether two of the texts could be one number, as 1.1 and 1.10 are.

    They cannot where all have the fewest digits, or all as many decimals, as programs write them.
    """
    lines = joined(texts, "\n")

    def occurs(pattern: str) -> bool:
        return bool(pc.match_substring_regex(lines, f"(?m){pattern}").as_py())

    # Leading zeros, a power of ten such as 1E3, or more digits than a float has.
    if occurs(rf"^[-+]?0\d|[eE]\d|[1-9][\d{point}]{{18}}$"):
        return True
    if not occurs(rf"\{point}\d*[1-9]0+\D*$") or occurs(rf"^\{point}"):  # no code is written .5
        return False
    fractions = pc.extract_regex(shapes(texts).unique(), rf"\{point}(?P<digits>9+)").drop_null()
    return len(fractions.field(0).unique()) > 1


def twins(texts: Any, numbers: Array, point: str) -> tuple[str, ...]:
    """Find two texts that are one number, and differ by more than 5 and 5.0 do."""
    ranked = np.sort(numbers)
    shared = np.flatnonzero(np.isin(numbers, ranked[1:][ranked[1:] == ranked[:-1]]))
    seen: dict[float, tuple[str, str]] = {}
    for number, text in sorted(zip(numbers[shared].tolist(), texts.take(shared).to_pylist())):
        if "e-" in text.lower():  # only programs write these
            continue
        digits = re.sub(rf"[^\deE{point}]", "", text)
        digits = re.sub(rf"^0?(?=\{point})", "0", digits, count=1)
        digits = re.sub(rf"\{point}0*$", "", digits)
        first, its_digits = seen.setdefault(number, (text, digits))
        if digits != its_digits:
            return first, text
    return ()


def _spellings(order: str | None) -> list[str]:
    """List the patterns of dates in lower case. Both Python and Arrow can read them."""
    if order == "months":
        return [f"^{month}$" for month in _WHOLE_MONTHS]
    days = (_YEAR_FIRST, *_DAYS) if order == "ymd" else _DAYS
    return [f"^{_WEEKDAY}{day}(?:(?:t|,? ){_TIME} ?{_ZONE}?)?$" for day in days]


def looks_like_date(text: str, order: str | None = None) -> bool:
    has_digit = re.search(r"\d", text) is not None
    return has_digit and any(re.match(spelling, text.lower()) for spelling in _spellings(order))


def days_and_months(texts: Sequence[str]) -> Array:
    """Extract the first two numbers of each date such as 01/02/2024, and 0 for other texts."""
    rows, parts = match_groups(_lower(texts), _DAY_AND_MONTH)
    numbers = np.zeros((2, len(texts)), np.int64)
    numbers[:, rows] = integers(parts["first"]), integers(parts["second"])
    return numbers


def shown_order(first: Array, second: Array) -> str | None:
    """Infer dmy or mdy from a number that is too large for a month, if there is one."""
    return "dmy" if (first > 12).any() else "mdy" if (second > 12).any() else None


def read_dates(texts: Sequence[str], order: str | None, years_from: int | None = None) -> Array:
    """Read dates in any usual spelling, in UTC where they have an offset, and others as NaT.

    `order` is dmy, mdy or ymd; or "months", for texts such as Jan 2021. A date that cannot be in
    the given order, as 31/03/2024 cannot be in mdy, is read in the other.
    """
    lower, moments = _lower(texts), np.full(len(texts), "NaT", MOMENT)
    unread = np.arange(len(texts))
    for spelling in _spellings(order):
        if len(unread):
            rows, parts = match_groups(lower.take(unread), spelling)
            moments[unread[rows]] = _days(parts, order, years_from or OPEN_YEARS[0]) + _times(parts)
            unread = np.delete(unread, rows)
    return moments


def read_times_of_day(texts: Sequence[str]) -> Array:
    """Read times of day as seconds since midnight, and other texts as NaN."""
    rows, parts = match_groups(_lower(texts), TIME_OF_DAY)
    seconds = np.full(len(texts), np.nan)
    seconds[rows] = _times(parts) / np.timedelta64(1, "s")
    return seconds


def read_serials(texts: Sequence[str]) -> Array:
    """Read a spreadsheet's counts of days as dates, to the second, and other texts as NaT."""
    rows, parts = match_groups(_lower(texts), r"^(?P<days>[1-9]\d{2,4}(?:[.,]\d+)?)$")
    days = flags(pc.replace_substring(parts["days"], ",", ".").cast(pa.float64()))
    moments = np.full(len(texts), "NaT", MOMENT)
    moments[rows] = np.datetime64("1899-12-30") + np.rint(days * 86400).astype("timedelta64[s]")
    return moments


def _lower(texts: Sequence[str]) -> Any:
    """Put texts in lower case, with full-width digits as plain ones."""
    return pc.ascii_lower(pc.utf8_normalize(pa.array(texts, pa.large_string()), "NFKC"))


def match_groups(texts: Any, pattern: str) -> tuple[Array, dict[str, Any]]:
    """Return the positions of the texts that match, and what each named group holds in them.

    A group that the pattern lacks holds empty texts.
    """
    groups = pc.extract_regex(texts, pattern)
    rows = np.flatnonzero(flags(groups.is_valid()))
    parts = zip([field.name for field in groups.type], groups.drop_null().flatten())
    return rows, defaultdict(lambda: pa.repeat("", len(rows)), parts)


def integers(digits: Any) -> Array:
    """Read digits as whole numbers, and an empty text as 0."""
    return flags(pc.ascii_lpad(digits, 1, "0").cast(pa.int64()))


def _days(parts: dict[str, Any], order: str | None, earliest: int) -> Array:
    """Make days of matched groups. Two-digit years lie in the century from `earliest`."""
    day = integers(parts["day"]) + (order == "months")  # a month is its first day
    if "first" in parts:
        first, second = integers(parts["first"]), integers(parts["second"])
        is_day_first = first > 12 if order == "mdy" else second <= 12
        day, month = np.where(is_day_first, [first, second], [second, first])
    else:
        month = month_numbers(parts["name"]) if "name" in parts else integers(parts["month"])
    year = integers(parts["year"])
    has_century = flags(pc.binary_length(parts["year"])) == 4
    year = np.where(has_century, year, earliest + (year - earliest) % 100)
    return np.where(year > 0, calendar_days(year, month, day), np.datetime64("NaT", "D"))


def month_numbers(names: Any) -> Array:
    """Number the months that have these names, from 1."""
    starts = pc.utf8_lower(pc.utf8_slice_codeunits(names, 0, 3))
    return flags(pc.index_in(starts, pa.array(MONTHS))) + 1


def calendar_days(year: Array, month: Array, day: Array) -> Array:
    """Make dates of their numbers, with NaT for one such as 30 February."""
    months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
    days = months + (day - 1).astype("timedelta64[D]")
    exists = (month >= 1) & (month <= 12) & (days.astype(months.dtype) == months)
    return np.where(exists, days, np.datetime64("NaT", "D"))


def _times(parts: dict[str, Any]) -> Array:
    """Make times since midnight of matched groups, less any offset from UTC."""
    hours, minutes, seconds, zone_hours, zone_minutes = (
        integers(parts[name])
        for name in ("hours", "minutes", "seconds", "zone_hours", "zone_minutes")
    )
    is_am, is_pm, is_west = (
        flags(pc.equal(parts[name], text))
        for name, text in [("half", "am"), ("half", "pm"), ("sign", "-")]
    )
    exists = (hours <= np.where(is_am | is_pm, 12, 23)) & (minutes < 60) & (seconds < 60)
    hours = np.where(is_am | is_pm, hours % 12 + 12 * is_pm, hours)
    offset = np.where(is_west, -1, 1) * (60 * zone_hours + zone_minutes)
    fraction = integers(pc.ascii_rpad(parts["fraction"], 6, "0"))
    micros = (60 * (60 * hours + minutes - offset) + seconds) * 10**6 + fraction
    exists &= zone_hours < 24
    return np.where(exists, micros.astype("timedelta64[us]"), np.timedelta64("NaT", "us"))
