"""Encodings, headers, endings and workbooks read alike in memory, in parts and from a pattern."""

import json
import zipfile
from datetime import datetime, time, timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pytest

import abslogic
from abslogic.io.options import Options
from abslogic.io.readers import read_file


@pytest.fixture(params=["memory", "parts", "pattern"])
def load(request, write):
    """Gives the names and then the rows of a file's table, and its report."""

    def load(content, **options):
        path = Path(content if isinstance(content, Path) else write("t.csv", content))
        engine = abslogic.Engine(memory=1e-6 if request.param == "parts" else None)
        is_pattern = request.param == "pattern"
        report = engine.load(f"*{path.suffix}" if is_pattern else path, **options)
        table = engine.workspace.table().table
        for name in table.columns:
            table.require(name)
        rows = [list(row.cells.values()) for row in table.rows(np.arange(table.size))]
        return [list(table.columns), *rows], report

    return load


def workbook(rows, *merged, name="t.xlsx"):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for span in merged:
        book.active.merge_cells(span)
    book.save(name)
    return Path(name)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [("cp1250", ["mať", "maž", "maš"]), ("shift_jis", ["東京", "大阪", "、"])],
)
def test_an_unknown_encoding_asks_and_can_be_given(encoding, words, load):
    data = "".join(f"{word},5\n" for word in ["w", *["a"] * 99, *words]).replace("5", "n", 1)
    with pytest.raises(abslogic.DataError, match="encoding") as caught:
        load(data.encode(encoding))
    assert caught.value.place.line >= 101
    rows, report = load(data.encode(encoding), encoding=encoding)
    assert [row[0] for row in rows[-3:]] == words
    assert f"read as {encoding}" in report.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_usual_encodings_are_found_and_named(encoding, load):
    rows, report = load(("w,n\n" + "a,5\n" * 99 + "„groß“,6\n").encode(encoding))
    assert (rows[0], rows[-1]) == (["w", "n"], ["„groß“", 6])
    assert ("read as" in report.text) != encoding.startswith("utf-8")


@pytest.mark.parametrize(("codecs", "line"), [(["utf-8", "cp1252"], 42), (["cp1252", "utf-8"], 2)])
def test_mixed_encodings_are_an_error(codecs, line, load):
    with pytest.raises(abslogic.DataError, match=f"t.csv:{line}:2: the byte 0xFC"):
        load(b"city,n\n" + b"".join("Zürich,5\n".encode(codec) * 40 for codec in codecs))


def test_json_has_an_encoding_too(load, write):
    path = Path(write("t.jsonl", '{"w": "mať"}'.encode("cp1250")))
    assert load(path, encoding="cp1250")[0] == [["w"], ["mať"]]


@pytest.mark.parametrize(
    "text",
    [
        "5.1,3.5,setosa\n4.9,3.0,setosa\n4.7,3.2,virginica\n",
        "4,4,oak\n3,6,elm\n2,7,ash\n",
        "0,1\n1,0\n0,1\n",
        "7\n8\n9\n",
        "ann,1990,2010\nbo,1985,2001\ncy,1970,1999\n",
        "2024-01-01,up\n2024-01-02,down\n2024-01-03,flat\n",
        "red,round\nblue,round\nred,square\nblue,flat\n",
        "name\nSmith, John\nDoe, Jane\n",
        "price\n1,5\n2,5\n",
        "name,,\nann,x,p\nbo,y,q\n",
    ],
)
def test_a_row_that_could_be_data_is_never_lost(text, load):
    with pytest.raises(abslogic.DataError, match="header none"):
        load(text)
    assert len(load(text, header="none")[0]) == 1 + text.count("\n")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("country,2019,2020\nFR,1500,2300\nDE,5.5,6\n", "country 2019 2020"),
        ("0,1,2\n5,1,2\n0,4,6\n", "0 1 2"),
        (",0,1\n0,5.5,6\n1,7,8\n", "column1 0 1"),
        ("place,2020-01-01\na,5\nb,6\n", "place 2020-01-01"),
        ("cap,gill,bruises\nflat,free,bruises\nflat,free,no\n", "cap gill bruises"),
        ("x,y\nred,y\nblue,n\n", "x y"),
        ("name,score,,,\nann,1,x,y,z\nbo,2,x,w,q\n", "name score column3 column4 column5"),
        ("Sales\ncountry,2019,2020\nFR,1,2\nDE,5,6\n", "country 2019 2020"),
        ("People,,\nname,town,job\nann,Bath,cook\nbo,Bath,vet\n", "name town job"),
    ],
)
def test_real_headers(text, names, load):
    rows, report = load(text)
    assert (rows[0], len(rows), report.warnings) == (names.split(), 3, ())


def test_header_and_names(load):
    rows = [["a", "b"], [5, "x"], [6, "y"]]
    assert load("5,x\n6,y\n", names=["a", "b"])[0] == rows
    assert load("n,w\n5,x\n6,y\n", names=["a", "b"])[0] == rows
    assert load("made,today\n\na,b\n5,x\n6,y\n", header=3)[0] == rows
    assert load("Title\n5,x\n6,y\n", header=1, names=["a", "b"])[0] == rows
    assert load("a,b\n5,x\n6,y\n", header=None)[0] == rows
    for options in [{"header": 0}, {"header": True}, {"header": 9}, {"names": "a"}, {"footer": -1}]:
        with pytest.raises(abslogic.DataError):
            load("a,b\n5,x\n", **options)
    with pytest.raises(abslogic.DataError, match="no encoding"):
        load("a\n5\n", encoding="rot13")


@pytest.mark.parametrize(
    ("head", "names"),
    [
        ("id,Pets,,\n,Cat,Dog,Fish\n", ["id", "Pets Cat", "Pets Dog", "Pets Fish"]),
        ("id,mass,age,cost\n,kg,years,EUR\n", ["id", "mass kg", "age years", "cost EUR"]),
        (",A,,B\nid,lo,hi,lo\n", ["id", "A lo", "A hi", "B lo"]),
    ],
)
def test_a_second_header_row_is_no_datum(head, names, load):
    text = head + "7,2,3,4\n8,5,6,7\n"
    with pytest.raises(abslogic.DataError, match="header 1, 2"):
        load(text)
    assert load(text, header=[1, 2])[0] == [names, [7, 2, 3, 4], [8, 5, 6, 7]]


def test_short_lines_are_counted(load):
    rows, report = load("a,b,c\n" + "5,6,7\n8,9\n" * 30)
    assert rows[1:] == [[5, 6, 7], [8, 9, None]] * 30
    assert "30 lines" in report.text


@pytest.mark.parametrize("last", ["Source: a survey\n", "x,6", "```\n"])
def test_a_footnote_or_a_cut_is_no_row(last, load):
    text = "a,b,c\n" + "x,6,7\n" * 40 + last
    with pytest.raises(abslogic.DataError, match=r"(?s)t.csv:42.*footer"):
        load(text)
    assert len(load(text, footer=1)[0]) == 41


@pytest.mark.parametrize(
    ("last", "is_kept", "warns"),
    [
        ("Total,All,60,200", False, False),
        ("TOTAL:,,60.2," + "\n,,," * 200, False, False),
        ("Total,All,60,199000", True, True),
        ("Total,All,1.5,5", True, True),
        ("Total,x,1,2\nTotal,x,3,4", True, False),
        ("* Figures are rounded,,,", True, True),
    ],
)
def test_only_sums_are_a_total(last, is_kept, warns, load):
    text = "k,w,m,n\n" + "a,x,1.5,5\n" * 40 + last + "\n"
    rows, report = load(text)
    assert (len(rows) > 41, "footer 1" in str(report.warnings)) == (is_kept, warns)
    rows, report = load(text, footer=0)
    assert (len(rows) > 41, report.warnings) == (True, ())


def test_save_writes_the_options(write):
    write("t.csv", "mať,5\nmaž,6\nThe end\n".encode("cp1250"))
    write("u.csv", "a,b\n,kg\nx,5\n")
    engine = abslogic.Engine()
    engine.run('load "u.csv" header 1, 2 footer 0')
    engine.run('load "t.csv" encoding "cp1250" header none names w, `my n` footer 1')
    engine.save("s.abl")
    again = abslogic.Engine()
    again.run('include "s.abl"')
    assert again.prob("w = mať & `my n` = 5").value == 0.5
    assert list(again.workspace.table("u").table.columns) == ["a", "b kg"]


def test_typed_cells_are_never_parsed_again(load):
    day = datetime(2024, 2, 1)
    cells = [[1.125, 1.125, 1.125, day, 7.5], [2.375, "n/a", "2,5", "03/04/2024", "S"]]
    cells += [[3, 4, 2.5, datetime(2024, 1, 2, 3), "M"], ["Total", 5.125]]
    path = workbook([list("abcde"), *cells])
    assert load(path, decimal=",", date_order="mdy", text="e")[0][1:] == [
        [1.125, 1.125, 1.125, day, "7.5"],
        [2.375, None, 2.5, datetime(2024, 3, 4), "S"],
        [3, 4, 2.5, datetime(2024, 1, 2, 3), "M"],
    ]


def test_times_and_durations_keep_their_types(write):
    path = workbook([["at", "took"], [time(8, 5), timedelta(hours=30)]])
    types = [array.type for array in read_file(path, Options()).arrays]
    assert types == [pa.time64("us"), pa.duration("us")]


def test_merged_cells(load):
    rows = [["Report"], ["site", "shop", "Before"], [None, None, "lo", "hi"]]
    rows += [["north", "a", 2, 3], [None, "b", 4], ["south", "c", 6, 7]]
    path = workbook(rows, "A1:D1", "A2:A3", "B2:B3", "C2:D2", "A4:A5", "C5:D5")
    assert load(path)[0] == [
        ["site", "shop", "Before lo", "Before hi"],
        ["north", "a", 2, 3],
        ["north", "b", 4, 4],
        ["south", "c", 6, 7],
    ]


def test_open_document(load):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{cell.format(text)}</table:table-row>" for text in "ab")
    with zipfile.ZipFile("t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="s">{rows}</table:table>')
    assert load(Path("t.ods"))[0] == [["a"], ["b"]]


@pytest.mark.parametrize("memory", [None, 1e-6])
def test_files_of_different_types(memory, write):
    workbook([["x", "y", "z"], [1.125, 2, 7.5]], name="a.xlsx")
    workbook([["x", "y", "z"], ["2,5", 2.5, "S"]], name="b.xlsx")
    write("c.jsonl", json.dumps({"x": 1.125, "z": "M"}))
    engine = abslogic.Engine(memory=memory)
    engine.load("[abc].*", decimal=",", text="z")
    assert engine.prob("x = 1.125").value == pytest.approx(2 / 3)
    assert engine.prob('y = 2 & z = "7.5"', "y > 0").value == 0.5


def test_files_that_are_passed_over_are_counted(write):
    write("in/a.csv", "a\n5\n"), write("in/b.xlsx", ""), write("in/_SUCCESS", "")
    assert "passed over 1 file of another type: b.xlsx" in abslogic.Engine().load("in").text


def test_a_dot_typed_in_a_workbook_with_decimal_commas_asks(load):
    path = workbook([["n", "price"], [31, "1,5"], ["1.200", "1.234,5"]])
    with pytest.warns(abslogic.Caution), pytest.raises(abslogic.DataError, match="thousands mark"):
        load(path)
    assert load(path, decimal=",")[0] == [["n", "price"], [31, 1.5], [1200, 1234.5]]
    assert load(workbook([["n"], [1.125], ["1.250"]]))[0] == [["n"], [1.125], [1.25]]


def test_a_first_sheet_that_could_be_a_cover_warns(load):
    book = openpyxl.load_workbook(workbook([["Sales report"], ["Made in May"]]))
    for row in ["shop", "n"], ["a", 1]:
        (book["Rows"] if "Rows" in book else book.create_sheet("Rows")).append(row)
    book.save("t.xlsx")
    with pytest.warns(abslogic.Caution, match="of Sheet, Rows; choose with"):
        load(Path("t.xlsx"))
    assert load(Path("t.xlsx"), sheet="Rows")[0] == [["shop", "n"], ["a", 1]]


@pytest.mark.parametrize("label", ["Sum", "Total (all)"])
def test_other_labels_of_a_total(label, load):
    assert load(f"k,n\na,1\nb,2\n{label},3\n")[0] == [["k", "n"], ["a", 1], ["b", 2]]


def test_merged_cells_in_opendocument(load):
    def row(*cells, spanned=1):
        texts = [
            f'<table:table-cell office:value-type="string" table:number-rows-spanned="{height}">'
            f"<text:p>{cell}</text:p></table:table-cell>"
            if cell
            else "<table:covered-table-cell/>"
            for cell, height in zip(cells, [spanned, 1])
        ]
        margin = '<table:table-cell table:number-columns-repeated="2"/>'
        return f"<table:table-row>{margin}{''.join(texts)}</table:table-row>"

    blank = '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
    rows = row("region", "shop") + row("north", "a", spanned=2) + row("", "b") + row("south", "c")
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile("t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{blank}{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    expected = [["region", "shop"], ["north", "a"], ["north", "b"], ["south", "c"]]
    assert load(Path("t.ods"))[0] == expected
