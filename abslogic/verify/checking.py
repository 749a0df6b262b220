"""Running claims: at random with shrinking, or on every case up to a size."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

import hypothesis
from hypothesis import strategies

from abslogic.errors import Error
from abslogic.verify.cases import MAX_SIZE, Case, Vacuous
from abslogic.views.layout import grid

Cases = Callable[[Callable[[int], int], int], Case]
Verdict = Literal["holds", "unrefuted", "witnessed", "refuted", "no witness", "untested", "error"]

CASES, SIZE = 120, 3
EXHAUSTIVE_CASES, EXHAUSTIVE_SIZE = 5000, 1
_LEAST_SHARE, _LEAST_HELD = 0.05, 5


@dataclass(frozen=True)
class Claim:
    """`witness` claims say that something can happen: returning True once proves them.

    `effort` scales the number of cases, for a claim whose cases are dear or whose faults are rare.
    """

    name: str
    text: str
    source: str
    test: Callable[[Case], object]
    witness: bool = False
    effort: float = 1.0


def claim(
    text: str, source: str = "", *, witness: bool = False, effort: float = 1.0
) -> Callable[[Callable[[Case], object]], Claim]:
    """Makes a function of a `Case` into a claim, named after the function."""
    return lambda test: Claim(test.__name__.replace("_", "-"), text, source, test, witness, effort)


@dataclass(frozen=True)
class Result:
    """`held` counts the cases in which the premise held. `script` shows the case that decided."""

    claim: Claim
    tried: int
    held: int
    verdict: Verdict
    size: int
    script: str | None

    @property
    def passed(self) -> bool:
        return self.verdict in ("holds", "unrefuted", "witnessed")

    @property
    def wording(self) -> str:
        return {
            "holds": f"holds on every case up to size {self.size}",
            "unrefuted": "no counterexample found",
            "witnessed": "witness found",
            "refuted": "REFUTED",
            "no witness": "NO WITNESS found",
            "untested": "NOT TESTED: its premise too seldom held",
            "error": "ERROR: a statement failed",
        }[self.verdict]

    def to_dict(self) -> dict[str, Any]:
        about = {"name": self.claim.name, "claim": self.claim.text, "source": self.claim.source}
        outcome = {"verdict": self.verdict, "passed": self.passed, "script": self.script}
        return {**about, "tried": self.tried, "held": self.held, "size": self.size, **outcome}


class Results(list[Result]):
    @property
    def passed(self) -> bool:
        return all(result.passed for result in self)

    def __repr__(self) -> str:
        rows = [["name", "claim", "source", "tried", "held", "verdict"]]
        rows += [
            [r.claim.name, r.claim.text, r.claim.source, str(r.tried), str(r.held), r.wording]
            for r in self
        ]
        scripts = [
            f"\n{result.script}" for result in self if result.verdict in ("refuted", "error")
        ]
        return "\n".join([*grid(rows, right=[3, 4]), *scripts])


class _Decided(Exception):
    """A counterexample, a witness, or a case in which a statement fails."""


class _Trial:
    def __init__(self, claim: Claim, cases: Cases, size: int) -> None:
        self._claim, self._cases, self._size = claim, cases, size
        self.tried = self.held = 0
        self.script: list[str] | None = None
        self.failed = False  # whether that script ends in an error

    def run(self, choose: Callable[[int], int]) -> None:
        searching = self.script is None  # the cases that shrinking tries do not count
        case, failed = self._cases(choose, self._size), False
        try:
            with case.isolated():
                decided = bool(self._claim.test(case)) == self._claim.witness
        except Vacuous:
            self.tried += searching
            return
        except Error as error:  # which says nothing of whether the claim is true
            case.note(f"error: {error.message}")
            decided = failed = True
        self.tried, self.held = self.tried + searching, self.held + searching
        if decided and (searching or failed == self.failed):  # shrinking keeps to one kind
            self.script, self.failed = case.script, failed
            raise _Decided

    def at_random(self, cases: int, seed: int) -> None:
        phases = [hypothesis.Phase.generate, *[hypothesis.Phase.shrink] * (not self._claim.witness)]

        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=cases,
            phases=phases,
            database=None,
            deadline=None,
            derandomize=False,
            verbosity=hypothesis.Verbosity.quiet,
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(strategies.data())
        def search(data: Any) -> None:
            self.run(lambda options: data.draw(_below(options)))

        search()

    def exhaustively(self, most: int) -> bool:
        """Counts through the choices like an odometer. False if there are more than `most` cases."""
        path: list[int] = []
        while self.tried < most:
            widths: list[int] = []

            def choose(options: int, widths: list[int] = widths) -> int:
                widths.append(options)
                path.extend([0] * (len(widths) - len(path)))
                return path[len(widths) - 1]

            self.run(choose)
            while path and path[-1] + 1 == widths[len(path) - 1]:
                path.pop()
            if not path:
                return True
            path[-1] += 1
        return False


@cache
def _below(options: int) -> Any:
    return strategies.integers(0, options - 1)


def results(
    claims: Iterable[Claim],
    cases: int | None,
    size: int | None,
    seed: int,
    exhaustive: bool,
    source: Cases,
) -> Iterator[Result]:
    size = (EXHAUSTIVE_SIZE if exhaustive else SIZE) if size is None else size
    if not 1 <= size <= MAX_SIZE or (cases is not None and cases < 1):
        raise Error(f"the size is from 1 to {MAX_SIZE}, and the number of cases at least 1")
    for claim in claims:
        trial, complete = _Trial(claim, source, size), False
        with suppress(_Decided):
            if exhaustive:
                complete = trial.exhaustively(cases or EXHAUSTIVE_CASES)
            else:
                trial.at_random(max(1, round((cases or CASES) * claim.effort)), seed)
        verdict: Verdict = "holds" if complete else "unrefuted"
        if trial.failed:
            verdict = "error"
        elif claim.witness:
            verdict = "no witness" if trial.script is None else "witnessed"
        elif trial.script is not None:
            verdict = "refuted"
        elif trial.held < (1 if complete else max(_LEAST_HELD, _LEAST_SHARE * trial.tried)):
            verdict = "untested"
        found = {"error": "An error in", "witnessed": "A witness to"}.get(
            verdict, "A counterexample to"
        )
        title = f"# {found} {claim.name}: {claim.text}"
        script = None if trial.script is None else "\n".join([title, *trial.script])
        yield Result(claim, trial.tried, trial.held, verdict, size, script)


def check(
    *claims: Claim,
    cases: int | None = None,
    size: int | None = None,
    seed: int = 0,
    exhaustive: bool = False,
    file: str | Path | None = None,
) -> Results:
    """Try claims on generated theories, or on the knowledge and tables of an `.abl` file.

    Print the results for the table and the counterexamples.
    """
    source: Cases = Case
    if file is not None:
        from abslogic.verify.user_cases import OwnKnowledge

        source = OwnKnowledge(Path(file))
    return Results(results(claims, cases, size, seed, exhaustive, source))
