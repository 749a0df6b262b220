"""Time, scenes and symbolic mu, against plain loops."""

import csv
import random
from collections import Counter
from fractions import Fraction
from itertools import product

import generate
import oracles
import pytest
import sympy

import abslogic
from abslogic import parse
from abslogic.formula import At, Exists, Forall, Quantifier

FLAGS = [dict(zip("ab", values)) for values in product((False, True), repeat=2)]


def flag(chance, term="it"):
    return generate.atom(chance, term, flags="ab", valued=False)


def holds_in_stretch(formula, worlds):
    if isinstance(formula, At):
        return oracles.holds(formula.parts[0], worlds[formula.time - 1])
    if not formula.parts:
        return formula.value
    return oracles.connect(formula, [holds_in_stretch(part, worlds) for part in formula.parts])


@pytest.mark.parametrize("seed", range(24))
def test_time_queries_count_stretches(seed):
    chance, engine, cyclic = random.Random(seed), abslogic.Engine(), seed % 2 == 1
    models = [world for world in FLAGS if seed % 3 or not world["a"] or world["b"]]
    engine.run("" if seed % 3 else "know a -> b")
    sequences = [
        [
            {
                key: cell
                for key, cell in chance.choice(models).items()
                if not t or chance.random() < 0.7
            }
            | {
                "s": f"s{s}",
                "t": 2 * t,
                "w": chance.choice([0, 1, 2]),
                "keep": chance.random() < 0.9,
            }
            for t in range(chance.choice([1, 2, 5, 70]))
        ]
        for s in range(4)
    ]
    rows = [row for sequence in sequences for row in sequence]
    chance.shuffle(rows)
    engine.load(generate.frame(rows), time="t", sequence="s", weight="w", cyclic=cyclic)
    engine.table("kept", where="keep")

    def timed(chance):
        return At(chance.randint(1, 3), generate.formula(chance, chance.randrange(2), flag))

    for mu in None, 1, 0.8, "limit":
        formula, *given = (generate.formula(chance, 1, timed) for _ in range(3))
        length = max(n.time for f in (formula, *given) for n in f.walk() if isinstance(n, At))
        data = []
        for sequence in sequences:
            for start in range(len(sequence)):
                stretch = (sequence * 3 if cyclic else sequence)[start : start + length]
                if len(stretch) == length and all(row["keep"] for row in stretch):
                    known = [{k: row[k] for k in "ab" if k in row} for row in stretch]
                    ways = list(product(*[oracles.completions(row, models) for row in known]))
                    values = {holds_in_stretch(formula, way) for way in ways}
                    misses = sum(not all(holds_in_stretch(g, way) for way in ways) for g in given)
                    data.append(
                        (values.pop() if len(values) == 1 else None, misses, stretch[0]["w"])
                    )
        assert engine.prob(formula, given, mu).exact == oracles.probability(data, 2, mu)
        assert str(engine.why())


@pytest.mark.parametrize(
    ("name", "options", "column"),
    [
        ("mvad", {"time": "time", "sequence": "id"}, "state"),
        ("seattle-weather", {"time": "date"}, "weather"),
    ],
)
@pytest.mark.parametrize("order", [1, 2, 3])
def test_mu_1_is_the_maximum_likelihood_markov_chain(name, options, column, order, shared):
    path, sequences = shared / "data" / f"{name}.csv", {}
    with path.open() as file:
        for row in csv.DictReader(file):
            sequences.setdefault(row.get("id"), []).append(row[column])
    runs = Counter(
        tuple(s[i : i + order + 1]) for s in sequences.values() for i in range(len(s) - order)
    )
    engine = abslogic.Engine()
    assert not engine.load(path, **options).warnings
    for past in {run[:-1] for run in runs}:
        nexts = {run[-1]: count for run, count in runs.items() if run[:-1] == past}
        given = [f'{column} = "{value}" @{time}' for time, value in enumerate(past, start=1)]
        answer = engine.distribution(f"{column}@{order + 1}", given, mu=1)
        assert answer.rows == sum(nexts.values())
        assert answer.exact == {value: Fraction(n, answer.rows) for value, n in nexts.items()}
    best = engine.path(column, 1, order + 1)
    assert runs[tuple(best.path)] == max(runs.values()) == best.exact * best.rows


def test_the_best_path_is_not_the_best_value_at_each_time():
    runs = ["ax"] * 4 + ["by"] * 3 + ["bz"] * 3 + ["?z"]
    engine = abslogic.Engine()
    cells = {"v": list("".join(runs)), "t": [5, 6] * 11, "s": sorted(list(range(11)) * 2)}
    engine.load(cells, time="t", sequence="s")
    answer = engine.run("path v from 1 to 2")[0]
    assert (answer.path, answer.exact, answer.skipped) == (["a", "x"], Fraction(2, 5), 1)
    assert engine.distribution("v@1", "true@2").values == {"a": 0.4, "b": 0.6}
    assert engine.path("v", 1, 2, "v = y @2", mu=0.75).exact == Fraction(9, 16)


@pytest.mark.parametrize(
    ("times", "uneven"),
    [
        ("1 2 4", True),
        ("0.1 0.2 0.3", False),
        ("2024-01-31 2024-02-29 2024-03-31", False),
        ("2024-01-01 2024-02-01 2024-04-01", True),
        ("2024-01-01 2024-01-02 2024-01-04", True),
    ],
)
def test_uneven_steps_are_said(times, uneven):
    engine = abslogic.Engine()
    report = engine.load({"t": times.split(), "a": [True, False, True]}, time="t")
    assert ("uneven" in str(report)) == ("uneven" in str(engine.prob("a@2", "a@1"))) == uneven


def test_time_errors_and_added_rows():
    engine = abslogic.Engine()
    with pytest.raises(abslogic.Error, match="row 1 and row 3 have the same time"):
        engine.load({"t": [2, 3, 2]}, time="t")
    engine.load({"t": [1, 3], "a": [True, True]}, time="t")
    for statement, message in [
        ("prob a@2 given a", "a has no time"),
        ("distribution a given a@1", "a has no time"),
        ("prob (a@1 & a)@2", "inside"),
        ("example a", "has no t"),
        ("example t = 3", "same time"),
    ]:
        with pytest.raises(abslogic.Error, match=message):
            engine.run(statement)
    assert engine.prob("a@2", "a@1").exact == 1
    engine.example("t = 2 & ~a")
    assert engine.prob("a@2", "a@1").exact == 0
    engine.load({"t": [4, 5], "a": ["yes", "yes"]}, into="data")
    assert engine.prob("a@2", "a@1").exact == Fraction(2, 3)


def in_scene(formula, members, terms):
    """The truth of a closed formula where every cell is known."""
    if isinstance(formula, Quantifier):
        values = [
            in_scene(formula.parts[0], members, terms | {formula.variable: m}) for m in members
        ]
        return min(values) if isinstance(formula, Forall) else max(values)
    if not formula.parts:
        return oracles.holds(formula, terms.get(getattr(formula, "term", None)))
    return oracles.connect(formula, [in_scene(part, members, terms) for part in formula.parts])


@pytest.mark.parametrize("seed", range(10))
def test_scenes_are_finite_structures(seed):
    chance, engine = random.Random(seed), abslogic.Engine()
    rows = [
        chance.choice(FLAGS) | {"s": chance.randrange(9), "w": chance.randint(1, 3)}
        for _ in range(25)
    ]
    scenes = [members for s in range(9) if (members := [row for row in rows if row["s"] == s])]
    engine.load(generate.frame(rows), scene="s", weight="w")
    for mu in None, 0.7, 1:
        formula, *given = (
            chance.choice([Forall, Exists])(
                "x", generate.sentence(chance, 2, ("x",), (), flags="ab", valued=False)
            )
            for _ in range(3)
        )
        data = [
            (in_scene(formula, s, {}), sum(not in_scene(g, s, {}) for g in given), s[0]["w"])
            for s in scenes
        ]
        assert engine.prob(formula, given, mu).exact == oracles.probability(data, 2, mu)
        assert str(engine.why())


def test_scenes_with_unknown_cells_knowledge_and_names():
    engine = abslogic.Engine()
    engine.know("forall x: red(x) -> warm(x)")
    cells = {"s": [2, 2, 3, 3, 4], "who": list("pqpqq"), "label": list("uuvvv")}
    cells |= {"red": [True, None, False, None, True], "warm": [None, True, False, None, None]}
    engine.load(cells, scene="s", id="who")
    for text, exact, skipped in [
        ("forall x: red(x)", Fraction(1, 2), 1),
        ("exists x: red(x)", 1, 1),
        ("forall x: warm(x)", Fraction(2, 3), 0),
        ("forall x: red(x) or ~red(x)", 1, 0),
        ("warm(p)", Fraction(1, 2), 1),
    ]:
        answer = engine.prob(parse(text))
        assert (answer.exact, answer.skipped) == (exact, skipped), text
    assert engine.distribution("label", "forall x: warm(x)").values == {"u": 0.5, "v": 0.5}
    with pytest.raises(abslogic.Error, match="exists x"):
        engine.prob("who = p")


@pytest.mark.parametrize("seed", range(8))
def test_symbolic_mu_gives_every_other_mu(seed):
    chance, engine, mu = random.Random(seed), abslogic.Engine(), sympy.Symbol("mu")
    engine.load(generate.frame(generate.rows(chance, 12)), number="size")
    formula, *given = (generate.formula(chance, 1, flag) for _ in range(5))
    answer = engine.prob(formula, given, "symbolic")
    assert answer.value is None
    assert sympy.sympify(answer.to_dict()["exact"]).equals(answer.exact)
    assert sympy.limit(answer.exact, mu, 1) == engine.prob(formula, given, "limit").exact
    assert answer.exact.subs(mu, sympy.Rational(9, 10)) == engine.prob(formula, given, 0.9).exact
    assert sympy.simplify(sum(engine.distribution("colour", given, "symbolic").exact.values())) == 1


def test_2000_pieces_of_evidence_do_not_underflow():
    engine = abslogic.Engine()
    engine.load({"n": [0, 1, 2000], "a": [True, False, False]})
    given = [f"n > {bound}" for bound in range(-1000, 1000)] + ["n < 0"] * 1500
    data = [(True, 2500, 1), (False, 2499, 1), (False, 1500, 1)]
    for mu in 0.9, 0.99999:
        answer = engine.prob("a", given, mu)
        assert answer.exact == oracles.probability(data, len(given), mu)
        assert answer.to_dict()["value"] == pytest.approx(1 - mu)
