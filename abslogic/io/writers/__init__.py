"""Tables for other programs. A writer takes `Batches`, so that no more than one is in memory."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from abslogic.formula.values import TEXT
from abslogic.io.cells import is_text

KIND = b"abslogic:kind"  # in the metadata of an Arrow field: the type of its column


class Batches(NamedTuple):
    """Rows to write, which can be read once.

    Attributes:
        name: What the rows are called.
        schema: The Arrow schema of every batch.
        tables: The batches, as Arrow tables.
        size: The number of rows, if it is known beforehand.
    """

    name: str
    schema: Any
    tables: Iterable[Any]
    size: int | None = None


def kind_of_field(field: Any) -> str:
    """Tell the type of the column that an Arrow field was made from, if it says so."""
    return str((field.metadata or {}).get(KIND, b"").decode())


def holds_text(field: Any) -> bool:
    """Whether its cells are texts, and not numbers too long for any of Arrow's types."""
    return is_text(field.type) and kind_of_field(field) in ("", TEXT)
