"""Reading files into a workspace's tables, with the types that K declares."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from abslogic.answer import Report
from abslogic.errors import Error, needing
from abslogic.formula.declarations import Declaration
from abslogic.formula.values import YES_NO, spell_name
from abslogic.io.loading import Loaded, build
from abslogic.io.options import Options
from abslogic.io.readers import needs_batches, read_file
from abslogic.io.sources import names_several, passed_over
from abslogic.rows.entry import File, TableEntry
from abslogic.rows.spelling import fit_declaration
from abslogic.rows.typos import clash_warning
from abslogic.table.conforming import readings
from abslogic.table.table import Table
from abslogic.workspace import Workspace
lazy from abslogic.io.storing import restore
lazy from abslogic.partitioned import loading
lazy from abslogic.partitioned.executor import Executor


def declared_options(workspace: Workspace, given: Mapping[str, Any]) -> Options:
    """Check the options of `load`, and add the types that K declares."""
    domains = workspace.knowledge.domains.items()
    declared = tuple((name, domain.kind) for name, domain in domains if domain.kind != YES_NO)
    return replace(
        Options.of(dict(given)), declared=declared, keeps_misfits=workspace.keeps_misfits
    )


def read_files(workspace: Workspace, path: Path, file: File, name: str, options: Options) -> Loaded:
    may_be_saved = not names_several(path) and file.sources[0].is_parquet
    if may_be_saved and (saved := restore(name, path, options, workspace.deadline)):
        return Loaded(saved, ())
    is_large = needs_batches(file.sources[0], workspace.memory_bytes)
    if workspace.client is None and not names_several(path) and not is_large:
        raw = read_file(path, options, workspace.deadline)
        return build(name, raw, options, workspace.deadline)

    if workspace.executor is None and workspace.client is None:
        workspace.executor = Executor(workspace.deadline, workspace.memory_bytes)
    elif workspace.executor is None:
        with needing("cluster"):
            from abslogic.partitioned.cluster import Cluster
        workspace.executor = Cluster(workspace.deadline, workspace.memory_bytes, workspace.client)
    loaded = loading.load(name, file.sources, options, workspace.executor)
    return loaded._replace(notes=[*loaded.notes, *passed_over(path)])


def retype(workspace: Workspace, names: Iterable[str]) -> Report | None:
    """Read again each file that has a column of another type than is now declared."""
    domains, lines, warnings = workspace.knowledge.domains, [], []
    for key, entry in workspace.tables.items():
        schema, file = entry.loaded.schema, entry.origin
        columns = [name for name in names if name in schema]
        wrong = [n for n in columns if domains[n].kind not in (schema[n].kind, YES_NO)]
        if wrong and isinstance(file, File) and file.is_unchanged() and not entry.examples:
            table = read_files(
                workspace, file.path, file, key, declared_options(workspace, file.options)
            )
            workspace.tables = {**workspace.tables, key: TableEntry(table.table, file)}
            lines += [
                f"{spell_name(key)}: read {spell_name(n)} again, as {domains[n].kind}"
                for n in wrong
            ]
        warnings += misfits(workspace, workspace.tables[key].loaded, columns)
    return Report("\n".join(lines), tuple(warnings)) if lines or warnings else None


def misfits(workspace: Workspace, table: Table, names: Iterable[str]) -> list[str]:
    """Warn of each of these columns that cannot have the type that is declared for it."""
    warnings, domains = [], workspace.knowledge.domains
    for name in filter(domains.__contains__, names):
        try:
            column = table.schema[name]
            if domains[name].kind not in readings(column):
                fit_declaration(Declaration(name, domains[name]), column)
        except Error as error:
            warnings.append(clash_warning(error))
    return warnings
