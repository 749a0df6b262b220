"""Names and values that nearly match known ones, and so are probably mistyped."""

from __future__ import annotations

import re
from collections.abc import Iterable

_SHORTEST = 4  # letters; shorter words differ by one letter on purpose
_MOST_COMPARED = 500


class Lexicon:
    """Known words, indexed by their starts and ends, since one edit leaves one of those alone."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self._words: set[str] = set()
        self._folded: dict[str, str] = {}
        self._by_end: dict[tuple[str, int, str], list[str]] = {}
        for word in words:
            self.add(word)

    def add(self, word: str) -> None:
        self._words.add(word)
        folded = _fold(word)
        if folded not in self._folded:
            self._folded[folded] = word
            for key in _ends(folded):
                self._by_end.setdefault(key, []).append(folded)

    def resembling(self, word: str) -> str | None:
        """Find a known word that differs from a new one by letter case, punctuation or one edit."""
        if word in self._words:
            return None
        folded = _fold(word)
        if folded in self._folded or len(word) < _SHORTEST:
            return self._folded.get(folded)
        for key in _ends(folded):
            for other in self._by_end.get(key, ())[:_MOST_COMPARED]:
                if _one_edit_apart(folded, other):
                    return self._folded[other]
        return None


def _fold(word: str) -> str:
    return re.sub(r"[\W_]", "", word.casefold()) or word


def _ends(word: str) -> list[tuple[str, int, str]]:
    """Make two index keys: the digits of a word with its first letters, and with its last."""
    digits, letters = re.sub(r"\D", "", word), re.sub(r"\d", "", word)
    return [(digits, 0, letters[:2]), (digits, 1, letters[-1:])]


def _one_edit_apart(one: str, other: str) -> bool:
    """Tell whether one letter is added, dropped, changed or swapped. `q1` and `q2` do not count."""
    if abs(len(one) - len(other)) > 1:
        return False
    while one and one[:1] == other[:1]:
        one, other = one[1:], other[1:]
    while one and one[-1:] == other[-1:]:
        one, other = one[:-1], other[:-1]
    swapped = len(one) == 2 and one == other[::-1]
    return (swapped or max(len(one), len(other)) == 1) and (one + other).isalpha()
