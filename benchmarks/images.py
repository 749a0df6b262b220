"""The table and the picture of `examples/images.py`."""

from benchmarks.harness import example
from benchmarks.prediction import fashion_folder

HEADER = []


def fashion():
    yield from example("images", fashion_folder())


CASES = [fashion]
