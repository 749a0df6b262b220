"""Running claims: at random with shrinking, or on every case up to a size."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

import hypothesis
from hypothesis import strategies

from abslogic.errors import Error
from abslogic.verify.cases import MAX_SIZE, Case, Vacuous
from abslogic.verify.user_cases import UserCases
from abslogic.views.layout import grid

Cases = Callable[[Callable[[int], int], int], Case]
Verdict = Literal["holds", "unrefuted", "witnessed", "refuted", "no witness", "untested", "error"]

CASES, SIZE = 120, 3
EXHAUSTIVE_CASES, EXHAUSTIVE_SIZE = 5000, 1
_LEAST_SHARE, _LEAST_HELD = 0.05, 5
_TITLES = {"error": "An error in", "witnessed": "A witness to", "refuted": "A counterexample to"}


@dataclass(frozen=True)
class Claim:
    """A property to try on generated cases. The decorator `claim` makes one.

    Attributes:
        name: What `--claims` calls it.
        text: The claim in words.
        source: Where it was published.
        test: The function that tries it on a `Case`.
        witness: It says that something can happen, so returning True once proves it.
        effort: A factor on the number of cases, for cases that are costly or faults that are rare.

    Example:
        >>> Claim("trivial", "it always holds", "", lambda case: True).witness
        False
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
    """Make a decorator that turns a function of a `Case` into a claim, named after the function.

    Args:
        text: The claim in words.
        source: Where it was published.
        witness: The claim says that something can happen, so returning True once proves it.
        effort: A factor on the number of random cases.

    Returns:
        The decorator.

    Example:
        >>> @claim("a formula entails itself")
        ... def reflexivity(case):
        ...     formula = case.formula()
        ...     return case.entails(formula, formula)
        >>> reflexivity.name
        'reflexivity'
    """
    return lambda test: Claim(test.__name__.replace("_", "-"), text, source, test, witness, effort)


@dataclass(frozen=True)
class Result:
    """How one claim fared.

    Attributes:
        claim: The claim.
        tried: How many cases were tried.
        held: In how many of them its premise held.
        verdict: "holds" (on every case up to the size), "unrefuted", "witnessed", "refuted",
            "no witness", "untested" (its premise seldom held) or "error" (a statement failed).
        size: How many attributes a case had.
        script: The statements of the case that decided, if one did.

    Example:
        >>> results = check(Claim("trivial", "it holds", "", lambda case: True), exhaustive=True)
        >>> results[0].passed, results[0].wording
        (True, 'holds on every case up to size 1')
    """

    claim: Claim
    tried: int
    held: int
    verdict: Verdict
    size: int
    script: str | None

    @property
    def passed(self) -> bool:
        """Whether the verdict is in the claim's favour."""
        return self.verdict in ("holds", "unrefuted", "witnessed")

    @property
    def wording(self) -> str:
        """The verdict as the table spells it."""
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
        """Convert to the plain data that `abslogic verify --json` prints.

        Returns:
            The name, text and source of the claim, and how it fared.

        Example:
            >>> results = check(Claim("trivial", "it holds", "", lambda case: True), exhaustive=True)
            >>> results[0].to_dict()["verdict"]
            'holds'
        """
        about = {"name": self.claim.name, "claim": self.claim.text, "source": self.claim.source}
        outcome = {"verdict": self.verdict, "passed": self.passed, "script": self.script}
        return {**about, "tried": self.tried, "held": self.held, "size": self.size, **outcome}


class Results(list[Result]):
    """A `Result` for each claim. It prints as a table, followed by any counterexamples.

    Example:
        >>> results = check(Claim("trivial", "it holds", "", lambda case: True), exhaustive=True)
        >>> len(results), results.passed
        (1, True)
    """

    @property
    def passed(self) -> bool:
        """Whether every claim passed."""
        return all(result.passed for result in self)

    def __repr__(self) -> str:
        rows = [["name", "claim", "source", "tried", "held", "verdict"]]
        rows += [
            [r.claim.name, r.claim.text, r.claim.source, str(r.tried), str(r.held), r.wording]
            for r in self
        ]
        scripts = [f"\n{r.script}" for r in self if r.verdict in ("refuted", "error")]
        return "\n".join([*grid(rows, right=[3, 4]), *scripts])


class _Decided(Exception):
    """A counterexample, a witness, or a case in which a statement fails."""


class _Trial:
    """The search for a case that decides one claim."""

    def __init__(self, claim: Claim, cases: Cases, size: int) -> None:
        self._claim, self._cases, self._size = claim, cases, size
        self.tried = self.held = 0
        self.has_arithmetic = False
        self.script: list[str] | None = None
        self.failed = False  # whether that script ends in an error

    def run(self, choose: Callable[[int], int]) -> None:
        """Try the one case that `choose` leads to. Raise `_Decided` if it settles the claim."""
        searching = self.script is None  # the cases that shrinking tries do not count
        case, failed = self._cases(choose, self._size), False
        case.has_arithmetic = self.has_arithmetic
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
        """Let Hypothesis draw cases, and shrink one that refutes the claim."""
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
        """Try all choices, depth first. Return False if there are more than `most` cases."""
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

    def result(self, complete: bool) -> Result:
        """Judge the claim by the cases so far. They are `complete` if they are all there are."""
        claim = self._claim
        verdict: Verdict = "holds" if complete else "unrefuted"
        if self.failed:
            verdict = "error"
        elif claim.witness:
            verdict = "no witness" if self.script is None else "witnessed"
        elif self.script is not None:
            verdict = "refuted"
        elif self.held < (1 if complete else max(_LEAST_HELD, _LEAST_SHARE * self.tried)):
            verdict = "untested"
        script = None
        if self.script is not None:
            script = "\n".join([f"# {_TITLES[verdict]} {claim.name}: {claim.text}", *self.script])
        return Result(claim, self.tried, self.held, verdict, self._size, script)


@cache
def _below(options: int) -> Any:
    return strategies.integers(0, options - 1)


def check(
    *claims: Claim,
    cases: int | None = None,
    size: int | None = None,
    seed: int = 0,
    exhaustive: bool = False,
    file: str | Path | None = None,
) -> Results:
    """Try claims on generated theories, or on the knowledge and tables of an `.abl` file.

    Args:
        *claims: What to try.
        cases: About how many cases to try for each claim: by default 120, or 5,000 if exhaustive.
            At random, a third as many more have counts and arithmetic.
        size: The attributes in a case, from 1 to 8: by default 3, or 1 if exhaustive.
        seed: The seed of the random search.
        exhaustive: Try every case up to the size, in order.
        file: Draw the cases from this file.

    Returns:
        A result for each claim. Print them for the table and the counterexamples.

    Raises:
        Error: The size or the number of cases is out of range, or the file cannot be run.

    Example:
        >>> @claim("a formula entails itself")
        ... def reflexivity(case):
        ...     formula = case.formula()
        ...     return case.entails(formula, formula)
        >>> check(reflexivity, exhaustive=True)[0].wording
        'holds on every case up to size 1'
    """
    source: Cases = Case if file is None else UserCases(Path(file))
    size = (EXHAUSTIVE_SIZE if exhaustive else SIZE) if size is None else size
    if not 1 <= size <= MAX_SIZE or (cases is not None and cases < 1):
        raise Error(f"the size is from 1 to {MAX_SIZE}, and the number of cases at least 1")
    results = Results()
    for claim in claims:
        trial, complete = _Trial(claim, source, size), False
        with suppress(_Decided):
            if exhaustive:
                complete = trial.exhaustively(cases or EXHAUSTIVE_CASES)
            else:
                number = max(1, round((cases or CASES) * claim.effort))
                trial.at_random(number, seed)
                trial.has_arithmetic = True
                trial.at_random(number // 3 + 1, seed)
        results.append(trial.result(complete))
    return results
