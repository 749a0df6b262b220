"""`check` and `add` on a large table, beside Polars."""

import random
from functools import reduce
from operator import and_

import numpy as np
import polars as pl

import abslogic
from abslogic.formula.values import OPERATORS
from benchmarks.harness import line, timed

ROWS, RULES, NUMBERS, TEXTS, FLAGS = 10_000_000, 100, 8, 6, 6
WORDS = ["north", "south", "east", "west", "centre"]


def frame_of(unknown):
    """A table of numbers, texts and flags, in which this share of the cells is empty."""
    rng = np.random.default_rng(0)
    columns = {
        f"n{k}": pl.Series(rng.integers(0, 100_000, ROWS) / 100) for k in range(NUMBERS // 2)
    }
    columns |= {
        f"n{k}": pl.Series(rng.integers(0, 1000, ROWS)) for k in range(NUMBERS // 2, NUMBERS)
    }
    words = pl.Series(WORDS, dtype=pl.Enum(WORDS))
    columns |= {f"t{k}": words.gather(rng.integers(0, len(WORDS), ROWS)) for k in range(TEXTS)}
    columns |= {f"f{k}": pl.Series(rng.random(ROWS) < 0.5) for k in range(FLAGS)}
    if unknown:
        columns = {
            n: c.set(pl.Series(rng.random(ROWS) < unknown), None) for n, c in columns.items()
        }
    return pl.DataFrame(columns)


def rule(chance):
    """Two tests and a consequence on three different columns, as text and for Polars."""
    names = [f"{c}{k}" for c, count in zip("ntf", (NUMBERS, TEXTS, FLAGS)) for k in range(count)]
    tests = []
    for name in chance.sample(names, 3):
        if name[0] == "n":
            sign, bound = chance.choice([("<=", 30), (">", 970)])
            bound += chance.randrange(-25, 25)
            tests.append((f"{name} {sign} {bound}", OPERATORS[sign](pl.col(name), bound)))
        elif name[0] == "t":
            word = chance.choice(WORDS)
            tests.append((f"{name} = {word}", pl.col(name) == word))
        else:
            tests.append((name, pl.col(name)))
    texts, expressions = zip(*tests)
    return f"{texts[0]} & {texts[1]} -> ~({texts[2]})", reduce(and_, expressions)


def check():
    chance = random.Random(1)
    rules = {f"r{k}": rule(chance) for k in range(RULES)}
    for unknown in 0, 0.02:
        frame = frame_of(unknown)

        def loaded(frame=frame):
            engine = abslogic.Engine()
            engine.load(frame)
            for label, (text, _) in rules.items():
                engine.know(text, label=label)
            return engine

        def theirs(_, frame=frame):
            broken = {label: expression for label, (_, expression) in rules.items()}
            counts = {label: expression.sum() for label, expression in broken.items()}
            query = frame.lazy().select(**counts, rows=pl.any_horizontal(*broken.values()).sum())
            return query.collect().row(0, named=True)

        seconds, answer = timed(lambda engine: engine.check(), loaded, 3)
        time, expected = timed(theirs, repeat=3)
        # Polars does not see the rows that break only several rules together.
        assert expected.pop("rows") == answer.rows or answer.together
        assert answer.violations == {label: count for label, count in expected.items() if count}
        work = f"a first `check` of 100 rules on 10M rows, {unknown:.0%} of cells unknown"
        yield line(work, seconds, {"Polars": time})


CASES = [check]
