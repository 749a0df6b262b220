"""The columns that `table ... add` asks for."""

from __future__ import annotations

from collections.abc import Sequence

from abslogic.errors import Error
from abslogic.formula import And
from abslogic.formula.rewrite import attributes
from abslogic.formula.values import spell_name
from abslogic.rows.entry import TableEntry
from abslogic.rows.settling import settled_columns
from abslogic.script.debates import policy_of
from abslogic.table.table import Table
from abslogic.workspace import Workspace
lazy from abslogic.argumentation.rows import presumed_columns


def with_added(workspace: Workspace, entry: TableEntry, names: Sequence[str], name: str) -> Table:
    """Make a table that also has what K, and then the arguments, settle for some attributes."""
    checker = workspace.checker(entry)
    table, arguments = checker.table, workspace.arguments.at()
    argued = attributes(And(*[argument.rule.formula for argument in arguments]))
    for role, column in table.roles.items():
        if column in names:
            raise Error(
                f"{spell_name(column)} is the table's {role}, and stays as it is", about=column
            )
    for attribute in names:
        if attribute in table.schema or attribute not in argued:
            checker.require(attribute, argued)
    if not arguments:
        return table.extended(table.lazily(settled_columns, checker.evaluator, names), name)

    policy, reading = policy_of(workspace)
    knowledge = workspace.knowledge.resolved(reading)
    return table.extended(presumed_columns(checker.evaluator, policy, knowledge, names), name)
