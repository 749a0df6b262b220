"""Answers as people read them, and the state in other formats.

`logic`, `probability`, `induction`, `argumentation` and `dialogue` each register the generic
functions of `abslogic.answer` for one layer's answers, and are imported when one is first shown.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, singledispatch

from abslogic.answer import Answer, Records, detail, records, summary, with_views
from abslogic.errors import printable


@singledispatch
def grounds(answer: object) -> Records:
    """List the rows of an explanation's frame. By default they are those of the answer's."""
    return records(answer)


@dataclass(frozen=True, repr=False, eq=False)
class Explanation(Answer):
    """The result of `why`: what an answer rests on.

    Attributes:
        answer: The answer that it explains.

    Example:
        >>> engine = Engine()
        >>> explanation = engine.why(engine.entails("a | ~a"))
        >>> explanation.about, explanation.text
        ('entails', 'entailed: it holds by logic alone')
    """

    query = "why"
    fields = ("about", "text")

    answer: Answer

    @property
    def about(self) -> str:
        """The keyword of the query that is explained."""
        return self.answer.query

    @cached_property
    def text(self) -> str:
        """The explanation, which is worked out when it is first read."""
        return "\n".join(map(printable, detail(with_views(self.answer))))


summary.register(Explanation, lambda explanation: explanation.text.split("\n"))
records.register(Explanation, lambda explanation: grounds(with_views(explanation.answer)))
