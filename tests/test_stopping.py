"""Every way of reading a table stops at the time limit and on Ctrl-C."""

import _thread
import gzip
import json
import subprocess
import sys
import threading

import openpyxl
import pytest

from abslogic import OutOfTime
from abslogic.deadline import Deadline
from abslogic.io.frames import read_frame
from abslogic.io.loading import build
from abslogic.io.options import Options
from abslogic.io.readers import read_file
from abslogic.table.interruptible import in_thread, in_threads

ROWS = [{"a": number, "b": "x"} for number in range(500)]
LINES = "".join(f"{row['a']},x\n" for row in ROWS)
FILES = {
    "ragged.csv": "a,b\n" + LINES + "1,x,\n",
    "ragged.csv.gz": gzip.compress(f"a,b\n{LINES}1,x,\n".encode()),
    "array.json": json.dumps(ROWS),
    "lines.jsonl": "\n".join(map(json.dumps, ROWS)),
    "weka.arff": "@attribute a numeric\n@attribute b string\n@data\n" + LINES,
}


class Countdown(Deadline):
    """Runs out after 100 looks, so a reader that looks only now and then is never stopped."""

    looks = 0

    def check(self):
        self.looks += 1
        if self.looks > 100:
            raise OutOfTime("out of looks")


@pytest.mark.parametrize("name", FILES)
def test_text_files_are_stopped_between_rows(name, write):
    with pytest.raises(OutOfTime):
        read_file(write(name, FILES[name]), Options(), Countdown())


def test_workbooks_are_stopped_between_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(list(row.values()))
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(OutOfTime):
        read_file(tmp_path / "t.xlsx", Options(), Countdown())


def test_frames_are_stopped_between_columns_and_between_mixed_cells():
    wide = {f"c{number}": ["x"] for number in range(500)}
    for frame in wide, {"a": [1, "x"] * 500}:
        with pytest.raises(OutOfTime):
            read_frame(frame, Countdown())
    with pytest.raises(OutOfTime):
        build("t", read_frame(wide), Options(), Countdown())


def test_a_long_call_is_left_behind_at_the_time_limit_and_no_more_begin():
    release, begun = threading.Event(), []
    before = set(threading.enumerate())
    with pytest.raises(OutOfTime), Deadline(0.01) as deadline:
        in_threads(lambda item: (begun.append(item), release.wait()), range(10_000), deadline)
    workers = set(threading.enumerate()) - before
    release.set()
    for worker in workers:
        worker.join()
    assert len(begun) <= len(workers)


def test_a_long_call_is_left_behind_on_ctrl_c():
    release = threading.Event()
    with pytest.raises(KeyboardInterrupt):
        in_thread(lambda: (_thread.interrupt_main(), release.wait()), Deadline())
    release.set()


ENDLESS = """
import pyarrow as pa
from abslogic import OutOfTime
from abslogic.deadline import Deadline
from abslogic.table.interruptible import in_thread
cells = pa.array(range(10**6))
def work():
    while True:
        cells.cast(pa.string()).dictionary_encode()
try:
    with Deadline(0.1) as deadline:
        in_thread(work, deadline)
except OutOfTime:
    raise SystemExit(3)
"""


def test_a_program_ends_cleanly_with_work_left_behind():
    result = subprocess.run([sys.executable, "-c", ENDLESS], capture_output=True, timeout=120)
    assert (result.returncode, result.stderr) == (3, b"")
