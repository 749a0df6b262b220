"""A program in Prolog."""

from __future__ import annotations

from datetime import date
from typing import Any

from abslogic.formula import Comparison
from abslogic.formula.flags import YES_NO_WORDS
from abslogic.formula.values import TEXT, YES_NO, value_text
from abslogic.induction.scorecard import CENTS, DOUBLING
from abslogic.views.programs.circuits import Listing, Syntax
from abslogic.views.programs.program import Program, ScoreProgram, Tests

_TESTS = {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_HEAD = """\
% predict(+Case, -Value): Case is a list of Name=Value for the known cells, with text and dates as
% atoms, such as '2024-06-13' and '2024-06-13T09:30:00'. It fails where the theory does not decide.

cell(Case, Name, Test, Value) :-
    memberchk(Name=Cell, Case),
    (   number(Cell), number(Value)
    ->  (Cell < Value -> Order = (<) ; Cell > Value -> Order = (>) ; Order = (=))
    ;   compare(Order, Cell, Value)
    ),
    memberchk(Test-Order, [eq-(=), ne-(<), ne-(>), lt-(<), le-(<), le-(=), gt-(>), ge-(>), ge-(=)]).

one_of(Case, Name, Values) :-
    memberchk(Name=Cell, Case),
    memberchk(Cell, Values).
"""


_SCORING = f"""
% predict(+Case, -Value, -Probability, -Scores): Scores is a list of Class=Points. Sums are in
% hundredths of a point, and a rule that cannot be judged counts at its expected points.

best(Classes, Value, Probability) :-
    findall(Lag-class(Name, Sum), (member(class(Name, Sum, Cutoff), Classes), Lag is Cutoff - Sum), Lags),
    keysort(Lags, [_-class(Value, Best)|_]),
    findall(Odds, (
        member(class(_, Sum, _), Classes), Odds is 2.0 ** ((Sum - Best) / {CENTS * DOUBLING}.0)
    ), All),
    sum_list(All, Total),
    Probability is 1 / Total.

predict(Case, Value) :-
    predict(Case, Best, _, _),
    Value = Best.
"""


def _listing(program: Tests) -> tuple[str, list[str]]:
    """Spell the goals that work out each shared part once, and the conditions that use them."""

    def test(part: Comparison) -> str:
        name, kind, value = _term(part.name), program.kinds[part.name], part.value
        if kind == YES_NO:
            truth, column = part.operator == "=", program.columns.get(part.name)
            cells = [int(truth), *[w for w, means in YES_NO_WORDS.items() if means == truth]]
            if column and column.words[truth] not in ("", *cells):
                cells.append(column.words[truth])
            return f"one_of(Case, {name}, [{', '.join(map(_term, cells))}])"
        if isinstance(value, date):  # a day then sorts with its own midnight
            value = value_text(value).removesuffix("T00:00:00")
        elif kind == TEXT:
            value = value_text(value)
        return f"cell(Case, {name}, {_TESTS[part.operator]}, {_term(value)})"

    syntax = Syntax("fail", "true", " ; ", ", ", "\\+ {}", "Part{} == true", test)
    listing = Listing(program.conditions, syntax)
    parts = [
        f"    ({text} -> Part{number} = true ; Part{number} = false),\n"
        for stage in listing.stages
        for number, text in stage.items()
    ]
    return "".join(parts), listing.texts


def as_prolog(program: Program) -> str:
    """Write one clause, which tries the conditions in order."""

    def result(value: Any) -> str:
        return "fail" if value is None else f"Value = {_term(value)}"

    parts, texts = _listing(program)
    values = [verdict.value for verdict in (*program.verdicts, program.last)]
    branches = [f"{text} -> {result(value)}" for text, value in zip(texts, values)]
    choice = "\n    ;   ".join([*branches, result(values[-1])])
    case = "Case" if program.tests else "_"
    value = "Value" if any(v is not None for v in values) else "_"
    return f"{_HEAD}\npredict({case}, {value}) :-\n{parts}    (   {choice}\n    ).\n"


def scores_as_prolog(program: ScoreProgram) -> str:
    """Write `predict/4`, which also gives the probability and the scores, and `predict/2` on it."""
    card, (parts, texts) = program.theory, _listing(program)
    settled, true, false = program.split(texts)
    goals, sums = [], [[str(CENTS * base)] for base in card.bases]
    for number, (rule, label) in enumerate(zip(card.rules, card.labels)):
        name, (points, expected) = f"Rule{number + 1}", rule.cents
        choice = f"{true[number]} -> {name} = {points} ; {false[number]} -> {name} = 0"
        goals.append(f"({choice} ; {name} = {expected})")
        sums[label].append(name)
    goals += [f"sum_list([{', '.join(terms)}], Sum{label})" for label, terms in enumerate(sums)]
    classes = [
        f"class({_term(value)}, Sum{label}, {CENTS * cutoff})"
        for label, (value, cutoff) in enumerate(zip(card.classes, card.cutoffs))
    ]
    goals += [
        f"Classes = [{', '.join(classes)}]",
        f"findall(Name=Points, (member(class(Name, Sum, _), Classes), Points is Sum / {CENTS}), Scores)",
    ]
    known = [
        f"{text} -> Value = {_term(value)}, Probability = 1"
        for text, value in zip(settled, program.settleable)
    ]
    goals.append(f"({' ; '.join([*known, 'best(Classes, Value, Probability)'])})")
    case = "Case" if program.tests else "_"
    body = ",\n    ".join(goals)
    return (
        f"{_HEAD}{_SCORING}\npredict({case}, Value, Probability, Scores) :-\n{parts}    {body}.\n"
    )


def _term(value: Any) -> str:
    if isinstance(value, str | date):
        text = value_text(value).replace("\\", "\\\\").replace("'", "\\'")
        return "'" + "".join(c if " " <= c <= "~" else f"\\x{ord(c):x}\\" for c in text) + "'"
    if isinstance(value, float):
        return repr(value) if "." in repr(value) else repr(value).replace("e", ".0e")
    return value_text(value)
