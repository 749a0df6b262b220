"""Answers as pictures. Each function draws on a figure, and nothing opens a window."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import singledispatch
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from abslogic.answer import Answer
from abslogic.errors import Error
from abslogic.views.layout import decimal
from abslogic.views.plots.labels import PLAIN_TEXT, Label, label

FORMATS = {".png": "png", ".svg": "svg", ".pdf": "pdf"}
BLUE, ORANGE, GREY = "#2f6db5", "#d9822b", "#8a8f98"
MOST_BARS = 20
LONGEST_TICK = 40  # characters
_LETTERS_AN_INCH = 10  # of a title
_LONGEST_TITLE = 3000  # characters; a title may be a whole rule
_STYLE: Any = {
    **PLAIN_TEXT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "svg.fonttype": "none",  # text stays text, in any script that the viewer has
    "savefig.dpi": 140,
}


def save(answer: Answer, path: Path, kind: str) -> bool:
    """Draw an answer into a file of the format `kind`. Return whether the font had every letter."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        with drawing(answer) as figure:
            figure.savefig(path, format=kind)
    return kind == "svg" or not any("Glyph" in str(warning.message) for warning in caught)


@contextmanager
def drawing(answer: Answer, settings: Mapping[str, Any] | None = None) -> Iterator[Figure]:
    """Draw an answer on a new figure, for the block to save under the same settings."""
    if answer.views and find_spec(module := f"{__name__}.{answer.views}"):
        import_module(module)
    with matplotlib.rc_context(_STYLE | (settings or {})):
        figure = Figure(figsize=(7, 4), layout="constrained")
        draw(answer, figure)
        yield figure


@singledispatch
def draw(answer: Answer, figure: Figure) -> None:
    """Draw an answer on an empty figure. Each type that has a picture registers itself here."""
    raise Error(f"an answer to {answer.query} has nothing to draw", hint="why explains it")


def set_title(figure: Figure, title: str) -> None:
    """Wrap a title to the figure's width, and make the figure taller by its further lines."""
    text = label(title, most=_LONGEST_TITLE, width=int(figure.get_figwidth() * _LETTERS_AN_INCH))
    figure.set_figheight(figure.get_figheight() + 0.2 * text.count("\n"))
    figure.suptitle(text, fontsize=11)


def bars(
    figure: Figure, title: str, labels: Sequence[Label], values: Sequence[float], unit: str
) -> Any:
    """Draw horizontal bars, the first on top, and return their axes."""
    figure.set_figheight(1.4 + 0.32 * len(labels))
    axes = figure.subplots()
    drawn = axes.barh(range(len(labels)), values, color=BLUE, tick_label=list(labels))
    texts = [decimal(value) if value < 1 else f"{value:,g}" for value in values]
    axes.bar_label(drawn, texts, padding=3)
    axes.invert_yaxis()
    axes.margins(x=0.12)
    axes.set_xlabel(unit)
    set_title(figure, title)
    return axes
