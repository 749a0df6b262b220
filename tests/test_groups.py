"""Intervals, `prob ... by` and distributions, against plain loops over the rows."""

import csv
import json
import pickle
import random
import re
from collections import Counter, defaultdict
from datetime import date, datetime, timedelta
from fractions import Fraction
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.stats import binomtest

import abslogic
from abslogic.partitioned import loading
from abslogic.probability import planes
from abslogic.probability.intervals import wilson

KNOWLEDGE = "know margin = price - cost\nknow dear <-> price > 50\nknow cost > 45 -> colour = red"


def make_rows(seed, size=150):
    chance = random.Random(seed)

    def sometimes(value):
        return None if chance.random() < 0.1 else value

    rows = []
    for step in range(size):
        cost = chance.randrange(50)
        rows.append(
            {
                "step": step,
                "y": sometimes(chance.random() < 0.4),
                "a": sometimes(chance.random() < 0.6),
                "colour": sometimes("red" if cost > 45 else chance.choice(["red", "tan", "blue"])),
                "tag": sometimes(f"t{chance.randrange(90)}"),
                "stars": sometimes(chance.choice([-1, 2, 2.5, 700])),
                "price": sometimes(chance.randrange(-80, 400) / 4),
                "cost": cost,
                "day": sometimes(date(2024, 1, 1) + timedelta(chance.randrange(25 + 150 * seed))),
                "w": chance.choice([0, 1, 2, 5]),
            }
        )
    return rows


def completed(row):
    """The row with what the knowledge settles."""
    price = row["price"]
    return row | {
        "colour": "red" if row["cost"] > 45 else row["colour"],
        "margin": None if price is None else price - row["cost"],
        "dear": None if price is None else price > 50,
        "cost > 9": row["cost"] > 9,
    }


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(rows, in_parts=False, **options):
        with (path := tmp_path / "t.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        with monkeypatch.context() as patch:
            patch.setattr(loading, "PART_BYTES", 2000)
            patch.setattr(loading, "PART_LINES", 1)
            engine = abslogic.Engine(memory=2e-5) if in_parts else abslogic.Engine()
            assert ("shard" in str(engine.load(path, **options))) == in_parts
        if "price" in rows[0]:
            engine.run(KNOWLEDGE)
        return engine

    return load


def holds(label, cell):
    """Whether a cell belongs under a group's value, going by a bin's text alone."""
    if not isinstance(label, str) or cell is None or isinstance(cell, str):
        return label == cell
    read = date.fromisoformat if isinstance(cell, date) else float
    if label.startswith(("< ", ">= ")):
        return (cell < read(label.split()[1])) == label.startswith("<")
    low, _, high = label.partition(" to ")
    if not high:
        return str(cell).startswith(low) if isinstance(cell, date) else cell == read(low)
    return read(low) <= cell and (cell < read(high[1:]) if high[0] == "<" else cell <= read(high))


def members(groups, rows):
    """The rows of each group. Every row must be in exactly one."""
    by_group = defaultdict(list)
    for row in rows:
        (at,) = [
            at
            for at, group in enumerate(groups)
            if all(holds(label, row[name]) for name, label in group.group.items())
        ]
        by_group[at].append(row)
    assert len(by_group) == len(groups)
    return [by_group[at] for at in range(len(groups))]


AXES = ["colour", "stars", "price", "day", "margin", "dear, cost", "tag, a", "cost > 9, colour"]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_groups_and_joint_tables_count_their_rows(seed, weighted, load, monkeypatch):
    monkeypatch.setattr(planes, "_DENSE_PLANES", 4 if seed == 2 else 16)
    rows = make_rows(seed)
    engine = load(rows, **({"weight": "w"} if weighted else {}))
    rows = [completed(row) for row in rows for _ in range(row["w"] if weighted else 1)]
    given, rows = ("a", [row for row in rows if row["a"]]) if seed else (None, rows)
    for by in AXES:
        groups = engine.prob("y", given, by=by).groups
        for group, inside in zip(groups, members(groups, rows)):
            seen = Counter(row["y"] for row in inside)
            total = seen[True] + seen[False]
            assert (group.rows, group.skipped) == (total, seen[None])
            assert group.exact == (Fraction(seen[True], total) if total else None)
            assert group.interval == (wilson(seen[True], total) if total else None)
        joint = engine.distribution(f"y, {by}", given)
        known = [row for row in rows if all(row[n] is not None for n in ["y", *by.split(", ")])]
        assert (joint.rows, joint.skipped) == (len(known), len(rows) - len(known))
        expected = [Fraction(len(inside), len(known)) for inside in members(joint.groups, known)]
        assert [group.exact for group in joint.groups] == expected


def test_a_soft_mu_weighs_each_group_as_the_whole(load):
    rows, mu = make_rows(1), Fraction(4, 5)
    groups = load(rows).prob("y", "a, cost > 9", mu=0.8, by="colour").groups
    for group, inside in zip(groups, members(groups, map(completed, rows))):
        known = [row for row in inside if row["y"] is not None]
        weights = [(mu / (1 - mu)) ** (bool(row["a"]) + (row["cost"] > 9)) for row in known]
        true = sum(w * (mu if row["y"] else 1 - mu) for w, row in zip(weights, known))
        assert (group.exact, group.interval) == (true / sum(weights), None)


@pytest.mark.parametrize("name", ["price", "margin", "stars", "cost", "day"])
def test_numbers_get_quantiles_a_mean_and_a_histogram(name, load):
    rows = make_rows(1)
    answer = load(rows, weight="w").distribution(name, "a")
    rows = [completed(row) for row in rows for _ in range(row["w"]) if row["a"]]
    rows = [row for row in rows if row[name] is not None]
    cells = np.array([row[name].toordinal() if name == "day" else row[name] for row in rows])
    number = date.toordinal if name == "day" else float
    assert number(answer.mean) == pytest.approx(cells.mean(), abs=0.5 if name == "day" else 1e-9)
    for share, value in answer.quantiles.items():
        assert number(value) == np.quantile(cells, float(share), method="inverted_cdf")
    bins = [group for group in answer.histogram if group.rows]
    assert [group.rows for group in bins] == [*map(len, members(bins, rows))]
    assert sorted(answer.exact.values()) == sorted(
        Fraction(n, len(rows)) for n in Counter(cells).values()
    )


@pytest.mark.parametrize("options", [{"weight": "w"}, {"time": "step"}], ids=str)
def test_parts_answer_as_one_table_does(options, load):
    script = [f"prob y by {by} given a" for by in AXES]
    script += ["distribution margin", "distribution day, tag given a, cost > 99 mu limit"]
    if "time" in options:
        script = ["prob y@3 by price@1, colour@2", "distribution margin@1, tag@2"]

    def transcript(in_parts):
        answers = load(make_rows(2), in_parts, **options).run("\nwhy\n".join([*script, ""]))
        return [(str(answer), json.dumps(answer.to_dict())) for answer in answers]

    assert transcript(True) == transcript(False)


def test_groups_in_time_and_of_scenes(load):
    rows = make_rows(0)
    groups = load(rows, time="step").prob("y@2", by="price@1").groups
    pairs = [{"price@1": now["price"], "y": then["y"]} for now, then in pairwise(rows)]
    for group, inside in zip(groups, members(groups, pairs)):
        seen = Counter(row["y"] for row in inside)
        assert (group.counts, group.interval) == ((seen[True], seen[True] + seen[False]), None)
    engine = abslogic.Engine()
    engine.load({"s": [1, 1, 2, 2, 3], "k": [None, 7, 7, 7, 9], "p": [1, 0, 0, 0, 1]}, scene="s")
    groups = engine.prob("exists x: p(x)", by="k").groups
    assert [(g.group, g.counts) for g in groups] == [({"k": 7}, (1, 2)), ({"k": 9}, (1, 1))]
    with pytest.raises(abslogic.Error, match="p differs between the members"):
        engine.prob("k = 7", by="p")


def test_many_rows_in_blocks_and_values_that_the_sample_misses(monkeypatch):
    monkeypatch.setattr(planes, "_THREADED_ROWS", 1)
    monkeypatch.setattr(planes, "_COUNTED_ROWS", 2**12)
    monkeypatch.setattr(planes, "_COMPARED_BYTES", 2**12)
    rng, size, engine = np.random.default_rng(0), 20_001, abslogic.Engine()
    y, tag, few, rare = rng.random(size) < 0.3, rng.integers(0, 300, size), *np.zeros((2, size))
    few[1], rare[1:100:5] = 0.5, np.arange(20) + 0.5
    skewed = rng.lognormal(0, 2, size)
    engine.load({"y": y, "tag": [f"t{n}" for n in tag], "few": few, "rare": rare, "x": skewed})
    counts = {g.group["tag"]: g.counts for g in engine.prob("y", "x > 1", by="tag").groups}
    chosen = {f"t{n}": y[(tag == n) & (skewed > 1)] for n in range(300)}
    assert counts == {name: (inside.sum(), len(inside)) for name, inside in chosen.items()}
    assert [g.group["few"] for g in engine.prob("y", by="few").groups] == [0, 0.5]
    for name, cells in ("rare", rare), ("x", skewed):
        groups = engine.prob("y", by=name).groups
        assert [g.rows for g in groups] == [*map(len, members(groups, ({name: c} for c in cells)))]
    assert max(group.rows for group in groups) < size / 3
    assert re.search(r"and 280 smaller groups, with [\d,]+ rows", str(engine.prob("y", by="tag")))


def test_wilson_agrees_with_scipy():
    for true, total in (0, 1), (1, 1), (3, 18), (258, 580):
        expected = binomtest(true, total).proportion_ci(method="wilson")
        assert wilson(true, total) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("truth", "size"), [(0.5, 40), (0.2, 18), (0.03, 300)])
def test_intervals_cover_about_95_percent(truth, size):
    rng, engine, tables = np.random.default_rng(size), abslogic.Engine(), 2000
    table = rng.integers(0, tables, tables * size)
    engine.load(
        {"y": rng.random(len(table)) < truth, "table": table.astype(str).astype(object) + "x"}
    )
    intervals = [group.interval for group in engine.prob("y", by="table").groups]
    assert 0.935 < np.mean([low <= truth <= high for low, high in intervals]) < 0.97


def test_counts_are_not_reduced_and_only_counts_get_an_interval():
    engine = abslogic.Engine()
    engine.load({"y": [True, False], "w": [258, 322], "part": [0.5, 1]}, "whole", weight="w")
    answer = engine.prob("y")
    assert str(answer) == "258/580 = 0.4448, from 580 rows; 95% interval 0.405 to 0.486"
    assert answer.to_dict()["exact"] == "129/290"
    assert answer.to_dict()["interval"] == [*wilson(258, 580)]
    assert engine.distribution("y").interval["true"] == answer.interval
    assert engine.prob("y", mu=0.9).interval is None
    engine.load({"y": [True, False], "w": [0.5, 1]}, "parts", weight="w")
    assert engine.prob("y").interval is engine.distribution("y").interval is None


AWKWARD = {
    "huge": [1.7e308 / 15 * n for n in range(-15, 15)],
    "tiny": [1e-300 * n for n in range(30)],
    "close": [1 + n * 2.0**-52 for n in range(30)],
    "long": [2**70 + n for n in range(30)],
    "ids": [2**63 - 1 - n for n in range(30)],
    "ages": [date(1 + 344 * n, 12, 31) for n in range(30)],
    "times": [datetime(2024, 1, 1, 23) + timedelta(minutes=7 * n) for n in range(30)],
    "instants": [datetime(2024, 1, 1) + timedelta(microseconds=n) for n in range(30)],
    "same": [4.5] * 30,
    "empty": [None] * 30,
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_columns_lose_no_row(name):
    engine, known = abslogic.Engine(), 0 if name == "empty" else 30
    if name == "long":  # which load would take for text
        engine.run("\n".join(f"example y & x = {number}" for number in AWKWARD[name]))
    else:
        engine.load({"y": [True, False] * 15, "x": AWKWARD[name]})
    answers = engine.prob("y", by="x"), engine.distribution("x"), engine.distribution("x, y")
    assert sum(group.rows for group in answers[0].groups) == 30
    assert sum(group.rows for group in answers[1].histogram or []) == known == answers[2].rows
    for answer in answers:
        assert str(answer) and str(engine.why(answer)) and answer._repr_html_()
        json.dumps(answer.to_dict(), allow_nan=False)


def test_frames_spellings_and_mistakes():
    engine = abslogic.Engine()
    engine.load({"y": [True, False, True], "rows": ["u", "u", None], "a b": [1, 2, 3]})
    answer = engine.prob("y", by="rows")
    frame = answer.to_frame()
    assert list(frame) == ["by rows", "probability", "low", "high", "rows", "skipped"]
    assert frame["probability"].tolist() == [0.5, 1]
    assert answer.to_dict()["groups"][1]["group"] == {"rows": None}
    assert pickle.loads(pickle.dumps(answer)).groups == answer.groups
    assert re.search(r"u +1 +1 +0 +row 1 +row 2", str(engine.why(answer)))
    (typed,) = engine.run("distribution y, `a b`")
    for columns in ["y", "a b"], "y, `a b`":
        assert engine.distribution(columns).groups == typed.groups
    engine.know("y -> score > 3")
    for script, message in [
        ("prob y by row", "neither a column"),
        ("prob y by score", "a value in no row"),
        ("prob y by rows@1", "no time"),
        ("distribution y@1, rows", "rows has no time"),
    ]:
        with pytest.raises(abslogic.Error, match=message):
            engine.run(script)
    assert str(engine.prob("y", "`a b` > 5", by="rows")).startswith("undefined")
    assert "mu" in str(engine.prob("y", "`a b` > 1", "symbolic", by="rows"))


@pytest.mark.parametrize(
    ("query", "texts"),
    [
        ("prob y", ["20/40 = 0.5", "95% interval 0.35 to 0.65"]),
        ("prob y by g", ["_$a$ or $b^$", "10/20 = 0.5"]),
        ("prob y by x, g", ["g: _$a$ or $b^$", "0 to 4"]),
        ("distribution x, g", ["_$a$ or $b^$", "7.5%"]),
        ("distribution x", ["median: 19", "mean: 19.5"]),
    ],
)
def test_pictures_show_the_figures_and_text_as_written(query, texts, tmp_path):
    engine = abslogic.Engine()
    g = ["_$a$ or $b^$", "_$a$ or $b^$", "b", "b"] * 10
    engine.load({"y": [True, False] * 20, "g": g, "x": range(40)})
    engine.run(query)
    engine.plot(file := tmp_path / "p.svg")
    shown = "".join(ElementTree.parse(file).getroot().itertext())
    assert all(text in shown for text in texts)
