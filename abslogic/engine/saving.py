"""`save`: the state as a file of statements."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from abslogic.answer import Report
from abslogic.engine.files import as_path, by_suffix, replacing, write_text
from abslogic.engine.state import State
from abslogic.errors import Error, counted
from abslogic.formula.values import spell_name

if TYPE_CHECKING:
    from abslogic.data.examples import Sheet


class Saving(State):
    def save(self, path: str | os.PathLike[str]) -> Report:
        """Write an `.abl` file that rebuilds the state.

        A table that no statement can make again, such as a data frame, goes into a Parquet file
        beside it.
        """
        from abslogic.views.statements import theory_statements

        target = as_path(path)
        by_suffix(target, {".abl": None}, "the state")
        with self._clock:
            # Arguments and theories come before K, which may since have ruled a body out.
            lines = [f"argument {argument}" for argument in self._arguments.at()]
            for name, theory in self._theories.items():
                lines += theory_statements(name, theory)
            lines += [f"know {premise.statement}" for premise in self._knowledge.ledger.at()]
            done: set[str] = set()
            for name, sheet in self._sheets.items():
                lines += self._table_statements(sheet, target, done)
                done.add(name)
            if len(self._sheets) > 1 and self._current is not None:
                lines.append(f"use {spell_name(self._current)}")
            write_text(target, "".join(f"{line}\n" for line in lines))
        return Report(f"wrote {counted(len(lines), 'statement')} to {target}")

    def _table_statements(self, sheet: Sheet, target: Path, done: set[str]) -> list[str]:
        from abslogic.data.examples import File, Selection
        from abslogic.data.storing import store
        from abslogic.views import statements

        origin, table = sheet.origin, sheet.loaded
        if origin is None:
            first = statements.empty_table(table)
        elif isinstance(origin, Selection) and origin.source in done and self._repeats(sheet):
            first = statements.selection(table.name, origin)
        else:
            if not isinstance(origin, File) or not origin.is_unchanged():
                safe = re.sub(r"\W+", "_", table.name)[:40]
                beside = target.with_name(f"{target.stem}.{len(done) + 1}-{safe}.parquet")
                with replacing(beside) as draft:
                    options = store(table.whole(), draft)
                origin = File.at(beside, options)
            first = statements.load(table.name, origin, target.parent)
        return [first, *statements.examples(sheet)]

    def _repeats(self, sheet: Sheet) -> bool:
        """Whether the selection would still pick the same rows."""
        from abslogic.data import bits
        from abslogic.data.examples import Selection

        origin = sheet.origin
        assert isinstance(origin, Selection) and origin.rows is not None
        source = self._sheets[origin.source]
        try:
            same = source.table is origin.table()
            return same and not bits.some(
                origin.pick(source.examiner(self._knowledge)) ^ origin.rows
            )
        except Error:
            return False
