"""ARFF reads as Weka reads it. Where Weka is installed, it is asked."""

import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

import abslogic

JAR, SAMPLES = Path("/usr/share/java/weka.jar"), Path("/usr/share/doc/weka/examples")
# For each file, a line of types and then a line for each row, with texts in hexadecimal.
DUMP = """
import java.nio.file.*; import java.util.*; import weka.core.*;
public class Dump {
  static String hex(String s) throws Exception { return HexFormat.of().formatHex(s.getBytes("UTF-8")); }
  public static void main(String[] files) throws Exception {
    for (String file : files) {
      Instances data = new Instances(Files.newBufferedReader(Path.of(file)));
      StringBuilder out = new StringBuilder();
      for (int j = 0; j < data.numAttributes(); j++)
        out.append(data.attribute(j).type() + ":" + hex(data.attribute(j).name()) + ",");
      for (int i = 0; i < data.numInstances(); i++) {
        Instance row = data.instance(i);
        out.append("\\n");
        for (int j = 0; j < data.numAttributes(); j++)
          out.append(row.isMissing(j) ? "?" : data.attribute(j).isNumeric() ? "" + row.value(j)
            : hex(row.stringValue(j))).append(",");
        out.append(row.weight());
      }
      Files.writeString(Path.of(Path.of(file).getFileName() + ".dump"), out);
    }
  }
}
"""
TWO = "@attribute a numeric\n@attribute c {yes,no}\n@data\n"
TEXTS = "@attribute s string\n@attribute x real\n@data\n"
DATES = {
    "": "2024-01-02T03:04:05",
    "yyyy-MM-dd": "1866-10-14\n?\n2024-2-29",
    "MM/dd/yyyy": "01/02/2024",
    "yyyyMMddHHmm": "202401020304",
    "d MMMM yyyy h:mm a": "'2 March 2024 12:05 AM'\n'2 mar 2024 1:05 pm'",
    "EEE, d MMM yyyy HH:mm:ss Z": "'Tue, 2 Jan 2024 03:04:05 -0330'",
    "yyyy-MM-dd'T'HH:mm:ss.SSSXXX": "2024-01-02T03:04:05.006Z\n2024-01-02T03:04:05.5+01:00",
    "yyyy-DDD": "2024-366",
    "yyyy": "2024",
    "HH:mm": "13:30",
}
FILES = {
    "comments": TWO + "1,yes % first\n% none\n2,no%\n",
    "separators": TWO + "1\tyes\r\n0 no\r1,,no,\n",
    "weights": TWO + "1,yes,{5}\n2,no {0.5}\n{0 3},{2}\n4,no\n",
    "numbers": TWO + "NaN,yes\n1d,yes\n+.5e1,no\n'3',no\n?,?\n",
    "unknowns": TEXTS + "'?',1\n?,2\n'',3\nNA,4\n' a ',5\n\"it's, 5%\",6\né\xa0b,7\n",
    "escapes": TEXTS + r"'a\nb\101\%\\ \'',1" + "\n" + r"a\nb,2" + "\n",
    "nominal": "@ATTRIBUTE 'a b'{1,2,3}\n@attribute c {bed,bEd,NA,'{'}\n@DATA\n1,bed\n2,bEd\n3,NA\n1,'{'",
    "sparse": "@attribute n integer [0,9]\n@attribute c {'k 1',k2}\n@attribute b {1,0}\n"
    "@attribute d date\n@data\n{0 2, 1 k2}\n{}\n3,?,0,?\n{1 ?,2 0}\n",
    **{
        f"date{number}": f"@attribute d date {pattern and repr(pattern)}\n@data\n{cells}\n"
        for number, (pattern, cells) in enumerate(DATES.items())
    },
}


def load(path, **options):
    engine = abslogic.Engine()
    report = engine.load(path, **options)
    assert not report.warnings
    return engine, engine.workspace.table().table


def assert_as_weka(paths, write):
    if not (JAR.exists() and shutil.which("javac")):
        pytest.skip("Weka and a JDK are not installed")
    java = ["java", "-Duser.timezone=UTC", "-Duser.language=en", "-cp", JAR]
    subprocess.run([*java, write("Dump.java", DUMP), *paths], check=True)
    for path in paths:
        head, *rows = [
            line.split(",") for line in Path(f"{path.name}.dump").read_text().split("\n")
        ]
        *columns, weights = zip(*rows)
        _, table = load(path)
        every = np.arange(table.size)
        weight = table.roles.get("weight")
        own = table.column(weight).cells(every) if weight else [1] * table.size
        assert own == list(map(float, weights)), path
        assert len(table.columns) == len(columns) + bool(weight)
        for attribute, cells in zip(head, columns):
            kind, name = attribute.split(":")
            column = table.column(bytes.fromhex(name).decode())
            assert (
                column.kind
                in {"0": ["number"], "1": ["text", "yes/no"], "2": ["text"], "3": ["date"]}[kind]
            )
            expected = [None if cell == "?" else as_cell(column, cell) for cell in cells]
            own = column.cells(every)
            if kind == "3":
                own = [cell and np.datetime64(cell, "us").item() for cell in own]
            assert own == expected, path


def as_cell(column, dumped):
    if column.kind == "number":
        return float(dumped)
    if column.kind == "date":
        return datetime.fromtimestamp(float(dumped) / 1000, UTC).replace(tzinfo=None)
    text = bytes.fromhex(dumped).decode()
    return text if column.kind == "text" else column.spelling[text.lower()]


def test_odd_files_read_as_in_weka(write):
    assert_as_weka([write(f"{n}.arff", f"@relation r\n{text}") for n, text in FILES.items()], write)


def test_wekas_samples_read_as_in_weka(write):
    assert_as_weka(sorted(SAMPLES.glob("*.arff")), write)


@pytest.mark.parametrize(
    ("declared", "cell", "kind"),
    [
        ("numeric", "1", "number"),
        ("{1,2,3}", "1", "text"),
        ("{y,n}", "n", "yes/no"),
        ("{TRUE,FALSE}", "TRUE", "yes/no"),
        ("{0,1}", "1", "yes/no"),
        ("{t}", "t", "yes/no"),
        ("{y,Y}", "y", "text"),
        ("{y,n,maybe}", "y", "text"),
        ("string", "2024-01-02", "text"),
    ],
)
def test_the_declaration_gives_the_type(declared, cell, kind, write):
    _, table = load(write("t.arff", f"@attribute a {declared}\n@data\n{cell}\n"))
    assert table.column("a").kind == kind


def test_long_keys_stay_different(write):
    engine, _ = load(write("t.arff", f"{TWO}{2**60},yes\n{2**60 + 1},no\n"))
    assert engine.prob(f"a = {2**60}").exact == 0.5


def test_a_short_year_keeps_its_place_in_the_pattern(write):
    path = write("t.arff", "@attribute d date yy/MM/dd\n@data\n24/01/02\n2024/03/04\n")
    engine, _ = load(path, years_from=2000)
    assert engine.prob("d in {2024-01-02, 2024-03-04}").exact == 1


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (TWO + "1,yes\n2,maybe\n", 5, '"maybe", which is not among its values'),
        (TWO + "1,yes\n{0 x}\n", 5, '"x", which is no number'),
        (TWO + "'?',yes\n", 4, "is no number"),
        (TWO + "1,\n", 4, "1 cell, for 2 attributes"),
        (TWO + "1,'yes\n", 4, "not closed"),
        (TWO + "{1 no, 0 2}\n", 4, "must rise"),
        (TWO + "{2 no}\n", 4, "must rise"),
        (TWO + "{0 1\n", 4, "sparse row"),
        (TWO + "1,no,{x}\n", 4, "is no number"),
        ("@attribute d date yyyy-MM-dd\n@data\n2023-02-29\n", 3, "does not fit"),
        ("@attribute d date yyyy-ww\n@data\n", 1, "letter w"),
        (
            "@attribute bag relational\n@attribute a real\n@end bag\n@data\n",
            1,
            "bag is a relational",
        ),
        ("@attribute a b real\n@data\n", 1, "no type"),
        ("@atribute a real\n" + TWO + "{0 1}\n", 1, "not ARFF"),
    ],
)
def test_a_fault_is_told_with_its_line(text, line, cause, write):
    with pytest.raises(abslogic.DataError, match=cause) as caught:
        load(write("t.arff", text))
    assert caught.value.place.line == line
