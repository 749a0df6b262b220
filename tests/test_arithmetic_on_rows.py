"""Arithmetic, counting and declarations on tables, against plain loops over exact fractions."""

import random
import sqlite3
from fractions import Fraction

import generate
import numpy as np
import oracles
import pandas as pd
import pytest
import z3
from conftest import rounds

import abslogic
from abslogic.formula import And, Linear, Quantity, compare
from abslogic.formula.nodes import TRUE
from abslogic.rows import completion
from abslogic.table import bits

WORLDS = generate.declared_worlds()


def engine_after(text, **options):
    engine = abslogic.Engine(**options)
    engine.run(text)
    return engine


def counts(engine, formula):
    """How many rows make the formula true, and how many false."""
    checker = engine.workspace.checker()
    read = checker.about_rows(formula)
    return [checker.table.weigh(checker.evaluator.where(read, sign)) for sign in (True, False)]


@pytest.mark.parametrize("seed", rounds(6))
def test_rows_with_unknown_cells(seed, write):
    chance = random.Random(seed)
    known = [generate.arithmetic(chance) for _ in range(seed % 3)]
    possible = [world for world in WORLDS if all(oracles.holds(f, world) for f in known)]
    rows = [
        {
            name: cell
            for name, cell in chance.choice(WORLDS).items()
            if not n or chance.random() < 0.75
        }
        for n in range(30)
    ]
    pd.DataFrame(rows, dtype=object).to_csv(write("t.csv", ""), index=False)
    engine = engine_after(
        generate.DECLARED + 'load "t.csv"', memory=1e-6 if seed % 5 == 0 else None
    )
    for formula in known:
        engine.know(formula)
    engine.table("clean", source="t", without_conflicts=True)
    completions = list(filter(None, [oracles.completions(row, possible) for row in rows]))
    assert engine.workspace.table().size == len(completions)
    for formula in [generate.arithmetic(chance) for _ in range(4)] if completions else ():
        truths = [oracles.truth(formula, worlds) for worlds in completions]
        assert counts(engine, formula) == [truths.count(True), truths.count(False)]


@pytest.mark.parametrize("seed", range(12))
def test_unknown_real_numbers_are_eliminated_exactly(seed, monkeypatch):
    monkeypatch.setattr(completion, "one_by_one", None)  # real numbers never need it
    monkeypatch.setattr(completion, "_FREE_PAIRS", 20_000)
    chance = random.Random(seed)

    def inequality(chance):
        left = [(chance.choice([1, -1, 2, 0.5]), Quantity(n)) for n in chance.sample("wxyz", 2)]
        return compare(left, chance.choice(generate.SIGNS), [(chance.choice([0, 1, 2.5]), TRUE)])

    def as_z3(node):
        if isinstance(node, Linear):
            left, right = (
                sum(z3.RealVal(w) * (1 if o is TRUE else z3.Real(o.name)) for w, o in side)
                for side in node.sides
            )
            return oracles.COMPARE[node.operator](left, right)
        return (z3.And if isinstance(node, And) else z3.Or)(*map(as_z3, node.parts))

    known = inequality(chance) & (inequality(chance) | inequality(chance))
    claim = inequality(chance) | inequality(chance)
    rows = [
        {n: chance.choice([0.5, 1.5, -2, 3]) for n in "wxyz" if chance.random() < 0.7}
        for _ in range(40)
    ]
    engine = abslogic.Engine()
    engine.load(generate.frame([dict.fromkeys("wxyz", 0.5), *rows]), "t")
    engine.know(known)
    engine.table("clean", source="t", without_conflicts=True)
    expected = [0, 0]
    for row in dict.fromkeys("wxyz", 0.5), *rows:
        solver = z3.Solver()
        solver.add(as_z3(known), *[z3.Real(name) == cell for name, cell in row.items()])
        can_hold, can_fail = (
            solver.check(f) == z3.sat for f in (as_z3(claim), z3.Not(as_z3(claim)))
        )
        expected = [expected[0] + (can_hold > can_fail), expected[1] + (can_fail > can_hold)]
    assert counts(engine, claim) == expected


@pytest.mark.parametrize("sign", generate.SIGNS)
@pytest.mark.parametrize("kind", ["cents", "floats", "huge", "whole", "outlier"])
def test_sums_are_exact(kind, sign):
    rng, size = np.random.default_rng(0), 3000
    a, b, off = rng.integers(0, 1000, size), rng.integers(0, 1000, size), rng.integers(-1, 2, size)
    a, b, c = {
        "cents": (a / 100, b / 100, (a + b + off) / 100),
        "floats": (a / 7, b / 7, a / 7 + b / 7),
        "huge": (a + 2**61, b + 2**61, a + b + off + 2**62),
        "whole": (a, b, a + b + off),
        "outlier": (np.append(a[1:], 1e305) / 10, b / 10, (a + b + off) / 10),
    }[kind]
    engine = abslogic.Engine()
    engine.load({"a": a, "b": b, "c": c})
    formula = abslogic.parse(f"a + b {sign} c")
    rows = [dict(zip("abc", cells)) for cells in zip(a.tolist(), b.tolist(), c.tolist())]
    assert engine.prob(formula).exact == Fraction(
        sum(oracles.holds(formula, r) for r in rows), size
    )


ORDERS = """step,placed,shipped,net,tax,total,billing,shipping,gift
1,2024-03-01 09:30,2024-03-01,0.10,0.20,0.30,uk,uk,1
2,2024-03-01 17:00,2024-03-09,19.99,4.01,24.00,uk,fr,0
3,2024-03-02 08:00,2024-03-01,10.00,2.00,12.01,de,de,0
4,2024-03-02 11:15,,70.10,14.02,,fr,,1
"""


@pytest.mark.parametrize("memory", [None, 1e-6])
@pytest.mark.parametrize(
    ("script", "exact"),
    [
        ("prob net + tax = total", "2/3"),
        ("prob shipped >= placed", "2/3"),
        ("prob shipped - placed > 7", "1/3"),
        ("prob billing != shipping", "1/3"),
        ("prob shipped is missing", "1/4"),
        ("prob 5 * gift + net > 10", "1/2"),
        ("prob at least 2 of {gift, net > 15, billing = uk}", "3/4"),
        ("prob distinct {net, tax, total}", "1"),
        ("know margin = net - tax\nprob margin >= 8", "3/4"),
        ("know gift -> due = placed + 1\nknow ~gift -> due = placed + 9\nprob shipped < due", "1"),
        ("know total is missing -> total = net + tax\nprob total = 84.12", "1/4"),
        ("declare total: number from 0\nprob total + net > 50", "1/4"),
        ("prob net@2 > net@1", "2/3"),
        ("prob net + tax = total @2", "1/2"),
        ("prob exactly 1 of {gift@1, gift@2}", "2/3"),
    ],
)
def test_orders(script, exact, memory, write):
    write("t.csv", ORDERS)
    engine = abslogic.Engine(memory=memory)
    assert str(engine.run(f'load "t.csv" time step\n{script}')[-1].exact) == exact


def test_scenes(write):
    write("t.csv", "s,w,h\n1,1,2\n1,3,2\n2,1,2\n")
    engine = engine_after('load "t.csv" scene s')
    assert engine.prob("forall x: w(x) < h(x)").exact == Fraction(1, 2)
    assert engine.prob(
        "exactly 1 of {exists x: w(x) = 1, exists x: w(x) > h(x)}"
    ).exact == Fraction(1, 2)


@pytest.mark.parametrize("order", [1, -1])
def test_a_declaration_types_a_column_loaded_before_or_after(order, write):
    write("t.csv", "version,kids,age\n1.10,0,30\n1.1,1,30.5\n")
    engine = engine_after(
        "\n".join(['load "t.csv"', "declare version: text\ndeclare kids: whole"][::order])
    )
    assert engine.distribution("version").exact == {"1.1": Fraction(1, 2), "1.10": Fraction(1, 2)}
    engine.declare("age: whole from 0 to 120")
    with pytest.raises(abslogic.DataError, match="row 2 breaks declare age: whole"):
        engine.prob("kids > 0")


def test_a_type_error_on_a_table_names_the_column(write):
    write("t.csv", ORDERS)
    with pytest.raises(abslogic.Error, match="billing is text in the table t"):
        engine_after('load "t.csv"\nprob billing + net > 3')


def test_a_save_keeps_an_attribute_apart_from_a_value(write):
    write("t.csv", ORDERS)
    engine_after(
        'load "t.csv"\nknow abroad <-> billing != shipping\n'
        'declare abroad: yes/no\ndeclare only\nsave "s.abl"'
    )
    reopened = engine_after('include "s.abl"')
    assert reopened.prob("abroad").exact == Fraction(1, 3)
    with pytest.raises(abslogic.Error, match="neither declared"):
        reopened.entails("other")


@pytest.mark.parametrize(
    ("known", "body"),
    [("know gain <-> price > cost", "gain"), ("know margin = price - cost", "margin > 0.5")],
)
def test_induce_uses_what_arithmetic_derives(known, body):
    price, cost = np.random.default_rng(0).integers(0, 40, (2, 200))
    engine = engine_after(known)
    engine.load({"price": price, "cost": cost, "ok": price > cost})
    assert [rule.text for rule in engine.induce("ok").rules] == [f"{body} -> ok"]


def test_attacks_follow_arithmetic():
    engine = engine_after(
        "declare a, b: number from 0\nargument wide: a + b > 10 -> ok\nargument narrow: a > 20 -> ~ok"
    )
    assert engine.attacks("narrow", "wide").relation == "defeats"
    assert engine.attacks("wide", "narrow").relation == "none"


def test_sql_has_counts_missing_cells_and_declarations_but_no_sums(write):
    write("t.csv", "n,c,y\n1,red,a\n,blue,b\n5,,a\n,,b\n")
    engine = engine_after(
        'declare c: {red, blue}\nload "t.csv"\ntheory t for y default b\n'
        "rule t: at least 2 of {~(n is missing), c = red | c = blue, n > 9} -> y = a\n"
        'export t "t.sql"'
    )
    database = sqlite3.connect(":memory:")
    pd.read_csv("t.csv", dtype=str).to_sql("t", database, index=False)
    assert [
        row[-1] for row in database.execute(write("x", "").with_name("t.sql").read_text())
    ] == list("abab")
    assert engine.evaluate("t").accuracy == 1
    with pytest.raises(abslogic.Error, match=r"cannot test: n \+ m > 3"):
        engine.run('rule t: n + m > 3 -> y = a\nexport t "t.sql"')


def test_a_whole_number_needs_the_solver_only_where_its_room_is_tight(monkeypatch):
    asked, one_by_one = [], completion.one_by_one
    monkeypatch.setattr(
        completion, "one_by_one", lambda *a: asked.append(bits.count(a[2])) or one_by_one(*a)
    )
    low, width = np.arange(400) / 8, np.arange(400) % 40 / 4
    engine = engine_after("declare n: whole\nknow low < n < high")
    engine.load({"low": low, "high": low + width}, "t")
    engine.table("clean", source="t", without_conflicts=True)
    assert engine.workspace.table().size == (np.floor(low) + 1 < low + width).sum()
    assert asked == [((width > 0) & (width <= 1)).sum()]


def test_a_case_to_predict_has_missing_cells_as_a_row_has():
    engine = engine_after("theory t for w default false\nrule t: a is missing -> w")
    assert [(p.value, p.decided) for p in (engine.predict("t", "a = 3"), engine.predict("t"))] == [
        (False, True),
        (True, True),
    ]
