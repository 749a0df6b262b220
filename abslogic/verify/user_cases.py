"""Cases drawn from a user's own knowledge and tables."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from abslogic.engine import Engine
from abslogic.errors import Error
from abslogic.formula import IT, Formula
from abslogic.formula.nodes import VALUED
from abslogic.formula.rewrite import literal
from abslogic.formula.values import TEXT, YES_NO, quote
from abslogic.rows.completion import description
from abslogic.rows.evaluator import Evaluator
from abslogic.table import bits
from abslogic.verify.cases import Case, Vacuous
from abslogic.verify.transcript import Example

_TRIES = 8


class UserCases:
    """A file, run once. Calling it makes a case."""

    def __init__(self, path: Path) -> None:
        self.path, self.engine = path, Engine()
        self.engine.include(path)
        if not self.engine.satisfiable().holds:
            hint = "see why with: conflicts"
            raise Error(f"the knowledge in {path} contradicts itself", hint=hint)
        # A table with conflicts can still be the source of a clean one.
        workspace = self.engine.workspace
        evaluators = [t.checker(workspace.knowledge).evaluator for t in workspace.tables.values()]
        self.tables = [
            (evaluator, rows)
            for evaluator in evaluators
            if len(rows := bits.rows(evaluator.table.present & ~evaluator.conflicts))
            and len(_attributes(evaluator)) > 1
        ]

    def __call__(self, choose: Callable[[int], int], size: int) -> Case:
        return _UserCase(self, choose, size)


def _attributes(evaluator: Evaluator) -> list[str]:
    """List the columns that a case may use: those with known cells, no doubt and no role."""
    table = evaluator.table
    usable = [n for n, c in table.schema.items() if not c.doubt and c.unknowns < c.size]
    return [name for name in usable if name not in table.roles.values()]


class _UserCase(Case):
    """K is the user's. Rows are some of the user's, cut down to a few columns and a target."""

    def __init__(self, source: UserCases, choose: Callable[[int], int], size: int) -> None:
        self._source = source
        super().__init__(choose, size)
        self.script.append(f"include {quote(str(source.path))}")
        self._columns: list[str] = []
        taken = self.engine.workspace.knowledge.vocabulary.kinds
        names = [f"{atom}_{atom}_" if str(atom) in taken else f"{atom}_" for atom in self.atoms]
        self.atoms = [literal(name, "=", True) for name in names]

    def _engine(self) -> Engine:
        return self._source.engine

    @contextmanager
    def isolated(self) -> Iterator[None]:
        engine = self.engine
        mark = engine.workspace.snapshot()
        engine.workspace.tables, engine.workspace.current = {}, None
        try:
            for label in list(engine.workspace.argument_keys):
                engine.forget(label)
            yield
        finally:
            engine.workspace.restore(mark)

    def knowledge(self) -> list[Formula]:
        knowledge = self.engine.workspace.knowledge
        if self._source.tables:
            self._evaluator, self._rows = self.choice(self._source.tables)
            names = _attributes(self._evaluator)
            known = self._evaluator.background.names
            targets = [name for name in names[::-1] if name not in known] or names[::-1]
            target = self.choice(targets)
            others = [name for name in names if name != target]
            self._columns = [*dict.fromkeys(self.choice(others) for _ in range(self.size)), target]
            *self.atoms, self.target = map(self._atom, self._columns)
        else:
            if flags := [atom for atom in knowledge.vocabulary.atoms() if not atom.traits & VALUED]:
                drawn = dict.fromkeys(self.choice(flags).replace(term=IT) for _ in range(self.size))
                self.atoms = list(drawn)
                self._named.update(drawn)
            self.target = literal("c_c_", "=", True)
        return [premise.formula for premise in knowledge.ledger.at()]

    def _atom(self, name: str) -> Formula:
        """Draw a test on a column."""
        column = self._evaluator.table.schema[name]
        if column.kind == YES_NO:
            return literal(name, "=", True)
        values = self._evaluator.table.values(name)
        value = values[self.choice(range(len(values)))]
        return literal(name, "=" if column.kind == TEXT else "<=", value)

    def _as_example(self, index: Any, total: bool) -> Example | None:
        """Read a row of the table, unless its target is unknown or, if `total`, any cell is."""
        (row,) = self._evaluator.table.rows(np.array([index]), self._columns)
        *names, target = self._columns
        if row.cells[target] is None or (total and None in row.cells.values()):
            return None
        cell = description({target: row.cells[target]})
        positive = Engine().entails(self.target, cell).holds
        return Example(description({n: row.cells[n] for n in names}), positive, cell)

    def example(self, *, total: bool = False, positive: bool | None = None) -> Example:
        if not self._columns:
            return super().example(total=total, positive=positive)
        for _ in range(_TRIES):
            example = self._as_example(self.choice(self._rows), total)  # type: ignore[arg-type]
            if example and positive in (None, example.positive):
                return example
        raise Vacuous

    def sequence(self) -> list[Example]:
        if not self._columns:
            return super().sequence()
        start = self.choice(range(len(self._rows)))
        rows = self._rows[start : start + 2 * self.size + 1]
        examples = [example for row in rows if (example := self._as_example(row, True))]
        self.assume(examples)
        return examples
