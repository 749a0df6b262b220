"""A file as people save it gives the clean file's table, or a message that names the cause."""

import bz2
import gzip
import json
import lzma
import zipfile
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest

import abslogic

CLEAN = """\
town,size,coast,founded
Málaga,1234.5,yes,2024-03-31
"Bath, UK",0.25,no,2023-01-02
Köln,,no,
"""
CELLS = [
    {"town": "Málaga", "size": 1234.5, "coast": True, "founded": date(2024, 3, 31)},
    {"town": "Bath, UK", "size": 0.25, "coast": False, "founded": date(2023, 1, 2)},
    {"town": "Köln", "size": None, "coast": False, "founded": None},
]
SEMICOLONS = CLEAN.replace(",", ";").replace('"Bath; UK"', "Bath, UK")


def cells(source, **options):
    engine = abslogic.Engine()
    engine.load(source, **options)
    table = engine.workspace.table().table
    for name in table.columns:
        table.require(name)
    return [row.cells for row in table.rows(np.arange(table.size))]


def dated(first, second):
    return CLEAN.replace("2024-03-31", first).replace("2023-01-02", second)


VARIANTS = {
    "clean": CLEAN,
    "windows": b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r\n").encode(),
    "old mac": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "tabs": SEMICOLONS.replace(";", "\t"),
    "bars": SEMICOLONS.replace(";", "|"),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "grouped": SEMICOLONS.replace("1234.5", "1.234,5").replace("0.25", "0,25"),
    "thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "declared separator": "sep=;\n" + SEMICOLONS,
    "title": "Towns, 2024\n\n" + CLEAN,
    "padded title": "Towns,,,\n,,,\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n  \n,,,\n"),
    "spaces": SEMICOLONS.replace(";", " ; "),
    "spaces before quotes": CLEAN.replace("Málaga,", ' "Málaga", "').replace(".5,", '.5", '),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "repeated header": CLEAN.replace("Köln", "town,size,coast,founded\nKöln"),
    "letter case": CLEAN.replace("yes", "YES").replace("no", "N", 1),
    "markers": CLEAN.replace("Köln,,no,", "Köln,n/a,no,NULL"),
    "day first": dated("31/03/2024", "02/01/2023"),
    "month first": dated("3/31/24", "1/2/23"),
    "month names": dated("31 Mar 2024", '"January 2, 2023"'),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_variant_reads_as_the_clean_file(variant, write):
    assert cells(write("t.csv", VARIANTS[variant])) == CELLS


def test_frames_and_parquet_read_as_the_file(write):
    path = write("t.csv", CLEAN)
    pyarrow.parquet.write_table(pa.Table.from_pylist(CELLS), "t.parquet", row_group_size=2)
    categories = pl.DataFrame(CELLS).cast({"town": pl.Categorical, "size": pl.Float32})
    frames = [pd.read_csv(path), pd.DataFrame(CELLS).set_index("town"), pl.read_csv(path)]
    frames += [pd.read_csv(path, dtype="category"), categories, pa.Table.from_pylist(CELLS)]
    for source in ["t.parquet", *frames]:
        assert cells(source) == CELLS


@pytest.mark.parametrize(
    ("texts", "kind"),
    [
        ("T f", "yes/no"),
        ("1 0 1.0", "yes/no"),
        ("F F", "text"),
        ("N", "text"),
        ("F M", "text"),
        ("T N", "text"),
        ("2 4 5more", "text"),
        ("02134 10001", "text"),
        ("123456789012345678901 123456789012345678902", "text"),
        ("1e3 -2 +.5", "number"),
        ("$5 $6.50", "number"),
        ("2024-01-01T10:30:00", "date"),
    ],
)
def test_column_types(texts, kind):
    report = abslogic.Engine().load({"c": texts.split()})
    assert str(report).splitlines()[1].split()[1] == kind


@pytest.mark.parametrize(
    ("text", "words", "remedy", "first"),
    [
        ("d\n01/02/2024\n03/04/2024\n", ["row 1", "dmy"], {"date_order": "mdy"}, date(2024, 1, 2)),
        ("s\nmale\nMale\nMale\n", ["row 1", '"male"', "fold s"], {"fold": "s"}, "Male"),
        ("s\nmale\nMale\nMale\n", ["text s"], {"text": "s"}, "male"),
        ("n\nnone\n2\n3\n4\n5\n6\n", ["row 1", '"none"', "missing"], {"missing": "none"}, None),
        ("n;m\n1.234;a\n", ["1.234", "decimal"], {"decimal": ","}, 1234),
        ("a,b,a\n1,2,3\n", ["columns 1, 3"], {"ignore": "a"}, 2),
    ],
)
def test_what_is_ambiguous_is_named_and_can_be_settled(text, words, remedy, first, write):
    with pytest.raises(abslogic.DataError) as caught:
        cells(write("t.csv", text))
    assert [word for word in words if word not in str(caught.value)] == []
    assert next(iter(cells("t.csv", **remedy)[0].values())) == first


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n1,2\n1,2,3\n4,5\n", "t.csv:3:1: this line has 3 cells"),
        ('a,b\n1,"x\n2,y\n3,z\n', "t.csv:2:1: a quote"),
        (b"\x00\x01\x02binary", "not a text table"),
    ],
)
def test_broken_files(content, message, write):
    with pytest.raises(abslogic.DataError, match=message):
        cells(write("t.csv", content))


def test_a_column_answers_to_its_own_spelling():
    engine = abslogic.Engine()
    engine.know("vote = y -> party = left")
    columns = {
        "vote": ["y", "n"],
        "flag": [1, 0],
        "doors": ["02", "more"],
        "party": [None, "right"],
    }
    engine.load(columns)
    for text in ["vote", "vote = y", "vote != n", "flag", "flag > 0", "doors = 2", "party = left"]:
        assert engine.prob(text).exact == 0.5


def test_other_formats_read_as_the_clean_file(write):
    for suffix, compress in ("gz", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress):
        assert cells(write(f"t.csv.{suffix}", compress(CLEAN.encode()))) == CELLS
    with zipfile.ZipFile("t.zip", "w") as archive:
        archive.writestr("t.csv", CLEAN + "Total,1234.75,,\n")
    lines = [
        json.dumps({k: v for k, v in row.items() if v is not None}, default=str) for row in CELLS
    ]
    write("t.jsonl", "\r\n".join(lines) + "\n\n")
    write("t.json", f"[{','.join(lines)}]")
    types = zip(CELLS[0], ["string", "real", "{yes,no}", "date yyyy-MM-dd"])
    attributes = "".join(f"@ATTRIBUTE '{name}' {kind}\n" for name, kind in types)
    rows = CLEAN.partition("\n")[2].replace('"', "'").replace(",,no,", ",?,no,?")
    write("t.arff", f"% towns\n@relation t\n{attributes}@data\n{rows}")
    book = openpyxl.Workbook()
    book.create_sheet("Towns")
    for row in [["Towns of Europe"], [], list(CELLS[0]), *[list(row.values()) for row in CELLS]]:
        book["Towns"].append(row)
    book.save("t.xlsx")
    for name in "t.zip", "t.jsonl", "t.json", "t.arff", "t.xlsx":
        assert cells(name) == CELLS, name
    for name in "x.xlsx", "x.zip", "x.csv.gz", "x.csv.xz", "x.parquet", "x.jsonl", "x.arff":
        with pytest.raises(abslogic.DataError, match=name):
            cells(write(name, "neither this nor that"))


@pytest.mark.parametrize("name", ["vote", "zoo", "hypothyroid"])
def test_arff_originals_read_as_their_csv(name, shared):
    plain = cells(shared / "data" / f"{name}.csv")
    original = cells(shared / "data" / f"{name}.arff", ignore=["animal"] * (name == "zoo"))
    assert [list(row.values()) for row in original] == [list(row.values()) for row in plain]


@pytest.mark.parametrize(
    ("rule", "warning"),
    [
        ("Income > 3 -> rich", "Income is no column"),
        ("incmoe > 3 -> rich", "never applies to income"),
        ("sex = female -> rich", "never female, but it can be Female"),
        ("income > 3 & q2 & sex in {Female, Male} -> income_high", None),
    ],
)
def test_a_near_miss_in_the_knowledge_is_pointed_out(rule, warning, write, cli):
    write("t.csv", "income,sex,q1\n5,Female,y\n")
    for script in f'load "t.csv"\nknow {rule}', f'know {rule}\nload "t.csv"':
        result = cli("run", "--json", "-c", script)
        assert warning in result.err if warning else not result.err
    if warning:
        with pytest.warns(abslogic.Caution, match=warning):
            abslogic.Engine().run(script)


def test_pandas_types_read_as_their_users_see_them():
    frame = pd.DataFrame(
        {
            "bin": pd.cut([1, 9], [0, 5, 10]),
            "month": pd.period_range("2024-01", periods=2, freq="M"),
            "wait": pd.to_timedelta([1, 2], unit="min"),
            "day": pd.to_datetime(["2024-01-01", None]).tz_localize("Europe/Berlin"),
        }
    )
    assert cells(frame)[0] == {
        "bin": "(0, 5]",
        "month": "2024-01",
        "wait": 60,
        "day": date(2024, 1, 1),
    }


def test_booleans_in_chunks_that_start_within_a_byte():
    cells = [None if n % 7 == 0 else n % 3 == 0 for n in range(200)]
    chunks = [pa.array(cells)[3:70], pa.array(cells)[70:70], pa.array(cells)[70:199]]
    engine = abslogic.Engine()
    engine.load(pa.table({"a": pa.chunked_array(chunks)}))
    assert [row.rows[0].cells["a"] for row in engine.prob("a | ~a", "true").posterior()] == cells[
        3:199
    ]
