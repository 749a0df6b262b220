"""Exported theories, run in DuckDB, SQLite and SWI-Prolog, predict as the engine does."""

import json
import random
import shutil
import sqlite3
import subprocess
from pathlib import Path

import duckdb
import generate
import pytest

import abslogic
from abslogic.formula import And, Comparison, Predicate
from abslogic.formula.rewrite import literal

NAME, ODD = 'it\'s "odd"', ["o'clock", 'say "x"; --', "naïve\\"]


def scenario(seed):
    """A theory with disagreeing rules, exported; its rows; and the engine's predictions."""
    chance, engine = random.Random(seed), abslogic.Engine()
    rows = [row | {NAME: chance.choice([*ODD, None])} for row in generate.rows(chance, 50, 0.2)]
    engine.know("d <-> (a & size > 1)")
    engine.load(generate.frame(rows), name="t'\"", number="size")
    values = [True, False] if seed % 2 else ODD
    engine.theory("t", "y", default=chance.choice([None, None, values[1]]))
    parts = [Predicate("d"), Comparison(NAME, "=", ODD[0]), Comparison(NAME, "!=", ODD[2])]
    parts += [
        abslogic.parse(text)
        for text in ["b", "~c", "size <= 2.5", "colour in {red, blue}", "b xor c"]
    ]
    for _ in range(8):
        rule = And(*chance.sample(parts, chance.randint(1, 2))) >> literal(
            "y", "=", chance.choice(values)
        )
        engine.rule("t", rule, covers=chance.choice([4, 8]), wrong=chance.choice([0, 2]))
    for suffix in "sql", "pl", "json":
        engine.export("t", f"t.{suffix}")
    cases = [[literal(k, "=", v) for k, v in row.items() if v is not None] for row in rows]
    return rows, [engine.predict("t", case).value for case in cases]


@pytest.mark.parametrize("connect", [duckdb.connect, sqlite3.connect])
@pytest.mark.parametrize("seed", range(12))
def test_sql(seed, connect, write):
    rows, expected = scenario(seed)
    database, table = connect(":memory:"), '"t\'"""'
    database.execute(
        f'create table {table} (a boolean, b boolean, c boolean, colour text, size int, "it\'s ""odd""" text)'
    )
    cells = [[row.get(name) for name in ("a", "b", "c", "colour", "size", NAME)] for row in rows]
    database.executemany(f"insert into {table} values (?, ?, ?, ?, ?, ?)", cells)
    assert [
        row[-1] for row in database.execute(Path("t.sql").read_text("utf-8")).fetchall()
    ] == expected
    assert len(json.loads(Path("t.json").read_text("utf-8"))["rules"]) == 8


@pytest.mark.skipif(not shutil.which("swipl"), reason="SWI-Prolog is not installed")
@pytest.mark.parametrize("seed", range(12))
def test_prolog(seed, write):
    rows, expected = scenario(seed)

    def term(cell):
        return (
            f"'{''.join(f'{chr(92)}x{ord(c):x}{chr(92)}' for c in cell)}'"
            if isinstance(cell, str)
            else str(cell).lower()
        )

    checks = [
        f"check([{', '.join(f'{term(k)}={term(v)}' for k, v in row.items() if v is not None)}],"
        f" {term(value)})."
        for row, value in zip(rows, expected)
    ]
    write("checks.pl", "\n".join(checks) + "\n")
    goal = (
        "forall(check(Case, Wanted), ((predict(Case, V) -> true ; V = none),"
        " (V == Wanted -> write(y) ; write(n))))"
    )
    result = subprocess.run(
        ["swipl", "-g", goal, "-t", "halt", "t.pl", "checks.pl"], capture_output=True, text=True
    )
    assert (result.stdout, result.stderr) == ("y" * len(rows), "")


def test_cells_are_tested_as_the_file_wrote_them_and_other_knowledge_is_refused(write):
    engine = abslogic.Engine()
    engine.load({"vote": ["y", "n"], "flag": [1, 0], "c": [True, False]})
    engine.run('theory t for c\nrule t: vote & ~flag -> c\nexport t "t.sql"')
    assert """("vote" = 'y' AND "flag" = 0)""" in Path("t.sql").read_text()
    with pytest.raises(abslogic.Error, match="only definitions"):
        engine.run('know vote -> flag\nexport t "t.pl"')
