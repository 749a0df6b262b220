"""The pool of public tables on which learners are compared, and its five folds."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.harness import outside


def folds(frame):
    assigned = np.random.default_rng(0).permutation(len(frame)) % 5
    return [assigned == fold for fold in range(5)]


def peer(name):
    """One learner's means over the folds, indexed by table."""
    peers = pd.read_csv(outside("data/pool/peers.csv"), index_col="table")
    return peers[peers.peer == name]


def held_back():
    """Every third table by name. No design or constant was chosen on these."""
    return sorted(peer("jrip").index)[1::3]


def table(name):
    return pd.read_csv(outside(f"data/pool/{name}.csv.gz"), na_values="?")


def quality(truth, classes, probabilities):
    """The accuracy, AUC and log loss, worked out as they were for the peers.

    AUC is the mean of each class against the rest, and probabilities are clipped at 1e-6.
    """
    members = np.asarray(truth)[:, None] == np.asarray(classes)
    present = [k for k in range(len(classes)) if 0 < members[:, k].sum() < len(members)]
    return {
        "accuracy": members[np.arange(len(members)), probabilities.argmax(axis=1)].mean(),
        "auc": np.mean([roc_auc_score(members[:, k], probabilities[:, k]) for k in present]),
        "log_loss": -np.log((probabilities * members).sum(axis=1).clip(1e-6)).mean(),
    }
