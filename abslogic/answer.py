"""What every answer has in common."""

from __future__ import annotations

from dataclasses import dataclass
from functools import singledispatch
from typing import Any, ClassVar


class Answer:
    """The result of a query. `to_dict()` is its JSON and `str()` its text."""

    query: ClassVar[str]
    fields: ClassVar[tuple[str, ...]] = ()

    def to_dict(self, **given: Any) -> dict[str, Any]:
        """The `fields` as plain data. A subclass gives those that need a spelling of their own."""
        found = {
            name: given[name] if name in given else getattr(self, name) for name in self.fields
        }
        return {"query": self.query, **_plain(found)}

    def __repr__(self) -> str:
        return as_text(self)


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

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self.text, *[f"warning: {w}" for w in self.warnings]]))


@singledispatch
def as_text(answer: object) -> str:
    """The views register this, so that no lower layer imports them."""
    return object.__repr__(answer)


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if hasattr(value, "to_dict"):
        return _plain(value.to_dict())
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return str(value)
