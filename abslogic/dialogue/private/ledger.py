"""A party's total budget, and what it has spent, in an SQLite file."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from decimal import Decimal
from numbers import Real
from pathlib import Path

from abslogic.errors import Error

BUDGET = 3.0
LEAST_EPSILON, MOST_EPSILON = 0.01, 100


def checked_epsilon(epsilon: object, noun: str = "epsilon", most: float = MOST_EPSILON) -> float:
    if isinstance(epsilon, bool) or not (
        isinstance(epsilon, Real) and LEAST_EPSILON <= float(epsilon) <= most
    ):
        raise Error(f"{noun} is from {LEAST_EPSILON} to {most:,}, not {epsilon}", about=epsilon)
    return float(epsilon)


def shortfall(left: float, wanted: float) -> str:
    if left < LEAST_EPSILON:
        return "its privacy budget is spent"
    return f"its privacy budget has epsilon {left:g} left, which is less than {wanted:g}"


class BudgetSpent(Error):
    """Less is left than a dialogue asks for. Its text tells nothing of any rows."""


class Ledger:
    """The epsilons of all dialogues add up to at most the budget, across processes and restarts.

    A `budget` that is given is stored. Otherwise the stored one holds, or in a new file `BUDGET`.
    """

    def __init__(self, path: str | os.PathLike[str], budget: float | None = None) -> None:
        self.path = Path(path).resolve()
        total = BUDGET if budget is None else checked_epsilon(budget, "a budget", 10**6)
        with self._transaction("rwc") as book:
            book.execute("CREATE TABLE IF NOT EXISTS budget (time TEXT, epsilon TEXT)")
            book.execute("CREATE TABLE IF NOT EXISTS spent (time TEXT, epsilon TEXT, target TEXT)")
            if budget is not None or not book.execute("SELECT * FROM budget").fetchone():
                book.execute("INSERT INTO budget VALUES (?, ?)", (_now(), repr(total)))

    def left(self) -> float:
        with self._transaction() as book:
            return float(_left(book))

    def spend(self, epsilon: float, target: str) -> None:
        """Return only once the disk has the entry."""
        with self._transaction() as book:
            if (left := _left(book)) < Decimal(repr(epsilon)):
                raise BudgetSpent(shortfall(float(left), epsilon))
            book.execute("INSERT INTO spent VALUES (?, ?, ?)", (_now(), repr(epsilon), target))

    @contextmanager
    def _transaction(self, mode: str = "rw") -> Iterator[sqlite3.Connection]:
        """Hold the file alone. It is opened anew, so that one which has gone is an error."""
        try:
            address = f"{self.path.as_uri()}?mode={mode}"
            with closing(sqlite3.connect(address, uri=True, isolation_level=None)) as book:
                book.execute("PRAGMA synchronous = EXTRA")
                book.execute("BEGIN IMMEDIATE")
                yield book
                book.execute("COMMIT")
        except sqlite3.Error as error:
            hint = "--ledger names another file, but a new one knows nothing of what was spent"
            raise Error(
                f"cannot keep the privacy budget in {self.path}: {error}", hint=hint
            ) from None


def _left(book: sqlite3.Connection) -> Decimal:
    (total,) = book.execute("SELECT epsilon FROM budget ORDER BY rowid DESC").fetchone()
    spent = sum(Decimal(epsilon) for (epsilon,) in book.execute("SELECT epsilon FROM spent"))
    return max(Decimal(total) - spent, Decimal(0))


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
