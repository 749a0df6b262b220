"""K stays as it was stated: no table changes it, or the answer to a purely logical question."""

from fractions import Fraction

import pytest

import abslogic

either_order = pytest.mark.parametrize("order", [1, -1])


def engine_after(*statements):
    engine = abslogic.Engine()
    engine.run("\n".join(statements))
    return engine


@either_order
def test_a_1_0_column_does_not_narrow_a_number(order, write):
    write("small.csv", "kids,a\n0,yes\n1,no\n")
    engine = engine_after(*["know r: kids >= 2 -> big", 'load "small.csv"'][::order])
    assert engine.entails("big", "kids = 3").because == ["r", "kids = 3"]
    assert engine.satisfiable("kids = 2").holds
    assert str(engine.show("r")) == "r: kids >= 2 -> big"
    engine.save("state.abl")
    assert engine_after('include "state.abl"').entails("big", "kids = 3").verdict == "entailed"


@either_order
def test_each_table_reads_the_knowledge_in_its_own_terms(order, write):
    write("z.csv", "z,a\n0,yes\n1,no\n1,yes\n")
    engine = engine_after(*["know q <-> z = 1 & a = yes", 'load "z.csv"'][::order])
    assert engine.prob("q").exact == Fraction(1, 3)
    assert not engine.entails("q", "z > 0, a = yes").holds
    with pytest.raises(abslogic.DataError, match="contradict"):
        engine_after(*["know z > 5", 'load "z.csv"'][::order], "prob a")


def test_an_unknown_cell_of_a_1_0_column_may_hold_any_number(write):
    write("t.csv", "kids,big\n0,no\n1,no\n,yes\n")
    engine = engine_after('load "t.csv"', "know big <-> kids >= 2")
    assert engine.prob("kids >= 2").exact == Fraction(1, 3)
    assert engine.prob("kids").exact == Fraction(2, 3)
    engine = engine_after('load "t.csv"', "table u from t where ~big", "know kids(bob) = 3")
    assert engine.prob("kids").exact == Fraction(1, 2)


@pytest.mark.parametrize("table", ["", "example vote & ~p"])
def test_a_yes_no_attribute_can_be_compared_with_words_with_or_without_a_table(table):
    engine = engine_after(table, "know one: vote = y -> p")
    assert engine.entails("p", "vote").because == ["one", "vote"]
    assert engine.entails("p | vote = n").verdict == "open"  # as text it has other values too
    engine.run("know two: ~vote -> q\nknow three: vote = No -> r")
    assert engine.entails("p | q & r").because == ["one", "two", "three"]
    assert str(engine.show("one")) == "one: vote = y -> p"
    engine.forget("two")
    assert not engine.entails("p | r").holds
    with pytest.raises(abslogic.Error, match="one type"):
        engine.entails("vote", "vote = maybe")


def test_arguments_and_theories_stay_as_stated_too(write):
    write("t.csv", "kids,vote,ill\n0,y,yes\n1,n,no\n")
    engine = engine_after(
        'load "t.csv"',
        "argument some: kids >= 2 -> big\nargument many: kids >= 4 & vote -> big = no",
        "theory t for ill default no\nrule t: vote = y -> ill\nrule t: kids > 5 -> ill = no",
    )
    assert engine.attacks("many", "some").relation == "defeats"
    assert engine.predict("t", "vote, kids = 3").value is True
    assert engine.predict("t", "vote = n, kids = 3").value is False
    assert engine.evaluate("t").accuracy == 1


def test_a_table_that_does_not_fit_the_knowledge_loads_and_says_so(write):
    write("t.csv", "smoker\nyes\nformer\n")
    engine = engine_after("know smoker -> risk")
    with pytest.warns(abslogic.Caution, match="cannot be asked"):
        engine.load("t.csv")
    assert engine.entails("risk", "smoker").holds
    with pytest.raises(abslogic.Error, match="does not fit"):
        engine.prob("smoker = former")


@pytest.mark.parametrize("evidence", ["a = yes", "a", "a = maybe", "a > 3"])
def test_a_selection_may_leave_a_yes_no_column_with_no_cell(evidence, write):
    write("t.csv", "a,b,g\nyes,1,x\nno,0,x\n,1,z\n")
    engine = engine_after('load "t.csv"', "table s from t where g = z")
    assert engine.prob("b", evidence, mu=1).exact is None
