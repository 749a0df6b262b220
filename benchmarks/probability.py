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


def variations():
    frame = text_frame(ROWS, unknown=0.1)
    yield compare("10M rows, a tenth of the cells missing", frame, equalities(frame))
    frame = text_frame(100)
    yield compare("100 rows", frame, equalities(frame))
    chance = np.random.default_rng(0)
    frame = pl.DataFrame({f"n{index}": chance.normal(size=ROWS) for index in range(8)})
    queries = [
        [(f"n{index}", ">", round(chance.normal() / 2, 2)) for index in chance.permutation(8)[:4]]
        for _ in range(50)
    ]
    yield compare("10M rows, a new numeric threshold in each atom", frame, queries)


def under_knowledge():
    yield _under_knowledge("<->", "100 definitions")
    yield _under_knowledge("->", "100 one-way rules")


def _under_knowledge(arrow, kind):
    """The evidence is attributes that K derives. The peer is handed their conditions."""
    frame = text_frame(ROWS)
    definitions = [query[:2] for query in equalities(frame, 100)]
    knowledge = "\n".join(
        f"know {a} = {x} or {b} = {y} {arrow} d{n}"
        for n, ((a, _, x), (b, _, y)) in enumerate(definitions)
    )
    tests = [(pl.col(a) == x) | (pl.col(b) == y) for (a, _, x), (b, _, y) in definitions]
    pairs = [random.Random(seed).sample(range(100), 2) for seed in range(200)]
    seconds, answers = timed(
        lambda engine: [engine.prob("c0 = v0", [f"d{g}", f"d{h}"]).value for g, h in pairs],
        lambda: loaded(frame, knowledge),
        repeat=2,
    )
    lazy = frame.lazy()
    time, expected = timed(
        lambda _: [
            lazy.filter(tests[g], tests[h]).select((pl.col("c0") == "v0").mean()).collect().item()
            for g, h in pairs
        ],
        repeat=1,
    )
    assert np.allclose(answers, expected)
    return line(f"10M rows under {kind}", seconds / 200, {"Polars Enum": time / 200})


def in_time():
    frame = text_frame(ROWS, columns=6).with_row_index("t")
    queries = equalities(frame.drop("t"))
    texts = [[f"{n} = {v} @{4 - lag}" for lag, (n, _, v) in enumerate(query)] for query in queries]
    seconds, answers = timed(
        lambda engine: [engine.prob(f, given, mu=1).value for f, *given in texts],
        lambda: loaded(frame, time="t"),
    )

    def ask(query):
        outcome, *evidence = ((pl.col(n) == v).shift(lag) for lag, (n, _, v) in enumerate(query))
        return frame.lazy().filter(*evidence).select(outcome.mean()).collect().item()

    time, expected = timed(lambda _: [ask(query) for query in queries], repeat=1)
    assert np.allclose(answers, expected)
    yield line("10M rows, over four times", seconds / 200, {"Polars Enum": time / 200})


def scaling():
    for rows in 1_000_000, 3_000_000, ROWS:
        frame = text_frame(rows)
        seconds, engine = timed(loaded, lambda frame=frame: frame)
        held = sum(
            p.nbytes
            for column in engine.workspace.table().table.columns.values()
            for p in column.planes
        )
        note = f"{held / 1e6:.1f} MB where Polars Enum takes {frame.estimated_size() / 1e6:.0f} MB"
        yield line(f"`load` of {rows // 10**6}M rows x 12", seconds, note=note)
        yield line(f"a query on {rows // 10**6}M rows", by_us(frame, equalities(frame))[0] / 200)


CASES = [text_columns, variations, under_knowledge, in_time, scaling]
