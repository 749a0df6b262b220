"""SQL that reads dates and times with text functions, as the databases share none for dates."""

from __future__ import annotations

import re
from datetime import datetime, timedelta
from itertools import accumulate

import pyarrow as pa
import pyarrow.compute as pc

from abslogic.errors import Error
from abslogic.formula import Comparison
from abslogic.formula.values import spell_name, value_text
from abslogic.io import numerals
from abslogic.views.programs.sql_cells import DIGITS, CellReader, among, case, comparison, constant

_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_DAYS_BEFORE = list(accumulate([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30]))
_BLANK = "0000-00-00 00:00:00.000000"
# These match shapes, in which every digit is a 9.
_ISO = re.compile(r"9999-99-99([T ]99(:99(:99(\.9+)?)?)?(Z|[-+]99(:?99)?)?)?")
_TIME = re.compile(
    r"(?P<hour>9+)(?P<rest>:99(:99(\.9+)?)?) ?(?P<half>[AP]M)? ?(?P<zone>Z|UTC|[-+][9:]+)?$"
)
_ZONED = re.compile(r"[T ]9[9:.]* ?([AP]M)? ?(Z|UTC|[-+][9:]+)$")


class DateReader(CellReader):
    """Reads cells as text like 2024-06-13 09:30:00.000000, or with a zone as UTC microseconds."""

    @property
    def _zones(self) -> set[bool]:
        """Whether cells have a zone: both truth values, if only some do."""
        shown = {_ZONED.search(shape) is not None for shape in self.notation.shapes}
        return shown or {self.notation.zone is not None}

    def needs_text(self) -> bool:
        """A database guesses the order of day and month, the century and the zone in its own way."""
        notation = self.notation
        return notation.is_order_open or notation.has_short_years or len(self._zones) > 1

    def spellings(self, marker: str) -> list[str]:
        moment = numerals.read_dates([marker], self.notation.date_order)[0].item()
        if moment is None:
            return [marker]
        return [marker, str(moment), str(moment).removesuffix(" 00:00:00")]

    def read(self, cell: str) -> list[str]:
        if self.notation.has_serials:
            raise Error(
                f"SQL cannot read the dates in {spell_name(self.name)}, which are counts of days",
                hint="write them as dates in the file, or load the column as numbers",
                about=self.name,
            )
        branches = {
            f"upper({cell}) LIKE {constant(shape.replace('9', '_'))}": iso
            for shape in self.notation.shapes
            if not _ISO.fullmatch(shape) and (iso := self._as_iso(cell, shape))
        }
        iso = case(branches, f"replace(replace(upper({cell}), 'UTC', 'Z'), 'T', ' ')")
        zone = f"ltrim(substr({cell}, 11), ' :.{DIGITS}')"
        is_date = (
            f"{cell} LIKE '____-__-__%' AND ltrim(substr({cell}, 1, 10), '-{DIGITS}') = ''\n"
            f"        AND substr({cell}, 6, 2) BETWEEN '01' AND '12'\n"
            f"        AND (length({cell}) IN (10, 13) OR substr({cell}, 11) LIKE ' __:__%')"
        )
        if self._zones == {False}:
            branch = {f"{is_date} AND {zone} = ''": _padded(cell)}
            return [iso, case(branch, self.failure(cell))]
        local = _padded(f"rtrim(substr({cell}, 1, length({cell}) - length({zone})))")
        branches = {
            f"{is_date} AND {among(zone, ['Z', *[''] * (False in self._zones)])}": (
                f"{local} || '+0000'"
            ),
            f"{is_date} AND {among(f'substr({zone}, 1, 1)', '+-')} AND length({zone}) < 7": (
                f"{local} || substr(replace({zone}, ':', '') || '00', 1, 5)"
            ),
        }
        return [iso, case(branches, self.failure(cell)), _microseconds(cell)]

    def _as_iso(self, cell: str, shape: str) -> str | None:
        """Write SQL that rearranges a cell of this shape, if the shape is understood."""

        def piece(span: tuple[int, int], width: int = 0) -> str:
            text = f"substr({cell}, {span[0] + 1}, {span[1] - span[0]})"
            return f"'0' || {text}" if span[1] - span[0] < width else text

        clock, order = _TIME.search(shape), self.notation.date_order
        head = shape[: clock.start()] if clock else shape
        spans = [match.span() for match in re.finditer("9+", head)]
        named = [f"'{at:02}'" for at, name in enumerate(_MONTHS, start=1) if name in head]
        if self.notation.is_monthly and spans:
            *rest, year = sorted(spans, key=lambda span: span[1] - span[0])
            month = piece(rest[0], 2) if rest else named[0]
            return f"{piece(year)} || '-' || {month} || '-01'"
        if len(spans) + len(named) != 3 or len(named) > 1:
            return None
        if named:
            month, day, year = named[0], piece(spans[0], 2), spans[1]
        elif spans[0][1] - spans[0][0] == 4 or (order == "ymd" and "9999" not in head):
            year, month, day = spans[0], piece(spans[1], 2), piece(spans[2], 2)
        elif shape.startswith("9") and order != "ymd":
            first, second, year = piece(spans[0], 2), piece(spans[1], 2), spans[2]
            day, month = (second, first) if order == "mdy" else (first, second)
        else:
            return None
        century = "" if year[1] - year[0] == 4 else f"{self._century(piece(year))} || "
        iso = f"{century}{piece(year)} || '-' || {month} || '-' || {day}"
        if clock is None:
            return iso
        hour = piece(clock.span("hour"), 2)
        if clock["half"]:
            start = 112 if clock["half"] == "PM" else 100
            hour = f"substr(CAST(CAST({hour} AS INTEGER) % 12 + {start} AS TEXT), 2)"
        iso += f" || ' ' || {hour} || {piece(clock.span('rest'))}"
        if clock["zone"]:
            iso += " || " + ("'Z'" if clock["zone"].isalpha() else piece(clock.span("zone")))
        return iso

    def _century(self, year: str) -> str:
        """Write SQL for the century of a two-digit year."""
        first = self.notation.years_from
        century, pivot = divmod(first or numerals.OPEN_YEARS[0], 100)
        branches = {f"{year} < '{pivot:02}'": f"'{century + 1:02}'"}
        if first is None:
            failure = self.failure(year, why="the century of this year is not known")
            branches[f"{year} < '{numerals.OPEN_YEARS[1] % 100}'"] = failure
        return case(branches, f"'{century:02}'")

    def test(self, cell: str, test: Comparison) -> str:
        moment = test.value
        assert isinstance(moment, datetime)
        if self._zones == {False}:
            return comparison(cell, test.operator, moment.isoformat(" ", "microseconds"))
        count = (self._in_utc(moment) - datetime.min) // timedelta(microseconds=1)
        return f"{comparison(cell, test.operator, count)} /* {moment} */"

    def _in_utc(self, moment: datetime) -> datetime:
        """Convert to UTC from the column's zone, on whose clocks its times were loaded."""
        if self.notation.zone is None:
            return moment
        try:
            zoned = pc.assume_timezone(pa.scalar(moment), self.notation.zone, nonexistent="latest")
        except pa.ArrowInvalid:
            raise Error(
                f"{value_text(moment)} is not one moment in {self.notation.zone}",
                hint=f"compare {spell_name(self.name)} with another time, or convert it to UTC",
                about=self.name,
            ) from None
        return datetime(1970, 1, 1) + timedelta(microseconds=zoned.value)


def _padded(text: str) -> str:
    return f"substr({text} || substr('{_BLANK}', length({text}) + 1), 1, {len(_BLANK)})"


def _microseconds(cell: str) -> str:
    """Count microseconds since the year 1 in UTC, from padded text with an offset like +0900."""

    def field(start: int, length: int = 2) -> str:
        return f"CAST(substr({cell}, {start}, {length}) AS BIGINT)"

    year, month = field(1, 4), field(6)
    ended = f"({year} - CASE WHEN {month} > 2 THEN 0 ELSE 1 END)"  # the last year past its February

    def multiples(step: int) -> str:
        return f"CAST(({ended} - {ended} % {step}) / {step} AS BIGINT)"

    before = " ".join(f"WHEN {at} THEN {days}" for at, days in enumerate(_DAYS_BEFORE, start=1))
    days = [
        f"365 * ({year} - 1) + {field(9)} - 1",
        f"CASE {month} {before} END",
        multiples(4),
        f"-{multiples(100)}",
        multiples(400),
    ]
    sign = f"CAST(substr({cell}, 27, 1) || '1' AS BIGINT)"
    seconds = [
        "86400 * (" + "\n      + ".join(days) + ")",
        f"3600 * {field(12)} + 60 * {field(15)} + {field(18)}",
        f"-{sign} * (3600 * {field(28)} + 60 * {field(30)})",
    ]
    return "1000000 * (" + "\n      + ".join(seconds) + f") + {field(21, 6)}"
