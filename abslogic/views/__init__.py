"""Answers as people read them. Each layer's views are imported when one of its answers is shown."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, singledispatch
from importlib import import_module
from typing import Any

from abslogic.answer import Answer, as_html, as_records, as_text
from abslogic.errors import printable
from abslogic.views import frames


@singledispatch
def summary(subject: object) -> list[str]:
    """The lines that follow a query."""
    raise NotImplementedError(type(subject))


@singledispatch
def detail(answer: object) -> list[str]:
    """The lines that follow `why`."""
    return summary(answer)


def with_views(subject: object) -> Any:
    layer = type(subject).__module__.split(".")[1]
    if layer != "views":
        import_module(f"abslogic.views.{layer}")
    return subject


@as_text.register(object)
def _text(subject: object) -> str:
    return "\n".join(map(printable, summary(with_views(subject))))


as_html.register(object, frames.html)
as_records.register(object, frames.records)


@dataclass(frozen=True, repr=False, eq=False)
class Explanation(Answer):
    """What an answer rests on."""

    query = "why"
    fields = ("about", "text")

    answer: Answer

    @property
    def about(self) -> str:
        return self.answer.query

    @cached_property
    def text(self) -> str:
        return "\n".join(map(printable, detail(with_views(self.answer))))


summary.register(Explanation, lambda explanation: explanation.text.split("\n"))
