"""RuleClassifier with default options against JRip, over five folds.

JRip's results on the same folds come with the tables.
"""

import numpy as np
import pandas as pd

import abslogic
from benchmarks.harness import outside

HEADER = [
    "| tables | count | accuracy | JRip | ahead, behind | conditions | JRip | median ratio |",
    "|---|---|---|---|---|---|---|---|",
]
HELD_BACK = "**held back**"
# These are in the pool, but scikit-learn's copies of them were looked at during tuning.
SEEN = ["iris", "optdigits", "wdbc", "wine"]
TIE = 0.005  # a smaller difference in accuracy puts neither learner ahead


def folds(frame):
    assigned = np.random.default_rng(0).permutation(len(frame)) % 5
    return [assigned == fold for fold in range(5)]


def ours(frame, held):
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    model = abslogic.RuleClassifier().fit(X[~held], y[~held])
    return model.score(X[held], y[held]), sum(len(rule.body) for rule in model.rules_)


def measure(jrip, pattern):
    """JRip's results, which are indexed by table, with ours beside them."""
    results = {}
    for name in jrip.index:
        frame = pd.read_csv(outside(pattern.format(name)), na_values="?")
        accuracy, size = np.mean([ours(frame, held) for held in folds(frame)], axis=0)
        results[name] = {"ours": accuracy, "size": size, "classes": frame.iloc[:, -1].nunique()}
    return jrip[["accuracy", "conditions"]].join(pd.DataFrame(results).T)


def summary(title, results):
    lead, means = results.ours - results.accuracy, results.mean()
    ratios = results["size"].clip(lower=1) / results.conditions.clip(lower=1)  # some have no rule
    return (
        f"| {title} | {len(results)} | {means.ours:.1%} | {means.accuracy:.1%} "
        f"| {(lead > TIE).sum()}, {(lead < -TIE).sum()} "
        f"| {means['size']:.0f} | {means.conditions:.0f} | {ratios.median():.2f} |"
    )


def pool_tables():
    peers = pd.read_csv(outside("data/pool/peers.csv"), index_col="table")
    pool = measure(peers[peers.peer == "jrip"], "data/pool/{}.csv.gz")
    unseen = pool.drop(SEEN)
    lead = unseen.ours - unseen.accuracy
    yield summary(HELD_BACK, unseen)
    yield summary("those with two classes", unseen[unseen.classes == 2])
    yield summary("those with more", unseen[unseen.classes > 2])
    yield summary(f"the largest lead: {lead.idxmax()}", unseen.loc[[lead.idxmax()]])
    yield summary(f"the largest lag: {lead.idxmin()}", unseen.loc[[lead.idxmin()]])
    yield summary(f"the whole pool, with the {len(SEEN)} seen in tuning", pool)


def tuning_tables():
    peers = pd.read_csv(outside("data/peers.csv"), index_col="dataset")
    jrip = peers[peers.peer == "weka-jrip"].dropna(subset="accuracy")
    yield summary("tuned on", measure(jrip, "data/{}.csv"))


CASES = [pool_tables, tuning_tables]
