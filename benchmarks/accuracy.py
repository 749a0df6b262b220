"""RuleClassifier with default options, over five folds."""

import numpy as np
import pandas as pd
from sklearn import datasets

import abslogic
from benchmarks.harness import ROOT, outside
from benchmarks.induction import table
from benchmarks.weka import jrip

HEADER = ["| table | accuracy | JRip | conditions | JRip |", "|---|---|---|---|---|"]


def folds(frame):
    assigned = np.random.default_rng(0).permutation(len(frame)) % 5
    return [assigned == fold for fold in range(5)]


def ours(frame, held):
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    model = abslogic.RuleClassifier().fit(X[~held], y[~held])
    return model.score(X[held], y[held]), sum(len(rule.body) for rule in model.rules_)


def report(title, results):
    for name, (accuracy, size), (theirs, their_size) in results:
        peer = ["no result"] * 2 if np.isnan(theirs) else [f"{theirs:.1%}", f"{their_size:.0f}"]
        yield f"| {name} | {accuracy:.1%} | {peer[0]} | {size:.0f} | {peer[1]} |"
    both = np.array([[*own, *peer] for _, own, peer in results if not np.isnan(peer[0])])
    means, ratio = both.mean(axis=0), np.median(both[:, 1] / both[:, 3])
    yield f"| **{title}** | **{means[0]:.1%}** | **{means[2]:.1%}** | **median ratio {ratio:.2f}** | |"


def reference_tables():
    """JRip's results on the same folds come with the tables."""
    peers, results = pd.read_csv(outside("data/peers.csv")), []
    for row in peers[peers.peer == "weka-jrip"].itertuples():
        frame = table(row.dataset)
        own = np.mean([ours(frame, held) for held in folds(frame)], axis=0)
        results.append((row.dataset, own, (row.accuracy, row.conditions)))
    yield from report("the 19 that JRip finishes", results)


def held_back_tables():
    """The learner's constants were chosen without these, but for a check of the beam's width."""
    frames = {
        name: getattr(datasets, f"load_{name}")(as_frame=True).frame
        for name in ("iris", "wine", "breast_cancer", "digits", "diabetes")
    }
    frames["diabetes"]["target"] = frames["diabetes"].target > frames["diabetes"].target.median()
    birds = pd.read_csv(ROOT / "examples" / "penguins.csv")
    frames["penguin species"] = birds[[*birds.columns[1:], "species"]]
    frames["penguin sex"] = birds[[*birds.columns.drop("sex"), "sex"]].dropna(subset="sex")
    frames["seattle-weather"] = table("seattle-weather").drop(columns="date")
    results = [
        (
            name,
            *[
                np.mean([learner(frame, held)[:2] for held in folds(frame)], axis=0)
                for learner in (ours, jrip)
            ],
        )
        for name, frame in frames.items()
    ]
    yield from report("the 8 held back", results)


CASES = [reference_tables, held_back_tables]
