"""Columns of the values that K and each row's cells settle."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from abslogic.formula import Atom, Comparison, Formula, Missing, Predicate, Quantity, Whole, compare
from abslogic.formula.nodes import Day
from abslogic.formula.rewrite import attributes, map_atoms
from abslogic.formula.values import DATE, NUMBER, TEXT, YES_NO, value_text
from abslogic.logic.kinds import likeliest
from abslogic.logic.knowledge import premises_of
from abslogic.logic.reasoner import Reasoner
from abslogic.rows.completion import description, different_rows
from abslogic.rows.derived import derived_column
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.table.arranging import joined
from abslogic.table.bits import Bits
from abslogic.table.columns import Cell, Column, TextColumn, YesNoColumn, mask
from abslogic.table.converting import blank, from_cells
from abslogic.table.table import Table


def with_columns(evaluator: Evaluator, columns: Mapping[str, Column]) -> Evaluator:
    """Make an evaluator that sees some more or other columns, on a table in memory or on a part."""
    table = evaluator.table
    cells: Mapping[str, Column] = ChainMap(dict(columns), table.columns)  # type: ignore[arg-type]
    wider = Table(table.name, cells, table.size, table.roles, whole_scale=table.whole_scale)
    return Evaluator(wider, evaluator.background)


def settled_columns(evaluator: Evaluator, names: Sequence[str]) -> dict[str, Column]:
    """Give each attribute a column, on a table in memory or on a part. No row may contradict K."""
    return {name: _settled(evaluator, name) for name in names}


def _settled(evaluator: Evaluator, name: str) -> Column:
    table, stored = evaluator.table, evaluator.column(name)
    kind = likeliest(evaluator.background.vocabulary.kinds_of(name))
    if stored is not None and (stored.unknowns < stored.size or stored.kind == kind):
        start, kind = stored, stored.kind
    else:
        start = blank(kind, table.size)
    # A row of weight 0 may contradict K.
    column = _filled(name, start, _within(name, _by_formulas(evaluator, name, kind), table.present))
    if column.unknowns and kind != YES_NO:
        pinned = _pinned(evaluator, name, kind, table.present & bits.pack(~column.is_known()))
        if bits.some(pinned):
            column = _filled(name, column, _by_solver(evaluator, name, kind, pinned))
    if kind not in (NUMBER, DATE) or name not in evaluator.background.vocabulary.related:
        return column
    rounded = with_columns(evaluator, {name: column}).conflicts
    if not bits.some(rounded):
        return column
    if start is stored:  # it holds data, so a value that no cell can hold is left to K
        return _filled(name, start, _within(name, column, table.everything ^ rounded))
    return replace(column, notation=replace(column.notation, is_rounded=True))


def _filled(name: str, column: Column, other: Column) -> Column:
    """Take the other column's cells where this one has none."""
    if column.unknowns == column.size:
        return other
    rows = np.arange(column.size)
    rows[~column.is_known()] += column.size
    return joined(name, [column, other]).take(rows)


def _within(name: str, column: Column, rows: Bits) -> Column:
    """Make the cells of the other rows unknown."""
    if bits.count(rows) == column.size:
        return column
    positions = np.where(bits.unpack(rows, column.size), np.arange(column.size), column.size)
    return joined(name, [column, blank(column.kind, 1)]).take(positions)


def _by_formulas(evaluator: Evaluator, name: str, kind: str) -> Column:
    """Find the values that K names, or gives by an equation, for all rows at once."""
    size = evaluator.table.size
    if kind == YES_NO:
        true, false = (evaluator.where(Predicate(name), sign) for sign in (True, False))
        known = mask(bits.unpack(true | false, size))
        return YesNoColumn(size=size, known=known, true=true)
    if kind != TEXT:
        return derived_column(evaluator, name)
    values = list(evaluator.background.values.get(name, {}).values())
    codes = np.full(size, len(values))
    for code, value in enumerate(values):
        codes[bits.unpack(evaluator.where(Comparison(name, "=", value)), size)] = code
    return TextColumn.of(codes, [*map(value_text, values), None])


def _pinned(evaluator: Evaluator, name: str, kind: str, rows: Bits) -> Bits:
    """Keep those of the rows in which no two ways to fill the unknowns give two values."""
    background = evaluator.background
    if name not in background.vocabulary.related and Whole(name) not in background.atoms.get(
        name, ()
    ):
        return evaluator.nothing  # it can only be pinned to a value that K names
    twins: dict[str, Column] = {}

    def twin(atom: Atom) -> Atom:
        if isinstance(atom, Missing) or not evaluator.is_open(atom.name):
            return atom
        if (column := evaluator.column(atom.name)) is not None:
            twins[f"{atom.name}\0"] = column
        return atom.replace(name=f"{atom.name}\0")

    by_day = kind == DATE and not background.vocabulary.timed.get(name)
    value = Day(name) if by_day else Quantity(name)
    formulas = evaluator.constraints(value)
    differ = compare([(1, value)], "!=" if kind == TEXT else "<", [(1, twin(value))])
    doubled = [*formulas, *[map_atoms(formula, twin) for formula in formulas], differ]
    return rows ^ with_columns(evaluator, twins).satisfiable(doubled, rows)


def _by_solver(evaluator: Evaluator, name: str, kind: str, rows: Bits) -> Column:
    """Ask the solver for the one value of each different row."""
    background, table, variable = evaluator.background, evaluator.table, Quantity(name)
    formulas: list[Formula] = evaluator.constraints(variable)
    names = {other for f in formulas for other in attributes(f) if evaluator.has_cells(other)}
    indices, premises = bits.rows(rows), premises_of(formulas, background.deadline)
    different, kinds = different_rows(table, indices, sorted(names))
    cells: list[Cell] = []
    reasoner, has_times = None, bool(background.vocabulary.timed.get(name))
    for row in different:
        background.deadline.check()
        if reasoner is None or reasoner.spent:
            reasoner = Reasoner(background.deadline, premises)
        case = description(row.cells, background.vocabulary.atoms())
        assumed = reasoner.assumptions([(case, True)])
        reasoner.solve(assumed)
        value = reasoner.valuation(assumed).value(variable, kind, has_times)
        cells.append(float(value) if isinstance(value, Fraction) else value)
    positions = np.full(table.size, len(cells))
    positions[indices] = kinds
    return from_cells(kind, [*cells, None]).take(positions)
