"""Tables in parts, here and on a cluster, against the same rows in memory."""

import gc
import logging
import os
import random
import signal
import subprocess
import sys
import threading
import time
import warnings
from contextlib import contextmanager
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from itertools import count, pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import ROOT, rounds
from distributed import Client, LocalCluster

import abslogic
from abslogic.io import value_counts
from abslogic.io.formats import row_groups
from abslogic.partitioned import cluster, loading
from abslogic.syntax.source import Source
from abslogic.table import bits

KNOWLEDGE = """know big <-> n > 4
know a & b -> colour != red | x > 0.1
know colour = blue -> cool
"""
ROWS = """prob a
why
prob a | ~b given colour = red, n > 3, x < 0.5
why
prob c given a, b, colour = green, n = 7, big, x > 0.9
why
prob a xor b given cool, day > 2024-01-20 mu 0.8
why
prob c given a, ~b mu symbolic
prob a given n = 99 mu 1
prob a given colour = rd
prob cool
distribution colour given a
why
distribution tag given a, b mu 0.7
why
distribution x given c
distribution n
distribution day given colour = red
distribution big
covers a & n > 2 -> c
why
derivable colour = red & ~b & big -> ~c
why
consistent c
why
induce c as exact
why
induce colour ignore x, tag, day
why
induce c ignore x, tag, day, n
induce c graded as graded
evaluate graded
why
induce colour graded max rules 4 as colours
evaluate colours
evaluate exact folds 2
rules c limit 3
calibrate c given a, b
prob c given a, n = 3, colour = red mu auto
why
table few from t where a | n > 6
show few
prob c given b
why
distribution n given colour = red
induce c
table none from few where n > 99
prob a
distribution colour
use t
"""
TIMES = """prob a@2 given a@1
why
prob colour = red @4 given c@1, b@2, n > 2 @3 mu 0.9
why
prob a@1 | ~a@9 given big@3
prob c@30 given c@1
distribution colour@3 given colour = red @1
why
distribution x@2 given a@1
distribution tag@2
path colour from 2 to 3 given a@1
why
path tag from 1 to 2 given a@3, c@1 mu 0.75
prob a@500
table cut from t where n != 3
prob a@3 given c@1
why
path a from 1 to 4
calibrate c given a
calibrate c@2 given a@1
path colour from 2 to 3 given a@1 mu auto
use t
example a & step = 9999 & who = p1
prob a@2 given a@1
"""
SCENES = """prob (exists x: a(x) & c(x)) given (forall x: n(x) > 0)
why
prob (forall x: big(x) -> c(x)) given (exists x: colour(x) = red), (exists x: b(x)) mu 0.9
prob a(r7)
prob a(nobody)
prob a
distribution who
table few from t where c
prob (exists x: a(x))
why
"""


def frame(seed, size=150):
    chance = random.Random(seed)

    def cells(make, holes=0.15 * (seed % 2)):
        return [None if chance.random() < holes else make() for _ in range(size)]

    people = sorted(f"p{chance.randrange(1 + seed % 4 * 4)}" for _ in range(size))
    rows = pd.DataFrame(
        {
            "key": [f"r{n}" for n in range(size)],
            "who": people,
            "step": [n + 3 * (n > 99) * (seed % 2) for n in range(size)],
            "w": [chance.choice([0, 1, 2, 0.25 if n > 90 else 3]) for n in range(size)],
            "a": cells(lambda: chance.random() < 0.5),
            "b": cells(lambda: chance.choice(["yes", "no"])),
            "colour": cells(lambda: chance.choice(["red", "green", "blue"])),
            "tag": cells(lambda: f"t{chance.randrange(90)}"),
            "n": [
                n % 2 if n < 40 else cell
                for n, cell in enumerate(cells(lambda: chance.randrange(9)))
            ],
            "x": cells(lambda: round(chance.uniform(0.11, 1), 4)),
            "day": cells(lambda: date(2024, 1, 1) + timedelta(chance.randrange(70))),
        }
    )
    rows["c"] = [
        int(bool(a and n and n > 2) ^ (chance.random() < 0.1)) for a, n in zip(rows.a, rows.n)
    ]
    return rows.sample(frac=1, random_state=seed) if seed % 3 == 0 else rows


def save(rows, folder, suffix, files=3):
    """As one file, and as a folder of several."""
    (folder / "parts").mkdir()
    cuts = [0, *sorted(random.Random(len(rows)).choices(range(len(rows)), k=files - 1)), len(rows)]
    parts = {f"parts/part{5 * n}": rows[a:b] for n, (a, b) in enumerate(pairwise(cuts))}
    for name, part in {"one": rows, **parts}.items():
        if suffix == "csv":
            part.to_csv(folder / f"{name}.csv", index=False)
        else:
            part.to_parquet(folder / f"{name}.parquet", index=False, row_group_size=40)
    return folder / f"one.{suffix}", folder / "parts"


def transcript(engine, script):
    said = []
    for line in script.splitlines():
        try:
            for step in engine.steps(Source.of("", line), ROOT):
                text = [part for part in str(step.result).split("\n") if "read from" not in part]
                said.append((line.split('"')[0], text, getattr(step.result, "to_dict", dict)()))
        except abslogic.Error as error:
            said.append((line.split('"')[0], error.message, error.hint))
    return said


def agree(engine, one, many, options, script):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        expected = transcript(abslogic.Engine(), f'load "{one}" as t {options}\n{script}')
        found = transcript(engine, f'load "{many}" as t {options}\n{script}')
    for own, other in zip(found, expected, strict=True):
        assert own[:2] == other[:2]
        assert own == other
    return expected


@pytest.fixture
def small(monkeypatch):
    """An engine that reads every file in many parts."""
    monkeypatch.setattr(loading, "PART_ROWS", 17)
    monkeypatch.setattr(loading, "PART_BYTES", 1000)
    monkeypatch.setattr(loading, "PART_LINES", 1)
    monkeypatch.setattr("abslogic.io.formats.parquet._BATCH_ROWS", 8)
    monkeypatch.setattr(loading, "cost", lambda source: 2**40)
    return abslogic.Engine()


CASES = {
    "rows": ("id key ignore who, step, w", ROWS),
    "weights": ("weight w ignore who, step, key", ROWS),
    "time": ("time step sequence who id key ignore w", TIMES),
    "cyclic": ("time step sequence who cyclic weight w ignore key", TIMES),
    "scenes": ("scene who id key weight w", SCENES),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("seed", [seed + 1 for seed in rounds(2)])
def test_parts_answer_as_one_table_does(seed, case, small, tmp_path):
    options, script = CASES[case]
    one, many = save(frame(seed), tmp_path, ["parquet", "csv"][seed // 2 % 2])
    said = agree(small, one, many, options, KNOWLEDGE + script)
    assert sum(isinstance(text, list) for _, text, _ in said) > 0.7 * len(said)


@pytest.mark.parametrize("case", ["weights", "cyclic"])
def test_a_budget_that_keeps_almost_nothing_changes_no_answer(case, tmp_path):
    options, script = CASES[case]
    one, _ = save(frame(3), tmp_path, "parquet")
    agree(
        abslogic.Engine(memory=2e-5),
        one,
        one,
        options,
        KNOWLEDGE + script.split("induce colour")[0],
    )


def test_conflicts_are_named_and_dropped(small, tmp_path):
    one, many = save(frame(1), tmp_path, "parquet")
    script = "know a -> b | c\nprob a\ntable clean from t without conflicts\nprob a given ~c\nwhy"
    assert "contradict" in agree(small, one, many, "", script)[1][1]


def column(make, size=400, **odd):
    return [odd.get(f"at{n}", make(n)) for n in range(size)]


COLUMNS = {
    "a late two": column(lambda n: n % 2, at390=2),
    "a late word": column(lambda n: n * 1.5, at377="oops"),
    "late words": column(lambda n: n if n < 200 else f"w{n}"),
    "a late code": column(lambda n: n + 100, at350="0123"),
    "a late comma": column(lambda n: f"{n + 1},{n % 900 + 100}", at380="0,5"),
    "a doubtful comma": column(lambda n: f"{n + 1},{n % 900 + 100}"),
    "two units": column(lambda n: f"${n}" if n < 300 else f"€{n}"),
    "a late day": column(
        lambda n: f"{n % 12 + 1:02}/{n % 11 + 1:02}/{1700 + n}", at395="05/25/2020"
    ),
    "a doubtful day": column(lambda n: f"{n % 12 + 1:02}/{n % 11 + 2:02}/{1700 + n}"),
    "no such day": column(lambda n: str(date(2020, 1, 1) + timedelta(n)), at333="2021-02-30"),
    "a lone n": column(lambda n: "n", at399="y"),
    "letter case": column(lambda n: "Male" if n % 3 else "other", at388="male"),
    "a late cell": column(lambda n: "NA", at398=3.5),
    "no cell": column(lambda n: ""),
    "a long number": column(lambda n: n, at301=10**25),
    "lines in quotes": column(lambda n: f'a\n"{n % 3}"\n,b'),
}


@pytest.mark.parametrize(
    "options", ["", "fold v", "text v", "number v", 'missing "oops" dates mdy']
)
@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_has_the_type_of_all_its_cells(name, options, small, tmp_path, monkeypatch):
    monkeypatch.setattr(value_counts, "_MANY", 8)
    monkeypatch.setattr(value_counts, "_FIRST", 5)
    rows = pd.DataFrame({"k": "k", "v": pd.Series(COLUMNS[name], dtype=object)})
    one, many = save(rows, tmp_path, "csv", files=2)
    expected = transcript(abslogic.Engine(), f'load "{one}" as t {options}\ndistribution v')
    found = transcript(small, f'load "{many}" as t {options}\ndistribution v')
    if "warning" in str(expected[0]):  # a column in doubt need not list its values
        found[0], expected[0] = found[0][1][-1], expected[0][1][-1]
    assert found == expected


def test_an_untidy_file_reads_in_batches_as_a_clean_one_does(small, write):
    rows = [f"{n},5;{'ja' if n % 3 else 'nö'};" for n in range(600)]
    lines = [
        "Report",
        "",
        "amount;word;",
        *rows[:300],
        "amount;word;",
        ";;",
        *rows[300:],
        "9;Total;",
    ]
    one = write("in/t.csv", "\r\n".join(lines).encode("cp1252"))
    agree(small, one, one.parent, "", "prob word = nö given amount > 7\nwhy\ndistribution amount")
    write("in/t.csv", "\n".join([*lines[:500], "1;2;3;4", *lines[500:]]))
    with pytest.raises(abslogic.DataError, match="has 4 cells") as caught:
        small.load(one.parent)
    assert caught.value.place.line == 501


def test_folders_and_patterns(write, tmp_path):
    for year in 2023, 2024:
        (tmp_path / f"sales/year={year}").mkdir(parents=True)
        kind = pa.float32() if year == 2023 else pa.float64()
        cells = {"price": pa.array([0.1, 2], kind), "code": [1, 2] if year == 2023 else ["x", "2"]}
        pq.write_table(pa.table(cells), tmp_path / f"sales/year={year}/part-0.parquet")
    write("sales/_SUCCESS", ""), write("sales/README.md", "x"), write("sales/.a.parquet", "")
    for path in "sales", "sales/**/*.parquet", "sales/year=*", "sales/*/part-*.parquet":
        engine = abslogic.Engine()
        assert str(engine.load(path)).startswith("sales: 4 rows, 3 columns\n  read from 2 files")
        assert (
            engine.prob("price = 0.1", "year >= 2024").value == engine.prob("code = 2").value == 0.5
        )
    write("log[1].csv", "a\n1\n"), write("log10.csv", "a,b\n10,x\n"), write("log2.csv", "a\n2\n")
    assert "1 row" in str(engine.load("log[1].csv"))
    assert engine.load("log[0-9]*.csv").warnings == (
        "log2.csv has no column b, so those cells are unknown",
    )
    assert [d.rows[0].cells["a"] for d in engine.prob("a > 0").posterior()] == [2, 10]
    write("mixed/a.csv", "a\n1\n"), write("mixed/b.parquet", ""), write("empty/_x", "")
    write("odd/a.csv", "a,b\n1,2\n"), write("odd/b.csv", "c,d\n5,6\n")
    for path, message in [
        ("none*.csv", "no file matches"),
        ("empty", "holds no CSV or Parquet"),
        ("mixed", "a.csv is not"),
        ("mixed/*.parquet", "cannot read"),
        ("odd", "has none of the columns"),
    ]:
        with pytest.raises(abslogic.DataError, match=message):
            engine.load(path)


def test_each_file_keeps_the_values_that_it_has_alone(tmp_path):
    noon = datetime(2024, 1, 2, 12)
    columns = {
        "span": ([timedelta(seconds=5)], [5.0]),
        "price": ([Decimal("0.3")], [0.3]),
        "count": ([Decimal("7.0")], [7]),
        "at": ([noon.replace(tzinfo=timezone(timedelta(hours=9)))], [noon]),
        "late": ([None], [True]),
    }
    for side in 0, 1:
        pq.write_table(
            pa.table({n: c[side] for n, c in columns.items()}), tmp_path / f"{side}.parquet"
        )
    engine = abslogic.Engine()
    engine.load(tmp_path)
    assert engine.prob("span = 5 & price = 0.3 & count = 7 & at = 2024-01-02T12:00").value == 1
    assert (engine.prob("late").value, engine.prob("late").skipped) == (1, 1)


def test_files_that_differ_in_their_habits(small, write, tmp_path):
    (
        write("two/de.csv", "a;b\n1.234;1\n"),
        write("two/us.csv", "a,b\n0.5,2.25\n"),
        write("two/x.csv", ""),
    )
    small.load("two")
    assert small.prob("b > 2").value == 0.5
    with pytest.raises(abslogic.DataError, match="decimal mark or a thousands mark"):
        small.prob("a > 2")
    write("mixed/t.csv", b"a,b\n" + "café,1\n".encode() * 500 + b"caf\xe9,1\n")
    with pytest.raises(abslogic.DataError, match="partly UTF-8"):
        small.load("mixed")
    one = write("nails/t.csv", '\ufeff"a",b\n5" nail,1\n' + '"one\n""two""",0\n' * 500)
    agree(small, one, one.parent, "", "distribution a")
    write("k=1/t.csv", "a\n5\n")
    (tmp_path / "k=1" / "link").symlink_to(write("far/t.csv", "a\n6\n").parent)
    small.load("k=1")
    assert (small.prob("a = 6").value, small.prob("k").value) == (0.5, 1)


def test_only_the_columns_that_are_needed_are_read_and_only_once(small, tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "EAGER_CELLS", 0)
    read, raw = [], row_groups.ParquetPiece.raw
    monkeypatch.setattr(
        row_groups.ParquetPiece, "raw", lambda self, name: read.append(name) or raw(self, name)
    )
    _, many = save(frame(1), tmp_path, "parquet")
    assert "not read yet" in str(small.load(many))
    small.know("big <-> n > 4")
    assert small.names("attributes") and str(small.prob("a", "big, colour = red"))
    assert set(read) == {"a", "n", "colour"}
    read.clear()
    assert str(small.prob("~a", "big, colour = red")) and not read


def test_a_file_that_changes_is_an_error(small, tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "EAGER_CELLS", 0)
    _, many = save(frame(1), tmp_path, "parquet")
    small.load(many)
    frame(2)[:9].to_parquet(many / "part0.parquet")
    with pytest.raises(abslogic.DataError, match="has changed since it was loaded"):
        small.prob("a")


def test_what_needs_all_the_rows_keeps_to_a_stated_budget(tmp_path):
    one, _ = save(frame(1, 3000), tmp_path, "parquet")
    engine = abslogic.Engine(memory=5e-5)
    engine.load(one, ignore=["key", "tag"])
    with pytest.raises(abslogic.LimitError, match="needs 3,000 rows of one in this process"):
        engine.calibrate("c")
    with pytest.raises(abslogic.LimitError, match="needs 3,000 rows of one in this process"):
        engine.prob("c", given="a", mu="auto")
    engine.run("table few from one where colour = red & n = 7")
    assert engine.calibrate("c").rows


def test_saving_and_leaving_no_files(small, tmp_path, monkeypatch):
    _, many = save(frame(3), tmp_path, "csv")
    monkeypatch.setattr("tempfile.tempdir", str(scratch := tmp_path / "scratch"))
    scratch.mkdir()
    engine = abslogic.Engine()
    engine.run(
        f'load "{many}/*.csv" time step\ntable few from parts where a\nsave "{tmp_path}/s.abl"'
    )
    assert (
        (tmp_path / "s.abl")
        .read_text()
        .startswith('load "parts/*.csv" as parts time step\ntable few')
    )
    small.include(tmp_path / "s.abl")
    assert small.prob("c@2", "b@1").to_dict() == engine.prob("c@2", "b@1").to_dict()
    files = len(list(scratch.iterdir()))
    del engine
    gc.collect()
    assert len(list(scratch.iterdir())) == files / 2 > 0


@contextmanager
def local_cluster(workers):
    options = {"threads_per_worker": 1, "dashboard_address": "127.0.0.1:0", "host": "127.0.0.1"}
    with (
        LocalCluster(n_workers=workers, silence_logs=50, **options) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def client():
    with local_cluster(3) as client:
        yield client


@pytest.mark.parametrize(
    ("case", "seed"), [("weights", 1), ("cyclic", 3), ("time", 2), ("scenes", 6)]
)
def test_a_cluster_answers_as_one_process_does(case, seed, client, small, tmp_path):
    options, script = CASES[case]
    one, many = save(frame(seed, 60), tmp_path, ["parquet", "csv"][seed // 2 % 2])
    agree(
        abslogic.Engine(client=client),
        one,
        many,
        options,
        KNOWLEDGE + script.replace("induce colour ignore", "induce b ignore"),
    )


def test_the_command_line_takes_a_scheduler(client, cli):
    file, address = ROOT / "examples" / "penguins.abl", client.scheduler.address
    assert (
        cli("run", "--json", "--scheduler", address, file).out
        == cli("run", "--json", file).out
        != ""
    )
    assert "on 3 workers" in cli("run", "--scheduler", address, file).out
    logging.disable(logging.NOTSET)


def test_a_worker_that_is_killed_during_a_query_changes_no_answer(
    client, small, tmp_path, monkeypatch
):
    one, many = save(frame(3), tmp_path, "csv")
    killed = []
    engine, embedded = abslogic.Engine(client=client), abslogic.Engine()
    for own, path in (engine, many), (embedded, one):
        own.run(f'{KNOWLEDGE}load "{path}" time step sequence who ignore key, tag, day, x')
    for query, nth in ("prob c@3 given a@1, big@2 mu 0.9", 1), ("induce c", 25):
        client.wait_for_workers(3, timeout=60)
        time.sleep(0.2)
        submit, calls = cluster.Cluster._submit, count(1)

        def sabotaged(self, run, task, inputs, calls=calls, nth=nth, submit=submit):
            if next(calls) >= nth and len(killed) < 1 + (nth > 1):
                group = next(iter(inputs.values()))[next(iter(task.parts)) % 3]
                address = client.who_has([group])[group.key][0]
                process = client.run(os.getpid)[address]
                # Stopped first, so that it dies with the task in hand and unanswered.
                os.kill(process, signal.SIGSTOP)
                threading.Timer(0.3, os.kill, (process, signal.SIGKILL)).start()
                killed.append(address)
            return submit(self, run, task, inputs)

        with monkeypatch.context() as patch:
            patch.setattr(cluster.Cluster, "_submit", sabotaged)
            assert transcript(engine, f"{query}\nwhy") == transcript(embedded, f"{query}\nwhy")
    assert len(killed) == 2 and set(killed).isdisjoint(client.nthreads())


@pytest.mark.parametrize(("case", "suffix"), [("weights", "csv"), ("cyclic", "parquet")])
def test_dask_may_move_any_future_to_another_worker(case, suffix, small, tmp_path):
    one, many = save(frame(3, 60), tmp_path, suffix)
    script = "distribution x given big\nwhy\ninduce c ignore x, tag, day, n"
    with local_cluster(2) as client:  # its own, since it loses a worker for good
        engine, embedded = abslogic.Engine(client=client), abslogic.Engine()
        for loader, path in (engine, many), (embedded, one):
            loader.run(f'{KNOWLEDGE}load "{path}" as t {CASES[case][0]}\ntable few from t where ~b')
        assert transcript(engine, script) == transcript(embedded, script)
        holder = max(client.has_what().items(), key=lambda item: len(item[1]))[0]
        assert client.retire_workers([holder])
        script += "\ndistribution day"
        assert transcript(engine, script) == transcript(embedded, script)


def spin(deadline):
    while True:
        deadline.check()
        time.sleep(0.01)


def test_the_time_limit_frees_the_workers(client):
    engine = abslogic.Engine(client=client)
    engine.load(ROOT / "examples" / "penguins.csv")
    workspace = engine.workspace
    workspace.deadline.limit = 0.3
    with pytest.raises(abslogic.Error, match="ran out of time"):
        workspace.table().table.map(spin, workspace.executor.task_deadline)
    workspace.deadline.limit = 60
    assert engine.prob("species = Gentoo").exact == Fraction(124, 344)


def test_dask_frees_a_table_that_is_dropped(client):
    gc.collect()
    before = set(client.futures)
    engine = abslogic.Engine(client=client)
    engine.run(f'load "{ROOT / "examples" / "penguins.csv"}"\ninduce species')
    assert set(client.futures) - before
    del engine
    gc.collect()
    client.scheduler_info()  # the client drops futures in its own thread
    assert set(client.futures) <= before


def test_cells_cannot_be_read_outside_the_parts(small, tmp_path):
    rows = frame(1)
    small.load(save(rows, tmp_path, "parquet")[1])
    table = small.workspace.table().table
    column = table.schema["x"]
    assert (column.size, column.unknowns) == (len(rows), rows.x.isna().sum())
    assert column.extent == (rows.x.min(), rows.x.max())
    for name in "x", "a", "colour":
        with pytest.raises(TypeError, match="are in parts"):
            table.columns[name]
    with pytest.raises(TypeError, match="in parts"):
        np.asarray(table.everything)


def test_a_long_chain_of_set_operations(small, tmp_path):
    small.load(save(frame(1), tmp_path, "parquet")[1])
    table = small.workspace.table().table
    rows = table.nothing
    for row in range(1001):
        rows = rows ^ table.only(row % 100)
    assert bits.rows(rows).tolist() == [0]


def test_a_cluster_that_is_not_there(monkeypatch):
    monkeypatch.setattr(cluster, "WAIT_SECONDS", 0.5)
    penguins = ROOT / "examples" / "penguins.csv"
    with LocalCluster(n_workers=0, dashboard_address="127.0.0.1:0", host="127.0.0.1") as local:
        address = local.scheduler_address
        with Client(local) as client:
            engine = abslogic.Engine(client=client)
            with pytest.raises(abslogic.PeerError, match="has no workers"):
                engine.load(penguins)
        with pytest.raises(abslogic.PeerError, match="closed"):
            engine.load(penguins)
    with pytest.raises(abslogic.PeerError, match="cannot reach a scheduler"):
        abslogic.Engine(client=address).load(penguins)


@pytest.mark.parametrize(("blow", "status"), [(signal.SIGSTOP, 3), (signal.SIGKILL, 2)])
def test_a_scheduler_that_stalls_or_dies_is_told_in_one_message(blow, status, tmp_path):
    code = """import distributed, time
local = distributed.LocalCluster(n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address="127.0.0.1:0")
print(local.scheduler_address, flush=True); time.sleep(60)"""  # noqa: E501
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as scheduler:
        try:
            script = f'load "{ROOT / "examples" / "penguins.csv"}"\ninduce body_mass_g > 4000'
            options = ["--scheduler", scheduler.stdout.readline().strip(), "--time-limit", "5"]
            asking = subprocess.Popen(
                [sys.executable, "-m", "abslogic", "run", *options, "-c", script], **pipes
            )
            asking.stdout.readline()
            scheduler.send_signal(blow)
            _, told = asking.communicate(timeout=40)
        finally:
            scheduler.kill()
    assert asking.returncode in (status, 3) and "Traceback" not in told
