"""What every answer has in common, and the generic functions that give its views.

To show a new type of answer, register `summary` for it beside its statement, and `detail` if `why`
has more to say. `records` and `html` are for an answer that is a table.

    >>> class Greeting(Answer):
    ...     query, fields, name = "greet", ("name",), "world"
    >>> @summary.register
    ... def _(answer: Greeting) -> list[str]:
    ...     return [f"hello, {answer.name}"]
    >>> Greeting()
    hello, world

The answers of the lower layers keep their views in `abslogic.views`, and name the module in `views`.
"""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass
from functools import singledispatch
from html import escape
from importlib import import_module
from typing import Any, ClassVar

from abslogic.errors import Caution, Error, needing, printable

Records = list[dict[str, Any]]

# The queries whose frames hold no cell of any row, and so are pickled with their answers.
_PICKLED_FRAMES = ("induce", "rules", "dialogue", "distribution", "evaluate", "forced", "drivers")


class Shown:
    """Something with views: as text, in a notebook and, where it is a table, as a data frame.

    Attributes:
        views: The module of `abslogic.views` (and of `abslogic.views.plots`) that registers this
            class's views, if any. It is imported when one is first needed.
    """

    views: ClassVar[str | None] = None

    def to_frame(self) -> Any:
        """Convert to a table: of rules, values, arguments, premises or the rows behind an answer.

        Returns:
            A pandas data frame.

        Raises:
            Error: This kind of answer is no table, or pandas is not installed.

        Example:
            >>> engine = Engine()
            >>> engine.know("a & ~b")
            >>> engine.forced().to_frame()["literal"].tolist()
            ['a', '~b']
        """
        return import_pandas().DataFrame(records(with_views(self)))

    def __repr__(self) -> str:
        return "\n".join(map(printable, summary(with_views(self))))

    def _repr_html_(self) -> str:
        return html(with_views(self))


class Answer(Shown):
    """The result of a query. `str()` is its text, and `to_dict()` its JSON.

    The answer to a yes/no query is also true or false. A pickled answer keeps its fields and its
    text, but not the table and the solver behind it.

    Attributes:
        query: The keyword of the statement that was asked.
        fields: The names of the attributes that hold the result.
        warnings: Texts about what may have been mistyped in the query.

    Example:
        >>> answer = Engine().entails("wet", given=["rain", "rain -> wet"])
        >>> answer.query, bool(answer), answer.because
        ('entails', True, ['rain', 'rain -> wet'])
    """

    query: ClassVar[str]
    fields: ClassVar[tuple[str, ...]] = ()
    warnings: tuple[str, ...] = ()

    def to_dict(self, **given: Any) -> dict[str, Any]:
        """Convert to the plain data that `abslogic run --json` prints.

        Args:
            **given: Values to use in place of some fields, for a subclass that spells them itself.

        Returns:
            The `query`, and then each of the `fields`.

        Raises:
            OutOfTime: A field that is worked out when it is read took too long.

        Example:
            >>> Engine().normalize("nnf", "~(a & b)").to_dict()["formula"]
            '~a | ~b'
        """
        values = {n: given[n] if n in given else getattr(self, n) for n in self.fields}
        return {"query": self.query, **plain(values)}

    def __reduce__(self) -> tuple[Any, ...]:
        names = [*self.fields, *[name for name in ("theory", "holds") if hasattr(self, name)]]
        values = {name: getattr(self, name) for name in names}
        frame = records(with_views(self)) if self.query in _PICKLED_FRAMES else None
        return DetachedAnswer, (self.to_dict(), str(self), values, frame)


class DetachedAnswer(Answer):
    """An answer that was pickled. It has its fields, text and JSON, but cannot be explained."""

    def __init__(
        self, as_dict: dict[str, Any], text: str, values: dict[str, Any], frame: Records | None
    ) -> None:
        vars(self).update(values, query=as_dict["query"], fields=tuple(as_dict)[1:])
        self._as_dict, self._text, self._frame = as_dict, text, frame

    def to_dict(self, **given: Any) -> dict[str, Any]:
        return deepcopy(self._as_dict)

    def detached(self) -> Error:
        """Make the error for a request that needs the rows or the solver."""
        return Error("this answer was pickled, and so has lost what it rests on", hint="ask again")

    def __bool__(self) -> bool:
        return bool(vars(self).get("holds", True))

    def __repr__(self) -> str:
        return self._text


class Decision(Answer):
    """The answer to a yes/no query. `if answer:` reads `holds`."""

    holds: bool

    def __bool__(self) -> bool:
        return self.holds


@dataclass(frozen=True, repr=False)
class Report:
    """The result of a statement that is no query, such as the columns that `load` read.

    `str()` is its text, followed by its warnings.

    Attributes:
        text: What was done, with control characters spelt out.
        warnings: Texts about what was accepted but may not be what was meant.

    Example:
        >>> report = Engine().load({"age": [30, 41]}, name="people")
        >>> report.text.splitlines()[0], report.warnings
        ('people: 2 rows, 1 column', ())
    """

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


def with_views(subject: Shown) -> Shown:
    """Import the module that registers the subject's views, and return the subject."""
    if subject.views:
        import_module(f"abslogic.views.{subject.views}")
    return subject


@singledispatch
def summary(answer: Any) -> list[str]:
    """Write the lines that follow a query. By default they list the answer's fields."""
    return [f"{name}: {plain(getattr(answer, name))}" for name in answer.fields]


@singledispatch
def detail(answer: Any) -> list[str]:
    """Write the lines that follow `why`. By default they are the answer's text."""
    return str(answer).split("\n")


@singledispatch
def html(answer: Any) -> str:
    """Write what a notebook shows. By default that is the answer's text."""
    return f"<pre>{escape(str(answer))}</pre>"


@singledispatch
def records(answer: Any) -> Records:
    """List the rows of `to_frame`, each as its cells by column name."""
    raise Error(f"an answer to {answer.query} is no table", hint="to_dict() has its fields")


@records.register
def _(answer: DetachedAnswer) -> Records:
    if answer._frame is None:
        raise answer.detached()
    return answer._frame


def titles_of(rows: Records) -> list[str]:
    """List the columns of some records, each of which may lack some."""
    return list(dict.fromkeys(title for row in rows for title in row))


def import_pandas() -> Any:
    """Import pandas, or raise an `Error` that says how to install it."""
    with needing("frames"):
        import pandas
    return pandas


def plain(value: Any) -> Any:
    """Convert a value to the types that JSON can hold."""
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if hasattr(value, "to_dict"):
        return plain(value.to_dict())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return str(value)
