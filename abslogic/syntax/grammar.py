"""A grammar file as a lexer and an LALR parser."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from lark import Lark
from lark.grammar import Rule
from lark.parsers.lalr_analysis import Shift

from abslogic.syntax.source import Token

_PACKAGE = Path(__file__).parent.parent
END, UNKNOWN = "$END", "UNKNOWN"
_REMEMBERED_LEXEMES = 100_000


class Stuck(Exception):
    """The parser cannot take the token at `index`, which is past the last one at the end."""

    def __init__(self, index: int, expected: set[str]) -> None:
        self.index = index
        self.expected = expected


class Grammar:
    """A lexer and an LALR(1) parser for one grammar file.

    lark builds the tables. The lexer is one regular expression made of the grammar's terminals, so
    that no keyword matches part of a name.

    Args:
        file: The name of a file in `grammar/`.
        builder: Has a method for each rule, which makes the rule's value from its children.
        starts: The rules at which a parse can start.
        word: The terminal for names. A keyword is lexed as one, and told apart by its context.
        skip: A regular expression for what lies between tokens.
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
        # These tables are lark's internals, which is why pyproject.toml pins lark. Its public
        # `InteractiveParser.feed_token` in place of `parse` below loads K about 40% more slowly.
        tables = lark.parse_interactive("", starts[0]).parser_state.parse_conf
        self._ends = tables.parse_table.end_states
        self._starts = tables.parse_table.start_states
        reductions = {
            rule: _reduction(rule, build)
            for rule, build in tables.callbacks.items()
            if isinstance(rule, Rule)
        }
        # For each state and symbol: the next state, or a reduction as a tuple.
        self._actions: dict[Any, dict[str, Any]] = {
            state: {
                str(kind): to if act is Shift else reductions[to] for kind, (act, to) in row.items()
            }
            for state, row in tables.states.items()
        }
        # The state after a reduction, past the rules that only pass their child on.
        self._gotos: dict[tuple[Any, str, str], Any] = {}
        self._following: dict[str, set[str]] = {}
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
        """Split a text into tokens, the last of which is END. What no terminal matches is UNKNOWN."""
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
        """List the keywords among some types of token."""
        return sorted(word for word, kind in self._keywords.items() if kind in types)

    def parse(self, tokens: Sequence[Token], start: str) -> Any:
        """Run the shift-reduce loop, and return what the builder makes. Raise `Stuck` on failure."""
        actions, gotos, keywords, word = self._actions, self._gotos, self._keywords, self._word
        states: list[Any] = [self._starts[start]]
        values: list[Any] = []
        for index, token in enumerate((*tokens, _END)):
            kind, row = token.type, actions[states[-1]]
            if token.text in keywords:
                keyword = keywords[token.text]
                if word not in row or (keyword in row and self._opens(keyword, tokens, index + 1)):
                    kind = keyword
            while type(action := row.get(kind)) is tuple:
                size, build, origin = action
                if build is None:
                    states.pop()
                else:
                    first = len(values) - size
                    values[first:] = [build(values[first:])]
                    del states[first + 1 :]
                step = states[-1], origin, kind
                state = gotos.get(step)
                states.append(self._goto(*step) if state is None else state)
                if kind is END and states[-1] == self._ends[start]:
                    return values[0]
                row = actions[states[-1]]
            if action is None:
                raise Stuck(index, {name for name in row if name.isupper()})
            states.append(action)
            values.append(token)
        raise AssertionError("the end of the input is never shifted")

    def _goto(self, below: Any, origin: str, kind: str) -> Any:
        """Find the state after a reduction to `origin`, where a token of this type comes next."""
        state = self._actions[below][origin]
        while type(action := self._actions[state].get(kind)) is tuple and action[1] is None:
            state = self._actions[below][action[2]]
        self._gotos[below, origin, kind] = state
        return state

    def _opens(self, keyword: str, tokens: Sequence[Token], after: int) -> bool:
        """Whether a word that could be a name is a keyword, as only that fits the token after it."""
        if after >= len(tokens):
            return False
        kind = self._keywords.get(tokens[after].text) or tokens[after].type
        if kind not in ("NUMBER", "LBRACE") and tokens[after].text not in self._keywords:
            return False
        return kind in self._followers(keyword)

    def _followers(self, keyword: str) -> set[str]:
        """Find the types of token that can come right after a keyword."""
        if keyword not in self._following:
            shifts = {row.get(keyword) for row in self._actions.values()} & self._actions.keys()
            self._following[keyword] = {kind for state in shifts for kind in self._actions[state]}
        return self._following[keyword]


def _reduction(rule: Rule, build: Any) -> tuple[int, Any, str]:
    """Give a rule's length, builder and name. One that only passes its child on needs no builder."""
    first = rule.expansion[0] if len(rule.expansion) == 1 else None
    passing = first and rule.options.expand1 and not rule.alias and not first.name.startswith("_")
    return len(rule.expansion), None if passing else build, str(rule.origin.name)


_END = Token(END, "", 0)
