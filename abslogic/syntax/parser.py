"""Statements and formulas from text."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from abslogic.errors import Error, ParseError, Place
from abslogic.formula.nodes import Formula
from abslogic.formula.values import value_text
from abslogic.syntax import lexer, mistakes
from abslogic.syntax.builder import Builder
from abslogic.syntax.grammar import END, Grammar, Stuck
from abslogic.syntax.source import Source, Token

_builder = Builder()
_building = threading.Lock()


class Statement(NamedTuple):
    """One statement: `Engine.<keyword>(*arguments, **options)`, and where it was written."""

    keyword: str
    arguments: list[Any]
    options: dict[str, Any]
    is_query: bool
    expected: bool | None
    source: Source
    tokens: list[Token]

    @property
    def text(self) -> str:
        last = self.tokens[-1]
        return self.source.text[self.tokens[0].start : last.start + len(last.text)]

    def place(self, about: object = None) -> Place:
        return _locate(self.source, self.tokens, about)


@cache
def language() -> Grammar:
    starts = ["statement", "formula", "formulas"]
    return Grammar("abslogic.lark", _builder, starts, word="NAME", skip=lexer.SKIPPED)


def statements(source: Source) -> Iterator[Statement]:
    """The statements of a text, each parsed when it is reached."""
    for tokens in lexer.split(language().tokens(source.text)):
        call, bars = _parse(source, tokens, "statement")
        expected, keyword = None, tokens[0].text
        if keyword == "expect":
            expected = tokens[1].type != "_NOT"
            keyword = tokens[1 if expected else 2].text
        if keyword == "prob" and "given" not in call.options and call.arguments[0] in bars:
            raise mistakes.conditional_bar(source, bars[call.arguments[0]])
        yield Statement(
            keyword, call.arguments, call.options, call.is_query, expected, source, tokens
        )


def next_words(tokens: list[Token]) -> tuple[list[str], bool]:
    """The keywords that can follow the start of a statement, and whether a name can."""
    grammar = language()

    def accepts(word: str, kind: str) -> bool:
        # Tried, since a state's lookahead is wider than what can really follow.
        with _building:
            try:
                _builder.begin(Source("", ""))
                grammar.parse([*tokens, Token(kind, word, 0), Token("", "", 0)], "statement")
            except Stuck as stuck:
                return stuck.index > len(tokens)
            except Error:
                pass
        return False

    takes_name = accepts("name", "NAME")
    words = {**dict.fromkeys(grammar.keywords(set(grammar.spellings)), "NAME"), "given": "_GIVEN"}
    return [w for w, kind in words.items() if not takes_name and accepts(w, kind)], takes_name


def is_unfinished(text: str) -> bool:
    """Whether the last statement of `text` goes on in a next line."""
    found = list(lexer.split(language().tokens(text)))
    return bool(found) and lexer.is_unfinished(found[-1])


def parse(text: str) -> Formula:
    """The formula that `text` spells.

    >>> parse("rain and cold => wet")
    rain & cold -> wet
    """
    if not isinstance(text, str):
        raise Error(f"expected a formula or its text, not {text!r}")
    formula: Formula = (_remembered if len(text) < 500 else _formula)(text)[0]
    return formula


def parse_outcome(text: str) -> Formula:
    """As `parse`, for a `prob` with no `given`, where a `|` on top is refused."""
    if "|" in text and (bar := _formula(text)[1]):
        raise mistakes.conditional_bar(Source("<formula>", text), bar)
    return parse(text)


def parse_list(text: str) -> tuple[Formula, ...]:
    """The formulas of a text in which commas part them."""
    return tuple(_formula(text, "formulas")[0]) if "," in text else (parse(text),)


def _formula(text: str, start: str = "formula") -> tuple[Any, Token | None]:
    source = Source("<formula>", text)
    tokens = [t for t in language().tokens(text) if t.text != "\n" and t.type is not END]
    if not tokens:
        raise ParseError("the formula is empty")
    result, bars = _parse(source, tokens, start)
    return result, bars.get(result) if start == "formula" else None


_remembered = lru_cache(maxsize=4096)(_formula)


def _parse(source: Source, tokens: list[Token], start: str) -> tuple[Any, dict[Formula, Token]]:
    grammar = language()
    with _building:
        try:
            _builder.begin(source)
            result = grammar.parse(tokens, start)
            _builder.finish()
        except Stuck as stuck:
            statement = start == "statement"
            raise mistakes.explain(grammar, source, tokens, stuck, statement=statement) from None
        except Error as error:
            error.place = error.place or _locate(source, tokens, error.about)
            raise
        return result, _builder.bars


def _locate(source: Source, tokens: list[Token], about: Any) -> Place:
    """The first token that spells `about` (`Path` stands for a file name), else the statement."""
    for token in tokens[1:] if about is not None else []:
        quoted = token.type in ("STRING", "QUOTED")
        if about is Path:
            if token.type == "STRING":
                return source.place(token)
        elif (lexer.unquote(token.text) if quoted else token.text) == value_text(about):
            return source.place(token)
    return source.place(tokens[0], tokens[-1])
