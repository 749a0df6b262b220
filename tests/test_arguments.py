"""Attacks and marks, against truth tables and explicit trees."""

import random
import shutil
import subprocess
from itertools import product

import generate
import oracles
import pytest

import abslogic
from abslogic import Literal, parse
from abslogic.argumentation.specificity import Span, simplified
from abslogic.formula import And, Predicate
from abslogic.formula.rewrite import as_literal, literal
from abslogic.logic.monadic import operands, signed


def undefeated(line, attackers):
    """Definition 7, by walking every argumentation line."""
    last = line[-1]
    after_block = len(line) > 1 and line[-2] in attackers[last]
    children = [r for r in attackers[last] if not (after_block and last in attackers[r])]
    return not any(undefeated([*line, child], attackers) for child in children)


def attack_lists(extents, heads):
    return [
        [a for a, inner in enumerate(extents) if heads[a] != head and inner <= extent]
        for extent, head in zip(extents, heads)
    ]


def extent(body, worlds):
    return frozenset(index for index, world in enumerate(worlds) if oracles.holds(body, world))


@pytest.mark.parametrize("descents", [2, 0])
@pytest.mark.parametrize("seed", range(30))
def test_marks_equal_explicit_trees(seed, descents, monkeypatch):
    monkeypatch.setattr("abslogic.argumentation.framework._DESCENTS", descents)
    chance, engine = random.Random(seed), abslogic.Engine()
    knowledge = [generate.formula(chance, 1) for _ in range(seed % 3)]
    for rule in knowledge:
        engine.know(rule)
    parts = [signed(*part) for rule in knowledge for part in operands(rule, True, True)]
    worlds = oracles.worlds([part for part in parts if not as_literal(part)], flags="abc")
    extents, heads = [], []
    for _ in range(10):
        body = And(
            *[generate.formula(chance, chance.random() < 0.3) for _ in range(chance.randrange(3))]
        )
        head = chance.choice(["k = u", "k = v", "k = w"])
        if not extent(body, worlds):
            with pytest.raises(abslogic.Error, match="rules out"):
                engine.argument(body >> parse(head), label="refused")
            continue
        engine.argument(body >> parse(head), label=f"r{len(heads)}")
        extents.append(extent(body, worlds))
        heads.append(head)
    attackers = attack_lists(extents, heads)
    answer = engine.status()
    assert answer.accepted == [f"r{n}" for n in range(len(heads)) if undefeated([n], attackers)]
    for a, b in product(range(min(len(heads), 4)), repeat=2):
        expected = "none" if a not in attackers[b] else "blocks" if b in attackers[a] else "defeats"
        assert engine.attacks(f"r{a}", f"r{b}").relation == expected
    for rule in range(len(heads)):
        assert all(
            node.undefeated == undefeated(node.line, attackers) for node in answer.tree(rule)
        )
    assert str(engine.why(answer))


@pytest.mark.parametrize("seed", range(60))
def test_the_derivable_rules_count_without_being_listed(seed):
    chance, engine = random.Random(seed), abslogic.Engine()
    worlds = [dict(zip("pqr", values)) for values in product((False, True), repeat=3)]
    cubes = [
        {n: v for n, v in zip("pqr", c) if v is not None}
        for c in product((None, False, True), repeat=3)
    ]
    bodies = [And(*[literal(name, "=", value) for name, value in cube.items()]) for cube in cubes]
    rows = [
        (chance.choice(worlds), True),
        *[(chance.choice(cubes), chance.random() < 0.5) for _ in range(3)],
    ]
    engine.load(generate.frame([cells | {"c": label} for cells, label in rows]))
    rules = [(chance.randrange(27), chance.random() < 0.5) for _ in range(5)]
    for number, (body, head) in enumerate(rules):
        engine.argument(bodies[body] >> literal("c", "=", head), label=f"r{number}")

    def labels(body):
        return {label for cells, label in rows if cubes[body].items() <= cells.items()}

    derivable = [(body, *labels(body)) for body in range(27) if len(labels(body)) == 1]
    everything = rules + derivable
    attackers = attack_lists(
        [extent(bodies[b], worlds) for b, _ in everything], [h for _, h in everything]
    )
    assert engine.run("status with rows")[0].accepted == [
        f"r{n}" for n in range(5) if undefeated([n], attackers)
    ]

    usable = [b for n, (b, head) in enumerate(derivable, 5) if head and undefeated([n], attackers)]
    (answer,) = engine.run("induce c accepted")
    assert all(
        any(
            set(rule.body) == set(abslogic.Rule.of(bodies[b] >> Predicate("c")).body)
            for b in usable
        )
        for rule in answer.rules
    )
    lost = [
        cells
        for cells, label in rows
        if label and not any(cubes[b].items() <= cells.items() for b in usable)
    ]
    assert answer.uncovered == len(lost)


def test_spans_agree_with_the_solver():
    chance, engine = random.Random(0), abslogic.Engine()
    for _ in range(1500):
        *body, other = (
            Literal("n", chance.choice(list(oracles.COMPARE)), chance.randrange(4))
            for _ in range(chance.randint(1, 4))
        )
        condition = And(*[part.formula for part in body])
        if engine.satisfiable(condition).holds:
            assert Span(body).entails(other) == engine.entails(other.formula, condition).holds
            assert engine.entails(~(condition ^ And(*[p.formula for p in simplified(body)]))).holds


DEBATE = (
    'argument usual: p -> c\nargument `"odd"`: p & q -> ~c\nargument even: q & p -> c\nstatus\n'
)


def test_the_framework_is_exported_and_drawn(write, tmp_path):
    engine = abslogic.Engine()
    (answer,) = engine.run(DEBATE + 'export "f.af"\nexport "f.apx"\nplot "g.dot"\nplot "g.png"')
    assert answer.accepted == ["usual"]  # the grounded extension would be empty
    assert [x for x in (tmp_path / "f.af").read_text().splitlines() if x[0] != "#"] == [
        "p af 3",
        "2 1",
        "3 2",
        "2 3",
    ]
    assert "att(a2,a1)." in (tmp_path / "f.apx").read_text()
    assert (tmp_path / "g.png").read_bytes().startswith(b"\x89PNG")
    engine.run('status usual\nplot "t.dot"\nforget even\nundo')
    assert engine.status().rejected == ['"odd"', "even"]
    if shutil.which("dot"):
        drawn = subprocess.run(
            ["dot", "-Tsvg", "t.dot"], capture_output=True, text=True, check=True
        )
        assert "&quot;odd&quot; [D]" in drawn.stdout
