"""The type of each column of a table in shards, as loading it in one piece would find it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple
from weakref import ref

import pyarrow.compute as pc

from abslogic.data.arranging import joined
from abslogic.data.cells import Reading, Texts
from abslogic.data.columns import Column
from abslogic.data.converting import convert
from abslogic.data.loading import decimal_mark, read_column
from abslogic.data.numerals import flags
from abslogic.data.options import Options
from abslogic.errors import DataError
from abslogic.formula.values import NUMBER, TEXT, spell_name
from abslogic.shards.census import Census, Sample, merged, take_census, trimmed
from abslogic.shards.holder import Life, Site
from abslogic.shards.host import Here, Plan, constant
from abslogic.shards.pieces import Piece
from abslogic.shards.spread import Shards

_FEWEST_VALUES = 2**20
_BYTES_A_VALUE = 256


class Typing(NamedTuple):
    """`legend` is a short column that has the whole one's type, extremes and doubts.

    Of a text column it has every value. `texts`, if they are known, are the spellings of its cells.
    """

    legend: Column
    unknowns: int
    texts: Any = None
    reading: Reading = Reading(None, None, european=False)

    def decode(self, name: str, own: Column | Texts) -> Column:
        """A part of the column."""
        kind = self.legend.kind
        if isinstance(own, Texts) and self.texts is not None:
            cells = pc.index_in(trimmed(own), self.texts).fill_null(0)
            legend = self.legend.take(flags(cells)) if len(self.texts) else self.legend
            return legend.take(own.indices)
        column: Column | None
        if isinstance(own, Column):
            column = own
        elif kind == NUMBER and len(own.texts):
            column = own.numbers(str(self.reading.point))
        else:
            column = own.column(kind, self.reading)
        if column is None:
            hint = f"add to the load: text {spell_name(name)}"
            raise DataError(f"{spell_name(name)} has numbers too long to hold", hint=hint)
        return convert(column, kind)


class Survey:
    """A column is surveyed when it is first asked for, and the shards are then told its typing."""

    def __init__(
        self,
        shards: Shards,
        pieces: Plan,
        stored: Mapping[str, str],
        options: Options,
        european: set[bool],
    ) -> None:
        """`stored` names the columns, each with its type in the files.

        `european` says of the files whether they have semicolons, and so perhaps decimal commas.
        """
        self.stored, self.options, self.label = stored, options, next(shards.host.numbers)
        self.typings: dict[str, Typing] = {}
        self._shards, self._pieces, self._european = shards, pieces, european
        self.most = max(shards.host.budget // _BYTES_A_VALUE, _FEWEST_VALUES)
        self._found: dict[str, Sample | Census] = {}
        self._told: list[Plan] = []

    def cover(self, names: Iterable[str]) -> None:
        with self._shards.host.clock:
            new = [name for name in dict.fromkeys(names) if name not in self.typings]
            self._take([name for name in new if name not in self._found])
            for name in new:
                typing = self._typing(name, self._found[name])
                label = self.label, name
                self._told.append(
                    Plan(self._shards.host, Life.SHARED, constant, typing, label=label)
                )
                self.typings[name] = typing

    def _take(self, names: list[str], *, complete: bool = False) -> None:
        if names:
            rest = self._shards.starts, names, self.options, self.most, complete
            self._found |= self._shards.total(merged, _census, Here, self._pieces, *rest)

    def _typing(self, name: str, found: Sample | Census) -> Typing:
        if isinstance(found, Sample):
            known = [column for column in found.columns if column.unknowns < column.size]
            legend = (
                joined(name, found.columns) if known else max(found.columns, key=lambda c: c.size)
            )
            return Typing(legend, found.unknowns)
        options, texts = self.options, found.read(name, self.options)
        unknowns = int(texts.counts[:-1][texts.absent].sum())
        if name in options.fold:
            texts.fold()
        point = options.decimal
        if point is None and len(texts.points) > 1 and texts.doubt_of_mark(european=True):
            point = self._decimal_mark
        reading = Reading(point, options.date_order, any(self._european))
        legend = texts.column(TEXT if found.overflows else options.kinds.get(name), reading)
        if found.overflows:
            doubt = DataError(
                f"{spell_name(name)} has over {self.most:,} different texts",
                hint=f"add to the load: ignore {spell_name(name)}; or allow more memory",
            )
            return Typing(replace(legend, doubt=doubt), unknowns)
        if legend.kind == NUMBER and len(self._european) > 1 and not options.decimal:
            legend = replace(legend, doubt=texts.doubt_of_mark(european=True))
        if found.complete:
            return Typing(legend, unknowns, found.texts)
        if legend.kind != TEXT:
            return Typing(legend, unknowns, None, texts.settled(legend.kind, reading))
        if legend.doubt:
            return Typing(legend, unknowns)
        self._take([name], complete=True)
        return self._typing(name, self._found[name])

    @cached_property
    def _decimal_mark(self) -> str | None:
        """The one that the other columns show."""
        names = [name for name, kind in self.stored.items() if kind == TEXT]
        self._take([name for name in names if name not in self._found])
        found = [(name, own) for name, own in self._found.items() if isinstance(own, Census)]
        return decimal_mark(own.read(name, self.options).points for name, own in found)


def _census(
    site: Site, piece: Piece, starts: Any, names: list[str], options: Options, *rest: Any
) -> dict[str, Sample | Census]:
    found = {}
    for name in names:
        site.holder.clock.check()
        own = read(site, piece, name, options)
        found[name] = take_census(own, int(starts[site.shard]), name, options, *rest)
        site.holder.bulk.keep((ref(piece), name), own.narrow() if isinstance(own, Texts) else own)
    return found


def read(site: Site, piece: Piece, name: str, options: Options) -> Column | Texts:
    """A survey leaves what it has read for the statement that asked for it."""
    left: Column | Texts | None = site.holder.bulk.pop((ref(piece), name))
    return left or read_column(name, piece.raw(name), options.kinds.get(name), options.missing)
