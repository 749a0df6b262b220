"""Private dialogues: the guarantee, the budget, and the server's default."""

import io
import json
import math
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta, norm
from sklearn.metrics import roc_auc_score
from test_serve import TOKEN, thread, token  # noqa: F401

import abslogic
from abslogic.deadline import Deadline
from abslogic.dialogue.private import noise
from abslogic.dialogue.private.ledger import BudgetSpent, Ledger
from abslogic.dialogue.private.queries import UNIT, Query, exact_sums
from abslogic.dialogue.service import Service

DECLARATIONS = """\
declare age: whole from 18 to 90
declare salary: whole from 0 to 200000
declare region: {north, south, east, west}
declare smoker, sick: yes/no
"""


def people(seed, size=3000):
    chance = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": chance.integers(18, 91, size),
            "salary": chance.integers(20_000, 150_000, size),
            "region": chance.choice(["north", "south", "east", "west"], size),
            "smoker": chance.random(size) < 0.3,
        }
    )
    risk = 3 * (frame.age > 60) + 3 * frame.smoker + 2 * (frame.region == "east") - 4
    return frame.assign(sick=risk + chance.logistic(size=size) > 0)


def engine_with(declarations=DECLARATIONS, **tables):
    engine = abslogic.Engine()
    engine.run(declarations)
    for name, frame in tables.items():
        engine.load(frame, name)
    return engine


@contextmanager
def server(*arguments):
    command = [
        sys.executable,
        "-m",
        "abslogic",
        "serve",
        "--port",
        "0",
        "--target",
        "sick",
        *arguments,
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        try:
            said = ""
            while "serving" not in said:
                said += (line := process.stderr.readline().decode())
                assert line, said
            yield re.search(r"http://\S+", said)[0]
        finally:
            process.kill()


def test_it_learns_a_scorecard_that_is_used_like_any_other(write):
    engine = engine_with(a=people(0), b=people(1), new=people(2))
    (answer,) = engine.run("dialogue sick between a, b private as card")
    fields = json.loads(json.dumps(answer.to_dict()))
    assert (fields["epsilon"], fields["delta"]) == (1, 1e-6) and "spent: epsilon 1" in str(answer)
    assert {"smoker", "age", "region"} <= {rule["body"][0][0] for rule in fields["rules"]}
    assert {rule["covers"] for rule in fields["rules"]} == {None}
    new = people(2)
    best = roc_auc_score(new.sick, 3 * (new.age > 60) + 3 * new.smoker + 2 * (new.region == "east"))
    assert engine.evaluate("card", on="new").auc > best - 0.03
    assert "histograms" in engine.why(answer).text and answer._repr_html_()
    engine.plot("p.svg", answer)
    engine.save("s.abl")
    reopened = abslogic.Engine()
    reopened.include("s.abl")
    assert reopened.workspace.theories["card"] == answer.theory
    assert engine.dialogue("sick", ["a", "b"], private=True).noise == answer.noise


@pytest.mark.parametrize("target", ["grade", "verdict", "grade = c", "age > 60", "~smoker"])
def test_any_declared_target(target):
    frame = people(3, 8000).assign(
        grade=lambda rows: np.where(rows.smoker, "a", np.where(rows.age > 60, "b", "c")),
        verdict=lambda rows: np.where(rows.smoker, "stop", "go"),
        born=lambda rows: [date(2020, 1, 1) - timedelta(365 * age) for age in rows.age.tolist()],
    )
    more = "declare grade: {a, b, c, unused}\ndeclare verdict: {go, stop}\n"
    more += "declare born: date from 1920-01-01 to 2010-01-01"
    engine = engine_with(DECLARATIONS + more, a=frame[::2], b=frame[1::2])
    answer = engine.dialogue(target, ["a", "b"], epsilon=10)
    assert engine.evaluate(answer).accuracy > 0.95
    assert target != "verdict" or answer.theory.classes == ("stop", "go")


def test_the_noise_is_that_of_the_stated_epsilon():
    """By Balle and Wang's exact curve for the Gaussian mechanism."""
    for epsilon in 0.1, 1, 10:
        mu = 1 / noise.scale_for(1, 1, epsilon)
        delta = norm.cdf(mu / 2 - epsilon / mu) - math.exp(epsilon) * norm.cdf(
            -mu / 2 - epsilon / mu
        )
        assert 1e-8 < delta <= 1e-6
    assert sum(map(noise.rho_for, [0.01, 0.5, 1, 1.49])) < noise.rho_for(3)


@pytest.mark.parametrize("seed", range(40))
def test_no_query_lets_one_row_move_the_sums_further_than_stated(seed):
    chance = np.random.default_rng(seed)
    classes, size = int(chance.integers(2, 5)), 10.0 ** chance.integers(-3, 9)
    bins = {name: chance.integers(5, size=30) for name in "abc"}
    query = Query(
        1,
        {name: chance.integers(5, size=5).tolist() for name in "abc"[: 1 + seed % 3]},
        (size * chance.normal(size=classes)).tolist() * bool(seed % 4),
        {"b": (size * chance.normal(size=(5, classes))).tolist()},
        10.0 ** chance.integers(-6, 2),
    )
    labels = chance.integers(classes, size=30)
    whole = exact_sums(query, bins, labels, classes)
    for row in range(30):
        rest = {name: np.delete(cells, row) for name, cells in bins.items()}
        moved = whole - exact_sums(query, rest, np.delete(labels, row), classes)
        assert np.linalg.norm(moved) <= query.sensitivity()
    assert len(whole) == query.size(classes)


def empirical_epsilon(epsilon, runs=1500):
    """Bound from below the epsilon that an attacker's best test shows, with and without one row.

    The test's error rates give a bound on Gaussian privacy's mu, and that the epsilon at 1e-6.
    """
    frame, counts = people(0, 20), []
    for rows in frame, frame[1:]:
        party = engine_with(t=rows).party("sick").private()
        cell = 0 if frame.sick[0] else 1
        answers = []
        for _ in range(runs):
            party.reserve(epsilon)
            answers.append(party.measure(Query(1, {"smoker": [0, 0, 0]}))[cell] / UNIT)
        counts.append(np.array(answers))
    middle = (frame.sick == frame.sick[0]).sum() - 0.5
    errors = (counts[0] < middle).sum() + (counts[1] >= middle).sum()
    mu = -2 * norm.ppf(beta.ppf(1 - 1e-5, errors + 1, 2 * runs - errors))  # Clopper and Pearson
    grid = np.arange(0, 60, 0.01)
    deltas = norm.cdf(mu / 2 - grid / mu) - np.exp(grid) * norm.cdf(-mu / 2 - grid / mu)
    return grid[np.argmax(deltas <= 1e-6)] if mu > 0 else 0


def test_an_audit_finds_no_more_than_the_stated_epsilon():
    assert 2 < empirical_epsilon(5) < 5


def test_the_audit_fails_with_half_the_noise(monkeypatch):
    rho = noise.rho_for(5)
    monkeypatch.setattr(noise, "rho_for", lambda epsilon: 4 * rho)
    assert empirical_epsilon(5) > 5


ODD_ROWS = [
    {"age": 500, "salary": -3, "region": "mars", "smoker": True, "sick": True},
    {"age": "old", "salary": "1e999", "region": 7, "smoker": "sometimes", "sick": True},
    {"age": 30.5, "salary": None, "region": None, "smoker": 2, "sick": "perhaps"},
    {"age": "2020-01-01", "salary": 10**40, "region": "North", "smoker": None, "sick": 3},
]


@pytest.mark.parametrize("odd", ODD_ROWS)
def test_an_odd_row_changes_no_other_row_and_nothing_that_is_said(odd, write):
    frame, said, parties = people(0, 40), [], []
    for rows in frame, pd.concat([frame.astype(object), pd.DataFrame([odd], dtype=object)]):
        rows.assign(name=range(len(rows))).to_csv("t.csv", index=False)
        engine = engine_with(DECLARATIONS + "know age > 80 -> sick")
        engine.workspace.keeps_misfits = True  # as `serve` does
        engine.load("t.csv")
        party = engine.private_party("sick", ledger=f"{len(rows)}.ledger")
        service = Service(party.private, Deadline(), io.StringIO())
        calls = [{"call": name} for name in ("introduce", "offer", "holds", "count", "measure")]
        calls += [{"call": "reserve", "epsilon": epsilon} for epsilon in (9.0, 1.0)]
        calls.append({"call": "measure", "query": {"share": 0.1, "cells": {"name": [0]}}})
        requests = [json.dumps({"version": 1, "dialogue": "d"} | call).encode() for call in calls]
        said.append([service.answer(request, "peer") for request in requests])
        parties.append(party)
    assert said[0] == said[1] and not any(b"could not work out" in reply for reply in said[0])
    plain, wider = parties
    assert (plain._labels == wider._labels[:40]).all()
    assert all((bins == wider._bins[name][:40]).all() for name, bins in plain._bins.items())


def test_a_dialogue_cannot_measure_more_than_it_reserved():
    party = engine_with(t=people(0, 10)[:0]).party("sick").private()
    query = Query(0.4, {"smoker": [0, 1, 2]})
    with pytest.raises(abslogic.Error, match="no budget has been reserved"):
        party.measure(query)
    party.reserve(1)
    assert party.measure(query) != party.measure(query)
    with pytest.raises(abslogic.Error, match="spent all that it reserved"):
        party.measure(query)
    assert len(party.measure(query._replace(share=0.2))) == 6


@pytest.mark.parametrize(
    "fault",
    [
        {"share": 0},
        {"share": -1},
        {"share": math.nan},
        {"cells": {}},
        {"cells": {"sick": [0, 1, 2]}},
        {"cells": {"smoker": [0, 1]}},
        {"cells": {"smoker": [0, -1, 10**9]}},
        {"base": [0.0]},
        {"base": [math.inf, 0]},
        {"base": [0, 0], "clip": 0},
        {"base": [0, 0], "effects": {"smoker": [[0, 0], [0, 0], [math.nan, 0]]}},
    ],
    ids=str,
)
def test_a_malformed_query_is_refused(fault):
    party = engine_with(t=people(0, 10)).party("sick").private()
    party.reserve(1)
    with pytest.raises(abslogic.Error, match=r"^a (query|model)"):
        party.measure(Query(0.5, {"smoker": [0, 1, 2]})._replace(**fault))


def test_callers_at_once_share_one_budget(tmp_path):
    path = tmp_path / "ledger"
    Ledger(path, 1)

    def spends(_):
        try:
            Ledger(path).spend(0.1, "sick")
        except BudgetSpent:
            return False
        return True

    with ThreadPoolExecutor(4) as threads:
        assert sum(threads.map(spends, range(24))) == 10
    assert (Ledger(path).left(), Ledger(path, 1.5).left()) == (0, 0.5)


def test_a_ledger_that_is_gone_or_damaged_spends_nothing(tmp_path):
    ledger = Ledger(path := tmp_path / "ledger")
    path.unlink()
    with pytest.raises(abslogic.Error, match="cannot keep the privacy budget"):
        ledger.spend(1, "sick")
    path.write_text("not a ledger" * 100)
    with pytest.raises(abslogic.Error, match="cannot keep the privacy budget"):
        Ledger(path)


def test_a_server_is_private_untold_and_keeps_its_budget_when_killed(write):
    write("k.abl", DECLARATIONS), people(1).to_csv("b.csv", index=False)
    Path("link.csv").symlink_to("b.csv")
    engine = engine_with(a=people(0))
    with server("k.abl", "b.csv", "--budget", "1.5") as url:
        answer = engine.dialogue("sick", ["a", url])
        assert (answer.epsilon, answer.left) == (1, {url: 0.5}) and answer.rules
        for options in {"graded": True}, {"paper": True}, {"support": 5}:
            with pytest.raises(abslogic.Error, match="only in private dialogues"):
                engine.dialogue("sick", ["a", url], **options)
        with pytest.raises(abslogic.Error, match="learns only sick"):
            engine.dialogue("smoker", ["a", url])
        other = engine_with(DECLARATIONS.replace("to 90", "to 99"), a=people(0))
        with pytest.raises(abslogic.Error, match="declare age: whole from 18 to 90"):
            other.dialogue("sick", ["a", url])
    with server("k.abl", "link.csv") as url:
        with pytest.raises(abslogic.PeerError, match=r"epsilon 0\.5 left"):
            engine.dialogue("sick", ["a", url])
        engine.dialogue("sick", ["a", url], epsilon=0.5)
        with pytest.raises(abslogic.PeerError, match="budget is spent"):
            engine.dialogue("sick", ["a", url], epsilon=0.01)


def test_nobody_spends_if_one_party_cannot(tmp_path):
    engine = engine_with(a=people(0, 50), b=people(1, 50))
    rich = engine.private_party("sick", "a", ledger=tmp_path / "a")
    poor = engine.private_party("sick", "b", ledger=tmp_path / "b", budget=0.5)
    with pytest.raises(abslogic.PeerError, match="b takes no part"):
        engine.dialogue("sick", [rich, poor])
    assert rich.offer().left == 3
    assert "rows are few" in str(engine.dialogue("sick", [rich, poor], epsilon=0.5))


def test_a_server_whose_rows_may_be_seen_also_takes_part():
    with thread(engine_with(b=people(1)), "b", "sick") as url:
        assert engine_with(a=people(0)).dialogue("sick", ["a", url], private=True).left == {}


def test_a_caller_who_hunts_for_rows_recovers_none(write):
    """It asks the old yes/no questions, and then spends the whole budget on singling out rows."""
    frame = people(1, 300)
    write("k.abl", DECLARATIONS), frame.to_csv("p.csv", index=False)
    axes = engine_with(t=frame).party("sick").private().schema.axes
    headers = {"Authorization": f"Bearer {TOKEN}"}
    with server("k.abl", "p.csv") as url, httpx.Client(headers=headers, trust_env=False) as http:

        def call(name, /, **fields):
            return http.post(
                url, json={"version": 1, "dialogue": "d", "call": name, **fields}
            ).json()

        assert call("introduce", name="s")["introduction"]["readings"] == {}
        terms = {"head": "sick", "kinds": {}, "paper": False, "graded": True, "support": 5}
        for name in "begin", "speak", "holds", "propose", "count", "uncovered", "needs":
            reply = call(name, terms=terms, rules=["salary >= 50000 -> sick"])
            assert reply == {"version": 1, "error": "it takes part only in private dialogues"}
        # Under this model, the only sick rows with a residual are those of smokers in the east.
        effects = {"region": [[99.0 * (place != 3), 0.0] for place in range(5)]}
        effects["smoker"] = [[99.0, 0.0], [99.0, 0.0], [0.0, 0.0]]
        cells = {"salary": list(range(axes["salary"].size))}
        query = {"share": 1.0, "cells": cells, "base": [-50.0, 0.0], "effects": effects}
        assert "error" not in call("reserve", epsilon=3.0)
        sums = np.reshape(call("measure", query=query)["sums"], (-1, 4)) / UNIT
        assert "error" in call("measure", query=query | {"share": 0.001})
        assert call("reserve", epsilon=0.01)["error"] == "its privacy budget is spent"
    # Bins beyond any salary hold nobody, and yet look as if they held a row or more.
    empty = sums[[i for i, test in enumerate(axes["salary"].tests, 2) if test.value >= 150_000]]
    assert empty.std() > 0.9


def test_with_no_declarations_serve_prints_a_draft_that_works(cli, write, tmp_path):
    frame = people(0, 200).assign(name=[f"p{n}" for n in range(200)], seen=date(2024, 5, 6))
    frame.loc[0, "region"] = "atlantis"
    frame.to_csv("t.csv", index=False)
    result = cli("serve", "t.csv", "--target", "sick", "--log", "log")
    assert (result.status, [path.name for path in tmp_path.iterdir()]) == (2, ["t.csv"])
    assert "review" in result.err and not re.search("atlantis|p17|2024-05-06", result.out)
    engine = engine_with(result.out, a=frame, b=frame)
    assert set(engine.workspace.knowledge.domains) == set(frame) - {"name"}
    assert engine.dialogue("sick", ["a", "b"], private=True).epsilon == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dialogue sick between a, b private graded", "takes no paper"),
        ("dialogue sick between a, b private epsilon 0", "epsilon is from"),
        ("dialogue sick between a, a private", "two or more different"),
        ("dialogue age between a, b private", "2 to 50 values"),
        ("dialogue region = mars between a, b private", "not a declared value"),
        ("forget sick\ndialogue sick between a, b private", "sick is not"),
        ("declare gone: yes/no\ndialogue gone between a, b private", "no column gone"),
        ('load "w.csv" weight salary\ndialogue sick between a, w private', "has weights"),
        ('load "w.csv" scene region\ndialogue sick between a, w private', "has scenes"),
        ('load "w.csv" time turn\ndialogue sick between a, w private', "has time"),
    ],
)
def test_what_has_no_guarantee_is_refused(text, message, write):
    people(0, 9).assign(turn=range(9)).to_csv("w.csv", index=False)
    with pytest.raises(abslogic.Error, match=message):
        engine_with(a=people(0, 9), b=people(1, 9)).run(text)


@pytest.mark.parametrize("odd", ["n/k", "9" * 30])
@pytest.mark.parametrize(
    ("spell", "options"),
    [
        ("${}".format, {}),
        ("{:,}.50".format, {}),
        (lambda n: f"{n:,}".replace(",", "."), {"decimal": ","}),
        ("{},5".format, {}),
        (lambda n: f"{n % 24}:30", {}),
    ],
)
def test_an_odd_cell_hides_no_other_number_however_they_are_spelt(odd, spell, options, write):
    frame, bins = people(0, 40), []
    frame["salary"] = frame.salary.map(spell)
    for rows in frame, pd.concat([frame[:1].assign(salary=odd), frame]):
        rows.to_csv("t.csv", index=False)
        engine = engine_with()
        engine.workspace.keeps_misfits = True
        engine.load("t.csv", **options)
        bins.append(engine.private_party("sick", ledger="ledger")._bins["salary"][-40:])
    assert bins[0].all() and (bins[0] == bins[1]).all()


def test_serve_tells_its_owner_of_cells_that_do_not_fit(cli, write, monkeypatch):
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: None)
    frame = people(0, 40).astype(object)
    frame.loc[:2, "region"], frame.loc[3, "sick"], frame.loc[4, "age"] = "up", "perhaps", None
    frame.to_csv("t.csv", index=False)
    Path("d.abl").write_text(DECLARATIONS, "utf-8")
    said = cli("serve", "d.abl", "t.csv", "--target", "sick", "--port", "0").err.splitlines()
    assert [line for line in said if line.startswith("warning")] == [
        "warning: in 3 rows of 40, a cell such as up does not fit, so it counts as unknown: "
        "declare region: {north, south, east, west}",
        "warning: in 1 row of 40, a cell such as perhaps does not fit, so such a row takes no part: "
        "declare sick: yes/no",
    ]


@pytest.mark.parametrize(
    "ours", ["declare region: {east, north, south, west}", "nothing that takes part"]
)
def test_declarations_that_differ_are_shown_side_by_side(ours, tmp_path):
    theirs = "declare region: {north, south, east, west}"
    other = engine_with(b=people(1, 9)).private_party("sick", ledger=tmp_path / "b")
    declarations = DECLARATIONS.replace(theirs, ours if "region" in ours else "")
    with pytest.raises(abslogic.Error) as caught:
        engine_with(declarations, a=people(0, 9)).dialogue("sick", ["a", other])
    assert caught.value.message.splitlines()[1:] == [
        f"    it has   {theirs}",
        f"    we have  {ours}",
    ]
    assert other.offer().left == 3


@pytest.mark.parametrize("days", [["2024-03-01", "2024-09-02"], ["13/03/2024", "02/09/2024"]])
def test_a_word_among_dates_is_one_unknown_cell(days, write):
    write("t.csv", "seen,sick\n" + "".join(f"{day},yes\n" for day in [*days, "soon"]))
    engine = engine_with("declare sick: yes/no\ndeclare seen: date from 2024-01-01 to 2024-12-31")
    engine.workspace.keeps_misfits = True
    engine.load("t.csv")
    march, september, stray = engine.party("sick").private()._bins["seen"]
    assert stray == 0 < march < september
