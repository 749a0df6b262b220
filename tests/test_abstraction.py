"""The classifier is `distribution`, for many cases at once."""

import gzip
import math
import pickle
import struct

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.utils.estimator_checks import check_estimator

import abslogic
from abslogic import AbstractionClassifier


def mixed(rows, seed):
    chance = np.random.default_rng(seed)

    def gappy(cells):
        return [None if chance.random() < 0.15 else cell for cell in cells.tolist()]

    return pd.DataFrame(
        {
            "flag": chance.random(rows) < 0.5,
            "maybe": gappy(chance.random(rows) < 0.5),
            "colour": gappy(chance.choice(["red", "blue", f"only{seed}"], rows)),
            "town": [f"town{code}" for code in chance.integers(45, size=rows)],
            "height": gappy(chance.normal(size=rows).round(2)),
            "legs": chance.choice([2, 4, 6], rows),
        }
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("mu", ["auto", "limit", 0.9])
def test_scikit_learn_accepts_it(mu):
    results = check_estimator(AbstractionClassifier(mu))
    assert {result["status"] for result in results} <= {"passed", "skipped"}


@pytest.mark.filterwarnings("ignore:at mu = 1")
@pytest.mark.parametrize("mu", ["limit", 1, 0.5, 0.9, 0.999])
def test_it_equals_distribution(mu):
    X, cases, chance = (
        mixed(700, 0),
        pd.concat([mixed(30, 1), mixed(700, 0)[:9]]),
        np.random.default_rng(2),
    )
    y, weights = chance.choice(["p", "q", "r"], 700), chance.integers(3, size=700)
    model = AbstractionClassifier(mu).fit(X, y, weights)
    engine = abslogic.Engine()
    engine.load(X.assign(y=y, w=weights), weight="w")
    for shares, given, support in zip(
        model.predict_proba(cases), model.evidence(cases), model.explain(cases, most=None)
    ):
        values = engine.distribution("y", given, mu).values
        expected = [values.get(label, 0) if values else math.nan for label in model.classes_]
        assert shares == pytest.approx(expected, rel=1e-9, nan_ok=True)
        for label, share in values.items():
            assert support.shares[y[support.rows] == label].sum() == pytest.approx(share)


@pytest.mark.parametrize("mu", ["limit", 0.6])
def test_boolean_arrays_against_plain_hamming_distance(mu, monkeypatch):
    monkeypatch.setattr("abslogic.probability.batch._WORK_PER_CALL", 1)
    chance = np.random.default_rng(0)
    X, cases = (chance.random((n, 330)) < chance.random((n, 1)) for n in (1500, 100))
    y = chance.integers(4, size=1500)
    misses = (cases[:, None] != X).sum(axis=2)
    misses -= misses.min(axis=1, keepdims=True)
    weights = misses == 0 if mu == "limit" else (0.4 / 0.6) ** misses
    expected = weights @ np.eye(4)[y] / weights.sum(axis=1, keepdims=True)
    model = pickle.loads(pickle.dumps(AbstractionClassifier(mu).fit(X, y)))
    for form in cases, cases.astype(float):
        np.testing.assert_allclose(model.predict_proba(form), expected, atol=1e-12)


def test_any_kind_of_frame_and_a_single_row():
    X, y = mixed(60, 0), np.arange(60) % 3
    expected = AbstractionClassifier(0.8).fit(X, y).predict_proba(X)
    for form in pl.from_pandas(X), X.to_numpy(), X.to_numpy().tolist():
        model = AbstractionClassifier(0.8).fit(form, y)
        np.testing.assert_allclose(model.predict_proba(form), expected)
        np.testing.assert_allclose(
            [model.predict_proba(form[i : i + 1])[0] for i in range(60)], expected
        )


def test_unknown_cells_are_filled_by_the_same_inference():
    X = mixed(200, 0)[["flag", "maybe", "colour", "legs"]]
    model, engine = AbstractionClassifier(0.8).fit(X, np.zeros(200)), abslogic.Engine()
    engine.load(X)
    cases = X[:40].assign(legs=np.nan)
    for (_, case), filled, given in zip(
        cases.iterrows(), model.complete(cases), model.evidence(cases)
    ):
        for name, cell in zip(X.columns, filled):
            if pd.isna(case[name]):
                shares = engine.distribution(name, given, 0.8).exact
                assert shares[str(cell).lower().removesuffix(".0")] == max(shares.values())
            else:
                assert cell == case[name]


def test_mu_is_chosen_by_leave_one_out_likelihood():
    chance = np.random.default_rng(0)
    X = chance.random((150, 6)) < 0.5
    y = (X.sum(axis=1) > 3) ^ (chance.random(150) < 0.15)
    misses = (X[:, None] != X).sum(axis=2)

    def likelihood(mu):
        weights = ((1 - mu) / mu) ** misses * (1 - np.eye(150))
        return np.log((weights * (y[:, None] == y)).sum(axis=1) / weights.sum(axis=1)).mean()

    engine = abslogic.Engine()
    engine.load({f"x{index}": column for index, column in enumerate(X.T)} | {"y": y})
    (answer,) = engine.run("calibrate y")
    assert answer.log_likelihood == pytest.approx(likelihood(answer.mu))
    assert answer.log_likelihood > max(map(likelihood, np.linspace(0.5, 0.999, 200))) - 1e-3
    assert AbstractionClassifier().fit(X, y).mus_ == pytest.approx(answer.mus)


def test_mnist_folders(write, tmp_path):
    def idx(*shape):
        return struct.pack(f">HBB{len(shape)}I", 0, 8, len(shape), *shape) + bytes(
            range(math.prod(shape))
        )

    write("train-images-idx3-ubyte.gz", gzip.compress(idx(3, 2, 2)))
    write("train-labels.idx1-ubyte", idx(3))
    write("t10k-images-idx3-ubyte", idx(1, 2, 2))
    with pytest.raises(abslogic.DataError, match="t10k-labels"):
        abslogic.read_mnist(tmp_path)
    write("t10k-labels-idx1-ubyte", idx(1)[:-1])
    with pytest.raises(abslogic.DataError, match="length"):
        abslogic.read_mnist(tmp_path)
    write("t10k-labels-idx1-ubyte", idx(1))
    images, labels, *_ = abslogic.read_mnist(tmp_path)
    assert (images[2].tolist(), labels.tolist()) == ([[8, 9], [10, 11]], [0, 1, 2])
