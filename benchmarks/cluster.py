"""A local Dask cluster of worker processes, against one process on the same files."""

import logging
import os
import signal
import threading
from functools import cache
from statistics import median
from time import sleep
from unittest.mock import patch

import psutil
from distributed import Client, LocalCluster

import abslogic
from benchmarks import large
from benchmarks.harness import ROOT, duration, timed

HEADER = ["| work | one process | 2 workers | bytes moved |", "|---|---|---|---|"]
WORKERS, REPEATS = 2, 30
SMALL = "prob species = Gentoo given body_mass_g >= 4500"


def traffic():
    return psutil.net_io_counters(pernic=True)["lo"].bytes_sent


def compare(engines, text, repeats=1):
    """The median seconds in each engine, and the bytes for one statement on the cluster."""
    found, seconds = [], []
    for engine in engines:
        before = traffic()
        runs = [
            timed(lambda _, e=engine: str(e.run(text)), repeat=1, collect=False)
            for _ in range(repeats)
        ]
        found.append(runs[-1][1])
        seconds.append(median(time for time, _ in runs))
    assert found[0] == found[1]
    return *seconds, (traffic() - before) / repeats


@cache
@patch.dict(os.environ)  # Dask leaves its workers' settings in it, which would slow later processes
def measured():
    logging.disable()  # Dask logs every connection
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=WORKERS, silence_logs=50, **options) as local,
        Client(local) as client,
    ):
        engines = abslogic.Engine(), abslogic.Engine(client=client, memory=0.5)
        compare(engines, f'load "{ROOT / "examples" / "penguins.csv"}"\n{SMALL}')
        found = {"344 rows: a repeated `prob`": compare(engines, SMALL, REPEATS)}
        found["344 rows: `induce species`"] = compare(engines, "induce species")
        compare(engines, f'load "{large.folder().name}" time step')
        for name, text, repeats in [
            ("a first `prob`", large.QUERY, 1),
            ("a repeated `prob`", large.QUERY, REPEATS),
            ("`why`", "why", 1),
            ("a first `prob` over three times", "prob y@3 given y@1, f0@2", 1),
            ("a repeated `prob` over three times", "prob y@3 given y@1, f0@2", REPEATS),
            ("a first `derivable`", "derivable n0 > 70 & t0 = b -> y", 1),
            ("`induce y`", "induce y ignore x0, n1, n2", 1),
        ]:
            found[f"100M rows: {name}"] = compare(engines, text, repeats)

        victim, text = min(client.run(os.getpid).values()), "distribution t2 given x0 < 0.5, n1 > 7"
        expected, answer = timed(lambda _: str(engines[0].run(text)), repeat=1)
        before = traffic()
        threading.Timer(0.5, os.kill, (victim, signal.SIGKILL)).start()
        seconds, survived = timed(lambda _: str(engines[1].run(text)), repeat=1)
        assert survived == answer and seconds > 0.5 and not psutil.pid_exists(victim)
        name = "100M rows: a first `distribution`, with a worker killed after 0.5 s"
        found[name] = expected, seconds, traffic() - before
        sleep(1)  # for its successor to start, before the cluster is closed
    return found


def size(count):
    return f"{float(f'{count / 1000:.2g}'):,g} kB"


def local_cluster():
    for work, (alone, together, moved) in measured().items():
        yield f"| {work} | {duration(alone)} | {duration(together)} | {size(moved)} |"


CASES = [local_cluster]
