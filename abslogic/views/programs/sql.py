"""A program as one query, in the SQL that DuckDB, SQLite and PostgreSQL share."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from abslogic.errors import Error
from abslogic.formula import Comparison
from abslogic.formula.values import DATE, NUMBER, TEXT, YES_NO, spell_name
from abslogic.induction.decision import Verdict
from abslogic.induction.shares import probability
from abslogic.views.programs.circuits import Listing, Syntax
from abslogic.views.programs.program import Program, Tests
from abslogic.views.programs.sql_cells import (
    SPACES,
    CellReader,
    NumberReader,
    TextReader,
    YesNoReader,
    constant,
    identifier,
)
from abslogic.views.programs.sql_dates import DateReader

_READERS: dict[str, type[CellReader]] = {
    YES_NO: YesNoReader,
    NUMBER: NumberReader,
    DATE: DateReader,
    TEXT: TextReader,
}
HEAD = """\
-- Every row with its deciding rule, probability and prediction, in DuckDB, SQLite or PostgreSQL.
-- The steps read the cells as abslogic does. A cell that they cannot read stops the query; SQLite
-- then says "integer overflow". Loading every column as text keeps the database from changing any.
"""


def as_sql(program: Program, table: str) -> str:
    """Write one query, which gives every row of the table, in order, with three more columns.

    They are `prediction_rule`, `prediction_probability` and, last, `prediction`.
    """
    steps, texts = reading_steps(program, table)
    verdicts = [*program.verdicts, program.last]
    sources = [verdict.text(program.theory) for verdict in verdicts]
    rule = case("", list(zip(texts, sources)), sources[-1])
    # The cells are read once, to name the rule, and the other two columns are looked up from that.
    by_source: dict[str, Verdict] = {}
    for source, verdict in zip(sources, verdicts):
        if source is not None:
            by_source.setdefault(constant(source), verdict)
    rule_name, chance_name = (
        unused_name(f"prediction_{w}", program) for w in ("rule", "probability")
    )
    chances = [(text, probability(program.theory, v)) for text, v in by_source.items()]
    values = [(text, verdict.value) for text, verdict in by_source.items()]
    return (
        f"{HEAD}SELECT *,\n"
        f"  CAST({case(rule_name, chances)} AS DOUBLE PRECISION) AS {chance_name},\n"
        f"  {case(rule_name, values)} AS prediction\n"
        f"FROM (SELECT *, (\n{chained(steps, rule)}\n) AS {rule_name}\n"
        f"FROM {identifier(table)} AS source\nORDER BY row_number() OVER ()) AS decided;\n"
    )


def reading_steps(program: Tests, table: str) -> tuple[list[list[str]], list[str]]:
    """Give the steps that read a row's cells, and the program's conditions after those steps."""
    _refuse_case_twins(program)
    _refuse_other_encodings(program)
    readers = {
        name: _READERS[program.kinds[name]](table, tests, program.columns.get(name))
        for name, tests in program.tests.items()
    }
    # Each step is a row of named expressions, and each column has its own line of steps.
    names = {
        name: f"c{number}_{re.sub('[^A-Za-z0-9]+', '_', name)[:40]}"
        for number, name in enumerate(readers, start=1)
    }
    lines = [reader.steps(names[name]) for name, reader in readers.items()]
    steps = [
        [f"{text or name} AS {name}" for text, name in zip(texts, names.values())]
        for texts in zip_longest(*lines)
    ]
    if steps:
        steps.insert(0, [f"{constant(SPACES)} AS spaces"])

    def test(part: Comparison) -> str:
        return readers[part.name].test(names[part.name], part)

    syntax = Syntax("FALSE", "TRUE", " OR ", " AND ", "({}) IS NOT TRUE", "part{}", test)
    listing = Listing(program.conditions, syntax)
    steps += [
        ["*", *[f"{text} AS part{number}" for number, text in stage.items()]]
        for stage in listing.stages
    ]
    return steps, listing.texts


def case(subject: str, branches: Sequence[tuple[str, Any]], otherwise: Any = None) -> str:
    """Write a CASE on the values of a column, or with no `subject` on conditions."""
    cases = [f"WHEN {test} THEN {constant(value)}" for test, value in branches]
    start = f"CASE {subject}".strip() if cases else "CASE WHEN FALSE THEN NULL"
    return "\n    ".join([start, *cases, f"ELSE {constant(otherwise)}"]) + "\n  END"


def unused_name(name: str, program: Tests) -> str:
    """Lengthen a name until no column has it, as one of a table that was scored before may."""
    while name in map(str.lower, program.columns):
        name += "_"
    return name


def chained(steps: list[list[str]], result: str) -> str:
    """Chain the steps as common table expressions, materialized so that none is inlined."""
    sources = ["", *[f" FROM abslogic_step{number}" for number in range(1, len(steps) + 1)]]
    tables = [
        f"abslogic_step{number} AS MATERIALIZED (SELECT\n    "
        + ",\n    ".join(step)
        + f"\n  {source.lstrip()})"
        for number, (step, source) in enumerate(zip(steps, sources), start=1)
    ]
    start = "  WITH " + ", ".join(tables) + "\n" if tables else ""
    return f"{start}  SELECT {result}{sources[-1]}"


def _refuse_case_twins(program: Tests) -> None:
    """Refuse columns whose names differ only in case: DuckDB would take the first for either."""
    spellings = Counter(name.lower() for name in {*program.columns, *program.tests})
    for name in program.tests:
        if spellings[name.lower()] > 1:
            raise Error(
                f"SQL cannot tell the column {spell_name(name)} from one that differs only in case",
                hint="rename one of them in the file",
                about=name,
            )


def _refuse_other_encodings(program: Tests) -> None:
    """Refuse to test accents in a file that is not UTF-8, as SQLite imports bytes as they are."""
    for name in filter(program.columns.__contains__, program.tests):
        encoding = program.columns[name].notation.encoding
        if encoding and not all(str(test.value).isascii() for test in program.tests[name]):
            raise Error(
                f"a database can misread the accents in {spell_name(name)}: its file is in {encoding}",
                hint="save the file as UTF-8, and load it again",
                about=name,
            )
