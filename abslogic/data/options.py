"""The options of `load`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from abslogic.errors import DataError, suggest
from abslogic.formula.values import DATE, NUMBER, TEXT, spell_name
from abslogic.syntax.lexer import normalized

ROLES = ("id", "weight", "time", "sequence", "scene")


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `load`."""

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
    missing: Sequence[str] | None = None
    separator: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    years_from: int | None = None

    @classmethod
    def of(cls, given: dict[str, Any]) -> Options:
        for key in given.keys() - cls.__dataclass_fields__.keys():
            raise DataError(
                f"load has no option {key}", hint=suggest(key, cls.__dataclass_fields__)
            )
        given = {key: value for key, value in given.items() if value is not None}
        lists = {"ignore", "text", "number", "date", "fold", "missing"} & given.keys()
        listed: dict[str, Any] = {key: _strings(given[key]) for key in lists}
        for key in given.keys() & {*ROLES, *lists} - {"missing"}:  # as titles are read
            own = listed.get(key, given[key])
            listed[key] = tuple(map(normalized, own)) if key in lists else normalized(str(own))
        options = cls(**given | listed)
        if options.decimal not in (None, ".", ","):
            raise DataError('the decimal mark is "." or ","', about=options.decimal)
        if options.date_order not in (None, "dmy", "mdy", "ymd"):
            raise DataError("the order of dates is dmy, mdy or ymd", about=options.date_order)
        year = options.years_from
        if year is not None and not (isinstance(year, int) and 100 <= year <= 9900):
            raise DataError("years from takes a whole year, such as 1930", about=year)
        return options

    @property
    def roles(self) -> dict[str, str]:
        return {role: getattr(self, role) for role in ROLES if getattr(self, role) is not None}

    @cached_property
    def kinds(self) -> dict[str, str]:
        pairs = [(TEXT, self.text), (NUMBER, self.number), (DATE, self.date)]
        kinds: dict[str, str] = {}
        for kind, names in pairs:
            for name in names:
                if kinds.setdefault(name, kind) != kind:
                    raise DataError(f"{spell_name(name)} is given two types", about=name)
        return kinds


def _strings(given: Any) -> tuple[str, ...]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return tuple(map(str, given)) if several else (str(given),)
