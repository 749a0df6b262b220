"""Which rows can have their unknown cells filled so that some formulas are true."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from abslogic.deadline import Deadline
from abslogic.formula import IT, And, Atom, Formula, Missing, Truth
from abslogic.formula.arithmetic import relations
from abslogic.formula.kleene import kleene
from abslogic.formula.recursion import fold
from abslogic.formula.rewrite import attributes, literal
from abslogic.formula.values import identity, is_day
from abslogic.logic.batch import Batch, Outcome
from abslogic.logic.knowledge import premises_of
from abslogic.logic.monadic import signed
from abslogic.logic.reasoner import Reasoner
from abslogic.rows.elimination import Elimination
from abslogic.rows.relations import settled_by_cells
from abslogic.table import bits
from abslogic.table.bits import Array, Bits
from abslogic.table.codes import kinds_of
from abslogic.table.columns import Cell
from abslogic.table.table import Row, Table

_BLOCK_WORDS = 2**13  # rows solved together; their columns stay in the processor's cache
# Elimination may take about as long as solving each row would, up to a limit.
_FREE_PAIRS, _PAIRS_A_ROW, _MOST_PAIRS = 50, 10, 20_000


def solved(
    batch: Batch, described: Mapping[int, Bits], rows: Bits, descents: int = 0
) -> Iterator[tuple[slice, Outcome]]:
    """Solve for blocks of rows. `described` has the rows whose cells make each literal true."""
    for start in range(0, len(rows), _BLOCK_WORDS):
        block = slice(start, start + _BLOCK_WORDS)
        if cases := bits.to_int(rows[block]):
            assumed = {lit: bits.to_int(where[block]) for lit, where in described.items()}
            yield block, batch.solve(cases, assumed, descents)


def satisfiable(batch: Batch, described: Mapping[int, Bits], rows: Bits) -> Bits:
    """Keep those of the rows with which the clauses have a model."""
    fitting = np.zeros_like(rows)
    for block, outcome in solved(batch, described, rows):
        fitting[block] = bits.from_int(outcome.satisfiable, len(fitting[block]))
    return fitting


def with_arithmetic(
    formulas: Sequence[Formula], table: Table, rows: Bits, deadline: Deadline
) -> Bits:
    """Do as `satisfiable` for formulas about `it` that have relations, on a table in memory.

    Rows are grouped by which of the related cells they lack, and each group is solved at once.
    """
    names = [name for name in attributes(And(*relations(And(*formulas)))) if name in table.columns]
    fitting = doubtful = table.nothing
    for known, alike in _patterns(table, names, rows):
        deadline.check()
        size = bits.count(alike)
        most_pairs = min(_FREE_PAIRS + _PAIRS_A_ROW * size, _MOST_PAIRS)
        schema = {name: table.schema[name] for name in known}
        problem = Elimination(formulas, schema, most_pairs)
        alike = surely = _fitting_among(problem, table, alike, deadline)
        if problem.is_exact and problem.is_rounded:
            problem = Elimination(formulas, schema, most_pairs, dark=True)
            surely = _fitting_among(problem, table, alike, deadline)
        fitting = fitting | surely if problem.is_exact else fitting
        doubtful = doubtful | alike & ~fitting
    return (
        fitting | one_by_one(formulas, table, doubtful, deadline)
        if bits.some(doubtful)
        else fitting
    )


def _patterns(table: Table, names: Sequence[str], rows: Bits) -> Iterator[tuple[list[str], Bits]]:
    """Yield each set of these columns that some rows know, with those rows."""
    gapped = [name for name in names if table.is_open(name)]
    stack = [(0, [name for name in names if name not in gapped], rows)]
    while stack:
        depth, known, alike = stack.pop()
        if not bits.some(alike):
            continue
        if depth == len(gapped):
            yield known, alike
        else:
            cells = table.known(gapped[depth])
            stack.append((depth + 1, known, alike & ~cells))
            stack.append((depth + 1, [*known, gapped[depth]], alike & cells))


def _fitting_among(problem: Elimination, table: Table, rows: Bits, deadline: Deadline) -> Bits:
    if 4 * bits.count(rows) > table.size:
        return _fitting(problem, table, rows, deadline)
    few = table.take(indices := bits.rows(rows), table.name)
    return bits.of(indices[bits.rows(_fitting(problem, few, few.everything, deadline))], table.size)


def _fitting(problem: Elimination, table: Table, rows: Bits, deadline: Deadline) -> Bits:
    @cache
    def by_cells(leaf: Formula) -> tuple[Bits, Bits] | None:
        if leaf in problem.tests:
            form, operator = problem.tests[leaf]
            truths = {
                p: fold(p, kleene, by_cells) for p in form.weights if p not in form.quantities
            }
            true = settled_by_cells(form, operator, table.columns.get, truths, table.size, deadline)
            return true, table.everything ^ true
        if isinstance(leaf, Truth):
            true = table.everything if leaf.value else table.nothing
            return true, table.everything ^ true
        if isinstance(leaf, Atom) and leaf.name in table.columns:
            return table.where(leaf), table.where(leaf, False)
        return None

    batch, described = Batch(problem.formulas, deadline), {}
    for atom, variable in batch.atoms.items():
        if truth := by_cells(atom):
            described[variable], described[-variable] = truth
    return satisfiable(batch, described, rows)


def one_by_one(formulas: Sequence[Formula], table: Table, rows: Bits, deadline: Deadline) -> Bits:
    """Do as `satisfiable` by asking the solver about each different row."""
    if not len(indices := bits.rows(rows)):
        return rows
    different, kinds = different_rows(table, indices, list(table.columns))
    premises, reasoner, fits = premises_of(formulas, deadline), None, []
    for row in different:
        deadline.check()
        if reasoner is None or reasoner.spent:
            reasoner = Reasoner(deadline, premises)
        fits.append(reasoner.possible(description(row.cells)))
    return bits.of(indices[np.array(fits)[kinds]], table.size)


def different_rows(table: Table, rows: Array, names: Sequence[str]) -> tuple[list[Row], Array]:
    """Read one of each kind of row, by these columns of a table in memory, and give each row's kind."""
    levels = (table.columns[name].take(rows).levels() for name in names)
    codes = [(codes, len(values) + 1) for codes, values in levels]
    first, kinds = kinds_of([(np.zeros(len(rows), np.int8), 1), *codes])
    return table.rows(rows[first], names), kinds


def description(cells: Mapping[str, Cell], atoms: Iterable[Atom] = ()) -> Formula:
    """Make the conjunction of a row's known cells, and of what it says to each `is missing`."""
    # To the table a date is its midnight, where to K it would be the whole day.
    known = {n: identity(c) if is_day(c) else c for n, c in cells.items() if c is not None}
    gaps = [atom.replace(term=IT) for atom in atoms if isinstance(atom, Missing)]
    return And(
        *[literal(name, "=", cell) for name, cell in known.items()],
        *[signed(atom, atom.name not in known) for atom in gaps],
    )
