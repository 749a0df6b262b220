"""Scoring a table with a theory, beside the same when/then chain in Polars."""

import random

import numpy as np
import polars as pl

import abslogic
from abslogic.formula.values import OPERATORS
from benchmarks.harness import line, timed

ROWS, RULES, COLUMNS = 10_000_000, 20, 5
WORDS = [f"w{n}" for n in range(6)]


def table(text):
    rng = np.random.default_rng(0)
    columns = {f"x{n}": rng.integers(0, 100, ROWS) for n in range(COLUMNS)}
    columns |= {f"r{n}": rng.random(ROWS) * 100 for n in range(COLUMNS)}
    words = pl.Series(WORDS, dtype=text)
    columns |= {f"c{n}": words.gather(rng.integers(0, 6, ROWS)) for n in range(COLUMNS)}
    return pl.DataFrame(columns)


def body(chance):
    whole, real, word = (f"{kind}{chance.randrange(COLUMNS)}" for kind in "xrc")
    bounds = [(whole, ">", chance.randrange(40, 90)), (real, "<=", chance.randrange(10, 60))]
    return [*bounds, (word, "=", chance.choice(WORDS))]


def scoring():
    yield from beside_polars("strings", table(pl.String))  # as Polars reads a CSV file
    yield from beside_polars("enums", table(pl.Enum(WORDS)))


def beside_polars(texts_as, frame):
    chance = random.Random(0)
    bodies = [body(chance) for _ in range(RULES)]
    texts = [" & ".join(" ".join(map(str, test)) for test in tests) + " -> y" for tests in bodies]

    def loaded():
        engine = abslogic.Engine()
        engine.load(frame, name="new")
        engine.run(
            "theory t for y default false classes true, false counts 500, 500 uncovered 9, 90"
        )
        for wrong, text in enumerate(texts):  # so the earlier rule is the more confident
            engine.rule("t", text, covers=99, wrong=wrong)
        return engine

    tests = [
        pl.all_horizontal(OPERATORS[sign](pl.col(name), value) for name, sign, value in parts)
        for parts in bodies
    ]
    names = [*texts, "otherwise ~y"]
    columns = {
        "prediction": ([True] * RULES + [False], pl.Boolean),
        "probability": ([(99.5 - wrong) / 100 for wrong in range(RULES)] + [0.905], pl.Float64),
        "rule": (names, pl.Enum(names)),
    }

    def chain(cells, kind):
        choice = pl
        for test, cell in zip(tests, cells):
            choice = choice.when(test).then(pl.lit(cell, kind))
        return choice.otherwise(pl.lit(cells[-1], kind))

    def chains(_):
        scored = frame.lazy().select(**{name: chain(*cells) for name, cells in columns.items()})
        return scored.with_row_index("row", 1).collect()

    def numbers(_):
        return frame.lazy().select(chain(range(RULES + 1), pl.UInt8)).collect().to_series()

    def looked_up(_):
        codes = numbers(None)
        cells = {n: pl.Series(c, dtype=kind).gather(codes) for n, (c, kind) in columns.items()}
        return pl.DataFrame(cells).with_row_index("row", 1)

    work = f"a first `predict ... on` with {RULES} rules on 10M rows, text as {texts_as}"
    seconds, answer = timed(lambda engine: engine.predict("t", on="new"), loaded)
    time, codes = timed(numbers)
    assert answer.sizes[1:] == np.bincount(codes).tolist()
    yield line(f"{work}: each row's rule", seconds, {"Polars": time})
    seconds, scored = timed(lambda engine: engine.predict("t", on="new").to_arrow(), loaded)
    time, expected = timed(chains)
    assert np.array_equal(scored["prediction"], expected["prediction"])
    assert np.allclose(scored["probability"], expected["probability"])
    peers = {"Polars": time, "Polars with one chain and look-ups": timed(looked_up)[0]}
    yield line(f"{work}: the scored table", seconds, peers)


CASES = [scoring]
