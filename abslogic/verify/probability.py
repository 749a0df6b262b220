"""The claims of Kido's two papers, and the bridge to induction."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from math import prod

lazy import sympy

from abslogic.formula import TRUE, And, At, Formula
from abslogic.formula.rewrite import negate
from abslogic.verify.cases import Case
from abslogic.verify.checking import claim
from abslogic.verify.transcript import Example

_ABSTRACTION, _TEMPORAL = "Kido, abstraction", "Kido, temporal"


def _observed(case: Case) -> list[Example]:
    """State a table with no unknown cells, and draw later formulas from its columns alone."""
    examples = case.theory(total=True)
    case.atoms = case.atoms[: case.size]
    return examples


def _valuations(case: Case) -> list[Formula]:
    return [And(*parts) for parts in product(*[(atom, negate(atom)) for atom in case.atoms[:4]])]


def _every_valuation(case: Case) -> None:
    case.atoms = case.atoms[:4]
    valuations = _valuations(case)
    repeated = [*valuations, *case.several(lambda: case.choice(valuations), case.size - 1)]
    case.table("everything", [Example(valuation, True, case.target) for valuation in repeated])


@claim("at mu = 1 Kolmogorov's axioms hold", _ABSTRACTION)
def kolmogorov(case: Case) -> bool:
    _observed(case)
    one, other, given = case.formula(), case.formula(case.size - 1), case.several(case.literal, 1)
    case.assume(case.prob(TRUE, *given) is not None)
    first, second = case.prob(one, *given), case.prob(other & ~one, *given)
    return bool(
        min(first, second) >= 0
        and case.prob(one | ~one, *given) == 1
        and case.prob(one | other, *given) == first + second
    )


@claim("valuations get their maximum-likelihood shares", _ABSTRACTION, effort=0.7)
def maximum_likelihood(case: Case) -> bool:
    # The relative frequencies are the one maximum of the multinomial likelihood.
    examples = _observed(case)
    return all(
        case.prob(valuation) == Fraction(len(case.covered(valuation, examples)), len(examples))
        for valuation in _valuations(case)
    )


@claim("with all valuations seen, probability 1 is entailment", _ABSTRACTION)
def entailment(case: Case) -> bool:
    _every_valuation(case)
    formula, given = case.formula(), case.several(lambda: case.formula(case.size // 2), case.size)
    value = case.prob(formula, *given)
    if value is None:
        return case.entails(~TRUE, *given)
    return bool(value == 1) == case.entails(formula, *given)


@claim("there, probability 1 as mu -> 1 is follows", _ABSTRACTION)
def paraconsistency(case: Case) -> bool:
    _every_valuation(case)
    given = case.several(lambda: case.formula(case.size // 3), 2 * case.size, 1)
    formula = case.formula(1)
    return bool(case.prob(formula, *given, mu="limit") == 1) == case.follows(formula, *given)


def _by_definition(
    case: Case,
    examples: Sequence[Example],
    formula: Formula,
    given: Sequence[Formula],
    mu: Fraction,
) -> Fraction:
    def likelihood(part: Formula, example: Example) -> Fraction:
        return mu if case.covered(part, [example]) else 1 - mu

    weights = [prod(likelihood(part, example) for part in given) for example in examples]
    true = sum(w * likelihood(formula, e) for w, e in zip(weights, examples))
    return true / Fraction(sum(weights))


@claim("limit and each mu are values of the symbolic answer", _TEMPORAL, effort=0.5)
def limit(case: Case) -> bool:

    examples = _observed(case)
    formula, given = case.formula(case.size // 2), case.several(case.literal, case.size + 1)
    expression, mu = sympy.cancel(case.prob(formula, *given, mu="symbolic")), sympy.Symbol("mu")
    noisy = _by_definition(case, examples, formula, given, Fraction(3, 4))
    at_limit, at_mu = case.prob(formula, *given, mu="limit"), case.prob(formula, *given, mu=0.75)
    symbolic = expression.subs(mu, 1), expression.subs(mu, sympy.Rational(3, 4))
    return bool(symbolic == (at_limit, at_mu) and at_mu == noisy)


@claim("time queries are maximum-likelihood Markov chains", _TEMPORAL)
def markov(case: Case) -> bool:
    case.knowledge()
    rows = case.table("walk", case.sequence(), timed=True)
    state = case.choice(case.atoms[: case.size])
    order = case.choice(range(1, min(case.size, 2) + 1))
    states = [bool(case.covered(state, [row])) for row in rows]
    runs = Counter(tuple(states[start : start + order + 1]) for start in range(len(rows) - order))
    past = tuple(case.choice([True, False]) for _ in range(order))
    given = [At(time, state if was else negate(state)) for time, was in enumerate(past, start=1)]
    seen = runs[*past, True] + runs[*past, False]
    expected = Fraction(runs[*past, True], seen) if seen else None
    return bool(case.prob(At(order + 1, state), *given) == expected)


def _with_settled_target(case: Case) -> list[Example]:
    """State complete rows, and one more with no target cell, which a rule in K settles."""
    examples, row = _observed(case), case.example(total=True)
    if all(e.cell is row.cell for e in case.covered(row.description, examples)):
        case.know(row.description >> row.cell)
        case.add(row._replace(cell=TRUE))
    return examples


@claim("derivable means probability 1", "both papers")
def bridge(case: Case) -> bool:
    examples = _with_settled_target(case) if case.choice([False, True]) else case.theory()
    body = case.formula(1)
    case.assume(case.covered(body, examples))
    return case.derivable(body) == bool(case.prob(case.target, body) == 1)


CLAIMS = [kolmogorov, maximum_likelihood, entailment, paraconsistency, limit, markov, bridge]
