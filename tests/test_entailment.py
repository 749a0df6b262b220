import random
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import generate
import oracles
import pytest
import z3
from conftest import rounds

import abslogic
from abslogic import parse
from abslogic.formula import And, Or, Predicate
from abslogic.formula.nodes import QUANTIFIED


def verdict(premises, formula):
    can_hold, can_fail = (oracles.satisfiable(*premises, f) for f in (formula, ~formula))
    return [["inconsistent", "refuted"], ["entailed", "open"]][can_hold][can_fail]


def check(answer, knowledge, given, formula):
    premises = [*knowledge.values(), *given]
    assert answer.verdict == verdict(premises, formula)
    assert answer.holds == (answer.verdict in ("entailed", "inconsistent"))
    if answer.verdict == "open":
        literals = answer.situation.literals
        assert oracles.satisfiable(*premises, ~formula, *literals)
        if not And(formula, *given).traits & QUANTIFIED:
            assert not oracles.satisfiable(*literals, And(*given) >> formula)
        return
    goal = {"entailed": [~formula], "refuted": [formula], "inconsistent": []}[answer.verdict]
    reasons = [knowledge[text] if text in knowledge else parse(text) for text in answer.because]
    assert not oracles.satisfiable(*reasons, *goal)
    for index in range(len(reasons)):
        assert oracles.satisfiable(*reasons[:index], *reasons[index + 1 :], *goal)


@pytest.fixture(params=["copies", "lemmas", "lemmas, then copies"])
def instantiation(request, monkeypatch):
    """Each way of applying universals to individuals, however few those are."""
    if request.param != "copies":
        monkeypatch.setattr("abslogic.logic.reasoner._FEW_INSTANCES", 0)
        monkeypatch.setattr("abslogic.logic.instances._DEAD_CLAUSES_ALLOWED", 0)
    if request.param == "lemmas, then copies":
        monkeypatch.setattr("abslogic.logic.instances._MOST_FAILURES", 1)


def test_rules_about_several_individuals_agree_with_z3(instantiation):
    chance, people = random.Random(0), ("it", "ann", "bob", "cy", "di")
    for _ in rounds(5):
        formulas = [generate.universal(generate.formula(chance, 1)) for _ in range(2)]
        formulas += [generate.sentence(chance, depth, (), people) for depth in (0, 0, 0, 1)]
        engine, knowledge = abslogic.Engine(), {f"k{n}": f for n, f in enumerate(formulas)}
        for label, formula in knowledge.items():
            engine.know(formula, label=label)
        subsets = [s for size in range(7) for s in combinations(knowledge, size)]
        bad = [set(s) for s in subsets if not oracles.satisfiable(*map(knowledge.get, s))]
        conflicts = [sorted(s) for s in bad if not any(other < s for other in bad)]
        assert sorted(engine.conflicts(limit=64).conflicts) == sorted(conflicts)
        good = [s for s in subsets if set(s) not in bad]
        best = [[*map(knowledge.get, s)] for s in good if len(s) == len(good[-1])]
        for depth in 0, 0, 1, 1:
            formula = generate.sentence(chance, depth, (), people)
            check(engine.entails(formula), knowledge, [], formula)
            expected = not any(oracles.satisfiable(*kept, ~formula) for kept in best)
            assert engine.follows(formula).holds == expected
        if not bad:
            spare = engine.redundant().redundant
            kept = {label: f for label, f in knowledge.items() if label not in spare}
            for label, formula in knowledge.items():
                others = [f for other, f in kept.items() if other != label]
                assert oracles.satisfiable(*others, ~formula) == (label in kept)
            for literal in engine.forced().literals:
                assert not oracles.satisfiable(*formulas, ~literal)


@pytest.mark.parametrize("depth", [0, 1])
def test_a_changing_knowledge_base_agrees_with_z3(depth, instantiation):
    chance = random.Random(depth)
    for _ in rounds(5):
        engine, knowledge, asked = abslogic.Engine(), {}, []
        for step in range(24):
            formula, roll = generate.sentence(chance, depth), chance.random()
            if roll < 0.25 and len(knowledge) < 4:
                knowledge[f"k{step}"] = formula
                engine.know(formula, label=f"k{step}")
            elif roll < 0.35 and knowledge:
                label = chance.choice(list(knowledge))
                del knowledge[label]
                engine.forget(label)
            else:
                given = [generate.sentence(chance, min(depth, 1))] * (roll > 0.8)
                asked.append((engine.entails(formula, given), dict(knowledge), given, formula))
                if roll > 0.6:  # the others are read after K has moved on
                    check(*asked.pop())
        for case in asked:
            check(*case)


@pytest.mark.parametrize("depth", [2, 3, 4])
def test_nested_quantifiers_agree_with_all_small_structures(depth, instantiation):
    chance = random.Random(depth)
    options = {"constants": ("it", "tom"), "flags": "ab", "valued": False}
    for _ in range(12):
        engine, rule = abslogic.Engine(), generate.sentence(chance, depth, **options)
        engine.know(rule)
        models = [model for model in oracles.structures() if oracles.true_in(rule, *model)]
        for _ in range(8):
            formula = generate.sentence(chance, depth, **options)
            values = {oracles.true_in(formula, *model) for model in models}
            expected = [["inconsistent", "refuted"], ["entailed", "open"]]
            answer = engine.entails(formula)
            assert answer.verdict == expected[True in values][False in values]
            assert str(answer)


@pytest.mark.parametrize("quantified", [False, True])
def test_stored_models_never_change_an_answer(quantified):
    chance = random.Random(7)
    engine, knowledge, models = abslogic.Engine(), {}, oracles.worlds()

    def leaf(chance):
        return generate.atom(chance, flags="abcd")

    for step in range(2500):
        formula = generate.formula(chance, 2, leaf)
        if step % 50 == 0:
            if len(knowledge) == 3:
                label = chance.choice(list(knowledge))
                engine.forget(label)
                del knowledge[label]
            knowledge[f"k{step}"] = formula
            engine.know(generate.universal(formula) if quantified else formula, label=f"k{step}")
            models = oracles.worlds(knowledge.values())
        else:
            expected = all(oracles.holds(formula, world) for world in models)
            asked = generate.universal(formula) if quantified and step % 2 else formula
            assert engine.entails(asked).holds == expected


def test_spliced_models_never_change_an_answer(monkeypatch):
    monkeypatch.setattr("abslogic.logic.reasoner._SOLVES_BEFORE_SPLITTING", 30)
    chance, engine, solver = random.Random(0), abslogic.Engine(), z3.Solver()

    def literals(count, region=None):
        names = [
            f"p{region or chance.randrange(1, 5)}_{chance.randrange(14)}" for _ in range(count)
        ]
        return [Predicate(name) if chance.random() < 0.5 else ~Predicate(name) for name in names]

    def know(formula):
        engine.know(formula)
        solver.add(oracles.to_z3(formula))

    know(parse("root"))
    for region in list(range(1, 5)) * 20:
        know(Or(parse("~root"), *literals(3, region)))
    spliced = 0
    for step in range(2400):
        if step % 800 == 799:
            know(Or(*literals(2)))
        case = And(*literals(9))
        assert engine.satisfiable(case).holds == (solver.check(oracles.to_z3(case)) == z3.sat)
        spliced += bool(getattr(engine.workspace.knowledge.reasoner()._models, "parts", None))
    assert spliced > 1000


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("n = 2 given n >= 2, n <= 2", "entailed"),
        ("n < 3 given n in {1, 2}", "entailed"),
        ("n <= 1 | n >= 2", "open"),
        ('doors = 2 given doors = "2"', "entailed"),
        ("doors = 2 given doors = more", "refuted"),
        ("day > 2024-01-01 given day = 2024-03-31", "entailed"),
        ("exists x: true", "entailed"),
        ("exists x: p(x) given forall x: p(x)", "entailed"),
        ("p(tweety) given p", "open"),
        ("(forall x: p(x)) | (forall x: q(x)) given forall x: p(x) | q(x)", "open"),
        ("exists x: exists y: n(x) > 1 & n(y) < 1 given n(a) = 2, n(b) = 0", "entailed"),
    ],
)
def test_values_order_and_individuals(query, expected):
    assert abslogic.Engine().run(f"entails {query}")[0].verdict == expected


def test_a_counterexample_keeps_only_what_matters():
    engine = abslogic.Engine()
    engine.run("know rain -> wet\nknow wet -> slippery\nknow sun | cloud")
    assert engine.entails("wet -> rain").counterexample == {"wet": True, "rain": False}
    engine = abslogic.Engine()
    answer = engine.entails("(forall x: p(x)) | (forall x: q(x))", given="forall x: p(x) | q(x)")
    assert answer.domain == ["thing1", "thing2"]
    assert sorted(answer.counterexample.values()) == [False, False, True, True]
    assert engine.entails("(forall x: p(x)) | (forall x: q(x))").domain == ["thing1"]


def test_undo_restores_order_labels_and_types():
    engine = abslogic.Engine()
    engine.run("know first: a\nknow second: a -> n > 1\nforget first\nundo")
    assert engine.entails("n > 0").because == ["first", "second"]
    engine.run("undo\nknow second: n = red")
    assert engine.entails("n != blue").because == ["second"]


def test_threads_can_share_an_engine():
    engine = abslogic.Engine()
    for index in range(50):
        engine.know(f"a{index} -> a{index + 1}")
    pairs = [(i, j) for i in range(50) for j in range(50)]

    def ask(pair):
        return engine.entails(Predicate(f"a{pair[0]}") >> Predicate(f"a{pair[1]}")).verdict

    with ThreadPoolExecutor(4) as pool:
        verdicts = list(pool.map(ask, pairs))
    assert verdicts == ["entailed" if i <= j else "open" for i, j in pairs]
