"""Everything that abslogic raises on purpose."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any, NamedTuple

_SHOWN_WIDTH = 100
_MOST_COMPARED = 500


class Place(NamedTuple):
    """A stretch of one line of input. Lines and columns count from 1."""

    source: str
    line: int
    column: int
    width: int
    text: str

    @classmethod
    def within(cls, source: str, text: str, start: int, end: int) -> Place:
        """The place of `text[start:end]`, cut at the end of its first line."""
        first = text.rfind("\n", 0, start) + 1
        last = text.find("\n", start)
        last = len(text) if last < 0 else last
        line = text.count("\n", 0, start) + 1
        return cls(source, line, start - first + 1, min(end, last) - start, text[first:last])

    def __str__(self) -> str:
        return f"{printable(self.source)}:{self.line}:{self.column}"

    def underlined(self) -> str:
        start = self.column - 1
        skipped = max(0, start - _SHOWN_WIDTH // 2) if len(self.text) > _SHOWN_WIDTH else 0
        shown = self.text[skipped : skipped + _SHOWN_WIDTH].replace("\t", " ")
        start -= skipped
        indent = display_width(printable(shown[:start]))
        width = display_width(printable(shown[start : start + self.width]))
        return f"    {printable(shown)}\n    {' ' * indent}{'^' * max(width, 1)}"


class Error(Exception):
    """A fault in the input, with its place and a hint where they are known.

    `about` is the name or value at fault. Whoever holds the source text uses it to find the place.
    `others` are further faults in the same text, which `is_cut_short` if there may be yet more.
    """

    def __init__(
        self, message: str, *, hint: str = "", about: object = None, place: Place | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.about = about
        self.place = place
        self.others: list[Error] = []
        self.is_cut_short = False

    def __str__(self) -> str:
        lines = [printable(line) for line in self.message.split("\n")]
        if self.place:
            lines[0] = f"{self.place}: {lines[0]}"
            lines.insert(1, self.place.underlined())
        if self.hint:
            lines.append(f"hint: {printable(self.hint)}")
        lines += map(str, self.others)
        if self.is_cut_short:
            lines.append(f"... stopped reading after {len(self.others) + 1} errors")
        return "\n".join(lines)


class ParseError(Error):
    """Text that is not in the language or format it should be in."""


class DataError(Error, ValueError):
    """A file or table that cannot be read, or rows that contradict the knowledge."""


class LimitError(Error):
    """Input past a stated limit of size or nesting."""


class OutOfTime(Error):
    """The time limit passed before there was an answer."""


class PeerError(Error):
    """Another process, a party or a cluster, that cannot be reached or that answers amiss."""


class Caution(UserWarning):
    """Something was accepted that may not be what was meant."""


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around imports that only an extra installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        hint = f'install the extra; in a clone: pip install ".[{extra}]"'
        raise Error(f"this needs {error.name}, which is not installed", hint=hint) from None


def suggest(
    word: object, known: Iterable[str], otherwise: str = "", spell: Callable[[Any], str] = str
) -> str:
    """A hint that offers the known word nearest to `word`."""
    found = nearest(str(word), known)
    return otherwise if found is None else f"did you mean {spell(found)}?"


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    from difflib import get_close_matches

    folded = {candidate.casefold(): candidate for candidate in shortlist(word, list(known))}
    matches = get_close_matches(word.casefold()[:200], folded, n=1, cutoff=cutoff)
    return folded[matches[0]] if matches else None


def shortlist(word: str, known: list[str]) -> list[str]:
    """Of many words, some that one slip could turn into this one, since it spares half a word."""
    if len(known) <= _MOST_COMPARED:
        return known
    word, lengths = word.casefold(), range(len(word) - 1, len(word) + 2)
    start, end = word[: len(word) // 2], word[len(word) // 2 :]
    alike = ((other.casefold(), other) for other in known if len(other) in lengths)
    close = [pair for pair in alike if pair[0].startswith(start) or pair[0].endswith(end)]
    while len(close) > _MOST_COMPARED and start != word:
        start = word[: len(start) + 1]
        close = [pair for pair in close if pair[0].startswith(start)] or close[:_MOST_COMPARED]
    return [other for _, other in close[:_MOST_COMPARED]]


def listing(items: Iterable[Any], most: int = 8, spell: Callable[[Any], str] = str) -> str:
    """`a, b, c and 4 more`."""
    words = list(items)
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(map(spell, words[:most])) + rest


def amount(number: float) -> str:
    """A count or a weight: `1,200`, `98.8889`, `0.000002`."""
    return f"{number:,}" if isinstance(number, int) else f"{Decimal(f'{number:.6g}'):,f}"


def counted(number: float, noun: str) -> str:
    """`1 row`, `1,200 rows`. A float is a sum of fractional weights: `rows of total weight 0.5`."""
    plural = f"{noun}{'es' if noun.endswith('ch') else 's'}"
    if isinstance(number, float):
        return f"{plural} of total weight {amount(number)}"
    return f"{number:,} {noun if number == 1 else plural}"


def printable(text: str) -> str:
    """`text` with control characters spelt out, so that a terminal shows and never obeys them."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def display_width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c)
    )
