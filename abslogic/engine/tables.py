"""Statements that make tables."""

from __future__ import annotations

import os
import weakref
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from abslogic.answer import Report
from abslogic.engine.files import beside
from abslogic.engine.state import State, Text, as_formula, as_name, change
from abslogic.errors import Error, counted, needing
from abslogic.formula import IT, And
from abslogic.formula.nodes import QUANTIFIED
from abslogic.formula.rewrite import attributes, constants, rename_terms, unquoted
from abslogic.formula.values import spell_name

if TYPE_CHECKING:
    from abslogic.data.examples import File, Sheet
    from abslogic.data.loading import Loaded
    from abslogic.data.options import Options
    from abslogic.shards.host import Host


class TableStatements(State):
    def _put(self, sheet: Sheet) -> None:
        self._sheets = {**self._sheets, sheet.loaded.name: sheet}
        self._current = sheet.loaded.name

    @change
    def load(
        self, source: Any, name: str | None = None, *, into: str | None = None, **options: Any
    ) -> Report:
        """Read a file, a folder, a pattern or a pandas, Polars or Arrow frame, and make it current.

        The options are those of the statement: `id="key"`, `ignore=["notes"]` and so on.
        With `into`, the rows are added to that table.
        """
        from abslogic.data.arranging import concatenate
        from abslogic.data.examples import File, Sheet
        from abslogic.data.frames import read_frame
        from abslogic.data.loading import build
        from abslogic.data.options import Options
        from abslogic.data.slips import misfits
        from abslogic.data.sources import default_name
        from abslogic.views.tables import table_report

        settings, name = Options.of(options), None if name is None else as_name(name)
        origin: File | str = "memory"
        if isinstance(source, str | os.PathLike):
            path = beside(Path(), source)
            file = File.at(path, options)
            self._sources.update(str(own.path) for own in file.sources)
            table, notes, warnings = self._read_files(
                path, file, default_name(path) if name is None else name, settings
            )
            origin = file if into is None else origin
        else:
            settings.refuse_layout("a frame")
            table, notes, warnings = build(
                "data" if name is None else name,
                read_frame(source, self._clock, settings),
                settings,
                self._clock,
            )
        if into is not None:
            table = concatenate([self._sheet(into).table, table])
        self._put(Sheet(table, origin))
        self._refuse_ambiguity(self._bare(table.columns))
        slips = misfits(self._knowledge.vocabulary.atoms(), table.columns)
        return table_report(table, notes, [*warnings, *slips])

    def _read_files(self, path: Path, file: File, name: str, options: Options) -> Loaded:
        from abslogic.data.loading import Loaded, build
        from abslogic.data.readers import needs_batches, read_file
        from abslogic.data.sources import names_several, passed_over

        if not names_several(path) and file.sources[0].is_parquet:
            from abslogic.data.storing import restore

            if saved := restore(name, path, options, self._clock):
                return Loaded(saved, ())
        if (
            self._client is not None
            or names_several(path)
            or needs_batches(file.sources[0], self._memory)
        ):
            from abslogic.shards.loading import load

            loaded = load(name, file.sources, options, self._host)
            return loaded._replace(notes=[*loaded.notes, *passed_over(path)])
        raw = read_file(path, options, self._clock)
        return build(name, raw, options, self._clock)

    @cached_property
    def _host(self) -> Host:
        from abslogic.shards.host import Host

        if self._client is None:
            return Host(self._clock, self._memory)
        with needing("cluster"):
            from abslogic.shards.cluster import Cluster
        return Cluster(self._clock, self._memory, self._client)

    @change
    def example(self, formula: Text, *, name: str | None = None) -> Report | None:
        """Add a row, written as a conjunction of literals, to the current table."""
        from abslogic.data.background import name_clash
        from abslogic.data.examples import Sheet
        from abslogic.data.table import Table

        row = unquoted(as_formula(formula))
        named = constants(row)
        if len(named) == 1 and name in (None, *named) and not row.traits & QUANTIFIED:
            name, row = named[0], rename_terms(row, {named[0]: IT})  # the paper's p(a) & c(a)
        if name in self._knowledge.vocabulary.terms:
            for premise in self._knowledge.ledger.entries.values():
                if name in constants(premise.formula):
                    raise name_clash(name, premise.formula)
        sheet = Sheet(Table("examples")) if self._current is None else self._sheet()
        self._put(sheet.with_example(None if name is None else as_name(name), row))
        self._refuse_ambiguity(
            self._bare(n for n in attributes(row) if n not in sheet.columns_with_values)
        )
        try:
            self._knowledge.check(
                And(*[a for a in row.atoms() if a.name not in sheet.loaded.columns])
            )
        except Error as error:
            return Report("", (f"{error.message}, so this table cannot be asked; {error.hint}",))
        return None

    @change
    def table(
        self,
        name: str,
        *,
        source: str | None = None,
        where: Text | None = None,
        without_conflicts: bool = False,
        time: str | None = None,
        cyclic: bool = False,
    ) -> Report:
        """Make a table current: an empty one, or those rows of `source` of which `where` is true."""
        from abslogic.data import bits
        from abslogic.data.examples import Selection, Sheet
        from abslogic.data.table import Table

        name = as_name(name)
        if source is None and where is None and not without_conflicts:
            if name in self._sheets and self._sheets[name].size:
                raise Error(
                    f"there is a table called {spell_name(name)} already",
                    hint=f"to go back to it, say: use {spell_name(name)}",
                    about=name,
                )
            self._put(
                Sheet(Table(name, roles={} if time is None else {"time": time}, cyclic=cyclic))
            )
            return Report("")
        examiner = self._sheet(source).examiner(self._knowledge)
        whole, condition = (
            examiner.table,
            None if where is None else self._read(as_formula(where))[0],
        )
        selection = Selection(whole.name, condition, without_conflicts, weakref.ref(whole))
        if where is not None and not without_conflicts:
            examiner.refuse_conflicts(self._adopted_from)
        kept = selection.pick(examiner)
        self._put(Sheet(whole.select(kept, name), selection._replace(rows=kept)))
        return Report(f"{spell_name(name)}: {bits.count(kept):,} of {counted(whole.size, 'row')}")

    @change
    def use(self, name: str) -> None:
        """Make an existing table current."""
        self._sheet(name)
        self._current = name
