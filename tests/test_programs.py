"""Exported theories, run in DuckDB, SQLite and SWI-Prolog, predict as the engine does."""

import json
import random
import shutil
import sqlite3
import subprocess
from datetime import datetime
from itertools import product
from pathlib import Path

import duckdb
import generate
import pandas as pd
import pytest
from conftest import rounds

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
@pytest.mark.parametrize("seed", rounds(6))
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
    engine.load({"vote": ["y", "n"], "flag": [1, 0], "c": [True, False]}, name="t")
    engine.run('theory t for c\nrule t: vote & ~flag -> c\nexport t "t.sql"')
    database = sqlite3.connect(":memory:")
    database.execute("create table t as select 'y' as vote, 0 as flag union all select 'n', 0")
    assert database.execute(Path("t.sql").read_text("utf-8")).fetchall() == [
        ("y", 0, "vote & ~flag -> c", None, 1),
        ("n", 0, "otherwise ~c", None, 0),
    ]
    with pytest.raises(abslogic.Error, match="only definitions"):
        engine.run('know vote -> flag\nexport t "t.pl"')


FLAGS, BOUNDS = "abc", [0, 1, 2]


def random_body(chance, depth, names):
    if not depth or chance.random() < 0.25:
        bound = f"n {chance.choice(['<', '<=', '=', '!=', '>'])} {chance.choice(BOUNDS)}"
        day = f"at {chance.choice(['<', '<=', '=', '!=', '>'])} 2024-01-02"
        day += chance.choice(["", "T00:00:00"])
        atom = chance.choice([*names, bound, day, "hue = red", "hue in {red, blue}", "v = y"])
        return f"~({atom})" if chance.random() < 0.3 else atom
    joint = chance.choice(["&", "&", "|", "|", "xor", "<->", "->"])
    left, right = (random_body(chance, depth - 1, names) for _ in range(2))
    return f"({left} {joint} {right})"


def predictions_in_prolog(rows):
    def term(cell):
        return f"'{cell}'" if isinstance(cell, str) else str(cell).lower()

    cases = [", ".join(f"{k} = {term(v)}" for k, v in row.items() if v is not None) for row in rows]
    Path("cases.pl").write_text("".join(f"case([{case}]).\n" for case in cases))
    goal = "forall(case(Case), ((predict(Case, V) -> true ; V = none), writeln(V)))"
    command = ["swipl", "-g", goal, "-t", "halt", "t.pl", "cases.pl"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert not result.stderr
    return [{"true": True, "false": False, "none": None}.get(v, v) for v in result.stdout.split()]


def check_exports(engine, rows):
    """The programs predict for the rows as the engine does."""
    frame = pd.DataFrame(rows, dtype=object)
    engine.load(frame, name="t")
    engine.run('export t "t.sql"\nexport t "t.pl"')

    def case(row):
        cells = row | {"at": row.get("at") and datetime.fromisoformat(row["at"])}
        return [literal(k, "=", v) for k, v in cells.items() if v is not None]

    expected = [engine.predict("t", case(row)).value for row in rows]
    lite, duck = sqlite3.connect(":memory:"), duckdb.connect()
    frame.to_sql("t", lite, index=False)
    duck.register("t", frame)
    for database in lite, duck:
        found = database.execute(Path("t.sql").read_text("utf-8")).fetchall()
        assert [row[-1] for row in found] == expected
    if shutil.which("swipl"):
        assert predictions_in_prolog(rows) == expected


@pytest.mark.parametrize("seed", [*rounds(9), 192, 303, 414])
def test_any_bodies_with_unknown_cells(seed, write):
    chance, engine = random.Random(seed), abslogic.Engine()
    cells = dict.fromkeys(FLAGS, (True, False)) | {
        "n": [-1, 0, 0.5, 1, 2, 3],
        "hue": ["red", "blue", "green"],
        "v": ["y", "n"],
        "at": [f"2024-01-0{day}T{hour}:00:00" for day in "123" for hour in ("00", "13")],
    }
    rows = [
        {k: chance.choice(v) if chance.random() < 0.75 else None for k, v in cells.items()}
        for _ in range(40)
    ]
    engine.know(f"d <-> {random_body(chance, 2, FLAGS)}")
    target, heads = [
        ("y", ["y", "~y"]),
        ("y", ["y = p", "y = q", "y = r"]),
        ("y = p", ["y = p", "y != p", "y = q", "y = r"]),
    ][seed % 3]
    engine.theory("t", target)
    parts = [random_body(chance, 2, [*FLAGS, "d"]) for _ in range(4)]
    for _ in range(9):
        body = " & ".join(chance.sample(parts, chance.randint(1, 3)))
        engine.rule("t", f"{body} -> {chance.choice(heads)}", covers=chance.choice([4, 8]))
    check_exports(engine, rows)


def test_a_defined_target_is_predicted_by_its_definition(write):
    engine = abslogic.Engine()
    engine.run("know y <-> a & b\ntheory t for y\nrule t: c -> y")
    cells = product([True, False, None], repeat=3)
    check_exports(engine, [dict(zip(FLAGS, row)) for row in cells])


def nested_exceptions(size):
    bodies = [" & ".join(f"a{at}" for at in range(last + 1)) for last in range(size)]
    return [f"rule t: {body} -> {'~' * (at % 2)}y" for at, body in enumerate(bodies)]


def chain(joint):
    return lambda size: [f"rule t: ({joint.join(f'a{at}' for at in range(size))}) -> y"]


def nested_iffs(size):
    return [f"rule t: {'(' * size}a0{''.join(f' <-> a{at + 1})' for at in range(size))} -> y"]


def definitions(body):
    def statements(size):
        size //= 4  # definitions can nest only so deep
        steps = [
            body.format(d=f"d{at}", a=f"a{2 * at + 1}", b=f"a{2 * at + 2}") for at in range(size)
        ]
        lines = [f"know d{at} <-> ({step})" for at, step in enumerate(["a0", *steps])]
        return [*lines, f"rule t: d{size} -> y"]

    return statements


@pytest.mark.parametrize(
    "statements",
    [
        nested_exceptions,
        chain(" xor "),
        nested_iffs,
        definitions("{d} & {a} | {d} & {b}"),
        definitions("{d} & {a} | ~{d} & {b}"),
        definitions("({d} xor {a}) & ({d} | {b})"),
    ],
)
def test_the_text_grows_at_most_as_the_square(statements, write):
    chance, sizes = random.Random(0), []
    for size in 16, 32:
        engine = abslogic.Engine()
        engine.run("\n".join(["theory t for y", *statements(size)]))
        rows = [
            {f"a{at}": chance.choices([True, False, None], [odds, 1, 0.3])[0] for at in range(33)}
            for odds in [1, 10, 30] * 5
        ]
        check_exports(engine, rows)
        sizes.append([Path(name).stat().st_size for name in ("t.sql", "t.pl")])
    assert all(large <= 4.5 * small for small, large in zip(*sizes))
