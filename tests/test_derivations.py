"""Derivations: an independent checker accepts each step, from the JSON alone."""

import json
import pickle
from itertools import combinations, product
from random import Random
from xml.etree import ElementTree

import generate
import oracles
import pytest

from abslogic import Engine, parse
from abslogic import formula as f
from abslogic.deadline import Deadline
from abslogic.logic import derivation, derivation_branch


@pytest.fixture(autouse=True)
def _unhurried(monkeypatch):
    monkeypatch.setattr(derivation, "MOST_SECONDS", 600)


def by_z3(premises, conclusion):
    return not oracles.satisfiable(*premises, ~conclusion)


def check(steps, premises, goal, follows=by_z3):
    """Each step follows from at most one premise and earlier steps, and the goal needs it."""
    formulas, cited = [], set()
    for step in json.loads(json.dumps(steps)):
        named = [premises[source] for source in step["from"] if isinstance(source, str)]
        numbers = [source for source in step["from"] if isinstance(source, int)]
        assert len(named) <= 1 and all(1 <= number <= len(formulas) for number in numbers)
        formula = parse(step["formula"])
        assert follows([*named, *[formulas[n - 1] for n in numbers]], formula), (step, steps)
        formulas.append(formula)
        cited.update(numbers)
    assert cited == set(range(1, len(formulas)))
    assert formulas[-1] is goal or follows([], f.Iff(formulas[-1], goal))


def explained(formulas, question, preamble="", follows=by_z3):
    """Check the derivation for a question, unless it is open. Return whether there was one."""
    engine = Engine()
    engine.run(preamble)
    for number, formula in enumerate(formulas):
        engine.know(formula, label=f"k{number}")
    answer = engine.entails(question)
    explanation = engine.why(answer).to_dict()
    if answer.verdict == "open":
        assert "steps" not in explanation
        return False
    assert "no step-by-step" not in explanation["text"], (formulas, question)
    premises = {f"k{number}": formula for number, formula in enumerate(formulas)}
    premises |= {
        str(p): p.declaration.domain.formula(p.declaration.name)
        for p in answer.premises
        if p.declaration
    }
    goal = {"entailed": question, "refuted": ~question, "inconsistent": f.FALSE}[answer.verdict]
    check(explanation["steps"], premises, goal, follows)
    return True


def why(script):
    engine = Engine()
    return engine.why(engine.run(script)[-1])


def test_propositional_steps():
    chance = Random(1)
    cases = ([generate.formula(chance) for _ in range(4)] for _ in range(120))
    assert sum(explained(formulas[1:], formulas[0]) for formulas in cases) > 60


def test_steps_that_need_cases():
    chance = Random(2)

    def clause():
        return f.Or(*[chance.choice([a, ~a]) for a in map(f.Predicate, chance.sample("abcdef", 3))])

    assert sum(explained([clause() for _ in range(32)], parse("a | b")) for _ in range(10)) > 5


def test_quantified_steps():
    chance = Random(3)
    cases = (
        [generate.sentence(chance, flags="ab", valued=False) for _ in range(4)] for _ in range(80)
    )
    assert sum(explained(formulas[1:], formulas[0]) for formulas in cases) > 35


# Wider than what is declared, so that a step which fails to cite a declaration is caught.
WIDE = generate.DOMAINS | {
    "m": [-1, 0, 0.5, 1, 2, 3, 4],
    "n": [-2, -1, 0, 1, 1.5, 2, 3],
    "r": [0.1, 0.2, 0.3, 1],
    "home": ["north", "south", "east", "west"],
}


def by_enumeration(premises, conclusion):
    claim = f.Implies(f.And(*premises), conclusion)
    names = list({atom.name for atom in claim.atoms()})
    worlds = (dict(zip(names, values)) for values in product(*[WIDE[name] for name in names]))
    return all(oracles.holds(claim, world) for world in worlds)


def test_arithmetic_steps():
    chance = Random(4)
    cases = (
        [generate.arithmetic(chance, chance.choice([0, 1]), "mn") for _ in range(4)]
        for _ in range(40)
    )
    results = [explained(fs[1:], fs[0], generate.DECLARED, by_enumeration) for fs in cases]
    assert sum(results) > 15


def test_the_checker_rejects_a_wrong_step():
    with pytest.raises(AssertionError):
        check([{"formula": "b", "from": ["k"]}], {"k": parse("a -> b")}, parse("b"))


def test_an_instance_is_in_sight():
    steps = why(
        "know all: forall x: penguin(x) -> bird(x)\nentails bird(tweety) given penguin(tweety)"
    )
    assert steps.to_dict()["steps"] == [
        {"formula": "penguin(tweety) -> bird(tweety)", "from": ["all"]},
        {"formula": "penguin(tweety)", "from": ["penguin(tweety)"]},
        {"formula": "bird(tweety)", "from": [1, 2]},
    ]


def test_forward_steps_need_no_supposition():
    explanation = why("know a -> b\nknow b -> c | d\nknow d -> e\nknow ~e\nentails c given a")
    assert [str(step.formula) for step in explanation.steps] == ["a", "b", "~e", "~d", "c"]


def test_an_implication_supposes_its_condition():
    explanation = why("know a -> b\nknow b -> c\nentails a -> c")
    assert [str(step.formula) for step in explanation.steps] == [
        "a -> a",
        "a -> b",
        "a -> c",
        "a -> c",
    ]
    assert "1. | suppose a" in explanation.text


def test_a_disjunction_is_split():
    lines = why("know a | b\nknow a -> c\nknow b -> c\nentails c").text.split("\n")
    assert (lines[2], lines[4]) == ("  2. | suppose a", "  4. | or suppose b")


def test_one_existential_serves_each_part_of_a_goal():
    premises = [parse("exists x: a(x) | b(x)"), parse("forall x: a(x) | b(x) -> c(it) & d(it)")]
    assert explained(premises, parse("c & d"))


def test_sums_and_whole_numbers_have_steps():
    script = """declare age: whole from 0 to 120
    know older: income + partner <= 30000 & age >= 26 -> full
    entails full given income = 10000, partner = 0, age > 25"""
    formulas = {str(step.formula) for step in why(script.replace("    ", "")).steps}
    assert {"income + partner <= 30000", "age >= 26"} <= formulas


def test_values_are_worked_out():
    explanation = why(
        "know net = gross - tax\nknow tax = 0.2 * gross\nentails net > 5 given gross = 10"
    )
    assert [str(s.formula) for s in explanation.steps] == [
        "gross = 10",
        "tax = 2",
        "net = 8",
        "net > 5",
    ]


def test_a_quoted_value_stays_a_value():
    script = 'declare billing, shipping: text\nknow a -> billing = "shipping"\nknow a\nforced'
    assert 'billing = "shipping"' in [step["formula"] for step in why(script).to_dict()["steps"]]


def test_several_derivations_share_one_numbering():
    steps = why("know a\nknow a -> b\nknow ~b\nknow a -> c\nknow ~c\nconflicts").steps
    assert [step.number for step in steps] == [1, 2, 3, 4, 5, 6]
    assert [step.earlier for step in steps if step.formula is f.FALSE] == [(1, 2), (4, 5)]


@pytest.mark.parametrize(
    "query", ["entails b", "satisfiable", "redundant", "diagnose", "conflicts"]
)
def test_other_answers_have_no_steps(query):
    explanation = why(f"know a\n{query}")
    assert explanation.steps is None and "steps" not in explanation.to_dict()


def test_frame_and_pickle():
    explanation = why("know soak: rain -> wet\nknow rain\nsatisfiable ~wet")
    assert explanation.to_frame().values.tolist() == [
        [1, "rain", "rain", []],
        [2, "wet", "soak", [1]],
    ]
    copy = pickle.loads(pickle.dumps(explanation))
    assert (copy.to_dict(), copy.steps) == (explanation.to_dict(), explanation.steps)


CHAIN = "".join(f"know r{n}: p{n}{' & extra' * (n == 100)} -> p{n + 1}\n" for n in range(200))


def test_folding_keeps_the_deciding_rule_and_the_given(tmp_path):
    engine = Engine()
    (answer,) = engine.run(CHAIN + "entails p200 given p0, extra")
    explanation = engine.why(answer)
    assert len(explanation.steps) == 202 and len(explanation.text.split("\n")) < 40
    assert "r199: p199 -> p200" in explanation.text
    assert [line.split()[1] for line in explanation.text.split("\n") if "given" in line] == [
        "p0",
        "extra",
    ]
    engine.plot(tmp_path / "p.svg", answer)
    drawn = " ".join(ElementTree.parse(tmp_path / "p.svg").getroot().itertext())
    assert "r199: p199 -> p200" in drawn and "extra" in drawn and "r150" not in drawn


def test_past_the_limit_the_reason_is_given(monkeypatch, tmp_path):
    monkeypatch.setattr(derivation_branch, "MOST_STEPS", 30)
    holes = [f.Or(*[f.Predicate(f"p{p}h{h}") for h in range(3)]) for p in range(4)]
    pairs = product(combinations(range(4), 2), range(3))
    premises = [*holes, *[parse(f"~p{a}h{h} | ~p{b}h{h}") for (a, b), h in pairs]]
    engine = Engine()
    for premise in premises:
        engine.know(premise)
    explanation = engine.why(engine.satisfiable())
    assert "no step-by-step derivation" in explanation.text
    assert all(str(premise) in explanation.text for premise in premises)
    check(explanation.to_dict()["steps"], {str(p): p for p in premises}, f.FALSE)
    engine.plot(tmp_path / "p.svg")


def test_the_time_limit_is_no_error():
    answer = Engine().entails("b", given=["a", "a -> b"])
    assert not derivation.derive(answer.premises, answer.formula, Deadline(1e-9)).is_stepwise


def test_deep_formulas():
    rule = parse("goal")
    for number in range(990):
        rule = f.Predicate(f"p{number % 30}") >> rule
    engine = Engine()
    engine.know("p7 -> goal")
    assert engine.why(engine.entails(rule)).steps[-1].formula is rule
