"""`prob ... by`, beside the same group-by in Polars."""

import numpy as np
import polars as pl

import abslogic
from benchmarks.harness import line, timed

SIZE = 10_000_000
# Polars is told the width of the bins, which abslogic has to choose.
KEYS = {"age": pl.col("age") // 10, "score": (pl.col("score") / 20).floor()}
QUERIES = {
    "a text of 8 values": ["region"],
    "a text of 1,000 values": ["shop"],
    "whole numbers of 5 values": ["stars"],
    "whole numbers in bins": ["age"],
    "floats in bins": ["score"],
    "two texts": ["region", "plan"],
    "a text and floats in bins": ["region", "score"],
    "two numbers in bins": ["age", "score"],
}


def table():
    rng = np.random.default_rng(0)

    def texts(name, values):
        return pl.Series([f"{name}{n}" for n in range(values)]).gather(
            rng.integers(0, values, SIZE)
        )

    return pl.DataFrame(
        {
            "late": rng.random(SIZE) < 0.3,
            "region": texts("region", 8),
            "plan": texts("plan", 5),
            "shop": texts("shop", 1000),
            "stars": rng.integers(1, 6, SIZE),
            "age": rng.integers(18, 80, SIZE),
            "score": rng.random(SIZE) * 100,
        }
    )


def groups():
    whole = table()
    for kind, names in QUERIES.items():
        frame = whole.select("late", *names)

        def loaded(frame=frame):
            engine = abslogic.Engine()
            engine.load(frame)
            return engine

        def theirs(_, frame=frame, names=names):
            keys = [KEYS.get(name, name) for name in names]
            return frame.group_by(keys).agg(pl.col("late").sum(), pl.len())

        seconds, ours = timed(lambda e, names=names: e.prob("late", by=names).groups, loaded)
        time, expected = timed(theirs)
        assert sorted(g.counts for g in ours) == sorted(expected.select("late", "len").rows())
        yield line(f"a first `prob ... by` {kind}, on 10M rows", seconds, {"Polars": time})


CASES = [groups]
