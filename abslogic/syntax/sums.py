"""The operands of the grammar's sums, and the formulas that comparing them makes."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from fractions import Fraction
from typing import Any, NamedTuple

from abslogic.errors import LimitError, ParseError
from abslogic.formula import nodes
from abslogic.formula.arithmetic import compare, exact, reduced
from abslogic.formula.nodes import IT, TRUE, Formula
from abslogic.formula.relations import Rational, Summand
from abslogic.formula.rewrite import literal
from abslogic.formula.values import MIRRORED, spell_value
from abslogic.syntax.lexer import read_name
from abslogic.syntax.source import Token

_LARGEST_WEIGHT = 10**300


class Quoted(str):
    """Text that stood in quotes."""


class Applied(NamedTuple):
    """A name with a term after it."""

    name: str
    term: str


Subject = Token | Applied  # a bare name is its token, and may yet turn out to be a value


class Timed(NamedTuple):
    """An operand with `@time` after it."""

    operand: Any
    time: int


class Term(NamedTuple):
    """A summand as it was read."""

    weight: Rational
    operand: Formula | date
    time: int | None = None


Resolve = Callable[[Subject], tuple[str, str]]  # takes a subject as an attribute and its term


def terms(operand: Any, resolve: Resolve) -> list[Term]:
    """Read any operand as a sum."""
    if isinstance(operand, list):
        return operand
    if isinstance(operand, Subject):
        return [Term(1, nodes.Quantity(*resolve(operand)))]
    if isinstance(operand, Timed):
        return [terms(operand.operand, resolve)[0]._replace(time=operand.time)]
    if isinstance(operand, str):
        raise ParseError(
            f"{spell_value(operand)} is text, which has no arithmetic",
            hint="a product needs *, and - needs a space on each side: 2 * a - 1",
            about=operand,
        )
    if isinstance(operand, int | float):
        return [Term(exact(+operand), TRUE)]
    return [Term(1, operand)]


def scaled(summed: list[Term], factor: Rational) -> list[Term]:
    """Multiply each term of a sum."""
    result = [term._replace(weight=reduced(term.weight * factor)) for term in summed]
    if any(max(abs(w.numerator), w.denominator) >= _LARGEST_WEIGHT for w, _, _ in result):
        raise LimitError("a factor has at most 300 digits")
    return result


def product(left: list[Term], right: list[Term], sign: Token) -> list[Term]:
    """Multiply or divide two sums, of which one must be a number."""
    factor, is_division = _number(right), sign.type == "SLASH"
    if factor is None and not is_division and (other := _number(left)) is not None:
        return scaled(right, other)
    if factor is None:
        raise ParseError(
            f"this {'quotient' if is_division else 'product'} is not linear, so it cannot be decided",
            hint="one side must be a number; multiply out a ratio: a / b > 2 is a > 2 * b if b > 0"
            if is_division
            else "one side must be a number; for a conjunction write &",
            about=sign.text,
        )
    if is_division and not factor:
        raise ParseError("this divides by 0", about=sign.text)
    *rest, last = scaled(left, 1 / Fraction(factor) if is_division else factor)
    return [*rest, last._replace(time=right[-1].time or last.time)]


def _number(summed: list[Term]) -> Rational | None:
    is_constant = all(term.operand is TRUE for term in summed)
    return sum(term.weight for term in summed) if is_constant else None


def without_last_time(sides: list[Any]) -> int | None:
    """Take a time off the end of a comparison, if no other operand has one, and return it."""
    last, earlier = sides[-1], sides[:-1]
    if isinstance(last, Timed):
        time, untimed = last.time, last.operand
    elif isinstance(last, list) and last[-1].time is not None:
        time, untimed = last[-1].time, [*last[:-1], last[-1]._replace(time=None)]
    else:
        return None
    for side in *earlier, untimed:
        if isinstance(side, Timed) or (isinstance(side, list) and any(t.time for t in side)):
            return None
    sides[-1] = untimed
    return time


def comparison(left: Any, operator: str, right: Any, resolve: Resolve) -> Formula:
    """Make the formula for two operands with a sign between them."""
    if isinstance(left, str | bool) and isinstance(right, Subject):
        left, operator, right = right, MIRRORED[operator], left
    is_word = type(right) is Token
    is_equated = is_word and operator in ("=", "!=")
    if isinstance(left, Timed) and (is_equated or isinstance(right, str | int | float | date)):
        return nodes.At(left.time, comparison(left.operand, operator, right, resolve))
    if isinstance(left, Subject):
        if is_word and (operator in ("=", "!=") or getattr(left, "term", IT) != IT):
            right = read_name(right)  # a value, until the engine sees that it is an attribute
        if isinstance(right, str | int | float | date):
            name, term = resolve(left)
            if isinstance(right, Quoted):
                return nodes.QuotedComparison(name, operator, str(right), term)
            return literal(name, operator, right, term)
    return compare(summands(left, resolve), operator, summands(right, resolve))


def summands(operand: Any, resolve: Resolve) -> list[Summand]:
    """Finish reading a sum."""
    result = []
    for weight, part, time in terms(operand, resolve):
        if time is not None and (isinstance(part, date) or part is TRUE):
            hint = "give a time to each attribute, or to the whole: a@2 - a@1 > 3, a + b > 3 @2"
            raise ParseError("a constant has no time", hint=hint, about="@")
        result.append(Summand(weight, part if time is None else nodes.At(time, part)))  # type: ignore[arg-type]
    return result
