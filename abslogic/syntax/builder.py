"""What each rule of the grammar builds."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from abslogic.errors import ParseError
from abslogic.formula import nodes
from abslogic.formula.nodes import IT, Formula
from abslogic.formula.rewrite import literal
from abslogic.formula.values import looks_like_variable, spell_name
from abslogic.syntax import lexer
from abslogic.syntax.source import Source, Token

_COMPARATORS = {"==": "=", "=<": "<=", "≠": "!=", "≤": "<=", "≥": ">="}
_OPTIONS = {"with_row_name": "name", "with_columns": "given", "with_rows": "with_rows"}


class _Quoted(str):
    """Text that stood in quotes."""


class Option(NamedTuple):
    """The value of a `with_X` rule."""

    name: str
    value: Any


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
        self.bars: dict[Formula, Token] = {}

    def finish(self) -> None:
        """Refuse a variable that no quantifier has bound."""
        if self._unbound:
            name = self._unbound[0].text
            raise ParseError(
                f"{name} looks like a variable, but no quantifier binds it",
                hint=f"start with 'forall {name}:', or write `{name}` if it names an individual",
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
        return _Quoted(lexer.unquote(children[0].text))

    def code(self, children: list[Token]) -> str:
        return children[0].text

    def number(self, children: list[Token]) -> Any:
        return lexer.read_number(children[0].text)

    def fraction(self, children: list[Any]) -> Fraction:
        if not children[1]:
            raise ParseError("a fraction cannot have 0 below the line", about=0)
        return Fraction(str(children[0])) / Fraction(str(children[1]))

    def date(self, children: list[Token]) -> Any:
        return lexer.read_date(children[0].text)

    def time(self, children: list[Token]) -> Any:
        return lexer.read_time(children[0].text)

    def boolean(self, children: list[Token]) -> bool:
        return children[0].text == "true"

    def truth(self, children: list[Token]) -> Formula:
        return nodes.Truth(self.boolean(children))

    def _subject(self, name: Token, argument: Token | None = None) -> tuple[str, str]:
        """Read an atom's attribute and term, and note them for the checks on quantifiers."""
        if argument is None:
            self._last_bare = name
            return lexer.read_name(name), IT
        if argument.type == "NAME" and looks_like_variable(argument.text):
            self._unbound.append(argument)
        return lexer.read_name(name), lexer.read_name(argument)

    def predicate(self, children: list[Any]) -> Formula:
        return nodes.Predicate(*self._subject(*children))

    def comparison(self, children: list[Any]) -> Formula:
        name, term = self._subject(*children[:-2])
        sign, value = children[-2:]
        operator = _COMPARATORS.get(sign.text, sign.text)
        if isinstance(value, bool) and operator not in ("=", "!="):
            raise ParseError("true and false have no order", place=self._source.place(sign))
        if isinstance(value, _Quoted):
            return nodes.QuotedComparison(name, operator, str(value), term)
        return literal(name, operator, value, term)

    def membership(self, children: list[Any]) -> Formula:
        name, term = self._subject(*children[:-1])
        if any(isinstance(value, bool) for value in children[-1]):
            return nodes.Or(*[literal(name, "=", value, term) for value in children[-1]])
        return nodes.Membership(name, children[-1], term)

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
