"""What the files of one table say of themselves, put together."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from abslogic.errors import DataError, listing
from abslogic.formula.values import spell_name
from abslogic.io.loading import check_names, column_names, refuse_repeated, unnamed
from abslogic.io.options import Options
from abslogic.io.raw import Raw, count_notes
from abslogic.io.sources import Source


class Heading(NamedTuple):
    """A file or a passage but for its rows: `raw` has no arrays, and `types` are theirs."""

    source: Source
    raw: Raw
    types: Mapping[str, Any] = {}


def file_notes(raws: Sequence[Raw]) -> list[str]:
    """Add up the notes on how the files were read."""
    seen = Counter(note for raw in raws for note in raw.notes)
    notes = [note + f", {times:,} times" * (times > 1) for note, times in seen.items()]
    return notes + count_notes(sum((Counter(raw.counts) for raw in raws), Counter()))


def all_columns(
    headings: Sequence[Heading], options: Options
) -> tuple[list[str], set[str], list[str]]:
    """Return the files' columns, those with no title, and warnings for those that some lack."""
    files = list({heading.source.path: heading for heading in headings}.values())
    headers = [column_names(file.raw.names) for file in files]
    for file, header in zip(files, headers):
        refuse_repeated(header, options)
        if set(header).isdisjoint(headers[0]):
            raise DataError(
                f"{file.source.path} has none of the columns of {files[0].source.path.name}",
                hint="every file needs a header; leave out others with a pattern",
                about=Path,
            )
    have = [dict.fromkeys([*header, *file.source.cells]) for file, header in zip(files, headers)]
    names = list(dict.fromkeys(name for header in have for name in header))
    check_names(names, options)
    nameless = {name for file in files for name in unnamed(file.raw.names)}
    optional = {*options.ignore, *nameless}
    root = os.path.commonpath([file.source.path.parent for file in files])
    lacks = {
        os.path.relpath(file.source.path, root): lacking
        for file, header in zip(files, have)
        if (lacking := [name for name in names if name not in header and name not in optional])
    }
    warnings = [
        f"{file} has no column {listing(map(spell_name, lacking))}, so those cells are unknown"
        for file, lacking in list(lacks.items())[:3]
    ]
    return (
        names,
        nameless,
        warnings + [f"{len(lacks) - 3:,} more files lack columns"] * (len(lacks) > 3),
    )
