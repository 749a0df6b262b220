"""A case's prediction depends on its values alone: not on its batch, nor on a unit or a dtype."""

import pickle
import warnings
from datetime import timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

import abslogic
from abslogic import AbstractionClassifier, Caution, DataError, RuleClassifier

pytestmark = pytest.mark.filterwarnings("error")
both = pytest.mark.parametrize("estimator", [RuleClassifier, AbstractionClassifier])

STEPS = np.arange(48)
Y = STEPS >= 24
DAYS = pd.Series(pd.date_range("2024-01-01", periods=48, freq="5D"))
HOURS = pd.Series(pd.to_timedelta(STEPS, unit="h"))
ZONED = (DAYS[0] + HOURS).dt.tz_localize("Asia/Tokyo")
PRICES = pd.Series(STEPS * 100.0 + 0.5 * (STEPS % 5 == 0))
GERMAN = [f"{p:,.1f}".removesuffix(".0").translate(str.maketrans(",.", ".,")) for p in PRICES]
TENTHS = pd.Series(STEPS / 10)

# The column in fit, and other forms of the same cells.
FORMS = {
    "month first": [DAYS.dt.strftime("%m/%d/%Y"), DAYS, DAYS.dt.date, DAYS.astype(str)],
    "day first": [DAYS.dt.strftime("%d/%m/%Y"), DAYS.dt.strftime("%d.%m.%Y").astype("category")],
    "dates": [DAYS, DAYS.astype("datetime64[s]"), DAYS.dt.strftime("%d %b %Y")],
    "zones": [ZONED, ZONED.dt.tz_convert("UTC"), ZONED.astype(str), ZONED.astype(object)],
    "offsets": [ZONED.astype(str), ZONED],
    "decimal commas": [GERMAN, PRICES, [*GERMAN[:9], *PRICES[9:]]],
    "durations": [HOURS, HOURS.astype("timedelta64[ms]"), HOURS.astype("category")],
    "floats": [TENTHS, TENTHS.astype("float32"), TENTHS.astype(str), TENTHS.astype("Float64")],
    "flags": [Y, Y.astype(int), Y.astype(float), np.where(Y, "Yes", "no"), [0, *Y[1:].tolist()]],
    "words": [np.where(Y, "y", "n"), Y],
    "codes": [["02"] * 24 + ["more"] * 24, [2] * 12 + [2.0] * 12 + ["more"] * 24],
}


def frame(cells):
    return pd.DataFrame({"c": cells})


@both
@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_in_a_batch_and_alone(estimator, name):
    training = frame(FORMS[name][0])
    model = pickle.loads(pickle.dumps(estimator().fit(training, Y)))
    expected = model.predict_proba(training)
    assert model.predict(training).tolist() == Y.tolist()
    for X in map(frame, FORMS[name]):
        np.testing.assert_array_equal(model.predict_proba(X), expected)
        for row in range(0, 48, 3):
            np.testing.assert_array_equal(model.predict_proba(X[row : row + 1])[0], expected[row])


@both
def test_durations_are_ordered(estimator):
    model = estimator().fit(frame(HOURS), Y)
    assert model.score(frame(HOURS + timedelta(minutes=1)), Y) == 1


@both
def test_a_float32_on_a_cut_is_the_decimal_that_it_shows(estimator):
    model = estimator().fit(np.repeat([[0.2], [0.4]], 24, axis=0), Y)
    cases = np.array([[0.29], [0.3], [0.31]])
    for form in cases, cases.astype("float32"), cases.astype(object):
        assert model.predict(form).tolist() == [False, False, True]


@both
@pytest.mark.parametrize(
    ("cells", "words"),
    [(["01/02/2024", "03/04/2024"], "day first or month"), (["1,200", "3,400"], "decimal mark")],
)
def test_what_is_ambiguous_in_fit_is_refused(estimator, cells, words):
    X = frame(np.repeat(cells, 24))
    with pytest.raises(DataError, match=f"row 1 of c .*{words}"):
        estimator().fit(X, Y)
    assert RuleClassifier(ignore=["c"]).fit(X.assign(n=STEPS), Y).score(X.assign(n=STEPS), Y) == 1
    assert AbstractionClassifier().fit(X.astype("category"), Y).score(X, Y) == 1


@both
@pytest.mark.parametrize(
    ("training", "cells", "words"),
    [
        (DAYS, ["13/02/2024", "01/02/2024"], "day first or month"),
        (DAYS, [None, 5], "no date"),
        (FORMS["month first"][0], ["01/02/2024", "13/02/2024", "14/02/2024"], "order"),
        (PRICES, ["1,5", "1,200"], "decimal mark"),
        (GERMAN, ["1.200", "1.5"], "no number"),
    ],
)
def test_what_fit_does_not_settle_is_refused(estimator, training, cells, words):
    with pytest.raises(DataError, match=f"row 2 of c .*{words}"):
        estimator().fit(frame(training), Y).predict(frame(cells))


@both
def test_doubtful_text_is_pointed_out(estimator):
    with pytest.warns(Caution, match='"male".*taken as text'):
        estimator().fit(frame(["male"] + ["Male"] * 23 + ["Female"] * 24), Y)


@both
@pytest.mark.parametrize("values", [("red", "blue"), ("yes", "no")])
def test_unseen_values_and_columns_are_pointed_out_once(estimator, values):
    model = estimator().fit(frame(np.where(Y, *values)), Y)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.predict(frame([*values, None, "teal"]))
        assert model.predict(frame(values).assign(extra=1)).tolist() == [True, False]
    assert [(w.category, w.filename, str(w.message)) for w in caught] == [
        (Caution, __file__, 'values that were not seen in fit: c has "teal"'),
        (Caution, __file__, "columns that were not seen in fit are left out: extra"),
    ]
    model.predict(frame(pd.Categorical(values, [*values, "unused"])))
    model.predict(frame([np.nan]))


@both
def test_polars_frames_keep_their_names(estimator):
    X = pl.DataFrame({"c": pl.Series(STEPS).cast(pl.Int128), "d": ["x"] * 48})
    model = estimator().fit(X.lazy(), Y)
    assert list(model.feature_names_in_) == ["c", "d"]
    assert model.score(X, Y) == model.score(pd.DataFrame({"c": STEPS, "d": "x"}), Y) == 1


@pytest.mark.parametrize("step", ["7h", "24h", "61h", "1min"])
def test_evidence_on_dates_and_durations_gives_distribution_the_same_answer(step):
    moments = pd.Series(pd.date_range("2024-01-20", periods=48, freq=step))
    X = pd.DataFrame({"at": moments, "text": DAYS.dt.strftime("%d/%m/%Y"), "wait": HOURS})
    y = np.random.default_rng(0).choice(["p", "q"], 48)
    model, engine = AbstractionClassifier(0.8).fit(X, y), abslogic.Engine()
    engine.load(X.assign(y=y))
    cases = pd.concat([X, X.assign(at=moments + timedelta(hours=13))])
    for shares, given in zip(model.predict_proba(cases), model.evidence(cases)):
        values = engine.distribution("y", given, 0.8).values
        assert shares == pytest.approx([values["p"], values["q"]])
    for moment, given in zip(cases["at"], model.evidence(cases)):
        assert engine.entails(given[0], [f"at = {moment:%Y-%m-%dT%H:%M}:01"]).holds


def test_cells_are_completed_in_the_form_that_fit_had():
    X = pd.DataFrame({"n": Y * 5, "word": np.where(Y, "y", "n"), "wait": HOURS[Y * 1].to_numpy()})
    case = pd.DataFrame({"n": [5], "word": [None], "wait": [None]})
    assert AbstractionClassifier().fit(X, Y).complete(case).tolist() == [[5, "y", HOURS[1]]]
