"""A column of text, reduced to its distinct texts, so that each is looked at once."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abslogic.formula.values import quote, spell_name
from abslogic.io import numerals
from abslogic.io.cells import is_text
from abslogic.io.numerals import flags
from abslogic.syntax.lexer import normalized
from abslogic.table.bits import Array
from abslogic.table.codes import look_up, occurrences
from abslogic.table.notation import MISSING, Notation

_FIGURE = "^[^a-zA-Z]{0,3}[0-9\uff10-\uff19]"  # a class such as \pN takes a millisecond to compile
_FIRST_ROWS, _FIRST_TEXTS = 4096, 64


class Texts:
    """A dictionary-encoded column of text.

    Each row is an index into the texts as they were `written`; a null is one past them. `cleaned`
    are those texts trimmed and normalized, and `texts` the ones among them that occur and do not
    mean unknown. Types are tried on `texts`.

    With `tallies`, the array summarizes a larger column. They are two arrays: how many rows each
    cell stands for, and which is the first of them.
    """

    def __init__(
        self,
        name: str,
        array: Any,
        notation: Notation,
        tallies: tuple[Array, Array] | None = None,
    ) -> None:
        self.name, self.notation, self._tallies = name, notation, tallies
        self._may_have_unused = pa.types.is_dictionary(array.type)
        if not self._may_have_unused:
            array = (array if is_text(array.type) else array.cast(pa.string())).dictionary_encode()
        encoded = numerals.unchunked(array)
        self.written, indices = encoded.dictionary.cast(pa.large_string()), encoded.indices
        if indices.null_count:
            indices = indices.cast(pa.int32()).fill_null(len(self.written))
        self.indices = flags(indices)

    def under(self, notation: Notation) -> Texts:
        """Return the same cells, cleaned and told from unknown ones as another notation says."""
        if notation.cleaning == self.notation.cleaning:
            return self
        other = object.__new__(Texts)
        cells = "name", "written", "indices", "_tallies", "_may_have_unused"
        vars(other).update({key: vars(self)[key] for key in cells}, notation=notation)
        return other

    def narrow(self) -> Texts:
        """Shrink the indices to the smallest integer type, and set `nbytes`, for a cache."""
        self.indices = self.indices.astype(np.min_scalar_type(len(self.written)))
        self.nbytes = self.indices.nbytes + 4 * self.written.nbytes
        return self

    @cached_property
    def counts(self) -> Array:
        """The rows that have each of the `written` texts, and then those with a null."""
        if self._tallies is None:
            return occurrences(self.indices, len(self.written) + 1)
        return np.bincount(self.indices, self._tallies[0], len(self.written) + 1).astype(np.int64)

    @cached_property
    def cleaned(self) -> Any:
        texts = self.written.fill_null("")
        if not self.notation.is_verbatim:
            texts = _normalized(pc.utf8_trim_whitespace(texts))
        if not self.notation.is_folded:
            return texts
        words = texts.to_pylist()  # each is spelt as the commonest of its letter cases is
        usual = {words[i].casefold(): words[i] for i in np.argsort(self.counts[:-1], kind="stable")}
        return pa.array([usual[word.casefold()] for word in words], texts.type)

    def _among(self, texts: Any, wanted: Sequence[str]) -> Array:
        return flags(pc.is_in(texts, pa.array(wanted, texts.type)))

    @cached_property
    def absent(self) -> Array:
        """Which of the `written` texts mean unknown, or are categories that no cell has."""
        notation, cleaned = self.notation, self.cleaned
        if notation.missing is not None:
            absent = self._among(cleaned, ["", *map(normalized, notation.missing)])
        elif notation.is_verbatim:
            absent = flags(self.written.is_null())
        else:
            absent = self._among(pc.utf8_lower(cleaned), ["", *map(str.lower, MISSING)])
            absent &= ~self._among(cleaned, notation.kept)
        # Most categories occur in the first rows, which spares counting them all.
        first_rows = self.indices[:_FIRST_ROWS]
        if self._may_have_unused and not np.isin(range(len(absent)), first_rows).all():
            absent = absent | (self.counts[:-1] == 0)
        return absent

    @cached_property
    def texts(self) -> Any:
        return self.cleaned.filter(pa.array(~self.absent))

    def markers(self) -> list[str]:
        """List the texts, such as NA, that occur and are taken for unknown."""
        markers = np.flatnonzero(self.absent & (self.absent.any() and self.counts[:-1] > 0))
        return [text for text in self.cleaned.take(markers).to_pylist() if text]

    def has_nulls(self) -> bool:
        return bool(self.counts[np.append(flags(self.written.is_null()), True)].any())

    @cached_property
    def figures(self) -> Any:
        """The `texts` with full-width digits and signs as plain ones."""
        wide = numerals.has_character(self.texts, "[\uff01-\uff5e]")
        return pc.utf8_normalize(self.texts, "NFKC") if wide else self.texts

    @cached_property
    def _begins_with_figures(self) -> bool:
        # With `re`, since Arrow compiles its pattern anew for each call.
        return any(re.match(_FIGURE, text) for text in self.texts[:_FIRST_TEXTS].to_pylist())

    @cached_property
    def numeric(self) -> dict[str, Array]:
        """For each decimal mark, which `texts` are numbers with it."""
        later = self.texts[_FIRST_TEXTS:]
        if not (self._begins_with_figures or (len(later) and numerals.has(later, _FIGURE))):
            return dict.fromkeys(".,", np.zeros(len(self.texts), bool))
        return {point: numerals.are_numbers(self.figures, point) for point in ".,"}

    @cached_property
    def points(self) -> list[str]:
        """The decimal marks with which every text is a number."""
        if not self._begins_with_figures:
            return []
        tried = self.figures[:_FIRST_TEXTS], self.figures
        return [p for p in ".," if all(numerals.are_numbers(texts, p).all() for texts in tried)]

    @property
    def words(self) -> Array:
        """Which `texts` are no numbers."""
        return ~max(self.numeric.values(), key=np.count_nonzero)

    def may_be_figures(self) -> bool:
        """Whether its first texts suggest numbers or dates."""
        return self._begins_with_figures or self.may_be_dates()

    def may_be_dates(self) -> bool:
        order = self.notation.date_order
        return any(numerals.looks_like_date(text, order) for text in self.texts[:3].to_pylist())

    def matching(self, pattern: str) -> Array:
        """Tell which `texts` have the pattern in them."""
        return flags(pc.match_substring_regex(self.figures, pattern))

    def spread(self, values: Array, unknown: Any) -> Array:
        """Expand one value for each of the `texts` into one for each row."""
        table = np.full(len(self.written) + 1, unknown, values.dtype)
        table[:-1][~self.absent] = values
        return look_up(table, self.indices)

    def rows(self, chosen: Array) -> int:
        """Count the rows that have one of the chosen `texts`."""
        return int(self.counts[:-1][~self.absent][chosen].sum())

    def first_cell(self, chosen: Array) -> str:
        """Describe, for a message, the first cell that has one of the chosen `texts`."""
        row = int(np.argmax(self.spread(chosen, False)))
        number = 1 + (self._tallies[1][row] if self._tallies else row)
        text = self.cleaned[int(self.indices[row])].as_py()
        return f"row {number} of {spell_name(self.name)} has {quote(text)}"


def _normalized(texts: Any) -> Any:
    """Normalize Unicode in Python, since older versions of Arrow never compose accents."""
    whole = numerals.joined(texts, "\n").as_py()
    if whole.isascii() or normalized(whole) == whole:
        return texts
    return pa.array(map(normalized, texts.to_pylist()), texts.type)
