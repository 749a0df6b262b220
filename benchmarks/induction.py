"""Exact theories, from a data frame to the rules."""

import pandas as pd
from sklearn.tree import DecisionTreeClassifier

import abslogic
from benchmarks.harness import line, outside, timed


def table(name):
    return pd.read_csv(outside(f"data/{name}.csv"), na_values="?")


def exact_theories():
    for name, target in [
        ("mushroom", "class = poisonous"),
        ("kr-vs-kp", "class"),
        ("nursery", "class"),
        ("spambase", "class = spam"),
        ("adult", 'income = ">50K"'),
    ]:
        frame = table(name)

        def ours(engine, frame=frame, target=target):
            engine.load(frame)
            return engine.induce(target).rules

        def tree(_, frame=frame):
            cells = pd.get_dummies(frame.iloc[:, :-1])
            return DecisionTreeClassifier().fit(cells, frame.iloc[:, -1])

        seconds, rules = timed(ours, abslogic.Engine, repeat=1 if name == "adult" else 3)
        peers = {"scikit-learn's tree": timed(tree)[0]}
        size = f"{len(rules):,} rules, {sum(len(rule.body) for rule in rules):,} literals"
        yield line(f"`induce {target}` on {name}", seconds, peers, size)


CASES = [exact_theories]
