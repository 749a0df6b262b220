"""Models, their number, the best one, and truth tables."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

from abslogic.answer import detail, records, summary
from abslogic.errors import counted, listing
from abslogic.formula import FALSE
from abslogic.formula.values import value_text
from abslogic.logic.counting import ModelCount
from abslogic.logic.enumeration import ModelList
from abslogic.logic.optimum import Optimum
from abslogic.logic.scope import Scope
from abslogic.logic.truth import TruthTable
from abslogic.logic.valuation import ModelValue, key_of
from abslogic.views.layout import SHOWN, brief, cut, grid, indented
from abslogic.views.logic import stated

_WIDTH = 100
_SHOWN_VALUES, _SHOWN_ROWS = 100, 64


def spell(value: ModelValue) -> str:
    """Write a value as a table shows it."""
    return str(value) if isinstance(value, Fraction) else value_text(value)


def wrapped(items: Sequence[object], most: int | None, noun: str = "value") -> list[str]:
    """Join the first items with commas, in indented lines that fit."""
    lines: list[str] = []
    for text in map(str, items[:most]):
        if lines and len(lines[-1]) + len(text) + 5 <= _WIDTH:
            lines[-1] += f", {text}"
        else:
            lines[-1:] = [*[f"{line}," for line in lines[-1:]], text]
    return indented(cut(lines, len(items), noun, len(items[:most])))


def _no_model(scope: Scope, most: int | None) -> list[str]:
    return ["no model, because", *stated(scope.reason(FALSE), most)]


def _models(answer: ModelList, most: int | None) -> list[str]:
    models = answer.valuations
    if not models:
        return _no_model(answer.scope, most and SHOWN)
    lead = counted(len(models), "model") + ("" if answer.complete else ", and there are more")
    variables = list(models[0])
    rows = [
        [brief(key_of(v)) for v in variables],
        *[[brief(spell(x)) for x in m.values()] for m in models],
    ]
    lines = grid(rows) if variables else []
    if (
        max(map(len, lines), default=0) > _WIDTH
    ):  # then they go side by side, with differences first
        columns = sorted(zip(*rows), key=lambda column: len(set(column[1:])) == 1)
        lines = grid([["", *map(str, range(1, len(models) + 1))], *columns[:most]])
        lines = cut(lines, len(variables), "attribute", len(lines) - 1)
    if answer.endless:
        lines.append(
            f"each stands for all values of {listing(answer.endless)} that make the same atoms true"
        )
    return [lead, *indented(lines)]


@summary.register
def _(answer: ModelCount) -> list[str]:
    return [f"{Decimal(answer.count):,f} model{'s' * (answer.count != 1)}"]


@detail.register
def _(answer: ModelCount) -> list[str]:
    if not answer.count:
        return _no_model(answer.scope, None)
    size = counted(len(answer.variables), "attribute")
    return [
        f"{summary(answer)[0]}: the ways to give values to {size}",
        *wrapped(answer.variables, None),
    ]


def _optimum(answer: Optimum, most: int | None) -> list[str]:
    is_least = answer.query == "minimize"
    if answer.outcome == "no model":
        return _no_model(answer.scope, most and SHOWN)
    if answer.outcome == "unbounded":
        return [f"unbounded: it can be ever {'smaller' if is_least else 'larger'}"]
    if answer.valuation is None or answer.value is None:
        bound, side = spell(answer.bound or 0), "above" if is_least else "below"
        return [f"not reached: it comes ever closer to {bound}, but stays {side}"]
    lead = f"{spell(answer.value)} is the {'least' if is_least else 'most'}"
    lead += ", as when" if answer.optimal else " so far, at the time limit; it may not be the best"
    return [lead, *wrapped(answer.valuation.literals, most)]


@detail.register
def _(answer: Optimum) -> list[str]:
    lines = _optimum(answer, None)
    if answer.claim is not None:
        reason = answer.scope.reason(answer.claim)
        lines += [
            f"no model does better, {'because' if reason else 'by logic alone'}",
            *stated(reason),
        ]
    return lines


def _truth(answer: TruthTable, most: int | None) -> list[str]:
    rows = [["T" if value else "F" for value in row] for row in answer.table[:most]]
    lines = cut(
        grid([list(map(str, answer.subformulas)), *rows]), len(answer.table), "row", len(rows)
    )
    columns = {
        f: [row[answer.subformulas.index(f)] for row in answer.table] for f in answer.formulas
    }
    for formula, column in columns.items():
        share = f"true in {sum(column):,} of {counted(len(column), 'row')}"
        lines.append(
            f"{formula} is {'always true' if all(column) else share if any(column) else 'never true'}"
        )
    if len(columns) > 1:
        agree = len(set(map(tuple, columns.values()))) == 1
        lines.append("they are equivalent" if agree else "they are not equivalent")
    return lines


summary.register(ModelList, lambda answer: _models(answer, 4 * SHOWN))
detail.register(ModelList, lambda answer: _models(answer, None))
summary.register(Optimum, lambda answer: _optimum(answer, _SHOWN_VALUES))
summary.register(TruthTable, lambda answer: _truth(answer, _SHOWN_ROWS))
detail.register(TruthTable, lambda answer: _truth(answer, None))
records.register(ModelList, lambda answer: answer.models)
records.register(ModelCount, lambda answer: [{"count": answer.count}])
records.register(Optimum, lambda answer: [answer.model] if answer.model else [])
records.register(TruthTable, lambda answer: answer.rows)
