"""A date with no time is that whole day: in logic, on rows and in what is learned."""

import operator
import random
from datetime import date, datetime, timedelta

import pytest

import abslogic
from abslogic.argumentation.specificity import Span
from abslogic.formula import Comparison
from abslogic.formula.rules import Literal

START = datetime(2013, 7, 3)
VALUES = [date(2013, 7, 4), date(2013, 7, 5), datetime(2013, 7, 4), datetime(2013, 7, 4, 12)]
VALUES += [datetime(2013, 7, 5), datetime(2013, 7, 5, 18)]
INSTANTS = [START + timedelta(hours=3 * step) for step in range(32)]  # also between the values
TESTS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
TESTS |= {">": operator.gt, ">=": operator.ge}
ATOMS = [Comparison("ts", sign, value) for sign in TESTS for value in VALUES]


def holds(atom, instant):
    cell = instant if isinstance(atom.value, datetime) else instant.date()
    return TESTS[atom.operator](cell, atom.value)


def test_rows_agree_with_a_plain_loop():
    engine = abslogic.Engine()
    engine.load({"ts": INSTANTS})
    for atom in ATOMS:
        assert engine.prob(atom, mu=1).exact * 32 == sum(holds(atom, t) for t in INSTANTS), atom
    assert sum(engine.distribution("ts").exact.values()) == 1


def test_entailment_agrees_with_enumeration():
    chance, engine = random.Random(0), abslogic.Engine()
    for _ in range(1500):
        *given, goal = chance.sample(ATOMS, chance.randint(2, 4))
        possible = [t for t in INSTANTS if all(holds(atom, t) for atom in given)]
        expected = all(holds(goal, t) for t in possible)
        assert engine.entails(goal, given).holds == expected, (given, goal)
        if possible:
            assert Span(map(Literal.of, given)).entails(Literal.of(goal)) == expected, (given, goal)


def test_a_midnight_that_is_written_out_is_an_instant():
    text = "ts = 2013-07-04T00:00:00"
    assert str(abslogic.parse(text)) == text
    assert abslogic.Engine().entails(text, "ts = 2013-07-04").verdict == "open"


@pytest.mark.parametrize("seed", range(6))
def test_learned_rules_separate_rows_of_one_day(seed):
    chance, engine = random.Random(seed), abslogic.Engine()
    rows = chance.sample(INSTANTS, 12)
    engine.load({"ts": rows, "y": [chance.random() < 0.5 for _ in rows]})
    answer = engine.induce("y")
    assert (answer.uncovered, engine.evaluate(answer).accuracy) == (0, 1)


def test_a_day_in_a_row_can_contradict_a_time_in_the_knowledge():
    engine = abslogic.Engine()
    with pytest.raises(abslogic.DataError, match="row 1 breaks"):
        engine.run("know d > 2013-07-04T12:00\nexample d = 2013-07-04\nprob d > 2013-01-01")
