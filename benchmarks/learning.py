"""The time of graded and smallest theories, and the graded dialogue."""

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

import abslogic
from benchmarks.harness import apart, elsewhere, line, timed
from benchmarks.induction import table
from benchmarks.pool import folds
from benchmarks.weka import jrip

SECO = "from mlrl.seco import SeCoClassifier\nfit = SeCoClassifier().fit"


def fitting():
    for name in "adult", "connect-4", "spambase":
        frame = table(name)
        held = folds(frame)[0]
        X, y = frame[~held].iloc[:, :-1], frame[~held].iloc[:, -1]

        def numbers(X=X):
            return pd.get_dummies(X).to_numpy(np.float32)

        seconds, _ = timed(lambda _, X=X, y=y: abslogic.RuleClassifier().fit(X, y))
        peers = {
            "scikit-learn's tree": timed(
                lambda cells, y=y: DecisionTreeClassifier().fit(cells, y), numbers
            )[0]
        }
        peers["mlrl-seco"] = elsewhere(
            "SECO_PYTHON", SECO, numbers(), pd.get_dummies(y).to_numpy(np.uint8)
        )
        if name != "connect-4":  # where it takes more than four minutes
            peers["JRip"] = jrip(frame, held)[2]
        yield line(f"`RuleClassifier.fit` on four fifths of {name}", seconds, peers)


def a_million_rows():
    seconds, peak = apart(
        "import abslogic, numpy as np, pandas as pd\n"
        "chance = np.random.default_rng(0); n = 10**6\n"
        "X = pd.DataFrame({f'n{i}': chance.normal(size=n) for i in range(15)}"
        " | {f't{i}': pd.Categorical.from_codes(chance.integers(6, size=n), list('abcdeg'))"
        " for i in range(15)})\n"
        "y = ((X.n0 > 0.5) & (X.t0 == 'a') | (X.n1 + X.n2 > 1.5)) ^ (chance.random(n) < 0.1)\n"
        "abslogic.RuleClassifier().fit(X, y)"
    )
    yield line(
        "a process that makes 1M rows x 30 with 10% noise, and fits", seconds, note=f"{peak} MB"
    )


def graded_dialogues():
    frame, engine, target = table("adult"), abslogic.Engine(), 'income = ">50K"'
    held = folds(frame)[0]
    engine.load(frame[held], name="test")
    engine.load(frame[~held], name="pooled")
    pooled = engine.evaluate(engine.induce(target, graded=True), on="test").accuracy
    for count in 2, 5:
        names = [f"party{number}" for number in range(count)]
        for number, name in enumerate(names):
            engine.load(frame[~held][number::count], name=name)
        seconds, answer = timed(
            lambda _, names=names: engine.dialogue(target, names, graded=True), repeat=1
        )
        right = engine.evaluate(answer, on="test").accuracy
        note = f"{right:.1%} right, pooled {pooled:.1%}; {answer.sent} rules sent"
        yield line(f"a graded dialogue of {count} on adult", seconds, note=note)


def smallest():
    for name, target in [
        ("mushroom", "class = poisonous"),
        ("tic-tac-toe", "Class = positive"),
        *[(f"monks-{number}", "class") for number in (1, 2, 3)],
        ("zoo", "type"),
    ]:
        engine = abslogic.Engine()
        engine.load(table(name), text=["legs"] * (name == "zoo"))
        seconds, answer = timed(
            lambda e, target=target: e.induce(target, smallest=True), lambda e=engine: e, repeat=1
        )
        yield line(
            f"`induce {target} smallest` on {name}", seconds, note=str(answer).splitlines()[0]
        )


CASES = [fitting, a_million_rows, graded_dialogues, smallest]
