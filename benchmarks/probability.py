"""Conditional probabilities, asked in text. Each run of ours starts on a freshly loaded table."""

import random

import duckdb
import numpy as np
import polars as pl

import abslogic
from benchmarks.harness import line, timed

ROWS = 10_000_000


def text_frame(rows, columns=12, unknown=0.0):
    chance = np.random.default_rng(0)
    frame = {}
    for index in range(columns):
        values = [f"v{code}" for code in range(2 + index)]
        codes = pl.Series(chance.integers(len(values), size=rows, dtype=np.uint8))
        cells = pl.Series(values, dtype=pl.Enum(values)).gather(codes)
        frame[f"c{index}"] = cells.scatter(np.flatnonzero(chance.random(rows) < unknown), None)
    return pl.DataFrame(frame)


def equalities(frame, count=200):
    """Each query is a list of (column, operator, value): the outcome, then the evidence."""
    chance = random.Random(0)
    return [
        [
            (name, "=", chance.choice(frame.schema[name].categories.to_list()))
            for name in chance.sample(frame.columns, 4)
        ]
        for _ in range(count)
    ]


def loaded(frame, knowledge="", **options):
    engine = abslogic.Engine()
    engine.load(frame, **options)
    engine.run(knowledge)
    return engine


def by_polars(frame, queries):
    def test(name, operator, value):
        return pl.col(name) == value if operator == "=" else pl.col(name) > value

    def ask(outcome, *evidence):
        given = pl.all_horizontal([test(*part) for part in evidence])
        return frame.lazy().filter(given).select(test(*outcome).mean()).collect().item()

    return timed(lambda _: [ask(*query) for query in queries], repeat=2)


def by_duckdb(frame, queries):
    connection = duckdb.connect()
    connection.register("frame", frame)
    kinds = {
        name: f"enum{tuple(kind.categories)}" if kind == pl.Enum else "double"
        for name, kind in frame.schema.items()
    }
    casts = ", ".join(f"{name}::{kind} as {name}" for name, kind in kinds.items())
    connection.execute(f"create table t as select {casts} from frame")

    def ask(*parts):
        outcome, *evidence = (f"{n} {sign} {value!r}::{kinds[n]}" for n, sign, value in parts)
        sql = f"select avg(({outcome})::int) from t where {' and '.join(evidence)}"
        return connection.execute(sql).fetchone()[0]

    return timed(lambda _: [ask(*query) for query in queries], repeat=1)


def by_us(frame, queries, knowledge=""):
    texts = [[" ".join(map(str, part)) for part in query] for query in queries]
    return timed(
        lambda engine: [engine.prob(f, given, mu=1).value for f, *given in texts],
        lambda: loaded(frame, knowledge),
    )


def compare(work, frame, queries):
    seconds, answers = by_us(frame, queries)
    results = {"Polars": by_polars(frame, queries)}
    if pl.Enum in frame.dtypes:  # its quickest type for text, and then the usual one
        results = {"Polars Enum": results["Polars"]}
        results["Polars Categorical"] = by_polars(frame.cast({pl.Enum: pl.Categorical}), queries)
    results["DuckDB"] = by_duckdb(frame, queries)
    for _, theirs in results.values():
        assert np.allclose(np.array(answers, float), np.array(theirs, float), equal_nan=True)
    peers = {name: time / len(queries) for name, (time, _) in results.items()}
    return line(work, seconds / len(queries), peers)


def text_columns():
    frame = text_frame(ROWS)
    yield compare("10M rows of text", frame, equalities(frame))


CASES = [text_columns]
