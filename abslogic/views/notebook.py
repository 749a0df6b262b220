"""Answers that are tables, as HTML for a notebook or a report."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from html import escape
from typing import Any

from abslogic.answer import Shown, records, titles_of
from abslogic.errors import printable
from abslogic.formula.values import value_text

_shown_rows = ContextVar("shown_rows", default=60)
_NARROW_TABLE = 44  # characters, which fit on a phone
_LONG_TEXT = 24  # characters, from which a page may break a cell anywhere


@contextmanager
def showing_rows(most: int) -> Iterator[None]:
    """Let the tables that are written in the block have so many rows."""
    token = _shown_rows.set(most)
    try:
        yield
    finally:
        _shown_rows.reset(token)


def html_table(answer: Shown, *notes: str) -> str:
    """Write the answer's `records` as a table above the notes, or its text if it has none."""
    rows, most = records(answer), _shown_rows.get()
    if not rows:
        return f"<pre>{escape(str(answer))}</pre>"
    if len(rows) > most:
        rows, notes = rows[:most], (*notes, f"the first {most:,} of {len(rows):,} are shown")
    titles = titles_of(rows)
    sides = [_side(row.get(title) for row in rows) for title in titles]
    table = table_markup(
        titles, [[_text(row.get(title)) for title in titles] for row in rows], sides
    )
    text = escape("\n".join(map(printable, notes)))
    return f"{table}<pre>{text}</pre>" if text else table


def table_markup(titles: Sequence[str], rows: Sequence[Sequence[str]], sides: Sequence[str]) -> str:
    """Write texts as a table, which may have no titles. Each column keeps to one of the `sides`.

    A page can stack the cells of a `wide` table, each under its `data-title`.
    """
    width = sum(max(map(len, column)) + 1 for column in zip(*filter(None, [titles, *rows])))
    is_wide = len(titles) > 3 and width > _NARROW_TABLE
    names, styles = (
        [escape(printable(x)) for x in titles],
        [f'style="text-align: {x}"' for x in sides],
    )
    head = "".join(f"<th {style}>{name}</th>" for name, style in zip(names, styles))
    if is_wide:
        styles = [f'{style} data-title="{name}"' for name, style in zip(names, styles)]
    body = "".join(f"<tr>{''.join(map(_cell, row, styles))}</tr>" for row in rows)
    start = '<table class="wide">' if is_wide else "<table>"
    return f"{start}{head and f'<thead><tr>{head}</tr></thead>'}<tbody>{body}</tbody></table>"


def _side(column: Iterable[Any]) -> str:
    return "left" if any(isinstance(value, str) for value in column) else "right"


def _text(value: Any) -> str:
    if isinstance(value, float):  # to four digits, but with all those before the point
        return f"{value:.0f}" if 1e3 <= abs(value) < 1e15 else f"{value:.4g}"
    return "" if value is None else value_text(value)


def _cell(text: str, attributes: str) -> str:
    kind = ' class="long"' * (len(text) > _LONG_TEXT)
    return f"<td{kind} {attributes}><code>{escape(printable(text))}</code></td>"
