"""Truth on rows, probability and induction, against plain loops."""

import random
from fractions import Fraction
from itertools import product

import generate
import oracles
import pytest

import abslogic
from abslogic import parse
from abslogic.formula import TRUE, And, Iff, Predicate
from abslogic.formula.rewrite import literal
from abslogic.rows import completion
from abslogic.table import bits, cache


def with_derived(chance):
    return generate.atom(chance, flags="abcd")


def scenario(seed, *, count=14, weighted=False, defined=False):
    """An engine with K and those generated rows that fit it, and the models of K."""
    chance = random.Random(seed)
    knowledge = [generate.formula(chance, 1, with_derived) for _ in range(chance.randrange(3))]
    definition = generate.formula(chance, 1)
    knowledge.append(Iff(Predicate("d"), definition) if defined else definition >> Predicate("d"))
    knowledge.append(parse("colour = red | colour in {blue, green}") | TRUE)  # only names them
    models = oracles.worlds(knowledge)
    rows = generate.rows(chance, count, chance.choice([0, 0.2, 0.5]))
    engine = abslogic.Engine()
    for rule in knowledge:
        engine.know(generate.universal(rule) if chance.random() < 0.3 else rule)
    weights = [chance.choice([0, 1, 3, 0.25]) if weighted else 1 for _ in rows]
    options = {"weight": "w"} if weighted else {}
    cells = generate.frame(rows) | ({"w": weights} if weighted else {})
    engine.load(cells, name="all", number="size", **options)
    engine.table("fit", source="all", without_conflicts=True)
    kept = [(row, Fraction(w)) for row, w in zip(rows, weights) if oracles.completions(row, models)]
    return chance, engine, [row for row, w in kept if w], [w for _, w in kept if w], models


@pytest.mark.parametrize("seed", range(40))
def test_truth_on_rows_is_exact(seed):
    chance, engine, rows, _, models = scenario(
        seed, count=150 if seed % 8 == 0 else 14, defined=seed % 3 == 0
    )
    possible = [oracles.completions(row, models) for row in rows]
    found = engine.workspace.checker().evaluator
    assert found.table.size == len(rows)
    for _ in range(25):
        formula = generate.formula(chance, chance.randrange(4), with_derived)
        expected = [oracles.truth(formula, worlds) for worlds in possible]
        for sign in (True, False):
            where = bits.unpack(found.where(formula, sign), len(rows)).tolist()
            assert where == [value is sign for value in expected], formula


@pytest.mark.parametrize("seed", range(25))
def test_truth_on_rows_under_first_order_knowledge(seed):
    chance, engine = random.Random(seed), abslogic.Engine()
    knowledge = [generate.sentence(chance, 1, flags="abd") for _ in range(2)]
    rows = generate.rows(chance, 8, 0.5)
    for rule in knowledge:
        engine.know(rule)
    engine.load(generate.frame(rows), number="size")
    engine.table("fit", without_conflicts=True)
    described = [And(*[literal(name, "=", cell) for name, cell in row.items()]) for row in rows]
    described = [row for row in described if oracles.satisfiable(row, *knowledge)]
    found = engine.workspace.checker().evaluator
    for _ in range(6):
        formula = generate.formula(chance, 1, with_derived)
        expected = [not oracles.satisfiable(row, ~formula, *knowledge) for row in described]
        assert bits.unpack(found.where(formula), found.table.size).tolist() == expected


def test_blocks_and_a_tiny_cache_change_nothing(monkeypatch):
    def answers():
        chance, engine, *_ = scenario(5, count=400, defined=True)
        formulas = [generate.formula(chance, 2, with_derived) for _ in range(30)]
        return [engine.prob(formula, "a | d", mu=0.75).exact for formula in formulas]

    usual = answers()
    monkeypatch.setattr(completion, "_BLOCK_WORDS", 2)
    monkeypatch.setattr(cache, "TABLE_BYTES", 5000)
    assert answers() == usual


def would_count(misses, data, evidence, mu):
    """Whether one more true datum with so many misses would give another answer than a false one."""
    true, false = (oracles.probability([*data, (o, misses, 1)], evidence, mu) for o in (1, 0))
    return true != false or mu == 0.5  # where every answer is a half


@pytest.mark.parametrize("seed", range(40))
def test_probability_is_a_count_over_rows(seed):
    chance, engine, rows, weights, models = scenario(seed, weighted=seed % 2, defined=True)
    possible = [oracles.completions(row, models) for row in rows]
    for mu in [None, 1, "limit", 0.9, 0.5, Fraction(2, 3)] * 2:
        formula = generate.formula(chance, 2, with_derived)
        given = [generate.formula(chance, 1, with_derived) for _ in range(chance.randrange(6))]
        misses = [sum(not oracles.truth(g, worlds) for g in given) for worlds in possible]
        outcomes = [oracles.truth(formula, worlds) for worlds in possible]
        data = list(zip(outcomes, misses, weights))
        answer = engine.prob(formula, given, mu)
        assert answer.exact == oracles.probability(data, len(given), mu)
        assert answer.skipped == sum(
            w for o, v, w in data if o is None and would_count(v, data, len(given), mu)
        )
        assert answer.missed == min((v for o, v, _ in data if o is not None), default=None)
        if answer.bounds:
            ends = [[(fill if o is None else o, v, w) for o, v, w in data] for fill in (0, 1)]
            assert answer.bounds == tuple(
                float(oracles.probability(e, len(given), mu)) for e in ends
            )
        if answer.exact is not None:
            posterior = answer.posterior()
            assert sum(datum.share for datum in posterior) == 1
            if mu in (None, 1, "limit"):
                assert sum(datum.share for datum in posterior if datum.outcome) == answer.exact


@pytest.mark.parametrize("most", [48, 0])
@pytest.mark.parametrize("seed", range(15))
def test_distribution_shares_the_row_weights(seed, most, monkeypatch):
    monkeypatch.setattr("abslogic.probability.outcomes._MOST_BIT_COLUMNS", most)
    chance, engine, rows, weights, models = scenario(seed, weighted=seed % 2, defined=True)
    single = {"True", "False", "1", "2", "3", "4", *generate.COLOURS}
    for name, mu in product(["colour", "size", "a", "d"], [Fraction(4, 5), "limit"]):
        given = [generate.formula(chance, 1) for _ in range(2)]
        data = []
        for row, weight in zip(rows, weights):
            worlds = oracles.completions(row, models)
            values = {world[name] for world in worlds}
            # The oracle's other values each stand for a range.
            if len(values) == 1 and str(*values) in single:
                misses = sum(not oracles.truth(g, worlds) for g in given)
                data.append((*values, misses, weight))
        least = min((misses for _, misses, _ in data), default=0)
        totals = {}
        for value, misses, weight in data:
            factor = misses == least if mu == "limit" else Fraction(1, 4) ** misses
            totals[str(value).lower()] = totals.get(str(value).lower(), 0) + weight * factor
        expected = {key: total / sum(totals.values()) for key, total in totals.items() if total}
        assert engine.distribution(name, given, mu).exact == expected


@pytest.mark.parametrize("target", ["c", "~c", "colour = red", "colour", "size > 1"])
@pytest.mark.parametrize("seed", range(16))
def test_induction_meets_its_definitions(seed, target):
    _, engine, rows, weights, models = scenario(seed, weighted=seed % 4 == 0, count=18)
    name = parse(target).atoms()[0].name
    heads = (
        [parse(f"colour = {c}") for c in generate.COLOURS]
        if target == "colour"
        else [parse(target)]
    )
    labelled = list(zip(rows, weights))
    described = [{key: cell for key, cell in row.items() if key != name} for row, _ in labelled]
    possible = [oracles.completions(row, models) for row in described]

    settled = set()  # the rows that are positive or negative for the head at hand

    def covered(body):
        return {
            i for i, worlds in enumerate(possible) if oracles.truth(And(*body), worlds)
        } & settled

    def entails(one, other):
        return all(world in possible[other] for world in possible[one])

    answer, uncovered, consistent = engine.induce(target), 0, True
    for head in heads:
        sides = [oracles.truth(head, oracles.completions(row, models)) for row in rows]
        positives, negatives = (
            {i for i, s in enumerate(sides) if s is side} for side in (True, False)
        )
        settled.clear()
        settled.update(positives | negatives)
        hopeless = {p for p in positives if any(entails(n, p) for n in negatives)}
        uncovered += sum(labelled[p][1] for p in hopeless)
        consistent &= not hopeless and not any(entails(p, n) for p in positives for n in negatives)
        rules = [rule for rule in answer.rules if rule.head.formula is head]
        bodies = [[part.formula for part in rule.body] for rule in rules]
        covers = [covered(body) for body in bodies]
        assert set().union(*covers) == positives - hopeless
        for index, (rule, body) in enumerate(zip(rules, bodies)):
            assert covers[index] - set().union(*covers[:index], *covers[index + 1 :])
            assert all(covered(body[:k] + body[k + 1 :]) & negatives for k in range(len(body)))
            assert engine.derivable(rule.text).holds
            assert engine.covers(rule).positives == sum(labelled[i][1] for i in covers[index])
    assert answer.uncovered == uncovered
    assert engine.consistent(target).holds == consistent


def test_induction_reaches_values_outside_the_first_pool():
    chance = random.Random(0)
    numbers = chance.sample(range(100_000), 600)
    labels = [chance.random() < 0.5 for _ in numbers]
    labels *= 2  # a text that no two rows shared would be refused as a mere name
    for cells in numbers * 2, [f"v{number}" for number in numbers * 2]:
        engine = abslogic.Engine()
        engine.load({"n": cells, "c": labels})
        rules = engine.induce("c").rules
        predicted = [any(oracles.holds(r.condition, {"n": cell}) for r in rules) for cell in cells]
        assert predicted == labels


def test_a_derived_attribute_shortens_a_theory():
    engine = abslogic.Engine()
    engine.know("odd <-> (a xor b)")
    engine.load({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "c": [0, 1, 1, 0]})
    assert [rule.to_dict()["body"] for rule in engine.induce("c").rules] == [(("odd", "=", True),)]


def test_mushroom_has_a_short_theory(shared):
    engine = abslogic.Engine()
    engine.load(shared / "data" / "mushroom.csv")
    answer = engine.induce("class = poisonous")
    assert answer.uncovered == 0
    assert len(answer.rules) <= 6
    assert all(engine.derivable(rule).holds for rule in answer.rules)


def test_examples_extend_a_loaded_table_and_leave_old_answers_alone():
    engine = abslogic.Engine()
    engine.load({"vote": ["y", "n"], "doors": [2, 4], "flag": [1, 0]})
    before = engine.prob("vote")
    engine.run("example extra: vote = y & doors = 2 & flag = 3 & fresh")
    assert engine.prob("vote & doors = 2 & flag > 0").exact == Fraction(2, 3)
    assert engine.prob("fresh").skipped == 2
    assert [str(datum.rows[0]) for datum in before.posterior()] == ["row 1", "row 2"]
    engine.run("table cars\nexample doors = 2\nexample doors = more")
    assert engine.distribution("doors").values == {"2": 0.5, "more": 0.5}
