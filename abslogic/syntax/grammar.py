"""A grammar file as a lexer and an LALR parser."""

from __future__ import annotations

import logging
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from lark import Lark, UnexpectedToken
from lark.parsers.lalr_parser_state import ParserState

from abslogic.syntax.source import Token

_PACKAGE = Path(__file__).parent.parent
END, UNKNOWN = "$END", "UNKNOWN"
_REMEMBERED_LEXEMES = 100_000

logging.getLogger("lark").setLevel(logging.CRITICAL)


class Stuck(Exception):
    """The parser cannot take the token at `index`, which is past the last one at the end."""

    def __init__(self, index: int, expected: set[str]) -> None:
        self.index = index
        self.expected = expected


class Grammar:
    """lark's tables, fed from one regular expression built from the grammar's own terminals.

    That is several times quicker than lark's lexers, and no keyword matches part of a name.
    """

    def __init__(
        self, file: str, builder: object, starts: list[str], *, word: str, skip: str
    ) -> None:
        # A wheel holds the grammar inside the package, and a checkout beside it.
        places = (folder / "grammar" / file for folder in (_PACKAGE, _PACKAGE.parent))
        text = next(filter(Path.exists, places)).read_text(encoding="utf-8")
        # The tables are kept with the bytecode, which is trusted as much.
        cache = Path(__file__).parent / "__pycache__" / f"{file}.{sys.implementation.cache_tag}"
        lark = Lark(
            text, parser="lalr", lexer="basic", start=starts, transformer=builder, cache=str(cache)
        )
        self._configurations = {
            start: lark.parse_interactive("", start).parser_state.parse_conf for start in starts
        }
        terminals = sorted(lark.terminals, key=lambda t: (-t.priority, -t.pattern.max_width))
        patterns = {t.name: t.pattern.to_regexp() for t in terminals}
        self.spellings = {t.name: t.pattern.value for t in terminals if t.pattern.type == "str"}
        self._word = word
        self._keywords = {
            t.pattern.value: t.name
            for t in terminals
            if t.name in self.spellings and not t.priority and t.pattern.value[0].isalpha()
        }
        for name in self._keywords.values():
            del patterns[name]
        self._classifier = re.compile("|".join(f"(?P<{n}>{p})" for n, p in patterns.items()))
        lexeme = "|".join([patterns.pop(word), *patterns.values()])
        self._lexeme = re.compile(rf"(?:{skip})*+({lexeme}|(?s:.)|\Z)")
        self._types: dict[str, str] = {"": END}

    def tokens(self, text: str) -> Iterator[Token]:
        """The tokens of `text`, closed by an END. What no terminal matches is UNKNOWN."""
        types, make = self._types, tuple.__new__
        for match in self._lexeme.finditer(text):
            lexeme = match[1]
            kind = types.get(lexeme) or self._classify(lexeme)
            yield make(Token, (kind, lexeme, match.start(1)))
            if kind is END:
                return

    def _classify(self, lexeme: str) -> str:
        match = self._classifier.fullmatch(lexeme)
        kind = match.lastgroup if match and match.lastgroup else UNKNOWN
        if len(self._types) < _REMEMBERED_LEXEMES:
            self._types[lexeme] = kind
        return kind

    def keywords(self, types: set[str]) -> list[str]:
        return sorted(word for word, kind in self._keywords.items() if kind in types)

    def parse(self, tokens: Sequence[Token], start: str) -> Any:
        configuration = self._configurations[start]
        state: Any = ParserState(configuration, None)  # type: ignore[arg-type]
        actions, stack, feed = configuration.states, state.state_stack, state.feed_token
        keywords, word = self._keywords, self._word
        index = 0
        try:
            for token in tokens:
                if token.text in keywords and word not in actions[stack[-1]]:
                    token = Token(keywords[token.text], token.text, token.start)
                feed(token)
                index += 1
            return feed(_END, True)
        except UnexpectedToken as error:
            raise Stuck(index, set(error.expected)) from None


_END = Token(END, "", 0)
