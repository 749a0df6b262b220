"""JSON Lines, and JSON arrays of objects."""

from __future__ import annotations

import io
import json
import re
from collections import Counter
from typing import Any

from abslogic.deadline import Deadline
from abslogic.errors import DataError, Place
from abslogic.formula.values import quote
from abslogic.io.frames import read_frame
from abslogic.io.options import Options
from abslogic.io.raw import Raw
from abslogic.io.registry import TextFormat, register
from abslogic.table.interruptible import checked

_SUFFIXES = [".json", ".jsonl", ".ndjson"]
_LONG_WHOLE = re.compile(r"\.0(?<=\d{16}\.0)")


def read_json(source: str, text: str, options: Options, deadline: Deadline) -> Raw:
    """Read one object a line, or one array of objects."""

    def as_record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        deadline.check()  # here, so that one long array can be stopped too
        record = dict(pairs)
        if len(record) < len(pairs):
            ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
            where = source if is_array else f"line {number} of {source}"
            raise DataError(f"an object in {where} has {quote(key)} twice", hint="rename one")
        return record

    parse_float = _exact if _LONG_WHOLE.search(text) else float  # which is much the faster
    decoder = json.JSONDecoder(object_pairs_hook=as_record, parse_float=parse_float)
    is_array = text.lstrip().startswith("[")
    records: list[Any] = []
    for number, line in enumerate([text] if is_array else io.StringIO(text, newline=None), start=1):
        try:
            parsed = decoder.decode(line.rstrip()) if line.strip() else []
            records += parsed if isinstance(parsed, list) else [parsed]
        except json.JSONDecodeError as error:
            place = Place.within(source, line.rstrip(), error.pos, error.pos + 1)
            place = place._replace(line=place.line + number - 1)
            raise DataError(f"this is not JSON: {error.msg}", place=place) from None
    if not any(records) or not all(isinstance(record, dict) for record in records):
        raise DataError(f"{source} must hold objects, one for each row, with a key for each column")
    names = dict.fromkeys(name for record in checked(records, deadline) for name in record)
    columns = {name: [record.get(name) for record in records] for name in checked(names, deadline)}
    return read_frame(columns, deadline, options)


def _exact(numeral: str) -> int | float:
    """Read a whole number as an int, since a float would round 9007199254740993.0."""
    whole, point, fraction = numeral.partition(".")
    return int(whole) if point and not fraction.strip("0") else float(numeral)


register(TextFormat(name="JSON", suffixes=_SUFFIXES, read=read_json, in_folders=False))
