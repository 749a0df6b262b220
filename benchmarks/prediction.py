"""AbstractionClassifier against nearest-neighbour search and a Bayesian network."""

from pathlib import Path

import faiss
import numpy as np
import pandas as pd
import pyagrum

import abslogic
from benchmarks.harness import Missing, line, outside, timed

FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist


def fashion_folder():
    if not FASHION.is_dir():
        raise Missing("the package dataset-fashion-mnist is not installed")
    return FASHION


def images():
    train, labels, test, truth = abslogic.read_mnist(fashion_folder())
    train, test = (pixels.reshape(len(pixels), -1) > 30 for pixels in (train, test))
    index = faiss.IndexBinaryFlat(784)
    index.add(np.packbits(train, axis=1))

    def nearest(cases):
        return labels[index.search(np.packbits(cases, axis=1), 1)[1][:, 0]]

    peer, theirs = timed(nearest, lambda: test)
    name = f"faiss at {np.mean(theirs == truth):.1%},"
    for mu in "limit", 0.6, 0.9:
        model = abslogic.AbstractionClassifier(mu).fit(train, labels)
        seconds, predicted = timed(model.predict, lambda: test)
        note = f"{np.mean(predicted == truth):.1%} right"
        yield line(f"Fashion-MNIST, 60,000 x 10,000, mu {mu}", seconds, {name: peer}, note)
    seconds, model = timed(lambda _: abslogic.AbstractionClassifier("limit").fit(train, labels))
    yield line("Fashion-MNIST, `fit`", seconds)
    ours, theirs = (
        timed(lambda _, ask=ask: [ask(test[row : row + 1]) for row in range(300)])[0] / 300
        for ask in (model.predict, nearest)
    )
    yield line("Fashion-MNIST, one image a call", ours, {"faiss": theirs})


def adult():
    """From the frame to a prediction for each test row. The network gets eight bins."""
    frame = pd.read_csv(outside("data/adult.csv"))
    train, test = frame[:32561], frame[32561:]

    def ours(_):
        model = abslogic.AbstractionClassifier("auto").fit(train.iloc[:, :-1], train.income)
        return model.predict(test.iloc[:, :-1])

    def network(_):
        binned = frame.copy()
        for name in frame.select_dtypes("number"):
            edges = np.unique(np.quantile(train[name], np.arange(1, 8) / 8))
            binned[name] = np.searchsorted(edges, frame[name])
        binned = "v" + binned.astype(str)
        learner = pyagrum.BNLearner(binned[: len(train)])
        learner.useSmoothingPrior()
        learnt = learner.learnBN()
        blanket = [
            learnt.variable(node).name() for node in pyagrum.MarkovBlanket(learnt, "income").nodes()
        ]
        blanket.remove("income")
        inference = pyagrum.LazyPropagation(learnt)
        inference.addTarget("income")
        cases, answers = list(binned[len(train) :][blanket].itertuples(index=False)), {}
        for case in set(cases):
            inference.setEvidence(dict(zip(blanket, case)))
            best = inference.posterior("income").toarray().argmax()
            answers[case] = learnt.variable("income").label(int(best))[1:]
        return np.array([answers[case] for case in cases])

    (seconds, predicted), (time, theirs) = timed(ours), timed(network, repeat=1)
    peers = {f"pyAgrum at {np.mean(theirs == test.income):.1%},": time}
    note = f"{np.mean(predicted == test.income):.1%} right"
    yield line("adult, from the frame to 16,281 answers, mu auto", seconds, peers, note)


CASES = [images, adult]
