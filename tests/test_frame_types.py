"""A frame or Parquet file of any type gives a table, or an error of ours."""

from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from uuid import UUID

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from test_readers import cells

import abslogic

KEYS = [UUID(int=0), UUID(int=2**127 + 5), None]
TEXTS = [key and str(key) for key in KEYS]
BYTES = [key and key.bytes for key in KEYS]
READABLE = {
    "int128": (pl.Series([5, -7, None], dtype=pl.Int128), [5, -7, None]),
    "long int128": (pl.Series([2**100, 7], dtype=pl.Int128), [str(2**100), "7"]),
    "polars objects": (pl.Series(KEYS, dtype=pl.Object), TEXTS),
    "polars enum": (pl.Series(["a", None], dtype=pl.Enum(["a", "Int128"])), ["a", None]),
    "polars null": (pl.Series([None, None]), [None, None]),
    "pandas uuid": (pd.Series(KEYS), TEXTS),
    "pandas sparse": (pd.Series([2.5, None], dtype="Sparse[float]"), [2.5, None]),
    "duration categories": (pd.Series([timedelta(hours=1)], dtype="category"), [3600]),
    "arrow uuid": (pa.array(BYTES, pa.uuid()), TEXTS),
    "bare uuid": (pa.array(BYTES, pa.binary(16)), TEXTS),
    "bytes": (pa.array([b"a", None]), ["a", None]),
    "bool8": (pa.array([1, 0], pa.int8()).cast(pa.bool8()), [True, False]),
    "runs": (pc.run_end_encode(pa.array([3, 3, 4])), [3, 3, 4]),
    "float16": (pa.array(np.array([0.5, 2], np.float16)), [0.5, 2]),
}
ODD = [
    pl.Series([[1], [2]], dtype=pl.List(pl.Int128)),
    pl.Series([{"a": 1}, {"a": 2}]),
    pl.Series([b"\xff", b"\x00"]),
    pl.Series([object(), {1}], dtype=pl.Object),
    pl.Series([time(1), time(2)]),
    pl.Series([Decimal("1.5"), None]),
    pd.Series([1j, 2]),
    pd.Series([{1}, [2]]),
    pd.Series(["\ud800", "a"], dtype=object),
    pd.Series([Decimal("Infinity"), Decimal("NaN")]),
    pd.Series([2**70, -1]),
    pd.Series(np.array([1, 2], np.longdouble)),
    pd.Series([np.zeros((2, 2)), np.ones(3)]),
    pd.Series([date(1, 1, 1), date(9999, 12, 31)]),
    pa.array([(1, 2, 3), None], pa.month_day_nano_interval()),
    pa.array([[("a", 1)], None], pa.map_(pa.string(), pa.int8())),
    pa.array([2**62, -(2**62)], pa.timestamp("s")),
    pa.array([2**30, 0], pa.date32()),
    pa.array([0, 1], pa.timestamp("s", "Nowhere/Else")),
    pa.array([2**64 - 1, 0], pa.uint64()),
    pa.array([Decimal(10**60), None], pa.decimal256(70)),
    pa.array([b"\xff", None], pa.binary_view()),
    pa.nulls(2).dictionary_encode(),
]


def frame_of(column):
    if isinstance(column, pa.Array):
        return pa.table({"c": column})
    return (pl if isinstance(column, pl.Series) else pd).DataFrame({"c": column})


@pytest.mark.parametrize("name", READABLE)
def test_cells_keep_their_values(name):
    column, expected = READABLE[name]
    assert [row["c"] for row in cells(frame_of(column))] == expected


@pytest.mark.parametrize("column", ODD, ids=lambda c: str(getattr(c, "dtype", None) or c.type))
def test_odd_types_give_an_answer_or_an_error(column, tmp_path):
    sources = [frame_of(column)]
    with suppress(Exception):  # Parquet lacks some types
        pq.write_table(pa.table({"c": column}), tmp_path / "t.parquet")
        sources += [tmp_path / "t.parquet", tmp_path]
    for source in sources:
        with suppress(abslogic.Error):
            engine = abslogic.Engine()
            assert str(engine.load(source)) and str(engine.distribution("c"))
    for model in abslogic.RuleClassifier(), abslogic.AbstractionClassifier():
        with suppress(abslogic.Error):
            assert len(model.fit(sources[0], [0, 1]).predict(sources[0])) == 2


def test_a_lazy_frame_is_collected():
    lazy = pl.LazyFrame({"a": [2, 3, 4]})
    assert cells(lazy.filter(pl.col("a") > 2)) == [{"a": 3}, {"a": 4}]
    with pytest.raises(abslogic.DataError, match="nowhere"):
        cells(lazy.select("nowhere"))


def test_uuids_and_periods_in_parquet_read_as_their_text(tmp_path):
    path = tmp_path / "t.parquet"
    duckdb.sql(f"copy (select '{KEYS[1]}'::uuid c) to '{path}'")
    assert cells(path, id="c") == [{"c": TEXTS[1]}]
    engine = abslogic.Engine()
    engine.load(tmp_path)
    assert engine.prob(f'c = "{TEXTS[1]}"').exact == 1
    pd.DataFrame({"c": pd.period_range("2024-01", periods=1, freq="M")}).to_parquet(path)
    assert cells(path) == [{"c": "2024-01"}]
