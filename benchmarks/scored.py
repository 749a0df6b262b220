"""RuleClassifier(method="scored") against boosted trees and FIGS, over five folds.

The peers' AUC and log loss on the same folds come with the tables. Their times are taken here.
"""

from functools import cache

import numpy as np
import pandas as pd

import abslogic
from benchmarks import pool

HEADER = [
    "| tables | count | AUC | boosting | FIGS | log loss | boosting | conditions |",
    "|---|---|---|---|---|---|---|---|",
]


@cache
def measure(name):
    frame, results = pool.table(name), []
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    for held in pool.folds(frame):
        model = abslogic.RuleClassifier("scored").fit(X[~held], y[~held])
        figures = pool.quality(y[held], model.classes_, model.predict_proba(X[held]))
        results.append(figures | {"conditions": sum(len(rule.body) for rule in model.rules_)})
    return pd.DataFrame(results).mean().to_dict() | {"classes": y.nunique()}


def summary(title, ours):
    boosting, figs = (pool.peer(name).reindex(ours.index) for name in ("boosting", "figs"))
    cells = [ours.auc, boosting.auc, figs.auc, ours.log_loss, boosting.log_loss]
    means = " | ".join("" if np.isnan(c.mean()) else f"{c.mean():.3f}" for c in cells)
    return f"| {title} | {len(ours)} | {means} | {ours.conditions.mean():.1f} |"


def tables():
    ours = pd.DataFrame({name: measure(name) for name in pool.peer("boosting").index}).T
    for kind, part in ("two classes", ours[ours.classes == 2]), ("more", ours[ours.classes > 2]):
        is_held = part.index.isin(pool.held_back())
        yield summary(f"**{kind}, held back**", part[is_held])
        yield summary(f"{kind}, tuned on", part[~is_held])
        yield summary(f"{kind}, the whole pool", part)


CASES = [tables]
