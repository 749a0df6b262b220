"""Where statements end, and what their names, strings and numbers stand for."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time
from decimal import Decimal

from abslogic.errors import LimitError, ParseError
from abslogic.formula.values import Value, canonical
from abslogic.syntax.grammar import END
from abslogic.syntax.source import Source, Token

SKIPPED = r"[^\S\n]+|#[^\n]*|[\ufeff\u200b]"
OPENERS = {"(": ")", "{": "}"}
CLOSERS = frozenset(OPENERS.values())
JOINING = frozenset(["_AND", "OR", "BAR", "XOR", "_IMPLIES", "_IFF", "COMMA"])
_CONTINUING = JOINING | {"_NOT", "PLUS", "MINUS", "TIMES"}
_NOTABLE = frozenset(["\n", "", *OPENERS, *CLOSERS])
_ESCAPE = re.compile(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U00(?:0[0-9a-f]|10)[0-9a-f]{4}|[\\`\"'nrt])")
_MAX_DIGITS = 300


def split(tokens: Iterable[Token]) -> Iterator[list[Token]]:
    """Group tokens into statements. One goes on past an open bracket, a connective or a comma."""
    statement: list[Token] = []
    depth = 0
    for token in tokens:
        text = token.text
        if text not in _NOTABLE:
            statement.append(token)
        elif text in OPENERS or text in CLOSERS:
            depth += 1 if text in OPENERS else -1
            statement.append(token)
        elif statement and (
            token.type is END or (depth <= 0 and statement[-1].type not in _CONTINUING)
        ):
            if statement[-1].text == "." and len(statement) > 1:  # a habit from Prolog
                statement.pop()
            yield statement
            statement, depth = [], 0


def is_unfinished(statement: list[Token]) -> bool:
    depth = sum((token.text in OPENERS) - (token.text in CLOSERS) for token in statement)
    return depth > 0 or statement[-1].type in _CONTINUING


def starts_line(source: Source, token: Token) -> bool:
    return not source.text[source.text.rfind("\n", 0, token.start) + 1 : token.start].strip()


def unquote(text: str) -> str:
    """Read the content of a string, or of a name in backticks."""

    def unescape(match: re.Match[str]) -> str:
        code = match[1]
        if len(code) > 1:
            return chr(int(code[1:], 16))
        return {"n": "\n", "r": "\r", "t": "\t"}.get(code, code)

    return _ESCAPE.sub(unescape, text[1:-1])


def unquote_path(text: str) -> str:
    """As `unquote`, but `"C:\\new"` holds no line break."""
    return re.sub(r"\\([\\\"'])", r"\1", text[1:-1])


def read_name(token: Token) -> str:
    text = normalized(token.text)  # as the titles of columns are
    return allowed_name(unquote(text)) if token.type == "QUOTED" else text


def normalized(text: str) -> str:
    """Give look-alike texts one spelling: accents composed (NFC), and no no-break spaces."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", re.sub("[\u00a0\u2007\u202f]", " ", text))


def allowed_name(name: str) -> str:
    if name.startswith("\0"):  # the engine's own witnesses and variables do
        raise ParseError("a name cannot start with the character NUL", about=name)
    return name


def read_number(text: str) -> Value:
    """Read a number, and refuse one that a float would round."""
    if len(text) > _MAX_DIGITS:
        raise LimitError(f"a number has at most {_MAX_DIGITS} digits", about=text)
    if text.lstrip("+-").isdigit():
        return int(text)
    number = float(text)
    # Rounding would make different numbers equal, and some entailments wrong.
    if not math.isfinite(number) or len(text.lower().partition("e")[2]) > 5:
        raise LimitError(f"{text} is out of the range of numbers", about=text)
    if Decimal(repr(number)) != Decimal(text):
        raise LimitError(
            f"{text} has more digits than a number can hold",
            hint=f"the nearest is {number!r}",
            about=text,
        )
    return canonical(number)


def read_date(text: str) -> Value:
    try:
        return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)
    except ValueError as error:
        raise ParseError(
            f"{text} is not a date: {error}", hint="dates are year-month-day", about=text
        ) from None


def read_time(text: str) -> Value:
    """Read a time of day as seconds since midnight."""
    try:
        clock = time.fromisoformat(text if text[2] == ":" else f"0{text}")
    except ValueError as error:
        raise ParseError(f"{text} is not a time of day: {error}", about=text) from None
    return canonical((datetime.combine(date.min, clock) - datetime.min).total_seconds())
