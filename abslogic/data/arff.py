"""Weka's ARFF: a list of attributes, then comma-separated rows."""

from __future__ import annotations

import csv
import io
import re

from abslogic.clock import Clock
from abslogic.data.interruptible import checked
from abslogic.errors import DataError, Place, counted

_ATTRIBUTE = re.compile(r"""(?i)@attribute\s+(?:'((?:[^'\\]|\\.)*)'|"([^"]*)"|([^\s{]+))""")


def read_arff(source: str, text: str, clock: Clock) -> list[list[str]]:
    """The header and the rows. Types are found from the cells, as in any other file."""
    header: list[str] = []
    records: list[list[str]] = []
    for number, line in enumerate(checked(io.StringIO(text, newline=None), clock), start=1):
        line = line.removesuffix("\n")
        content = line.strip()
        if not content or content[0] == "%":
            continue
        if not records:
            if attribute := _ATTRIBUTE.match(content):
                header.append(re.sub(r"\\(.)", r"\1", attribute[attribute.lastindex or 0]))
            elif content.lower().startswith("@data") and header:
                records.append(header)
            continue
        mark = next((character for character in content if character in "'\""), "'")
        cells = next(csv.reader([content], quotechar=mark, escapechar="\\", skipinitialspace=True))
        if content[0] == "{" or len(cells) != len(header):
            fault = f"has {counted(len(cells), 'cell')}, for {counted(len(header), 'attribute')}"
            message = "sparse ARFF is not supported" if content[0] == "{" else f"this line {fault}"
            raise DataError(message, place=Place(source, number, 1, len(line), line))
        records.append(cells)
    if not records:
        raise DataError(f"{source} is not ARFF: it needs @attribute lines, and then @data")
    return records
