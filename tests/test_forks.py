"""A table in shards that a forked child inherits."""

import os
import subprocess
import sys

import pyarrow as pa
import pytest

import abslogic
from abslogic.table.spill import Spill

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")

# The rows are out of order, so each column is sorted into a spill when it is first used.
START = """
import gc, multiprocessing, os, sys
from fractions import Fraction
import abslogic
from abslogic.partitioned import loading

loading.EAGER_CELLS = 0
steps = [n * 7 % 600 for n in range(600)]
with open("t.csv", "w") as file:
    print("step,m2,m3,m4,m5", file=file)
    for step in steps:
        print(step, step % 2, step % 3, step % 4, step % 5, sep=",", file=file)
engine = abslogic.Engine(memory=1e-5)
engine.load("t.csv", time="step")

def check(*moduli):
    for m in moduli:
        assert engine.prob(f"m{m} = 0 @1").exact == Fraction(1, m)

check(2)
"""
FORKS = {
    "the child exits": """
if not os.fork():
    sys.exit()
assert os.wait()[1] == 0
check(3, 4, 5)
""",
    "the child drops the table": """
if not os.fork():
    del engine
    gc.collect()
    os._exit(0)
assert os.wait()[1] == 0
check(3, 4, 5)
""",
    "all write at once": """
fork = multiprocessing.get_context("fork")
children = [fork.Process(target=check, args=order) for order in [(3, 4, 5), (5, 4, 3)]]
for child in children:
    child.start()
check(4, 5, 3)
for child in children:
    child.join()
    assert child.exitcode == 0
check(2, 3, 4, 5)
""",
    "the parent drops the table": """
dropped, tell = os.pipe()
if not os.fork():
    os.read(dropped, 1)
    try:
        check(3)
    except abslogic.DataError as error:
        assert "has changed or is gone" in error.message
    sys.exit()
del engine
gc.collect()
os.write(tell, b".")
assert os.wait()[1] == 0
""",
}


@pytest.mark.parametrize("case", FORKS)
def test_a_fork_changes_no_answer_and_leaves_no_file(case, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    result = subprocess.run(
        [sys.executable, "-c", START + FORKS[case]],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(scratch)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert list(scratch.iterdir()) == []


def test_a_spill_that_was_removed_never_gives_another_array(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    spill = Spill()
    spill.put("a", pa.array([1]))
    next(tmp_path.iterdir()).unlink()
    with pytest.raises(abslogic.DataError, match="cannot write"):
        spill.put("b", pa.array([2]))
    with pytest.raises(abslogic.DataError, match="is gone"):
        spill.get("a")
