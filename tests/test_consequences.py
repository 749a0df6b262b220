"""Answers from the closure of binary implications, against truth tables and z3."""

import random
from collections import Counter
from itertools import product

import oracles
import pytest
import z3
from test_entailment import check

import abslogic
from abslogic import parse
from abslogic.deadline import Deadline
from abslogic.formula.nodes import Comparison, Linear, Quantity
from abslogic.logic.components import strong_components
from abslogic.logic.consequences import Consequences


def test_strong_components_agree_with_reachability():
    chance = random.Random(0)
    for _ in range(200):
        successors = [chance.sample(range(9), chance.randrange(3)) for _ in range(9)]
        reach = [{node, *successors[node]} for node in range(9)]
        for middle, node in product(range(9), repeat=2):
            if middle in reach[node]:
                reach[node] |= reach[middle]
        done = []
        for component in strong_components(range(9), successors):
            first = component[0]
            assert set(component) == {other for other in reach[first] if first in reach[other]}
            done += component
            assert reach[first] <= set(done)
        assert sorted(done) == list(range(9))


def test_verdicts_agree_with_truth_tables():
    chance, size, verdicts = random.Random(0), 8, Counter()
    worlds = [*product(*[(v, -v) for v in range(1, size + 1)])]

    def literals(count):  # which may repeat, or deny each other
        return [chance.randint(1, size) * chance.choice([1, -1]) for _ in range(count)]

    def models(clauses, among):
        return [world for world in among if not any(map(set(world).isdisjoint, clauses))]

    for _ in range(300):
        clauses = [[1], *[literals(chance.choice([2, 2, 3, 4])) for _ in range(14)]]
        lasting = models(clauses, worlds)
        if not lasting:
            continue
        model = chance.choice(lasting)
        consequences, recent = Consequences(Deadline(), size, clauses, model), {}
        for serial in range(6):
            fitting = [*map(set, models(recent.values(), lasting))]
            for goal in (literals(chance.randrange(4)) for _ in range(10)):
                verdict = consequences.possible(goal, is_whole=True)
                assert verdict in (None, any(world.issuperset(goal) for world in fitting))
                verdicts[verdict] += 1
            if recent and chance.random() < 0.4:
                assert consequences.remove(recent.popitem()[0])
            else:
                recent[serial] = literals(chance.randint(1, 3))
                consequences.add(serial, [recent[serial]])
    assert min(verdicts[True], verdicts[False]) > 5 * verdicts[None]


DECLARED = {"x": "x in {0, 1, 2, 3}", "colour": "colour in {red, blue}"}
# Each theme has its further atoms, and formulas that K gains and loses beside random clauses.
THEMES = {
    "flags": ([], ["(a & b) | (c & d)", "e | (a & b)", "f | ~(a & b)", "a xor c xor e", "new"]),
    "values": (
        ["x < 2", "x > 1", "x = 3", "colour = red", "colour = blue"],
        [
            "declare x: whole from 0 to 3",
            "declare colour: {red, blue}",
            "x in {1, 3}",
            "a -> x > 5",
        ],
    ),
    "sums": (["x < 2", "y < 2", "x > 0", "y > 3"], ["x + y > 4", "a -> x > y", "b | x + y < 1"]),
    "quantifiers": (
        ["a(ann)", "b(ann)", "c(bob)"],
        ["forall x: a(x) -> b(x)", "exists x: ~c(x)", "d -> forall x: b(x) | c(x)", "~b(cy)"],
    ),
}


def with_real_sums(node, plain=oracles.to_z3):
    if isinstance(node, Comparison):
        return oracles.COMPARE[node.operator](z3.Real(node.name), node.value)
    if not isinstance(node, Linear):
        return plain(node)
    sides = [
        sum(
            w * (z3.Real(part.name) if isinstance(part, Quantity) else part.value)
            for w, part in side
        )
        for side in node.sides
    ]
    return oracles.COMPARE[node.operator](*sides)


@pytest.mark.parametrize("theme", [*THEMES, "lazy quantifiers"])
def test_a_changing_knowledge_base_agrees_with_z3(theme, monkeypatch):
    if theme.startswith("lazy"):
        monkeypatch.setattr("abslogic.logic.reasoner._FEW_INSTANCES", 0)
    if theme == "sums":
        monkeypatch.setattr(oracles, "to_z3", with_real_sums)
    monkeypatch.setattr("abslogic.logic.reasoner._MISSES_BEFORE_CLOSING", 0)
    monkeypatch.setattr("abslogic.logic.consequences._FEWEST_VARIABLES", 0)
    verdicts, possible = Counter(), Consequences.possible

    def counted(*arguments, **options):
        verdicts[verdict := possible(*arguments, **options)] += 1
        return verdict

    monkeypatch.setattr(Consequences, "possible", counted)
    atoms, formulas = THEMES[theme.split()[-1]]
    chance, atoms = random.Random(0), [*"abcdef", *atoms]

    def clause(count):
        return " | ".join(f"{chance.choice(['', '~'])}({a})" for a in chance.sample(atoms, count))

    for _ in range(10):
        engine, states = abslogic.Engine(), [{}]
        for step in range(16):
            knowledge, action = dict(states[-1]), chance.random() if step > 4 else 1
            if action < 0.15:
                engine.undo()
                states.pop()
            elif action < 0.4 and knowledge:
                label = chance.choice([*knowledge][-2:])
                engine.forget(label)
                del knowledge[label]
                states.append(knowledge)
            else:
                text = (
                    chance.choice(formulas) if action < 0.75 else clause(chance.choice([2, 2, 3]))
                )
                if not text.startswith("declare"):
                    engine.know(text, label=f"k{step}")
                    states.append(knowledge | {f"k{step}": parse(text)})
                elif (name := text.split()[1][:-1]) not in knowledge:
                    engine.run(text)
                    states.append(knowledge | {name: parse(DECLARED[name])})
            knowledge = states[-1]
            solver = z3.Solver()
            solver.add([oracles.to_z3(formula) for formula in knowledge.values()])
            for _ in range(6 * (step > 3)):
                formula = parse(clause(chance.randint(1, 5)))
                answer = engine.entails(formula)
                assert answer.holds == (solver.check(oracles.to_z3(~formula)) == z3.unsat)
            if step > 3 and answer.holds:
                cited = {str(p): knowledge[p.label or p.declaration.name] for p in answer.premises}
                check(answer, knowledge | cited, [], formula)
    assert min(verdicts[True], verdicts[False]) > 10
