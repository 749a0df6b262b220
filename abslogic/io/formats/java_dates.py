"""Dates in a pattern of Java's SimpleDateFormat, which is how ARFF declares them."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abslogic.io.numerals import flags
from abslogic.table.bits import Array
from abslogic.table.columns import MOMENT

_PIECE = re.compile(r"'(?:[^']|'')*'|([a-zA-Z])\1*|.")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_OFFSET = r"(?P<zone>Z|UTC|GMT|(?:GMT)?(?P<east>[-+]\d\d?):?(?P<minutes>\d\d)?)"
_WORDS = {"a": "(?P<a>(?i:[ap]m))", "E": "[a-zA-Z]+", "X": _OFFSET, "Z": _OFFSET, "z": _OFFSET}
# Each numeric field's least and greatest value. A field that is left out has the first.
_RANGES = {"y": (0, 9999), "M": (1, 12), "d": (1, 31), "D": (1, 366), "H": (0, 23), "k": (1, 24)}
_RANGES |= {"K": (0, 11), "h": (1, 12), "m": (0, 59), "s": (0, 59), "S": (0, 999)}
_MILLISECONDS = {"H": 3_600_000, "m": 60_000, "s": 1000, "S": 1}


def as_regex(pattern: str) -> str:
    """With a named group for each field. Raises ValueError for a letter that is not supported."""
    pieces = list(_PIECE.finditer(pattern))
    parts = []
    for piece, after in zip(pieces, [*pieces[1:], None]):
        text, letter = piece[0], piece[1]
        if letter is None:
            literal = text[1:-1].replace("''", "'") or "'" if text[0] == "'" else text
            parts.append(re.escape(literal))
        elif letter == "M" and len(text) > 2:
            parts.append(f"(?P<month>(?i:{'|'.join(_MONTHS)}))[a-zA-Z]*")
        elif letter in _RANGES:  # only a number that touches the next has a fixed width
            width = len(text) if after and after[1] in _RANGES and after[0][:3] != "MMM" else "1,9"
            parts.append(rf"(?P<{'yy' if text in ('y', 'yy') else letter}>\d{{{width}}})")
        elif letter in _WORDS:
            parts.append(_WORDS[letter])
        else:
            raise ValueError(f"the letter {letter} is not supported in a date format")
    return f"^ *{''.join(parts)} *$"


def read_java_dates(texts: Any, pattern: str) -> Any:
    """An Arrow array of timestamps, with a null for each text that does not fit the pattern.

    Java gives a year of two digits its century by today's date. If there is such a year, the result
    is texts such as `02 Jan 24`, whose century is then settled as in any other file.
    """
    found = pc.extract_regex(texts, as_regex(pattern))
    cells = dict(zip([field.name for field in found.type], found.flatten()))
    is_valid, is_short = flags(found.is_valid()), np.zeros(len(texts), bool)
    fields = {key: _whole(cells[key]) for key in _RANGES if key in cells}
    if "yy" in cells:
        is_short = flags(pc.equal(pc.utf8_length(cells["yy"]), 2).fill_null(False))
        fields["y"] = _whole(cells["yy"]) + 2000 * is_short
    if "month" in cells:
        fields["M"] = 1 + _whole(pc.index_in(pc.utf8_lower(cells["month"]), pa.array(_MONTHS)))
    for key, numbers in fields.items():
        is_valid = is_valid & (_RANGES[key][0] <= numbers) & (numbers <= _RANGES[key][1])

    zero = np.zeros(len(texts), np.int64)
    month = (12 * (fields.get("y", zero + 1970) - 1970) + fields.get("M", 1) - 1).astype("M8[M]")
    day = month + (fields.get("D", fields.get("d", zero + 1)) - 1).astype("m8[D]")
    span = "M8[Y]" if "D" in fields else "M8[M]"
    is_valid = is_valid & (day.astype(span) == month.astype(span))  # unlike 30 February
    if "H" not in fields:
        fields["H"] = fields.get("k", zero) % 24 + fields.get("h", fields.get("K", zero)) % 12
        if "a" in cells and "k" not in fields:
            fields["H"] += 12 * _whole(pc.equal(pc.utf8_lower(cells["a"]), "pm"))
    if "zone" in cells:
        sign = 1 - 2 * _whole(pc.starts_with(cells["east"], "-"))
        east = 60 * _whole(pc.utf8_ltrim(cells["east"], "+-")) + _whole(cells["minutes"])
        fields["m"] = fields.get("m", zero) - sign * east
    time = sum((fields.get(key, zero) * unit for key, unit in _MILLISECONDS.items()), zero)
    moments = pa.array((day + time.astype("m8[ms]")).astype(MOMENT), mask=~is_valid)
    if is_short.any():
        time_of_day = " %H:%M:%S" * bool(time.any())
        short, long = (pc.strftime(moments, f"%d %b {year}{time_of_day}") for year in ("%y", "%Y"))
        return pc.if_else(is_short, short, long)
    return moments.cast(pa.timestamp("us", "UTC")) if "zone" in cells else moments


def _whole(cells: Any) -> Array:
    """As whole numbers, with 0 for an empty or null cell."""
    if cells.type == pa.string():
        cells = pc.utf8_lpad(cells, 1, "0")
    return flags(cells.cast(pa.int64()).fill_null(0))
