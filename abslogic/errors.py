"""Everything that abslogic raises on purpose."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any, NamedTuple
lazy from difflib import get_close_matches

_SHOWN_WIDTH = 100
_MOST_COMPARED = 500


class Place(NamedTuple):
    """A stretch of one line of input. `str()` gives `source:line:column`.

    Attributes:
        source: The file's name, or a label such as `<text>`.
        line: The line's number, from 1.
        column: Where the stretch starts, from 1.
        width: Its length in characters.
        text: The whole line.

    Example:
        >>> print(Place("kb.abl", 2, 6, 4, "know rain"))
        kb.abl:2:6
    """

    source: str
    line: int
    column: int
    width: int
    text: str

    @classmethod
    def within(cls, source: str, text: str, start: int, end: int) -> Place:
        """Locate a slice of a text.

        Args:
            source: The text's name.
            text: The whole text.
            start: The offset at which the slice starts.
            end: The offset at which it ends.

        Returns:
            The place of `text[start:end]`, cut at the end of its first line.

        Example:
            >>> print(Place.within("kb.abl", "know rain", 5, 9))
            kb.abl:1:6
        """
        first = text.rfind("\n", 0, start) + 1
        last = text.find("\n", start)
        last = len(text) if last < 0 else last
        line = text.count("\n", 0, start) + 1
        return cls(source, line, start - first + 1, min(end, last) - start, text[first:last])

    def __str__(self) -> str:
        return f"{printable(self.source)}:{self.line}:{self.column}"

    def underlined(self) -> str:
        """Show the stretch in its line.

        Returns:
            The line, or 100 characters of it, above a line of carets.

        Example:
            >>> Place("kb.abl", 1, 6, 4, "know rain").underlined().splitlines()
            ['    know rain', '         ^^^^']
        """
        start = self.column - 1
        skipped = max(0, start - _SHOWN_WIDTH // 2) if len(self.text) > _SHOWN_WIDTH else 0
        shown = self.text[skipped : skipped + _SHOWN_WIDTH].replace("\t", " ")
        start -= skipped
        indent = display_width(printable(shown[:start]))
        width = display_width(printable(shown[start : start + self.width]))
        return f"    {printable(shown)}\n    {' ' * indent}{'^' * max(width, 1)}"


class Error(Exception):
    """A fault in the input, and the base of all that abslogic raises on purpose.

    `str()` gives the place, the message and the hint. Each argument is also an attribute.

    Args:
        message: What is wrong.
        hint: What to do about it.
        about: The name or value at fault. Whoever holds the source text finds the place by it.
        place: Where the fault is, if that is known.

    Attributes:
        others: Further faults in the same text.
        is_cut_short: Whether reading stopped, so that there may be yet more.

    Example:
        >>> try:
        ...     Engine().run("use birds")
        ... except Error as error:
        ...     print(error.place, error.message)
        <text>:1:5 there is no table called birds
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
    """Text that is not in the language or format it should be in. It has the fields of `Error`.

    Example:
        >>> try:
        ...     Engine().know("rain ->")
        ... except ParseError as error:
        ...     print(error.place.column)
        6
    """


class DataError(Error, ValueError):
    """A file or table that cannot be read, or rows that contradict the knowledge.

    It has the fields of `Error`, and is a `ValueError` too, as scikit-learn expects.

    Example:
        >>> try:
        ...     Engine().load({"a": [1, 2], "b": [1]})
        ... except DataError as error:
        ...     print(isinstance(error, ValueError))
        True
    """


class LimitError(Error):
    """Input past a stated limit of size or nesting. It has the fields of `Error`.

    Example:
        >>> try:
        ...     Engine().know("~" * 5000 + "a")
        ... except LimitError as error:
        ...     print(error.message)
        this formula nests more than 1,000 levels deep
    """


class OutOfTime(Error):
    """The time limit passed before there was an answer. It has the fields of `Error`.

    Example:
        >>> engine = Engine(time_limit=60)
        >>> try:
        ...     holds = engine.entails("a | ~a").holds
        ... except OutOfTime:
        ...     holds = None
        >>> holds
        True
    """


class PeerError(Error):
    """Another process, a party or a cluster, cannot be reached or gives a wrong reply.

    It has the fields of `Error`.

    Example:
        >>> error = PeerError("the party refused the token", hint="set ABSLOGIC_TOKEN")
        >>> print(error)
        the party refused the token
        hint: set ABSLOGIC_TOKEN
    """


class Caution(UserWarning):
    """The category of warnings that something was accepted but may not be what was meant.

    Example:
        >>> import warnings
        >>> engine = Engine()
        >>> engine.know("raining")
        >>> with warnings.catch_warnings(record=True, action="always", category=Caution) as caught:
        ...     answer = engine.entails("rainning")
        >>> caught[0].category.__name__
        'Caution'
    """


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Turn a failed import in the block into an error that names the extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        hint = f'install the extra; in a clone: pip install ".[{extra}]"'
        raise Error(f"this needs {error.name}, which is not installed", hint=hint) from None


def suggest(
    word: object, known: Iterable[str], otherwise: str = "", spell: Callable[[Any], str] = str
) -> str:
    """Write a hint that offers the known word nearest to `word`."""
    match = nearest(str(word), known)
    return otherwise if match is None else f"did you mean {spell(match)}?"


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Find the known word most like this one, ignoring case, if any is `cutoff` alike."""
    folded = {candidate.casefold(): candidate for candidate in shortlist(word, list(known))}
    matches = get_close_matches(word.casefold()[:200], folded, n=1, cutoff=cutoff)
    return folded[matches[0]] if matches else None


def shortlist(word: str, known: list[str]) -> list[str]:
    """Narrow a long list to words that may be one typo away from `word`.

    One typo changes the length by at most 1, and leaves the first or the second half as it was.
    """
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
    """Join the first items, and count the rest: `a, b, c and 4 more`."""
    words = list(items)
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(map(spell, words[:most])) + rest


def amount(number: float) -> str:
    """Spell a count or a weight: `1,200`, `98.8889`, `0.000002`."""
    return f"{number:,}" if isinstance(number, int) else f"{Decimal(f'{number:.6g}'):,f}"


def counted(number: float, noun: str) -> str:
    """Spell a count with its noun: `1 row`, `1,200 rows`, or `rows of total weight 0.5`."""
    plural = f"{noun}{'es' if noun.endswith('ch') else 's'}"
    if isinstance(number, float):
        return f"{plural} of total weight {amount(number)}"
    return f"{number:,} {noun if number == 1 else plural}"


def printable(text: str) -> str:
    """Escape control characters, so that a terminal shows and never obeys them."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def display_width(text: str) -> int:
    """Count the cells that a text takes on a terminal: two for a wide letter, none for an accent."""
    if text.isascii():
        return len(text)
    return sum(
        1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c)
    )
