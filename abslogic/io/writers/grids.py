"""What CSV files and sheets have in common: they have no null and no time zone."""

from __future__ import annotations

from functools import reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

# `load` skips a blank row, so one with no known cell starts with this.
UNKNOWN = "#N/A"


def local_times(cells: Any) -> Any:
    """Drop the zone from times that have one. Leave other cells as they are."""
    return pc.local_timestamp(cells) if getattr(cells.type, "tz", None) else cells


def blank_rows(table: Any) -> Any:
    """Tell of each row whether all its cells are unknown."""
    if not all(column.null_count for column in table.columns):
        return pa.repeat(False, len(table))
    return reduce(pc.and_, map(pc.is_null, table.columns))
