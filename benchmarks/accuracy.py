"""RuleClassifier with default options against JRip, over five folds.

JRip's results on the same folds come with the tables.
"""

import warnings

import numpy as np
import pandas as pd

import abslogic
from benchmarks import pool
from benchmarks.harness import outside

HEADER = [
    "| tables | count | accuracy | JRip | ahead, behind | conditions | JRip | median ratio |",
    "|---|---|---|---|---|---|---|---|",
]
HELD_BACK = "**held back**"
TIE = 0.005  # a smaller difference in accuracy puts neither learner ahead


def ours(frame, held):
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "no rules were learned")
        model = abslogic.RuleClassifier().fit(X[~held], y[~held])
    return model.score(X[held], y[held]), sum(len(rule.body) for rule in model.rules_)


def measure(jrip, read):
    """JRip's results, which are indexed by table, with ours beside them."""
    results = {}
    for name in jrip.index:
        frame = read(name)
        accuracy, size = np.mean([ours(frame, held) for held in pool.folds(frame)], axis=0)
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
    results = measure(pool.peer("jrip"), pool.table)
    unseen = results.loc[pool.held_back()]
    lead = results.ours - results.accuracy
    yield summary(HELD_BACK, unseen)
    yield summary("those with two classes", unseen[unseen.classes == 2])
    yield summary("those with more", unseen[unseen.classes > 2])
    yield summary("tuned on: the rest of the pool", results.drop(unseen.index))
    yield summary("the whole pool", results)
    yield summary(f"its largest lead: {lead.idxmax()}", results.loc[[lead.idxmax()]])
    yield summary(f"its largest lag: {lead.idxmin()}", results.loc[[lead.idxmin()]])
    largest = results.conditions.idxmax()
    yield summary(f"its largest theory: {largest}", results.loc[[largest]])


def tuning_tables():
    peers = pd.read_csv(outside("data/peers.csv"), index_col="dataset")
    jrip = peers[peers.peer == "weka-jrip"].dropna(subset="accuracy")
    results = measure(jrip, lambda name: pd.read_csv(outside(f"data/{name}.csv"), na_values="?"))
    yield summary("tuned on: other tables", results)


CASES = [pool_tables, tuning_tables]
