"""A source that has types keeps them: Parquet, JSON, times with a zone, and what `save` stores."""

import json
import subprocess
import sys
import uuid
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import abslogic

NEW_YORK = "America/New_York"
pytestmark = pytest.mark.usefixtures("write")
in_parts = pytest.mark.parametrize("memory", [None, 1e-6])


def loaded(source, memory=None, **options):
    engine = abslogic.Engine(memory=memory)
    engine.load(source, **options)
    return engine


def table(engine):
    return engine.workspace.table().table.whole()


def cells(engine, name=None):
    own = table(engine)
    columns = [(key, c.kind, c.cells(np.arange(own.size))) for key, c in own.columns.items()]
    return columns if name is None else own.column(name).cells(np.arange(own.size))


def folder(*parts):
    Path("parts").mkdir()
    for number, part in enumerate(parts):
        pq.write_table(pa.table(part), f"parts/{number}.parquet")
    return "parts"


def reopened(engine, memory=None):
    engine.save("state.abl")
    again = abslogic.Engine(memory=memory)
    again.run('include "state.abl"')
    return again


FRAME = pd.DataFrame({"k": list("abcdefg"), "x": range(2, 9)})
INDEXED = {
    "filtered": FRAME.iloc[[0, 1, 4]],
    "named": FRAME.set_index("k"),
    "also a column": FRAME.set_index("k", drop=False),
    "partly named": FRAME.iloc[[0, 1, 4]].set_index("k", append=True),
    "range": FRAME.set_axis(pd.RangeIndex(30, 9, -3, name="n")),
}


@in_parts
@pytest.mark.parametrize("name", INDEXED)
def test_only_a_named_index_is_a_column(name, memory):
    frame = INDEXED[name]
    expected = cells(loaded(frame))
    assert [key for key, *_ in expected] == ["n"] * (name == "range") + ["k", "x"]
    frame.to_parquet("t.parquet", row_group_size=3)
    for source in "t.parquet", "*.parquet", pq.read_table("t.parquet"):
        assert cells(loaded(source, memory)) == expected


def test_periods_read_alike_in_a_process_that_has_seen_none():
    pd.DataFrame({"m": pd.period_range("2024-01", periods=2, freq="M")}).to_parquet("t.parquet")
    code = "import abslogic; print(abslogic.Engine().load('t.parquet'))"
    fresh = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert fresh.stdout.strip() == str(abslogic.Engine().load("t.parquet")).strip()


@in_parts
def test_int96_keeps_the_year_9999(memory):
    until = [datetime(9999, 12, 31, 1), datetime(1500, 1, 1, 1)]
    settings = {"use_deprecated_int96_timestamps": True, "store_schema": False}
    pq.write_table(pa.table({"until": until}), "t.parquet", **settings)
    for source in "t.parquet", "*.parquet":
        assert cells(loaded(source, memory), "until") == until


KEY = uuid.UUID(int=2**100)


@in_parts
@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (pa.array([KEY.bytes], pa.uuid()), pa.array([KEY.bytes], pa.uuid()), [str(KEY)] * 2),
        (pa.array([KEY.bytes], pa.uuid()), ["x"], [str(KEY), "x"]),
        (pa.array([0.1], pa.float32()), [Decimal("0.2")], [0.1, 0.2]),
        ([Decimal(2**60 + 1)], [2**60], [2**60 + 1, 2**60]),
        (pa.array([1500], pa.duration("ms")), pa.array([2], pa.duration("s")), [1.5, 2]),
    ],
)
def test_files_of_different_types_keep_their_values(one, other, expected, memory):
    assert cells(loaded(folder({"a": one}, {"a": other}), memory), "a") == expected


def night(zone=NEW_YORK, size=60):
    """Every ten minutes through the hour that comes twice, shuffled. `n` is the true order."""
    at = pd.date_range("2024-11-03 01:00", periods=size, freq="10min", tz="UTC").tz_convert(zone)
    return pd.DataFrame({"at": at, "n": range(size)}).sample(frac=1, random_state=1)


def assert_in_order(engine, size=60):
    assert cells(engine, "n") == list(range(size))
    assert not table(engine).timeline.uneven


@in_parts
def test_a_sequence_is_ordered_by_instant_and_compared_by_local_time(memory):
    frame = night()
    frame.to_parquet("t.parquet")
    for source in frame, "t.parquet", folder(frame[:25], frame[25:]):
        engine = loaded(source, memory, time="at")
        assert_in_order(engine)
        assert engine.prob("at >= 2024-11-03T01:00 & at < 2024-11-03T02:00").exact * 60 == 12
        engine.run("table early from " + engine.workspace.current + " where n < 40")
        assert_in_order(engine, 40)


@in_parts
def test_instants_last_through_into_example_and_save(memory):
    frame = night()
    frame[:25].to_parquet("t.parquet")
    engine = loaded("t.parquet", memory, time="at")
    engine.load(night("Asia/Tokyo")[25:40], into="t")
    engine = reopened(engine, memory)
    engine.load(frame[40:], into="t")
    assert_in_order(engine)

    engine = reopened(loaded(frame, memory, time="at"), memory)
    engine.example("at = 2024-11-03T06:00 & n = 60")
    assert_in_order(reopened(engine, memory), 61)
    with pytest.raises(abslogic.DataError, match="not one moment in America/New_York"):
        engine.example("at = 2024-11-03T01:35 & n = 0")


def test_written_offsets_join_a_zoned_table_by_instant(write):
    engine = loaded(night(), time="at")
    engine.load(write("more.csv", "at,n\n2024-11-03T12:00:00+01:00,60\n"), into="data")
    assert_in_order(engine, 61)


@in_parts
def test_files_in_different_zones_are_ordered_by_instant(memory):
    source = folder(night()[:25], night("Asia/Tokyo")[25:])
    assert_in_order(loaded(source, memory, time="at"))
    pq.write_table(pa.table({"at": [datetime(2024, 11, 3, 4)], "n": [0]}), "parts/naive.parquet")
    assert loaded(source, memory).prob("at > 2024-11-03T09:00").exact * 61 == 35
    with pytest.raises(abslogic.DataError, match="no time zone where others have"):
        loaded(source, memory, time="at")


@in_parts
@pytest.mark.parametrize("step", ["D", "MS", "h"])
def test_steps_are_even_across_a_change_of_the_clocks(step, memory):
    at = pd.date_range("2024-11-02", periods=40, freq=step, tz=NEW_YORK)
    for dropped in [], [26]:  # of the hours, the second 01:00
        pd.DataFrame({"at": at.delete(dropped)}).to_parquet("t.parquet")
        assert bool(table(loaded("t.parquet", memory, time="at")).timeline.uneven) == bool(dropped)


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        ([2**60 + 1, None], {}, [2**60 + 1, None]),
        ([2**60 + 1, "n/a"], {}, [2**60 + 1, None]),
        ([2**70 + 1, 2**70], {}, [str(2**70 + 1), str(2**70)]),
        ([1.234, "n/a"], {"decimal": ","}, [1.234, None]),
        ([1.234, "-"], {"decimal": ",", "missing": "-"}, [1.234, None]),
        ([1.234, "2,5"], {"decimal": ","}, [1.234, 2.5]),
        ([1.234, "2.5"], {}, [1.234, 2.5]),
        ([True, "n/a", False], {}, [True, None, False]),
        ([0.5, 2**60 + 1], {}, ["0.5", str(2**60 + 1)]),
        ([2.5, True], {}, ["2.5", "True"]),
    ],
)
def test_json_values_are_believed(values, options, expected, write):
    path = write("t.jsonl", "\n".join(json.dumps({"a": value}) for value in values))
    for source in path, "*.jsonl", {"a": values}:
        engine = loaded(source, **options)
        assert cells(engine)[0][2] == expected


def test_a_json_number_is_not_read_with_the_mark_of_a_text(write):
    assert 1234 not in cells(loaded(write("t.json", '[{"a": 1.234}, {"a": "2,5"}]')))[0][2]


def test_a_long_json_number_with_a_point_is_not_rounded(write):
    path = write("t.jsonl", f'{{"a": {2**53 + 1}.0}}\r{{"a": 1.0}}')
    assert cells(loaded(path), "a") == [2**53 + 1, 1]


def test_a_repeated_json_key_is_refused(write):
    with pytest.raises(abslogic.DataError, match=r'line 2 of .* has "a" twice'):
        loaded(write("t.jsonl", '{"a": 1}\n{"a": 1, "a": 2}'))


def state(engine):
    own = table(engine)
    details = [
        (c.doubt and str(c.doubt), [getattr(c, key, None) for key in ("values", "words", "stray")])
        for c in own.columns.values()
    ]
    line = own.timeline
    links = line and (line.starts(2).tolist(), line.wraps.tolist(), line.uneven)
    return cells(engine), details, own.rows(np.arange(own.size)), own.roles, own.is_part, links


@in_parts
@pytest.mark.parametrize(
    "script",
    [
        'table t\nexample first: `a  b` = " x " & `` = "" & c = "NA"\n'
        'example `a  b` = "e\u0301" & `` = "1" & c = "na" & n = 123456789012345678901234567890\n'
        'example n = 0.5\nload "doubts.csv" into t',
        'load "doubts.csv" as t\nload "doubts.csv" into t\ntable u from t where k > 1\n'
        'load "doubts.csv" into t\nuse u',
        'load "doubts.csv" as t time k cyclic\ntable u from t where k != 2\nuse t\n'
        "example k = 9\nuse u",
        'table t\nload "doubts.csv" ignore k, d, s, y, e into t',
    ],
)
def test_a_stored_table_comes_back_exactly(script, memory, write):
    write(
        "doubts.csv", "k,d,s,y,e\n3,01/02/2024,Male,N,\n1,03/04/2024,male,Y,\n2,, x ,,\n4,,x,N,\n"
    )
    engine = abslogic.Engine()
    engine.run(script)
    again = reopened(engine, memory)
    assert state(again) == state(engine)
    files = sorted(Path().glob("*.parquet"))
    again.save("state.abl")
    assert files and sorted(Path().glob("*.parquet")) == files


def test_a_stored_file_is_plain_parquet_under_other_options_or_once_changed():
    loaded(night(), time="at").save("state.abl")
    (path,) = Path().glob("*.parquet")
    assert [key for key, *_ in cells(loaded(path, ignore="at"))] == ["n"]
    pq.write_table(pq.read_table(path)[:5], "few.parquet")
    assert cells(loaded("few.parquet"), "n") == list(range(5))
