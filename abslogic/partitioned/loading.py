"""`load` for several files, for one that is larger than the budget, and on a cluster."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from operator import attrgetter, methodcaller
from pathlib import Path
from typing import Any

import pyarrow as pa

from abslogic.errors import DataError, counted, listing
from abslogic.formula.values import TEXT, spell_name
from abslogic.io.cells import is_text
from abslogic.io.loading import (
    Loaded,
    as_stated,
    check_names,
    column_names,
    origin_of,
    refuse_repeated,
    unnamed,
)
from abslogic.io.options import Options
from abslogic.io.raw import Raw, count_notes
from abslogic.io.readers import cost
from abslogic.io.sources import Source
from abslogic.partitioned.holder import Life, Site
from abslogic.partitioned.host import Here, Host, Plan, constant
from abslogic.partitioned.ordering import arrange
from abslogic.partitioned.pieces import Numbered, Piece
from abslogic.partitioned.schema_inference import SchemaInference
from abslogic.partitioned.spread import Shards
from abslogic.partitioned.table import ShardedTable
from abslogic.partitioned.text import Heading, TextPiece, Unified, line_length, passages
from abslogic.table.interruptible import checked

SHARD_ROWS = 2**21
SHARD_BYTES = 2**25  # of text
SHARD_LINES = 2**13
SURVEYED_CELLS = 2**24  # a larger table's columns are read only as they are needed


def load(name: str, sources: Sequence[Source], options: Options, host: Host) -> Loaded:
    sources = [source for source in sources if source.size or source.is_parquet] or sources
    if len({source.is_parquet for source in sources}) > 1:
        pair = [
            next(s.path.name for s in sources if s.is_parquet == side) for side in (True, False)
        ]
        hint = 'load one kind, with a pattern such as "folder/*.parquet"'
        raise DataError(f"{pair[0]} is Parquet, and {pair[1]} is not", hint=hint, about=Path)
    workers = host.workers()
    cut = _cut_parquet if sources[0].is_parquet else _cut_text
    with ExitStack() as checks:
        for source in sources:
            checks.enter_context(source.unchanged())
        shards, pieces, headings, types = cut(sources, options, host, max(sum(workers.values()), 1))
    files = {heading.source.path: heading for heading in headings}.values()
    names, warnings = _columns(list(files), options)
    options = _as_stated(options, [heading.raw for heading in headings])
    stored = {key: types.get(key, TEXT) for key in names if key not in options.ignore}
    pieces = Plan(host, Life.KEPT, _numbered, Here, pieces, shards.starts)
    survey = SchemaInference(shards, pieces, stored, options, origin_of([h.raw for h in headings]))
    nameless = stored.keys() & {key for file in files for key in unnamed(file.raw.names)}
    survey.cover(nameless)
    for key in nameless:
        if survey.typings[key].unknowns == shards.starts[-1]:
            del stored[key]

    table = arrange(ShardedTable(name, survey, shards, pieces))
    seen = Counter(note for heading in headings for note in heading.raw.notes)
    notes = [note + f", {times:,} times" * (times > 1) for note, times in seen.items()]
    notes += count_notes(sum((Counter(heading.raw.counts) for heading in headings), Counter()))
    warnings += [warning for heading in headings for warning in heading.raw.warnings]
    read = f"read from {counted(len(sources), 'file')}"
    if not workers and sum(map(cost, sources)) <= host.budget:
        return Loaded(table.whole(), [read, *notes, *survey.notes()], warnings)
    if table.size * len(stored) <= SURVEYED_CELLS:
        table.prepare(stored)
    notes += survey.notes()
    place = (
        f"on {counted(len(workers), 'worker')}"
        if workers
        else f"within {host.budget / 2**30:.3g} GB"
    )
    return Loaded(table, [f"{read}, in {counted(len(shards), 'shard')} {place}", *notes], warnings)


def _as_stated(options: Options, raws: Sequence[Raw]) -> Options:
    """The options, with what the files say of themselves."""
    encoding = next((raw.encoding for raw in raws if raw.encoding), None)
    return replace(as_stated(options, raws), encoding=encoding)


Cut = tuple[Shards, Plan, list[Heading], dict[str, str]]


def _cut_parquet(sources: Sequence[Source], options: Options, host: Host, threads: int) -> Cut:
    from abslogic.partitioned.parquet import ParquetPiece, common_types, read_footer, stretches

    options.refuse_layout(sources[0].path)
    footers = list(map(read_footer, sources))
    types, rows = common_types(footers), sum(sum(footer.groups) for footer in footers)
    most = max(min(SHARD_ROWS, host.budget // max(512, 2 * len(types)), -(-rows // threads)), 1)
    parts = _batched(
        (part for pair in zip(sources, footers) for part in stretches(*pair, most)), most
    )
    pieces = _pieces(host, ParquetPiece, types, parts)
    headings = [Heading(source, Raw(footer.titles, [])) for source, footer in zip(sources, footers)]
    stored = {
        key: TEXT if pa.types.is_dictionary(kind) else str(kind) for key, kind in types.items()
    }
    shards = Shards(host, [sum(part.size for part in own) for own in parts])
    if host.is_remote:
        shards.each(attrgetter("size"), pieces)  # so that the workers stamp the files now
    return shards, pieces, headings, stored


def _cut_text(sources: Sequence[Source], options: Options, host: Host, threads: int) -> Cut:
    size = sum(source.size for source in sources)
    # Each column of each shard has its overhead, so a wide table gets larger ones.
    lines = max(SHARD_BYTES, SHARD_LINES * line_length(sources[0]))
    most = max(min(lines, host.budget // 8, size // threads), 1)
    cuts = (part for source in sources for part in passages(source, options, most, host.deadline))
    parts = _batched(checked(cuts, host.deadline), most)
    pieces = _pieces(host, TextPiece, options, parts)
    sizes, headings = zip(
        *Shards(host, [0] * len(parts)).each(attrgetter("size", "headings"), pieces)
    )
    found = [heading for own in headings for heading in own]
    shards, (types, mixed) = Shards(host, sizes), _common_types(found)
    figures = mixed.difference(options.text)
    if figures:
        figures.difference_update(*shards.each(methodcaller("with_words", list(figures)), pieces))
    stored = {key: TEXT if is_text(kind) else str(kind) for key, kind in types.items()}
    shared = Plan(host, Life.SHARED, constant, (types, figures))
    return shards, Plan(host, Life.KEPT, _unified, pieces, shared), found, stored


def _common_types(headings: Sequence[Heading]) -> tuple[dict[str, Any], set[str]]:
    """Each column's type, and the columns that are text since their types differ in the files."""
    pairs = {pair for heading in headings for pair in heading.types.items()}
    types = dict(pairs)
    if len(types) == len(pairs):
        return types, set()
    from abslogic.partitioned.parquet import Footer, common_types

    types = common_types([Footer([], {name: kind}, []) for name, kind in pairs])
    types = {
        key: pa.string() if pa.types.is_dictionary(kind) else kind for key, kind in types.items()
    }
    return types, {
        name for name, kind in pairs if is_text(types[name]) and pa.types.is_floating(kind)
    }


def _unified(piece: TextPiece, shared: tuple[dict[str, Any], set[str]]) -> Piece:
    return Unified(piece, *shared)


def _batched(parts: Iterable[Any], most: int) -> list[list[Any]]:
    batches: list[list[Any]] = [[]]
    size = 0
    for part in parts:
        if size and size + part.size > most:
            batches.append([])
            size = 0
        batches[-1].append(part)
        size += part.size
    return batches


def _pieces(host: Host, make: Callable[..., Any], common: Any, parts: list[list[Any]]) -> Plan:
    share = _restamped if host.is_remote else constant
    return Plan(
        host, Life.KEPT, _piece, Here, make, Plan(host, Life.SHARED, share, (common, parts))
    )


def _restamped(shared: tuple[Any, list[list[Any]]]) -> tuple[Any, list[list[Any]]]:
    """On a worker: the parts of the files, with the stamps that the files have on its machine."""
    common, parts = shared
    sources = {part.source.path: part.source for own in parts for part in own}
    here = {path: source.restamped() for path, source in sources.items()}
    return common, [[part._replace(source=here[part.source.path]) for part in own] for own in parts]


def _piece(site: Site, make: Callable[..., Piece], shared: tuple[Any, list[Any]]) -> Piece:
    return make(shared[0], shared[1][site.shard], site.holder.deadline)


def _numbered(site: Site, piece: Piece, starts: Sequence[int]) -> Piece:
    return Numbered(piece, int(starts[site.shard]))


def _columns(files: Sequence[Heading], options: Options) -> tuple[list[str], list[str]]:
    """The columns of all the files, and a warning for those that some of them lack."""
    owned = [column_names(file.raw.names) for file in files]
    for file, own in zip(files, owned):
        refuse_repeated(own, options)
        if set(own).isdisjoint(owned[0]):
            raise DataError(
                f"{file.source.path} has none of the columns of {files[0].source.path.name}",
                hint="every file needs a header; leave out others with a pattern",
                about=Path,
            )
    have = [dict.fromkeys([*own, *file.source.cells]) for file, own in zip(files, owned)]
    names = list(dict.fromkeys(name for own in have for name in own))
    check_names(names, options)
    optional = {*options.ignore, *[name for file in files for name in unnamed(file.raw.names)]}
    root = os.path.commonpath([file.source.path.parent for file in files])
    lacks = {
        os.path.relpath(file.source.path, root): lacking
        for file, own in zip(files, have)
        if (lacking := [name for name in names if name not in own and name not in optional])
    }
    warnings = [
        f"{file} has no column {listing(map(spell_name, lacking))}, so those cells are unknown"
        for file, lacking in list(lacks.items())[:3]
    ]
    return names, warnings + [f"{len(lacks) - 3:,} more files lack columns"] * (len(lacks) > 3)
