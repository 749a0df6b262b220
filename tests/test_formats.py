"""The registry of file formats, and what the readers share."""

import csv
import gzip
import io
import json
import random
import subprocess
import sys
from datetime import date, datetime

import openpyxl
import pytest

import abslogic
from abslogic.io import formats, registry
from abslogic.io.formats.delimited import _records

PAIRS = """
import pyarrow as pa

from abslogic.io.raw import Raw
from abslogic.io.registry import TextFormat, register


def read_pairs(source, text, options, deadline):
    keys, values = zip(*[line.split("=") for line in text.splitlines()])
    return Raw(["key", "value"], [pa.array(keys), pa.array(values)], is_grid=True)


register(TextFormat(name="pairs", suffixes=[".pairs"], read=read_pairs))
"""


@pytest.fixture
def pairs(write, monkeypatch):
    """Adds a module for files with lines such as `a=1` to the package of formats."""
    folder = write("formats/pairs.py", PAIRS).parent
    write("formats/helpers.py", "'A module that registers nothing.'")
    monkeypatch.setattr(formats, "__path__", [*formats.__path__, str(folder)])
    registry._import_formats.cache_clear()
    yield
    registry._by_suffix.pop(".pairs", None)
    for name in "pairs", "helpers":
        sys.modules.pop(f"{formats.__name__}.{name}", None)


@pytest.mark.parametrize("memory", [None, 1e-6])
@pytest.mark.parametrize(("path", "share"), [("in/a.pairs", 0.5), ("in", 0.75), ("in/b*", 1)])
def test_a_new_format_needs_one_module(path, share, memory, pairs, write):
    write("in/a.pairs", "a=1\nb=5\n" * 500)
    write("in/b.PAIRS.gz", gzip.compress(b"c=7\n" * 1000))
    engine = abslogic.Engine(memory=memory)
    report = engine.load(path).text
    assert engine.prob("value > 2").value == share
    assert ("within" in report) == (memory is not None and path != "in/a.pairs")


def test_a_new_format_is_in_the_messages_and_gets_the_usual_errors(pairs, write):
    write("empty/notes.txt", ""), write("t.pairs", "a=1\n"), write("bad.pairs", "a\n")
    for path, options, message in [
        ("empty", {}, "holds no CSV or Parquet or pairs file"),
        ("t.pairs", {"header": 1}, "are for CSV and workbooks, not for t.pairs"),
        ("bad.pairs", {}, "cannot read bad.pairs"),
    ]:
        with pytest.raises(abslogic.DataError, match=message):
            abslogic.Engine().load(path, **options)


def test_two_formats_cannot_share_a_suffix():
    assert registry.format_names(lambda each: ".csv" in each.suffixes) == ["CSV"]
    with pytest.raises(ValueError, match="two formats"):
        registry.register(registry.TextFormat(name="other", suffixes=[".csv"], read=print))


def test_loading_csv_imports_no_other_format(write):
    write("t.csv", "a,b\n1,x\n")
    script = "import abslogic, sys; abslogic.Engine().load('t.csv'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    imported = [name for name in modules if name.startswith(f"{formats.__name__}.")]
    assert imported == ["abslogic.io.formats.delimited"]
    assert not {"pyarrow.parquet", "python_calamine"} & set(modules)


@pytest.mark.parametrize("separator", ",\t|^] ")
def test_records_are_split_as_the_csv_module_does(separator):
    generator, pieces = random.Random(0), [separator, separator, *'ab ""\r\n', "\r\n"]
    for _ in range(2000):
        text = "".join(generator.choices(pieces, k=generator.randrange(14))) + "z"
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        expected = [(reader.line_num, cells) for cells in reader if "".join(cells).strip()]
        assert [(last, cells) for _, last, cells in _records(text, separator)] == expected, text


@pytest.mark.parametrize("memory", [None, 1e-6])
def test_long_cells_load_and_leave_the_limit_of_the_csv_module(memory, write):
    limit, long = csv.field_size_limit(), "x,\n" * 70_000 + "x"
    write("t.csv", f'a,b\n"{long}", 1\n{"y" * 200_000},2,\nz,3\n')
    engine = abslogic.Engine(memory=memory)
    engine.load("t.csv")
    cells = [datum.rows[0].cells["a"] for datum in engine.prob("a = z or a != z").posterior()]
    assert sorted(cells) == [long, "y" * 200_000, "z"]
    assert csv.field_size_limit() == limit < len(long)


def loaded(kind, cells, write, **options):
    """An engine with the cells as the column x of a frame, a JSON file or a workbook."""
    source = {"x": cells, "y": [7] * len(cells)}
    if kind == "json":
        source = write("t.json", json.dumps([{"x": cell, "y": 7} for cell in cells]))
    elif kind == "xlsx":
        book, source = openpyxl.Workbook(), write("t.xlsx", "")
        for row in [["x", "y"], *[[cell, 7] for cell in cells]]:
            book.active.append(row)
        book.save(source)
    engine = abslogic.Engine()
    engine.load(source, **options)
    return engine


@pytest.mark.parametrize("kind", ["frame", "json", "xlsx"])
@pytest.mark.parametrize(
    ("cells", "options", "query"),
    [
        ([1.5, "2,5"], {}, "x = 1.5"),
        ([1.125, "2,500"], {"decimal": ","}, "x = 1.125"),
        ([1.5, "2"], {"text": "x"}, 'x = "1.5"'),
        ([1.5, "02134"], {}, 'x = "1.5"'),
        ([45382.5, "45383"], {"date": "x"}, "x = 2024-03-31T12:00"),
    ],
)
def test_a_number_among_texts_keeps_its_value(kind, cells, options, query, write):
    assert loaded(kind, cells, write, **options).prob(query).value == 0.5


@pytest.mark.parametrize("kind", ["frame", "xlsx"])
def test_a_cell_after_a_date_keeps_its_value(kind, write):
    days = [date(2024, 1, 1), date(2024, 1, 2), date(2024, 1, 3)]
    engine = loaded(kind, [*days, datetime(2024, 1, 3, 5)], write)
    assert engine.prob("x > 2024-01-03T04:00").value == 0.25
    with pytest.warns(abslogic.Caution, match='row 4 of x has "5", which is no date'):
        loaded(kind, [*days, 5], write)


@pytest.mark.parametrize("memory", [None, 1e-6])
@pytest.mark.parametrize("header", ["a,b", '"a","b"'])
def test_joined_files_may_each_have_a_byte_order_mark(header, memory, write):
    write("t.csv", (f"\ufeff{header}\r\n" + "p,q\r\nr,s\r\n" * 10) * 30)
    report = abslogic.Engine(memory=memory).load("t.csv").text
    assert "600 rows" in report and "skipped 29 repeats of the header" in report


def test_a_cell_may_be_longer_than_the_blocks_in_which_arrow_reads(write):
    write("t.csv", "a,b\np,2\n" + "q" * 2**25 + ",3\nr,4\n")
    assert "3 rows" in abslogic.Engine().load("t.csv").text


@pytest.mark.parametrize("path", ["t.jsonl", "*.jsonl"])
def test_json_needs_a_column(path, write):
    write("t.jsonl", "{}\n{}\n")
    with pytest.raises(abslogic.DataError, match="must hold objects"):
        abslogic.Engine().load(path)
