"""`AbstractionClassifier()` on the pool, against boosted trees and a random forest."""

import warnings
from time import process_time

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

import abslogic
from benchmarks import pool

HEADER = [
    "| tables | AUC | boosting's | log loss | boosting's | time, as a share of the forest's: mean, worst |",
    "|---|---|---|---|---|---|",
]


def measured(name):
    """The means over the folds. The processor's time is compared on the first fold."""
    frame = pool.table(name)
    X, y, scores = frame.iloc[:, :-1], pd.factorize(frame.iloc[:, -1])[0], []
    for test in pool.folds(frame)[::-1]:
        start = process_time()
        model = abslogic.AbstractionClassifier().fit(X[~test], y[~test])
        probabilities = model.predict_proba(X[test])
        seconds = process_time() - start
        scores.append(pool.quality(y[test], model.classes_, probabilities))
    numbers = pd.get_dummies(X.fillna(X.median(numeric_only=True))).to_numpy(np.float32)
    start = process_time()
    RandomForestClassifier(100, random_state=0).fit(numbers[~test], y[~test]).predict_proba(
        numbers[test]
    )
    share = seconds / (process_time() - start)
    return {**pd.DataFrame(scores).mean(), "time": share, "classes": y.max() + 1}


def on_the_pool():
    boosting = pool.peer("boosting")
    with warnings.catch_warnings(action="ignore", category=abslogic.Caution):
        ours = pd.DataFrame(map(measured, boosting.index), boosting.index)
    held = ours.index.isin(pool.held_back())
    for title, chosen in {
        "all": ours.classes > 0,
        "used in the design": ~held,
        "held back": held,
        "with two classes": ours.classes == 2,
    }.items():
        mine, theirs = ours[chosen], boosting[chosen]
        means = [side[key].mean() for key in ("auc", "log_loss") for side in (mine, theirs)]
        figures = " | ".join(f"{mean:.3f}" for mean in means)
        yield f"| {len(mine)}, {title} | {figures} | {mine.time.mean():.2f}, {mine.time.max():.2f} |"


CASES = [on_the_pool]
