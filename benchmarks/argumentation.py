"""The status of many arguments, and dialogues between parts of public tables."""

import random

import numpy as np
from pysat.solvers import Solver

import abslogic
from abslogic.formula import And
from benchmarks.entailment import atom, engine_with, random_rules
from benchmarks.harness import line, timed
from benchmarks.induction import table

TARGETS = {
    "mushroom": "class = poisonous",
    "kr-vs-kp": "class = won",
    "car": "class = unacc",
    "nursery": "class = priority",
    "tic-tac-toe": "class = positive",
}


def many_arguments():
    chance = random.Random(0)
    taxonomy = [[-child, chance.randrange(1, child)] for child in range(2, 1002)]
    for name, clauses, atoms in (
        ("a taxonomy", taxonomy, 1001),
        ("random rules", random_rules(1000, 400), 400),
    ):
        solver, bodies = Solver(name="cadical153", bootstrap_with=clauses), []
        while len(bodies) < 10_000:
            body = [
                v * chance.choice([1, 1, 1, -1])
                for v in chance.sample(range(1, atoms + 1), chance.randint(1, 4))
            ]
            bodies += [body] * solver.solve(body)
        rules = [And(*map(atom, body)) >> atom(9999 * (-1) ** n) for n, body in enumerate(bodies)]

        def ours(engine, rules=rules):
            for number, rule in enumerate(rules):
                engine.argument(rule, label=f"a{number}")
            return engine.status()

        def pairwise(pairs, solver=solver, bodies=bodies):
            return [all(not solver.solve([*bodies[a], -x]) for x in bodies[b]) for a, b in pairs]

        seconds, answer = timed(ours, lambda clauses=clauses: engine_with(clauses))
        pairs = [
            (2 * chance.randrange(5000), 2 * chance.randrange(5000) + 1) for _ in range(20_000)
        ]
        time, attacks = timed(pairwise, lambda pairs=pairs: pairs, repeat=1)
        assert attacks == [answer.framework.relation(a, b) != "none" for a, b in pairs]
        peers = {"a SAT call a pair, scaled up from 20,000 pairs,": time / len(pairs) * 5e7}
        yield line(f"10,000 arguments stated and marked under {name} of 1,000", seconds, peers)


def dialogues():
    for name, target in TARGETS.items():
        frame = table(name).rename(columns={"Class": "class"})
        pooled = abslogic.Engine()
        pooled.load(frame)
        size = len(pooled.induce(target).rules)
        half = np.arange(len(frame)) < len(frame) // 2
        for split, first in {
            "random halves": np.random.default_rng(0).permutation(half),
            "file order": half,
            "by class": (frame["class"] == target.split()[-1]).to_numpy(),
        }.items():

            def parties(frame=frame, first=first):
                engine = abslogic.Engine()
                engine.load(frame[first], name="a")
                engine.load(frame[~first], name="b")
                return engine

            seconds, answer = timed(
                lambda e, target=target: e.dialogue(target, ["a", "b"]), parties, repeat=1
            )
            assert not answer.uncovered
            sent = f"{answer.sent} sent ({100 * answer.sent / len(frame):.1f} per 100 rows)"
            note = (
                f"{sent}, {answer.single_row} on one row; {len(answer.rules)} rules, pooled {size}"
            )
            yield line(f"{name}, `{target}`, {split}", seconds, note=note)


CASES = [many_arguments, dialogues]
