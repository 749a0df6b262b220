"""Scorecards, against plain loops over rows and against the programs that they are exported as."""

import json
import pickle
import re
import shutil
import sqlite3
import subprocess
from itertools import product
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.utils.estimator_checks import check_estimator

import abslogic
from abslogic import RuleClassifier
from abslogic.formula import Missing, Not
from abslogic.formula.rewrite import literal
from abslogic.formula.values import OPERATORS
from abslogic.induction.changes import ChangeSearch


def loans(seed, size=600, classes=2):
    """A table with unknown cells, in which a missing debt is itself a risk."""
    chance = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": chance.integers(18, 80, size).astype(float),
            "debt": chance.integers(0, 10, size).astype(float),
            "home": chance.choice(["own", "rent", "it's other"], size),
            "late": chance.random(size) < 0.3,
        }
    )
    frame.loc[chance.random(size) < 0.2, "debt"] = np.nan
    risk = (
        (50 - frame.age) / 20
        + frame.debt.fillna(14) / 4
        + 2 * (frame.late & (frame.home == "rent"))
    )
    risk += chance.logistic(size=size)
    frame.loc[chance.random(size) < 0.1, "age"] = np.nan
    cuts = [3] if classes == 2 else [1, 3]
    return frame.assign(status=np.array(["good", "bad", "lost"])[np.searchsorted(cuts, risk)])


def truth(part, row):
    if isinstance(part, Not):
        return not truth(part.parts[0], row)
    if isinstance(part, Missing):
        return pd.isna(row[part.name])
    cell = row[part.column]
    return None if pd.isna(cell) else bool(OPERATORS[part.operator](cell, part.value))


def by_hand(card, row):
    """Each class's points and probability."""
    points = dict(zip(card.classes, card.bases))
    for rule in card:
        truths = [truth(part, row) for part in rule.body]
        if False not in truths:
            points[rule.head.value] += rule.expected if None in truths else rule.points
    odds = {value: 2 ** (score / 10) for value, score in points.items()}
    points = {value: round(score, 2) for value, score in points.items()}
    return points, {value: share / sum(odds.values()) for value, share in odds.items()}


def case(row):
    return [literal(k, "=", v) for k, v in row.items() if k != "status" and not pd.isna(v)]


def in_prolog(rows):
    def term(cell):
        return json.dumps(cell).replace("'", "\\'").replace('"', "'")

    cases = [", ".join(f"{k} = {term(v)}" for k, v in r.items() if not pd.isna(v)) for r in rows]
    Path("cases.pl").write_text("".join(f"case([{text}]).\n" for text in cases))
    goal = "forall(case(C), (predict(C, V, P, _), predict(C, V), writeln(V), writeln(P)))"
    command = ["swipl", "-g", goal, "-t", "halt", "card.pl", "cases.pl"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert not result.stderr
    return result.stdout.split()[::2], [float(word) for word in result.stdout.split()[1::2]]


@pytest.mark.parametrize(("classes", "memory"), [(2, None), (3, None), (2, 8e-6), (3, 8e-6)])
def test_a_loop_a_table_one_case_a_save_and_the_programs_agree(classes, memory, write):
    frame = loans(classes, classes=classes)
    frame.to_csv("t.csv", index=False)
    engine, rows = abslogic.Engine(memory=memory), frame.to_dict("records")
    engine.run('load "t.csv"\ninduce status scored as card' + " cost 3" * (classes == 2))
    card = engine.workspace.theories["card"]
    assert any("debt is missing" in rule.text for rule in card)
    points, shares = zip(*[by_hand(card, row) for row in rows])
    cutoffs = dict(zip(card.classes, card.cutoffs))
    values = [max(row, key=lambda value: row[value] - cutoffs[value]) for row in points]
    chances = pytest.approx([row[value] for row, value in zip(shares, values)])

    scored = engine.predict("card", on="t")
    assert (scored.values, scored.probabilities) == (values, chances)
    assert scored.points == [row["bad" if classes == 2 else v] for row, v in zip(points, values)]
    for row, value, share in list(zip(rows, values, shares))[:25]:
        answer = engine.predict("card", case(row))
        assert (answer.value, answer.probabilities) == (value, pytest.approx(share))
        assert ("expected" in str(answer)) == bool(answer.unjudged)

    engine.run(
        'export card "card.sql"\nexport card "card.pl"\nexport card "card.abl"\nsave "s.abl"'
    )
    for script in 'include "s.abl"', 'include "card.abl"\nload "t.csv"':
        reopened = abslogic.Engine()
        reopened.run(script)
        assert reopened.workspace.theories["card"] == card
    lite, duck = sqlite3.connect(":memory:"), duckdb.connect()
    frame.to_sql("t", lite, index=False)
    duck.register("t", frame)
    for database in lite, duck:
        results = database.execute(Path("card.sql").read_text("utf-8")).fetchall()
        reasons, probabilities, predictions = map(list, list(zip(*results))[-3:])
        assert (predictions, probabilities) == (values, chances)
        assert reasons == scored.to_arrow()["rule"].to_pylist()
    if shutil.which("swipl"):
        assert in_prolog(rows) == (values, chances)

    labels = sorted(card.classes)
    given = np.array([[row[value] for value in labels] for row in shares])
    figures = engine.evaluate("card")
    areas = [roc_auc_score(frame.status == v, given[:, i].round(12)) for i, v in enumerate(labels)]
    assert figures.auc == pytest.approx(np.mean(areas))
    assert figures.log_loss == pytest.approx(log_loss(frame.status, given))
    assert figures.right == (frame.status == values).sum()


def test_counts_and_expected_points_are_those_of_the_rows():
    frame, engine = loans(1), abslogic.Engine()
    engine.load(frame)
    answer = engine.induce("status", scored=True, cost=5)
    assert answer.to_dict()["base"] == answer.theory.bases[0]
    for rule, fields in zip(answer.rules, answer.to_dict()["rules"]):
        truths = [[truth(part, row) for part in rule.body] for row in frame.to_dict("records")]
        covered = np.array([all(row) for row in truths])
        judged = covered.sum() + sum(False in row for row in truths)
        assert (rule.covers, rule.wrong) == (
            covered.sum(),
            (covered & (frame.status != "bad")).sum(),
        )
        assert rule.expected == pytest.approx(rule.points * covered.sum() / judged, abs=0.0051)
        assert type(fields["points"]) is int and fields["points"]


def test_the_probabilities_are_calibrated_on_new_rows_whatever_the_costs():
    learned, new = loans(2, 4000), loans(3, 20_000)
    plain, weighted = (
        RuleClassifier("scored", class_weight=weights).fit(learned.iloc[:, :-1], learned.status)
        for weights in (None, {"bad": 9})
    )
    given = plain.predict_proba(new.iloc[:, :-1])[:, 0]
    for band in np.array_split(given.argsort(), 5):
        assert given[band].mean() == pytest.approx(
            (new.status == "bad").iloc[band].mean(), abs=0.04
        )
    assert weighted.predict_proba(new.iloc[:, :-1])[:, 0] == pytest.approx(given)
    flagged = weighted.predict(new.iloc[:, :-1]) == "bad"
    assert given[flagged].min() == pytest.approx(0.1, abs=0.01) and given[~flagged].max() < 0.11


def test_a_sampled_table_keeps_its_base_rate(monkeypatch):
    monkeypatch.setattr("abslogic.induction.training.SAMPLE", 1500)
    chance = np.random.default_rng(0)
    X = chance.random((40_000, 2))
    y = chance.random(len(X)) < 0.01 + 0.1 * (X[:, 0] > 0.8)
    given = RuleClassifier("scored").fit(X, y).predict_proba(X)[:, 1]
    assert given.mean() == pytest.approx(y.mean(), rel=0.15)


@pytest.mark.parametrize("seed", range(4))
def test_a_clear_concept_gets_one_rule(seed):
    chance = np.random.default_rng(seed)
    X = pd.DataFrame(chance.random((3000, 6)).round(2), columns=list("abcdeg"))
    model = RuleClassifier("scored").fit(X, (X.a > 0.5) & (X.b > 0.3))
    assert [{part.column for part in rule.body} for rule in model.rules_] == [{"a", "b"}]


def test_a_rare_class_gets_its_rule_and_says_what_to_try(shared):
    engine = abslogic.Engine()
    engine.load(shared / "faults" / "files" / "rare_class.csv")
    answer = engine.induce("fraud", scored=True)
    ((test,),) = [rule.body for rule in answer.rules]
    assert test[:2] == ("u", ">") and test.value == pytest.approx(0.9, abs=0.01)
    assert "with cost" in str(answer)


def test_no_rules_say_why():
    engine = abslogic.Engine()
    engine.load({"a": [True, False] * 50, "y": [True, True, False, False] * 25})
    assert "no column tells the classes apart" in str(engine.induce("y", scored=True))
    engine.table("same", where="y")
    assert "all the rows are of one class" in str(engine.induce("y", scored=True))


@pytest.mark.parametrize("seed", range(6))
def test_the_score_never_falls_with_a_rising_column(seed):
    chance = np.random.default_rng(seed)
    X = pd.DataFrame(chance.integers(0, 12, (1500, 3)), columns=["a", "b", "c"])
    y = (
        np.sin(X.a) + X.a / 4 - np.cos(X.b) * (X.c > 5) - X.b / 5 + chance.logistic(size=1500) / 2
        > 0.5
    )
    grid = pd.DataFrame(product(range(12), range(12), [*range(12), None]), columns=X.columns)

    def steps(**options):
        model = RuleClassifier("scored", knowledge="know mid <-> a > 3 & a < 7", **options)
        given = model.fit(X, y).predict_proba(grid)[:, 1].reshape(12, 12, 13)
        return np.diff(given, axis=0), np.diff(given, axis=1)

    with_a, with_b = steps(rising="a", falling=["b"], positive=True)
    assert with_a.min() > -1e-12 < with_a.max() - 0.01 and with_b.max() < 1e-12
    assert steps()[0].min() < -0.01


def test_limits_derived_attributes_and_rules_to_start_from():
    frame, engine = loans(4, 2000), abslogic.Engine()
    engine.load(frame)
    engine.know("stretched <-> late & home = rent")
    short = engine.induce("status", scored=True, max_rules=4, max_literals=1)
    assert len(short.rules) == 4 and {len(rule.body) for rule in short.rules} == {1}
    assert "stretched" in str(short) and "age" in str(short)
    assert "age" not in str(engine.induce("status", scored=True, ignore=["age"]))
    assert "!=" not in str(engine.induce("status", scored=True, unequal=False))
    built = engine.induce("status", scored=True, start=["home = own -> status = bad"], max_rules=2)
    assert len(built.rules) == 2 and "home = own -> status = bad" in map(str, built.rules)
    assert engine.induce("status = bad", scored=True, min_confidence=0.2).cutoff == -20
    assert str(engine.induce("status = good", scored=True).rules[0].head) == "status = good"
    assert engine.evaluate(short, folds=3).auc > 0.7


def test_weights_count_as_rows_and_fractions_as_shares():
    frame = loans(5)
    X, y = frame.iloc[:, :-1], frame.status
    plain = RuleClassifier("scored").fit(X, y).predict_proba(X)
    tiny = RuleClassifier("scored").fit(X, y, np.full(len(X), 1 / 1024))
    assert tiny.predict_proba(X) == pytest.approx(plain)
    weights = np.where(y == "bad", 3, 1)
    given = RuleClassifier("scored", positive="bad").fit(X, y, weights).predict_proba(X)[:, 0]
    assert np.average(given, weights=weights) == pytest.approx(
        np.average(y == "bad", weights=weights), abs=0.01
    )


DOMAINS = {"a": [False, True], "n": [0, 1, 2, 3], "hue": ["red", "blue", "tan"]}
TESTS = ["a", "~a & n > 1", "n > 0", "n > 2", "hue = red", "hue != blue & n <= 1", "a & hue = tan"]


def random_card(seed):
    chance, engine = np.random.default_rng(seed), abslogic.Engine()
    engine.run("declare n: whole from 0 to 3\ndeclare hue: {red, blue, tan}")
    if seed % 2:
        heads = ["grade = x", "grade = y", "grade = z"]
        engine.theory("card", "grade", classes=["x", "y", "z"], base=[0, 1, -1], cutoff=[1, 0, 0])
    else:
        heads = ["grade"]
        engine.theory("card", "grade", base=-1, cutoff=int(chance.integers(-2, 3)))
    for test in TESTS:
        engine.rule("card", f"{test} -> {chance.choice(heads)}", points=int(chance.integers(-4, 5)))
    cases = [case(dict(zip(DOMAINS, cells))) for cells in product(*DOMAINS.values())]
    return engine, cases, [engine.predict("card", cells) for cells in cases]


@pytest.mark.parametrize("seed", range(8))
def test_an_adopted_card_entails_just_what_it_predicts(seed):
    engine, cases, answers = random_card(seed)
    card = engine.workspace.theories["card"]
    engine.adopt("card")
    for given in "a", "n > 1", "hue = red & n <= 2", "~a & n = 0 & hue = tan":
        values = {r.value for c, r in zip(cases, answers) if engine.entails(given, given=c).holds}
        for value in card.classes:
            assert engine.entails(card.claim(value), given=given).holds == (values == {value})
            assert engine.entails(~card.claim(value), given=given).holds == (value not in values)


def test_an_adopted_card_scores_empty_cells_as_predict_does():
    frame, engine = loans(2).drop(columns="age"), abslogic.Engine()
    engine.load(frame, name="t")
    engine.induce("status", scored=True, name="card")
    expected = engine.predict("card", on="t").points
    assert "~(debt is missing)" in engine.adopt("card").text
    for row, points in list(zip(frame.to_dict("records"), expected))[:30]:
        gap = Missing("debt") if pd.isna(row["debt"]) else ~Missing("debt")
        assert engine.entails(f"card_points = {points}", given=[*case(row), gap]).holds
    with pytest.raises(abslogic.Error, match="gets these rows wrong"):
        engine.prob("late")


@pytest.mark.parametrize("seed", range(4))
def test_the_changes_to_a_case_are_the_fewest(seed):
    _, cases, answers = random_card(seed)
    for cells, answer in list(zip(cases, answers))[::5]:
        others = [c for c, other in zip(cases, answers) if other.value != answer.value]
        distances = [sum(a != b for a, b in zip(cells, other)) for other in others]
        changes = ChangeSearch(answer.predictor, cells, answer.value).run()
        assert (changes and len(changes.replaced)) == min(distances, default=None)


def test_the_knowledge_decides_before_the_points(write):
    engine = abslogic.Engine()
    engine.load({"a": [True, False, None], "b": [True, True, False]}, name="t")
    engine.run("know ok <-> a & b\ntheory card for ok base 10\nrule card: b -> ok points 5")
    scored = engine.predict("card", on="t")
    assert (scored.values, scored.probabilities) == ([True, False, False], [1, 1, 1])
    engine.export("card", "card.sql")
    duck = duckdb.connect()
    duck.register("t", engine.to_frame("t"))
    results = duck.execute(Path("card.sql").read_text()).fetchall()
    assert [row[-3:] for row in results] == [("known ok", 1, True), *[("known ~ok", 1, False)] * 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("induce status scored graded", "graded or scored, not both"),
        ("induce status graded rising age", "only a score"),
        ("induce status scored rising age", "there are 3 classes"),
        ("induce status = bad scored rising home", "home is text"),
        ("induce status = bad scored rising aeg", "no column aeg"),
        ("induce status = bad scored rising age falling age", "both rising and falling"),
        ("induce status scored min confidence 0.3", "one score"),
        ("induce status = nobody scored", "nobody"),
        ("theory c for late base 1.5", "must be whole"),
        ("theory c for late base 1, 2", "takes 1 number"),
        ("theory c for status classes bad, bad base 1", "each named once"),
        ("theory c for late base 1\nrule c: age > 3 -> late", "has points"),
        ("theory c for late base 1\nrule c: age > 3 -> ~late points 2", "count against"),
        (
            "theory c for late base 1\nrule c: age > 3 -> late points 2 expected 3",
            "between 0 and 2",
        ),
        ("theory c for late\nrule c: age > 3 -> late points 2", "only the rules of a scored"),
        ("theory c for late base 1\narguments from c", "none is an argument"),
    ],
)
def test_what_makes_no_sense_is_refused(text, message):
    engine = abslogic.Engine()
    engine.load(loans(0, 100, classes=3))
    with pytest.raises(abslogic.Error, match=message):
        engine.run(text)


@pytest.mark.parametrize("classes", [2, 3])
def test_every_answer_is_shown_drawn_and_pickled(classes, write):
    engine = abslogic.Engine()
    engine.load(loans(0, classes=classes), name="t")
    learned = engine.induce("status", scored=True)
    for answer in learned, engine.predict(learned, "age = 30"), engine.predict(learned, on="t"):
        assert "points" in engine.why(answer).text and len(answer.to_frame())
        assert pickle.loads(pickle.dumps(answer)).to_dict() == json.loads(
            json.dumps(answer.to_dict())
        )
        engine.plot("p.svg", answer)
        assert "<svg" in Path("p.svg").read_text("utf-8") and answer._repr_html_()
    engine.export(learned, "card.json")
    assert json.loads(Path("card.json").read_text())["base"] == learned.base


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_accepts_it():
    results = check_estimator(RuleClassifier("scored"), on_fail=None)
    assert [result["check_name"] for result in results if result["status"] == "failed"] == []


def test_a_card_spells_weights_briefly():
    engine = abslogic.Engine()
    engine.load({"a": [True, False] * 25, "y": [True, False] * 25, "w": [0.5] * 50}, weight="w")
    assert "# 12.5 of 12.5 by weight (1.000)" in str(engine.induce("y", scored=True))


def test_the_advice_for_a_cutoff_that_no_row_reaches_works():
    engine = abslogic.Engine()
    engine.load(loans(0), name="t")
    text = str(engine.induce("status = bad", scored=True, max_rules=1, min_confidence=0.99))
    cost = int(re.search(r"with cost (\d+) and no min confidence", text)[1])
    advised = engine.induce("status = bad", scored=True, max_rules=1, cost=cost)
    assert any(engine.predict(advised, on="t").values)


def test_classes_with_no_rule_take_a_line_each():
    engine = abslogic.Engine()
    engine.run("theory c for y classes a, b, d base 1, -2, 3\nrule c: p -> y = b points 5")
    assert str(engine.show("c")).splitlines()[:-1] == [
        "points for y = b",
        "  -2  base",
        "  +5  p",
        "points for each class that has no rule",
        "  +1  y = a",
        "  +3  y = d",
    ]


def test_the_score_keeps_its_direction_along_a_declared_order():
    chance, sizes = np.random.default_rng(0), ["xs", "s", "m", "l", "xl"]
    ranks, engine = chance.integers(0, 5, 3000), abslogic.Engine()
    odds = np.array([-2, 0, -1, 1, 2])[ranks]
    engine.run(f"declare size: {{{' < '.join(sizes)}}}")
    engine.load({"size": np.array(sizes)[ranks], "y": odds + chance.logistic(size=3000) > 0})

    def steps(**options):
        card = engine.induce("y", scored=True, **options)
        return np.diff([engine.predict(card, f"size = {size}").points for size in sizes]), card

    assert steps()[0].min() < 0 and not steps(falling="size")[0].any()
    rises, card = steps(rising="size")
    assert rises.min() == 0 and rises.sum() == pytest.approx(40 / np.log(2), rel=0.15)
    assert steps(rising="size", start=card.rules)[0].min() == 0


def test_columns_can_be_given_by_position_and_three_rows_give_no_rules():
    X = np.arange(200).reshape(100, 2) % 17
    assert (
        not RuleClassifier("scored", rising=[0], ignore=1, positive=True).fit(X, X[:, 0] < 5).rules_
    )
    with pytest.raises(abslogic.Error, match="no column"):
        RuleClassifier("scored", rising=[2]).fit(X, X[:, 0] < 5)
    assert not RuleClassifier("scored").fit(X[:3], [0, 1, 0]).rules_
    assert not RuleClassifier("scored").fit(X[:3], [0, 1, 1]).rules_
