"""How a column's cells are written: decided once, and followed by all that read them later."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from abslogic.formula.values import quote, spell_name

MISSING = ("?", "NA", "N/A", "NaN", "null", "<NA>", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!")
_TICKS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


@dataclass(frozen=True, kw_only=True, eq=False)
class Notation:
    """A `point`, `date_order` or `years_from` of None is open: a cell that needs it is doubted."""

    title: str | None = None  # in the header, if that is not the column's name
    encoding: str | None = None  # of the file, unless it is UTF-8
    missing: tuple[str, ...] | None = None  # the markers for unknown, if not the usual ones
    kept: tuple[str, ...] = ("Na", "Nan")  # values that look like usual markers: sodium, a name
    is_verbatim: bool = False  # whether texts are taken untrimmed, with no usual markers

    point: str | None = None  # the decimal mark
    symbols: str = ""  # the characters other than digits and minus that occur in the numbers
    twins: tuple[str, ...] = ()  # two texts that were read as one number, such as 1.1 and 1.10
    is_float32: bool = False
    is_rounded: bool = False  # whether K gave some numbers that no cell can hold, such as 1/3
    ticks: int | None = None  # of a duration: how many of its units make a second
    is_time_of_day: bool = False  # whether the numbers are times of day

    shapes: tuple[str, ...] = ()  # the dates in upper case, with a 9 for each digit
    date_order: str | None = None
    is_order_open: bool = False  # whether the cells alone leave day and month in doubt
    years_from: int | None = None  # the first of the hundred years that two digits can mean
    is_monthly: bool = False
    has_serials: bool = False  # whether dates are written as a spreadsheet's count of days
    zone: str | None = None

    is_folded: bool = False
    respelt: Any = None  # an Arrow table of the texts `written` otherwise than they were `read`

    @property
    def cleaning(self) -> tuple[object, ...]:
        """All that decides which text a cell has, and whether it is unknown."""
        return self.missing, self.kept, self.is_verbatim, self.is_folded

    @property
    def has_short_years(self) -> bool:
        return any("9999" not in shape.split(":")[0] for shape in self.shapes)

    def note(self, name: str) -> str | None:
        """What the report of a load should say of this reading."""
        name = spell_name(name)
        if self.twins:
            pair = " and ".join(map(quote, self.twins))
            return f"read {pair} in {name} as one number; if they differ, add: text {name}"
        if self.is_time_of_day:
            return f"read the times in {name} as seconds since midnight; write them as 09:30"
        if self.has_serials:
            return f"read the numbers in {name} as a spreadsheet's days since 1899-12-30"
        if self.has_short_years and self.years_from is None:
            years = "00 to 35 as 20xx, and 69 to 99 as 19xx"
            return f"read the years in {name} from {years}; choose with: years from YEAR"
        return None

    @classmethod
    def of_type(cls, kind: Any, missing: Collection[str] | None) -> Notation:
        """For cells that came with an Arrow type."""
        return cls(
            missing=tuple(missing) if missing else None,
            is_float32=kind == pa.float32(),
            ticks=_TICKS[kind.unit] if pa.types.is_duration(kind) else None,
            is_time_of_day=pa.types.is_time(kind),
            zone=getattr(kind, "tz", None),
        )

    def of_numbers(self, texts: Any, point: str) -> Notation:
        """With the symbols in an Arrow array of large strings."""
        whole = pa.LargeListArray.from_arrays([0, len(texts)], texts)
        octets = pc.binary_join(whole, pa.scalar("", texts.type))[0].as_buffer().to_pybytes()
        rare = octets.translate(None, b"0123456789.-").decode()
        symbols = "".join(sorted({*rare, *"." * (b"." in octets)}))
        has_marks = {*symbols} & {*".,\uff0c\uff0e"}
        return replace(self, point=point if has_marks else None, symbols=symbols)

    def of_texts(self, written: Any, read: Any) -> Notation:
        """With the differences between two Arrow arrays."""
        pairs = pa.table({"written": written.cast(read.type), "read": read})
        changed = pairs.filter(pc.not_equal(pairs["written"], pairs["read"]))
        return replace(self, respelt=changed) if len(changed) else self

    def spellings_of(self, values: Collection[str], spaces: str) -> dict[str, list[str]]:
        """The other ways in which some texts were written, less any `spaces` around them."""
        spellings: dict[str, list[str]] = {}
        if self.respelt is not None:
            for pair in self.respelt.filter(pc.field("read").isin(list(values))).to_pylist():
                if (written := pair["written"].strip(spaces)) != pair["read"]:
                    spellings.setdefault(pair["read"], []).append(written)
        return spellings
