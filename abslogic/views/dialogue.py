"""A dialogue, as a result and as a conversation."""

from __future__ import annotations

from itertools import dropwhile

from abslogic.dialogue.messages import ATTACK, PROPOSAL, Message, spell_party
from abslogic.dialogue.protocol import Dialogue
from abslogic.errors import amount, counted
from abslogic.views import detail, summary
from abslogic.views.induction import default_line, rule_lines, size_of
from abslogic.views.layout import cut, indented

_SHOWN_MESSAGES = 60


@summary.register
def _(answer: Dialogue) -> list[str]:
    lines = [f"{size_of(answer.rules)}, agreed in {counted(answer.rounds, 'round')}"]
    lines += indented([*rule_lines(answer.rules), *default_line(answer.theory)])
    disclosed = f"disclosed: {counted(answer.sent, 'rule')}, of which {answer.single_row} cover a single row"
    lines.append(
        disclosed + (f"; and {answer.vetoes} of the proposals were vetoed" if answer.vetoes else "")
    )
    if answer.uncovered and answer.theory.default is None:
        whose = ", ".join(
            f"{amount(n)} of {spell_party(name)}" for name, n in answer.left.items() if n
        )
        cause = "no rule can tell from some party's negative"
        cause += ", or that are too rare for the support" if answer.support > 1 else ""
        lines.append(f"uncovered: {counted(answer.uncovered, 'positive')} ({whose}) that {cause}")
    return lines


def _said(number: int, message: Message) -> str:
    who, target = f"{number + 1:>3}. {spell_party(message.sender)}", (message.against or 0) + 1
    basis = f"  # {counted(message.rule.covers or 0, 'own row')}"
    if message.kind == PROPOSAL:
        return f"{who} proposes {message.rule}{basis}"
    if message.kind == ATTACK:
        return f"{who} attacks {target} with {message.rule}{basis}"
    return f"{who} vetoes {target}"


def _transcript(answer: Dialogue, most: int) -> list[str]:
    lines = []
    for head, log in answer.logs.items():
        own: list[str] = []
        for number, message in enumerate(log[:most]):
            if not number or message.round != log[number - 1].round:
                own.append(f"round {message.round}")
            own.append(_said(number, message))
        own = cut(own, len(log), "message", most) or ["nobody has anything to say"]
        lines += [f"on {head}", *indented(own)]
    return lines


@detail.register
def _(answer: Dialogue) -> list[str]:
    most = max(_SHOWN_MESSAGES // max(len(answer.logs), 1), 10)
    closing = dropwhile(lambda line: not line.startswith("disclosed"), summary(answer))
    return [*_transcript(answer, most), *closing]
