"""100 million rows of 20 columns in Parquet, asked by processes whose memory is capped."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.harness import line

FILES, ROWS = 20, 100_000_000
CAP = 4 * 2**30
QUERY = "prob y given t0 = b, n0 > 50, f0"
STATEMENTS = [
    'load "FOLDER"',
    QUERY,
    QUERY,
    "why",
    "prob y given t0 = c, n0 > 20, f0",
    "distribution t1 given y",
    "distribution t1 given y",
    "covers n0 > 70 & t0 = b -> y",
    "induce y graded ignore step",
    "induce y ignore step",
    'load "FOLDER" time step',
    "prob y@2 given y@1",
    "prob y@2 given y@1",
]
OURS = """import abslogic
engine = abslogic.Engine()
def ask(text):
    answers = engine.run(text)
    return [str(answer) and getattr(answer, "value", None) for answer in answers]"""
PEERS = {
    "DuckDB": """import duckdb
def ask(folder):
    return duckdb.sql(f"select avg(y::int) from '{folder}/*.parquet' where t0 = 'b' and n0 > 50 and f0").fetchall()[0]""",  # noqa: E501
    "Polars": """import polars as pl
def ask(folder):
    rows = pl.scan_parquet(f"{folder}/*.parquet").filter(pl.col("t0") == "b", pl.col("n0") > 50, "f0")
    return rows.select(pl.col("y").mean()).collect(engine="streaming").row(0)""",
}


@cache
def folder():
    """The files, which go when this process ends."""
    made, size = TemporaryDirectory(), ROWS // FILES

    def write(number):
        chance = np.random.default_rng(number)
        codes = chance.integers(6, size=(8, size), dtype=np.int8)
        cells = {
            f"t{i}": pa.DictionaryArray.from_arrays(codes[i], list("abcdef")) for i in range(8)
        }
        cells |= {f"f{i}": chance.random(size) < 0.4 for i in range(5)}
        cells["f0"] = pa.array(cells["f0"], mask=chance.random(size) < 0.1)
        cells |= {f"n{i}": chance.integers(100, size=size) for i in range(3)}
        cells |= {"x0": chance.random(size), "x1": chance.random(size).round(3)}
        cells["step"] = np.arange(size) + number * size
        cells["y"] = (cells["n0"] > 70) & (codes[0] == 1) | (cells["x1"] < 0.1)
        pq.write_table(pa.table(cells), f"{made.name}/part{number}.parquet", store_schema=False)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, range(FILES)))
    return made


def capped(setup, questions):
    """For each question: its seconds, its answer, and the peak megabytes so far."""
    code = f"""import json, resource, time
resource.setrlimit(resource.RLIMIT_DATA, ({CAP}, {CAP}))
{setup}
for question in {questions!r}:
    start = time.perf_counter()
    answer = ask(question)
    seconds = time.perf_counter() - start
    peak = [x.split()[1] for x in open("/proc/self/status") if "VmHWM" in x][0]
    print(json.dumps([seconds, answer, int(peak) // 1024]))"""
    output = subprocess.run([sys.executable, "-c", code], stdout=subprocess.PIPE, check=True).stdout
    return [json.loads(found) for found in output.splitlines() if found.startswith(b"[")]


def hundred_million():
    path = folder().name
    ours = capped(OURS, [text.replace("FOLDER", path) for text in STATEMENTS])
    peers = {name: capped(setup, [path] * 2) for name, setup in PEERS.items()}
    for index, (text, (seconds, answer, peak)) in enumerate(zip(STATEMENTS, ours)):
        again = index > 0 and STATEMENTS[index - 1] == text
        theirs = {name: runs[again] for name, runs in peers.items() if text == QUERY}
        assert all(np.isclose(own[1][0], answer[0]) for own in theirs.values())
        times = {name: own[0] for name, own in theirs.items()}
        yield line(f"`{text}`{', again' * again}", seconds, times, f"{peak:,} MB")


CASES = [hundred_million]
