"""How a column's cells were written, so that another program can be made to read them alike."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

_TICKS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


@dataclass(frozen=True, kw_only=True, eq=False)
class Notation:
    title: str | None = None  # in the header, if that is not the column's name
    missing: tuple[str, ...] | None = None  # the markers for unknown, if not the usual ones

    point: str = "."  # the decimal mark
    symbols: str = ""  # the characters other than digits and minus that occur in the numbers
    is_float32: bool = False
    ticks: int = 1  # of a duration: how many of its units make a second

    shapes: tuple[str, ...] = ()  # the dates in upper case, with a 9 for each digit
    date_order: str = "dmy"
    is_order_open: bool = False  # whether the cells alone leave day and month in doubt
    zone: str | None = None

    is_folded: bool = False
    respelt: Any = None  # an Arrow table of the texts `written` otherwise than they were `read`

    @classmethod
    def of_type(cls, kind: Any, missing: Collection[str] | None) -> Notation:
        """For cells that came with an Arrow type."""
        return cls(
            missing=tuple(missing) if missing else None,
            is_float32=kind == pa.float32(),
            ticks=_TICKS[kind.unit] if pa.types.is_duration(kind) else 1,
            zone=getattr(kind, "tz", None),
        )

    def of_numbers(self, texts: Any, point: str) -> Notation:
        """With the symbols in an Arrow array of large strings."""
        whole = pa.LargeListArray.from_arrays([0, len(texts)], texts)
        octets = pc.binary_join(whole, pa.scalar("", texts.type))[0].as_buffer().to_pybytes()
        rare = octets.translate(None, b"0123456789.-").decode()
        symbols = "".join(sorted({*rare, *"." * (b"." in octets)}))
        return replace(
            self, point=point if {*symbols} & {*".,\uff0c\uff0e"} else ".", symbols=symbols
        )

    def of_texts(self, written: Any, read: Any) -> Notation:
        """With the differences between two Arrow arrays."""
        pairs = pa.table({"written": written.cast(read.type), "read": read})
        changed = pairs.filter(pc.not_equal(pairs["written"], pairs["read"]))
        return replace(self, respelt=changed) if len(changed) else self

    def spellings_of(self, values: Collection[str]) -> dict[str, list[str]]:
        """The other ways in which some texts were written, less any spaces around them."""
        spellings: dict[str, list[str]] = {}
        if self.respelt is not None:
            for pair in self.respelt.filter(pc.field("read").isin(list(values))).to_pylist():
                if (written := pair["written"].strip(" ")) != pair["read"]:
                    spellings.setdefault(pair["read"], []).append(written)
        return spellings
