"""Scoring a table with a theory, beside the same when/then chain in Polars."""

import random

import numpy as np
import polars as pl

import abslogic
from abslogic.formula.values import OPERATORS
from benchmarks.harness import line, timed

ROWS, RULES, COLUMNS = 10_000_000, 20, 5
WORDS = [f"w{n}" for n in range(6)]


def table():
    rng = np.random.default_rng(0)
    columns = {f"x{n}": rng.integers(0, 100, ROWS) for n in range(COLUMNS)}
    columns |= {f"r{n}": rng.random(ROWS) * 100 for n in range(COLUMNS)}
    words = pl.Series(WORDS, dtype=pl.Enum(WORDS))
    columns |= {f"c{n}": words.gather(rng.integers(0, 6, ROWS)) for n in range(COLUMNS)}
    return pl.DataFrame(columns)


def body(chance):
    whole, real, word = (f"{kind}{chance.randrange(COLUMNS)}" for kind in "xrc")
    bounds = [(whole, ">", chance.randrange(40, 90)), (real, "<=", chance.randrange(10, 60))]
    return [*bounds, (word, "=", chance.choice(WORDS))]


def scoring():
    chance, frame = random.Random(0), table()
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

    def chain(_):
        """One chain finds the rule, and the other columns are looked up, which is Polars' fastest way."""
        choice = pl
        for index, tests in enumerate(bodies):
            holds = pl.all_horizontal(OPERATORS[sign](pl.col(c), value) for c, sign, value in tests)
            choice = choice.when(holds).then(pl.lit(index, pl.UInt8))
        codes = frame.lazy().select(choice.otherwise(pl.lit(RULES, pl.UInt8))).collect().to_series()
        names = [*texts, "otherwise ~y"]
        chances = [(99.5 - wrong) / 100 for wrong in range(RULES)] + [0.905]
        return pl.DataFrame(
            {
                "prediction": codes < RULES,
                "probability": pl.Series(chances).gather(codes),
                "rule": pl.Series(names, dtype=pl.Enum(names)).gather(codes),
            }
        ).with_row_index("row", 1)

    time, expected = timed(chain)
    seconds, scored = timed(lambda engine: engine.predict("t", on="new").to_arrow(), loaded)
    assert np.array_equal(scored["prediction"], expected["prediction"])
    assert np.allclose(scored["probability"], expected["probability"])
    work = f"a first `predict ... on` with {RULES} rules on 10M rows, as an Arrow table"
    yield line(work, seconds, {"Polars": time})


CASES = [scoring]
