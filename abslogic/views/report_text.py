"""Printed text as HTML that fits a narrow page.

Lines that were aligned for a terminal are unreadable once they wrap, so they become a table. That
serves `why`, `load` and any answer that has no `html` of its own.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from html import escape
from itertools import groupby, pairwise

from abslogic.errors import printable
from abslogic.views.notebook import table_markup

_DEEPEST = 12  # spaces of indent that a wrapped line keeps
_FIGURE = re.compile(r"-?\d[\d,./e%-]*(?<!\.)|true|false|T|F|\??")


def escaped(text: str) -> str:
    """Make text safe for HTML, with its control characters spelt out."""
    return escape("\n".join(map(printable, text.split("\n"))))


def preformatted(lines: Sequence[str]) -> str:
    """Set each line as a block, so that one which wraps goes on under its own indent."""
    spans = (f'<span style="--in:{min(_indent(x), _DEEPEST)}">{escaped(x)}\n</span>' for x in lines)
    return f"<pre>{''.join(spans)}</pre>"


def typeset(text: str) -> str:
    """Set a text's aligned lines as tables, and the others as they are."""
    runs = (list(run) for _, run in groupby(text.split("\n"), key=lambda x: "  " in x.strip()))
    return "".join(_table(rows) if (rows := _cells(run)) else preformatted(run) for run in runs)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _cells(lines: Sequence[str]) -> list[list[str]]:
    """Cut lines wherever all have two spaces. Give nothing if they are no grid."""
    if len(lines) < 2 or len(set(map(_indent, lines))) > 1 or "  " not in lines[0].strip():
        return []
    width = max(map(len, lines))
    inked = "".join(" x"[{*column} != {" "}] for column in zip(*[x.ljust(width) for x in lines]))
    cuts = [0, *[gutter.end() for gutter in re.finditer(r"(?<=x) {2,}", inked)], width]
    rows = [[line[start:end].strip() for start, end in pairwise(cuts)] for line in lines]
    return rows if len(cuts) > 2 else []


def _table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the titles if it has a word above a column of figures."""
    first, *rest = rows
    figures = [any(column) and all(map(_FIGURE.fullmatch, column)) for column in zip(*rest)]
    has_titles = any(below and not _FIGURE.fullmatch(cell) for cell, below in zip(first, figures))
    sides = ["right" if below else "left" for below in figures]
    return table_markup(first, rest, sides) if has_titles else table_markup([], rows, sides)
