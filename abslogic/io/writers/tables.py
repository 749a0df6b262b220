"""A table as Arrow batches, with the titles and in the order of rows that it was loaded with."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from operator import and_, or_
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa

from abslogic.deadline import Deadline
from abslogic.formula.values import DATE, NUMBER, TEXT, YES_NO
from abslogic.io.inference import SPELLINGS
from abslogic.io.storing import stored_array
from abslogic.io.writers import KIND, Batches
from abslogic.table import bits
from abslogic.table.arranging import is_arranged
from abslogic.table.columns import Column, YesNoColumn
from abslogic.table.ordered import DateColumn
from abslogic.table.table import Table

_BATCH_CELLS = 2**23
_NUMBER_TYPES = {"i": pa.int64(), "u": pa.uint64(), "f": pa.float64(), "O": pa.large_string()}


def table_batches(table: Table, deadline: Deadline, *, in_words: bool = False) -> Batches:
    """Cut a table into batches. `in_words` keeps a yes/no column's own words, such as y and n.

    Raises:
        DataError: The numbers or dates of a column are in doubt.
    """
    names = list(table.columns)
    table.prepare(names)
    words = {name: _words(table, name) if in_words else None for name in names}
    schema = pa.schema([_field(table, name, words[name] is not None) for name in names])
    step = max(1, min(_BATCH_CELLS // max(len(names), 1), -(-table.size // table.part_count)))

    def numbered() -> Iterator[tuple[Any, Any]]:
        for start in range(0, table.size if names else 0, step):
            deadline.check()
            rows = table.gather(np.arange(start, min(start + step, table.size)))
            arrays = [_array(rows.columns[n], f.type, words[n]) for n, f in zip(names, schema)]
            yield rows.numbered(np.arange(rows.size)), pa.table(arrays, schema=schema)

    if is_arranged(table) and not _is_as_loaded(table):
        return Batches(table.name, schema, _by_number(numbered(), step, deadline), table.size)
    return Batches(table.name, schema, (batch for _, batch in numbered()), table.size)


def _field(table: Table, name: str, in_words: bool) -> Any:
    column = table.schema[name]
    if column.kind != TEXT:  # a text in doubt is still the text that was read
        table.require(name)
    if column.kind == NUMBER:
        kind = _NUMBER_TYPES[str(column.number_type)]
    elif column.kind == DATE:
        zone = column.notation.zone
        if zone and table.total(and_, _has_instants, table, name):
            kind = pa.timestamp("us", zone)
        else:
            kind = pa.timestamp("us") if table.has_times(name) else pa.date32()
    elif column.kind == YES_NO and not in_words:
        kind = pa.int8() if column.is_numeric else pa.bool_()
    else:
        kind = pa.large_string()
    title = column.notation.title or ""
    return pa.field(title if title.strip() else name, kind, metadata={KIND: column.kind})


def _has_instants(part: Table, name: str) -> bool:
    column = part.columns[name]
    assert isinstance(column, DateColumn)
    return column.instants is not None and not np.isnat(column.instants[column.is_known()]).any()


def _has_yes(part: Table, name: str) -> bool:
    column = part.columns[name]
    assert isinstance(column, YesNoColumn)
    return bool(bits.some(column.true))


def _words(table: Table, name: str) -> list[str] | None:
    """Choose the words for no and yes, if the column was written in words other than true/false."""
    column = table.schema[name]
    if column.kind != YES_NO or column.is_numeric or not any(column.words):
        return None
    no, yes = column.words
    if (no.lower(), yes.lower()) == ("false", "true"):
        return None
    usual_no, usual_yes = ("no", "yes") if column.spelling == SPELLINGS[1] else ("false", "true")
    if len(no) == 1 and not table.total(or_, _has_yes, table, name):
        no = ""  # a column of only N or only F would be read as text
    return [no or usual_no, yes or usual_yes]


def _array(column: Column, kind: Any, words: list[str] | None) -> Any:
    cells = stored_array(column)
    if words:
        return pa.array(words, kind).take(cells.cast(pa.int8()))
    if pa.types.is_struct(cells.type):
        is_zoned = getattr(kind, "tz", None) is not None
        instants = pa.array(column.keys(), mask=~column.is_known())
        cells = instants if is_zoned else cells.field("local")
    return cells.cast(kind)


def _is_as_loaded(table: Table) -> bool:
    """Whether sorting by time or scene has moved no row."""
    spans = table.map(_span, table)
    ends = [end for span in spans for end in span or ()]
    return None not in spans and ends == sorted(ends)


def _span(part: Table) -> list[int] | None:
    """Give the first and last number of a part's rows, or None if they are out of order."""
    numbers = part.numbered(np.arange(part.size))
    is_sorted = (numbers[1:] >= numbers[:-1]).all()
    return [*numbers[:1].tolist(), *numbers[-1:].tolist()] if is_sorted else None


def _by_number(batches: Iterable[tuple[Any, Any]], step: int, deadline: Deadline) -> Iterator[Any]:
    """Sort rows by their numbers, on disk: sort each batch, then merge `step` numbers at a time."""
    with TemporaryDirectory(prefix="abslogic-", ignore_cleanup_errors=True) as folder:
        runs = [_run(Path(folder, str(index)), *batch) for index, batch in enumerate(batches)]
        for low in range(0, max((int(numbers[-1]) + 1 for numbers, _ in runs), default=0), step):
            deadline.check()
            cuts = [(n, rows, *n.searchsorted([low, low + step])) for n, rows in runs]
            numbers = np.concatenate([n[a:b] for n, _, a, b in cuts])
            if len(numbers):
                merged = pa.concat_tables([rows[a:b] for _, rows, a, b in cuts if a < b])
                yield merged.take(numbers.argsort(kind="stable"))


def _run(path: Path, numbers: Any, rows: Any) -> tuple[Any, Any]:
    """Write a batch in order, and give it back as a mapping of that file."""
    order = numbers.argsort(kind="stable")
    run = rows.take(order).append_column("", pa.array(numbers[order], pa.int64())).combine_chunks()
    with pa.ipc.new_file(str(path), run.schema) as writer:
        writer.write_table(run)
    with pa.memory_map(str(path)) as file:
        mapped = pa.ipc.open_file(file).read_all()
    last = mapped.num_columns - 1
    return mapped.column(last).chunk(0).to_numpy(), mapped.remove_column(last)
