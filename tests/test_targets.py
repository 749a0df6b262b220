"""K takes part in saying which rows are positive, and which heads are opposite."""

import itertools
import random

import pytest
from conftest import ROOT

import abslogic
from abslogic.formula import And, Not, Or, Predicate
from abslogic.verify import check, claim, probability

PENGUINS = f'load "{ROOT}/examples/penguins.csv" ignore year\n'


def engine_after(script):
    engine = abslogic.Engine()
    engine.run(script)
    return engine


def test_a_row_is_a_negative_where_the_knowledge_makes_it_one():
    engine = engine_after(
        "know forall x: penguin(x) -> ~flies(x)\n"
        "example bird & ~penguin & flies\nexample bird & penguin"
    )
    assert engine.derivable("bird -> flies").to_dict()["negatives"] == 1
    assert [rule.text for rule in engine.induce("flies").rules] == ["~penguin -> flies"]
    assert engine.consistent("flies").holds


def test_the_bridge_claim_catches_an_engine_that_reads_only_the_target_cell(monkeypatch):
    def by_cell(cls, evaluator, head):
        atom, sign = head.formula.atoms()[0], head.value is not False
        sides = [evaluator.table.where(atom, own) for own in (sign, not sign)]
        return cls(evaluator.without(head.column), head, *sides)

    assert check(probability.bridge).passed
    monkeypatch.setattr("abslogic.induction.task.Task.of", classmethod(by_cell))
    assert check(probability.bridge)[0].verdict == "refuted"


def test_a_claim_in_which_a_statement_fails_is_an_error():
    for witness in False, True:
        failing = claim("nothing", witness=witness)(lambda case: case.say("forget nothing"))
        (result,) = check(failing)
        assert (result.verdict, result.passed) == ("error", False)
        assert "# error: nothing is labelled" in result.script


@pytest.mark.parametrize("memory", [None, 3e-5])
@pytest.mark.parametrize("how", ["", "graded"])
def test_a_defined_target_gets_rules_over_the_other_columns(how, memory):
    engine = abslogic.Engine(memory=memory)
    engine.run(PENGUINS + "know heavy <-> body_mass_g >= 4500\nknow light <-> ~heavy")
    (answer,) = engine.run(f"induce heavy {how}")
    used = {literal.column for rule in answer.rules for literal in rule.body}
    assert used and used.isdisjoint({"body_mass_g", "heavy", "light"})
    judged = engine.evaluate(answer)
    assert judged.rows == 342
    assert 0.85 < judged.accuracy < 1 if how else judged.right + judged.undecided == 342
    assert str(engine.why(judged)) and str(engine.why(answer))
    assert engine.covers("species = Gentoo -> heavy").to_dict()["positives"] == 107
    assert engine.derivable("body_mass_g > 5000 -> heavy").holds
    assert engine.consistent("heavy").holds


def test_a_defined_target_can_have_values_and_be_learned_together():
    engine = engine_after(
        PENGUINS
        + "know size = big <-> body_mass_g >= 4500\nknow size = small <-> body_mass_g < 4500\n"
        "know heavy <-> size = big\n"
        "table a from penguins where sex = male\ntable b from penguins where sex = female"
    )
    assert engine.consistent("size").holds
    for target, heads in ("size", {"big", "small"}), ("heavy", {True}):
        for answer in engine.induce(target), engine.dialogue(target, ["a", "b"]):
            assert {rule.head.value for rule in answer.rules} == heads
            assert not any(
                name in rule.text.split("->")[0]
                for rule in answer.rules
                for name in ("mass", "size", "heavy")
            )
            assert engine.evaluate(answer).accuracy == 1


def test_a_target_that_is_only_ever_true_is_refused():
    with pytest.raises(abslogic.Error, match="~heavy true of no row"):
        engine_after(PENGUINS + "know body_mass_g >= 4500 -> heavy\ninduce heavy")


@pytest.mark.parametrize("seed", range(40))
def test_heads_are_opposite_where_the_knowledge_makes_them_incompatible(seed):
    chance, engine = random.Random(seed), abslogic.Engine()
    literals = [sign(Predicate(name)) for name in "abcd" for sign in (And, Not)]
    for _ in range(3):
        engine.know(Or(*chance.sample(literals, 2)))
    for index, head in enumerate(literals):
        engine.argument(Predicate("p") >> head, label=f"wide{index}")
        engine.argument((Predicate("p") & Predicate("q")) >> head, label=f"narrow{index}")
    for (i, one), (j, other) in itertools.product(enumerate(literals), repeat=2):
        alone = engine.satisfiable(one).holds and engine.satisfiable(other).holds
        opposite = one is Not(other) or other is Not(one)
        opposite = opposite or (alone and not engine.satisfiable(one & other).holds)
        assert (engine.attacks(f"narrow{i}", f"wide{j}").relation == "defeats") == opposite


def test_status_and_accepted_rules_use_those_opposites():
    engine = engine_after(
        "know penguin -> bird\nknow flies -> ~grounded\n"
        "argument usual: bird -> flies\nargument odd: penguin -> grounded\n"
        "example bird & ~penguin & flies\nexample ~bird & ~flies"
    )
    assert engine.status().accepted == ["odd"]
    assert "heads are opposite" in str(engine.why(engine.attacks("odd", "usual")))
    assert "~penguin" in engine.induce("flies", accepted=True).rules[0].text
    engine.run("know winter\nknow winter & nests -> ~flies\nargument cold: penguin -> nests")
    assert engine.attacks("cold", "usual").relation == "defeats"
