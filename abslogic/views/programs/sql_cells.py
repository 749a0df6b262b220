"""SQL that reads a column's cells as `load` does, whatever type a database has given them.

A cell is read from its text, since only that can be had of every type in every database. What is
not understood stops the query, because SQLite would otherwise take it for 0.
"""

from __future__ import annotations

import re
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any

import numpy as np

from abslogic.formula import Comparison
from abslogic.formula.flags import YES_NO_WORDS
from abslogic.formula.values import OPERATORS, TEXT, value_text
from abslogic.table.notation import MISSING, Notation
from abslogic.table.ordered import exact_test
from abslogic.table.schema import ColumnSchema

SPACES = " \t" + "".join(c for c in map(chr, range(33, 0x3001)) if unicodedata.category(c) == "Zs")
DIGITS = "0123456789"
_IN_SQLITE = "1 <> '1'"  # the others convert the text
_TRUTHS = {word: int(truth) for word, truth in YES_NO_WORDS.items()} | {"1.0": 1, "0.0": 0}
_SHORT_NUMERAL = re.compile(r"(?=.{1,15}$)[-+]?[0-9]+(\.[0-9]+)?")
_ISO_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_NULL_IN_PANDAS = re.compile(
    r"None|NULL|null|NA|N/A|n/a|<NA>|#NA|#N/A( N/A)?|-?(NaN|nan|1\.#IND|1\.#QNAN)"
)


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def constant(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "NULL", True: "TRUE", False: "FALSE"}[value]
    if isinstance(value, str | date):
        return "'" + str(value).replace("'", "''") + "'"
    text = repr(value)
    # DuckDB takes it for a decimal otherwise, and a long one does not become the nearest float.
    return f"{text}e0" if isinstance(value, float) and len(text) > 15 and "e" not in text else text


def among(expression: str, values: Iterable[Any]) -> str:
    return f"{expression} IN ({', '.join(map(constant, dict.fromkeys(values)))})"


def case(branches: Mapping[str, str], otherwise: str) -> str:
    whens = "".join(f"\n      WHEN {condition} THEN {then}" for condition, then in branches.items())
    return f"CASE{whens}\n      ELSE {otherwise} END" if branches else otherwise


class CellReader:
    """Reads one column of a table, for some tests on it. `column` is the loaded one, if any."""

    def __init__(
        self, table: str, tests: Sequence[Comparison], column: ColumnSchema | None
    ) -> None:
        self.table, self.name, self.tests, self.column = table, tests[0].name, tests, column
        self.notation = Notation() if column is None else column.notation
        self.title = identifier(self.name if self.notation.title is None else self.notation.title)
        # Qualified, since SQLite takes a lone name that no column has for a string.
        self.source = f"source.{self.title}"

    def steps(self, cell: str) -> list[str]:
        """List expressions that lead to the cell's value. In each, `cell` names the one before."""
        return [self._trimmed(), case({self._is_missing(cell): "NULL"}, cell), *self.read(cell)]

    def read(self, cell: str) -> list[str]:
        """List the steps from its trimmed text, which is NULL if it is unknown."""
        raise NotImplementedError

    def test(self, cell: str, test: Comparison) -> str:
        return comparison(cell, test.operator, test.value)

    def needs_text(self) -> bool:
        """Whether a database that gave the column another type may have changed its meaning."""
        return False

    def padding(self) -> str:
        """List what to trim. A database leaves the quotes on a cell with a space before them."""
        return "spaces || '\"'"

    def failure(self, cell: str, kind: str = "TEXT", why: str = "cannot read this cell") -> str:
        """Write an expression that raises an error, unless the cell is NULL."""
        message = f"{constant(f'{self.name}: {why}: ')} || {cell}"
        return f"CAST(abs(CAST({message} AS BIGINT) - {2**63 - 1} - 1) AS {kind})"

    def _trimmed(self) -> str:
        if not self.needs_text():
            return f"trim(CAST({self.source} AS TEXT), {self.padding()})"
        # Only SQLite trims what is no text, and there all numbers come before all texts.
        failure = self.failure(self.source, why="load this column as text")
        is_number = f"COALESCE({self.source}, NULL) < ''"
        return case({is_number: failure}, f"trim({self.source}, {self.padding()})")

    def _is_missing(self, cell: str) -> str:
        if self.notation.missing is None and self.notation.is_verbatim:
            return f"{cell} IS NULL"
        if self.notation.missing is None:
            is_marker = among(f"lower({cell})", ["", *map(str.lower, MISSING)])
            return f"{is_marker} AND NOT {among(cell, self.notation.kept)}"
        markers = [text for marker in self.notation.missing for text in self.spellings(marker)]
        return among(cell, ["", *markers])

    def spellings(self, marker: str) -> list[str]:
        """List the texts of a marker for unknown, once a database has given it a type."""
        if _SHORT_NUMERAL.fullmatch(marker) and not self.needs_text():
            return [marker, repr(float(marker)), repr(float(marker)).removesuffix(".0")]
        return [marker]


def comparison(cell: str, operator: str, value: Any) -> str:
    return f"{cell} {operator.replace('!=', '<>')} {constant(value)}"


class NumberReader(CellReader):
    def needs_text(self) -> bool:
        # A database reads 1.200 as 1.2.
        return self.notation.point == "," and "." in self.notation.symbols

    def spellings(self, marker: str) -> list[str]:
        return super().spellings(marker) if self._is_absent(marker) else [marker]

    def _is_absent(self, marker: str) -> bool:
        """Whether it is a number that the column does not also hold in another spelling."""
        if not _SHORT_NUMERAL.fullmatch(marker):
            return False
        column = self.column
        return not (column and column.shows_number(float(marker)))

    def read(self, cell: str) -> list[str]:
        if self.notation.is_time_of_day:
            return self._seconds(cell)
        plain = self._without_symbols(cell)
        steps = [] if plain == cell else [plain]
        if self._needs_integers():
            whole = f"CAST({cell} AS BIGINT)"
            is_exact = f"ltrim(CAST({whole} AS TEXT), '0') = ltrim({cell}, '+0')"
            steps.append(case({is_exact: whole}, self.failure(cell, "BIGINT")))
        else:
            steps.append(self._float(cell, is_plain=not steps))
        markers = [float(text) for text in self.notation.missing or () if self._is_absent(text)]
        if markers:
            steps.append(case({among(cell, markers): "NULL"}, cell))
        if self.notation.ticks not in (None, 1):
            steps.append(f"{cell} / {self.notation.ticks}")
        return steps

    def _seconds(self, cell: str) -> list[str]:
        """Read seconds from a time of day such as 9:30, 09:30:15.5 or 9:30 PM."""
        padded = case({f"{cell} LIKE '_:%'": f"'0' || upper({cell})"}, f"upper({cell})")
        clock, kind = f"rtrim({cell}, ' APM')", "DOUBLE PRECISION"
        hours, minutes = (f"CAST(substr({cell}, {start}, 2) AS INTEGER)" for start in (1, 4))
        halves = {f"{cell} LIKE '%AM'": f"{hours} % 12", f"{cell} LIKE '%PM'": f"{hours} % 12 + 12"}
        whole = f"3600 * ({case(halves, hours)}) + 60 * {minutes}"
        whole += f" + CAST('0' || substr({clock}, 7, 2) AS INTEGER)"
        # The digits are put together as text, so that the fraction is rounded only once.
        seconds = f"CAST(CAST({whole} AS TEXT) || substr({clock}, 9, 7) AS {kind})"
        is_time_of_day = f"{cell} LIKE '__:__%' AND ltrim({clock}, ':.{DIGITS}') = ''"
        return [padded, case({is_time_of_day: seconds}, self.failure(cell, kind))]

    def _needs_integers(self) -> bool:
        """Whether floats would round cells across a bound."""
        has_floats = self.column is not None and self.column.number_type == "f"
        bounds = [test.value for test in self.tests if isinstance(test.value, int)]
        return not has_floats and any(abs(bound) >= 2**53 for bound in bounds)

    def _without_symbols(self, cell: str) -> str:
        """Strip or replace the symbols that the loaded cells have. Any other is an error."""
        point, plain = self.notation.point or ".", cell
        symbols = self.notation.symbols.replace(" ", " \u00a0\u2007\u202f")  # read as a space
        for symbol in sorted(symbols, key=lambda symbol: symbol == point):
            meant = unicodedata.normalize("NFKC", symbol).replace("−", "-")
            if meant == point:
                meant = "."
            elif meant not in DIGITS + "+-" and not meant.isalpha():
                meant = ""
            if meant != symbol:
                plain = f"replace({plain}, {constant(symbol)}, {constant(meant)})"
        if point == "," and not self.needs_text():  # then 1.234 may be text or a typed number
            return case({f"{cell} LIKE '%.___'": self.failure(cell)}, plain)
        return plain

    def _float(self, cell: str, is_plain: bool) -> str:
        kind = "DOUBLE PRECISION"
        ending = f"rtrim(ltrim(ltrim(lower({cell}), '+-'), '.{DIGITS}'), '{DIGITS}')"
        is_malformed = (
            f"NOT {among(ending, ['', 'e', 'e+', 'e-'])}\n"
            f"        OR ltrim({cell}, '+-.eE') = '' OR {cell} LIKE '%.%.%'"
        )
        branches = {f"lower({cell}) = 'nan'": "NULL"}
        for sign, prefixes in (1, ["", "+"]), (-1, ["-"]):
            words = [prefix + word for prefix in prefixes for word in ("inf", "infinity")]
            branches[among(f"lower({cell})", words)] = constant(sign * sys.float_info.max)
        branches[is_malformed] = self.failure(cell, kind)
        if is_plain:  # SQLite's text of a float has only 15 digits
            is_untouched = f"{_IN_SQLITE} AND {cell} = CAST({self.source} AS TEXT)"
            branches[is_untouched] = f"CAST({self.source} AS {kind})"
        return case(branches, f"CAST({cell} AS {kind})")

    def test(self, cell: str, test: Comparison) -> str:
        operator, value = test.operator, test.value
        assert isinstance(value, int | float)
        if self.notation.is_float32 and abs(value) < 1e38:
            return _float32_test(cell, operator, value)
        if not self._needs_integers():
            operator, value = exact_test(operator, value, whole=False)
        return comparison(cell, operator, value)


def _float32_test(cell: str, operator: str, value: float) -> str:
    """Compare with bounds midway between floats, as a database may hold 0.1 as 0.100000001."""
    nearest = np.float32(value)
    low, high = (
        (float(nearest) + float(np.nextafter(nearest, np.float32(side)))) / 2
        for side in (-np.inf, np.inf)
    )
    stretches = {
        comparison(cell, "<", low): -np.inf,
        f"{cell} BETWEEN {constant(low)} AND {constant(high)}": float(str(nearest)),
        comparison(cell, ">", high): np.inf,
    }
    passing = [text for text, inside in stretches.items() if OPERATORS[operator](inside, value)]
    return f"({' OR '.join(passing) or 'FALSE'})"


class YesNoReader(NumberReader):
    """Reads cells as 1 and 0."""

    def read(self, cell: str) -> list[str]:
        words = {
            among(f"lower({cell})", [w for w in _TRUTHS if _TRUTHS[w] == truth]): f"'{truth}'"
            for truth in (1, 0)
        }
        checked = case({among(cell, [0, 1]): cell}, self.failure(cell, "INTEGER"))
        if self.notation.symbols:  # as in 1.00
            return [case(words, self._without_symbols(cell)), self._float(cell, False), checked]
        words = {condition: truth.strip("'") for condition, truth in words.items()}
        return [case({f"lower({cell}) = 'nan'": "NULL", **words}, self.failure(cell, "INTEGER"))]

    def test(self, cell: str, test: Comparison) -> str:
        return f"{cell} = {int(test.operator == '=')}"


class TextReader(CellReader):
    """A column of codes such as 02134, or of words such as yes, is read by what they stand for.

    That is all that a database keeps of them. It works if no two of them stand for the same.
    """

    def __init__(
        self, table: str, tests: Sequence[Comparison], column: ColumnSchema | None
    ) -> None:
        super().__init__(table, tests, column)
        self._tested = list(dict.fromkeys(value_text(test.value) for test in tests))
        loaded = column.values if column and column.kind == TEXT else ()
        self._values = values = list(dict.fromkeys([*loaded, *self._tested]))
        self._stand_in: CellReader | None = None
        self._meanings: Mapping[str, float] = {}
        if loaded and all(map(_SHORT_NUMERAL.fullmatch, values)):
            self._try(NumberReader, {value: float(value) for value in values})
        elif loaded and all(value.lower() in _TRUTHS for value in values):
            self._try(YesNoReader, {value: _TRUTHS[value.lower()] for value in values})

    def _try(self, reader: type[CellReader], meanings: Mapping[str, float]) -> None:
        if len(set(meanings.values())) == len(meanings):
            self._stand_in, self._meanings = reader(self.table, self.tests, self.column), meanings

    def needs_text(self) -> bool:
        keeps_its_text = all(map(_ISO_DAY.fullmatch, self._values))
        return not self._stand_in and not keeps_its_text

    def padding(self) -> str:
        if self.notation.is_verbatim:
            return "''"
        has_quotes = any(value != value.strip('"') for value in self._values)
        return "spaces" if has_quotes else super().padding()

    def read(self, cell: str) -> list[str]:
        if self._stand_in:
            return self._stand_in.read(cell)
        branches = {}
        for value, spellings in self.notation.spellings_of(self._tested, SPACES).items():
            branches[among(cell, spellings)] = constant(value)
        for value in self._tested if self.notation.is_folded else ():
            branches[f"lower({cell}) = lower({constant(value)})"] = constant(value)
        if not all(map(str.isascii, self._tested)) and "\ufffd" not in "".join(self._values):
            # SQLite takes a file's bytes as they are.
            branches[f"{cell} LIKE '%\ufffd%'"] = self.failure(cell, why="this is not UTF-8")
        for value in filter(_NULL_IN_PANDAS.fullmatch, self._values):
            if any(OPERATORS[t.operator](value, value_text(t.value)) for t in self.tests):
                branches[self._was_lost(value)] = self.failure(
                    constant(value) + f" || COALESCE({cell}, '')", why="NULL may stand for the text"
                )
        return [case(branches, cell)] if branches else []

    def _was_lost(self, value: str) -> str:
        """Whether the cell is NULL, in a table from which this value has vanished."""
        kept = f"SELECT 1 FROM {identifier(self.table)} AS other"
        text = f"CAST(other.{self.title} AS TEXT)"
        return (
            f"{self.source} IS NULL AND NOT EXISTS "
            f"({kept} WHERE {text} LIKE {constant(f'%{value}%')})"
        )

    def test(self, cell: str, test: Comparison) -> str:
        text = value_text(test.value)
        return comparison(cell, test.operator, self._meanings.get(text, text))
