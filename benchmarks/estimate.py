"""Ten billion rows on paper: the cluster's measured costs, multiplied out."""

from abslogic.partitioned.loading import PART_ROWS
from benchmarks import cluster, large
from benchmarks.harness import duration

HEADER = ["| on paper, not measured | 10 billion rows | worked out as |", "|---|---|---|"]
ROWS, MACHINES, THREADS = 10**10, 25, 8
BIT_COLUMNS = 40


def ten_billion():
    found, scale = cluster.measured(), ROWS / large.ROWS
    trip = found["344 rows: a repeated `prob`"][1]
    _, warm, moved = found["100M rows: a repeated `prob`"]
    cold = found["100M rows: a first `prob`"][1]
    spread = scale * cluster.WORKERS / (MACHINES * THREADS)
    trips = trip * MACHINES / cluster.WORKERS
    budget = 2 * BIT_COLUMNS * ROWS / 8 / MACHINES / 1e9
    for row in [
        ("shards", f"{ROWS / PART_ROWS:,.0f}", f"{PART_ROWS:,} rows each"),
        ("one bit column", f"{ROWS / 8e9:g} GB", "a bit a row"),
        (
            f"`--memory` on each of {MACHINES} workers of {THREADS} threads",
            f"{budget:g} GB",
            f"half of it holds {BIT_COLUMNS} bit columns",
        ),
        (
            "a first `prob`",
            duration(cold * spread + trips),
            "the time for each row and thread as measured",
        ),
        (
            "a repeated `prob`",
            duration(max(warm - trip, 0) * spread + trips),
            "likewise, and the round trip for each worker in turn",
        ),
        (
            "bytes for that",
            cluster.size(moved * MACHINES / cluster.WORKERS),
            "as many for each worker",
        ),
    ]:
        yield f"| {' | '.join(row)} |"


CASES = [ten_billion]
