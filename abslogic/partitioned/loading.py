"""`load` for several files, for one that is larger than the budget, and on a cluster."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any

import pyarrow as pa

from abslogic.errors import DataError, counted
from abslogic.formula.values import TEXT
from abslogic.io.cells import is_text
from abslogic.io.common_types import CODED_TEXT, common_types
from abslogic.io.formats.passages import cut_passages, line_length
from abslogic.io.headings import Heading, all_columns, file_notes
from abslogic.io.loading import Loaded, as_stated, origin_of
from abslogic.io.options import Options
from abslogic.io.pieces import Numbered, ParsedPiece, Passages, Segments
from abslogic.io.raw import Raw
from abslogic.io.readers import cost
from abslogic.io.sources import Source
from abslogic.partitioned.executor import Executor
from abslogic.partitioned.ordering import arrange
from abslogic.partitioned.partitioning import Partitioning, PerPart, deferred
from abslogic.partitioned.schema_inference import SchemaInference
from abslogic.partitioned.table import PartitionedTable
from abslogic.table.interruptible import checked
from abslogic.table.table import Table
lazy from abslogic.io.formats.row_groups import ParquetPiece, cut_row_groups, read_footer

PART_ROWS = 2**21
PART_BYTES = 2**25  # of text
PART_LINES = 2**13
EAGER_CELLS = 2**24  # a larger table's columns are read only as they are needed


def load(name: str, sources: Sequence[Source], options: Options, executor: Executor) -> Loaded:
    """Cut the files into parts. If all fit the budget and there is no cluster, join those again."""
    sources = [source for source in sources if source.size or source.is_parquet] or sources
    workers = executor.workers()
    parts, headings, types = _cut(sources, options, executor, sum(workers.values()) or 1)
    names, nameless, warnings = all_columns(headings, options)
    raws = [heading.raw for heading in headings]
    encoding = next((raw.encoding for raw in raws if raw.encoding), None)
    options = replace(as_stated(options, raws), encoding=encoding)
    stored = {key: _type_name(types.get(key)) for key in names if key not in options.ignore}

    inference = SchemaInference(parts, stored, options, origin_of(raws))
    inference.infer(nameless := nameless & stored.keys())
    for key in nameless:
        if inference.types[key].unknowns == parts.starts[-1]:
            del stored[key]
    table: Table = arrange(PartitionedTable(name, inference, parts))

    summary = f"read from {counted(len(sources), 'file')}"
    if not workers and sum(map(cost, sources)) <= executor.budget:
        table = table.whole()
    else:
        if table.size * len(stored) <= EAGER_CELLS:
            table.prepare(stored)
        budget = f"within {executor.budget / 2**30:.3g} GB"
        place = f"on {counted(len(workers), 'worker')}" if workers else budget
        summary += f", in {counted(len(parts), 'shard')} {place}"
    warnings += [warning for raw in raws for warning in raw.warnings]
    return Loaded(table, [summary, *file_notes(raws), *inference.notes()], warnings)


def _type_name(kind: Any) -> str:
    return TEXT if kind is None or is_text(kind) or pa.types.is_dictionary(kind) else str(kind)


# The parts, what each file says of itself, and the Arrow type of each column.
Cut = tuple[Partitioning, list[Heading], dict[str, Any]]


def _cut(sources: Sequence[Source], options: Options, executor: Executor, threads: int) -> Cut:
    kinds = {source.is_parquet: source.path.name for source in reversed(sources)}
    if len(kinds) > 1:
        hint = 'load one kind, with a pattern such as "folder/*.parquet"'
        raise DataError(
            f"{kinds[True]} is Parquet, and {kinds[False]} is not", hint=hint, about=Path
        )
    with ExitStack() as checks:
        for source in sources:
            checks.enter_context(source.unchanged())
        cut = _cut_columnar if sources[0].is_parquet else _cut_parsed
        return cut(sources, options, executor, threads)


def _cut_columnar(
    sources: Sequence[Source], options: Options, executor: Executor, threads: int
) -> Cut:
    """Cut files that tell their sizes and types, and can be read a column at a time."""
    options.refuse_layout(sources[0].path)
    footers = list(map(read_footer, sources))
    types = common_types(column for footer in footers for column in footer.types.items())
    rows = sum(sum(footer.groups) for footer in footers)
    most = max(min(PART_ROWS, executor.budget // max(512, 2 * len(types)), -(-rows // threads)), 1)
    batches = _batched(
        (s for pair in zip(sources, footers) for s in cut_row_groups(*pair, most)), most
    )
    parts = Partitioning(executor, [sum(stretch.size for stretch in batch) for batch in batches])
    pieces = parts.store(ParquetPiece, types, each=batches)
    headings = [Heading(source, Raw(footer.titles, [])) for source, footer in zip(sources, footers)]
    return _numbered(parts, pieces), headings, types


def _cut_parsed(
    sources: Sequence[Source], options: Options, executor: Executor, threads: int
) -> Cut:
    """Cut files whose sizes and types show only once they are parsed, and parse them."""
    size, deadline = sum(source.size for source in sources), executor.deadline
    # Each column of each part has its overhead, so a wide table gets larger ones.
    wanted = max(PART_BYTES, PART_LINES * line_length(sources[0]))
    most = max(min(wanted, executor.budget // 8, size // threads), 1)
    cuts = (passage for s in sources for passage in cut_passages(s, options, most, deadline))
    batches = _batched(checked(cuts, deadline), most)
    unsized = Partitioning(executor, [0] * len(batches))
    passages = unsized.store(Passages, options, executor.task_deadline, each=batches)
    sizes, by_part = zip(*unsized.map(attrgetter("parsed.size", "parsed.headings"), passages))
    headings = [heading for part in by_part for heading in part]

    columns = {column for heading in headings for column in heading.types.items()}
    types = {
        name: pa.string() if kind == CODED_TEXT else kind
        for name, kind in common_types(columns).items()
    }
    figures = {
        name for name, kind in columns if is_text(types[name]) and pa.types.is_floating(kind)
    }
    if figures := {name for name in figures if options.kinds.get(name) != TEXT}:
        figures.difference_update(*unsized.map(Passages.with_words, passages, list(figures)))
    pieces = deferred(ParsedPiece, passages, types, figures)
    return _numbered(Partitioning(executor, sizes), pieces), headings, types


def _numbered(parts: Partitioning, pieces: PerPart) -> Partitioning:
    parts.pieces = parts.store(Numbered, pieces, each=parts.starts[:-1].tolist())
    return parts


def _batched(segments: Iterable[Any], most: int) -> list[Segments]:
    """Group neighbouring segments, each group with a size of at most `most` or with only one."""
    batches, size = [Segments()], 0
    for segment in segments:
        if size and size + segment.size > most:
            batches.append(Segments())
            size = 0
        batches[-1].append(segment)
        size += segment.size
    return batches
