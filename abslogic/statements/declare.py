"""`declare`: give attributes a type, a range or a set of values."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from abslogic.answer import Report
from abslogic.errors import Error
from abslogic.formula.declarations import Domain
from abslogic.formula.values import spell_name
from abslogic.logic.premise import Premise
from abslogic.script.ambiguity import bare_in_knowledge, refuse_ambiguity
from abslogic.script.inputs import as_list
from abslogic.script.reading import Reader
from abslogic.script.registry import Topic, statement
from abslogic.syntax.builder import Declarations
from abslogic.syntax.parser import parse_declaration
from abslogic.workspace import Workspace, as_name
lazy from abslogic.script.loading import retype


@statement(
    topic=Topic.LOGIC,
    usage="declare NAME, ...: whole|number|date [from A] [to B] | yes/no | text | {a, b} | {a < b}\n"
    "declare only",
    purpose="give attributes a type, a range or a set of values",
    example="declare age: whole from 0 to 120\ndeclare size: {small < large}\ndeclare only",
    changes=True,
    choices={":": ["whole", "number", "date", "text", "yes/no"]},
)
def declare(
    workspace: Workspace,
    names: str | Iterable[str] | Declarations,
    domain: str | Iterable[Any] | None = None,
) -> Report | None:
    """Declare attributes. That holds of every individual, and types each column of that name.

    Args:
        names: All that follows `declare`, or with `domain` one name or several. `"only"` makes
            every other name an error from now on, unless it is a column.
        domain: What follows the colon, or a list of values.

    Returns:
        A report if a table was read again or does not fit, and otherwise None.

    Raises:
        Error: An attribute is declared otherwise already, or K uses it otherwise.

    Example:
        >>> engine = Engine()
        >>> engine.declare("age: whole from 0 to 120")
        >>> engine.declare("colour", ["red", "blue"])
        >>> engine.entails("age >= 18", given="age > 17").holds
        True
    """
    declared, meant = _declarations(names, domain)
    if meant is None:
        if declared != ["only"]:
            hint = f"as in: declare {spell_name(declared[0])}: whole from 0 to 120"
            raise Error("a declaration needs a type after a colon", hint=hint)
        workspace.declared_only = True
        return None
    used = list(filter(workspace.knowledge.vocabulary.is_compared, declared))
    workspace.knowledge.declare(declared, meant)
    if meant.values:
        _require_values(workspace, declared, in_knowledge=bool(used))
    refuse_ambiguity(workspace, bare_in_knowledge(workspace, declared))
    if not workspace.tables:
        return None

    return retype(workspace, declared)


def _declarations(names: Any, domain: Any) -> Declarations:
    if isinstance(names, Declarations):
        return names
    if domain is None:
        return parse_declaration(as_name(names))
    if isinstance(domain, str):
        meant = parse_declaration(f"name: {domain}").domain
    else:
        meant = Domain.listed(as_list(domain))
    return Declarations(list(map(as_name, as_list(names))), meant)


def _require_values(workspace: Workspace, names: list[str], *, in_knowledge: bool) -> None:
    """Refuse a set that lacks a value which an argument or K has."""
    reader, knowledge = Reader(workspace), workspace.knowledge
    for use in *workspace.arguments.at(), *(knowledge.ledger.at() if in_knowledge else ()):
        formula = use.formula if isinstance(use, Premise) else use.rule.formula
        try:
            reader.require_values(atom for atom in formula.atoms() if atom.name in names)
        except Error as error:
            where = knowledge.cite(use) if isinstance(use, Premise) else f"the argument {use}"
            error.message += f", but is used in {where}"
            raise
