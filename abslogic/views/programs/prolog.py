"""A program in Prolog."""

from __future__ import annotations

from datetime import date
from typing import Any

from abslogic.formula import Comparison
from abslogic.formula.flags import YES_NO_WORDS
from abslogic.formula.values import TEXT, YES_NO, value_text
from abslogic.views.programs.circuits import Listing, Syntax
from abslogic.views.programs.program import Program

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


def as_prolog(program: Program) -> str:
    """Write one clause, which works out each shared part once and keeps it in a variable."""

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

    def result(value: Any) -> str:
        return "fail" if value is None else f"Value = {_term(value)}"

    syntax = Syntax("fail", "true", " ; ", ", ", "\\+ {}", "Part{} == true", test)
    listing = Listing(program.conditions, syntax)
    parts = [
        f"    ({text} -> Part{number} = true ; Part{number} = false),\n"
        for stage in listing.stages
        for number, text in stage.items()
    ]
    branches = [f"{text} -> {result(v)}" for text, v in zip(listing.texts, program.values)]
    choice = "\n    ;   ".join([*branches, result(program.default)])
    case = "Case" if program.tests else "_"
    value = "Value" if any(v is not None for v in (*program.values, program.default)) else "_"
    return f"{_HEAD}\npredict({case}, {value}) :-\n{''.join(parts)}    (   {choice}\n    ).\n"


def _term(value: Any) -> str:
    if isinstance(value, str | date):
        text = value_text(value).replace("\\", "\\\\").replace("'", "\\'")
        return "'" + "".join(c if " " <= c <= "~" else f"\\x{ord(c):x}\\" for c in text) + "'"
    if isinstance(value, float):
        return repr(value) if "." in repr(value) else repr(value).replace("e", ".0e")
    return value_text(value)
