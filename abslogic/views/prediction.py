"""What a theory says of one case, and of the rows of a table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from abslogic.answer import Records, detail, records, summary
from abslogic.errors import OutOfTime, amount, counted, listing
from abslogic.formula import And
from abslogic.formula.rewrite import attributes
from abslogic.formula.values import spell_name, spell_value, value_text
from abslogic.induction.case_scores import ScorePrediction
from abslogic.induction.prediction import Prediction, Predictor
from abslogic.induction.row_predictions import RowPredictions
from abslogic.induction.scoring import Predictions, RulePredictions
from abslogic.induction.shares import probability, rows_behind
from abslogic.induction.verdicts import RowVerdicts
from abslogic.table import bits
from abslogic.views.induction import rule_lines
from abslogic.views.layout import SHOWN, brief, cut, decimal, grid, indented
lazy from abslogic.induction.changes import ChangeSearch


@summary.register
def _(answer: Prediction) -> list[str]:
    value = "undecided" if answer.value is None else spell_value(answer.value)
    pending = indented(rule_lines(answer.unjudged, SHOWN))
    if answer.rule:
        lines = [f"{value}, by {answer.rule}"]
        if pending:
            needs = listing(answer.needs, spell=spell_name)
            lines += [f"  but this may change with {needs}, by", *pending]
    else:
        lines = [f"{'undecided' if pending else value}: {answer.reason}", *pending]
        if pending and answer.value is not None:
            lines.append(f"  if none applies, the default is {value}")
    if answer.rule or not pending:
        lines[1:1] = _probability(answer)
    if answer.because:
        lines.append(f"  because {listing(answer.because)}")
    if answer.unused and answer.rule is None:
        lines.append(f"  no rule speaks of {listing(map(spell_name, answer.unused))}")
    return lines


def _probability(answer: Prediction) -> list[str]:
    rows = rows_behind(answer.predictor.theory, answer.verdict)
    if rows is None or answer.probability is None:
        return []
    source = "that it covered" if answer.rule else "that no rule covered"
    covers = (answer.rule and answer.rule.covers) or sum(rows.values())
    right, total = amount(rows.get(answer.value, 0)), counted(covers, "row")
    return [f"  probability {decimal(answer.probability)}, from {right} of the {total} {source}"]


@detail.register
def _(answer: Prediction) -> list[str]:
    lines = [*summary(answer), *([f"  {answer.reason}"] if answer.rule else [])]
    if len(answer.covering) > 1:
        lines += ["the rules that cover the case", *indented(rule_lines(answer.covering))]
    return lines + changes(answer)


def changes(answer: Prediction) -> list[str]:
    """Say what is near the case: a rule that did not apply, and changes that give another value."""
    lines: list[str] = []
    try:
        with answer.predictor.knowledge.deadline:
            predictor = answer.predictor.as_asked()
            lines += _nearest_miss(predictor, answer)
            lines += _changes(predictor, answer)
    except OutOfTime:
        lines.append("the search for changes to the case ran out of time")
    return lines


def _nearest_miss(predictor: Predictor, answer: Prediction) -> list[str]:
    if (miss := predictor.nearest_miss(answer.case, answer.value)) is None:
        return []
    lines = rule_lines([miss.rule])
    for part in miss.unmet:
        names = set(attributes(part))
        said = [formula for formula in answer.case if not names.isdisjoint(attributes(formula))]
        lines.append(f"it needs {part}" + (f", and the case has {And(*said)}" if said else ""))
    return ["the nearest rule that did not apply", *indented(lines)]


def _changes(predictor: Predictor, answer: Prediction) -> list[str]:

    search = ChangeSearch(predictor, answer.case, answer.value)
    if (nearest := search.run()) is None:
        if search.is_complete:
            return ["no change to the case gives another value"]
        return ["no change that gives another value was found"]
    lines = [f"{new} in place of {old}" for old, new in nearest.replaced.values()]
    if nearest.added:
        lines.append(f"{'and ' * bool(lines)}given also {', '.join(map(str, nearest.added))}")
    lead = counted(len(nearest.replaced), "change") if nearest.replaced else "knowing more"
    if nearest.replaced:
        lead += ", the fewest possible," if nearest.is_fewest else ", perhaps not the fewest,"
    after = nearest.prediction
    lines.append(f"by {after.rule}" if after.rule else f"since then {after.reason}")
    if isinstance(after, ScorePrediction):
        lines[-1] = f"since then {after.reason}, for a probability of {decimal(after.probability)}"
    elif after.unjudged and not after.rule:
        lines[-1] = f"by default, though {after.reason}"
    title = f"{lead} would make it {spell_value(after.value)}"
    return [title, *indented(lines)]


def mismatches(scored: RowPredictions) -> list[str]:
    """Name what the rules test and the table does not have."""
    unseen, absent = scored.unseen, scored.absent
    lines = [f"  no row has {listing(unseen)}"] if unseen else []
    return lines + ([f"  the table has no {listing(map(spell_name, absent))}"] if absent else [])


def _cells(scored: RowVerdicts, code: int) -> list[str]:
    """Spell a verdict's value, probability and rule."""
    verdict = scored.verdicts[code]
    chance = probability(scored.theory, verdict)
    value = "undecided" if verdict.value is None else brief(value_text(verdict.value))
    return [value, "" if chance is None else f"{chance:.3f}", verdict.text(scored.theory) or ""]


def table_title(answer: Predictions, by_value: Mapping[Any, int]) -> str:
    """Count the rows that get each value."""
    values = [
        f"{amount(size)} {'undecided' if value is None else spell_value(value)}"
        for value, size in Counter(by_value).most_common()
        if size
    ]
    title = f"{counted(answer.rows, 'row')} of {spell_name(answer.scored.table.name)}"
    return f"{title}: {listing(values)}" if values else title


def _by_rule(answer: RulePredictions, most: int) -> list[str]:
    """Count the rows that get each value, and those that each rule decides."""
    scored, by_value = answer.scored, Counter[Any]()
    for verdict, size in zip(scored.verdicts, answer.sizes):
        by_value[verdict.value] += size
    lines = [table_title(answer, by_value), *mismatches(scored)]
    if answer.unjudged:
        lines.append(
            f"  {counted(answer.unjudged, 'row')} marked unjudged: a rule for another value "
            f"needs {listing(scored.needs, spell=spell_name)}"
        )
    used = [code for code, size in enumerate(answer.sizes) if size]
    used.sort(key=lambda code: -answer.sizes[code])
    rows = [[amount(answer.sizes[code]), *_cells(scored, code)] for code in used[:most]]
    table = grid([["rows", "prediction", "probability", "rule"], *rows], right=(0, 2))
    return lines + indented(cut(table, len(used), "rule", len(rows)) if rows else [])


summary.register(RulePredictions, lambda answer: _by_rule(answer, SHOWN))


@detail.register
def _(answer: RulePredictions) -> list[str]:
    scored, lines = answer.scored, _by_rule(answer, 4 * SHOWN)
    codes = scored.codes(SHOWN).tolist()
    first = np.arange(len(codes))
    if not codes:
        return lines
    covered = [bits.at(rows, first) for rows in scored.covered]
    shown = []
    for at, (row, code) in enumerate(zip(scored.table.rows(first, ()), codes)):
        value, chance, source = _cells(scored, code)
        shown.append([brief(str(row)), value, chance, source])
        others = [
            i for i, rows in enumerate(covered) if rows[at] and i != scored.verdicts[code].rule
        ]
        also = cut([f"also {scored.theory.rules[i]}" for i in others[:3]], len(others), "rule")
        shown += [["", "", "", text] for text in also]
    return [
        *lines,
        "the rules that cover each row",
        *indented(cut(grid(shown), answer.rows, "row", len(codes))),
    ]


@records.register
def _(answer: Predictions) -> Records:
    return answer.to_arrow().to_pylist()  # type: ignore[no-any-return]
