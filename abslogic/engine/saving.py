"""`save`: the state as a file of statements."""

from __future__ import annotations

import filecmp
import os
import re
from collections.abc import Container
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from abslogic.answer import Report
from abslogic.engine.files import as_path, by_suffix, write_text, writing
from abslogic.engine.state import State
from abslogic.errors import Error, counted
from abslogic.formula.values import spell_name

if TYPE_CHECKING:
    from abslogic.data.examples import File, Sheet
    from abslogic.data.table import Table


class Saving(State):
    def save(self, path: str | os.PathLike[str]) -> Report:
        """Write an `.abl` file that rebuilds the state.

        A table that no statement can make again, such as a data frame, goes into a Parquet file
        beside it. No such file is ever changed, since another save may rest on it.
        """
        from abslogic.views import statements

        target = as_path(path)
        by_suffix(target, {".abl": None}, "the state")
        with self._clock, ExitStack() as on_failure:
            names = self._all_names()
            # Arguments and theories come before K, which may since have ruled a body out.
            lines = [statements.argument(*argument, names) for argument in self._arguments.at()]
            for name, theory in self._theories.items():
                lines += statements.theory_statements(name, theory, names)
            lines += [statements.know(premise, names) for premise in self._knowledge.ledger.at()]
            repeatable: set[str] = set()
            for number, (name, sheet) in enumerate(self._sheets.items(), start=1):
                first = self._statement_for(sheet, target.parent, repeatable, names)
                if first is None:
                    file = _store(sheet.loaded, target, number, on_failure)
                    first = statements.load(name, file, target.parent)
                else:
                    repeatable.add(name)
                lines += [first, *statements.examples(sheet)]
            if len(self._sheets) > 1 and self._current is not None:
                lines.append(f"use {spell_name(self._current)}")
            write_text(target, "".join(f"{line}\n" for line in lines))
            on_failure.pop_all()
        return Report(f"wrote {counted(len(lines), 'statement')} to {target}")

    def _statement_for(
        self, sheet: Sheet, folder: Path, repeatable: Container[str], names: Container[str]
    ) -> str | None:
        """The statement that makes a table again as it is, if there is one."""
        from abslogic.data.examples import File, Selection
        from abslogic.data.sources import belongs_to_a_save
        from abslogic.views import statements

        origin, table = sheet.origin, sheet.loaded
        if origin is None:
            return statements.empty_table(table)
        if isinstance(origin, Selection) and origin.source in repeatable and self._repeats(sheet):
            return statements.selection(table.name, origin, names)
        if (
            isinstance(origin, File)
            and origin.is_unchanged()
            and not belongs_to_a_save(origin.path)
        ):
            return statements.load(table.name, origin, folder)
        return None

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


def _store(table: Table, save: Path, number: int, on_failure: ExitStack) -> File:
    """Write a table beside a save, under the first name that is free or holds the same bytes."""
    from abslogic.data.examples import File
    from abslogic.data.storing import store

    safe = re.sub(r"\W+", "_", table.name)[:40]
    with writing(save), TemporaryDirectory(prefix=".", dir=save.parent) as scratch:
        draft = Path(scratch, "table")
        options = store(table.whole(), draft)
        for version in count(1):
            later = f".{version}" * (version > 1)
            path = save.with_name(f"{save.stem}.{number}-{safe}{later}.parquet")
            if not os.path.lexists(path):
                on_failure.callback(draft.rename(path).unlink)
                break
            if filecmp.cmp(draft, path, shallow=False):
                break
    return File.at(path, options)
