"""Graded and smallest theories, `rules`, cross-validation and RuleClassifier."""

import itertools
import pickle
import random
from itertools import combinations, product

import numpy as np
import oracles
import pandas as pd
import polars as pl
import pytest
from sklearn.utils.estimator_checks import check_estimator

import abslogic
from abslogic import RuleClassifier
from abslogic.formula.values import OPERATORS


def noisy(rows=1500, seed=0):
    chance = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "id": [f"person{number}" for number in range(rows)],
            "age": chance.integers(18, 80, rows).astype(float),
            "job": chance.choice(["cook", "pilot", "nurse", "clerk"], rows),
            "owner": chance.random(rows) < 0.5,
            "luck": chance.normal(size=rows),
        }
    )
    truth = np.where(
        X.age.between(30, 50) & X.owner, "mid", np.where(X.job == "pilot", "high", "low")
    )
    truth[(X.age > 77) & (X.job == "cook")] = "rare"
    y = pd.Series(np.where(chance.random(rows) < 0.08, "low", truth), name="band")
    X.loc[chance.random(rows) < 0.03, "age"] = np.nan
    return X, y, truth


def engine_on(X, y):
    engine = abslogic.Engine()
    engine.load(X.assign(band=y))
    return engine


def test_graded_rules_find_the_concept_and_count_their_rows():
    X, y, _ = noisy()
    answer = engine_on(X, y).induce("band", graded=True)
    rows = X.assign(band=y).to_dict("records")
    assert {rule.head.value for rule in answer.rules} | {answer.default} == {
        "low",
        "mid",
        "high",
        "rare",
    }
    assert sum(len(rule.body) for rule in answer.rules) < 16
    for rule in answer.rules:
        under = [row["band"] for row in rows if oracles.holds(rule.condition, row)]
        assert (rule.covers, rule.wrong) == (len(under), len(under) - under.count(rule.head.value))
        assert "id" not in {part.column for part in rule.body}
        assert len(
            {(part.column, part.operator) for part in rule.body if part.operator != "!="}
        ) == sum(p.operator != "!=" for p in rule.body)
    fresh, _, truth = noisy(seed=1)
    assert RuleClassifier().fit(X, y).score(fresh, truth) > 0.96


@pytest.mark.parametrize(
    ("limit", "holds"),
    [
        ("max literals 1", lambda rules: {len(rule.body) for rule in rules} == {1}),
        ("max rules 2", lambda rules: len(rules) == 2),
        ("min confidence 0.9", lambda rules: min(rule.confidence for rule in rules) >= 0.9),
        ("no !=", lambda rules: "!=" not in str(rules)),
        ("ignore age, owner", lambda rules: "age" not in str(rules) and "adult" not in str(rules)),
        ("from mine max rules 2", lambda rules: len(rules) == 2 and "luck > 2 ->" in str(rules)),
    ],
)
def test_limits_hold_in_the_result(limit, holds):
    engine = engine_on(*noisy()[:2])
    engine.run("know adult <-> age >= 30\ntheory mine for band\nrule mine: luck > 2 -> band = mid")
    assert holds(engine.run(f"induce band graded {limit}")[0].rules)
    assert str(engine.why())


def test_a_weight_counts_as_so_many_rows_and_knowledge_shortens_rules():
    cells = {
        "a": [0, 0, 1, 1, 1],
        "b": [0, 1, 0, 1, 1],
        "c": [0, 1, 1, 0, 1],
        "w": [40, 30, 30, 40, 1],
    }
    engine = abslogic.Engine()
    engine.know("odd <-> (a xor b)")
    engine.load(cells, weight="w")
    answer = engine.induce("c", graded=True)
    assert ([(rule.text, rule.covers) for rule in answer.rules], answer.default) == (
        [("odd -> c", 60)],
        False,
    )


def small_table(seed):
    chance = random.Random(seed)
    domains = {"p": [True, False], "q": [True, False], "k": ["u", "v", "w"]}
    rows = [
        {n: chance.choice(v) for n, v in domains.items() if chance.random() < 0.9} for _ in range(9)
    ]
    rows = [{"p": True, "q": True, "k": k} for k in "uvw"] + rows
    labels = [chance.random() < 0.5 for _ in rows]
    engine = abslogic.Engine()
    engine.load({name: [row.get(name) for row in rows] for name in domains} | {"c": labels})
    literals = [*product("pq", "=", [True, False]), *product("k", ["=", "!="], "uvw")]
    bodies = {}
    for body in (b for size in range(5) for b in combinations(literals, size)):
        under = {
            i
            for i, row in enumerate(rows)
            if all(n in row and oracles.COMPARE[o](row[n], v) for n, o, v in body)
        }
        if under and all(labels[index] for index in under):
            bodies[frozenset(body)] = frozenset(under)
    return engine, bodies


@pytest.mark.parametrize("seed", range(25))
def test_smallest_agrees_with_brute_force(seed):
    engine, bodies = small_table(seed)
    cheapest = {}
    for body, under in bodies.items():
        cheapest.setdefault(under, len(body))
    wanted = frozenset().union(*cheapest)
    covers = (
        [c for c in combinations(cheapest, k) if frozenset().union(*c) == wanted] for k in range(9)
    )
    best = min((len(c), sum(map(cheapest.get, c))) for c in next(filter(None, covers)))
    answer = engine.induce("c", smallest=True)
    assert (len(answer.rules), sum(len(rule.body) for rule in answer.rules)) == best
    assert (answer.optimal, answer.lower_bound) == (True, best[0])
    assert frozenset().union(*[bodies[frozenset(rule.body)] for rule in answer.rules]) == wanted


@pytest.mark.parametrize("seed", range(25))
def test_rules_lists_the_most_general_ones(seed):
    engine, bodies = small_table(seed)

    def wider(body):
        for name, operator, value in body:
            rest = body - {(name, operator, value)}
            yield rest
            if (name, operator) == ("k", "="):
                yield from (rest | {("k", "!=", other)} for other in "uvw" if other != value)

    answer = engine.rules("c", limit=99)
    assert {frozenset(rule.body) for rule in answer.rules} == {
        b for b in bodies if not any(w in bodies for w in wider(b))
    }
    assert answer.complete
    assert [len(rule.body) for rule in answer.rules] == sorted(
        len(rule.body) for rule in answer.rules
    )


def test_smallest_gives_its_best_at_the_time_limit():
    chance, engine = np.random.default_rng(0), abslogic.Engine(time_limit=2)
    engine.load({f"x{index}": chance.random(300) < 0.5 for index in range(21)})
    answer = engine.induce("x0", smallest=True)
    assert not answer.optimal
    assert 1 <= answer.lower_bound < len(answer.rules) <= len(engine.induce("x0").rules)
    assert engine.covers(answer.rules[0]).negatives == 0


def test_cross_validation_and_questioning_a_theory():
    X, y, _ = noisy(400)
    engine = engine_on(X, y)
    answer = engine.run("induce band graded as t\nevaluate t folds 4")[-1]
    assigned, right = np.random.default_rng(0).permutation(400) % 4, 0
    for fold in range(4):
        part = engine_on(X[assigned != fold], y[assigned != fold])
        theory = part.induce("band", graded=True)
        part.load(X.assign(band=y)[assigned == fold], name="held")
        right += part.evaluate(theory).right
    assert answer.right == right == sum(row[value] for value, row in answer.confusion.items())
    assert answer.classes["low"]["recall"] == answer.confusion["low"]["low"] / (y == "low").sum()
    assert "precision" in str(engine.why())
    rule = engine.workspace.theories["t"].rules[0]
    engine.run("adopt t")
    assert engine.entails(rule.head.formula, rule.condition).holds


@pytest.mark.parametrize("target", ["band", "band = mid"])
def test_a_graded_dialogue_stands_on_pooled_counts(target):
    (X, y, _), engine = noisy(3000), abslogic.Engine()
    for name, part in [
        *zip("abc", np.array_split(np.arange(3000), 3)),
        ("pooled", np.arange(3000)),
    ]:
        engine.load(X.assign(band=y).iloc[part], name=name)
    answer = engine.dialogue(target, list("abc"), graded=True, support=5)
    for rule in answer.rules:
        pooled = engine.covers(rule)
        assert (rule.covers, rule.wrong) == (pooled.positives + pooled.negatives, pooled.negatives)
    assert min(message.rule.covers for message in answer.messages) >= 5
    assert (
        engine.evaluate(answer).accuracy
        > engine.evaluate(engine.induce(target, graded=True)).accuracy - 0.01
    )


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_accepts_it():
    assert {result["status"] for result in check_estimator(RuleClassifier())} <= {
        "passed",
        "skipped",
    }


@pytest.mark.parametrize("method", ["graded", "exact"])
def test_the_classifier_keeps_names_takes_knowledge_and_pickles(method):
    X, y, _ = noisy(500)
    options = {"knowledge": "know prime <-> age >= 30 & age <= 50 & owner", "ignore": ["id"]}
    model = pickle.loads(pickle.dumps(RuleClassifier(method, **options).fit(X, y)))
    assert any(
        ("prime", "=", True) in rule.body and rule.head == ("band", "=", "mid")
        for rule in model.rules_
    )
    assert model.rules_ == RuleClassifier(method, **options).fit(X, y).rules_
    predicted, shares = model.predict(X), model.predict_proba(X)
    assert (model.classes_[shares.argmax(axis=1)] == predicted).all()
    assert [model.predict(X[i : i + 1])[0] for i in range(30)] == list(predicted[:30])
    assert (model.predict(pl.from_pandas(X)) == predicted).all()
    assert RuleClassifier(method, **options).fit(pl.from_pandas(X), y).rules_ == model.rules_
    with pytest.raises(ValueError, match="same order"):
        model.predict(pl.from_pandas(X[X.columns[::-1]]))
    assert all(
        rule is None or rule.head.value == value for rule, value in zip(model.explain(X), predicted)
    )


@pytest.mark.parametrize(
    ("concept", "rules"),
    [
        ("x < 0.1 | n > 70 & flag", 2),
        ("x > 0.3 & z > 0.6", 1),
        ("n = 37", 1),
        ("x > 0.5 & x < 0.51 | z < 0.02", 2),
    ],
)
def test_exact_rules_find_a_threshold_that_lies_between_the_first_cuts(concept, rules):
    chance, size = np.random.default_rng(1), 60_000
    cells = {
        "x": chance.random(size),
        "z": chance.random(size),
        "n": chance.integers(100, size=size),
    }
    rows = pd.DataFrame(cells | {"flag": chance.random(size) < 0.5, "noise": chance.random(size)})
    engine = abslogic.Engine()
    engine.load(rows.assign(y=rows.eval(concept.replace("=", "=="))))
    answer = engine.induce("y")
    assert (len(answer.rules), answer.uncovered) == (rules, 0)


@pytest.mark.parametrize("seed", range(20))
def test_rules_lists_every_most_general_box(seed):
    chance, engine = random.Random(seed), abslogic.Engine()
    rows = [
        (x, chance.randrange(9), chance.random() < 0.5, chance.random() < 0.6) for x in range(11)
    ]
    rows += [
        (chance.randrange(11), z, chance.random() < 0.5, chance.random() < 0.6) for z in range(9)
    ]
    engine.load(dict(zip("xzpc", zip(*rows))))
    spans = lambda top: [set(range(a, b + 1)) for a in range(top) for b in range(a, top)]  # noqa: E731
    boxes = [
        box
        for box in itertools.product(spans(11), spans(9), [{True}, {False}, {True, False}])
        if {c for x, z, p, c in rows if x in box[0] and z in box[1] and p in box[2]} == {True}
    ]
    widest = [b for b in boxes if not any(o != b and all(map(set.issubset, b, o)) for o in boxes)]

    def box_of(rule):
        return tuple(
            {v for v in values if all(OPERATORS[o](v, w) for c, o, w in rule.body if c == name)}
            for name, values in zip("xzp", (range(11), range(9), (False, True)))
        )

    answer = engine.rules("c", limit=999)
    found = list(map(box_of, answer.rules))
    assert answer.complete and len(found) == len(widest) and all(box in found for box in widest)


def test_rules_are_the_most_general_also_where_not_every_value_is_tried(monkeypatch):
    monkeypatch.setattr("abslogic.induction.listing._MOST_CELLS", 0)
    engine, numbers = abslogic.Engine(), np.arange(5000)
    engine.load({"n": numbers, "c": (numbers > 1234) & (numbers < 3457)})
    answer = engine.rules("c")
    assert [(rule.text, rule.covers) for rule in answer.rules] == [
        ("n > 1234.5 & n <= 3456.5 -> c", 2222)
    ]
    assert "not every value" in str(answer)
