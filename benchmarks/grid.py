"""The table and the picture of `examples/grid.py`."""

from benchmarks.harness import example

HEADER = []


def robot():
    yield from example("grid")


CASES = [robot]
