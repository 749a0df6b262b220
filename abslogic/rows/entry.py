"""Rows typed one at a time."""

from __future__ import annotations

import os
from collections import ChainMap
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple

from abslogic.errors import Error
from abslogic.formula import Formula, Value
from abslogic.formula.rewrite import as_literal, conjuncts
from abslogic.formula.values import NUMBER, TEXT, YES_NO, kind_of, spell_name
from abslogic.io.sources import Source, find_sources
from abslogic.logic.kinds import describe
from abslogic.logic.knowledge import Knowledge
from abslogic.rows.background import Background, name_clash
from abslogic.rows.checker import QueryChecker
from abslogic.rows.conforming import conform_to_declarations, conform_to_knowledge
from abslogic.rows.evaluator import Evaluator
from abslogic.rows.spelling import fit, respell
from abslogic.rows.typos import likely_typos
from abslogic.table.arranging import concatenate
from abslogic.table.bits import Bits
from abslogic.table.converting import blank, from_cells
from abslogic.table.schema import ColumnSchema
from abslogic.table.table import Table

_WIDE = 100  # columns, of which a query will use few

Example = tuple[str | None, dict[str, Value | bool]]


def read_example(formula: Formula, loaded: Table) -> dict[str, Value | bool]:
    """The cells that a conjunction of literals states, in the terms of the loaded columns."""
    cells: dict[str, Value | bool] = {}
    for part in conjuncts(formula):
        stated = as_literal(part)
        if stated is None or stated[1] != "=":
            raise Error(
                f"an example states cells, and {part} is not one",
                hint="join literals with &, as in: example bird & ~flies & legs = 2",
            )
        name = stated[0]
        value = stated[2]
        if isinstance(value, bool) and name in loaded.schema and loaded.schema[name].kind == NUMBER:
            respell(part, loaded.schema)  # which allows it where the numbers are all 0 or 1
            value = int(value)
        elif not (_has_digits(loaded, name) and kind_of(value) == NUMBER and value not in (0, 1)):
            value = (as_literal(respell(part, loaded.schema)) or stated)[2]
        if cells.setdefault(name, value) != value or kind_of(value) != kind_of(cells[name]):
            raise Error(f"this example gives {spell_name(name)} two values", about=name)
    return cells


def _has_digits(table: Table, name: str) -> bool:
    """Whether the column is of 1 and 0, and so can take other numbers."""
    return getattr(table.schema.get(name), "is_numeric", False)


def widen(name: str, kind: str | None, cell: Value | bool) -> str:
    """The type of a column once it has one more cell."""
    new = kind_of(cell)
    if kind in (None, new):
        return new
    if YES_NO not in (kind, new):
        return TEXT
    was, now = describe(frozenset([str(kind)])), describe(frozenset([new]))
    raise Error(f"{spell_name(name)} is {was} in earlier rows, but {now} here", about=name)


class File(NamedTuple):
    """Where a table was read from, and how."""

    path: Path
    options: Mapping[str, Any]
    sources: list[Source]

    @classmethod
    def at(cls, path: Path, options: Mapping[str, Any]) -> File:
        return cls(Path(os.path.abspath(path)), options, find_sources(path))

    def is_unchanged(self) -> bool:
        with suppress(Error):
            return find_sources(self.path) == self.sources
        return False


class Selection(NamedTuple):
    """How a table was picked from another, of which `table` is a weak reference."""

    source: str
    where: Formula | None
    conflicts: bool | None  # whether the rows must contradict K, if that matters
    table: Callable[[], Table | None]
    rows: Bits | None = None

    def pick(self, checker: QueryChecker) -> Bits:
        evaluator, kept = checker.evaluator, checker.table.everything
        if self.conflicts is not None:
            kept = evaluator.conflicts if self.conflicts else kept & ~evaluator.conflicts
        if self.where is None:
            return kept
        if not evaluator.background.is_satisfiable:
            checker.refuse_conflicts()
        condition = checker.about_rows(self.where)
        if self.conflicts is not False and checker.has_conflicts:
            return kept & evaluator.where_despite_conflicts(condition)
        return kept & evaluator.where(condition)


class TableEntry:
    """A table and the examples typed since. Adding one is cheap: columns are joined on demand."""

    def __init__(self, table: Table, origin: File | Selection | str | None = None) -> None:
        self.loaded = table
        self.origin = origin  # None for a typed table, and "memory" where no statement can make it
        self._typed: list[Example] = []  # shared with later entries, which only add to it
        self._labels: dict[str | None, int] = {}
        self.size = table.size
        self._table: Table | None = table
        self._built = table  # the last table that was joined, from which this one goes on
        self._kinds: Mapping[str, str] = {}
        self._checkers: dict[Table, QueryChecker] = {}
        self._version: object = None  # of K, for those

    def with_example(self, label: str | None, formula: Formula) -> TableEntry:
        cells, kinds = read_example(formula, self.loaded), self._kinds
        if "weight" in self.loaded.roles:
            weight = self.loaded.roles["weight"]
            if cells.setdefault(weight, 1) < 0:  # type: ignore[operator]
                raise Error("a weight is 0 or more", about=weight)
        for name, cell in cells.items():
            column = self.loaded.schema.get(name)
            loaded_kind = column.kind if column and column.unknowns < column.size else None
            kind = kinds.get(name, loaded_kind)
            if _has_digits(self.loaded, name) and NUMBER in (kind, kind_of(cell)):
                kind = NUMBER
            else:
                kind = widen(name, kind, cell)
            if kind != kinds.get(name):
                kinds = {**kinds, name: kind}
        entry = copy(self)
        if len(self._typed) > self.size - self.loaded.size:  # a later entry was undone
            entry._typed = self.examples
            entry._labels = {name: at for at, (name, _) in reversed(list(enumerate(entry._typed)))}
        entry._labels.setdefault(label, len(entry._typed))
        entry._typed.append((label, cells))
        entry.size, entry._kinds = self.size + 1, kinds
        entry._table, entry._checkers = None, {}
        if self.loaded.roles.keys() & {"time", "scene"}:
            entry.table  # noqa: B018  a row that has no place is an error now
        return entry

    @property
    def examples(self) -> list[Example]:
        return self._typed[: self.size - self.loaded.size]

    def has_column(self, name: str) -> bool:
        return name in self.loaded.schema or name in self._kinds

    def check_new_knowledge(self, formula: Formula, known: Container[str]) -> list[str]:
        """Refuse a formula for K that clashes with a loaded column, and return any warnings.

        Names that are `known` to K already are not taken for typos.
        """
        loaded = self.loaded.schema
        for atom in formula.atoms():
            if atom.name in loaded and not loaded[atom.name].doubt:
                fit(atom, loaded[atom.name])
        # Empty columns show the types of typed columns, and cost no joining of rows.
        typed = {name: ColumnSchema.of(blank(kind, 0)) for name, kind in self._kinds.items()}
        columns = ChainMap(loaded, typed) if typed else loaded  # type: ignore[arg-type]
        atoms = [atom for atom in formula.atoms() if atom.name not in known or atom.name in columns]
        return likely_typos(atoms, columns)

    def refuse_as_individual(self, name: str, formula: Formula) -> None:
        """Refuse a formula for K that names an individual as one of the examples is named."""
        typed = self._labels.get(name, self.size) < self.size - self.loaded.size
        if typed or name in self.loaded.examples.values():
            raise name_clash(name, formula)

    @property
    def table(self) -> Table:
        if self._table is None:
            lazily = len(self.loaded.schema) > _WIDE
            base = self.loaded if lazily else self._built
            typed = self._typed[base.size - self.loaded.size : self.size - self.loaded.size]
            rows = _as_table(base.name, typed, self._kinds)
            self._table = self._built = concatenate([base, rows], lazily=lazily)
        return self._table

    def checker(self, knowledge: Knowledge, *, whole: bool = False) -> QueryChecker:
        """The table under K as it is now. With `whole` it is in memory, even if it was in parts."""
        if self._version is not knowledge.ledger.version:
            self._checkers, self._version = {}, knowledge.ledger.version
        table = self.table.whole() if whole else self.table
        if table not in self._checkers:
            read = conform_to_knowledge(
                conform_to_declarations(table, knowledge.domains), knowledge.vocabulary
            )
            self._checkers[table] = QueryChecker(Evaluator(read, Background(knowledge, read)))
        return self._checkers[table]


def _as_table(name: str, examples: Sequence[Example], kinds: Mapping[str, str]) -> Table:
    """`kinds` gives the type of each column that they mention."""
    columns = {
        key: from_cells(kind, [cells.get(key) for _, cells in examples])
        for key, kind in kinds.items()
    }
    labels = {n: label for n, (label, _) in enumerate(examples, start=1) if label is not None}
    return Table(name, columns, len(examples), examples=labels)
