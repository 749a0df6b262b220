"""DIMACS and TPTP, in and out."""

import csv
import random

import generate
import oracles
import pytest

import abslogic
from abslogic import parse
from abslogic.formula import And, Iff


def knowledge(path):
    engine = abslogic.Engine()
    engine.include(path)
    return [premise.formula for premise in engine._knowledge.ledger.at()]


@pytest.mark.parametrize("suite", ["tptp", "dimacs"])
def test_outside_problems_get_their_known_answers(suite, shared):
    folder = shared / "suites" / suite
    with (folder / "status.tsv").open() as file:
        problems = list(csv.DictReader(file, delimiter="\t"))
    wrong = []
    for problem in problems:
        engine = abslogic.Engine()
        answers = engine.include(folder / problem["file"])
        assert bool(answers) == (problem["status"] in ("Theorem", "CounterSatisfiable"))
        (answer,) = answers or [engine.satisfiable()]
        if answer.to_dict()["holds"] != (problem["status"] in ("Theorem", "Satisfiable", "SAT")):
            wrong.append(problem["file"])
    assert problems
    assert wrong == []


@pytest.mark.parametrize(
    ("tptp", "ours"),
    [
        ("a <=> (b <~> c)", "a <-> b xor c"),
        ("(a <= b) & (a => b)", "(b -> a) & (a -> b)"),
        ("(a ~| b) | (a ~& $true)", "~(a | b) | ~(a & true)"),
        ("~ ! [X, Y] : p(X) & q", "~(forall X: forall Y: p(X)) & q"),
        ("? [X] : ('It\\'s'(X) | 'p'('X') | p(7))", "exists X_: `It's`(X_) | p(`X`) | p(7)"),
        ("p & /* a, b. */ p(a) % c).\n", "`p/0` & p(a)"),
        ("fof | include, file('a.p', x), [status(thm), $fof(f(X) = 1.5)]", "fof | include"),
    ],
)
def test_tptp_formulas(tptp, ours, write):
    assert knowledge(write("t.p", f"fof('a name', axiom, {tptp}).")) == [parse(ours)]


def test_tptp_includes_selects_and_asks_last(write):
    write(
        "Axioms/A.ax", "cnf(one, axiom, ~p(X) | q(X)). cnf(2, axiom, p(a)). fof(no, axiom, $false)."
    )
    write("t.p", "fof(goal, conjecture, q(a)).\ninclude('Axioms/A.ax', [one, 2]).")
    (answer,) = abslogic.Engine().include("t.p")
    assert (answer.verdict, answer.because) == ("entailed", ["one", "2"])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.p", "\nfof(a, axiom, likes(a, b)).", "t.p:2:15: the predicate likes has 2"),
        ("t.p", "cnf(a, axiom, p(mother(X))).", "t.p:1:17: mother is a function"),
        ("t.p", "fof(a, axiom, ! [X] : X = a).", "t.p:1:25: equality"),
        ("t.p", "cnf(a, axiom, a != b).", "equality"),
        ("t.p", "fof(a, axiom, p(X)).", "no quantifier binds X"),
        ("t.p", "fof(a, axiom, p & q | r).", "brackets"),
        ("t.p", "tff(a, type, p: $o).", "tff is not supported"),
        ("t.p", "fof(a, axiom, p)", "full stop"),
        ("t.p", "include('t.p').", "include each other"),
        ("t.p", "include('none.ax').", "t.p:1:9: cannot read"),
        ("t.cnf", "1 2 0\n", "t.cnf:1:1: expected the line"),
        ("t.cnf", "p cnf 2 1\n1 3 0\n", "t.cnf:2:3: the header allows only 2"),
        ("t.cnf", "p cnf 2 1\n1 x 0\n", "t.cnf:2:3: expected a literal"),
        ("t.cnf", "p cnf 2 3\n1 2 0\n", "announces 3 clauses"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name_and_line(name, text, message, write):
    engine = abslogic.Engine()
    with pytest.raises(abslogic.Error, match=message):
        engine.include(write(name, text).name)
    assert not engine._knowledge.ledger.entries


def test_dimacs_as_it_comes(write):
    text = "c 1 big engine\nc 2 x3\r\np  cnf 3\t4\n1 -2\n0 3 0\nc late\n0\n-1\t-3 0\n%\n0\n"
    expected = ["`big engine` | ~x3", "x3_3", "false", "~`big engine` | ~x3_3"]
    assert knowledge(write("t.cnf", text)) == [parse(text) for text in expected]
    assert knowledge(write("t.dimacs", "p cnf 2 1\n1 2")) == [parse("x1 | x2")]


@pytest.mark.parametrize("suffix", ["cnf", "p"])
def test_exported_knowledge_means_the_same(suffix, write):
    chance = random.Random(0)
    for round_ in range(60):
        depth, valued = round_ % 2, round_ % 3 == 0
        terms = ("it", "Tom's") if depth else ("it",)
        rules = [generate.sentence(chance, depth, (), terms, valued=valued) for _ in range(3)]
        ours, theirs = abslogic.Engine(), abslogic.Engine()
        for rule in rules:
            ours.know(rule)
        ours.run(f'export "k.{suffix}"')
        theirs.include(f"k.{suffix}")
        for _ in range(6):
            query = generate.formula(chance, 2, lambda c: generate.atom(c, valued=False))
            assert theirs.entails(query).holds == (not oracles.satisfiable(*rules, ~query))
        if suffix == "p" and not valued:
            assert not oracles.satisfiable(~Iff(And(*rules), And(*knowledge("k.p"))))
