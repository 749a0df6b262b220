"""`show`: show the state, a table or a theory."""

from __future__ import annotations

from abslogic.answer import Report
from abslogic.errors import counted
from abslogic.formula.values import spell_name
from abslogic.script.manual import BIRDS
from abslogic.script.registry import Topic, statement
from abslogic.views.layout import cut
from abslogic.workspace import Workspace, look_up
lazy from abslogic.views.tables import preview


@statement(
    topic=Topic.GENERAL,
    usage="show [NAME]",
    purpose="show the state, a table or a theory",
    example=f"{BIRDS}show examples",
    names={"show": ["tables", "theories", "labels", "arguments"]},
)
def show(workspace: Workspace, name: str | None = None) -> Report:
    """Summarise the state, or show one thing in it.

    Args:
        name: A table, a theory, or the label of a formula or an argument.

    Returns:
        A report with the text.

    Raises:
        Error: Nothing has that name.

    Example:
        >>> engine = Engine()
        >>> engine.know("rain -> wet", label="soak")
        >>> engine.show()
        know soak: rain -> wet
    """
    if name is None:
        return Report("\n".join(_overview(workspace)) or "nothing yet: try help")
    premises = workspace.knowledge.declarations | workspace.knowledge.labels
    labels = {label: premise.statement for label, premise in premises.items()}
    labels |= {argument.label: str(argument) for argument in workspace.arguments.at()}
    look_up("table, theory or label", name, {**workspace.tables, **workspace.theories, **labels})
    parts = [labels[name]] if name in labels else []
    if name in workspace.tables:
        parts.append(preview(workspace.tables[name].table))
    if name in workspace.theories:
        parts.append(str(workspace.theories[name]))
    return Report("\n".join(parts))


_SHOWN = 20


def _overview(workspace: Workspace) -> list[str]:
    premises, arguments = workspace.knowledge.ledger.at(), workspace.arguments.at()
    lines = cut([p.as_statement() for p in premises[:_SHOWN]], len(premises), "formula")
    lines += ["declare only"] * workspace.declared_only
    lines += cut([f"argument {a}" for a in arguments[:_SHOWN]], len(arguments), "argument")
    for name, entry in workspace.tables.items():
        shape = f"{counted(entry.size, 'row')}, {counted(len(entry.table.schema), 'column')}"
        mark = " (current)" if name == workspace.current else ""
        lines.append(f"table {spell_name(name)}: {shape}{mark}")
    for name, theory in workspace.theories.items():
        size = counted(len(theory.rules), "rule")
        lines.append(f"theory {spell_name(name)} for {theory.target}: {size}")
    return lines
