"""The rows that `check` finds in conflict with K."""

from __future__ import annotations

from abslogic.answer import Records, detail, records, summary
from abslogic.errors import counted, listing
from abslogic.formula.values import spell_name
from abslogic.rows.audit import FIRST_ROWS, Audit, Violation
from abslogic.table import bits
from abslogic.views import grounds
from abslogic.views.layout import SHOWN, cut, indented
from abslogic.views.tables import row_grid, row_record

_BRIEF_ROWS = 3


def headline(answer: Audit) -> str:
    """Say how many rows conflict."""
    name, size = spell_name(answer.table.name), counted(answer.table.size, "row")
    if answer.holds:
        return f"no row of {name} contradicts the knowledge ({size} checked)"
    return f"{answer.rows:,} of {size} of {name} contradict{'s' * (answer.rows == 1)} the knowledge"


def _violation(answer: Audit, violation: Violation, most_rows: int) -> list[str]:
    statements = [premise.statement for premise in violation.premises]
    subject = f"{counted(violation.size, 'row')} break{'s' * (violation.size == 1)}"
    title = (
        [f"{subject} these together", *indented(statements)]
        if statements[1:]
        else [f"{subject} {statements[0]}"]
    )
    rows = answer.first_rows(violation)[:most_rows]
    return [*title, *indented(cut(row_grid(rows), violation.size, "row", len(rows)))]


def _audit(answer: Audit, most: int | None, most_rows: int) -> list[str]:
    lines = []
    for violations, noun in (answer.alone, "broken formula"), (answer.jointly, "set"):
        shown = violations[:most]
        blocks = [line for violation in shown for line in _violation(answer, violation, most_rows)]
        lines += cut(blocks, len(violations), noun, len(shown))
    if answer.unlisted:
        lines.append(f"other sets of formulas rule out {counted(answer.unlisted, 'more row')}")
    columns = answer.table.schema
    if not answer.premises:
        lines.append("the knowledge is empty, so there was nothing to check")
    elif idle := [p for p in answer.premises if not any(n in columns for n in p.attributes)]:
        is_all = len(idle) == len(answer.premises)
        lines += [f"no column is named in {listing(idle)}"] * (is_all or most is None)
    return [headline(answer), *indented(lines)]


summary.register(Audit, lambda answer: _audit(answer, SHOWN, _BRIEF_ROWS))
detail.register(Audit, lambda answer: _audit(answer, None, FIRST_ROWS))


@records.register
def _(answer: Audit) -> Records:
    return [
        {
            "breaks": str(violation),
            "rows": violation.size,
            "first": ", ".join(map(str, answer.first_rows(violation))),
        }
        for violation in (*answer.alone, *answer.jointly)
    ]


@grounds.register
def _(answer: Audit) -> Records:
    """List every row once for each formula, or set of them, that it breaks."""
    column = "breaks" + "_" * ("breaks" in answer.table.schema)
    return [
        {column: str(violation), **row_record(row)}
        for violation in (*answer.alone, *answer.jointly)
        for row in answer.table.rows(bits.rows(violation.where()))
    ]
