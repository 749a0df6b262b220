"""A file that changes after `load` gives the old answer or an error, and never a mixture."""

import os
import shutil
from fractions import Fraction
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from distributed import Client, LocalCluster

import abslogic
from abslogic.io import sources
from abslogic.io.formats import row_groups
from abslogic.io.sources import Source, Stamp
from abslogic.partitioned import loading
from abslogic.rows.entry import File

ROWS = 600


@pytest.fixture(autouse=True)
def lazily(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(loading, "EAGER_CELLS", 0)


@pytest.fixture
def blind(monkeypatch):
    """Only the stamp can tell, as with a large file that changes outside its sample."""
    monkeypatch.setattr(sources, "_BLOCKS", 0)


def changed():
    return pytest.raises(abslogic.DataError, match="has changed since it was loaded")


def put(name, twos):
    """Whatever `twos` is, the file has the same size and the same footer."""
    cells = np.where(np.arange(ROWS) < twos, 2, 5)
    table = pa.table({"a": cells, "b": cells})
    pq.write_table(table, name, compression="none", use_dictionary=False)


def rewrite(twos):
    put("t.parquet", twos)


def copy_over(twos):
    old = os.stat("t.parquet")
    put("t.parquet", twos)
    os.utime("t.parquet", ns=(old.st_atime_ns, old.st_mtime_ns))
    assert os.stat("t.parquet").st_size == old.st_size


def move_over(twos):
    put("new", twos)
    shutil.copystat("t.parquet", "new")
    os.replace("new", "t.parquet")


each_change = pytest.mark.parametrize("change", [rewrite, copy_over, move_over])


def require_the_change_to_show(engine, change):
    put("t.parquet", 300)
    engine.load("t.parquet")
    change(200)
    with changed():
        engine.prob("a = 2")
    engine.load("t.parquet")
    assert engine.prob("a = 2").exact == Fraction(200, ROWS)
    change(100)  # while it is open
    with changed():
        engine.prob("b = 2")
    engine.load("t.parquet")
    assert engine.prob("b = 2").exact == Fraction(100, ROWS)


@each_change
def test_a_change_is_an_error_and_a_new_load_sees_it(change, blind):
    require_the_change_to_show(abslogic.Engine(memory=1e-5), change)


@each_change
def test_a_change_is_an_error_on_a_cluster(change, blind):
    options = {"processes": False, "dashboard_address": "127.0.0.1:0", "host": "127.0.0.1"}
    with LocalCluster(n_workers=2, protocol="tcp", **options) as local, Client(local) as client:
        require_the_change_to_show(abslogic.Engine(client=client), change)


@each_change
def test_save_does_not_refer_to_a_file_that_changed(change, blind):
    put("t.parquet", 300)
    engine, reopened, file = abslogic.Engine(), abslogic.Engine(), File.at(Path("t.parquet"), {})
    engine.load("t.parquet")
    assert file.is_unchanged()
    change(200)
    assert not file.is_unchanged()
    engine.save("s.abl")
    reopened.include("s.abl")
    assert reopened.prob("a = 2").exact == Fraction(300, ROWS)


def test_a_change_during_a_read_is_an_error(monkeypatch):
    put("t.parquet", 300)
    engine, read = abslogic.Engine(memory=1e-5), row_groups._read
    engine.load("t.parquet")
    monkeypatch.setattr(row_groups, "_read", lambda *given: copy_over(200) or read(*given))
    with changed():
        engine.prob("a = 2")


@pytest.mark.parametrize("size", [1, 100_000, 2**20, 3 * 2**20])
def test_another_machine_accepts_a_copy_and_no_other_file(size):
    path, data = Path("t.csv"), np.random.default_rng(0).bytes(size)
    path.write_bytes(data)
    source = Source.at(path)

    def read_elsewhere(content, seconds_later=0):
        Path("copy").write_bytes(content)
        coarse = source.stamp.modified // 10**9 + seconds_later
        os.utime("copy", (coarse, coarse))
        os.replace("copy", path)
        assert Stamp.of(path) != source.stamp
        with source.restamped().unchanged():
            pass

    read_elsewhere(data)
    is_small = size <= 2**20
    for place in [0, size - 1, *[size // 3] * is_small]:
        with changed():
            read_elsewhere(data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :])
    if is_small:
        read_elsewhere(data, seconds_later=3600)
    else:
        with changed():
            read_elsewhere(data, seconds_later=3600)
