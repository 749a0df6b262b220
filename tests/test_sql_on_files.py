"""An exported query, on the loaded file as databases read it, predicts as the engine does or fails."""

import csv
import os
import random
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

import abslogic
from abslogic.formula import Comparison
from abslogic.formula.rewrite import literal


class Stopped(Exception):
    """The database refused the query."""


def query():
    return Path("t.sql").read_text("utf-8")


def fetch(database):
    try:
        return [row[-1] for row in database.execute(query()).fetchall()]
    except (duckdb.Error, sqlite3.Error) as error:
        raise Stopped(error) from None


def in_duckdb(source="'t.csv'"):
    database = duckdb.connect()
    database.execute(f"create table t as from {source}")
    return fetch(database)


def in_pandas(frame=None):
    database = sqlite3.connect(":memory:")
    (pd.read_csv("t.csv") if frame is None else frame).to_sql("t", database, index=False)
    return fetch(database)


def in_shell(*command):
    result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if result.returncode:
        raise Stopped(result.stderr)
    return [row[-1] or None for row in csv.reader(result.stdout.splitlines(keepends=True))]


def in_sqlite():
    if not shutil.which("sqlite3"):
        pytest.skip("the sqlite3 shell is not installed")
    return in_shell("sqlite3", "-csv", ":memory:", ".import --csv t.csv t", ".read t.sql")


@pytest.fixture(scope="module")
def postgres():
    """The command that talks to a server of its own, through a socket in a fresh folder."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not found:
        pytest.skip("PostgreSQL is not installed")
    user = None if os.getuid() else "postgres"  # it will not run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [found[-1].with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, capture_output=True)

        run("initdb", "--no-sync", "--no-locale", "-E", "UTF8", "-U", "test", "-A", "trust")
        options = f"-k {folder} -c listen_addresses= -c TimeZone=America/St_Johns"
        run("pg_ctl", "-l", "log", "-o", options, "start")
        yield ["psql", "-Xqt", "--csv", "-vON_ERROR_STOP=1", "-h", folder, "-Utest", "postgres"]
        run("pg_ctl", "-m", "immediate", "stop")


def in_postgres(psql, typed):
    """With every column as text, or with the type that DuckDB finds for it."""
    columns = duckdb.sql(f"describe from read_csv('t.csv', all_varchar = {not typed})").fetchall()
    fields = ", ".join(f'"{c[0]}" {c[1].replace("DOUBLE", "FLOAT8")}' for c in columns)
    load = [f"-ccreate temp table t ({fields})", "-c\\copy t from 't.csv' csv header"]
    return in_shell(*psql, *load, "-ft.sql")


@pytest.fixture(params=["duckdb", "duckdb text", "pandas", "sqlite", "postgres", "postgres text"])
def database(request):
    name = request.param
    if name.startswith("postgres"):
        psql = request.getfixturevalue("postgres")
        return name, lambda: in_postgres(psql, typed=name == "postgres")
    return name, {
        "duckdb": in_duckdb,
        "duckdb text": lambda: in_duckdb("read_csv('t.csv', all_varchar = true)"),
        "pandas": in_pandas,
        "sqlite": in_sqlite,
    }[name]


def export_telling_theory(engine, values):
    """A theory that names each of the values, so that a misread cell shows. Gives its predictions."""
    distinct = list(dict.fromkeys(value for value in values if value is not None))
    engine.theory("t", "y", default="unknown")
    for at, value in enumerate(distinct):
        engine.rule("t", literal("x", "=", value) >> Comparison("y", "=", f"is{at}"))
    engine.export("t", "t.sql")
    return ["unknown" if value is None else f"is{distinct.index(value)}" for value in values]


def at(*fields):
    return datetime(2024, *fields)


JUNE, JULY = at(6, 13), at(7, 1)
GUESSING = "duckdb,pandas,postgres"
# The cells, what they mean, the options of load, and the databases that may stop the query.
COLUMNS = {
    "integers": ("100|9|-20|+7", [100, 9, -20, 7], {}, ""),
    "floats": ("0.3|0.30000000000000004|1e-7|.5", [0.3, 0.1 + 0.2, 1e-7, 0.5], {}, ""),
    "markers": ("2|NA|?||n/a|NaN|#DIV/0!| 3 ", [2, *[None] * 6, 3], {}, ""),
    "own marker": ("2.5|-999||7", [2.5, None, None, 7], {"missing": "-999"}, ""),
    "infinity": ("2|inf|-Infinity", [2, np.finfo(float).max, np.finfo(float).min], {}, ""),
    "long": (f"{2**53}|{2**53 + 1}|5", [2**53, 2**53 + 1, 5], {}, ""),
    "long with a gap": (f"{2**53}|{2**53 + 1}|", [2**53, 2**53 + 1, None], {}, "pandas"),
    "percent": ("50%|5 %|100%", [50, 5, 100], {}, ""),
    "currency": ("$1,000.50|-$5|$\u221290", [1000.5, -5, -90], {}, ""),
    "wide digits": ("\uff11\uff12|7", [12, 7], {}, ""),
    "decimal comma": ("1,5|12,25|7", [1.5, 12.25, 7], {}, ""),
    "both marks": ("1.200,5|12,25", [1200.5, 12.25], {}, ""),
    "grouping point": ("1.200|500", [1200, 500], {"decimal": ","}, GUESSING),
    "true": ("true|FALSE|", [True, False, None], {}, ""),
    "yes": ("yes|Y|NO| n|?", [True, True, False, False, None], {}, ""),
    "digits": ("1|0|", [True, False, None], {}, ""),
    "digits with zeros": ("1.00|0.00", [True, False], {}, ""),
    "text": ("a| a\u00a0|b\n|NA|Na|o'c", ["a", "a", "b", None, "Na", "o'c"], {}, ""),
    "none": ("None|some|", ["None", "some", None], {}, "pandas"),
    "namibia": ("NA|ZA|-", ["NA", "ZA", None], {"missing": "-"}, "pandas"),
    "fold": ("Öl|Öl|öl|ÖL|x", ["Öl"] * 4 + ["x"], {"fold": "x"}, ""),
    "codes": ("02134|10001|", ["02134", "10001", None], {}, ""),
    "codes alike": ("02134|2134", ["02134", "2134"], {}, "pandas"),
    "versions": ("1.1|1.10", ["1.1", "1.10"], {"text": "x"}, GUESSING),
    "words as text": ("yes|no", ["yes", "no"], {"text": "x"}, ""),
    "days": ("2024-06-13|2024-07-01|NA", [JUNE, JULY, None], {}, ""),
    "times": (
        "2024-06-13T09:30:00|2024-06-13 09:30:00.25|2024-06-13|2024-06-13T15:00",
        [at(6, 13, 9, 30), at(6, 13, 9, 30, 0, 250000), JUNE, at(6, 13, 15)],
        {},
        "",
    ),
    "zones": (
        "2024-03-01T01:00:00+05:30|2024-06-13T00:00:00Z|2024-06-30T21:00:00-03:00",
        [at(2, 29, 19, 30), JUNE, JULY],
        {},
        "",
    ),
    "some zones": ("2024-06-13T02:00:00+02:00|2024-07-01T00:00:00", [JUNE, JULY], {}, GUESSING),
    "day first": ("13/06/2024|1/7/2024", [JUNE, JULY], {}, "postgres"),
    "month first": ("6/13/2024 12:05 AM|7/1/2024 3:00 pm", [at(6, 13, 0, 5), at(7, 1, 15)], {}, ""),
    "open order": ("07/01/2024|01/07/2024", [JULY, at(1, 7)], {"date_order": "mdy"}, GUESSING),
    "short years": ("13/06/24|01/07/24", [JUNE, JULY], {}, GUESSING),
    "year first": ("2024/6/13|2024/07/01", [JUNE, JULY], {}, ""),
    "month names": ("13 June 2024|Mon, Jul 1st, 2024", [JUNE, JULY], {}, ""),
    "short years first": ("24/06/13|24/07/01", [JUNE, JULY], {"date_order": "ymd"}, GUESSING),
    "century": ("13/06/24", [datetime(1924, 6, 13)], {"years_from": 1900}, GUESSING),
    "months": ("2024-07|Jun 2024|5/2024", [JULY, at(6, 1), at(5, 1)], {"date": "x"}, ""),
    "clock": ("9:30|17:00:01.1|00:00", [34200, 61201.1, 0], {"number": "x"}, ""),
    "half days": ("12:05 AM|1:00:30pm", [300, 46830], {"number": "x"}, ""),
    "accents": ("é|e\u0301|a\u00a0b\u00a0|a b", ["é", "é", "a b", "a b"], {}, ""),
    "spaced digits": ("1\u00a0000|2 000", [1000, 2000], {}, ""),
    "code like a marker": ("NA|ZA|?", ["NA", "ZA", None], {"text": "x"}, "pandas"),
    "date marker": ("2024-06-13|1900-01-01", [JUNE, None], {"missing": "1900-01-01"}, ""),
}


def write_column(cells):
    with open("t.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([("k", "x"), *enumerate(cells)])


@pytest.mark.parametrize("column", COLUMNS)
def test_cells_are_read_as_the_engine_reads_them(column, database, write):
    (cells, values, options, may_stop), (name, run) = COLUMNS[column], database
    write_column(cells.split("|"))
    engine = abslogic.Engine()
    engine.load("t.csv", **options)
    for value in set(values) - {None}:
        share = engine.prob(literal("x", "=", value)).exact
        assert share * (len(values) - values.count(None)) == values.count(value)
    expected = export_telling_theory(engine, values)
    try:
        assert run() == expected
    except Stopped:
        if name not in may_stop.split(","):
            raise


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        *[("integers", cell) for cell in ("ten", "-", "1,5", "1.2.3", "2024-01-01")],
        ("true", "maybe"),
        ("digits", "2"),
        ("days", "soon"),
        ("days", "2024-06-13T09:00:00+02:00"),
    ],
)
def test_a_new_cell_that_cannot_be_read_stops_the_query(column, cell, database, write):
    cells, values, *_ = COLUMNS[column]
    write_column(cells.split("|"))
    engine = abslogic.Engine()
    engine.load("t.csv")
    export_telling_theory(engine, values)
    write_column([*cells.split("|"), cell])
    with pytest.raises(Stopped):
        database[1]()


def test_the_penguins(database, write):
    shutil.copy(ROOT / "examples/penguins.csv", "t.csv")
    engine = abslogic.Engine()
    engine.run('load "t.csv" ignore year\ninduce species graded as t\nexport t "t.sql"')
    rows = pd.read_csv("t.csv").to_dict("records")
    cases = [[literal(k, "=", v) for k, v in row.items() if v == v and k != "year"] for row in rows]
    assert database[1]() == [engine.predict("t", case).value for case in cases]


@pytest.mark.parametrize("content", [b"k, x\n1,a\n2,b\n", b'k,x\n1, "a"\n2, "b"\n'])
def test_odd_files_give_no_other_predictions(content, write):
    write("t.csv", content)
    engine = abslogic.Engine()
    engine.load("t.csv")
    expected = export_telling_theory(engine, ["a", "b"])
    for run in in_sqlite, in_duckdb, in_pandas:
        with suppress(Stopped):
            assert run() == expected


@pytest.mark.filterwarnings("ignore:the 'timedelta' type")
@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (np.array([0.1, 0.7, 16.3], np.float32), [0.1, 0.7, 16.3]),
        (pd.to_timedelta([90, 0.5, None], unit="s"), [90, 0.5, None]),
        (pd.DatetimeIndex([at(1, 1), JULY], tz="Europe/Paris"), [at(1, 1), JULY]),
        (pd.Categorical(["a", None, "b"]), ["a", None, "b"]),
    ],
)
def test_typed_cells(cells, values, write):
    frame, engine = pd.DataFrame({"x": cells}), abslogic.Engine()
    frame.to_parquet("t.parquet")
    engine.load("t.parquet")
    expected = export_telling_theory(engine, values)
    assert in_duckdb("'t.parquet'") == in_pandas(frame) == expected


def test_zones_across_the_centuries(database, write):
    chance = random.Random(0)
    start = datetime(1890, 1, 1, tzinfo=UTC)
    moments = [start + timedelta(seconds=chance.randrange(7 * 10**9)) for _ in range(30)]
    zones = [timezone(timedelta(minutes=30 * chance.randint(-24, 24))) for _ in moments]
    write_column([moment.astimezone(zone).isoformat() for moment, zone in zip(moments, zones)])
    engine = abslogic.Engine()
    engine.load("t.csv")
    expected = export_telling_theory(engine, moments)
    try:
        assert database[1]() == expected
    except Stopped:  # it writes old times with offsets such as -03:30:52
        assert database[0] == "postgres"


def test_many_rows_keep_their_order(write):
    engine = abslogic.Engine()
    engine.load({"x": [2, 3]}, name="t")
    engine.run('theory t for y\nrule t: x > 500 -> y\nexport t "t.sql"')
    found = in_duckdb("(select i * 7919 % 1000 as x from range(150000) as numbers(i))")
    assert found == [i * 7919 % 1000 > 500 for i in range(150000)]


def test_date_serials_ask(write):
    engine = abslogic.Engine()
    engine.load({"x": [45456]}, date="x")
    with pytest.raises(abslogic.Error, match="counts of days"):
        export_telling_theory(engine, [JUNE])


def test_names_that_differ_only_in_case_ask(write):
    engine = abslogic.Engine()
    engine.load({"X": [2, 3], "x": [3, 2]})
    with pytest.raises(abslogic.Error, match="only in case"):
        export_telling_theory(engine, [3, 2])


@pytest.mark.parametrize("column", ["currency", "own marker", "fold", "day first", "zones", "yes"])
def test_a_table_in_parts(column, write):
    cells, values, options, _ = COLUMNS[column]
    write_column(cells.split("|") * 50)
    engine = abslogic.Engine(memory=1e-6)
    engine.load("t.csv", **options)
    assert engine.workspace.table().table.part_count > 1
    expected = export_telling_theory(engine, values * 50)
    assert in_duckdb() == expected


@pytest.mark.parametrize("run", [in_sqlite, in_pandas])
def test_a_title_keeps_its_spaces(run, write):
    write("t.csv", "k, x\n1, 5\n2, 7\n")
    engine = abslogic.Engine()
    engine.load("t.csv")
    expected = export_telling_theory(engine, [5, 7])
    assert run() == expected


def test_accents_in_a_file_that_is_not_utf8_ask(write):
    Path("t.csv").write_bytes("k,x\n1,café\n2,thé\n".encode("cp1252"))
    engine = abslogic.Engine()
    engine.load("t.csv")
    with pytest.raises(abslogic.Error, match="misread the accents"):
        export_telling_theory(engine, ["café", "thé"])


def test_a_scorecard_runs_in_every_database(database, write):
    write("t.csv", "n,hue\n1,red\n5,\n,blue\n7,tan\n")
    engine = abslogic.Engine()
    engine.run(
        'load "t.csv"\ntheory t for size classes s, m, l base 1, 0, -3\n'
        "rule t: n > 2 -> size = m points 2 expected 0.5\nrule t: hue = tan -> size = l points 9\n"
        'export t "t.sql"'
    )
    assert database[1]() == engine.predict("t", on="t").values == ["s", "m", "s", "l"]
