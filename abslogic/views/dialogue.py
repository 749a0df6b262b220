"""A dialogue, as a result and as a conversation."""

from __future__ import annotations

from abslogic.answer import detail, html, records, summary
from abslogic.dialogue.messages import ATTACK, PROPOSAL, Message, spell_party
from abslogic.dialogue.protocol import Dialogue
from abslogic.errors import amount, counted
from abslogic.views.induction import default_line, rule_lines, rule_records, size_of
from abslogic.views.layout import cut, indented
from abslogic.views.notebook import html_table

_SHOWN_MESSAGES = 60


def _result(answer: Dialogue, rules: list[str]) -> list[str]:
    """Describe the agreed theory, around the lines of its `rules`."""
    lead = f"{size_of(answer.rules)}, agreed in {counted(answer.rounds, 'round')}"
    return [lead, *indented([*rules, *default_line(answer.theory)]), *_closing(answer)]


def _closing(answer: Dialogue) -> list[str]:
    """Say what was disclosed, and what is left uncovered."""
    sent = f"{counted(answer.sent, 'rule')}, of which {answer.single_row} cover a single row"
    vetoed = f"; and {answer.vetoes} of the proposals were vetoed" if answer.vetoes else ""
    lines = [f"disclosed: {sent}{vetoed}"]
    if answer.uncovered and answer.theory.default is None:
        whose = ", ".join(f"{amount(n)} of {spell_party(p)}" for p, n in answer.left.items() if n)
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


@detail.register
def _(answer: Dialogue) -> list[str]:
    most = max(_SHOWN_MESSAGES // max(len(answer.logs), 1), 10)
    lines = []
    for head, log in answer.logs.items():
        transcript: list[str] = []
        for number, message in enumerate(log[:most]):
            if not number or message.round != log[number - 1].round:
                transcript.append(f"round {message.round}")
            transcript.append(_said(number, message))
        transcript = cut(transcript, len(log), "message", most) or ["nobody has anything to say"]
        lines += [f"on {head}", *indented(transcript)]
    return [*lines, *_closing(answer)]


summary.register(Dialogue, lambda answer: _result(answer, rule_lines(answer.rules)))
html.register(Dialogue, lambda answer: html_table(answer, *_result(answer, [])))
records.register(Dialogue, rule_records)
