"""Reading TPTP problems in the monadic fragment."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from abslogic.errors import Error, LimitError, ParseError
from abslogic.formula import nodes
from abslogic.formula.nodes import Formula
from abslogic.syntax.grammar import END, Grammar, Stuck
from abslogic.syntax.source import Source, Token, check_include, read_source
from abslogic.syntax.tptp_symbols import Symbols, word

_SKIPPED = r"\s+|%[^\n]*|/\*(?s:.*?)\*/|\ufeff"
_GOALS = ("conjecture", "question")
_ASSUMED = (
    *("axiom", "hypothesis", "definition", "assumption", "lemma", "theorem", "corollary"),
    *("negated_conjecture", "plain"),
)
_FRAGMENT = "abslogic reads predicates of at most one argument, with no functions or equality"


class Annotated(NamedTuple):
    """A formula of a problem, with its name, its role, and the token at which errors point."""

    name: str
    is_goal: bool
    formula: Formula
    source: Source
    token: Token


class _Term(NamedTuple):
    head: Token
    arguments: list[_Term]


class _Include(NamedTuple):
    path: Token
    selection: list[str] | None


def read_tptp(path: Path) -> list[Annotated]:
    """The formulas of a problem, with those of the files that it includes."""
    inputs = list(_inputs(path, ()))
    symbols = Symbols(inputs)
    return [_parse(source, tokens, symbols) for source, tokens in inputs]


def _inputs(path: Path, within: tuple[Path, ...]) -> Iterator[tuple[Source, list[Token]]]:
    """Yield the tokens of each formula, following includes."""
    source = read_source(path)
    chain = check_include(path, within)
    for tokens in _split(source):
        if tokens[0].text != "include":
            yield source, tokens
            continue
        include: _Include = _parse(source, tokens, Symbols([]))
        try:
            included = list(_inputs(_locate(path, word(include.path)), chain))
            names = [word(words[2]) if len(words) > 2 else "" for _, words in included]
            for name in set(include.selection or ()).difference(names):
                raise Error(f"{word(include.path)} has no formula called {name}")
        except Error as error:
            error.place = error.place or source.place(include.path)
            raise
        wanted = set(names if include.selection is None else include.selection)
        yield from (item for item, name in zip(included, names) if name in wanted)


def _locate(including: Path, name: str) -> Path:
    """Beside the file, under $TPTP, or at the root of a library that holds Problems/ABC/file."""
    folder = including.parent
    places = [
        root / name for root in (folder, Path(os.environ.get("TPTP", folder)), folder / "../..")
    ]
    return next(filter(os.path.isfile, places), places[0])


def _split(source: Source) -> Iterator[list[Token]]:
    """The tokens of each input, without its annotations and its full stop."""
    tokens: list[Token] = []
    depth = commas = 0
    for token in _grammar().tokens(source.text):
        if token.type is END and tokens:
            what = "a bracket is never closed" if depth > 0 else "there is no full stop"
            raise ParseError(f"in this formula {what}", place=source.place(tokens[0]))
        depth += (token.text in ("(", "[")) - (token.text in (")", "]"))
        commas += token.text == "," and depth == 1
        if token.text == "." and tokens and (depth <= 0 or commas < 3):
            yield tokens
            tokens, depth, commas = [], 0, 0
        elif token.type is not END and (commas < 3 or depth < 1):
            tokens.append(token)


def _parse(source: Source, tokens: list[Token], symbols: Symbols) -> Any:
    if tokens[0].text in ("tff", "thf", "tcf", "tpi"):
        hint = "only fof and cnf are read"
        raise ParseError(
            f"{tokens[0].text} is not supported", hint=hint, place=source.place(tokens[0])
        )
    grammar = _grammar()
    with _building:
        _builder.begin(source, symbols)
        try:
            return grammar.parse(tokens, "input")
        except Stuck as stuck:
            token = tokens[min(stuck.index, len(tokens) - 1)]
            mixed = token.type == "CONNECTIVE" or token.text in "|&"
            hint = "TPTP needs brackets where connectives meet" if mixed else ""
            message = (
                f"unexpected '{token.text}'" if stuck.index < len(tokens) else "this is unfinished"
            )
            raise ParseError(message, hint=hint, place=source.place(token)) from None
        except LimitError as error:
            error.place = source.place(tokens[0])
            raise


class _Builder:
    """Has a method for each rule of `tptp.lark`, as `builder.Builder` has for the language."""

    def begin(self, source: Source, symbols: Symbols) -> None:
        self._source, self._symbols = source, symbols
        self._free: list[Token] = []

    def _refuse(self, token: Token, what: str) -> ParseError:
        return ParseError(what, hint=_FRAGMENT, place=self._source.place(token))

    names = variables = list

    def name(self, children: list[Token]) -> Token:
        return children[0]

    def include(self, children: list[Any]) -> _Include:
        return _Include(children[0], children[1] and [word(name) for name in children[1]])

    def cnf(self, children: list[Any]) -> Annotated:
        for variable in reversed(dict.fromkeys(map(self._symbols.term, self._free))):
            children[2] = nodes.Forall(variable, children[2])
        self._free = []
        return self.fof(children)

    def fof(self, children: list[Any]) -> Annotated:
        name, role, formula = children
        if self._free:
            place = self._source.place(self._free[0])
            raise ParseError(f"no quantifier binds {self._free[0].text}", place=place)
        if role.text not in (*_GOALS, *_ASSUMED):
            hint = f"the roles are {', '.join((*_GOALS, *_ASSUMED))}"
            place = self._source.place(role)
            raise ParseError(f"the role {role.text} is not supported", hint=hint, place=place)
        return Annotated(word(name), role.text in _GOALS, formula, self._source, name)

    def term(self, children: list[Any]) -> _Term:
        return _Term(children[0], children[1:])

    def equation(self, children: list[Any]) -> Formula:
        raise self._refuse(children[1], f"equality ({children[1].text}) is not supported")

    def atom(self, children: list[_Term]) -> Formula:
        head, arguments = children[0]
        name = word(head)
        if head.text in ("$true", "$false") and not arguments:
            return nodes.Truth(head.text == "$true")
        if head.type not in ("LOWER", "QUOTED"):
            raise self._refuse(head, f"{name} cannot stand as a predicate")
        if not arguments:
            return nodes.Predicate(self._symbols.proposition(name))
        if len(arguments) > 1:
            raise self._refuse(head, f"the predicate {name} has {len(arguments)} arguments")
        term, inner = arguments[0]
        if inner:
            raise self._refuse(term, f"{word(term)} is a function")
        if term.type == "UPPER":
            self._free.append(term)
        return nodes.Predicate(name, self._symbols.term(term))

    def quantified(self, children: list[Any]) -> Formula:
        sign, variables, body = children
        bound, inside = {variable.text for variable in variables}, []
        while self._free and self._free[-1].start > sign.start:
            inside.append(self._free.pop())
        self._free += [token for token in reversed(inside) if token.text not in bound]
        kind = nodes.Forall if sign.text == "!" else nodes.Exists
        for variable in reversed(variables):
            body = kind(self._symbols.term(variable), body)
        return body  # type: ignore[no-any-return]

    def negation(self, children: list[Formula]) -> Formula:
        return ~children[0]

    def conjunction(self, children: list[Formula]) -> Formula:
        return nodes.And(*children)

    def disjunction(self, children: list[Formula]) -> Formula:
        return nodes.Or(*children)

    def binary(self, children: list[Any]) -> Formula:
        left, sign, right = children
        return _BINARY[sign.text](left, right)  # type: ignore[no-any-return]


_BINARY: dict[str, Any] = {
    "<=>": nodes.Iff,
    "<~>": nodes.Xor,
    "=>": nodes.Implies,
    "<=": lambda head, body: body >> head,
    "~|": lambda left, right: ~(left | right),
    "~&": lambda left, right: ~(left & right),
}
_builder = _Builder()
_building = threading.Lock()


@cache
def _grammar() -> Grammar:
    return Grammar("tptp.lark", _builder, ["input"], word="LOWER", skip=_SKIPPED)
