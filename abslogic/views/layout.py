"""Plain-text layout, and the colours that pictures and .dot files share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from abslogic.errors import counted, display_width, printable

SHOWN = 10
PALE_BLUE, PALE_ORANGE = "#d5e6f7", "#fbe3cb"
_WIDEST_CELL = 40


def indented(lines: Iterable[object]) -> list[str]:
    return [f"  {line}" for line in lines]


def cut(lines: list[str], total: int | float, noun: str, shown: float | None = None) -> list[str]:
    """Add a line that counts what is left out. By default each line shows one of the total."""
    rest = total - (len(lines) if shown is None else shown)
    return [*lines, f"... and {counted(rest, f'more {noun}')}"] if rest > 0 else lines


def grid(rows: Sequence[Sequence[str]], right: Iterable[int] = ()) -> list[str]:
    """Lay out aligned columns. Those in `right` are aligned to the right."""
    flush = set(right)
    widths = [max(map(display_width, column)) for column in zip(*rows)]

    def padded(index: int, cell: str) -> str:
        gap = " " * (widths[index] - display_width(cell))
        return gap + cell if index in flush else cell + gap

    return ["  ".join(padded(*pair) for pair in enumerate(row)).rstrip() for row in rows]


def brief(text: str) -> str:
    """Shorten a user's text to fit a cell."""
    return printable(text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 3] + "...")


def decimal(value: float) -> str:
    """Spell four digits, but never a 0 or a 1 that is only rounding."""
    text = f"{value:.4g}"
    return text if float(text) != 1 or value == 1 else ">0.9999"
