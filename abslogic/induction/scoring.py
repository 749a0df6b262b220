"""`predict ... on`: a theory's value, probability and rule for each row of a table."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from abslogic.answer import Answer
from abslogic.formula.values import value_text
from abslogic.induction.row_predictions import RowPredictions
from abslogic.induction.shares import probability
from abslogic.induction.verdicts import RowVerdicts
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.codes import look_up
from abslogic.table.ordered import DAY, OrderedColumn
from abslogic.table.table import Table


@dataclass(frozen=True, repr=False, eq=False)
class Predictions(Answer):
    """The answer to `predict THEORY on TABLE`. Its rows are in the order of the file.

    Attributes:
        values: Each row's value or, for a literal, whether it holds. None if nothing gives one.
        probabilities: The probability that each value is right, or None if the theory lacks the counts.
        rows: The number of rows, whatever their weights.
        undecided: How many have no value.
        unjudged: How many lack a cell that a rule for another value needs.

    Example:
        >>> engine = Engine()
        >>> _ = engine.load({"rain": [True, False], "wet": [True, False]})
        >>> learned = engine.induce("wet")
        >>> _ = engine.load({"rain": [False, True, None]}, name="week")
        >>> answer = engine.predict(learned, on="week")
        >>> answer.values, answer.probabilities
        ([False, True, None], [0.75, 0.75, None])
    """

    query = "predict"
    fields: ClassVar[tuple[str, ...]] = ("values", "probabilities", "rows", "undecided", "unjudged")
    views = "prediction"

    scored: RowPredictions

    @property
    def rows(self) -> int:
        return self.scored.table.size

    @cached_property
    def unjudged(self) -> int:
        with self.scored.evaluator.background.deadline:
            return bits.count(self.scored.unjudged)

    @cached_property
    def _file_order(self) -> Array | None:
        """The rows in the order of the file, if a role has put them in another."""
        table = self.scored.table
        if not table.roles.keys() & {"time", "sequence", "scene"}:
            return None
        return np.argsort(table.numbered(np.arange(table.size)), kind="stable")

    def _in_file_order(self, cells: Array) -> Array:
        return cells if self._file_order is None else cells[self._file_order]

    @abstractmethod
    def _columns(self) -> dict[str, pa.Array]:
        """Give the columns between the row's id and `unjudged`."""

    def to_arrow(self) -> pa.Table:
        """Convert to an Arrow table, with no loop over the rows.

        Returns:
            For each row its id, or else its number as `row`, and its `prediction`, `probability`,
            `points` if it is scored, `rule`, and whether it is `unjudged`. Texts are dictionary-encoded.

        Example:
            >>> engine = Engine()
            >>> _ = engine.load({"rain": [True, False], "wet": [True, False]}, name="days")
            >>> engine.predict(engine.induce("wet"), on="days").to_arrow()["rule"].to_pylist()
            ['rain -> wet', 'otherwise ~wet']
        """
        table = self.scored.table
        name = table.roles.get("id", "row")
        with self.scored.evaluator.background.deadline:
            labels = _labels(table)
            flags = pa.chunked_array(table.map(_flags, table, self.scored.unjudged), pa.bool_())
        if self._file_order is not None:
            labels, flags = labels.take(self._file_order), flags.take(self._file_order)
        columns = self._columns() | {"unjudged": flags}
        return pa.table({"row" if name in columns else name: labels} | columns)

    def to_frame(self) -> Any:
        """Convert to a pandas data frame.

        Returns:
            The columns of `to_arrow`.

        Example:
            >>> engine = Engine()
            >>> _ = engine.load({"rain": [True, False], "wet": [True, False]}, name="days")
            >>> list(engine.predict(engine.induce("wet"), on="days").to_frame())
            ['row', 'prediction', 'probability', 'rule', 'unjudged']
        """
        return self.to_arrow().to_pandas()


@dataclass(frozen=True, repr=False, eq=False)
class RulePredictions(Predictions):
    """The `Predictions` of a theory in which one rule decides each row."""

    scored: RowVerdicts
    sizes: Sequence[int]  # the rows that get each verdict

    @property
    def undecided(self) -> int:
        return sum(n for v, n in zip(self.scored.verdicts, self.sizes) if v.value is None)

    @cached_property
    def values(self) -> list[Any]:
        return self._for_each_row([verdict.value for verdict in self.scored.verdicts])

    @cached_property
    def probabilities(self) -> list[float | None]:
        return self._for_each_row(self._probabilities)

    @cached_property
    def _probabilities(self) -> list[float | None]:
        return [probability(self.scored.theory, verdict) for verdict in self.scored.verdicts]

    @cached_property
    def _codes(self) -> Array:
        with self.scored.evaluator.background.deadline:
            return self._in_file_order(self.scored.codes())

    def _for_each_row(self, by_verdict: Sequence[Any]) -> list[Any]:
        return np.array(by_verdict, object)[self._codes].tolist()  # type: ignore[no-any-return]

    def _columns(self) -> dict[str, pa.Array]:
        theory, verdicts = self.scored.theory, self.scored.verdicts
        return {
            "prediction": self._column([verdict.value for verdict in verdicts]),
            "probability": self._column(self._probabilities),
            "rule": self._column([verdict.text(theory) for verdict in verdicts]),
        }

    def _column(self, by_verdict: Sequence[Any]) -> pa.Array:
        """Give each row its verdict's cell."""
        cells = as_cells(by_verdict)
        if pa.types.is_string(cells.type):
            texts = cells.dictionary_encode()
            indices = texts.indices.cast(pa.from_numpy_dtype(self._codes.dtype))
            return pa.DictionaryArray.from_arrays(
                self._taken(indices), texts.dictionary, safe=False
            )
        return self._taken(cells)

    def _taken(self, cells: pa.Array) -> pa.Array:
        """`cells.take(codes)`, which is slow where there are nulls, even if no row gets one."""
        used = np.array(self.sizes) > 0
        if not used.any() or not np.asarray(cells.is_valid())[used].all():
            return cells.take(self._codes)
        filled = cells.fill_null(cells[int(used.argmax())])
        if pa.types.is_boolean(cells.type):
            true = bits.pack(look_up(np.asarray(filled), self._codes))
            return pa.Array.from_buffers(cells.type, self.rows, [None, pa.py_buffer(true)])
        if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
            return pa.array(look_up(np.asarray(filled), self._codes))
        return pc.take(filled, self._codes, boundscheck=False)


def as_cells(values: Sequence[Any]) -> pa.Array:
    try:
        return pa.array(values)
    except pa.ArrowException, OverflowError:  # values of several types, or very long ones
        return pa.array([None if cell is None else value_text(cell) for cell in values])


def _flags(table: Table, rows: Bits) -> pa.Array:
    return pa.Array.from_buffers(pa.bool_(), table.size, [None, pa.py_buffer(rows)])


def _labels(table: Table) -> pa.ChunkedArray:
    """Give each row's id, or else the name that it was typed with, or else its number."""
    if "id" in table.roles:
        name = table.roles["id"]
        parts = table.map(_ids, table, name, table.has_times(name))
        if len({part.type for part in parts}) > 1:
            is_text = any(pa.types.is_string(part.type) for part in parts)
            parts = [part.cast(pa.string() if is_text else pa.float64()) for part in parts]
        return pa.chunked_array(parts)
    if type(table) is Table and table.numbers is None and table.size < 2**31 - 1:
        numbers: Array = np.arange(1, table.size + 1, dtype=np.int32)  # a quarter of the memory
    else:
        numbers = table.numbered(np.arange(table.size))
    if not table.examples:
        return pa.chunked_array([numbers])
    texts, is_named = numbers.astype(str).astype(object), np.isin(numbers, list(table.examples))
    texts[is_named] = [table.examples[number] for number in numbers[is_named].tolist()]
    return pa.chunked_array([pa.array(texts, pa.string())])


def _ids(table: Table, name: str, has_times: bool) -> pa.Array:
    column = table.columns[name]
    if not isinstance(column, OrderedColumn):
        codes, values = column.levels()
        return pa.array([*values, None], None if values else pa.string()).take(codes)
    cells = {"O": str, "i": np.int64, "M": column.data.dtype if has_times else DAY}
    data = column.data.astype(cells.get(column.data.dtype.kind, column.data.dtype))
    return pa.array(data, mask=~column.is_known())
