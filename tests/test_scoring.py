"""Scoring tables, the changes that `why` finds, and the figures and folds of `evaluate`."""

import pickle
import random
import sqlite3
from itertools import product
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import TimeSeriesSplit

import abslogic
from abslogic.formula.rewrite import literal
from abslogic.induction.changes import ChangeSearch
from abslogic.induction.folds import folds_of
from abslogic.views.plots import draw, induction, prediction  # noqa: F401


def noisy(seed, size=240, classes=2):
    chance = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": chance.random(size) < 0.5, "n": chance.integers(0, 9, size)})
    frame["hue"] = chance.choice(["red", "blue", "green"], size)
    label = np.where(frame.a & (frame.n > 3), 1, np.where(frame.hue == "red", classes - 1, 0))
    label = np.where(chance.random(size) < 0.15, chance.integers(0, classes, size), label)
    frame["y"] = np.array(["p", "q", "r"])[label] if classes > 2 else label == 1
    return frame


def cases(frame):
    rows = frame.to_dict("records")
    return [[literal(k, "=", v) for k, v in row.items() if not pd.isna(v)] for row in rows]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("memory", [None, 1e-6])
def test_a_table_one_case_a_save_and_sql_agree(classes, memory, write):
    engine, new = abslogic.Engine(memory=memory), noisy(1, 150).drop(columns="y")
    new.loc[::7, "hue"] = None
    new.insert(0, "key", [f"k{n}" for n in range(len(new))])
    new.to_csv("new.csv", index=False)
    noisy(0, classes=classes).to_csv("old.csv", index=False)
    engine.run('load "old.csv"\ninduce y graded as t\nload "new.csv" id key')
    answer = engine.predict("t", on="new")
    assert (engine.workspace.table().table.part_count > 1) == bool(memory)
    frame = answer.to_frame()
    assert frame.key.tolist() == new.key.tolist()
    assert frame.prediction.tolist() == answer.values == pickle.loads(pickle.dumps(answer)).values
    assert frame.probability.tolist() == answer.probabilities
    engine.run('save "all.abl"\nexport t "t.abl"\nexport t "t.sql"')
    for file in "all.abl", "t.abl":
        other = abslogic.Engine()
        other.run(f'include "{file}"')
        for case, row in zip(cases(new.drop(columns="key")[:20]), frame.itertuples()):
            one = other.predict("t", case)
            assert (one.value, one.probability) == (row.prediction, row.probability)
            assert str(one.rule) == row.rule if one.rule else row.rule.startswith("otherwise")
    new.to_sql("new", lite := sqlite3.connect(":memory:"), index=False)
    (duck := duckdb.connect()).execute("create table new as from 'new.csv'")
    for database in lite, duck:
        *_, rules, chances, values = zip(*database.execute(Path("t.sql").read_text()).fetchall())
        assert (list(rules), list(values)) == (frame.rule.tolist(), answer.values)
        assert chances == pytest.approx(answer.probabilities)


@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities_are_smoothed_counts_and_the_figures_are_scikit_learns(classes, write):
    old, new = noisy(2, classes=classes), noisy(3, classes=classes)
    new["w"] = np.random.default_rng(0).integers(0, 8, len(new)) / 2
    model = abslogic.RuleClassifier().fit(old.drop(columns="y"), old.y)
    shares = model.predict_proba(new[["a", "n", "hue"]])
    new.to_csv("new.csv", index=False)
    engine = abslogic.Engine(memory=1e-6)
    engine.run('load "new.csv" weight w')
    assert engine.predict(model.theory_, on="new").probabilities == shares.max(axis=1).tolist()
    uncovered = np.array([rule is None for rule in model.explain(old.drop(columns="y"))])
    counts = [(old.y[uncovered] == c).sum() + (old.y == c).mean() for c in model.classes_]
    by_default = model.predict_proba(old.drop(columns="y"))[uncovered][0]
    assert by_default == pytest.approx(np.array(counts) / (uncovered.sum() + 1))
    engine.export(model.theory_, "t.abl")
    engine.run('include "t.abl"')
    answer, scores = engine.evaluate("t"), shares[:, 1] if classes == 2 else shares
    assert answer.auc == pytest.approx(
        roc_auc_score(new.y, scores, sample_weight=new.w, multi_class="ovr")
    )
    assert answer.log_loss == pytest.approx(log_loss(new.y, shares, sample_weight=new.w))
    assert answer.baseline == pytest.approx(new.groupby("y").w.sum().max() / new.w.sum())
    assert str(answer).startswith("baseline")


def test_knowledge_released_saves_and_a_blank_target():
    engine = abslogic.Engine()
    engine.run(
        "theory t for y default no_one\nrule t: a -> y = me covers 9 wrong 2\nknow b -> y = you"
    )
    engine.load({"a": [True, True, False], "b": [False, True, False], "y": [None] * 3}, name="new")
    answer = engine.predict("t", on="new")
    assert answer.values == ["me", "you", "no_one"]
    assert answer.probabilities == [0.75, 1.0, None]
    assert answer.to_frame().rule.tolist() == [
        "a -> y = me",
        "known y = you",
        "otherwise y = no_one",
    ]


def test_scores_are_in_the_order_of_the_file():
    engine = abslogic.Engine()
    engine.load({"day": [3, 1, 2], "a": [True, False, False]}, name="days", time="day")
    engine.run("theory t for y\nrule t: a -> y")
    answer = engine.predict("t", on="days")
    assert answer.values == answer.to_frame().prediction.tolist() == [True, False, False]
    assert answer.to_frame().row.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    "text",
    [
        "theory t for y classes a, b counts 1 uncovered 0",
        "theory t for y classes a, b counts 1, x uncovered 0, 0",
        "theory t for y classes a, b counts 1, 1 uncovered 2, 0",
        "theory t for y\nrule t: a -> y covers 2 wrong 1 counts 1, 1",
    ],
)
def test_impossible_counts_are_refused(text):
    with pytest.raises(abslogic.Error):
        abslogic.Engine().run(text)


DOMAINS = {"a": [False, True], "b": [False, True], "n": [0, 1, 2], "hue": ["red", "blue", "tan"]}
TESTS = ["a", "~a", "b", "~b", "n > 0", "n <= 1", "hue = red", "hue != blue", "(a xor b)"]
KNOWLEDGE = ["a -> b", "forall x: b(x) -> n(x) > 0", "at most 1 of {a, b, hue = red}", "a + n <= 2"]


@pytest.mark.parametrize("seed", range(24))
def test_the_changes_are_the_fewest(seed):
    chance, engine = random.Random(seed), abslogic.Engine()
    heads = ["y", "~y"] if seed % 2 else ["y = p", "y = q", "y = r"]
    default = chance.choice([None, False if seed % 2 else "p"])
    engine.run("declare n: whole from 0 to 2\ndeclare hue: {red, blue, tan}")
    engine.theory("t", "y", default=default)
    for _ in range(4):
        body = " & ".join(chance.sample(TESTS, chance.randint(1, 3)))
        engine.rule("t", f"{body} -> {chance.choice(heads)}", covers=8, wrong=chance.randrange(2))
    engine.know(KNOWLEDGE[seed // 2 % 4])
    if seed % 3 == 0:
        engine.know(f"{' & '.join(chance.sample(TESTS, 2))} -> {chance.choice(heads)}")
    answers = {}
    for cells in product(*DOMAINS.values()):
        case = [literal(name, "=", cell) for name, cell in zip(DOMAINS, cells)]
        if engine.satisfiable(given=case):
            answers[cells] = engine.predict("t", case)
    for cells in chance.sample(sorted(answers), 3):
        answer = answers[cells]
        others = [c for c, other in answers.items() if other.value not in (None, answer.value)]
        fewest = min((sum(x != y for x, y in zip(cells, c)) for c in others), default=None)
        changes = ChangeSearch(answer.predictor, answer.case, answer.value).run()
        assert (changes and len(changes.replaced)) == fewest
        if changes:
            assert changes.is_fewest and not changes.added
            assert engine.predict("t", changes.case).value not in (None, answer.value)


def test_why_names_the_nearest_rule_under_the_knowledge_of_its_time():
    engine = abslogic.Engine()
    engine.run("theory t for y default false\nrule t: age > 30 & car & home -> y")
    engine.run("rule t: pay is missing & age > 60 & ~car -> y\nknow k: home -> ~young")
    answer = engine.predict("t", "age = 40, car, ~home, young, pay = 3")
    engine.forget("k")
    text = engine.why(answer).text
    assert "it needs home, and the case has ~home" in text
    assert "2 changes" in text and "~young in place of young" in text
    assert "given also home" in engine.why(engine.predict("t", "age = 40, car")).text
    lacking = engine.predict("t", "age = 70, ~car, ~home, pay = 3")
    assert "pay is missing in place of pay = 3" in engine.why(lacking).text


def test_why_knows_that_a_dropped_cell_is_missing():
    engine = abslogic.Engine()
    engine.run("know x is missing -> b\ntheory t for y default false")
    engine.run("rule t: z is missing & (a | z < 2) & x <= 7 -> y")
    text = engine.why(engine.predict("t", "a, ~b, x = 9, z = 1")).text
    assert "2 changes, the fewest possible" in text and "x <= 7 in place of x = 9" in text


def timed(**roles):
    engine, frame = abslogic.Engine(), noisy(4)
    frame["step"], frame["who"] = np.arange(240) % 20, np.arange(240) // 20
    frame["moment"] = np.arange(240)
    engine.load(frame[["a", "n", "hue", "y", *roles.values()]], **roles)
    return engine, engine.workspace.table().table


def test_folds_test_on_later_rows():
    engine, table = timed(time="moment")
    for fold, (learned, tested) in zip(folds_of(table, 3), TimeSeriesSplit(3).split(range(240))):
        assert np.flatnonzero(fold.learned).tolist() == learned.tolist()
        assert np.flatnonzero(fold.tested).tolist() == tested.tolist()
    answer = engine.evaluate(engine.induce("y", graded=True), folds=3)
    assert (answer.rows, answer.apart) == (180, ["time"])


@pytest.mark.parametrize(
    "roles",
    [{"scene": "who"}, {"time": "step", "sequence": "who"}, {"time": "moment", "sequence": "who"}],
)
def test_folds_keep_groups_apart(roles):
    table = timed(**roles)[1]
    who, folds = table.columns["who"].keys(), list(folds_of(table, 4))
    assert len(folds) == 4 and sum(fold.tested for fold in folds).max() == 1
    for fold in folds:
        assert set(who[fold.learned]).isdisjoint(who[fold.tested])
        if "time" in roles:
            times = table.columns[roles["time"]].keys()
            assert times[fold.learned].max() < times[fold.tested].min()


def test_the_figures_of_folds_are_those_of_their_pooled_predictions():
    frame, engine = noisy(5), abslogic.Engine()
    engine.load(frame)
    answer = engine.evaluate(engine.induce("y", graded=True), folds=3)
    dealt, scores = np.random.default_rng(0).permutation(len(frame)) % 3, np.zeros(len(frame))
    for fold in range(3):
        engine.load(frame[dealt != fold], name="old")
        learned = engine.induce("y", graded=True)
        engine.load(frame[dealt == fold], name="new")
        scored = engine.predict(learned, on="new").to_frame()
        scores[dealt == fold] = np.where(
            scored.prediction, scored.probability, 1 - scored.probability
        )
    assert answer.auc == pytest.approx(roc_auc_score(frame.y, scores))
    assert answer.log_loss == pytest.approx(log_loss(frame.y, scores))
    assert answer.rules and "held out" in str(answer.theory) + str(answer)


@pytest.mark.filterwarnings("ignore::abslogic.Caution")
def test_shuffled_folds_warn_of_rules_on_a_date():
    days = pd.date_range("2024-01-01", periods=60)
    engine = abslogic.Engine()
    engine.load(pd.DataFrame({"day": days, "y": days.month == 1}))
    assert "the rules test day" in engine.evaluate(engine.induce("y"), folds=3).warnings[0]


def test_a_rule_shows_its_confidence_on_other_rows():
    engine = abslogic.Engine()
    engine.load({"a": [True, False], "y": [True, False]}, name="old")
    engine.induce("y", name="t")
    assert engine.evaluate("t").rules == []
    engine.load({"a": [True] * 5, "y": [True, False, False, False, None]}, name="new")
    assert engine.evaluate("t").rules == [
        {"text": "a -> y", "covers": 4, "wrong": 3, "confidence": 0.25}
    ]
    assert "on new: 4 rows, confidence 0.250" in str(engine.show("t"))


def test_no_picture_cuts_a_rule_off():
    names = [f"a_rather_long_name_number_{n}" for n in range(9)]
    engine = abslogic.Engine()
    rows = [[n != gap for n in range(9)] + [gap == 9] for gap in range(10)]
    engine.load(pd.DataFrame(rows, columns=[*names, "y"]), name="rows")
    learned = engine.induce("y")
    covers = engine.covers(learned.rules[0].text)
    for answer in (
        learned,
        covers,
        engine.predict(learned, names),
        engine.predict(learned, on="rows"),
    ):
        draw(answer, figure := Figure(layout="constrained"))
        text = " ".join(
            part.get_text() for part in figure.findobj(lambda o: hasattr(o, "get_text"))
        )
        assert all(name in text for name in names) and "..." not in text


def test_a_long_table_is_scored_as_numpy_does_it():
    chance, size = np.random.default_rng(0), 300_001
    x, n = chance.random(size), chance.integers(0, 2**20, size)
    x[::11] = np.nan
    engine = abslogic.Engine()
    engine.load(pd.DataFrame({"x": x, "n": n}), name="new")
    engine.run("theory t for y default false\nrule t: x > 0.7 & n <= 5000.5 -> y")
    engine.run("rule t: x < 0.1 & n != 7 & n >= 900000 -> y")
    expected = (x > 0.7) & (n <= 5000.5) | (x < 0.1) & (n >= 900000)
    assert np.array_equal(engine.predict("t", on="new").to_arrow()["prediction"], expected)


def test_rows_that_a_rule_for_another_value_cannot_judge_are_marked():
    engine = abslogic.Engine()
    engine.run("theory t for y default false\nrule t: a & n > 1 -> y\nrule t: b -> y")
    cells = {"a": [1, 1, 0, None, 1], "n": [2, None, None, 5, None], "b": [0, 0, 0, 0, 1]}
    engine.load(cells, name="new")
    answer = engine.predict("t", on="new")
    assert answer.to_frame()["unjudged"].tolist() == [False, True, False, True, False]
    assert "2 rows marked unjudged: a rule for another value needs a, n" in str(answer)
    engine.load({"a": [1], "n": [0]}, name="thin")
    with pytest.warns(abslogic.errors.Caution, match="thin has no b"):
        assert engine.predict("t", on="thin").unjudged == 1
    with pytest.raises(abslogic.Error, match="by its name"):
        engine.predict("t", on=cells)
