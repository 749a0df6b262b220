"""`dialogue`: learn together, without pooling rows."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from abslogic.dialogue import protocol
from abslogic.dialogue.messages import Peer, spell_party
from abslogic.dialogue.party import Party
from abslogic.dialogue.private.ledger import checked_epsilon
from abslogic.dialogue.private.protocol import PrivateDialogue, private_dialogue
from abslogic.dialogue.private.schema import PublicSchema
from abslogic.errors import Error, needing
from abslogic.formula.rewrite import unquoted
from abslogic.rows.conforming import conform_to_knowledge
from abslogic.script.inputs import Text, as_list, as_typed, read_target, whole_number
from abslogic.script.registry import Topic, statement
from abslogic.workspace import Workspace
lazy from abslogic.dialogue.private.party import PrivateParty


@statement(
    topic=Topic.ARGUMENTS,
    usage='dialogue TARGET between TABLE|"URL", ... [private [epsilon E]|paper|graded] [support N] [as NAME]',
    purpose="learn together, without pooling rows",
    example="table a\nexample p & q & c\ntable b\nexample p & ~q & ~c\ndialogue c between a, b",
    answers=True,
    changes=True,
    names={"between": ["tables"]},
)
def dialogue(
    workspace: Workspace,
    target: Text,
    between: Sequence[str | Peer | PrivateParty],
    *,
    private: bool = False,
    epsilon: float | None = None,
    paper: bool = False,
    graded: bool = False,
    support: int | None = None,
    name: str | None = None,
) -> protocol.Dialogue | PrivateDialogue:
    """Learn one theory among parties that keep their rows at home.

    Args:
        target: A literal, or the name of an attribute for each of its values.
        between: The parties: names of tables, URLs of served parties, or what `party` returns.
        private: Learn a scorecard under differential privacy, from the declared columns. It is
            implied by a party that takes part in no other dialogue. Otherwise the parties send each
            other rules, from which they can work out each other's rows.
        epsilon: What a private dialogue spends at each party, by default 1.
        paper: Follow the induction paper's protocol.
        graded: Learn rules that may have exceptions, from pooled counts.
        support: Send no rule that covers fewer of the sender's rows.
        name: Keep the theory under this name.

    Returns:
        An answer with the `rules`, their `theory`, and how many rules were `sent`. That of a
        private dialogue has the `base`, `epsilon` and `delta` instead.

    Raises:
        Error: The parties differ in K or in their target.
        PeerError: A served party cannot be reached, answers amiss, or has spent its budget.

    Example:
        >>> engine = Engine()
        >>> report = engine.load({"rash": [True], "measles": [True]}, name="north")
        >>> report = engine.load({"rash": [False], "measles": [False]}, name="south")
        >>> engine.dialogue("measles", ["north", "south"]).rules
        (rash -> measles,)
    """
    entries = [_remote(e) if _is_url(workspace, e) else e for e in as_list(between)]
    names = [entry if isinstance(entry, str) else entry.name for entry in entries]
    if len(set(names)) < max(len(names), 2):
        raise Error("a dialogue is between two or more different parties")
    is_open = paper or graded or support is not None
    if (private or epsilon is not None) and is_open:
        raise Error("a private dialogue takes no paper, graded or support", about="private")
    answer: protocol.Dialogue | PrivateDialogue
    with ExitStack() as connections:
        others = [entry for entry in entries if not isinstance(entry, str)]
        for peer in others:
            connections.enter_context(peer.connected(workspace.deadline))
        private = private or epsilon is not None
        # Those that are not in this process speak first, since one may ask for privacy.
        heard = {p.name: p.introduce() for p in others if not (private or isinstance(p, Party))}
        for insisting in (who for who, introduction in heard.items() if introduction.is_private):
            if is_open:
                hint = "leave out paper, graded and support"
                raise Error(
                    f"{spell_party(insisting)} takes part only in private dialogues", hint=hint
                )
            private = True
        if private:
            answer = _privately(workspace, target, entries, 1 if epsilon is None else epsilon)
        else:
            tables = [entry for entry in entries if isinstance(entry, str)]
            formula = (
                read_target(workspace, target, tables[0]) if tables else unquoted(as_typed(target))
            )
            parties = [party(workspace, formula, e) if isinstance(e, str) else e for e in entries]
            heard = {p.name: heard.get(p.name) or p.introduce() for p in parties}
            least = None if support is None else whole_number("support", support)
            answer = protocol.dialogue(
                parties,
                heard,
                formula,
                workspace.deadline,
                paper=paper,
                graded=graded,
                support=least,
            )
    if name is not None:
        workspace.put_theory(name, answer.theory)
    return answer


def party(workspace: Workspace, target: Text, table: str | None, name: str | None = None) -> Party:
    """A table with the workspace's K, as a party to a dialogue."""
    knowledge = workspace.knowledge
    rows = conform_to_knowledge(workspace.table(table).table.whole(), knowledge.vocabulary)
    return Party(name or rows.name, rows, knowledge, read_target(workspace, target, table))


def private_party(
    workspace: Workspace, target: Text, table: str | None, name: str | None = None
) -> PrivateParty:
    """A table with the workspace's declarations, as a party to a private dialogue."""
    schema, rows = _schema(workspace, target), workspace.table(table).table.whole()
    return PrivateParty(name or rows.name, rows, schema)


def _schema(workspace: Workspace, target: Text) -> PublicSchema:
    return PublicSchema.of(workspace.knowledge.domains, unquoted(as_typed(target)))


def _privately(
    workspace: Workspace, target: Text, entries: list[Any], epsilon: float
) -> PrivateDialogue:
    epsilon, schema = checked_epsilon(epsilon), _schema(workspace, target)
    parties = [
        private_party(workspace, target, entry) if isinstance(entry, str) else entry.private()
        for entry in entries
    ]
    return private_dialogue(parties, schema, epsilon, workspace.deadline)


def _is_url(workspace: Workspace, entry: object) -> bool:
    return isinstance(entry, str) and ":" in entry and entry not in workspace.tables


def _remote(url: str) -> Peer:
    with needing("serve"):
        from abslogic.dialogue.remote import RemoteParty
    return RemoteParty(url)
