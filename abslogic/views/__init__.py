"""Answers as people read them, and the state in other formats.

`logic`, `probability`, `induction`, `argumentation` and `dialogue` each register the generic
functions of `abslogic.answer` for one layer's answers, and are imported when one is first shown.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, singledispatch
from typing import Any, NamedTuple

from abslogic.answer import Answer, Records, detail, records, summary, with_views
from abslogic.errors import printable
lazy from abslogic.logic.derivation import Derivation, Step


class Derived(NamedTuple):
    """An explanation by derivations: its lines, and those derivations, numbered as one list."""

    lines: list[str]
    derivations: list[Derivation]


@singledispatch
def derived(answer: object) -> Derived | None:
    """Explain an answer by derivations. By default it has none, and `why` gives its `detail`."""
    return None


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
    def _derived(self) -> Derived | None:
        return derived(with_views(self.answer))

    @cached_property
    def text(self) -> str:
        """The explanation, which is worked out when it is first read."""
        lines = self._derived.lines if self._derived else detail(self.answer)
        return "\n".join(map(printable, lines))

    @property
    def steps(self) -> list[Step] | None:
        """Every step of the derivations, folded or not, or None if the answer has none."""
        if self._derived is None:
            return None
        return [step for derivation in self._derived.derivations for step in derivation.steps]

    def to_dict(self, **given: Any) -> dict[str, Any]:
        """Convert to the plain data that `abslogic run --json` prints.

        Args:
            **given: Values to use in place of some fields.

        Returns:
            The `query`, `about` and `text`, and the `steps` if there is a derivation.

        Example:
            >>> engine = Engine()
            >>> engine.know("rain -> wet", label="soak")
            >>> engine.why(engine.entails("wet", given="rain")).to_dict()["steps"]
            [{'formula': 'rain', 'from': ['rain']}, {'formula': 'wet', 'from': ['soak', 1]}]
        """
        fields, steps = super().to_dict(**given), self.steps
        return fields if steps is None else fields | {"steps": [step.to_dict() for step in steps]}

    def __reduce__(self) -> tuple[Any, ...]:
        detached, (as_dict, text, values, frame) = super().__reduce__()
        return detached, (as_dict, text, values | {"steps": self.steps}, frame)


@records.register
def _(explanation: Explanation) -> Records:
    if explanation.steps is None:
        return grounds(explanation.answer)
    from abslogic.views.derivation import step_records  # which imports this module

    return step_records(explanation.steps)


summary.register(Explanation, lambda explanation: explanation.text.split("\n"))
