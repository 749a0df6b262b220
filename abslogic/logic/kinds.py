"""The types that atoms and relations allow their attributes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import assert_never

from abslogic.errors import Error, listing
from abslogic.formula.arithmetic import is_equation, quantities, quantity_of, signed_summands
from abslogic.formula.flags import as_flag, with_flags
from abslogic.formula.nodes import (
    RELATED,
    At,
    Atom,
    Comparison,
    Day,
    Distinct,
    Formula,
    Linear,
    Membership,
    Missing,
    Predicate,
    Quantity,
    Relation,
    Whole,
)
from abslogic.formula.recursion import fold
from abslogic.formula.relations import Rational
from abslogic.formula.values import DATE, NUMBER, TEXT, YES_NO, Value, is_day, kind_of, spell_name

Kinds = frozenset[str]
ONLY = {kind: frozenset([kind]) for kind in (NUMBER, DATE, TEXT, YES_NO)}
FLAG = ONLY[YES_NO]
ANY = frozenset(ONLY)
# `doors = 2` fits a number and the text "2" alike.
_EQUATED = {kind: frozenset([kind, TEXT]) for kind in (NUMBER, DATE, TEXT)}


def values_of(atom: Atom) -> tuple[Value, ...]:
    """Give the values with which the atom compares its attribute."""
    if isinstance(atom, (Comparison, Membership)):
        return atom.values
    if isinstance(atom, (Predicate, Missing, Whole, Quantity)):
        return ()
    assert_never(atom)


def is_ordering(atom: Atom) -> bool:
    """Tell whether the atom tests with `<`, `<=`, `>` or `>=`."""
    return isinstance(atom, Comparison) and atom.operator not in ("=", "!=")


def has_time(atom: Atom) -> bool:
    """Tell whether the atom compares its attribute with an instant."""
    return datetime in map(type, values_of(atom))


def possible_kinds(atom: Atom) -> Kinds:
    """Give the types that the atom's attribute can have."""
    if isinstance(atom, Predicate):
        return FLAG
    if not isinstance(atom, Comparison | Membership):
        return ONLY[NUMBER] if isinstance(atom, Whole) else ANY
    if isinstance(atom, Membership) or atom.operator in ("=", "!="):
        return frozenset.intersection(*[_EQUATED[kind_of(value)] for value in atom.values])
    if isinstance(atom.value, str):
        name = spell_name(atom.name)
        raise Error(
            f"{atom} needs a number or a date after {atom.operator}",
            hint=f"text has no order until it is declared, as in: declare {name}: {{low < high}}; "
            f"an attribute is written {spell_name(atom.value)}({spell_name(atom.term)}), "
            "and a number with no quotes",
            about=atom.value,
        )
    return ONLY[kind_of(atom.value)]


def allowed_kinds(atom: Atom) -> Kinds:
    """`possible_kinds`, and also yes/no for a comparison such as `vote = y`."""
    if type(atom) is Comparison and type(atom.value) in (int, float) and not 0 <= atom.value <= 1:  # type: ignore[operator]
        return _EQUATED[NUMBER] if atom.operator in ("=", "!=") else ONLY[NUMBER]
    kinds = possible_kinds(atom)
    return kinds if YES_NO in kinds or as_flag(atom) is None else kinds | FLAG


def likeliest(kinds: Kinds) -> str:
    """Choose the type that an attribute is taken to have, where its uses allow several."""
    return next(kind for kind in ONLY if kind in kinds)


def describe(kinds: Kinds) -> str:
    """Name the likeliest of some types, for a message."""
    kind = likeliest(kinds)
    return f"a {kind}" if kind in (NUMBER, DATE) else kind


class TypeClash(Error):
    """An attribute that is used with two types. Whoever knows the other use calls `locate`."""

    def __init__(self, name: str, before: Kinds, here: Kinds, use: object) -> None:
        super().__init__(
            "", hint="an attribute has one type: yes/no, number, date or text", about=name
        )
        self.name, self.before, self.here, self.use = name, before, here, str(use)
        self.locate("elsewhere")

    def locate(self, where: str) -> None:
        self.message = (
            f"{spell_name(self.name)} is {describe(self.before)} {where}, "
            f"but {describe(self.here)} in {self.use}"
        )

    def __reduce__(self) -> tuple[object, ...]:
        return Error, (self.message,), vars(self)


def demands(relation: Relation, kinds_of: Callable[[str], Kinds]) -> dict[str, Kinds]:
    """Narrow the types of a relation's attributes, where that rules out numbers. Refuse a misfit."""
    kinds = {quantity.name: kinds_of(quantity.name) for quantity in quantities(relation)}
    if is_equation(relation):
        return _equated(relation, kinds)
    for name, allowed in kinds.items():
        if allowed == ONLY[TEXT]:
            clash = TypeClash(name, allowed, ONLY[NUMBER], relation)
            clash.hint = "text has no arithmetic, and no order unless it is declared: {low < high}"
            raise clash
    narrowed = {name: k - ONLY[TEXT] for name, k in kinds.items() if NUMBER not in k}
    if isinstance(relation, Linear):
        narrowed |= dict.fromkeys(_implied_dates(relation, kinds), ONLY[DATE])
    return narrowed


def _equated(relation: Relation, kinds: dict[str, Kinds]) -> dict[str, Kinds]:
    common = frozenset.intersection(*kinds.values())
    if NUMBER in common or all(k & {NUMBER, YES_NO} for k in kinds.values()):
        # A yes/no attribute counts as 1 or 0. Only words such as `yes` need the type for that.
        is_flag = FLAG in kinds.values()
        return {name: FLAG for name, k in kinds.items() if is_flag and NUMBER not in k}
    if common:
        return dict.fromkeys(kinds, common)
    typed = [name for name, allowed in kinds.items() if allowed != ANY]
    other = next((name for name in typed if not kinds[name] & kinds[typed[0]]), typed[-1])
    use = f"{relation}, since {spell_name(typed[0])} is"
    raise TypeClash(other, kinds[other], kinds[typed[0]], use)


def _implied_dates(relation: Linear, kinds: dict[str, Kinds]) -> list[str]:
    """Find the attribute that must be a date, since a sum's dates make sense only as differences."""
    weights: dict[str, Rational] = dict.fromkeys(kinds, 0)
    surplus: Rational = 0
    for weight, operand in signed_summands(relation):
        if (quantity := quantity_of(operand)) is not None:
            weights[quantity.name] += weight
        elif not isinstance(operand, Formula):
            surplus += weight
    dates = [name for name in kinds if likeliest(kinds[name]) == DATE]
    surplus += sum(weights[name] for name in dates)
    if not surplus:
        return []
    unsettled = [name for name in kinds if DATE in kinds[name] and name not in dates]
    fitting = [name for name in unsettled if weights[name] == -surplus]
    if len(fitting) == 1:
        return fitting
    if fitting:
        raise Error(
            f"in {relation}, one of {listing(fitting, spell=spell_name)} must be a date",
            hint=f"say which, as in: declare {spell_name(fitting[0])}: date",
            about=fitting[0],
        )
    hint = (
        "a date can be compared with a date, moved by days or taken from a date: end - start > 30"
    )
    if not dates:
        raise Error(f"{relation} compares a date with a number", hint=hint)
    clash = TypeClash(dates[0], ONLY[DATE], ONLY[NUMBER], relation)
    clash.hint = hint
    raise clash


@dataclass(frozen=True)
class Reading:
    """What the types make of formulas. Calling it rewrites one as the solver must see it.

    Attributes:
        flags: The yes/no attributes that are also compared, as in `vote = y` and `3 * rack <= n`.
        dates: The dates among the attributes in relations.
        timed: Those of them that have times of day.
    """

    flags: frozenset[str] = frozenset()
    dates: frozenset[str] = frozenset()
    timed: frozenset[str] = frozenset()

    def __call__(self, formula: Formula) -> Formula:
        if self.flags:
            formula = with_flags(formula, self.flags)
        if self.dates:
            formula = fold(formula, self._by_day, lambda n: None if n.traits & RELATED else n)
        return formula

    def __bool__(self) -> bool:
        return bool(self.flags or self.dates)

    def _by_day(self, node: Formula, parts: list[Formula]) -> Formula:
        """Compare dates by their days, unless all in the relation have times."""
        if not isinstance(node, Linear | Distinct):
            return node.with_parts(parts)
        names = self.dates.intersection(quantity.name for quantity in quantities(node))
        layout = node.layout if isinstance(node, Linear) else ()
        if names <= self.timed and not any(is_day(constant) for _, constant in layout):
            return node.with_parts(parts)
        parts = [self._day(part) for part in parts]
        if isinstance(node, Distinct):
            return Distinct(*parts)
        days = tuple((w, c.date() if isinstance(c, datetime) else c) for w, c in layout)
        return Linear(days, node.operator, node.split, *parts)

    def _day(self, part: Formula) -> Formula:
        quantity = quantity_of(part)
        if quantity is None or quantity.name not in self.dates:
            return part
        day = Day(quantity.name, quantity.term)
        return At(part.time, day) if isinstance(part, At) else day


AS_STATED = Reading()
