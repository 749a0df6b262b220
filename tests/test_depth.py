"""Formulas as deep as the language allows, under Python's default recursion limit."""

import copy
import pickle
import sys
from typing import get_args

import pytest

import abslogic
from abslogic import parse
from abslogic.formula import nodes
from abslogic.formula.nodes import MAX_DEPTH
from abslogic.formula.rewrite import constants, rename_terms, unquoted, with_quotes

LEVELS = MAX_DEPTH - 10
# With a, b and c = v, all of these are true.
PLAIN = {
    "not": "~" * LEVELS + "c = v",
    "implies": "a -> b -> " * (LEVELS // 2) + "c = v",
    "premise": "(" * LEVELS + "c = v" + " -> a)" * LEVELS,
    "iff": "a <-> " * LEVELS + "c = v",
    "xor": "~(a xor " * (LEVELS // 2) + "c = v" + ")" * (LEVELS // 2),
    "mixed": "(a & (b | " * (LEVELS // 2) + "c = v" + "))" * (LEVELS // 2),
}
QUANTIFIED = {
    "prefix": "forall x: " * LEVELS + "p(x)",
    "closed": "forall x: p(x) & (q(x) | " * 150
    + "p(k)"
    + ")" * 150,  # solving it takes square time
    "negated": "~" * LEVELS + "(exists x: p(x))",
    "two": "forall x: exists y: " + "(p(x) & (q(y) | " * 200 + "p(x)" + "))" * 200,
}
SHAPES = PLAIN | QUANTIFIED


@pytest.fixture(autouse=True)
def default_limit():
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(1000)
    yield
    assert sys.getrecursionlimit() == 1000
    sys.setrecursionlimit(usual)


@pytest.mark.parametrize("shape", SHAPES)
def test_printing_rewriting_and_pickling(shape):
    formula = parse(SHAPES[shape])
    assert parse(str(formula)) is formula
    assert pickle.loads(pickle.dumps(formula)) is copy.deepcopy(formula) is formula
    assert unquoted(with_quotes(formula, {"v"})) is formula
    renamed = rename_terms(formula, {"it": "m", "k": "n"})
    assert set(constants(renamed)) <= {"m", "n"}
    assert rename_terms(renamed, {"m": "it", "n": "k"}) is formula


@pytest.mark.parametrize("shape", SHAPES)
def test_entailment_with_its_reasons_and_counterexamples(shape):
    engine, formula = abslogic.Engine(), parse(SHAPES[shape])
    for number in range(30):  # enough for models to be stored
        engine.satisfiable(f"other{number}")
    assert engine.entails(formula).counterexample
    assert engine.entails(formula, given=["a", "b", "c = v", "forall x: p(x) & q(x)"]).holds
    engine.know(formula, label="deep")
    assert engine.entails(formula).because == ["deep"]


@pytest.mark.parametrize("shape", SHAPES)
def test_what_sympy_cannot_take_is_refused_as_past_a_limit(shape):
    engine, formula = abslogic.Engine(), parse(SHAPES[shape])
    for convert in (
        lambda: abslogic.from_sympy(abslogic.to_sympy(formula)),
        lambda: engine.normalize("nnf", formula).formula,
        lambda: engine.normalize("minimal", formula).formula,
    ):
        try:
            converted = convert()
        except abslogic.LimitError:
            continue
        assert engine.entails(converted, given=formula).holds
        assert engine.entails(formula, given=converted).holds


def test_normal_forms_reach_their_own_limit():
    engine = abslogic.Engine()
    formula = parse("".join(f"~(a{n} {'&|'[n % 2]} " for n in range(50)) + "b" + ")" * 50)
    assert engine.entails(nodes.Iff(formula, engine.normalize("nnf", formula).formula)).holds


@pytest.mark.parametrize("shape", PLAIN)
def test_rows_and_exported_rules(shape, write):
    engine = abslogic.Engine()
    engine.load({"a": [True, True], "b": [True, True], "c": ["v", "v"], "t": [True, False]})
    assert engine.prob(PLAIN[shape]).exact == 1
    engine.run(f"theory deep for t default false\nrule deep: ({PLAIN[shape]}) -> t")
    assert engine.predict("deep", given="a & b & c = v").value is True
    engine.run('export deep "deep.sql"\nexport deep "deep.pl"\nsave "deep.abl"')


@pytest.mark.parametrize("shape", QUANTIFIED)
def test_scenes(shape):
    engine = abslogic.Engine()
    rows = {"s": [1, 2], "who": ["k", "k"], "p": [True, False], "q": [True, True]}
    engine.load(rows, scene="s", id="who")
    assert engine.prob(QUANTIFIED[shape]).exact == 0.5


def test_every_class_of_node_is_in_the_closed_union():
    classes = [nodes.Formula]
    for kind in classes:  # it grows
        classes += kind.__subclasses__()
    concrete = [kind for kind in classes if not kind.__subclasses__()]
    assert [kind for kind in concrete if not issubclass(kind, get_args(nodes.Node))] == []
