"""Arithmetic, counting and declarations in logic, against enumeration of small declared ranges."""

import os
import random
import signal
import subprocess
import sys
import threading
from fractions import Fraction
from itertools import combinations

import generate
import oracles
import pytest
import z3
from conftest import rounds
from pysat.formula import CNF
from pysat.solvers import Solver

import abslogic
from abslogic import parse
from abslogic.formula import And, Iff
from abslogic.formula.rewrite import attributes
from abslogic.logic import clauses

WORLDS = generate.declared_worlds()


def engine_after(text):
    engine = abslogic.Engine()
    engine.run(text)
    return engine


def knowing(seed, size=3):
    chance, engine = random.Random(seed), engine_after(generate.DECLARED)
    known = {f"k{n}": generate.arithmetic(chance) for n in range(size)}
    for label, formula in known.items():
        engine.know(str(formula), label=label)
    return chance, engine, known


def models(formulas):
    return [world for world in WORLDS if all(oracles.holds(f, world) for f in formulas)]


@pytest.fixture(params=["clauses", "z3"])
def either_solver(request, monkeypatch):
    if request.param == "z3":
        for limit in "VALUES_IN_SUMS", "VALUES_IN_EQUATIONS", "STEPS_FOR_WEIGHTS":
            monkeypatch.setattr(clauses, f"_MOST_{limit}", 0)


def test_what_is_printed_parses_back():
    chance = random.Random(0)
    for formula in (generate.arithmetic(chance, 2) for _ in range(500)):
        assert parse(str(formula)) is formula


@pytest.mark.parametrize("seed", rounds(6))
def test_verdicts_reasons_and_counterexamples(seed, either_solver):
    chance, engine, known = knowing(seed, 2)
    possible = models(known.values())
    for _ in range(8):
        claim = generate.arithmetic(chance)
        answer, truths = engine.entails(claim), {oracles.holds(claim, w) for w in possible}
        verdicts = {(): "inconsistent", (True,): "entailed", (False,): "refuted"}
        assert answer.verdict == verdicts.get(tuple(truths), "open")
        if answer.verdict == "open":
            fitting = [w for w in possible if answer.model.items() <= w.items()]
            assert fitting and not any(oracles.holds(claim, world) for world in fitting)
        elif answer.verdict == "entailed":
            reason = [known[label] for label in answer.because if label in known]
            assert not models([*reason, ~claim])
            # Where a declaration is left out of the reason, a formula may stand in for it.
            named = {premise.declaration.name for premise in answer.premises if premise.declaration}
            if set(attributes(And(claim, *reason))) - {"a", "b"} <= named:
                assert all(models([*[f for f in reason if f is not g], ~claim]) for g in reason)


@pytest.mark.parametrize("seed", range(4))
def test_many_queries_on_stored_models(seed, either_solver):
    chance, engine, known = knowing(seed + 100, 1)
    possible, atoms = models(known.values()), [generate.relation(chance) for _ in range(12)]
    truths = {atom: [oracles.holds(atom, world) for world in possible] for atom in atoms}
    for _ in range(700):
        chosen = chance.sample(atoms, 2)
        assert engine.satisfiable(And(*chosen)).holds == any(
            map(all, zip(*map(truths.get, chosen)))
        )


@pytest.mark.parametrize("seed", rounds(6))
def test_diagnosis(seed, either_solver):
    _, engine, known = knowing(seed, 4)
    if models(known.values()):
        kept = [f for label, f in known.items() if label not in engine.redundant().redundant]
        assert models(kept) == models(known.values())
        assert all(
            len(models([*kept, literal])) == len(models(kept))
            for literal in engine.forced().literals
        )
    else:
        for conflict in engine.conflicts().conflicts:
            assert not models([known[label] for label in conflict if label in known])


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("form", ["nnf", "minimal"])
def test_normal_forms_are_equivalent(seed, form):
    formula = generate.arithmetic(random.Random(seed))
    normal = engine_after(generate.DECLARED).normalize(form, formula).formula
    assert len(models([Iff(formula, normal)])) == len(WORLDS)


@pytest.mark.parametrize("seed", range(12))
def test_exports_and_saves_keep_the_models(seed, write):
    _, engine, known = knowing(seed, 2)
    for name in "k.cnf", "k.smt2", "k.abl":
        (engine.save if name == "k.abl" else engine.export)(write(name, ""))
    expected = models(known.values())
    with Solver(bootstrap_with=CNF(from_file="k.cnf")) as solver:
        assert sum(1 for _ in solver.enum_models()) == len(expected)
    solver = z3.Solver()
    solver.from_file("k.smt2")
    for world in random.Random(seed).sample(WORLDS, 30):
        cells = [z3.Int("m"), z3.Int("n"), z3.Real("r"), *z3.Bools("a b"), *z3.Strings("home work")]
        values = [z3.RealVal(str(v)) if isinstance(v, float) else v for v in world.values()]
        fits = solver.check([cell == value for cell, value in zip(cells, values)]) == z3.sat
        assert fits == (world in expected)
    assert str(engine_after('include "k.abl"').show()) == str(engine.show())


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        ("entails 3 * x = 1 given x = 0.3333333333333333", "refuted"),
        ("declare x, y: whole\nentails false given x < y < x + 1", "inconsistent"),
        ("declare x, y, z: whole\nentails x != 2 * y given x = 2 * z + 1", "entailed"),
        ("entails age(ann) > age(cy) given age(ann) > age(bob), age(bob) >= age(cy)", "entailed"),
        ("know forall x: a(x) + b(x) <= 3\nentails b(tom) < 1 given a(tom) > 2", "entailed"),
        ("know forall x: a(x) + b(x) <= 3\nentails exists x: a(x) > 2", "open"),
        ("entails ~p(b) given forall x, y: at most 1 of {p(x), q(y)}, q(a)", "entailed"),
        (
            "entails ~(exists x: q(x)) given exactly 1 of {forall x: p(x), exists x: q(x), r}, r",
            "entailed",
        ),
        ("declare s, e: date\nentails e - s = 30 given s = 2024-01-01, e = 2024-01-31", "entailed"),
        ("entails e >= s given s = 2024-01-01T09:00, e = 2024-01-01", "entailed"),
        ("entails e > s given s = 2024-01-01T09:00, e = 2024-01-01T09:01", "entailed"),
        ("entails due = 2024-03-01 given due = placed + 30, placed = 2024-01-31", "entailed"),
        ("declare a, b: {lo < mid < hi}\nentails b = lo given b < a, a <= mid", "entailed"),
        ("declare a: {lo < mid < hi}\nentails a = mid given lo < a < hi", "entailed"),
        ("declare c: {red, blue}\nentails c != blue given red = c", "entailed"),
        ("declare a, b, c: text\nentails a != c given a = b, b = uk, c = fr", "entailed"),
        (
            "know fee = 10 + 5 * (age > limit)\nentails fee = 15 given age = 70, limit = 65",
            "entailed",
        ),
        ("know fee = 10 + 5 * (age > limit)\nsatisfiable\nentails age != 70 | limit != 65", "open"),
        ("entails 2 * b > 1 given (a > 1) + 3 * b = 2 + a", "open"),
        ("entails x is missing given x > 3", "open"),
        ("entails ∀x(P(x) ⊃ Q(x)) ≡ ¬∃x(P(x) /\\ ¬Q(x)) \\/ ⊥", "entailed"),
        ("know at & exactly & distinct & is & of\nentails at least 2 of {at, is}", "entailed"),
    ],
)
def test_verdict(script, verdict):
    assert abslogic.Engine().run(script)[-1].verdict == verdict


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("know a * b > 3", "not linear"),
        ("know a / b > 3", "not linear"),
        ("know forall x, y: age(x) > age(y)", "quantified individual"),
        ("know forall x: age(x) > age(bob)", "quantified individual"),
        ("know a + b -> c", "a sum, and no formula"),
        ("know -a | b", "write ~ for 'not'"),
        ("declare c: {red, blue}\nentails c = rde", "did you mean red?"),
        ("declare s: {small < large}\nknow s > smal", "did you mean small?"),
        ("know c = green\ndeclare c: {red, blue}", "is used in 'c = green'"),
        ("declare age: whole\ndeclare only\nentails agee > 3", "did you mean age?"),
        ("declare a, b: number\ndeclare only\nknow a-b > 3", "write a - b"),
        ("declare a: whole\ndeclare a: text", "declared already"),
        ("declare s: {lo < hi}\nknow s > lo\nforget s", "rests on the order of s"),
        ("entails a > b given a > 2024-01-01, b > 3", "a is a date in a > 2024-01-01"),
        ("know abs(a - b) < 3", "there are no functions"),
        ("declare a: integer", "did you mean whole?"),
        ("declare a: whole from 5 to 1", "no value"),
        (
            "declare a: text\nknow a + 1 > b",
            "a is text in 'declare a: text', but a number in a + 1 > b",
        ),
        ("declare d: date\nknow 2 * d > 3", "d is a date"),
        ("declare a: text\ndeclare b: number\nknow a = b", "since a is"),
        ("know a = b\ndeclare b: text", "could be a value"),
        ('know a + b > 3\nexport "k.p"', "TPTP cannot hold the arithmetic in a + b > 3"),
        ('know r: a + b > 3\nexport "k.cnf"', "DIMACS cannot hold the arithmetic in r"),
    ],
)
def test_refusal(script, words, write):
    with pytest.raises(abslogic.Error) as caught:
        abslogic.Engine().run(script)
    assert words in str(caught.value) and caught.value.place


def test_a_type_error_names_both_places(write, cli):
    write("p.abl", "know old: age > 65\n\nknow age = young\n")
    error = cli("run", "p.abl").err
    assert "p.abl:3:6" in error and "'old: age > 65' (p.abl:1:1)" in error


def test_a_counterexample_has_values_for_the_premises_too():
    engine = engine_after(
        "declare age: whole from 0 to 120\nknow age <= 24 -> young\nknow age >= 26 -> old\n"
        "know old -> 3 * pay = 1\nknow far -> away"
    )
    answer = engine.entails("young | old")
    assert "age = 25" in str(answer) and set(answer.model) == {"age", "young", "old", "pay"}
    assert engine.satisfiable("old").model["pay"] == Fraction(1, 3)


def test_declarations_can_be_taken_back():
    engine = engine_after("declare age: whole\ndeclare only")
    engine.undo()
    assert engine.entails("other | age >= 1", "age > 0").holds
    engine.forget("age")
    assert not engine.entails("age >= 1", "age > 0").holds


@pytest.mark.parametrize(("size", "bound"), [(7, 3), (40, 20), (400, 190)])
def test_counts_of_many(size, bound):
    atoms = [f"p{n}" for n in range(size)]
    engine = engine_after(f"know exactly {bound} of {{{', '.join(atoms)}}}")
    assert engine.entails(f"~{atoms[-1]}", atoms[:bound]).holds
    assert not engine.entails(f"~{atoms[-1]}", atoms[1:bound]).holds
    assert engine.entails(atoms[0], [f"~{atom}" for atom in atoms[bound:]]).holds


def test_a_cnf_of_a_count_has_only_clauses():
    clauses = abslogic.Engine().normalize("cnf", "at most 1 of {a, b, c}").formula.parts
    assert {frozenset(clause.atoms()) for clause in clauses} >= {
        frozenset(pair) for pair in combinations(parse("a & b & c").parts, 2)
    }


@pytest.mark.parametrize("stop", [abslogic.OutOfTime, KeyboardInterrupt])
def test_hard_arithmetic_can_be_stopped(stop):
    chance, engine = (
        random.Random(0),
        abslogic.Engine(time_limit=1 if stop is abslogic.OutOfTime else 60),
    )
    settings = [z3.get_param(name) for name in ("timeout", "rlimit", "unsat_core", "model")]
    names = [f"x{n}" for n in range(40)]
    engine.declare(names, "whole from 0 to 1000")
    for _ in range(6):
        engine.know(" + ".join(f"{chance.randrange(10**6)} * {x}" for x in names) + " = 1000000007")
    if stop is KeyboardInterrupt:
        threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(stop):
        engine.satisfiable()
    assert settings == [z3.get_param(name) for name in ("timeout", "rlimit", "unsat_core", "model")]
    for _ in range(6):
        engine.undo()
    assert engine.entails("x0 + x1 <= 2000").holds


def test_z3_is_imported_only_for_arithmetic_that_needs_it():
    script = "declare a, b, c: whole from 1 to 3\nknow distinct {a, b, c}\nentails a + b + c = 6"
    code = f"import abslogic, sys; assert abslogic.Engine().run({script!r})[0]"
    code += "; assert 'z3' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
