"""Rare classes, costs and weights in graded theories."""

import math
import re

import numpy as np
import oracles
import pandas as pd
import pytest

import abslogic
from abslogic import RuleClassifier
from abslogic.induction import pricing


def rare(rows=5000, seed=0):
    """A quarter of the rows with u > 0.9 are fraud, and hardly any others."""
    chance = np.random.default_rng(seed)
    X = pd.DataFrame(chance.random((rows, 2)).round(4), columns=["u", "v"])
    return X, pd.Series(chance.random(rows) < np.where(X.u > 0.9, 0.25, 0.002), name="fraud")


def induce(X, y, options=""):
    engine = abslogic.Engine()
    engine.load(X.join(y))
    return engine.run(f"induce {y.name} graded {options}")[0]


def mixed(rows=400, seed=0):
    chance = np.random.default_rng(seed)
    X = pd.DataFrame({"x": chance.random(rows), "z": chance.random(rows)})
    X["kind"] = chance.choice([*"aaaaaaaabbbbbbbbcccccccc", *map(str, "defg")], rows)
    truth = np.where(X.x + X.z > 1.2, "high", np.where(X.kind == "a", "mid", "low"))
    return X, np.where(chance.random(rows) < 0.1, "low", truth), chance


def texts(model):
    return [rule.text for rule in model.rules_], model.theory_.default


@pytest.mark.parametrize("options", ["cost 10", "cost 40", "min confidence 0.1"])
def test_a_cost_finds_the_rare_class_and_counts_stay_true(options):
    X, y = rare()
    answer = induce(X, y, options)
    (rule,) = answer.rules
    ((column, operator, cut),) = rule.body
    assert (column, operator, answer.default) == ("u", ">", False) and abs(cut - 0.9) < 0.01
    under = [
        row["fraud"] for row in X.join(y).to_dict("records") if oracles.holds(rule.condition, row)
    ]
    assert (rule.covers, rule.wrong) == (len(under), under.count(False))


def test_no_slivers_and_the_advice_works():
    X, y = rare()
    answer = induce(X, y)
    assert not answer.rules and "than chance" in str(answer) and "try: scored" in str(answer)
    option, rule = re.search(r"try: (cost \d+), for rules such as (.*) \(", str(answer)).groups()
    assert [again.text for again in induce(X, y, option).rules] == [rule]
    weight = int(option.split()[1])
    with pytest.warns(UserWarning, match=rf"no rules.*class_weight=\{{True: {weight}\}}"):
        RuleClassifier().fit(X, y)
    assert texts(RuleClassifier(class_weight={True: weight}).fit(X, y)) == ([rule], False)


def test_other_reasons_for_no_rules():
    X, y = rare()
    strict = str(induce(X, y, "cost 10 min confidence 0.9"))
    assert "with a confidence of 0.9" in strict
    assert induce(X, y, "cost 10 " + re.search(r"try: (min confidence [\d.]+)", strict)[1]).rules
    assert "no column" in str(induce(X, y, "ignore u, v"))
    assert "two classes" in str(induce(X, y & False))
    noise = str(induce(X, y, "ignore u"))
    assert "than chance" in noise and "try: cost" not in noise


def test_the_rules_describe_the_rarer_class_or_the_chosen_one():
    X, _ = rare(500)
    y = np.where(X.u > 0.8, "b", "a")
    for positive, head, default in (None, "b", "a"), ("b", "b", "a"), ("a", "a", "b"):
        model = RuleClassifier(positive=positive).fit(X, y)
        assert ([r.head.value for r in model.rules_], model.theory_.default) == ([head], default)


def test_the_default_is_the_class_that_costs_most_to_miss():
    X, y = rare()
    answer = induce(X, y, "ignore u cost 1000")
    assert (answer.rules, answer.default) == ((), True)


@pytest.mark.filterwarnings("ignore:no rules")
def test_three_classes_get_the_cheapest_prediction_in_each_cell():
    sizes = {"p": (700, 200, 100), "q": (300, 680, 20), "r": (950, 40, 10), "s": (100, 500, 400)}
    rows = [(cell, k) for cell, row in sizes.items() for k, n in enumerate(row) for _ in range(n)]
    X, y = pd.DataFrame({"cell": [cell for cell, _ in rows]}), [k for _, k in rows]
    for costs in (1, 1, 1), (1, 1, 10), (1, 6, 1), (10, 1, 2), (1, 30, 200):
        model = RuleClassifier(class_weight=dict(enumerate(costs))).fit(X, y)
        cheapest = [np.multiply(costs, row).argmax() for row in sizes.values()]
        assert model.predict(pd.DataFrame({"cell": list(sizes)})).tolist() == cheapest


def test_costs_change_the_prediction_and_not_the_probability():
    X, y = rare()
    model = RuleClassifier(class_weight="balanced").fit(X, y)
    flagged, chances = model.predict(X), model.predict_proba(X)[:, 1]
    for side in flagged, ~flagged:
        assert chances[side] == pytest.approx(y[side].mean(), abs=0.001)
    assert flagged.any() and chances.max() < 0.5


@pytest.mark.parametrize("seed", range(4))
def test_whole_weights_are_repeated_rows_in_any_order(seed):
    X, y, chance = mixed(150, seed)
    weights = chance.integers(4, size=len(y))
    rows = chance.permutation(np.repeat(np.arange(len(y)), weights))
    weighted, repeated = (
        RuleClassifier().fit(X, y, weights),
        RuleClassifier().fit(X.iloc[rows], y[rows]),
    )
    assert weighted.rules_ and str(weighted.theory_) == str(repeated.theory_)


def test_only_the_ratios_of_fractional_weights_matter():
    X, y, chance = mixed()
    plain, weights = RuleClassifier().fit(X, y), chance.random(len(y)) + 0.5
    for each in 1 / len(y), 0.3, 250.5:
        model = RuleClassifier().fit(X, y, np.full(len(y), each))
        assert str(model.theory_) == str(plain.theory_)
    first, second = (RuleClassifier().fit(X, y, w) for w in (weights, weights / weights.sum()))
    assert first.rules_ and str(first.theory_) == str(second.theory_)
    engine = abslogic.Engine()
    engine.load(X.assign(**{"class": y, "w": 1 / len(y)}), weight="w")
    assert texts(plain)[0] == [rule.text for rule in engine.induce("class", graded=True).rules]


def test_weights_decide_between_two_concepts():
    X, _ = rare(1000)
    first = np.arange(1000) < 500
    y = np.where(first, X.u > 0.7, X.v > 0.7)
    for heavy, column in (first, "u"), (~first, "v"):
        for light in 0.01, 1e-200:
            (rule,) = RuleClassifier().fit(X, y, np.where(heavy, 1.5, light)).rules_
            assert [part.column for part in rule.body] == [column]


def test_a_sample_with_extra_rare_rows_does_not_change_the_costs(monkeypatch):
    monkeypatch.setattr("abslogic.induction.training.SAMPLE", 2000)
    X, y = rare(20_000)
    assert not induce(X, y).rules
    (rule,) = induce(X, y, "cost 20").rules
    assert rule.covers == pytest.approx(2000, rel=0.1)


def test_rules_under_a_half_decide_where_they_beat_the_default():
    chance = np.random.default_rng(0)
    cell = chance.integers(6, size=6000)
    y = np.where(chance.random(6000) < 0.3, cell, chance.integers(6, size=6000))
    model = RuleClassifier().fit(pd.DataFrame({"cell": [f"c{k}" for k in cell]}), y)
    assert max(rule.confidence for rule in model.rules_) < 0.5
    assert model.predict(pd.DataFrame({"cell": [f"c{k}" for k in range(6)]})).tolist() == [
        *range(6)
    ]


def test_the_price_is_the_description_length_and_bounds_luck():
    assert pricing.literal_price(8, 9, 998) == pytest.approx(8 / math.log2(99), rel=0.002)
    price = pricing.staked_price(5, [(10.0, 1, 0), (1.0, 0, 99)])
    gains = np.where(np.random.default_rng(0).random((20_000, 200)) < 0.01, 10, -1)
    assert 2**-8 < (gains.cumsum(axis=1).max(axis=1) >= price).mean() <= 2**-5
