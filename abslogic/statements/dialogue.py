"""`dialogue`: learn together, without pooling rows."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack

from abslogic.dialogue import protocol
from abslogic.dialogue.messages import Peer
from abslogic.dialogue.party import Party
from abslogic.errors import needing
from abslogic.formula import Formula
from abslogic.formula.rewrite import unquoted
from abslogic.rows.conforming import conform_to_knowledge
from abslogic.script.inputs import Text, as_list, as_typed, read_target, whole_number
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace


@statement(
    topic=Topic.ARGUMENTS,
    usage='dialogue TARGET between TABLE|"URL", ... [paper|graded] [support N] [as NAME]',
    purpose="learn together, without pooling rows",
    example="table a\nexample p & q & c\ntable b\nexample p & ~q & ~c\ndialogue c between a, b",
    answers=True,
    changes=True,
    names={"between": ["tables"]},
)
def dialogue(
    workspace: Workspace,
    target: Text,
    between: Sequence[str | Peer],
    *,
    paper: bool = False,
    graded: bool = False,
    support: int | None = None,
    name: str | None = None,
) -> protocol.Dialogue:
    """Learn one theory among parties that send each other rules.

    Args:
        target: A literal, or the name of an attribute for each of its values.
        between: The parties: names of tables, URLs of served parties, or what `party` returns.
        paper: Follow the induction paper's protocol.
        graded: Learn rules that may have exceptions, from pooled counts.
        support: Send no rule that covers fewer of the sender's rows.
        name: Keep the theory under this name.

    Returns:
        An answer with the `rules`, their `theory`, and how many rules were `sent`.

    Raises:
        Error: The parties differ in K or in their target.
        PeerError: A served party cannot be reached, or answers amiss.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"rash": [True], "measles": [True]}, name="north")
        >>> report = engine.load({"rash": [False], "measles": [False]}, name="south")
        >>> engine.dialogue("measles", ["north", "south"]).rules
        (rash -> measles,)
    """
    between = as_list(between)
    tables = [
        entry for entry in between if isinstance(entry, str) and not _is_url(workspace, entry)
    ]
    formula = read_target(workspace, target, tables[0]) if tables else unquoted(as_typed(target))
    parties = [
        _peer(workspace, entry, formula) if isinstance(entry, str) else entry for entry in between
    ]
    least = None if support is None else whole_number("support", support)
    with ExitStack() as connections:
        for peer in parties:
            connections.enter_context(peer.connected(workspace.deadline))
        answer = protocol.dialogue(
            parties, formula, workspace.deadline, paper=paper, graded=graded, support=least
        )
    if name is not None:
        workspace.put_theory(name, answer.theory)
    return answer


def party(workspace: Workspace, target: Text, table: str | None, name: str | None = None) -> Party:
    """A table with the workspace's K, as a party to a dialogue."""
    knowledge = workspace.knowledge
    rows = conform_to_knowledge(workspace.table(table).table.whole(), knowledge.vocabulary)
    return Party(name or rows.name, rows, knowledge, read_target(workspace, target, table))


def _is_url(workspace: Workspace, name: str) -> bool:
    return ":" in name and name not in workspace.tables


def _peer(workspace: Workspace, name: str, target: Formula) -> Peer:
    if not _is_url(workspace, name):
        return party(workspace, target, name)
    with needing("serve"):
        from abslogic.dialogue.remote import RemoteParty
    return RemoteParty(name)
