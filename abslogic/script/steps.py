"""What a statement in a script had to say."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from abslogic.answer import Answer, Decision, Report
from abslogic.errors import OutOfTime
from abslogic.logic.entailment import Entailment
from abslogic.syntax.parser import Statement


@dataclass(frozen=True, repr=False, eq=False)
class Unanswered(Answer):
    """The result of a statement in a script that ran out of time. Its fields raise that."""

    query: str  # type: ignore[misc]
    error: OutOfTime

    def to_dict(self, **given: Any) -> dict[str, Any]:
        return {"query": self.query, "out_of_time": True}

    def to_frame(self) -> Any:
        raise self.error

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name) if name.startswith("_") else self.error

    def __reduce__(self) -> tuple[Any, ...]:
        return Unanswered, (self.query, self.error)

    def __bool__(self) -> bool:
        raise self.error

    def __repr__(self) -> str:
        return self.error.message


class Step(NamedTuple):
    """A statement with its answer or its report."""

    statement: Statement
    result: Answer | Report

    @property
    def text(self) -> str:
        """What to show of it, warnings aside."""
        if isinstance(self.result, Report):
            return self.result.text
        if not self.statement.is_query:
            return ""
        met = self.statement.expected is not None and isinstance(self.result, Decision)
        return "as expected" if met and not self.missed else str(self.result)

    @property
    def warnings(self) -> tuple[str, ...]:
        if isinstance(self.result, Unanswered) and not self.statement.is_query:
            return (f"this {self.statement.keyword} ran out of time, and so changed nothing",)
        return self.result.warnings

    @property
    def missed(self) -> str:
        """Why this is an `expect` that was not met, or nothing."""
        expected, result = self.statement.expected, self.result
        if expected is None or not isinstance(result, Decision):
            return ""
        if result.holds and isinstance(result, Entailment) and result.verdict == "inconsistent":
            return "this expectation is not met: the case is impossible, so it tests nothing"
        return "this expectation is not met" * (result.holds != expected)
