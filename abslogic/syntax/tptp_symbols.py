"""Which of TPTP's spellings are one symbol, and what each is called here."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Context, Decimal, DecimalException, Inexact
from fractions import Fraction
from itertools import pairwise

from abslogic.errors import Error, LimitError, ParseError
from abslogic.syntax.lexer import allowed_name
from abslogic.syntax.names import Names
from abslogic.syntax.source import Source, Token

_MAX_DIGITS = 300
_EXACTLY = Context(prec=_MAX_DIGITS, traps=[Inexact])
# Where several kinds of term are spelt alike, the earlier keeps the spelling.
_KINDS = ("NUMBER", "DISTINCT", "DEFINED", "LOWER", "QUOTED", "UPPER")


class Symbols:
    """The symbols of one problem.

    `a` and `'a'` are one, and so are `1/2` and `2/4`. `1`, `'1'` and `"1"` are three, the constant
    `'X'` is no variable, and `p` has nothing to do with `p(a)`.
    """

    def __init__(self, inputs: Iterable[tuple[Source, list[Token]]]) -> None:
        self._predicates, self._terms = Names(), Names()
        terms: dict[str, tuple[Source, Token]] = {}
        for source, tokens in inputs:
            for head, (bracket, term) in zip(tokens[3:], pairwise(tokens[4:])):
                if bracket.text == "(" and head.type in ("LOWER", "QUOTED"):
                    self._predicates.of(word(head), word(head))
                    if term.type in _KINDS:
                        terms.setdefault(term.text, (source, term))
        for source, term in sorted(terms.values(), key=lambda pair: _KINDS.index(pair[1].type)):
            try:
                self.term(term)
            except Error as error:
                error.place = source.place(term)
                raise

    def proposition(self, name: str) -> str:
        return self._predicates.of((name, 0), name, f"{name}/0")

    def term(self, token: Token) -> str:
        if token.type in ("LOWER", "QUOTED"):
            return self._terms.of(word(token), word(token), token.text)
        name = _number(token.text) if token.type == "NUMBER" else token.text
        return self._terms.of((token.type, name), name)


def word(token: Token) -> str:
    """The token's text, without single quotes."""
    if token.type != "QUOTED":
        return token.text
    return allowed_name(re.sub(r"\\(.)", r"\1", token.text[1:-1]))


def _number(text: str) -> str:
    """One spelling for each integer, each rational and each real, which are three sorts."""
    if len(text) > _MAX_DIGITS:
        raise LimitError(f"a number has at most {_MAX_DIGITS} digits")
    if text.lstrip("+-").isdigit():
        return str(int(text))
    try:
        if "/" in text:
            return "{}/{}".format(*Fraction(text).as_integer_ratio())
        real = _EXACTLY.plus(_EXACTLY.normalize(Decimal(text)))  # `plus` turns -0 into 0
    except ZeroDivisionError:
        raise ParseError(f"{text} is no number", hint="a denominator is positive") from None
    except DecimalException:
        raise LimitError(f"the exponent of {text} is too large") from None
    return f"{real}.0" if str(real).lstrip("-").isdigit() else str(real)
