"""DIMACS and TPTP, in and out."""

import csv
import random
import re
import shutil
import subprocess
from itertools import product

import generate
import oracles
import pytest
from pysat.formula import CNF
from pysat.solvers import Solver

import abslogic
from abslogic import parse
from abslogic.formula import And, Comparison, Iff, Membership, Predicate


def knowledge(path):
    engine = abslogic.Engine()
    engine.include(path)
    return [premise.formula for premise in engine.workspace.knowledge.ledger.at()]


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
        ("t.p", "fof(a, axiom, p(1/0)).", "t.p:1:17: 1/0 is no number"),
        ("t.p", "fof(a, axiom, p(1e99999999999999999999)).", "t.p:1:17: the exponent"),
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
    assert not engine.workspace.knowledge.ledger.entries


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


@pytest.mark.parametrize(
    ("comments", "names"),
    [
        (["3 variables and 2 clauses"], "x1 x2 x3"),
        (["2 clauses", "3 variables"], "x1 x2 x3"),
        (["1 is the root"], "x1 x2 x3"),
        (["2 pigeons in 1 hole", "1 January 2020"], "x1 x2 x3"),
        (["1 a", "2 b", "3 variables, 2 clauses"], "a b x3"),
        (["2 clauses follow", "1 a", "2 b"], "a b x3"),
        (["1 a b", "3 c d", "1 of them has no name"], "`a b` x2 `c d`"),
        (["3 c d", "2 b c", "1 a b"], "`a b` `b c` `c d`"),
        (["1 a", "2 clauses", "3 variables"], "a clauses variables"),
        (["2 b"], "x1 b x3"),
        (["2 colour = red"], "x1 `colour = red` x3"),
        (["2 variables > 3"], "x1 `variables > 3` x3"),
        (["2 size(a) in {1, 2}"], "x1 `size(a) in {1, 2}` x3"),
    ],
)
def test_a_prose_comment_names_no_variable(comments, names, write):
    text = "".join(f"c {comment}\n" for comment in comments) + "p cnf 3 2\n1 2 0\n3 0\n"
    found = And(*knowledge(write("t.cnf", text))).atoms()
    assert " ".join(map(str, found)) == names


def test_feature_models_keep_their_names(shared):
    path = shared / "suites" / "feature-models" / "pc-richmond.dimacs"
    names = re.findall(r"(?m)^c \d+ (.*\S)", path.read_text())
    assert {atom.name for atom in And(*knowledge(path)).atoms()} >= set(names)


def test_tptp_terms_are_one_symbol_just_where_its_syntax_says_so(write):
    symbols = [
        ["1", "+1"],
        ["'1'"],
        ['"1"'],
        ["'\"1\"'"],
        ["'\\'1\\''"],
        ["0", "-0"],
        ["1/2", "2/4", "+3/6"],
        ["'1/2'"],
        ["10.0", "1e1", "100.00E-1"],
        ["0.0", "-0.0", "0e5"],
        ["0.1"],
        ["0.10000000000000000000000000000000001"],
        ["a", "'a'"],
        ["$a"],
        ["'$a'"],
    ]
    text = "".join(f"fof(1, axiom, p({' ) & p('.join(same)}))." for same in symbols)
    atoms = [formula.atoms() for formula in knowledge(write("t.p", text))]
    assert [len(own) for own in atoms] == [1] * len(symbols)
    assert len({own[0] for own in atoms}) == len(symbols)


@pytest.mark.parametrize(
    "conjecture",
    ["(p & p(a)) => 'p/0'", "! [X, X_] : ((p(X) => p(X_)) | q('X'))", "p => p(it)"],
)
def test_tptp_symbols_that_we_rename_stay_apart(conjecture, write):
    (answer,) = abslogic.Engine().include(write("t.p", f"fof(c, conjecture, {conjecture})."))
    assert answer.verdict == "open"


@pytest.mark.skipif(not shutil.which("eprover"), reason="needs the E prover")
def test_e_reads_exported_knowledge_and_agrees(write):
    names = ["tea", "it", "tea_", "é", "\\xe9", "", " ", "1", "X", "$false", "it's", "size = 1"]
    labels = ["axiom_2", "values_1", "é", "\\xe9", "1"]
    chance, verdicts = random.Random(0), set()
    for _ in range(40):
        flags, terms = chance.sample(names, 3), ("it", *chance.sample(names, 2))
        rules = [generate.sentence(chance, 1, (), terms, flags=flags) for _ in range(5)]
        engine = abslogic.Engine()
        for rule, label in zip(rules, chance.sample([*labels, None, None], 5)):
            engine.know(rule, label=label)
        path = write("k.p", "")
        engine.export(path)
        used = re.findall(r"(?m)^fof\((.*?), axiom", path.read_text(encoding="ascii"))
        assert len(used) == len(set(used))
        output = subprocess.run(["eprover", "--auto", "-s", path], capture_output=True, text=True)
        expected = "Satisfiable" if oracles.satisfiable(*rules) else "Unsatisfiable"
        assert f"SZS status {expected}" in output.stdout, output.stderr
        verdicts.add(expected)
    assert len(verdicts) == 2


def exported_models(rules, write):
    """Every model of the exported clauses, as the names that are true in it."""
    engine, path = abslogic.Engine(), write("k.cnf", "")
    for rule in rules:
        engine.know(rule)
    engine.export(path)
    text = path.read_text()
    names = {int(v): name for v, name in re.findall(r"(?m)^c (\d+) (.*)", text)}
    cnf = CNF(from_string=text)
    assert f"p cnf {cnf.nv} {len(cnf.clauses)}\n" in text
    if [] in cnf.clauses:
        return []
    with Solver(bootstrap_with=cnf.clauses) as solver:
        return sorted(sorted(names[v] for v in m if v in names) for m in solver.enum_models())


def test_exported_clauses_have_exactly_the_models_of_the_knowledge(write):
    chance, worlds = random.Random(0), oracles.worlds()
    for _ in range(150):
        rules = [generate.formula(chance, 3) for _ in range(chance.choice([1, 2]))]
        atoms = set()
        for atom in And(*rules).atoms():
            if isinstance(atom, Membership):
                atoms |= {Comparison(atom.name, "=", value) for value in atom.values}
            else:
                atoms.add(parse(str(atom).replace("!=", "=")))
        expected = {
            frozenset(str(atom) for atom in atoms if oracles.holds(atom, world))
            for world in worlds
            if not world["d"] and all(oracles.holds(rule, world) for rule in rules)
        }
        assert exported_models(rules, write) == sorted(map(sorted, expected))


@pytest.mark.parametrize(
    ("rule", "count"),
    [
        ("a -> b & c", 5),
        ("a | true", 2),
        ("forall x: p(x) | true", 2),
        ("d = 2024-01-01 | d = 2024-01-02 | d > 2024-01-05", 3),
        ("d = 2024-01-01T10:00:00 | d < 2024-01-03", 2),
        ("(forall x: n(x) > 1) & (n(a) = 5 | n(a) < 0) & n != 3", 1),
        ("exists x: n(x) > 1 & n(x) < 3", 3),
    ],
)
def test_the_number_of_exported_models(rule, count, write):
    assert len(exported_models([rule], write)) == count


@pytest.mark.parametrize("depth", [1, 2])
def test_exported_models_are_those_of_the_named_individuals(depth, write):
    chance = random.Random(depth)
    options = {"constants": ("it", "tom"), "flags": "ab", "valued": False}
    atoms = [Predicate(*pair) for pair in product("ab", ("it", "tom"))]
    for _ in range(60):
        rules = [generate.sentence(chance, depth, **options) for _ in range(2)]
        expected = {
            frozenset(str(atom) for atom in atoms if oracles.true_in(atom, *model))
            for model in oracles.structures()
            if all(oracles.true_in(rule, *model) for rule in rules)
        }
        rules += [atom | ~atom for atom in atoms]
        assert exported_models(rules, write) == sorted(map(sorted, expected))


def test_where_witnesses_remain_the_file_says_what_to_count(write, monkeypatch):
    monkeypatch.setattr("abslogic.logic.grounding._MOST_CASES", 1)
    models = exported_models(["q <-> exists x: p(x)"], write)
    assert {tuple(model) for model in models} == {(), ("q",), ("p", "q")}
    with open("k.cnf") as file:
        text = file.read()
    assert "c p show {} {} 0\n".format(*re.findall(r"(?m)^c (\d+) ", text)) in text
