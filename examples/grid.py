"""The poster's robot on a 7 x 7 grid, which avoids its last ten cells: where is it next?

Abstraction against Laplace-smoothed Markov chains and a hidden Markov model (pip install hmmlearn).

    python examples/grid.py [--sizes 100 1000] [--plot grid.png]
"""

import argparse
import logging
from collections import defaultdict
from pathlib import Path

import numpy as np
from hmmlearn.hmm import CategoricalHMM
from matplotlib.figure import Figure
from numpy.lib.stride_tricks import sliding_window_view

import abslogic

SIDE, MEMORY = 7, 10
CELLS = SIDE * SIDE


def walk(steps, chance):
    path = [int(chance.integers(CELLS))]
    while len(path) < steps:
        y, x = divmod(path[-1], SIDE)
        around = [(y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)]
        inside = [a * SIDE + b for a, b in around if 0 <= a < SIDE and 0 <= b < SIDE]
        free = [cell for cell in inside if cell not in path[-MEMORY:]]
        path.append(int(chance.choice(free)) if free else path[-1])
    return np.array(path)


def abstraction(order):
    """`distribution cell@(order + 1)` given the cells before it, for every test step at once."""

    def predict(train, pasts):
        stretches = sliding_window_view(train, order + 1)
        model = abslogic.AbstractionClassifier()
        model.fit(stretches[:, :-1].astype(str), stretches[:, -1])
        shares = np.zeros((len(pasts), CELLS))
        shares[:, model.classes_] = model.predict_proba(pasts[:, -order:].astype(str))
        # A cell that was never visited has no probability. One pseudo-count keeps the loss finite.
        return (shares * len(train) + 1 / CELLS) / (len(train) + 1)

    return predict


def markov(order):
    def predict(train, pasts):
        counts = defaultdict(lambda: np.ones(CELLS))
        for *past, cell in sliding_window_view(train, order + 1):
            counts[tuple(past)][cell] += 1
        rows = np.array([counts[tuple(past[-order:])] for past in pasts])
        return rows / rows.sum(axis=1, keepdims=True)

    return predict


def hidden_markov(train, pasts):
    model = CategoricalHMM(
        CELLS, n_features=CELLS, n_iter=30, random_state=0, implementation="scaling"
    )
    model.set_params(transmat_prior=1.01, emissionprob_prior=1.01).fit(train[:, None])
    belief = np.full((len(pasts), CELLS), 1 / CELLS)
    for cells in pasts.T:
        belief = belief * model.emissionprob_[:, cells].T
        belief = belief / belief.sum(axis=1, keepdims=True) @ model.transmat_
    return belief @ model.emissionprob_


METHODS = {
    **{f"abstraction, last {order}": abstraction(order) for order in (2, 4, 10)},
    **{f"Markov, order {order}": markov(order) for order in (1, 2, 4)},
    "HMM, 49 states": hidden_markov,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[100, 300, 1000, 3000, 10_000, 30_000]
    )
    parser.add_argument("--plot", type=Path, default=Path(__file__).with_suffix(".png"))
    options = parser.parse_args()
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    chance = np.random.default_rng(0)
    tests = sliding_window_view(walk(3000, chance), MEMORY + 1)
    pasts, truth, train = tests[:, :-1], tests[:, -1], walk(max(options.sizes), chance)

    figure = Figure(figsize=(10, 4), layout="constrained")
    left, right = figure.subplots(1, 2)
    print(
        "| accuracy, log-loss | " + " | ".join(f"{size:,} steps" for size in options.sizes) + " |"
    )
    print("|---" * (len(options.sizes) + 1) + "|")
    for name, method in METHODS.items():
        shares = [method(train[:size], pasts) for size in options.sizes]
        accuracy = [np.mean(own.argmax(axis=1) == truth) for own in shares]
        loss = [-np.log(own[np.arange(len(truth)), truth]).mean() for own in shares]
        print(
            f"| {name} | " + " | ".join(f"{a:.1%}, {b:.2f}" for a, b in zip(accuracy, loss)) + " |"
        )
        style = ".-" if name.startswith("abstraction") else ".--"
        left.semilogx(options.sizes, accuracy, style, label=name)
        right.semilogx(options.sizes, loss, style)
    left.set(xlabel="steps of data", ylabel="accuracy")
    right.set(xlabel="steps of data", ylabel="log-loss (lower is better)")
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(options.plot, dpi=110)


main()
