"""The options of `load`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from abslogic.errors import DataError, suggest
from abslogic.formula.values import DATE, NUMBER, TEXT, spell_name
from abslogic.io.registry import format_names
from abslogic.syntax.lexer import normalized

ROLES = ("id", "weight", "time", "sequence", "scene")


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `load`, as docs/tables.md lists them."""

    id: str | None = None
    weight: str | None = None
    time: str | None = None
    sequence: str | None = None
    scene: str | None = None
    cyclic: bool = False
    ignore: Sequence[str] = ()
    text: Sequence[str] = ()
    number: Sequence[str] = ()
    date: Sequence[str] = ()
    fold: Sequence[str] = ()
    missing: tuple[str, ...] | None = None
    separator: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    years_from: int | None = None
    encoding: str | None = None
    header: Sequence[int] | None = None  # its lines, counted from 1; empty if there is none
    names: Sequence[str] = ()
    footer: int | None = None
    declared: Sequence[tuple[str, str]] = ()  # K's types, for those columns that the source has
    keeps_misfits: bool = False  # then a cell that is not of its declared type is no error

    @classmethod
    def of(cls, given: dict[str, Any]) -> Options:
        """Check the keywords given to `load`, and raise a `DataError` for a bad one."""
        for key in given.keys() - (cls.__dataclass_fields__.keys() - {"declared", "keeps_misfits"}):
            hint = suggest(key, cls.__dataclass_fields__)
            raise DataError(f"load has no option {key}", hint=hint)
        given = {key: value for key, value in given.items() if value is not None}
        options = cls(**{key: _converted(key, value) for key, value in given.items()})
        if options.decimal not in (None, ".", ","):
            raise DataError('the decimal mark is "." or ","', about=options.decimal)
        if options.date_order not in (None, "dmy", "mdy", "ymd"):
            raise DataError("the order of dates is dmy, mdy or ymd", about=options.date_order)
        year = options.years_from
        if year is not None and not (isinstance(year, int) and 100 <= year <= 9900):
            raise DataError("years from takes a whole year, such as 1930", about=year)
        if options.footer is not None and not (type(options.footer) is int and options.footer >= 0):
            raise DataError("footer takes a number of lines", about=options.footer)
        try:
            "".encode("ascii" if options.encoding is None else options.encoding)
        except LookupError, TypeError, ValueError:
            hint = 'give a name such as "utf-8", "cp1250" or "shift_jis"'
            message = f"there is no encoding called {options.encoding}"
            raise DataError(message, hint=hint, about=options.encoding) from None
        return options

    def refuse_layout(self, source: object) -> None:
        """Raise a `DataError` for header, names or footer, as the source has no lines."""
        if self.header is not None or self.names or self.footer is not None:
            formats = " and ".join(format_names(lambda each: each.has_layout))
            raise DataError(f"header, names and footer are for {formats}, not for {source}")

    @property
    def roles(self) -> dict[str, str]:
        """The column for each role that has one, such as id or weight."""
        return {role: getattr(self, role) for role in ROLES if getattr(self, role) is not None}

    @cached_property
    def kinds(self) -> dict[str, str]:
        """The type that each column is declared to have."""
        pairs = [(TEXT, self.text), (NUMBER, self.number), (DATE, self.date)]
        kinds: dict[str, str] = {}
        for kind, names in pairs:
            for name in names:
                if kinds.setdefault(name, kind) != kind:
                    raise DataError(f"{spell_name(name)} is given two types", about=name)
        return dict(self.declared) | kinds


def _converted(option: str, value: Any) -> Any:
    """Give an option's value the type of its field. Names are normalized as titles are."""
    if option in ROLES:
        return normalized(str(value))
    if option in ("ignore", "text", "number", "date", "fold", "names"):
        return tuple(map(normalized, _strings(value)))
    if option == "missing":
        return _strings(value)
    return _lines(value) if option == "header" else value


def _lines(given: Any) -> tuple[int, ...]:
    """Read the option `header` as line numbers. There are none for `header none`."""
    lines = list(given) if isinstance(given, list | tuple | range) else [given]
    if given is False or lines == ["none"]:
        return ()
    if not lines or not all(type(line) is int and 0 < line < 2**31 for line in lines):
        raise DataError("header takes none, or the number of its line; the first line is 1")
    return tuple(sorted(set(lines)))


def _strings(given: Any) -> tuple[str, ...]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return tuple(map(str, given)) if several else (str(given),)
