"""Private dialogues on adult, beside what one party learns alone and what all the rows give.

The parties share the official training rows, and every model is judged on the official test rows.
"""

import numpy as np
import pandas as pd

import abslogic
from abslogic.formula.values import spell_value
from benchmarks.harness import outside, timed

HEADER = [
    "| parties | rows each | epsilon | private: mean, lowest | conditions | time | alone | pooled |",
    "|---|---|---|---|---|---|---|---|",
]
TRAINING, RUNS, TARGET = 32_561, 10, 'income = ">50K"'
RANGES = {
    "age": (17, 90),
    "education-num": (1, 16),
    "capital-gain": (0, 100_000),
    "capital-loss": (0, 5000),
    "hours-per-week": (1, 99),
    "fnlwgt": (0, 1_500_000),
}


def setting(frame, parties, rows, epsilon, by_schooling=False):
    engine, names = abslogic.Engine(), [f"party{number}" for number in range(parties)]
    for name, column in frame.items():  # the values are those of the table's public description
        values = "{" + ", ".join(map(spell_value, sorted(column.dropna().unique()))) + "}"
        domain = "whole from {} to {}".format(*RANGES[name]) if name in RANGES else values
        engine.run(f"declare {name}: {domain}")
    engine.load(frame[TRAINING:], name="test")
    shared = frame[: parties * rows]
    shared = shared.sort_values("education-num", kind="stable") if by_schooling else shared
    for number, name in enumerate(names):
        engine.load(shared[number * rows : (number + 1) * rows], name=name)

    def accuracy(answer):
        return engine.evaluate(answer, on="test").accuracy

    def learned_from(name):
        engine.use(name)
        return accuracy(engine.induce(TARGET, scored=True))

    engine.load(shared, name="pooled")
    alone, pooled = np.mean(list(map(learned_from, names))), learned_from("pooled")
    runs = [
        timed(lambda _: engine.dialogue(TARGET, names, private=True, epsilon=epsilon), repeat=1)
        for _ in range(RUNS)
    ]
    right, sizes = zip(*[(accuracy(answer), len(answer.rules)) for _, answer in runs])
    return (
        f"| {parties}{', by schooling' * by_schooling} | {rows:,} | {epsilon:g} "
        f"| {np.mean(right):.1%}, {min(right):.1%} "
        f"| {np.mean(sizes):.0f} | {np.median([s for s, _ in runs]):.2f} s | {alone:.1%} | {pooled:.1%} |"
    )


def adult():
    frame = pd.read_csv(outside("data/adult.csv"), na_values="?")
    settings = [(2, TRAINING // 2, 1), (5, TRAINING // 5, 1)]
    settings += [(5, TRAINING // 5, epsilon) for epsilon in (0.1, 0.3, 3)]
    settings += [(5, rows, 1) for rows in (300, 1000, 3000)]
    settings += [(5, TRAINING // 5, 1, True)]
    for options in settings:
        yield setting(frame, *options)


CASES = [adult]
