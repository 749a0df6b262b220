"""`follows` and diagnosis, against every subset of the premises."""

import random
from itertools import combinations

import generate
import oracles
import pytest

import abslogic
from abslogic import parse
from abslogic.formula import And, Or, Predicate

SMALL = {"constants": ("it", "tom"), "flags": "ab", "valued": False}
STRUCTURES = list(oracles.structures())


def models(formula):
    return {index for index, model in enumerate(STRUCTURES) if oracles.true_in(formula, *model)}


def scenario(seed, size):
    chance, engine = random.Random(seed), abslogic.Engine()
    knowledge = {f"k{n}": generate.sentence(chance, seed % 3, **SMALL) for n in range(size)}
    for label, formula in knowledge.items():
        engine.know(formula, label=label)
    return chance, engine, {label: models(formula) for label, formula in knowledge.items()}


def shared_models(sets):
    return set(range(len(STRUCTURES))).intersection(*sets)


@pytest.mark.parametrize("seed", range(30))
def test_follows_holds_in_every_best_model(seed):
    chance, engine, knowledge = scenario(seed, 6)
    for _ in range(6):
        formula, *given = (
            generate.sentence(chance, 1, **SMALL) for _ in range(chance.randint(1, 3))
        )
        premises = [*knowledge.values(), *map(models, given)]
        scores = [sum(index in own for own in premises) for index in range(len(STRUCTURES))]
        best = {index for index, score in enumerate(scores) if score == max(scores)}
        answer = engine.follows(formula, given)
        assert answer.holds == (best <= models(formula))
        assert len(answer.given_up) == len(premises) - max(scores)
        assert str(engine.why())


@pytest.mark.parametrize("seed", range(30))
def test_conflicts_and_repairs_are_all_found(seed):
    _, engine, knowledge = scenario(seed, 7)
    subsets = [list(s) for size in range(8) for s in combinations(knowledge, size)]
    broken = [s for s in subsets if not shared_models(knowledge[label] for label in s)]
    minimal = [s for s in broken if not any(set(other) < set(s) for other in broken)]
    mending = [s for s in subsets if all(set(s) & set(conflict) for conflict in minimal)]
    smallest = [s for s in mending if s and len(s) == len(mending[0])]
    conflicts, repairs = engine.conflicts(limit=99), engine.repairs(limit=99)
    assert (conflicts.conflicts, conflicts.complete) == (minimal, True)
    assert (repairs.repairs, repairs.complete) == (smallest, True)
    assert engine.conflicts(limit=1).complete == (len(minimal) <= 1)
    assert engine.diagnose().satisfiable == (not minimal)
    assert str(engine.why())


@pytest.mark.parametrize("seed", range(40))
def test_redundant_and_forced(seed, monkeypatch):
    monkeypatch.setattr("abslogic.logic.diagnosis._BLOCK", 2)
    _, engine, knowledge = scenario(seed, 5)
    for label in (engine.repairs().repairs or [[]])[0]:
        engine.forget(label)
        del knowledge[label]
    whole = shared_models(knowledge.values())
    kept = [label for label in knowledge if label not in engine.redundant().redundant]
    assert shared_models(knowledge[label] for label in kept) == whole
    for spared in kept:
        assert shared_models(knowledge[label] for label in kept if label != spared) != whole
    forced = engine.forced().literals
    assert all(whole <= models(literal) for literal in forced)
    for text in ["a", "~a", "b", "~b"]:
        assert (parse(text) in forced) == (whole <= models(parse(text)))


@pytest.mark.parametrize("seed", range(4))
def test_large_reasons_are_minimal(seed):
    chance, engine, clauses = random.Random(seed), abslogic.Engine(), {}
    atoms = [Predicate(f"p{index}") for index in range(40)]
    for index in range(230):
        clauses[f"k{index}"] = Or(*[chance.choice([a, ~a]) for a in chance.sample(atoms, 3)])
        rule = clauses[f"k{index}"]
        engine.know(generate.universal(rule) if seed % 2 else rule, label=f"k{index}")
    reasons = [clauses[label] for label in engine.satisfiable().because]
    assert len(reasons) > 30
    terms = [oracles.to_z3(reason) for reason in reasons]
    solver = oracles.z3.Solver()
    assert solver.check(*terms) == oracles.z3.unsat
    for index in range(len(terms)):
        assert solver.check(*terms[:index], *terms[index + 1 :]) == oracles.z3.sat


def test_a_long_chain_is_its_own_reason():
    engine = abslogic.Engine()
    for index in range(3000):
        engine.know(f"a{index} -> a{index + 1}")
    assert len(engine.entails("a0 -> a3000").because) == 3000
    assert engine.entails(And(*[Predicate(f"a{i}") for i in range(9)]), "a0").holds
