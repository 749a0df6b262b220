"""Consultations, counts, lists of models and optima, beside CaDiCaL, clingo and z3."""

import csv
import random

import clingo
import z3
from pysat.formula import CNF
from pysat.solvers import Solver

import abslogic
from abslogic.formula import Not, Predicate
from benchmarks.harness import line, outside, timed


def feature_model(name):
    """An engine with the model's clauses over `v1`, `v2` and so on, and those clauses."""
    clauses = CNF(from_file=str(outside(f"suites/feature-models/{name}.dimacs"))).clauses
    engine = abslogic.Engine()
    for clause in clauses:
        engine.know(abslogic.formula.Or(*map(literal, clause)))
    return engine, clauses


def literal(number):
    return Predicate(f"v{number}") if number > 0 else Not(Predicate(f"v{-number}"))


def backbone(solver, chosen):
    """The usual loop: each model rules candidates out, and the phases aim at the rest."""
    solver.solve(chosen)
    candidates, forced = solver.get_model(), set()
    solver.set_phases([-x for x in candidates])
    while candidates:
        candidate = candidates.pop()
        if solver.solve([*chosen, -candidate]):
            model = solver.get_model()
            candidates = [x for x in candidates if model[abs(x) - 1] == x]
        else:
            forced.add(candidate)
    return forced


def consultations():
    for name in "automotive01", "linux-2.6.33.3":
        _, clauses = feature_model(name)
        chance, chosen = random.Random(1), []
        used = {abs(x) for clause in clauses for x in clause}
        with Solver(name="cadical300", bootstrap_with=clauses) as solver:
            for _ in range(10):
                settled = set(map(abs, backbone(solver, chosen)))
                chosen.append(chance.choice(sorted(used - settled)))
        cases = [chosen[:n] for n in range(1, 11)]

        def ours(engine, cases=cases):
            return [engine.consult(given=list(map(literal, case))).settled for case in cases]

        def started(name=name):
            engine = feature_model(name)[0]
            engine.consult()
            return engine

        def peer(_=None, clauses=clauses):
            solver = Solver(name="cadical300", bootstrap_with=clauses)
            backbone(solver, [])
            return solver

        seconds, _ = timed(
            lambda engine: engine.consult(), lambda name=name: feature_model(name)[0]
        )
        yield line(f"a first `consult` on {name}", seconds, {"CaDiCaL 3.0": timed(peer)[0]})
        seconds, settled = timed(ours, started)
        time, expected = timed(lambda s, cases=cases: [backbone(s, case) for case in cases], peer)
        assert settled == [{f"v{abs(x)}": x > 0 for x in forced} for forced in expected]
        yield line("and then ten choices in a row", seconds, {"CaDiCaL 3.0": time})


def counts():
    folder, slowest = outside("suites/uvl"), (0, "")
    for row in csv.DictReader((folder / "status.tsv").open(), delimiter="\t"):

        def work(_, row=row):
            engine = abslogic.Engine()
            engine.include(folder / row["file"])
            values = [not isinstance(literal, Not) for literal in engine.forced().literals]
            return sum(values), len(values) - sum(values), engine.count().count

        seconds, numbers = timed(work, repeat=1)
        assert numbers == (int(row["core"]), int(row["dead"]), int(row["models"]))
        slowest = max(slowest, (seconds, row["file"]))
    yield line("the slowest UVL model: read it, `forced` and `count`", slowest[0], note=slowest[1])


def as_program(clauses):
    size = max(abs(x) for clause in clauses for x in clause)
    bodies = (", ".join(f"{'not ' * (x > 0)}v({abs(x)})" for x in clause) for clause in clauses)
    return f"{{v(1..{size})}}.\n" + "".join(f":- {body}.\n" for body in bodies)


def in_z3(solver, clauses):
    atoms = {abs(x): z3.Bool(f"v{abs(x)}") for clause in clauses for x in clause}
    solver.add([z3.Or([atoms[x] if x > 0 else z3.Not(atoms[-x]) for x in c]) for c in clauses])
    return atoms


def listing():
    engine, clauses = feature_model("pc-richmond")

    def by_clingo(_):
        control = clingo.Control(["1000"])
        control.add(as_program(clauses))
        control.ground()
        with control.solve(yield_=True) as models:
            return [[str(atom) for atom in model.symbols(atoms=True)] for model in models]

    def by_z3(_):
        solver, models = z3.Solver(), []
        atoms = list(in_z3(solver, clauses).values())
        while len(models) < 50 and solver.check() == z3.sat:
            model = solver.model()
            models.append([z3.is_true(model.eval(atom)) for atom in atoms])
            solver.add(z3.Or([z3.Not(a) if true else a for a, true in zip(atoms, models[-1])]))
        return models

    seconds, models = timed(lambda _: engine.models(limit=1000).models)
    (clingo_time, expected), (z3_time, _) = timed(by_clingo), timed(by_z3, repeat=1)
    assert len(models) == len(expected) == 1000
    peers = {"clingo": clingo_time, "z3, from the first 50,": 20 * z3_time}
    yield line("1,000 `models` of pc-richmond", seconds, peers)


def cheapest():
    for name in "pc-richmond", "automotive01":
        engine, clauses = feature_model(name)
        chance = random.Random(1)
        prices = {x: chance.randint(1, 500) for x in sorted({abs(x) for c in clauses for x in c})}
        term = " + ".join(f"{price} * v{x}" for x, price in prices.items())

        def by_clingo(_, clauses=clauses, prices=prices):
            control, costs = clingo.Control(["--opt-strategy=usc"]), []
            weights = "; ".join(f"{price},{x}: v({x})" for x, price in prices.items())
            control.add(as_program(clauses) + f"#minimize {{{weights}}}.")
            control.ground()
            control.solve(on_model=lambda model: costs.extend(model.cost))
            return costs[-1]

        def by_z3(_, clauses=clauses, prices=prices):
            optimizer = z3.Optimize()
            atoms = in_z3(optimizer, clauses)
            goals = [optimizer.add_soft(z3.Not(atoms[x]), price) for x, price in prices.items()]
            optimizer.check()
            return goals[0].value().as_long()

        seconds, value = timed(lambda _, engine=engine, term=term: engine.minimize(term).value)
        (clingo_time, one), (z3_time, other) = timed(by_clingo), timed(by_z3, repeat=1)
        assert value == one == other
        peers = {"clingo": clingo_time, "z3": z3_time}
        yield line(f"`minimize` a price for each feature of {name}", seconds, peers)


CASES = [consultations, counts, listing, cheapest]
