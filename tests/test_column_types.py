"""Cells are read right for certain, or the load asks: alike in memory, in parts and from a folder."""

import csv
import random
import unicodedata
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import abslogic
from abslogic.io import value_counts
from abslogic.io.loading import build
from abslogic.io.options import Options
from abslogic.io.raw import Raw


def column_of(engine, name="x"):
    table = engine.workspace.table().table.whole()
    return table.columns[name].cells(np.arange(table.size))


@pytest.fixture(params=["memory", "parts", "witnesses", "folder"])
def load(request, write, monkeypatch):
    """Loads cells as the column x of a CSV file. Gives the engine and the report."""
    if request.param == "witnesses":
        monkeypatch.setattr(value_counts, "_MANY", 1)
        monkeypatch.setattr(value_counts, "_FIRST", 5)

    def run(cells, beside=None, delimiter=",", title="x", **options):
        cells = cells.split("|") if isinstance(cells, str) else cells
        with write("d/t.csv", "").open("w", newline="", encoding="utf-8") as file:
            rows = [(beside or "k" * 200, cell) for cell in cells]
            csv.writer(file, delimiter=delimiter).writerows([("other", title), *rows])
        engine = abslogic.Engine(memory=None if request.param in ("memory", "folder") else 1e-6)
        return engine, engine.load("d" if request.param == "folder" else "d/t.csv", **options)

    return run


# The cells, the options, their values, and some words of the note, if there is one.
READ = [
    ("é|e\u0301|a\u00a0b|a b", {}, ["é", "é", "a b", "a b"], None),
    ("2|4|5more|2", {}, ["2", "4", "5more", "2"], None),
    ("0-4|5-9|10", {}, ["0-4", "5-9", "10"], None),
    ("1|2|3|4|5+|5+", {}, ["1", "2", "3", "4", "5+", "5+"], None),
    ("-|0|+", {}, ["-", "0", "+"], None),
    ("-|5|-", {"missing": "-"}, [None, 5, None], None),
    ("1.234|2.125", {"beside": "1,2"}, [1.234, 2.125], None),
    ("1.234|2.125", {"delimiter": "\t"}, [1.234, 2.125], None),
    ("1.234|2.125", {"delimiter": ";", "beside": "1.5"}, [1.234, 2.125], None),
    ("1,234|2,125", {"delimiter": ";", "beside": "1,5"}, [1.234, 2.125], None),
    ("1,234|2,125", {"beside": "1.5"}, [1234, 2125], None),
    (f"{10**17}.0|{10**17 + 1}.0", {}, [10**17, 10**17 + 1], None),
    ("0|0.0|2|2.00|.5|0.5|+2", {}, [0, 0, 2, 2, 0.5, 0.5, 2], None),
    (".25|0.2|0.200", {}, [0.25, 0.2, 0.2], None),
    ("1.10|1.25|1.10", {}, [1.1, 1.25, 1.1], None),
    ("1.1|2|3|4|5|6|7.1|7.2|7.30|7.40|7.4", {}, None, '"7.4" and "7.40"'),
    ("1E3|10E2", {}, [1000, 1000], '"10E2" and "1E3"'),
    ("01|1|2", {}, [1, 1, 2], '"01" and "1"'),
    ("$5|5|6", {}, [5, 5, 6], None),
    ("12%|0|5%", {}, [12, 0, 5], None),
    ("12%|0.12", {"number": "x"}, [12, 0.12], None),
    ("US|NA|DE|?", {"text": "x"}, ["US", "NA", "DE", None], None),
    ("US|NA|DE", {"missing": "NA"}, ["US", None, "DE"], None),
    ("M|NA|F", {}, ["M", None, "F"], None),
    ("MALE|NA|FEMALE", {}, ["MALE", None, "FEMALE"], None),
    ("3/31/69|4/15/35", {}, [date(1969, 3, 31), date(2035, 4, 15)], "69 to 99 as 19xx"),
    ("3/31/65|4/15/29", {"years_from": 1930}, [date(1965, 3, 31), date(2029, 4, 15)], None),
    ("3/31/1965|4/15/29", {}, [date(1965, 3, 31), date(2029, 4, 15)], "20xx"),
    ("31 Mar 1965 9:30", {}, [datetime(1965, 3, 31, 9, 30)], None),
    ("24/03/31|24/4/1", {"date_order": "ymd"}, [date(2024, 3, 31), date(2024, 4, 1)], "20xx"),
    ("30/03/24|01/04/24", {}, [date(2024, 3, 30), date(2024, 4, 1)], "20xx"),
    ("2021-01|2021-02", {}, ["2021-01", "2021-02"], None),
    ("2021-12|2022-01", {"time": "x"}, [date(2021, 12, 1), date(2022, 1, 1)], None),
    ("Jan 2021|02/2021|", {"date": "x"}, [date(2021, 1, 1), date(2021, 2, 1), None], None),
    ("9:30|10:00", {}, ["9:30", "10:00"], None),
    ("10:00|9:30", {"time": "x"}, [34200, 36000], "seconds since midnight"),
    ("0:00:01.5|1:00 PM", {"date": "x"}, [1.5, 46800], "seconds since midnight"),
    ("45382|45382.25", {"date": "x"}, [datetime(2024, 3, 31, h) for h in (0, 6)], "1899-12-30"),
    ("45382|2024-04-01", {"date": "x"}, [date(2024, 3, 31), date(2024, 4, 1)], "1899-12-30"),
]
# The cells, the options, and some words of the warning.
ASKED = [
    ("-|-|-|-|5|-|7", {}, 'row 1 of x has "-", which is no number'),
    ("30|33g|35g|36g", {}, 'row 2 of x has "33g"'),
    ("2|3|4|5|none|none|none", {}, 'row 5 of x has "none"'),
    ("<0.1|0.5|0.7|<0.1", {}, "no number"),
    ("1.234|2.125", {"delimiter": "\t", "beside": "1,5"}, "decimal"),
    ("1.234|2.125", {"delimiter": ";", "beside": "1,5"}, "decimal"),
    ("1.234|2,125", {"beside": "1,5"}, "decimal"),
    ("12%|0.12", {}, 'row 2 of x has "0.12", which lacks the %'),
    ("$5|€5", {}, "lacks the $"),
    ("US|NA|DE", {}, 'row 2 of x has "NA", which could be a code'),
    ("4/15/76|3/31/65", {}, 'row 2 of x has "3/31/65", which could be in the 1900s'),
    ("1 Mar 36 9:30", {}, "years from"),
    ("24/03/31|24/04/01", {}, "dates ymd"),
    ("99/03/31|99/04/01", {}, "dates ymd"),
    ("01/02/2024", {"date_order": "ymd"}, "day first or month first"),
    ("13/01/2024|01/13/2024", {}, "row 2 of x"),
]


@pytest.mark.parametrize(("cells", "options", "values", "note"), READ)
def test_what_is_certain_is_read(cells, options, values, note, load):
    engine, report = load(cells, **options)
    assert not report.warnings
    assert values is None or column_of(engine) == values
    notes = [line for line in str(report).splitlines() if " in x " in line]
    assert [note in line for line in notes] == [True] * bool(note)


@pytest.mark.parametrize(("cells", "options", "words"), ASKED)
def test_what_is_not_is_asked(cells, options, words, load):
    engine, report = load(cells, **options)
    assert words in "".join(report.warnings)
    with pytest.raises(abslogic.DataError, match="row"):
        engine.distribution("x")


@pytest.mark.parametrize("cells", ["2019|2020", "20240331", "2021-01|2021-13", "9:30|25:00"])
def test_what_is_declared_a_date_must_be_one(cells, load):
    with pytest.raises(abslogic.DataError, match="which is no"):
        load(cells, date="x")


@pytest.mark.parametrize("spelling", ["%y/%m/%d %H:%M", "%d.%m.%y", "%m/%d/%y %I:%M %p"])
def test_short_years_read_as_they_were_written(spelling, load):
    chance, start = random.Random(0), datetime(1940, 1, 1)
    moments = [start + timedelta(chance.randrange(36000)) for _ in range(60)]
    order = "".join(letter for letter in spelling[:8] if letter.isalpha())
    engine, _ = load([m.strftime(spelling) for m in moments], years_from=1940, date_order=order)
    assert column_of(engine) == [moment.date() for moment in moments]


@pytest.mark.parametrize("stored", ["NFC", "NFD"])
@pytest.mark.parametrize("asked", ["NFC", "NFD"])
def test_accents_match_however_they_are_composed(stored, asked, load):
    title, value = (unicodedata.normalize(stored, text) for text in ("année", "été\u00a0sec"))
    engine, _ = load([value, "x"], title=title, text=title)
    for space in " \u00a0":
        assert engine.prob(unicodedata.normalize(asked, f'année = "été{space}sec"')).exact == 0.5


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["NA", "US", "DE"], ["NA", "US", "DE"]),
        (["NA", "red", "?", None], ["NA", "red", "?", None]),
        (["NA", "red", "?"], [None, "red", None]),
        (["NA", "2.5", None], [None, 2.5, None]),
        (["NA", "YES", None], [None, True, None]),
        ([Decimal(10**17), Decimal(10**17 + 1)], [10**17, 10**17 + 1]),
        ([time(8, 5), None, time(0, 0, 1)], [29100, None, 1]),
        (pd.Categorical(["2", "3"], ["2", "3", "unknown"]), [2, 3]),
        (pd.Categorical(["male", "f"], ["male", "f", "Male"]), ["male", "f"]),
        (pd.Categorical(["yes", "no"], ["yes", "no", "maybe"]), [True, False]),
    ],
)
def test_typed_sources(cells, values, write):
    table = pa.table({"x": pa.array(cells)})
    pq.write_table(table, "t.parquet", row_group_size=1)
    for source, memory in (pl.from_arrow(table), None), ("t.parquet", None), ("*.parquet", 1e-6):
        engine = abslogic.Engine(memory=memory)
        assert not engine.load(source).warnings
        rows = engine.workspace.table().table.rows(np.arange(len(values)))
        assert [row.cells["x"] for row in rows] == values


def test_stated_types_hold_unless_options_say_otherwise():
    cells = [["1", "NA", " a", "", None], ["F", "F", None, "F", "F"], ["2", "3", "NA", "4", "5"]]
    stated = {0: "text", 1: "yes/no", 2: "text"}
    raw = Raw(list("abc"), list(map(pa.array, cells)), stated=stated)

    def read(**options):
        columns = build("t", raw, Options.of(options)).table.columns.values()
        return [column.cells(np.arange(5)) for column in columns]

    assert read() == [cells[0], [False, False, None, False, False], cells[2]]
    assert read(text="b", number="c")[1:] == [cells[1], [2, 3, None, 4, 5]]
    assert read(missing="NA")[0] == ["1", None, " a", None, None]


@pytest.mark.parametrize("options", [{}, {"number": "x"}])
def test_a_formula_can_write_a_time_of_day(options, load):
    engine, _ = load("08:05:00|9:30|17:00|23:59:59", **options)
    for text in 'x = "08:05:00"', "x = 8:05", "x in {09:30, 12:00}", "x = 23:59:59":
        assert engine.prob(text).exact == 0.25
    if options:
        assert engine.prob("x >= 09:30").exact == 0.75
    else:
        with pytest.raises(abslogic.Error) as caught:
            engine.prob("x >= 09:30")
        assert "number x" in caught.value.hint
    with pytest.raises(abslogic.ParseError, match="not a time of day"):
        engine.prob("x = 25:00")


def test_numbers_under_date_are_serials():
    engine = abslogic.Engine()
    engine.load({"x": [45382, None, 36526.0]}, date="x")
    assert column_of(engine) == [date(2024, 3, 31), None, date(2000, 1, 1)]


@pytest.mark.parametrize("estimator", [abslogic.RuleClassifier, abslogic.AbstractionClassifier])
def test_new_cases_are_read_by_the_notation_of_fit(estimator):
    y = [0, 1] * 12
    model = estimator().fit(pd.DataFrame({"x": ["US", "NA"] * 12}), y)
    assert model.predict(pd.DataFrame({"x": ["NA"]})).tolist() == [1]
    model = estimator().fit(pd.DataFrame({"x": [time(8), time(17)] * 12}), y)
    assert model.predict(pd.DataFrame({"x": ["5:00 pm", time(8)]})).tolist() == [1, 0]
    model = estimator().fit(pd.DataFrame({"x": ["3/31/99", "3/31/24"] * 12}), y)
    with pytest.raises(abslogic.DataError, match="1900s"):
        model.predict(pd.DataFrame({"x": ["3/31/65"]}))
