"""`check`, the rows in conflict, and `add`, against plain loops over completions and `concludes`."""

import csv
import random
from datetime import date
from itertools import combinations, product

import numpy as np
import pytest

import abslogic
from abslogic import Engine

FLAGS = list("abcde")


def random_clause(chance, names):
    return [(name, chance.random() < 0.5) for name in chance.sample(names, chance.choice([2, 3]))]


def spelt(literals, joint):
    return joint.join(name if sign else f"~{name}" for name, sign in literals)


def completions(row, clauses, names):
    options = [[row[name]] if row.get(name) is not None else [False, True] for name in names]
    worlds = (dict(zip(names, values)) for values in product(*options))
    return [w for w in worlds if all(any(w[n] == sign for n, sign in c) for c in clauses)]


def random_rows(chance, names, size):
    return [
        {n: chance.choice([True, True, False, False, None]) for n in names} for _ in range(size)
    ]


def loaded(rows, path, in_parts):
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows({n: "?" if c is None else c for n, c in row.items()} for row in rows)
    engine = Engine(memory=8e-6 if in_parts else None)
    engine.load(path, name="cases")
    assert (engine.workspace.table().table.part_count > 1) == in_parts
    return engine


def rows_of(engine):
    table = engine.workspace.table().table
    return table.rows(np.arange(table.size))


def cells(engine, name):
    return [row.cells[name] for row in rows_of(engine)]


@pytest.mark.parametrize("seed", range(12))
def test_check_counts_what_a_loop_over_completions_does(seed, tmp_path):
    chance, names = random.Random(seed), [*FLAGS, "hidden"]
    clauses = {f"r{n}": random_clause(chance, names) for n in range(6)}
    rows = random_rows(chance, FLAGS, 200)
    engine = loaded(rows, tmp_path / "t.csv", seed % 4 == 0)
    for label, clause in clauses.items():
        engine.know(spelt(clause, " | "), label=label)

    def breaking(labels):
        chosen = [clauses[label] for label in labels]
        return {n for n, row in enumerate(rows, 1) if not completions(row, chosen, names)}

    answer, alone = engine.check(), {label: breaking([label]) for label in clauses}
    assert answer.rows == len(breaking(clauses))
    assert answer.holds == (not answer.rows)
    assert answer.violations == {label: len(some) for label, some in alone.items() if some}
    rest = breaking(clauses).difference(*alone.values())
    for group in answer.together:
        assert group["rows"] == len(breaking(group["formulas"]) & rest)
        for fewer in combinations(group["formulas"], len(group["formulas"]) - 1):
            assert breaking(fewer) != breaking(group["formulas"])
    assert rest <= {n for group in answer.together for n in breaking(group["formulas"])}
    listed = engine.why(answer).to_frame()
    for label, some in alone.items():
        assert set(listed["row"][listed["breaks"] == label]) == some
    engine.run("table bad from cases with conflicts")
    assert {row.number for row in rows_of(engine)} == breaking(clauses)


def test_check_names_declarations_and_quantified_formulas():
    engine = Engine()
    engine.load({"age": [3, -1, 2.5, None], "sex": ["f", "m", "x", "f"], "kid": [1, 0, 0, 1]})
    engine.run(
        "declare age: whole from 0 to 120\ndeclare sex: {f, m}\n"
        "know young: forall x: age(x) < 18 -> kid(x)\nknow other: kid(bob)"
    )
    assert engine.check().violations == {
        "declare age: whole from 0 to 120": 2,
        "young": 2,
        "declare sex: {f, m}": 1,
    }


def test_check_refuses_knowledge_that_contradicts_itself():
    engine = Engine()
    engine.run("example a\nknow b\nknow ~b")
    with pytest.raises(abslogic.Error, match="contradicts itself"):
        engine.check()


def test_where_judges_a_row_in_conflict_by_its_cells():
    engine = Engine()
    engine.load({"a": [1, 1, 0, 1], "b": [1, 0, 0, 1], "x": [None] * 3 + [0], "n": [1, 2, 3, 4]})
    engine.run("know a -> x\nknow ~b -> ~x\nknow big <-> n > 1")
    for condition, numbers in ("x", [1]), ("~x", [3, 4]), ("big", [2, 3, 4]):
        engine.table("some", source="data", where=condition)
        assert [row.number for row in rows_of(engine)] == numbers
    engine.run("table some from data with conflicts where n > 2")
    assert cells(engine, "n") == [4]


@pytest.mark.parametrize("seed", range(40))
def test_add_gives_each_row_what_concludes_does(seed, tmp_path):
    chance, heads = random.Random(seed), ["p", "q", "r"]
    rows = random_rows(chance, FLAGS[:3], 150)
    engine = loaded(rows, tmp_path / "t.csv", seed % 10 == 0)
    for _ in range(seed % 3):
        engine.know(spelt(random_clause(chance, [*heads, "a", "c"]), " | "))
    if seed % 4 == 1:
        engine.know("a(bob) & (p(bob) -> q | b)")
    for level, head in enumerate(heads):
        for n in range(4):
            names = chance.sample(FLAGS[:3] + heads[:level], chance.choice([1, 1, 2]))
            body = spelt([(name, chance.random() < 0.7) for name in names], " & ")
            if not engine.satisfiable(body):
                continue
            engine.argument(f"{body} -> {'~' * (chance.random() < 0.4)}{head}", label=f"{head}{n}")
    engine.run("table fit from cases without conflicts")
    asked, expected = [*heads, "c"], []
    verdicts = {"certain": True, "presumed": True, "rejected": False, "undecided": None}
    cases = [
        spelt([pair for pair in row.cells.items() if pair[1] is not None], " & ") or "true"
        for row in rows_of(engine)
    ]
    try:
        by_case = {
            case: [verdicts[engine.concludes(name, given=case).verdict] for name in asked]
            for case in set(cases)
        }
    except abslogic.Error:
        with pytest.raises(abslogic.Error, match="cycle"):
            engine.table("out", add=asked)
        return
    expected = [by_case[case] for case in cases]
    engine.table("out", add=asked)
    assert [[row.cells[name] for name in asked] for row in rows_of(engine)] == expected


@pytest.mark.parametrize("in_parts", [False, True])
def test_add_works_out_numbers_dates_and_texts(in_parts, tmp_path):
    rows = [
        {
            "pay": None if n % 7 == 0 else 100 + n,
            "day": date(2024, 1, 1 + n % 20),
            "home": ["uk", "fr", None][n % 3],
        }
        for n in range(120)
    ]
    engine = loaded(rows, tmp_path / "t.csv", in_parts)
    engine.run(
        "declare tens: whole\ndeclare ship: text\nknow 10 * tens <= pay & pay < 10 * tens + 10\n"
        "know 3 * third = pay\nknow due = day + 10\nknow ship = home\nknow loose >= pay\n"
        "know pay > 200 -> band = high\nargument usual: pay > 0 -> band = low\n"
        "argument french: home = fr -> bonus = 5\nknow total = pay + bonus\n"
        "table out from cases add tens, third, due, ship, band, total, loose"
    )
    pays = [row["pay"] for row in rows]
    assert cells(engine, "tens") == [pay and pay // 10 for pay in pays]
    assert cells(engine, "third") == [pay and pytest.approx(pay / 3) for pay in pays]
    assert cells(engine, "due") == [date(2024, 1, 11 + n % 20) for n in range(120)]
    assert cells(engine, "ship") == [row["home"] for row in rows]
    assert cells(engine, "band") == [pay and ("high" if pay > 200 else "low") for pay in pays]
    assert cells(engine, "total") == [
        row["pay"] + 5 if row["pay"] and row["home"] == "fr" else None for row in rows
    ]
    assert cells(engine, "loose") == [None] * 120
    assert engine.check().holds
    engine.run("table top from out where third > 70 & band = high")
    assert cells(engine, "pay") == [pay for pay in pays if pay and pay > 210]
    assert engine.check().holds


def test_add_fills_a_column_and_survives_a_save(tmp_path):
    engine = Engine()
    engine.load({"net": [0.1, None, 1], "tax": [0.2, 4, None], "total": [None, 10, None]})
    engine.run("know net + tax = total\nknow 3 * part = total")
    engine.run("table out from data add net, total, part where total > 0")
    assert [cells(engine, name) for name in ("net", "total")] == [[0.1, 6], [0.3, 10]]
    engine.save(tmp_path / "state.abl")
    again = Engine()
    again.include(tmp_path / "state.abl")
    assert rows_of(again) == rows_of(engine)
    assert again.check().holds


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("add a", "contradicts the knowledge"),
        ("without conflicts add payd", "did you mean paid"),
        ("with conflicts without conflicts", "both with and without"),
    ],
)
def test_a_table_that_cannot_be_made_says_why(options, message):
    engine = Engine()
    engine.run("example a\nexample ~a\nknow a\nargument usual: a -> paid")
    with pytest.raises(abslogic.Error, match=message):
        engine.run(f"table out from examples {options}")
