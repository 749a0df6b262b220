"""One shard: a table whose columns are read when they are needed, and kept while there is room."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np

from abslogic.io.numerals import flags
from abslogic.io.options import Options
from abslogic.partitioned.holder import Site
from abslogic.partitioned.pieces import ROW, Piece
from abslogic.partitioned.schema_inference import read
from abslogic.table.bits import Array, Bits
from abslogic.table.columns import Column, OrderedColumn
from abslogic.table.lazy import LazyColumns
from abslogic.table.table import Table
from abslogic.table.timeline import Timeline
from abslogic.table.weights import Weights


class Frame(NamedTuple):
    """What the shards of a table have in common. They find its facts under the two labels."""

    name: str
    names: Mapping[str, str]
    options: Options
    starts: Array
    scale: int
    survey: int  # with a column's name, labels its typing
    label: int  # likewise its values, if they are numbers or dates


class Part(Table):
    """Some rows, whose weights and values are coded as in the whole table, so that counts add."""

    _frame: Frame
    _fact: Callable[[Hashable], Any]

    def _begin(self, frame: Frame, fact: Callable[[Hashable], Any], **fields: Any) -> None:
        options = frame.options
        common = {"name": frame.name, "roles": options.roles, "cyclic": options.cyclic}
        vars(self).update(common, examples={}, _frame=frame, _fact=fact, **fields)

    def _weights(self) -> Weights:
        name = self.roles["weight"]
        return Weights(name, self.columns[name], self.start, self._frame.scale)

    def _codes(self, name: str) -> Array:
        column = self.columns[name]
        if not isinstance(column, OrderedColumn):
            return column.levels()[0]
        values = self._fact((self._frame.label, name))
        codes = values.searchsorted(column.data).astype(np.min_scalar_type(len(values)))
        return codes if column.known is None else np.where(column.is_known(), codes, len(values))


class Gathered(Part):
    """Rows from several shards."""

    def __init__(self, frame: Frame, fact: Callable[[Hashable], Any], table: Table) -> None:
        self._begin(frame, fact, columns=table.columns, size=table.size, timeline=table.timeline)
        vars(self)["weights"] = self._weights() if "weight" in self.roles else None

    def codes(self, name: str) -> Array:
        return self.cache.fetch(("codes", name), lambda: self._codes(name))


class Shard(Part):
    piece: Piece
    _link: Callable[[Shard], Timeline] | None
    _bulk: Any
    _site: Site

    def __init__(
        self,
        site: Site,
        frame: Frame,
        piece: Piece,
        link: Callable[[Shard], Timeline] | None = None,
    ) -> None:
        self._begin(
            frame,
            site.value,
            columns=LazyColumns(frame.names, self._column, {}),
            size=piece.size,
            start=int(frame.starts[site.shard]),
            cache=site.holder.bit_columns.share(),
            piece=piece,
            _site=site,
            _bulk=site.holder.bulk.share(),
            _link=link,
        )

    def typing(self, name: str) -> Any:
        return self._fact((self._frame.survey, name))

    def _column(self, name: str) -> Column:
        def decode() -> Any:
            own = read(self._site, self.piece, name, self._frame.options)
            return self.typing(name).decode(name, own)

        return self._bulk.fetch(name, decode)  # type: ignore[no-any-return]

    @property
    def weights(self) -> Weights | None:
        return self._bulk.fetch(("weights",), self._weights) if "weight" in self.roles else None

    @property
    def timeline(self) -> Timeline | None:
        link = self._link
        return link and self._bulk.fetch(("timeline",), lambda: link(self))

    def codes(self, name: str) -> Array:
        return self._bulk.fetch(("codes", name), lambda: self._codes(name))  # type: ignore[no-any-return]

    def is_open(self, name: str) -> bool:
        return bool(self.typing(name).unknowns)

    def known(self, name: str) -> Bits:
        if not self.is_open(name):
            return self.everything
        return self.cache.fetch(("known", name), lambda: Table.known(self, name))

    def numbered(self, rows: Array) -> Array:
        return flags(self.piece.raw(ROW).take(rows))
