"""Timing, and the lines of a results table."""

import gc
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

ROOT = Path(__file__).parent.parent
DATA = ROOT.parent / "shared"
WRITING = False
HEADER = ["| work | abslogic | peers (how many times as long) |", "|---|---|---|"]


class Missing(Exception):
    """A case cannot run here."""


def outside(name):
    path = DATA / name
    if not path.exists():
        raise Missing(f"{path} is absent")
    return path


def timed(work, setup=lambda: None, repeat=3, collect=True):
    """The best time of `work(setup())`, and its result. The setup is not timed."""
    best = float("inf")
    for _ in range(repeat):
        state = setup()
        if collect:
            gc.collect()
        start = perf_counter()
        result = work(state)
        best = min(best, perf_counter() - start)
    return best, result


def apart(code):
    """The seconds and peak megabytes of some Python, run in a process of its own."""
    report = "print([x.split()[1] for x in open('/proc/self/status') if 'VmHWM' in x][0])"
    start = perf_counter()
    result = subprocess.run(
        [sys.executable, "-c", f"{code}\n{report}"], capture_output=True, check=True
    )
    return perf_counter() - start, int(result.stdout.split()[-1]) // 1024


def peer_python(variable):
    """The Python that an environment variable names, for a peer which cannot share our libraries."""
    if not (python := os.environ.get(variable)):
        raise Missing(f"{variable} names no Python that has this peer")
    return python


def elsewhere(variable, code, *arrays):
    """The seconds that `fit(*arrays)` takes in a peer's own Python. The `code` defines `fit`."""
    python = peer_python(variable)
    timing = (
        "import sys, timeit, numpy\n"
        "arrays = list(numpy.load(sys.argv[1]).values())\n"
        "print(min(timeit.repeat(lambda: fit(*arrays), number=1, repeat=2)))"
    )
    with TemporaryDirectory() as folder:
        np.savez(path := f"{folder}/arrays.npz", *arrays)
        command = [python, "-W", "ignore", "-c", f"{code}\n{timing}", path]
        return float(subprocess.check_output(command).split()[-1])


def example(name, *arguments):
    """The table that an example prints. Its picture goes into the docs if they are being written."""
    with TemporaryDirectory() as scratch:
        picture = (ROOT / "docs" / "pictures" if WRITING else Path(scratch)) / f"{name}.png"
        command = [sys.executable, ROOT / "examples" / f"{name}.py", *arguments, "--plot", picture]
        return subprocess.run(
            command, stdout=subprocess.PIPE, check=True, text=True
        ).stdout.splitlines()


def duration(seconds):
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{float(f'{seconds / size:.3g}'):,g} {unit}"


def line(work, ours, peers=None, note=""):
    ratios = [
        f"{name} {duration(seconds)} (**{float(f'{seconds / ours:.3g}'):,g}**)"
        for name, seconds in (peers or {}).items()
    ]
    return f"| {work} | {duration(ours)}{note and ', ' + note} | {'; '.join(ratios)} |"
