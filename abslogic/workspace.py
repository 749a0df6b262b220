"""The state that statements work on, with its lock and its transactions."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from threading import RLock
from typing import Any, NamedTuple

from abslogic.answer import Answer, DetachedAnswer
from abslogic.deadline import Deadline
from abslogic.errors import Error, Place, listing, suggest
from abslogic.formula import Comparison
from abslogic.formula.values import spell_name
from abslogic.logic.kinds import Reading
from abslogic.logic.knowledge import Knowledge
from abslogic.logic.ledger import Ledger, Version
from abslogic.logic.premise import Premise
lazy from abslogic.argumentation.specificity import BackgroundTheory
lazy from abslogic.argumentation.status import Argument
lazy from abslogic.induction.adoption import retraction_hint
lazy from abslogic.induction.theory import Theory
lazy from abslogic.rows.checker import QueryChecker
lazy from abslogic.rows.entry import TableEntry

UNDO_STEPS = 100


class Snapshot(NamedTuple):
    """A state to go back to. Taking one copies nothing."""

    knowledge: Version[Premise]
    arguments: Version[Argument]
    tables: Mapping[str, TableEntry]
    current: str | None
    theories: Mapping[str, Theory]
    declared_only: bool


class Workspace:
    """K, the tables, the theories and the arguments of one engine.

    Whoever reads or changes it holds `lock`, as `with deadline:` does, and a change is made inside
    `transaction`. The registry sees to both for a statement. The arguments are those of `abslogic.Engine`.

    Attributes:
        knowledge: K, the formulas that were stated.
        arguments: The rules that can be defeated. `argument_keys` finds one by its label.
        tables: The tables by name. `current` names the one that queries ask.
        theories: The learned and stated theories by name.
        declared_only: Whether `declare only` has been said.
        keeps_misfits: Whether `load` goes on where a cell is not of its column's declared type.
        is_apart: Whether only its K is wanted, so that it skips queries and writes no file.
        last_answer: What `why` and `plot` are about by default.
        missed: The place of each `expect` that was not met.
    """

    def __init__(
        self,
        *,
        time_limit: float | None = None,
        memory: float | None = None,
        client: Any = None,
        deadline: Deadline | None = None,
    ) -> None:
        if memory is not None and not (isinstance(memory, Real) and 1e-6 <= memory <= 1e6):
            raise Error(f"memory is a number of gigabytes from 0.000001, not {memory!r}")
        self.lock = RLock()
        self.deadline = deadline or Deadline(time_limit, self.lock)
        self.memory_bytes = None if memory is None else int(memory * 2**30)
        self.client = client
        self.executor: Any = None  # for tables in parts; the first such load makes it
        self.knowledge = Knowledge(self.deadline)
        self.arguments: Ledger[Argument] = Ledger()
        self.argument_keys: dict[str, int] = {}
        # These mappings are replaced and never changed, so that a snapshot can hold them.
        self.tables: Mapping[str, TableEntry] = {}
        self.theories: Mapping[str, Theory] = {}
        self.current: str | None = None
        self.declared_only = self.keeps_misfits = False
        self.is_apart = False
        self.last_answer: Answer | None = None
        self.missed: list[Place] = []
        # While a file with no query runs: its bare values that a later table may yet settle.
        self.undecided_values: list[Comparison] | None = None
        self._files_read: set[str] = set()
        self._history: deque[Snapshot] = deque(maxlen=UNDO_STEPS)
        self._background: tuple[Version[Premise], BackgroundTheory] | None = None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make all the changes of a block or none, as one step for `undo`. They may nest."""
        with self.lock:
            before, outer_history = self.snapshot(), self._history
            self._history = deque(maxlen=UNDO_STEPS)
            try:
                yield
            except BaseException:
                self.restore(before)
                raise
            finally:
                self._history = outer_history
            if self.differs_from(before):
                outer_history.append(before)

    def undo(self) -> None:
        """Go back to the state before the last transaction that changed something."""
        if not self._history:
            raise Error("there is nothing to undo")
        self.restore(self._history.pop())

    def snapshot(self) -> Snapshot:
        versions = self.knowledge.ledger.version, self.arguments.version
        return Snapshot(*versions, self.tables, self.current, self.theories, self.declared_only)

    def restore(self, snapshot: Snapshot) -> None:
        self.knowledge.restore(snapshot.knowledge)
        if changes := self.arguments.changed_since(snapshot.arguments):
            for key, argument in changes.items():
                self.arguments.put(key, argument)
            self.argument_keys = {a.label: key for key, a in self.arguments.entries.items()}
        self.tables, self.current, self.theories, self.declared_only = snapshot[2:]

    def differs_from(self, snapshot: Snapshot) -> bool:
        """Whether the state is another, and not just one that was changed and changed back."""
        return bool(
            self.snapshot()[2:] != snapshot[2:]
            or self.knowledge.ledger.changed_since(snapshot.knowledge)
            or self.arguments.changed_since(snapshot.arguments)
        )

    def table(self, name: str | None = None) -> TableEntry:
        """The table of that name, by default the current one."""
        name = self.current if name is None else name
        if name is None:
            raise Error("there is no table yet", hint='load "FILE", or type a row: example a & ~b')
        if not isinstance(name, str):
            raise Error(
                f"a table is given by its name, not as a {type(name).__name__}",
                hint='load it first, as in: engine.load(frame, name="new")',
            )
        return look_up("table", name, self.tables)

    def put_table(self, entry: TableEntry) -> None:
        """Add a table, in place of any with its name, and make it current."""
        self.tables = {**self.tables, entry.loaded.name: entry}
        self.current = entry.loaded.name

    def put_theory(self, name: str, theory: Theory) -> None:
        self.theories = {**self.theories, as_name(name): theory}

    def checker(self, entry: TableEntry | None = None, *, whole: bool = False) -> QueryChecker:
        """A table under K, by default the current one, once no row of it contradicts K.

        With `whole`, a table in parts is brought into memory first.
        """
        checker = (entry or self.table()).checker(self.knowledge, whole=whole)
        checker.refuse_conflicts(self._adoption_hint)
        return checker

    def _adoption_hint(self, premise: Premise) -> str | None:
        """Say how to take the premise back, if `adopt` made it."""
        name = (premise.label or "").rpartition("_")[0]
        if name not in self.theories:
            return None

        return retraction_hint(premise, name, self.theories[name])

    def background_theory(self, reading: Reading | None = None) -> BackgroundTheory:
        """K as arguments see it. The `reading` is what `Knowledge.check` returned for them."""
        ledger = self.knowledge.resolved(reading).ledger
        if self._background is None or self._background[0] is not ledger.version:
            self._background = ledger.version, BackgroundTheory(ledger.at(), self.deadline)
        return self._background[1]

    def answer_for(self, keyword: str, answer: Answer | None) -> Answer:
        """The answer that a statement such as `why` is about: the given one, or else the last."""
        answer = self.last_answer if answer is None else answer
        if not isinstance(answer, Answer):
            raise Error(f"{keyword} follows a query, and there is no answer yet")
        if isinstance(answer, DetachedAnswer):
            raise answer.detached()
        return answer

    def note_read(self, path: str | os.PathLike[str]) -> None:
        """Remember a file that was included or loaded, so that no export writes over it."""
        self._files_read.add(os.path.abspath(path))

    def has_read(self, path: str | os.PathLike[str]) -> bool:
        """Whether the file was included or loaded, under any of its names."""
        read = filter(os.path.exists, self._files_read) if os.path.exists(path) else ()
        return any(os.path.samefile(other, path) for other in read)


def look_up[Named](noun: str, name: str, known: Mapping[str, Named]) -> Named:
    """`known[name]`, or an error that offers the nearest name."""
    if as_name(name) not in known:
        names = [spell_name(other) for other in known]
        hint = suggest(name, names, f"the choice is {listing(names)}" if names else "")
        raise Error(f"there is no {noun} called {spell_name(name)}", hint=hint, about=name)
    return known[name]


def as_name(name: object) -> str:
    if not isinstance(name, str):
        raise Error(f"a name or label is text, not {name!r}")
    return name
