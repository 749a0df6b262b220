"""The type of each column of a table in shards, as loading it in one piece would find it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple
from weakref import ref

import pyarrow.compute as pc

from abslogic.errors import DataError
from abslogic.formula.values import NUMBER, TEXT, spell_name
from abslogic.io.inference import Origin, infer, shown_marks
from abslogic.io.loading import read_column, reading_notes
from abslogic.io.numerals import flags, may_have_twins
from abslogic.io.options import Options
from abslogic.io.parsing import parse
from abslogic.io.texts import Texts
from abslogic.partitioned.holder import Life, Site
from abslogic.partitioned.host import Here, Plan, constant
from abslogic.partitioned.pieces import Piece
from abslogic.partitioned.spread import Shards
from abslogic.partitioned.value_counts import Sample, ValueCounts, merged, take_census, written
from abslogic.table.arranging import joined
from abslogic.table.columns import Column
from abslogic.table.converting import convert

_FEWEST_VALUES = 2**20
_BYTES_A_VALUE = 256


class Typing(NamedTuple):
    """`legend` is a short column that has the whole one's type, extremes and doubts.

    Of a text column it has every value. `texts`, if they are known, are the spellings of its cells.
    """

    legend: Column
    unknowns: int
    texts: Any = None

    def decode(self, name: str, own: Column | Texts) -> Column:
        """A part of the column."""
        legend = self.legend
        if isinstance(own, Column):
            return convert(own, legend.kind)
        if self.texts is None:
            return parse(own, legend.kind, legend.notation, is_checked=True)
        cells = pc.index_in(written(own), self.texts).fill_null(0)  # these are parsed already
        return (legend.take(flags(cells)) if len(self.texts) else legend).take(own.indices)


class SchemaInference:
    """A column is surveyed when it is first asked for, and the shards are then told its typing."""

    def __init__(
        self,
        shards: Shards,
        pieces: Plan,
        stored: Mapping[str, str],
        options: Options,
        origin: Origin,
    ) -> None:
        """`stored` names the columns, each with its type in the files."""
        options = origin.declaring(options)
        self.stored, self.options, self.label = stored, options, next(shards.host.numbers)
        self.typings: dict[str, Typing] = {}
        self._shards, self._pieces, self._origin = shards, pieces, origin
        self.most = max(shards.host.budget // _BYTES_A_VALUE, _FEWEST_VALUES)
        self._found: dict[str, Sample | ValueCounts] = {}
        self._told: list[Plan] = []

    def cover(self, names: Iterable[str]) -> None:
        with self._shards.host.deadline:
            new = [name for name in dict.fromkeys(names) if name not in self.typings]
            self._take([name for name in new if name not in self._found])
            for name in new:
                typing = self._typing(name, self._found[name])
                if self.options.encoding:
                    notation = replace(typing.legend.notation, encoding=self.options.encoding)
                    typing = typing._replace(legend=replace(typing.legend, notation=notation))
                label = self.label, name
                self._told.append(
                    Plan(self._shards.host, Life.SHARED, constant, typing, label=label)
                )
                self.typings[name] = typing

    def notes(self) -> list[str]:
        """For the report, on the columns that have been surveyed."""
        return reading_notes({n: self.typings[n].legend for n in self.stored if n in self.typings})

    def _take(self, names: list[str], *, complete: bool = False) -> None:
        if names:
            rest = self._shards.starts, names, self.options, self._origin, self.most, complete
            self._found |= self._shards.total(merged, _census, Here, self._pieces, *rest)

    def _typing(self, name: str, found: Sample | ValueCounts) -> Typing:
        if isinstance(found, Sample):
            known = [column for column in found.columns if column.unknowns < column.size]
            legend = (
                joined(name, found.columns) if known else max(found.columns, key=lambda c: c.size)
            )
            return Typing(legend, found.unknowns)
        cells, origin = found.read(), self._origin._replace(marks=lambda: self._marks)
        if found.overflows:
            doubt = DataError(
                f"{spell_name(name)} has over {self.most:,} different texts",
                hint=f"add to the load: ignore {spell_name(name)}; or allow more memory",
            )
            legend = replace(parse(cells, TEXT, cells.notation), doubt=doubt)
        else:
            legend = infer(cells, self.options, origin)
        unknowns = int(found.counts[~legend.is_known()].sum())
        if found.complete:
            return Typing(legend, unknowns, found.texts)
        # Witnesses show neither all the values of a text, nor two spellings of one number.
        point = legend.notation.point or "."
        is_irregular = legend.kind == NUMBER and may_have_twins(cells.figures, point)
        if not legend.doubt and (legend.kind == TEXT or is_irregular):
            self._take([name], complete=True)
            whole = self._typing(name, self._found[name])
            if legend.kind == TEXT or not whole.legend.doubt:
                return whole
            self._found[name] = found
        return Typing(legend, unknowns)

    @cached_property
    def _marks(self) -> set[str]:
        """The decimal marks that the columns show."""
        names = [
            n for n, kind in self.stored.items() if kind == TEXT and n not in self._origin.stated
        ]
        self._take([name for name in names if name not in self._found])
        found = (self._found[name] for name in names)
        return shown_marks(own.read() for own in found if isinstance(own, ValueCounts))


def _census(
    site: Site, piece: Piece, starts: Any, names: list[str], options: Options, *rest: Any
) -> dict[str, Sample | ValueCounts]:
    found = {}
    for name in names:
        site.holder.deadline.check()
        own = read(site, piece, name, options)
        found[name] = take_census(own, int(starts[site.shard]), options, *rest)
        site.holder.bulk.keep((ref(piece), name), own.narrow() if isinstance(own, Texts) else own)
    return found


def read(site: Site, piece: Piece, name: str, options: Options) -> Column | Texts:
    """A survey leaves what it has read for the statement that asked for it."""
    left: Column | Texts | None = site.holder.bulk.pop((ref(piece), name))
    return left or read_column(name, piece.raw(name), options)
