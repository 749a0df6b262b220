"""Time limits, interrupts, and inputs that are very large or very deep."""

import gc
import json
import signal
import subprocess
import sys
import tracemalloc
from itertools import combinations

import pytest
import sympy

import abslogic
from abslogic import parse
from abslogic.formula import Predicate
from abslogic.formula.nodes import MAX_DEPTH


def pigeons(holes=14):
    """Far too hard for a SAT solver."""
    seated = [" | ".join(f"p{p}h{h}" for h in range(holes)) for p in range(holes + 1)]
    apart = [
        f"~p{a}h{h} | ~p{b}h{h}" for h in range(holes) for a, b in combinations(range(holes + 1), 2)
    ]
    return " & ".join(f"({clause})" for clause in seated + apart)


def test_running_out_of_time_is_no_answer_and_the_engine_goes_on():
    engine = abslogic.Engine(time_limit=0.3)
    engine.know(pigeons(), label="hard")
    for ask in engine.satisfiable, engine.conflicts, lambda: engine.follows("a"):
        with pytest.raises(abslogic.OutOfTime):
            ask()
    (answer,) = engine.run("entails a")
    assert answer.to_dict() == {"query": "entails", "out_of_time": True}
    with pytest.raises(abslogic.OutOfTime):
        _ = answer.holds
    engine.forget("hard")
    assert engine.entails("a -> a").holds


def test_the_command_line_reports_the_time_limit(cli):
    script = f"expect satisfiable {pigeons()}\nentails a | ~a"
    result = cli("run", "--time-limit", "0.3", "--json", "-c", script)
    first, second = map(json.loads, result.out.splitlines())
    assert (result.status, first["out_of_time"], second["holds"]) == (3, True, True)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_ctrl_c_leaves_the_solver_usable():
    engine, hard = abslogic.Engine(), parse(pigeons())
    usual = signal.signal(signal.SIGALRM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        for _ in range(2):
            signal.setitimer(signal.ITIMER_REAL, 0.3)
            with pytest.raises(KeyboardInterrupt):
                engine.satisfiable(hard)
            assert engine.entails("a & b -> a").holds
    finally:
        signal.signal(signal.SIGALRM, usual)


def test_a_conjunction_of_100_000_atoms():
    engine, text = abslogic.Engine(), " & ".join(f"a{index}" for index in range(100_000))
    engine.know(text, label="all")
    assert engine.entails("a99999 & a0").because == ["all"]
    assert engine.entails(text).holds
    assert str(engine.normalize("cnf", text)) == text


DEEP = {
    "not": lambda n: "~" * n + "a",
    "implies": lambda n: "a -> b -> " * (n // 2) + "c",
    "iff": lambda n: "a <-> " * n + "b",
    "mixed": lambda n: "(a & (b | " * (n // 2) + "c" + "))" * (n // 2),
    "quantifiers": lambda n: "forall x: p(x) | exists x: q(x) & " * (n // 8) + "r(x)",
}


@pytest.mark.parametrize("shape", DEEP)
def test_nesting_works_up_to_its_limit_and_is_then_refused(shape, write):
    text, engine = DEEP[shape](MAX_DEPTH - 40), abslogic.Engine()
    assert parse(str(parse(text))) is parse(text)
    answers = engine.run(
        f'entails {text}\nknow {text}\nentails {text}\nexport "k.p"\nexport "k.cnf"'
    )
    assert [answer.to_dict()["verdict"] for answer in answers][1] == "entailed"
    if shape != "quantifiers":
        engine.run("example a & b & c\nexample a")
        assert engine.prob(parse(text)).exact == 1
    with pytest.raises(abslogic.LimitError, match="1,000 levels"):
        parse(DEEP[shape](50 * MAX_DEPTH))
    assert parse("(" * 50_000 + "a" + ")" * 50_000) is Predicate("a")


def capped(script, gigabytes=1):
    """The command line's result in a process that has so much memory."""
    limit = f"resource.setrlimit(resource.RLIMIT_DATA, ({gigabytes} << 30,) * 2)"
    code = f"import resource, runpy; {limit}; runpy.run_module('abslogic', run_name='__main__')"
    command = [sys.executable, "-c", code, "run", "--json", script]
    return subprocess.run(command, capture_output=True, text=True)


on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")


@on_linux
@pytest.mark.parametrize("fact", ["p0(k{0})", "p{0}(k{0})", "age(k{0}) = {0}"])
def test_many_rules_about_many_individuals_take_little_memory(fact, write):
    lines = [f"know r{i}: forall x: p{i}(x) -> p{i + 1}(x)" for i in range(1500)]
    lines += [f"know f{i}: {fact.format(i)}" for i in range(1500)]
    lines += ["know old: forall x: age(x) < 1 -> p0(x)", "entails p2(k0)", "entails p0(k1) & q"]
    lines += ["know no: ~p1(k0)", "conflicts", "follows p1500(k1) | ~p1499(k1)", "forget no"]
    result = capped(write("k.abl", "\n".join([*lines, "forced"])))
    entailed, open_, conflicts, follows = map(json.loads, result.stdout.splitlines()[:4])
    reason = {"f0", "r0", *["old"] * fact.startswith("age")}
    assert (entailed["verdict"], set(entailed["because"])) == ("entailed", {*reason, "r1"})
    assert open_["verdict"] == "open"
    assert [set(conflict) for conflict in conflicts["conflicts"]] == [{*reason, "no"}]
    assert follows["holds"]
    assert "2,000,000 literals" in result.stdout + result.stderr


def test_a_question_that_lemmas_would_take_for_ever_over(monkeypatch):
    monkeypatch.setattr("abslogic.logic.reasoner._FEW_INSTANCES", 0)
    engine, cases = abslogic.Engine(), " | ".join(f"a{i}(x) & b{i}(x)" for i in range(40))
    engine.run(f"know rule: forall x: {cases}\nknow a0(ann) | a0(bob)")
    assert engine.entails(cases.replace("x", "bob")).because == ["rule"]


@on_linux
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "know a\n" * 400_000, "larger than 2 MB"),
        (lambda: f"entails n > 0 & n in {set(range(60_000))}", "500,000 variables and clauses"),
    ],
)
def test_what_memory_may_not_hold_is_refused(make, message, write):
    result = capped(write("k.abl", make()))
    assert result.returncode > 0
    assert message in result.stdout + result.stderr


def test_queries_leave_no_growing_trail():
    engine = abslogic.Engine()
    engine.run("know forall x: p(x) -> q(x)")

    def ask(start, count):
        for n in range(start, start + count):
            engine.entails(Predicate(f"a{n}") & Predicate("p", f"c{n}") | Predicate("q"))
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        early, late = ask(0, 2000), ask(2000, 8000)
    finally:
        tracemalloc.stop()
    assert late < early + 1_500_000


@pytest.mark.parametrize(
    ("form", "text"),
    [
        ("cnf", " | ".join(f"a{i} & b{i}" for i in range(30))),
        ("dnf", " & ".join(f"(a{i} | b{i})" for i in range(13))),
        ("nnf", " xor ".join(f"a{i}" for i in range(40))),
        ("cnf", " <-> ".join(f"a{i}" for i in range(7))),
        ("minimal", " & ".join(f"a{i}" for i in range(21))),
        ("minimal", " xor ".join(f"a{i}" for i in range(18))),
    ],
)
def test_a_normal_form_that_would_explode_is_refused(form, text):
    with pytest.raises(abslogic.LimitError):
        abslogic.Engine().normalize(form, text)


def literal_count(formula):
    return sum(map(literal_count, formula.parts)) or 1


def test_minimal_is_minimal_where_sympy_is_not():
    engine = abslogic.Engine()
    wide = " | ".join(f"a & b{i} | a & ~b{i}" for i in range(12))
    assert str(engine.normalize("minimal", wide)) == "a"
    assert str(engine.normalize("minimal", "age > 30 & age > 20 & ~age < 5")) == "age > 30"
    symbols, shorter = sympy.symbols("a:e"), 0
    for seed in range(12):
        rows = [row for row in range(32) if (row * 2654435761 + seed * 40503) >> 7 + seed % 5 & 1]
        theirs = abslogic.from_sympy(sympy.simplify_logic(sympy.SOPform(symbols, rows)))
        ours = engine.normalize("minimal", theirs).formula
        assert engine.entails(~(ours ^ theirs)).holds
        assert literal_count(ours) <= literal_count(theirs)
        shorter += literal_count(ours) < literal_count(theirs)
    assert shorter
