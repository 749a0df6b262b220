"""`mu auto`: one mu for each column."""

import json
import math
import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import abslogic
from abslogic import AbstractionClassifier


def patients(rows, seed=0):
    """`smokes` and `age` bear on `ill`. The other columns are noise."""
    chance = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "smokes": chance.random(rows) < 0.4,
            "age": chance.normal(50, 15, rows).round(1),
            "town": chance.choice(list("pqrs"), rows),
            "shoe": chance.integers(36, 47, rows),
            "coin": chance.random(rows) < 0.5,
        }
    )
    odds = np.exp(2.5 * frame.smokes + (frame.age - 60) / 8)
    return frame.assign(ill=chance.random(rows) < odds / (1 + odds))


def loaded(frame, **roles):
    engine = abslogic.Engine()
    engine.load(frame, **roles)
    return engine


def test_the_mus_show_which_columns_matter(tmp_path):
    engine = loaded(patients(2000))
    (answer,) = engine.run("calibrate ill")
    mus = json.loads(json.dumps(answer.to_dict()))["mus"]
    assert min(mus["smokes"], mus["age"]) > 0.9
    assert all(0.5 <= mus[name] < 0.65 for name in ("town", "shoe", "coin"))
    assert {line.split()[0] for line in str(answer).splitlines()[2:4]} == {"smokes", "age"}
    engine.run(f'plot "{(tmp_path / "mus.svg").as_posix()}"')
    assert "smokes" in (tmp_path / "mus.svg").read_text("utf-8")


def test_an_answer_is_a_sum_over_rows_with_the_mus_of_calibrate():
    frame = patients(300).assign(w=np.arange(300) % 4)
    frame.loc[::7, "town"] = None
    engine = loaded(frame, weight="w")
    answer = engine.prob("ill", given="smokes, town = q, ~coin", mu="auto")
    mus = engine.calibrate("ill", ["smokes", "town", "coin"]).mus
    assert answer.to_dict()["mus"] == mus
    misses = {"smokes": ~frame.smokes, "town": frame.town != "q", "coin": frame.coin}
    nearness = math.prod(((1 - mus[name]) / mus[name]) ** misses[name].to_numpy() for name in mus)
    data = answer.posterior()
    rows = [datum.rows[0].number - 1 for datum in data]
    assert sorted(rows) == np.flatnonzero(frame.w).tolist()
    shares = np.array([float(datum.share) for datum in data])
    assert (np.diff(shares) <= 0).all()
    slope, floor = np.polyfit(nearness[rows], shares / frame.w[rows], 1)
    assert 0 < floor < slope / 10
    np.testing.assert_allclose(shares, frame.w[rows] * (slope * nearness[rows] + floor), rtol=1e-5)
    assert answer.exact == sum(datum.share for datum in data if datum.outcome)
    assert (answer.rows, answer.interval) == (frame.w.sum(), None)


def test_the_mus_come_near_the_best_leave_one_out_likelihood():
    frame = patients(600)
    X, y = frame[["smokes", "coin"]].to_numpy(), frame.ill.to_numpy()

    def likelihood(mus):
        odds = np.array([(1 - mu) / mu for mu in mus])
        weights = (odds ** (X[:, None] != X)).prod(axis=2) * (1 - np.eye(len(X)))
        return np.log((weights * (y[:, None] == y)).sum(axis=1) / weights.sum(axis=1)).mean()

    tries = [0.5, 0.6, 0.8, 0.95, 0.999]
    best = max(likelihood((a, b)) for a in tries for b in tries)
    assert likelihood(AbstractionClassifier().fit(X, y).mus_.values()) > best - 0.005


def test_every_form_of_the_question_agrees():
    frame = patients(400).astype({"ill": object})
    frame.loc[::9, "ill"] = None
    engine, given = loaded(frame), "age = 61.25, shoe > 40, smokes | coin"
    plain = engine.prob("ill", given, "auto")
    assert list(plain.mus) == ["age", "shoe > 40", "smokes | coin"]
    assert plain.skipped == 45
    assert plain.bounds[0] < plain.value < plain.bounds[1]
    assert engine.distribution("ill", given, "auto").exact["true"] == plain.exact
    weights = Counter()
    for datum in plain.posterior():
        weights[frame.town[datum.rows[0].number - 1], datum.outcome] += datum.share
    groups = engine.prob("ill", given, "auto", by="town").groups
    assert {group.group["town"]: group.exact for group in groups} == {
        town: weights[town, True] / (weights[town, True] + weights[town, False]) for town in "pqrs"
    }
    joint, weights = engine.distribution("ill, smokes", given, "auto"), Counter()
    for datum in joint.posterior():
        weights[tuple(frame.loc[datum.rows[0].number - 1, ["ill", "smokes"]])] += datum.share
    assert {tuple(group.group.values()): group.exact for group in joint.groups} == weights


def test_a_number_that_no_row_has_is_near_its_neighbours():
    engine = loaded(patients(1500))
    risks = [engine.prob("ill", f"age = {age}.001", "auto").value for age in (-5, 35, 55, 200)]
    assert risks == sorted(risks)
    assert risks[0] < 0.2 < 0.8 < risks[-1]
    days = pd.date_range("2020-01-01", periods=200, freq="2D")
    engine = loaded({"day": days, "late": np.arange(200) >= 100})
    assert engine.prob("late", "day = 2020-01-20", "auto").value < 0.1
    assert engine.prob("late", "day = 2021-01-01", "auto").value > 0.9


def test_knowledge_fills_cells_and_defines_attributes():
    frame = patients(300).assign(old=lambda rows: rows.age > 60)
    expected = loaded(frame).prob("ill", "old, smokes", "auto")
    gappy = frame.assign(old=frame.old.astype(object).where(frame.coin, None))
    for table in gappy, frame.drop(columns="old"):
        engine = loaded(table)
        engine.run("know old <-> age > 60")
        assert engine.prob("ill", "old, smokes", "auto").exact == expected.exact


def test_odd_questions_get_plain_answers():
    engine = loaded({"a": [True, False, True], "b": list("xyz"), "c": [None] * 3, "n": [1, 1, 1]})
    assert engine.prob("a", mu="auto").counts == (2, 3)
    assert engine.prob("c", "a", "auto").exact is None
    for given in "b = w", "c", "n = 4", "false", "c = 3":
        assert engine.prob("a", given, "auto").value == pytest.approx(2 / 3)
    assert len(engine.prob("a", "b = x, b = y, b = x", "auto").mus) == 2
    assert sum(engine.distribution("b", "a", "auto").exact.values()) == 1
    with pytest.raises(abslogic.Error, match="only some of these columns have a time"):
        engine.calibrate("a@2", ["b"])
    with pytest.raises(abslogic.Error, match="no time"):
        engine.calibrate("a@2")


def test_scenes_are_weighed_by_what_is_true_of_them():
    red = np.random.default_rng(0).random((200, 2)) < 0.3
    columns = {"s": np.repeat(range(200), 2), "red": red.ravel(), "stop": red.any(axis=1).repeat(2)}
    engine = loaded(columns, scene="s")
    assert engine.prob("stop", "exists x: red(x)", "auto").value > 0.95


def test_each_lag_gets_its_own_mu():
    chance, series = np.random.default_rng(0), list("abc")
    while len(series) < 1500:  # mostly a repeat of three steps before
        series.append(series[-3] if chance.random() < 0.8 else chance.choice(list("abcd")))
    engine = loaded({"t": range(1500), "x": series}, time="t")
    (answer,) = engine.run("calibrate x@7")
    others = dict(answer.mus)
    assert others.pop("x@4") > 0.95
    assert len(others) == 5
    assert max(others.values()) < 0.7
    given = [f"x = {value} @{time}" for time, value in enumerate("aabcdd", start=1)]
    shares = engine.distribution("x@7", given, "auto")
    assert shares.mus == answer.mus
    assert shares.values["c"] == pytest.approx(0.85, abs=0.06)
    assert engine.path("x", 7, 8, given, "auto").path == ["c", "d"]
    stretches = sliding_window_view(np.array(series), 7)
    model = AbstractionClassifier().fit(stretches[:, :-1], stretches[:, -1])
    assert list(model.mus_.values()) == pytest.approx(list(answer.mus.values()))


def test_the_classifier_equals_distribution():
    frame, cases = patients(500), patients(8, seed=1).drop(columns="ill")
    frame.loc[::6, "age"] = None
    weights = np.arange(500) % 3
    model = AbstractionClassifier().fit(frame.drop(columns="ill"), frame.ill, weights)
    model, engine = pickle.loads(pickle.dumps(model)), loaded(frame.assign(w=weights), weight="w")
    for (_, share), given, support in zip(
        model.predict_proba(cases), model.evidence(cases), model.explain(cases, most=None)
    ):
        assert engine.prob("ill", given, "auto").value == pytest.approx(share, rel=1e-4)
        assert support.shares[frame.ill[support.rows]].sum() == pytest.approx(share, rel=1e-5)


def test_neither_order_nor_the_unit_of_fractional_weights_matters():
    frame, weights = patients(300), np.random.default_rng(1).random(300)
    X, y = frame.drop(columns="ill"), frame.ill
    expected = AbstractionClassifier().fit(X, y, weights).predict_proba(X)
    model = AbstractionClassifier().fit(X[::-1], y[::-1], weights[::-1] / 1024)
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-4)


def test_a_sample_of_a_large_table_keeps_a_rare_class(monkeypatch):
    monkeypatch.setattr("abslogic.probability.fitting._MOST_ROWS", 1500)
    monkeypatch.setattr("abslogic.probability.batch._WORK_PER_CALL", 1)
    X = np.random.default_rng(0).random((20_000, 5))
    y = X[:, 2] > 0.985
    model = AbstractionClassifier().fit(X, y)
    assert max(model.mus_, key=model.mus_.get) == "x2"
    assert model.score(X[:700], y[:700]) > 0.995


def test_mus_chosen_on_a_sample_are_raised_to_suit_the_whole_table(monkeypatch):
    X = np.random.default_rng(0).random((9000, 12)) < 0.5
    y = (X @ np.arange(1, 13)) > 39
    whole = AbstractionClassifier().fit(X, y)
    monkeypatch.setattr("abslogic.probability.fitting._MOST_ROWS", 200)
    sampled = AbstractionClassifier().fit(X, y)
    monkeypatch.setattr("abslogic.probability.fitting._FACTORS", [1])
    unraised = AbstractionClassifier().fit(X, y)
    assert unraised.mus_["x11"] < sampled.mus_["x11"]
    gaps = [np.abs(m.predict_proba(X) - whole.predict_proba(X)).mean() for m in (sampled, unraised)]
    assert gaps[0] < gaps[1] / 2


def test_gaps_are_filled_with_mus_of_their_own():
    X = patients(300)[["town", "coin"]].assign(region=lambda rows: rows.town.str.upper())
    model = AbstractionClassifier().fit(X, X.coin)
    assert model.complete(X[:20].assign(region=None))[:, 2].tolist() == X.region[:20].tolist()
