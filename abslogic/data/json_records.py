"""JSON Lines, and JSON arrays of objects."""

from __future__ import annotations

import json
from typing import Any

from abslogic.clock import Clock
from abslogic.data.frames import read_frame
from abslogic.data.interruptible import checked
from abslogic.data.raw import Raw
from abslogic.errors import DataError, Place


def read_json(source: str, text: str, clock: Clock) -> Raw:
    """One object a line, or one array of objects."""

    def check(record: Any) -> Any:
        clock.check()
        return record

    decoder = json.JSONDecoder(object_hook=check)  # which lets one long array be stopped too
    whole = text.lstrip().startswith("[")
    records: list[Any] = []
    for number, line in enumerate([text] if whole else text.split("\n"), start=1):
        try:
            found = decoder.decode(line) if line.strip() else []
            records += found if isinstance(found, list) else [found]
        except json.JSONDecodeError as error:
            place = Place.within(source, line, error.pos, error.pos + 1)
            place = place._replace(line=place.line + number - 1)
            raise DataError(f"this is not JSON: {error.msg}", place=place) from None
    if not records or not all(isinstance(record, dict) for record in records):
        raise DataError(f"{source} must hold objects, one for each row")
    names = dict.fromkeys(name for record in checked(records, clock) for name in record)
    columns = {name: [record.get(name) for record in records] for name in checked(names, clock)}
    return read_frame(columns, clock)
