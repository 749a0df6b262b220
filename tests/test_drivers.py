"""`drivers`, on simulated tables whose true rates are known."""

import json
import operator
import pickle
from itertools import product
from math import comb, log

import numpy as np
import pandas as pd
import pytest

from abslogic import Engine, Error
from abslogic.induction import drivers
from abslogic.induction.subgroup_kernel import best_margin, pair_sizes, surprise
from abslogic.table import bits

SIGNS = {"=": operator.eq, "!=": operator.ne, ">": operator.gt, "<=": operator.le}
MIXED = "number", "text", "flag"


def columns(chance, rows, count, kinds=MIXED):
    draw = {
        "number": lambda: chance.uniform(0, 100, rows).round(2),
        "text": lambda: chance.choice(list("abcde"), rows),
        "flag": lambda: chance.random(rows) < 0.2,
        "coin": lambda: chance.random(rows) < 0.5,
    }
    return {f"x{n}": draw[kinds[n % len(kinds)]]() for n in range(count)}


def fifth(cells):
    return cells if cells.dtype == bool else cells > 80 if cells.dtype == float else cells == "a"


def planted_rates(table, base):
    return np.where(fifth(table["x0"]) & fifth(table["x1"]), 5 * base, base * 0.8 / 0.96)


def planted(seed, base=0.08, kinds=MIXED, rows=4000, count=20):
    chance = np.random.default_rng(seed)
    table = columns(chance, rows, count, kinds)
    return table | {"y": chance.random(rows) < planted_rates(table, base)}


def loaded(table, **roles):
    engine = Engine()
    engine.load(table, **roles)
    return engine


def under(rule, table):
    return np.all([SIGNS[sign](table[name], value) for name, sign, value in rule.body], axis=0)


def names(rule):
    return [literal.column for literal in rule.body]


def fisher(p, size, positives, rows):
    ways = sum(comb(positives, k) * comb(rows - positives, size - k) for k in range(p, size + 1))
    return -log(ways / comb(rows, size))


def test_surprise_is_fishers_test():
    for p, size, positives, rows in (8, 10, 12, 40), (24, 160, 120, 4000), (5, 5, 5, 9):
        assert surprise(*map(float, [p, size - p, positives, rows - positives])) == pytest.approx(
            fisher(p, size, positives, rows)
        )


def test_a_shuffle_is_scored_as_by_plain_loops():
    chance = np.random.default_rng(0)
    truths, costs, bars = chance.random((6, 200)) < 0.4, chance.random(6), np.array([1.0, 0.5])
    margins = []
    for a, b in product(range(6), repeat=2):
        size, p = int(sum(truths[a] & truths[b])), int(sum((truths[a] & truths[b])[:70]))
        tail = max(fisher(p, size, 70, 200), fisher(size - p, size, 130, 200))
        margins.append(tail - costs[a] - (bars[0] if a == b else bars[1] + costs[b]))
    drawn = np.ascontiguousarray(np.array([bits.pack(row[:70]) for row in truths]).T)
    sizes = pair_sizes(np.array([bits.pack(row) for row in truths]))
    memo = np.full((201, 71), -1, np.float32)
    assert best_margin(drawn, sizes, costs, bars, memo) == pytest.approx(max(margins), abs=1e-4)


@pytest.mark.parametrize("kinds", [MIXED, ["text"], ["flag"], ["number"]], ids="-".join)
def test_a_planted_subgroup_comes_first_and_alone(kinds):
    for seed in range(4):
        table = planted(seed, 0.05, kinds)
        (rule,) = loaded(table).drivers("y").rules
        rows = under(rule, table)
        assert names(rule) == ["x0", "x1"]
        assert (rule.covers, rule.wrong) == (rows.sum(), (rows & ~table["y"]).sum())
        assert rule.lift == pytest.approx(table["y"][rows].mean() / table["y"].mean())


def test_intervals_hold_on_new_rows_where_effects_are_barely_visible():
    def rates(table):
        return 0.15 + 0.07 * sum(fifth(table[f"x{n}"]) for n in range(6))

    new, held = columns(np.random.default_rng(1000), 50_000, 6), []
    for seed in range(60):
        chance = np.random.default_rng(seed)
        table = columns(chance, 2500, 6)
        for rule in loaded(table | {"y": chance.random(2500) < rates(table)}).drivers("y").rules:
            held.append(rule.interval[0] <= rates(new)[under(rule, new)].mean() <= rule.interval[1])
    assert len(held) > 50 and np.mean(held) > 0.9


def noise(chance, rows=400, count=6, kinds=MIXED):
    return columns(chance, rows, count, kinds) | {"y": chance.random(rows) < 0.3}


def repeated(table, times):
    return {name: np.repeat(cells, times) for name, cells in table.items()}


def drift(chance):
    return np.convolve(chance.normal(size=1039), np.ones(40), "valid")


def scenes(chance):
    table = repeated(columns(chance, 50, 4) | {"s": np.arange(50), "y": chance.random(50)}, 20)
    return table | {"z": chance.random(1000), "y": chance.random(1000) < table["y"]}


NOISE = {
    "plain": lambda c: (noise(c), {}),
    "copied": lambda c: (repeated(noise(c, 150), c.integers(1, 20, 150)), {}),
    "few columns, copied": lambda c: (repeated(noise(c, 200, 3, ["coin"]), 10), {}),
    "some columns, copied": lambda c: (
        repeated(noise(c, 400, 5, ["coin"]), c.integers(1, 20, 400)),
        {},
    ),
    "heavy": lambda c: (noise(c) | {"w": np.full(400, 50)}, {"weight": "w"}),
    "uneven": lambda c: (noise(c) | {"w": c.lognormal(0, 1.5, 400).round(3)}, {"weight": "w"}),
    "time": lambda c: (
        {"a": drift(c), "b": drift(c), "y": drift(c) > 0, "t": np.arange(1000)},
        {"time": "t"},
    ),
    "scenes": lambda c: (scenes(c), {"scene": "s"}),
    "sequences": lambda c: (scenes(c) | {"t": np.arange(1000)}, {"time": "t", "sequence": "s"}),
}


@pytest.mark.parametrize("kind", NOISE)
def test_noise_is_seldom_reported(kind):
    tables = (NOISE[kind](np.random.default_rng(seed)) for seed in range(20))
    assert sum(bool(loaded(t, **roles).drivers("y").rules) for t, roles in tables) <= 1


def test_copies_and_equal_weights_change_no_interval_much():
    table = planted(0, count=6)
    (plain,) = loaded(table).drivers("y").rules
    heavy = loaded(table | {"w": np.full(4000, 5)}, weight="w")
    for engine in loaded(repeated(table, 5)), heavy:
        (rule,) = engine.drivers("y").rules
        assert (rule.text, rule.covers) == (plain.text, 5 * plain.covers)
        assert rule.interval == pytest.approx(plain.interval, abs=0.01)


def test_a_frequency_table_is_as_its_rows():
    table = planted(0, kinds=["flag"], count=4)
    tally = pd.DataFrame(table).value_counts().reset_index()
    expected = loaded(table).drivers("y").to_dict()
    assert expected["rules"] and loaded(tally, weight="count").drivers("y").to_dict() == expected


def test_few_columns_that_all_matter_are_not_taken_for_copies():
    chance = np.random.default_rng(0)
    table = columns(chance, 20_000, 5, ["coin"])
    answer = loaded(table | {"y": chance.random(20_000) < 0.1 + 0.1 * sum(table.values())}).drivers(
        "y"
    )
    assert len(answer.rules) == 5 and answer.independent > 10_000


def test_time_costs_nothing_where_rows_are_independent():
    table = planted(0, count=6)
    timed = loaded(table | {"t": np.arange(4000)}, time="t")
    assert timed.drivers("y").to_dict() == loaded(table).drivers("y").to_dict()


def test_a_slow_outcome_still_shows_a_fast_driver():
    chance = np.random.default_rng(0)
    table, days = columns(chance, 2000, 3), np.arange(2000)
    y = chance.random(2000) < 0.1 + days / 5000 + 0.4 * table["x2"]
    rules = loaded(table | {"y": y, "t": days}, time="t").drivers("y").rules
    assert [rule.text for rule in rules] == ["x2 -> y"]


def test_round_counts_are_counts():
    table = {"a": [True, True, False, False], "y": [True, False] * 2, "w": [90, 10, 30, 70]}
    assert len(loaded(table, weight="w").drivers("y").rules) == 1


def test_higher_lower_and_missing_subgroups_are_each_reported_once():
    chance = np.random.default_rng(0)
    table = columns(chance, 6000, 6)
    gap = chance.random(6000) < 0.1
    rates = np.where(gap, 0.7, np.where(table["x1"] == "b", 0.05, 0.3))
    table |= {"x0": np.where(gap, np.nan, table["x0"]), "y": chance.random(6000) < rates}
    engine = loaded(pd.DataFrame(table))
    rules = engine.drivers("y", max_literals=1).rules
    assert {rule.text: rule.lift > 1 for rule in rules} == {
        "x0 is missing -> y": True,
        "x1 = b -> y": False,
    }
    assert len(engine.drivers("y", limit=1).rules) == 1
    assert [r.text for r in engine.drivers("y", ignore="x0").rules] == ["x1 = b -> y"]


def test_targets_given_and_roles():
    table = planted(0, count=6)
    y = table.pop("y")
    engine = loaded(table | {"days": np.where(y, 40, 2), "key": y.argsort().argsort()}, id="key")
    engine.know("late <-> days > 30")
    assert [names(rule) for rule in engine.drivers("late").rules] == [["x0", "x1"]]
    answer = engine.drivers("late", given="x1 = a")
    assert [names(rule) for rule in answer.rules] == [["x0"]]
    assert answer.rows == sum(table["x1"] == "a")
    assert answer.rules[0].base == pytest.approx(y[table["x1"] == "a"].mean())
    assert "all these rows agree" in str(engine.drivers("late", given="days > 30"))
    grades = np.where(y, "c", np.where(np.arange(4000) % 2, "a", "b"))
    rules = loaded(table | {"grade": grades}).drivers("grade").rules
    assert [(names(rule), rule.head.value) for rule in rules] == [(["x0", "x1"], "c")]


def test_a_table_in_parts_gives_the_same_and_a_large_one_is_sampled(tmp_path, monkeypatch):
    frame = pd.DataFrame(planted(0, 0.15, rows=3000, count=4)).assign(w=np.arange(3000) % 3)
    frame.loc[::17, "x0"] = frame.loc[::19, "x3"] = None
    frame.assign(y=frame["y"].where(frame.index % 23 > 0)).to_csv(tmp_path / "t.csv", index=False)
    engines = Engine(), Engine(memory=1e-4)
    for engine in engines:
        engine.load(tmp_path / "t.csv", weight="w")
        engine.know("high <-> x3 > 50")
    assert engines[1].workspace.checker().table.part_count > 1
    for sample in 2**18, 1500:
        monkeypatch.setattr(drivers, "SAMPLE", sample)
        whole, parts = (engine.drivers("y") for engine in engines)
        assert whole.rules and whole.to_dict() == parts.to_dict()
        assert whole.is_sample == (sample == 1500)
        assert engines[0].why(whole).text == engines[1].why(parts).text


def test_small_tables_and_bad_input():
    engine = loaded(noise(np.random.default_rng(0), 25))
    answer = engine.drivers("y")
    assert answer.too_few is True and "too few rows" in str(answer)
    assert "too few rows" in str(engine.drivers("y", given="x0 > 500"))
    assert loaded({"y": [True, False] * 50}).drivers("y").rules == ()
    for script in "drivers z", "drivers y & x2", "drivers y limit 0", "drivers y ignore z":
        with pytest.raises(Error):
            engine.run(script)


def test_views(tmp_path):
    table = planted(0, count=3)
    name = "$a very long name$ " * 6 + "end"
    table[name] = table.pop("x0")
    engine = loaded(table)
    answer = engine.drivers("y")
    (rule,) = json.loads(json.dumps(answer.to_dict()))["rules"]
    assert list(rule) == ["text", "head", "body", "covers", "wrong", "lift", "interval"]
    assert pickle.loads(pickle.dumps(answer)).rules == answer.rules
    assert answer.to_frame()[["low", "high"]].values.tolist() == [rule["interval"]]
    engine.run(f'plot "{(tmp_path / "d.svg").as_posix()}"')
    assert "end` &gt; 80" in (tmp_path / "d.svg").read_text()
    assert "without x1 = a" in engine.why(answer).text
