"""Dates in a pattern of Java's SimpleDateFormat, which is how ARFF declares them."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abslogic.io.numerals import MONTHS, calendar_days, flags, integers, match_groups, month_numbers
from abslogic.table.ordered import MOMENT

_PIECE = re.compile(r"'(?:[^']|'')*'|([a-zA-Z])\1*|.")
_OFFSET = r"(?P<zone>Z|UTC|GMT|(?:GMT)?(?P<east>[-+]\d\d?):?(?P<minutes>\d\d)?)"
_WORDS = {"a": "(?P<a>(?i:[ap]m))", "E": "[a-zA-Z]+", "X": _OFFSET, "Z": _OFFSET, "z": _OFFSET}
# Each numeric field's least and greatest value. A field that is left out has the first.
_RANGES = {"y": (0, 9999), "M": (1, 12), "d": (1, 31), "D": (1, 366), "H": (0, 23), "k": (1, 24)}
_RANGES |= {"K": (0, 11), "h": (1, 12), "m": (0, 59), "s": (0, 59), "S": (0, 999)}
_MILLISECONDS = {"H": 3_600_000, "m": 60_000, "s": 1000, "S": 1}


def as_regex(pattern: str) -> str:
    """Translate a pattern, with a named group for each field. Raise ValueError if it cannot."""
    pieces = list(_PIECE.finditer(pattern))
    parts = []
    for piece, after in zip(pieces, [*pieces[1:], None]):
        text, letter = piece[0], piece[1]
        if letter is None:
            literal = text[1:-1].replace("''", "'") or "'" if text[0] == "'" else text
            parts.append(re.escape(literal))
        elif letter == "M" and len(text) > 2:
            parts.append(f"(?P<month>(?i:{'|'.join(MONTHS)}))[a-zA-Z]*")
        elif letter in _RANGES:  # only a number that touches the next has a fixed width
            width = len(text) if after and after[1] in _RANGES and after[0][:3] != "MMM" else "1,9"
            parts.append(rf"(?P<{'yy' if text in ('y', 'yy') else letter}>\d{{{width}}})")
        elif letter in _WORDS:
            parts.append(_WORDS[letter])
        else:
            raise ValueError(f"the letter {letter} is not supported in a date format")
    return f"^ *{''.join(parts)} *$"


def read_java_dates(texts: Any, pattern: str) -> Any:
    """Read timestamps, with a null for each text that does not fit the pattern.

    Java gives a year of two digits its century by today's date. If there is such a year, the result
    is texts such as `02 Jan 24`, whose century is then settled as in any other file.
    """
    rows, cells = match_groups(texts, as_regex(pattern))
    fields = {key: integers(cells[key]) for key in _RANGES if key in cells}
    is_short = np.zeros(len(texts), bool)
    if "yy" in cells:
        is_short[rows] = flags(pc.utf8_length(cells["yy"])) == 2
        fields["y"] = integers(cells["yy"]) + 2000 * is_short[rows]
    if "month" in cells:
        fields["M"] = month_numbers(cells["month"])
    zero, one = np.zeros(len(rows), np.int64), np.ones(len(rows), np.int64)
    year = fields.get("y", 1970 * one)
    day = calendar_days(year, fields.get("M", one), fields.get("d", one))
    if "D" in fields:  # the day of the year
        day = calendar_days(year, one, one) + (fields["D"] - 1).astype("m8[D]")
        day[day >= calendar_days(year + 1, one, one)] = "NaT"
    for key, numbers in fields.items():
        day[(numbers < _RANGES[key][0]) | (numbers > _RANGES[key][1])] = "NaT"

    if "H" not in fields:
        fields["H"] = fields.get("k", zero) % 24 + fields.get("h", fields.get("K", zero)) % 12
        if "k" not in fields:
            fields["H"] += 12 * flags(pc.equal(pc.utf8_lower(cells["a"]), "pm"))
    if "zone" in cells:
        sign = np.where(flags(pc.starts_with(cells["east"], "-")), -1, 1)
        east = 60 * integers(pc.utf8_ltrim(cells["east"], "+-")) + integers(cells["minutes"])
        fields["m"] = fields.get("m", zero) - sign * east
    time = sum((fields.get(key, zero) * unit for key, unit in _MILLISECONDS.items()), zero)
    dates = np.full(len(texts), "NaT", MOMENT)
    dates[rows] = day + time.astype("m8[ms]")
    moments = pa.array(dates)
    if is_short.any():
        time_of_day = " %H:%M:%S" if time.any() else ""
        short, long = (pc.strftime(moments, f"%d %b {year}{time_of_day}") for year in ("%y", "%Y"))
        return pc.if_else(is_short, short, long)
    return moments.cast(pa.timestamp("us", "UTC")) if "zone" in cells else moments
