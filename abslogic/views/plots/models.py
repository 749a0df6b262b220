"""Models and truth tables as grids, in which true is blue."""

from __future__ import annotations

from collections.abc import Sequence

from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from abslogic.errors import Error
from abslogic.logic.enumeration import ModelList
from abslogic.logic.optimum import Optimum
from abslogic.logic.truth import TruthTable
from abslogic.logic.valuation import Model, ModelValue
from abslogic.views.layout import PALE_BLUE, PALE_ORANGE
from abslogic.views.models import spell
from abslogic.views.plots import draw, set_title
from abslogic.views.plots.labels import label

_MOST_ROWS, _MOST_COLUMNS = 40, 32
_LETTER = 0.085  # inches


def _grid(
    figure: Figure, title: str, rows: Sequence[tuple[object, Sequence[ModelValue]]], unit: str
) -> None:
    """Draw a row for each name, and a column for each of its values. The last rows can be cut."""
    if not rows or not rows[0][1]:
        raise Error("there are no values to draw")
    sizes = len(rows), len(rows[0][1])
    if sizes[0] > _MOST_ROWS or sizes[1] > _MOST_COLUMNS:
        title += f" (part of {sizes[0]:,} by {sizes[1]:,})"
    names = [label(name, most=1000, width=60) for name, _ in rows[:_MOST_ROWS]]
    cells = [values[:_MOST_COLUMNS] for _, values in rows[:_MOST_ROWS]]
    texts = [
        [label("FT"[x] if isinstance(x, bool) else spell(x), most=24) for x in row] for row in cells
    ]
    colours = [
        [PALE_BLUE if x is True else "#f4f4f4" if x is False else PALE_ORANGE for x in row]
        for row in cells
    ]
    width = (0.25 + _LETTER * max(len(text) for row in texts for text in row)) * len(cells[0])
    height = 0.3 * len(names) * max(name.count("\n") + 1 for name in names)
    figure.set_size_inches(
        max(width + _LETTER * min(max(map(len, names)), 60) + 0.5, 4), height + 1.1
    )
    axes = figure.subplots()
    axes.pcolormesh([[to_rgb(colour) for colour in row] for row in colours], edgecolors="white")
    for y, row in enumerate(texts):
        for x, text in enumerate(row):
            axes.text(x + 0.5, y + 0.5, text, ha="center", va="center", fontsize=9)
    axes.set_yticks([y + 0.5 for y in range(len(names))], names)
    axes.set(xticks=[], xlabel=unit, frame_on=False)
    axes.tick_params(length=0)
    axes.invert_yaxis()
    set_title(figure, title)


def draw_models(figure: Figure, title: str, models: Sequence[Model], unit: str = "") -> None:
    """Draw models side by side, with the attributes in which they differ first."""
    rows = [
        (variable, [model[variable] for model in models]) for variable in (models or [Model()])[0]
    ]
    _grid(figure, title, sorted(rows, key=lambda row: len(set(row[1])) == 1), unit)


@draw.register
def _(answer: ModelList, figure: Figure) -> None:
    title = "all models" if answer.complete else "some of the models"
    draw_models(figure, title, answer.valuations, "a column for each model")


@draw.register
def _(answer: Optimum, figure: Figure) -> None:
    models = [answer.valuation] if answer.valuation else []
    draw_models(figure, f"{answer.term} = {spell(answer.value or 0)}", models)


@draw.register
def _(answer: TruthTable, figure: Figure) -> None:
    rows = list(zip(answer.subformulas, zip(*answer.table)))
    _grid(figure, ", ".join(map(str, answer.formulas)), rows, "a column for each valuation")
