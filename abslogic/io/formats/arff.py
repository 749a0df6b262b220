"""Weka's ARFF: typed attributes, and then dense or sparse rows, read as Weka reads them."""

from __future__ import annotations

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abslogic.deadline import Deadline
from abslogic.errors import DataError, LimitError, counted, listing
from abslogic.formula.values import DATE, NUMBER, TEXT, YES_NO, quote, spell_name
from abslogic.io.formats.java_dates import as_regex, read_java_dates
from abslogic.io.inference import SPELLINGS
from abslogic.io.numerals import flags
from abslogic.io.options import Options
from abslogic.io.raw import Raw, line_place
from abslogic.io.registry import TextFormat, register
from abslogic.table.interruptible import checked
from abslogic.table.ordered import FLOAT_INTEGERS

WEIGHT = "instance_weight"
MAX_CELLS = 2**28
# A word, a quoted text, a comment, or else a brace or an unclosed quote. Commas count as spaces.
_TOKEN = re.compile(r"""[^\0- ,'"%{}]+|'(?:[^'\\]+|\\.)*+'|"(?:[^"\\]+|\\.)*+"|%.*|[^\0- ,]""")
_NOT_ONLY_WORDS = re.compile(r"[^\t\n !#$&(-z|~]")
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)")
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v"))
_KINDS = {"numeric": NUMBER, "real": NUMBER, "integer": NUMBER, "string": TEXT, "date": DATE}
_OUTLINE = "it needs @attribute lines, and then @data on a line of its own"
_NUMERAL = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity|nan)$"


class _Attribute(NamedTuple):
    """A nominal attribute has `values`, and a date has a `pattern`."""

    name: str
    kind: str
    values: Sequence[str] | None = None
    pattern: str = "yyyy-MM-dd'T'HH:mm:ss"


def read_arff(source: str, text: str, options: Options, deadline: Deadline) -> Raw:
    return _Reader(source, text, deadline).read()


class _Reader:
    """Gathers the tokens of all rows in one list, and then types them a column at a time."""

    def __init__(self, source: str, text: str, deadline: Deadline) -> None:
        self._source, self._text, self._deadline = source, text, deadline
        self._line = 0
        self._tokens: list[str] = []
        self._row_lines: list[int] = []
        self._dense_rows: list[int] = []
        # Of sparse rows, by attribute: a row and its token in turn. Weights are one more attribute.
        self._sparse: dict[int, list[Any]] = defaultdict(list)

    def read(self) -> Raw:
        lines = self._lines()
        attributes = self._header(lines)
        width = len(attributes)
        for tokens in lines:
            self._add_row(tokens, width)
        size = len(self._row_lines)
        if size * width > MAX_CELLS:
            raise LimitError(
                f"{self._source} has {size * width:,} cells, and ARFF may have {MAX_CELLS:,}",
                hint="keep fewer attributes, or save it as Parquet",
            )
        tokens, arrays = pa.array(self._tokens, pa.large_string()), []
        dense_rows = np.array(self._dense_rows, np.intp)
        for index, attribute in checked(enumerate(attributes), self._deadline):
            cells = tokens.take(np.arange(index, len(tokens), width)).cast(pa.string())
            arrays.append(self._column(attribute, index, dense_rows, cells, _zero(attribute)))
        weight = None
        if width in self._sparse:
            weight = WEIGHT
            while any(weight == attribute.name for attribute in attributes):
                weight += "_"
            attributes.append(_Attribute(weight, NUMBER))
            none = pa.array([], pa.string())
            arrays.append(self._column(attributes[-1], width, dense_rows[:0], none, 1))
        stated = {index: each.kind for index, each in enumerate(attributes) if each.kind != DATE}
        return Raw([each.name for each in attributes], arrays, stated=stated, weight=weight)

    def _fault(self, message: str, hint: str = "") -> DataError:
        return DataError(message, hint=hint, place=line_place(self._source, self._text, self._line))

    def _lines(self) -> Iterator[list[str]]:
        """Yield the tokens of each line that has any. Quoted ones keep their quotes."""
        for line in io.StringIO(self._text, newline=None):
            self._deadline.check()
            self._line += 1
            if not _NOT_ONLY_WORDS.search(line):  # most lines, and several times as fast
                tokens = line.replace(",", " ").split()
            else:
                tokens = _TOKEN.findall(line)
                if tokens and tokens[-1][0] == "%":
                    tokens.pop()
                if "'" in tokens or '"' in tokens:
                    raise self._fault("a quote is not closed", "write such a value as 'it\\'s'")
            if tokens:
                yield tokens

    def _header(self, lines: Iterator[list[str]]) -> list[_Attribute]:
        """Read the attributes, up to the line @data."""
        attributes = []
        for keyword, *rest in lines:
            if keyword.lower() == "@attribute":
                attributes.append(self._attribute([*map(_unquoted, rest), "", ""]))
            elif keyword.lower() == "@data" and attributes and not rest:
                return attributes
            elif keyword.lower() not in ("@relation", "@inputs", "@outputs"):  # the last are KEEL's
                raise self._fault(f"this is not ARFF: {_OUTLINE}")
        raise DataError(f"{self._source} is not ARFF: {_OUTLINE}")

    def _attribute(self, words: list[str]) -> _Attribute:
        name, kind, *rest = words
        if kind == "{" and "}" in rest:
            values = rest[: len(rest) - 1 - rest[::-1].index("}")]
            return _Attribute(name, YES_NO if _is_yes_no(values) else TEXT, values)
        if kind.lower() == "relational":
            raise self._fault(
                f"{spell_name(name)} is a relational attribute, which is not supported",
                "flatten it, as Weka's MultiInstanceToPropositional does, and load it with: scene",
            )
        if kind.lower() not in _KINDS:
            raise self._fault(
                f"{spell_name(name)} has no type that ARFF knows",
                "write numeric, string, date or {VALUE, ...}, and put a name with spaces in quotes",
            )
        attribute = _Attribute(name, _KINDS[kind.lower()])
        if attribute.kind != DATE or not rest[0]:
            return attribute
        try:
            re.compile(as_regex(rest[0]))
        except (ValueError, re.error) as error:
            message = f"cannot read dates as {quote(rest[0])}: {error}"
            raise self._fault(message, "declare the attribute as string") from None
        return attribute._replace(pattern=rest[0])

    def _add_row(self, tokens: list[str], width: int) -> None:
        """Store the tokens of a dense or sparse row, and any weight in braces after them."""
        row = len(self._row_lines)
        self._row_lines.append(self._line)
        if tokens[-1] == "}" and len(tokens) > 3 and tokens[-3] == "{":
            self._sparse[width] += row, tokens[-2]
            del tokens[-3:]
        if tokens[0] != "{":
            if len(tokens) != width:
                cells, attributes = counted(len(tokens), "cell"), counted(width, "attribute")
                hint = "write ? for an unknown cell, and put a value with spaces in quotes"
                raise self._fault(f"this line has {cells}, for {attributes}", hint)
            self._dense_rows.append(row)
            self._tokens += tokens
            return
        if tokens[-1] != "}" or len(tokens) % 2:
            raise self._fault("a sparse row is written {INDEX VALUE, ...}")
        last = -1
        for index, token in zip(tokens[1::2], tokens[2::2]):
            if not (index.isdecimal() and last < int(index) < width):
                raise self._fault(f"the indices of a sparse row must rise from 0 to {width - 1}")
            last = int(index)
            self._sparse[last] += row, token

    def _column(self, attribute: _Attribute, index: int, rows: Any, tokens: Any, zero: Any) -> Any:
        """Type a column from the `tokens` of the dense `rows` and those of the sparse rows.

        A sparse row that leaves the attribute out has `zero`.
        """
        if sparse := self._sparse.get(index):
            rows = np.append(rows, sparse[::2])
            tokens = pa.concat_arrays([tokens, pa.array(sparse[1::2], pa.string())])
        texts = _texts(tokens)
        cells, fault = _typed(attribute, texts)
        if cells.null_count > texts.null_count:
            at = int(np.argmax(flags(cells.is_null()) & flags(texts.is_valid())))
            self._line = self._row_lines[rows[at]]
            raise self._fault(
                f"{spell_name(attribute.name)} has {quote(texts[at].as_py())}, which {fault}",
                "correct it or its @attribute line, or write ? if it is unknown",
            )
        if len(self._dense_rows) == len(self._row_lines) and not sparse:
            return cells
        places = np.full(len(self._row_lines), len(cells))
        places[rows] = np.arange(len(cells))
        return pa.concat_arrays([cells, pa.array([zero]).cast(cells.type)]).take(places)


def _unquoted(token: str) -> str:
    """Take off a token's quotes, and undo its escapes as Java's StreamTokenizer does."""

    def meaning(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code, 8)) if code[0] in "01234567" else _CONTROLS.get(code, code)

    return _ESCAPE.sub(meaning, token[1:-1]) if token[0] in "'\"" else token


def _texts(tokens: Any) -> Any:
    """Unquote an array of tokens. Only a bare ? is unknown."""
    texts = pc.if_else(pc.equal(tokens, "?"), None, tokens)
    if not pc.any(pc.or_(pc.starts_with(tokens, "'"), pc.starts_with(tokens, '"'))).as_py():
        return texts
    encoded = texts.dictionary_encode()
    distinct = list(map(_unquoted, encoded.dictionary.to_pylist()))
    return pa.array(distinct, pa.string()).take(encoded.indices)


def _typed(attribute: _Attribute, texts: Any) -> tuple[Any, str]:
    """Return the cells, with a null for each that does not fit, and the words for that fault."""
    if attribute.kind == NUMBER:
        return _numbers(texts), "is no number"
    if attribute.kind == DATE:
        return read_java_dates(texts, attribute.pattern), f"does not fit {quote(attribute.pattern)}"
    if attribute.values is None:
        return texts, ""
    values = pa.array(attribute.values, pa.string())
    cells = values.take(pc.index_in(texts, values))
    if sorted(attribute.values) == ["0", "1"]:
        cells = cells.cast(pa.int8())
    return cells, f"is not among its values {listing(list(map(quote, attribute.values)))}"


def _numbers(texts: Any) -> Any:
    try:
        numbers = texts.cast(pa.float64())
    except pa.ArrowInvalid:
        texts = pc.utf8_rtrim(pc.utf8_trim_whitespace(texts), "dfDF")  # Java's suffixes
        return pc.if_else(pc.match_substring_regex(texts, _NUMERAL), texts, None).cast(pa.float64())
    if (pc.max(pc.abs(numbers)).as_py() or 0) >= FLOAT_INTEGERS:
        for exact in pa.int64(), pa.decimal128(38):  # so that long keys stay different
            with suppress(pa.ArrowInvalid):
                return texts.cast(exact)
    return numbers


def _zero(attribute: _Attribute) -> Any:
    """Return the value that a sparse row means by leaving the attribute out."""
    if attribute.values:
        return attribute.values[0]
    return None if attribute.kind == TEXT else 0


def _is_yes_no(values: Sequence[str]) -> bool:
    """Tell whether the values are a pair such as {y, n}, or the lone {t} of market baskets."""
    words = sorted(value.lower() for value in values)
    if words in ([], ["f"], ["n"]):
        return False
    return words == ["0", "1"] or any(
        len({spelling[word] for word in words}) == len(words)
        for spelling in SPELLINGS
        if spelling.keys() >= set(words)
    )


register(TextFormat(name="ARFF", suffixes=[".arff"], read=read_arff, in_folders=False))
