"""Tables and answers as CSV, xlsx, Parquet and frames, read by other libraries and by `load`."""

import csv
import random
import sys
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from abslogic import Engine, Error
from abslogic.answer import Answer
from abslogic.io.writers import tables
from abslogic.partitioned.table import PartitionedTable

FORMATS = ["csv", "xlsx", "parquet"]
FORMULAS = ["=1+1", "+1", "-a", "@x", "-5", '=HYPERLINK("x")', "{=1+1}"]
COLUMNS = {
    "=title": [*FORMULAS, None],
    "two  spaces": ["007", "a,b", 'say "x"', "two\nlines", "é漢", "<r>&</r>", "_x0041_", "a\x01"],
    "whole": [-5, 0, 2**62 + 1, None, 10**15, 10**15 - 1, -(10**17) - 1, 3],
    "real": [0.1 + 0.2, -1.5, 1e300, 1e-300, None, 1.234, 2.0, 123456.78901234567],
    "flag": [True, False, None, True, True, False, False, True],
    "bit": [1, 0, 1, None, 1, 0, 0, 1],
    "day": [date(2024, 2, 29), date(1899, 1, 1), date(1900, 2, 28), None, *[date(9999, 1, 2)] * 4],
    "at": [
        datetime(2024, 1, 2),
        datetime(2024, 1, 2, 3, 4, 5, 678901),
        None,
        datetime(2024, 1, 2, 23, 59, 59, 999000),
        *([datetime(1999, 1, 2, 3, 4, 5)] * 4),
    ],
}


@pytest.fixture(autouse=True)
def _in_a_fresh_folder(write):
    pass


def contents(engine):
    table = engine.workspace.table().table.whole()
    order = np.argsort(table.numbered(np.arange(table.size)))
    assert not any(column.doubt for column in table.columns.values())
    return [(name, column.kind, column.cells(order)) for name, column in table.columns.items()]


def read_back(engine, suffix):
    """Export the current table, and load it as the report says. Give the options and the cells."""
    report = engine.export("table", engine.workspace.current, f"out.{suffix}")
    options, other = report.text.partition("add to the load: ")[2], Engine()
    other.run(f'load "out.{suffix}" {options}')
    return options, contents(other)


def loaded(columns, **options):
    engine = Engine()
    engine.load(columns, name="t", **options)
    return engine


def csv_rows(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_type_comes_back(suffix):
    engine = loaded(COLUMNS)
    assert [cells for _, _, cells in contents(engine)] == list(COLUMNS.values())
    assert read_back(engine, suffix)[1] == contents(engine)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(
    ("text", "options", "needed"),
    [
        ("a,b\n007,y\n12,n\n", "", ""),
        ("a,b\n1,x\n2,y\n", "text a", "text a"),
        ("a,b\n1,x\n0,y\n", "number a", "number a"),
        ("a,b\nNA,1.5\nUS,\nDE,3\n", 'missing ""', 'missing ""'),
        ("a,b\nMale,2\nmale,3\n", "text a", "text a"),
        ("a,b\n?,?\n5,x\n?,?\n", "", ""),
        ("a\n5\n?\n7\n", "", ""),
        (f"a,b\n{10**25 + 1},-{2**63 + 5}\n2,\n3,4\n", "", ""),
        (f"a,b\n{2**63 + 5},{2**60 + 1}\n2,0.5\n", "", ""),
        ("a;b\n1,5;31.12.2024\n2,25;1.1.2024\n", "", ""),
        ("1,2\n3,4\n5,6\n", "header 1", None),
        ("a,b\nx,2\ny,3\nTotal,5\n", "footer 0", None),
        ("a,=b\nx,=1\ny,=2\n", "", None),
    ],
)
def test_the_report_names_the_options_that_read_it_back(write, suffix, text, options, needed):
    write("in.csv", text)
    engine = Engine()
    engine.run(f'load "in.csv" {options}')
    told, cells = read_back(engine, suffix)
    assert cells == contents(engine)
    assert needed in (None, told)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_yes_no_keeps_its_words_and_its_type(write, suffix):
    write("in.csv", "vote,age\nY,2\nN,3\nN,4\n")
    engine = Engine()
    engine.run(f'load "in.csv"\nexport table `in` "all.{suffix}"')
    frame = (
        pd.read_csv("all.csv") if suffix == "csv" else pd.read_excel("all.xlsx", engine="openpyxl")
    )
    assert frame["vote"].tolist() == ["Y", "N", "N"]
    engine.run("table no from `in` where ~vote")
    assert read_back(engine, suffix) == ("", contents(engine))


def test_no_text_is_a_formula():
    engine = loaded(COLUMNS)
    engine.run('export table t "t.xlsx"\nexport table t "t.csv"')
    titles, *rows = openpyxl.load_workbook("t.xlsx").active.iter_rows()
    assert [cell.value for cell in titles] == list(COLUMNS)
    firsts = [(row[0].value, row[0].data_type) for row in [titles, *rows[:-1]]]
    assert firsts == [(text, "s") for text in ["=title", *FORMULAS]]
    assert [rows[0][n].value for n in (2, 3, 4, 6)] == [-5, 0.1 + 0.2, True, datetime(2024, 2, 29)]
    assert (rows[2][2].value, rows[5][1].value) == (str(2**62 + 1), "<r>&</r>")
    rows = csv_rows("t.csv")
    assert [row[0] for row in rows[:7]] == [f"\t{text}" for text in ["=title", *FORMULAS[:-1]]]
    assert (rows[1][2], rows[2][3]) == ("-5", "-1.5")


@pytest.mark.parametrize(("last", "mark"), [("e", ""), ("é", "\ufeff")])
def test_csv_has_a_byte_order_mark_only_beyond_ascii(monkeypatch, last, mark):
    monkeypatch.setattr(tables, "_BATCH_CELLS", 1)
    loaded({"a": ["b", last]}).export("table", "t.csv")
    assert Path("t.csv").read_text(encoding="utf-8") == f'{mark}"a"\n"b"\n"{last}"\n'


def test_parquet_and_frames_have_the_cells_and_the_titles():
    engine = loaded(COLUMNS)
    engine.export("table", "t.parquet")
    assert pq.read_table("t.parquet").to_pydict() == COLUMNS
    frame = engine.to_frame()
    assert list(frame) == list(COLUMNS)
    assert (frame["whole"][2], str(frame["flag"].dtype)) == (2**62 + 1, "boolean")
    assert contents(loaded(frame)) == contents(engine)


def test_times_keep_their_zone_where_the_format_has_one():
    times = pd.to_datetime(["2024-10-27 00:30Z", None, "2024-10-27 01:30Z"]).tz_convert(
        "Europe/Rome"
    )
    engine = loaded(pd.DataFrame({"at": times, "n": [2, 3, 4]}))
    pd.testing.assert_series_equal(
        engine.to_frame()["at"], pd.Series(times.as_unit("us"), name="at")
    )
    for suffix in FORMATS:
        assert read_back(engine, suffix) == ("", contents(engine))


@pytest.mark.parametrize("memory", [None, 1e-5])
@pytest.mark.parametrize("roles", ["id n weight w", "time day sequence who", "scene who"])
def test_rows_go_out_in_their_order_a_part_at_a_time(write, monkeypatch, memory, roles):
    chance = random.Random(1)
    rows = [
        [str(n), f"p{chance.randrange(9)}", str(date(2024, 1, 1) + timedelta(n)), str(n % 3 + 1), x]
        for n in chance.sample(range(300), 300)
        for x in [chance.choice(["", "2.5", "-3"])]
    ]
    titles = ["n", "who", "day", "w", "x"]
    write("t.csv", "".join(",".join(row) + "\n" for row in [titles, *rows]))
    monkeypatch.setattr(tables, "_BATCH_CELLS", 500)
    monkeypatch.setattr(PartitionedTable, "whole", None)
    engine = Engine(memory=memory)
    engine.run(f'load "t.csv" {roles}\nknow x > 0 -> w > 0\nexport table t "all.csv"')
    assert (engine.workspace.table().table.part_count > 1) == bool(memory)
    assert csv_rows("all.csv") == [titles, *rows]
    engine.run('table few from t where x < 0\nexport table few "few.csv"')
    assert csv_rows("few.csv") == [titles, *[row for row in rows if row[4] == "-3"]]
    engine.run('table nil from t where x > 9\nexport table nil "nil.csv"')
    assert csv_rows("nil.csv") == [titles]


@pytest.mark.parametrize("suffix", FORMATS)
def test_the_last_answer_is_written(suffix):
    engine = loaded({"c": ["=x", "=x", "=x", "b"]})
    engine.run(f'distribution c\nexport "d.{suffix}"\nconflicts\nexport "none.{suffix}"')
    other = Engine()
    other.load(f"d.{suffix}")
    assert [cells for _, _, cells in contents(other)] == [["=x", "b"], [0.75, 0.25]]


@pytest.mark.parametrize("is_stream", [False, True])
def test_an_answer_gives_its_own_arrow_table(is_stream):
    @dataclass(repr=False)
    class Large(Answer):
        query = "large"

        def to_arrow(self):
            table = pa.table({"v": pa.array(["@a", None]).dictionary_encode(), "r": [[1, 2], [3]]})
            return table.to_reader() if is_stream else table

    assert Engine().export(Large(), "a.csv").text == "wrote 2 rows to a.csv"
    assert csv_rows("a.csv") == [["v", "r"], ["\t@a", "1; 2"], ["", "3"]]


def test_a_theory_may_be_called_table():
    engine = loaded({"a": [1, 0], "b": [1, 0]})
    engine.run('induce b as table\nexport table "t.sql"\nexport table t "t.csv"')
    assert "CASE" in Path("t.sql").read_text()
    assert engine.export("table", path="t.json").text == "wrote 1 rule to t.json"


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ('export "a.csv"', "no answer yet"),
        ('export tabel t "a.csv"', "the first must be table"),
        ('export t "a.csv"', 'export table t "FILE"'),
        ('export table u "a.csv"', "no table called u"),
        ('export table t "a.txt"', ".csv or .xlsx or .parquet"),
        ('export table t "t.csv"', "would destroy it"),
        ('export table t "nowhere/a.xlsx"', "cannot write"),
        ('normalize nnf a\nexport "a.csv"', "is no table"),
        ('load "d.csv"\nexport table d "a.csv"', "dates dmy"),
    ],
)
def test_mistakes_are_named(write, statement, message):
    write("t.csv", "a\n5\n")
    write("d.csv", "day\n01/02/2024\n")
    with pytest.raises(Error) as caught:
        Engine().run(f'load "t.csv"\n{statement}')
    assert message in str(caught.value)
    assert sorted(path.name for path in Path().iterdir()) == ["d.csv", "t.csv"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"a": np.arange(2**20)}, "1,048,575 rows"),
        ({"a": ["x", "y" * 32_768]}, "32,767 characters in a cell, and row 2 of a"),
    ],
)
def test_excels_limits_leave_the_old_file(write, columns, message):
    old = write("t.xlsx", "old")
    with pytest.raises(Error, match=message):
        loaded(columns).export("table", "t", old)
    assert [path.read_text() for path in Path().iterdir()] == ["old"]


def test_too_many_columns_for_excel():
    class Wide(Answer):
        query = "wide"

        def to_arrow(self):
            return pa.table({str(n): pa.nulls(0) for n in range(16_385)})

    with pytest.raises(Error, match="16,384 columns"):
        Engine().export(Wide(), "t.xlsx")


def test_only_frames_need_pandas(monkeypatch):
    engine = loaded({"a": [1, 2]})
    monkeypatch.setitem(sys.modules, "pandas", None)
    for ask in engine.to_frame, engine.forced().to_frame:
        with pytest.raises(Error, match="needs pandas"):
            ask()
