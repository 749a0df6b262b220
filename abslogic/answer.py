"""What every answer has in common."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass
from functools import singledispatch
from html import escape
from typing import Any, ClassVar

from abslogic.errors import Caution, Error, printable


class Shown:
    """Something with views: as text, in a notebook and, where it is a table, as a data frame."""

    def to_frame(self) -> Any:
        """A pandas frame."""
        import pandas

        return pandas.DataFrame(as_records(self))

    def __repr__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str:
        return as_html(self)


class Answer(Shown):
    """The result of a query. `to_dict()` is its JSON and `str()` its text."""

    query: ClassVar[str]
    fields: ClassVar[tuple[str, ...]] = ()
    warnings: tuple[str, ...] = ()  # of what may have been mistyped in the query

    def to_dict(self, **given: Any) -> dict[str, Any]:
        """The `fields` as plain data. A subclass gives those that need a spelling of their own."""
        found = {
            name: given[name] if name in given else getattr(self, name) for name in self.fields
        }
        return {"query": self.query, **plain(found)}

    def __reduce__(self) -> tuple[Any, ...]:
        """An answer pickles as what it says, without the table and the solver behind it."""
        names = [*self.fields, *[name for name in ("theory", "holds") if hasattr(self, name)]]
        values = {name: getattr(self, name) for name in names}
        return DetachedAnswer, (self.to_dict(), str(self), values)


class DetachedAnswer(Answer):
    """An answer that was pickled. It has its fields, text and JSON, but cannot be explained."""

    def __init__(self, as_dict: dict[str, Any], text: str, values: dict[str, Any]) -> None:
        vars(self).update(values, query=as_dict["query"], fields=tuple(as_dict)[1:])
        self._as_dict, self._text = as_dict, text

    def to_dict(self, **given: Any) -> dict[str, Any]:
        return deepcopy(self._as_dict)

    def to_frame(self) -> Any:
        if self.query not in ("induce", "rules", "dialogue", "distribution", "evaluate", "forced"):
            raise self.detached()
        return super().to_frame()

    def detached(self) -> Error:
        return Error("this answer was pickled, and so has lost what it rests on", hint="ask again")

    def __bool__(self) -> bool:
        return bool(vars(self).get("holds", True))

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self._text)}</pre>"


class Decision(Answer):
    """The answer to a yes/no query. `if answer:` reads `holds`."""

    holds: bool

    def __bool__(self) -> bool:
        return self.holds


@dataclass(frozen=True, repr=False)
class Report:
    """What a statement that is no query has to say, such as the columns that `load` found."""

    text: str
    warnings: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        vars(self)["text"] = "\n".join(map(printable, self.text.split("\n")))
        vars(self)["warnings"] = tuple(map(printable, self.warnings))

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self.text, *[f"warning: {w}" for w in self.warnings]]))


def warn_of(texts: Iterable[str]) -> None:
    """Issue each text as a `Caution`, at the line that called into the package."""
    for text in texts:
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__name__", "").startswith("abslogic."):
            frame, level = frame.f_back, level + 1
        warnings.warn(text, Caution, stacklevel=level)


@singledispatch
def as_text(answer: object) -> str:
    """The views register these three, so that no lower layer imports them."""
    return object.__repr__(answer)


@singledispatch
def as_html(answer: object) -> str:
    raise NotImplementedError


@singledispatch
def as_records(answer: object) -> list[dict[str, Any]]:
    raise NotImplementedError


def plain(value: Any) -> Any:
    """The value as JSON can hold it."""
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if hasattr(value, "to_dict"):
        return plain(value.to_dict())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return str(value)
