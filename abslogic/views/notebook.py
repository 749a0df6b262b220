"""Answers that are tables, as HTML for a notebook."""

from __future__ import annotations

from html import escape
from typing import Any

from abslogic.answer import Shown, records
from abslogic.errors import printable
from abslogic.formula.values import value_text

_SHOWN_ROWS = 60


def html_table(answer: Shown, *notes: str) -> str:
    """Write the answer's `records` as a table above the notes, or its text if it has none."""
    rows = records(answer)
    if not rows:
        return f"<pre>{escape(str(answer))}</pre>"
    if len(rows) > _SHOWN_ROWS:
        notes = (*notes, f"the first {_SHOWN_ROWS} of {len(rows):,} are shown")
    head = "".join(f"<th>{escape(printable(name))}</th>" for name in rows[0])
    body = "".join(f"<tr>{''.join(map(_cell, row.values()))}</tr>" for row in rows[:_SHOWN_ROWS])
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    text = escape("\n".join(map(printable, notes)))
    return f"{table}<pre>{text}</pre>" if text else table


def _cell(value: Any) -> str:
    side = "left" if isinstance(value, str) else "right"
    value = "" if value is None else value
    text = f"{value:.4g}" if isinstance(value, float) else value_text(value)
    return f'<td style="text-align: {side}"><code>{escape(printable(text))}</code></td>'
