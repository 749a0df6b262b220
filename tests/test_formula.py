import copy
import pickle
import random
from datetime import date, datetime
from functools import reduce

import generate
import oracles
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import abslogic
from abslogic import from_sympy, parse, to_sympy
from abslogic.formula import And, At, Comparison, Iff, Not, Or, Predicate


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("not a and b or c => d <=> e", "~a & b | c -> d <-> e"),
        ("¬a ∧ b ∨ c → d ↔ e", "~a & b | c -> d <-> e"),
        ("!a && b || c", "~a & b | c"),
        ("a -> (b -> c)", "a -> b -> c"),
        ("(a -> b) -> c", "(a -> b) -> c"),
        ("(a ⊕ b) | c", "(a xor b) | c"),
        ("a->b", "a -> b"),
        ("hours-per-week>40->class=high", "hours-per-week > 40 -> class = high"),
        ("∀x: p(x) & q(x) -> r(x)", "forall x: p(x) & q(x) -> r(x)"),
        ("(∃x)(p(x)) & q", "(exists x: p(x)) & q"),
        ("a & forall x: p(x) | q(it)", "a & (forall x: p(x) | q(it))"),
        ("c = true & d != true & e = false", "c & ~d & ~e"),
        ("~room = 8 @3 & (rain & wet)@1", "~room = 8 @3 & (rain & wet)@1"),
        ("x == 2.0 & y =< -1.5e3 & z ≥ .5", "x = 2 & y <= -1500 & z >= 0.5"),
        ("colour(it) in {red, 'dark red', “x”, 5more}", 'colour in {red, "dark red", x, "5more"}'),
        ("day > 2024-03-31 & `a b`(`X`)", "day > 2024-03-31 & `a b`(`X`)"),
        ("android or 雨 & naïve", "android | 雨 & naïve"),
        ("time & status & know & mu", "time & status & know & mu"),
    ],
)
def test_spellings(typed, printed):
    assert str(parse(typed)) == printed
    assert parse(printed) == parse(typed)


def test_generated_formulas_parse_back():
    chance = random.Random(1)
    for _ in range(1500):
        formula = generate.sentence(chance, 3, constants=("it", "tom", "x"))
        formula = At(2, formula) if chance.random() < 0.1 else formula
        assert parse(str(formula)) is formula


values = st.one_of(
    st.text(),
    st.integers(-(10**30), 10**30),
    st.floats(allow_nan=False, allow_infinity=False),
    st.dates(),
    st.datetimes(),
)


@given(st.text(), st.text(), values)
def test_any_name_and_value_parses_back(name, term, value):
    formula = Comparison(name, "!=", value, term)
    assert str(formula).isprintable()
    assert parse(str(formula)) is formula


def test_formulas_compose_and_are_immutable_values():
    a, b = parse("a"), parse("b")
    assert (a & ~b | b) >> a == parse("a & ~b | b -> a")
    assert len({a & b, parse("a and b")}) == 1
    assert pickle.loads(pickle.dumps(rule := parse("forall x: n(x) in {1, 2}"))) is rule
    assert copy.deepcopy(rule) is rule
    assert Comparison("d", "=", datetime(2024, 1, 2)) is not Comparison("d", "=", date(2024, 1, 2))
    with pytest.raises(AttributeError):
        a.name = "b"
    with pytest.raises(TypeError, match="&"):
        bool(a)


def test_sympy_round_trip_keeps_the_meaning():
    chance = random.Random(2)
    for _ in range(100):
        formula = generate.sentence(chance, 1)
        assert not oracles.satisfiable(~Iff(formula, from_sympy(to_sympy(formula))))


def test_sympy_traps():
    e, s, x = sympy.symbols("E S x")
    assert to_sympy(parse("E & ~S")) == e & ~s
    assert from_sympy(sympy.Equivalent(e, s, x)) == parse("(E <-> S) & (S <-> x)")
    assert from_sympy(sympy.Lt(3, x)) == parse("x > 3")
    with pytest.raises(abslogic.Error):
        from_sympy(x + 1)


def is_literal(node):
    return not (node.parts[0] if isinstance(node, Not) else node).parts


def has_shape(node, kinds):
    if kinds and isinstance(node, kinds[0]):
        return all(has_shape(part, kinds[1:]) for part in node.parts)
    return has_shape(node, kinds[1:]) if kinds else is_literal(node)


@pytest.mark.parametrize("form", ["nnf", "cnf", "dnf", "minimal"])
def test_normal_forms_are_equivalent_and_have_their_shape(form):
    chance, engine = random.Random(3), abslogic.Engine()
    for _ in range(60):
        formula = generate.formula(chance, 2)
        result = engine.normalize(form, formula).formula
        assert not oracles.satisfiable(~Iff(formula, result))
        shapes = {"cnf": [[And, Or]], "dnf": [[Or, And]], "minimal": [[And, Or], [Or, And]]}
        assert any(has_shape(result, kinds) for kinds in shapes.get(form, [[(And, Or)] * 9]))


def test_normal_forms_reach_under_quantifiers():
    result = abslogic.Engine().normalize("nnf", "~(forall x: p(x) -> q(x))")
    assert str(result) == "exists x: p(x) & ~q(x)"


def test_a_long_conjunction_is_flat():
    atoms = [Predicate(f"a{index}") for index in range(2000)]
    assert reduce(And, atoms) is And(*atoms)
