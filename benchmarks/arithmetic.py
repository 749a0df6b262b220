"""Arithmetic and counting, beside z3 and Polars."""

import random

import numpy as np
import polars as pl
import z3

import abslogic
from abslogic.formula.values import OPERATORS
from benchmarks.harness import line, timed

ATTRIBUTES, FLAGS, RULES, QUERIES = 30, 60, 500, 300
# Arto Inkala's puzzle of 2012, made to be hard.
SUDOKU = "800000000003600000070090200050007000000045700000100030001000068008500010090000400"


def inequality(chance):
    """Weighted attributes, a sign and a bound that the sum can be on either side of."""
    names = chance.sample(range(ATTRIBUTES), chance.choice([1, 1, 2, 2, 3]))
    terms = [(chance.choice([1, 1, 1, 2, 3, -1]) if n else 1, a) for n, a in enumerate(names)]
    bound = sum(weight * chance.randrange(100, 900) for weight, _ in terms)
    return terms, chance.choice(["<=", ">"]), bound


def as_text(terms, sign, bound):
    return f"{' + '.join(f'{w} * x{a}' if w != 1 else f'x{a}' for w, a in terms)} {sign} {bound}"


def questions(chance, shape):
    """Each has the comparisons that are given, and the flag that is asked about."""
    for _ in range(QUERIES):
        known = {"a whole case": ATTRIBUTES, "half a case": ATTRIBUTES // 2}.get(shape, 0)
        given = [
            ([(1, a)], "=", chance.randrange(1000)) for a in chance.sample(range(ATTRIBUTES), known)
        ]
        yield given or [inequality(chance) for _ in range(3)], chance.randrange(FLAGS)


def policy():
    chance = random.Random(1)
    rules = [
        ([inequality(chance) for _ in range(3)], chance.randrange(FLAGS)) for _ in range(RULES)
    ]
    numbers, flags = (
        z3.Reals([f"x{a}" for a in range(ATTRIBUTES)]),
        z3.Bools([f"f{n}" for n in range(FLAGS)]),
    )

    def as_z3(terms, sign, bound):
        return OPERATORS[sign](
            z3.Sum([w * numbers[a] if w != 1 else numbers[a] for w, a in terms]), bound
        )

    def ours():
        engine = abslogic.Engine()
        engine.declare([f"x{a}" for a in range(ATTRIBUTES)], "number from 0 to 1000")
        for body, head in rules:
            engine.know(f"{' & '.join(as_text(*part) for part in body)} -> f{head}")
        engine.satisfiable()
        return engine

    def theirs():
        solver = z3.Solver()
        solver.add([z3.And(x >= 0, x <= 1000) for x in numbers])
        solver.add(
            [z3.Implies(z3.And([as_z3(*p) for p in body]), flags[head]) for body, head in rules]
        )
        solver.check()
        return solver

    for shape in "a whole case", "half a case", "three inequalities":
        asked = list(questions(chance, shape))
        texts = [(f"f{head}", [as_text(*part) for part in given]) for given, head in asked]

        def script(solver, asked=asked):
            answers = []
            for given, head in asked:
                solver.push()
                solver.add(*[as_z3(*part) for part in given], z3.Not(flags[head]))
                answers.append(solver.check() == z3.unsat)
                solver.pop()
            return answers

        seconds, answers = timed(
            lambda e, texts=texts: [e.entails(*q).holds for q in texts], ours, 2
        )
        time, expected = timed(script, theirs, 2)
        assert answers == expected
        work = f"500 rules on 30 numbers: a query given {shape}, {np.mean(answers):.0%} entailed"
        yield line(work, seconds / QUERIES, {"z3": time / QUERIES})


def counting():
    names = [f"p{n}" for n in range(1000)]
    script = (
        f"know at most 50 of {{{', '.join(names)}}}\nentails ~p999 given {', '.join(names[:50])}"
    )

    def theirs(_):
        atoms, solver = z3.Bools(names), z3.Solver()
        solver.add(z3.AtMost(*atoms, 50), *atoms[:50], atoms[-1])
        return solver.check() == z3.unsat

    seconds, holds = timed(lambda _: abslogic.Engine().run(script)[0].holds)
    time, expected = timed(theirs)
    assert holds and expected
    yield line("`at most 50 of` 1,000 atoms: state it and ask", seconds, {"z3": time})


def sudoku():
    rows = [[9 * r + c for c in range(9)] for r in range(9)]
    boxes = [
        [27 * (b // 3) + 3 * (b % 3) + 9 * (n // 3) + n % 3 for n in range(9)] for b in range(9)
    ]
    groups, clues = (
        [*rows, *zip(*rows), *boxes],
        [(n, int(d)) for n, d in enumerate(SUDOKU) if d != "0"],
    )
    script = [f"declare {', '.join(f'c{n}' for n in range(81))}: whole from 1 to 9"]
    script += [f"know distinct {{{', '.join(f'c{n}' for n in group)}}}" for group in groups]
    script += [*[f"know c{n} = {digit}" for n, digit in clues], "satisfiable c1 > 0"]

    def theirs(_):
        cells, solver = z3.Ints([f"c{n}" for n in range(81)]), z3.Solver()
        solver.add([z3.And(cell >= 1, cell <= 9) for cell in cells])
        solver.add([z3.Distinct([cells[n] for n in group]) for group in groups])
        solver.add([cells[n] == digit for n, digit in clues])
        solver.check()
        return {str(cell): solver.model()[cell].as_long() for cell in cells}

    seconds, model = timed(lambda _: abslogic.Engine().run("\n".join(script))[0].model)
    time, expected = timed(theirs, repeat=1)
    assert model == expected
    yield line("a hard 9 x 9 sudoku with `distinct`: state and solve it", seconds, {"z3": time})


def rows():
    rng, size = np.random.default_rng(0), 10_000_000
    kinds = {
        "floats": lambda: rng.normal(size=size),
        "amounts with cents": lambda: rng.integers(0, 100_000, size) / 100,
        "whole numbers": lambda: rng.integers(0, 100_000, size),
    }
    for kind, column in kinds.items():
        frame = pl.DataFrame({name: column() for name in "abc"})

        def loaded(frame=frame):
            engine = abslogic.Engine()
            engine.load(frame)
            return engine

        seconds, value = timed(lambda engine: engine.prob("a + b > c").value, loaded, 5)
        test = (pl.col("a") + pl.col("b") > pl.col("c")).mean()
        time, expected = timed(
            lambda _, frame=frame, test=test: frame.select(test).item(), repeat=5
        )
        assert abs(value - expected) < 1e-4  # Polars rounds
        yield line(f"a first `prob a + b > c` on 10M rows of {kind}", seconds, {"Polars": time})


CASES = [policy, counting, sudoku, rows]
