"""Statements and formulas from text."""

from __future__ import annotations

import threading
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from abslogic.errors import Error, ParseError, Place
from abslogic.formula.nodes import Formula
from abslogic.formula.relations import Summand
from abslogic.formula.rewrite import unquoted
from abslogic.formula.values import value_text
from abslogic.syntax import lexer, mistakes
from abslogic.syntax.builder import Builder, Declarations
from abslogic.syntax.grammar import END, Grammar, Stuck
from abslogic.syntax.source import Source, Token

MOST_ERRORS = 100

_AFTER_A_NAME = lexer.JOINING | {"COMPARATOR", "_IN", "RPAR", "RBRACE", "PLUS", "MINUS", "TIMES"}

_builder = Builder()
_building = threading.Lock()


class Statement(NamedTuple):
    """One statement: `Engine.<keyword>(*arguments, **options)`, written from `start` to `end`.

    It keeps no tokens, which would take more memory than its formulas.
    """

    keyword: str
    arguments: tuple[Any, ...]
    options: dict[str, Any]
    is_query: bool
    expected: bool | None
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def mentions(self, atom: Formula) -> bool:
        return any(isinstance(part, Formula) and atom in part.walk() for part in self.arguments)

    def place(self, about: object = None) -> Place:
        """Point at the word that spells `about`, or else at the whole statement."""
        tokens = [t._replace(start=self.start + t.start) for t in _significant_tokens(self.text)]
        return _locate(self.source, tokens, about)


@cache
def language() -> Grammar:
    """Load the grammar of the language, once."""
    starts = ["statement", "formula", "formulas", "declaration", "term"]
    return Grammar("abslogic.lark", _builder, starts, word="NAME", skip=lexer.SKIPPED)


def statements(source: Source) -> list[Statement]:
    """Parse a text into statements. If some cannot be parsed, one error tells of them all."""
    parsed: list[Statement] = []
    errors: list[Error] = []
    for tokens in lexer.split(language().tokens(source.text)):
        pending = [tokens]
        while pending:
            if len(errors) == MOST_ERRORS:
                raise _as_one(errors, is_cut_short=True)
            tokens = pending.pop()
            try:
                parsed.append(_statement(source, tokens))
            except Error as error:
                # A line that was left open has swallowed the statements after it.
                if starts := _statement_starts(source, tokens):
                    pending += [tokens[a:b] for a, b in pairwise([0, *starts, len(tokens)])][::-1]
                else:
                    errors.append(error)
    if errors:
        raise _as_one(errors, is_cut_short=False)
    return parsed


def _as_one(errors: list[Error], *, is_cut_short: bool) -> Error:
    errors[0].others, errors[0].is_cut_short = errors[1:], is_cut_short
    return errors[0]


def _statement(source: Source, tokens: list[Token]) -> Statement:
    """Parse the tokens of one statement."""
    call, bars = _parse(source, tokens, "statement")
    last = tokens[-1]
    if len(tokens) > 1 and source.text[last.start - 1] == "\n" and _is_statement(source, last):
        # It reads as an atom too. One that is meant so can be indented.
        raise ParseError(f"{last.text} starts a new statement", place=source.place(last))
    expected, keyword = None, tokens[0].text
    if keyword == "expect":
        expected = tokens[1].type != "_NOT"
        keyword = tokens[1 if expected else 2].text
    if keyword == "prob" and "given" not in call.options and call.arguments[0] in bars:
        raise mistakes.conditional_bar(source, bars[call.arguments[0]])
    arguments, span = tuple(call.arguments), (tokens[0].start, last.end)
    return Statement(keyword, arguments, call.options, call.is_query, expected, source, *span)


def _is_statement(source: Source, word: Token) -> bool:
    """Tell whether a word is a whole statement, as `why` is."""
    try:
        return word.text in _statement_keywords() and bool(_parse(source, [word], "statement"))
    except Error:
        return False


def _statement_starts(source: Source, tokens: list[Token]) -> list[int]:
    """Find the tokens that begin a later line as a statement would, and as no formula can."""
    keywords = _statement_keywords()
    return [
        index
        for index, (token, after) in enumerate(pairwise([*tokens, None]))
        if index
        and token is not None
        and token.text in keywords
        and lexer.starts_line(source, token)
        and (after is None or after.type not in _AFTER_A_NAME or lexer.starts_line(source, after))
    ]


@cache
def _statement_keywords() -> frozenset[str]:
    return frozenset(next_words([])[0])


def next_words(tokens: list[Token]) -> tuple[list[str], bool]:
    """Find the keywords that can follow the start of a statement, and whether a name can."""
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
    pieces = list(lexer.split(language().tokens(text)))
    return bool(pieces) and lexer.is_unfinished(pieces[-1])


def parse(text: str) -> Formula:
    """Parse a formula.

    Args:
        text: One formula, in the syntax of the language.

    Returns:
        The formula.

    Raises:
        ParseError: The text is no formula. The error has the place and a hint.
        LimitError: It nests more than 1,000 levels deep, or has a number that cannot be held.
        Error: `text` is no string.

    Example:
        >>> parse("rain and cold => wet")
        rain & cold -> wet
    """
    return unquoted(parse_as_typed(text))


def parse_as_typed(text: str) -> Formula:
    """As `parse`, but a value that is in quotes stays so."""
    if not isinstance(text, str):
        raise Error(f"expected a formula or its text, not {text!r}")
    formula: Formula = (_remembered if len(text) < 500 else _formula)(text)[0]
    return formula


def parse_outcome(text: str) -> Formula:
    """As `parse_as_typed`, for a `prob` with no `given`, where a `|` on top is refused."""
    if "|" in text and (bar := _formula(text)[1]):
        raise mistakes.conditional_bar(Source("<formula>", text), bar)
    return parse_as_typed(text)


def parse_list(text: str) -> tuple[Formula, ...]:
    """Parse formulas that are separated by commas."""
    return tuple(_formula(text, "formulas")[0]) if "," in text else (parse_as_typed(text),)


def parse_declaration(text: str) -> Declarations:
    """Parse what follows `declare`."""
    return _formula(text, "declaration")[0]  # type: ignore[no-any-return]


def parse_term(text: str) -> list[Summand]:
    """Parse a sum, such as what follows `minimize`."""
    if not isinstance(text, str):
        raise Error(f"expected the text of a sum, not {text!r}")
    return _formula(text, "term")[0]  # type: ignore[no-any-return]


def _formula(text: str, start: str = "formula") -> tuple[Any, Token | None]:
    """Parse a formula or a list of them. Also give the first `|` at the top of a formula, if any."""
    source = Source("<formula>", text)
    tokens = _significant_tokens(text)
    if not tokens:
        raise ParseError("the formula is empty")
    result, bars = _parse(source, tokens, start)
    return result, bars.get(result) if start == "formula" else None


_remembered = lru_cache(maxsize=4096)(_formula)


def _significant_tokens(text: str) -> list[Token]:
    return [t for t in language().tokens(text) if t.text != "\n" and t.type is not END]


def _parse(source: Source, tokens: list[Token], start: str) -> tuple[Any, dict[Formula, Token]]:
    """Parse tokens from the grammar rule `start`. Also give the first `|` of each disjunction."""
    grammar = language()
    with _building:
        try:
            _builder.begin(source)
            result = grammar.parse(tokens, start)
            _builder.finish()
        except Stuck as stuck:
            failure = mistakes.Failure(grammar, source, tokens, stuck, start)
            raise mistakes.explain(failure) from None
        except Error as error:
            error.place = error.place or _locate(source, tokens, error.about)
            raise
        return result, _builder.bars


def _locate(source: Source, tokens: list[Token], about: Any) -> Place:
    """Point at the first token that spells `about` (`Path` means a file name), or at them all."""
    for token in tokens[1:] if about is not None else []:
        quoted = token.type in ("STRING", "QUOTED")
        if about is Path:
            if token.type == "STRING":
                return source.place(token)
        elif (lexer.unquote(token.text) if quoted else token.text) == value_text(about):
            return source.place(token)
    return source.place(tokens[0], tokens[-1])
