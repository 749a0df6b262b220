"""`know`: add a formula to the knowledge."""

from __future__ import annotations

from abslogic.answer import Report
from abslogic.formula.nodes import VALUED
from abslogic.formula.rewrite import constants
from abslogic.script.ambiguity import read_formulas
from abslogic.script.inputs import Text, as_typed
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace, as_name


@statement(
    topic=Topic.LOGIC,
    usage="know [LABEL:] F",
    purpose="add a formula to the knowledge",
    example="know soak: rain -> wet",
    changes=True,
)
def know(workspace: Workspace, formula: Text, *, label: str | None = None) -> Report | None:
    """Add a formula to K, the knowledge.

    Args:
        formula: A formula, or its text.
        label: A name by which answers cite it, and `forget` removes it.

    Returns:
        A report if there is something to warn of, such as a name that nearly matches a column.

    Raises:
        Error: The formula cannot be parsed, the label is taken, or a type clashes with K or with
            the current table.

    Example:
        >>> engine = Engine()
        >>> engine.know("rain -> wet", label="soak")
        >>> engine.entails("wet", given="rain").because
        ['soak', 'rain']
    """
    typed = as_typed(formula)
    (stated,) = read_formulas(workspace, (typed,))
    warnings = []
    if workspace.current is not None:
        for name in constants(stated):
            for entry in workspace.tables.values():
                entry.refuse_as_individual(name, stated)
        known = workspace.knowledge.vocabulary.kinds
        warnings = workspace.table().check_new_knowledge(stated, known)
    if stated.traits & VALUED:
        columns = {} if workspace.current is None else workspace.table().loaded.schema
        warnings += workspace.knowledge.vocabulary.hyphenated(stated.atoms(), columns)
    workspace.knowledge.add(typed, None if label is None else as_name(label), stated)
    return Report("", tuple(warnings)) if warnings else None
