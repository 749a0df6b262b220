"""What each rule of the grammar builds."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from abslogic.errors import ParseError
from abslogic.formula import nodes
from abslogic.formula.declarations import Domain
from abslogic.formula.nodes import IT, Formula
from abslogic.formula.relations import Summand
from abslogic.formula.rewrite import literal
from abslogic.formula.values import looks_like_variable, spell_name, spell_value
from abslogic.syntax import lexer, sums
from abslogic.syntax.source import Source, Token
from abslogic.syntax.sums import Applied, Quoted, Subject, Term, Timed

_COMPARATORS = {"==": "=", "=<": "<=", "≠": "!=", "≤": "<=", "≥": ">="}
_PROPERTIES = {"missing": nodes.Missing, "whole": nodes.Whole}
_new = tuple.__new__  # quicker than a named tuple's constructor
_OPTIONS = {
    "with_row_name": "name",
    "with_rows": "with_rows",
    "with_goal": "on",
}


class Option(NamedTuple):
    """The value of a `with_X` rule."""

    name: str
    value: Any


class Declarations(NamedTuple):
    """What follows `declare`. In `declare only` there is no domain."""

    names: list[str]
    domain: Domain | None


class Call(NamedTuple):
    """A statement's arguments and options, as its function takes them."""

    arguments: list[Any]
    options: dict[str, Any]
    is_query: bool = False


class Builder:
    """Has a method for each rule of the grammar, which makes the rule's value from its children.

    The parser calls them as it reduces, so no tree is built and nesting costs no recursion.

    Attributes:
        bars: For each disjunction that was written with `|`, the first such token.
    """

    def __init__(self) -> None:
        self.begin(Source("", ""))

    def begin(self, source: Source) -> None:
        """Forget the last parse, and take the source at which errors will point."""
        self._source = source
        self._last_bare: Token | None = None
        self._unbound: list[Token] = []
        self._tightly_bound: set[str] = set()
        self.bars: dict[Formula, Token] = {}

    def finish(self) -> None:
        """Refuse a variable that no quantifier has bound."""
        if self._unbound:
            name = self._unbound[0].text
            raise ParseError(
                f"{name} looks like a variable, but no quantifier binds it",
                hint=f"bracket all that the quantifier speaks of, as in ∀{name}(P({name}) → Q({name}))"
                if name in self._tightly_bound
                else f"start with 'forall {name}:', or write `{name}` if it names an individual",
                place=self._source.place(self._unbound[0]),
            )

    def __getattr__(self, rule: str) -> Callable[[list[Any]], Option]:
        """Build each rule `with_X` as the option X."""
        if not rule.startswith("with_"):
            raise AttributeError(rule)
        name = _OPTIONS.get(rule, rule.removeprefix("with_"))
        return lambda children: Option(name, children[0] if children else True)

    def with_no_unequal(self, children: list[Token]) -> Option:
        if _COMPARATORS.get(children[0].text, children[0].text) != "!=":
            raise ParseError("only != can be left out", place=self._source.place(children[0]))
        return Option("unequal", False)

    def command(self, children: list[Any]) -> Call:
        """Sort a statement's children into arguments and options."""
        call = Call([], {})
        for child in children:
            if not isinstance(child, Option):
                if child is not None:
                    call.arguments.append(child)
            elif child.name not in call.options:
                call.options[child.name] = child.value
            elif isinstance(child.value, list):
                call.options[child.name] += child.value
            else:
                raise ParseError(f"the option {child.name} is given twice", about=child.value)
        return call

    def query(self, children: list[Any]) -> Call:
        return self.command(children)._replace(is_query=True)

    def expectation(self, children: list[Any]) -> Any:
        return children[-1]

    formulas = names = parties = strings = variables = values = list

    def path(self, children: list[Token]) -> Path:
        return Path(lexer.unquote_path(children[0].text))

    def name(self, children: list[Token]) -> str:
        return lexer.read_name(children[0])

    form = name

    def string(self, children: list[Token]) -> str:
        return lexer.unquote(children[0].text)

    def quoted_value(self, children: list[Token]) -> str:
        return Quoted(lexer.unquote(children[0].text))

    def code(self, children: list[Token]) -> str:
        return children[0].text

    def number(self, children: list[Token]) -> Any:
        return lexer.read_number(children[0].text)

    def fraction(self, children: list[Any]) -> Fraction:
        if not children[2]:
            raise ParseError("a fraction cannot have 0 below the line", about=0)
        return Fraction(str(children[0])) / Fraction(str(children[2]))

    def date(self, children: list[Token]) -> Any:
        return lexer.read_date(children[0].text)

    def time(self, children: list[Token]) -> Any:
        return lexer.read_time(children[0].text)

    def boolean(self, children: list[Token]) -> bool:
        return children[0].text in ("true", "⊤")

    def declaration(self, children: list[Any]) -> Declarations:
        return Declarations(*children)

    def named_type(self, children: list[Any]) -> Domain:
        *words, low, high = children
        return Domain.named("".join(word.text for word in words if word), low, high)

    def value_set(self, children: list[Any]) -> Domain:
        return Domain.listed(children[0])

    def ordered_set(self, children: list[Any]) -> Domain:
        for sign in children[1::2]:
            if sign.text != "<":
                place, hint = self._source.place(sign), "as in {small < medium < large}"
                raise ParseError("an ordered set is written with <", hint=hint, place=place)
        return Domain.listed(children[::2], is_ordered=True)

    def applied(self, children: list[Token]) -> Applied:
        name, argument = children
        is_variable = looks_like_variable(argument.text) or argument.text in self._tightly_bound
        if is_variable and argument.type == "NAME":
            self._unbound.append(argument)
        return _new(Applied, (lexer.read_name(name), lexer.read_name(argument)))

    def _attribute(self, subject: Subject) -> tuple[str, str]:
        """Take a subject as an attribute and its term. A bare one may not be under a quantifier."""
        if isinstance(subject, Applied):
            return subject
        self._last_bare = subject
        return lexer.read_name(subject), IT

    def proposition(self, children: list[Any]) -> Formula:
        """Take an operand that stands alone as a formula."""
        operand = children[0]
        if type(operand) is Token or type(operand) is Applied:
            return nodes.Predicate(*self._attribute(operand))
        if isinstance(operand, Timed):
            return nodes.At(operand.time, self.proposition([operand.operand]))
        if isinstance(operand, Formula | bool):
            return nodes.Truth(operand) if isinstance(operand, bool) else operand
        raise ParseError(f"expected a formula before @, not {spell_value(operand)}", about="@")

    def timed(self, children: list[Any]) -> Timed:
        return Timed(*children)

    def negative(self, children: list[Any]) -> list[Term]:
        sign, before = children[0], self._source.text[children[0].start - 1 : children[0].start]
        if before == "<":
            hint = "write: know a & b -> head; for a negative sum, put a space after <"
            place = self._source.place(sign._replace(start=sign.start - 1))
            raise ParseError("a rule is written body first", hint=hint, place=place)
        return sums.scaled(sums.terms(children[1], self._attribute), -1)

    def addition(self, children: list[Any]) -> list[Term]:
        left, right = (sums.terms(side, self._attribute) for side in (children[0], children[-1]))
        left += sums.scaled(right, -1) if children[1:-1] and children[1].type == "MINUS" else right
        return left

    def multiplication(self, children: list[Any]) -> list[Term]:
        left, right = (sums.terms(side, self._attribute) for side in children[::2])
        return sums.product(left, right, children[1])

    def term(self, children: list[Any]) -> list[Summand]:
        return sums.summands(children[0], self._attribute)

    def comparison(self, children: list[Any]) -> Formula:
        """Build a comparison, or a chain of them as their conjunction."""
        left, sign, right = children[:3]
        if type(left) is Token and len(children) == 3:  # most are a name, a sign and a value
            value = lexer.read_name(right) if type(right) is Token and sign.text == "=" else right
            if type(value) in (int, float, str):
                operator = _COMPARATORS.get(sign.text, sign.text)
                return nodes.Comparison(self._attribute(left)[0], operator, value)
        sides, links = children[::2], []
        time = sums.without_last_time(sides)
        for index, sign in enumerate(children[1::2]):
            left, right = sides[index], sides[index + 1]
            operator = _COMPARATORS.get(sign.text, sign.text)
            if operator not in ("=", "!=") and bool in (type(left), type(right)):
                raise ParseError("true and false have no order", place=self._source.place(sign))
            links.append(sums.comparison(left, operator, right, self._attribute))
        formula = nodes.And(*links) if len(links) > 1 else links[0]
        return formula if time is None else nodes.At(time, formula)

    def membership(self, children: list[Any]) -> Formula:
        name, term = self._attribute(children[0])
        if any(isinstance(value, bool) for value in children[-1]):
            return nodes.Or(*[literal(name, "=", value, term) for value in children[-1]])
        return nodes.Membership(name, children[-1], term)

    def has_property(self, children: list[Any]) -> Formula:
        subject, denial, word = children
        if word.text not in _PROPERTIES:
            raise ParseError(
                f"expected 'missing' or 'whole' after is, not '{word.text}'",
                hint=f"a value is compared with =, as in colour = {word.text}",
                place=self._source.place(word),
            )
        atom = _PROPERTIES[word.text](*self._attribute(subject))
        return nodes.Not(atom) if denial else atom

    def denial(self, children: list[Token]) -> bool:
        return True

    def at_most(self, children: list[Any]) -> Formula:
        return nodes.Count("<=", children[0], *children[1])

    def at_least(self, children: list[Any]) -> Formula:
        return nodes.Count(">=", children[0], *children[1])

    def exactly(self, children: list[Any]) -> Formula:
        return nodes.Count("=", children[0], *children[1])

    def distinct(self, children: list[Subject]) -> Formula:
        return nodes.Distinct(*[nodes.Quantity(*self._attribute(child)) for child in children])

    def at(self, children: list[Any]) -> Formula:
        return nodes.At(children[1], children[0])

    def negation(self, children: list[Formula]) -> Formula:
        return nodes.Not(children[0])

    def conjunction(self, children: list[Formula]) -> Formula:
        return nodes.And(*children)

    def junction(self, children: list[Any]) -> Formula:
        """Build a chain of `or` or of `xor`, and refuse one that mixes them."""
        signs = children[1::2]
        exclusive = signs[0].type == "XOR"
        formula = (nodes.Xor if exclusive else nodes.Or)(*children[::2])
        for sign in signs:
            if (sign.type == "XOR") != exclusive:
                raise ParseError(
                    "'or' and 'xor' are mixed",
                    hint="add brackets: (a | b) xor c, or a | (b xor c)",
                    place=self._source.place(sign),
                )
            if sign.type == "BAR":
                self.bars.setdefault(formula, sign)
        return formula

    def implies(self, children: list[Formula]) -> Formula:
        return nodes.Implies(*children)

    def iff(self, children: list[Formula]) -> Formula:
        return nodes.Iff(*children)

    def quantified_tightly(self, children: list[Any]) -> Formula:
        """Build `∀p P(p)`. A later `Q(p)` is outside it, and must not pass as a constant."""
        sign, variable, body = children
        self._tightly_bound.add(variable.text)
        return self.quantified([sign, [lexer.read_name(variable)], body])

    def quantified(self, children: list[Any]) -> Formula:
        word, variables, body = children
        # Whatever was read since the quantifier lies in its body.
        bare = self._last_bare
        if bare is not None and bare.start > word.start:
            raise ParseError(
                f"{bare.text} has no argument, though it stands under a quantifier",
                hint=f"write {bare.text}({spell_name(variables[-1])}), "
                f"or {bare.text}(it) for the case at hand",
                place=self._source.place(bare),
            )
        inside = []
        while self._unbound and self._unbound[-1].start > word.start:
            inside.append(self._unbound.pop())
        self._unbound += [token for token in reversed(inside) if token.text not in variables]
        kind = nodes.Forall if word.text in ("forall", "∀") else nodes.Exists
        for variable in reversed(variables):
            body = kind(variable, body)
        return body  # type: ignore[no-any-return]
