"""The time to fit a scorecard, beside boosted trees and FIGS.

The peers have the options that their quality was measured with, and get their numbers ready-made.
"""

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier

import abslogic
from benchmarks import pool
from benchmarks.harness import elsewhere, line, timed

FIGS = "from imodels import FIGSClassifier\nfit = FIGSClassifier(max_rules=20).fit"


def fits(name, is_binary):
    frame = pool.table(name)
    learned = frame[~pool.folds(frame)[0]]
    X, y = learned.iloc[:, :-1], learned.iloc[:, -1]
    if (y.nunique() == 2) != is_binary:
        return None
    numbers = pd.get_dummies(X).astype(float)
    numbers, codes = numbers.fillna(numbers.median()).fillna(0).to_numpy(), y.factorize()[0]
    boosting = HistGradientBoostingClassifier(learning_rate=0.05, max_leaf_nodes=15)
    work = {
        "ours": lambda _: abslogic.RuleClassifier("scored").fit(X, y),
        "boosting": lambda _: boosting.fit(numbers, codes),
    }
    times = {learner: timed(fit, repeat=2, collect=False)[0] for learner, fit in work.items()}
    return times | ({"FIGS": elsewhere("FIGS_PYTHON", FIGS, numbers, codes)} if is_binary else {})


def the_pool():
    for kind, is_binary in ("two classes", True), ("more", False):
        times = [fits(name, is_binary) for name in pool.peer("boosting").index]
        times = pd.DataFrame(filter(None, times))
        peers = times.drop(columns="ours")
        least = ", ".join(f"{n} {(peers[n] / times.ours).min():.2g}" for n in peers)
        work = f"`fit` on the {len(times)} tables with {kind}, in all (least ratio: {least})"
        yield line(work, times.ours.sum(), peers.sum().to_dict())


def a_million_rows():
    chance, size = np.random.default_rng(0), 10**6
    X = pd.DataFrame(chance.normal(size=(size, 15))).add_prefix("n")
    for number in range(15):
        X[f"t{number}"] = pd.Categorical.from_codes(chance.integers(6, size=size), list("abcdeg"))
    y = ((X.n0 > 0.5) & (X.t0 == "a") | (X.n1 + X.n2 > 1.5)) ^ (chance.random(size) < 0.1)
    seconds, _ = timed(lambda _: abslogic.RuleClassifier("scored").fit(X, y), repeat=1)
    yield line("`fit` on 1M rows x 30 with 10% noise", seconds)


CASES = [the_pool, a_million_rows]
