"""Queries `a & b & c -> d`. Every contender starts cold, with the rules parsed but no solver."""

import random

import sympy
import z3
from pysat.solvers import Solver

import abslogic
from abslogic.formula import And, Forall, Not, Or, Predicate
from abslogic.formula.rewrite import rename_terms
from benchmarks.harness import line, outside, timed


def atom(literal):
    return Predicate(f"v{literal}") if literal > 0 else Not(Predicate(f"v{-literal}"))


def rule(clause):
    return And(*[atom(-literal) for literal in clause[:-1]]) >> atom(clause[-1])


def universal(clause):
    return Forall("x", rename_terms(rule(clause), {"it": "x"}))


def engine_with(clauses):
    engine = abslogic.Engine()
    for clause in clauses:
        engine.know(Or(*map(atom, clause)))
    return engine


def random_rules(count, atoms, seed=0):
    chance = random.Random(seed)
    picks = (chance.sample(range(1, atoms + 1), 3) for _ in range(count))
    return [[-a, -b * chance.choice([1, 1, -1]), c] for a, b, c in picks]


def random_queries(count, clauses, seed=1):
    chance, atoms = random.Random(seed), sorted({abs(x) for clause in clauses for x in clause})
    queries = {}
    while len(queries) < count:
        a, b, c, d = chance.sample(atoms, 4)
        queries[-a, -b, -c, d] = None
    return list(queries)


def feature_model(name):
    lines = outside(f"suites/feature-models/{name}.dimacs").read_text().splitlines()
    return [[int(x) for x in row.split()[:-1]] for row in lines if row[0] not in "cp"]


def ours(clauses, queries):
    formulas = [rule(query) for query in queries]
    return timed(lambda e: [e.entails(f).holds for f in formulas], lambda: engine_with(clauses))


def raw(clauses, queries, name):
    denials = [[-literal for literal in query] for query in queries]

    def work(_):
        with Solver(name=name, bootstrap_with=clauses) as solver:
            return [not solver.solve(denial) for denial in denials]

    return timed(work, repeat=2)


def by_z3(clauses, queries):
    terms = {v: z3.Bool(f"v{v}") for v in {abs(x) for clause in clauses for x in clause}}
    terms |= {-v: z3.Not(term) for v, term in terms.items()}
    rules = [z3.Or([terms[literal] for literal in clause]) for clause in clauses]
    denials = [[terms[-literal] for literal in query] for query in queries]

    def work(_):
        solver = z3.SolverFor("QF_FD")
        solver.add(rules)
        return [solver.check(denial) == z3.unsat for denial in denials]

    return timed(work, repeat=1)


def by_sympy(clauses, queries):
    from sympy.logic.inference import entails

    rules = [abslogic.to_sympy(Or(*map(atom, clause))) for clause in clauses]
    asked = [sympy.Or(*[abslogic.to_sympy(atom(x)) for x in query]) for query in queries]
    return timed(lambda _: [entails(query, rules) for query in asked], repeat=1)


def compare(work, clauses, queries, *, with_sympy=False):
    """Times for one query, after a check that all agree."""
    seconds, answers = ours(clauses, queries)
    results = {
        "PySAT CaDiCaL 1.5.3": raw(clauses, queries, "cadical153"),
        "PySAT CaDiCaL 3.0": raw(clauses, queries, "cadical300"),
        "z3": by_z3(clauses, queries),
    }
    if with_sympy:
        results["sympy, on the first 40,"] = by_sympy(clauses, queries[:40])
    assert all(theirs == answers[: len(theirs)] for _, theirs in results.values())
    peers = {name: time / len(theirs) for name, (time, theirs) in results.items()}
    work += f", {len(queries):,} queries, {sum(answers) / len(answers):.0%} entailed"
    return line(work, seconds / len(queries), peers)


def small_base():
    clauses = random_rules(200, 100)
    yield compare("200 rules", clauses, random_queries(20_000, clauses), with_sympy=True)


def feature_models():
    for name in "automotive01", "linux-2.6.33.3":
        clauses = feature_model(name)
        yield compare(name, clauses, random_queries(20_000, clauses))


def mostly_entailed():
    """Each query weakens a clause of the model, or of a resolvent of two."""
    clauses, chance = feature_model("automotive01"), random.Random(2)
    pairs = {clause[0]: clause for clause in clauses if len(clause) == 2}
    queries = []
    for noise in random_queries(20_000, clauses):
        first, last = chance.choice(list(pairs.values()))
        last = pairs.get(-last, [last])[-1]
        queries.append(noise if chance.random() < 0.1 else (*noise[:2], first, last))
    yield compare("automotive01", clauses, queries)


def quantified():
    clauses = random_rules(200, 100)
    queries = random_queries(2000, clauses)
    thing = z3.Const("x", z3.DeclareSort("Thing"))

    def in_z3(clause):
        atoms = [z3.Function(f"v{abs(x)}", thing.sort(), z3.BoolSort())(thing) for x in clause]
        return z3.ForAll([thing], z3.Or([a if x > 0 else z3.Not(a) for a, x in zip(atoms, clause)]))

    def setup():
        engine = abslogic.Engine()
        for clause in clauses:
            engine.know(universal(clause))
        return engine

    def theirs(denials):
        solver, answers = z3.Solver(), []
        solver.add([in_z3(clause) for clause in clauses])
        for denial in denials:
            solver.push()
            solver.add(denial)
            answers.append(solver.check() == z3.unsat)
            solver.pop()
        return answers

    formulas = [universal(query) for query in queries]
    seconds, answers = timed(lambda engine: [engine.entails(f).holds for f in formulas], setup)
    time, expected = timed(theirs, lambda: [z3.Not(in_z3(q)) for q in queries[:50]], repeat=1)
    assert answers[:50] == expected
    work = "200 quantified rules, 2,000 quantified queries"
    yield line(work, seconds / len(queries), {"z3, on the first 50,": time / 50})


def changing():
    """A round is a `know`, ten queries and a `forget`. The peer uses selector literals."""
    clauses = feature_model("automotive01")
    queries = random_queries(11_000, clauses)
    rounds = [(queries[i], queries[i + 1 : i + 11]) for i in range(0, len(queries), 11)]
    formulas = [(rule(new), [rule(query) for query in asked]) for new, asked in rounds]

    def work(engine):
        answers = []
        for new, asked in formulas:
            engine.know(new, label="trial")
            answers += [engine.entails(query).holds for query in asked]
            engine.forget("trial")
        return answers

    def peer(name):
        answers = []
        with Solver(name=name, bootstrap_with=clauses) as solver:
            for selector, (new, asked) in enumerate(rounds, solver.nof_vars() + 1):
                solver.add_clause([-selector, *new])
                answers += [not solver.solve([selector, *[-x for x in query]]) for query in asked]
                solver.add_clause([-selector])
        return answers

    seconds, answers = timed(work, lambda: engine_with(clauses))
    results = {
        "PySAT CaDiCaL 1.5.3": timed(peer, lambda: "cadical153"),
        "PySAT CaDiCaL 3.0": timed(peer, lambda: "cadical300"),
    }
    assert all(theirs == answers for _, theirs in results.values())
    peers = {name: time / len(rounds) for name, (time, _) in results.items()}
    work = "automotive01, a round of `know`, 10 queries and `forget`"
    yield line(work, seconds / len(rounds), peers)


CASES = [small_base, feature_models, mostly_entailed, quantified, changing]
