"""The result of a private dialogue."""

from __future__ import annotations

from abslogic.answer import detail, html, records, summary
from abslogic.dialogue.messages import spell_party
from abslogic.dialogue.private.protocol import PrivateDialogue
from abslogic.errors import amount, counted
from abslogic.views.induction import size_of
from abslogic.views.notebook import html_table
from abslogic.views.scorecard import card_lines, card_notes

_ROWS_PER_NOISE = 20  # with fewer, little but the strongest effects shows


def _spent(answer: PrivateDialogue) -> list[str]:
    lines = [f"spent: epsilon {answer.epsilon:g} at each party, with delta 1e-6"]
    lines += [f"  {spell_party(name)} has {left:g} left" for name, left in answer.left.items()]
    if answer.rows < _ROWS_PER_NOISE * answer.noise:
        lines.append("these rows are few for that epsilon, so the noise hides much")
    return lines


@summary.register
def _(answer: PrivateDialogue) -> list[str]:
    return [size_of(answer.rules), *card_lines(answer.theory), *_spent(answer)]


@detail.register
def _(answer: PrivateDialogue) -> list[str]:
    return [
        f"each party sent {counted(answer.histograms, 'histogram')} with noise, and nothing else of its rows",
        f"  they show about {amount(answer.rows)} rows in all",
        f"  a count in one bin has noise of about {answer.noise:.0f} rows",
        *_spent(answer),
    ]


records.register(PrivateDialogue, lambda answer: records(answer.theory))
html.register(
    PrivateDialogue, lambda answer: html_table(answer, *card_notes(answer.theory), *_spent(answer))
)
