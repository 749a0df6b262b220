"""A program as one query, in the SQL that DuckDB, SQLite and PostgreSQL share."""

from __future__ import annotations

import re
from collections import Counter
from itertools import zip_longest

from abslogic.errors import Error
from abslogic.formula import Comparison
from abslogic.formula.values import DATE, NUMBER, TEXT, YES_NO, spell_name
from abslogic.views.programs.circuits import Listing, Syntax
from abslogic.views.programs.program import Program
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
_HEAD = """\
-- Every row with its prediction, in DuckDB, SQLite or PostgreSQL. The first steps read the cells
-- as abslogic does. A cell that they cannot read stops the query; SQLite then says "integer
-- overflow". Loading every column as text keeps the database from changing any cell.
"""


def as_sql(program: Program, table: str) -> str:
    """Write one query, which gives every row of the table, in order, with a column `prediction`."""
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
    cases = [f"WHEN {text} THEN {constant(v)}" for text, v in zip(listing.texts, program.values)]
    cases = [*(cases or ["WHEN FALSE THEN NULL"]), f"ELSE {constant(program.default)}"]
    choice = "CASE\n    " + "\n    ".join(cases) + "\n  END"
    return (
        f"{_HEAD}SELECT *, (\n{_chained(steps, choice)}\n) AS prediction\n"
        f"FROM {identifier(table)} AS source\nORDER BY row_number() OVER ();\n"
    )


def _chained(steps: list[list[str]], result: str) -> str:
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


def _refuse_case_twins(program: Program) -> None:
    """Refuse columns whose names differ only in case: DuckDB would take the first for either."""
    spellings = Counter(name.lower() for name in {*program.columns, *program.tests})
    for name in program.tests:
        if spellings[name.lower()] > 1:
            raise Error(
                f"SQL cannot tell the column {spell_name(name)} from one that differs only in case",
                hint="rename one of them in the file",
                about=name,
            )


def _refuse_other_encodings(program: Program) -> None:
    """Refuse to test accents in a file that is not UTF-8, as SQLite imports bytes as they are."""
    for name in filter(program.columns.__contains__, program.tests):
        encoding = program.columns[name].notation.encoding
        if encoding and not all(str(test.value).isascii() for test in program.tests[name]):
            raise Error(
                f"a database can misread the accents in {spell_name(name)}: its file is in {encoding}",
                hint="save the file as UTF-8, and load it again",
                about=name,
            )
