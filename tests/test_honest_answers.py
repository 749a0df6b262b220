"""An answer says what it left out, what it could not judge and what it weighed."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

import abslogic

PENGUINS = ROOT / "examples" / "penguins.csv"


def engine_with(table, **options):
    engine = abslogic.Engine()
    engine.load(table, **options)
    return engine


def test_only_rows_that_would_have_counted_are_left_out():
    table = {"t": [1, 2, 3, 4], "g": list("aabb"), "y": [True, False, None, True]}
    engine = engine_with(table, time="t")
    assert engine.prob("y", "g = a").skipped == engine.distribution("y", "g = a").skipped == 0
    assert "left out" not in str(engine.prob("y", "g = a"))
    assert engine.prob("y", "g = b").skipped == engine.prob("y", "g = a", mu=0.9).skipped == 1
    assert [engine.path("y", 1, 1, f"g = {g} @1").skipped for g in "ab"] == [0, 1]


@pytest.mark.parametrize(
    ("evidence", "parts"),
    [
        ("a, t, ~a", "a; ~a"),
        ("n > 5, n < 2", "n > 5; n < 2"),
        ("a@1, ~a@1", "a@1; ~a@1"),
        ("b, n = 1", "link; b; n = 1"),
    ],
)
@pytest.mark.parametrize("mu", [None, 1, 0.9])
def test_evidence_that_contradicts_itself_is_named(evidence, parts, mu):
    engine = engine_with({"a": [True, False], "t": [True, True], "n": [1, 9]}, time="n")
    engine.know("b <-> n > 3", label="link")
    outcome = "t@1" if "@" in evidence else "t"
    assert f"contradict each other: {parts}" in str(engine.prob(outcome, evidence, mu))


def test_an_answer_says_that_mu_blurs_the_outcome():
    engine = engine_with({"a": [True, True, False], "y": [True, True, False]})
    share = engine.distribution("y", "a", 0.9).exact["true"]
    assert re.search(f"also blurs the outcome.* {share}", str(engine.prob("y", "a", 0.9)))


def test_rows_and_weight_are_told_apart_and_rounded():
    weights = [0.000001] * 12 + [1 / 9] * 30
    table = {"a": [True] * 12 + [False] * 30, "y": [True] * 12 + [True, False, False] * 10}
    engine = engine_with(table | {"w": weights}, weight="w")
    assert str(engine.prob("y", "a")) == "1, from 12 rows of total weight 0.000012"
    assert str(engine.why()).endswith("... and 2 more rows")
    script = "induce y graded as t\nwhy\nevaluate t\ncovers ~a -> y\ndistribution y\nwhy"
    text = "\n".join(map(str, engine.run(script)))
    assert not re.search(r"\d(\.|e-)\d+ (more )?(row|pos|neg)|\.\d{7,} (wrong|right)", text)
    assert "2.22222 right of rows of total weight 3.33335" in text


def test_a_default_is_not_passed_off_as_decided():
    engine = abslogic.Engine()
    engine.run(
        "know old <-> age > 60\ntheory t for ill default false\n"
        "rule t: old & smoker -> ill covers 9 wrong 1\nrule t: fit -> ~ill covers 9 wrong 2"
    )
    answer = engine.predict("t", "smoker")
    assert (answer.decided, answer.needs, len(answer.unjudged)) == (False, ["age"], 1)
    assert str(answer).startswith("undecided: 1 rule cannot be judged without age\n  old & smoker")
    assert "may change with age" in str(engine.predict("t", "smoker, fit"))
    assert all(engine.predict("t", case).decided for case in ("~smoker", "smoker, age = 70"))


def test_theories_and_answers_pickle_without_their_rows():
    engine = engine_with(PENGUINS)
    script = """know heavy <-> body_mass_g >= 4500
    entails heavy given body_mass_g > 5000\nsatisfiable false\ndiagnose\nprob heavy\nwhy
    distribution sex mu symbolic\nderivable heavy -> sex = male\ninduce species as t\nevaluate t
    predict t given island = Dream\nargument a: heavy -> big\nstatus\nnormalize cnf a | b & c"""
    for answer in engine.run(script):
        data = pickle.dumps(answer)
        copy = pickle.loads(pickle.dumps(pickle.loads(data)))
        assert (copy.to_dict(), str(copy), bool(copy)) == (
            answer.to_dict(),
            str(answer),
            bool(answer),
        )
        assert len(data) < 20_000
    theory = pickle.loads(pickle.dumps(engine.induce("species"))).theory
    assert engine.evaluate(theory, folds=3).accuracy > 0.9


def test_a_label_cannot_send_codes_to_the_terminal(write, cli):
    write("t.csv", 'id,a,y\n"\x1b[31m\x9b\n\x07",1,0\nb,1,1\n')
    script = (
        'load "t.csv" id id\nderivable a -> y\nwhy\nconsistent y\ninduce y\nwhy\ndistribution id'
    )
    for options in [], ["--json"]:
        result = cli("run", *options, "-c", script + "\nknow y\nprob a")
        assert (result.out + result.err).replace("\n", "").isprintable()


def test_exact_rules_do_not_name_rows_one_by_one():
    y = np.random.default_rng(0).random(2000) < 0.5
    engine = engine_with({"name": [f"p{i}" for i in range(2000)], "y": y, "z": y})
    assert len(engine.induce("y").rules) == 1
    with pytest.raises(abslogic.Error, match="one by one") as caught:
        engine.induce("y", ignore=["z"])
    assert "id name" in caught.value.hint


@pytest.mark.parametrize(
    "spoil",
    [lambda d: d.assign(species=d.species.str.lower()), lambda d: d.rename(columns={"sex": "Sex"})],
)
def test_parties_that_spell_a_word_differently_are_asked(spoil):
    birds = pd.read_csv(PENGUINS)
    engine = engine_with(spoil(birds[::2]), name="a")
    engine.load(birds[1::2], name="b")
    with pytest.raises(abslogic.Error, match=r"a has the .*, and b has"):
        engine.dialogue("species", ["a", "b"])


def test_hints_about_tables_name_the_real_cause():
    with pytest.raises(abslogic.Error, match="same who too"):
        engine_with({"t": [1, 1], "who": ["a", "a"]}, time="t", sequence="who")
    with pytest.raises(abslogic.Error, match="text c"):
        engine_with({"c": range(300), "a": [True] * 300}).induce("c")
    engine = engine_with(PENGUINS)
    engine.induce("species", graded=True, name="birds")
    with pytest.warns(abslogic.Caution, match="exceptions"):
        engine.adopt("birds")
    with pytest.raises(abslogic.Error, match="arguments from birds") as caught:
        engine.prob("sex = male")
    assert "drop" not in caught.value.hint


def test_a_tie_between_two_classes_never_gives_a_third():
    engine = engine_with({"p": [True], "q": [True], "y": ["a"]})
    engine.run("theory t for y default c\nrule t: p -> y = a\nrule t: q -> y = b")
    assert (engine.predict("t", "q, p").value, engine.evaluate("t").accuracy) == ("a", 1)
